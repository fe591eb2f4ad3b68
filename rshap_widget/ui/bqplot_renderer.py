"""One bqplot figure that can show any ``Chart``. Its marks are reused, so an update is small."""

from collections.abc import Callable
from typing import Any

import bqplot
import ipywidgets
import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.plots.chart import (
    Axis,
    Bar,
    Chart,
    DateAxis,
    Lane,
    Lanes,
    NamedAxis,
    Palette,
    Segment,
    Shading,
    Text,
    padded,
)
from rshap_widget.plots.colours import NEUTRAL, shades
from rshap_widget.plots.effects import folded_lane
from rshap_widget.plots.options import Options
from rshap_widget.ui import chart_room
from rshap_widget.wording import number

# In pixels.
_MARGIN = {"top": 4, "bottom": 44, "left": chart_room.LEAST_LEFT, "right": chart_room.LEAST_RIGHT}
# The y of a rectangle's corners, about its middle.
_CORNERS = np.array([-0.5, -0.5, 0.5, 0.5])
_NAMED_TICKS = 6
_MOST_POINTS = 2000
# The opacity of a lane. One with none would take no click.
_CLEAR = 0.001
_STRIPE = 0.05
_LIT = 0.2


def screen_options(width: int, show_all: bool) -> Options:
    """The options for a chart that is ``width`` pixels wide."""
    return Options(
        max_features=None if show_all else Options.max_features,
        max_points=_MOST_POINTS,
        max_rows=_MOST_POINTS,
        levels_as_lanes=True,
        name_width=chart_room.name_width(width),
    )


def _round_ticks(low: float, high: float) -> Floats:
    """About four ticks, at multiples of 1, 2 or 5 times a power of ten."""
    rough = (high - low) / 4
    power = 10 ** np.floor(np.log10(rough))
    step = power * min((1, 2, 5, 10), key=lambda multiple: abs(np.log(multiple * power / rough)))
    multiples = np.arange(np.ceil(low / step), np.floor(high / step) + 1)
    return np.asarray(multiples * step + 0.0)  # Adding zero turns -0 into 0.


def _tick_names(axis: NamedAxis | DateAxis, low: float, high: float) -> dict[int, str]:
    if isinstance(axis, NamedAxis):
        every = len(axis.names) // (_NAMED_TICKS + 1) + 1
        return dict(list(axis.names.items())[::every])
    days = [int(tick) for tick in _round_ticks(low, high) if tick.is_integer()]
    return {day: str(np.datetime64(day, "D")) for day in days}


def _point_colours(colour: str | Shading | Palette) -> list[str]:
    if isinstance(colour, str):
        return [colour]
    if isinstance(colour, Palette):
        return [colour.colours[place] for place in colour.of_point]
    return shades(colour.shares, colour.unshaded)


def _update(widget: Any, **state: Any) -> None:
    """Send what has changed, in one message."""
    changed = {
        name: value
        for name, value in state.items()
        if not np.array_equal(getattr(widget, name), value)
    }
    if not changed:
        return
    with widget.hold_sync():
        for name, value in changed.items():
            setattr(widget, name, value)


def _unit_scale(*, reverse: bool = False) -> Any:
    return bqplot.LinearScale(min=0, max=1, allow_padding=False, reverse=reverse)


