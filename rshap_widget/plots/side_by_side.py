"""Up to three explanations of the same rows, with a bar for each in every feature's lane."""

from collections.abc import Mapping

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.errors import InputError
from rshap_widget.plots import effects
from rshap_widget.plots.chart import Axis, Bar, Chart, Lanes, TableRow, Text
from rshap_widget.plots.colours import NEUTRAL, SERIES
from rshap_widget.plots.options import Options
from rshap_widget.question.question import CLASSICAL
from rshap_widget.results.explanation import Explanation
from rshap_widget.wording import counted, number


def _add_bars(chart: Chart, lane: int, values: Floats, margins: Floats) -> None:
    """One bar for each entry of the legend."""
    n_bars = len(chart.legend)
    for index, colour in enumerate(chart.legend.values()):
        value = values[index]
        margin = margins[index]
        y = lane + 0.78 * ((index + 0.5) / n_bars - 0.5)
        chart.bars.append(Bar(y, 0, value, colour, thickness=0.7 / n_bars))
        chart.add_interval(y, value - margin, value + margin)
        chart.texts.append(Text(max(0, value + margin), y, number(value, signed=True)))


def _rows_in_common(series: Mapping[str, Explanation]) -> Ints:
    """Means can be compared only over the same rows, and some may lack a reference."""
    rows = np.flatnonzero(np.all([each.n_reference > 0 for each in series.values()], axis=0))
    if not len(rows):
        raise InputError("No row has values in each of these, so they cannot be compared.")
    return rows


def _axis(first: Explanation, rows: Ints) -> Axis:
    label = effects.effect_label(first)
    if len(first) == 1:
        return Axis(label)
    mean = effects.mean_name(first, rows)
    if len(rows) == len(first):
        return Axis(f"{mean} {label}")
    return Axis(f"{mean} {label} ({len(rows):,} of {len(first):,} rows)")


def side_by_side(series: Mapping[str, Explanation], options: Options) -> Chart:
    first = next(iter(series.values()))
    rows = _rows_in_common(series)
    means = [effects.mean_effects(each, rows) for each in series.values()]
    # Features by series.
    values = np.column_stack([mean.values for mean in means])
    margins = np.column_stack([mean.margins for mean in means])
    order = effects.largest_first(np.abs(values).max(axis=1))
    shown, folded = effects.shown_and_folded(order, options.max_features)

    lanes = effects.lanes_of(first, shown, options)
    chart = Chart(
        _axis(first, rows),
        Lanes(lanes, spacing=0.37 + 0.48 * max(2, len(series))),
        x_rules=[0],
        folded=len(folded),
        headings=["feature", *series],
    )
    if len(rows) < len(first):
        left_out = counted(len(first) - len(rows), "row")
        chart.caption = f"Every bar leaves out the {left_out} with nobody to compare with."
    for name, colour in zip(series, SERIES, strict=False):
        chart.legend[name] = NEUTRAL if name == CLASSICAL else colour
    for y, feature in enumerate(shown):
        _add_bars(chart, y, values[feature], margins[feature])
    if len(folded):
        lanes.append(effects.folded_lane(folded))
        _add_bars(chart, len(shown), values[folded].sum(axis=0), np.zeros(len(series)))
    for feature in order:
        figures = [number(value, 5, signed=True) for value in values[feature]]
        chart.table.append(TableRow([first.label(feature), *figures], first.players.names[feature]))
    return chart
