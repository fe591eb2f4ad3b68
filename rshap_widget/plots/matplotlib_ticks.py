"""Ticks on a horizontal axis whose labels keep apart.

Matplotlib allows each label the width of three letters, which a large amount or a date exceeds.
"""

import math
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import AutoLocator

from rshap_widget.arrays import Floats

_POINTS_PER_INCH = 72
_GAP = 0.8  # Between two labels, as a share of the font's size.
_LINE_HEIGHT = 1.2
_SLANTS = (30, 45)
# Of an axes' width, once a legend or a colour bar has had its part.
_SHARE_LEFT = 0.6


def _font() -> FontProperties:
    return FontProperties(size=mpl.rcParams["xtick.labelsize"])


def _in_points(pixels: Any, ax: Axes) -> Any:
    return pixels * _POINTS_PER_INCH / ax.figure.dpi


def _width(label: str) -> float:
    """In points. Some styles set numbers as mathematics."""
    is_math = label.startswith("$\\mathdefault")
    width, _, _ = text_to_path.get_text_width_height_descent(label, _font(), is_math)
    return float(width)


def _have_room(axis: Any, ticks: Floats) -> bool:
    widths = np.array([_width(label) for label in axis.get_major_formatter().format_ticks(ticks)])
    pixels = axis.axes.get_xaxis_transform().transform([(tick, 0) for tick in ticks])[:, 0]
    distances = _in_points(np.abs(np.diff(pixels)), axis.axes)
    needed = (widths[:-1] + widths[1:]) / 2 + _GAP * _font().get_size_in_points()
    return bool(np.all(distances >= needed))


def _thinned(axis: Any, ticks: Any) -> Any:
    """Every tick, or every second, third and so on. Those that are kept are counted from zero."""
    low, high = sorted(axis.get_view_interval())
    seen = np.array([tick for tick in ticks if low <= tick <= high])
    if len(seen) < 2 or _have_room(axis, seen):
        return ticks
    nearest_zero = int(np.abs(seen).argmin())
    for stride in range(2, len(seen)):
        kept = seen[nearest_zero % stride :: stride]
        if len(kept) > 1 and _have_room(axis, kept):
            return kept
    ends = seen[[0, -1]]
    if _have_room(axis, ends):
        return ends
    return seen[[np.abs(seen).argmax()]]  # Zero alone would give no scale.


class NumberTicks(AutoLocator):
    def __call__(self) -> Any:
        return _thinned(self.axis, super().__call__())


class DateTicks(AutoDateLocator):
    def __call__(self) -> Any:
        return _thinned(self.axis, super().__call__())  # type: ignore[no-untyped-call]


def slant_of_names(ax: Axes, count: int, beside: list[str]) -> dict[str, Any]:
    """Text options for the gentlest slant at which ``count`` names along the axis stay apart.

    ``beside`` has the names to the left of the axes, which take some of its width.
    """
    width = _in_points(ax.bbox.width, ax)
    room = min(_SHARE_LEFT * width, width - max(map(_width, beside), default=0))
    distance = room / max(1, count)
    for angle in _SLANTS:
        if distance * math.sin(math.radians(angle)) >= _LINE_HEIGHT * _font().get_size_in_points():
            return {"rotation": angle, "ha": "right", "rotation_mode": "anchor"}
    return {"rotation": 90}
