"""One column's kind, and its values as floats with NaN for a missing value.

Numbers are themselves, flags 0 and 1, dates and durations microseconds, categories codes.
"""

import math
import sys
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from pandas.api import types

from rshap_widget.arrays import Floats, Mask
from rshap_widget.errors import EmptyReferenceError, InputError, Worded, unknown
from rshap_widget.question.frozen import Scalar, scalar
from rshap_widget.table.missing import marker_text, restored
from rshap_widget.table.ruler import Ruler, Unit, unit_of
from rshap_widget.wording import length_of_time, number

Kind: TypeAlias = Literal["number", "integer", "boolean", "date", "duration", "category"]

DAY = 86_400e6
EXACT_INTEGERS = 2**53
_MICROSECOND = pd.Timedelta(1, "us")
_FLAGS = {"true": 1.0, "false": 0.0}
_OBJECT_KINDS: dict[str, Kind] = {
    "floating": "number",
    "mixed-integer-float": "number",
    "decimal": "number",
    "integer": "integer",
    "date": "date",
}


def _dense(series: pd.Series) -> pd.Series:
    return series.sparse.to_dense() if isinstance(series.dtype, pd.SparseDtype) else series


def _numpy_times(series: pd.Series) -> pd.Series:
    """Arrow's dates and durations as NumPy's, for which pandas has all of its methods."""
    if not isinstance(series.dtype, pd.ArrowDtype) or series.dtype.kind not in "Mm":
        return series
    arrow = sys.modules["pyarrow"].array(series)
    return arrow.to_pandas(date_as_object=False)


def _kind(series: pd.Series) -> Kind:
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return "category"
    if types.is_object_dtype(dtype):
        kind = _OBJECT_KINDS.get(types.infer_dtype(series), "category")
    elif dtype.kind in "Mm":
        # Floats cannot hold nanoseconds since 1970, but codes can.
        times = _numpy_times(series).dt
        fine = times.nanosecond if dtype.kind == "M" else times.nanoseconds
        if (fine > 0).any():
            return "category"
        return "date" if dtype.kind == "M" else "duration"
    else:
        kinds: dict[str, Kind] = {"b": "boolean", "i": "integer", "u": "integer", "f": "number"}
        kind = kinds.get(dtype.kind, "category")
    if kind == "integer" and series.notna().any():
        present = series.dropna()
        if max(-int(present.min()), int(present.max())) > EXACT_INTEGERS:
            return "category"
    return kind


def _index(*cells: Any) -> pd.Index:
    """Each cell keeps its type. ``Index.append`` would infer a common one."""
    return pd.Index(list(cells), dtype=object, tupleize_cols=False)


