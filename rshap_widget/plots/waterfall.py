"""Steps from the reference's mean prediction to that of one row, or to the mean of all."""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Ints
from rshap_widget.errors import InputError
from rshap_widget.plots import effects
from rshap_widget.plots.chart import Axis, Bar, Chart, Lane, Lanes, Segment, TableRow, Text
from rshap_widget.plots.colours import LOWERS, RAISES
from rshap_widget.plots.options import Options
from rshap_widget.results.explanation import Explanation
from rshap_widget.wording import counted, digits_to_tell_apart, number, shortened


class _Step(NamedTuple):
    lane: Lane
    name: str
    value: float
    margin: float = 0.0
    matched: bool = False


def _rows(explanation: Explanation, row: int | None) -> Ints:
    if row is None:
        return effects.rows_with_values(explanation)
    n_rows = len(explanation)
    if not -n_rows <= row < n_rows:
        raise InputError(f"There is no row {row}: the explanation has {counted(n_rows, 'row')}.")
    failure = explanation.failed.get(row % n_rows)
    if failure:
        raise InputError(failure)
    return np.array([row])


def _feature_label(explanation: Explanation, rows: Ints, feature: int, width: int) -> str:
    name = explanation.label(feature)
    if len(rows) > 1:
        return shortened(name, width)
    sign = ": " if explanation.meanings.features else " = "
    room = max(width // 3, width - len(name + sign))
    own = f"{sign}{shortened(explanation.shown(rows, feature)[0], room)}"
    return shortened(name, width - len(own)) + own


def _steps(explanation: Explanation, rows: Ints, options: Options) -> list[_Step]:
    values, margins = effects.mean_effects(explanation, rows)
    matched = np.asarray(explanation.matched[rows].all(axis=0))
    shown, folded = effects.shown_and_folded(effects.largest_first(values), options.max_features)
    steps = []
    for feature in shown:
        label = _feature_label(explanation, rows, feature, options.name_width)
        lane = Lane(label, key=explanation.players.names[feature])
        name = explanation.label(feature)
        steps.append(_Step(lane, name, values[feature], margins[feature], matched[feature]))
    if len(folded):
        name = counted(len(folded), "other")
        steps.append(_Step(Lane(name), name, values[folded].sum()))
    return steps


def _reference_name(sizes: Ints) -> str:
    if sizes.min() == sizes.max():
        return f"mean of {counted(sizes[0], 'row')}"
    return "reference mean"


def _add_level(chart: Chart, y: int, name: str, level: float, digits: int = 3) -> None:
    chart.add_tick(level, y, 0.3)
    chart.texts.append(Text(level, y, number(level, digits)))
    chart.table.append(TableRow([name, number(level, max(5, digits)), ""]))


def _cut_off_names(count: int) -> list[str]:
    return ["lower cut-off", "upper cut-off"] if count == 2 else ["cut-off"] * count


def _last_name(explanation: Explanation, rows: Ints, options: Options) -> str:
    if options.row is None and len(explanation) > 1:
        return f"mean of these {len(rows):,}"
    meets_goal = explanation.standing.meets_goal
    if meets_goal is None or explanation.meanings.outcomes is None:
        return "this row"
    outcome = explanation.meanings.outcome(met=meets_goal[rows[0]])
    return shortened(f"this row: {outcome}", options.name_width)


def _add_step(chart: Chart, y: int, step: _Step, start: float) -> None:
    end = start + step.value
    # A value too small to move the total is rounding, and reads as 0.
    value = end - start
    chart.bars.append(Bar(y, start, end, RAISES if value > 0 else LOWERS))
    chart.segments.append(Segment((start, start), (y - 1, y)))
    chart.add_interval(y, end - step.margin, end + step.margin)
    text = "matched" if step.matched and value == 0 else number(value, signed=True)
    chart.texts.append(Text(max(start, end + step.margin), y, text))
    margin = number(step.margin, 2) if step.margin else ""
    chart.table.append(TableRow([step.name, number(value, 5, signed=True), margin], step.lane.key))


def waterfall(explanation: Explanation, options: Options) -> Chart:
    rows = _rows(explanation, options.row)
    steps = _steps(explanation, rows, options)
    first_name = _reference_name(explanation.n_reference[rows])
    last_name = _last_name(explanation, rows, options)
    cut_offs = explanation.standing.cut_offs
    cut_off_names = _cut_off_names(len(cut_offs))
    lanes = [Lane(first_name), *(step.lane for step in steps), Lane(last_name)]
    chart = Chart(
        Axis(explanation.output_name),
        Lanes([*lanes, *map(Lane, cut_off_names)]),
        thresholds=list(cut_offs),
        legend={"lowers": LOWERS, "raises": RAISES},
        headings=["feature", "value", "± (95%)"],
    )
    level = float(explanation.base_values[rows].mean())
    _add_level(chart, 0, first_name, level)
    for y, step in enumerate(steps, start=1):
        _add_step(chart, y, step, level)
        level += step.value
    last = len(steps) + 1
    chart.segments.append(Segment((level, level), (last - 1, last)))
    # The sum of the steps carries rounding, which must not part a row from a cut-off that it is on.
    digits = digits_to_tell_apart(explanation.predictions[rows].mean(), cut_offs)
    _add_level(chart, last, last_name, level, digits)
    for y, (name, cut_off) in enumerate(zip(cut_off_names, cut_offs, strict=True), start=last + 1):
        _add_level(chart, y, name, cut_off, digits)
    return chart
