"""Columns of 0 and 1 that together stand for one category."""

from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.table.table import Table

NO_FLAG = "none of these"
"""What the level with no column on is called."""


@dataclass(frozen=True, eq=False)
class OneHot:
    positions: Ints
    may_be_off: bool
    """Whether the data has rows with no column on, as where the first level was dropped."""

    @classmethod
    def find(cls, table: Table, positions: Ints) -> "OneHot | None":
        """The columns as one category, if no row of the table has more than one of them on."""
        columns = [table.columns[j] for j in positions]
        if len(columns) < 2 or not all(column.may_hold_flags for column in columns):
            return None
        count = np.zeros(len(table))
        for j in positions:
            values = table.values[:, j]
            if not ((values == 0) | (values == 1) | np.isnan(values)).all():
                return None
            count += values
        if (count > 1).any() or not (count == 1).any():
            return None
        return cls(positions, bool((count == 0).any()))

    def is_level(self, flags: Floats) -> Mask:
        """Whether the flags along the last axis stand for a level. With a NaN they do not."""
        count = flags.sum(axis=-1)
        allowed = (count == 1) | ((count == 0) & self.may_be_off)
        return np.asarray(allowed & ((flags == 0) | (flags == 1)).all(axis=-1))

    def commonest(self, flags: Floats) -> Floats:
        """The level that most rows have, or NaN if none has any."""
        levels = flags[self.is_level(flags)]
        if not len(levels):
            return np.full(len(self.positions), np.nan)
        counts = levels.sum(axis=0)
        level = np.zeros(len(self.positions))
        if counts.max() >= len(levels) - counts.sum():
            level[counts.argmax()] = 1
        return level
