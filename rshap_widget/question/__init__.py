"""What is asked. Frozen data that names features and holds no code."""
