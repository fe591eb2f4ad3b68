"""What stands above a chart: its tabs, its legend, and its numbers as a table."""

import numpy as np

from rshap_widget.plots.chart import Chart, Lanes
from rshap_widget.plots.colours import shades
from rshap_widget.question.frozen import Frozen
from rshap_widget.session.messages import on_screen
from rshap_widget.ui.dependence_tab import DependencePickers
from rshap_widget.ui.opened_bar import PairsView
from rshap_widget.ui.tabs import TABS, Part, Shown


class Swatch(Frozen):
    label: str
    colour: str


class NumberRow(Frozen):
    key: str | None
    """What a click on the row selects."""
    cells: list[str]


class ChartView(Frozen):
    part: Part
    tabs: list[tuple[str, str]]
    """Each tab's name and title."""
    tab: str
    message: str = ""
    failed: bool = False
    legend: list[Swatch] = []
    legend_title: str = ""
    caption: str = ""
    headings: list[str] = []
    rows: list[NumberRow] = []
    of_features: bool = False
    """Whether the keys of the rows are features, and not candidates."""
    folded: int = 0
    """How many lanes are folded into one."""
    drawn: list[str] = []
    """The keys of the lanes that are not."""
    show_all: bool = False
    pickers: DependencePickers | None = None
    pairs: PairsView | None = None


def _legend(chart: Chart) -> list[Swatch]:
    swatches = [Swatch(label=label, colour=colour) for label, colour in chart.legend.items()]
    if chart.shading is None:
        return swatches
    labels = [name for _, name in chart.shading.marks]
    labels[0] = f"{labels[0]} {chart.shading.short_label}".strip()
    colours = shades(np.array([share for share, _ in chart.shading.marks]), chart.shading.unshaded)
    marks = [Swatch(label=name, colour=each) for name, each in zip(labels, colours, strict=True)]
    return [*marks, *swatches]


def _caption(chart: Chart) -> str:
    if chart.points is None or chart.points.rows is None:
        return chart.caption
    return f"{chart.caption} Click a point to open its row.".lstrip()


def chart_view(
    part: Part, tab: str, shown: Shown, *, show_all: bool = False, has_gap: bool = False
) -> ChartView:
    """``has_gap`` says that an audit's gap stands in for the rewards."""
    titles = {name: each.title for name, each in TABS[part].items()}
    if has_gap and "rewards" in titles:
        titles["rewards"] = "Gap"
    tabs = list(titles.items())
    if isinstance(shown, str):
        return ChartView(part=part, tabs=tabs, tab=tab, message=shown)
    if isinstance(shown, Exception):
        return ChartView(part=part, tabs=tabs, tab=tab, message=on_screen(shown), failed=True)
    lanes = shown.y_axis.lanes if isinstance(shown.y_axis, Lanes) else []
    return ChartView(
        part=part,
        tabs=tabs,
        tab=tab,
        legend=_legend(shown),
        legend_title=shown.legend_title,
        caption=_caption(shown),
        headings=shown.headings,
        rows=[NumberRow(key=row.key, cells=row.cells) for row in shown.table],
        of_features=part == "attribution" or (has_gap and tab == "rewards"),
        folded=shown.folded,
        drawn=[lane.key for lane in lanes if lane.key is not None],
        show_all=show_all,
    )
