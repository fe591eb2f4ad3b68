"""Tables as one matrix of floats, and the way back to the dtypes that they came in."""
