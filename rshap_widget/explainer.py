"""The entry point: a model, its data, and the questions that can be asked of them."""

from __future__ import annotations

import copy
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from rshap_widget.arrays import Ints
from rshap_widget.cache import Cache
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.references import BoundReference
from rshap_widget.decide.advise import advise
from rshap_widget.decide.candidates import Given, read_candidates
from rshap_widget.decide.disparities import GroupComparer
from rshap_widget.decide.evaluator import RecourseEvaluator
from rshap_widget.decide.problem import DecisionProblem, OnError
from rshap_widget.decide.rank import rank
from rshap_widget.decide.suggest import suggest
from rshap_widget.errors import InputError
from rshap_widget.notice.notices import Notices
from rshap_widget.notice.writing import write_notices
from rshap_widget.plan.planner import Planner
from rshap_widget.plan.request import PlanRequest
from rshap_widget.public import PublicNames
from rshap_widget.question.change import Change
from rshap_widget.question.conditions import BaseCondition, Condition
from rshap_widget.question.conditions import checked as checked_condition
from rshap_widget.question.decision import Decision, Preference
from rshap_widget.question.feature import Feature
from rshap_widget.question.graph import CausalGraph
from rshap_widget.question.grouping import Grouping
from rshap_widget.question.meanings import Meanings
from rshap_widget.question.points import Points
from rshap_widget.question.question import Question, Scale, Settings
from rshap_widget.question.references import Subspace
from rshap_widget.question.value_functions import (
    MARGINAL,
    Conditional,
    SamplerChoice,
    ValueFunction,
    checked,
)
from rshap_widget.results.disparities import Disparities
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.interactions import Interactions
from rshap_widget.results.plans import Plans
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


def _settings(
    value_function: ValueFunction,
    order: CausalGraph | None,
    tolerance: float,
    budget: int | None,
    intervals: bool,
) -> Settings:
    return Settings(
        value_function=checked(value_function),
        order=order,
        tolerance=tolerance,
        budget=budget,
        intervals=intervals,
    )


