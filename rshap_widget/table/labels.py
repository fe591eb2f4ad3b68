"""Align a mask or a context column with the data's rows."""

from typing import Any

import pandas as pd

from rshap_widget.errors import InputError


def counts_from_zero(labels: pd.Index) -> bool:
    """Whether the labels are those that pandas gives to rows that have none."""
    return bool(labels.equals(pd.RangeIndex(len(labels))))


def aligned(given: Any, index: pd.Index, what: str, *, labelled: bool) -> Any:
    """One entry for each row: by label where both sides have labels, and else by position.

    ``labelled`` says whether the data came with ``index``.
    """
    if len(given) != len(index):
        raise InputError(f"{what} has {len(given):,} rows, but the data has {len(index):,}.")
    if not labelled or not isinstance(given, pd.Series) or given.index.equals(index):
        return given
    advice = "Give it the data's labels in the data's order, or use .to_numpy() to go by position."
    if not index.to_flat_index().isin(given.index.to_flat_index()).all():
        if counts_from_zero(given.index):
            return given
        raise InputError(f"{what} has other row labels than the data. {advice}")
    if index.is_unique:
        return given.reindex(index)
    labels, _ = given.index.factorize(use_na_sentinel=False)
    values, _ = given.factorize()
    pairs = pd.DataFrame({"label": labels, "value": values})
    distinct = given[~pairs.duplicated().to_numpy()]
    if not distinct.index.is_unique or len(distinct) != len(index.unique()):
        raise InputError(f"{what} is ambiguous, because the data's row labels repeat. {advice}")
    return distinct.reindex(index)
