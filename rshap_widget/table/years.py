"""Tell a column of calendar years from one of amounts, so that it is written 2003."""

import re

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.question.feature import Feature
from rshap_widget.table.column import Column

_ROWS_LOOKED_AT = 1000
_RECENT = (1800, 2100)
_ANY_ERA = (1000, 2200)
_UNKNOWN_YEAR = 9999
_YEAR_WORDS = {"year", "yr"}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def _is_called_a_year(column: Column, feature: Feature) -> bool:
    words = {word.lower() for word in _WORD.findall(f"{column.name} {feature.label or ''}")}
    return feature.unit == "year" or ("per" not in words and not words.isdisjoint(_YEAR_WORDS))


def _some_numbers(column: Column, values: Floats) -> Floats:
    some = values[:: max(1, len(values) // _ROWS_LOOKED_AT)]
    some = some[~column.is_missing(some)]
    if column.unit == "number":
        return np.array(column.levels[some.astype(np.int64)], dtype=float)
    return some if column.is_numeric else some[:0]


def holds_years(column: Column, values: Floats, feature: Feature) -> bool:
    """Its whole numbers must all be recent years, or mostly be years if it is called a year."""
    if feature.unit not in (None, "year"):
        return False
    numbers = _some_numbers(column, values)
    # Tables mark an unknown year with 0, -1 or 9999.
    numbers = numbers[(numbers > 0) & (numbers != _UNKNOWN_YEAR)]
    if not len(numbers) or (numbers != np.floor(numbers)).any():
        return False
    if _RECENT[0] <= numbers.min() and numbers.max() <= _RECENT[1]:
        return True
    return _ANY_ERA[0] <= np.median(numbers) <= _ANY_ERA[1] and _is_called_a_year(column, feature)
