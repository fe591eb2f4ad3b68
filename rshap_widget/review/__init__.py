"""A question and its answer as a file that a team can comment on, sign and check."""
