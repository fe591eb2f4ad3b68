"""An action's changes, laid over a table's columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.errors import InputError, refuse_repeats
from rshap_widget.question.credences import Change
from rshap_widget.results.appraisal import Move
from rshap_widget.table.column import DAY, Column
from rshap_widget.table.players import Players


def _reach(change: Change, column: Column) -> tuple[float, float, float]:
    """The largest moves down and up, and the value to set."""
    if change.to is not None:
        try:
            value = column.literal(change.to)
        except InputError as error:
            raise InputError(str(error)) from None
        if column.rounded(np.array([value]))[0] != value:
            raise InputError(
                f"{column.name!r} holds whole numbers, so it cannot be set to {change.to}."
            )
        return np.inf, np.inf, value
    if not column.is_ordered and (change.direction or change.at_most is not None):
        raise InputError(
            f"{column.name!r} holds categories with no order: its change takes no direction or cap."
        )
    cap = np.inf if change.at_most is None else column.distance(change.at_most)
    cap = np.floor(cap) if column.is_whole else cap
    return cap if change.direction != "up" else 0, cap if change.direction != "down" else 0, np.nan


@dataclass(frozen=True, eq=False)
class Action:
    changes: tuple[Change, ...]
    positions: Ints
    columns: list[Column]
    down: Floats
    up: Floats
    to: Floats

    @classmethod
    def of(cls, changes: Sequence[Change], players: Players) -> "Action":
        moved = [
            (change, j)
            for change in changes
            for j in np.flatnonzero(players.columns([change.feature]))
        ]
        columns = [players.header.columns[j] for _, j in moved]
        refuse_repeats("changed feature", (column.name for column in columns))
        reaches = [
            _reach(change, column) for (change, _), column in zip(moved, columns, strict=True)
        ]
        down, up, to = np.array(reaches, dtype=float).reshape(-1, 3).T
        return cls(
            tuple(changes), np.array([j for _, j in moved], dtype=np.int64), columns, down, up, to
        )

    @property
    def follows_reference(self) -> bool:
        return bool(np.isnan(self.to).any())

    def moved(self, own: Floats, targets: Floats) -> Floats:
        """The action's columns after a move from ``own`` toward ``targets``; the two broadcast.

        A gap is no target, and from a gap only an unbounded change can start.
        """
        free = np.isinf(self.down) & np.isinf(self.up)
        reached = np.where(free, targets, np.clip(targets, own - self.down, own + self.up))
        return np.where(np.isnan(self.to), np.where(np.isnan(targets), own, reached), self.to)

    def describe(self, place: int, before: float, after: float) -> Move:
        column = self.columns[place]
        measured = column.kind not in ("category", "boolean") and np.isfinite(after - before)
        return Move(
            feature=column.name,
            before=column.plain(before),
            after=column.plain(after),
            size=self.size(place, after - before) if measured else None,
        )

    def size(self, place: int, difference: float) -> float:
        return float(difference / (1 if self.columns[place].is_numeric else DAY))

    def typical_targets(self, targets: Floats) -> Floats:
        """Two lines: each column's two middle values, or its most common category twice."""
        typical = np.full((2, len(self.columns)), np.nan)
        for place, column in enumerate(self.columns):
            known = targets[~np.isnan(targets[:, place]), place]
            if len(known) and column.kind in ("category", "boolean"):
                typical[:, place] = np.bincount(known.astype(np.int64)).argmax()
            elif len(known):
                # One pivot at a time is several times quicker than two at once.
                parted = np.partition(known, len(known) // 2)
                typical[:, place] = parted[: (len(known) + 1) // 2].max(), parted[len(known) // 2]
        return typical

    def median_moves(self, own: Floats, typical: Floats) -> tuple[Move, ...]:
        """``own`` is rows by the action's columns, and ``typical`` rows by two by those."""
        after = self.moved(own[:, None], typical).mean(axis=1)
        if len(own) == 1:
            return tuple(
                self.describe(place, own[0, place], after[0, place])
                for place in range(len(self.columns))
            )
        moves = []
        for place, column in enumerate(self.columns):
            sizes = (after - own)[:, place]
            if column.kind in ("category", "boolean"):
                moves.append(self.describe(place, np.nan, self.typical_targets(after)[0, place]))
            elif np.isfinite(sizes).any():
                moves.append(
                    Move(
                        feature=column.name,
                        before=None,
                        after=None,
                        size=self.size(place, np.nanmedian(sizes)),
                    )
                )
        return tuple(moves)
