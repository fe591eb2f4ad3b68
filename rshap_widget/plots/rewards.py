"""Each candidate's reward and best action, beside the classical reward."""

import math
from collections.abc import Sequence

from rshap_widget.plots.chart import Axis, Bar, Chart, Lane, Lanes, TableRow, Text
from rshap_widget.plots.colours import CHOSEN, NEUTRAL
from rshap_widget.plots.options import Options
from rshap_widget.question.question import CLASSICAL
from rshap_widget.results.entry import Entry
from rshap_widget.results.ranking import Ranking
from rshap_widget.wording import number, shortened

_BARRED = "cannot win"


def _caption(entry: Entry, width: int) -> str:
    if entry.action is None:
        return "" if entry.eligible else _BARRED
    ending = ""
    if not entry.eligible:
        ending = f" ({_BARRED})"
    elif entry.appraisal.lacks_plan:
        ending = " (no plan)"
    return shortened(entry.action, width - len(ending)) + ending


def _add_reward(chart: Chart, y: int, entry: Entry, name: str, colour: str) -> None:
    low, high = entry.reward_interval
    opacity = 1 if entry.eligible else 0.35
    chart.bars.append(Bar(y, 0, entry.reward, colour, thickness=0.46, opacity=opacity))
    chart.add_interval(y, low, high)
    chart.texts.append(Text(max(high, 0), y, number(entry.reward)))
    interval = f"{number(low, 5)} to {number(high, 5)}" if high > low else ""
    cells = [name, entry.action or "", number(entry.reward, 5), interval]
    chart.table.append(TableRow(cells, key=entry.name))


def rewards(ranking: Ranking, options: Options, names: Sequence[str] | None = None) -> Chart:
    """``names`` gives the lanes. By default they are the candidates with a reward, best first."""
    rewarded = {entry.name: entry for entry in ranking if not math.isnan(entry.reward)}
    has_utilities = ranking.inquiry.utilities is not None
    lanes: list[Lane] = []
    chart = Chart(
        Axis("expected utility of the best action" if has_utilities else "preference"),
        Lanes(lanes, spacing=1.4),
        x_rules=[0],
        legend={"winner": CHOSEN},
        headings=["candidate", "best action", "reward", "95% interval"],
    )
    if names is None:
        names = list(rewarded)
    for y, name in enumerate(names):
        label = shortened(ranking.shown_name(name), options.name_width)
        entry = rewarded.get(name)
        if entry is None:
            lanes.append(Lane(label, key=name, caption="no result"))
            chart.table.append(TableRow([name, "", "", ""], key=name))
            continue
        lanes.append(Lane(label, key=name, caption=_caption(entry, options.name_width)))
        wins = entry is ranking.best and entry.eligible
        _add_reward(chart, y, entry, ranking.shown_name(name), CHOSEN if wins else NEUTRAL)
    if CLASSICAL in rewarded:
        chart.thresholds.append(rewarded[CLASSICAL].reward)
    return chart
