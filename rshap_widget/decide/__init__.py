"""From explanations to credences, rewards and actions."""
