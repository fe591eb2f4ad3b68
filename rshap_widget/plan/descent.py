"""Look for the cheapest plan within some limits, in rounds of one call of the model each.

A round scores single changes around a centre, random mixes, and the plans that the last round's
single changes suggested. The centre is by turns the best plan so far and the best suggestion.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.plan.lever import STAY
from rshap_widget.plan.menu import CENTRE, Menu, Priced, RowSpace
from rshap_widget.plan.proposals import Aim, Knapsack, Limits, mixes, rays
from rshap_widget.plan.trials import Outcomes, Searching

_PROPOSALS, _MIXES, _RAYS = 48, 48, 96
_MIXES_WITHOUT_A_PLAN = 192
_PATIENCE, _PATIENCE_WITH_STEPS, _PATIENCE_WITHOUT_A_PLAN = 2, 8, 8
_MOST_ROUNDS = 40
_WORTHWHILE = 0.01
_SHARE_OF_TIES_IN_STEPS = 0.15


class Standing(NamedTuple):
    """Less is better: first in reaching the goal, and then in cost."""

    shortfall: float
    cost: float

    def is_well_ahead_of(self, other: "Standing") -> bool:
        if other.shortfall > 0:
            return self.shortfall < other.shortfall * (1 - _WORTHWHILE)
        return self.cost < other.cost * (1 - _WORTHWHILE)


def _best(plans: Priced, shortfalls: Floats, limits: Limits) -> tuple[Standing, Ints]:
    missing = np.where(limits.allow(plans.choices), np.maximum(shortfalls, 0), np.inf)
    best = np.where(missing == missing.min(), plans.costs, np.inf).argmin()
    return Standing(float(missing[best]), float(plans.costs[best])), plans.choices[best].copy()


class Descent:
    def __init__(
        self,
        space: RowSpace,
        limits: Limits,
        attempt: Callable[[Priced], Searching[Outcomes]],
        rng: np.random.Generator,
        room: float,
    ) -> None:
        """With infinite ``room``, a plan that goes past the far end of a band is taken to work."""
        self._space = space
        self._limits = limits
        self._attempt = attempt
        self._rng = rng
        self._room = room
        self.plan = np.full(len(space.sizes), STAY)
        self.standing = Standing(np.inf, np.inf)
        self.is_overshot = False
        """Whether the best plan meets only the eased goal."""
        self._has_steps = False

    def start_from(self, plan: Ints, cost: float) -> None:
        """A plan that is known to work."""
        self.plan = plan
        self.standing = Standing(0, cost)

    def _shortfalls(self, plans: Priced) -> Searching[Floats]:
        outcomes = yield from self._attempt(plans)
        shortfalls = outcomes.eased if np.isinf(self._room) else outcomes.shortfalls
        standing, plan = _best(plans, shortfalls, self._limits)
        if standing < self.standing and np.isfinite(standing.shortfall):
            self.standing = standing
            self.plan = plan
            works = outcomes.works[(plans.choices == plan).all(axis=1)].any()
            self.is_overshot = standing.shortfall == 0 and not works
        return outcomes.eased

    @property
    def _budget(self) -> float:
        return np.inf if self.standing.shortfall else self.standing.cost

    def _at_random(self, menu: Menu) -> list[Priced]:
        if self.standing.shortfall:
            return [mixes(menu, self._limits, _MIXES_WITHOUT_A_PLAN, self._rng)]
        return [
            mixes(menu, self._limits, _MIXES, self._rng),
            rays(menu, self._limits, self._budget, _RAYS, self._rng),
        ]

    def _round(self, menu: Menu, proposed: list[Priced]) -> Searching[Knapsack | None]:
        levers, columns, singles = menu.around_centre()
        others = Priced.joined(*self._at_random(menu), *proposed)
        others = others.take(others.costs < self._budget)
        shortfalls = yield from self._shortfalls(Priced.joined(singles, others))
        at_centre, of_singles = shortfalls[0], shortfalls[1 : len(singles.costs)]
        if np.isinf(at_centre):
            return None
        by_change = np.where(menu.choices == menu.choices[:, [CENTRE]], at_centre, np.inf)
        by_change[levers, columns] = of_singles
        self._has_steps |= (of_singles == at_centre).sum() > _SHARE_OF_TIES_IN_STEPS * len(levers)
        return Knapsack(menu, at_centre, by_change, self._limits)

    def _patience(self) -> int:
        if self.standing.shortfall or np.isfinite(self._room):
            return _PATIENCE_WITHOUT_A_PLAN
        return _PATIENCE_WITH_STEPS if self._has_steps else _PATIENCE

    def run(self, effort: float, centre: Ints) -> Searching[None]:
        mark, idle = self.standing, 0
        proposed: list[Priced] = []
        for turn in range(max(2, int(_MOST_ROUNDS * effort))):
            knapsack = yield from self._round(self._space.menu(centre, self._rng), proposed)
            idle += 1
            if self.standing.is_well_ahead_of(mark):
                mark = self.standing
                idle = 0
            if turn and idle >= self._patience() * effort:
                break
            centre = self.plan
            proposed = []
            if knapsack is not None:
                aim = Aim(self._budget, self._room)
                plans, expected = knapsack.proposals(aim, _PROPOSALS, self._rng)
                proposed = [plans]
                if turn % 2 == 0:
                    _, centre = _best(plans, expected, self._limits)
        if self.is_overshot:
            yield from self._back_off()

    def _back_off(self) -> Searching[None]:
        """Towards the near edge of a band."""
        before = None
        while self.standing != before:
            before = self.standing
            _, _, retreats = self._space.retreats(self.plan).around_centre()
            yield from self._shortfalls(retreats)
