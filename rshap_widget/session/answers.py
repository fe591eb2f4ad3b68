"""Work out the answer to a workbench's question, from a rough one to the one that the API gives."""

import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias, TypeVar

import numpy as np

from rshap_widget.cache import Cache
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.references import BoundReference
from rshap_widget.decide.answer import ranking_for
from rshap_widget.decide.audit import settings_under
from rshap_widget.decide.candidates import Given, bound_reference
from rshap_widget.explainer import Explainer
from rshap_widget.progress import Meter, new_part, running
from rshap_widget.question.audit import Audit
from rshap_widget.question.question import Settings
from rshap_widget.question.value_functions import (
    MARGINAL,
    Causal,
    Conditional,
    Marginal,
    ValueFunction,
)
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.ranking import Ranking
from rshap_widget.session.state import WorkbenchState
from rshap_widget.shapley.engine import Engine
from rshap_widget.work import StoppedError

Result = TypeVar("Result")
_LEAST_SECONDS_BETWEEN_ANSWERS = 0.15
_ROWS_IN_GLIMPSES = (4, 16, 64, 256)
_LARGEST_SHARE_GLIMPSED = 0.25
_SECONDS_FOR_GLIMPSES = 1.5
_SECONDS_WITHOUT_A_PICTURE = 1.0


Explained: TypeAlias = Explanation | Exception


@dataclass(frozen=True, eq=False)
class Answer:
    """Each part is the result, the error that took its place, or absent while it is unknown."""

    state: WorkbenchState
    explanations: Mapping[str, Explained] = field(default_factory=dict)
    """By candidate."""
    ranking: Ranking | Exception | None = None
    by_function: Mapping[str, Mapping[str, Explained]] = field(default_factory=dict)
    """For each candidate of which somebody asked it, its values under each value function."""
    final: bool = False

    @classmethod
    def refused(cls, state: WorkbenchState, error: Exception) -> "Answer":
        by_function = {name: {"marginal": error} for name in state.names}
        return cls(state, dict.fromkeys(state.names, error), error, by_function, final=True)

    def serves(self, state: WorkbenchState, by_function: Sequence[str]) -> bool:
        """Whether it is all that ``state`` needs, with these candidates under each function."""
        is_whole = self.final and isinstance(self.ranking, Ranking)
        has_functions = set(by_function) <= self.by_function.keys()
        return is_whole and has_functions and self.state.values_alike(state)


def attempt(work: Callable[..., Result], *arguments: object) -> Result | Exception:
    try:
        return work(*arguments)
    except StoppedError:
        raise
    except Exception as error:  # noqa: BLE001
        return error  # The user's model may raise anything, and the screen has to say what.


class _Estimates:
    """Stands in for ``Engine.explain``: it gives the best estimate so far, and can improve it."""

    def __init__(
        self,
        engine: Engine,
        finished: Cache[Explanation],
        seconds_a_row: Cache[float],
        expected: int,
    ) -> None:
        """The running part of the progress is shared among so many ``expected`` explanations."""
        self._engine = engine
        self._finished = finished
        self._seconds_a_row = seconds_a_row
        self._latest: dict[Hashable, Explanation | Exception] = {}
        self._unfinished: dict[Hashable, Iterator[Explanation]] = {}
        self._urgent: set[Hashable] = set()
        whole = new_part(1)
        self._meters: dict[Hashable, Meter] = defaultdict(lambda: Meter(whole, 1 / expected))

    def __call__(
        self, explained: ExplainedRows, bound: BoundReference, settings: Settings
    ) -> Explanation:
        key = explained, bound.asked, settings
        if key not in self._latest:
            self._unfinished[key] = self._refine(explained, bound, settings)
            self._step(key)
        latest = self._latest[key]
        if isinstance(latest, Exception):
            raise latest
        return latest

    def _refine(
        self, explained: ExplainedRows, bound: BoundReference, settings: Settings
    ) -> Iterator[Explanation]:
        started = time.monotonic()
        estimates = self._engine.refine(explained, bound, settings)
        first = next(estimates)
        if len(explained) > 1:
            self._seconds_a_row.put(settings, (time.monotonic() - started) / len(explained))
        yield first
        yield from estimates

    @property
    def are_final(self) -> bool:
        return not self._unfinished

    def put_first(self) -> None:
        """Those that have been asked for so far are finished before any other is improved."""
        self._urgent = set(self._latest)

    def improve(self, seconds: float) -> None:
        """Let the unfinished estimates take turns, for so long or until they are final."""
        deadline = time.monotonic() + seconds
        keys = [key for key in self._unfinished if key in self._urgent] or list(self._unfinished)
        while keys and time.monotonic() < deadline:
            for key in keys:
                self._step(key)
            keys = [key for key in keys if key in self._unfinished]

    def _step(self, key: Hashable) -> None:
        latest: Explanation | Exception | None = self._finished.peek(key)
        if latest is None:
            with running(self._meters[key]):
                latest = attempt(self._unfinished[key].__next__)
        self._latest[key] = latest
        if isinstance(latest, Exception) or latest.is_final:
            del self._unfinished[key]
            self._meters[key].reach(1)
        if isinstance(latest, Explanation) and latest.is_final:
            self._finished.put(key, latest)


