"""What the user said of a table's columns, held against that table."""

import numpy as np

from rshap_widget.arrays import Mask
from rshap_widget.errors import InputError, refuse_repeats, unknown
from rshap_widget.question.meanings import Meanings
from rshap_widget.table.formulas import Formulas
from rshap_widget.table.players import Players
from rshap_widget.table.table import Table


def _spelling(name: str, players: Players, context: Table) -> str:
    position = players.header.find(name)
    if name in players.groups or name in context.names:
        return name
    if position is None:
        raise unknown("column", name, [*players.header.names, *players.groups, *context.names])
    return players.header.names[position]


def spelt_as_in(meanings: Meanings, players: Players, context: Table) -> Meanings:
    """With every name as the table spells it. An unknown one is refused."""
    for test in meanings.goal.tests() if meanings.goal is not None else []:
        if test.column is not None:
            _spelling(test.column, players, context)
    names = [_spelling(name, players, context) for name in meanings.features]
    refuse_repeats("feature", names)
    return meanings.replace(features=dict(zip(names, meanings.features.values(), strict=True)))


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
