"""What each of the workbench's charts draws, as shapes in the data's own units."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.decide.rewards import expected_of, turning_points
from rshap_widget.plots import geometry
from rshap_widget.plots.geometry import CHOSEN, LOWERS, NEUTRAL, RAISES, SERIES, Swarm
from rshap_widget.question.decision import Decision
from rshap_widget.question.question import CLASSICAL
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.ranking import Entry, Ranking
from rshap_widget.wording import counted, number, percent, shortened

_FEATURES = 10
_NAME_WIDTH = 28
_LINE_COLOURS = (CHOSEN, LOWERS, RAISES, SERIES[2], SERIES[1], "#56b4e9", NEUTRAL)
# The style sheet swaps this for the theme's text colour.
INK = "#010101"


class Bar(NamedTuple):
    line: float
    start: float
    end: float
    colour: str
    thickness: float = 0.62


class Stroke(NamedTuple):
    x: tuple[float, float]
    y: tuple[float, float]
    colour: str = NEUTRAL


class Line(NamedTuple):
    """A horizontal lane. Lanes count from the top."""

    name: str
    key: str | None = None
    caption: str = ""
    cells: tuple[str, ...] = ()
    """Its numbers, in full, for the table under the chart."""


@dataclass
class Drawing:
    axis: str
    heads: list[str]
    lines: list[Line] = field(default_factory=list)
    more_lines: list[Line] = field(default_factory=list)
    """For the table alone."""
    bars: list[Bar] = field(default_factory=list)
    strokes: list[Stroke] = field(default_factory=list)
    texts: list[tuple[float, float, str]] = field(default_factory=list)
    swarm: Swarm | None = None
    legend: dict[str, str] = field(default_factory=dict)
    caption: str = ""
    lane_height: int = 27

    def whisker(self, line: float, low: float, high: float) -> None:
        if high > low:
            self.strokes.append(Stroke((low, high), (line, line), INK))
            self.strokes += [
                Stroke((end, end), (line - 0.12, line + 0.12), INK) for end in (low, high)
            ]

    def rule(self, x: float) -> None:
        self.strokes.append(Stroke((x, x), (-0.5, len(self.lines) - 0.5)))

    @property
    def span(self) -> tuple[float, float]:
        ends = [x for bar in self.bars for x in (bar.start, bar.end)] + [
            x for s in self.strokes for x in s.x
        ]
        ends += [self.swarm.x.min(), self.swarm.x.max()] if self.swarm else []
        return geometry.padded(min(ends), max(ends), 0.01)


def waterfall(explanation: Explanation) -> Drawing:
    steps, alone = (
        geometry.waterfall(explanation, None, _FEATURES, _NAME_WIDTH),
        len(explanation) == 1,
    )
    drawing = Drawing(
        explanation.output_name,
        ["feature", "value", "± (95%)"],
        legend={"lowers": LOWERS, "raises": RAISES},
    )
    base, end, last = steps[0].start, steps[-1].end, len(steps) + 1
    sizes = explanation.n_reference
    start = (
        f"mean of {counted(sizes[0], 'row')}" if sizes.min() == sizes.max() else "reference mean"
    )
    drawing.lines.append(Line(start, cells=(start, number(base, 5), "")))
    for line, step in enumerate(steps, 1):
        cells = (
            step.feature or step.label,
            number(step.value, 5, signed=True),
            number(step.margin, 2) if step.margin else "",
        )
        drawing.lines.append(Line(step.label, step.feature, cells=cells))
        drawing.bars.append(Bar(line, step.start, step.end, RAISES if step.value > 0 else LOWERS))
        drawing.strokes.append(Stroke((step.start, step.start), (line - 1, line)))
        drawing.whisker(line, step.end - step.margin, step.end + step.margin)
        matched = (
            step.feature is not None
            and step.value == 0
            and explanation.always_matched[explanation.position_of(step.feature)]
        )
        drawing.texts.append(
            (
                max(step.start, step.end + step.margin),
                line,
                "matched" if matched else number(step.value, signed=True),
            )
        )
    finish = "this row" if alone else f"mean of these {np.count_nonzero(sizes):,}"
    drawing.lines.append(Line(finish, cells=(finish, number(end, 5), "")))
    drawing.strokes.append(Stroke((end, end), (last - 1, last)))
    for level, line in ((base, 0), (end, last)):
        drawing.strokes.append(Stroke((level, level), (line - 0.3, line + 0.3), INK))
        drawing.texts.append((level, line, number(level)))
    return drawing


def _effect(explanation: Explanation) -> str:
    return (
        f"{'effect' if len(explanation) == 1 else 'mean effect'} on the {explanation.output_name}"
    )


def side_by_side(series: dict[str, Explanation]) -> Drawing:
    first, count = next(iter(series.values())), len(series)
    values = np.array(
        [each.values[geometry.explained(each)].mean(axis=0) for each in series.values()]
    )
    margins = (
        np.array(
            [
                geometry.total_errors(each)[geometry.explained(each)].mean(axis=0)
                for each in series.values()
            ]
        )
        * geometry.INTERVAL
    )
    order = np.argsort(-np.abs(values).max(axis=0), kind="stable")
    shown, rest = np.split(order, [_FEATURES - (len(order) > _FEATURES)])
    colours = [
        NEUTRAL if name == CLASSICAL else colour
        for name, colour in zip(series, SERIES, strict=False)
    ]
    drawing = Drawing(
        _effect(first),
        ["feature", *series],
        legend=dict(zip(series, colours, strict=True)),
        lane_height=10 + 13 * max(2, count),
    )
    lanes: list[tuple[str, str | None, Floats, Floats]] = [
        (first.players.names[j], first.players.names[j], values[:, j], margins[:, j]) for j in shown
    ]
    lanes += [
        (counted(len(rest), "other"), None, values[:, rest].sum(axis=1), np.zeros(count))
    ] * bool(len(rest))
    for line, (name, key, sizes, errors) in enumerate(lanes):
        drawing.lines.append(
            Line(
                shortened(name, _NAME_WIDTH),
                key,
                cells=(name, *(number(size, 5, signed=True) for size in sizes)),
            )
        )
        for place, (size, margin) in enumerate(zip(sizes, errors, strict=True)):
            middle = line + 0.78 * ((place + 0.5) / count - 0.5)
            drawing.bars.append(Bar(middle, 0, size, colours[place], 0.7 / count))
            drawing.whisker(middle, size - margin, size + margin)
            drawing.texts.append((max(0, size + margin), middle, number(size, signed=True)))
    drawing.rule(0)
    return drawing


def cohort(explanation: Explanation) -> Drawing:
    features = geometry.by_importance(explanation)[:_FEATURES]
    swarm = geometry.swarm(explanation, features, geometry.MOST_POINTS)
    legend = {"low own value": geometry.LOW_TO_HIGH[0], "high": geometry.LOW_TO_HIGH[-1]} | (
        {"no order": NEUTRAL} if np.isnan(swarm.shade).any() else {}
    )
    drawing = Drawing(
        f"effect on the {explanation.output_name}",
        ["feature", "mean", "mean size"],
        swarm=swarm,
        legend=legend,
        lane_height=34,
    )
    explained = geometry.explained(explanation)
    for j in features:
        name, values = explanation.players.names[j], explanation.values[explained, j]
        drawing.lines.append(
            Line(
                shortened(name, _NAME_WIDTH),
                name,
                cells=(
                    name,
                    number(values.mean(), 5, signed=True),
                    number(np.abs(values).mean(), 5),
                ),
            )
        )
    some = f"{len(swarm.rows):,} of {len(explanation):,} rows are drawn. " * (
        len(swarm.rows) < len(explanation)
    )
    most = f"The {len(features)} largest of {len(explanation.players)} features. " * (
        len(features) < len(explanation.players)
    )
    drawing.caption = f"{most}{some}Click a point to open its row."
    drawing.rule(0)
    return drawing


def rewards(ranking: Ranking) -> Drawing:
    numeric = isinstance(ranking.inquiry.decision, Decision)
    drawing = Drawing(
        "expected utility of the best action" if numeric else "preference",
        ["candidate", "best action", "reward", "95% interval"],
        lane_height=38,
    )
    drawing.legend = {"winner": CHOSEN}
    bars = {bar.name: bar for bar in geometry.reward_bars(ranking)}
    # In the order of the tabs, so that bars do not jump about while a bound is dragged.
    for line, name in enumerate(candidate.name for candidate in ranking.inquiry.contenders()):
        label = shortened(name, _NAME_WIDTH)
        if (bar := bars.get(name)) is None:
            drawing.lines.append(Line(label, name, "no result", (name, "", "", "")))
            continue
        interval = f"{number(bar.low, 5)} to {number(bar.high, 5)}" if bar.high > bar.low else ""
        caption = shortened(bar.action, _NAME_WIDTH) if bar.eligible else "cannot win"
        drawing.lines.append(
            Line(label, name, caption, (name, bar.action, number(bar.reward, 5), interval))
        )
        drawing.bars.append(Bar(line, 0, bar.reward, CHOSEN if bar.wins else NEUTRAL, 0.46))
        drawing.whisker(line, bar.low, bar.high)
        drawing.texts.append((max(bar.high, 0), line, number(bar.reward)))
    drawing.rule(0)
    if CLASSICAL in bars:
        drawing.rule(bars[CLASSICAL].reward)
    return drawing


def belief(entry: Entry, decision: Decision) -> Drawing:
    """Each action's expected utility against the belief in the first outcome, on five lanes."""
    table = decision.table
    ends = expected_of(np.array([[0.0], [1.0]]), table)
    low, high = ends.min(), ends.max() if np.ptp(ends) else ends.min() + 1
    drawing = Drawing(
        f"belief in {shortened(table.outcomes[0], 30)!r}",
        ["action", "belief", "expected utility"],
        lane_height=36,
    )

    def lane(utility: float) -> float:
        return float(4 * (high - utility) / (high - low))

    drawing.lines = [
        Line(("expected utility " if i == 0 else "") + number(level))
        for i, level in enumerate(np.linspace(high, low, 5))
    ]
    for i, action in enumerate(table.actions[: len(_LINE_COLOURS)]):
        chance, expected = entry.appraisal.credences[i][0], entry.appraisal.expected[i]
        colour = drawing.legend[action] = _LINE_COLOURS[i]
        drawing.strokes.append(Stroke((0, 1), (lane(ends[0, i]), lane(ends[1, i])), colour))
        drawing.bars.append(Bar(lane(expected), chance - 0.012, chance + 0.012, colour, 0.24))
        drawing.more_lines.append(Line("", cells=(action, percent(chance), number(expected, 5))))
    turns = turning_points(table)
    for point in turns:
        drawing.rule(point)
        drawing.texts.append((point, -0.25, f"break-even {percent(point)}"))
    drawing.caption = (
        f"A square marks each action's chance against {entry.name!r}."
        + " At any one belief, the same action is best." * (not turns)
    )
    return drawing
