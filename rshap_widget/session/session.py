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
from rshap_widget.results.disparities import Disparities
from rshap_widget.results.plans import Plans
from rshap_widget.results.ranking import Ranking
from rshap_widget.review.review import Review
from rshap_widget.session import commands as do
from rshap_widget.session import kept
from rshap_widget.session.answers import Answer, Answers, attempt, require_same_model
from rshap_widget.session.case_file import CaseFile
from rshap_widget.session.cases import first_shown, opening_state, with_dropped
from rshap_widget.session.chosen_rows import ChosenRows
from rshap_widget.session.edit_log import EditLog, in_words, place_of
from rshap_widget.session.edits.apply import apply
from rshap_widget.session.edits.candidates import with_new_candidate
from rshap_widget.session.edits.context import EditContext
from rshap_widget.session.group_answers import GroupAnswer, GroupAnswers, group_question
from rshap_widget.session.plan_answers import PlanAnswer, PlanAnswers
from rshap_widget.session.profiles import Profiles
from rshap_widget.session.renames import Renames
from rshap_widget.session.review_tracker import ReviewTracker
from rshap_widget.session.state import WorkbenchState
from rshap_widget.session.viewer import Found, Viewer, ViewState
from rshap_widget.session.worker import LatestOnlyWorker
from rshap_widget.work import checkpoint

_SUGGESTIONS = 3
Handled: TypeAlias = do.Edit | do.UndoRedo | do.Look | do.Adopt | do.Describe


