"""What an action's moves cost a person, in the units of their table of utilities."""

from dataclasses import dataclass, replace

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.data.rows import Rows
from rshap_widget.decide.trial import OUTCOMES_AT_ONCE, Targets, Trial
from rshap_widget.plan.axes import Numbers
from rshap_widget.plan.lever import Lever
from rshap_widget.table.distinct import distinct_rows
from rshap_widget.table.table import Table, same_value
from rshap_widget.work import batches

_SHARE_OF_STAKE = 0.5
_MOST_DEFAULT_COST = 1.0
_FEW_TARGETS = 16
"""Up to so many, pricing every move is as quick as the running sums."""


def _lever_costs(lever: Lever, rows: Table, moved: Floats) -> Floats:
    """Rows by moves. ``moved`` has the lever's columns along its last axis."""
    own = rows.values[:, None, lever.positions]
    values = moved.reshape(-1, moved.shape[-1])
    # A move ends on a target's own value, which need not be on the lever's grid.
    ends = replace(lever, values=values, places=lever.axis.places_in(rows, values))
    choices = np.arange(len(values)).reshape(moved.shape[:-1])
    start = lever.own_places(rows)[:, None]
    with np.errstate(invalid="ignore"):
        costs = ends.costs(start, choices)
    # A move to infinity, or to a level with no place, has no length.
    costs = np.where(np.isfinite(costs), costs, lever.largest_cost)
    stays = same_value(moved, own).all(axis=-1) | (ends.places[choices] == start)
    return np.where(stays, 0.0, costs)


def _distances_summed(line: Floats, counts: Ints, own: Floats, low: Floats, high: Floats) -> Floats:
    """For each row, the sum of its distances to the sorted points, each cut to [low, high].

    >>> line, counts = np.array([0.0, 4.0, 9.0]), np.array([1, 2, 1])
    >>> _distances_summed(line, counts, np.array([3.0]), np.array([2.0]), np.array([6.0]))
    array([6.])
    """
    number = np.append(0, counts.cumsum())
    total = np.append(0, (line * counts).cumsum())
    first = line.searchsorted(low)
    middle = line.searchsorted(own)
    last = line.searchsorted(high)
    below = own * (number[middle] - number[first]) - (total[middle] - total[first])
    above = (total[last] - total[middle]) - own * (number[last] - number[middle])
    cut_short = (own - low) * number[first] + (high - own) * (number[-1] - number[last])
    return np.asarray(below + above + cut_short)


