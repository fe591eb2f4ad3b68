"""Draw any ``Chart`` with Matplotlib."""

from collections.abc import Callable
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import AutoLocator

from rshap_widget.plots.chart import (
    Cells,
    Chart,
    DateAxis,
    Grid,
    Lanes,
    NamedAxis,
    Palette,
    Shading,
    padded,
)
from rshap_widget.plots.colours import INK, LOW_TO_HIGH, LOWERS, NEUTRAL, RAISES
from rshap_widget.plots.matplotlib_ticks import DateTicks, NumberTicks, slant_of_names

# Without this, Matplotlib reads a pair of dollar signs in a name as mathematics.
_PLAIN: dict[str, Any] = {"parse_math": False}
_SHADES = LinearSegmentedColormap.from_list("shades", LOW_TO_HIGH)
_SIGNED = LinearSegmentedColormap.from_list("signed", [LOWERS, "white", RAISES], N=255)
_SIZES = LinearSegmentedColormap.from_list("sizes", ["white", LOWERS])
_GREY_CELL = "#d9dbde"
_DARK_CELL = 0.75  # As a share of the full colour.
_LEGEND_HEIGHT = 0.7  # In lanes of a single line of text.


def figure_size(chart: Chart) -> tuple[float, float]:
    """In inches."""
    if chart.cells is not None:
        side = min(0.36 * chart.height, 12.0)
        return max(5.6, 3.4 + 1.15 * side), max(3.8, 1.8 + side)
    return 7.2, 1.2 + 0.36 * chart.height


def _themed(colour: str) -> Any:
    return mpl.rcParams["text.color"] if colour == INK else colour


def _set_wrapped(set_label: Callable[..., Any], label: str) -> None:
    """Matplotlib's wrapping reads a pair of dollar signs as mathematics unless they are escaped."""
    if label.count("$") < 2:
        set_label(label, wrap=True, **_PLAIN)
    else:
        set_label(label.replace("$", r"\$"), wrap=True, parse_math=True)


def _origin(chart: Chart) -> float:
    """Where the chart's x = 0 lies. Users may have moved the day that Matplotlib counts from."""
    if isinstance(chart.x_axis, DateAxis):
        return float(dates.date2num(np.datetime64("1970-01-01")))  # type: ignore[no-untyped-call]
    return 0.0


def _draw_points(ax: Axes, chart: Chart, origin: float) -> None:
    if chart.points is not None:
        x, y, colour, _ = chart.points
        if isinstance(colour, Shading):
            cmap = _SHADES.with_extremes(bad=_themed(colour.unshaded))
            shades: dict[str, Any] = {"c": colour.shares, "cmap": cmap, "vmin": 0, "vmax": 1}
            ax.scatter(origin + x, y, s=9, linewidths=0, plotnonfinite=True, **shades)
        elif isinstance(colour, Palette):
            colours = to_rgba_array([_themed(each) for each in colour.colours])
            ax.scatter(origin + x, y, s=12, color=colours[colour.of_point], linewidths=0)
        else:
            ax.scatter(origin + x, y, s=12, color=_themed(colour), linewidths=0)
    if len(chart.rug):
        left_edge = np.full(len(chart.rug), 0.012)
        ax.plot(left_edge, chart.rug, "_", color=NEUTRAL, transform=ax.get_yaxis_transform())


def _draw_lines(ax: Axes, chart: Chart, origin: float) -> None:
    for x in chart.x_rules:
        ax.axvline(origin + x, color=NEUTRAL, linewidth=0.8)
    for y in chart.y_rules:
        ax.axhline(y, color=NEUTRAL, linewidth=0.8)
    for x in chart.thresholds:
        ax.axvline(origin + x, color=NEUTRAL, linewidth=1, linestyle=":")
    if chart.segments:
        ends = [np.column_stack([np.add(origin, each.x), each.y]) for each in chart.segments]
        colours = [_themed(each.colour) for each in chart.segments]
        widths = [0.8 if each.colour == NEUTRAL else 1.1 for each in chart.segments]
        ax.add_collection(LineCollection(ends, colors=colours, linewidths=widths, zorder=2))


