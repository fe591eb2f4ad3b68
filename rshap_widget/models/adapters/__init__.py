"""One module for each library: how to call its models, and how to read them."""
