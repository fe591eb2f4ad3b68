"""Read the columns that the model never sees, and line them up with the data."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rshap_widget.errors import InputError, quoted
from rshap_widget.table.labels import aligned
from rshap_widget.table.reading import (
    as_column,
    as_frame,
    has_labels,
    is_polars,
    read_table,
    refuse_dask,
)
from rshap_widget.table.table import Table


def is_series(given: Any) -> bool:
    return isinstance(given, pd.Series) or (is_polars(given) and hasattr(given, "to_frame"))


def _context_columns(given: Any) -> list[tuple[Any, Any]]:
    """Each column's name and cells. The cells are a Series only if they came with labels."""
    refuse_dask(given, "context")
    if is_series(given) and given.name not in (None, ""):
        return [(given.name, as_column(given))]
    # The Series of a dict need not share their labels, so each is lined up on its own.
    if isinstance(given, Mapping) and any(isinstance(c, pd.Series) for c in given.values()):
        return [
            column
            for name, cells in given.items()
            for column in _context_columns(
                cells.to_frame(name) if isinstance(cells, pd.Series) else {name: cells}
            )
        ]
    frame, named = as_frame(given, "context")
    if not named or is_series(given):
        raise InputError("context needs column names: pass a DataFrame, a named Series or a dict.")
    if has_labels(given):
        return list(frame.items())
    return [(name, cells.array) for name, cells in frame.items()]


def read_context(given: Any, index: pd.Index, data: Table, *, labelled: bool) -> Table:
    columns = [] if given is None else _context_columns(given)
    if not columns:
        return Table((), np.empty((len(index), 0)))
    names = [str(name) for name, _ in columns]
    if shared := [name for name in names if name in data.names]:
        raise InputError(f"{quoted(shared)} is in both the data and the context.")
    lined_up = []
    for _, cells in columns:
        in_order = aligned(cells, index, "context", labelled=labelled)
        lined_up.append(pd.Series(in_order, dtype=in_order.dtype).reset_index(drop=True))
    return read_table(pd.concat(lined_up, axis=1), names)
