"""Widen a plan for any model, by scoring points of the box until a fresh round of them all pass.

Where the model has steps or jumps, thin slivers can fail between any such points. There the box
is kept small enough to try every point of its grid, and many between them.
"""

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.data.rows import Rows
from rshap_widget.data.selection import Selector
from rshap_widget.plan.axes import Numbers
from rshap_widget.plan.lever import Lever
from rshap_widget.plan.problem import PlanProblem
from rshap_widget.plan.search.box_points import BoxPoints
from rshap_widget.plan.search.roughness import is_rough
from rshap_widget.plan.search.trials import CELLS_AT_ONCE
from rshap_widget.plan.widening import Box, Widening
from rshap_widget.question.conditions import named_bounds
from rshap_widget.table.distinct import row_hashes
from rshap_widget.work import batches

_SCATTERED, _SCATTERED_AFTER_A_CUT, _MOST_SCATTERED = 256, 1024, 8192
_SCATTERED_FOR_A_LEVEL = 64
_SMALL_GRID, _LARGEST_GRID = 1024, 16_384
_LONGEST_LINE = 262_144
_ROUNDS_BEFORE_HALVING = 16
_MARGIN_FOR_EACH_ROUND = 0.01
_PLANS_TOGETHER = 8


def _values_at(lever: Lever, coordinates: Floats) -> Floats:
    below = coordinates.astype(np.int64)
    values = lever.values[below]
    if not lever.is_continuous:
        return values
    above = lever.values[np.ceil(coordinates).astype(np.int64)]
    return np.asarray(values + (coordinates - below)[:, None] * (above - values))


def _named_coordinates(problem: PlanProblem, lever: Lever) -> Floats:
    """Where the goal's rules on a number turn. A rule can leave out as little as one value."""
    if not isinstance(lever.axis, Numbers):
        return np.zeros(0)
    dataset, column = problem.dataset, lever.axis.column
    tests = [test for test in problem.goal.tests() if test.column == column.name]
    named = [bound for test in tests for bound in named_bounds(test)]
    if not named:
        return np.zeros(0)
    bounds = np.array([Selector(dataset, dataset).bound(column, bound) for bound in named])
    in_order = column.in_order(lever.places)
    return np.asarray(np.interp(bounds[np.isfinite(bounds)], in_order, np.arange(len(lever))))


class _Region:
    def __init__(self, problem: PlanProblem, row: Rows, choices: Ints, seed: list[int]) -> None:
        self._levers = problem.levers
        self.widening = Widening(problem, row, choices)
        self._rng = np.random.default_rng([*seed, *(choices + 1).tolist()])
        self.is_done = self.widening.is_point
        self._cut_rounds = 0
        self._turns = [_named_coordinates(problem, problem.levers[i]) for i in self.widening.box]
        # What one pair of levels does says nothing of the next.
        self._is_rough = len(self._box().levels) > 1
        self._is_strict = False
        """Whether a rough model has passed a usual round, and now faces the full check."""
        self._is_listed = False
        """Whether every point of the grid has been tried."""
        self._lines: list[Floats] = []

    def _box(self) -> BoxPoints:
        return BoxPoints(self._levers, self.widening)

    def next_points(self) -> Floats:
        """The lines come first."""
        box, rng = self._box(), self._rng
        self._lines = [] if self._is_rough else box.lines()
        parts = [*self._lines, box.corners(rng), box.edges(rng), box.beside(self._turns)]
        if not self._is_listed and (self._is_strict or box.count <= _SMALL_GRID):
            self._is_listed = True
            parts.append(box.grid())
        return np.concatenate([*parts, box.scattered(self._how_many(box), rng)])

    def _how_many(self, box: BoxPoints) -> int:
        if self._is_strict and box.has_gaps:
            return _MOST_SCATTERED
        count = _SCATTERED_AFTER_A_CUT if self._cut_rounds else _SCATTERED
        return min(count + _SCATTERED_FOR_A_LEVEL * sum(box.levels), _MOST_SCATTERED)

    def _cut(self, failures: Floats) -> None:
        """Nearest first, since that cut often loses the others too."""
        box = self._box()
        is_ranked = [self._levers[index].is_ranked for index in self.widening.box]
        margin = _MARGIN_FOR_EACH_ROUND * self._cut_rounds * np.array(is_ranked)
        failures = failures[np.argsort(box.distances(failures), kind="stable")]
        while len(failures):
            # The failures begin a little before the first that is seen.
            self.widening.cut(failures[0] - np.trunc(margin * (failures[0] - box.plan)))
            failures = failures[1:][self._box().inside(failures[1:])]
        self._cut_rounds += 1
        if self._cut_rounds > _ROUNDS_BEFORE_HALVING:
            self.widening.halve()

    def learn(self, points: Floats, works: Mask, predictions: Floats) -> None:
        start = 0
        for line in self._lines:
            self._is_rough |= any(map(is_rough, predictions[:, start : start + len(line)]))
            start += len(line)
        if not works.all():
            self._cut(points[~works])
            self.is_done = self.widening.is_point
        elif self._is_rough and not self._is_strict:
            self._is_strict = True
            self._shrink_to_list()
        else:
            self.is_done = True

    def _shrink_to_list(self) -> None:
        most = _LONGEST_LINE if len(self.widening.box) == 1 else _LARGEST_GRID
        while (box := self._box()).count > most:
            self.widening.cut(box.far_along_longest_side())


