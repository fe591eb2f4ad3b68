"""An order of the data's rows that depends on what they hold, and not on how they were sorted."""

import hashlib
from collections.abc import Callable

import numpy as np
import pandas as pd

from rshap_widget.arrays import Bits, Floats, Ints
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.weights import fingerprint_of
from rshap_widget.question.question import SortedData
from rshap_widget.table.column import Column


def _mixed(bits: Bits) -> Bits:
    """SplitMix64's finaliser. Files depend on it, so it is no library's, which might change."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def _cell_bits(column: Column, values: Floats) -> Bits:
    """The same whatever dtype or order of levels holds the values."""
    if column.kind != "category":
        return np.where(np.isnan(values), np.nan, values + 0.0).view(np.uint64)
    code_of_row, codes = pd.factorize(values, use_na_sentinel=False)
    levels = [hashlib.sha256(repr(column.cell(code)).encode()).digest()[:8] for code in codes]
    return np.asarray(np.frombuffer(b"".join(levels), dtype="<u8")[code_of_row])


def _order_by_content(dataset: Dataset) -> Ints:
    """Rows that tie are alike in every feature, context column and weight."""
    keys = np.zeros(len(dataset), dtype=np.uint64)
    for table in (dataset.table, dataset.context_table):
        for name in sorted(table.names):
            keys = _mixed(keys ^ _cell_bits(*table.column(name)))
    if dataset.weights is not None:
        keys = _mixed(keys ^ dataset.weights.view(np.uint64))
    return np.argsort(keys, kind="stable")


def _fingerprint_in(order: Ints, dataset: Dataset) -> str:
    """One hash of the features, the context and the weights."""
    parts: list[object] = []
    for table in (dataset.table, dataset.context_table):
        # A column at a time, so that a large table is never copied whole.
        parts += [table.select([name]).take(order).fingerprint() for name in sorted(table.names)]
    if dataset.weights is not None:
        parts.append(fingerprint_of(dataset.weights[order]))
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def sorted_data(dataset: Dataset, sketch: Callable[[Floats], tuple[float, ...]]) -> SortedData:
    order = _order_by_content(dataset)
    return SortedData(
        rows=_fingerprint_in(order, dataset),
        order=hashlib.sha256(order.astype("<i8").data).hexdigest()[:32],
        predictions=sketch(dataset.predictions[order]),
    )
