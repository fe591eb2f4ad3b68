"""Steps from the reference's mean prediction to that of one row, or to the mean of all."""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Ints
from rshap_widget.errors import InputError
from rshap_widget.plots import effects
from rshap_widget.plots.chart import Axis, Bar, Chart, Lane, Lanes, Segment, TableRow, Text
from rshap_widget.plots.colours import LOWERS, RAISES
from rshap_widget.plots.names import fitted, text_width
from rshap_widget.plots.options import Options
from rshap_widget.plots.pair_parts import Opened, Part
from rshap_widget.results.explanation import Explanation
from rshap_widget.wording import (
    counted,
    digits_beside,
    number,
)

# Enough for a date, or for millions and their unit.
_LEAST_ROOM_FOR_A_VALUE = 14
# In points, a cut-off at 619.5 must not read as a whole number.
_DIGITS_OF_A_CUT_OFF = 7
_THICKNESS_OF_A_PART = 0.34


class _Step(NamedTuple):
    lane: Lane
    value: float
    margin: float = 0.0
    matched: bool = False
    is_part: bool = False
    """Whether it is one of those into which the step above is opened."""


def _rows(explanation: Explanation, row: int | None) -> Ints:
    if row is None:
        return effects.rows_with_values(explanation)
    effects.require_row(row, len(explanation), "explanation")
    failure = explanation.failed.get(row % len(explanation))
    if failure:
        raise InputError(failure)
    return np.array([row])


def _lanes(explanation: Explanation, rows: Ints, features: Ints, options: Options) -> list[Lane]:
    """For one row, each name is followed by the row's value, which is the last to be cut."""
    if len(rows) > 1:
        return effects.lanes_of(explanation, features, options)
    labels = explanation.labels
    sign = ": " if explanation.meanings.described else " = "
    width = options.name_width
    lanes = []
    for feature in features:
        name = labels[feature]
        room = max(_LEAST_ROOM_FOR_A_VALUE, width / 2, width - text_width(name + sign))
        own = sign + fitted(explanation.shown(rows, feature)[0], [], room)
        text = fitted(name, labels, width - text_width(own)) + own
        lanes.append(Lane(text, key=explanation.players.names[feature]))
    return lanes


def _part_name(part: Part) -> str:
    return "alone" if part.partner is None else f"with {part.partner}"


def _steps_of_parts(opened: Opened, key: str | None, options: Options) -> list[_Step]:
    names = [f"↳ {_part_name(part)}" for part in opened.parts]
    lanes = [Lane(fitted(name, names, options.name_width), key) for name in names]
    return [
        _Step(lane, part.value, part.margin, is_part=True)
        for lane, part in zip(lanes, opened.parts, strict=True)
    ]


def _steps(
    explanation: Explanation, rows: Ints, options: Options, opened: Opened | None
) -> tuple[list[_Step], int]:
    """The steps, and how many features share the last."""
    values, margins = effects.mean_effects(explanation, rows)
    matched = np.asarray(explanation.matched[rows].all(axis=0))
    shown, folded = effects.shown_and_folded(effects.largest_first(values), options.max_features)
    if opened is not None and opened.feature in folded:
        shown = np.append(shown, opened.feature)
        folded = folded[folded != opened.feature]
    steps = []
    for feature, lane in zip(shown, _lanes(explanation, rows, shown, options), strict=True):
        steps.append(_Step(lane, values[feature], margins[feature], matched[feature]))
        if opened is not None and feature == opened.feature:
            steps += _steps_of_parts(opened, lane.key, options)
    if len(folded):
        steps.append(_Step(effects.folded_lane(folded), values[folded].sum()))
    return steps, len(folded)


def _add_numbers_of_parts(chart: Chart, label: str, parts: list[Part]) -> None:
    for part in parts:
        margin = number(part.margin, 2) if part.margin else ""
        cells = [f"↳ {label} {_part_name(part)}", number(part.value, 5, signed=True), margin]
        chart.table.append(TableRow(cells + [""] * (len(chart.headings) - len(cells))))


def _add_numbers(
    chart: Chart, explanation: Explanation, rows: Ints, base: float, opened: Opened | None
) -> None:
    """A row of the table for every feature, with or without a lane."""
    values, margins = effects.mean_effects(explanation, rows)
    for feature in effects.largest_first(values):
        value = number(_without_rounding(values[feature], base), 5, signed=True)
        margin = number(margins[feature], 2) if margins[feature] else ""
        cells = [explanation.label(feature), value, margin]
        if len(rows) == 1:
            cells.append(explanation.shown(rows, feature)[0])
        chart.table.append(TableRow(cells, explanation.players.names[feature]))
        if opened is not None and feature == opened.feature:
            _add_numbers_of_parts(chart, explanation.label(feature), opened.parts)


