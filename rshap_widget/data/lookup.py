"""Find rows in the data, by their values alone or by their labels too."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rshap_widget.arrays import Bits, Floats, Ints, Mask
from rshap_widget.table.distinct import row_hashes
from rshap_widget.table.table import Table, same_value


def content_keys(table: Table) -> Bits:
    """One number for each row's values. Missing values are alike, and so are 0 and -0."""
    values = table.values + 0.0
    for j, column in enumerate(table.columns):
        values[column.is_missing(values[:, j]), j] = np.nan
    return row_hashes(values)


def combined(keys: Bits, more: Bits | Ints) -> Bits:
    """Keys that are equal where both parts are."""
    return row_hashes(np.column_stack([keys, more.view(np.uint64)]).view(np.float64))


@dataclass(frozen=True, eq=False)
class Twins:
    """The data's rows, in sets that share a key."""

    keys: Bits
    distinct: Bits
    firsts: Ints
    sets: Ints
    """For each row, the place of its key in ``distinct``."""

    @classmethod
    def of(cls, keys: Bits) -> "Twins":
        return cls(keys, *np.unique(keys, return_index=True, return_inverse=True))

    def match(self, wanted: Bits) -> "Match":
        if self._starts_only_with(wanted):
            return Match(np.arange(len(wanted)), None)
        places = np.minimum(self.distinct.searchsorted(wanted), len(self.distinct) - 1)
        return Match(np.where(self.distinct[places] == wanted, self.firsts[places], -1), self)

    def _starts_only_with(self, wanted: Bits) -> bool:
        """Whether these are the data's first rows in order, and no other run of its rows."""
        if len(wanted) == 1 or not np.array_equal(self.keys[: len(wanted)], wanted):
            return False
        return wanted.tobytes() not in self.keys[1:].tobytes()

    def mean(self, values: Floats) -> Floats:
        """For each row of the data, the mean of ``values`` over its set."""
        means = np.bincount(self.sets, values) / np.bincount(self.sets)
        return np.asarray(means[self.sets])

    def disagree(self, values: Floats) -> Mask:
        """For each row of the data, whether a row of its set has another of ``values``."""
        mixed = np.zeros(len(self.distinct), dtype=bool)
        mixed[self.sets[~same_value(values, values[self.firsts][self.sets])]] = True
        return mixed[self.sets]


@dataclass(frozen=True, eq=False)
class Match:
    positions: Ints
    """For each row, the first row of the data that it may be, or -1."""
    twins: Twins | None
    """The other rows that it may be. ``None`` if there is no doubt."""


class LabelCodes:
    """The data's row labels as numbers."""

    def __init__(self, index: pd.Index) -> None:
        codes, self._distinct = index.to_flat_index().factorize(use_na_sentinel=False)
        self.of_data: Ints = codes.astype(np.int64)
        # pandas builds its hash table on first use, which two threads must not do at once.
        self._distinct.get_indexer_for(self._distinct[:1])

    def of(self, labels: pd.Index) -> Ints:
        """-1 for a label that the data lacks."""
        codes = self._distinct.get_indexer_for(labels.to_flat_index())
        return np.asarray(codes, dtype=np.int64)
