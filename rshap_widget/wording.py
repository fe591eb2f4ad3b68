"""How numbers and lists are written for people."""

import math
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rshap_widget.arrays import Ints, Mask

CALENDAR_YEAR = "calendar year"
"""The unit of a column of years, which are written bare: 2003."""

_MOST_DIGITS_TYPED = 10
_PLURAL_UNITS = frozenset(
    {"seconds", "minutes", "hours", "days", "nights", "weeks", "months", "quarters", "years"}
    | {"metres", "meters", "kilometres", "kilometers", "miles", "grams", "litres", "liters"}
    | {"dollars", "euros", "pounds", "cents", "degrees", "points", "times", "units", "items"}
    | {"rooms", "bedrooms", "visits", "payments", "loans", "accounts", "cards", "claims"}
)
_SINGULARS = {unit: unit.removesuffix("s") for unit in _PLURAL_UNITS} | {
    "children": "child",
    "feet": "foot",
    "inches": "inch",
    "people": "person",
}


def number(value: float, digits: int = 3, *, signed: bool = False) -> str:
    """Write ``digits`` significant digits, or every digit before the point if that is more."""
    if math.isnan(value):
        return "n/a"
    sign = "+" if signed and value > 0 else ""
    if value == 0:
        return "0"
    if not 1e-5 <= abs(value) < 1e15:
        return f"{sign}{value:.{digits}g}"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(value))))
    text = f"{value:,.{decimals}f}"
    if decimals:
        text = text.rstrip("0").rstrip(".")
    return sign + text


def every_digit(value: float) -> str:
    """A number that reads back as itself: no exponent, and no rounding."""
    if 1e-4 <= abs(value) < 1e16 and not isinstance(value, bool):
        return f"{value:,}".removesuffix(".0")  # In this range Python writes no exponent.
    text = np.format_float_positional(value, trim="-") if isinstance(value, float) else str(value)
    whole, point, fraction = text.lstrip("-").partition(".")
    sign = "-" if value < 0 else ""
    return f"{sign}{int(whole):,}{point}{fraction}"


def digits_to_tell_apart(value: float, others: Sequence[float]) -> int:
    """How many digits, from 3 up, keep ``value`` from reading as any other that it is not."""
    different = [other for other in others if other != value]
    for digits in range(3, 16):
        if all(number(value, digits) != number(other, digits) for other in different):
            return digits
    return 3


def rounded(value: float, digits: int) -> float:
    """The number that is read where ``number`` writes this one."""
    return float(number(value, digits).replace(",", ""))


def digits_of_points(score: float, cut_offs: Sequence[float]) -> int:
    """Those of whole points, or as many more as keep a score on its side of each cut-off."""
    sides = [np.sign(score - cut_off) for cut_off in cut_offs]
    for digits in range(2, 17):
        if [np.sign(rounded(score, digits) - cut_off) for cut_off in cut_offs] == sides:
            return digits
    return 17


def digits_beside(prediction: float, others: Sequence[float], *, in_points: bool) -> int:
    """How many digits show on which side of each of the others a prediction lies."""
    if in_points:
        return digits_of_points(prediction, others)
    return digits_to_tell_apart(prediction, others)


def beside(prediction: float, cut_offs: Sequence[float], *, in_points: bool = False) -> str:
    """A prediction, with digits enough to show on which side of each cut-off it lies."""
    figure = number(prediction, digits_beside(prediction, cut_offs, in_points=in_points))
    return with_unit(figure, "points" if in_points else None)


def readable(value: float, others: Sequence[object]) -> float:
    """A value that nobody rounded is cut short, so long as it still differs from the others."""
    if not isinstance(value, float) or float(f"{value:.{_MOST_DIGITS_TYPED}g}") == value:
        return value
    numbers = [each for each in others if isinstance(each, int | float)]
    return rounded(value, max(4, digits_to_tell_apart(value, numbers)))


def percent(share: float) -> str:
    """Write a share so that only certainty reads as 0% or 100%."""
    if 0 < share < 0.005:
        return "under 1%"
    if 0.995 <= share < 1:
        return "over 99%"
    return f"{share:.0%}"


def length_of_time(span: Any) -> str:
    """Such as "30 days" or "1 day 06:00:00", which pandas reads back."""
    span = pd.Timedelta(span)
    text = str(span).removesuffix(" 00:00:00").removesuffix(" +00:00:00")
    return text.replace("days", "day") if abs(span.days) == 1 else text


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def agreeing(count: int, one: str, several: str) -> str:
    return one if count == 1 else several


def counted(count: int, noun: str) -> str:
    plural = "" if count == 1 else "s"
    return f"{count:,} {noun}{plural}"


def counted_range(counts: Ints, noun: str) -> str:
    """Such as "3 to 8 rows", or "8 rows" where all of the counts are 8."""
    fewest, most = int(counts.min()), int(counts.max())
    return counted(most, noun) if fewest == most else f"{fewest:,} to {most:,} {noun}s"


def singular(unit: str) -> str:
    """Only of known words, since the last letter of "ms" or "Celsius" is no plural."""
    return _SINGULARS.get(unit, unit)


def is_written_in_front(unit: str | None) -> bool:
    """A currency sign is."""
    return unit is not None and unit != "" and unicodedata.category(unit[-1]) == "Sc"


def with_unit(figure: str, unit: str | None) -> str:
    if not unit:
        return figure
    if unit == CALENDAR_YEAR:
        return figure.replace(",", "").removesuffix(".0")
    if unit == "%":
        return f"{figure}%"
    if is_written_in_front(unit):
        sign = figure[0] if figure[0] in "+-" else ""
        return f"{sign}{unit}{figure.removeprefix(sign)}"
    is_one = figure.lstrip("+-") == "1"
    return f"{figure} {singular(unit) if is_one else unit}"


def without_unit(typed: str, unit: str | None) -> str:
    text = typed.strip()
    if not unit:
        return text
    return text.removesuffix(unit).removesuffix(singular(unit)).strip()


def joined(parts: Sequence[str], word: str = "and") -> str:
    if len(parts) <= 1:
        return "".join(parts)
    return f"{', '.join(parts[:-1])} {word} {parts[-1]}"


def abridged(parts: Sequence[str], most: int, rest: str = "{} others") -> list[str]:
    """The first ``most``, and the number of the rest. One alone is named, and not counted.

    >>> abridged(["a", "b", "c"], 2), abridged(["a", "b", "c"], 1)
    (['a', 'b', 'c'], ['a', '2 others'])
    """
    if len(parts) <= most + 1:
        return list(parts)
    return [*parts[:most], rest.format(f"{len(parts) - most:,}")]


def names_where(marks: Mask, names: Any, separator: str = ", ") -> Any:
    """For each row of ``marks``, the marked names as one text."""
    # Many rows share few patterns of marks, so each pattern is written only once.
    packed = np.ascontiguousarray(np.packbits(marks, axis=1))
    row_bytes = packed.view(f"V{packed.shape[1]}").ravel().astype(object)
    pattern_of_row, patterns = pd.factorize(row_bytes)
    all_names = np.array(names, dtype=object)
    texts = []
    for pattern in patterns:
        marked = np.unpackbits(np.frombuffer(pattern, np.uint8), count=len(names)) > 0
        texts.append(separator.join(all_names[marked]))
    return np.array(texts, dtype=object)[pattern_of_row]


def shortened(text: str, most: int) -> str:
    """Cut the middle, since long names often differ only at their ends."""
    if len(text) <= most:
        return text
    tail = max(1, most // 3)
    head = most - tail - 1
    return f"{text[:head]}…{text[-tail:]}"
