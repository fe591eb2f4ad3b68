"""One column's kind, and its values as floats with NaN for a gap.

Numbers are themselves, flags 0 and 1, dates and durations microseconds, categories codes.
"""

from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from pandas.api import types

from rshap_widget.arrays import Floats, Mask
from rshap_widget.errors import EmptyReferenceError, InputError, unknown
from rshap_widget.question.frozen import Scalar, scalar
from rshap_widget.wording import number

Kind: TypeAlias = Literal["number", "integer", "boolean", "date", "duration", "category"]

DAY = 86_400e6
_EXACT_INTEGERS = 2**53
_MICROSECOND = pd.Timedelta(1, "us")
_FLAGS = {"true": 1.0, "false": 0.0}
_OBJECT_KINDS: dict[str, Kind] = {
    "floating": "number",
    "mixed-integer-float": "number",
    "decimal": "number",
    "integer": "integer",
    "date": "date",
}


def _kind(series: pd.Series) -> Kind:
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return "category"
    if types.is_object_dtype(dtype):
        kind = _OBJECT_KINDS.get(types.infer_dtype(series), "category")
    elif dtype.kind in "Mm":
        # Floats cannot hold nanoseconds since 1970, but codes can.
        fine = series.dt.nanosecond if dtype.kind == "M" else series.dt.nanoseconds
        return "category" if (fine > 0).any() else "date" if dtype.kind == "M" else "duration"
    else:
        kinds: dict[str, Kind] = {"b": "boolean", "i": "integer", "u": "integer", "f": "number"}
        kind = kinds.get(dtype.kind, "category")
    if kind == "integer" and series.notna().any():
        present = series.dropna()
        if max(-int(present.min()), int(present.max())) > _EXACT_INTEGERS:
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
    # An object column's own gap markers. Encoders tell None from NaN, so a second is a level.
    gaps: tuple[Any, ...] = (np.nan,)
    example: Any = None

    @classmethod
    def of(cls, name: str, series: pd.Series) -> "Column":
        column = cls(name, _kind(series), series.dtype)
        if types.is_object_dtype(series.dtype):
            gaps = tuple({type(gap): gap for gap in series[series.isna()]}.values()) or (np.nan,)
            column = replace(column, gaps=gaps, example=next(iter(series.dropna()), None))
        if column.kind == "category":
            column = replace(column, levels=_index(*_levels(series), *column.gaps[1:]))
        return column

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("number", "integer", "boolean")

    @property
    def is_ordered(self) -> bool:
        return self.kind != "category" or bool(getattr(self.dtype, "ordered", False))

    @property
    def is_whole(self) -> bool:
        return self.kind != "number"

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
        if self.kind == "category":
            return self._encode_levels(series)
        try:
            return self, self._encode_measures(series)
        except (TypeError, ValueError) as error:
            holds = "numbers" if self.is_numeric else f"{self.kind}s"
            cause = str(error).split(" at position")[0].split(". You might")[0]
            raise InputError(f"Column {self.name!r} holds {holds}: {cause}.") from None

    def _encode_levels(self, series: pd.Series) -> tuple["Column", Floats]:
        places, distinct = series.array.factorize()
        codes = np.array([*map(self._code, distinct), np.nan], dtype=float)
        new, column = np.flatnonzero(codes == -1), self
        if len(new):
            codes[new] = len(self.levels) + np.arange(len(new))
            column = replace(self, levels=_index(*self.levels, *(distinct[i] for i in new)))
        values: Floats = codes[places]
        for gap in self.gaps[1:]:
            code = next(i for i, level in enumerate(self.levels) if type(level) is type(gap))
            values[[type(cell) is type(gap) for cell in series]] = code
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
        zone = getattr(self.dtype, "tz", None)
        if series.dt.tz is None and zone is not None:
            series = series.dt.tz_localize(zone)
        return (series if series.dt.tz is None else series.dt.tz_convert(None)).dt.as_unit("us")

    def rounded(self, values: Floats, *, to_whole: bool = True) -> Floats:
        """The nearest values that the dtype holds."""
        if self.is_whole:
            return np.rint(values) if to_whole else values
        with np.errstate(over="ignore"):
            return values.astype(self._float_type, copy=False).astype(float, copy=False)

    def decode(self, values: Floats) -> Any:
        """A new array in the original dtype, or of floats where that cannot hold the values."""
        if self.kind == "category":
            return self._decode_levels(np.where(np.isnan(values), -1, values).astype(np.int64))
        if not self.is_numeric:
            return self._decode_times(values)
        if self.dtype.kind == "O":
            make = int if self.is_whole else Decimal if type(self.example) is Decimal else float
            cells = [self.gaps[0] if np.isnan(v) else make(repr(v) if make is Decimal else v)
                     for v in values.tolist()]  # fmt: skip
            return pd.Series(cells, dtype=object)
        native = isinstance(self.dtype, np.dtype)
        present = values if native else values[~np.isnan(values)]
        with np.errstate(invalid="ignore", over="ignore"):
            cast = present.astype(getattr(self.dtype, "numpy_dtype", self.dtype))
        if self.is_whole and not np.array_equal(cast, present):
            return values.copy()
        return cast if native else pd.array(values, dtype="Float64").astype(self.dtype)

    def _decode_levels(self, codes: Any) -> Any:
        if isinstance(self.dtype, pd.CategoricalDtype):
            dtype = self.dtype
            if codes.max(initial=-1) >= len(dtype.categories):
                dtype = pd.CategoricalDtype(list(self.levels), dtype.ordered)
            return pd.Categorical.from_codes(codes, dtype=dtype)
        if types.is_object_dtype(self.dtype):
            cells = np.append(self.levels.to_numpy(dtype=object), np.nan)
            cells[-1] = self.gaps[0]
            return pd.Series(cells[codes], dtype=object)
        return self._typed_levels.take(codes, allow_fill=True)

    @cached_property
    def _typed_levels(self) -> Any:
        return pd.array(list(self.levels), dtype=self.dtype)

    def _decode_times(self, values: Floats) -> Any:
        ticks = np.where(np.isnan(values), np.iinfo(np.int64).min, np.rint(values)).astype(np.int64)
        times = pd.Series(ticks.view("M8[us]" if self.kind == "date" else "m8[us]"))
        if type(self.example) is date:
            return times.dt.date.astype(object).where(times.notna(), self.gaps[0])
        if (zone := getattr(self.dtype, "tz", None)) is not None:
            times = times.dt.tz_localize("UTC").dt.tz_convert(zone)
        return times.astype(self.dtype)

    def is_gap(self, values: Floats) -> Mask:
        gaps: Mask = np.isnan(values)
        if len(self.gaps) > 1:
            gaps |= np.isin(values, np.flatnonzero(self.levels.isna()))
        return gaps

    def literal(self, value: Scalar) -> float:
        """Encode a value typed in a question."""
        if self.kind == "category":
            if (code := self._code(value)) < 0:
                raise EmptyReferenceError(str(unknown(f"{self.name!r} value", value, self.levels)))
            return float(code)
        if self.is_numeric and not isinstance(value, str):
            return float(self.rounded(np.array([float(value)]), to_whole=False)[0])
        return float(self.encode(pd.Series([value]))[1][0])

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
        """One value as JSON holds it."""
        if np.isnan(value):
            return None
        if self.kind == "number":
            return float(value) if np.isfinite(value) else str(value)
        if self.kind == "category":
            cell = self.levels[int(value)]
        elif self.is_numeric and not float(value).is_integer():
            cell = value
        elif self.is_numeric:
            cell = bool(value) if self.kind == "boolean" else int(value)
        else:
            cell = self.decode(np.array([value]))[0]
        return None if pd.isna(cell) is True else scalar(cell)

    def show(self, value: float) -> str:
        """One value as people read it."""
        cell = self.plain(value)
        if isinstance(cell, bool | str) or self.kind == "category":
            return "missing" if cell is None else str(cell)
        return "missing" if cell is None else number(cell, 4)
