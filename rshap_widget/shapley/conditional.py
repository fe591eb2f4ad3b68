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
from rshap_widget.shapley.game import RESAMPLES, Estimate, Game
from rshap_widget.shapley.marginal_exact import values_from_worth
from rshap_widget.table.causes import Causes
from rshap_widget.work import batches

_REFITS = 40
_ROWS_IN_CACHE = 1 << 14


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

    @property
    def random_fit(self) -> Sampler | None:
        """The sampler whose fitting is itself random, if there is one."""
        return next((each for each in self.samplers if each.draws_per_fit), None)

    def fit_numbers(self, streams: Ints, count: int, draws: Floats) -> Ints | None:
        """The fit that a stream has come to after so many ``draws``. No two streams share one."""
        sampler = self.random_fit
        if sampler is None or sampler.draws_per_fit is None:
            return None
        turns = (draws // sampler.draws_per_fit).astype(np.int64) % (sampler.most_fits // count)
        return np.asarray(turns * count + streams)

    def outputs(
        self, game: Game, rows: Floats, coalitions: Mask, noise: Floats, fits: Ints | None = None
    ) -> Floats:
        """The model's output on one draw for each coalition and row."""
        outputs = np.empty((len(coalitions), len(rows)))
        for i, own in self._by_sampler(coalitions):
            shocks = np.full_like(noise[own], 0.5) if self._mean_suffices(game, i) else noise[own]
            drawn = self.samplers[i].draw(
                rows,
                game.present(coalitions[own]),
                shocks[:, None],
                self.causes,
                None if fits is None else fits[own],
            )
            outputs[own] = (
                _along_slopes(game, drawn) if self._mean_suffices(game, i) else game.score(drawn)
            )
        return outputs

    def exactly(self, game: Game) -> Estimate:
        coalitions, rows = game.orderings.enumerated[0], game.rows.table.values
        worth = np.zeros((len(rows), len(coalitions)))
        for i, own in self._by_sampler(coalitions[1:-1]):
            sampler = self.samplers[i]
            if isinstance(sampler, EmpiricalSampler):
                worth[:, own + 1] = _weighed_worth(game, sampler, game.present(coalitions[own + 1]))
                continue
            for part in batches(len(own), _ROWS_IN_CACHE // len(rows)):
                chosen = own[part] + 1
                noise = np.empty((len(chosen), self.noise_width()))
                worth[:, chosen] = self.outputs(game, rows, coalitions[chosen], noise).T
        return Estimate(values_from_worth(game, worth))


def _along_slopes(game: Game, rows: Floats) -> Floats:
    """An affine model's output, without the detour through its Pipeline."""
    origin, outputs = (
        game.reference.table.values[0],
        np.full(rows.shape[:-1], game.reference.predictions[0]),
    )
    for j, slope in zip(*game.model.slopes, strict=True):
        outputs += slope * (rows[..., j] - origin[j])
    return outputs


def _weighed_worth(game: Game, sampler: EmpiricalSampler, present: Mask) -> Floats:
    rows = game.rows.table.values
    worth, room = np.zeros((len(rows), len(present))), game.rows_at_once // len(sampler.values)
    for some in batches(len(rows), room):
        for part in batches(len(present), room // (some.stop - some.start)):
            weights = np.array([sampler.weights(rows[some], given) for given in present[part]])
            coalition, row, other = kept = np.nonzero(weights)
            weights[kept] *= game.score(
                np.where(present[part][coalition], rows[some][row], sampler.values[other])
            )
            worth[some, part] = weights.sum(axis=2).T
    return worth


def refitted_deviations(
    game: Game, draws: Draws, estimate: Callable[[Game, Draws], Estimate]
) -> Floats:
    """Bootstrap the reference, fitting the samplers anew, and take the computing noise back out."""
    rng, size = np.random.default_rng([game.seed, 1]), len(game.reference)
    results = []
    for refit in range(1, _REFITS + 1):
        reference = game.reference.take(np.sort(rng.integers(size, size=size)))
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
