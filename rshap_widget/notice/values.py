"""A person's own values, as a letter writes them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.rows import Rows
from rshap_widget.errors import InputError, quoted, unknown
from rshap_widget.plan.axes import Flags, written_cell
from rshap_widget.question.feature import Feature
from rshap_widget.question.frozen import Scalar
from rshap_widget.table.column import EXACT_INTEGERS, Column, Kind
from rshap_widget.table.levels import level_names
from rshap_widget.wording import CALENDAR_YEAR, every_digit, length_of_time, readable, with_unit


class InWords:
    """What a template gets reads as words even inside a list, which prints its items' reprs."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)


@dataclass(slots=True, repr=False)
class Value(InWords):
    """One value, with all that it takes to write it in any language."""

    raw: Scalar | None
    """As the table has it. A date is ISO text, and a missing value is ``None``."""
    label: str = ""
    name: str | None = None
    """That of its code, if it has one."""
    unit: str | None = None
    kind: Kind = "number"
    parts: tuple[Value, ...] = ()
    """For several columns together, the value of each."""
    _apart_from: Sequence[Any] | None = None
    """A number that nobody rounded is cut short, if this says what it must still differ from."""

    @property
    def missing(self) -> bool:
        return self.raw is None and not self.parts

    def __str__(self) -> str:
        return written(self)


def _figure(number: float, places: int | None, decimal: str, thousands: str) -> str:
    text = every_digit(number) if places is None else f"{number:,.{places}f}"
    whole, point, fraction = text.partition(".")
    whole = whole.replace(",", thousands)
    return f"{whole}{decimal}{fraction}" if point else whole


def _text(value: Value, date: str | None) -> str:
    if value.kind == "duration":
        return length_of_time(value.raw)
    if value.kind == "date" and date is not None:
        return str(pd.Timestamp(value.raw).strftime(date))
    if value.kind == "date":
        return str(value.raw).replace("T", " ")
    return str(value.raw)


def written(
    value: Value | Scalar | None,
    *,
    decimal: str = ".",
    thousands: str | None = None,
    places: int | None = None,
    missing: str = "no information",
    yes: str = "yes",
    no: str = "no",
    date: str | None = None,
) -> str:
    """The template's filter for a value, or for a bare number.

    >>> written(Value(1234.5, unit="DM")), written(1234.5, decimal=",", places=2)
    ('1,234.5 DM', '1.234,50')
    """
    if not isinstance(value, Value):
        value = Value(value, _apart_from=())
    if value.parts:
        style: dict[str, Any] = {"decimal": decimal, "thousands": thousands, "places": places}
        style |= {"missing": missing, "yes": yes, "no": no, "date": date}
        return ", ".join(f"{written(part, **style)} ({part.label})" for part in value.parts)
    if value.name is not None:
        return value.name
    if value.raw is None:
        return missing
    if isinstance(value.raw, bool):
        return yes if value.raw else no
    if not isinstance(value.raw, int | float):
        return _text(value, date)
    if value.unit == CALENDAR_YEAR or (value.kind == "category" and not value.unit):
        thousands = ""  # A year or a code, such as a postcode, is no amount.
    if thousands is None:
        thousands = "." if decimal == "," else ","
    number = value.raw
    if places is None and value._apart_from is not None:
        number = readable(number, value._apart_from)
    figure = _figure(number, places, decimal, thousands)
    return figure if value.unit == CALENDAR_YEAR else with_unit(figure, value.unit)


def in_a_sentence(value: Value) -> str:
    """Unquoted, "guarantor instead of none" would hardly read as two values."""
    is_word = value.name is not None or (value.kind == "category" and isinstance(value.raw, str))
    return f"“{written(value)}”" if is_word else written(value)


def _plain_cell(column: Column, code: float) -> Scalar | None:
    """A whole number is an ``int`` whatever the dtype, so that no postcode ends in ".0"."""
    cell = written_cell(column, code)
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < EXACT_INTEGERS:
        return int(cell)
    return cell


