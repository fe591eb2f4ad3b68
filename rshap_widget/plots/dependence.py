"""One feature's Shapley value against the row's own value of it."""

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats, Ints
from rshap_widget.errors import InputError
from rshap_widget.plots import effects, own_values, swarms
from rshap_widget.plots.chart import Axis, Chart, DateAxis, Lane, Lanes, NamedAxis, Points, TableRow
from rshap_widget.plots.colouring import colour_points
from rshap_widget.plots.colours import LOWERS, NEUTRAL
from rshap_widget.plots.names import fitted
from rshap_widget.plots.options import Options
from rshap_widget.plots.own_values import MISSING, Levels, OwnValues
from rshap_widget.results.explanation import Explanation
from rshap_widget.wording import CALENDAR_YEAR, number

_LEVELS_NAMED = 30
_LEVELS_SIDE_BY_SIDE = 12
_LEVEL_WIDTH = 20
_JITTER = 0.2
_BANDS = 10
_ROOMY_LANES = 15
_TIGHT_SPACING = 0.65


def _in_turn(own: OwnValues) -> tuple[list[str], Ints]:
    """Every level's name, lowest first and missing last, and each row's place among them."""
    _, firsts, level_of = np.unique(own.values, return_index=True, return_inverse=True)
    order = np.argsort(own.in_order[firsts], kind="stable")
    names = [*own.names, MISSING]
    return [names[level] for level in order], np.argsort(order)[level_of]


def _along_levels(own: OwnValues) -> tuple[NamedAxis, Floats]:
    names, place_of = _in_turn(own)
    ticks = {place: fitted(name, names, _LEVEL_WIDTH) for place, name in enumerate(names)}
    jitter = np.random.default_rng(0).uniform(-_JITTER, _JITTER, len(place_of))
    return NamedAxis(own.label, ticks), place_of + jitter


def _along_x(own: OwnValues) -> tuple[Axis | NamedAxis | DateAxis, Floats]:
    """The axis, and each row's position on it: NaN for a missing number or date."""
    if own.are_levels:
        return _along_levels(own)
    if own.column.kind == "date":
        dates = pd.DatetimeIndex(own.column.decode(own.values)).tz_localize(None).to_numpy()
        return DateAxis(own.label), (dates - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
    if own.meaning.unit == CALENDAR_YEAR:
        return Axis(own.label, in_years=True), own.values
    has_unit = own.meaning.unit and own.column.is_numeric
    return Axis(f"{own.label} ({own.meaning.unit})" if has_unit else own.label), own.values


def _bands(own: OwnValues) -> tuple[list[str], Ints]:
    """Runs of values with about equally many rows, and each row's run."""
    known = np.sort(own.values[~own.missing])
    lows = own.distinct
    if len(lows) > _BANDS:
        lows = np.unique(known[np.arange(_BANDS) * len(known) // _BANDS])
    band_of = np.where(own.missing, len(lows), lows.searchsorted(own.values, "right") - 1)
    names = []
    for band, low in enumerate(lows):
        high = own.values[band_of == band].max()
        names.append(own.name(low) if low == high else f"{own.name(low)} to {own.name(high)}")
    if own.missing.any():
        names.append(MISSING)
    return names, band_of


def _sets_of_rows(own: OwnValues) -> tuple[list[str], Ints]:
    """At most a screenful of named sets, and each row's set."""
    if not own.are_levels:
        return _bands(own)
    if len(own.distinct) <= _LEVELS_NAMED:
        return _in_turn(own)
    if own.is_ordered and own.meaning.order is None:  # Its codes are in order.
        return _bands(own)
    levels = Levels.among([own], _LEVELS_NAMED)
    return levels.names, levels.of_rows(own)


def _upright(own: OwnValues, values: Floats, drawn: Ints, label: str) -> tuple[Chart, Ints]:
    """The chart, and those of ``drawn`` that are points and not dashes."""
    x_axis, x = _along_x(own)
    dashes = drawn[np.isnan(x[drawn])]
    dots = drawn[~np.isnan(x[drawn])]
    points = Points(x[dots], values[dots], LOWERS)
    chart = Chart(x_axis, Axis(label), points=points, y_rules=[0], rug=values[dashes])
    if len(dashes):
        chart.legend[MISSING] = NEUTRAL
    return chart, dots


def _sideways(names: list[str], set_of: Ints, values: Floats, label: str, width: int) -> Chart:
    spacing = 1.0 if len(names) <= _ROOMY_LANES else _TIGHT_SPACING
    lanes = Lanes([Lane(fitted(name, names, width)) for name in names], spacing)
    y = swarms.swarmed(values, set_of, lanes.spans(), swarms.bin_width(values))
    return Chart(Axis(label), lanes, points=Points(values, y, LOWERS), x_rules=[0])


def largest_feature(explanation: Explanation) -> int:
    """Of those that can be plotted, if any can."""
    order = effects.largest_first(effects.mean_sizes(explanation)).tolist()
    return int(next((j for j in order if own_values.has_one_value(explanation, j)), order[0]))


def _add_table(
    chart: Chart, explanation: Explanation, feature: int, names: list[str], set_of: Ints
) -> None:
    rows = effects.rows_with_values(explanation)
    chart.headings = [explanation.label(feature), "rows", effects.mean_name(explanation, rows)]
    for place, name in enumerate(names):
        inside = rows[set_of == place]
        mean = explanation.mean_over(inside, explanation.values[:, feature])
        chart.table.append(TableRow([name, f"{len(inside):,}", number(mean, 5, signed=True)]))


def dependence(explanation: Explanation, options: Options) -> Chart:
    if options.feature is None:
        feature = largest_feature(explanation)
    else:
        feature = explanation.position_of(options.feature)
    rows = effects.rows_with_values(explanation)
    own = own_values.of_feature(explanation, feature, rows)
    if own is None:
        name = explanation.players.names[feature]
        raise InputError(
            f"{name!r} is a group, with no one value to plot. Choose another feature=."
        )
    values = explanation.values[rows, feature]
    names, set_of = _sets_of_rows(own)
    drawn = swarms.thinned(len(rows), options.max_rows or len(rows), [set_of])
    n_drawn = len(drawn)
    label = effects.effect_label(explanation)
    if own.are_levels and (options.levels_as_lanes or len(own.distinct) > _LEVELS_SIDE_BY_SIDE):
        label = f"{fitted(own.label, [], options.name_width)}: {label}"
        chart = _sideways(names, set_of[drawn], values[drawn], label, options.name_width)
    else:
        chart, drawn = _upright(own, values, drawn, label)
    assert chart.points is not None
    chart.points = chart.points._replace(rows=rows[drawn])
    if n_drawn < len(explanation):
        chart.caption = f"{n_drawn:,} of {len(explanation):,} rows."
    if options.colour is not None:
        colour_points(chart, own_values.of_name(explanation, options.colour, rows), drawn)
        if len(chart.rug):  # The legend is now about the colours.
            chart.x_axis = chart.x_axis._replace(label=f"{chart.x_axis.label} (dashes: missing)")
    _add_table(chart, explanation, feature, names, set_of)
    return chart
