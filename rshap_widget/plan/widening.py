"""Widen a plan to a box: start from all that its changes allow, and cut away each failure."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.data.rows import Rows
from rshap_widget.plan.lever import STAY, Lever
from rshap_widget.plan.problem import PlanProblem

Box: TypeAlias = dict[int, Sequence[int]]
"""For each lever that a plan moves, its choices in order. An ordered lever's have no gap."""

# Keeps a side of no width from making every volume 0.
_LEAST_WIDTH = 0.02


def _outward(lever: Lever, own: Floats, choice: int) -> Sequence[int]:
    """The choices from the plan's on, away from the row's own value."""
    reach = lever.reach(own)
    first, last = int(reach.first[0]), int(reach.last[0])
    if not lever.is_ranked:
        return [each for each in range(first, last + 1) if lever.places[each] != own[0]]
    if own[0] < lever.places[choice]:
        first = choice
    if own[0] > lever.places[choice]:
        last = choice
    return range(first, last + 1)


class Widening:
    """A *point* has a coordinate for each lever of the box: a choice, or a half between two."""

    def __init__(self, problem: PlanProblem, row: Rows, choices: Ints) -> None:
        self._levers = problem.levers
        self.choices = choices
        self.box: Box = {}
        for index in np.flatnonzero(choices != STAY).tolist():
            lever = problem.levers[index]
            self.box[index] = _outward(lever, lever.own_places(row.table), choices[index])
        self._drop_odd_pairs(problem, row)

    def _drop_odd_pairs(self, problem: PlanProblem, row: Rows) -> None:
        for rule in problem.pair_rules:
            if rule.lever not in self.box:
                continue
            levels = rule.other.of_rows(row)
            if rule.other_lever in self.box and rule.other_levels is not None:
                levels = rule.other_levels[list(self.box[rule.other_lever])]
            is_odd = np.asarray(rule.ruled_out[:, levels].any(axis=1))
            # Against the plan's own level, it is the other lever that gives way, by its own rule.
            is_odd[self.choices[rule.lever]] = False
            for choice in np.flatnonzero(is_odd).tolist():
                self.box[rule.lever] = self._without(rule.lever, choice)

    def _without(self, index: int, coordinate: float) -> Sequence[int]:
        """One side of the box, cut so that it keeps the plan and loses the coordinate."""
        side = self.box[index]
        if not isinstance(side, range):
            return [choice for choice in side if choice != coordinate]
        if coordinate > self.choices[index]:
            return range(side.start, min(side.stop, int(np.ceil(coordinate))))
        return range(max(side.start, int(coordinate) + 1), side.stop)

    def _width(self, index: int, side: Sequence[int]) -> float:
        lever = self._levers[index]
        if isinstance(side, range):
            return float(lever.shares[side[-1]] - lever.shares[side[0]]) + _LEAST_WIDTH
        return len(side) / len(lever)

    def cut(self, failure: Floats) -> None:
        """Lose a point of the box, by the cut that keeps most of the data."""
        sides = {
            index: self._without(index, coordinate)
            for index, coordinate in zip(self.box, failure.tolist(), strict=True)
            if coordinate != self.choices[index]
        }
        if not sides:
            self.collapse()
            return
        kept = {i: self._width(i, side) / self._width(i, self.box[i]) for i, side in sides.items()}
        best = max(kept, key=kept.__getitem__)
        self.box[best] = sides[best]

    def halve(self) -> None:
        """Give up half of each side, where cuts alone are slow to end."""
        for index, side in self.box.items():
            choice = int(self.choices[index])
            if isinstance(side, range):
                below, above = (choice - side[0]) // 2, (side[-1] - choice) // 2
                self.box[index] = range(choice - below, choice + above + 1)
            else:
                others = [each for each in side if each != choice]
                self.box[index] = sorted([choice, *others[: len(others) // 2]])

    def collapse(self) -> None:
        """Keep only the plan itself."""
        while not self.is_point:
            self.halve()

    @property
    def is_point(self) -> bool:
        return all(len(side) == 1 for side in self.box.values())
