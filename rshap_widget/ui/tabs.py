"""The workbench's chart tabs, and what each shows of an answer. The browser is sent this list."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple, TypeAlias

from rshap_widget.decide.rewards import turning_points
from rshap_widget.plots.belief import belief
from rshap_widget.plots.chart import Chart
from rshap_widget.plots.gaps import audit_gap
from rshap_widget.plots.kinds import KINDS, Kind
from rshap_widget.plots.rewards import rewards
from rshap_widget.plots.side_by_side import side_by_side
from rshap_widget.question.audit import Audit
from rshap_widget.question.question import CLASSICAL
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.ranking import Ranking
from rshap_widget.session.messages import on_screen
from rshap_widget.session.state import WorkbenchState
from rshap_widget.ui.dependence_tab import dependence_chart
from rshap_widget.ui.seen import Seen
from rshap_widget.ui.views.plan import plan_chart

Part: TypeAlias = Literal["attribution", "reward"]
Shown: TypeAlias = Chart | Exception | str
"""A chart, the error that took its place, or the words that say why there is none."""


class Tab(NamedTuple):
    title: str
    show: Callable[[Seen], Shown | None]
    """Gives ``None`` while the part of the answer that it needs has not come in."""
    is_of_one_explanation: bool = False
    """Whether the selected candidate's values are all that it needs."""


def _explanation_tab(
    title: str, show: Callable[[Explanation, Seen], Shown | None], *, compares: bool = False
) -> Tab:
    def once_explained(seen: Seen) -> Shown | None:
        if not isinstance(seen.explanation, Explanation):
            return seen.explanation
        return show(seen.explanation, seen)

    return Tab(title, once_explained, is_of_one_explanation=not compares)


def _ranking_tab(title: str, show: Callable[[Ranking, Seen], Shown]) -> Tab:
    def once_ranked(seen: Seen) -> Shown | None:
        if seen.ranking is None:
            return None
        if seen.answer.state.question.decision is None:
            return (
                "Which candidate helps this person most? Say what they could do in the Decision "
                "tab, and each one's reward shows here."
            )
        if isinstance(seen.ranking, Exception):
            return seen.ranking
        return show(seen.ranking, seen)

    return Tab(title, once_ranked)


def _of_kind(kind: Kind, explanation: Explanation, seen: Seen) -> Shown | None:
    if kind.needs_many_rows and len(explanation) == 1:
        if seen.answer.state.rows != seen.asked.rows:
            return None
        return "This chart shows many rows at once. Open the row picker above, and choose a cohort."
    if kind.tab == "dependence":
        return dependence_chart(explanation, seen)
    return kind.describe(explanation, seen.options)


def _against_classical(explanation: Explanation, seen: Seen) -> Shown | None:
    if not isinstance(seen.ranking, Ranking):
        return seen.ranking
    classical = seen.ranking[CLASSICAL].explanation
    return side_by_side({seen.selected: explanation, CLASSICAL: classical}, seen.options)


def _by_value_function(_explanation: Explanation, seen: Seen) -> Shown | None:
    series = {}
    remarks = []
    for name, result in seen.by_function.items():
        if isinstance(result, Explanation):
            series[name] = result
        else:
            remarks.append(f"No {name} values. {on_screen(result)}")
    if not series:
        return None
    if "causal" not in seen.by_function:
        remarks.append("Draw a causal order to see causal values too.")
    chart = side_by_side(series, seen.options)
    chart.caption = " ".join([chart.caption, *remarks]).strip()
    return chart


def shows_gap(state: WorkbenchState, tab: str) -> bool:
    """Under an audit the tab of rewards has the gap instead, and its lanes are features."""
    basis = state.question.basis
    return tab == "rewards" and isinstance(basis, Audit) and not basis.is_format_1


def _rewards(ranking: Ranking, seen: Seen) -> Shown:
    if shows_gap(seen.answer.state, "rewards"):
        if seen.selected not in ranking:
            return on_screen(ranking.failed.get(seen.selected, ""))
        if sentences := ranking.audit_sentences(ranking[seen.selected]):
            return audit_gap(sentences, seen.options)
    # In the editor's order, so that bars do not jump about while a bound is dragged.
    return rewards(ranking, seen.options, seen.answer.state.names)


def _against_belief(ranking: Ranking, seen: Seen) -> Shown:
    utilities = seen.answer.state.question.utilities
    if utilities is None or len(utilities.outcomes) != 2:
        return "This chart needs a utility table with two outcomes."
    if seen.selected not in ranking or ranking[seen.selected].action is None:
        return f"{seen.selected!r} has no probabilities."
    return belief(ranking[seen.selected], utilities, turning_points(utilities))


def _spread_of_costs(seen: Seen) -> Shown:
    """The browser lists the plans themselves."""
    return plan_chart(seen.plans) or ""


def _attribution_tabs() -> dict[str, Tab]:
    of_kinds = {
        kind.tab: _explanation_tab(kind.tab.capitalize(), partial(_of_kind, kind))
        for kind in KINDS.values()
        if kind.tab is not None
    }
    return {
        "waterfall": of_kinds.pop("waterfall"),
        "classical": _explanation_tab("Against classical", _against_classical, compares=True),
        "functions": _explanation_tab("Value functions", _by_value_function, compares=True),
        **of_kinds,
    }


TABS: dict[Part, dict[str, Tab]] = {
    "attribution": _attribution_tabs(),
    "reward": {
        "plans": Tab("Plans", _spread_of_costs),
        "rewards": _ranking_tab("Rewards", _rewards),
        "belief": _ranking_tab("Against belief", _against_belief),
    },
}
