"""Numbers as people type and paste them."""

import math
import re
import unicodedata
from collections.abc import Iterable

import numpy as np

from rshap_widget.errors import InputError
from rshap_widget.question.frozen import Scalar
from rshap_widget.table.column import Column

_MINUS = dict.fromkeys(map(ord, "−–—‒‐‑"), "-")
_SHAPE = re.compile(r"[+-]?(\d[\d.,]*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
# 1,234 or 1.234: the mark may be a decimal one, or set off thousands.
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def _bare(text: str) -> str:
    """Without currency signs and spacing, and with any dash or accounting brackets as a minus."""
    text = unicodedata.normalize("NFKC", text).translate(_MINUS)
    text = "".join(c for c in text if unicodedata.category(c) not in ("Sc", "Cf")).strip()
    # Spaces or apostrophes between thousands, and spaces after a sign.
    text = re.sub(r"(?<=\d)[ '’](?=\d{3}(?!\d))|(?<=^[+-]) +", "", text)
    in_brackets = re.fullmatch(r"\((?P<amount>[^+-].*)\)", text)
    return f"-{in_brackets['amount'].strip()}" if in_brackets else text


def is_number(text: str) -> bool:
    return bool(_SHAPE.fullmatch(_bare(text)))


def _other_mark(mark: str) -> str:
    return "." if mark == "," else ","


def _mark_in(bare: str) -> str | None:
    """The decimal mark that a number shows by itself. A mark that repeats sets off thousands."""
    marks = [c for c in bare if c in ".,"]
    if not marks or _EITHER_WAY.fullmatch(bare):
        return None
    last = marks[-1]
    return last if marks.count(last) == 1 else _other_mark(last)


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark that some numbers show, if any does."""
    shown = {_mark_in(_bare(text)): text for text in texts if is_number(text)}
    if "." in shown and "," in shown:
        raise InputError(f"{shown['.']!r} and {shown[',']!r} use different decimal marks.")
    return next((mark for mark in shown if mark), None)


def _groups_are_regular(bare: str, mark: str) -> bool:
    """Whether any marks in the whole part set off thousands, or lakhs and crores."""
    separator = _other_mark(mark)
    mantissa, _, _ = bare.lower().partition("e")
    whole, _, _ = mantissa.lstrip("+-").partition(mark)
    grouped = rf"\d{{1,3}}([{separator}]\d{{2,3}})*[{separator}]\d{{3}}"
    return separator not in whole or re.fullmatch(grouped, whole) is not None


def _settled_mark(bare: str, mark_around: str | None) -> str:
    own = _mark_in(bare)
    if own is not None:
        return own
    if mark_around is not None:
        return mark_around
    if "," in bare:
        raise InputError(
            f"{bare!r} could be {bare.replace(',', '')} or {bare.replace(',', '.')}. Write one of "
            "those."
        )
    return "."


def read_number(text: str, mark: str | None = None) -> float:
    """``mark`` is the decimal mark, where the numbers around this one have settled it."""
    bare = _bare(text)
    if not bare:
        raise InputError("Type a number.")
    if not _SHAPE.fullmatch(bare):
        hint = " Write a share as 0.25, not as 25%." if "%" in bare else ""
        raise InputError(f"{text.strip()!r} is not a number.{hint}")
    mark = _settled_mark(bare, mark)
    if not _groups_are_regular(bare, mark):
        raise InputError(f"{text.strip()!r} is not a number.")
    try:
        value = float(bare.replace(_other_mark(mark), "").replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"{text.strip()!r} is not a finite number.")
    return value


def read_whole(text: str) -> int:
    """A whole number has no decimals, so both 1,234 and 1.234 are over a thousand."""
    dot_sets_off_thousands = _EITHER_WAY.fullmatch(_bare(text)) and "." in text
    value = read_number(text, "," if dot_sets_off_thousands else ".")
    if not value.is_integer():
        raise InputError(f"{text.strip()!r} is not a whole number.")
    return int(value)


def _read_exactly(text: str) -> int | float:
    """A number that keeps every digit if it is whole, however large."""
    bare = _bare(text)
    if re.fullmatch(r"[+-]?(\d+|\d{1,3}(,\d{3}){2,})", bare):
        return int(bare.replace(",", ""))
    return read_number(text)


def read_value(text: str, column: Column) -> Scalar:
    """A value of a column, checked against it."""
    if column.kind in ("number", "integer"):
        whole = column.kind == "integer" and _EITHER_WAY.fullmatch(_bare(text))
        value = read_whole(text) if whole else read_number(text)
        return int(value) if float(value).is_integer() and abs(value) < 2**53 else value
    if column.order_ruler is not None:
        typed = _read_exactly(text) if column.unit == "number" else text.strip()
        rank = column.literal_in_order(typed)
        if rank % 1:  # A bound need not be a level.
            return typed
        encoded = column.order_ruler.codes(np.array([rank], dtype=float))[0]
    else:
        encoded = column.literal(text if text in column.levels else text.strip())
    plain = column.cell(encoded)
    if plain is None:
        raise InputError(f"Type a value of {column.name!r}.")
    return plain


def read_distance(text: str, column: Column) -> Scalar:
    """A width or a cap: a number, or for dates also a duration such as ``30 days``."""
    width: Scalar
    if column.kind in ("number", "integer"):
        width = read_value(text, column)
    elif is_number(text):
        width = read_number(text)
    else:
        width = text.strip()
    measure = column if column.ruler is None else column.ruler
    measure.distance(width)  # Refuses a width that the column cannot take.
    return width


def written(value: Scalar | None) -> str:
    """Text for a field, which reads back as the same value."""
    if value is None:
        return ""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value)
