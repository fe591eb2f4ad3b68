"""One bar a feature: its value for a single row, or its mean size over several."""

from rshap_widget.plots import effects
from rshap_widget.plots.chart import Axis, Bar, Chart, Lanes, TableRow, Text
from rshap_widget.plots.colours import LOWERS, RAISES
from rshap_widget.plots.options import Options
from rshap_widget.results.explanation import Explanation
from rshap_widget.wording import number


def bar(explanation: Explanation, options: Options) -> Chart:
    signed = len(explanation) == 1
    if signed:
        values = explanation.values[0]
        label = effects.effect_label(explanation)
    else:
        values = effects.mean_sizes(explanation)
        mean = effects.mean_name(explanation, effects.rows_with_values(explanation))
        label = f"{mean} size of the {effects.effect_label(explanation)}"

    order = effects.largest_first(values)
    shown, folded = effects.shown_and_folded(order, options.max_features)
    lanes = effects.lanes_of(explanation, shown, options)
    lengths = list(values[shown])
    if len(folded):
        lanes.append(effects.folded_lane(folded))
        lengths.append(values[folded].sum())

    chart = Chart(Axis(label), Lanes(lanes), folded=len(folded), headings=["feature", label])
    for y, length in enumerate(lengths):
        chart.bars.append(Bar(y, 0, length, RAISES if signed and length > 0 else LOWERS))
        chart.texts.append(Text(max(length, 0), y, number(length, signed=signed)))
    for feature in order:
        cells = [explanation.label(feature), number(values[feature], 5, signed=signed)]
        chart.table.append(TableRow(cells, explanation.players.names[feature]))
    return chart
