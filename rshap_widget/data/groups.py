"""The rows of each group that a ``Grouping`` names."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rshap_widget import limits
from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.rows import Rows
from rshap_widget.data.selection import Selector
from rshap_widget.errors import InputError, Worded, unknown
from rshap_widget.question.conditions import BaseCondition, Condition
from rshap_widget.question.frozen import Scalar
from rshap_widget.question.grouping import Grouping, Levels, find_group
from rshap_widget.table.column import Column
from rshap_widget.table.levels import has_only_named_codes, shown, shown_feature

MOST_VALUES_OF_A_NUMBER = 20
_THE_REST = "all others"
_SAY_LITTLE = {"yes", "no", "y", "n", "true", "false", "none", "low", "medium", "high"}


class Group(NamedTuple):
    name: str
    """For sentences and charts."""
    levels: Levels
    """By their names, where they have any."""
    positions: Ints

    def mask(self, n_rows: int) -> Mask:
        mask = np.zeros(n_rows, dtype=bool)
        mask[self.positions] = True
        return mask


class Groups(NamedTuple):
    listed: list[Group]
    versus: int | None
    """The position of the comparison group, if the question names one."""
    empty: tuple[str, ...] = ()
    """The named groups that no row is in."""


class _Level(NamedTuple):
    value: Scalar | None
    text: str


@dataclass(frozen=True)
class _Factor:
    """A column as levels."""

    label: str
    levels: list[_Level]
    of_row: Ints

    def name_of(self, level: _Level, ambiguous: set[str]) -> str:
        """With the column's label, unless the level speaks for itself."""
        if level.value is None:
            return f"{self.label} missing"
        is_word = isinstance(level.value, str) and level.text[:1].isalpha()
        if is_word and level.text not in ambiguous and level.text.casefold() not in _SAY_LITTLE:
            return level.text
        return f"{self.label} = {level.text}"


def is_an_amount(column: Column, dataset: Dataset, distinct: Floats) -> bool:
    """Whether a column has too many values for each to be a group."""
    if column.kind == "category" or (~np.isnan(distinct)).sum() <= MOST_VALUES_OF_A_NUMBER:
        return False
    return not has_only_named_codes(column, dataset.feature(column.name), distinct)


