"""One request for plans, as tasks that any worker can do. The cut never depends on the workers."""

from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.data.rows import Rows
from rshap_widget.plan.exact.cases import TooIntricateError
from rshap_widget.plan.exact.options import USUAL_BUDGET
from rshap_widget.plan.exact.problem import ExactProblem
from rshap_widget.plan.exact.proof import prove
from rshap_widget.plan.lever import STAY
from rshap_widget.plan.problem import PlanProblem, RowPlans
from rshap_widget.plan.search.search import search
from rshap_widget.results.plans import Status

_FEWEST_ROWS, _MOST_ROWS = 32, 512
_TASKS = 32


@dataclass(frozen=True, eq=False)
class Found:
    """Every row's plans, as a few arrays. The second axis counts up to ``k``."""

    statuses: Ints
    choices: Ints
    costs: Floats
    """Infinite past the row's last plan."""
    predictions: Floats
    is_cheapest: Mask
    ran_out: Mask
    is_searched: Mask
    """Whether the row was left to the search that proves nothing."""
    reasons: dict[str, None]
    """Why any row was."""

    @classmethod
    def blank(cls, rows: int, k: int, levers: int) -> "Found":
        return cls(
            statuses=np.full(rows, Status.MET, np.int8),
            choices=np.full((rows, k, levers), STAY, np.int32),
            costs=np.full((rows, k), np.inf),
            predictions=np.full((rows, k), np.nan),
            is_cheapest=np.zeros((rows, k), dtype=bool),
            ran_out=np.zeros(rows, dtype=bool),
            is_searched=np.zeros(rows, dtype=bool),
            reasons={},
        )

    def put(self, row: int, plans: RowPlans) -> None:
        count = len(plans.choices)
        if count:
            self.statuses[row] = Status.OPTIMAL if plans.proved else Status.FOUND
        else:
            self.statuses[row] = Status.IMPOSSIBLE if plans.is_impossible else Status.NOT_FOUND
        self.choices[row, :count] = plans.choices
        self.predictions[row, :count] = plans.predictions
        self.is_cheapest[row, : plans.proved] = True
        self.ran_out[row] |= plans.ran_out

    def fill(self, rows: slice, part: "Found") -> None:
        for name, values in vars(part).items():
            if isinstance(values, np.ndarray):
                getattr(self, name)[rows] = values
        self.reasons.update(part.reasons)


@dataclass(frozen=True, eq=False)
class Job:
    problem: PlanProblem
    exact: ExactProblem | str
    """Or why there can be no proof."""
    rows: Rows
    k: int
    effort: float
    seed: int

    def tasks(self) -> list[slice]:
        size = int(np.clip(len(self.rows) // _TASKS, _FEWEST_ROWS, _MOST_ROWS))
        return [slice(start, start + size) for start in range(0, len(self.rows), size)]

    def perform(self, task: slice) -> Found:
        rows, problem = self.rows.take(task), self.problem
        found = Found.blank(len(rows), self.k, len(problem.levers))
        everybody = np.arange(len(rows))
        further = [model.predictor(rows.table) for model in problem.models[1:]]
        predictions = np.array([rows.auto_predictions, *further])
        met = problem.meets_goal(rows, everybody, rows.table, predictions)
        pending = everybody[~met]
        if len(pending) and not problem.levers:
            found.statuses[pending] = Status.IMPOSSIBLE
        elif len(pending):
            self._plan(rows.take(pending), pending, found)
        owners, ranks = np.nonzero(~np.isnan(found.predictions))
        choices = found.choices[owners, ranks]
        found.costs[owners, ranks] = problem.costs(problem.own_places(rows)[owners], choices)
        return found

    def _proofs(self, rows: Rows) -> list[RowPlans | str]:
        if isinstance(self.exact, str):
            return [self.exact] * len(rows)
        try:
            return prove(self.exact, rows, self.k, max(1, int(USUAL_BUDGET * self.effort)))
        except TooIntricateError as reason:
            return [str(reason)] * len(rows)

    def _plan(self, rows: Rows, positions: Ints, found: Found) -> None:
        left = []
        for index, plans in enumerate(self._proofs(rows)):
            if isinstance(plans, str):
                found.reasons[plans] = None
            else:
                found.put(positions[index], plans)
            if isinstance(plans, str) or (plans.ran_out and not len(plans.choices)):
                left.append(index)
        if left:
            searched = search(
                self.problem, rows.take(np.array(left)), self.k, self.effort, self.seed
            )
            for position, plans in zip(positions[left], searched, strict=True):
                found.put(position, plans)
                found.is_searched[position] = True
