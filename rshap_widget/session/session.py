"""One workbench's state. Commands change it at once, and answers follow on another thread."""

import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from rshap_widget import limits
from rshap_widget.cache import Cache
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.decide.candidates import Given, read_candidates
from rshap_widget.decide.suggest import suggest
from rshap_widget.errors import EmptyReferenceError, InputError
from rshap_widget.explainer import Explainer
from rshap_widget.question.planning import Planning
from rshap_widget.question.question import Candidate, Question, Settings
from rshap_widget.question.references import Subspace
from rshap_widget.question.value_functions import MARGINAL, checked
from rshap_widget.results.ranking import Ranking
from rshap_widget.review.anchors import graphs_in
from rshap_widget.review.recording import frame_of
from rshap_widget.review.review import Review
from rshap_widget.review.verification import runnable
from rshap_widget.session import commands as do
from rshap_widget.session import kept
from rshap_widget.session.answers import Answer, Answers
from rshap_widget.session.edit_log import EditLog, in_words, place_of
from rshap_widget.session.edits.apply import apply
from rshap_widget.session.edits.candidates import with_new_candidate
from rshap_widget.session.edits.context import EditContext
from rshap_widget.session.edits.graph import EMPTY
from rshap_widget.session.opening import first_candidate, first_row
from rshap_widget.session.plan_answers import PlanAnswer, PlanAnswers
from rshap_widget.session.profiles import Profiles
from rshap_widget.session.renames import Renames
from rshap_widget.session.review_tracker import ReviewTracker
from rshap_widget.session.state import WorkbenchState
from rshap_widget.session.viewer import Found, Viewer, ViewState
from rshap_widget.session.worker import LatestOnlyWorker
from rshap_widget.work import checkpoint

_SUGGESTIONS = 3
Handled: TypeAlias = do.Edit | do.UndoRedo | do.Look | do.Adopt | do.Restore


def _nothing(*_: object) -> None:
    """Until a screen listens."""


