"""Work out a state's answer, from a quick estimate to the one that the API gives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import TypeVar

from rshap_widget.cache import Cache
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.references import BoundReference
from rshap_widget.decide import suggest
from rshap_widget.decide.rank import Given, bound_reference
from rshap_widget.errors import InputError
from rshap_widget.explainer import Explainer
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
from rshap_widget.work import StoppedError

Result = TypeVar("Result")
_STEPS_UP = (1, 10, 100, 1000)
_FIRST_PAIRS = 64


@dataclass(frozen=True, eq=False)
class Answer:
    """Each part is the result, the error that took its place, or ``None`` while it is unknown."""

    state: WorkbenchState
    selected: str
    explanation: Explanation | Exception | None = None
    ranking: Ranking | Exception | None = None
    by_function: dict[str, Explanation | Exception] = field(default_factory=dict)
    final: bool = False


def message(error: Exception) -> str:
    return (
        str(error)
        if isinstance(error, InputError | OSError)
        else f"{type(error).__name__}: {error}"
    )


class _Estimates:
    """Explains within a budget, and notes whether that fell short of what was asked."""

    def __init__(self, answers: "Answers", budget: int | None) -> None:
        self._answers, self._budget = answers, budget
        self.rough, self.converged = False, True

    def __call__(
        self, explained: ExplainedRows, bound: BoundReference, settings: Settings
    ) -> Explanation:
        answers = self._answers
        key, engine = (explained, bound.asked, settings), answers.explainer.engine
        if self._budget is None or key in answers.finished:
            return answers.finished.get(key, lambda: engine.explain(explained, bound, settings))
        quick = settings.replace(
            budget=min(self._budget, settings.budget or self._budget), intervals=False
        )
        found = engine.explain(explained, bound, quick)
        if quick == settings or ("sampled" not in found.method and not settings.intervals):
            return answers.finished.get(key, lambda: replace(found, settings=settings))
        self.rough, self.converged = True, self.converged and bool(found.converged.all())
        return found


class Answers:
    def __init__(self, explainer: Explainer, given: Given) -> None:
        self.explainer, self.given = explainer, given
        self.finished: Cache[Explanation] = Cache(64)

    def _by_function(self, state: WorkbenchState, selected: str) -> dict[str, Settings]:
        settings = state.question.settings_for(state.candidate(selected))
        own = settings.value_function
        sampler = "auto" if isinstance(own, Marginal) else own.samplers[-1]
        functions: list[ValueFunction] = [
            MARGINAL,
            Conditional(sampler),
            *[Causal(state.graph, sampler)] * bool(state.graph.components),
        ]
        return {
            f.kind: settings.replace(value_function=own if own.kind == f.kind else f)
            for f in functions
        }

    def _require_same_model(self, explained: ExplainedRows) -> None:
        """Finished answers are about the model as it was."""
        model = self.explainer.engine.dataset.model
        model.require_unchanged()
        explained.require_repeatable(model.data)

    def work_out(
        self,
        state: WorkbenchState,
        explained: ExplainedRows,
        selected: str,
        *,
        every_function: bool,
    ) -> Iterator[Answer]:
        """Yield ever better answers. The selected candidate comes first each time."""
        candidate, answer = state.candidate(selected), Answer(state, selected)
        refusal = _attempt(self._require_same_model, explained)
        if refusal is not None:
            yield Answer(state, selected, refusal, refusal, {"marginal": refusal}, final=True)
            return
        bound = bound_reference(candidate, self.given)
        first = 2 * _FIRST_PAIRS * len(self.explainer.feature_names)
        close_enough = False
        for budget in (*(first * step for step in _STEPS_UP), None):
            if budget and close_enough:
                continue
            explain = _Estimates(self, budget)
            shown = _attempt(explain, explained, bound, state.question.settings_for(candidate))
            yield (answer := replace(answer, explanation=shown))
            trials = self.explainer.trials
            ranking = _attempt(
                suggest.answer, trials, explained, state.question, self.given, explain
            )
            if isinstance(ranking, Ranking) and selected in ranking:
                shown = ranking[selected].explanation
            wanted = self._by_function(state, selected) if every_function else {}
            by_function = {
                name: _attempt(explain, explained, bound, each) for name, each in wanted.items()
            }
            yield (
                answer := Answer(
                    state, selected, shown, ranking, by_function, final=not explain.rough
                )
            )
            if answer.final:
                return
            close_enough = explain.converged


def _attempt(work: Callable[..., Result], *arguments: object) -> Result | Exception:
    try:
        return work(*arguments)
    except StoppedError:
        raise
    except Exception as error:  # noqa: BLE001
        return error  # The user's model may raise anything, and the screen has to say what.
