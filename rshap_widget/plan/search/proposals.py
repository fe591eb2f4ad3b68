"""Plans worth trying, if the effects of single changes around a centre were to add up.

That is a multiple-choice knapsack. Putting a price on the shortfall lets each lever choose alone
(Everett, 1963, Operations Research 11), and one more change then closes what gap is left.
"""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.plan.lever import STAY
from rshap_widget.plan.search.menu import CENTRE, STAYING, Menu, Priced
from rshap_widget.plan.search.shortlist import Limits

_PRICES = np.geomspace(1e-3, 1e3, 25)
_RUINOUS = 1e12


class Aim(NamedTuple):
    budget: float
    """What a plan must cost less than, to be of use."""
    room: float
    """How far below 0 the shortfall may go."""


class Knapsack:
    def __init__(self, menu: Menu, at_centre: float, shortfalls: Floats, limits: Limits) -> None:
        """``shortfalls`` has the menu's shape: with that one change made to the centre."""
        self._menu = menu
        self._limits = limits
        is_usable = np.isfinite(shortfalls) & np.isfinite(menu.costs)
        is_usable[:, STAYING] = True
        self._costs = np.where(is_usable, menu.costs, np.inf)
        self._effects = np.where(np.isfinite(shortfalls), shortfalls - at_centre, 0)
        self._at_centre = at_centre
        self._levers = np.arange(len(menu.choices))

    def _expected(self, picks: Ints) -> Floats:
        return np.asarray(self._at_centre + self._effects[self._levers, picks].sum(axis=1))

    def _at_prices(self, prices: Floats, free: Mask) -> Ints:
        """Both are plans by levers."""
        totals = self._costs + prices[:, :, None] * self._effects
        picks = totals.argmin(axis=2)
        worth = totals[:, :, STAYING] - totals.min(axis=2)
        return np.where(self._limits.trimmed(free & (worth > 0), worth), picks, STAYING)

    def _fair_price(self) -> float:
        """About the lowest at which the levers together reach the goal."""
        usual_cost = self._costs[np.isfinite(self._costs)].mean()
        prices = _PRICES * (usual_cost or 1) / (np.abs(self._effects).max() or 1)
        free = np.ones((len(prices), len(self._levers)), dtype=bool)
        expected = self._expected(self._at_prices(prices[:, None], free))
        return float(prices[np.maximum(expected, 0).argmin()])

    def _trades(self, free: Mask, rng: np.random.Generator) -> Ints:
        """The centre with a lever or two eased off, for another to make up."""
        is_cheaper = self._costs < self._costs[:, [CENTRE]]
        levers, columns = np.nonzero(is_cheaper)
        picks = np.full(free.shape, CENTRE)
        if len(levers):
            for plans in (np.arange(len(free)), np.arange(len(free) // 3)):
                drawn = rng.integers(len(levers), size=len(plans))
                picks[plans, levers[drawn]] = columns[drawn]
        return np.where(free & (self._menu.choices[self._levers, picks] != STAY), picks, STAYING)

    def _close(self, picks: Ints, free: Mask, margins: Floats, aim: Aim) -> None:
        """Make the one change that meets the goal most cheaply, or else comes nearest to it."""
        moving = self._menu.choices[self._levers, picks] != STAY
        has_room = moving.sum(axis=1, keepdims=True) < self._limits.most_changes
        may_change = free & (moving | has_room)
        without = (self._expected(picks) + margins)[:, None] - self._effects[self._levers, picks]
        spent = self._menu.costs[self._levers, picks]
        rest = np.where(may_change, spent.sum(axis=1, keepdims=True) - spent, np.inf)
        costs = rest[:, :, None] + self._costs
        expected = without[:, :, None] + self._effects
        misses = np.maximum(expected, 0)
        if np.isfinite(aim.room):
            misses += np.maximum(-aim.room - expected, 0)
        totals = np.where(costs < aim.budget, costs + _RUINOUS * misses, np.inf)
        best = totals.reshape(len(picks), -1).argmin(axis=1)
        levers, columns = np.divmod(best, self._costs.shape[1])
        picks[np.arange(len(picks)), levers] = columns

    def proposals(self, aim: Aim, count: int, rng: np.random.Generator) -> tuple[Priced, Floats]:
        """With the shortfall that is expected of each."""
        shape, half = (count, len(self._levers)), count // 2
        ranks = rng.random(shape)
        # Half of the time, an earlier plan is avoided in the way that the centre avoids it.
        ranks[::2] += self._menu.choices[:, CENTRE] != STAY
        free = self._limits.drawn(ranks)
        noise = rng.normal(size=(half, 1)) + rng.normal(size=(half, shape[1]))
        prices = self._fair_price() * np.exp(noise * rng.random((half, 1)) - 0.3)
        picks = np.concatenate(
            [self._at_prices(prices, free[:half]), self._trades(free[half:], rng)]
        )
        # The effects do not quite add up, so some plans aim a little long or short.
        distance = np.abs(self._effects[self._levers, picks]).sum(axis=1)
        margins = distance * rng.normal(size=count) * 0.2 * rng.random(count) ** 2
        self._close(picks, free, np.clip(margins, -aim.room, aim.room), aim)
        return self._menu.plans(picks), self._expected(picks)
