"""Mixtures for one block of variables, each fitted from another random start.

One fit alone is noisy: on real tables its start moves values by 5 to 15% of the largest. So
values are a mean over many quick fits.
"""

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.samplers.em import ROUNDS, fit_mixture
from rshap_widget.samplers.mixture import Mixture
from rshap_widget.samplers.moments import LatentRows
from rshap_widget.table import weighted

_PART_COUNTS = (2, 3, 5, 8, 12, 18, 27, 40, 60, 90, 135, 200, 300)
_COST_OF_A_PARAMETER = 1.25
_USUAL_ROWS = 4000
_MOST_ROWS = 200_000
_ROWS_A_LEVEL = 40
_FEWEST_ROWS_A_PART = 8
_MOST_LEVEL_CELLS = 1 << 19


def evenly_spaced(count: int, most: int) -> Ints:
    """At ``most`` so many positions, spread over all ``count``."""
    size = min(count, most)
    return np.arange(size) * count // size


def thinned(weights: Floats, offsets: Floats) -> tuple[Ints, Floats]:
    """Cut the rows' weight into equal steps, and take the row at an offset (0 to 1) in each.

    Returns the rows that were taken, and how often. A heavy row is never missed.

    >>> thinned(np.array([1.0, 6.0, 1.0]), np.zeros(4))
    (array([0, 1]), array([1., 3.]))
    """
    ends = weights.cumsum()
    points = (np.arange(len(offsets)) + offsets) / len(offsets) * ends[-1]
    rows, times = np.unique(ends[:-1].searchsorted(points, "right"), return_counts=True)
    return rows, times.astype(float)


def spread_sample(weights: Floats | None, count: int, most: int) -> tuple[Ints, Floats | None]:
    """At ``most`` so many rows that stand for all ``count``, and their new weights."""
    if weights is None or count <= most:
        return evenly_spaced(count, most), weights
    return thinned(weights, np.zeros(most))


def _gaussian_parameters(width: int) -> float:
    return 1 + width * (width + 3) / 2


def _parameters(mixture: Mixture, rows: LatentRows) -> float:
    """Those of levels count only where a part has rows of that level to fit them."""
    parts, width = mixture.means.shape
    rows_of_part = np.exp(mixture.log_weights) * rows.counts.sum()
    cells = np.minimum(rows_of_part[:, None] * rows.level_shares(), 1).sum()
    return float(parts * _gaussian_parameters(width) + max(cells - parts * rows.slots.shape[1], 0))


def _best_part_count(rows: LatentRows) -> int:
    """Add parts while they pay for their parameters. The answer depends on the rows alone."""
    width, count = len(rows.scores), rows.counts.sum()
    variables = width + rows.slots.shape[1]
    if variables == 1:
        return 1
    most = min(
        count * variables / 3 / (_gaussian_parameters(width) + rows.slots.shape[1]),
        count / _FEWEST_ROWS_A_PART,
        max(8, _MOST_LEVEL_CELLS / max(1, rows.level_starts[-1])),
    )
    best = 1
    best_merit = -np.inf
    misses = 0
    for parts in (1, *(each for each in _PART_COUNTS if each <= most)):
        mixture, likelihood = fit_mixture(rows, parts, np.random.default_rng(parts))
        merit = likelihood - _COST_OF_A_PARAMETER * _parameters(mixture, rows)
        if merit > best_merit:
            best, best_merit = parts, merit
            misses = 0
        else:
            misses += 1
        if misses == 2:
            break
    return best


class Restarts:
    """``latent`` is in an order that depends on its content alone.

    Rows count by their weights, but all together as no more than their effective size. Otherwise
    heavy weights would pass for evidence, and buy parts that learn single rows by heart.
    """

    def __init__(self, latent: Floats, levels: Ints, weights: Floats | None) -> None:
        self._rows = LatentRows.of(latent, levels, weighted.effective_counts(weights, len(latent)))
        self._weights = None if weights is None else self._rows.counts
        width, count = self._rows.scores.shape
        needed = max(_USUAL_ROWS, _ROWS_A_LEVEL * levels.max(), 10 * _gaussian_parameters(width))
        self._rows_a_fit = int(min(count, needed, _MOST_ROWS))
        sample = self._sample(*spread_sample(self._weights, count, self._rows_a_fit))
        self.parts = _best_part_count(sample)
        self.is_random = self.parts > 1 or (width > 1 and bool(np.isnan(self._rows.scores).any()))
        if not self.is_random:
            self._rows_a_fit = count

    def _sample(self, rows: Ints, weights: Floats | None) -> LatentRows:
        return self._rows.take(rows, weighted.effective_counts(weights, len(rows)))

    def _random_sample(self, rng: np.random.Generator) -> LatentRows:
        if self._weights is not None:
            return self._sample(*thinned(self._weights, rng.random(self._rows_a_fit)))
        chosen = rng.choice(len(self._rows.slots), self._rows_a_fit, replace=False)
        return self._sample(np.sort(chosen), None)

    @property
    def operations(self) -> float:
        """About what one fit takes."""
        width, variables = len(self._rows.scores), self._rows.slots.shape[1]
        a_part = width**2 / 2 + variables + 10
        return float(ROUNDS * self._rows_a_fit * (self.parts + 10) * a_part)

    @property
    def cells(self) -> int:
        """About how many numbers one fit holds."""
        return int(2 * self.parts * (len(self._rows.scores) ** 2 + self._rows.level_starts[-1]))

    def fit(self, rng: np.random.Generator) -> Mixture:
        """One mixture. In a large reference, each fit takes another random share of the rows."""
        rows = self._rows
        if self._rows_a_fit < len(rows.slots):
            rows = self._random_sample(rng)
        mixture, _ = fit_mixture(rows, self.parts, rng)
        return mixture
