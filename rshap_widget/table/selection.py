"""Which rows meet a condition. Gaps behave as in pandas: they fail every test but ``!=``."""

import operator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats, Mask
from rshap_widget.errors import InputError
from rshap_widget.question import conditions as c
from rshap_widget.question.references import Subspace
from rshap_widget.table.column import Column
from rshap_widget.table.facts import Facts
from rshap_widget.table.table import same_value
from rshap_widget.wording import counted

_OPERATORS = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
# 0.8 - 0.7 is a little over 0.1 in floating point, and still within 0.1 for people.
_ROUNDING = 4 * np.finfo(float).eps


def _measured(column: Column, values: Floats) -> tuple[Column, Floats]:
    """Values on a scale with an order. Categories that are numbers or dates are read as such."""
    if column.is_ordered:
        return column, values
    levels = pd.Series(list(column.levels))
    if levels.dtype.kind not in "iufMm":
        raise InputError(
            f"Column {column.name!r} holds categories with no order. Use ==, isin() or same()."
        )
    kinds: dict[str, Any] = {"M": "date", "m": "duration"}
    scale = Column(column.name, kinds.get(levels.dtype.kind, "number"), levels.dtype)
    measures = np.append(scale.encode(levels)[1], np.nan)
    return scale, measures[np.where(np.isnan(values), -1, values).astype(int)]


@dataclass(frozen=True)
class Selector:
    """Tests ``rows``. Quantiles come from ``data``, and relative bounds from ``own``."""

    rows: Facts
    data: Facts
    own: Facts | None = None

    def meets(self, condition: c.Condition) -> Mask:
        match condition:
            case c.AllOf():
                return np.logical_and.reduce([self.meets(part) for part in condition.parts])  # type: ignore[no-any-return]
            case c.AnyOf():
                return np.logical_or.reduce([self.meets(part) for part in condition.parts])  # type: ignore[no-any-return]
            case c.Not():
                return ~self.meets(condition.part)
        return np.asarray(self._passes(condition, *self.rows[condition.column]))

    def _passes(self, test: c.Test, column: Column, values: Floats) -> Any:
        if isinstance(test, c.Relative):
            return self._near_own(test, column, values)
        if isinstance(test, c.IsIn):
            return np.isin(values, column.members(test.values))
        if isinstance(test, c.Compare):
            if test.operator not in ("==", "!="):
                column, values = _measured(column, values)
            return _OPERATORS[test.operator](values, self.bound(column, test.value))
        if isinstance(test, c.Between):
            column, values = _measured(column, values)
            return (values >= self.bound(column, test.low)) & (
                values <= self.bound(column, test.high)
            )
        return column.is_gap(values)

    def bound(self, column: Column, bound: c.Bound) -> float:
        if not isinstance(bound, c.Quantile):
            return column.literal(bound)
        return self.data.quantiles.get(bound, lambda: self._quantile(bound))

    def _quantile(self, bound: c.Quantile) -> float:
        values = _measured(*self.data[bound.column])[1]
        present = values[~np.isnan(values)]
        return float(np.quantile(present, bound.q)) if len(present) else np.nan

    def _near_own(self, test: c.Relative, column: Column, values: Floats) -> Any:
        if self.own is None:
            raise InputError(f"'{test}' needs an explained row, and there is none here.")
        if test.relation == "same":
            return same_value(values, self.own[test.column][1])
        own = _measured(*self.own[test.column])[1]
        column, values = _measured(column, values)
        if test.relation == "within":
            rounding = np.finfo(np.float32).eps if column.dtype == np.float32 else _ROUNDING
            width = column.distance(test.width)
            slack = 0 if column.is_whole else rounding * (np.abs(own) + width)
            return np.abs(values - own) <= width + slack
        return values >= own if test.relation == "at_least_own" else values <= own

    def masks(self, subspace: Subspace) -> list[Mask]:
        """One mask for each condition, and one for the passing side of a cut-off."""
        masks = [self.meets(condition) for condition in subspace.conditions]
        if nearest := subspace.nearest:
            scores = self.rows.predictions()
            masks.append(scores >= nearest.cutoff if nearest.above else scores <= nearest.cutoff)
        return masks

    def members(self, subspace: Subspace) -> Any:
        """The positions of the subspace's rows."""
        kept = np.ones(len(self.rows), dtype=bool)
        for mask in self.masks(subspace):
            kept &= mask
        positions = np.flatnonzero(kept)
        if nearest := subspace.nearest:
            distance = np.abs(self.rows.predictions()[positions] - nearest.cutoff)
            positions = np.sort(positions[np.argsort(distance, kind="stable")[: nearest.n]])
        return positions

    def counts_without(self, subspace: Subspace) -> list[int]:
        """How many rows there would be without each of ``masks``."""
        masks = self.masks(subspace)
        failures = np.zeros(len(self.rows), dtype=np.int16)
        for mask in masks:
            failures += ~mask
        return [int(np.count_nonzero(failures == ~mask)) for mask in masks]

    def to_relax(self, subspace: Subspace) -> int:
        """The condition whose removal brings most rows back, or else the strictest."""
        alone = [-int(mask.sum()) for mask in self.masks(subspace)]
        gains = self.counts_without(subspace)
        return max(range(len(gains)), key=lambda i: (gains[i], alone[i], i))

    def why_empty(self, subspace: Subspace) -> str:
        culprit = self.to_relax(subspace)
        text = [*subspace.conditions, subspace.nearest][culprit]
        gain = self.counts_without(subspace)[culprit]
        result = f"without it there would be {counted(gain, 'row')}" if gain else "it is strictest"
        return f"The subspace is empty: no row meets its conditions. Relax '{text}': {result}."