class Explainer(PublicNames):
    """Explain a model's predictions against any subspace of its data.

    Call it for Shapley values: ``explainer(rows, reference)``. ``plan`` finds the cheapest change
    that reaches a goal, ``notices`` writes to those who missed it, and ``disparities`` compares
    groups. ``rank``, ``advise`` and ``suggest`` choose the reference by what the person can do
    with the answer.

    Parameters
    ----------
    model : estimator, Pipeline or callable
        A fitted model, or a function from a table to one number a row.
    data : DataFrame or array of shape (n_data, n_columns)
        The rows that references are drawn from: pandas, Polars or NumPy. They are copied.
    target : optional
        The class to explain. The second is the default where there are two.
    scale : {"auto", "probability", "logit", "raw"} or Points, default "auto"
        The output to explain. ``"auto"`` is the probability where the model gives one. Under
        ``Points``, conditions on ``prediction`` and plans are in points too.
    groups : dict of {str: list of columns}, optional
        Each group is one feature, with one value.
    context : DataFrame or dict of columns, with n_data rows, optional
        Columns aligned with ``data`` that the model never sees, for conditions and audits.
    goal : condition, optional
        What people hope to meet, such as ``prediction >= 0.74``. Every call that needs a goal or
        a direction takes it from here.
    outcomes : tuple of (str, str), optional
        The words for meeting the goal and for missing it, such as ``("approved", "declined")``.
    features : dict of {str: Feature}, optional
        What columns, groups and context columns mean. A bare string is a label.
    weights : array-like of shape (n_data,) or str, optional
        A weight for each row of ``data``, or the name of the context column that holds them.
        A row of weight 2 counts as two rows in every mean, quantile and fit.
    random_state : int or None, default 0
        The seed of everything that is sampled. ``None`` draws one.
    n_jobs : int, optional
        As in joblib. Threads by default; values never depend on it.

    Attributes
    ----------
    data : DataFrame of shape (n_data, n_columns)
        A copy of the data.
    feature_names : list of str
        The features that get a value each: the columns, with each group as one.
    scale : {"probability", "logit", "raw"} or Points
        The output that is explained.

    Raises
    ------
    ModelError
        If the model cannot be used, or gives an output that cannot be explained.
    InputError
        If the data, the groups, the context or the weights cannot be used.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> import pandas as pd
    >>> data = pd.DataFrame({"income": [1, 2, 3, 6], "debt": [4, 2, 2, 0]})
    >>> explainer = rs.Explainer(lambda x: 2 * x["income"] - x["debt"], data)
    >>> explainer(data[:1]).values.round(6)
    array([[-4., -2.]])
    """

    _public_names = (
        "advise",
        "compare_samplers",
        "data",
        "disparities",
        "feature_names",
        "interactions",
        "notices",
        "plan",
        "rank",
        "scale",
        "seeded",
        "select",
        "suggest",
    )

    def __init__(
        self,
        model: Any,
        data: Any,
        *,
        target: Any = None,
        scale: Literal["auto"] | Scale | Points = "auto",
        groups: Mapping[Any, Iterable[Any]] | None = None,
        context: Any = None,
        goal: Condition | None = None,
        outcomes: tuple[str, str] | None = None,
        features: Mapping[Any, Feature | str] | None = None,
        weights: Any = None,
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        meanings = Meanings.read(features, goal, outcomes)
        dataset = Dataset.read(model, data, target, scale, groups, context, meanings, weights)
        self._start(dataset, _seed(random_state), n_jobs)

    def _start(self, dataset: Dataset, seed: int, n_jobs: int | None) -> None:
        self.engine = Engine.on(dataset, seed, n_jobs)
        self._planner = Planner(dataset)
        self._comparers: Cache[GroupComparer] = Cache(2)
        self.recourse_evaluator = RecourseEvaluator(dataset, self._planner)

    @property
    def feature_names(self) -> list[str]:
        """The features that get a value each: the columns, with each group as one."""
        return list(self.engine.dataset.model.players.names)

    @property
    def scale(self) -> Scale | Points:
        """The output that is explained: ``"probability"``, ``"logit"``, ``"raw"`` or `Points`."""
        return self.engine.dataset.model.predictor.output.public_scale

    @property
    def data(self) -> pd.DataFrame:
        """A copy of the data."""
        return self._rows_at(np.arange(len(self.engine.dataset)))

    def __repr__(self) -> str:
        model = self.engine.dataset.model
        size = f"{len(model.data):,} rows, {len(model.players)} features"
        return f"Explainer({model.predictor.name}, {size}, scale={self.scale!r})"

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
        """Compute the Shapley values of ``rows`` against ``reference``.

        Parameters
        ----------
        rows : DataFrame, Series, dict or array of shape (n_rows, n_columns) or (n_columns,)
            The rows to explain, or one row. They may bring context columns along.
        reference : Subspace, condition, Uniform, mask of shape (n_data,) or table, optional
            The rows to compare with. By default, all of the data.
        value_function : Marginal, Conditional or Causal, default Marginal()
            What absent features do.
        order : CausalGraph, optional
            For asymmetric values, which credit causes before their effects.
        tolerance : float, default 0.01
            Sampling stops when every standard error is within this share of the row's largest
            value. With 0, values are exact wherever they can be.
        budget : int, optional
            The most model evaluations for the values of each explained row.
        intervals : bool, default False
            Also work out ``reference_errors``: how much values depend on the reference's rows.

        Returns
        -------
        Explanation
            Its ``values``, of shape (n_rows, n_features), add up to each row's prediction less
            its base value.

        Raises
        ------
        EmptyReferenceError
            If the reference is empty for every row.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"income": [1, 2, 3, 6], "debt": [4, 2, 2, 0]})
        >>> explainer = rs.Explainer(lambda x: 2 * x["income"] - x["debt"], data)
        >>> explanation = explainer(data[:1], rs.prediction >= 4)
        >>> explanation.values.round(6), explanation.base_values
        (array([[-7., -3.]]), array([8.]))
        """
        settings = _settings(value_function, order, tolerance, budget, intervals)
        return self.engine.explain(*self._read_comparison(rows, reference, budget), settings)

    def _read_comparison(
        self, rows: Any, reference: Any, budget: int | None
    ) -> tuple[ExplainedRows, BoundReference]:
        explained = self._read_rows(rows, budget)
        bound = BoundReference.read(reference, explained)
        if bound.rows is not None and budget is None:
            explained.require_repeatable(bound.rows.table)
        return explained, bound

    def interactions(
        self,
        rows: Any,
        reference: Any = None,
        *,
        tolerance: float = 0.01,
        budget: int | None = None,
    ) -> Interactions:
        """Split each marginal Shapley value into the feature alone and its pairs with the others.

        Parameters
        ----------
        rows : DataFrame, Series, dict or array of shape (n_rows, n_columns) or (n_columns,)
            The rows to explain, or one row. They may bring context columns along.
        reference : Subspace, condition, Uniform, mask of shape (n_data,) or table, optional
            The rows to compare with. By default, all of the data.
        tolerance : float, default 0.01
            Sampling stops when the standard errors are within this share of the row's largest
            value. With 0, values are exact wherever they can be.
        budget : int, optional
            The most model evaluations for each explained row.

        Returns
        -------
        Interactions
            Its ``values``, of shape (n_rows, n_features, n_features), are symmetric, and each
            line adds up to the feature's Shapley value.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"rate": [3, 1], "debt": [6, 2]})
        >>> explainer = rs.Explainer(lambda x: x["rate"] * x["debt"], data)
        >>> explainer.interactions(data[:1], rs.col("debt") < 5).values[0]
        array([[4., 4.],
               [4., 4.]])
        """
        settings = Settings(tolerance=tolerance, budget=budget)
        return self.engine.interactions(*self._read_comparison(rows, reference, budget), settings)

    def plan(
        self,
        rows: Any,
        changes: Iterable[Change | str] | Change | str,
        goal: Condition | None = None,
        *,
        k: int = 3,
        max_changes: int | None = None,
        also: Any = (),
        value_function: ValueFunction = MARGINAL,
        effort: float = 1.0,
    ) -> Plans:
        """Find each row's cheapest changes that reach the goal, as the model itself scores them.

        The search is exact for trees and for linear and additive models, and only there does it
        claim a proof.

        Parameters
        ----------
        rows : DataFrame or array of shape (n_rows, n_columns), or one row
            The people to plan for. One row may be a Series, a dict or an array.
        changes : list of Change or str
            What may change. A bare name may take any value in the data's range.
        goal : condition, optional
            By default the explainer's. Any condition will do, so it can carry rules too.
        k : int, default 3
            The most plans for each row. None changes all of the features that an earlier one does.
        max_changes : int, optional
            The most features that one plan may change.
        also : list of models, optional
            Further models, such as refits, under all of which a plan must reach the goal.
        value_function : Marginal or Causal, default Marginal()
            Under ``Causal``, features downstream respond as expected.
        effort : float, default 1.0
            Multiplies the work that is allowed for each row. A search that runs out says so.

        Returns
        -------
        Plans
            Each row's status and cost, and its plans, cheapest first.

        Raises
        ------
        InputError
            If there is no goal, or a change cannot be made.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"income": [1, 2, 3, 6], "debt": [4, 2, 2, 0]})
        >>> explainer = rs.Explainer(
        ...     lambda x: 2 * x["income"] - x["debt"],
        ...     data,
        ...     goal=rs.prediction >= 3,
        ...     outcomes=("approved", "declined"),
        ... )
        >>> print(explainer.plan(data.loc[1], [rs.Change("debt", "down")])[0][0])
        Lower debt from 2 to 1 or less (down to 0): approved (3).
        """
        request = PlanRequest.read(
            changes,
            self.engine.dataset.meanings.goal if goal is None else goal,
            k=k,
            max_changes=max_changes,
            value_function=checked(value_function),
            effort=effort,
        )
        return self._planner.plan(self.engine, self._read_rows(rows), request, also)

    def notices(
        self,
        rows: Any,
        changes: Iterable[Change | str] | Change | str | None = None,
        *,
        k: int = 4,
        against: Any = None,
        template: str | os.PathLike[str] | None = None,
    ) -> Notices:
        """Write to each person who missed the goal: the outcome, why, and what would change it.

        This is not legal advice.

        Parameters
        ----------
        rows : DataFrame or array of shape (n_rows, n_columns), or one row
            The people. They may bring context columns along, such as a name for the template.
        changes : list of Change or str, optional
            What may change, as for ``plan``. Without it, the letters say nothing of changes.
        k : int, default 4
            The most reasons in a letter.
        against : Subspace, condition, mask of shape (n_data,) or table, optional
            The one comparison of everybody's reasons. By default those who just pass: the quarter
            of the rows that meet the goal which is nearest its cut-off, and at least 100.
        template : str or path, optional
            The wording, in Jinja. It may extend the built-in one, which is called ``"letter"``.

        Returns
        -------
        Notices
            A letter for each row, which is blank for a row that met the goal, and the record.

        Raises
        ------
        InputError
            If the explainer has no goal, ``against`` depends on the row, or the template fails.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> study = rs.studies.credit()
        >>> template = "Your loan was {{ outcome }}. {{ plan.moves[0] }} would do."
        >>> print(study.explainer().notices(study.rows, "duration", template=template)[0], end="")
        Your loan was declined. Loan length: 19 months instead of 24 months would do.
        """
        explained = self._read_rows(rows)
        return write_notices(
            self.engine, self._planner, explained, changes, k=k, against=against, template=template
        )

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
        on_error: OnError = "raise",
    ) -> Ranking:
        """Order references by the expected utility of the best action that each leads to.

        Several rows are judged together. ``advise`` judges each on its own.

        Parameters
        ----------
        rows : DataFrame, Series, dict or array of shape (n_rows, n_columns) or (n_columns,)
            The rows to explain, or one row. They may bring context columns along.
        candidates : dict
            Maps a name to a reference, or to ``(reference, value_function)``. All of the data
            competes too, as ``"classical"``.
        decision : Decision or Preference
            What the candidates are ordered by.
        value_function : Marginal, Conditional or Causal, default Marginal()
            What absent features do.
        min_rows : int, default 30
            A candidate with fewer rows cannot win.
        order : CausalGraph, optional
            For asymmetric values, which credit causes before their effects.
        tolerance : float, default 0.01
            Sampling stops when every standard error is within this share of the row's largest
            value. With 0, values are exact wherever they can be.
        budget : int, optional
            The most model evaluations for the values of each explained row.
        intervals : bool, default False
            Also work out ``reference_errors``: how much values depend on the reference's rows.
        on_error : {"raise", "record"}, default "raise"
            What to do about a candidate that cannot be used, such as one that names an unknown
            column. With ``"record"`` it fails alone, as on the workbench. An empty one always does.

        Returns
        -------
        Ranking
            An entry for each candidate, best first. Those that failed are in its ``failed``.

        Raises
        ------
        InputError
            If the decision does not fit the candidates or the data; and see ``on_error``.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"savings": range(100)})
        >>> explainer = rs.Explainer(lambda x: x["savings"], data)
        >>> utility = pd.DataFrame({"approved": [4], "denied": [-1]}, index=["save"])
        >>> recourse = rs.Recourse(rs.prediction >= 60, {"save": rs.Change("savings")})
        >>> decision = rs.Decision(utility, recourse)
        >>> ranking = explainer.rank(data[:1], {"savers": rs.col("savings") >= 50}, decision)
        >>> ranking.best.name, ranking.best.action, ranking.best.chance
        ('savers', 'save', 0.8)
        """
        settings = _settings(value_function, order, tolerance, budget, intervals)
        return rank(self._read_problem(rows, candidates, decision, settings, min_rows, on_error))

    def advise(
        self,
        rows: Any,
        candidates: Mapping[str, Any],
        decision: Decision | Preference,
        value_function: ValueFunction = MARGINAL,
        *,
        min_rows: int = 30,
        k: int = 4,
        against: Any = None,
        higher_is_better: bool | None = None,
        order: CausalGraph | None = None,
        tolerance: float = 0.01,
        budget: int | None = None,
        intervals: bool = False,
        on_error: OnError = "raise",
    ) -> pd.DataFrame:
        """Rank the candidates for each row on its own, and give each row its plan and reasons.

        Parameters
        ----------
        rows : DataFrame, Series, dict or array of shape (n_rows, n_columns) or (n_columns,)
            The rows to explain, or one row. They may bring context columns along.
        candidates : dict
            Maps a name to a reference, or to ``(reference, value_function)``. All of the data
            competes too, as ``"classical"``.
        decision : Decision or Preference
            What the candidates are ordered by. An ``Audit`` is about groups, and is refused.
        value_function : Marginal, Conditional or Causal, default Marginal()
            What a credence function sees, and how features respond to held or changed ones.
            Reasons always come from marginal values.
        min_rows : int, default 30
            A candidate with fewer rows cannot win.
        k : int, default 4
            The most reasons for a row.
        against : Subspace, condition, mask of shape (n_data,) or table, optional
            The one reference of everybody's reasons, whichever candidate wins. By default, all of
            the data.
        higher_is_better : bool, optional
            Which way is adverse. By default it comes from the goal, or else from the references.
        order : CausalGraph, optional
            For the asymmetric values that a credence function sees. Reasons do not depend on it.
        tolerance : float, default 0.01
            Sampling stops when every standard error is within this share of the row's largest
            value. With 0, values are exact wherever they can be.
        budget : int, optional
            The most model evaluations for the values of each explained row.
        intervals : bool, default False
            Also give each reason its ``reference_error`` and its ``stability``.
        on_error : {"raise", "record"}, default "raise"
            What to do about a candidate that cannot be used, such as one that names an unknown
            column. With ``"record"`` it fails alone, as on the workbench. An empty one always does.

        Returns
        -------
        DataFrame with n_rows rows
            The ``prediction``; the best ``candidate``, with its ``n_reference`` and ``reward``; the
            ``action`` and its ``chance``. A ``Recourse`` adds the ``effort``, and the plan: its
            ``status``, its sentence in ``plan``, ``plan_cost``, ``plan_prediction`` and
            ``new_<column>``. Then the reference that ``reasons_against`` names, its
            ``base_value``, and ``reason_1``, ``own_value_1``, ``value_1`` and so on to ``k``; the
            features ``hidden`` by it; the candidates that were ``empty``, ``too_small`` or
            ``no_contrast`` for the row; and ``notes``.

        Raises
        ------
        InputError
            As ``rank`` does, and also if a candidate names a level that no row has.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"savings": range(100)})
        >>> explainer = rs.Explainer(lambda x: x["savings"], data)
        >>> utility = pd.DataFrame({"approved": [4], "denied": [-1]}, index=["save"])
        >>> recourse = rs.Recourse(rs.prediction >= 60, {"save": rs.Change("savings")})
        >>> decision = rs.Decision(utility, recourse)
        >>> advice = explainer.advise(data[:2], {"savers": rs.col("savings") >= 50}, decision)
        >>> advice[["candidate", "action", "new_savings", "reason_1", "own_value_1", "value_1"]]
          candidate action  new_savings reason_1 own_value_1  value_1
        0    savers   save           60  savings           0    -49.5
        1    savers   save           60  savings           1    -48.5
        >>> advice["plan"][0]
        'Raise savings from 0 to 60: the goal is met (60).'
        """
        settings = _settings(value_function, order, tolerance, budget, intervals)
        problem = self._read_problem(rows, candidates, decision, settings, min_rows, on_error)
        return advise(problem, k, against, higher_is_better=higher_is_better)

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
        order: CausalGraph | None = None,
        tolerance: float = 0.01,
        budget: int | None = None,
        intervals: bool = False,
        on_error: OnError = "raise",
    ) -> Ranking:
        """Find ``k`` readable subspaces on half of the data, and score them on the other half.

        Parameters
        ----------
        rows : DataFrame, Series, dict or array of shape (n_rows, n_columns) or (n_columns,)
            The rows to explain, or one row. They may bring context columns along.
        decision : Decision
            What rules are judged by. Its credence is a ``Recourse`` or a function.
        within : Subspace or condition, optional
            What the rules narrow. By default the rows that meet the goal, or all of the data if
            those are too few to search.
        vary : list of str, optional
            The columns or groups that rules may use. By default, those that no action changes,
            and the regions of the actions' plans compete too, whatever their columns.
        k : int, default 3
            The most rules to return.
        value_function : Marginal, Conditional or Causal, default Marginal()
            What absent features do.
        min_rows : int, default 30
            The fewest rows that a rule may have in the half that is searched.
        order : CausalGraph, optional
            For asymmetric values, which credit causes before their effects.
        tolerance : float, default 0.01
            Sampling stops when every standard error is within this share of the row's largest
            value. With 0, values are exact wherever they can be.
        budget : int, optional
            The most model evaluations for the values of each explained row.
        intervals : bool, default False
            Also work out ``reference_errors``: how much values depend on the reference's rows.
        on_error : {"raise", "record"}, default "raise"
            With ``"record"``, a rule that is found but cannot be explained fails alone.

        Returns
        -------
        Ranking
            The rules and ``"classical"``, in the order of the search, with held-out rewards.

        Raises
        ------
        InputError
            If the credence cannot judge a rule, or ``within`` has too few rows.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"savings": range(200), "job": ["no"] * 100 + ["yes"] * 100})
        >>> explainer = rs.Explainer(lambda x: x["savings"], data)
        >>> utility = pd.DataFrame({"approved": [4], "denied": [-1]}, index=["save"])
        >>> recourse = rs.Recourse(rs.prediction >= 100, {"save": rs.Change("savings")})
        >>> explainer.suggest(data[:1], rs.Decision(utility, recourse), k=1).best.name
        '100 ≤ savings ≤ 199'
        """
        settings = _settings(value_function, order, tolerance, budget, intervals)
        if isinstance(within, BaseCondition):
            within = Subspace(checked_condition(within))
        problem = self._read_problem(rows, {}, decision, settings, min_rows, on_error)
        return suggest(problem, within, vary, k)

    def disparities(
        self,
        by: Any,
        rows: Any = None,
        *,
        versus: Any = None,
        changes: Iterable[Change | str] | Change | str | None = None,
    ) -> Disparities:
        """Compare groups: how often each meets the goal, and which features carry any gap.

        Parameters
        ----------
        by : str, list of str, or dict of {str: condition}
            A feature or a context column, whose levels are the groups; several, for their
            intersections; or the groups by name, which may overlap. At most 200 groups.
        rows : DataFrame or array of shape (n_rows, n_columns), optional
            The people to count. By default, all of the data.
        versus : level, name, tuple of levels or condition, optional
            The comparison group. By default it is the best off, passing over one with under 30
            rows or a missing value, unless that is shown to be ahead.
        changes : list of Change or str, optional
            What may change, as for ``plan``. Everybody who misses the goal is then planned for.

        Returns
        -------
        Disparities
            Each group's rate, its ratio to the comparison group's with limits that hold jointly,
            and its gap in mean prediction, split over the features.

        Raises
        ------
        InputError
            If the explainer has no goal, there are under two groups, or a column of numbers or
            dates has over 20 values.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"income": range(200), "area": ["north"] * 120 + ["south"] * 80})
        >>> explainer = rs.Explainer(lambda x: x["income"], data, goal=rs.prediction >= 90)
        >>> explainer.disparities("area").to_frame()["ratio"].to_dict()
        {'north': 0.25, 'south': 1.0}
        """
        return self.compare_groups(Grouping.read(by, versus, changes), rows)

    def compare_groups(
        self, asked: Grouping, rows: Any = None, meanings: Meanings | None = None
    ) -> Disparities:
        """For the workbench and reviews. ``meanings`` may have another goal than the explainer."""
        engine = self.engine
        if rows is None:
            engine.dataset.model.require_unchanged()
            comparer = self._comparers.get(
                engine, lambda: GroupComparer(engine, self._planner, None)
            )
        else:
            comparer = GroupComparer(engine, self._planner, self._read_rows(rows))
        return comparer.compare(asked, meanings or engine.dataset.meanings)

    def select(self, subspace: Subspace) -> pd.DataFrame:
        """Pick out the rows of the data that meet a subspace's conditions.

        Parameters
        ----------
        subspace : Subspace or condition
            Its conditions may be on features, on context or on the prediction.

        Returns
        -------
        DataFrame of shape (n_selected, n_columns)
            A copy of those rows, under their own labels. Rows of weight 0 are left out.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"savings": range(100)})
        >>> explainer = rs.Explainer(lambda x: x["savings"], data)
        >>> explainer.select(rs.prediction >= 98)
            savings
        98       98
        99       99
        """
        if not isinstance(subspace, Subspace):
            subspace = Subspace(checked_condition(subspace))
        self.engine.dataset.model.require_unchanged()
        return self._rows_at(self.engine.dataset.members(subspace))

    def seeded(self, random_state: int) -> Explainer:
        """Give the same explainer with another seed, without reading or scoring the data again.

        Parameters
        ----------
        random_state : int
            The seed of everything that is sampled.

        Returns
        -------
        Explainer
            A new one, or this one if it has that seed.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"savings": range(100)})
        >>> explainer = rs.Explainer(lambda x: x["savings"], data)
        >>> explainer.seeded(0) is explainer, explainer.seeded(1) is explainer
        (True, False)
        """
        if random_state == self.engine.resolver.seed:
            return self
        twin = copy.copy(self)
        twin.engine = Engine.on(self.engine.dataset, _seed(random_state), self.engine.n_jobs)
        return twin

    def compare_samplers(
        self,
        reference: Any = None,
        samplers: Sequence[SamplerChoice] = ("auto", "gaussian", "copula", "empirical"),
        *,
        row: Any = None,
    ) -> pd.DataFrame:
        """Rank samplers by how well v(S) predicts held-out reference rows.

        Parameters
        ----------
        reference : Subspace, condition, Uniform, mask of shape (n_data,) or table, optional
            The rows to fit and to test on. By default, all of the data.
        samplers : list of str or Empirical, default all four
            Any of ``"auto"``, ``"gaussian"``, ``"copula"`` and ``"empirical"``.
        row : DataFrame, Series, dict or array, optional
            The explained row, for a reference that is relative to one.

        Returns
        -------
        DataFrame with a row for each sampler
            Their held-out errors, and that of marginal values, best first. Lower is better.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import numpy as np
        >>> data = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.9], [0.9, 1]], 100)
        >>> explainer = rs.Explainer(lambda x: x.sum(axis=1), data)
        >>> list(explainer.compare_samplers(samplers=[rs.Empirical(sigma=5), "gaussian"]).index)
        ['gaussian', 'empirical(sigma=5, eta=0.95)', 'marginal']
        """
        dataset = self.engine.dataset
        resolver = self.engine.resolver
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

    def told(self, meanings: Meanings) -> Explainer:
        """For reviews: the same model and data, with the goal and the words that a file holds."""
        old = self.engine.dataset
        if meanings == old.meanings:
            return self
        dataset = old.told(meanings)
        twin = copy.copy(self)
        twin._start(dataset, self.engine.resolver.seed, self.engine.n_jobs)
        return twin

    def problem(
        self,
        explained: ExplainedRows,
        question: Question,
        given: Given,
        on_error: OnError = "record",
    ) -> DecisionProblem:
        """For the workbench and reviews, which hold their questions ready made."""
        evaluator = self.recourse_evaluator
        question = question.with_goal(self.engine.dataset.meanings.goal)
        return DecisionProblem(self.engine, evaluator, explained, question, given, on_error)

    def _read_problem(
        self,
        rows: Any,
        candidates: Mapping[str, Any],
        decision: Decision | Preference,
        settings: Settings,
        min_rows: int,
        on_error: OnError,
    ) -> DecisionProblem:
        explained = self._read_rows(rows, settings.budget)
        listed, given = read_candidates(candidates, explained)
        question = Question(
            candidates=listed, settings=settings, decision=_decision(decision), min_rows=min_rows
        )
        return self.problem(explained, question, given, on_error)

    def _read_rows(self, rows: Any, budget: int | None = None) -> ExplainedRows:
        return ExplainedRows.read(self.engine.dataset, rows, frugal=budget is not None)

    def _rows_at(self, positions: Ints) -> pd.DataFrame:
        dataset = self.engine.dataset
        return dataset.model.data.take(positions).frame().set_axis(dataset.index[positions])
