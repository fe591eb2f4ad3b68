"""Snapshots of the answer, and replies to requests."""

from typing import Literal

from rshap_widget.question.frozen import Frozen
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.ranking import Ranking
from rshap_widget.session.answers import Answer, message
from rshap_widget.ui.views.decision import ProspectView, prospects
from rshap_widget.ui.views.review import ReviewView
from rshap_widget.ui.views.rows import RowPage
from rshap_widget.ui.views.subspace import Levels
from rshap_widget.wording import number


class Swatch(Frozen):
    label: str
    colour: str


class NumberLine(Frozen):
    key: str | None
    """What a click on the line selects."""
    cells: list[str]


class ChartView(Frozen):
    """What stands above a chart, and the chart's numbers for those who cannot see it."""

    part: Literal["attribution", "reward"]
    tab: str
    message: str = ""
    failed: bool = False
    legend: list[Swatch] = []
    caption: str = ""
    heads: list[str] = []
    lines: list[NumberLine] = []


class StatusView(Frozen):
    busy: bool
    sentences: list[str]
    notes: list[str]
    error: str


class OutcomeView(Frozen):
    """The part of the answer that the editors show."""

    prospects: list[ProspectView] = []
    remark: str = ""
    problem: str = ""


class FileView(Frozen):
    review: ReviewView | None
    problem: str
    path: str
    unsaved: bool


class Suggestion(Frozen):
    name: str
    count: int
    action: str
    reward: str
    adoptable: bool


class Suggestions(Frozen):
    found: list[Suggestion]
    note: str


class Reply(Frozen):
    id: str
    error: str = ""
    notice: str = ""
    text: str = ""
    rows: RowPage | None = None
    levels: Levels | None = None
    suggestions: Suggestions | None = None


def status_view(answer: Answer, trouble: str, *, busy: bool) -> StatusView:
    shown, ranking = answer.explanation, answer.ranking
    sentences, notes = [], []
    if isinstance(shown, Explanation):
        sentences, notes = [shown.summary(repr(answer.selected))], list(shown.notes)
    if isinstance(ranking, Ranking) and ranking.best.action is not None:
        advice = ranking.summary()
        if isinstance(shown, Explanation):
            repeated = f"Against {answer.selected!r} ({shown.reference_size()})"
            if advice.startswith(repeated):
                advice = advice.replace(repeated, "Against them", 1)
        sentences.append(advice)
        notes = list(dict.fromkeys(ranking.notes() + notes))
    elif isinstance(shown, Exception):
        sentences = [f"There is no answer for {answer.selected!r} as it stands."]
    rough = [note for note in notes if answer.final or "budget" not in note]
    return StatusView(busy=busy, sentences=sentences, notes=rough, error=trouble)


def outcome_view(answer: Answer) -> OutcomeView:
    ranking = answer.ranking
    if not isinstance(ranking, Ranking):
        return OutcomeView(problem=message(ranking) if ranking else "")
    if answer.selected not in ranking:
        return OutcomeView(problem=ranking.failed.get(answer.selected, ""))
    entry = ranking[answer.selected]
    remark = f"For {entry.action!r}, {entry.smallest_change}." if entry.smallest_change else ""
    if entry.audit:
        remark = f"{entry.audit.finding.capitalize()}: {entry.audit}."
    return OutcomeView(prospects=prospects(entry), remark=remark)


def suggestions_view(ranking: Ranking) -> Suggestions:
    found = [
        Suggestion(
            name=e.name,
            count=e.n_reference,
            action=e.action or "",
            reward=number(e.reward),
            adoptable=e.name != "classical",
        )
        for e in ranking
    ]
    tried = ranking.inquiry.search.rules_tried if ranking.inquiry.search else 0
    return Suggestions(
        found=found,
        note=f"{tried:,} rules were tried on half of the rows. Rewards are from the other half.",
    )
