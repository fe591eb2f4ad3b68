"""What the browser gets in place of a column: a histogram, or counts of its values."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rshap_widget.arrays import Floats, Ints
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.rows import Rows
from rshap_widget.question.feature import Feature
from rshap_widget.question.frozen import Scalar
from rshap_widget.results.counts import if_unequal
from rshap_widget.table import weighted
from rshap_widget.table.column import DAY, Column
from rshap_widget.table.levels import has_only_named_codes, in_stated_order, shown
from rshap_widget.wording import CALENDAR_YEAR

_BINS = 32
_FEW_VALUES = 12
_SECOND = DAY / 86_400
_OUTLIER_QUANTILES = np.array([0.002, 0.998])


def _histogram_bins(column: Column, levels: Floats, counts: Floats) -> tuple[float, float, int]:
    """The low end, the high end and the number of bins, for sorted distinct values."""
    finite = np.isfinite(levels)
    if not finite.any():
        return 0.0, 1.0, _BINS
    known = levels[finite]
    totals = counts[finite].cumsum()
    low, high = known[totals.searchsorted(totals[-1] * _OUTLIER_QUANTILES)]
    # Outliers are cut off only where they would take up half of the width.
    if known[-1] - known[0] < 2 * (high - low) or low == high:
        low, high = known[0], known[-1]

    if column.kind in ("integer", "boolean", "category"):
        whole_values = high - low + 1
        bin_width = np.ceil(whole_values / _BINS)
        n_bins = int(np.ceil(whole_values / bin_width))
        return low - 0.5, low - 0.5 + n_bins * bin_width, n_bins
    if low == high:
        return low - 0.5, high + 0.5, _BINS
    return low, high, _BINS


def _heights(
    bins: NDArray[np.uint8], weights: Floats | None, row_weight: float | None, n_bins: int
) -> Floats:
    """In rows of the mean weight. Missing values are in one more bin, which is not drawn."""
    parts = None if weights is None or row_weight is None else weights / row_weight
    return np.bincount(bins, parts, n_bins + 1)[:n_bins].astype(float)


@dataclass(frozen=True, eq=False)
class Profile:
    column: Column
    """In any order that was stated for it."""
    feature: Feature
    levels: Floats
    """The distinct values, where there are few or they have no order."""
    level_counts: Ints
    """Of real rows."""
    level_shares: Floats
    """Of all the rows, by weight."""
    span: tuple[float, float]
    """The histogram's range. Outliers beyond it fall in the end bins."""
    bins: NDArray[np.uint8]
    """Each row's bin. A missing value's is one past the last."""
    counts: Floats
    """The height of each bar."""
    n_missing: int
    row_weight: float | None
    """The mean of the weights above 0, unless those are all alike."""

    @classmethod
    def of(cls, dataset: Dataset, name: str | None) -> "Profile":
        column, values = dataset.ordered(name)
        feature = dataset.feature(name)
        missing = column.is_missing(values)
        counted = dataset.counted()
        weights = if_unequal(counted.weights)
        is_counted = slice(None) if counted.positions is None else counted.positions
        known = np.where(missing, np.nan, values)[is_counted]
        levels, level_counts = weighted.tally(known, None)
        amounts = level_counts if weights is None else weighted.tally(known, weights)[1]
        low, high, n_bins = _histogram_bins(column, levels, amounts)
        row_weight = None if weights is None else float(weights.mean())
        positions = np.clip(np.nan_to_num((values - low) / (high - low) * n_bins), 0, n_bins - 1)
        bins = np.where(missing, n_bins, positions).astype(np.uint8)
        is_listed = (
            len(levels) <= _FEW_VALUES
            or column.kind == "category"
            or has_only_named_codes(column, feature, levels)
        )
        n_listed = len(levels) if is_listed else 0
        return cls(
            column=column,
            feature=feature,
            levels=levels[:n_listed].copy(),
            level_counts=level_counts[:n_listed].astype(np.int64),
            level_shares=amounts[:n_listed] / weighted.counts(weights, len(known)).sum(),
            span=(float(low), float(high)),
            bins=bins,
            counts=_heights(bins[is_counted], weights, row_weight, n_bins),
            n_missing=int(missing[is_counted].sum()),
            row_weight=row_weight,
        )

    @property
    def is_weighted(self) -> bool:
        return self.row_weight is not None

    @property
    def holds_times(self) -> bool:
        """Whether its values, or the levels of its category, are dates or durations."""
        return self.column.kind in ("date", "duration") or self.column.unit in ("date", "duration")

    def heights_of(self, members: Ints, weights: Floats | None) -> Floats:
        """The part of each bar that some rows make up, with these weights."""
        return _heights(self.bins[members], weights, self.row_weight, len(self.counts))

    @property
    def has_only_named_codes(self) -> bool:
        return has_only_named_codes(self.column, self.feature, self.levels)

    def show(self, value: float) -> str:
        return shown(self.column, self.feature, value)

    def encoded(self, typed: Sequence[Scalar]) -> list[float]:
        """Values that a condition lists, as codes or by their names."""
        return self.column.members(tuple(map(self.feature.code_of, typed)))

    def value_in(self, row: Rows, name: str | None) -> float:
        column, values = row[name]
        _, in_order = in_stated_order(column, self.feature, values)
        return float(in_order[0])

    def share(self, value: float) -> float | None:
        """Where a value lies along the histogram, from 0 to 1."""
        low, high = self.span
        return None if np.isnan(value) else float(np.clip((value - low) / (high - low), 0, 1))

    def value_at(self, share: float) -> Scalar | None:
        """A round value at a share of the way along the histogram, or ``None`` at either end."""
        if not 0 < share < 1:
            return None
        low, high = self.span
        value = low + share * (high - low)
        column = self.column
        if self.feature.unit == CALENDAR_YEAR and column.is_numeric:
            return round(value)
        if column.kind in ("number", "integer") and not self.has_only_named_codes:
            value = round(value, 2 - int(np.floor(np.log10(high - low))))
        elif column.kind in ("date", "duration"):
            unit = DAY if high - low > 20 * DAY else _SECOND
            value = round(value / unit) * unit
        elif len(self.levels):
            value = self.levels[np.abs(self.levels - value).argmin()]
        return column.plain(round(value) if column.is_whole else value)