class ChartFigure:
    """Passes on clicks: a lane's key, a point's row, or one on the lane of the other features."""

    def __init__(
        self,
        on_lane: Callable[[str], None],
        on_point: Callable[[int], None],
        on_folded: Callable[[], None],
    ) -> None:
        self._on_folded = on_folded
        self._on_lane = on_lane
        self._on_point = on_point
        self._chart = Chart(Axis(""), Lanes([]))
        self._shown_with: tuple[str, int] | None = None
        self._x = _unit_scale()
        self._y = _unit_scale(reverse=True)
        self._share_of_width = _unit_scale()
        self._axis = bqplot.Axis(
            scale=self._x, grid_lines="solid", tick_format=",.8~r", label_offset="34px"
        )
        self.widget = bqplot.Figure(
            marks=self._make_marks(),
            axes=[self._axis],
            fig_margin=_MARGIN,
            padding_y=0,
            layout=ipywidgets.Layout(width="auto", height="0px", visibility="hidden"),
        )
        self.widget.add_class("rs-chart")
        self._lanes.on_element_click(self._lane_clicked)
        self._points.on_element_click(self._point_clicked)

    def _make_marks(self) -> list[Any]:
        """From back to front. The style sheet finds the lanes and the thresholds by position."""
        in_data = {"scales": {"x": self._x, "y": self._y}}
        across = {"scales": {"x": self._share_of_width, "y": self._y}}
        lines = {"stroke_width": 1.2, "apply_clip": False}
        shapes = {"fill": "inside", "close_path": True, "stroke_width": 0, "apply_clip": False}
        words = {"colors": [NEUTRAL], "font_weight": "normal", "apply_clip": False}
        self._lanes = bqplot.Lines(**across, **shapes)
        self._bars = bqplot.Lines(**in_data, **shapes)
        self._segments = bqplot.Lines(**in_data, **lines)
        self._thresholds = bqplot.Lines(**in_data, **lines, line_style="dotted")
        self._points = bqplot.Scatter(**in_data, default_size=20, stroke_width=0, opacities=[0.85])
        beside = {**across, **words, "align": "end", "x_offset": -chart_room.NAME_OFFSET}
        self._names = bqplot.Label(**beside, default_size=12)
        self._captions = bqplot.Label(**beside, default_size=11)
        self._y_label = bqplot.Label(
            **across, **words, align="middle", x_offset=-80, default_size=11, rotate_angle=-90
        )
        self._texts = bqplot.Label(
            **in_data, **words, align="start", x_offset=chart_room.TEXT_OFFSET, default_size=11
        )
        return [
            self._lanes,
            self._bars,
            self._segments,
            self._thresholds,
            self._points,
            self._names,
            self._captions,
            self._y_label,
            self._texts,
        ]

    def _lane_clicked(self, _mark: Any, event: dict[str, Any]) -> None:
        axis = self._chart.y_axis
        index = event["data"]["index"]
        # A click may have been made on an earlier chart.
        if isinstance(axis, Lanes) and index < len(axis.lanes):
            lane = axis.lanes[index]
            if lane.key is not None:
                self._on_lane(lane.key)
            elif lane == folded_lane(np.arange(self._chart.folded)):
                self._on_folded()

    def _point_clicked(self, _mark: Any, event: dict[str, Any]) -> None:
        points = self._chart.points
        index = event["data"]["index"]
        if points is not None and points.rows is not None and index < len(points.rows):
            self._on_point(int(points.rows[index]))

    def hide(self) -> None:
        self._shown_with = None
        _update(self.widget.layout, height="0px", visibility="hidden")

    def show(self, chart: Chart, marked: str, width: int = 560) -> None:
        """``marked`` is the key of the lane to highlight, and ``width`` is in pixels."""
        if chart is self._chart and (marked, width) == self._shown_with:
            return
        self._chart, self._shown_with = chart, (marked, width)
        height = round(chart.height * chart_room.LANE_HEIGHT) + _MARGIN["top"] + _MARGIN["bottom"]
        _update(self.widget.layout, height=f"{height}px", visibility="visible")
        self._show_y_axis(chart, marked)
        self._show_x_axis(chart)
        self._show_bars(chart.bars)
        self._show_lines(chart)
        self._show_thresholds(chart, width)
        self._show_points(chart)
        self._write(self._texts, chart.texts)

    def _downward(self, y: Any) -> Floats:
        """The figure's y grows downward, as lanes do, so a numeric axis is turned over."""
        positions = np.array(y, dtype=float)
        return positions if isinstance(self._chart.y_axis, Lanes) else -positions

    def _steady(self, low: float, high: float) -> tuple[float, float]:
        """Keep the axis while it still fits, so that a drag moves the bars and not the ticks."""
        fits = self._x.min <= low and high <= self._x.max
        if fits and high - low > 0.75 * (self._x.max - self._x.min):
            return self._x.min, self._x.max
        return padded(low, high, 0.05)

    def _show_x_axis(self, chart: Chart) -> None:
        low, high = self._steady(*padded(*chart.x_range(), 0.01))
        # A scale must never be told of a minimum above its maximum, so both go at once.
        _update(self._x, min=low, max=high)
        if isinstance(chart.x_axis, Axis):
            names = None
            ticks = _round_ticks(low, high)
            if chart.x_axis.in_years:
                ticks = ticks[ticks % 1 == 0]
                names = {int(year): f"{year:.0f}" for year in ticks}
        else:
            names = _tick_names(chart.x_axis, low, high)
            ticks = np.array(list(names), dtype=float)
        _update(self._axis, tick_values=ticks, tick_labels=names, label=chart.x_axis.label)

    def _show_y_axis(self, chart: Chart, marked: str) -> None:
        axis = chart.y_axis
        low, high = chart.y_range()
        if isinstance(axis, Lanes):
            lanes = axis
            names = axis.names()
            captions = axis.captions()
            label = []
        else:
            lanes = Lanes([])
            names = [(tick, number(tick, 8)) for tick in _round_ticks(low, high)]
            captions = []
            label = [Text(0, (low + high) / 2, axis.label)]
        now = self.widget.fig_margin
        left = chart_room.left_margin(
            [text for _, text in names + captions], now["left"], bold=lanes.has_strips
        )
        right = chart_room.right_margin(chart, now["right"])
        _update(self.widget, fig_margin=_MARGIN | {"left": left, "right": right})
        top, bottom = sorted(self._downward([low, high]).tolist())
        _update(self._y, min=top, max=bottom)
        self._show_lanes(lanes, marked)
        _update(self._names, font_weight="bold" if lanes.has_strips else "normal")
        self._write(self._names, [Text(0, y, name) for y, name in names])
        self._write(self._captions, [Text(0, y, caption) for y, caption in captions])
        self._write(self._y_label, label)

    # A bqplot mark cannot be emptied, so each of these shows one invisible item instead of none.

    def _show_lanes(self, axis: Lanes, marked: str) -> None:
        if not axis.lanes:
            axis = Lanes([Lane("")])
        lanes = axis.lanes
        # Every other lane is tinted, to show which strips belong together.
        tints = [
            _STRIPE if axis.has_strips and place % 2 else _CLEAR for place in range(len(lanes))
        ]
        _update(
            self._lanes,
            # Far past both edges, so that a click on a name counts too.
            x=np.tile([-3.0, 3, 3, -3], (len(lanes), 1)),
            y=np.array([span.middle + _CORNERS * span.height for span in axis.spans()]),
            fill_colors=[NEUTRAL] * len(lanes),
            fill_opacities=[
                _LIT if lane.key == marked else tint
                for lane, tint in zip(lanes, tints, strict=True)
            ],
        )

    def _show_bars(self, bars: list[Bar]) -> None:
        if not bars:
            bars = [Bar(0, 0, 0, NEUTRAL, thickness=0)]
        _update(
            self._bars,
            x=np.array([[bar.start, bar.end, bar.end, bar.start] for bar in bars], dtype=float),
            y=self._downward([bar.y + _CORNERS * bar.thickness for bar in bars]),
            fill_colors=[bar.colour for bar in bars],
            fill_opacities=[bar.opacity for bar in bars],
        )

    def _show_lines(self, chart: Chart) -> None:
        full_height = chart.y_range()
        left = self._x.min
        right = self._x.max
        dash = (left, left + 0.02 * (right - left))
        solid = [
            *chart.segments,
            *(Segment((x, x), full_height) for x in chart.x_rules),
            *(Segment((left, right), (y, y)) for y in chart.y_rules),
            *(Segment(dash, (y, y)) for y in chart.rug),
        ]
        self._stroke(self._segments, solid)

    def _show_thresholds(self, chart: Chart, width: int) -> None:
        margin = self.widget.fig_margin
        pixel = (self._x.max - self._x.min) / max(1, width - margin["left"] - margin["right"])
        pieces = []
        for x in chart.thresholds:
            pieces += chart_room.threshold_line(chart, x, pixel)
        self._stroke(self._thresholds, pieces)

    def _stroke(self, mark: Any, segments: list[Segment]) -> None:
        if not segments:
            segments = [Segment((0, 0), (0, 0))]
        _update(
            mark,
            x=np.array([segment.x for segment in segments], dtype=float),
            y=self._downward([segment.y for segment in segments]),
            colors=[segment.colour for segment in segments],
        )

    def _write(self, mark: Any, texts: list[Text]) -> None:
        if not texts:
            texts = [Text(0, 0, "")]
        _update(
            mark,
            x=np.array([text.x for text in texts], dtype=float),
            y=self._downward([text.y for text in texts]),
            text=np.array([text.text for text in texts], dtype=str),
        )

    def _show_points(self, chart: Chart) -> None:
        if chart.points is None or not len(chart.points.x):
            _update(self._points, x=np.empty(0), y=np.empty(0))
            return
        x, y, colour, _ = chart.points
        _update(self._points, x=x, y=self._downward(y), colors=_point_colours(colour))

    def close(self) -> None:
        figure = self.widget
        scales = [figure.scale_x, figure.scale_y, self._x, self._y, self._share_of_width]
        for widget in [figure, figure.layout, *figure.marks, self._axis, *scales]:
            widget.close()
