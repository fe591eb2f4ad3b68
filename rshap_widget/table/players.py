"""Which columns play together."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rshap_widget.arrays import Ints, Mask
from rshap_widget.errors import InputError, refuse_repeats, unknown
from rshap_widget.table.one_hot import OneHot
from rshap_widget.table.table import Table


def _members(
    table: Table, groups: Mapping[Any, Iterable[Any]] | None
) -> dict[str, tuple[str, ...]]:
    """The columns of each group, as the table spells them."""
    if groups is None:
        return {}
    if not isinstance(groups, Mapping):
        raise InputError("groups maps a name to its columns: {'loan': ['amount', 'term']}.")
    members = {}
    for name, listed in groups.items():
        given = [listed] if isinstance(listed, str | int) else list(listed)
        if not given:
            raise InputError(f"The group {name!r} holds no column.")
        members[str(name)] = tuple(table.names[table.position(str(each))] for each in given)
    refuse_repeats("grouped column", (each for group in members.values() for each in group))
    return members


@dataclass(frozen=True, eq=False)
class Players:
    """Each group, at the position of its first column, and each column outside a group."""

    names: tuple[str, ...]
    of_column: Ints
    groups: dict[str, tuple[str, ...]]
    header: Table
    whole_columns: Mask
    """The columns in which the data holds only whole numbers."""
    one_hot: dict[str, OneHot]
    """The groups that stand for one category each."""

    @classmethod
    def of(cls, table: Table, groups: Mapping[Any, Iterable[Any]] | None) -> "Players":
        members = _members(table, groups)
        owner = {each: name for name, group in members.items() for each in group}
        for name in members:
            if name in table.names and owner.get(name) != name:
                raise InputError(f"The group {name!r} has the name of a column outside it.")
        owners = [owner.get(name, name) for name in table.names]
        index = {name: i for i, name in enumerate(dict.fromkeys(owners))}
        of_column = np.array([index[name] for name in owners], dtype=np.int64)
        one_hot = {}
        for name in members:
            group = OneHot.find(table, np.flatnonzero(of_column == index[name]))
            if group is not None:
                one_hot[name] = group
        header = table.holding(table.values[:0].copy())
        return cls(tuple(index), of_column, members, header, table.whole_columns, one_hot)

    def __len__(self) -> int:
        return len(self.names)

    def columns(self, names: Iterable[str]) -> Mask:
        """The columns that features stand for. A group's name stands for all of its own."""
        chosen = np.zeros(len(self.of_column), dtype=bool)
        for name in names:
            position = self.header.find(name)
            if name in self.groups:
                chosen |= self.of_column == self.names.index(name)
            elif position is not None:
                chosen[position] = True
            else:
                raise unknown("feature", name, [*self.header.names, *self.groups])
        return chosen

    def positions_of(self, player: int) -> Ints:
        """Where a player's columns are in the table."""
        return np.flatnonzero(self.of_column == player)

    def levels_of(self, group: str) -> list[str]:
        """A one-hot group's levels are called by their columns, less the group's own name."""
        names = [self.header.names[j] for j in self.one_hot[group].positions]
        return [name.removeprefix(f"{group}_") for name in names]

    def column_names(self, chosen: Mask) -> list[str]:
        return [self.header.names[j] for j in np.flatnonzero(chosen)]
