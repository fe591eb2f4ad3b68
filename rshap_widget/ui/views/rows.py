"""One page of the table."""

import math

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.cache import Cache, locked_cached_property
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.rows import Rows
from rshap_widget.data.selection import Selector
from rshap_widget.errors import InputError
from rshap_widget.question.conditions import subject_name
from rshap_widget.question.feature import Feature
from rshap_widget.question.frozen import Frozen
from rshap_widget.session import commands as do
from rshap_widget.session.parsing.expressions import parse
from rshap_widget.session.parsing.numbers import read_value
from rshap_widget.table.column import Column
from rshap_widget.table.levels import encoded, shown

_PAGE_SIZE = 8


class RowView(Frozen):
    position: int
    label: str
    cells: list[str]


class RowPage(Frozen):
    columns: list[str]
    labels: list[tuple[str, str]]
    rows: list[RowView]
    count: int
    page: int
    pages: int


def _has_value(column: Column, values: Floats, search: str) -> Mask:
    """A category matches on any part of a level's name, and other columns on the whole value."""
    if column.kind == "category":
        wanted = search.casefold()
        codes = [
            code for code, level in enumerate(column.levels) if wanted in str(level).casefold()
        ]
        return np.isin(values, codes)
    try:
        return np.asarray(values == column.literal(read_value(search, column)))
    except InputError:
        return np.zeros(len(values), dtype=bool)


def _has_named_value(column: Column, values: Floats, feature: Feature, search: str) -> Mask:
    """A whole name comes first, so that "male" does not find "female"."""
    wanted = search.casefold()
    names = {code: name.casefold() for code, name in feature.value_names}
    codes = [code for code, name in names.items() if name == wanted]
    if not codes:
        codes = [code for code, name in names.items() if wanted in name]
    return np.isin(values, [encoded(column, code) for code in codes])


class RowFinder:
    """Searches and sorts the table in the kernel, so that the browser gets only one page."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._orders: Cache[Ints] = Cache(2)

    @locked_cached_property
    def _label_texts(self) -> pd.Index:
        return pd.Index(list(map(str, self._dataset.index))).str.casefold()

    def _has_label(self, search: str) -> Mask:
        index = self._dataset.index
        if index.dtype.kind not in "iu":
            return np.asarray(self._label_texts.str.contains(search.casefold(), regex=False))
        if search.removeprefix("-").isdecimal():
            return np.asarray(index == int(search))
        return np.zeros(len(index), dtype=bool)

    def _search(self, search: str, rows: Rows, order: Ints) -> Ints:
        """The rows that meet ``search`` as a condition, or have it as a value or a label."""
        labelled = self._has_label(search)
        try:
            condition = parse(search)
        except InputError:
            found = np.zeros(len(rows), dtype=bool)
            for name in (*rows.table.names, *rows.context_names):
                found |= _has_value(*rows[name], search)
                found |= _has_named_value(*rows[name], self._dataset.feature(name), search)
        else:
            found = Selector(rows, self._dataset).meets(condition)
        others = found & ~labelled
        return np.concatenate([order[labelled[order]], order[others[order]]])

    def _sorted(self, query: do.FindRows, rows: Rows) -> Ints:
        if query.sort is None:
            return np.arange(len(rows))
        column, codes = self._dataset.ordered(query.sort or None, rows)
        values = column.in_order(codes)
        return self._orders.get(
            (query.sort, query.descending, rows.table),
            lambda: np.argsort(-values if query.descending else values, kind="stable"),
        )

    def page(self, query: do.FindRows, rows: Rows, members: Ints | None = None) -> RowPage:
        """``rows`` is the data, or the data with some features held."""
        order = self._sorted(query, rows)
        if members is not None:
            order = order[np.isin(order, members, kind="table")]
        search = query.search.strip()
        if search:
            order = self._search(search, rows, order)
        pages = max(1, math.ceil(len(order) / _PAGE_SIZE))
        page = min(query.page, pages - 1)
        names = [None, *rows.table.names, *rows.context_names]
        columns = [(*rows[name], self._dataset.feature(name)) for name in names]
        views = [
            RowView(
                position=position,
                label=str(self._dataset.index[position]),
                cells=[
                    shown(column, feature, values[position]) for column, values, feature in columns
                ],
            )
            for position in order[page * _PAGE_SIZE : (page + 1) * _PAGE_SIZE]
        ]
        return RowPage(
            columns=[subject_name(name) for name in names],
            labels=self._dataset.meanings.labels(),
            rows=views,
            count=len(order),
            page=page,
            pages=pages,
        )
