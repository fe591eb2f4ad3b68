"""The door: pandas, Polars, Arrow and NumPy in, and the same form back out for the model."""

import sys
from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api import types

from rshap_widget import limits
from rshap_widget.errors import InputError, quoted, refuse_repeats
from rshap_widget.table.column import EXACT_INTEGERS, Column
from rshap_widget.table.table import Table


def is_polars(value: object) -> bool:
    return type(value).__module__.startswith("polars.")


def is_arrow(value: object) -> bool:
    return type(value).__module__.startswith("pyarrow.")


def has_labels(given: Any) -> bool:
    """Whether the rows came with labels. ``as_frame`` numbers those that did not."""
    if isinstance(given, pd.Series):
        return given.name is not None
    if isinstance(given, Mapping):
        return any(isinstance(cells, pd.Series) for cells in given.values())
    if isinstance(given, list | tuple):
        return all(isinstance(row, pd.Series) and row.name is not None for row in given)
    return isinstance(given, pd.DataFrame)


def refuse_dask(given: Any, what: str) -> None:
    if type(given).__module__.startswith(("dask.dataframe", "dask_expr")):
        raise InputError(
            f"{what} is a Dask {type(given).__name__}, and rows must be in memory. "
            "Call .compute() on it, or on a part of it."
        )


def _check_size(rows: int, columns: int) -> None:
    limits.ROWS.check(rows)
    limits.COLUMNS.check(columns)
    limits.CELLS.check(rows * columns)


def _collected(lazy: Any) -> Any:
    """A LazyFrame's rows, which are counted first, and only as far as the limits."""
    width = len(lazy.collect_schema())
    limits.COLUMNS.check(width)
    too_many = min(limits.ROWS.most, limits.CELLS.most // max(1, width)) + 1
    count = lazy.head(too_many).select(sys.modules["polars"].len()).collect().item()
    limits.ROWS.check(count, or_more=True)
    limits.CELLS.check(count * width, or_more=True)
    return lazy.collect()


def _from_polars(series: Any) -> pd.Series:
    """Polars' own conversion needs pyarrow, and turns integers with nulls into floats."""
    polars = sys.modules["polars"]
    if series.null_count() and (series.dtype.is_integer() or series.dtype == polars.Boolean):
        return pd.Series(pd.array(series.to_list()))
    cells = pd.Series(series.to_numpy())
    if isinstance(series.dtype, polars.Enum):
        return cells.astype(pd.CategoricalDtype(series.dtype.categories.to_list(), True))
    if zone := getattr(series.dtype, "time_zone", None):
        return cells.dt.tz_localize("UTC").dt.tz_convert(zone)
    return cells


def as_column(cells: Any) -> Any:
    """One column, from any library, as pandas takes it. Only a pandas Series keeps labels."""
    if is_polars(cells):
        return _from_polars(cells).array
    if is_arrow(cells):
        if cells.null_count and sys.modules["pyarrow"].types.is_integer(cells.type):
            return as_column(cells.to_pylist())
        return cells.to_pandas().array
    if isinstance(cells, list | tuple) and any(
        isinstance(cell, int) and abs(cell) > EXACT_INTEGERS for cell in cells
    ):
        # Beside a missing value, pandas would round them to floats.
        return np.array(cells, dtype=object) if pd.isna(list(cells)).any() else cells
    return cells


def _from_mapping(given: Mapping[Any, Any], what: str) -> pd.DataFrame:
    for cells in given.values():
        refuse_dask(cells, f"A column of {what.lower()}")
    columns = [c for c in given.values() if types.is_list_like(c) and isinstance(c, Sized)]
    _check_size(max(map(len, columns), default=1), len(given))
    if not columns:
        return pd.DataFrame([given])
    try:
        return pd.DataFrame({name: as_column(cells) for name, cells in given.items()})
    except ValueError as error:
        raise InputError(f"The columns of {what.lower()} do not line up: {error}.") from None


def as_frame(given: Any, what: str) -> tuple[pd.DataFrame, bool]:
    """Read a table or one row, and say whether its columns have names."""
    refuse_dask(given, what)
    if is_polars(given) and hasattr(given, "collect"):
        given = _collected(given)
    if len(getattr(given, "shape", ())) == 2:
        _check_size(*given.shape)
    if isinstance(given, pd.DataFrame):
        return given, True
    if is_polars(given) and hasattr(given, "columns"):
        return pd.DataFrame({series.name: _from_polars(series) for series in given}), True
    if is_arrow(given) and hasattr(given, "columns"):
        refuse_repeats("column", given.column_names)
        return _from_mapping(dict(zip(given.column_names, given.columns, strict=True)), what), True
    if isinstance(given, pd.Series):
        return given.to_frame(0 if given.name is None else given.name).T, True
    if isinstance(given, Mapping):
        return _from_mapping(given, what), True
    if isinstance(given, list | tuple) and given and isinstance(given[0], Sized):
        _check_size(len(given), 1 if isinstance(given[0], str) else len(given[0]))
        if isinstance(given[0], Mapping | pd.Series):
            return pd.DataFrame(list(given)), True
    if hasattr(given, "toarray"):
        raise InputError(f"{what} is a sparse matrix. Pass the table from before it was encoded.")
    array = np.asarray(given, dtype=object if isinstance(given, list | tuple) else None)
    if array.ndim not in (1, 2):
        raise InputError(f"{what} must be a table or one row, not {given!r:.60}.")
    return pd.DataFrame(np.atleast_2d(array), copy=False).infer_objects(), False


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
