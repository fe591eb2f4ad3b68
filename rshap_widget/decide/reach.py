"""How far a change lets one column go toward a target."""

from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.errors import InputError
from rshap_widget.plan.axes import Axis
from rshap_widget.question.change import Change
from rshap_widget.table.column import Column
from rshap_widget.table.ruler import Exact

_DECIMALS_OF_A_SHARE = 9
"""29% of 100 is a little under 29 in floating point, and still 29 for people."""


@dataclass(frozen=True)
class Reach:
    down: float = np.inf
    up: float = np.inf
    share: float | None = None
    """A cap, as a share of the row's own value."""
    bounds: tuple[float, float] | None = None
    level_cap: Exact | None = None
    """For a category of numbers or dates, the cap in their own units."""
    whole: bool = False

    @classmethod
    def of(cls, change: Change, column: Column, axis: Axis, *, whole: bool) -> "Reach":
        cap = np.inf
        level_cap = None
        if change.at_most is not None and change.at_most_share is None:
            if column.ruler is None:
                cap = column.distance(change.at_most)
            else:
                level_cap = column.ruler.distance(change.at_most)
        bounds = None
        if change.between is not None:
            low, high = change.between
            lowest = -np.inf if low is None else axis.place_of(low)
            highest = np.inf if high is None else axis.place_of(high)
            bounds = (np.ceil(lowest), np.floor(highest)) if whole else (lowest, highest)
        return cls(
            down=0 if change.direction == "up" else cap,
            up=0 if change.direction == "down" else cap,
            share=change.at_most_share,
            bounds=bounds,
            level_cap=level_cap,
            whole=whole,
        )

    def moved(self, column: Column, own: Floats, targets: Floats) -> Floats:
        """A missing value is no target, and from one only an unlimited change can start."""
        if column.kind == "category":
            reached = self._level(column, own, column.missing_as_nan(targets))
        else:
            reached = self._amount(own, np.rint(targets) if self.whole else targets)
        return np.where(np.isnan(reached), own, reached)

    def _window(self, own: Floats) -> tuple[Floats, Floats]:
        """The lowest and highest value that the direction and the cap allow."""
        cap = np.full(own.shape, np.inf)
        if self.share is not None:
            cap = np.where(np.isinf(own), np.inf, self.share * np.abs(np.nan_to_num(own)))
        if self.whole:
            cap = cap.round(_DECIMALS_OF_A_SHARE)
        down = np.minimum(self.down, cap)
        up = np.minimum(self.up, cap)
        with np.errstate(invalid="ignore"):
            low = np.where(np.isinf(down), -np.inf, own - down)
            high = np.where(np.isinf(up), np.inf, own + up)
        if self.whole:
            low = np.where(np.isinf(down), low, np.minimum(np.ceil(low), own))
            high = np.where(np.isinf(up), high, np.maximum(np.floor(high), own))
        return low, high

    def _amount(self, own: Floats, targets: Floats) -> Floats:
        """NaN for no move."""
        low, high = self._window(own)
        if self.bounds is None:
            return np.asarray(np.clip(targets, low, high))
        lowest, highest = self.bounds
        low = np.maximum(low, lowest)
        high = np.minimum(high, highest)
        reached = np.clip(targets, low, high)
        # A row outside the bounds goes inside only if that is nearer to its target.
        is_outside = (own < lowest) | (own > highest)
        with np.errstate(invalid="ignore"):
            stays = is_outside & (np.abs(own - targets) <= np.abs(reached - targets))
        return np.where((low <= high) & ~stays, reached, np.nan)

    def _level(self, column: Column, own: Floats, targets: Floats) -> Floats:
        """The level nearest each target that the direction and the cap allow. NaN for no move."""
        ruler = column.ruler
        if self.level_cap is None and np.isinf(self.down) and np.isinf(self.up):
            return targets
        if ruler is None:
            return np.asarray(np.clip(targets, own - np.floor(self.down), own + np.floor(self.up)))
        if any((codes >= len(column.levels)).any() for codes in (own, targets)):
            raise InputError(
                f"A row has a {column.name!r} that the data lacks, so it cannot be moved."
            )
        if self.level_cap is not None:
            low, high = ruler.window(own, self.level_cap, ruler)
            targets = ruler.codes(np.clip(ruler.ranks(targets), low, high))
        steps = column.in_order(targets) - column.in_order(own)
        return np.where((steps >= -self.down) & (steps <= self.up), targets, np.nan)
