"""The estimators, and the one function that chooses among them."""
