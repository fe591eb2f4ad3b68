"""What comes back from the engine. Results know nothing of how they were computed."""
