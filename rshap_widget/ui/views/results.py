"""Snapshots of the answer, and replies to requests."""

from rshap_widget.question.frozen import Frozen
from rshap_widget.question.question import CLASSICAL
from rshap_widget.results.entry import Entry
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.notes import Note
from rshap_widget.results.ranking import Ranking
from rshap_widget.session.edit_log import Place
from rshap_widget.session.messages import on_screen
from rshap_widget.session.parsing.ambiguity import Reading
from rshap_widget.ui.seen import Seen
from rshap_widget.ui.views.decision import ProspectView, prospects
from rshap_widget.ui.views.plan import Tried, plan_sentences
from rshap_widget.ui.views.review import Taken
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


class KeptView(Frozen):
    """The edits, for the notebook to keep."""

    revision: int
    edits: str | None
    """``None`` while the workbench is as its cell opens it."""
    about: str


class StillView(Frozen):
    revision: int
    bundle: dict[str, str]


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
    tried: Tried | None = None
    taken: Taken | None = None
    readings: tuple[Reading, ...] = ()
    """With an error: the ways in which the command could be read."""
    place: Place = ""
    revision: int = 0
    """That of the snapshots which show the command's effect."""


def _advice(ranking: Ranking, seen: Seen) -> str:
    """The sentence before it has already named the selected candidate."""
    is_named = isinstance(seen.explanation, Explanation) and ranking.best.name == seen.selected
    return ranking.summary(against="them" if is_named else "")


def _is_about_the_budget(note: str) -> bool:
    return isinstance(note, Note) and note.kind == "budget"


def status_view(seen: Seen, trouble: str) -> StatusView:
    explanation = seen.explanation
    ranking = seen.ranking
    sentences = []
    notes: list[str] = []
    if isinstance(explanation, Explanation):
        sentences.append(explanation.summary(repr(seen.selected)))
        notes += explanation.notes
    if isinstance(ranking, Ranking) and ranking.best.action is not None:
        sentences.append(_advice(ranking, seen))
    elif isinstance(explanation, Exception):
        sentences.append(f"There is no answer for {seen.selected!r} as it stands.")
    if isinstance(ranking, Ranking) and ranking.inquiry.utilities is not None:
        notes = list(dict.fromkeys([*ranking.notes(), *notes]))
    has_own_plan = isinstance(ranking, Ranking) and ranking.best.smallest_change is not None
    if seen.plans.state is seen.asked and not has_own_plan:
        sentences += plan_sentences(seen.plans)
    if not seen.answer.final:
        # A rough answer's budget is the workbench's own, and more sampling is on its way.
        notes = [note for note in notes if not _is_about_the_budget(note)]
    told = [on_screen(note) for note in notes]
    return StatusView(busy=seen.busy, sentences=sentences, notes=told, error=trouble)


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
