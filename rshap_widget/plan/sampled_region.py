"""Widen a plan for any model, by scoring points of the box."""

from rshap_widget.arrays import Ints
from rshap_widget.data.rows import Rows
from rshap_widget.plan.problem import PlanProblem
from rshap_widget.plan.widening import Box


def sampled_boxes(problem: PlanProblem, row: Rows, plans: Ints, seed: int) -> list[Box]:
    raise NotImplementedError