def _draw_bars_and_texts(ax: Axes, chart: Chart, origin: float) -> None:
    for bar in chart.bars:
        ax.barh(
            bar.y,
            bar.end - bar.start,
            height=bar.thickness,
            left=origin + bar.start,
            color=_themed(bar.colour),
            alpha=bar.opacity,
        )
    for x, y, text in chart.texts:
        ax.annotate(
            text,
            (origin + x, y),
            xytext=(5, 0),
            textcoords="offset points",
            va="center",
            fontsize="small",
            # Hides any line that would run through the text.
            bbox={"facecolor": ax.get_facecolor(), "linewidth": 0, "pad": 1},
            **_PLAIN,
        )


def _draw_cells(ax: Axes, cells: Cells) -> None:
    shades = (_SIGNED if cells.is_signed else _SIZES).with_extremes(bad=_GREY_CELL)
    least = -cells.reach if cells.is_signed else 0
    edges = np.arange(len(cells.values) + 1) - 0.5
    scale = Normalize(least, cells.reach)
    mesh = ax.pcolormesh(edges, edges, cells.values, cmap=shades, norm=scale, ec="white", lw=0.5)
    ax.figure.colorbar(mesh, ax=ax, aspect=35).set_label(cells.label, **_PLAIN)
    for y, line in enumerate(cells.texts):
        for x, text in enumerate(line):
            ink = "white" if abs(cells.values[y, x]) > _DARK_CELL * cells.reach else "black"
            ax.text(x, y, text, ha="center", va="center", color=ink, fontsize="x-small", **_PLAIN)
    ax.grid(visible=False)
    ax.spines["bottom"].set_visible(False)


def _set_x_ticks(ax: Axes, chart: Chart) -> None:
    """Where the user has chosen the ticks of numbers or dates, theirs stay."""
    axis = chart.x_axis
    if isinstance(axis, NamedAxis):
        lanes = chart.y_axis.lanes if isinstance(chart.y_axis, Lanes) else []
        slant = slant_of_names(ax, len(axis.names), [lane.name for lane in lanes])
        ax.set_xticks(list(axis.names), axis.names.values(), **slant, **_PLAIN)
    elif isinstance(axis, DateAxis):
        with mpl.rc_context({"date.converter": "concise"}):
            ax.xaxis_date()
        if isinstance(ax.xaxis.get_major_locator(), dates.AutoDateLocator):
            ax.xaxis.set_major_locator(DateTicks())  # type: ignore[no-untyped-call]
    elif axis.in_years:
        years = NumberTicks()
        years.set_params(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])
        ax.xaxis.set_major_locator(years)
        ax.xaxis.set_major_formatter("{x:.0f}")
    elif isinstance(ax.xaxis.get_major_locator(), AutoLocator):
        ax.xaxis.set_major_locator(NumberTicks())


def _set_up_x(ax: Axes, chart: Chart, origin: float) -> None:
    _set_wrapped(ax.set_xlabel, chart.x_axis.label)
    _set_x_ticks(ax, chart)
    if chart.texts:
        # Matplotlib's own limits leave no room for text.
        low, high = chart.x_range()
        left, _ = padded(low, high, 0.06)
        _, right = padded(low, high, 0.18)
        if low == 0 < high:
            left = 0
        ax.set_xlim(origin + left, origin + right)


def _name_lanes(ax: Axes, lanes: Lanes) -> None:
    for minor, labels in ((False, lanes.names()), (True, lanes.captions())):
        ax.set_yticks([y for y, _ in labels], [text for _, text in labels], minor=minor, **_PLAIN)
    ax.tick_params(axis="y", which="both", length=0, pad=5)
    ax.tick_params(axis="y", which="minor", labelsize="small")
    ax.set_ylim(lanes.edges()[-1] + 0.1, -0.6)
    for y in lanes.dividers():
        ax.axhline(y, color=NEUTRAL, linewidth=0.5, alpha=0.4)
    if lanes.has_strips:
        # Or Matplotlib drops a strip's name that is near a lane's.
        ax.yaxis.remove_overlapping_locs = False
        for label in ax.get_yticklabels():
            label.set_fontweight("bold")
    ax.spines["left"].set_visible(False)
    ax.grid(axis="x", alpha=0.25)


