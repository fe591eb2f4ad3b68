"""Which rows meet a condition. As in pandas, a missing value fails every test but ``!=``."""

from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.data.rows import PREDICTION, Rows
from rshap_widget.data.stray_probability import refuse_a_probability
from rshap_widget.errors import InputError, Worded
from rshap_widget.question import conditions as c
from rshap_widget.question.frozen import LARGEST, Scalar
from rshap_widget.question.references import JustPassing, Subspace
from rshap_widget.table import weighted
from rshap_widget.table.column import Column
from rshap_widget.table.levels import typed_code
from rshap_widget.table.ruler import ROUNDING, SINGLE_ROUNDING, Exact
from rshap_widget.table.table import same_value
from rshap_widget.wording import counted

if TYPE_CHECKING:
    from rshap_widget.data.dataset import Dataset

_NANOSECONDS_A_MICROSECOND = 1000
_HEAVIEST_REPEAT = 10
"""Heavier rows, as a survey's are, would fill ``just_passing`` with a handful of people."""
_NO_ROOM = 1e-9
"""What rounding may leave of a count of rows."""


def _needs_order(test: c.Test) -> bool:
    if isinstance(test, c.Compare):
        return test.operator not in ("==", "!=") or isinstance(test.value, c.Quantile)
    if isinstance(test, c.Relative):
        return test.relation != "same"
    return isinstance(test, c.Between)


def _in_order(column: Column, values: Floats) -> Floats:
    if not column.has_order:
        raise InputError(
            Worded(
                f"Column {column.name!r} holds categories with no order. Use ==, isin() or same(), "
                "or give it one with Feature(order=...).",
                f"{column.name!r} has no order, "
                "so it can only be tested for being one of some values.",
            )
        )
    return column.in_order(values)


def _compare(values: Floats, sign: str, bound: float) -> Any:
    if abs(bound) == LARGEST:
        values = np.clip(values, -LARGEST, LARGEST)
    return c.OPERATORS[sign](values, bound)


def _is_in(column: Column, values: Floats, listed: tuple[Scalar, ...]) -> Any:
    if column.order_ruler is not None:
        return np.isin(
            column.in_order(values), [column.literal_in_order(value) for value in listed]
        )
    members = column.members(listed)
    infinities = [np.sign(member) * np.inf for member in members if abs(member) == LARGEST]
    return np.isin(values, members + infinities)


def _within(column: Column, values: Floats, own: Floats, width: float) -> Any:
    if not column.is_whole:
        rounding = SINGLE_ROUNDING if column.is_single else ROUNDING
        width = width + rounding * np.where(np.isinf(own), 0, np.abs(own) + width)  # type: ignore[assignment]
    with np.errstate(invalid="ignore"):
        return (np.abs(values - own) <= width) | (values == own)


def quantile_of(column: Column, values: Floats, q: float, weights: Floats | None) -> Exact | None:
    """In the units of a ruler, so that one column's quantile can bound another."""
    if column.order_ruler is not None:
        return column.order_ruler.quantile(values, q, weights)
    quantile = float(weighted.quantile(_in_order(column, values), q, weights))
    if np.isnan(quantile):
        return None
    if column.kind in ("date", "duration"):
        return Fraction(quantile) * _NANOSECONDS_A_MICROSECOND
    return quantile


