"""The width of a "near this row" condition, as it is typed and shown. On dates it has a unit."""

import re

from rshap_widget.errors import InputError
from rshap_widget.question.frozen import Scalar
from rshap_widget.session.parsing.numbers import is_number, read_distance, read_number, written
from rshap_widget.session.profile import Profile
from rshap_widget.table.column import DAY
from rshap_widget.wording import CALENDAR_YEAR, without_unit

_DAYS_A_WEEK = 7
# pandas reads "1 m" as a minute, where people may mean a month.
_UNEVEN = re.compile(r"[\d.,]+\s*(m|mo|months?|y|yrs?|years?)", re.IGNORECASE)
_WEEKS = re.compile(r"(?P<number>[\d.,]+)\s*(w|weeks?)", re.IGNORECASE)


def _days(count: Scalar) -> str:
    return "1 day" if count == 1 else f"{written(count)} days"


def width_unit(profile: Profile) -> str:
    """What stands after the field. A length of time has its unit in it."""
    if profile.holds_times:
        return ""
    if profile.column.unit == "period":
        return "periods"
    if profile.feature.unit == CALENDAR_YEAR:
        return "years"
    if not profile.column.is_numeric and profile.column.unit is None:
        return "levels"
    return profile.feature.unit or ""


def width_text(width: Scalar, profile: Profile) -> str:
    if profile.holds_times and not isinstance(width, str):
        return _days(width)
    return written(width)


def first_width(profile: Profile) -> Scalar:
    """A tenth of the histogram's range, to one digit."""
    low, high = profile.span
    unit = DAY if profile.column.kind in ("date", "duration") else 1
    width = float(f"{(high - low) / unit / 10:.1g}")
    if not profile.column.is_whole:
        return width
    whole = max(1, int(width))
    return _days(whole) if profile.holds_times else whole


def _length_of_time(typed: str) -> str:
    if is_number(typed):
        return _days(read_number(typed))
    if weeks := _WEEKS.fullmatch(typed):
        return _days(_DAYS_A_WEEK * read_number(weeks["number"]))
    if _UNEVEN.fullmatch(typed):
        raise InputError("Months and years differ in length. Write days, such as 30 days.")
    return typed


def read_width(text: str, profile: Profile) -> Scalar:
    if not profile.holds_times:
        return read_distance(without_unit(text, width_unit(profile)), profile.column)
    length = _length_of_time(text.strip())
    try:
        return read_distance(length, profile.column)
    except InputError:
        raise InputError(
            f"{text.strip()!r} is not a length of time. Write one like 30 days or 12 hours."
        ) from None
