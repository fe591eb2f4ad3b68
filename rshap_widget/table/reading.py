"""The door: pandas, Polars, Arrow and NumPy in, and an encoded table out."""

import sys
from collections.abc import Mapping, Sequence, Sized
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from rshap_widget import limits
from rshap_widget.errors import InputError, quoted, refuse_repeats
from rshap_widget.table.column import EXACT_INTEGERS, Column
from rshap_widget.table.polars_frames import collected, from_polars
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


def as_column(cells: Any) -> Any:
    """One column, from any library, as pandas takes it. Only a pandas Series keeps labels."""
    if is_polars(cells):
        return from_polars(cells).array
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


def _named_frame(given: Any, what: str) -> pd.DataFrame | None:
    """The table or row as a frame, if it is of a kind whose columns have names."""
    if isinstance(given, pd.DataFrame):
        return given
    if is_polars(given) and hasattr(given, "columns"):
        return pd.DataFrame({series.name: from_polars(series) for series in given})
    if is_arrow(given) and hasattr(given, "columns"):
        refuse_repeats("column", given.column_names)
        return _from_mapping(dict(zip(given.column_names, given.columns, strict=True)), what)
    if isinstance(given, pd.Series):
        return given.to_frame(0 if given.name is None else given.name).T
    if isinstance(given, Mapping):
        return _from_mapping(given, what)
    if isinstance(given, list | tuple) and given and isinstance(given[0], Sized):
        _check_size(len(given), 1 if isinstance(given[0], str) else len(given[0]))
        if isinstance(given[0], Mapping | pd.Series):
            return pd.DataFrame(list(given))
    return None


def as_frame(given: Any, what: str) -> tuple[pd.DataFrame, bool]:
    """Read a table or one row, and say whether its columns have names."""
    refuse_dask(given, what)
    if is_polars(given) and hasattr(given, "collect"):
        given = collected(given)
    if len(getattr(given, "shape", ())) == 2:
        _check_size(*given.shape)
    frame = _named_frame(given, what)
    if frame is not None:
        return frame, True
    if hasattr(given, "toarray"):
        raise InputError(f"{what} is a sparse matrix. Pass the table from before it was encoded.")
    array = np.asarray(given, dtype=object if isinstance(given, list | tuple) else None)
    if array.ndim not in (1, 2):
        raise InputError(f"{what} must be a table or one row, not {given!r:.60}.")
    return pd.DataFrame(np.atleast_2d(array), copy=False).infer_objects(), False


def encode(frame: pd.DataFrame, columns: Sequence[Column], positions: Sequence[int]) -> Table:
    """Encode the frame's columns at ``positions``."""
    values = np.empty((len(frame), len(columns)), order="F")
    widened = list(columns)
    dtypes = list(frame.dtypes)
    # Taking columns out of a frame one by one costs more than a small explanation does.
    plain = [
        j
        for j, (column, position) in enumerate(zip(columns, positions, strict=True))
        if column.is_numeric
        and isinstance(dtypes[position], np.dtype)
        and dtypes[position].kind in "biuf"
        and dtypes[position] == column.dtype
        and len(frame) < 1000
    ]
    if plain:
        chosen = [positions[j] for j in plain]
        numbers = frame if chosen == list(range(frame.shape[1])) else frame.take(chosen, axis=1)
        values[:, plain] = numbers.to_numpy(dtype=float)
    for j in sorted(set(range(len(columns))) - set(plain)):
        widened[j], values[:, j] = columns[j].encode(frame.iloc[:, positions[j]])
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
    position = {label: j for j, label in enumerate(labels)}
    missing = [name for name in names if name not in position]
    if missing:
        spare = [label for label in labels if label not in names]
        hint = f" It has {quoted(spare)}, which the data lacks." if spare else ""
        raise InputError(f"{what} is missing the feature {quoted(missing)}.{hint}")
    if len(position) < len(labels):
        refuse_repeats("column", (label for label in labels if label in names))
    return encode(frame, columns, [position[name] for name in names])
