"""Polars to pandas and back. Polars' own conversions need pyarrow, and so those of narwhals do."""

import sys
from typing import Any

import numpy as np
import pandas as pd

from rshap_widget import limits


def collected(lazy: Any) -> Any:
    """A LazyFrame's rows, which are counted first, and only as far as the limits."""
    width = len(lazy.collect_schema())
    limits.COLUMNS.check(width)
    too_many = min(limits.ROWS.most, limits.CELLS.most // max(1, width)) + 1
    count = lazy.head(too_many).select(sys.modules["polars"].len()).collect().item()
    limits.ROWS.check(count, or_more=True)
    limits.CELLS.check(count * width, or_more=True)
    return lazy.collect()


def from_polars(series: Any) -> pd.Series:
    """Integers and flags with nulls stay what they are, and do not turn into floats."""
    polars = sys.modules["polars"]
    if series.null_count() and (series.dtype.is_integer() or series.dtype == polars.Boolean):
        return pd.Series(pd.array(series.to_list()))
    cells = pd.Series(series.to_numpy())
    if isinstance(series.dtype, polars.Enum):
        return cells.astype(pd.CategoricalDtype(series.dtype.categories.to_list(), ordered=True))
    zone = getattr(series.dtype, "time_zone", None)
    if zone:
        return cells.dt.tz_localize("UTC").dt.tz_convert(zone)
    return cells


def _to_series(name: Any, cells: pd.Series, dtype: Any) -> Any:
    import polars

    if not isinstance(cells.dtype, np.dtype) or cells.dtype.kind == "O":
        objects = cells.astype(object).where(cells.notna(), None)
        return polars.Series(name, objects.tolist()).cast(dtype)
    if cells.dtype == "M8[s]":  # How pandas holds plain dates, and Polars cannot.
        cells = cells.dt.as_unit("ms")
    if cells.dtype.kind == "f" and not dtype.is_float() and cells.notna().all():
        dtype = polars.Float64  # Values were drawn that the column's own dtype cannot hold.
    return polars.Series(name, cells.to_numpy(), nan_to_null=True).cast(dtype)


def to_polars(frame: pd.DataFrame, schema: Any) -> Any:
    import polars

    return polars.DataFrame(
        [_to_series(name, cells, schema[name]) for name, cells in frame.items()]
    )
