"""A chart as plain data, in the data's own units. Renderers know these types and no others."""

from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.plots.colours import INK, NEUTRAL

_HEIGHT_WITHOUT_LANES = 8
# As shares of a plain lane.
_HEADING_HEIGHT = 0.55
_STRIP_HEIGHT = 0.42


class Axis(NamedTuple):
    """A numeric axis."""

    label: str
    in_years: bool = False


class NamedAxis(NamedTuple):
    """A horizontal axis whose ticks are names, such as the levels of a category."""

    label: str
    names: dict[int, str]


class DateAxis(NamedTuple):
    """A horizontal axis on which a position is the number of days since 1970 began."""

    label: str


class Lane(NamedTuple):
    name: str
    key: str | None = None
    """The feature or candidate that a click on the lane selects."""
    caption: str = ""
    strips: tuple[str, ...] = ()
    """The names of thin strips under its own, such as one for each level of a category."""
    is_heading: bool = False
    """Whether everything is in those strips, and nothing is beside its name."""

    @property
    def heights(self) -> list[float]:
        """Of the strip beside its name, and then of the others."""
        first = _HEADING_HEIGHT if self.is_heading else 1.0
        return [first, *(_STRIP_HEIGHT for _ in self.strips)]


class Span(NamedTuple):
    middle: float
    height: float


class Lanes(NamedTuple):
    """A vertical axis of named lanes. Plain ones are at y = 0, 1, 2 and so on, downward."""

    lanes: list[Lane]
    spacing: float = 1.0
    """The height of each, where 1 suits a single line of text."""

    @property
    def has_strips(self) -> bool:
        return any(lane.strips for lane in self.lanes)

    def edges(self) -> list[float]:
        """The top of each lane, and the bottom of the last."""
        return list(accumulate((sum(lane.heights) for lane in self.lanes), initial=-0.5))

    def strips(self) -> list[list[Span]]:
        """For each lane: the strip beside its name, and then the others."""
        found = []
        for lane, top in zip(self.lanes, self.edges(), strict=False):
            tops = accumulate(lane.heights, initial=top)
            found.append([Span(y + h / 2, h) for y, h in zip(tops, lane.heights, strict=False)])
        return found

    def spans(self) -> list[Span]:
        """Of each lane, with its strips."""
        return [Span((top + bottom) / 2, bottom - top) for top, bottom in pairwise(self.edges())]

    def dividers(self) -> list[float]:
        """Where a faint line shows which strips belong together."""
        return self.edges()[1:-1] if self.has_strips else []

    def names(self) -> list[tuple[float, str]]:
        """Each name and its y. A name moves up to make room for a caption."""
        return [
            (own.middle - 0.19 if lane.caption else own.middle, lane.name)
            for lane, (own, *_) in zip(self.lanes, self.strips(), strict=True)
        ]

    def captions(self) -> list[tuple[float, str]]:
        """Each caption or strip's name, and its y."""
        found = []
        for lane, (own, *others) in zip(self.lanes, self.strips(), strict=True):
            if lane.caption:
                found.append((own.middle + 0.2, lane.caption))
            found += zip((each.middle for each in others), lane.strips, strict=True)
        return found


class Bar(NamedTuple):
    y: float
    start: float
    end: float
    colour: str
    thickness: float = 0.62
    opacity: float = 1.0


class Segment(NamedTuple):
    x: tuple[float, float]
    y: tuple[float, float]
    colour: str = NEUTRAL


class Text(NamedTuple):
    """Written just to the right of a point."""

    x: float
    y: float
    text: str


class Shading(NamedTuple):
    """Colours points along ``LOW_TO_HIGH``."""

    shares: Floats
    """For each point, from 0 to 1; NaN for a point that is ``unshaded``."""
    label: str
    short_label: str
    """Follows the first mark where there is no colour bar."""
    marks: tuple[tuple[float, str], ...] = ((0, "low"), (1, "high"))
    """Some shares, and what each stands for."""
    unshaded: str = NEUTRAL


class Palette(NamedTuple):
    """Gives each point one of a few colours, which the chart's legend names."""

    colours: list[str]
    of_point: Ints


