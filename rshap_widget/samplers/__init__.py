"""Draw the absent features of a coalition, given or under intervention on the present ones."""
