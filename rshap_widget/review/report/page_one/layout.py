"""The parts of page one, and how they are made to fit it.

The page has no scripts, so its height is reckoned here. Sizes are those of ``style.css.jinja``.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal, NamedTuple

from rshap_widget.plots.names import text_width

Style = Literal["title", "purpose", "verdict", "plain", "warning"]
CUT_SHORT = "… (in full after page 1)"
# In points. US Letter is the shorter paper, and A4 the narrower.
_HEIGHT = 700
_WIDTH = 498
_HEADING = 27
_LEADING = 1.3
_GAP = 3
_LINES_KEPT_OF_THE_FOREMOST = 3
_FOOTER = 36
_CHART_FONT = 9
_DIGIT_WIDTH = 0.6  # In ems: that of Arial, and a margin.
_LABEL_SHARE = 0.42
_LEAST_FIGURE_WIDTH = 5.5
_FONT_SIZES = {"title": 16, "purpose": 10, "verdict": 13, "plain": 10, "warning": 10}
_MOST_LINES = {"title": 2, "purpose": 4, "verdict": 3, "plain": 5, "warning": 3}


class Need(IntEnum):
    """What is needed least leaves a full page first."""

    EXTRA = 0
    USEFUL = 1
    ESSENTIAL = 2
    FOREMOST = 3


def _lines(text: str, room: float) -> int:
    """As a browser would wrap it. ``room`` is in the widths of a digit."""
    lines, used = 1, 0.0
    for word in text.split():
        width = text_width(word + " ")
        if used and used + width > room:
            lines, used = lines + 1, 0.0
        used += width
        if used > room:
            lines, used = lines + int(used // room), used % room
    return lines


def _cut(text: str, room: float, most_lines: int, mark: str) -> str:
    # No letter is under half a digit wide.
    kept = text[: int(2 * room * most_lines)]
    if kept == text and _lines(text, room) <= most_lines:
        return text
    while kept and _lines(kept + mark, room) > most_lines:
        # Whole words go, so that no number is left with some of its digits.
        head, _, last_word = kept.rpartition(" ")
        kept = head if head and text_width(last_word) < room else kept[:-4]
    return kept + mark


@dataclass
class Passage:
    text: str
    need: Need = Need.ESSENTIAL
    style: Style = "plain"
    shown: str = field(init=False)
    """What page one has of it: all, the beginning, or nothing."""

    def __post_init__(self) -> None:
        self.shown = self.text
        self.cut_to(_MOST_LINES[self.style])

    @property
    def _room(self) -> float:
        is_bold = self.style not in ("plain", "purpose")
        digit = _FONT_SIZES[self.style] * _DIGIT_WIDTH * (1.12 if is_bold else 1)
        return _WIDTH / digit

    @property
    def lines(self) -> int:
        return _lines(self.shown, self._room) if self.shown else 0

    @property
    def height(self) -> float:
        return self.lines * _FONT_SIZES[self.style] * _LEADING + _GAP if self.shown else 0

    @property
    def spare_lines(self) -> int:
        """Those that it can lose. What is foremost keeps enough to make its point."""
        return self.lines - (_LINES_KEPT_OF_THE_FOREMOST if self.need == Need.FOREMOST else 1)

    def cut_to(self, lines: int) -> None:
        self.shown = _cut(self.text, self._room, lines, CUT_SHORT)


class Bar(NamedTuple):
    label: str
    figure: str
    start: float
    width: float
    """Both in percent of the chart's width."""
    colour: str
    interval: tuple[float, float] | None = None
    """Its ends, also in percent."""


@dataclass(frozen=True)
class BarChart:
    caption: str
    bars: list[Bar]
    zero: float
    """Where the bars start from, in percent."""
    thresholds: tuple[float, ...] = ()

    @classmethod
    def of(
        cls,
        caption: str,
        rows: list[tuple[str, str, float, str]],
        intervals: Mapping[int, tuple[float, float]] | None = None,
        thresholds: Sequence[float] = (),
    ) -> "BarChart":
        """From each bar's label, figure, length and colour. ``intervals`` go by a bar's index."""
        intervals = intervals or {}
        reached = [length for _, _, length, _ in rows]
        reached += [*thresholds, *(end for interval in intervals.values() for end in interval)]
        low, high = min(0, *reached), max(0, *reached)
        unit = 100 / ((high - low) or 1)

        def at(position: float) -> float:
            return round((position - low) * unit, 1)

        bars = []
        for index, (label, figure, length, colour) in enumerate(rows):
            short = _cut(label, cls._label_room(), 2, "… (see the appendix)")
            bar = Bar(short, figure, at(min(length, 0)), round(abs(length) * unit, 1), colour)
            if index in intervals:
                start, end = intervals[index]
                bar = bar._replace(interval=(at(start), at(end)))
            bars.append(bar)
        return cls(caption, bars, at(0), tuple(map(at, thresholds)))

    @staticmethod
    def _label_room() -> float:
        return _LABEL_SHARE * _WIDTH / (_CHART_FONT * _DIGIT_WIDTH)

    @property
    def figure_width(self) -> float:
        """In ems. It is the same for every bar, so that they share one scale."""
        longest = max(len(bar.figure) for bar in self.bars)
        return max(_LEAST_FIGURE_WIDTH, round(longest * _DIGIT_WIDTH, 1))

    @property
    def height(self) -> float:
        lines = [_lines(bar.label, self._label_room()) for bar in self.bars]
        lines.append(_lines(self.caption, _WIDTH / (_CHART_FONT * _DIGIT_WIDTH)))
        return sum(count * _CHART_FONT * _LEADING + _GAP for count in lines) + 2 * _GAP


@dataclass
class Section:
    heading: str
    passages: list[Passage]
    chart: BarChart | None = None
    notes: list[Passage] = field(default_factory=list)
    """They follow the chart."""

    @property
    def all_passages(self) -> list[Passage]:
        return [*self.passages, *self.notes]

    @property
    def overleaf(self) -> list[Passage]:
        """Those of which page one has less than the whole."""
        return [each for each in self.all_passages if each.shown != each.text]

    @property
    def left_out(self) -> int:
        return sum(1 for each in self.all_passages if not each.shown)

    @property
    def height(self) -> float:
        height = sum(each.height for each in self.all_passages)
        if self.chart is not None:
            height += self.chart.height
        return height + _HEADING if self.heading else height


@dataclass
class Page:
    name: str
    head: Section
    findings: list[Section]
    agreement: Section
    is_audit: bool

    @property
    def sections(self) -> list[Section]:
        return [self.head, *self.findings, self.agreement]

    @property
    def is_too_long(self) -> bool:
        return sum(section.height for section in self.sections) + _FOOTER > _HEIGHT

    def _passages(self) -> Iterator[Passage]:
        for section in self.sections:
            yield from section.all_passages

    def _leave_out(self, need: Need) -> None:
        for passage in reversed(list(self._passages())):
            if passage.need == need and self.is_too_long:
                passage.shown = ""

    def _shorten(self) -> None:
        while self.is_too_long:
            longest = max(self._passages(), key=lambda each: each.spare_lines)
            if longest.spare_lines <= 0:
                return
            longest.cut_to(longest.lines - 1)

    def fit(self) -> None:
        """Leave out what is needed least, and shorten the rest before any of that goes."""
        self._leave_out(Need.EXTRA)
        self._leave_out(Need.USEFUL)
        self._shorten()
        self._leave_out(Need.ESSENTIAL)
