"""Marginal values that are rough for each row, and close for a mean over many rows.

Each row meets a few reference rows of its own, each along one order of the players and its mirror.
No two rows share their luck, so the noise of a mean falls with the number of rows in it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.shapley.estimator import Estimate, Estimator, Route
from rshap_widget.shapley.game import Game
from rshap_widget.shapley.hybrids import TreeHybrids, has_trees, scored_credits
from rshap_widget.shapley.uncertainty import RESAMPLES, widened
from rshap_widget.table import weighted
from rshap_widget.table.distinct import row_hashes
from rshap_widget.work import batches


@dataclass
class SampledForMeans(Estimator):
    route = Route("walks, for means", is_exact=False)
    pairs: int
    """For each row, how many orders to take, each with its mirror."""
    intervals: bool

    def estimates(self, game: Game) -> Iterator[Estimate]:
        content = int(row_hashes(game.rows.table.values).sum())
        rng = np.random.default_rng([game.seed, content])
        met = _reference_rows(game, self.pairs, rng)
        credited = _adding_up(_credits(game, met, rng), game.reference.predictions[met] - game.base)
        values = credited.mean(axis=1)
        residuals = credited - values[:, None]
        variances = credited.var(axis=1, ddof=1)
        # A few walks can miss the rare reference rows that matter. Other rows' walks met them.
        variances = np.maximum(variances, variances.mean(axis=0))
        errors = widened(variances / self.pairs, self.pairs - 1)
        if not self.intervals:
            yield Estimate(values, errors, is_for_means=True)
            return
        yield Estimate(
            values,
            errors,
            deviations=_deviations(game, met, residuals),
            reference_errors=np.sqrt(variances / game.reference.effective_size),
            is_for_means=True,
        )


def _reference_rows(game: Game, count: int, rng: np.random.Generator) -> Ints:
    """Rows by ``count``: one from each equal share of the reference, in order of prediction."""
    reference = game.reference
    order = np.argsort(reference.predictions, kind="stable")
    ends = weighted.shares(reference.weights, len(reference))[order].cumsum()
    levels = (np.arange(count) + rng.random((len(game.rows), count))) / count
    return order[np.minimum(ends.searchsorted(levels), len(order) - 1)]


def _credits(game: Game, met: Ints, rng: np.random.Generator) -> Floats:
    """Rows by pairs by players: the mean of the credits along an order and its mirror."""
    if has_trees(game):
        hybrids = TreeHybrids(game)
        return np.array(
            [
                hybrids.credits(row, others, game.orderings.random_mirrored_ranks(len(others), rng))
                for row, others in enumerate(met)
            ]
        )
    rows = np.arange(len(game.rows)).repeat(met.shape[1])
    others = met.ravel()
    credited = np.empty((len(rows), game.count))
    for part in batches(len(rows), game.rows_at_once // (2 * game.count)):
        ranks = game.orderings.random_mirrored_ranks(part.stop - part.start, rng)
        credited[part] = scored_credits(game, rows[part], others[part], ranks)
    return credited.reshape(*met.shape, game.count)


def _adding_up(credited: Floats, surplus: Floats) -> Floats:
    """Credits that add up to the prediction less the base value, whichever row was met.

    ``surplus`` is how far that row's prediction is above the base value. Each player takes the part
    of it that it usually causes.
    """
    centred = surplus - surplus.mean(axis=1, keepdims=True)
    blame = -np.einsum("rp,rpj->j", centred, credited)
    if blame.sum() <= 1e-12 * np.abs(credited * surplus[..., None]).sum():
        blame = np.abs(credited).sum(axis=(0, 1))
    if not blame.any():
        return credited
    return np.asarray(credited + surplus[..., None] * blame / blame.sum())


def _deviations(game: Game, met: Ints, residuals: Floats) -> Floats:
    """By share of the reference. A mean over rows has its error, and what is left of the noise."""
    size = len(game.reference)
    share_of = np.random.default_rng(game.seed).permutation(size) % RESAMPLES
    deviations = np.zeros((len(met), RESAMPLES, game.count))
    np.add.at(deviations, (np.arange(len(met))[:, None], share_of[met]), residuals)
    return np.asarray(deviations / (met.shape[1] - 1))
