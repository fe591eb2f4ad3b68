"""The median changes that a file of format 1 holds, worked out again in order to check them."""

from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.decide.action import Action
from rshap_widget.results.format_1 import StoredMove
from rshap_widget.table.column import DAY


def _middle_values(known: Floats) -> tuple[float, float]:
    """The two whose mean is the median, or the lower twice where one is infinite."""
    ordered = np.sort(known)
    low = ordered[(len(known) - 1) // 2]
    high = ordered[len(known) // 2]
    if np.isinf(low) or np.isinf(high):
        return low, low
    return low, high


@dataclass(frozen=True)
class Medians:
    action: Action

    def is_measured(self, index: int) -> bool:
        """Whether a move in this column has a size."""
        switched = any(index in switch.indexes for switch in self.action.switches)
        return not switched and self.action.columns[index].kind not in ("category", "boolean")

    def describe(self, index: int, before: float, after: float) -> StoredMove:
        column = self.action.columns[index]
        measured = self.is_measured(index) and np.isfinite([before, after]).all()
        return StoredMove(
            feature=column.name,
            before=column.cell(before),
            after=column.cell(after),
            size=self.size(index, after - before) if measured else None,
        )

    def size(self, index: int, difference: float) -> float:
        """A difference in the column's own units, which for dates are days."""
        return float(difference if self.action.columns[index].is_numeric else difference / DAY)

    def typical_targets(self, targets: Floats) -> Floats:
        """Two rows: each column's two middle values, or its most common category twice."""
        typical = np.full((2, len(self.action.columns)), np.nan)
        for index, column in enumerate(self.action.columns):
            known = targets[~column.is_missing(targets[:, index]), index]
            if len(known) and column.kind in ("category", "boolean"):
                typical[:, index] = np.bincount(known.astype(np.int64)).argmax()
            elif len(known):
                typical[:, index] = _middle_values(known)
        for switch in self.action.switches:
            typical[:, switch.indexes] = switch.group.commonest(targets[:, switch.indexes])
        return typical

    def median_sizes(self, own: Floats, typical: Floats) -> Floats:
        """Each row's median move. ``typical`` is rows by two by the action's columns."""
        after = self.action.moved(own[:, None], typical).mean(axis=1)
        # A row that stays at infinity has moved by 0.
        return np.asarray(np.subtract(after, own, out=np.zeros_like(after), where=after != own))

    def median_moves(self, own: Floats, typical: Floats) -> tuple[StoredMove, ...]:
        """``own`` is rows by the action's columns, and ``typical`` rows by two by those."""
        after = self.action.moved(own[:, None], typical).mean(axis=1)
        if len(own) == 1:
            return tuple(
                self.describe(index, own[0, index], after[0, index])
                for index in range(len(self.action.columns))
            )
        sizes = self.median_sizes(own, typical)
        commonest, _ = self.typical_targets(after)
        moves = []
        for index, column in enumerate(self.action.columns):
            known = sizes[~np.isnan(sizes[:, index]), index]
            if not self.is_measured(index):
                moves.append(self.describe(index, np.nan, commonest[index]))
            elif len(known):
                median = float(np.mean(_middle_values(known)))
                if np.isfinite(median):
                    size = self.size(index, median)
                    moves.append(
                        StoredMove(feature=column.name, before=None, after=None, size=size)
                    )
        return tuple(moves)
