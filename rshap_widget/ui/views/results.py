"""Snapshots of the answer, and replies to requests."""

from dataclasses import replace

from rshap_widget.question.credences import Recourse
from rshap_widget.question.frozen import Frozen
from rshap_widget.question.question import CLASSICAL
from rshap_widget.results.entry import Entry
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.notes import Note
from rshap_widget.results.ranking import Ranking
from rshap_widget.session.edit_log import Place
from rshap_widget.session.messages import on_screen
from rshap_widget.session.parsing.ambiguity import Reading
from rshap_widget.session.plan_mismatch import Mismatch
from rshap_widget.ui.seen import Seen
from rshap_widget.ui.views.decision import ProspectView, prospects
from rshap_widget.ui.views.letter import LetterView
from rshap_widget.ui.views.plan import Tried, plan_sentences
from rshap_widget.ui.views.plan_and_decision import (
    difference_in_words,
    update_in_words,
)
from rshap_widget.ui.views.review import Taken
from rshap_widget.ui.views.rows import RowPage
from rshap_widget.ui.views.subspace import Levels
from rshap_widget.ui.views.waiting import waiting_in_words
from rshap_widget.wording import number


class StatusView(Frozen):
    busy: bool
    waiting: str
    """What is being worked on, for when that takes long."""
    sentences: list[str]
    difference: str
    """How the Plan tab differs from the decision, if it does."""
    update: str
    """What the button says that ends the difference. Blank for no button."""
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
    is_active: bool
    """Whether this browser acted last. In a shared notebook, only that one writes the picture."""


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
    letter: LetterView | None = None
    taken: Taken | None = None
    readings: tuple[Reading, ...] = ()
    """With an error: the ways in which the command could be read."""
    place: Place = ""
    revision: int = 0
    """That of the snapshots which show the command's effect."""


def _as_shown(ranking: Ranking, selected: str) -> Ranking:
    """Where no candidate can win, the screen speaks of the selected one, and not of classical."""
    if ranking.best.eligible or selected not in ranking:
        return ranking
    others = [entry for entry in ranking if entry.name != selected]
    return replace(ranking, entries=(ranking[selected], *others))


def _advice(ranking: Ranking, seen: Seen) -> str:
    """The sentence before it has already named the selected candidate."""
    best = ranking.best
    if isinstance(seen.explanation, Explanation) and best.name == seen.selected:
        return ranking.summary(against="them")
    if not best.eligible:
        return ""
    name = ranking.shown_name(best.name)
    return ranking.summary(against=f"the winner, {name!r} ({best.explanation.reference_size()})")


def _is_about_the_budget(note: str) -> bool:
    return isinstance(note, Note) and note.kind == "budget"


def _notes(seen: Seen, ranking: Ranking | None) -> list[str]:
    notes: list[str] = []
    if isinstance(seen.explanation, Explanation):
        notes += seen.explanation.notes
    if ranking is not None and ranking.inquiry.utilities is not None:
        notes = list(dict.fromkeys([*ranking.notes(), *notes]))
    if not seen.answer.final:
        # A rough answer's budget is the workbench's own, and more sampling is on its way.
        notes = [note for note in notes if not _is_about_the_budget(note)]
    return [on_screen(note) for note in notes]


def _what_to_do(seen: Seen, ranking: Ranking | None, *, tabs_differ: bool) -> list[str]:
    """The decision's advice and the Plan tab's. Where both give plans, each is named."""
    planned = plan_sentences(seen.plans) if seen.plans.state is seen.asked else []
    if ranking is None or ranking.best.action is None:
        return planned
    advice = _advice(ranking, seen)
    if not advice:
        return planned
    if ranking.best.smallest_change is not None and not tabs_differ:
        return [advice]
    if not isinstance(ranking.inquiry.basis, Recourse) or not (planned or tabs_differ):
        return [advice, *planned]
    return [f"Decision tab: {advice}", *(f"Plan tab: {sentence}" for sentence in planned)]


def _sentences(seen: Seen, ranking: Ranking | None, *, tabs_differ: bool) -> list[str]:
    sentences = []
    if isinstance(seen.explanation, Exception):
        sentences.append(f"There is no answer for {seen.selected!r} as it stands.")
    if ranking is not None and ranking.audit_sentences(ranking.best):
        # An audit's finding is long, and is not to be lost among other sentences.
        has_plans = seen.plans.state is seen.asked and bool(seen.asked.planning.changes)
        planned = plan_sentences(seen.plans) if has_plans else []
        return [*sentences, ranking.summary(), *planned]
    if isinstance(seen.explanation, Explanation):
        sentences.append(seen.explanation.summary(repr(seen.selected)))
    return [*sentences, *_what_to_do(seen, ranking, tabs_differ=tabs_differ)]


def status_view(seen: Seen, trouble: str) -> StatusView:
    ranking = None
    mismatch = None
    if isinstance(seen.ranking, Ranking):
        ranking = _as_shown(seen.ranking, seen.selected)
        explanation = ranking.best.explanation
        mismatch = Mismatch.of(seen.asked, explanation.meanings, explanation.players)
    return StatusView(
        busy=seen.busy,
        waiting=waiting_in_words(seen) if seen.busy else "",
        sentences=_sentences(seen, ranking, tabs_differ=mismatch is not None),
        difference="" if mismatch is None else difference_in_words(mismatch),
        update="" if mismatch is None else update_in_words(mismatch, seen.asked.question.actions),
        notes=_notes(seen, ranking),
        error=trouble,
    )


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
