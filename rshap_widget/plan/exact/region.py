"""Widen a plan with a proof: ask the exact search for the nearest point of the box that fails."""

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.data.rows import Rows
from rshap_widget.plan.exact.cells import Cells
from rshap_widget.plan.exact.options import USUAL_BUDGET, Case
from rshap_widget.plan.exact.problem import ExactProblem, RowChoices
from rshap_widget.plan.widening import Box, Widening

_CUTS_BEFORE_HALVING = 24
_BUDGET = USUAL_BUDGET // 100
_JUST_PAST = 1e-6
_LEAST_DISTANCE = 1e-9


class _Counterexamples:
    def __init__(self, exact: ExactProblem, row: RowChoices, widening: Widening) -> None:
        self._exact = exact
        self._row = row
        self._widening = widening
        self._cells = {block.levers[0]: block for block in row.blocks if isinstance(block, Cells)}
        self._nearest = {
            index: np.clip(widening.choices[index], cells.first, cells.last)
            for index, cells in self._cells.items()
            if index in widening.box
        }
        """For each lever of the box, the point of each cell that is nearest the plan."""
        self._distances = {index: self._distances_in(index) for index in widening.box}
        self._cases = self._ways_to_fail()

    def _distances_in(self, index: int) -> Floats:
        lever, choice = self._exact.problem.levers[index], self._widening.choices[index]
        nearest = self._nearest[index]
        shares = np.abs(lever.shares[nearest.astype(np.int64)] - lever.shares[choice])
        return np.asarray(shares + _LEAST_DISTANCE * np.abs(nearest - choice))

    def _ways_to_fail(self) -> list[Case]:
        """A near miss counts as a failure, unless it scores as the confirmed plan does."""
        options = np.zeros(len(self._cells), np.int64)
        for index, distances in self._distances.items():
            options[index] = 1 + distances.argmin()
        requirements = {}
        for bound, threshold in self._exact.thresholds(self._exact.ways_to_miss).items():
            requirement = threshold.shifted(-1)
            achieved = self._exact.achieved(self._row, options, requirement)
            if abs(achieved - threshold.exact.least) <= threshold.doubt:
                requirement = requirement._replace(least=achieved + _JUST_PAST * threshold.doubt)
            requirements[bound] = requirement
        cases = (self._row.case(way, requirements) for way in self._exact.ways_to_miss)
        return [case for case in cases if case is not None]

    def _costs(self) -> Floats:
        """The distance from the plan inside the box, and infinite outside it."""
        costs, starts = np.full(len(self._row.costs), np.inf), self._row.starts
        costs[starts[:-1]] = 0
        for index, side in self._widening.box.items():
            nearest = self._nearest[index]
            if isinstance(side, range):
                inside = (nearest >= side[0]) & (nearest <= side[-1])
            else:
                inside = np.isin(nearest, side)
            costs[starts[index]] = np.inf
            costs[starts[index] + 1 : starts[index + 1]][inside] = self._distances[index][inside]
        return costs

    def shrink(self) -> bool:
        """Lose a part of the box, unless all of it is proved to work."""
        if not self._cases or self._widening.is_point:
            return False
        found, is_complete = self._exact.shared_solver.cheapest(
            self._row.own, self._costs(), self._cases, k=1, max_changes=None, budget=_BUDGET
        )
        if found:
            options = found[0].options
            point = [nearest[options[index] - 1] for index, nearest in self._nearest.items()]
            self._widening.cut(np.array(point))
        elif not is_complete:
            self._widening.halve()
        return bool(found) or not is_complete


def proved_boxes(exact: ExactProblem, row: Rows, plans: Ints) -> list[Box]:
    """For a problem in which each lever is a block of its own, and so has that block's index."""
    (prepared,) = exact.for_rows(row)
    assert isinstance(prepared, RowChoices)
    boxes = []
    for choices in plans:
        widening = Widening(exact.problem, row, choices)
        counterexamples = _Counterexamples(exact, prepared, widening)
        cuts = 0
        while counterexamples.shrink():
            cuts += 1
            if cuts > _CUTS_BEFORE_HALVING and cuts % 4 == 0:
                widening.halve()
        boxes.append(widening.box)
    return boxes