def _nothing(*_: object) -> None:
    """Until a screen listens."""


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
        self.answers = Answers(explainer, given)
        self.plan_answers = PlanAnswers(explainer)
        self.group_answers = GroupAnswers(explainer)
        self.opened = self.state = state
        self.from_file: Literal["", "seed", "seed and meanings"] = ""
        """What its explainer has from a review, and not from the user's own."""
        self._changes = 0
        self.active = Viewer(ViewState.opening(self.state, len(rows.first)))
        """Whoever acted last. Python sees what they see, and acts for them."""
        self.viewers = [self.active]
        self.log = EditLog(rows)
        self.renames = Renames()
        self.answer = Answer(self.state)
        self.plan_answer = PlanAnswer(self.state)
        self.group_answer = GroupAnswer()
        self.tracker = ReviewTracker(self.log.editors)
        self.on_change: Callable[[], None] = _nothing
        self.on_answer: Callable[[], None] = _nothing
        self.on_plans: Callable[[], None] = _nothing
        self.on_groups: Callable[[], None] = _nothing
        self.on_review: Callable[[], None] = _nothing
        self.lock = threading.RLock()
        self._publishing = threading.RLock()
        self._answering = LatestOnlyWorker(self._work_out_answer)
        self._planning = LatestOnlyWorker(self._work_out_plans)
        self._grouping = LatestOnlyWorker(self._work_out_groups)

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
            plans=lambda: self.plan_answers.plans(state, self.explained(state)),
        )

    def admit(self) -> Viewer:
        """One more person, who starts out looking at what the last one did."""
        with self.lock:
            limits.VIEWERS.check(len(self.viewers) + 1)
            viewer = Viewer(self.active.view)
            self.viewers.append(viewer)
            return viewer

    def seen_by(self, viewer: Viewer) -> tuple[WorkbenchState, ViewState, int]:
        """The state, the view of it, and the revision: a count of the changes to either."""
        with self.lock:
            return self.state, viewer.view, self._changes + viewer.looks

    def handle(
        self, command: Handled, viewer: Viewer, gesture: str | None = None
    ) -> dict[str, str]:
        """Validate and apply a command. Returns the fields of the reply."""
        with self.lock:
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
        others = {case: notes for case, notes in self.state.notes.items() if case != key}
        with self.lock:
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
        # A finished answer is about the model as it was, so that is checked again.
        if lacks_values or not self.busy:
            self._answering.request()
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
            state, notice = with_new_candidate(before, self._suggested(command.name, viewer)), ""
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
        if group_question(before, self.dataset) != group_question(state, self.dataset):
            self._grouping.request()
        plans = self.plan_answer
        if plans.final and plans.state is before and not plans.failed and state.plans_alike(before):
            self.plan_answer = replace(plans, state=state)
            self.on_change()
            self._answering.request()
        else:
            self._answer_again()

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
        problem = self.explainer.problem(self.explained(state), state.question, self.answers.given)
        ranking = suggest(problem, within, command.vary or None, _SUGGESTIONS)
        with self.lock:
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
        self._answer_again()
        self._grouping.request()

    def _answer_again(self) -> None:
        self.on_change()
        self._answering.request()
        self._planning.request()

    @property
    def busy(self) -> bool:
        return not self.answer.final or self.answer.state is not self.state

    @property
    def has_plans(self) -> bool:
        """Whether those of what is ticked are known."""
        plans = self.plan_answer
        is_known = plans.state is self.state and plans.plans is not None
        return is_known or not self.state.planning.changes

    @property
    def has_groups(self) -> bool:
        """Whether the Groups tab has its answer, or needs none."""
        question = group_question(self.state, self.dataset)
        return question is None or question == self.group_answer.question

    @property
    def has_answer(self) -> bool:
        """Whether a review of the state as it stands can be made without waiting."""
        is_known = not self.busy and self.has_plans and self.has_groups
        return is_known and isinstance(self.answer.ranking, Ranking)

    def review_of(self, answer: Answer) -> CaseFile:
        """It waits for the plans and the groups that go with a final answer."""
        state, known = answer.state, self.plan_answer
        plans = known.plans if known.state is state else None
        if plans is None and isinstance(answer.ranking, Ranking):
            plans = attempt(self.plan_answers.plans, state, self.explained(state))
        question, compared = group_question(state, self.dataset), self.group_answer
        if compared.question != question and isinstance(answer.ranking, Ranking):
            compared = self.group_answers.work_out(question)
        return self.tracker.review(
            self.rows.case(state),
            answer,
            plans if isinstance(plans, Plans) else None,
            compared.result.table if isinstance(compared.result, Disparities) else None,
        )

    def settled_review(self) -> CaseFile:
        return self.review_of(self.settled())

    def _work_out_answer(self) -> None:
        with self.lock:
            state = self.state
            views = [viewer.view for viewer in (self.active, *self.viewers)]
        try:
            explained = self.explained(state)
        except InputError as error:
            self._publish(Answer.refused(state, error))
            return
        first = list(dict.fromkeys(view.candidate for view in views))
        by_function = [view.candidate for view in views if view.attribution == "functions"]
        known = self.answer
        is_complete = (
            known.final and known.state is state and set(by_function) <= known.by_function.keys()
        )
        if (
            is_complete
            and isinstance(known.ranking, Ranking)
            and attempt(require_same_model, explained) is None
        ):
            return
        for answer in self.answers.work_out(state, explained, first, by_function):
            self._publish(answer)
        if isinstance(self.answer.ranking, Exception):
            self._planning.request()  # If the model has changed, the plans on show are void too.
            self._grouping.request()

    def _publish(self, answer: Answer) -> None:
        with self._publishing:
            checkpoint()
            self.answer = answer
            self.on_answer()

    def _work_out_plans(self) -> None:
        state = self.state
        try:
            answers = self.plan_answers.work_out(state, self.explained(state))
        except InputError as error:
            answers = iter([PlanAnswer(state, plans=error, final=True)])
        for answer in answers:
            with self.lock:
                checkpoint()
                self.plan_answer = answer
            self.on_plans()

    def _work_out_groups(self) -> None:
        answer = self.group_answers.work_out(group_question(self.state, self.dataset))
        with self.lock:
            checkpoint()
            self.group_answer = answer
        self.on_groups()

    def settled(self) -> Answer:
        """Wait for the answer to the state as it stands."""
        self._answering.wait()
        return self.answer

    def settled_plans(self) -> PlanAnswer:
        self._answering.wait()  # It may find that the model has changed.
        self._planning.wait()
        return self.plan_answer

    def settled_groups(self) -> GroupAnswer:
        self._answering.wait()
        self._grouping.wait()
        return self.group_answer

    def close(self) -> None:
        self._answering.close()
        self._planning.close()
        self._grouping.close()
        self.on_groups = _nothing
        self.on_change = self.on_answer = self.on_plans = self.on_review = _nothing
