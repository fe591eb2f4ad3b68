"""A core's inputs for any rows, mostly without running the Pipeline.

Each input comes from one column. So it is the column itself, or can be looked up by the column's
value; only a value that the data never had needs the real transformers.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.models.adapters.adapter import Reading
from rshap_widget.models.core import UnreadableError
from rshap_widget.models.predictor import Predictor
from rshap_widget.models.steps import UNTOUCHED, Source
from rshap_widget.table.reading import as_frame
from rshap_widget.table.table import Table, same_value
from rshap_widget.work import batches

_CELLS_AT_ONCE = 1 << 20
_MOST_LOOKUP_CELLS = 1 << 25
_MOST_LOOKUP_NUMBERS = 1 << 17
_ROWS_WORTH_A_GLANCE = 256


class _Lookup(NamedTuple):
    """What the transformers make of each value that one column has in the data."""

    column: int
    features: Ints
    known: Floats
    """The column's distinct values, in order."""
    encoded: Floats
    """Features by known values."""


def _looks_new(rows: Table, lookup: _Lookup) -> bool:
    """A glance at a few rows spares the search through many that are all new."""
    if len(rows) <= _ROWS_WORTH_A_GLANCE:
        return False
    some = rows.values[:: len(rows) // 16, lookup.column]
    return not np.isin(np.nan_to_num(some, nan=lookup.known[0]), lookup.known).all()


class Inputs:
    def __init__(
        self,
        predictor: Predictor,
        further: list[Any],
        reading: Reading,
        sources: list[Source],
        data: Table,
    ) -> None:
        self._predictor = predictor
        self._further = further
        self._reading = reading
        self._used = reading.core.used
        self.owners = np.array([sources[i].column for i in self._used], dtype=np.int64)
        direct = np.array(
            [
                sources[i].change == UNTOUCHED
                and data.columns[sources[i].column].is_numeric
                and i not in reading.categories
                for i in self._used
            ]
        )
        self.direct = np.flatnonzero(direct)
        sparse = hasattr(predictor.prepare(data.take(slice(1)), further), "tocsr")
        self._zero_is_missing = sparse and reading.sparse_is_missing
        self.rows_at_once = max(1, _CELLS_AT_ONCE // max(len(sources), len(data.columns)))
        self._lookups = self._tabulate(data, ~direct)

    def _tabulate(self, data: Table, wanted: Mask) -> list[_Lookup] | None:
        lookups = []
        for column in np.unique(self.owners[wanted]):
            features = np.flatnonzero(wanted & (self.owners == column))
            known = np.unique(data.values[:, column])
            if len(known) * len(features) > _MOST_LOOKUP_CELLS:
                raise UnreadableError(f"{data.names[column]!r} is encoded too widely")
            if len(known) > _MOST_LOOKUP_NUMBERS:
                return None
            encoded = np.empty((len(features), len(known)))
            lookups.append(_Lookup(int(column), features, known, encoded))
        # Columns are transformed apart, so one made-up row tries a value of each.
        longest = max((len(lookup.known) for lookup in lookups), default=0)
        for part in batches(longest, self.rows_at_once):
            rows = np.repeat(data.values[:1], part.stop - part.start, axis=0)
            for lookup in lookups:
                values = lookup.known[part]
                rows[: len(values), lookup.column] = values
            inputs = self._transformed(data.holding(rows))
            for lookup in lookups:
                lookup.encoded[:, part] = inputs[lookup.features, : len(lookup.known[part])]
        return lookups

    def __call__(self, rows: Table) -> Floats:
        if self._lookups is None or (self._lookups and _looks_new(rows, self._lookups[0])):
            return self._transformed(rows)
        inputs = np.empty((len(self._used), len(rows)))
        for lookup in self._lookups:
            values = rows.values[:, lookup.column]
            indices = np.minimum(lookup.known.searchsorted(values), len(lookup.known) - 1)
            if not same_value(lookup.known[indices], values).all():
                return self._transformed(rows)
            inputs[lookup.features] = lookup.encoded[:, indices]
        plain = rows.values.T[self.owners[self.direct]]
        inputs[self.direct] = (
            np.where(plain == 0, np.nan, plain) if self._zero_is_missing else plain
        )
        return inputs

    def _transformed(self, rows: Table) -> Floats:
        prepared = self._predictor.prepare(rows, self._further)
        if hasattr(prepared, "tocsr"):
            entries = prepared.tocsr()[:, self._used].tocoo()
            inputs = np.full((len(self._used), len(rows)), np.nan if self._zero_is_missing else 0.0)
            inputs[entries.col, entries.row] = entries.data
            return inputs
        if isinstance(prepared, np.ndarray) and not self._reading.categories:
            return np.ascontiguousarray(prepared[:, self._used].T, dtype=float)
        frame, _ = as_frame(prepared, "The model's input")
        return np.array([self._numbers(frame.iloc[:, i], i) for i in self._used])

    def _numbers(self, cells: pd.Series, position: int) -> Any:
        if position not in self._reading.categories:
            return cells.to_numpy(dtype=float, na_value=np.nan)
        known = pd.Index(list(self._reading.categories[position]), dtype=object)
        codes = known.get_indexer(cells.astype(object))
        return np.where((codes < 0) | cells.isna(), np.nan, codes)
