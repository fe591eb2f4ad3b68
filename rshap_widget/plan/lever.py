"""One change as the searches see it: the values that it may set, and what each costs."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.cache import locked_cached_property
from rshap_widget.errors import InputError, Worded
from rshap_widget.plan.axes import Axis, Numbers, OneFlag
from rshap_widget.question.change import Change
from rshap_widget.question.frozen import Scalar
from rshap_widget.table.ruler import ROUNDING, SINGLE_ROUNDING
from rshap_widget.table.table import Table

STAY = -1
"""The choice of a lever that does not move. Any other is an index into its values."""
SWITCH_COST = 0.5


class Reach(NamedTuple):
    """For each row, the indices that a lever's direction and cap allow, and where the row is."""

    first: Ints
    last: Ints
    """Less than ``first`` where nothing is allowed."""
    nearest: Ints
    """The first index that is not below the row's own value, or the median's if that is missing."""


def _listed_values(change: Change, axis: Axis) -> Floats:
    listed = (change.to,) if change.to is not None else change.among
    if listed is None:
        return axis.grid()
    if isinstance(axis, OneFlag):
        return axis.grid()[np.isin(axis.places(axis.grid()), listed)]
    return np.unique([axis.value_of(typed) for typed in listed], axis=0)


def _within_bounds(change: Change, axis: Axis, values: Floats) -> Floats:
    if change.between is None:
        return values
    low, high = change.between
    lowest = -np.inf if low is None else axis.place_of(low)
    highest = np.inf if high is None else axis.place_of(high)
    places = axis.places(values)
    inside = values[(places >= lowest) & (places <= highest)]
    if not len(inside) and len(values):
        ends = values[[np.nanargmin(places), np.nanargmax(places)]]
        first, last = (repr(axis.known_cell(end)) for end in ends)
        raise InputError(
            f"The bounds {change.between} exclude every value that a plan could give "
            f"{axis.name!r}. Those run from {first} to {last}."
        )
    return inside


def require_order(change: Change, axis: Axis) -> None:
    is_limited = change.direction or change.at_most is not None or change.between
    if is_limited and not axis.is_ordered:
        raise InputError(
            Worded(
                f"{axis.name!r} holds levels with no order, so its change takes no direction, cap "
                "or bounds. List the levels allowed with among=[...], or give them an order: "
                f"Explainer(..., features={{{axis.name!r}: "
                "Feature(order=[lowest, ..., highest])}).",
                f"{axis.name!r} holds levels with no order, so it takes no direction, cap or "
                "bounds. Choose the levels that are allowed.",
            )
        )
    if change.at_most_share is not None and not axis.has_zero:
        raise InputError(f"A percentage of {axis.name!r} means nothing. Give the cap as a size.")