def _draw_plot_area(ax: Axes, chart: Chart) -> None:
    """Everything but the legend and the colour bar, which a grid's panels share."""
    origin = _origin(chart)
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_axisbelow(True)
    _draw_points(ax, chart, origin)
    _draw_lines(ax, chart, origin)
    _draw_bars_and_texts(ax, chart, origin)
    ax.autoscale_view()
    _set_up_x(ax, chart, origin)
    if isinstance(chart.y_axis, Lanes):
        _name_lanes(ax, chart.y_axis)
        return
    _set_wrapped(ax.set_ylabel, chart.y_axis.label)
    if chart.texts:
        ax.set_ylim(chart.y_range())


def _add_legend(ax: Axes, chart: Chart) -> None:
    layout: dict[str, Any] = {"loc": "best"}
    if isinstance(chart.y_axis, Lanes) and not chart.legend_title:
        # In a strip of its own inside the axes, so that it meets neither a bar nor a title.
        bottom, top = ax.get_ylim()
        ax.set_ylim(bottom, top - _LEGEND_HEIGHT / chart.y_axis.spacing)
        layout = {"loc": "upper left", "ncols": len(chart.legend), "borderaxespad": 0}
    elif chart.legend_title and chart.shading is None:
        layout = {"loc": "upper left", "bbox_to_anchor": (1, 1), "alignment": "left"}
    legend = ax.legend(
        # Labels come afterwards, since Matplotlib drops any that starts with an underscore.
        handles=[Patch(color=_themed(colour), label=" ") for colour in chart.legend.values()],
        frameon=False,
        fontsize="small",
        handlelength=0.8,
        handletextpad=0.5,
        columnspacing=1.2,
        **layout,
    )
    for text, label in zip(legend.get_texts(), chart.legend, strict=True):
        text.set(text=label, **_PLAIN)
    if chart.legend_title:
        legend.set_title(chart.legend_title)
        legend.get_title().set(fontsize="small", **_PLAIN)


def _add_colour_bar(axes: list[Axes], shading: Shading) -> None:
    shades = ScalarMappable(Normalize(0, 1), _SHADES)
    colour_bar = axes[0].figure.colorbar(shades, ax=axes[0] if len(axes) == 1 else axes, aspect=45)
    _set_wrapped(colour_bar.set_label, shading.label)
    shares, names = zip(*shading.marks, strict=True)
    colour_bar.set_ticks(shares, labels=names, **_PLAIN)


def draw(chart: Chart, ax: Axes | None = None) -> Axes:
    """Draw on ``ax``, or on a new figure of pyplot's."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=figure_size(chart), layout="constrained").add_subplot()
    _draw_plot_area(ax, chart)
    if chart.cells is not None:
        _draw_cells(ax, chart.cells)
    if chart.legend:
        _add_legend(ax, chart)
    if chart.shading is not None:
        _add_colour_bar([ax], chart.shading)
    return ax


def draw_grid(grid: Grid) -> Figure:
    from matplotlib import pyplot

    first = next(iter(grid.charts.values()))
    _, full_height = figure_size(first)
    figure, axes = pyplot.subplots(
        len(grid.rows),
        len(grid.columns),
        figsize=(3.4 * len(grid.columns) + 1, 0.7 * full_height * len(grid.rows)),
        sharex=True,
        sharey=True,
        squeeze=False,
        layout="constrained",
    )
    for (row, column), chart in grid.charts.items():
        ax = axes[grid.rows.index(row), grid.columns.index(column)]
        _draw_plot_area(ax, chart)
        ax.set_title(f"{row}, {column}", fontsize="medium", **_PLAIN)
        ax.label_outer()
    shadings = [chart.shading for chart in grid.charts.values() if chart.shading is not None]
    if shadings:
        _add_colour_bar(list(axes.flat), shadings[0])
    return figure