def _score(problem: PlanProblem, row: Rows, values: Floats) -> tuple[Mask, Floats]:
    owners = np.zeros(len(values), np.int64)
    table, is_sound = problem.follow(row, owners, row.table.holding(values))
    predictions = problem.predict_quickly(table)
    return is_sound & problem.meets_goal(row, owners, table, predictions), predictions


def _round(problem: PlanProblem, row: Rows, regions: list[_Region]) -> None:
    points = [region.next_points() for region in regions]
    owners = np.repeat(np.arange(len(regions)), [len(each) for each in points])
    starts = owners.searchsorted(np.arange(len(regions)))
    works = np.empty(len(owners), dtype=bool)
    predictions = np.empty((len(problem.models), len(owners)))
    for part in batches(len(owners), CELLS_AT_ONCE // len(row.table.columns)):
        parts = []
        for region, own, start in zip(regions, points, starts, strict=True):
            some = own[max(part.start - start, 0) : max(part.stop - start, 0)]
            parts.append(_rows_at(problem, row, region.widening.box, some))
        works[part], predictions[:, part] = _score(problem, row, np.concatenate(parts))
    for index, region in enumerate(regions):
        region.learn(points[index], works[owners == index], predictions[:, owners == index])


def _rows_at(problem: PlanProblem, row: Rows, box: Box, points: Floats) -> Floats:
    values = np.repeat(row.table.values, len(points), axis=0)
    for index, coordinates in zip(box, points.T, strict=True):
        lever = problem.levers[index]
        moved = _values_at(lever, coordinates)
        if lever.is_continuous:
            moved = row.table.columns[lever.positions[0]].rounded(moved)
            assert isinstance(lever.axis, Numbers)
            if lever.axis.holds_whole_numbers and not np.mod(lever.values, 1).any():
                moved = np.rint(moved)
        values[:, lever.positions] = moved
    return values


def sampled_boxes(problem: PlanProblem, row: Rows, plans: Ints, seed: int) -> list[Box]:
    """A box for each of one row's plans."""
    seeds = [seed, *row_hashes(row.table.values).tolist()]
    regions = [_Region(problem, row, choices, seeds) for choices in plans]
    while open_regions := [region for region in regions if not region.is_done]:
        _round(problem, row, open_regions[:_PLANS_TOGETHER])
    return [region.widening.box for region in regions]
