"""Read the rows' weights, and line them up with the data."""

import hashlib
import numbers
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats
from rshap_widget.errors import InputError, unknown
from rshap_widget.table.labels import aligned
from rshap_widget.table.reading import as_column, is_arrow, is_polars, refuse_dask
from rshap_widget.table.table import Table

_LARGEST = 1e100
"""Sums of weights, and of their squares, must stay finite."""


def _cells_named(name: str, context: Table, data: Table) -> Any:
    if name in context.names:
        column, values = context.column(name)
        return column.decode(values)
    if name in data.names:
        raise InputError(
            f"weights names {name!r}, which the model sees. Move that column to context, "
            "or pass the column itself."
        )
    if not context.names:
        raise InputError(f"weights names the column {name!r}, but there is no context.")
    raise unknown("context column", name, context.names)


def _cells_given(given: Any) -> Any:
    refuse_dask(given, "weights")
    is_foreign = is_polars(given) or is_arrow(given)
    cells = as_column(given) if is_foreign and not hasattr(given, "select") else given
    if isinstance(cells, list | tuple | range):
        return pd.Series(cells, dtype=object).to_numpy()
    if isinstance(cells, np.ma.MaskedArray) and cells.ndim == 1:
        return np.array(cells.tolist(), dtype=object)
    if getattr(cells, "ndim", None) != 1:
        shape = f" of shape {cells.shape}" if hasattr(cells, "shape") else ""
        raise InputError(
            "weights is one number for each row of the data, or the name of a context column, "
            f"not a {type(given).__name__}{shape}."
        )
    return cells


def checked_weights(cells: Any, labels: pd.Index) -> Floats:
    """The cells as numbers. A refusal names the first row at fault."""

    def refuse(faulty: Any, rule: str) -> None:
        if np.any(faulty):
            row = int(np.argmax(faulty))
            cell = series.iloc[[row]].tolist()[0]
            raise InputError(f"weights {rule}, but the row {labels[row]} has {cell!r}.")

    series = pd.Series(cells)
    refuse(series.isna(), "cannot be missing")
    if series.dtype.kind not in "biuf":
        is_number = [isinstance(cell, numbers.Real | Decimal | np.bool_) for cell in series]
        refuse(np.logical_not(is_number), "must be numbers")
    weights: Floats = np.array(series, dtype=float)
    refuse(np.isinf(weights), "cannot be infinite")
    refuse(weights < 0, "cannot be negative")
    refuse(weights > _LARGEST, f"can be at most {_LARGEST:g}")
    return np.abs(weights)  # No negative zero, which would change the fingerprint.


def read_weights(
    given: Any, index: pd.Index, context: Table, data: Table, *, labelled: bool
) -> Floats | None:
    """One weight for each row of the data, or ``None`` if each is 1."""
    if given is None:
        return None
    if isinstance(given, str):
        cells = _cells_named(given, context, data)
    else:
        cells = aligned(_cells_given(given), index, "weights", labelled=labelled)
    weights = checked_weights(cells, index)
    if not weights.any():
        raise InputError("weights are all zero, so no row would count.")
    weights[weights < weights.max() / _LARGEST] = 0  # Their shares would round to nothing.
    return None if (weights == 1).all() else weights


def fingerprint_of(weights: Floats | None) -> str | None:
    if weights is None:
        return None
    return hashlib.sha256(weights.astype("<f8").data).hexdigest()[:32]
