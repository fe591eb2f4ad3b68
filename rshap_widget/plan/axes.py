"""The values that one feature can take, and how far apart they are.

A value is a row of encoded numbers: one, or several for a one-hot group. Its *place* is where it
lies on the feature's line. Levels with no order have places too, which only tell them apart.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.cache import locked_cached_property
from rshap_widget.errors import EmptyReferenceError, InputError, quoted, unknown
from rshap_widget.plan.grid import grid_of, spacing_of
from rshap_widget.question.feature import Feature
from rshap_widget.question.frozen import Scalar
from rshap_widget.table import weighted
from rshap_widget.table.column import DAY, EXACT_INTEGERS, Column, Kind
from rshap_widget.table.levels import holds_levels
from rshap_widget.table.one_hot import NO_FLAG
from rshap_widget.table.players import Players
from rshap_widget.table.ruler import Ruler
from rshap_widget.table.table import Table


def written_cell(column: Column, value: float) -> Scalar | None:
    """A float32 of 0.1 is written 0.1, and reads back as itself."""
    cell = column.cell(value)
    if column.is_single and isinstance(cell, float):
        return float(str(np.float32(cell)))
    return cell


class Axis(ABC):
    kind: Kind = "category"
    is_ordered: bool
    """Whether a change can have a direction."""
    is_graded: bool
    """Whether a move costs by how far it goes. If not, it is a switch."""
    is_continuous = False
    """Whether the model takes values between those of the grid."""
    holds_codes = False
    may_hold_flags = False
    has_zero = False
    """Whether a value has a size, of which a cap can be a percentage."""

    def __init__(self, name: str, data: Table, weights: Floats | None, positions: Ints) -> None:
        """``data`` has no row of weight 0."""
        self.name = name
        self.positions = positions
        self.weights = weights
        self._data = data

    @abstractmethod
    def grid(self) -> Floats:
        """Values by columns: all that a plan may use, unless a change lists its own."""

    @abstractmethod
    def places(self, values: Floats) -> Floats:
        """NaN for a missing value or an unknown level."""

    @abstractmethod
    def value_of(self, typed: Scalar) -> Floats:
        """Encode a value that a change names."""

    @abstractmethod
    def cell(self, value: Floats, rows: Table) -> Scalar | None:
        """A value as people know it. ``rows`` knows any level that they brought."""

    def known_cell(self, value: Floats) -> Scalar:
        """Of a value that a plan may use."""
        cell = self.cell(value, self._data)
        assert cell is not None
        return cell

    def places_in(self, rows: Table, values: Floats) -> Floats:
        """Of values that are encoded as in ``rows``, which knows any level that they brought."""
        return self.places(values)

    def place_of(self, typed: Scalar) -> float:
        return float(self.places(self.value_of(typed)[None])[0])

    def distance(self, typed: Scalar) -> float:
        """A cap, in the units of the places."""
        return Column(self.name, "number").distance(typed)

    @locked_cached_property
    def places_in_data(self) -> Floats:
        return self.places(self._data.values[:, self.positions])

    def known_places(self) -> tuple[Floats, Floats | None]:
        """The data's finite places, and the weights of their rows."""
        is_known = np.isfinite(self.places_in_data)
        return self.places_in_data[is_known], weighted.take(self.weights, is_known)

    @locked_cached_property
    def _mid_ranks(self) -> tuple[Floats, Floats]:
        places, weights = self.known_places()
        if not len(places):
            raise InputError(f"The data has no value of {self.name!r}, so no plan can change it.")
        return weighted.mid_ranks(places, weights)

    def shares(self, places: Floats) -> Floats:
        """The share of the data below each place: by mid-ranks, and straight between them."""
        return np.asarray(np.interp(places, *self._mid_ranks, left=0, right=1))

    def rarities(self, places: Floats) -> Floats:
        """For each place, about the share of the data that lies elsewhere."""
        distinct, counts = weighted.tally(self.places_in_data, self.weights)
        below = np.append(0, counts.cumsum())
        at_place = (
            below[distinct.searchsorted(places, "right")] - below[distinct.searchsorted(places)]
        )
        total = weighted.counts(self.weights, len(self._data)).sum()
        return np.asarray(1 - at_place / (total + 1))


