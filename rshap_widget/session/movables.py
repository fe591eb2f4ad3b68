"""Features as the forms for changes see them: an amount, or a list of levels."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from rshap_widget import limits
from rshap_widget.arrays import Floats, Ints
from rshap_widget.cache import Cache, locked_cached_property
from rshap_widget.data.dataset import Dataset
from rshap_widget.errors import InputError
from rshap_widget.plan.axes import Axis, Flags, Levels
from rshap_widget.plan.catalogue import Catalogue
from rshap_widget.question.feature import Feature
from rshap_widget.question.frozen import Scalar
from rshap_widget.samplers.mechanisms import Mechanisms
from rshap_widget.session.profile import Profile
from rshap_widget.table import weighted
from rshap_widget.table.column import Column
from rshap_widget.table.levels import shown_feature


def columns_named(dataset: Dataset, name: str) -> list[str]:
    """A group's columns, or the one column."""
    players = dataset.model.players
    return players.column_names(players.columns([name]))


def lock_on(dataset: Dataset, name: str) -> str:
    """Why no plan may change a feature; blank if one may."""
    if (dataset.model.players.columns([name]) & dataset.protected).any():
        return "protected"
    for column in columns_named(dataset, name):
        formula = dataset.meanings.of(column).formula
        if formula is not None:
            return f"worked out as {formula}"
    return ""


def free_features(dataset: Dataset) -> list[str]:
    """Each column and one-hot group that a plan may change."""
    return [name for name in Catalogue(dataset).names() if not lock_on(dataset, name)]


@dataclass(frozen=True, eq=False)
class LevelList:
    """A column's levels are in the order of its profile, so that a search finds their indexes."""

    cells: list[Scalar]
    labels: list[str]
    counts: Ints
    """Of real rows."""
    shares: Floats
    """Of all the rows, by weight."""
    places: Floats
    """Where each lies on the feature's axis."""

    def __len__(self) -> int:
        return len(self.cells)

    def cell(self, index: int) -> Scalar:
        if not 0 <= index < len(self):
            raise InputError("That feature has no such value to choose.")
        return self.cells[index]

    def commonest_first(self) -> Ints:
        return np.argsort(-self.shares, kind="stable")


def _levels_of_column(profile: Profile, axis: Axis) -> LevelList | None:
    if not isinstance(axis, Levels) or not len(profile.levels):
        return None
    cells = [profile.column.cell(level) for level in profile.levels]
    known = [cell for cell in cells if cell is not None]
    values = np.array([axis.value_of(cell) for cell in known])
    labels = [profile.show(level) for level in profile.levels]
    return LevelList(known, labels, profile.level_counts, profile.level_shares, axis.places(values))


def _levels_of_group(dataset: Dataset, axis: Flags) -> LevelList:
    in_data = axis.places_in_data
    known = np.flatnonzero(~np.isnan(in_data))
    places, firsts, counts = np.unique(in_data[known], return_index=True, return_counts=True)
    examples = known[firsts]
    table, players = dataset.counted().table, dataset.model.players
    cells = [axis.known_cell(table.values[row, axis.positions]) for row in examples]
    player = players.names.index(axis.name)
    labels = shown_feature(table, examples, players, player, dataset.meanings)
    _, amounts = weighted.tally(in_data, axis.weights)
    shares = amounts / weighted.counts(axis.weights, len(in_data)).sum()
    return LevelList(cells, labels, counts, shares, places)


@dataclass(frozen=True, eq=False)
class Movable:
    """A group that is not one category is seen through its first column."""

    name: str
    label: str
    meaning: Feature
    lock: str
    axis: Axis
    column: Column
    profile: Profile
    levels: LevelList | None
    """``None`` for an amount."""

    def index_of(self, typed: Scalar) -> int | None:
        """Of a level that a change names, by its code or its name."""
        assert self.levels is not None
        try:
            found = np.flatnonzero(self.levels.places == self.axis.place_of(typed))
        except InputError:
            return None
        return int(found[0]) if len(found) else None


class Movables:
    """Each is made when it is first wanted."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.catalogue = Catalogue(dataset)
        self.mechanisms = Mechanisms(dataset.model.data, dataset.model.players, dataset.weights)
        self._known: Cache[Movable] = Cache(2 * limits.COLUMNS.most)

    @locked_cached_property
    def free_labels(self) -> list[tuple[str, str]]:
        """The name and label of each column and each group that may change."""
        dataset = self.dataset
        names = dict.fromkeys([*dataset.table.names, *dataset.model.players.groups])
        return [
            (name, dataset.meanings.label(name)) for name in names if not lock_on(dataset, name)
        ]

    def __getitem__(self, name: str) -> Movable:
        return self._known.get(name, partial(self._new, name))

    def _new(self, name: str) -> Movable:
        dataset = self.dataset
        first, *others = columns_named(dataset, name)
        profile = Profile.of(dataset, first)
        axis = self.catalogue.axis(name if name in dataset.model.players.one_hot else first)
        levels = None
        if not others:
            levels = _levels_of_column(profile, axis)
        elif name in dataset.model.players.one_hot and isinstance(axis, Flags):
            levels = _levels_of_group(dataset, axis)
        return Movable(
            name=name,
            label=dataset.meanings.label(name),
            meaning=dataset.meanings.of(name),
            lock=lock_on(dataset, name),
            axis=axis,
            column=dataset.table.columns[dataset.table.position(first)],
            # Every feature is kept, so not with a bin for each row.
            profile=replace(profile, bins=profile.bins[:0].copy()),
            levels=levels,
        )