@dataclass(frozen=True)
class Selector:
    """Tests ``rows``. Quantiles come from ``data``, and relative bounds from ``own``."""

    rows: Rows
    data: "Dataset"
    own: Rows | None = None

    def meets(self, condition: c.Condition) -> Mask:
        match condition:
            case c.AllOf():
                return np.logical_and.reduce([self.meets(part) for part in condition.parts])  # type: ignore[no-any-return]
            case c.AnyOf():
                return np.logical_or.reduce([self.meets(part) for part in condition.parts])  # type: ignore[no-any-return]
            case c.Not():
                return ~self.meets(condition.part)
        return np.asarray(self._passes(condition, *self._column(condition, self.rows)))

    def _column(self, test: c.Test, rows: Rows) -> tuple[Column, Floats]:
        return self.data.ordered(test.column, rows) if _needs_order(test) else rows[test.column]

    def _code(self, column: Column, typed: Scalar) -> Scalar:
        """A condition may give a code by its name."""
        if column is PREDICTION:
            return typed
        return typed_code(column, self.data.feature(column.name), typed)

    def _codes(self, column: Column, listed: tuple[Scalar, ...]) -> tuple[Scalar, ...]:
        if column.kind == "category":  # A list may hold levels that the data lacks.
            return tuple(map(self.data.feature(column.name).code_of, listed))
        return tuple(self._code(column, typed) for typed in listed)

    def _passes(self, test: c.Test, column: Column, values: Floats) -> Any:
        if isinstance(test, c.Relative):
            return self._near_own(test, column, values)
        if isinstance(test, c.IsIn):
            return _is_in(column, values, self._codes(column, test.values))
        if isinstance(test, c.Compare):
            by_equality = test.operator in ("==", "!=")
            values = column.in_order(values) if by_equality else _in_order(column, values)
            return _compare(values, test.operator, self.bound(column, test.value))
        if isinstance(test, c.Between):
            values = _in_order(column, values)
            low, high = self.bound(column, test.low), self.bound(column, test.high)
            return _compare(values, ">=", low) & _compare(values, "<=", high)
        return column.is_missing(values)

    def bound(self, column: Column, bound: c.Bound) -> float:
        """Where a bound lies among the numbers of ``column.in_order``."""
        if column is PREDICTION:
            refuse_a_probability(bound, self.data)
        if not isinstance(bound, c.Quantile):
            return column.literal_in_order(self._code(column, bound))
        quantile = self.data.quantile(bound)
        if quantile is None:
            return np.nan
        if column.order_ruler is not None:
            return column.order_ruler.rank_of(quantile)
        if column.kind in ("date", "duration"):
            return float(quantile / _NANOSECONDS_A_MICROSECOND)
        return float(quantile)

    def _near_own(self, test: c.Relative, column: Column, values: Floats) -> Any:
        if self.own is None:
            raise InputError(f"'{test}' needs an explained row, and there is none here.")
        # The row's column also has any levels that the row brought.
        own_column, own = self._column(test, self.own)
        if test.relation == "same":
            return same_value(column.missing_as_nan(values), own_column.missing_as_nan(own))
        if test.relation == "within" and column.ruler and own_column.ruler:
            width = column.ruler.distance(test.width)
            low, high = own_column.ruler.window(own, width, column.ruler)
            ranks = column.ruler.ranks(values)
            return (ranks >= low) & (ranks <= high)
        values = _in_order(column, values)
        if test.relation == "within":
            return _within(column, values, own, column.distance(test.width))
        low = high = own
        if column.order_ruler and own_column.order_ruler:
            low, high = own_column.order_ruler.window(own, 0, column.order_ruler)
        return values >= low if test.relation == "at_least_own" else values <= high

    def masks(self, subspace: Subspace) -> list[Mask]:
        """One mask for each condition, and one for the passing side of a cut-off."""
        masks = [self.meets(condition) for condition in subspace.conditions]
        nearest = subspace.nearest
        if nearest is not None:
            refuse_a_probability(nearest.cutoff, self.data)
            scores = self.rows.auto_predictions
            masks.append(scores >= nearest.cutoff if nearest.above else scores <= nearest.cutoff)
        return masks

    def _counted(self) -> Mask:
        weights = self.rows.weights
        return np.ones(len(self.rows), dtype=bool) if weights is None else weights > 0

    def members(self, subspace: Subspace) -> Any:
        """The positions of the subspace's rows. None of them has a weight of 0."""
        return self.weighted_members(subspace)[0]

    def weighted_members(self, subspace: Subspace) -> tuple[Ints, Floats | None]:
        """The positions of the subspace's rows, and the weights that they have in it."""
        kept = self._counted()
        for mask in self.masks(subspace):
            kept &= mask
        positions = np.flatnonzero(kept)
        if subspace.nearest is not None:
            return self._nearest(positions, subspace.nearest)
        return positions, weighted.take(self.rows.weights, positions)

    def _nearest(self, positions: Ints, nearest: JustPassing) -> tuple[Ints, Floats | None]:
        """The last row in has only as much of its weight as there is room for."""
        distance = np.abs(self.rows.auto_predictions[positions] - nearest.cutoff)
        in_order = positions[np.argsort(distance, kind="stable")]
        weights = self.rows.weights
        if weights is None:
            return np.sort(in_order[: nearest.n]), None
        counts = weighted.counts(weights, len(weights))[in_order]
        room = nearest.n - np.append(0.0, counts.cumsum())[:-1]
        is_in = room > _NO_ROOM
        parts = np.minimum(counts, room)[is_in] * weighted.unit(weights)
        if _HEAVIEST_REPEAT * len(parts) < nearest.n:
            taken = np.sort(in_order[: nearest.n])
            return taken, weights[taken]
        by_position = np.argsort(in_order[is_in])
        return in_order[is_in][by_position], parts[by_position]

    def counts_without(self, subspace: Subspace) -> list[int]:
        """How many rows there would be without each of ``masks``."""
        masks = self.masks(subspace)
        failures = np.zeros(len(self.rows), dtype=np.int16)
        for mask in masks:
            failures += ~mask
        counted = self._counted()
        return [int(np.count_nonzero((failures == ~mask) & counted)) for mask in masks]

    def to_relax(self, subspace: Subspace) -> int:
        """The condition whose removal brings most rows back, or else the strictest."""
        alone = [-int(mask.sum()) for mask in self.masks(subspace)]
        gains = self.counts_without(subspace)
        return max(range(len(gains)), key=lambda i: (gains[i], alone[i], i))

    def why_empty(self, subspace: Subspace) -> str:
        if np.logical_and.reduce(self.masks(subspace)).any():
            return "The subspace is empty: every row that meets its conditions has a weight of 0."
        culprit = self.to_relax(subspace)
        text = self.data.meanings.in_words([*subspace.conditions, subspace.nearest][culprit])
        gain = self.counts_without(subspace)[culprit]
        result = f"without it there would be {counted(gain, 'row')}" if gain else "it is strictest"
        return Worded(
            f"The subspace is empty: no row meets its conditions. Relax '{text}': {result}.",
            f"No row meets every condition. Relax “{text}”: {result}.",
        )
