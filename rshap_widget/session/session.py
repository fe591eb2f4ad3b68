"""One workbench's state. Commands change it at once, and answers follow on another thread."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from rshap_widget import limits
from rshap_widget.cache import Cache
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.decide.candidates import Given, read_candidates
from rshap_widget.decide.suggest import suggest
from rshap_widget.errors import EmptyReferenceError, InputError
from rshap_widget.explainer import Explainer
from rshap_widget.question.question import Candidate, Question, Settings
from rshap_widget.question.references import Subspace
from rshap_widget.question.value_functions import MARGINAL, checked
from rshap_widget.results.ranking import Ranking
from rshap_widget.review.anchors import graphs_in
from rshap_widget.review.recording import frame_of
from rshap_widget.review.review import Review
from rshap_widget.review.verification import runnable
from rshap_widget.session import commands as do
from rshap_widget.session.answers import Answer, Answers
from rshap_widget.session.edits.apply import EditContext, apply, with_new_candidate
from rshap_widget.session.edits.graph import EMPTY
from rshap_widget.session.history import History
from rshap_widget.session.opening import first_candidate, first_row
from rshap_widget.session.profiles import Profiles
from rshap_widget.session.review_tracker import ReviewTracker
from rshap_widget.session.state import WorkbenchState
from rshap_widget.session.worker import LatestOnlyWorker
from rshap_widget.work import checkpoint


@dataclass(frozen=True)
class ViewState:
    """What is being looked at. Undo leaves it alone."""

    candidate: str
    feature: str = ""
    attribution: str = "waterfall"
    reward: str = "rewards"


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
        state = WorkbenchState(
            rows=self._positions_of(explained),
            question=question,
            graph=next(iter(graphs_in(question)), EMPTY),
        )
        self.history = History(state)
        self.view_state = ViewState(
            state.names[0], attribution="cohort" if len(explained) > 1 else "waterfall"
        )
        self.answer = Answer(state, self.view_state.candidate)
        self.tracker = ReviewTracker()
        self.suggestions: Ranking | None = None
        self.on_change: Callable[[], None] = _nothing
        self.on_answer: Callable[[Answer], None] = _nothing
        self.on_review: Callable[[], None] = _nothing
        self.lock = threading.RLock()
        self._publishing = threading.RLock()
        self._explained_by_choice: Cache[ExplainedRows] = Cache(8)
        self._worker = LatestOnlyWorker(self._work)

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
        session.tracker = ReviewTracker.resumed(review, path, session.state)
        winner = case.results[0].name
        if winner in session.state.names:
            session.view_state = replace(session.view_state, candidate=winner)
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

    @property
    def state(self) -> WorkbenchState:
        return self.history.now

    def explained(self, state: WorkbenchState) -> ExplainedRows:
        rows = state.rows

        def fetch() -> ExplainedRows:
            positions = self.dataset.members(rows) if isinstance(rows, Subspace) else np.array(rows)
            if not len(positions):
                raise EmptyReferenceError("No row is in the cohort. Relax one of its conditions.")
            limits.COHORT_ROWS.check(len(positions))
            return ExplainedRows.at(self.dataset, positions)

        return self._first_explained if rows is None else self._explained_by_choice.get(rows, fetch)

    def edit_context(self, state: WorkbenchState) -> EditContext:
        try:
            explained = self.explained(state)
        except InputError:  # A cohort that is empty or too large can still be edited.
            explained = self._first_explained
        selected = self._selected_in(state)
        return EditContext(self.dataset, self.profiles, explained.take(slice(1)), selected)

    def _selected_in(self, state: WorkbenchState) -> str:
        if self.view_state.candidate in state.names:
            return self.view_state.candidate
        return state.names[0]

    def handle(
        self, command: do.Edit | do.UndoRedo | do.Look | do.Adopt, gesture: str | None = None
    ) -> str:
        """Validate and apply a command. Returns anything that the user should be told."""
        with self.lock:
            state_before, view_before = self.state, self.view_state
            notice = self._apply(command, gesture)
            if self.state is not state_before:
                self._follow(state_before)
            if self.state is not state_before or self.view_state != view_before:
                self.refresh()
            return notice

    def _apply(
        self, command: do.Edit | do.UndoRedo | do.Look | do.Adopt, gesture: str | None
    ) -> str:
        notice = ""
        if isinstance(command, do.Look):
            looks = command.model_dump(exclude={"do"}, exclude_none=True)
            view_state = replace(self.view_state, **looks)
            self.state.candidate(view_state.candidate)  # Raises if it is no longer there.
            self.view_state = view_state
        elif isinstance(command, do.UndoRedo):
            self.history.travel(command.do)
        elif isinstance(command, do.Adopt):
            self._record(with_new_candidate(self.state, self._suggested(command.name)))
        else:
            state, notice = apply(self.state, command, self.edit_context(self.state))
            self._record(state, gesture)
        return notice

    def _record(self, state: WorkbenchState, gesture: str | None = None) -> None:
        """Once edited, the rules of a search are candidates like any other."""
        if state != self.state:
            self.history.record(state.asking(search=None), gesture)

    def _follow(self, before: WorkbenchState) -> None:
        """Look at what an edit has brought in, and note what it has taken out."""
        state = self.state
        arrived = [name for name in state.names if name not in before.names]
        selected = arrived[0] if arrived else self._selected_in(state)
        chart = self.view_state.attribution
        is_one_row = isinstance(state.rows, tuple) and len(state.rows) == 1
        if is_one_row and chart == "cohort":
            chart = "waterfall"
        elif isinstance(state.rows, Subspace) and not isinstance(before.rows, Subspace):
            chart = "cohort"
        self.view_state = replace(self.view_state, candidate=selected, attribution=chart)
        self.tracker.note_removals(before, state, self.answer.ranking)

    def suggest(self, command: do.Suggest) -> Ranking:
        state = self.state
        if state.question.decision is None:
            raise InputError(
                "A search needs a decision to judge by. Set up Recourse in the Decision tab."
            )
        within = state.candidate(command.within).reference if command.within else None
        if not isinstance(within, Subspace | None):
            raise InputError("A search can only narrow a candidate that is made of conditions.")
        self.dataset.model.require_unchanged()
        self.suggestions = suggest(
            self.explainer.problem(self.explained(state), state.question, self.answers.given),
            within,
            command.vary or None,
            3,
        )
        return self.suggestions

    def _suggested(self, name: str) -> Candidate:
        if self.suggestions is None or name not in self.suggestions:
            raise InputError("That suggestion is out of date. Search again.")
        entry = self.suggestions[name]
        return Candidate(
            name=name, reference=entry.explanation.reference, held_out_reward=entry.reward
        )

    def refresh(self) -> None:
        self._worker.request()
        self.on_change()

    @property
    def busy(self) -> bool:
        answer = self.answer
        return (
            not answer.final
            or answer.state is not self.state
            or answer.selected != self.view_state.candidate
            or (self.view_state.attribution == "functions" and not answer.by_function)
        )

    def _work(self) -> None:
        with self.lock:
            state, view_state = self.state, self.view_state
        try:
            explained = self.explained(state)
        except InputError as error:
            self._publish(
                Answer(state, view_state.candidate, error, error, {"marginal": error}, final=True)
            )
            return
        for answer in self.answers.work_out(
            state,
            explained,
            view_state.candidate,
            every_function=view_state.attribution == "functions",
        ):
            self._publish(answer)

    def _publish(self, answer: Answer) -> None:
        with self._publishing:
            checkpoint()
            self.answer = answer
            self.on_answer(answer)

    def settled(self) -> Answer:
        """Wait for the answer to the state as it stands."""
        self._worker.wait()
        return self.answer

    def close(self) -> None:
        self._worker.close()
        self.on_change = self.on_answer = self.on_review = _nothing
