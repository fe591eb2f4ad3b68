"""A column's values by the names and in the order that the user gave them."""

from typing import Any

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats
from rshap_widget.errors import EmptyReferenceError, InputError, unknown
from rshap_widget.question.feature import Feature
from rshap_widget.question.frozen import Scalar
from rshap_widget.question.meanings import Meanings
from rshap_widget.table.column import Column
from rshap_widget.table.one_hot import NO_FLAG
from rshap_widget.table.players import Players
from rshap_widget.table.table import Table
from rshap_widget.wording import with_unit


def encoded(column: Column, code: Scalar) -> float:
    """NaN for a code that the column cannot hold."""
    try:
        return column.literal(code)
    except InputError:
        return np.nan


def _unknown_value(column: Column, feature: Feature, typed: str) -> InputError:
    unnamed = [level for level in column.levels if feature.name_of(level) is None]
    names = [*(name for _, name in feature.value_names), *unnamed]
    # As without names, a level that no row has leaves a reference empty.
    kind = EmptyReferenceError if column.kind == "category" else InputError
    return kind(str(unknown(f"{column.name!r} value", typed, names)))


def typed_code(column: Column, feature: Feature, typed: Scalar) -> Scalar:
    """The code for a value in a question. A name that is misspelt is refused as one."""
    code = feature.code_of(typed)
    if not feature.value_names or not isinstance(code, str) or feature.name_of(code) is not None:
        return code
    if column.unit is None and np.isnan(encoded(column, code)):
        raise _unknown_value(column, feature, code)
    return code


def shown(column: Column, feature: Feature, value: float) -> str:
    """One value as people read it: by its name, or else with its unit."""
    cell = column.cell(value)
    if cell is None:
        return column.show(value)
    name = feature.name_of(cell)
    if name is not None:
        return name
    return with_unit(column.show(value), None if isinstance(cell, bool | str) else feature.unit)


def level_names(players: Players, name: str, meanings: Meanings) -> list[str]:
    """A level is called by its name in the group, or else by its column's label."""
    group, levels = players.one_hot[name], players.levels_of(name)
    texts = []
    for position, level in zip(group.positions, levels, strict=True):
        column_label = meanings.of(players.header.names[position]).label
        texts.append(meanings.of(name).name_of(level) or column_label or level)
    return texts


def _one_hot_levels(flags: Floats, players: Players, name: str, meanings: Meanings) -> list[str]:
    group, texts = players.one_hot[name], level_names(players, name, meanings)
    chosen = np.where(flags.any(axis=1), flags.argmax(axis=1), len(texts))
    named = np.array([*texts, NO_FLAG], dtype=object)[chosen]
    return [str(text) for text in np.where(group.is_level(flags), named, "")]


def shown_feature(
    table: Table, rows: Any, players: Players, feature: int, meanings: Meanings
) -> list[str]:
    """Some rows' values of a column or a group, as people read them."""
    positions = players.positions_of(feature)
    by_column = []
    for j in positions:
        column = table.columns[j]
        distinct, which = np.unique(table.values[rows, j], return_inverse=True)
        readable = [shown(column, meanings.of(column.name), value) for value in distinct]
        by_column.append(np.array(readable, dtype=object)[which])
    texts = list(map(", ".join, zip(*by_column, strict=True)))
    name = players.names[feature]
    if name not in players.one_hot:
        return texts
    levels = _one_hot_levels(table.values[rows][:, positions], players, name, meanings)
    return [level or text for level, text in zip(levels, texts, strict=True)]


def has_only_named_codes(column: Column, feature: Feature, distinct: Floats) -> bool:
    """Whether some distinct values all have names, and so are levels and not amounts."""
    known = distinct[~np.isnan(distinct)]
    if not 0 < len(known) <= len(feature.value_names):
        return False
    cells = map(column.cell, known)
    return all(cell is None or feature.name_of(cell) is not None for cell in cells)


def holds_levels(column: Column, feature: Feature, values: Floats) -> bool:
    """Whether a column's values are levels, and not amounts."""
    if column.kind in ("category", "boolean") or feature.order is not None:
        return True
    return bool(feature.value_names) and has_only_named_codes(column, feature, np.unique(values))


def stated_order(feature: Feature) -> list[Scalar]:
    """The codes, lowest first."""
    return [feature.code_of(level) for level in feature.order or ()]


def in_stated_order(column: Column, feature: Feature, values: Floats) -> tuple[Column, Floats]:
    """The column as an ordered category, unless it is in the stated order by itself.

    A value that the order does not list comes back as missing.
    """
    if feature.order is None:
        return column, values
    codes = stated_order(feature)
    places = np.array([encoded(column, code) for code in codes])
    is_held = ~np.isnan(places)
    if column.is_ordered and is_held.all() and (np.diff(places) > 0).all():
        return column, values
    ranks = np.full(values.shape, np.nan)
    for rank in np.flatnonzero(is_held):
        ranks[values == places[rank]] = rank
    levels = pd.Index(codes, dtype=object)
    return Column(column.name, "category", pd.CategoricalDtype(levels, ordered=True), levels), ranks
