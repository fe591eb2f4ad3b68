"""One bar a feature: its value for a single row, or its mean size over several."""

from rshap_widget.plots import effects
from rshap_widget.plots.chart import Axis, Bar, Chart, Lane, Lanes, TableRow, Text
from rshap_widget.plots.colours import LOWERS, RAISES
from rshap_widget.plots.options import Options
from rshap_widget.results.explanation import Explanation
from rshap_widget.wording import counted, number


def bar(explanation: Explanation, options: Options) -> Chart:
    signed = len(explanation) == 1
    if signed:
        values = explanation.values[0]
        label = effects.effect_label(explanation)
    else:
        values = effects.mean_sizes(explanation)
        label = f"mean size of the {effects.effect_label(explanation)}"

    shown, folded = effects.shown_and_folded(effects.largest_first(values), options.max_features)
    names = [explanation.label(feature) for feature in shown]
    lanes = [effects.lane_of(explanation, feature, options) for feature in shown]
    lengths = list(values[shown])
    if len(folded):
        names.append(counted(len(folded), "other"))
        lanes.append(Lane(names[-1]))
        lengths.append(values[folded].sum())

    chart = Chart(Axis(label), Lanes(lanes), headings=["feature", label])
    for y, length in enumerate(lengths):
        chart.bars.append(Bar(y, 0, length, RAISES if signed and length > 0 else LOWERS))
        chart.texts.append(Text(max(length, 0), y, number(length, signed=signed)))
        chart.table.append(TableRow([names[y], number(length, 5, signed=signed)], lanes[y].key))
    return chart
