"""Each group's ratio with its interval, and the features that carry one group's gap."""

import math
from collections.abc import Sequence

from rshap_widget.plots.chart import Axis, Bar, Chart, Lane, Lanes, Segment, TableRow, Text
from rshap_widget.plots.colours import CHOSEN, INK, LOWERS, NEUTRAL, RAISES
from rshap_widget.plots.gaps import on_sampling, proxy_bars
from rshap_widget.plots.names import fitted
from rshap_widget.plots.options import Options
from rshap_widget.results import disparity_sentences as sentences
from rshap_widget.results.disparity_table import FOUR_FIFTHS, DisparityTable, GroupLine

_ROOM_PAST_THE_BARS = 1.5
"""A tiny group's interval can be endless, and would leave no room for the others."""


def colour_of(table: DisparityTable, line: GroupLine) -> str:
    if line is table.comparison:
        return CHOSEN
    if line.is_worse_off:
        return RAISES
    return LOWERS if line.is_better_off else NEUTRAL


def furthest_drawn(table: DisparityTable, lines: Sequence[GroupLine]) -> float:
    """Where bars and intervals are cut off."""
    finite = [ratio for ratio in map(table.ratio, lines) if math.isfinite(ratio)]
    highest = max(line.highest_ratio for line in lines)
    return min(highest, _ROOM_PAST_THE_BARS * max(finite))


def rate_and_size(line: GroupLine) -> str:
    small = ", small" if line.is_small else ""
    return f"{sentences.written_rate(line.rate)} of {line.n:,}{small}"


def _add_group(chart: Chart, y: int, table: DisparityTable, line: GroupLine, edge: float) -> None:
    ratio = table.ratio(line)
    if math.isfinite(ratio):
        opacity = 0.45 if line.is_small else 1
        chart.bars.append(Bar(y, 0, ratio, colour_of(table, line), 0.46, opacity))
    low, high = min(line.ratio_low, edge), min(line.highest_ratio, edge)
    text = sentences.written_ratio(ratio)
    if line.highest_ratio > edge:
        chart.segments.append(Segment((low, high), (y, y), INK))
        chart.add_tick(low, y, 0.12)
        text = f"→ {text}"
    else:
        chart.add_interval(y, low, high)
    chart.texts.append(Text(high, y, text))
    interval = "" if line is table.comparison else sentences.written_interval(line)
    cells = [line.name, rate_and_size(line), sentences.written_ratio(ratio), interval]
    chart.table.append(TableRow(cells, key=line.name))


def ratios(table: DisparityTable, options: Options) -> Chart:
    names = [line.name for line in table.lines]
    lanes = [
        Lane(fitted(line.name, names, options.name_width), line.name, rate_and_size(line))
        for line in table.lines
    ]
    versus = fitted(table.comparison.name, names, 28)
    chart = Chart(
        Axis(f"rate, as a multiple of that in “{versus}” (dotted: four fifths)"),
        Lanes(lanes, spacing=1.4),
        x_rules=[1],
        thresholds=[FOUR_FIFTHS],
        caption="Lines are 95% ranges.",
        headings=["group", "meet the goal", "ratio", "range"],
    )
    edge = furthest_drawn(table, table.lines)
    for y, line in enumerate(table.lines):
        _add_group(chart, y, table, line, edge)
    kinds = {"worse off": RAISES, "better off": LOWERS, "unclear": NEUTRAL, "comparison": CHOSEN}
    used = {bar.colour for bar in chart.bars}
    chart.legend = {label: colour for label, colour in kinds.items() if colour in used}
    return chart


def proxies(table: DisparityTable, line: GroupLine, options: Options) -> Chart:
    names = [each.name for each in table.lines]
    group, versus = (fitted(each.name, names, 24) for each in (line, table.comparison))
    errors = table.split_errors_of(line)
    chart = Chart(
        Axis(f"{table.output_name}: “{group}” less “{versus}”"),
        Lanes([]),
        x_rules=[0],
        caption=f"They add up to the gap from “{table.comparison.name}”.{on_sampling(errors)}",
        headings=["feature", "part of the gap"],
    )
    proxy_bars(chart, table.split_of(line), errors, table.meanings, options)
    return chart