def _without_rounding(value: float, level: float) -> float:
    """A value too small to move the total is rounding, and reads as 0."""
    return 0.0 if level + value == level else value


def _reference_name(explanation: Explanation, rows: Ints) -> str:
    sizes = explanation.n_reference[rows]
    mean = "mean" if explanation.effective_sizes is None else "weighted mean"
    if sizes.min() == sizes.max():
        return f"{mean} of {counted(sizes[0], 'row')}"
    return f"reference {mean}"


def _add_level(chart: Chart, y: int, name: str, level: float, digits: int = 3) -> None:
    chart.add_tick(level, y, 0.3)
    chart.texts.append(Text(level, y, number(level, digits)))
    cells = [name, number(level, max(5, digits))]
    chart.table.append(TableRow(cells + [""] * (len(chart.headings) - len(cells))))


def _cut_off_names(count: int) -> list[str]:
    return ["lower cut-off", "upper cut-off"] if count == 2 else ["cut-off"] * count


def _last_name(explanation: Explanation, rows: Ints, options: Options) -> str:
    if options.row is None and len(explanation) > 1:
        mean = effects.mean_name(explanation, rows)
        if len(rows) < len(explanation):
            return f"{mean} of {len(rows):,} of these {len(explanation):,}"
        return f"{mean} of these {len(rows):,}"
    meets_goal = explanation.standing.meets_goal
    if meets_goal is None or explanation.meanings.outcomes is None:
        return "this row"
    outcome = explanation.meanings.outcome(met=meets_goal[rows[0]])
    return f"this row: {outcome}"


def _add_step(chart: Chart, y: int, step: _Step, start: float) -> None:
    end = start + step.value
    value = _without_rounding(step.value, start)
    bar = Bar(y, start, end, RAISES if value > 0 else LOWERS)
    chart.bars.append(bar._replace(thickness=_THICKNESS_OF_A_PART) if step.is_part else bar)
    chart.segments.append(Segment((start, start), (y - 1, y)))
    chart.add_interval(y, end - step.margin, end + step.margin)
    text = "matched" if step.matched and value == 0 else number(value, signed=True)
    chart.texts.append(Text(max(start, end + step.margin), y, text))


def _add_steps(chart: Chart, steps: list[_Step], level: float) -> float:
    """Gives the level at which they end. A step's parts go the same way again."""
    start = level
    for y, step in enumerate(steps, start=1):
        if step.is_part:
            _add_step(chart, y, step, start)
            start += step.value
        else:
            _add_step(chart, y, step, level)
            start = level
            level += step.value
    return level


def waterfall(explanation: Explanation, options: Options, opened: Opened | None = None) -> Chart:
    rows = _rows(explanation, options.row)
    steps, n_folded = _steps(explanation, rows, options, opened)
    first_name = _reference_name(explanation, rows)
    last_name = _last_name(explanation, rows, options)
    cut_offs = explanation.standing.cut_offs
    cut_off_names = _cut_off_names(len(cut_offs))
    lanes = [
        Lane(first_name),
        *(step.lane for step in steps),
        Lane(fitted(last_name, [], options.name_width)),
    ]
    chart = Chart(
        Axis(explanation.output_name),
        Lanes([*lanes, *map(Lane, cut_off_names)]),
        thresholds=list(cut_offs),
        legend={"lowers": LOWERS, "raises": RAISES},
        folded=n_folded,
        headings=["feature", "value", "± (95%)"],
    )
    if len(rows) == 1:
        chart.headings.append("this row")
    level = float(explanation.mean_over(rows, explanation.base_values))
    _add_level(chart, 0, first_name, level)
    _add_numbers(chart, explanation, rows, level, opened)
    level = _add_steps(chart, steps, level)
    last = len(steps) + 1
    chart.segments.append(Segment((level, level), (last - 1, last)))
    # The sum of the steps carries rounding, which must not part a row from a cut-off that it is on.
    own = float(explanation.mean_over(rows, explanation.predictions))
    in_points = explanation.meanings.in_points
    digits = digits_beside(own, cut_offs, in_points=in_points)
    if in_points:
        level = own
    _add_level(chart, last, last_name, level, digits)
    for y, (name, cut_off) in enumerate(zip(cut_off_names, cut_offs, strict=True), start=last + 1):
        shown = max(digits, _DIGITS_OF_A_CUT_OFF) if in_points else digits
        _add_level(chart, y, name, cut_off, shown)
    return chart
