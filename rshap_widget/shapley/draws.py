"""The model's output where samplers draw the absent features: conditional and causal values."""

from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.question.value_functions import SamplerChoice
from rshap_widget.samplers.sampler import Sampler
from rshap_widget.shapley.game import Game
from rshap_widget.table.causes import Causes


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
