"""Letters to people who missed the goal, and the record of what each was told."""
