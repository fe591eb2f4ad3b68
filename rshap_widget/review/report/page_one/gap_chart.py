"""The chart of the parts of a gap between two groups."""

import math
from collections.abc import Mapping

from rshap_widget.plots.colours import LOWERS, NEUTRAL, RAISES
from rshap_widget.question.meanings import Meanings
from rshap_widget.review.report.page_one.layout import BarChart
from rshap_widget.wording import number

_LEAST_SHARE_OF_THE_LARGEST = 1e-6


def parts_of_gap(
    caption: str, split: Mapping[str, float], most: int, meanings: Meanings, unnamed: float = 0.0
) -> BarChart | None:
    """A bar for each of the largest parts, and one for the others and the ``unnamed`` part."""
    names = sorted(split, key=lambda name: -abs(split[name]))
    least = _LEAST_SHARE_OF_THE_LARGEST * max(map(abs, split.values()), default=0)
    rows = []
    for name in names[:most]:
        part = split[name]
        if abs(part) > least:
            colour = RAISES if part > 0 else LOWERS
            rows.append((meanings.label(name), number(part, 2, signed=True), part, colour))
    if not rows:
        return None
    rest = math.fsum(split[name] for name in names[most:]) + unnamed
    if abs(rest) > least:
        rows.append(("All else together", number(rest, 2, signed=True), rest, NEUTRAL))
    return BarChart.of(caption, rows)
