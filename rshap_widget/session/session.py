"""One workbench's state. Commands change it at once, and answers follow on another thread."""

import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Literal, TypeAlias

from rshap_widget import limits
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.decide.candidates import Given
from rshap_widget.decide.suggest import suggest
from rshap_widget.errors import InputError
from rshap_widget.explainer import Explainer
from rshap_widget.question.question import Candidate
from rshap_widget.question.references import Subspace
from rshap_widget.results.ranking import Ranking
from rshap_widget.review.review import Review
from rshap_widget.session import commands as do
from rshap_widget.session import kept
from rshap_widget.session.answers import Answer
from rshap_widget.session.case_file import CaseFile
from rshap_widget.session.cases import first_shown, opening_state, with_dropped
from rshap_widget.session.chosen_rows import ChosenRows
from rshap_widget.session.edit_log import EditLog, in_words, place_of
from rshap_widget.session.edits.apply import apply
from rshap_widget.session.edits.candidates import with_new_candidate
from rshap_widget.session.edits.context import EditContext
from rshap_widget.session.followers import Followers, Wanted
from rshap_widget.session.group_answers import group_question
from rshap_widget.session.plan_answers import PlanAnswer
from rshap_widget.session.profiles import Profiles
from rshap_widget.session.renames import Renames
from rshap_widget.session.review_tracker import ReviewTracker
from rshap_widget.session.state import WorkbenchState
from rshap_widget.session.viewer import Found, Viewer, ViewState
from rshap_widget.session.worker import unheard

_SUGGESTIONS = 3
Handled: TypeAlias = do.Edit | do.UndoRedo | do.Look | do.Adopt | do.Describe


