"""The paper's three studies, set up as it describes them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from rshap_widget.datasets import fetch_compas, load_credit
from rshap_widget.explainer import Explainer
from rshap_widget.public import PublicNames
from rshap_widget.question.audit import Audit
from rshap_widget.question.change import Change
from rshap_widget.question.conditions import Condition
from rshap_widget.question.credences import Recourse
from rshap_widget.question.decision import Decision
from rshap_widget.question.feature import Feature
from rshap_widget.question.graph import CausalGraph
from rshap_widget.question.points import Points
from rshap_widget.question.question import Scale
from rshap_widget.question.references import Subspace
from rshap_widget.question.terms import col, prediction
from rshap_widget.question.value_functions import Causal, Conditional, Marginal
from rshap_widget.results.explanation import Explanation

__all__ = ["Study", "compas", "credit", "diabetes", "diet"]


def __dir__() -> list[str]:
    return __all__


@dataclass(frozen=True, eq=False)
class Study(PublicNames):
    """A fitted model, its data, and the questions that the paper asks of it.

    Attributes
    ----------
    model : scikit-learn estimator
        Fitted on ``data`` and ``labels``.
    data : pandas.DataFrame of shape (n_rows, n_features)
        The features.
    labels : pandas.Series of shape (n_rows,)
        What the model was fitted to predict.
    cohort : pandas.DataFrame
        The rows of the paper's six-panel figure.
    reference : Subspace
        That figure's rational reference.
    order : CausalGraph
        The causal order of the features.
    rows : pandas.DataFrame
        The rows that the decision is about.
    candidates : dict of str to Subspace
        The references to rank.
    decision : Decision
        What to rank them by.
    sampler : str
        The sampler of the conditional and causal panels.
    goal : condition or None
        What the people in the data hope to meet.
    outcomes : tuple of (str, str) or None
        The words for meeting the goal and for missing it.
    features : dict of str to Feature
        What the columns mean.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> study = rs.studies.diabetes()
    >>> study.explainer().rank(study.rows, study.candidates, study.decision).best.action
    'low-fat'
    """

    model: Any
    data: pd.DataFrame
    labels: pd.Series
    cohort: pd.DataFrame
    reference: Subspace
    order: CausalGraph
    rows: pd.DataFrame
    candidates: dict[str, Subspace]
    decision: Decision
    sampler: Any = "auto"
    goal: Condition | None = None
    outcomes: tuple[str, str] | None = None
    features: dict[str, Feature] = field(default_factory=dict)

    _public_names = (
        "candidates",
        "cohort",
        "data",
        "decision",
        "explainer",
        "features",
        "goal",
        "labels",
        "model",
        "order",
        "outcomes",
        "panels",
        "reference",
        "rows",
        "sampler",
    )

    def explainer(
        self,
        *,
        target: Any = None,
        scale: Literal["auto"] | Scale | Points = "auto",
        groups: Mapping[Any, Iterable[Any]] | None = None,
        context: Any = None,
        goal: Condition | None = None,
        outcomes: tuple[str, str] | None = None,
        features: Mapping[Any, Feature | str] | None = None,
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> Explainer:
        """Make an explainer of the model and the data, with the study's goal and words.

        Parameters
        ----------
        target, scale, groups, context : optional
            As for ``Explainer``.
        goal, outcomes, features : optional
            By default, the study's.
        random_state, n_jobs : int, optional
            As for ``Explainer``.

        Returns
        -------
        Explainer
            A new one.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> study = rs.studies.credit()
        >>> reasons = study.explainer()(study.rows, study.candidates["peers"]).reasons(2)
        >>> reasons[["feature", "label", "own_text"]]
             feature        label   own_text
        64       age          Age   26 years
        64  duration  Loan length  24 months
        """
        return Explainer(
            self.model,
            self.data,
            target=target,
            scale=scale,
            groups=groups,
            context=context,
            goal=self.goal if goal is None else goal,
            outcomes=self.outcomes if outcomes is None else outcomes,
            features=self.features if features is None else features,
            random_state=random_state,
            n_jobs=n_jobs,
        )

    def panels(
        self, explainer: Explainer, tolerance: float = 0.01
    ) -> dict[tuple[str, str], Explanation]:
        """Compute classical and rational values of the cohort, under each value function.

        Parameters
        ----------
        explainer : Explainer
            Of this study's model and data.
        tolerance : float, default 0.01
            The standard error to reach, as a share of each row's largest value.

        Returns
        -------
        dict of (str, str) to Explanation
            Six explanations, by reference and value function, as ``plot_panels`` takes them.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> study = rs.studies.diabetes()
        >>> panels = study.panels(study.explainer())
        >>> panels["rational", "causal"].values.shape
        (47, 10)
        """
        functions = Marginal(), Conditional(self.sampler), Causal(self.order, self.sampler)
        return {
            (name, function.kind): explainer(self.cohort, reference, function, tolerance=tolerance)
            for name, reference in (("classical", None), ("rational", self.reference))
            for function in functions
        }


def _credit_features() -> dict[str, Feature]:
    savings = {
        0: "none known",
        100: "under 100 DM",
        500: "100 to 500 DM",
        1000: "500 to 1000 DM",
        2000: "1000 DM or more",
    }
    jobs = {0: "unskilled non-resident", 1: "unskilled resident", 2: "skilled", 3: "management"}
    return {
        "gender": Feature("Sex", values={0: "female", 1: "male"}, protected=True),
        "marital": Feature("Marital status", values={0: "not single", 1: "single"}, protected=True),
        "age": Feature("Age", unit="years", protected=True),
        "amount": Feature("Loan amount", unit="DM"),
        "duration": Feature("Loan length", unit="months"),
        "savings": Feature("Savings", values=savings, order=list(savings)),
        "job": Feature("Job", values=jobs, order=list(jobs)),
    }


def credit() -> Study:
    """Set up the study of recourse: Ruth, who falls just short of a loan.

    The model is a support vector machine on German credit. She needs a prediction of 0.74.

    Returns
    -------
    Study
        ``rows`` holds Ruth, and ``cohort`` those who fall as narrowly short.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> print(rs.studies.credit().candidates["approved"])
    prediction ≥ 0.74
    """
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.compose import make_column_transformer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer, StandardScaler
    from sklearn.svm import SVC

    data, labels = load_credit()
    logs = make_column_transformer(
        (FunctionTransformer(np.log1p), ["age", "amount", "duration", "savings"]),
        remainder="passthrough",
    )
    model = make_pipeline(
        logs, StandardScaler(), CalibratedClassifierCV(SVC(gamma=1 / 7), ensemble=False)
    ).fit(data, labels)
    scores = model.predict_proba(data)[:, 1]
    approved = Subspace(prediction >= 0.74)
    peers = approved.where(col("gender").same(), col("marital").same(), col("age").at_least_own())
    actions = {
        "save more": Change("savings", "up"),
        "borrow less": Change("amount", "down"),
        "repay sooner": Change("duration", "down"),
    }
    utility = pd.DataFrame({"approved": [1, 2, 2], "denied": [-2, -1, -1]}, index=list(actions))
    return Study(
        model,
        data,
        labels,
        cohort=data[(scores >= 0.7) & (scores < 0.74)],
        reference=Subspace(prediction >= prediction.quantile(0.75)),
        order=CausalGraph.from_order(
            [["age", "gender", "marital"], ["amount", "duration", "job", "savings"]]
        ),
        rows=data.loc[[64]],
        candidates={"approved": approved, "peers": peers},
        decision=Decision(utility, Recourse(prediction >= 0.74, actions)),
        goal=prediction >= 0.74,
        outcomes=("approved", "declined"),
        features=_credit_features(),
    )


def diet(preferred: str) -> Decision:
    """Make the decision of the paper's Table 3, between two diets.

    Parameters
    ----------
    preferred : {"low-fat", "low-carb"}
        Bert prefers ``"low-fat"`` and Ernie ``"low-carb"``.

    Returns
    -------
    Decision
        For the model of ``diabetes()``, with the goal of a prediction under 200.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> rs.studies.diet("low-carb").utility
              better  no better
    low-fat      1.0       -6.0
    low-carb     5.0       -1.0
    """
    actions = {"low-fat": Change("bmi", "down"), "low-carb": Change("bp", "down")}
    utility = [[5, -1] if action == preferred else [1, -6] for action in actions]
    return Decision(
        pd.DataFrame(utility, index=list(actions), columns=["better", "no better"]),
        Recourse(prediction < 200, actions),
    )


def _diabetes_features() -> dict[str, Feature]:
    """The columns are centred and scaled, so they have no units. The source names neither sex."""
    return {
        "age": Feature("Age", protected=True),
        "sex": Feature("Sex", protected=True),
        "bmi": Feature("Body mass index"),
        "bp": Feature("Blood pressure"),
        "s1": Feature("Total cholesterol"),
        "s2": Feature("LDL"),
        "s3": Feature("HDL"),
        "s4": Feature("Cholesterol / HDL"),
        "s5": Feature("Triglycerides (log)"),
        "s6": Feature("Blood sugar"),
    }


def diabetes() -> Study:
    """Set up the study of discovery: Bert and Ernie, one patient with two tastes.

    The model is a lasso on scikit-learn's diabetes data.

    Returns
    -------
    Study
        ``rows`` holds the patient. The decision is Bert's, and ``diet`` gives Ernie's.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> list(rs.studies.diabetes().candidates)
    ['low bmi', 'low bp']
    """
    from sklearn.datasets import load_diabetes
    from sklearn.linear_model import Lasso
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    data, labels = load_diabetes(return_X_y=True, as_frame=True)
    return Study(
        make_pipeline(StandardScaler(), Lasso(0.1)).fit(data, labels),
        data,
        labels,
        cohort=data[labels >= 265],
        reference=Subspace(col("sex") > 0, col("age") >= col("age").quantile(0.75)),
        order=CausalGraph.from_order(
            [["age", "sex", "bmi"], ["bp", "s1", "s2", "s3"], ["s4", "s5", "s6"]]
        ),
        rows=data.loc[[130]],
        candidates={
            f"low {name}": Subspace(col(name) <= col(name).quantile(0.2)) for name in ("bmi", "bp")
        },
        decision=diet("low-fat"),
        sampler="gaussian",
        goal=prediction < 200,
        outcomes=("better outlook", "worse outlook"),
        features=_diabetes_features(),
    )


def compas() -> Study:
    """Set up the study of auditing: the defendants that a copy of COMPAS scores highest.

    The model is a random forest on the data of ``datasets.fetch_compas``, which may download it.

    Returns
    -------
    Study
        ``rows`` holds the highest 5%, and the decision is whether to sue.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> list(rs.studies.compas().candidates)
    ['young, low risk']
    """
    from sklearn.compose import make_column_transformer
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OrdinalEncoder

    data, labels = fetch_compas()
    codes = make_column_transformer((OrdinalEncoder(), ["sex", "race"]), remainder="passthrough")
    forest = RandomForestRegressor(500, max_features=2, min_samples_split=6, random_state=0)
    model = make_pipeline(codes, forest).fit(data, labels)
    scores = model.predict(data)
    cohort = data[scores >= np.quantile(scores, 0.95)]
    reference = Subspace(
        col("age") <= 33, col("priors") >= 1, prediction <= prediction.quantile(0.5)
    )
    utility = pd.DataFrame({"biased": [5, 0], "not biased": [-1, 0]}, index=["sue", "do not sue"])
    return Study(
        model,
        data,
        labels,
        cohort=cohort,
        reference=reference,
        order=CausalGraph.from_order([["sex", "race", "age"], ["felony", "priors"]]),
        rows=cohort,
        candidates={"young, low risk": reference},
        decision=Decision(
            utility,
            Audit("race", "African-American", "Caucasian", materiality=0.25, direction="higher"),
        ),
        # COMPAS calls deciles 1 to 4 low, and the forest's scores lie between deciles.
        goal=prediction < 4.5,
        outcomes=("low risk", "higher risk"),
        features={
            "sex": Feature("Sex", protected=True),
            "race": Feature("Race", protected=True),
            "age": Feature("Age", unit="years", protected=True),
            "felony": Feature("Charge", values={0: "misdemeanour", 1: "felony"}),
            "priors": Feature("Prior offences"),
        },
    )