@dataclass(frozen=True, eq=False)
class Lever:
    change: Change
    axis: Axis
    values: Floats
    """Choices by the axis's columns, in the order of their places."""
    places: Floats

    @classmethod
    def of(cls, change: Change, axis: Axis) -> "Lever":
        require_order(change, axis)
        values = _within_bounds(change, axis, _listed_values(change, axis))
        if not len(values):
            raise InputError(f"There is no value that a plan could give {axis.name!r}.")
        places = axis.places(values)
        order = np.argsort(places, kind="stable")
        lever = cls(change, axis, values[order], places[order])
        lever.check()
        return lever

    def check(self) -> None:
        """Raise now for a cap or a cost that cannot be read."""
        _ = self._cap, self._switch_costs

    def __len__(self) -> int:
        return len(self.values)

    @property
    def positions(self) -> Ints:
        return self.axis.positions

    @property
    def values_key(self) -> Change:
        """The same for two levers of one table that have the same values."""
        return self.change.replace(direction=None, at_most=None, cost=None)

    @property
    def is_continuous(self) -> bool:
        """Whether a region may take in the values between its choices."""
        return self.axis.is_continuous and self.change.to is None and self.change.among is None

    @property
    def is_ranked(self) -> bool:
        """Whether its choices lie along a line, so that a region is a range of them."""
        # A direction, a cap or a bound says that the order of some codes means something.
        is_limited = self.change.is_limited or self.change.between is not None
        return self.axis.is_graded or (is_limited and self.axis.holds_codes)

    @locked_cached_property
    def shares(self) -> Floats:
        """The share of the data below each choice."""
        return self.axis.shares(self.places)

    @locked_cached_property
    def rarities(self) -> Floats:
        """For each choice, the share of the data that has another value."""
        return self.axis.rarities(self.places)

    @locked_cached_property
    def _cap(self) -> float:
        if self.change.at_most is None or self.change.at_most_share is not None:
            return np.inf
        return self.axis.distance(self.change.at_most)

    @locked_cached_property
    def _switch_costs(self) -> Floats | None:
        """Of switching to each choice, where that does not depend on the row."""
        change = self.change
        if isinstance(change.cost, tuple):
            if isinstance(self.axis, Numbers) and self.axis.is_continuous and not change.among:
                raise InputError(f"{self.axis.name!r} holds numbers: give its cost for one unit.")
            costs = np.full(len(self), SWITCH_COST)
            for level, cost in change.cost:
                costs[(self.values == self.axis.value_of(level)).all(axis=1)] = cost
            return costs
        by_distance = self.is_ranked if change.cost is None else isinstance(self.axis, Numbers)
        if by_distance:
            return None
        return np.full(len(self), SWITCH_COST if change.cost is None else change.cost)

    def cell(self, choice: int) -> Scalar:
        return self.axis.known_cell(self.values[choice])

    def own_places(self, rows: Table) -> Floats:
        return self.axis.places_in(rows, rows.values[:, self.positions])

    def reach(self, own: Floats) -> Reach:
        """``own`` holds places. From a missing value, only an unlimited change can start."""
        share = self.change.at_most_share
        cap = np.full(len(own), self._cap) if share is None else share * np.abs(own)
        is_single = isinstance(self.axis, Numbers) and self.axis.column.is_single
        with np.errstate(invalid="ignore"):
            # 0.8 - 0.7 is a little over 0.1 in floating point, and still within 0.1 for people.
            cap = cap + (SINGLE_ROUNDING if is_single else ROUNDING) * (np.abs(own) + cap)
            low = np.where(np.isinf(cap), -np.inf, own - cap)
            high = np.where(np.isinf(cap), np.inf, own + cap)
        if self.change.direction == "up":
            low = own
        if self.change.direction == "down":
            high = own
        first = self.places.searchsorted(low)
        last = self.places.searchsorted(high, side="right") - 1
        nearest = self.places.searchsorted(own)
        is_missing = np.isnan(own)
        if is_missing.any():
            first[is_missing] = 0
            last[is_missing] = -1 if self.change.is_limited else len(self) - 1
            nearest[is_missing] = self.shares.searchsorted(0.5)
        return Reach(first, last, nearest)

    def distances(self, own: Floats, choices: Ints) -> Floats:
        """The share of the data that each move passes. ``own`` broadcasts against ``choices``."""
        if not self.axis.is_ordered:
            return np.full(np.broadcast_shapes(own.shape, choices.shape), SWITCH_COST)
        start = np.where(np.isnan(own), 0.5, self.axis.shares(own))
        return np.asarray(np.abs(self.shares[choices] - start))

    def costs(self, own: Floats, choices: Ints) -> Floats:
        """Of moves to ``choices``, none of them ``STAY``. Infinite where that is no move."""
        if self._switch_costs is not None:
            costs = self._switch_costs[choices]
        elif self.change.cost is None:
            costs = np.where(np.isnan(own), SWITCH_COST, self.distances(own, choices))
        else:
            assert isinstance(self.axis, Numbers)
            assert not isinstance(self.change.cost, tuple)
            lengths = np.abs(self.places[choices] - own)
            lengths = np.where(np.isfinite(own), lengths, self.axis.usual_move)
            costs = lengths * (self.change.cost / self.axis.unit)
        return np.where(self.places[choices] == own, np.inf, costs)

    @locked_cached_property
    def largest_cost(self) -> float:
        if self._switch_costs is not None:
            return float(self._switch_costs.max())
        if isinstance(self.axis, Numbers) and isinstance(self.change.cost, float):
            return self.axis.usual_move * self.change.cost / self.axis.unit
        return 1.0
