"""How a chart on the screen shares its width between names, bars and figures. All in pixels."""

import math
from collections.abc import Iterable

from rshap_widget.plots.chart import Chart, Segment
from rshap_widget.plots.names import BOLD_WIDTH, text_width

LANE_HEIGHT = 27
NAME_OFFSET = 10
TEXT_OFFSET = 6
LEAST_LEFT = 130
LEAST_RIGHT = 62
# Of a digit, in the widest of the usual fonts.
_NAME_DIGIT = 7.5
_TEXT_DIGIT = 7.0
_TEXT_HEIGHT = 16
_LEAST_PLOT = 180
_LARGEST_SHARE_FOR_NAMES = 0.6
_LEAST_NAME_WIDTH = 20
_STEP = 20


def name_width(width: int) -> int:
    """The room for a name, in digits."""
    room = min(_LARGEST_SHARE_FOR_NAMES * width, width - _LEAST_PLOT - LEAST_RIGHT)
    return max(_LEAST_NAME_WIDTH, int((room - NAME_OFFSET) / _NAME_DIGIT))


def _steady_margin(needed: float, least: int, now: int) -> int:
    """In coarse steps, and slow to shrink, so that a drag does not make the chart change size."""
    margin = least + _STEP * max(0, math.ceil((needed - least) / _STEP))
    return now if margin <= now <= margin + _STEP else margin


def left_margin(names: Iterable[str], now: int, *, bold: bool = False) -> int:
    widest = max(map(text_width, names), default=0)
    if bold:
        widest *= BOLD_WIDTH
    return _steady_margin(NAME_OFFSET + widest * _NAME_DIGIT, LEAST_LEFT, now)


def _reach(text: str) -> float:
    """How far a figure extends to the right of its point."""
    return TEXT_OFFSET + text_width(text) * _TEXT_DIGIT


def right_margin(chart: Chart, now: int) -> int:
    needed = max((_reach(each.text) for each in chart.texts), default=0)
    return _steady_margin(needed, LEAST_RIGHT, now)


def threshold_line(chart: Chart, x: float, pixel: float) -> list[Segment]:
    """The line at ``x``, broken where it would run through a figure.

    ``pixel`` is the width of one, in the axis's units.
    """
    start, end = chart.y_range()
    half_height = _TEXT_HEIGHT / 2 * (end - start) / (max(1, chart.height) * LANE_HEIGHT)
    crossed = [
        each.y
        for each in chart.texts
        if each.x + pixel < x < each.x + (_reach(each.text) + TEXT_OFFSET) * pixel
    ]
    pieces = []
    for y in sorted(crossed):
        if y - half_height > start:
            pieces.append(Segment((x, x), (start, y - half_height)))
        start = y + half_height
    if start < end:
        pieces.append(Segment((x, x), (start, end)))
    return pieces
