"""The levers that a list of changes stands for, in one table."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from rshap_widget.arrays import Mask
from rshap_widget.cache import Cache, locked_cached_property
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.rows import Rows
from rshap_widget.errors import InputError, quoted, refuse_repeats
from rshap_widget.models.coded import reads_as_codes
from rshap_widget.plan.axes import Axis, Flags, OneFlag, axis_of
from rshap_widget.plan.lever import Lever
from rshap_widget.question.change import Change
from rshap_widget.table.table import Table


def require_movable(dataset: Dataset, name: str) -> None:
    """Refuse a feature or a group that is protected, derived, or not the model's."""
    players, meanings = dataset.model.players, dataset.meanings
    if name in dataset.context_names:
        raise InputError(f"{name!r} is context, which the model never sees. It cannot be changed.")
    columns = players.columns([name])
    if (columns & dataset.protected).any():
        raise InputError(f"{name!r} is protected, so no plan may change it.")
    for column in players.column_names(columns):
        formula = meanings.of(column).formula
        if formula is not None:
            raise InputError(
                f"{column!r} is derived, as {formula}, so it cannot be changed by itself. "
                "Change what it is worked out from."
            )


def _switches_on(change: Change) -> bool:
    plain = change.replace(direction=None, to=None, cost=None) == Change(change.feature)
    return plain and change.direction != "down" and change.to in (None, 1)


def _as_one_switch(group: str, changes: list[Change]) -> Change:
    """Changes of several columns of a one-hot group, as a choice among those levels."""
    if not all(map(_switches_on, changes)):
        raise InputError(
            f"{quoted(change.feature for change in changes)} are levels of one category. "
            f"Name that, with the levels allowed: Change({group!r}, among=[...])."
        )
    costs = {change.feature: change.cost for change in changes if isinstance(change.cost, float)}
    return Change(group, among=[change.feature for change in changes], cost=costs or None)


class Catalogue:
    """Keeps each feature's axis, since a grid and its ranks take a pass over the data."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._players = dataset.model.players
        self._axes: Cache[Axis] = Cache(4096)
        self._levers: Cache[Lever] = Cache(256)
        self._group_of = {
            self._players.header.names[j]: name
            for name, group in self._players.one_hot.items()
            for j in group.positions
        }

    @locked_cached_property
    def _counted(self) -> Rows:
        return self._dataset.counted()

    @property
    def data(self) -> Table:
        """The rows that ranges and levels come from: all but those of weight 0."""
        return self._counted.table

    def axis(self, name: str) -> Axis:
        """Of a column or of a one-hot group."""
        return self._axes.get(name, partial(self._new_axis, name))

    def _new_axis(self, name: str) -> Axis:
        data = self.data
        weights = self._counted.weights
        if name in self._players.one_hot:
            return Flags(name, data, weights, self._players)
        position = data.position(name)
        if name in self._group_of:
            group = self._group_of[name]
            return OneFlag(group, data, weights, self._players, position)
        feature = self._dataset.meanings.of(name)
        return axis_of(
            data, weights, position, feature, partial(reads_as_codes, self._dataset.model)
        )

    def _spelt_out(self, change: Change) -> list[Change]:
        """A change of any other group is that change of each of its columns."""
        require_movable(self._dataset, change.feature)
        if change.feature in self._players.one_hot:
            return [change]
        names = self._players.column_names(self._players.columns([change.feature]))
        if names == [change.feature]:
            return [change]
        return [change.replace(feature=name) for name in names]

    def levers(self, changes: Sequence[Change]) -> tuple[Lever, ...]:
        spelt_out = [each for change in changes for each in self._spelt_out(change)]
        refuse_repeats("changed feature", (change.feature for change in spelt_out))
        by_axis: dict[str, list[Change]] = {}
        for change in spelt_out:
            name = self._group_of.get(change.feature, change.feature)
            by_axis.setdefault(name, []).append(change)
        levers = []
        for name, alike in by_axis.items():
            if len(alike) > 1 and any(change.feature == name for change in alike):
                raise InputError(f"{name!r} is changed both as a group and by a column.")
            change = alike[0] if len(alike) == 1 else _as_one_switch(name, alike)
            levers.append(self._levers.get(change, partial(self._new_lever, change)))
        return tuple(levers)

    def _new_lever(self, change: Change) -> Lever:
        return Lever.of(change, self.axis(change.feature))

    def names(self) -> list[str]:
        """Every one-hot group, and every column outside those."""
        columns = self._players.header.names
        return list(dict.fromkeys(self._group_of.get(name, name) for name in columns))


def columns_of(levers: Sequence[Lever], width: int) -> Mask:
    """Which of a table's columns the levers write."""
    written = np.zeros(width, dtype=bool)
    for lever in levers:
        written[lever.positions] = True
    return written
