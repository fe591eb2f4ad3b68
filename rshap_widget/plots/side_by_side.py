"""Up to three explanations of the same rows, with a bar for each in every feature's lane."""

from collections.abc import Mapping

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.plots import effects
from rshap_widget.plots.chart import Axis, Bar, Chart, Lane, Lanes, TableRow, Text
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


def _table_row(name: str, key: str | None, values: Floats) -> TableRow:
    return TableRow([name, *(number(value, 5, signed=True) for value in values)], key)


def side_by_side(series: Mapping[str, Explanation], options: Options) -> Chart:
    first = next(iter(series.values()))
    means = [effects.mean_effects(each, effects.rows_with_values(each)) for each in series.values()]
    # Features by series.
    values = np.column_stack([mean.values for mean in means])
    margins = np.column_stack([mean.margins for mean in means])
    order = effects.largest_first(np.abs(values).max(axis=1))
    shown, folded = effects.shown_and_folded(order, options.max_features)

    label = effects.effect_label(first)
    lanes: list[Lane] = []
    chart = Chart(
        Axis(label if len(first) == 1 else f"mean {label}"),
        Lanes(lanes, spacing=0.37 + 0.48 * max(2, len(series))),
        x_rules=[0],
        headings=["feature", *series],
    )
    for name, colour in zip(series, SERIES, strict=False):
        chart.legend[name] = NEUTRAL if name == CLASSICAL else colour
    for y, feature in enumerate(shown):
        lanes.append(effects.lane_of(first, feature, options))
        _add_bars(chart, y, values[feature], margins[feature])
        chart.table.append(_table_row(first.label(feature), lanes[y].key, values[feature]))
    if len(folded):
        name = counted(len(folded), "other")
        totals = values[folded].sum(axis=0)
        lanes.append(Lane(name))
        _add_bars(chart, len(shown), totals, np.zeros(len(series)))
        chart.table.append(_table_row(name, None, totals))
    return chart
