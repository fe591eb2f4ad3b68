"""The door: pandas, Polars and NumPy in, and the same form back out for the model."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from rshap_widget import limits
from rshap_widget.errors import InputError, quoted, refuse_repeats
from rshap_widget.table.column import Column
from rshap_widget.table.table import Table


def is_polars(value: object) -> bool:
    return type(value).__module__.startswith("polars.")


def _from_polars(frame: Any) -> pd.DataFrame:
    """Convert column by column, since Polars' own conversion needs pyarrow."""
    polars = sys.modules["polars"]
    frame = frame.lazy().collect()
    columns = {}
    for series in frame:
        cells = pd.Series(series.to_numpy())
        if isinstance(series.dtype, polars.Enum):
            cells = cells.astype(pd.CategoricalDtype(series.dtype.categories.to_list(), True))
        elif series.null_count() and (series.dtype.is_integer() or series.dtype == polars.Boolean):
            cells = pd.Series(pd.array(series.to_list()))
        elif zone := getattr(series.dtype, "time_zone", None):
            cells = cells.dt.tz_localize("UTC").dt.tz_convert(zone)
        columns[series.name] = cells
    return pd.DataFrame(columns)


def _check_size(shape: tuple[int, ...]) -> None:
    limits.ROWS.check(shape[0])
    limits.COLUMNS.check(shape[1])
    limits.CELLS.check(shape[0] * shape[1])


def as_frame(given: Any, what: str) -> tuple[pd.DataFrame, bool]:
    """Read a table or one row, and say whether its columns have names."""
    if len(getattr(given, "shape", ())) == 2:
        _check_size(given.shape)
    if isinstance(given, pd.DataFrame):
        return given, True
    if is_polars(given):
        if hasattr(given, "lazy"):
            return _from_polars(given), True
        given = given.to_numpy()
    if isinstance(given, pd.Series):
        return given.to_frame(0 if given.name is None else given.name).T, True
    if isinstance(given, Mapping):
        one_row = all(np.ndim(cell) == 0 for cell in given.values())
        return pd.DataFrame([given] if one_row else given), True
    if isinstance(given, list | tuple) and given and isinstance(given[0], Mapping | pd.Series):
        return pd.DataFrame(list(given)), True
    if hasattr(given, "toarray"):
        raise InputError(f"{what} is a sparse matrix. Pass the table from before it was encoded.")
    array = np.asarray(given, dtype=object if isinstance(given, list | tuple) else None)
    if array.ndim not in (1, 2):
        raise InputError(f"{what} must be a table or one row, not {given!r:.60}.")
    return pd.DataFrame(np.atleast_2d(array), copy=False).infer_objects(), False


def aligned(given: Any, index: pd.Index, what: str) -> Any:
    """One entry for each row of the data: by label where there are labels, else by position."""
    if len(given) != len(index):
        raise InputError(f"{what} has {len(given):,} rows, but the data has {len(index):,}.")
    if not isinstance(given, pd.Series | pd.DataFrame) or given.index.equals(index):
        return given
    if index.is_unique and index.isin(given.index).all():
        return given.reindex(index)
    if not given.index.equals(pd.RangeIndex(len(index))):
        raise InputError(
            f"{what} has other row labels than the data. Reset its index to go by position."
        )
    return given


def encode(frame: pd.DataFrame, columns: Sequence[Column], places: Sequence[int]) -> Table:
    """Encode the frame's columns at ``places``."""
    values = np.empty((len(frame), len(columns)), order="F")
    widened, dtypes = list(columns), list(frame.dtypes)
    # Taking columns out of a frame one by one costs more than a small explanation does.
    plain = [
        j
        for j, (column, place) in enumerate(zip(columns, places, strict=True))
        if column.is_numeric
        and isinstance(dtypes[place], np.dtype)
        and dtypes[place].kind in "biuf"
        and dtypes[place] == column.dtype
        and len(frame) < 1000
    ]
    if plain:
        chosen = [places[j] for j in plain]
        numbers = frame if chosen == list(range(frame.shape[1])) else frame.take(chosen, axis=1)
        values[:, plain] = numbers.to_numpy(dtype=float)
    for j in sorted(set(range(len(columns))) - set(plain)):
        widened[j], values[:, j] = columns[j].encode(frame.iloc[:, places[j]])
    return Table(tuple(widened), values)


