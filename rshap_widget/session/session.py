"""One workbench's state. Commands change it at once, and answers follow on another thread."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from rshap_widget import limits
from rshap_widget.cache import Cache
from rshap_widget.decide.rank import Given, check_names, read_candidates
from rshap_widget.decide.suggest import suggest
from rshap_widget.errors import EmptyReferenceError, InputError
from rshap_widget.explainer import Explainer, read_subject
from rshap_widget.question.inquiry import Candidate, Inquiry, Settings
from rshap_widget.question.references import Subspace
from rshap_widget.question.value_functions import MARGINAL, checked
from rshap_widget.ranking import Ranking
from rshap_widget.review.anchors import graphs_in
from rshap_widget.review.recording import frame_of
from rshap_widget.review.review import Review
from rshap_widget.review.verification import runnable
from rshap_widget.session import commands as do
from rshap_widget.session.answers import Answer, Answers
from rshap_widget.session.board import Board
from rshap_widget.session.board_edits import Scene, apply, with_new_candidate
from rshap_widget.session.graph_edits import EMPTY
from rshap_widget.session.history import History
from rshap_widget.session.latest import Latest
from rshap_widget.session.minutes import Minutes
from rshap_widget.session.opening import first_row, other_side
from rshap_widget.session.profiles import Profiles
from rshap_widget.shapley.subject import Subject
from rshap_widget.work import checkpoint


@dataclass(frozen=True)
class Gaze:
    """What is being looked at. Undo leaves it alone."""

    candidate: str
    feature: str = ""
    attribution: do.AttributionChart = "waterfall"
    reward: do.RewardChart = "rewards"


def _nothing(*_: object) -> None:
    """Until a screen listens."""


class Session:
    def __init__(
        self, explainer: Explainer, subject: Subject, inquiry: Inquiry, given: Given
    ) -> None:
        self.explainer, self.population, self._outsiders = (
            explainer,
            explainer.engine.population,
            subject,
        )
        limits.COHORT_ROWS.check(len(subject))
        limits.WORKBENCH_CANDIDATES.check(len(inquiry.candidates))
        check_names(inquiry)
        self.profiles, self.answers = Profiles(self.population), Answers(explainer, given)
        board = Board(
            rows=self._positions_of(subject),
            inquiry=inquiry,
            graph=next(iter(graphs_in(inquiry)), EMPTY),
        )
        self.history, self.gaze = (
            History(board),
            Gaze(board.names[0], attribution="cohort" if len(subject) > 1 else "waterfall"),
        )
        self.answer, self.minutes = Answer(board, self.gaze.candidate), Minutes()
        self.suggestions: Ranking | None = None
        self.on_change: Callable[[], None] = _nothing
        self.on_answer: Callable[[Answer], None] = _nothing
        self.on_review: Callable[[], None] = _nothing
        self.lock, self._publishing = threading.RLock(), threading.RLock()
        self._subjects: Cache[Subject] = Cache(8)
        self._worker = Latest(self._work)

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
        population = explainer.engine.population
        if rows is None:
            population.model.require_unchanged()
            subject = Subject.at(population, np.array([first_row(population)]))
        else:
            subject = read_subject(population, rows)
        if candidates is None:
            name, contrast = other_side(population, subject.auto_predictions.mean())
            goal = getattr(getattr(decision, "credence", None), "goal", None)
            candidates = {name: contrast} if goal is None else {"at the goal": goal}
        listed, given = read_candidates(candidates, subject)
        settings = Settings(value_function=checked(value_function or MARGINAL))
        return cls(
            explainer,
            subject,
            Inquiry(candidates=listed, settings=settings, decision=decision),
            given,
        )

    @classmethod
    def resume(cls, path: Path, explainer: Explainer, references: Any = None) -> "Session":
        review = Review.load(path)
        case = review.record.case
        explainer = explainer.seeded(case.setup.seed)
        subject = read_subject(explainer.engine.population, frame_of(case.rows))
        session = cls(
            explainer, subject, runnable(case), read_candidates(references or {}, subject)[1]
        )
        session.minutes = Minutes.resumed(review, path, session.board)
        session.gaze = replace(
            session.gaze,
            candidate=case.results[0].name
            if case.results[0].name in session.board.names
            else session.gaze.candidate,
        )
        return session

    def _positions_of(self, subject: Subject) -> tuple[int, ...] | None:
        """Where the rows are in the data, if they are there under the same labels and context."""
        positions = subject.positions_in_data()
        if positions is None:
            return None
        same_labels = list(map(str, self.population.index[positions])) == list(
            map(str, subject.labels)
        )
        return tuple(positions.tolist()) if same_labels else None

    @property
    def board(self) -> Board:
        return self.history.now

    def subject(self, board: Board) -> Subject:
        rows = board.rows

        def fetch() -> Subject:
            positions = (
                self.population.members(rows) if isinstance(rows, Subspace) else np.array(rows)
            )
            if not len(positions):
                raise EmptyReferenceError("No row is in the cohort. Relax one of its conditions.")
            limits.COHORT_ROWS.check(len(positions))
            return Subject.at(self.population, positions)

        return self._outsiders if rows is None else self._subjects.get(rows, fetch)

    def scene(self, board: Board) -> Scene:
        try:
            subject = self.subject(board)
        except InputError:  # A cohort that is empty or too large can still be edited.
            subject = self._outsiders
        selected = self.gaze.candidate if self.gaze.candidate in board.names else board.names[0]
        return Scene(self.population, self.profiles, subject.facts.take(slice(1)), selected)

    def handle(
        self, command: do.Edit | do.Travel | do.Look | do.Adopt, gesture: str | None = None
    ) -> str:
        """Validate and apply a command. Returns anything that the user should be told."""
        with self.lock:
            before, gaze, notice = self.board, self.gaze, ""
            if isinstance(command, do.Look):
                looks = command.model_dump(exclude={"do"}, exclude_none=True)
                before.candidate(looks.get("candidate", gaze.candidate))
                self.gaze = replace(gaze, **looks)
            elif isinstance(command, do.Travel):
                self.history.travel(command.do)
            elif isinstance(command, do.Adopt):
                self._record(with_new_candidate(before, self._suggested(command.name)))
            else:
                board, notice = apply(before, command, self.scene(before))
                self._record(board, gesture)
            if self.board is not before:
                self._follow(before)
            if self.board is not before or self.gaze != gaze:
                self.refresh()
            return notice

    def _record(self, board: Board, gesture: str | None = None) -> None:
        """Once edited, the rules of a search are candidates like any other."""
        if board != self.board:
            self.history.record(board.asking(search=None), gesture)

    def _follow(self, before: Board) -> None:
        """Look at what an edit has brought in, and note what it has taken out."""
        board, gaze = self.board, self.gaze
        arrived = [name for name in board.names if name not in before.names]
        name = (
            arrived[0]
            if arrived
            else gaze.candidate
            if gaze.candidate in board.names
            else board.names[0]
        )
        chart, single = gaze.attribution, isinstance(board.rows, tuple) and len(board.rows) == 1
        if single and chart == "cohort":
            chart = "waterfall"
        elif isinstance(board.rows, Subspace) and not isinstance(before.rows, Subspace):
            chart = "cohort"
        self.gaze = replace(gaze, candidate=name, attribution=chart)
        self.minutes.note_removals(before, board, self.answer.ranking)

    def suggest(self, command: do.Suggest) -> Ranking:
        board = self.board
        if board.inquiry.decision is None:
            raise InputError(
                "A search needs a decision to judge by. Set up Recourse in the Decision tab."
            )
        within = board.candidate(command.within).reference if command.within else Subspace()
        if not isinstance(within, Subspace):
            raise InputError("A search can only narrow a candidate that is made of conditions.")
        self.population.model.require_unchanged()
        self.suggestions = suggest(
            self.explainer.trials,
            self.subject(board),
            board.inquiry,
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
            or answer.board is not self.board
            or answer.selected != self.gaze.candidate
            or (self.gaze.attribution == "functions" and not answer.by_function)
        )

    def _work(self) -> None:
        with self.lock:
            board, gaze = self.board, self.gaze
        try:
            subject = self.subject(board)
        except InputError as error:
            self._publish(
                Answer(board, gaze.candidate, error, error, {"marginal": error}, final=True)
            )
            return
        for answer in self.answers.work_out(
            board, subject, gaze.candidate, every_function=gaze.attribution == "functions"
        ):
            self._publish(answer)

    def _publish(self, answer: Answer) -> None:
        with self._publishing:
            checkpoint()
            self.answer = answer
            self.on_answer(answer)

    def settled(self) -> Answer:
        """Wait for the answer to the board as it stands."""
        self._worker.wait()
        return self.answer

    def close(self) -> None:
        self._worker.close()
        self.on_change = self.on_answer = self.on_review = _nothing
