"""The selected candidate's results, which stand beside the utility table."""

from rshap_widget.question.frozen import Frozen
from rshap_widget.question.utilities import Utilities
from rshap_widget.results.entry import Entry
from rshap_widget.session.messages import on_screen
from rshap_widget.ui.seen import Seen
from rshap_widget.wording import number, percent


class ProspectView(Frozen):
    action: str
    chance: str
    interval: str
    expected: str
    effort: str
    arithmetic: str
    """How the utilities, the chance and the effort give ``expected``. Blank with no effort."""
    best: bool


class OutcomeView(Frozen):
    """The part of the answer that the editors show."""

    prospects: list[ProspectView] = []
    remark: str = ""
    problem: str = ""


def _interval(entry: Entry, action: int) -> str:
    if not entry.appraisal.chance_intervals:
        return ""
    low, high = entry.appraisal.chance_intervals[action]
    decimals = 1 if high - low < 0.01 else 0
    return f"{100 * low:.{decimals}f}–{high:.{decimals}%}" if low < high else ""


def _arithmetic(entry: Entry, utilities: Utilities, action: int) -> str:
    appraisal = entry.appraisal
    if not appraisal.efforts:
        return ""
    terms = [
        f"{number(100 * credence)}% × {number(utility)}"
        for credence, utility in zip(
            appraisal.credences[action], utilities.values[action], strict=True
        )
    ]
    effort, expected = appraisal.efforts[action], appraisal.expected[action]
    return (
        f"{' + '.join(terms)} = {number(expected + effort)}, "
        f"less an effort of {number(effort)}, is {number(expected)}"
    )


def _prospects(entry: Entry) -> list[ProspectView]:
    if entry.utilities is None or not entry.appraisal.expected:
        return []
    chances = entry.appraisal.chances
    efforts = entry.appraisal.efforts
    return [
        ProspectView(
            action=action,
            chance=percent(chances[index]),
            interval=_interval(entry, index),
            expected=number(entry.appraisal.expected[index]),
            effort=number(efforts[index]) if efforts else "",
            arithmetic=_arithmetic(entry, entry.utilities, index),
            best=action == entry.action,
        )
        for index, action in enumerate(entry.utilities.actions)
    ]


def _remark(entry: Entry) -> str:
    if entry.audit:
        return f"{entry.audit.finding.capitalize()}: {entry.audit}."
    return entry.advice


def outcome_view(seen: Seen) -> OutcomeView:
    ranking = seen.ranking
    if ranking is None:
        return OutcomeView()
    if isinstance(ranking, Exception):
        return OutcomeView(problem=on_screen(ranking))
    if seen.selected not in ranking:
        return OutcomeView(problem=on_screen(ranking.failed.get(seen.selected, "")))
    entry = ranking[seen.selected]
    return OutcomeView(prospects=_prospects(entry), remark=_remark(entry))
