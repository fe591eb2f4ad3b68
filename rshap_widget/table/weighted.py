"""Statistics of rows that have weights. A row of weight 2 counts as two rows.

Everywhere, ``None`` stands for a weight of 1 on every row.
"""

from typing import Any

import numpy as np

from rshap_widget.arrays import Floats, Ints

_ROUNDING = 1e-9


def take(weights: Floats | None, rows: Any) -> Floats | None:
    """The weights of some of the rows."""
    return None if weights is None else weights[rows]


def present(weights: Floats | None, size: int) -> Ints:
    """The positions of the rows that count. A row of weight 0 is as if absent."""
    return np.arange(size) if weights is None else np.flatnonzero(weights)


def shares(weights: Floats | None, size: int) -> Floats:
    """Each row's part of the whole. Rows that all weigh nothing have equal parts."""
    if weights is None or not weights.any():
        return np.ones(size) / size
    return np.asarray(weights / weights.sum())


def relative(weights: Floats | None, size: int) -> Floats:
    """The weights with a mean of 1, so that a weighted mean is a sum over the number of rows."""
    return np.ones(size) if weights is None else shares(weights, size) * size


def _scaled(weights: Floats) -> Floats:
    """At most 1, by a power of two, which rounds nothing."""
    _, exponent = np.frexp(weights.max())
    return np.asarray(np.ldexp(weights, -exponent))


def mean(values: Any, weights: Floats | None, axis: int = 0) -> Any:
    """The mean along the axis that has the rows.

    >>> float(mean(np.array([0.0, 4.0]), np.array([3.0, 1.0])))
    1.0
    """
    if weights is None or not weights.any():
        return np.mean(values, axis=axis)
    by_row = np.moveaxis(np.asarray(values), axis, -1)
    if not weights.all():  # A row that does not count may hold anything, even NaN.
        by_row, weights = by_row[..., weights > 0], weights[weights > 0]
    # Summed alike, so that the mean of True throughout is exactly 1.
    scaled = _scaled(weights)
    return (by_row * scaled).sum(axis=-1) / scaled.sum()


def total(values: Floats, weights: Floats | None) -> Floats:
    """The weighted sum along the last axis."""
    if weights is None:
        return np.asarray(np.einsum("...n->...", values))  # Quicker than sum() on a short axis.
    return np.asarray(np.einsum("...n,n->...", values, weights))


def variance(values: Floats, weights: Floats | None) -> Any:
    """Of the population that the rows are a sample of, along the first axis. 0 for one row."""
    if weights is None or len(values) == 1:
        return values.var(axis=0, ddof=min(1, len(values) - 1))
    squares = mean((values - mean(values, weights)) ** 2, weights)
    return squares / max(1 - 1 / effective_size(weights, len(values)), _ROUNDING)