class Session:
    def __init__(
        self, explainer: Explainer, rows: ChosenRows, state: WorkbenchState, given: Given
    ) -> None:
        limits.COHORT_ROWS.check(len(rows.first))
        limits.WORKBENCH_CANDIDATES.check(len(state.question.candidates))
        state.question.check_names()
        self.explainer = explainer
        self.dataset = explainer.engine.dataset
        self.rows = rows
        self.profiles = Profiles(self.dataset)
        self.given = given
        self.opened = self.state = state
        self.from_file: Literal["", "seed", "seed and meanings"] = ""
        """What its explainer has from a review, and not from the user's own."""
        self._changes = 0
        self.active = Viewer(ViewState.opening(self.state, len(rows.first)))
        """Whoever acted last. Python sees what they see, and acts for them."""
        self.viewers = [self.active]
        self.log = EditLog(rows)
        self.renames = Renames()
        self.tracker = ReviewTracker(self.log.editors)
        self.on_change: Callable[[], None] = unheard
        self.on_review: Callable[[], None] = unheard
        self._lock = threading.RLock()
        self.followers = Followers(explainer, rows, given, self._wanted)

    def _wanted(self) -> Wanted:
        with self._lock:
            return Wanted(self.state, [viewer.view for viewer in (self.active, *self.viewers)])

    def explained(self, state: WorkbenchState) -> ExplainedRows:
        return self.rows.explained(state)

    def edit_context(self, state: WorkbenchState, selected: str) -> EditContext:
        explained = self.rows.explained_or_first(state)
        return EditContext(
            self.dataset,
            self.profiles,
            explained.take(slice(1)),
            selected,
            n_explained=len(explained),
            plans=lambda: self.followers.plans_of(state),
        )

    def admit(self) -> Viewer:
        """One more person, who starts out looking at what the last one did."""
        with self._lock:
            limits.VIEWERS.check(len(self.viewers) + 1)
            viewer = Viewer(self.active.view)
            self.viewers.append(viewer)
            return viewer

    def seen_by(self, viewer: Viewer) -> tuple[WorkbenchState, ViewState, int]:
        """The state, the view of it, and the revision: a count of the changes to either."""
        with self._lock:
            return self.state, viewer.view, self._changes + viewer.looks

    def handle(
        self, command: Handled, viewer: Viewer, gesture: str | None = None
    ) -> dict[str, str]:
        """Validate and apply a command. Returns the fields of the reply."""
        with self._lock:
            if isinstance(command, do.Look):
                self._look(command, viewer)
                return {"notice": ""}
            if isinstance(command, do.UndoRedo):
                return self._travel(command, viewer)
            state, notice = self._edited(command, viewer)
            self._edit(state, viewer, gesture)
            return {"notice": notice}

    def _edit(self, state: WorkbenchState, viewer: Viewer, gesture: str | None = None) -> None:
        if state != self.state:
            viewer.history.record(self.state, state, gesture)
            self._change(state, viewer, gesture)

    def _turn_to(self, state: WorkbenchState, selected: str, viewer: Viewer) -> None:
        """Show a state from elsewhere. What was noted on other cases stays."""
        key = self.rows.case(state)
        with self._lock:
            others = {case: notes for case, notes in self.state.notes.items() if case != key}
            self._edit(state.replace(notes=others | state.notes), viewer)
            self._look(do.Look(do="look", candidate=selected), viewer)

    def restore(self, text: str, viewer: Viewer) -> str:
        edits = kept.read(text)
        state, notice = kept.restored(edits, self.opened, self.dataset)
        self.tracker.restore(edits.remarks)
        self._turn_to(state, edits.selected, viewer)
        return notice

    def open(self, path: Path, viewer: Viewer) -> str:
        review = Review.load(path)
        state = opening_state(review.case, self.rows)
        self.tracker.open(self.rows.case(state), review, path)
        self._turn_to(state, first_shown(review, state), viewer)
        return f"Opened {path.name}. Undo brings back what was on screen."

    def _look(self, command: do.Look, viewer: Viewer) -> None:
        view = replace(viewer.view, **command.model_dump(exclude={"do"}, exclude_none=True))
        self.state.candidate(view.candidate)  # Raises if it is no longer there.
        viewer.view = view
        if command.width is None:
            self.active = viewer
            viewer.looks += 1
        lacks_values = (
            view.attribution == "functions" and view.candidate not in self.answer.by_function
        )
        if lacks_values or not self.busy:
            self.followers.follow_values()
        self.on_change()

    def _travel(self, command: do.UndoRedo, viewer: Viewer) -> dict[str, str]:
        before = self.state
        try:
            state = viewer.history.travel(command.do, before)
        finally:
            self.on_change()  # The arrows follow the history, even where a step was passed over.
        if state == before:
            return {"notice": ""}
        self._change(state, viewer, None)
        verb = "Undone" if command.do == "undo" else "Redone"
        notice = f"{verb}. {in_words(before, state, self.rows.case(state), self.dataset)}"
        return {"notice": notice, "place": place_of(before, state)}

    def _edited(
        self, command: do.Edit | do.Adopt | do.Describe, viewer: Viewer
    ) -> tuple[WorkbenchState, str]:
        before = self.state
        key = self.rows.case(before)
        if isinstance(command, do.Describe):
            written = command.model_dump(exclude={"do"}, exclude_none=True)
            return before.noting(key, **{name: text.strip() for name, text in written.items()}), ""
        if isinstance(command, do.Adopt):
            state = with_new_candidate(before, self._suggested(command.name, viewer))
            notice = ""
        else:
            state, notice = apply(before, command, self.edit_context(before, viewer.view.candidate))
        if isinstance(command, do.RemoveCandidate):
            state = with_dropped(state, before, key, self.answer.ranking)
        return (before if state == before else state.after_edit_of(before)), notice

    def _change(self, state: WorkbenchState, editor: Viewer, gesture: str | None) -> None:
        before, self.state = self.state, state
        self._changes += 1
        self.active = editor
        for viewer in self.viewers:
            viewer.view = viewer.view.following(before, state)
        editor.view = editor.view.turned_to(before, state)
        self.log.add(editor, before, state, gesture)
        self.renames.note(before, state)
        self.followers.keep_plans(before, state)
        self.on_change()
        self.followers.follow_edit(before, state)

    def suggest(self, command: do.Suggest, viewer: Viewer) -> Ranking:
        state = self.state
        if state.question.decision is None:
            raise InputError(
                "A search needs a decision to judge by. Set up Recourse in the Decision tab."
            )
        within = state.candidate(command.within).reference if command.within else None
        if not isinstance(within, Subspace | None):
            raise InputError("A search can only narrow a candidate that is made of conditions.")
        self.dataset.model.require_unchanged()
        problem = self.explainer.problem(self.explained(state), state.question, self.given)
        ranking = suggest(problem, within, command.vary or None, _SUGGESTIONS)
        with self._lock:
            viewer.found = Found(ranking, state, command.within or None)
            self.on_change()
        return ranking

    def _suggested(self, name: str, viewer: Viewer) -> Candidate:
        suggestions = viewer.suggestions(self.state)
        if suggestions is None or name not in suggestions:
            raise InputError("That suggestion is out of date. Search again.")
        entry = suggestions[name]
        return Candidate(
            name=name, reference=entry.explanation.reference, held_out_reward=entry.reward
        )

    def refresh(self) -> None:
        self.on_change()
        self.followers.follow_all()

    @property
    def answer(self) -> Answer:
        return self.followers.values.latest

    @property
    def busy(self) -> bool:
        return not self.answer.final or self.answer.state is not self.state

    @property
    def has_plans(self) -> bool:
        """Whether those of what is ticked are known."""
        plans = self.followers.plans.latest
        is_known = plans.state is self.state and plans.plans is not None
        return is_known or not self.state.planning.changes

    @property
    def has_groups(self) -> bool:
        """Whether the Groups tab has its answer, or needs none."""
        question = group_question(self.state, self.dataset)
        return question is None or question == self.followers.groups.latest.question

    @property
    def has_answer(self) -> bool:
        """Whether a review of the state as it stands can be made without waiting."""
        is_known = not self.busy and self.has_plans and self.has_groups
        return is_known and isinstance(self.answer.ranking, Ranking)

    def review_of(self, answer: Answer) -> CaseFile:
        """It waits for the plans and the groups that go with a final answer."""
        plans = self.followers.plans_beside(answer)
        table = self.followers.table_beside(answer)
        return self.tracker.review(self.rows.case(answer.state), answer, plans, table)

    def settled_review(self) -> CaseFile:
        return self.review_of(self.settled())

    def settled(self) -> Answer:
        """Wait for the answer to the state as it stands."""
        self.followers.values.wait()
        return self.answer

    def settled_plans(self) -> PlanAnswer:
        self.settled()  # It may find that the model has changed.
        self.followers.plans.wait()
        return self.followers.plans.latest

    def close(self) -> None:
        self.followers.close()
        self.on_change = unheard
        self.on_review = unheard
