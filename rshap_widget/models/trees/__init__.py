"""Tree ensembles of any library in one form, and the kernels that walk them."""
