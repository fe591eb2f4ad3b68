"""One bqplot figure that can show any drawing. Its marks are reused, so an update is small."""

from collections.abc import Callable
from typing import Any

import bqplot
import ipywidgets
import numpy as np

from rshap_widget.plots.geometry import LOW_TO_HIGH, NEUTRAL
from rshap_widget.ui.drawings import Drawing

_MARGIN = {"top": 4, "bottom": 44, "left": 130, "right": 62}


def _ticks(low: float, high: float) -> Any:
    rough = (high - low) / 4
    power = 10 ** np.floor(np.log10(rough))
    step = power * min((1, 2, 5, 10), key=lambda multiple: abs(np.log(multiple * power / rough)))
    return np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0


def _update(widget: Any, **state: Any) -> None:
    """Send what has changed, in one message."""
    changed = {
        name: value
        for name, value in state.items()
        if not np.array_equal(getattr(widget, name), value)
    }
    with widget.hold_sync():
        for name, value in changed.items():
            setattr(widget, name, value)


def _write(label: Any, texts: list[tuple[float, float, str]]) -> None:
    x, y, text = zip(*(texts or [(0, 0, "")]), strict=True)
    _update(label, x=np.array(x, float), y=np.array(y, float), text=np.array(text, dtype=str))


class Chart:
    def __init__(self, on_line: Callable[[str], None], on_point: Callable[[int], None]) -> None:
        self._on_line, self._on_point, self._drawing = on_line, on_point, Drawing("", [])
        self._x, self._y = (
            bqplot.LinearScale(min=0, max=1, allow_padding=False, reverse=flip)
            for flip in (False, True)
        )
        across = bqplot.LinearScale(min=0, max=1, allow_padding=False)
        data, lanes = {"x": self._x, "y": self._y}, {"x": across, "y": self._y}
        shapes = {"fill": "inside", "close_path": True, "stroke_width": 0, "apply_clip": False}
        words = {"colors": [NEUTRAL], "font_weight": "normal", "apply_clip": False}
        self._lanes = bqplot.Lines(scales=lanes, **shapes)
        self.bars = bqplot.Lines(scales=data, **shapes)
        self._strokes = bqplot.Lines(scales=data, stroke_width=1.2, apply_clip=False)
        self._points = bqplot.Scatter(
            scales=data, default_size=20, stroke_width=0, opacities=[0.85]
        )
        self._names = bqplot.Label(
            scales=lanes, align="end", x_offset=-10, default_size=12, **words
        )
        self._captions = bqplot.Label(
            scales=lanes, align="end", x_offset=-10, default_size=11, **words
        )
        self._texts = bqplot.Label(scales=data, align="start", x_offset=6, default_size=11, **words)
        self._axis = bqplot.Axis(
            scale=self._x, grid_lines="solid", tick_format=",.8~r", label_offset="34px"
        )
        marks = [
            self._lanes,
            self.bars,
            self._strokes,
            self._points,
            self._names,
            self._captions,
            self._texts,
        ]
        layout = ipywidgets.Layout(width="auto", height="0px", visibility="hidden")
        self.figure = bqplot.Figure(
            marks=marks, axes=[self._axis], fig_margin=_MARGIN, padding_y=0, layout=layout
        )
        self.figure.add_class("rs-chart")
        self.widgets = [
            self.figure,
            self.figure.scale_x,
            self.figure.scale_y,
            layout,
            *marks,
            self._axis,
            self._x,
            self._y,
            across,
        ]
        self._lanes.on_element_click(self._line_clicked)
        self._points.on_element_click(self._point_clicked)

    def _line_clicked(self, _mark: Any, event: dict[str, Any]) -> None:
        lines, place = self._drawing.lines, event["data"]["index"]
        if place < len(lines) and (key := lines[place].key) is not None:
            self._on_line(key)

    def _point_clicked(self, _mark: Any, event: dict[str, Any]) -> None:
        if swarm := self._drawing.swarm:
            self._on_point(int(swarm.rows[event["data"]["index"] % len(swarm.rows)]))

    def hide(self) -> None:
        _update(self.figure.layout, height="0px", visibility="hidden")

    def _show_points(self, drawing: Drawing) -> None:
        swarm = drawing.swarm
        if swarm is None:
            _update(self._points, x=np.empty(0), y=np.empty(0))
            return
        stops = np.array([list(bytes.fromhex(colour[1:])) for colour in LOW_TO_HIGH])
        shades = swarm.shade.ravel()
        channels = np.column_stack(
            [np.interp(np.nan_to_num(shades), [0, 0.5, 1], stop) for stop in stops.T]
        ).astype(np.uint8)
        colours = [
            NEUTRAL if np.isnan(shade) else "#" + bytes(rgb).hex()
            for shade, rgb in zip(shades, channels, strict=True)
        ]
        _update(self._points, x=swarm.x.ravel(), y=swarm.y.ravel(), colors=colours)

    def _steady(self, low: float, high: float) -> tuple[float, float]:
        """Keep the axis while it still fits, so that a drag moves the bars and not the ruler."""
        old_low, old_high, width = self._x.min, self._x.max, high - low
        if old_low <= low and high <= old_high and width > 0.75 * (old_high - old_low):
            return old_low, old_high
        return low - 0.05 * width, high + 0.05 * width

    def show(self, drawing: Drawing, marked: str) -> None:
        self._drawing, lines, (low, high) = drawing, drawing.lines, self._steady(*drawing.span)
        height = len(lines) * drawing.lane_height + _MARGIN["top"] + _MARGIN["bottom"]
        _update(self.figure.layout, height=f"{height}px", visibility="visible")
        # In coarse steps, so that a drag does not make the chart change its size.
        longest = max(len(text) for line in lines for text in (line.name, line.caption))
        _update(
            self.figure,
            fig_margin=_MARGIN | {"left": 130 if longest <= 16 else 170 if longest <= 21 else 216},
        )
        _update(self._y, min=-0.5, max=len(lines) - 0.5)
        # A scale must never be told of a minimum above its maximum, so both go at once.
        _update(self._x, min=float(low), max=float(high))
        _update(self._axis, tick_values=_ticks(low, high), label=drawing.axis)
        corners, places = np.array([-0.5, -0.5, 0.5, 0.5]), np.arange(len(lines))
        _update(
            self._lanes,
            x=np.tile([-3.0, 3, 3, -3], (len(lines), 1)),
            y=places[:, None] + corners,
            fill_colors=[NEUTRAL] * len(lines),
            fill_opacities=[0.16 if line.key == marked else 0.001 for line in lines],
        )
        bars = drawing.bars
        _update(
            self.bars,
            x=np.array(
                [[bar.start, bar.end, bar.end, bar.start] for bar in bars] or [[low] * 4], float
            ),
            y=np.array(
                [bar.line + corners * bar.thickness for bar in bars] or [corners * 0], float
            ),
            fill_colors=[bar.colour for bar in bars] or [NEUTRAL],
        )
        x, y, colours = zip(*drawing.strokes, strict=True)
        _update(self._strokes, x=np.array(x, float), y=np.array(y, float), colors=list(colours))
        self._show_points(drawing)
        _write(
            self._names,
            [(0, place - 0.19 * bool(line.caption), line.name) for place, line in enumerate(lines)],
        )
        _write(
            self._captions,
            [(0, place + 0.2, line.caption) for place, line in enumerate(lines) if line.caption],
        )
        _write(self._texts, drawing.texts)
