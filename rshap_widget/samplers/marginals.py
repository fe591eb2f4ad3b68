"""One column as latent variables: a normal score, a level, or both."""

from abc import ABC, abstractmethod

import numpy as np
from scipy.special import ndtri

from rshap_widget.arrays import Floats
from rshap_widget.samplers.normal import normal_shares
from rshap_widget.table import weighted
from rshap_widget.table.column import Column
from rshap_widget.table.table import same_value

_FEW_VALUES = 8
_FEW_LEVELS = 64
_ROWS_FOR_A_LEVEL = 3
_HEAP_SHARE = 0.25


class MarginalTransform(ABC):
    """A latent value of NaN says that the value tells the sampler nothing."""

    has_score = True
    levels = 0

    @abstractmethod
    def to_latent(self, values: Floats) -> tuple[Floats | None, Floats | None]:
        """The score and the level, each where the column has one."""

    @abstractmethod
    def from_latent(self, score: Floats | None, level: Floats | None) -> Floats: ...


class _Sorted:
    """A column's values in order. With no weights, a rank is an index, and needs no search."""

    def __init__(self, values: Floats, weights: Floats | None) -> None:
        self._is_weighted = weights is not None
        if weights is None:
            self.values, counts = np.sort(values), np.ones(len(values))
        else:
            self.values, counts = weighted.tally(values, weights)
            self._line = weighted.quantile_line(values, weights)
        self._below = np.append(0.0, counts.cumsum())
        self._size = self._below[-1]

    def normal_scores(self, values: Floats) -> Floats:
        below = self._below[self.values.searchsorted(values)]
        up_to = self._below[self.values.searchsorted(values, "right")]
        ranks = (below + up_to + 1) / 2
        return np.where(np.isnan(values), np.nan, ndtri(ranks / (self._size + 1)))

    def observed_at(self, shares: Floats) -> Floats:
        """The value of the row that has each share of the rows below it."""
        places = shares * self._size
        if self._is_weighted:
            indexes = self._below.searchsorted(places, "right") - 1
        else:
            indexes = places.astype(np.int64)
        return np.asarray(self.values[np.minimum(indexes, len(self.values) - 1)])

    def quantiles(self, shares: Floats) -> Floats:
        if self._is_weighted:
            places, heights = self._line
            return np.asarray(np.interp(shares * places[-1], places, heights))
        position = shares * (len(self.values) - 1)
        below = np.minimum(position.astype(np.int64), len(self.values) - 2)
        low, high = self.values[below], self.values[below + 1]
        return np.asarray(low + (position - below) * (high - low))


class Standardised(MarginalTransform):
    def __init__(self, _column: Column, values: Floats, weights: Floats | None) -> None:
        self._mean = weighted.mean(values, weights)
        self._spread = np.sqrt(weighted.variance(values, weights))

    def to_latent(self, values: Floats) -> tuple[Floats, None]:
        return (values - self._mean) / self._spread, None

    def from_latent(self, score: Floats | None, _level: Floats | None) -> Floats:
        return np.asarray(self._mean + self._spread * np.asarray(score))


class Ranked(MarginalTransform):
    def __init__(self, _column: Column, values: Floats, weights: Floats | None) -> None:
        self._sorted = _Sorted(values, weights)

    def to_latent(self, values: Floats) -> tuple[Floats, None]:
        return self._sorted.normal_scores(values), None

    def from_latent(self, score: Floats | None, _level: Floats | None) -> Floats:
        return self._sorted.quantiles(normal_shares(np.asarray(score)))


class Observed(MarginalTransform):
    """Gives back only values that the reference has.

    Categories, missing values and heaps (such as a mass of zeros) each get a level. All other
    values share one last level and are told apart by their score. So do the categories of a wide
    column that are too rare to learn anything from, such as names.
    """

    def __init__(self, column: Column, values: Floats, weights: Floats | None) -> None:
        distinct, labels, counts = np.unique(values, return_inverse=True, return_counts=True)
        self._is_ordered = column.is_ordered
        if len(distinct) <= (_FEW_VALUES if column.is_ordered else _FEW_LEVELS):
            own_level = np.ones(len(distinct), dtype=bool)
        elif column.is_ordered:
            totals = np.bincount(labels, weights)
            # One heavy row makes no heap.
            own_level = (totals >= _HEAP_SHARE * totals.sum()) & (counts >= _ROWS_FOR_A_LEVEL)
        else:
            own_level = counts >= _ROWS_FOR_A_LEVEL
        own_level |= np.isnan(distinct)
        self._heaps = distinct[own_level]
        is_rest = ~own_level[labels]
        self._rest = _Sorted(values[is_rest], weighted.take(weights, is_rest))
        self.has_score = bool(is_rest.any())
        if len(self._heaps):
            self.levels = len(self._heaps) + int(self.has_score)

    def to_latent(self, values: Floats) -> tuple[Floats | None, Floats | None]:
        if not self.levels:
            return self._rest.normal_scores(values), None
        heaps = self._heaps
        level = np.minimum(heaps.searchsorted(values), len(heaps) - 1)
        heaped = same_value(heaps[level], values)
        missing = np.isnan(values)
        if not self.has_score:
            unknown = ~heaped
            if self._is_ordered:
                numbers = heaps[~np.isnan(heaps)]
                nearest = ((numbers[1:] + numbers[:-1]) / 2).searchsorted(values)
                level = np.where(heaped, level, nearest)
                unknown = missing & ~heaped
            return None, np.where(unknown, np.nan, level)
        other = ~heaped & ~missing & (self._is_ordered or np.isin(values, self._rest.values))
        score = self._rest.normal_scores(np.where(other, values, np.nan))
        return score, np.where(heaped, level, np.where(other, len(heaps), np.nan))

    def from_latent(self, score: Floats | None, level: Floats | None) -> Floats:
        if score is None:
            return self._heaps[np.asarray(level, dtype=np.int64)]
        rest = self._rest.observed_at(normal_shares(np.asarray(score)))
        if level is None:
            return rest
        heaped = self._heaps.take(level.astype(np.int64), mode="clip")
        return np.where(level < len(self._heaps), heaped, rest)
