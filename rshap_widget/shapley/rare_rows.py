"""A few unusual reference rows can carry much of a value. Sampling must not stop short of them."""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.shapley.game import Game
from rshap_widget.table import weighted
from rshap_widget.table.table import split_by
from rshap_widget.work import batches

_FEW_VALUES = 32
# In mean absolute deviations. One normal value in 700 lies further out.
_USUAL_DEVIATION = 4.0
_OUTLYING_DEVIATION = 8.0
_LIGHTEST_VISITED = 1 / 4
"""Rows with less than this share of the mean weight are visited as if they had it."""


class Stratum(NamedTuple):
    rows: Ints
    rate: float
    """How many times more often its rows are visited than the most ordinary ones."""


def _deviations(values: Floats) -> Floats:
    """Distances from the mean, as multiples of the mean distance."""
    distances = np.abs(values - values.mean())
    return np.asarray(distances / (distances.mean() or 1))


def _rarities(labels: Ints) -> Floats:
    """How many times rarer each row's label is than if all labels were equally common."""
    counts = np.bincount(labels)
    return np.asarray(len(labels) / np.count_nonzero(counts) / counts[labels])


def _unusualness(values: Floats, *, is_ordered: bool) -> Floats:
    """For each value of a column: about 1 if it is ordinary, and more if it is rare or far out."""
    finite = np.isfinite(values)
    has_few_values = len(np.unique(values[:: len(values) // 1024 + 1])) <= _FEW_VALUES
    if has_few_values or not is_ordered:
        scores = _rarities(np.unique(values, return_inverse=True)[1])
    else:
        scores = _rarities(finite.astype(np.int64))
    if is_ordered and finite.any():
        scores[finite] = np.maximum(scores[finite], _deviations(values[finite]))
    return scores


def strata_of(game: Game, most: int) -> list[Stratum]:
    """Reference rows, set apart by their weight, and by how unusual a prediction or a value is."""
    table = game.reference.table
    scores = 2 * _deviations(game.reference.predictions)
    for j in np.flatnonzero(game.players >= 0):
        of_column = _unusualness(table.values[:, j], is_ordered=table.columns[j].is_ordered)
        np.maximum(scores, of_column, out=scores)
    extra = np.maximum(scores / _USUAL_DEVIATION - 1, 0)
    # The model may ignore what makes a row unusual, so at least half of the visits stay even.
    rates = 1 + extra / max(1, weighted.mean(extra, game.weights))
    if game.weights is not None:
        lightest = max(game.weights.min(), _LIGHTEST_VISITED)
        rates = np.maximum(rates * game.weights / lightest, 1)
    classes = np.log2(2 * rates).astype(np.int64) // 2
    occurring, classes = np.unique(classes, return_inverse=True)
    if len(occurring) > most:
        classes = classes * most // len(occurring)
    members = split_by(classes)
    least = rates[members[0]].mean()
    return [Stratum(rows, float(rates[rows].mean() / least)) for rows in members]


class Interactions(NamedTuple):
    rows: Ints
    sizes: Floats


def interactions(game: Game, row: int, count: int, rng: np.random.Generator) -> Interactions:
    """A glance at ``count`` reference rows, for two evaluations each.

    Some rows are unusual only once they are mixed with the explained row. So split the players in
    two at random, and see how far the two hybrids together are from the two rows together. That
    is 0 wherever the model only adds features up.
    """
    own, sizes = game.rows.table.values[row], np.empty(count)
    chosen = rng.choice(len(game.reference), count, replace=False)
    for part in batches(count, game.rows_at_once // 2):
        others = game.reference.take(chosen[part])
        half = rng.random((len(others), game.count)) < 0.5
        hybrids = np.where(game.present(np.stack([half, ~half])), own, others.table.values)
        sizes[part] = game.score(hybrids).sum(axis=0) - others.predictions
    return Interactions(chosen, np.abs(sizes - game.rows.predictions[row]))


class OutlyingPredictions:
    """The part of the base value that comes from reference rows far from all others."""

    def __init__(self, predictions: Floats, weights: Floats | None) -> None:
        distances = np.abs(predictions - weighted.mean(predictions, weights))
        excess = distances - _OUTLYING_DEVIATION * weighted.mean(distances, weights)
        outlying = np.flatnonzero(excess > 0)
        furthest_first = outlying[np.argsort(-excess[outlying])]
        of_rows = weighted.shares(weights, len(predictions))[furthest_first]
        self._shares = excess[furthest_first] * of_rows
        self._chances = of_rows.cumsum()

    def likely_unmet(self, draws: float) -> float:
        """How much of it comes from rows whose like so many draws may well have missed."""
        return float(self._shares @ np.exp(-draws * self._chances))
