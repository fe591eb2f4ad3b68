"""Plans drawn at random from a menu. They find what no single change shows."""

from collections.abc import Sequence

import numpy as np

from rshap_widget.plan.lever import STAY
from rshap_widget.plan.pairs import PairRule
from rshap_widget.plan.search.menu import CENTRE, STAYING, Menu, Priced
from rshap_widget.plan.search.shortlist import Limits

_RULES_IN_A_ROUND = 6


def mixes(menu: Menu, limits: Limits, count: int, rng: np.random.Generator) -> Priced:
    """The centre with some levers set at random."""
    shape = (count, len(menu.choices))
    offered = np.argsort(np.isinf(menu.costs), axis=1, kind="stable")
    slots = rng.random(shape) * np.isfinite(menu.costs).sum(axis=1)
    picks = offered[np.arange(shape[1]), slots.astype(np.int64)]
    rates = (2 / shape[1]) ** rng.random((count, 1)) ** 0.5
    picks[rng.random(shape) > rates] = CENTRE
    ranks = rng.random(shape)
    moving = (menu.plans(picks).choices != STAY) & limits.drawn(ranks)
    return menu.plans(np.where(limits.trimmed(moving, ranks), picks, STAYING))


def rays(menu: Menu, limits: Limits, budget: float, count: int, rng: np.random.Generator) -> Priced:
    """From the row itself: a few levers go either way, as far as their part of a budget pays."""
    shape = (count, len(menu.choices))
    ranks = rng.random(shape)
    ranks[:, np.isinf(menu.costs[:, CENTRE + 1 :]).all(axis=1)] = 0
    sizes = np.minimum(1 + rng.geometric(0.5, (count, 1)), limits.most_changes)
    is_drawn = np.argsort(-ranks, axis=1).argsort(axis=1) < sizes
    weights = rng.exponential(size=shape) * (is_drawn & limits.drawn(ranks))
    plans, levers = np.nonzero(weights)
    spent = budget * (1 - rng.random(count) ** 3)
    parts = spent[plans] * weights[plans, levers] / weights.sum(axis=1)[plans]
    goes_up = rng.random((len(plans), 1)) < 0.5
    costs = menu.costs[levers]
    is_open = (costs <= parts[:, None]) & (menu.is_up[levers] == goes_up)
    picks = np.full(shape, STAYING)
    picks[plans, levers] = (np.where(is_open, costs, 0) * (4 + rng.random(costs.shape))).argmax(1)
    return menu.plans(picks)


def joint_moves(
    menu: Menu, rules: Sequence[PairRule], count: int, rng: np.random.Generator
) -> list[Priced]:
    """The centre with two levers set together, where either alone might make an odd pair."""
    linked = [rule for rule in rules if rule.other_lever is not None]
    is_move = np.isfinite(menu.costs) & (menu.choices != STAY)
    plans = []
    for index in rng.permutation(len(linked))[:_RULES_IN_A_ROUND]:
        rule = linked[index]
        assert rule.other_levels is not None
        mine, theirs = (
            np.flatnonzero(is_move[rule.lever]),
            np.flatnonzero(is_move[rule.other_lever]),
        )
        levels = rule.other_levels[menu.choices[rule.other_lever, theirs]]
        is_odd = rule.ruled_out[np.ix_(menu.choices[rule.lever, mine], levels)]
        usual = np.argwhere(~is_odd)
        own, other = usual[rng.choice(len(usual), min(count, len(usual)), replace=False)].T
        picks = np.full((len(own), len(menu.choices)), CENTRE)
        # Half start from the row itself, since the pair may do in place of the centre's changes.
        picks[::2] = STAYING
        picks[:, rule.lever] = mine[own]
        picks[:, rule.other_lever] = theirs[other]
        plans.append(menu.plans(picks))
    return plans