def _levels(series: pd.Series) -> pd.Index:
    if isinstance(series.dtype, pd.CategoricalDtype):
        return series.dtype.categories.astype(object)
    try:
        distinct = list(series.dropna().unique())
    except TypeError:
        raise InputError(f"Column {series.name!r} holds lists or dicts, not values.") from None
    try:
        distinct.sort()
    except TypeError:
        distinct.sort(key=repr)
    return _index(*distinct)


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: Kind
    dtype: Any = field(default_factory=lambda: np.dtype(float))
    levels: pd.Index = field(default_factory=_index)
    # An object column's own markers. Encoders tell None from NaN, so a second one is a level.
    missing_markers: tuple[Any, ...] = (np.nan,)
    example: Any = None
    unit: Unit | None = None
    """For a category of numbers or dates, which of them it holds."""
    sparse: pd.SparseDtype | None = None
    """The dtype that a sparse column came in. ``dtype`` is that of its values."""

    @classmethod
    def of(cls, name: str, series: pd.Series) -> "Column":
        sparse = series.dtype if isinstance(series.dtype, pd.SparseDtype) else None
        series = _dense(series)
        column = cls(name, _kind(series), series.dtype, sparse=sparse)
        if types.is_object_dtype(series.dtype):
            markers = {type(cell): cell for cell in series[series.isna()]}
            if markers:
                column = replace(column, missing_markers=tuple(markers.values()))
            column = replace(column, example=next(iter(series.dropna()), None))
        if column.kind == "category":
            levels = _levels(series)
            column = replace(
                column, levels=_index(*levels, *column.missing_markers[1:]), unit=unit_of(levels)
            )
        return column

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("number", "integer", "boolean")

    @property
    def is_ordered(self) -> bool:
        """Whether the encoded values themselves are in order."""
        if self.kind != "category" or isinstance(self.dtype, pd.IntervalDtype):
            return True
        return bool(getattr(self.dtype, "ordered", False))

    @cached_property
    def ruler(self) -> Ruler | None:
        """For a category of numbers or dates, where its levels lie."""
        if self.unit is None:
            return None
        single = getattr(self.dtype, "categories", self.levels).dtype == np.float32
        return Ruler(self.name, self.unit, self.levels.tolist(), single=single)

    @cached_property
    def order_ruler(self) -> Ruler | None:
        """The ruler, unless the category declares another order than that of its values."""
        if self.unit and self.is_ordered and not self.dtype.categories.is_monotonic_increasing:
            return None
        return self.ruler

    @property
    def has_order(self) -> bool:
        return self.is_ordered or self.unit is not None

    def in_order(self, values: Floats) -> Floats:
        """Encoded values as numbers that sort as the column does, with NaN where missing."""
        if self.order_ruler is None:
            return self.missing_as_nan(values)
        return self.order_ruler.ranks(values)

    def literal_in_order(self, value: Scalar) -> float:
        """Where a typed value lies among ``in_order``'s numbers. It need not be in the data."""
        if self.order_ruler is None:
            return self.literal(value)
        return self.order_ruler.rank_of(self.order_ruler.measure(value))

    @property
    def may_hold_flags(self) -> bool:
        """Whether an encoded 0 and 1 stand for off and on."""
        return self.is_numeric or (len(self.levels) == 2 and self.levels.tolist() == [0, 1])

    @property
    def is_whole(self) -> bool:
        return self.kind != "number"

    @property
    def is_single(self) -> bool:
        """Whether it holds float32, in NumPy's dtype or in one that allows a missing value."""
        return bool(getattr(self.dtype, "numpy_dtype", self.dtype) == np.float32)

    @cached_property
    def _float_type(self) -> Any:
        return getattr(self.dtype, "numpy_dtype", self.dtype) if self.dtype.kind == "f" else float

    @cached_property
    def _codes(self) -> dict[Any, int]:
        return {level: code for code, level in enumerate(self.levels)}

    @cached_property
    def _codes_by_text(self) -> dict[str, int]:
        return {str(scalar(k)): code for k, code in self._codes.items() if pd.isna(k) is not True}

    def _code(self, value: Any) -> int:
        """A level's code, or -1. A level typed as text, or read back from JSON, is that level."""
        code = self._codes.get(value)
        return self._codes_by_text.get(str(scalar(value)), -1) if code is None else code

    def encode(self, series: pd.Series) -> tuple["Column", Floats]:
        """Encode values. The column comes back with any new categories added at the end."""
        series = _dense(series)
        if self.kind == "category":
            return self._encode_levels(series)
        try:
            return self, self._encode_measures(_numpy_times(series))
        except (TypeError, ValueError) as error:
            holds = "numbers" if self.is_numeric else f"{self.kind}s"
            cause = str(error).split(" at position")[0].split(". You might")[0]
            message = f"Column {self.name!r} holds {holds}: {cause}."
            if self.is_numeric:
                message = Worded(message, f"Column {self.name!r} holds numbers, and not text.")
            raise InputError(message) from None

    def _encode_levels(self, series: pd.Series) -> tuple["Column", Floats]:
        if len(self.missing_markers) > 1:
            series = pd.Series([restored(cell) for cell in series], dtype=object)
        indices, distinct = series.array.factorize()
        codes = np.array([*map(self._code, distinct), np.nan], dtype=float)
        new = np.flatnonzero(codes == -1)
        column = self
        if len(new):
            codes[new] = len(self.levels) + np.arange(len(new))
            column = replace(self, levels=_index(*self.levels, *(distinct[i] for i in new)))
        values: Floats = codes[indices]
        for marker in self.missing_markers[1:]:
            code = next(i for i, level in enumerate(self.levels) if type(level) is type(marker))
            values[[type(cell) is type(marker) for cell in series]] = code
        return column, values

    def _encode_measures(self, series: pd.Series) -> Floats:
        if self.kind == "date":
            series = self._instants(series) - pd.Timestamp(0).as_unit("us")
        if not self.is_numeric:
            spans = pd.to_timedelta(series).dt.as_unit("us").to_numpy()
            return np.where(np.isnat(spans), np.nan, spans.view(np.int64))
        if series.dtype.kind not in "biuf":
            cells = series.astype(object).where(series.notna(), np.nan)
            if self.kind == "boolean":
                cells = cells.map(lambda cell: _FLAGS.get(str(cell).lower(), cell))
            series = pd.to_numeric(cells)
        return self.rounded(series.to_numpy(dtype=float, na_value=np.nan), to_whole=False)

    @property
    def _zone(self) -> Any:
        return getattr(getattr(self.dtype, "pyarrow_dtype", self.dtype), "tz", None)

    def _instants(self, series: pd.Series) -> pd.Series:
        """Dates without a zone: UTC where the column has one."""
        if series.dtype.kind != "M":
            if types.is_numeric_dtype(series.dtype) and series.notna().any():
                raise ValueError("a bare number is no date")
            try:
                zoned = (
                    series.astype(str).str.contains(r":\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)$").any()
                )
                series = pd.to_datetime(series, format="ISO8601", utc=bool(zoned))
            except ValueError:
                raise ValueError("write them as year-month-day, such as 2024-03-31") from None
        if series.dt.tz is None and self._zone is not None:
            series = series.dt.tz_localize(self._zone)
        if series.dt.tz is not None:
            series = series.dt.tz_convert(None)
        return series.dt.as_unit("us")

    def rounded(self, values: Floats, *, to_whole: bool = True) -> Floats:
        """The nearest values that the dtype holds."""
        if self.is_whole:
            return np.rint(values) if to_whole else values
        with np.errstate(over="ignore"):
            return values.astype(self._float_type, copy=False).astype(float, copy=False)

    def decode(self, values: Floats) -> Any:
        """A new array in the original dtype, or of floats where that cannot hold the values."""
        cells = self._decode_dense(values)
        if self.sparse is None:
            return cells
        return pd.arrays.SparseArray(cells, fill_value=self.sparse.fill_value, dtype=cells.dtype)

    def _decode_dense(self, values: Floats) -> Any:
        if self.kind == "category":
            return self._decode_levels(np.where(np.isnan(values), -1, values).astype(np.int64))
        if not self.is_numeric:
            return self._decode_times(values)
        if self.dtype.kind == "O":
            return pd.Series([self._as_object(value) for value in values.tolist()], dtype=object)
        native = isinstance(self.dtype, np.dtype)
        present = values if native else values[~np.isnan(values)]
        with np.errstate(invalid="ignore", over="ignore"):
            cast = present.astype(getattr(self.dtype, "numpy_dtype", self.dtype))
        if self.is_whole and not np.array_equal(cast, present):
            return values.copy()
        return cast if native else pd.array(values, dtype="Float64").astype(self.dtype)

    def _as_object(self, value: float) -> Any:
        """A number as a column of Python objects held it."""
        if np.isnan(value):
            return self.missing_markers[0]
        if self.is_whole:
            return int(value)
        return Decimal(repr(value)) if type(self.example) is Decimal else value

    def _decode_levels(self, codes: Any) -> Any:
        if isinstance(self.dtype, pd.CategoricalDtype):
            dtype = self.dtype
            if codes.max(initial=-1) >= len(dtype.categories):
                dtype = pd.CategoricalDtype(list(self.levels), dtype.ordered)
            return pd.Categorical.from_codes(codes, dtype=dtype)
        if types.is_object_dtype(self.dtype):
            cells = np.append(self.levels.to_numpy(dtype=object), np.nan)
            cells[-1] = self.missing_markers[0]
            return pd.Series(cells[codes], dtype=object)
        return self._typed_levels.take(codes, allow_fill=True)

    @cached_property
    def _typed_levels(self) -> Any:
        return pd.array(list(self.levels), dtype=self.dtype)

    def _decode_times(self, values: Floats) -> Any:
        ticks = np.where(np.isnan(values), np.iinfo(np.int64).min, np.rint(values)).astype(np.int64)
        times = pd.Series(ticks.view("M8[us]" if self.kind == "date" else "m8[us]"))
        if type(self.example) is date:
            return times.dt.date.astype(object).where(times.notna(), self.missing_markers[0])
        if self._zone is not None:
            times = times.dt.tz_localize("UTC").dt.tz_convert(self._zone)
        if isinstance(self.dtype, pd.ArrowDtype):
            # Arrow refuses to drop the part of a second that its unit cannot hold.
            times = times.dt.as_unit(getattr(self.dtype.pyarrow_dtype, "unit", "s"))
        return times.astype(self.dtype)

    def is_missing(self, values: Floats) -> Mask:
        missing: Mask = np.isnan(values)
        if len(self.missing_markers) > 1:
            missing |= np.isin(values, np.flatnonzero(self.levels.isna()))
        return missing

    def missing_as_nan(self, values: Floats) -> Floats:
        """The values, with NaN for every marker of a missing value."""
        return (
            np.where(self.is_missing(values), np.nan, values)
            if len(self.missing_markers) > 1
            else values
        )

    def literal(self, value: Scalar) -> float:
        """Encode a value typed in a question."""
        if self.kind == "category":
            code = self._code(value)
            if code < 0:
                raise EmptyReferenceError(str(unknown(f"{self.name!r} value", value, self.levels)))
            return float(code)
        if self.kind == "integer" and isinstance(value, int) and abs(value) == EXACT_INTEGERS + 1:
            # The nearest float is a value that the column may hold, so round away from it.
            value += 1 if value > 0 else -1
        if self.is_numeric and not isinstance(value, str):
            return float(self.rounded(np.array([float(value)]), to_whole=False)[0])
        _, values = self.encode(pd.Series([value]))
        encoded = float(values[0])
        if self.is_numeric or np.isnan(encoded):
            return encoded
        if self.kind == "date":
            finer = pd.Timestamp(value).nanosecond
        else:
            finer = pd.Timedelta(value).nanoseconds
        # Any time between two microseconds compares as their middle does.
        return encoded + 0.5 if finer else encoded

    def members(self, values: tuple[Scalar, ...]) -> list[float]:
        """Encode a list. It may name categories that the data lacks, but not misspell any."""
        if self.kind == "category" and any(self._code(value) >= 0 for value in values):
            spelt = {text.casefold().strip() for text in self._codes_by_text}
            values = tuple(
                v for v in values if self._code(v) >= 0 or str(v).casefold().strip() in spelt
            )
        return [self.literal(value) for value in values]

    def distance(self, width: Scalar) -> float:
        """Encode a width or a cap. For dates a bare number counts days."""
        try:
            if self.kind in ("date", "duration"):
                span = pd.Timedelta(width) if isinstance(width, str) else pd.Timedelta(days=width)
                size = float(span / _MICROSECOND)
            else:
                size = float(width)
        except ValueError:
            size = np.nan
        if not size >= 0:
            raise InputError(f"{width!r} is not a distance in {self.name!r}.")
        return size

    def plain(self, value: float) -> Scalar | None:
        """One value as JSON holds it, such that the model gets it back as it was."""
        if self.kind == "category" and len(self.missing_markers) > 1:
            cell = self.missing_markers[0] if np.isnan(value) else self.levels[int(value)]
            if pd.isna(cell) is True:
                return marker_text(cell)
        return self.cell(value)

    def cell(self, value: float) -> Scalar | None:
        """One value as JSON holds it, with None for every marker of a missing value."""
        if math.isnan(value):
            return None
        if self.kind == "number":
            return float(value) if math.isfinite(value) else str(value)
        if self.kind == "category":
            cell = self.levels[int(value)]
        elif self.is_numeric and not float(value).is_integer():
            cell = value
        elif self.is_numeric:
            cell = bool(value) if self.kind == "boolean" else int(value)
        else:
            cell = self._decode_times(np.array([value]))[0]
        return None if pd.isna(cell) is True else scalar(cell)

    def show(self, value: float) -> str:
        """One value as people read it."""
        cell = self.cell(value)
        if cell is None:
            return "missing"
        if "duration" in (self.kind, self.unit):
            return length_of_time(cell)
        if isinstance(cell, bool | str) or self.kind == "category":
            return str(cell)
        return number(cell, 4)
