"""What the browser gets in place of a column: a histogram, or counts of its values."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rshap_widget.arrays import Floats, Ints
from rshap_widget.cache import Cache
from rshap_widget.data.dataset import Dataset
from rshap_widget.question.frozen import Scalar
from rshap_widget.table.column import DAY, Column

_BINS = 32
_FEW_VALUES = 12


@dataclass(frozen=True, eq=False)
class Profile:
    column: Column
    levels: Floats
    """The distinct values, where there are few or they have no order."""
    level_counts: Ints
    span: tuple[float, float]
    """The histogram's range. Outliers beyond it fall in the end bins."""
    bins: NDArray[np.uint8]
    """Each row's bin. A gap's is one past the last."""
    counts: Ints
    gaps: int

    @classmethod
    def of(cls, column: Column, values: Floats) -> "Profile":
        missing = column.is_missing(values)
        levels, level_counts = np.unique(values[~missing], return_counts=True)
        finite = np.isfinite(levels)
        low, high, count = 0.0, 1.0, _BINS
        if finite.any():
            known, totals = levels[finite], level_counts[finite].cumsum()
            low, high = known[totals.searchsorted(totals[-1] * np.array([0.002, 0.998]))]
            if known[-1] - known[0] < 2 * (high - low) or low == high:
                low, high = known[0], known[-1]
            if column.kind in ("integer", "boolean", "category"):
                step = np.ceil((high - low + 1) / _BINS)
                count = int(np.ceil((high - low + 1) / step))
                low, high = low - 0.5, low - 0.5 + count * step
            elif low == high:
                low, high = low - 0.5, high + 0.5
        places = np.clip(np.nan_to_num((values - low) / (high - low) * count), 0, count - 1)
        bins = np.where(missing, count, places).astype(np.uint8)
        listed = slice(None if len(levels) <= _FEW_VALUES or column.kind == "category" else 0)
        counts = np.bincount(bins, minlength=count + 1)[:count]
        return cls(
            column,
            levels[listed].copy(),
            level_counts[listed].copy(),
            (float(low), float(high)),
            bins,
            counts,
            int(missing.sum()),
        )

    def share(self, value: float) -> float | None:
        """Where a value lies along the histogram, from 0 to 1."""
        low, high = self.span
        return None if np.isnan(value) else float(np.clip((value - low) / (high - low), 0, 1))

    def value_at(self, share: float) -> Scalar | None:
        """A round value at a place along the histogram, or ``None`` at either end."""
        if not 0 < share < 1:
            return None
        low, high = self.span
        value, column = low + share * (high - low), self.column
        if column.kind in ("number", "integer"):
            value = round(value, 2 - int(np.floor(np.log10(high - low))))
        elif column.kind in ("date", "duration"):
            unit = DAY if high - low > 20 * DAY else 1e6
            value = round(value / unit) * unit
        elif len(self.levels):
            value = self.levels[np.abs(self.levels - value).argmin()]
        return column.plain(round(value) if column.is_whole else value)


class Profiles:
    def __init__(self, dataset: Dataset) -> None:
        self.data, self.groups = dataset, dataset.model.players.groups
        self._known: Cache[Profile] = Cache(64)

    def __getitem__(self, name: str | None) -> Profile:
        return self._known.get(name, lambda: Profile.of(*self.data[name]))
