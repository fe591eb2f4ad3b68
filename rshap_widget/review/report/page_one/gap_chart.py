"""The chart of the parts of a gap between two groups."""

import math
from collections.abc import Mapping

from rshap_widget.plots.colours import LOWERS, NEUTRAL, RAISES
from rshap_widget.plots.gaps import on_sampling, written_part
from rshap_widget.question.meanings import Meanings
from rshap_widget.review.report.page_one.layout import BarChart

_LEAST_SHARE_OF_THE_LARGEST = 1e-6


def parts_of_gap(
    caption: str,
    split: Mapping[str, float],
    errors: Mapping[str, float],
    most: int,
    meanings: Meanings,
    unnamed: float = 0.0,
) -> BarChart | None:
    """A bar for each of the largest parts, and one for the others and the ``unnamed`` part."""
    names = sorted(split, key=lambda name: -abs(split[name]))
    least = _LEAST_SHARE_OF_THE_LARGEST * max(map(abs, split.values()), default=0)
    rows = []
    for name in names[:most]:
        part = split[name]
        if abs(part) > least:
            colour = RAISES if part > 0 else LOWERS
            figure = written_part(part, errors.get(name, 0), digits=2)
            rows.append((meanings.label(name), figure, part, colour))
    if not rows:
        return None
    rest = math.fsum(split[name] for name in names[most:]) + unnamed
    if abs(rest) > least:
        error = math.hypot(*(errors.get(name, 0) for name in names[most:]))
        rows.append(("All else together", written_part(rest, error, digits=2), rest, NEUTRAL))
    return BarChart.of(caption + on_sampling(errors), rows)
