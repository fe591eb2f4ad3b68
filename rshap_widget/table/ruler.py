"""Where the levels of a category of numbers or dates lie, exactly.

Such a column is held as codes: by the user's choice, or because floats cannot tell its values
apart. A level's *measure* is a Python number (nanoseconds for dates and durations, the ordinal
for a period), and its *rank* is its index among the sorted measures. Floats hold ranks exactly,
so rows are compared by rank.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from pandas.api import types

from rshap_widget.arrays import Floats
from rshap_widget.errors import InputError
from rshap_widget.question.frozen import Scalar
from rshap_widget.table import weighted

Exact: TypeAlias = int | float | Fraction
Unit: TypeAlias = Literal["number", "date", "duration", "period"]

# 0.8 - 0.7 is a little over 0.1 in floating point, and still within 0.1 for people.
ROUNDING = 4 * float(np.finfo(float).eps)
SINGLE_ROUNDING = float(np.finfo(np.float32).eps)
_NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
_NANOSECONDS_A_DAY = 86_400 * 10**9
_UNITS: dict[str, Unit] = {
    "integer": "number",
    "floating": "number",
    "mixed-integer-float": "number",
    "decimal": "number",
    "date": "date",
    "datetime": "date",
    "datetime64": "date",
    "timedelta": "duration",
    "timedelta64": "duration",
    "period": "period",
}


def unit_of(levels: pd.Index) -> Unit | None:
    """What the levels measure, if anything."""
    return _UNITS.get(types.infer_dtype(levels)) if len(levels) else None


def _nanoseconds(time: Any) -> int:
    """Of a Timestamp or a Timedelta, also past the year 2262, where ``value`` overflows."""
    return int(time.asm8.view(np.int64)) * _NANOSECONDS[time.unit]


def _number(value: Any) -> Exact:
    if isinstance(value, int | np.integer):
        return int(value)
    if isinstance(value, str) and value.strip().lstrip("+-").isdecimal():
        return int(value)
    return float(value)


class Ruler:
    def __init__(self, name: str, unit: Unit, levels: Sequence[Any], *, single: bool) -> None:
        """``single`` says that the levels are float32."""
        self._name = name
        self._unit = unit
        self._single = single
        self._example = levels[0]
        self._measures = [self._measure_or_none(level) for level in levels]
        codes = {measure: code for code, measure in enumerate(self._measures)}
        self.ascending: list[Exact] = sorted(each for each in codes if each is not None)
        self._codes = np.array([codes[measure] for measure in self.ascending], dtype=float)
        ranks: dict[Exact | None, int] = {each: rank for rank, each in enumerate(self.ascending)}
        self._ranks = np.array([ranks.get(each, np.nan) for each in self._measures], dtype=float)

    def _measure_or_none(self, level: Any) -> Exact | None:
        try:
            return self.measure(level)
        except InputError:  # A missing value, or a word that an explained row brought.
            return None

    def measure(self, value: Any) -> Exact:
        """Of a level, or of any other value of its kind."""
        try:
            measure = self._read(value)
        except (TypeError, ValueError, AttributeError):
            measure = math.nan
        if isinstance(measure, float) and math.isnan(measure):
            raise InputError(f"Column {self._name!r} holds {self._unit}s, and {value!r} is none.")
        return measure

    def _read(self, value: Any) -> Exact:
        if self._unit == "number":
            return float(np.float32(value)) if self._single else _number(value)
        if self._unit == "period":
            return int(pd.Period(value, self._example.freq).asfreq(self._example.freq).ordinal)
        if isinstance(value, int | float) or pd.isna(value):
            return math.nan
        if self._unit == "duration":
            return _nanoseconds(pd.Timedelta(value))
        if isinstance(value, str):
            value = pd.to_datetime(value, format="ISO8601")
        instant = pd.Timestamp(value)
        zone = getattr(self._example, "tzinfo", None)
        if instant.tz is None and zone is not None:
            instant = instant.tz_localize(zone)
        return _nanoseconds(instant)

    def distance(self, width: Scalar) -> Exact:
        """A width or a cap. A bare number counts days for dates, and periods for periods."""
        size: Exact
        try:
            if self._unit in ("number", "period"):
                size = _number(width)
            elif isinstance(width, str):
                size = _nanoseconds(pd.Timedelta(width))
            else:
                size = round(Fraction(str(width)) * _NANOSECONDS_A_DAY)
        except (ValueError, AttributeError):
            size = math.nan
        if not size >= 0:
            raise InputError(f"{width!r} is not a distance in {self._name!r}.")
        return size

    def ranks(self, codes: Floats) -> Floats:
        """NaN for a missing value."""
        known = ~np.isnan(codes)
        return np.where(known, self._ranks[np.where(known, codes, 0).astype(np.int64)], np.nan)

    def codes(self, ranks: Floats) -> Floats:
        known = ~np.isnan(ranks)
        return np.where(known, self._codes[np.where(known, ranks, 0).astype(np.int64)], np.nan)

    def rank_of(self, measure: Exact | None) -> float:
        """A measure that is no level lies halfway between the ranks of its neighbours."""
        if measure is None:
            return math.nan
        below = bisect_left(self.ascending, measure)
        is_level = below < len(self.ascending) and self.ascending[below] == measure
        return below if is_level else below - 0.5

    def window(self, codes: Floats, width: Exact, onto: "Ruler") -> tuple[Floats, Floats]:
        """The lowest and highest rank on ``onto`` within ``width`` of each of these levels."""
        distinct, indices = np.unique(self.ranks(codes), return_inverse=True)
        ends = np.full((2, len(distinct)), np.nan)
        for i in np.flatnonzero(~np.isnan(distinct)):
            low, high = self._around(self.ascending[int(distinct[i])], width)
            ends[:, i] = bisect_left(onto.ascending, low), bisect_right(onto.ascending, high) - 1
        lows, highs = ends[:, indices.reshape(codes.shape)]
        return lows, highs

    def _around(self, centre: Exact, width: Exact) -> tuple[Exact, Exact]:
        if not isinstance(centre, float):
            return centre - Fraction(width), centre + Fraction(width)
        if math.isinf(centre):
            return centre, centre
        rounding = SINGLE_ROUNDING if self._single else ROUNDING
        reach = width + rounding * (abs(centre) + width)
        return centre - reach, centre + reach

    def quantile(self, codes: Floats, q: float, weights: Floats | None) -> Exact | None:
        """Interpolated between two rows, as NumPy does it."""
        places, ranks = weighted.quantile_line(self.ranks(codes), weights)
        if not len(ranks):
            return None
        place = Fraction(str(q)) * Fraction(places[-1])
        before = bisect_right(places, place, key=Fraction) - 1
        start = Fraction(places[before])
        low = self.ascending[int(ranks[before])]
        if place == start or math.isinf(low):
            return low
        high = self.ascending[int(ranks[before + 1])]
        return low + (high - low) * ((place - start) / (Fraction(places[before + 1]) - start))
