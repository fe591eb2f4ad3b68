"""Encoded rows, with the columns that give them meaning."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.errors import unknown
from rshap_widget.table.column import Column


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    values: Floats

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def find(self, name: str) -> int | None:
        """A column's position. ``0`` also names an array's ``x0``."""
        spellings = [name, f"x{name}"] if name.isdigit() else [name]
        return next((self.names.index(each) for each in spellings if each in self.names), None)

    def position(self, name: str) -> int:
        position = self.find(name)
        if position is None:
            raise unknown("column", name, self.names)
        return position

    def column(self, name: str) -> tuple[Column, Floats]:
        position = self.position(name)
        return self.columns[position], self.values[:, position]

    def select(self, names: Sequence[str]) -> "Table":
        positions = [self.position(name) for name in names]
        return Table(tuple(self.columns[j] for j in positions), self.values[:, positions])

    def take(self, rows: Any) -> "Table":
        return Table(self.columns, self.values[rows])

    def holding(self, values: Floats) -> "Table":
        """Other rows under the same columns."""
        return Table(self.columns, values)

    def varying(self) -> Mask:
        """The columns that hold more than one value."""
        return ~np.asarray(same_value(self.values, self.values[:1]).all(axis=0))

    @cached_property
    def whole_columns(self) -> Mask:
        """The columns that hold only whole numbers, whatever their dtype.

        Missing values and infinities do not count. Flags, codes and microseconds are whole.
        """
        whole = np.array([column.is_whole for column in self.columns], dtype=bool)
        for j in np.flatnonzero(~whole):
            # The first rows rule out most columns.
            whole[j] = _all_whole(self.values[:64, j]) and _all_whole(self.values[:, j])
            whole[j] = whole[j] and np.isfinite(self.values[:, j]).any()
        return whole

    def frame(self, labels: Any = None) -> pd.DataFrame:
        """Decode into a new DataFrame."""
        if all(column.dtype == np.dtype(float) and not column.sparse for column in self.columns):
            frame = pd.DataFrame(self.values.copy(order="K"), copy=False)
        else:
            arrays = {j: column.decode(self.values[:, j]) for j, column in enumerate(self.columns)}
            frame = pd.DataFrame(arrays, index=pd.RangeIndex(len(self)), copy=False)
        frame.columns = self.names if labels is None else labels
        return frame

    def identity(self) -> tuple[object, ...]:
        """A key for a few rows. A code alone could stand for either of two new categories."""
        levels = [
            column.plain(value)
            for column, values in zip(self.columns, self.values.T, strict=True)
            if column.kind == "category"
            for value in values
        ]
        return self.values.tobytes(), *levels

    def fingerprints(self) -> dict[str, str]:
        """A hash of each column's values, whatever dtype or order of levels holds them."""
        hashes = {}
        for column, values in zip(self.columns, self.values.T, strict=True):
            digest = hashlib.sha256()
            numbers = values
            if column.kind == "category":
                numbers, seen = pd.factorize(values)
                digest.update(repr([column.cell(code) for code in seen]).encode())
            digest.update(np.where(np.isnan(values), np.nan, numbers + 0.0).astype("<f8").data)
            hashes[column.name] = digest.hexdigest()[:32]
        return hashes

    def fingerprint(self) -> str:
        return hashlib.sha256(repr(sorted(self.fingerprints().items())).encode()).hexdigest()[:32]


def _all_whole(values: Floats) -> bool:
    return np.array_equal(values, np.rint(values), equal_nan=True)


def same_value(left: Floats, right: Floats | float) -> Any:
    """Equality in which one missing value equals another."""
    return (left == right) | (np.isnan(left) & np.isnan(right))


def split_by(labels: Ints) -> list[Ints]:
    """The positions that hold each label, for labels that count up from 0."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.cumsum(np.bincount(labels))[:-1])
