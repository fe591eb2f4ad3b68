"""A question about some rows, and the rules that ``rank``, ``advise`` and ``suggest`` share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from rshap_widget.arrays import Floats, Mask
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.references import BoundReference
from rshap_widget.decide.candidates import Given, bound_reference
from rshap_widget.decide.evaluator import RecourseEvaluator
from rshap_widget.decide.rewards import first_best
from rshap_widget.errors import EmptyReferenceError, InputError, unknown
from rshap_widget.question.conditions import Condition
from rshap_widget.question.question import CLASSICAL, Candidate, Question, Settings
from rshap_widget.results.explanation import Explanation
from rshap_widget.shapley.engine import Engine

Explain = Callable[[ExplainedRows, BoundReference, Settings], Explanation]
OnError: TypeAlias = Literal["raise", "record"]


@dataclass(frozen=True, eq=False)
class Contender:
    """A candidate, with its rows and the settings that it is explained under."""

    name: str
    bound: BoundReference
    settings: Settings


@dataclass(frozen=True, eq=False)
class DecisionProblem:
    engine: Engine
    evaluator: RecourseEvaluator
    """It lasts as long as the explainer, so asking again costs few evaluations of the model."""
    explained: ExplainedRows
    question: Question
    given: Given
    on_error: OnError

    def __post_init__(self) -> None:
        if self.on_error not in get_args(OnError):
            raise unknown("on_error", self.on_error, get_args(OnError))

    @property
    def goal(self) -> Condition | None:
        """The decision's, or else the explainer's."""
        goal = self.question.basis.goal_condition()
        return self.engine.dataset.meanings.goal if goal is None else goal

    def contender(self, candidate: Candidate) -> Contender:
        bound = bound_reference(candidate, self.given)
        return Contender(candidate.name, bound, self.question.settings_for(candidate))

    def contenders(self) -> list[Contender]:
        """The candidates, then the classical reference."""
        self.question.check_names()
        return [self.contender(candidate) for candidate in self.question.contenders()]

    @contextmanager
    def failing_alone(self, name: str, failed: dict[str, str]) -> Iterator[None]:
        """Record in ``failed`` an error that is this candidate's alone, and raise any other.

        An empty reference always is. What fails for all of the data is a fault of the question.
        """
        own_errors = InputError if self.on_error == "record" else EmptyReferenceError
        try:
            yield
        except own_errors as error:
            if name == CLASSICAL:
                raise
            failed[name] = str(error)

    def has_rows_enough(self, sizes: Any) -> Any:
        """Whether a reference of this effective size, or of each of these, can win."""
        return sizes >= max(1, self.question.min_rows)

    def winner(self, rewards: Floats, eligible: Mask) -> Any:
        """Along the last axis, the eligible candidate with the highest reward. Ties go first."""
        return first_best(np.where(eligible, rewards, -np.inf), self.question.tie_margin)
