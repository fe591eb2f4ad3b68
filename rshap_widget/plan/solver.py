"""The exact search."""

USUAL_BUDGET = 1


class Solver:
    pass
