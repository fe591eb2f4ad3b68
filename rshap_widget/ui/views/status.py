"""The status line: the answer in sentences, and its notes."""

from dataclasses import replace

from rshap_widget.question.credences import Recourse
from rshap_widget.question.frozen import Frozen
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.notes import Note
from rshap_widget.results.ranking import Ranking
from rshap_widget.session.messages import on_screen
from rshap_widget.session.plan_mismatch import Mismatch
from rshap_widget.ui.seen import Seen
from rshap_widget.ui.tabs import TABS
from rshap_widget.ui.views.plan_and_decision import (
    difference_in_words,
    update_in_words,
)
from rshap_widget.ui.views.plan_words import cheapest_in_words, plan_sentences
from rshap_widget.ui.views.waiting import waiting_in_words


class StatusView(Frozen):
    busy: bool
    chart_is_final: bool
    """Whether the upper chart is done, though other candidates may not be."""
    waiting: str
    """What is being worked on, for when that takes long."""
    sentences: list[str]
    difference: str
    """How the Plan tab differs from the decision, if it does."""
    update: str
    """What the button says that ends the difference. Blank for no button."""
    notes: list[str]
    error: str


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
    cheapest = cheapest_in_words(seen.plans) if planned else ""
    has_the_plan = ranking.best.smallest_change is not None or (cheapest and cheapest in advice)
    if has_the_plan and not tabs_differ:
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


def _has_final_chart(seen: Seen) -> bool:
    explanation = seen.explanation
    is_final = isinstance(explanation, Explanation) and explanation.is_final
    tab = TABS["attribution"][seen.view.attribution]
    return is_final and seen.answer.state is seen.asked and tab.is_of_one_explanation


def status_view(seen: Seen, trouble: str) -> StatusView:
    ranking = None
    mismatch = None
    if isinstance(seen.ranking, Ranking):
        ranking = _as_shown(seen.ranking, seen.selected)
        explanation = ranking.best.explanation
        mismatch = Mismatch.of(seen.asked, explanation.meanings, explanation.players)
    return StatusView(
        busy=seen.busy,
        chart_is_final=not seen.busy or _has_final_chart(seen),
        waiting=waiting_in_words(seen) if seen.busy else "",
        sentences=_sentences(seen, ranking, tabs_differ=mismatch is not None),
        difference="" if mismatch is None else difference_in_words(mismatch),
        update="" if mismatch is None else update_in_words(mismatch, seen.asked.question.actions),
        notes=_notes(seen, ranking),
        error=trouble,
    )
