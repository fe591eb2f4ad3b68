"""The best plans that a search has seen to work for one row."""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.plan.lever import STAY
from rshap_widget.plan.search.menu import Priced


class Limits(NamedTuple):
    """Which levers a plan may move together."""

    most_changes: int
    earlier: Mask
    """Plans by levers. A new plan leaves out at least one lever of each."""

    def allow(self, choices: Ints) -> Mask:
        moved = choices != STAY
        counts = moved.sum(axis=1)
        allowed = (counts > 0) & (counts <= self.most_changes)
        for levers in self.earlier:
            allowed &= ~moved[:, levers].all(axis=1)
        return np.asarray(allowed)

    def drawn(self, ranks: Floats) -> Mask:
        """For each line of ``ranks``, the levers left once earlier plans each lose their lowest."""
        free = np.ones(ranks.shape, dtype=bool)
        for levers in self.earlier:
            whole = np.flatnonzero(free[:, levers].all(axis=1))
            free[whole, np.where(levers, ranks[whole], np.inf).argmin(axis=1)] = False
        return free

    def trimmed(self, wanted: Mask, worth: Floats) -> Mask:
        """The worthiest of the wanted levers, as many as may change."""
        if self.most_changes >= wanted.shape[1]:
            return wanted
        order = np.argsort(np.where(wanted, -worth, np.inf), axis=1)
        return np.asarray(wanted & (order.argsort(axis=1) < self.most_changes))


class Shortlist:
    """Up to ``k``, cheapest first. None changes a superset of an earlier one's levers."""

    def __init__(self, k: int, levers: int, max_changes: int | None) -> None:
        self.k = k
        self._most_changes = max_changes or levers
        self.plans = Priced(np.zeros((0, levers), np.int64), np.zeros(0))

    def __len__(self) -> int:
        return len(self.plans.costs)

    def limits(self, rank: int) -> Limits:
        """On a plan that is to follow the first ``rank``."""
        return Limits(self._most_changes, self.plans.choices[:rank] != STAY)

    def within(self, limits: Limits) -> Priced:
        return self.plans.take(limits.allow(self.plans.choices))

    def add(self, working: Priced) -> None:
        if not len(working.costs):
            return
        plans = Priced.joined(self.plans, working)
        moved = plans.choices != STAY
        costs = np.where(self.limits(0).allow(plans.choices), plans.costs, np.inf)
        best: list[int] = []
        while len(best) < self.k and np.isfinite(costs.min()):
            cheapest = int(costs.argmin())
            best.append(cheapest)
            costs[moved[:, moved[cheapest]].all(axis=1)] = np.inf
        self.plans = plans.take(np.array(best, np.int64))