class Points(NamedTuple):
    x: Floats
    y: Floats
    colour: str | Shading | Palette
    rows: Ints | None = None
    """For each point, the position of the explained row that a click on it opens."""


class Cells(NamedTuple):
    """A heat map. The cell ``[i, j]`` is in lane i, at x = j."""

    values: Floats
    """NaN for a cell that is grey."""
    texts: list[list[str]]
    """What is written in each; empty where there is no room."""
    label: str
    reach: float
    """The size that gets the full colour."""
    is_signed: bool


class TableRow(NamedTuple):
    cells: list[str]
    key: str | None = None


@dataclass
class Chart:
    x_axis: Axis | NamedAxis | DateAxis
    y_axis: Axis | Lanes
    bars: list[Bar] = field(default_factory=list)
    segments: list[Segment] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    points: Points | None = None
    cells: Cells | None = None
    x_rules: list[float] = field(default_factory=list)
    """Where a line crosses the whole chart, such as at zero."""
    y_rules: list[float] = field(default_factory=list)
    thresholds: list[float] = field(default_factory=list)
    """Where a dotted vertical line marks a value to compare with."""
    rug: Floats = field(default_factory=lambda: np.empty(0))
    """The y of each point that has no x. Each is a dash at the left edge."""
    legend: dict[str, str] = field(default_factory=dict)
    """Labels and their colours."""
    legend_title: str = ""
    """The column that colours the points, if one does."""
    caption: str = ""
    folded: int = 0
    """How many features have no lane of their own."""
    headings: list[str] = field(default_factory=list)
    table: list[TableRow] = field(default_factory=list)
    """The chart's numbers in full, under ``headings``, for those who cannot see it."""

    def add_interval(self, y: float, low: float, high: float) -> None:
        """Draw an error bar on a lane, unless it has no width."""
        if high > low:
            self.segments.append(Segment((low, high), (y, y), INK))
            self.add_tick(low, y, 0.12)
            self.add_tick(high, y, 0.12)

    def add_tick(self, x: float, y: float, reach: float) -> None:
        self.segments.append(Segment((x, x), (y - reach, y + reach), INK))

    @property
    def shading(self) -> Shading | None:
        if self.points is not None and isinstance(self.points.colour, Shading):
            return self.points.colour
        return None

    @property
    def height(self) -> float:
        """In lanes of a single line of text."""
        if isinstance(self.y_axis, Lanes):
            return sum(span.height for span in self.y_axis.spans()) * self.y_axis.spacing
        return _HEIGHT_WITHOUT_LANES

    def x_range(self) -> tuple[float, float]:
        values = [*self.x_rules, *self.thresholds]
        values += [x for bar in self.bars for x in (bar.start, bar.end)]
        values += [x for segment in self.segments for x in segment.x]
        values += [text.x for text in self.texts]
        if self.points is not None:
            return _range(np.append(values, self.points.x))
        return _range(np.array(values))

    def y_range(self) -> tuple[float, float]:
        if isinstance(self.y_axis, Lanes):
            return -0.5, max(0.5, self.y_axis.edges()[-1])
        values = [*self.y_rules, *self.rug]
        values += [bar.y for bar in self.bars]
        values += [y for segment in self.segments for y in segment.y]
        values += [text.y for text in self.texts]
        if self.points is not None:
            return padded(*_range(np.append(values, self.points.y)), 0.06)
        return padded(*_range(np.array(values)), 0.06)


class Grid(NamedTuple):
    """Charts on one scale, each under the names of its row and its column."""

    charts: dict[tuple[str, str], Chart]

    @property
    def rows(self) -> list[str]:
        return list(dict.fromkeys(row for row, _ in self.charts))

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for _, column in self.charts))


def _range(values: Floats) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    if not len(finite):
        return 0.0, 0.0
    return float(finite.min()), float(finite.max())


def padded(low: float, high: float, share: float) -> tuple[float, float]:
    """Widen a range by a share of itself at each end. The result is never empty."""
    if high > low:
        room = share * (high - low)
    elif high != 0:
        room = share * abs(high)
    else:
        room = 1.0
    return low - room, high + room
