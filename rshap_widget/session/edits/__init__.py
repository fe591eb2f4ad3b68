"""Commands applied to a workbench's state, one module for each editor."""
