"""The entry point: a model, its data, and the questions that can be asked of them."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from rshap_widget.data.dataset import Dataset
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.references import BoundReference
from rshap_widget.decide.portfolio import advise
from rshap_widget.decide.rank import rank, read_candidates
from rshap_widget.decide.recourse import RecourseEvaluator
from rshap_widget.decide.suggest import suggest
from rshap_widget.errors import InputError
from rshap_widget.question.conditions import BaseCondition
from rshap_widget.question.conditions import checked as checked_condition
from rshap_widget.question.decision import Decision, Preference
from rshap_widget.question.graph import CausalGraph
from rshap_widget.question.question import Question, Scale, Settings
from rshap_widget.question.references import Subspace
from rshap_widget.question.value_functions import (
    MARGINAL,
    Conditional,
    SamplerChoice,
    ValueFunction,
    checked,
)
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.ranking import Ranking
from rshap_widget.shapley.engine import Engine
from rshap_widget.shapley.sampler_comparison import compare_samplers


def _decision(given: object) -> Decision | Preference:
    if not isinstance(given, Decision | Preference):
        raise InputError(f"decision is a Decision or a Preference, not a {type(given).__name__}.")
    return given


def _seed(random_state: object) -> int:
    if random_state is None:
        return int(np.random.default_rng().integers(1 << 31))
    if not isinstance(random_state, int | np.integer) or random_state < 0:
        raise InputError(f"random_state is a whole number from 0, not {random_state!r}.")
    return int(random_state)


class Explainer:
    """Explain a model's predictions against any subspace of its data.

    Args:
        model: A fitted model or Pipeline, or a function from a table to one number a row.
        data: The rows that references are drawn from: pandas, Polars or NumPy. They are copied.
        target: The class to explain. The second is the default where there are two.
        scale: ``"probability"``, ``"logit"`` or ``"raw"``. ``"auto"`` is the probability where
            the model gives one.
        groups: ``{name: [columns]}``. Each group is one player.
        context: Columns aligned with ``data`` that the model never sees, for conditions and audits.
        random_state: The seed of everything that is sampled.
        n_jobs: As in joblib. Threads by default; values never depend on it.
    """

    def __init__(
        self,
        model: Any,
        data: Any,
        *,
        target: Any = None,
        scale: Literal["auto"] | Scale = "auto",
        groups: Mapping[Any, Iterable[Any]] | None = None,
        context: Any = None,
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        dataset = Dataset.read(model, data, target, scale, groups, context)
        self.engine = Engine.on(dataset, _seed(random_state), n_jobs)
        self.trials = RecourseEvaluator(self.engine)

    @property
    def feature_names(self) -> list[str]:
        return list(self.engine.dataset.model.players.names)

    @property
    def scale(self) -> Scale:
        return self.engine.dataset.model.predictor.output.scale

    @property
    def data(self) -> pd.DataFrame:
        """A copy of the data."""
        return self._rows_in(Subspace())

    def select(self, subspace: Subspace) -> pd.DataFrame:
        """The rows of the data that meet a subspace's conditions."""
        if not isinstance(subspace, Subspace):
            subspace = Subspace(checked_condition(subspace))
        self.engine.dataset.model.require_unchanged()
        return self._rows_in(subspace)

    def _rows_in(self, subspace: Subspace) -> pd.DataFrame:
        dataset = self.engine.dataset
        positions = dataset.members(subspace)
        return dataset.model.data.take(positions).frame().set_axis(dataset.index[positions])

    def seeded(self, random_state: int) -> "Explainer":
        """The same explainer with another seed."""
        if random_state == self.engine.resolver.seed:
            return self
        twin = copy.copy(self)
        twin.engine = Engine.on(self.engine.dataset, _seed(random_state), self.engine.n_jobs)
        twin.trials = RecourseEvaluator(twin.engine)
        return twin

    def __repr__(self) -> str:
        model = self.engine.dataset.model
        size = f"{len(model.data):,} rows, {len(model.players)} features"
        return f"Explainer({model.predictor.name}, {size}, scale={self.scale!r})"

    def _read_rows(self, rows: Any, budget: int | None = None) -> ExplainedRows:
        return ExplainedRows.read(self.engine.dataset, rows, frugal=budget is not None)

    def __call__(
        self,
        rows: Any,
        reference: Any = None,
        value_function: ValueFunction = MARGINAL,
        *,
        order: CausalGraph | None = None,
        tolerance: float = 0.01,
        budget: int | None = None,
        intervals: bool = False,
    ) -> Explanation:
        """Shapley values of ``rows`` against ``reference``.

        Args:
            rows: A table, or one row as a Series, a dict or an array.
            reference: A ``Subspace``, a ``Uniform``, a mask over the data, a table, or ``None``
                for all of the data.
            value_function: ``Marginal()``, ``Conditional()`` or ``Causal(graph)``.
            order: A graph, for asymmetric values.
            tolerance: Sampling stops when every standard error is within this share of the row's
                largest value. With 0, values are exact wherever they can be.
            budget: The most model evaluations for each explained row.
            intervals: Also work out ``reference_errors``.
        """
        settings = Settings(
            value_function=checked(value_function),
            order=order,
            tolerance=tolerance,
            budget=budget,
            intervals=intervals,
        )
        explained = self._read_rows(rows, budget)
        bound = BoundReference.read(reference, explained)
        if bound.rows is not None and budget is None:
            explained.require_repeatable(bound.rows.table)
        return self.engine.explain(explained, bound, settings)

    def rank(
        self,
        rows: Any,
        candidates: Mapping[str, Any],
        decision: Decision | Preference,
        value_function: ValueFunction = MARGINAL,
        *,
        min_rows: int = 30,
        order: CausalGraph | None = None,
        tolerance: float = 0.01,
        budget: int | None = None,
        intervals: bool = False,
    ) -> Ranking:
        """Order references by the expected utility of the best action that each leads to.

        ``candidates`` maps a name to a reference, or to ``(reference, value_function)``. All of
        the data competes as ``"classical"``. A candidate under ``min_rows`` cannot win.
        """
        settings = Settings(
            value_function=checked(value_function),
            order=order,
            tolerance=tolerance,
            budget=budget,
            intervals=intervals,
        )
        explained = self._read_rows(rows, budget)
        listed, given = read_candidates(candidates, explained)
        question = Question(
            candidates=listed, settings=settings, decision=_decision(decision), min_rows=min_rows
        )
        return rank(self.trials, explained, question, given)

    def suggest(
        self,
        rows: Any,
        decision: Decision,
        *,
        within: Subspace | None = None,
        vary: Iterable[str] | None = None,
        k: int = 3,
        value_function: ValueFunction = MARGINAL,
        min_rows: int = 30,
    ) -> Ranking:
        """Find ``k`` readable subspaces on half of the rows, and score them on the other half.

        Rules narrow ``within``, and use the columns in ``vary``: by default those that no action
        changes.
        """
        question = Question(
            settings=Settings(value_function=checked(value_function)),
            decision=_decision(decision),
            min_rows=min_rows,
        )
        start = Subspace(checked_condition(within)) if isinstance(within, BaseCondition) else within
        return suggest(
            self.trials,
            self._read_rows(rows),
            question,
            Subspace() if start is None else start,
            vary,
            k,
        )

    def advise(
        self,
        rows: Any,
        candidates: Mapping[str, Any],
        decision: Decision | Preference,
        value_function: ValueFunction = MARGINAL,
        *,
        min_rows: int = 30,
        k: int = 4,
        higher_is_better: bool | None = None,
    ) -> pd.DataFrame:
        """Rank the candidates for each row on its own, and give one line a row.

        A line holds the row's best candidate, its action, and its ``k`` reasons against that
        candidate. ``empty`` and ``too_small`` name the candidates that the row could not use.
        """
        explained = self._read_rows(rows)
        listed, given = read_candidates(candidates, explained)
        settings = Settings(value_function=checked(value_function))
        question = Question(
            candidates=listed, settings=settings, decision=_decision(decision), min_rows=min_rows
        )
        return advise(self.trials, explained, question, given, k, higher_is_better=higher_is_better)

    def compare_samplers(
        self,
        reference: Any = None,
        samplers: Sequence[SamplerChoice] = ("auto", "gaussian", "copula", "empirical"),
        *,
        row: Any = None,
    ) -> pd.DataFrame:
        """Rank samplers by how well v(S) predicts held-out reference rows. Lower is better.

        A reference that is relative to an explained row needs that ``row``.
        """
        dataset, resolver = self.engine.dataset, self.engine.resolver
        if row is None:
            dataset.model.require_unchanged()
            explained = ExplainedRows.at(dataset, np.zeros(1, np.int64))
        else:
            explained = self._read_rows(row)
        bound = BoundReference.read(reference, explained)
        if row is None and bound.own_columns(dataset):
            raise InputError("This reference is relative to an explained row. Pass that as row=.")
        rows = resolver.rows(bound, explained.take(slice(1)), MARGINAL)
        return compare_samplers(dataset.model, rows, Conditional(samplers).samplers, resolver.seed)
