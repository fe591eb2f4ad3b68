"""A chart of lanes as a list that the browser lays out, with a button for each lane."""

from rshap_widget.plots.chart import Chart, Lanes
from rshap_widget.question.frozen import Frozen


class LaneView(Frozen):
    """Places are in percent of the chart's width."""

    name: str
    key: str | None
    caption: str
    text: str
    bar: tuple[float, float] | None
    colour: str
    opacity: float
    interval: tuple[float, float] | None


class LanesView(Frozen):
    lanes: list[LaneView]
    rules: list[float]
    thresholds: list[float]
    legend: list[tuple[str, str]]
    """Labels and their colours."""
    axis: str
    caption: str


def lanes_view(chart: Chart) -> LanesView:
    assert isinstance(chart.y_axis, Lanes)
    low, high = chart.x_range()

    def place(x: float) -> float:
        return round(100 * (x - low) / ((high - low) or 1), 2)

    bars = {bar.y: bar for bar in chart.bars}
    texts = {text.y: text.text for text in chart.texts}
    intervals = {each.y[0]: each.x for each in chart.segments if each.y[0] == each.y[1]}
    lanes = []
    for y, lane in enumerate(chart.y_axis.lanes):
        bar = bars.get(y)
        lanes.append(
            LaneView(
                name=lane.name,
                key=lane.key,
                caption=lane.caption,
                text=texts.get(y, ""),
                bar=None if bar is None else sorted([place(bar.start), place(bar.end)]),
                colour="" if bar is None else bar.colour,
                opacity=1 if bar is None else bar.opacity,
                interval=list(map(place, intervals[y])) if y in intervals else None,
            )
        )
    return LanesView(
        lanes=lanes,
        rules=list(map(place, chart.x_rules)),
        thresholds=list(map(place, chart.thresholds)),
        legend=list(chart.legend.items()),
        axis=chart.x_axis.label,
        caption=chart.caption,
    )