def _refuse_an_amount(column: Column, dataset: Dataset, distinct: Floats) -> None:
    known = distinct[~np.isnan(distinct)]
    middle = column.cell(known[len(known) // 2])
    subject = f"col({column.name!r})"
    raise InputError(
        Worded(
            f"{column.name!r} has {len(known):,} different values, too many for each to be a "
            f"group. Give conditions: by={{'lower': {subject} < {middle!r}, "
            f"'higher': {subject} >= {middle!r}}}.",
            f"{dataset.meanings.label(column.name)} has {len(known):,} different values, "
            "too many for each to be a group.",
        )
    )


def _column_factor(name: str, rows: Rows, dataset: Dataset) -> _Factor:
    column, values = rows[name]
    feature = dataset.feature(column.name)
    distinct, first, of_row = np.unique(
        column.missing_as_nan(values), return_index=True, return_inverse=True
    )
    if is_an_amount(column, dataset, distinct):
        _refuse_an_amount(column, dataset, distinct)
    limits.GROUPS.check(len(distinct))
    _, ranks = dataset.ordered(name, rows)
    order = np.argsort(np.where(np.isnan(distinct), np.nan, ranks[first]), kind="stable")
    levels = []
    for value in distinct[order]:
        cell = column.cell(value)
        named = None if cell is None else feature.name_of(cell)
        levels.append(_Level(named or cell, shown(column, feature, value)))
    return _Factor(dataset.meanings.label(column.name), levels, np.argsort(order)[of_row])


def _one_hot_factor(name: str, rows: Rows, dataset: Dataset) -> _Factor:
    players = dataset.model.players
    player = players.names.index(name)
    texts = shown_feature(rows.table, slice(None), players, player, dataset.meanings)
    distinct, of_row = np.unique(texts, return_inverse=True)
    levels = [_Level(text, text) for text in distinct.tolist()]
    return _Factor(dataset.meanings.label(name), levels, of_row)


def _factor(name: str, rows: Rows, dataset: Dataset) -> _Factor:
    if name in dataset.model.players.one_hot:
        return _one_hot_factor(name, rows, dataset)
    return _column_factor(name, rows, dataset)


def _told_apart(groups: list[Group]) -> list[Group]:
    """Levels such as 1.00001 and 1.00002 are written alike, and a name must pick out one group."""
    counts = Counter(group.name for group in groups)
    return [
        group._replace(name=f"{group.name} {list(group.levels)}")
        if counts[group.name] > 1
        else group
        for group in groups
    ]


def _intersections(columns: tuple[str, ...], rows: Rows, dataset: Dataset) -> list[Group]:
    factors = [_factor(name, rows, dataset) for name in columns]
    of_row = np.zeros(len(rows), dtype=np.int64)
    for factor in factors:
        distinct, of_row = np.unique(
            of_row * len(factor.levels) + factor.of_row, return_inverse=True
        )
    limits.GROUPS.check(len(distinct))
    texts = Counter(level.text for factor in factors for level in factor.levels)
    ambiguous = {text for text, count in texts.items() if count > 1}
    groups = []
    for group in range(len(distinct)):
        positions = np.flatnonzero(of_row == group)
        held = [(factor, factor.levels[factor.of_row[positions[0]]]) for factor in factors]
        name = ", ".join(factor.name_of(level, ambiguous) for factor, level in held)
        groups.append(Group(name, tuple(level.value for _, level in held), positions))
    return _told_apart(groups)


def _meeting(name: str, condition: Condition, rows: Rows, dataset: Dataset) -> Group:
    return Group(name, (name,), np.flatnonzero(Selector(rows, dataset).meets(condition)))


def _named(asked: Grouping, rows: Rows, dataset: Dataset) -> list[Group]:
    conditions = {group.name: group.condition for group in asked.named}
    if len(conditions) == 1 and not isinstance(asked.versus, BaseCondition):
        conditions.setdefault(_THE_REST, ~asked.named[0].condition)
    return [_meeting(name, condition, rows, dataset) for name, condition in conditions.items()]


def _position_of(versus: Levels, asked: Grouping, groups: list[Group], dataset: Dataset) -> int:
    wanted = asked.by_name(versus, dataset.meanings)
    position = find_group(wanted, [(group.name, group.levels) for group in groups])
    if position is not None:
        return position
    if len(versus) != max(len(asked.columns), 1):
        raise InputError(
            f"versus needs one level for each column of by, such as {groups[0].levels!r}."
        )
    if len(versus) == 1:
        raise unknown("group", versus[0], [group.levels[0] for group in groups])
    raise unknown("group", versus, [group.levels for group in groups])


def _with_comparison(
    versus: Condition, groups: list[Group], rows: Rows, dataset: Dataset
) -> tuple[list[Group], int]:
    """A condition that is none of the groups becomes a further one."""
    name = dataset.meanings.in_words(versus)
    further = _meeting(name, versus, rows, dataset)
    if not len(further.positions):
        raise InputError(f"No row meets “{name}”, so there is nobody to compare with.")
    for position, group in enumerate(groups):
        if np.array_equal(group.positions, further.positions):
            return groups, position
    if any(group.name == name for group in groups):
        raise InputError(f"The group {name!r} has the name of versus, and other rows. Rename it.")
    return [*groups, further], len(groups)


def groups_of(asked: Grouping, rows: Rows, dataset: Dataset) -> Groups:
    if asked.columns:
        found = _intersections(asked.columns, rows, dataset)
    else:
        found = _named(asked, rows, dataset)
    empty = tuple(group.name for group in found if not len(group.positions))
    listed = [group for group in found if len(group.positions)]
    versus = None
    if isinstance(asked.versus, BaseCondition):
        listed, versus = _with_comparison(asked.versus, listed, rows, dataset)
    if len(listed) < 2:
        which = f"only “{listed[0].name}” has any" if listed else "none has any"
        raise InputError(f"A comparison needs rows in two groups or more, and {which}.")
    if isinstance(asked.versus, tuple):
        if len(asked.versus) == 1 and asked.versus[0] in empty:
            raise InputError(
                f"No row is in “{asked.versus[0]}”, so there is nobody to compare with."
            )
        versus = _position_of(asked.versus, asked, listed, dataset)
    return Groups(listed, versus, empty)
