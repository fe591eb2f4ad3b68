"""Look for the cheapest plan within some limits, in rounds of one call of the model each.

A round scores single changes around a centre, some plans drawn at random, and those that the last
round's single changes proposed. The centre is by turns the best proposal, the best plan, and
an outsider that may lead to a plan of another kind.
"""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.plan.lever import STAY
from rshap_widget.plan.search.guesses import joint_moves, mixes, rays
from rshap_widget.plan.search.menu import CENTRE, Menu, Priced, RowSpace
from rshap_widget.plan.search.proposals import Aim, Knapsack
from rshap_widget.plan.search.shortlist import Limits, Shortlist
from rshap_widget.plan.search.trials import Searching

_PROPOSALS, _MIXES, _RAYS, _JOINT_MOVES = 48, 48, 96, 32
_MIXES_WITHOUT_A_PLAN = 192
# So many rounds may pass with no worthwhile gain. Steps and bands show less of the way down.
_PATIENCE, _LONG_PATIENCE = 2, 8
_MOST_ROUNDS = 40
_CENTRES = ("proposal", "best", "proposal", "outsider")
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


class _Round(NamedTuple):
    knapsack: Knapsack | None
    """Unless the centre cannot be carried out."""
    others: Priced
    """The plans that were tried besides the single changes."""
    shortfalls: Floats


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

    @property
    def _is_smooth(self) -> bool:
        """Whether there is a plan, and single changes show the way to a better one."""
        return not (self._standing.shortfall or self._has_steps or np.isfinite(self._room))

    def _at_random(self, menu: Menu) -> list[Priced]:
        drawn = joint_moves(menu, self._space.problem.pair_rules, _JOINT_MOVES, self._rng)
        if self._standing.shortfall:
            return [*drawn, mixes(menu, self._limits, _MIXES_WITHOUT_A_PLAN, self._rng)]
        drawn.append(rays(menu, self._limits, self._budget, _RAYS, self._rng))
        if not self._is_smooth:
            drawn.append(mixes(menu, self._limits, _MIXES, self._rng))
        return drawn

    def _round(self, centre: Ints, proposed: list[Priced]) -> Searching[_Round]:
        menu = self._space.menu(centre, self._rng)
        levers, columns, singles = menu.around_centre()
        others = Priced.joined(*self._at_random(menu), *proposed)
        others = others.take(others.costs < self._budget)
        shortfalls = yield from self._try(Priced.joined(singles, others))
        at_centre = shortfalls[0]
        of_singles, of_others = np.split(shortfalls[1:], [len(levers)])
        if np.isinf(at_centre):
            return _Round(None, others, of_others)
        by_change = np.where(menu.choices == menu.choices[:, [CENTRE]], at_centre, np.inf)
        by_change[levers, columns] = of_singles
        says_nothing = (of_singles == at_centre) | np.isinf(of_singles)
        self._has_steps |= says_nothing.sum() > _SHARE_OF_TIES_IN_STEPS * len(levers)
        return _Round(Knapsack(menu, at_centre, by_change, self._limits), others, of_others)

    def _outsider(self, last: _Round) -> Ints:
        """The nearest miss that does without one of the best plan's main levers."""
        spent = self._space.costs_by_lever(self._plan)
        main = (spent * self._rng.random(len(spent))).argmax()
        choices = last.others.choices
        unlike = np.flatnonzero((choices[:, main] == STAY) & self._limits.allow(choices))
        if not len(unlike):
            return self._plan
        return np.asarray(choices[unlike[last.shortfalls[unlike].argmin()]])

    def _next(self, turn: int, last: _Round) -> tuple[Ints, list[Priced]]:
        """The next round's centre, and the plans that are proposed for it."""
        if last.knapsack is None:
            return self._plan, []
        aim = Aim(self._budget, self._room)
        plans, expected = last.knapsack.proposals(aim, _PROPOSALS, self._rng)
        kind = _CENTRES[turn % len(_CENTRES)]
        if kind == "outsider":
            return self._outsider(last), [plans]
        standing, best = _best(plans, expected, self._limits)
        if kind == "proposal" and np.isfinite(standing.cost):
            return plans.choices[best], [plans]
        return self._plan, [plans]

    def _descend(self, centre: Ints, effort: float) -> Searching[None]:
        mark = self._standing
        idle = 0
        proposed: list[Priced] = []
        for turn in range(max(2, int(_MOST_ROUNDS * effort))):
            last = yield from self._round(centre, proposed)
            idle += 1
            if self._standing.is_well_ahead_of(mark):
                mark = self._standing
                idle = 0
            patience = _PATIENCE if self._is_smooth else _LONG_PATIENCE
            if turn and idle >= patience * effort:
                return
            centre, proposed = self._next(turn, last)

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
