"""Conditional and causal values for which no coalition's worth needs sampling."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import comb

import numpy as np

from rshap_widget import progress
from rshap_widget.arrays import Floats, Mask
from rshap_widget.samplers.sampler import Sampler, WeighingSampler
from rshap_widget.shapley.draws import Draws, mean_suffices, output_at_the_mean
from rshap_widget.shapley.estimator import Estimate, Estimator, Route
from rshap_widget.shapley.game import Game
from rshap_widget.table.causes import Causes
from rshap_widget.work import batches, reported_batches

_ROWS_IN_CACHE = 1 << 14


def exact_cost(game: Game, draws: Draws) -> int | None:
    """The evaluations that one row's exact values take, or ``None`` if there are none."""
    cost = 0
    for size in range(1, game.count):
        sampler = draws.sampler_for(size)
        coalitions = min(comb(game.count, size), game.orderings.coalition_count)
        if isinstance(sampler, WeighingSampler) and draws.causes.is_conditioning:
            cost += coalitions * len(game.reference)
        elif mean_suffices(game, sampler):
            cost += coalitions
        else:
            return None
    return cost


def _weighted_worth(game: Game, sampler: WeighingSampler, present: Mask) -> Floats:
    """Rows by coalitions. Only reference rows that have some weight are scored."""
    rows = game.rows.table.values
    worth, room = np.zeros((len(rows), len(present))), game.rows_at_once // len(sampler.values)
    for some in batches(len(rows), room):
        for part in batches(len(present), room // (some.stop - some.start)):
            weights = np.array([sampler.weights(rows[some], given) for given in present[part]])
            coalition, row, other = np.nonzero(weights)
            hybrids = np.where(present[part][coalition], rows[some][row], sampler.values[other])
            weights[coalition, row, other] *= game.score(hybrids)
            worth[some, part] = weights.sum(axis=2).T
            done = some.start * len(present) + (some.stop - some.start) * part.stop
            progress.report(done / worth.size)
    return worth


def _worth_at_the_mean(game: Game, sampler: Sampler, present: Mask, causes: Causes) -> Floats:
    """Rows by coalitions."""
    rows = game.rows.table.values
    worth = np.empty((len(rows), len(present)))
    for part in reported_batches(len(present), _ROWS_IN_CACHE // len(rows)):
        worth[:, part] = output_at_the_mean(game, sampler, rows, present[part], causes).T
    return worth


@dataclass
class ExactConditional(Estimator):
    route = Route("every coalition", is_exact=True)
    draws: Draws

    def estimates(self, game: Game) -> Iterator[Estimate]:
        coalitions = game.orderings.enumerated.coalitions[1:-1]
        worth = game.worth_at_the_ends()
        between = worth[:, 1:-1]
        for sampler, own in self.draws.by_sampler(coalitions):
            present = game.present(coalitions[own])
            with progress.part(len(own) / len(coalitions)):
                if isinstance(sampler, WeighingSampler):
                    between[:, own] = _weighted_worth(game, sampler, present)
                else:
                    between[:, own] = _worth_at_the_mean(game, sampler, present, self.draws.causes)
        yield Estimate(game.values_from(worth))
