"""Reference errors of conditional and causal values, whose samplers must be fitted anew."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.progress import as_part, part
from rshap_widget.samplers.fitting import fit
from rshap_widget.shapley.draws import Draws
from rshap_widget.shapley.estimator import Estimate, Estimator
from rshap_widget.shapley.game import Game
from rshap_widget.shapley.uncertainty import RESAMPLES

_REFITS = 40
_FIRST_SHARE = 0.1
"""About how much of the work comes before the refits."""
_LEAST_REAL_SHARE = 0.1


class WithRefits(Estimator):
    """Adds deviations to another estimator's final estimate. ``for_refit`` serves each resample."""

    def __init__(
        self,
        estimator: Estimator,
        draws: Draws,
        for_refit: Callable[[Game, Draws], Estimator],
        *,
        is_for_means: bool = False,
    ) -> None:
        self.route = estimator.route
        self._estimator = estimator
        self._draws = draws
        self._for_refit = for_refit
        self._is_for_means = is_for_means

    def estimates(self, game: Game) -> Iterator[Estimate]:
        for estimate in as_part(_FIRST_SHARE, self._estimator.estimates(game)):
            yield replace(estimate, is_final=False)
        refits = list(self._refits(game))
        deviations = _deviations(refits)
        if not self._is_for_means:
            yield replace(estimate, deviations=deviations)
            return
        # A row's noise is not that of a mean over rows, so none of it is taken out of these.
        errors = np.sqrt((deviations**2).sum(axis=1))
        yield replace(
            estimate, deviations=_spread(refits), reference_errors=errors, is_for_means=True
        )

    def share_done(self, estimate: Estimate, tolerance: float) -> float:
        return _FIRST_SHARE * super().share_done(estimate, tolerance)

    def _refits(self, game: Game) -> Iterator[Estimate]:
        rng, size = np.random.default_rng([game.seed, 1]), len(game.reference)
        for seed in range(game.seed + 1, game.seed + 1 + _REFITS):
            resampled = replace(game.against(np.sort(rng.integers(size, size=size))), seed=seed)
            table, weights = resampled.reference.table, resampled.reference.weights
            samplers = tuple(fit(choice, table, seed, weights) for choice in self._draws.choices)
            estimator = self._for_refit(resampled, replace(self._draws, samplers=samplers))
            with part((1 - _FIRST_SHARE) / _REFITS):
                estimate = estimator.final_estimate(resampled)
            yield estimate


def _spread(refits: list[Estimate]) -> Floats:
    values = np.stack([refit.values for refit in refits], axis=1)
    rows, count, players = values.shape
    deviations = np.zeros((rows, RESAMPLES, players))
    deviations[:, :count] = (values - values.mean(axis=1, keepdims=True)) / np.sqrt(count - 1)
    return deviations


def _deviations(refits: list[Estimate]) -> Floats:
    """The spread between refits, less the noise of computing each."""
    deviations = _spread(refits)
    count = len(refits)
    spread = (deviations**2).sum(axis=1)
    noise = sum(refit.errors**2 for refit in refits if refit.errors is not None) / count
    real_share = np.maximum(1 - noise / np.where(spread > 0, spread, 1), _LEAST_REAL_SHARE)
    return np.asarray(deviations * np.sqrt(real_share)[:, None])
