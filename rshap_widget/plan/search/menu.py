"""A few of each lever's choices for one row, drawn afresh for each round of a search."""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.plan.lever import STAY, Reach
from rshap_widget.plan.problem import PlanProblem

STAYING, CENTRE = 0, 1
"""The first two columns of a menu."""
_QUANTILES = 256
_BY_SHARE, _BY_INDEX, _NEARBY = 8, 3, 7
_MOST_LEVELS = 1024
_STEPS_BACK = 32
# These bound the memory of a round, whose plans each hold a choice for every lever.
_CELLS_IN_A_MENU, _CELLS_IN_A_ROUND = 1 << 15, 1 << 19


class Priced(NamedTuple):
    choices: Ints
    """Plans by levers."""
    costs: Floats

    def take(self, which: slice | Ints | Mask) -> "Priced":
        return Priced(self.choices[which], self.costs[which])

    @classmethod
    def joined(cls, *parts: "Priced") -> "Priced":
        return cls(*(np.concatenate(field) for field in zip(*parts, strict=True)))


class Menu(NamedTuple):
    """Each part is levers by columns. A *pick* is a column for each lever."""

    choices: Ints
    costs: Floats
    """Infinite for a column that is not on offer."""
    is_up: Mask

    def plans(self, picks: Ints) -> Priced:
        levers = np.arange(len(self.choices))
        return Priced(self.choices[levers, picks], self.costs[levers, picks].sum(axis=1))

    def around_centre(self) -> tuple[Ints, Ints, Priced]:
        """The centre, and then the plans one lever away from it, each with its lever and column."""
        is_new = np.isfinite(self.costs) & (self.choices != self.choices[:, [CENTRE]])
        levers, columns = np.nonzero(is_new)
        picks = np.full((1 + len(levers), len(self.choices)), CENTRE)
        picks[1 + np.arange(len(levers)), levers] = columns
        return levers, columns, self.plans(picks)


