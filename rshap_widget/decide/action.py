"""An action's changes, laid over a table's columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.decide.switch import Switch, member_changes, settled_flags
from rshap_widget.errors import InputError, refuse_repeats
from rshap_widget.question.change import Change
from rshap_widget.results.appraisal import Move
from rshap_widget.table.column import DAY, Column
from rshap_widget.table.players import Players
from rshap_widget.table.ruler import Exact
from rshap_widget.table.table import Table


class _Reach(NamedTuple):
    """The largest moves down and up, and the value to set."""

    down: float = np.inf
    up: float = np.inf
    to: float = np.nan
    level_cap: Exact | None = None
    """For a category of numbers or dates, the cap in their own units."""


def _value_to_set(change: Change, column: Column, *, whole: bool) -> float:
    assert change.to is not None
    try:
        value = column.literal(change.to)
    except InputError as error:
        # An unknown level makes a reference empty, but here it is a fault of the question.
        raise InputError(str(error)) from None
    if whole and np.rint(value) != value:
        raise InputError(
            f"{column.name!r} holds whole numbers, so it cannot be set to {change.to}."
        )
    return value


def _reach(change: Change, column: Column, *, whole: bool) -> _Reach:
    if change.to is not None:
        return _Reach(to=_value_to_set(change, column, whole=whole))
    if not column.has_order and change.is_limited:
        raise InputError(
            f"{column.name!r} holds categories with no order: its change takes no direction or cap."
        )
    cap = np.inf
    level_cap = None
    if change.at_most is not None and column.ruler is not None:
        level_cap = column.ruler.distance(change.at_most)
    elif change.at_most is not None:
        cap = column.distance(change.at_most)
    return _Reach(
        down=0 if change.direction == "up" else cap,
        up=0 if change.direction == "down" else cap,
        level_cap=level_cap,
    )


def _along_ruler(column: Column, own: Floats, targets: Floats, reach: _Reach) -> Floats:
    """The level nearest each target that a direction and a cap allow, or NaN for no move."""
    ruler = column.ruler
    assert ruler is not None
    if any((codes >= len(column.levels)).any() for codes in (own, targets)):
        raise InputError(f"A row has a {column.name!r} that the data lacks, so it cannot be moved.")
    if reach.level_cap is not None:
        low, high = ruler.window(own, reach.level_cap, ruler)
        targets = ruler.codes(np.clip(ruler.ranks(targets), low, high))
    steps = column.in_order(targets) - column.in_order(own)
    return np.where((steps >= -reach.down) & (steps <= reach.up), targets, np.nan)


def _by_column(changes: Sequence[Change], players: Players) -> dict[int, Change]:
    """The change of each column that is named, itself or through its group."""
    names = players.header.names
    spelt_out = []
    for change in changes:
        if change.feature in players.one_hot:
            group = players.one_hot[change.feature]
            members = member_changes(change, [names[j] for j in group.positions])
            spelt_out += [(names.index(each.feature), each) for each in members]
        else:
            positions = np.flatnonzero(players.columns([change.feature])).tolist()
            spelt_out += [(j, change) for j in positions]
    refuse_repeats("changed feature", (names[j] for j, _ in spelt_out))
    return dict(spelt_out)


def _middle_values(known: Floats, *, whole: bool) -> tuple[float, float]:
    """The two whose mean is the median, or the lower twice where no value lies between them."""
    # One pivot at a time is several times quicker than two at once.
    parted = np.partition(known, len(known) // 2)
    low = parted[: (len(known) + 1) // 2].max()
    high = parted[len(known) // 2]
    if whole or np.isinf(low) or np.isinf(high):
        return low, low
    return low, high


@dataclass(frozen=True, eq=False)
class Action:
    """Each array has an entry for each column that may change. An ``index`` counts among those."""

    changes: tuple[Change, ...]
    positions: Ints
    """Where the columns are in the table."""
    columns: list[Column]
    whole: Mask
    down: Floats
    up: Floats
    to: Floats
    """The value to set, or NaN where the column follows the reference."""
    level_caps: tuple[Exact | None, ...]
    switches: tuple[Switch, ...]

    @classmethod
    def of(cls, changes: Sequence[Change], players: Players) -> "Action":
        columns = players.header.columns
        whole = players.whole_columns
        named = _by_column(changes, players)
        reaches = {j: _reach(change, columns[j], whole=whole[j]) for j, change in named.items()}
        switches = []
        for name, group in players.one_hot.items():
            members = group.positions.tolist()
            given = {j: reaches[j].to for j in members if j in named}
            if not given:
                continue
            for j, flag in zip(members, settled_flags(name, group, given), strict=True):
                reaches[j] = reaches.get(j, _Reach())._replace(to=flag)
            indexes = np.array([list(reaches).index(j) for j in members])
            switches.append(Switch(group, indexes, np.isin(members, list(given))))
        positions = np.array(list(reaches), dtype=np.int64)
        return cls(
            changes=tuple(changes),
            positions=positions,
            columns=[columns[j] for j in positions],
            whole=whole[positions],
            down=np.array([reach.down for reach in reaches.values()], dtype=float),
            up=np.array([reach.up for reach in reaches.values()], dtype=float),
            to=np.array([reach.to for reach in reaches.values()], dtype=float),
            level_caps=tuple(reach.level_cap for reach in reaches.values()),
            switches=tuple(switches),
        )

    def over(self, rows: Table) -> "Action":
        """The same action for rows that may have brought levels which the data lacks."""
        return replace(self, columns=[rows.columns[j] for j in self.positions])

    @property
    def follows_reference(self) -> bool:
        return bool(np.isnan(self.to).any())

    def moved(self, own: Floats, targets: Floats) -> Floats:
        """The action's columns after a move from ``own`` toward ``targets``; the two broadcast.

        A missing value is no target, and from one only an unbounded change can start.
        """
        if self.whole.any():
            targets = np.where(self.whole, np.rint(targets), targets)
        reached = self._within_reach(own, targets)
        for index, column in enumerate(self.columns):
            if column.kind == "category":
                reached[..., index] = self._level(index, own[..., index], targets[..., index])
        reached = np.where(np.isnan(self.to), reached, self.to)
        for switch in self.switches:
            reached[..., switch.indexes] = switch.moved(own, targets, reached, self.to)
        return reached

    def _within_reach(self, own: Floats, targets: Floats) -> Floats:
        with np.errstate(invalid="ignore"):
            low = np.where(np.isinf(self.down), -np.inf, own - self.down)
            high = np.where(np.isinf(self.up), np.inf, own + self.up)
        low = np.where(self.whole, np.minimum(np.ceil(low), own), low)
        high = np.where(self.whole, np.maximum(np.floor(high), own), high)
        free = np.isinf(self.down) & np.isinf(self.up)
        reached = np.where(free, targets, np.clip(targets, low, high))
        return np.where(np.isnan(targets), own, reached)

    def _level(self, index: int, own: Floats, targets: Floats) -> Floats:
        """The move in a category."""
        column = self.columns[index]
        cap = self.level_caps[index]
        down = self.down[index]
        up = self.up[index]
        reached = column.missing_as_nan(targets)
        if cap is not None or np.isfinite(down) or np.isfinite(up):
            if column.ruler is None:
                reached = np.clip(reached, own - np.floor(down), own + np.floor(up))
            else:
                reached = _along_ruler(column, own, reached, _Reach(down, up, level_cap=cap))
        return np.where(np.isnan(reached), own, reached)

    def is_measured(self, index: int) -> bool:
        """Whether a move in this column has a size."""
        switched = any(index in switch.indexes for switch in self.switches)
        return not switched and self.columns[index].kind not in ("category", "boolean")

    def describe(self, index: int, before: float, after: float) -> Move:
        column = self.columns[index]
        measured = self.is_measured(index) and np.isfinite([before, after]).all()
        return Move(
            feature=column.name,
            before=column.cell(before),
            after=column.cell(after),
            size=self.size(index, after - before) if measured else None,
        )

    def size(self, index: int, difference: float) -> float:
        """A difference in the column's own units, which for dates are days."""
        return float(difference if self.columns[index].is_numeric else difference / DAY)

    def typical_targets(self, targets: Floats) -> Floats:
        """Two rows: each column's two middle values, or its most common category twice."""
        typical = np.full((2, len(self.columns)), np.nan)
        for index, column in enumerate(self.columns):
            known = targets[~column.is_missing(targets[:, index]), index]
            if len(known) and column.kind in ("category", "boolean"):
                typical[:, index] = np.bincount(known.astype(np.int64)).argmax()
            elif len(known):
                typical[:, index] = _middle_values(known, whole=self.whole[index])
        for switch in self.switches:
            typical[:, switch.indexes] = switch.group.commonest(targets[:, switch.indexes])
        return typical

    def median_sizes(self, own: Floats, typical: Floats) -> Floats:
        """Each row's median move. ``typical`` is rows by two by the action's columns."""
        after = self.moved(own[:, None], typical).mean(axis=1)
        # A row that stays at infinity has moved by 0.
        return np.asarray(np.subtract(after, own, out=np.zeros_like(after), where=after != own))

    def median_moves(self, own: Floats, typical: Floats) -> tuple[Move, ...]:
        """``own`` is rows by the action's columns, and ``typical`` rows by two by those."""
        after = self.moved(own[:, None], typical).mean(axis=1)
        if len(own) == 1:
            return tuple(
                self.describe(index, own[0, index], after[0, index])
                for index in range(len(self.columns))
            )
        sizes = self.median_sizes(own, typical)
        commonest, _ = self.typical_targets(after)
        moves = []
        for index, column in enumerate(self.columns):
            known = sizes[~np.isnan(sizes[:, index]), index]
            if not self.is_measured(index):
                moves.append(self.describe(index, np.nan, commonest[index]))
            elif len(known):
                median = float(np.mean(_middle_values(known, whole=self.whole[index])))
                if np.isfinite(median):
                    size = self.size(index, median)
                    moves.append(Move(feature=column.name, before=None, after=None, size=size))
        return tuple(moves)
