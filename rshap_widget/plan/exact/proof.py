"""Solve rows exactly, and give the user's own models the last word on each plan.

A structure repeats its model only up to rounding. So the search first counts a near miss as a hit.
Where the model then says no, the bound is raised past that plan, and the row is solved again.
"""

from collections.abc import Iterable
from itertools import takewhile

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.data.rows import Rows
from rshap_widget.plan.exact.cases import Bound, TooIntricateError
from rshap_widget.plan.exact.options import Solution
from rshap_widget.plan.exact.problem import ExactProblem, RowChoices
from rshap_widget.plan.problem import RowPlans
from rshap_widget.work import checkpoint

# At each further attempt, the lowest that a bound may be, in doubts from where it really is.
_RAISED_BOUNDS = (-1, -1, -1, 0, 0, 0.1, 1)
_MOST_DOUBTS = 2
_JUST_PAST = 1e-6
_MOST_OPTIONS_HELD = 1 << 21


class _Attempt:
    """One row's search, with bounds that only ever rise."""

    def __init__(self, exact: ExactProblem, row: RowChoices, k: int, budget: int) -> None:
        self._exact = exact
        self._row = row
        self._k = k
        self._budget = budget
        self._thresholds = exact.thresholds(exact.ways_to_meet)
        self._requirements = {bound: each.shifted(-1) for bound, each in self._thresholds.items()}
        self._solutions: list[Solution] = []
        self.plans = self._solve()

    def _solve(self) -> RowPlans:
        checkpoint()
        row, problem = self._row, self._exact.problem
        possible = (row.case(way, self._requirements) for way in self._exact.ways_to_meet)
        cases = [case for case in possible if case is not None]
        self._solutions, is_complete = [], True
        if cases:
            self._solutions, is_complete = row.solver.cheapest(
                row.own,
                row.costs,
                cases,
                k=self._k,
                max_changes=problem.max_changes,
                budget=self._budget,
            )
        plans = [row.plan_of(solution.options) for solution in self._solutions]
        return RowPlans(
            choices=np.array(plans, np.int64).reshape(-1, len(problem.levers)),
            proved=len(list(takewhile(lambda each: each.is_cheapest, self._solutions))),
            is_impossible=is_complete and not plans,
            ran_out=not is_complete,
        )

    def solve_past(self, refused: Iterable[tuple[int, Floats]], lowest: float) -> bool:
        """Takes each refused plan's rank and predictions. False if rounding cannot be the cause."""
        raised: dict[Bound, float] = {}
        for rank, predictions in refused:
            options = self._solutions[rank].options
            for bound, threshold in self._thresholds.items():
                if bound.holds(predictions[bound.model]):
                    continue
                achieved = self._exact.achieved(self._row, options, threshold.exact)
                if abs(achieved - threshold.exact.least) <= _MOST_DOUBTS * threshold.doubt:
                    past = achieved + _JUST_PAST * threshold.doubt
                    raised[bound] = max(past, threshold.shifted(lowest).least)
        for bound, least in raised.items():
            known = self._requirements[bound]
            self._requirements[bound] = known._replace(least=max(least, known.least))
        if raised:
            self.plans = self._solve()
        return bool(raised)


def _settle(exact: ExactProblem, rows: Rows, pending: dict[int, _Attempt]) -> dict[int, RowPlans]:
    """The plans of those rows on which the models come to agree, with their predictions."""
    problem, settled = exact.problem, {}
    for lowest in _RAISED_BOUNDS:
        if not pending:
            break
        owners = np.repeat(list(pending), [len(each.plans.choices) for each in pending.values()])
        choices = np.concatenate([each.plans.choices for each in pending.values()])
        met, predictions = problem.judge(rows, owners, choices)
        unsettled = {}
        for position, attempt in pending.items():
            own = slice(*owners.searchsorted([position, position + 1]))
            ranks = np.flatnonzero(~met[own]).tolist()
            if not ranks:
                settled[position] = attempt.plans._replace(predictions=predictions[0, own])
            elif attempt.solve_past(zip(ranks, predictions[:, own].T[ranks], strict=True), lowest):
                unsettled[position] = attempt
        pending = unsettled
    return settled


def prove(exact: ExactProblem, rows: Rows, k: int, budget: int) -> list[RowPlans | str]:
    """For each row its plans, or else why the exact search cannot serve it."""
    results: list[RowPlans | str] = ["the model's structure failed on its plan"] * len(rows)
    attempts: dict[int, _Attempt] = {}
    options_held = 0
    for position, row in enumerate(exact.for_rows(rows)):
        if isinstance(row, TooIntricateError):
            results[position] = str(row)
        else:
            attempts[position] = _Attempt(exact, row, k, budget)
            options_held += len(row.costs)
        if options_held > _MOST_OPTIONS_HELD or position == len(rows) - 1:
            for settled, plans in _settle(exact, rows, attempts).items():
                results[settled] = plans
            attempts, options_held = {}, 0
    return results