def read_table(frame: pd.DataFrame, names: Sequence[str]) -> Table:
    """Encode a frame under columns inferred from it."""
    refuse_repeats("column", names)
    columns = [Column.of(name, frame.iloc[:, j]) for j, name in enumerate(names)]
    return encode(frame, columns, range(len(columns)))


def read_like(frame: pd.DataFrame, named: bool, columns: Sequence[Column], what: str) -> Table:
    """Encode a frame under known columns, matched by name. Further columns are left out."""
    labels = [str(label) for label in frame.columns]
    names = [column.name for column in columns]
    unlabelled = isinstance(frame.columns, pd.RangeIndex) and not set(names) & set(labels)
    if not named or unlabelled:
        if len(labels) != len(names):
            raise InputError(f"{what} has {len(labels)} columns, but the data has {len(names)}.")
        return encode(frame, columns, range(len(names)))
    place = {label: j for j, label in enumerate(labels)}
    if missing := [name for name in names if name not in place]:
        spare = [label for label in labels if label not in names]
        hint = f" It has {quoted(spare)}, which the data lacks." if spare else ""
        raise InputError(f"{what} is missing the feature {quoted(missing)}.{hint}")
    if len(place) < len(labels):
        refuse_repeats("column", (label for label in labels if label in names))
    return encode(frame, columns, [place[name] for name in names])


@dataclass(frozen=True)
class Form:
    """The kind of table that a model is called with."""

    library: Literal["pandas", "polars", "numpy"]
    labels: pd.Index
    order: tuple[int, ...]
    dtype: Any = None

    def build(self, table: Table) -> Any:
        """A new table, which the model is free to overwrite."""
        if self.order != tuple(range(len(self.order))):
            table = Table(tuple(table.columns[j] for j in self.order), table.values[:, self.order])
        if self.library == "numpy":
            return self._array(table)
        frame = table.frame(self.labels)
        return frame if self.library == "pandas" else self._polars(frame)

    def _array(self, table: Table) -> Any:
        if self.dtype is not None and self.dtype.kind in "biuf":
            with np.errstate(invalid="ignore"):
                array = table.values.astype(self.dtype, order="C")
            fits = self.dtype.kind == "f" or np.array_equal(array, table.values)
            return array if fits else table.values.copy()
        if self.dtype is None and all(column.is_numeric for column in table.columns):
            single = all(column.dtype == np.float32 for column in table.columns)
            return table.values.astype(np.float32 if single else float)
        cells = table.frame().to_numpy(dtype=object)
        return cells.astype(str) if self.dtype is not None and self.dtype.kind == "U" else cells

    def _polars(self, frame: pd.DataFrame) -> Any:
        import polars

        built = []
        for name, cells in frame.items():
            dtype = self.dtype[name]
            if isinstance(cells.dtype, np.dtype) and cells.dtype.kind != "O":
                if cells.dtype == "M8[s]":  # How pandas holds plain dates, and Polars cannot.
                    cells = cells.dt.as_unit("ms")  # noqa: PLW2901
                series = polars.Series(name, cells.to_numpy(), nan_to_null=True)
                if cells.dtype.kind == "f" and not dtype.is_float() and cells.notna().all():
                    dtype = polars.Float64
            else:
                series = polars.Series(
                    name, cells.astype(object).where(cells.notna(), None).tolist()
                )
            built.append(series.cast(dtype))
        return polars.DataFrame(built)
