"""The model's output where samplers draw the absent features: conditional and causal values."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.question.value_functions import SamplerChoice
from rshap_widget.samplers.sampler import Sampler, WeighingSampler
from rshap_widget.shapley.game import Game
from rshap_widget.table.causes import Causes

STREAMS = 16
"""So many fits are in use at a time, where fitting is random."""
DRAWS_THAT_COUNT = 1 / 4
"""A rare value is met only where its feature is absent, and must be met more than once."""


@dataclass(frozen=True, eq=False)
class Draws:
    """A game's samplers by coalition size, the last repeating, and the graph that they follow."""

    choices: tuple[SamplerChoice, ...]
    samplers: tuple[Sampler, ...]
    causes: Causes

    def sampler_for(self, size: int) -> Sampler:
        return self.samplers[min(size, len(self.samplers)) - 1]

    def by_sampler(self, coalitions: Mask) -> list[tuple[Sampler, Ints]]:
        """Each sampler that is needed, with the positions of the coalitions that it draws for."""
        which = np.clip(coalitions.sum(axis=1) - 1, 0, len(self.samplers) - 1)
        return [(self.samplers[i], np.flatnonzero(which == i)) for i in np.unique(which).tolist()]

    def noise_width(self) -> int:
        return max(1, *(sampler.noise_width(self.causes) for sampler in self.samplers))

    @property
    def has_random_fit(self) -> bool:
        return any(sampler.draws_per_fit for sampler in self.samplers)

    @property
    def weighs_rows(self) -> bool:
        return any(isinstance(sampler, WeighingSampler) for sampler in self.samplers)

    def fit_numbers(self, streams: Ints, count: int, draws: Floats | Ints) -> Ints | None:
        """The fit that each of ``count`` streams has come to after so many ``draws``.

        No two streams share one. ``None`` where fitting is not random.
        """
        for sampler in self.samplers:
            if sampler.draws_per_fit is not None:
                turns = (draws // sampler.draws_per_fit).astype(np.int64)
                return np.asarray(turns % (sampler.most_fits // count) * count + streams)
        return None

    def outputs(
        self, game: Game, rows: Floats, coalitions: Mask, noise: Floats, fits: Ints | None = None
    ) -> Floats:
        """Coalitions by rows: the model's output on one draw. ``noise`` has a row a coalition."""
        outputs = np.empty((len(coalitions), len(rows)))
        for sampler, own in self.by_sampler(coalitions):
            present = game.present(coalitions[own])
            if mean_suffices(game, sampler):
                outputs[own] = output_at_the_mean(game, sampler, rows, present, self.causes)
                continue
            own_fits = None if fits is None else fits[own]
            drawn = sampler.draw(rows, present, noise[own, None], self.causes, own_fits)
            outputs[own] = game.score(drawn)
        return outputs

    def draws_a_coalition(self, game: Game) -> int:
        if all(mean_suffices(game, sampler) for sampler in self.samplers):
            return 1
        return max(sampler.draws_a_coalition for sampler in self.samplers)

    def mean_outputs(
        self, game: Game, row: int, coalitions: Mask, fits: Ints, rng: np.random.Generator
    ) -> Floats:
        """For each coalition, one row's mean output over a few draws."""
        own = game.rows.table.values[row : row + 1]
        means = np.empty(len(coalitions))
        for sampler, some in self.by_sampler(coalitions):
            present = game.present(coalitions[some])
            if mean_suffices(game, sampler):
                outputs = output_at_the_mean(game, sampler, own, present, self.causes)
            else:
                drawn = sampler.draw_afresh(own[0], present, self.causes, fits[some], rng)
                outputs = game.score(drawn, few_repeats=True)
            means[some] = outputs.mean(axis=1)
        return means


def sums_by(labels: Ints, rows: Floats, count: int) -> Floats:
    """For each of ``count`` labels, the sum of the rows that have it."""
    flags = np.ones(len(labels)), labels, np.arange(len(labels) + 1)
    return np.asarray(csc_array(flags, (count, len(labels))) @ rows)


def mean_suffices(game: Game, sampler: Sampler) -> bool:
    """Whether the mean output over all draws is the output at their mean."""
    return sampler.is_linear and game.structure is not None and game.structure.affine


def output_at_the_mean(
    game: Game, sampler: Sampler, rows: Floats, present: Mask, causes: Causes
) -> Floats:
    """Coalitions by rows, for an affine model, and without the detour through its Pipeline."""
    no_noise = np.full((len(present), 1, max(1, sampler.noise_width(causes))), 0.5)
    means = sampler.draw(rows, present, no_noise, causes)
    origin = game.reference.table.values[0]
    outputs = np.full(means.shape[:-1], game.reference.predictions[0])
    for column, slope in zip(*game.model.slopes, strict=True):
        outputs += slope * (means[..., column] - origin[column])
    return outputs
