"""The dataset, the explained rows, and references bound to them."""
