"""From a workbench's state to the case that a review holds, and back."""

from typing import Literal

from rshap_widget import limits
from rshap_widget.errors import InputError
from rshap_widget.question.planning import Planning
from rshap_widget.question.question import CLASSICAL
from rshap_widget.question.references import Subspace
from rshap_widget.results.disparity_table import DisparityTable
from rshap_widget.results.ranking import Ranking
from rshap_widget.review.anchors import graphs_in
from rshap_widget.review.choices import graph_of, planning_of
from rshap_widget.review.contents import Version
from rshap_widget.review.improvements import is_wording
from rshap_widget.review.record import Case, Dropped, StoredPlans
from rshap_widget.review.recording import case_of, explained_rows_of
from rshap_widget.review.review import Review
from rshap_widget.review.setups import data_differences, model_differences
from rshap_widget.review.verification import compare, runnable
from rshap_widget.session.chosen_rows import ChosenRows, key_of, positions_of
from rshap_widget.session.edits.graph import EMPTY
from rshap_widget.session.state import CaseNotes, GroupChoice, WorkbenchState

Outcome = Literal["same", "reworded", "improved", "different"]


def _on_show(planning: Planning) -> Planning:
    return planning.replace(set_aside=())


def case_on_screen(
    state: WorkbenchState,
    key: str,
    ranking: Ranking,
    plans: StoredPlans | None,
    groups: DisparityTable | None,
) -> Case:
    notes = state.notes_on(key)
    graph_in_use = next(iter(graphs_in(state.question)), EMPTY)
    planning = _on_show(state.planning)
    is_as_it_opens = plans is None and planning == Planning.of(state.question)
    return case_of(ranking, notes.dropped).model_copy(
        update={
            "title": notes.title,
            "purpose": notes.purpose,
            "plans": plans,
            "disparities": groups,
            "planning": None if is_as_it_opens else planning,
            "cohort": state.cohort,
            "graph": None if state.graph == graph_in_use else state.graph,
        }
    )


def _notes(case: Case) -> CaseNotes:
    return CaseNotes(title=case.title, purpose=case.purpose, dropped=case.dropped)


def _group_choice(case: Case) -> GroupChoice:
    if case.disparities is None:
        return GroupChoice()
    asked = case.disparities.asked
    versus = asked.versus if isinstance(asked.versus, tuple) else None
    return GroupChoice(columns=asked.columns, versus=versus, with_changes=bool(asked.changes))


def _groups_asked(case: Case) -> object:
    table = case.disparities
    return None if table is None else (table.asked, table.goal)


def opening_state(case: Case, rows: ChosenRows) -> WorkbenchState:
    """The state that shows a case. Its rows must be in the data, or be the workbench's own."""
    chosen: tuple[int, ...] | Subspace | None = case.cohort
    if chosen is None:
        explained = explained_rows_of(case, rows.first.dataset)
        chosen = positions_of(explained)
        if chosen is None and key_of(explained) != key_of(rows.first):
            raise InputError(
                "That review is about rows that this workbench does not have. Open it from the "
                "file browser."
            )
    state = WorkbenchState(
        rows=chosen,
        question=runnable(case),
        graph=graph_of(case) or EMPTY,
        planning=planning_of(case),
        groups=_group_choice(case),
    )
    state.question.check_names()
    limits.WORKBENCH_CANDIDATES.check(len(state.question.candidates))
    return state.noting(rows.case(state), **dict(_notes(case)))


def first_shown(review: Review, state: WorkbenchState) -> str:
    """The candidate that was on screen when the review was saved, or else its winner."""
    wanted = [review.contents.selected, review.case.results[0].name]
    return next((name for name in wanted if name in state.names), None) or state.names[0]


def with_dropped(
    state: WorkbenchState, before: WorkbenchState, key: str, ranking: object
) -> WorkbenchState:
    """Record each candidate that was removed, with its result if the last ranking had it."""
    dropped = list(state.notes_on(key).dropped)
    for candidate in before.question.candidates:
        if candidate.name in state.names:
            continue
        result = Dropped(candidate=candidate)
        if (
            isinstance(ranking, Ranking)
            and candidate in ranking.inquiry.candidates
            and candidate.name in ranking
        ):
            appraisal = ranking[candidate.name].appraisal
            result = result.replace(action=appraisal.action, reward=appraisal.reward)
        dropped.append(result)
    return state.noting(key, dropped=dropped)


def asks_the_same(case: Case, state: WorkbenchState, key: str) -> bool:
    """Whether a state is what opening the case gives, given that both are about the same people."""
    return (
        _notes(case) == state.notes_on(key)
        and case.cohort == state.cohort
        and (graph_of(case) or EMPTY) == state.graph
        and planning_of(case) == _on_show(state.planning)
        and runnable(case) == state.question
    )


def on_computing_again(version: Version, fresh: Case, ranking: Ranking) -> Outcome:
    """What became of the stored results, rounding aside."""
    stored = version.case
    assert isinstance(stored, Case)
    if any(data_differences(stored.setup, fresh.setup)):
        return "different"
    if any(model_differences(stored.setup, fresh.setup)):
        return "different"
    if _groups_asked(stored) != _groups_asked(fresh):
        return "different"
    if stored.wording is not None and stored.meanings != fresh.meanings:
        return "different"
    candidates = stored.inquiry.candidates
    skipped = {c.name for c in candidates if c.reference.kind == "given" and c.name in fresh.failed}
    if stored.form == "explanation" and candidates:
        # A workbench adds the classical reference, which a lone explanation does not have.
        skipped.add(CLASSICAL)
    explanation = ranking.best.explanation
    context = explanation.origin.explained.context_if_known()
    columns = explanation.rows.columns
    if context is not None:
        columns += context.columns
    unaccounted, improved = compare(stored, version.stored.version, fresh, columns, skipped)
    if unaccounted:
        return "different"
    if not improved:
        return "same"
    return "reworded" if all(map(is_wording, improved)) else "improved"
