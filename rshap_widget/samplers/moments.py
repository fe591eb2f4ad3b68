"""The sums that a mixture is estimated from, and the mixture that they give.

A part keeps the sum of (1, scores) times itself, as a packed lower triangle. That holds its count
of rows, and its first and second moments. One row with the scores 2 and 3 adds:

>>> products = np.empty(6)
>>> multiply_out(np.array([2.0, 3.0]), products)
>>> products
array([1., 2., 4., 3., 6., 9.])
"""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.compiled import inner, kernel
from rshap_widget.samplers.mixture import Mixture

_VARIANCE_FLOOR = 1e-4
_COUNT = 0


class LatentRows(NamedTuple):
    """Rows to fit on. Those with the same missing scores stand together."""

    scores: Floats
    """Variables by rows, NaN where missing."""
    slots: Ints
    """Rows by variables: each level's index among the levels of all variables."""
    level_starts: Ints
    counts: Floats
    """How many rows each counts as."""

    @classmethod
    def of(cls, latent: Floats, levels: Ints, counts: Floats) -> "LatentRows":
        """``levels`` counts each variable's levels, and is 0 for the scores, which come first."""
        width = int((levels == 0).sum())
        missing = np.isnan(latent[:, :width])
        if missing.any():
            order = np.lexsort(missing.T[::-1])
            latent, counts = latent[order], counts[order]
        starts = np.concatenate([[0], np.cumsum(levels[width:])]).astype(np.int64)
        slots = np.ascontiguousarray(latent[:, width:], dtype=np.int64) + starts[:-1]
        return cls(np.ascontiguousarray(latent[:, :width].T), slots, starts, counts)

    def take(self, rows: Ints, counts: Floats) -> "LatentRows":
        scores = self.scores.take(rows, axis=1)
        return LatentRows(scores, self.slots[rows], self.level_starts, counts)

    def level_shares(self) -> Floats:
        """Each level's share of its variable. None is 0, so that any level can be given."""
        of_cells = self.counts.repeat(self.slots.shape[1])
        counts = np.bincount(self.slots.ravel(), of_cells, self.level_starts[-1]) + 1e-3
        sizes = np.diff(self.level_starts)
        return np.asarray(counts / np.repeat(self.counts.sum() + 1e-3 * sizes, sizes))


class Moments(NamedTuple):
    """What the rows given to each part add up to."""

    products: Floats
    """For each part, the lower triangle of the sum of (1, scores) times itself, row by row."""
    level_counts: Floats
    """Levels by parts."""

    @classmethod
    def zeros(cls, parts: int, rows: LatentRows) -> "Moments":
        size = len(rows.scores) + 1
        products = np.zeros((parts, size * (size + 1) // 2))
        return cls(products, np.zeros((rows.level_starts[-1], parts)))


@inner
def multiply_out(scores: Floats, products: Floats) -> None:
    """Scores (a, b) give (1, a, aa, b, ba, bb)."""
    products[_COUNT] = 1.0
    start = 1
    for a in range(len(scores)):
        score = scores[a]
        products[start] = score
        line = products[start + 1 : start + a + 2]
        for b in range(len(line)):
            line[b] = score * scores[b]
        start += a + 2


@inner
def add_row(moments: Moments, part: int, weight: float, products: Floats, slots: Ints) -> None:
    for index in range(len(products)):
        moments.products[part, index] += weight * products[index]
    for slot in slots:
        moments.level_counts[np.uint64(slot), part] += weight


@inner
def _unpack(products: Floats, means: Floats, scatter: Floats) -> None:
    """One part's means, and its sums of products around them."""
    index = _COUNT + 1
    for a in range(len(means)):
        total = products[index]
        means[a] = total / products[_COUNT]
        for b in range(a + 1):
            scatter[a, b] = scatter[b, a] = products[index + 1 + b] - total * means[b]
        index += a + 2


@inner
def _shrink(scatter: Floats, count: float, pooled_variances: Floats) -> None:
    """Turn a scatter into a covariance, as if a few more rows had the variances of all parts."""
    width = len(scatter)
    prior_rows = 1 + width / 2
    for a in range(width):
        scatter[a, a] += prior_rows * pooled_variances[a]
        for b in range(width):
            scatter[a, b] /= count + prior_rows
        scatter[a, a] += _VARIANCE_FLOOR


@kernel
def mixture_from(moments: Moments, rows: LatentRows, level_shares: Floats) -> Mixture:
    """The M step, with weak priors that keep small parts from collapsing."""
    width = len(rows.scores)
    all_counts = moments.products[:, _COUNT]
    kept = np.flatnonzero(all_counts > min(1.0, all_counts.max() / 2))
    counts = all_counts[kept]
    means = np.empty((len(kept), width))
    covariances = np.empty((len(kept), width, width))
    pooled_variances = np.zeros(width)
    for part in range(len(kept)):
        _unpack(moments.products[kept[part]], means[part], covariances[part])
        for a in range(width):
            pooled_variances[a] += covariances[part, a, a] / counts.sum()
    chances = np.empty((len(kept), len(level_shares)))
    log_chances = np.empty((len(level_shares), len(kept)))
    for part in range(len(kept)):
        _shrink(covariances[part], counts[part], pooled_variances)
        for slot in range(len(level_shares)):
            seen = moments.level_counts[slot, kept[part]]
            chances[part, slot] = (seen + level_shares[slot]) / (counts[part] + 1)
            log_chances[slot, part] = np.log(chances[part, slot])
    log_weights = np.log(counts / counts.sum())
    return Mixture(log_weights, means, covariances, chances, log_chances, rows.level_starts)
