"""Plans for any model, which come with no proof."""
