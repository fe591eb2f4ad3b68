"""Each candidate's reward and best action, beside the classical reward."""

import math
from collections.abc import Sequence

from rshap_widget.plots.chart import Axis, Bar, Chart, Lane, Lanes, TableRow, Text
from rshap_widget.plots.colours import CHOSEN, NEUTRAL
from rshap_widget.plots.names import fitted, text_width
from rshap_widget.plots.options import Options
from rshap_widget.question.question import CLASSICAL
from rshap_widget.results.entry import Entry
from rshap_widget.results.ranking import Ranking
from rshap_widget.wording import number

_BARRED = "cannot win"


def _caption(entry: Entry, actions: Sequence[str], width: float) -> str:
    if entry.action is None:
        return "" if entry.eligible else _BARRED
    ending = ""
    if not entry.eligible:
        ending = f" ({_BARRED})"
    elif entry.appraisal.lacks_plan:
        ending = " (no plan)"
    return fitted(entry.action, actions, width - text_width(ending)) + ending


def _add_reward(chart: Chart, y: int, entry: Entry, name: str, colour: str) -> None:
    low, high = entry.reward_interval
    opacity = 1 if entry.eligible else 0.35
    chart.bars.append(Bar(y, 0, entry.reward, colour, thickness=0.46, opacity=opacity))
    chart.add_interval(y, low, high)
    chart.texts.append(Text(max(high, 0), y, number(entry.reward)))
    interval = f"{number(low, 5)} to {number(high, 5)}" if high > low else ""
    cells = [name, _caption(entry, (), math.inf), number(entry.reward, 5), interval]
    chart.table.append(TableRow(cells, key=entry.name))


def rewards(ranking: Ranking, options: Options, names: Sequence[str] | None = None) -> Chart:
    """``names`` gives the lanes. By default they are the candidates with a reward, best first."""
    rewarded = {entry.name: entry for entry in ranking if not math.isnan(entry.reward)}
    utilities = ranking.inquiry.utilities
    actions = () if utilities is None else utilities.actions
    lanes: list[Lane] = []
    chart = Chart(
        Axis("preference" if utilities is None else "expected utility of the best action"),
        Lanes(lanes, spacing=1.4),
        x_rules=[0],
        legend={"winner": CHOSEN},
        headings=["candidate", "best action", "reward", "95% interval"],
    )
    if names is None:
        names = list(rewarded)
    shown_names = [ranking.shown_name(name) for name in names]
    for y, name in enumerate(names):
        label = fitted(shown_names[y], shown_names, options.name_width)
        entry = rewarded.get(name)
        if entry is None:
            lacking = "no probabilities" if name in ranking else "no result"
            lanes.append(Lane(label, key=name, caption=lacking))
            chart.table.append(TableRow([shown_names[y], lacking, "", ""], key=name))
            continue
        lanes.append(Lane(label, key=name, caption=_caption(entry, actions, options.name_width)))
        wins = entry is ranking.best and entry.eligible
        _add_reward(chart, y, entry, shown_names[y], CHOSEN if wins else NEUTRAL)
    if CLASSICAL in rewarded:
        chart.thresholds.append(rewarded[CLASSICAL].reward)
    return chart