def _as_ranked(state: WorkbenchState, name: str, explained: ExplainedRows) -> Settings:
    """The settings that the ranking will use, so that a candidate is explained only once."""
    settings = state.question.settings_for(state.candidate(name))
    basis = state.question.basis
    if isinstance(basis, Audit) and len(explained) > 1:
        return settings_under(basis, settings, explained.dataset)
    return settings


def _under_each_function(state: WorkbenchState, selected: str) -> dict[str, Settings]:
    """The selected candidate's settings, with each kind of value function that can be shown."""
    settings = state.question.settings_for(state.candidate(selected))
    own = settings.value_function
    sampler = "auto" if isinstance(own, Marginal) else own.samplers[-1]
    functions: dict[str, ValueFunction] = {
        "marginal": MARGINAL,
        "conditional": Conditional(sampler),
    }
    if state.graph.components:
        functions["causal"] = Causal(state.graph, sampler)
    if own.kind in functions:
        functions[own.kind] = own
    return {kind: settings.replace(value_function=each) for kind, each in functions.items()}


class Answers:
    def __init__(self, explainer: Explainer, given: Given) -> None:
        self._explainer = explainer
        self._given = given
        self._finished: Cache[Explanation] = Cache(64)
        self._seconds_a_row: Cache[float] = Cache(16)
        """What a cohort's first estimate last took, by its settings."""

    def _glimpses(
        self, state: WorkbenchState, explained: ExplainedRows, names: Sequence[str]
    ) -> Iterator[Answer]:
        """Rough values of ever more of a cohort's first rows."""
        started = time.monotonic()
        for size in _ROWS_IN_GLIMPSES:
            is_late = time.monotonic() - started > _SECONDS_FOR_GLIMPSES
            if is_late or size > _LARGEST_SHARE_GLIMPSED * len(explained):
                return
            rows = explained.only(np.arange(size))
            found = {name: attempt(self._rough, state, rows, name) for name in names}
            if not any(isinstance(each, Exception) for each in found.values()):
                yield Answer(state, found)

    def _rough(self, state: WorkbenchState, rows: ExplainedRows, name: str) -> Explanation:
        candidate = state.candidate(name)
        bound = bound_reference(candidate, self._given)
        settings = state.question.settings_for(candidate).replace(intervals=False)
        with running(Meter()):
            first = next(self._explainer.engine.refine(rows, bound, settings))
        return replace(first, is_final=False)

    def _is_slow_to_start(self, state: WorkbenchState, explained: ExplainedRows, name: str) -> bool:
        """Whether a cohort's first estimate may keep people waiting."""
        settings = _as_ranked(state, name, explained)
        asked = bound_reference(state.candidate(name), self._given).asked
        if len(explained) == 1 or self._finished.peek((explained, asked, settings)) is not None:
            return False
        pace = self._seconds_a_row.peek(settings)
        return pace is None or pace * len(explained) > _SECONDS_WITHOUT_A_PICTURE

    def work_out(
        self,
        state: WorkbenchState,
        explained: ExplainedRows,
        first: Sequence[str],
        by_function: Sequence[str],
    ) -> Iterator[Answer]:
        """Yield ever better answers. ``first`` are the candidates that people are looking at."""
        functions = {name: _under_each_function(state, name) for name in by_function}
        expected = len(state.names) + sum(len(each) - 1 for each in functions.values())
        estimates = _Estimates(
            self._explainer.engine, self._finished, self._seconds_a_row, expected
        )

        def explain(name: str, settings: Settings | None = None) -> Explained:
            candidate = state.candidate(name)
            bound = bound_reference(candidate, self._given)
            if settings is None:
                settings = _as_ranked(state, name, explained)
            return attempt(estimates, explained, bound, settings)

        if self._is_slow_to_start(state, explained, first[0]):
            yield from self._glimpses(state, explained, first)
        answer, started = Answer(state), time.monotonic()
        for name in first:
            explain(name)
        estimates.put_first()
        while not answer.final:
            explanations = {name: explain(name) for name in first}
            yield replace(answer, explanations={**answer.explanations, **explanations})
            problem = self._explainer.problem(explained, state.question, self._given)
            with running(Meter()):  # A ranking of rough estimates is not the end of the work.
                ranking = attempt(ranking_for, problem, estimates)
            for name in state.names:
                if isinstance(ranking, Ranking) and name in ranking:
                    explanations[name] = ranking[name].explanation
                else:
                    explanations[name] = explain(name)
            compared = {
                name: {kind: explain(name, settings) for kind, settings in each.items()}
                for name, each in functions.items()
            }
            answer = Answer(state, explanations, ranking, compared, final=estimates.are_final)
            yield answer
            # Ranking and drawing take time too, so answers come less often as the work goes on.
            elapsed = time.monotonic() - started
            estimates.improve(max(_LEAST_SECONDS_BETWEEN_ANSWERS, elapsed / 4))


def require_same_model(explained: ExplainedRows) -> None:
    """Finished answers are about the model as it was."""
    explained.model.require_unchanged()
    explained.require_repeatable(explained.model.data)
