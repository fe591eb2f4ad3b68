"""One output from any model, and the structure inside those that can be read."""
