"""Chart geometry, worked out once, and drawn here with Matplotlib."""
