"""Colour points by the rows' own values of some column, and say what each colour means."""

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.plots.chart import Chart, Palette, Shading
from rshap_widget.plots.colours import INK, LEVELS, NEUTRAL
from rshap_widget.plots.names import fitted
from rshap_widget.plots.own_values import MISSING, Levels, OwnValues

_NAME_WIDTH = 24
_ROOM_FOR_A_MARK = 0.2


def _marks(own: OwnValues, shares: Floats) -> tuple[tuple[float, str], ...]:
    """The lowest value, the highest, and the middle one if it is clear of both."""
    rows = [np.nanargmin(shares), np.nanargmax(shares)]
    middle = np.nanargmin(np.abs(shares - 0.5))
    if _ROOM_FOR_A_MARK <= shares[middle] <= 1 - _ROOM_FOR_A_MARK:
        rows.insert(1, middle)
    names = [own.name(own.values[row]) for row in rows]
    return tuple(
        (float(shares[row]), fitted(name, names, _NAME_WIDTH))
        for row, name in zip(rows, names, strict=True)
    )


def _shading(own: OwnValues, drawn: Ints) -> tuple[Shading, dict[str, str]]:
    shares = own.shares()
    legend = {MISSING: INK} if own.missing.any() else {}
    return Shading(shares[drawn], own.label, "", _marks(own, shares), unshaded=INK), legend


def _palette(own: OwnValues, drawn: Ints) -> tuple[Palette, dict[str, str]]:
    levels = Levels.among([own], len(LEVELS))
    colours = list(LEVELS[: len(levels.named)])
    if levels.n_others:
        colours.append(NEUTRAL)
    if levels.has_missing:
        colours.append(INK)
    names = [fitted(name, levels.names, _NAME_WIDTH) for name in levels.names]
    legend = dict(zip(names, colours, strict=True))
    return Palette(colours, levels.of_rows(own)[drawn]), legend


def colour_points(chart: Chart, own: OwnValues, drawn: Ints) -> None:
    """``drawn`` gives each point's position in ``own``."""
    assert chart.points is not None
    colour: Shading | Palette
    if own.is_ordered and len(own.distinct) > 1:
        colour, chart.legend = _shading(own, drawn)
    else:
        colour, chart.legend = _palette(own, drawn)
    chart.points = chart.points._replace(colour=colour)
    chart.legend_title = own.label
