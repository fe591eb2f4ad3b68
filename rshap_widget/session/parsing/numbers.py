"""Numbers as people type and paste them."""

import math
from contextlib import suppress

import numpy as np

from rshap_widget.errors import InputError
from rshap_widget.question.frozen import Scalar
from rshap_widget.session.parsing.notation import Numeral, numeral_in
from rshap_widget.table.column import Column


def is_number(text: str) -> bool:
    return numeral_in(text) is not None


def _numeral(text: str) -> Numeral:
    if not text.strip():
        raise InputError("Type a number.")
    numeral = numeral_in(text)
    if numeral is None:
        raise InputError(f"{text.strip()!r} is not a number.")
    return numeral


def _typed_mark(numeral: Numeral) -> str:
    """A point that is typed is a decimal one, as the screen writes it."""
    if numeral.money_mark is not None:
        return numeral.money_mark
    digits = numeral.digits
    if numeral.reads_either_way and "," in digits:
        raise InputError(
            f"{digits!r} could be {digits.replace(',', '')} or {digits.replace(',', '.')}. Write "
            "one of those."
        )
    return "."


def read_amount(text: str, mark: str | None = None) -> float:
    """A number or a percentage. ``mark`` is the decimal mark, where something has settled it."""
    numeral = _numeral(text)
    value = numeral.value(mark or _typed_mark(numeral))
    if not math.isfinite(value):
        raise InputError(f"{text.strip()!r} is not a finite number.")
    return value


def read_number(text: str, mark: str | None = None) -> float:
    """Not a percentage, since a column may itself be in percent."""
    if _numeral(text).is_percentage:
        raise InputError(f"{text.strip()!r} is not a number. Write a share as 0.25, not as 25%.")
    return read_amount(text, mark)


def read_whole(text: str) -> int:
    """A whole number has no decimals, so both 1,234 and 1.234 are over a thousand."""
    value = read_number(text, "," if "." in _numeral(text).digits else ".")
    if not value.is_integer():
        raise InputError(f"{text.strip()!r} is not a whole number.")
    return int(value)


def _read_exactly(text: str) -> int | float:
    """A number that keeps every digit if it is whole, however large."""
    value = read_number(text)
    numeral = _numeral(text)
    digits = numeral.digits.replace(",", "") if numeral.shown_mark == "." else numeral.digits
    if not digits.isdecimal():
        return value
    return -int(digits) if numeral.is_negative else int(digits)


def read_value(text: str, column: Column) -> Scalar:
    """A value of a column, checked against it."""
    if column.kind in ("number", "integer"):
        whole = column.kind == "integer" and _numeral(text).reads_either_way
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


def written_cell(value: Scalar | None, column: Column) -> str:
    """Text for a field about a column. A duration is held as ISO text, which few can read."""
    if isinstance(value, str) and "duration" in (column.kind, column.unit):
        with suppress(InputError):  # A bound need not be a level, and then stays as it was typed.
            encoded = column.literal(value)
            if column.cell(encoded) == value:
                return column.show(encoded)
    return written(value)


def written(value: Scalar | None) -> str:
    """Text for a field, which reads back as the same value."""
    if value is None:
        return ""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value)
