"""Look for the cheapest plan within some limits, in rounds of one call of the model each.

A round scores single changes around a centre, some plans drawn at random, and those that the last
round's single changes suggested. The centre is by turns the best plan and the best suggestion.
"""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.plan.lever import STAY
from rshap_widget.plan.menu import CENTRE, Menu, Priced, RowSpace
from rshap_widget.plan.proposals import Aim, Knapsack, Limits, mixes, rays
from rshap_widget.plan.shortlist import Shortlist
from rshap_widget.plan.trials import Searching

_PROPOSALS, _MIXES, _RAYS = 48, 48, 96
_MIXES_WITHOUT_A_PLAN = 192
# So many rounds may pass with no worthwhile gain. Steps and bands show less of the way down.
_PATIENCE, _LONG_PATIENCE = 2, 8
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
        return self.shortfall == 0 and self.cost < other.cost * (1 - _WORTHWHILE)


def _best(plans: Priced, shortfalls: Floats, limits: Limits) -> tuple[Standing, int]:
    missing = np.where(limits.allow(plans.choices), np.maximum(shortfalls, 0), np.inf)
    best = int(np.where(missing == missing.min(), plans.costs, np.inf).argmin())
    return Standing(float(missing[best]), float(plans.costs[best])), best


class Descent:
    def __init__(
        self, space: RowSpace, shortlist: Shortlist, limits: Limits, rng: np.random.Generator
    ) -> None:
        """``shortlist`` is only read. It brings what other descents find."""
        self._space = space
        self._shortlist = shortlist
        self._limits = limits
        self._rng = rng
        self._plan = np.full(len(space.sizes), STAY)
        self._standing = Standing(np.inf, np.inf)
        self._room = np.inf
        """While this is infinite, a plan that goes past the far end of a band is taken to work."""
        self._is_overshot = False
        self._has_steps = False

    @property
    def _budget(self) -> float:
        return np.inf if self._standing.shortfall else self._standing.cost

    def _catch_up(self) -> None:
        known = self._shortlist.within(self._limits)
        if len(known.costs) and known.costs[0] < self._budget:
            self._plan = known.choices[0]
            self._standing = Standing(0, known.costs[0])
            self._is_overshot = False

    def _try(self, plans: Priced) -> Searching[Floats]:
        """Returns the eased shortfalls, which add up across a band as the whole ones do not."""
        outcomes = yield plans
        shortfalls = outcomes.eased if np.isinf(self._room) else outcomes.shortfalls
        standing, best = _best(plans, shortfalls, self._limits)
        if standing < self._standing and np.isfinite(standing.shortfall):
            self._standing = standing
            self._plan = plans.choices[best].copy()
            self._is_overshot = standing.shortfall == 0 and not outcomes.works[best]
        self._catch_up()
        return outcomes.eased

    def _at_random(self, menu: Menu) -> list[Priced]:
        if self._standing.shortfall:
            return [mixes(menu, self._limits, _MIXES_WITHOUT_A_PLAN, self._rng)]
        return [
            mixes(menu, self._limits, _MIXES, self._rng),
            rays(menu, self._limits, self._budget, _RAYS, self._rng),
        ]

    def _round(self, menu: Menu, proposed: list[Priced]) -> Searching[Knapsack | None]:
        levers, columns, singles = menu.around_centre()
        others = Priced.joined(*self._at_random(menu), *proposed)
        others = others.take(others.costs < self._budget)
        shortfalls = yield from self._try(Priced.joined(singles, others))
        at_centre, of_singles = shortfalls[0], shortfalls[1 : len(singles.costs)]
        if np.isinf(at_centre):
            return None
        by_change = np.where(menu.choices == menu.choices[:, [CENTRE]], at_centre, np.inf)
        by_change[levers, columns] = of_singles
        self._has_steps |= (of_singles == at_centre).sum() > _SHARE_OF_TIES_IN_STEPS * len(levers)
        return Knapsack(menu, at_centre, by_change, self._limits)

    def _patience(self) -> int:
        if self._standing.shortfall or self._has_steps or np.isfinite(self._room):
            return _LONG_PATIENCE
        return _PATIENCE

    def _descend(self, centre: Ints, effort: float) -> Searching[None]:
        mark, idle = self._standing, 0
        proposed: list[Priced] = []
        for turn in range(max(2, int(_MOST_ROUNDS * effort))):
            knapsack = yield from self._round(self._space.menu(centre, self._rng), proposed)
            idle += 1
            if self._standing.is_well_ahead_of(mark):
                mark = self._standing
                idle = 0
            if turn and idle >= self._patience() * effort:
                return
            centre = self._plan
            proposed = []
            if knapsack is not None:
                aim = Aim(self._budget, self._room)
                plans, expected = knapsack.proposals(aim, _PROPOSALS, self._rng)
                proposed = [plans]
                standing, best = _best(plans, expected, self._limits)
                if turn % 2 == 0 and np.isfinite(standing.cost):
                    centre = plans.choices[best]

    def _back_off(self) -> Searching[None]:
        """Towards the near edge of a band."""
        before = None
        while self._is_overshot and self._standing != before:
            before = self._standing
            yield from self._try(self._space.retreats(self._plan))

    def run(self, effort: float, room: float) -> Searching[None]:
        """``room`` is the width of the goal's band, as a shortfall."""
        self._catch_up()
        yield from self._descend(self._plan, effort)
        yield from self._back_off()
        if self._is_overshot:
            overshot = self._plan
            self._room = room
            self._standing = Standing(np.inf, np.inf)
            self._catch_up()
            yield from self._descend(overshot, effort)
