"""Work out the answer to a workbench's question, from a rough one to the one that the API gives."""

import time
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias, TypeVar

from rshap_widget.cache import Cache
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.references import BoundReference
from rshap_widget.decide.answer import ranking_for
from rshap_widget.decide.audit import settings_under
from rshap_widget.decide.candidates import Given, bound_reference
from rshap_widget.explainer import Explainer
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

    def __init__(self, engine: Engine, finished: Cache[Explanation]) -> None:
        self._engine = engine
        self._finished = finished
        self._latest: dict[Hashable, Explanation | Exception] = {}
        self._unfinished: dict[Hashable, Iterator[Explanation]] = {}

    def __call__(
        self, explained: ExplainedRows, bound: BoundReference, settings: Settings
    ) -> Explanation:
        key = explained, bound.asked, settings
        if key not in self._latest:
            self._unfinished[key] = self._engine.refine(explained, bound, settings)
            self._step(key)
        latest = self._latest[key]
        if isinstance(latest, Exception):
            raise latest
        return latest

    @property
    def are_final(self) -> bool:
        return not self._unfinished

    def improve(self, seconds: float) -> None:
        """Let the unfinished estimates take turns, for at least so long."""
        deadline = time.monotonic() + seconds
        while self._unfinished and time.monotonic() < deadline:
            for key in list(self._unfinished):
                self._step(key)

    def _step(self, key: Hashable) -> None:
        latest: Explanation | Exception | None = self._finished.peek(key)
        if latest is None:
            latest = attempt(self._unfinished[key].__next__)
        self._latest[key] = latest
        if isinstance(latest, Exception) or latest.is_final:
            del self._unfinished[key]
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

    def work_out(
        self,
        state: WorkbenchState,
        explained: ExplainedRows,
        first: Sequence[str],
        by_function: Sequence[str],
    ) -> Iterator[Answer]:
        """Yield ever better answers. ``first`` are the candidates that people are looking at."""
        estimates = _Estimates(self._explainer.engine, self._finished)

        def explain(name: str, settings: Settings | None = None) -> Explained:
            candidate = state.candidate(name)
            bound = bound_reference(candidate, self._given)
            if settings is None:
                settings = _as_ranked(state, name, explained)
            return attempt(estimates, explained, bound, settings)

        answer, started = Answer(state), time.monotonic()
        while not answer.final:
            explanations = {name: explain(name) for name in first}
            yield replace(answer, explanations={**answer.explanations, **explanations})
            problem = self._explainer.problem(explained, state.question, self._given)
            ranking = attempt(ranking_for, problem, estimates)
            for name in state.names:
                if isinstance(ranking, Ranking) and name in ranking:
                    explanations[name] = ranking[name].explanation
                else:
                    explanations[name] = explain(name)
            compared = {
                name: {
                    kind: explain(name, settings)
                    for kind, settings in _under_each_function(state, name).items()
                }
                for name in by_function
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