@dataclass(frozen=True)
class Effort:
    """Stated costs count as they are. The others add up, to at most 1, and cost half the stake."""

    trial: Trial
    stake: float
    """The action's best utility less its worst."""

    most_remembered = OUTCOMES_AT_ONCE // 8

    @property
    def is_free(self) -> bool:
        return all(lever.change.cost == 0 for lever in self.trial.action.levers)

    def targets(self, rows: Rows) -> Targets:
        """In order along the sliding lever, if there is one."""
        action = self.trial.action
        if not action.follows_reference:
            only = np.zeros(1, np.int64)
            return Targets(np.zeros((1, len(action.positions))), only, only)
        following = np.isnan(action.to)
        values = rows.table.values[:, action.positions]
        firsts, labels = distinct_rows(values[:, following])
        order = np.argsort(values[firsts, following.argmax()], kind="stable")
        no_noise = np.zeros(len(firsts), np.int64)
        return Targets(values[firsts[order]], no_noise, np.argsort(order)[labels])

    def _costs(self, own: Rows, like: Table, moved: Floats) -> tuple[Floats, Floats]:
        """Rows by moves: the sum of the stated costs, and that of the default ones."""
        action = self.trial.action
        rows = like.holding(own.table.values)
        stated = np.zeros(moved.shape[:2])
        default = np.zeros(moved.shape[:2])
        for lever in action.levers:
            costs = _lever_costs(lever, rows, moved[..., action.indexes_of(lever.positions)])
            if lever.change.cost is None:
                default += costs
            else:
                stated += costs
        return stated, default

    def _in_utility(self, stated: Floats, default: Floats) -> Floats:
        return stated + _SHARE_OF_STAKE * self.stake * np.minimum(default, _MOST_DEFAULT_COST)

    def measured(self, own: Rows, like: Table, values: Floats, noise: Ints) -> Floats:
        """Rows by targets: the cost of the move toward the target."""
        costs = np.empty((len(own), len(values)))
        for some, part in self.trial.blocks(len(own), len(values)):
            rows = own.take(some)
            moved = self.trial.moved(rows, like, values[part])
            costs[some, part] = self._in_utility(*self._costs(rows, like, moved))
        return costs

    def totals(self, own: Rows, like: Table, values: Floats, noise: Ints, counts: Ints) -> Floats:
        """For each row, the cost of its moves toward the targets, each ``counts`` times."""
        totals = np.empty(len(own))
        slides = self._rows_that_slide(own, values)
        if slides.any():
            totals[slides] = self._by_running_sums(
                own.take(np.flatnonzero(slides)), like, values, counts
            )
        if not slides.all():
            others = own.take(np.flatnonzero(~slides))
            starts = others.table.values[:, self.trial.action.positions]
            levels = self.trial.odd_pairs.levels_read(others)
            firsts, labels = distinct_rows(np.column_stack([starts, *levels]))
            distinct = [
                self.measured(others.take(firsts[part]), like, values, noise) @ counts
                for part in batches(len(firsts), OUTCOMES_AT_ONCE // len(values))
            ]
            totals[~slides] = np.concatenate(distinct)[labels]
        return totals

    def _rows_that_slide(self, own: Rows, values: Floats) -> Mask:
        """Those for which a move's cost only grows with its length, in one column."""
        action = self.trial.action
        lever = action.sliding_lever
        if lever is None or len(values) <= _FEW_TARGETS or np.isinf(values).any():
            return np.zeros(len(own), dtype=bool)
        (index,) = action.indexes_of(lever.positions)
        if self.trial.odd_pairs.may_undo(index):
            return np.zeros(len(own), dtype=bool)
        lowest, highest = action.reaches[index].bounds or (-np.inf, np.inf)
        start = lever.own_places(own.table)
        return np.asarray(np.isfinite(start) & (start >= lowest) & (start <= highest))

    def _by_running_sums(self, own: Rows, like: Table, values: Floats, counts: Ints) -> Floats:
        """Takes time in rows plus targets, where pricing each move takes their product."""
        action = self.trial.action
        lever = action.sliding_lever
        assert lever is not None
        assert isinstance(lever.axis, Numbers)
        (index,) = action.indexes_of(lever.positions)
        is_target = ~np.isnan(values[:, index])
        targets = values[is_target, index]
        if action.reaches[index].whole:
            targets = np.rint(targets)
        probes = np.zeros((3, len(action.positions)))
        probes[:, index] = np.nan, targets[0], targets[-1]
        moved = self.trial.moved(own, like, probes)
        start, furthest_down, furthest_up = moved[..., index].T
        low = np.minimum(furthest_down, start)
        high = np.maximum(furthest_up, start)
        # With no target, only the columns that are set outright move.
        stated, default = (each[:, 0] for each in self._costs(own, like, moved[:, :1]))
        if isinstance(lever.change.cost, float):
            price = lever.change.cost / lever.axis.unit
            origin = targets[0]  # Sums of dates would lose their digits.
            line, start, low, high = (each - origin for each in (targets, start, low, high))
        else:
            price = _SHARE_OF_STAKE * self.stake
            line, start, low, high = map(lever.axis.shares, (targets, start, low, high))
            left = np.maximum(_MOST_DEFAULT_COST - default, 0)
            low = np.maximum(low, start - left)
            high = np.minimum(high, start + left)
        sliding = price * _distances_summed(line, counts[is_target], start, low, high)
        return np.asarray(sliding + self._in_utility(stated, default) * counts.sum())