class _OneColumn(Axis):
    def __init__(
        self, data: Table, weights: Floats | None, position: int, feature: Feature
    ) -> None:
        self.column = data.columns[position]
        super().__init__(self.column.name, data, weights, np.array([position]))
        self._feature = feature
        self.may_hold_flags = self.column.may_hold_flags
        self.holds_codes = self.column.kind in ("number", "integer")

    @property
    def _seen(self) -> Floats:
        values = self.column.missing_as_nan(self._data.values[:, self.positions[0]])
        return np.unique(values[np.isfinite(values)])

    @property
    def holds_whole_numbers(self) -> bool:
        return bool(self._data.whole_columns[self.positions[0]])

    def value_of(self, typed: Scalar) -> Floats:
        try:
            value = self.column.literal(self._feature.code_of(typed))
        except EmptyReferenceError as error:
            raise InputError(str(error)) from None
        is_whole = self.holds_whole_numbers and self._feature.step is None
        if (is_whole or self.column.is_whole) and not value.is_integer():
            raise InputError(f"{self.name!r} holds whole numbers, so it cannot be set to {typed}.")
        return np.array([value])

    def cell(self, value: Floats, rows: Table) -> Scalar | None:
        cell = written_cell(rows.columns[self.positions[0]], value[0])
        is_count = self.column.is_numeric and self.holds_whole_numbers
        return int(cell) if is_count and isinstance(cell, float) and cell.is_integer() else cell


class Numbers(_OneColumn):
    """A number, a date or a duration."""

    is_ordered = True

    def __init__(
        self,
        data: Table,
        weights: Floats | None,
        position: int,
        feature: Feature,
        *,
        is_coded: bool,
    ) -> None:
        """``is_coded`` says that the model knows only the numbers that it was fitted on."""
        super().__init__(data, weights, position, feature)
        self.kind = self.column.kind
        self.is_continuous = self.is_graded = not is_coded
        self.has_zero = self.column.kind != "date"
        self.unit = 1.0 if self.column.is_numeric else DAY
        """What a stated cost is for."""

    @locked_cached_property
    def _grid(self) -> Floats:
        known, weights = self.known_places()
        if not self.is_continuous or not len(known):
            return self._seen
        whole = self.holds_whole_numbers
        spacing = spacing_of(self.column, known, weights, self._feature.step, whole=whole)
        return grid_of(self.column, known, weights, spacing)

    @locked_cached_property
    def usual_move(self) -> float:
        """The data's mean distance from its median: what filling in a missing value counts as."""
        known, weights = self.known_places()
        distances = np.abs(known - weighted.median(known, weights))
        return float(weighted.mean(distances, weights)) or self.unit

    def grid(self) -> Floats:
        return self._grid[:, None]

    def places(self, values: Floats) -> Floats:
        return values[:, 0]

    def place_of(self, typed: Scalar) -> float:
        return self.column.literal(self._feature.code_of(typed))

    def distance(self, typed: Scalar) -> float:
        return self.column.distance(typed)


def _origin_of(column: Column) -> int:
    """Whole numbers too long for a float are placed by their distance from the lowest."""
    ruler = column.order_ruler
    lowest = ruler.ascending[0] if ruler is not None and ruler.ascending else 0
    return lowest if isinstance(lowest, int) and abs(lowest) > EXACT_INTEGERS else 0


