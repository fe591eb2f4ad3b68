"""The values that a plan may give a number or a date: those that a person would write."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.errors import InputError
from rshap_widget.question.frozen import Scalar
from rshap_widget.table import weighted
from rshap_widget.table.column import DAY, Column
from rshap_widget.table.digits import decimals_of

_FINEST_SHARE_OF_SPREAD = 1 / 300
_STEPS_EACH_WAY = 250_000
"""Past so many steps from the median, the step is ten times as large; and so on."""
_SECOND = 1_000_000
_TIME_STEPS = (int(DAY), 3600 * _SECOND, 60 * _SECOND, _SECOND, 1000)


class Spacing(NamedTuple):
    """The grid is ``offset`` and every multiple of ``step`` from there. Both are exact."""

    step: Fraction
    offset: Fraction = Fraction(0)


def _exact(value: float) -> Fraction:
    return Fraction(repr(float(value)))


def _shared_offset(known: Floats, step: Fraction) -> Fraction | None:
    """Where all of the values lie between two multiples, as 5, 15 and 25 do between tens."""
    steps = (known - known[0]) / float(step)
    if not np.allclose(steps, np.rint(steps), rtol=0, atol=1e-9):
        return None
    return _exact(known[0]) % step


def _stated_spacing(column: Column, known: Floats, stated: Scalar, *, whole: bool) -> Spacing:
    step = _exact(column.distance(stated))
    if not step or (column.is_whole and step.denominator != 1):
        raise InputError(f"{column.name!r} holds whole numbers, so its step cannot be {stated}.")
    offset = _shared_offset(known, step) if whole else None
    return Spacing(step, offset or Fraction(0))


def _percentiles(known: Floats, percents: list[int], weights: Floats | None) -> list[float]:
    if weights is None:  # This needs no sorting.
        return list(map(float, np.percentile(known, percents)))
    return list(map(float, weighted.quantile(known, np.divide(percents, 100), weights)))


def spacing_of(
    column: Column, known: Floats, weights: Floats | None, stated: Scalar | None, *, whole: bool
) -> Spacing:
    """``known`` holds the column's finite values."""
    if stated is not None:
        return _stated_spacing(column, known, stated, whole=whole)
    if not column.is_numeric:
        for step in map(Fraction, _TIME_STEPS):
            offset = _shared_offset(known, step)
            if offset is not None:
                return Spacing(step, offset)
    if whole:
        return Spacing(Fraction(1))
    low, high = _percentiles(known, [16, 84], weights)
    spread = (high - low) / 2 or weighted.std(known, weights) or 1.0
    decimals = max(0, -math.floor(math.log10(spread * _FINEST_SHARE_OF_SPREAD)))
    written = decimals_of(column, known)
    if written is not None:
        decimals = min(decimals, written)
    return Spacing(Fraction(1, 10**decimals))


def _multiples(spacing: Spacing, low: float, high: float) -> Floats:
    step, offset = spacing
    # One more at each end, for the caller to cut once the values are floats.
    first = math.floor((Fraction(low) - offset) / step)
    count = math.ceil((Fraction(high) - offset) / step) - first + 1
    # A whole number over a power of ten is the float that its digits are read as.
    scale = math.lcm(step.denominator, offset.denominator)
    start = float((offset + first * step) * scale)
    return (start + np.arange(max(0, count)) * float(step * scale)) / float(scale)


def grid_of(column: Column, known: Floats, weights: Floats | None, spacing: Spacing) -> Floats:
    """In order, over the range of ``known``."""
    low, middle, high = _percentiles(known, [0, 50, 100], weights)
    parts: list[Floats] = []
    reach = 0.0
    while not parts or reach < max(middle - low, high - middle):
        reach = float(spacing.step) * _STEPS_EACH_WAY
        parts.append(_multiples(spacing, max(low, middle - reach), min(high, middle + reach)))
        spacing = spacing._replace(step=spacing.step * 10)
    values = np.unique(column.rounded(np.concatenate(parts), to_whole=False))
    slack = 1e-14 * max(abs(low), abs(high))
    return np.asarray(values[(values >= low - slack) & (values <= high + slack)])