class OwnValues:
    """Some rows' values of any column, group or context column."""

    def __init__(self, rows: Rows, dataset: Dataset) -> None:
        self._rows = rows
        self._dataset = dataset
        self._players = dataset.model.players
        self._columns: dict[str, tuple[Column, Floats]] = {}
        self._meanings: dict[str, tuple[str, Feature]] = {}
        self._flags = {
            name: Flags(name, dataset.model.data, dataset.weights, self._players)
            for name in self._players.one_hot
        }

    def _meaning(self, name: str) -> tuple[str, Feature]:
        if name not in self._meanings:
            meanings = self._dataset.meanings
            feature = meanings.of(name)
            if name in self._flags:
                levels = self._players.levels_of(name)
                names = level_names(self._players, name, meanings)
                feature = Feature(values=_distinct(dict(zip(levels, names, strict=True))))
            self._meanings[name] = meanings.label(name), feature
        return self._meanings[name]

    def worded(
        self, name: str, cell: Scalar | None, kind: Kind, apart_from: Sequence[Any] | None = None
    ) -> Value:
        """Any value that a column or a one-hot group could have."""
        label, feature = self._meaning(name)
        called = None if cell is None else feature.name_of(cell)
        return Value(cell, label, called, feature.unit, kind, (), apart_from)

    def _column(self, name: str) -> tuple[Column, Floats]:
        if name not in self._columns:
            self._columns[name] = self._rows[name]
        return self._columns[name]

    def kind_of(self, name: str) -> Kind:
        column, _ = self._column(name)
        return column.kind

    def of_column(self, name: str, row: int, apart_from: Sequence[Any] | None = ()) -> Value:
        column, codes = self._column(name)
        return self.worded(column.name, _plain_cell(column, codes[row]), column.kind, apart_from)

    def of_lever(self, name: str, row: int, apart_from: Sequence[Any] | None) -> Value:
        """A plan moves one-hot groups and columns, even a column that bears its group's name."""
        if name in self._flags:
            return self.of(name, row)
        return self.of_column(name, row, apart_from)

    def of(self, name: str, row: int) -> Value:
        """A one-hot group is one category, and any other group has parts."""
        if name not in self._players.groups:
            return self.of_column(name, row)
        if name in self._flags:
            axis = self._flags[name]
            flags = self._rows.table.values[row, axis.positions]
            level = axis.cell(flags, self._rows.table)
            if level is not None or np.isnan(flags).any():
                return self.worded(name, level, "category")
        parts = tuple(self.of_column(column, row) for column in self._players.groups[name])
        if len(parts) == 1:
            return parts[0]
        return Value(None, self._meaning(name)[0], parts=parts)


def _distinct(names: dict[str, str]) -> dict[str, str]:
    """Two columns may share a label, and two codes may not share a name."""
    listed = list(names.values())
    return {code: name if listed.count(name) == 1 else code for code, name in names.items()}


class Cells:
    """One person's values by name. It has no public attribute that a column's name could hit."""

    __slots__ = ("_in_words", "_names", "_own", "_row")

    def __init__(self, own: OwnValues, names: Sequence[str], row: int, *, in_words: bool) -> None:
        self._own = own
        self._names = names
        self._row = row
        self._in_words = in_words

    def __str__(self) -> str:
        if not self._names:
            raise InputError("It writes the context, and the explainer was given none.")
        raise InputError(f"It writes a whole row. Name one of its values: {quoted(self._names)}.")

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __getitem__(self, name: object) -> Value | Scalar | None:
        if not self._names:
            raise InputError(f"There is no {name!r}, since the explainer was given no context.")
        if str(name) not in self._names:
            raise unknown("column", name, self._names)
        if self._in_words:
            return self._own.of(str(name), self._row)
        return self._own.of_column(str(name), self._row).raw
