"""Conditional and causal values, where a sampler draws the absent features."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import comb

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.question.value_functions import SamplerChoice
from rshap_widget.samplers.empirical import EmpiricalSampler
from rshap_widget.samplers.fitting import fit
from rshap_widget.samplers.sampler import Sampler
from rshap_widget.shapley.game import RESAMPLES, Effort, Estimate, Game, widened
from rshap_widget.shapley.marginal_exact import values_from_worth
from rshap_widget.shapley.walks import coalitions_along, credits
from rshap_widget.table.causes import Causes
from rshap_widget.work import spans

_STREAMS = 16
_FIRST_POINTS = 8
_BITS = 30
_REFITS = 40


@dataclass(frozen=True, eq=False)
class Draws:
    """A game's samplers by coalition size, the last repeating, and the graph that they follow."""

    choices: tuple[SamplerChoice, ...]
    samplers: tuple[Sampler, ...]
    causes: Causes

    def _by_sampler(self, coalitions: Mask) -> list[tuple[int, Ints]]:
        which = np.clip(coalitions.sum(axis=1) - 1, 0, len(self.samplers) - 1)
        return [(i, np.flatnonzero(which == i)) for i in np.unique(which).tolist()]

    def _mean_suffices(self, game: Game, i: int) -> bool:
        return (
            self.choices[i] == "gaussian" and game.structure is not None and game.structure.affine
        )

    def exact_cost(self, game: Game) -> int | None:
        """The evaluations that one row's exact values take, where they exist."""
        cost = 0
        for size in range(1, game.count):
            i = min(size, len(self.samplers)) - 1
            weighed = isinstance(self.samplers[i], EmpiricalSampler) and self.causes.is_conditioning
            if not (weighed or self._mean_suffices(game, i)):
                return None
            cost += min(comb(game.count, size), game.orderings.coalition_count) * (
                len(game.reference) if weighed else 1
            )
        return cost

    def noise_width(self) -> int:
        return max(1, *(sampler.noise_width(self.causes) for sampler in self.samplers))

    def outputs(self, game: Game, rows: Floats, coalitions: Mask, noise: Floats) -> Floats:
        """The model's output on one draw for each coalition and row."""
        outputs = np.empty((len(coalitions), len(rows)))
        for i, own in self._by_sampler(coalitions):
            shocks = np.full_like(noise[own], 0.5) if self._mean_suffices(game, i) else noise[own]
            drawn = self.samplers[i].draw(
                rows, game.present(coalitions[own]), shocks[:, None], self.causes
            )
            outputs[own] = game.score(drawn)
        return outputs

    def exactly(self, game: Game) -> Estimate:
        coalitions, rows = game.orderings.enumerated[0], game.rows.table.values
        worth = np.zeros((len(rows), len(coalitions)))
        for i, own in self._by_sampler(coalitions[1:-1]):
            sampler = self.samplers[i]
            if isinstance(sampler, EmpiricalSampler):
                worth[:, own + 1] = _weighed_worth(game, sampler, game.present(coalitions[own + 1]))
                continue
            for part in spans(len(own), game.rows_at_once // len(rows)):
                chosen = own[part] + 1
                noise = np.empty((len(chosen), self.noise_width()))
                worth[:, chosen] = self.outputs(game, rows, coalitions[chosen], noise).T
        return Estimate(values_from_worth(game, worth))


def _weighed_worth(game: Game, sampler: EmpiricalSampler, present: Mask) -> Floats:
    rows = game.rows.table.values
    worth, room = np.zeros((len(rows), len(present))), game.rows_at_once // len(sampler.values)
    for some in spans(len(rows), room):
        for part in spans(len(present), room // (some.stop - some.start)):
            weights = np.array([sampler.weights(rows[some], given) for given in present[part]])
            coalition, row, other = kept = np.nonzero(weights)
            weights[kept] *= game.score(
                np.where(present[part][coalition], rows[some][row], sampler.values[other])
            )
            worth[some, part] = weights.sum(axis=2).T
    return worth


def _credit_pairs(game: Game, draws: Draws, rows: Ints, points: Floats) -> Floats:
    """Rows by points by players. All steps of a walk share their noise, so that it cancels."""
    orderings, count = game.orderings, game.count
    noise, order_noise = np.split(points, [points.shape[1] - orderings.noise_width], axis=1)
    ranks = orderings.mirrored_ranks(order_noise)
    noise = np.stack([noise, 1 - noise], axis=1).reshape(2 * len(points), -1)
    own = game.rows.table.values[rows]
    # A walk's start does not depend on the explained row.
    starts = draws.outputs(game, own[:1], np.zeros((len(noise), count), dtype=bool), noise)
    between = draws.outputs(
        game, own, coalitions_along(ranks).reshape(-1, count), np.repeat(noise, count - 1, axis=0)
    )
    starts = starts.reshape(len(points), 2, 1)
    path = np.concatenate(
        [
            np.broadcast_to(starts, (len(rows), *starts.shape)),
            between.T.reshape(len(rows), len(points), 2, count - 1),
        ],
        axis=3,
    )
    # The empty coalition is worth the reference's mean, not the sampler's.
    to_base = (starts - game.base) * orderings.first_chances
    return np.asarray(
        (credits(path, game.rows.predictions[rows, None, None], ranks) + to_base).mean(axis=2)
    )


def by_walks(game: Game, draws: Draws, effort: Effort, most_pairs: int) -> Estimate:
    """Walks driven by Sobol points. Independent shifts of those points give the errors."""
    from scipy.stats import qmc

    random, width = (
        np.random.default_rng(game.seed),
        draws.noise_width() + game.orderings.noise_width,
    )
    sobol, streams = qmc.Sobol(width, bits=_BITS, seed=random), min(_STREAMS, most_pairs)
    shifts = random.integers(1 << _BITS, size=(streams, width))
    shape = len(game.rows), game.count
    sums, values, errors = np.zeros((shape[0], streams, shape[1])), np.zeros(shape), np.zeros(shape)
    pending, done, most = np.arange(shape[0]), 0, most_pairs // streams
    while len(pending):
        step = min(max(done, _FIRST_POINTS), most - done)
        digits = (sobol.random(1 << (step - 1).bit_length())[:step] * (1 << _BITS)).astype(np.int64)
        room = game.rows_at_once // (2 * game.count * streams)
        for some in spans(len(pending), room):
            rows = pending[some]
            for part in spans(step, room // len(rows)):
                points = ((digits[part, None] ^ shifts).reshape(-1, width) + 0.5) / (1 << _BITS)
                sums[rows] += (
                    _credit_pairs(game, draws, rows, points)
                    .reshape(len(rows), -1, streams, shape[1])
                    .sum(axis=1)
                )
        done += step
        means = sums[pending] / done
        values[pending], errors[pending] = (
            means.mean(axis=1),
            widened(means.var(axis=1, ddof=1) / streams, streams - 1),
        )
        pending = pending[~effort.is_met(values[pending], errors[pending]) & (done < most)]
    return Estimate(values, errors)


def refitted_deviations(
    game: Game, draws: Draws, estimate: Callable[[Game, Draws], Estimate]
) -> Floats:
    """Bootstrap the reference, fitting the samplers anew, and take the computing noise back out."""
    random, size = np.random.default_rng([game.seed, 1]), len(game.reference)
    results = []
    for refit in range(1, _REFITS + 1):
        reference = game.reference.take(np.sort(random.integers(size, size=size)))
        samplers = tuple(
            fit(choice, reference.table, game.seed + refit) for choice in draws.choices
        )
        results.append(
            estimate(
                replace(game, reference=reference, seed=game.seed + refit),
                replace(draws, samplers=samplers),
            )
        )
    values = np.stack([result.values for result in results], axis=1)
    deviations = np.zeros((len(values), RESAMPLES, game.count))
    deviations[:, :_REFITS] = (values - values.mean(axis=1, keepdims=True)) / np.sqrt(_REFITS - 1)
    spread = (deviations**2).sum(axis=1)
    noise = np.mean(
        [0 * spread if result.errors is None else result.errors**2 for result in results], axis=0
    )
    real = np.maximum(1 - noise / np.where(spread > 0, spread, 1), 0.1)
    return np.asarray(deviations * np.sqrt(real)[:, None])
