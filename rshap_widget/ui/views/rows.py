"""One page of the table."""

import math
from difflib import get_close_matches

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.cache import Cache, locked_cached_property
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.goal import written_points
from rshap_widget.data.rows import PREDICTION, Rows
from rshap_widget.data.selection import Selector
from rshap_widget.errors import InputError
from rshap_widget.question.conditions import subject_code, subject_name
from rshap_widget.question.feature import Feature
from rshap_widget.question.frozen import Frozen
from rshap_widget.session import commands as do
from rshap_widget.session.parsing.expressions import looks_like_a_condition, parse
from rshap_widget.session.parsing.numbers import read_value
from rshap_widget.table.column import Column
from rshap_widget.table.levels import encoded, shown
from rshap_widget.wording import number, without_unit

_PAGE_SIZE = 8
_DIGITS_OF_A_WEIGHT = 4
_MOST_LEVELS_TO_GUESS_FROM = 1000


class RowView(Frozen):
    position: int
    label: str
    cells: list[str]
    weight: str = ""


class RowPage(Frozen):
    columns: list[str]
    labels: list[tuple[str, str]]
    rows: list[RowView]
    count: int
    page: int
    pages: int
    example: str
    """A condition to search by, on the prediction's own scale."""
    is_weighted: bool = False


def _has_value(column: Column, values: Floats, feature: Feature, search: str) -> Mask:
    """A category matches on any part of a level's name, and other columns on the whole value."""
    if column.kind == "category":
        wanted = search.casefold()
        codes = [
            code for code, level in enumerate(column.levels) if wanted in str(level).casefold()
        ]
        return np.isin(values, codes)
    try:
        return np.asarray(
            values == column.literal(read_value(without_unit(search, feature.unit), column))
        )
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

    @locked_cached_property
    def _example(self) -> str:
        median = float(np.median(self._dataset.auto_predictions))
        return f"prediction < {number(median, 2).replace(',', '')}"

    def _has_label(self, search: str) -> Mask:
        index = self._dataset.index
        if index.dtype.kind not in "iu":
            return np.asarray(self._label_texts.str.contains(search.casefold(), regex=False))
        if search.removeprefix("-").isdecimal():
            return np.asarray(index == int(search))
        return np.zeros(len(index), dtype=bool)

    def _has_anywhere(self, search: str, rows: Rows) -> Mask:
        found = np.zeros(len(rows), dtype=bool)
        for name in (*rows.table.names, *rows.context_names):
            feature = self._dataset.feature(name)
            found |= _has_value(*rows[name], feature, search)
            found |= _has_named_value(*rows[name], feature, search)
        return found

    def _not_found(self, search: str, rows: Rows) -> InputError:
        values: list[str] = []
        for name in (*rows.table.names, *rows.context_names):
            label = self._dataset.meanings.label(name)
            if search.casefold() in (name.casefold(), label.casefold()):
                code = name if name.isidentifier() else subject_code(name)
                return InputError(f"{label} is a column. Compare it with a value: {code} == …")
            column, _ = rows[name]
            values += map(str, column.levels[:_MOST_LEVELS_TO_GUESS_FROM])
            values += [value for _, value in self._dataset.feature(name).value_names]
        nearest = get_close_matches(search, values, n=1)
        advice = f"A condition is written like {self._example}."
        if nearest:
            advice = f"Did you mean {nearest[0]!r}?"
        return InputError(f"No row has {search!r} as its label or as a value. {advice}")

    def _search(self, search: str, rows: Rows, order: Ints) -> Ints:
        """The rows that meet ``search`` as a condition, or have it as a value or a label."""
        labelled = self._has_label(search)
        try:
            found = Selector(rows, self._dataset).meets(parse(search, self._dataset))
        except InputError:
            found = self._has_anywhere(search, rows)
            if not found.any() and not labelled.any():
                if looks_like_a_condition(search):
                    raise
                raise self._not_found(search, rows) from None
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

    def _cell(self, column: Column, feature: Feature, value: float) -> str:
        if column is PREDICTION and self._dataset.meanings.in_points:
            return written_points(value, self._dataset)
        return shown(column, feature, value)

    def _weight(self, position: int) -> str:
        weights = self._dataset.weights
        return "" if weights is None else number(weights[position], _DIGITS_OF_A_WEIGHT)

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
                weight=self._weight(position),
                label=str(self._dataset.index[position]),
                cells=[
                    self._cell(column, feature, values[position])
                    for column, values, feature in columns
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
            example=self._example,
            is_weighted=self._dataset.weights is not None,
        )