class Levels(_OneColumn):
    """A category, a flag, or numbers that are all codes with names."""

    def __init__(
        self, data: Table, weights: Floats | None, position: int, feature: Feature
    ) -> None:
        super().__init__(data, weights, position, feature)
        self._stated_order = self._read_order()
        self._origin = _origin_of(self.column)
        is_number = self.column.unit == "number" and not self._origin
        self.has_zero = self._stated_order is None and is_number
        has_own_order = self.column.has_order
        self.is_ordered = has_own_order or self._stated_order is not None
        # Codes that only have names sort, but nothing says that 3 is further from 1 than 2 is.
        is_category = self.column.kind == "category"
        self.is_graded = self._stated_order is not None or (has_own_order and is_category)

    def _read_order(self) -> Floats | None:
        if self._feature.order is None:
            return None
        codes = np.array([self._code_or_nan(level) for level in self._feature.order])
        left_out = [self.column.cell(code) for code in self._seen if code not in codes]
        if left_out:
            raise InputError(f"The order of {self.name!r} leaves out {quoted(left_out)}.")
        return codes

    def _code_or_nan(self, level: Scalar) -> float:
        """An order may name levels that the data lacks."""
        try:
            return float(self.value_of(level)[0])
        except InputError:
            return np.nan

    def grid(self) -> Floats:
        return self._seen[:, None]

    def places(self, values: Floats) -> Floats:
        codes = self.column.missing_as_nan(values[:, 0])
        if self._stated_order is not None:
            matches = codes[:, None] == self._stated_order
            return np.where(matches.any(axis=1), matches.argmax(axis=1), np.nan)
        if self.column.kind == "category":
            codes = np.where(codes < len(self.column.levels), codes, np.nan)
        ruler = self.column.order_ruler
        return codes if ruler is None else self._along(ruler, codes)

    def places_in(self, rows: Table, values: Floats) -> Floats:
        """A number or a date has a place even if it is no level of the data."""
        column = rows.columns[self.positions[0]]
        is_measured = self._stated_order is None and self.column.order_ruler is not None
        if not is_measured or column.ruler is None:
            return self.places(values)
        return self._along(column.ruler, column.missing_as_nan(values[:, 0]))

    def _along(self, ruler: Ruler, codes: Floats) -> Floats:
        measures = np.append(
            np.array([each - self._origin for each in ruler.ascending], dtype=float), np.nan
        )
        return np.asarray(measures[np.nan_to_num(ruler.ranks(codes), nan=-1).astype(np.int64)])

    def place_of(self, typed: Scalar) -> float:
        if self._stated_order is None and self.column.order_ruler is not None:
            measure = self.column.order_ruler.measure(self._feature.code_of(typed))
            return float(measure - self._origin)
        return super().place_of(typed)

    def distance(self, typed: Scalar) -> float:
        if self._stated_order is None and self.column.order_ruler is not None:
            return float(self.column.order_ruler.distance(typed))
        return super().distance(typed)


class Flags(Axis):
    """A one-hot group. Its levels are called by their columns, less the group's own name."""

    is_ordered = False
    is_graded = False

    def __init__(self, name: str, data: Table, weights: Floats | None, players: Players) -> None:
        group = players.one_hot[name]
        super().__init__(name, data, weights, group.positions)
        self._group = group
        self.columns = [data.names[j] for j in group.positions]
        self._levels = players.levels_of(name)

    def grid(self) -> Floats:
        levels = np.eye(len(self.columns) + self._group.may_be_off, len(self.columns))
        return levels[np.isin(self.places(levels), self.places_in_data)]

    def places(self, values: Floats) -> Floats:
        level = np.where(values.any(axis=1), values.argmax(axis=1), len(self.columns))
        return np.where(self._group.is_level(values), level, np.nan)

    def value_of(self, typed: Scalar) -> Floats:
        flags = np.zeros(len(self.columns))
        for names in (self.columns, self._levels):
            if str(typed) in names:
                flags[names.index(str(typed))] = 1
                return flags
        if self._group.may_be_off and typed in (0, NO_FLAG):
            return flags
        raise unknown(f"{self.name!r} value", typed, self._levels)

    def cell(self, value: Floats, rows: Table) -> Scalar | None:
        if not self._group.is_level(value):
            return None
        return self._levels[int(value.argmax())] if value.any() else NO_FLAG

    def flipped(self, row: Floats, flags: Floats) -> dict[str, Scalar | None]:
        """The columns in which ``flags`` differ from a whole row, with their new values."""
        return {
            self._data.names[j]: written_cell(self._data.columns[j], flag)
            for j, flag in zip(self.positions.tolist(), flags.tolist(), strict=True)
            if row[j] != flag
        }


class OneFlag(Flags):
    """A one-hot group, as a change of one of its columns sees it: that is either off or on."""

    is_ordered = True

    def __init__(
        self, name: str, data: Table, weights: Floats | None, players: Players, position: int
    ) -> None:
        super().__init__(name, data, weights, players)
        self._whole = Flags(name, data, weights, players)
        self._index = self.positions.tolist().index(position)

    def grid(self) -> Floats:
        return self._whole.grid()

    def places(self, values: Floats) -> Floats:
        return values[:, self._index]


def axis_of(
    data: Table,
    weights: Floats | None,
    position: int,
    feature: Feature,
    is_coded: Callable[[int], bool],
) -> Axis:
    if holds_levels(data.columns[position], feature, data.values[:, position]):
        return Levels(data, weights, position, feature)
    return Numbers(data, weights, position, feature, is_coded=is_coded(position))
