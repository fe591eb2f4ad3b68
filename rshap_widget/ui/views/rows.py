"""One page of the table."""

import numpy as np
import pandas as pd

from rshap_widget.arrays import Ints, Mask
from rshap_widget.cache import Cache, locked_cached_property
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.rows import Rows
from rshap_widget.data.selection import Selector
from rshap_widget.errors import InputError
from rshap_widget.question.conditions import subject_name
from rshap_widget.question.frozen import Frozen
from rshap_widget.session import commands as do
from rshap_widget.session.parsing.expressions import parse
from rshap_widget.session.parsing.numbers import read_value

_PAGE = 8


class RowView(Frozen):
    position: int
    label: str
    cells: list[str]


class RowPage(Frozen):
    columns: list[str]
    rows: list[RowView]
    count: int
    page: int
    pages: int


class RowFinder:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._orders: Cache[Ints] = Cache(2)

    @locked_cached_property
    def _label_texts(self) -> pd.Index:
        return pd.Index(list(map(str, self._dataset.index))).str.casefold()

    def _matching(self, search: str, rows: Rows) -> tuple[Mask, Mask]:
        """The rows with that label, and all that match: by label, by value or as a condition."""
        index = self._dataset.index
        if index.dtype.kind in "iu":
            named = (
                np.asarray(index == int(search))
                if search.removeprefix("-").isdecimal()
                else np.zeros(len(index), dtype=bool)
            )
        else:
            named = np.asarray(self._label_texts.str.contains(search.casefold(), regex=False))
        try:
            condition = parse(search)
        except InputError:
            found = named.copy()
        else:
            return named, Selector(rows, self._dataset).meets(condition)
        for name in (*rows.table.names, *rows.context_names):
            column, values = rows[name]
            if column.kind == "category":
                found |= np.isin(
                    values,
                    [
                        i
                        for i, level in enumerate(column.levels)
                        if search.casefold() in str(level).casefold()
                    ],
                )
                continue
            try:
                found |= values == column.literal(read_value(search, column))
            except InputError:
                continue
        return named, found

    def page(self, query: do.FindRows, rows: Rows, members: Ints | None = None) -> RowPage:
        """``rows`` is the data, or the data with some features held."""
        order = np.arange(len(rows))
        if query.sort is not None:
            column, encoded = rows[query.sort or None]
            values = column.in_order(encoded)
            key = query.sort, query.descending, rows.table
            order = self._orders.get(
                key, lambda: np.argsort(-values if query.descending else values, kind="stable")
            )
        if members is not None:
            order = order[np.isin(order, members, kind="table")]
        if search := query.search.strip():
            named, found = self._matching(search, rows)
            order = np.concatenate([order[named[order]], order[(found & ~named)[order]]])
        pages = max(1, -(-len(order) // _PAGE))
        page, names = min(query.page, pages - 1), [None, *rows.table.names, *rows.context_names]
        shown, columns = order[page * _PAGE : (page + 1) * _PAGE], [rows[name] for name in names]
        lines = [
            RowView(
                position=i,
                label=str(self._dataset.index[i]),
                cells=[column.show(values[i]) for column, values in columns],
            )
            for i in shown
        ]
        return RowPage(
            columns=list(map(subject_name, names)),
            rows=lines,
            count=len(order),
            page=page,
            pages=pages,
        )