class Session:
    def __init__(
        self, explainer: Explainer, explained: ExplainedRows, question: Question, given: Given
    ) -> None:
        limits.COHORT_ROWS.check(len(explained))
        limits.WORKBENCH_CANDIDATES.check(len(question.candidates))
        question.check_names()
        self.explainer = explainer
        self.dataset = explainer.engine.dataset
        self._first_explained = explained
        self.profiles = Profiles(self.dataset)
        self.answers = Answers(explainer, given)
        self.plan_answers = PlanAnswers(explainer)
        self.opened = self.state = WorkbenchState(
            rows=self._positions_of(explained),
            question=question,
            graph=next(iter(graphs_in(question)), EMPTY),
            planning=Planning.of(question),
        )
        self.is_reseeded = False
        """Whether its seed is a file's, and not that of the user's explainer."""
        self._changes = 0
        self.active = Viewer(ViewState.opening(self.state, len(explained)))
        """Whoever acted last. Python sees what they see, and acts for them."""
        self.viewers = [self.active]
        self.log = EditLog(self.dataset)
        self.renames = Renames()
        self.answer = Answer(self.state)
        self.plan_answer = PlanAnswer(self.state)
        self.tracker = ReviewTracker()
        self.on_change: Callable[[], None] = _nothing
        self.on_answer: Callable[[], None] = _nothing
        self.on_plans: Callable[[], None] = _nothing
        self.on_review: Callable[[], None] = _nothing
        self.lock = threading.RLock()
        self._publishing = threading.RLock()
        self._explained_by_choice: Cache[ExplainedRows] = Cache(8)
        self._answering = LatestOnlyWorker(self._work_out_answer)
        self._planning = LatestOnlyWorker(self._work_out_plans)

    @classmethod
    def start(
        cls,
        explainer: Explainer,
        rows: Any = None,
        candidates: Any = None,
        decision: Any = None,
        value_function: Any = None,
    ) -> "Session":
        if not isinstance(explainer, Explainer):
            raise InputError(
                "A workbench takes an Explainer: rs.Workbench(rs.Explainer(model, data))."
            )
        dataset = explainer.engine.dataset
        if rows is None:
            dataset.model.require_unchanged()
            explained = ExplainedRows.at(dataset, np.array([first_row(dataset)]))
        else:
            explained = ExplainedRows.read(dataset, rows)
        settings = Settings(value_function=checked(value_function or MARGINAL))
        question = Question(settings=settings, decision=decision).with_goal(dataset.meanings.goal)
        if candidates is None:
            name, contrast = first_candidate(dataset, explained)
            goal = question.basis.goal_condition()
            candidates = {name: contrast} if goal is None else {"at the goal": goal}
        listed, given = read_candidates(candidates, explained)
        return cls(explainer, explained, question.replace(candidates=listed), given)

    @classmethod
    def resume(cls, path: Path, explainer: Explainer, references: Any = None) -> "Session":
        review = Review.load(path)
        case = review.record.case
        explainer = explainer.seeded(case.setup.seed)
        explained = ExplainedRows.read(explainer.engine.dataset, frame_of(case.rows))
        session = cls(
            explainer, explained, runnable(case), read_candidates(references or {}, explained)[1]
        )
        session.is_reseeded = True
        session.tracker = ReviewTracker.resumed(review, path, session.state)
        winner = case.results[0].name
        if winner in session.state.names:
            session.active.view = replace(session.active.view, candidate=winner)
        return session

    def _positions_of(self, explained: ExplainedRows) -> tuple[int, ...] | None:
        """Where the rows are in the data, if they are there under the same labels and context."""
        positions = explained.positions_in_data()
        if positions is None:
            return None
        labels = self.dataset.index[positions]
        if list(map(str, labels)) != list(map(str, explained.labels)):
            return None
        return tuple(positions.tolist())

    def explained(self, state: WorkbenchState) -> ExplainedRows:
        rows = state.rows

        def fetch() -> ExplainedRows:
            positions = self.dataset.members(rows) if isinstance(rows, Subspace) else np.array(rows)
            if not len(positions):
                raise EmptyReferenceError("No row is in the cohort. Relax one of its conditions.")
            limits.COHORT_ROWS.check(len(positions))
            return ExplainedRows.at(self.dataset, positions)

        return self._first_explained if rows is None else self._explained_by_choice.get(rows, fetch)

    def explained_or_first(self, state: WorkbenchState) -> ExplainedRows:
        """A cohort that is empty or too large can still be edited."""
        try:
            return self.explained(state)
        except InputError:
            return self._first_explained

    def edit_context(self, state: WorkbenchState, selected: str) -> EditContext:
        own = self.explained_or_first(state).take(slice(1))
        return EditContext(
            self.dataset,
            self.profiles,
            own,
            selected,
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
            before = self.state
            state, notice = self._edited(command, viewer)
            if state != before:
                viewer.history.record(before, state, gesture)
                self._change(state, viewer, gesture)
            if isinstance(command, do.Restore):
                selected = kept.read(command.kept).selected
                self._look(do.Look(do="look", candidate=selected), viewer)
            return {"notice": notice}

    def _look(self, command: do.Look, viewer: Viewer) -> None:
        view = replace(viewer.view, **command.model_dump(exclude={"do"}, exclude_none=True))
        self.state.candidate(view.candidate)  # Raises if it is no longer there.
        viewer.view = view
        if command.width is None:
            self.active = viewer
            viewer.looks += 1
        if view.attribution == "functions" and view.candidate not in self.answer.by_function:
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
        notice = f"{verb}. {in_words(before, state, self.dataset)}"
        return {"notice": notice, "place": place_of(before, state)}

    def _edited(
        self, command: do.Edit | do.Adopt | do.Restore, viewer: Viewer
    ) -> tuple[WorkbenchState, str]:
        before = self.state
        if isinstance(command, do.Restore):
            return kept.restored(kept.read(command.kept), self.opened, self.dataset)
        if isinstance(command, do.Adopt):
            state, notice = with_new_candidate(before, self._suggested(command.name, viewer)), ""
        else:
            state, notice = apply(before, command, self.edit_context(before, viewer.view.candidate))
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
        self.tracker.note_removals(before, state, self.answer.ranking)
        plans = self.plan_answer
        if plans.final and plans.state is before and not plans.failed and state.plans_alike(before):
            self.plan_answer = replace(plans, state=state)
            self.on_change()
            self._answering.request()
        else:
            self.refresh()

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
        self.on_change()
        self._answering.request()
        self._planning.request()

    @property
    def busy(self) -> bool:
        return not self.answer.final or self.answer.state is not self.state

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
        for answer in self.answers.work_out(state, explained, first, by_function):
            self._publish(answer)
        if isinstance(self.answer.ranking, Exception):
            self._planning.request()  # If the model has changed, the plans on show are void too.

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

    def settled(self) -> Answer:
        """Wait for the answer to the state as it stands."""
        self._answering.wait()
        return self.answer

    def settled_plans(self) -> PlanAnswer:
        self._planning.wait()
        return self.plan_answer

    def close(self) -> None:
        self._answering.close()
        self._planning.close()
        self.on_change = self.on_answer = self.on_plans = self.on_review = _nothing
