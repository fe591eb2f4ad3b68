"""Plans for any model. The search proves nothing."""

from rshap_widget.data.rows import Rows
from rshap_widget.plan.problem import PlanProblem, RowPlans


def search(problem: PlanProblem, rows: Rows, k: int, effort: float, seed: int) -> list[RowPlans]:
    raise NotImplementedError