def centres_and_spreads(values: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    """The mean and standard deviation of each column's finite values, or 0 if it has none."""
    numbers = np.ma.masked_invalid(values)
    if weights is None:
        return numbers.mean(axis=0).filled(0), numbers.std(axis=0).filled(0)
    # From the lowest value, so that a column with only one has a spread of exactly 0.
    lowest = numbers.min(axis=0).filled(0)
    above = (numbers - lowest).filled(0)
    known = np.where(np.isfinite(values), _scaled(weights)[:, None], 0.0)
    parts = known / np.where(known.any(axis=0), known.sum(axis=0), 1)
    centres = (parts * above).sum(axis=0)
    return lowest + centres, np.sqrt((parts * (above - centres) ** 2).sum(axis=0))


def effective_size(weights: Floats | None, size: int) -> float:
    """How many rows of equal weight would give as steady a mean (Kish).

    >>> effective_size(np.array([3.0, 1.0]), 2)
    1.6
    """
    if weights is None:
        return float(size)
    if not weights.any():
        return 0.0
    scaled = _scaled(weights)
    return float(scaled.sum() ** 2 / np.square(scaled).sum())


def effective_counts(weights: Floats | None, size: int) -> Floats:
    """The weights, adding up to the effective size. A fit's priors and tests go by these."""
    if weights is None:
        return np.ones(size)
    return shares(weights, size) * effective_size(weights, size)


def _are_whole(weights: Floats) -> bool:
    return bool((np.abs(weights - np.rint(weights)) <= _ROUNDING * weights).all())


def unit(weights: Floats | None) -> float:
    """The weight that stands for one row, where rows must be counted.

    >>> [unit(np.array(each)) for each in ([2.0, 6.0], [0.5, 4.0], [1.0, 1.5])]
    [1.0, 0.5, 1.25]
    """
    if weights is None or _are_whole(weights):
        return 1.0
    positive = weights[weights > 0]
    smallest = positive.min()
    # Beside a weight that is next to nothing, any other is a whole multiple up to rounding.
    is_comparable = smallest > 1000 * _ROUNDING * positive.max()
    if is_comparable and _are_whole(positive / smallest):
        return float(smallest)
    return float(positive.mean())


def counts(weights: Floats | None, size: int) -> Floats:
    """How many rows each row stands for: its weight in units."""
    if weights is None:
        return np.ones(size)
    in_units = weights / unit(weights)
    return np.rint(in_units) if _are_whole(in_units) else in_units


def tally(values: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    """The distinct values in order, without NaN, and how many rows hold each."""
    if weights is None:
        distinct, number = np.unique(values[~np.isnan(values)], return_counts=True)
        return distinct, number.astype(float)
    known = ~np.isnan(values) & (weights > 0)
    distinct, labels = np.unique(values[known], return_inverse=True)
    return distinct, np.bincount(labels, counts(weights, len(values))[known]).astype(float)


def mid_ranks(values: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    """The distinct values in order, and the share of rows below each plus half of those at it.

    >>> mid_ranks(np.array([5.0, 7.0]), np.array([3.0, 1.0]))
    (array([5., 7.]), array([0.375, 0.875]))
    """
    distinct, number = tally(values, weights)
    return distinct, (number.cumsum() - number / 2) / number.sum()


def quantile_line(values: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    """The corners of the line that quantiles lie on: places among the sorted rows, and values.

    Each value has two, at the first and at the last row that holds it.

    >>> quantile_line(np.array([5.0, 7.0]), np.array([3.0, 1.0]))
    (array([0., 2., 3., 3.]), array([5., 5., 7., 7.]))
    """
    distinct, number = tally(values, weights)
    below = np.append(0.0, number.cumsum())
    half_a_row = np.minimum(number, 1) / 2
    corners = np.column_stack([below[:-1] + half_a_row, below[1:] - half_a_row]).ravel()
    places = np.maximum.accumulate(corners - corners[:1])
    return places, distinct.repeat(2)


def quantile(values: Floats, q: Any, weights: Floats | None) -> Any:
    """NumPy's linear quantiles of the repeated rows, without NaN. NaN if no row is left.

    Beside an infinity, the quantile is that infinity.

    >>> float(quantile(np.array([5.0, 7.0]), 0.75, np.array([3.0, 1.0])))
    5.5
    """
    places, heights = quantile_line(values, weights)
    if not len(places):
        return np.full(np.shape(q), np.nan)[()]
    place = np.asarray(q) * places[-1]
    before = places.searchsorted(place, side="right") - 1
    after = np.minimum(before + 1, len(places) - 1)
    low, high = heights[before], heights[after]
    with np.errstate(invalid="ignore"):
        part = (place - places[before]) / (places[after] - places[before])
        # From the nearer end, as NumPy does it.
        between = np.where(part < 0.5, low + (high - low) * part, high - (high - low) * (1 - part))
    between = np.where(np.isinf(high), high, between)
    return np.where((place == places[before]) | np.isinf(low), low, between)[()]


def median(values: Floats, weights: Floats | None) -> float:
    """Of values without NaN. Rows that all weigh nothing count alike."""
    if weights is None or not weights.any():
        return float(np.median(values))
    return float(quantile(values, 0.5, weights))


def std(values: Floats, weights: Floats | None) -> float:
    """The standard deviation, over the number of rows and not one less."""
    if weights is None:
        return float(values.std())
    return float(np.sqrt(mean(np.square(values - mean(values, weights)), weights)))
