"""Snapshots of the answer, and replies to requests."""

from rshap_widget.question.frozen import Frozen
from rshap_widget.question.question import CLASSICAL
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.ranking import Entry, Ranking
from rshap_widget.session.answers import Answer, message
from rshap_widget.ui.views.decision import ProspectView, prospects
from rshap_widget.ui.views.review import ReviewView
from rshap_widget.ui.views.rows import RowPage
from rshap_widget.ui.views.subspace import Levels
from rshap_widget.wording import number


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


def _remark(entry: Entry) -> str:
    if entry.audit:
        return f"{entry.audit.finding.capitalize()}: {entry.audit}."
    if entry.smallest_change:
        return f"For {entry.action!r}, {entry.smallest_change}."
    return ""


def outcome_view(answer: Answer) -> OutcomeView:
    ranking = answer.ranking
    if ranking is None:
        return OutcomeView()
    if isinstance(ranking, Exception):
        return OutcomeView(problem=message(ranking))
    if answer.selected not in ranking:
        return OutcomeView(problem=ranking.failed.get(answer.selected, ""))
    entry = ranking[answer.selected]
    return OutcomeView(prospects=prospects(entry), remark=_remark(entry))


def suggestions_view(ranking: Ranking) -> Suggestions:
    found = [
        Suggestion(
            name=entry.name,
            count=entry.n_reference,
            action=entry.action or "",
            reward=number(entry.reward),
            adoptable=entry.name != CLASSICAL,
        )
        for entry in ranking
    ]
    search = ranking.inquiry.search
    tried = search.rules_tried if search else 0
    return Suggestions(
        found=found,
        note=f"{tried:,} rules were tried on half of the rows. Rewards are from the other half.",
    )
