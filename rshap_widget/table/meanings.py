"""What the user said of a table's columns, held against that table."""

from difflib import get_close_matches

import numpy as np

from rshap_widget.arrays import Floats, Mask
from rshap_widget.errors import InputError, quoted, refuse_repeats, unknown
from rshap_widget.question.feature import Feature
from rshap_widget.question.frozen import Scalar
from rshap_widget.question.meanings import UNDESCRIBED, Meanings
from rshap_widget.table.column import Column
from rshap_widget.table.formulas import Formulas
from rshap_widget.table.levels import encoded, stated_order
from rshap_widget.table.players import Players
from rshap_widget.table.table import Table
from rshap_widget.table.years import holds_years
from rshap_widget.wording import CALENDAR_YEAR


def _spelling(name: str, players: Players, context: Table) -> str:
    position = players.header.find(name)
    if name in players.groups or name in context.names:
        return name
    if position is None:
        raise unknown("column", name, [*players.header.names, *players.groups, *context.names])
    return players.header.names[position]


def _as_held(code: Scalar, column: Column) -> Scalar:
    """A code as the column holds it: ``"1"`` in a column of numbers is 1, and the other way."""
    value = encoded(column, code)
    cell = column.cell(value)
    if cell is None:
        return code
    return cell if isinstance(cell, str) or isinstance(code, str) else code


def _with_held_names(feature: Feature, column: Column, seen: Floats) -> Feature:
    named = [(_as_held(code, column), name) for code, name in feature.value_names]
    codes = [code for code, _ in named]
    refuse_repeats(f"{column.name!r} code", codes)
    if len(seen) and not np.isin([encoded(column, code) for code in codes], seen).any():
        raise InputError(
            f"The values of {column.name!r} name the codes {quoted(codes)}, and the column holds "
            f"none of them: it has {quoted(map(column.cell, seen[:100]))}. Write {{code: name}}."
        )
    if column.kind == "category":
        for code, name in named:
            if name != code and name in column.levels and name not in codes:
                raise InputError(f"{name!r} is both a level of {column.name!r} and another's name.")
    return feature.replace(value_names=named)


def _with_held_order(feature: Feature, column: Column, seen: Floats) -> Feature:
    """An order may list levels that the data lacks, so a misspelt one shows as one left out."""
    codes = [_as_held(code, column) for code in stated_order(feature)]
    refuse_repeats(f"level in the order of {column.name!r}", codes)
    places = np.array([encoded(column, code) for code in codes])
    cells = [column.cell(value) for value in seen[~np.isin(seen, places)]]
    if not cells:
        return feature.replace(order=codes)
    left_out = [feature.name_of(cell) or cell for cell in cells if cell is not None]
    strays = [str(code) for code, place in zip(codes, places, strict=True) if place not in seen]
    nearest = get_close_matches(str(left_out[0]), strays, n=1, cutoff=0)
    hint = f" It lists {nearest[0]!r}, which the column lacks." if nearest else ""
    raise InputError(f"The order of {column.name!r} leaves out {quoted(left_out)}.{hint}")


def _check_step(step: Scalar, feature: Feature, column: Column) -> None:
    if column.kind in ("category", "boolean") or feature.order is not None:
        raise InputError(f"{column.name!r} holds levels, so it cannot have a step.")
    try:
        size = column.distance(step)
    except InputError:
        size = 0
    if not 0 < size < np.inf:
        raise InputError(f"{step!r} cannot be a step of {column.name!r}: it is no size above 0.")
    if column.is_whole and not size.is_integer():
        raise InputError(f"{column.name!r} holds whole numbers, so its step cannot be {step}.")


def _of_column(feature: Feature, column: Column, values: Floats) -> Feature:
    if feature.step is not None:
        _check_step(feature.step, feature, column)
    if not feature.value_names and feature.order is None:
        return feature
    seen = np.unique(values[~column.is_missing(values)])
    if feature.value_names:
        feature = _with_held_names(feature, column, seen)
    if feature.order is not None:
        feature = _with_held_order(feature, column, seen)
    return feature


def _check_group(name: str, feature: Feature, players: Players) -> None:
    if feature.order is not None or feature.step is not None:
        raise InputError(f"{name!r} is a group, and only a column can have an order or a step.")
    if not feature.value_names:
        return
    if name not in players.one_hot:
        raise InputError(f"The group {name!r} has no codes to name. Name those of its columns.")
    levels = players.levels_of(name)
    if all(feature.name_of(level) is None for level in levels):
        raise InputError(f"The values of {name!r} name none of its levels: {quoted(levels)}.")


def held_against(meanings: Meanings, data: Table, players: Players, context: Table) -> Meanings:
    """With every name and code as the table spells it. What does not fit the table is refused.

    A column of years gets their unit.
    """
    names = [_spelling(name, players, context) for name in meanings.features]
    refuse_repeats("feature", names)
    features = {}
    for name, feature in zip(names, meanings.features.values(), strict=True):
        if name in data.names:
            features[name] = _of_column(feature, *data.column(name))
        elif name in players.groups:
            _check_group(name, feature, players)
            features[name] = feature
        else:
            features[name] = _of_column(feature, *context.column(name))
    for table in (data, context):
        for column, values in zip(table.columns, table.values.T, strict=True):
            feature = features.get(column.name, UNDESCRIBED)
            if holds_years(column, values, feature):
                features[column.name] = feature.replace(unit=CALENDAR_YEAR)
    return meanings.replace(features=features)


def formulas_of(meanings: Meanings, data: Table) -> Formulas:
    texts = {}
    for name, feature in meanings.features.items():
        if feature.formula is None:
            continue
        if name not in data.names:
            raise InputError(f"Only a column of the data can have a formula, and {name!r} is none.")
        texts[name] = feature.formula
    return Formulas.read(texts, data)


def protected_columns(meanings: Meanings, players: Players) -> Mask:
    """To protect one column of a one-hot group is to protect the category."""
    known = {*players.header.names, *players.groups}
    names = [name for name, feature in meanings.features.items() if feature.protected]
    protected = players.columns(name for name in names if name in known)
    for group in players.one_hot.values():
        protected[group.positions] = protected[group.positions].any()
    return np.asarray(protected)