class RowSpace:
    """The choices that one row can reach."""

    def __init__(self, problem: PlanProblem, own: Floats, reach: Reach) -> None:
        """``own`` and each part of ``reach`` have an entry for each lever."""
        self.problem = problem
        self._own = own
        self._reach = reach
        self.sizes = np.maximum(reach.last - reach.first + 1, 0)
        self._is_ranked = np.array([lever.is_ranked for lever in problem.levers])
        self._quantiles = np.zeros((len(own), _QUANTILES), np.int64)
        for index in np.flatnonzero(self._is_ranked & (self.sizes > 0)):
            shares = problem.levers[index].shares
            low, high = shares[reach.first[index]], shares[reach.last[index]]
            steps = np.arange(_QUANTILES) / _QUANTILES
            self._quantiles[index] = shares.searchsorted(low + (high - low) * steps)

    def costs(self, index: int, choices: Ints) -> Floats:
        return self.problem.search_costs(self.problem.levers[index], self._own[[index]], choices)

    def costs_by_lever(self, plan: Ints) -> Floats:
        costs = np.zeros(len(plan))
        for index in np.flatnonzero(plan != STAY).tolist():
            costs[[index]] = self.costs(index, plan[[index]])
        return costs

    def all_of(self, index: int) -> Ints:
        return np.arange(self._reach.first[index], self._reach.last[index] + 1)

    def _menu(self, centre: Ints, offered: Ints) -> Menu:
        first, last, nearest = self._reach
        offered = np.sort(np.clip(offered, first[:, None], last[:, None]), axis=1)
        choices = np.column_stack([np.full(len(centre), STAY), centre, offered])
        costs = np.full(choices.shape, np.inf)
        for index in np.flatnonzero(self.sizes).tolist():
            costs[index] = self.costs(index, choices[index])
        rest = costs[:, CENTRE + 1 :]
        rest[offered == centre[:, None]] = np.inf
        rest[:, 1:][offered[:, 1:] == offered[:, :-1]] = np.inf
        costs[:, STAYING] = 0
        costs[centre == STAY, CENTRE] = 0
        return Menu(choices, costs, choices >= nearest[:, None])

    def _along_lines(self, centre: Ints, rng: np.random.Generator) -> Ints:
        """Spread over the data, over the grid, and at every scale on either side of the centre."""
        first, last, nearest = (each[:, None] for each in self._reach)
        sizes, jitter = self.sizes[:, None], rng.random((len(centre), 1))
        slots = (np.arange(_BY_SHARE) + jitter) * (_QUANTILES / _BY_SHARE)
        by_share = np.take_along_axis(self._quantiles, slots.astype(np.int64), axis=1)
        by_index = first + (np.arange(_BY_INDEX) + jitter) / _BY_INDEX * sizes
        steps = np.rint((sizes / 4 + 1) ** ((np.arange(_NEARBY) + jitter) / _NEARBY))
        here = np.where(centre[:, None] == STAY, nearest, centre[:, None])
        parts = [first, last, nearest, by_share, by_index, here - steps, here + steps]
        return np.concatenate(parts, axis=1).astype(np.int64)

    def menu(self, centre: Ints, rng: np.random.Generator) -> Menu:
        """A lever with few choices, or with levels that have no order, offers them all."""
        along = self._along_lines(centre, rng)
        levels = self.sizes[~self._is_ranked].max(initial=0)
        levels = min(levels, _MOST_LEVELS, _CELLS_IN_A_MENU // len(centre))
        width = max(along.shape[1], levels)
        offered = self._reach.first[:, None] + np.arange(width)
        is_long = self.sizes > width
        is_line = is_long & self._is_ranked
        offered[is_line] = along[is_line][:, np.arange(width) % along.shape[1]]
        for index in np.flatnonzero(is_long & ~self._is_ranked).tolist():
            offered[index] = rng.choice(self.all_of(index), width, replace=False)
        menu = self._menu(centre, offered)
        rest = menu.costs[:, CENTRE + 1 :]
        excess = np.isfinite(rest).sum() * len(centre) / _CELLS_IN_A_ROUND
        if excess > 1:
            rest[rng.random(rest.shape) > 1 / excess] = np.inf
        return menu

    def retreats(self, plan: Ints) -> Priced:
        """The plan, and it with one lever dropped, or moved back by a step of any size."""
        way_back = np.where(plan == STAY, 0, self._reach.nearest - plan)[:, None]
        affordable = _CELLS_IN_A_ROUND // (len(plan) * int(np.count_nonzero(plan != STAY)))
        count = min(max(affordable, 4), _STEPS_BACK)
        steps = np.arange(1, count + 1)
        lengths = np.maximum(np.abs(way_back) ** (steps / count), steps).astype(np.int64)
        lengths[:, 0] = 1
        offered = plan[:, None] + np.sign(way_back) * np.minimum(lengths, np.abs(way_back))
        menu = self._menu(plan, offered)
        menu.costs[menu.costs > menu.costs[:, [CENTRE]]] = np.inf
        menu.costs[plan == STAY, CENTRE + 1 :] = np.inf
        _, _, plans = menu.around_centre()
        return plans

    def every_plan(self, most: float) -> Priced | None:
        """Cheapest first, unless there are more than ``most``."""
        most_changes = self.problem.max_changes or len(self.sizes)
        # Each lever has at least its size less one: the row's own value is no move.
        counts = np.ones(1)
        for size in self.sizes.tolist():
            counts = np.convolve(counts, [1, max(size - 1, 0)])[: most_changes + 1]
            if counts.sum() > most:
                return None
        plans = Priced(np.full((1, len(self.sizes)), STAY), np.zeros(1))
        for index in np.flatnonzero(self.sizes).tolist():
            choices = self.all_of(index)
            costs = self.costs(index, choices)
            choices, costs = choices[np.isfinite(costs)], costs[np.isfinite(costs)]
            has_room = np.flatnonzero((plans.choices != STAY).sum(axis=1) < most_changes)
            if len(plans.costs) + len(has_room) * len(choices) > 2 * most:
                return None
            moved = plans.take(np.repeat(has_room, len(choices)))
            moved.choices[:, index] = np.tile(choices, len(has_room))
            moved.costs[:] += np.tile(costs, len(has_room))
            plans = Priced.joined(plans, moved)
        return plans.take(1 + np.argsort(plans.costs[1:], kind="stable"))
