"""One column as latent variables: a normal score, a level, or both."""

from abc import ABC, abstractmethod

import numpy as np
from scipy.special import ndtr, ndtri

from rshap_widget.arrays import Floats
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


def _normal_scores(ordered: Floats, values: Floats) -> Floats:
    ranks = (ordered.searchsorted(values) + ordered.searchsorted(values, "right") + 1) / 2
    return np.where(np.isnan(values), np.nan, ndtri(ranks / (len(ordered) + 1)))


class Standardised(MarginalTransform):
    def __init__(self, _column: Column, values: Floats) -> None:
        self._mean, self._spread = values.mean(), values.std(ddof=1)

    def to_latent(self, values: Floats) -> tuple[Floats, None]:
        return (values - self._mean) / self._spread, None

    def from_latent(self, score: Floats | None, _level: Floats | None) -> Floats:
        return np.asarray(self._mean + self._spread * np.asarray(score))


class Ranked(MarginalTransform):
    def __init__(self, _column: Column, values: Floats) -> None:
        self._ordered = np.sort(values)

    def to_latent(self, values: Floats) -> tuple[Floats, None]:
        return _normal_scores(self._ordered, values), None

    def from_latent(self, score: Floats | None, _level: Floats | None) -> Floats:
        position = ndtr(score) * (len(self._ordered) - 1)
        below = np.minimum(position.astype(np.int64), len(self._ordered) - 2)
        low, high = self._ordered[below], self._ordered[below + 1]
        return np.asarray(low + (position - below) * (high - low))


class Observed(MarginalTransform):
    """Gives back only values that the reference has.

    Categories, missing values and heaps (such as a mass of zeros) each get a level. All other
    values share one last level and are told apart by their score. So do the categories of a wide
    column that are too rare to learn anything from, such as names.
    """

    def __init__(self, column: Column, values: Floats) -> None:
        distinct, counts = np.unique(values, return_counts=True)
        self._is_ordered = column.is_ordered
        if len(distinct) <= (_FEW_VALUES if column.is_ordered else _FEW_LEVELS):
            own_level = np.ones(len(distinct), dtype=bool)
        elif column.is_ordered:
            own_level = counts >= _HEAP_SHARE * len(values)
        else:
            own_level = counts >= _ROWS_FOR_A_LEVEL
        own_level |= np.isnan(distinct)
        self._heaps = distinct[own_level]
        self._rest = np.repeat(distinct[~own_level], counts[~own_level])
        self.has_score = len(self._rest) > 0
        if len(self._heaps):
            self.levels = len(self._heaps) + int(self.has_score)

    def to_latent(self, values: Floats) -> tuple[Floats | None, Floats | None]:
        if not self.levels:
            return _normal_scores(self._rest, values), None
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
        other = ~heaped & ~missing & (self._is_ordered or np.isin(values, self._rest))
        score = _normal_scores(self._rest, np.where(other, values, np.nan))
        return score, np.where(heaped, level, np.where(other, len(heaps), np.nan))

    def from_latent(self, score: Floats | None, level: Floats | None) -> Floats:
        if score is None:
            return self._heaps[np.asarray(level, dtype=np.int64)]
        count = len(self._rest)
        rest: Floats = self._rest[np.minimum((ndtr(score) * count).astype(np.int64), count - 1)]
        if level is None:
            return rest
        heaped = self._heaps.take(level.astype(np.int64), mode="clip")
        return np.where(level < len(self._heaps), heaped, rest)
