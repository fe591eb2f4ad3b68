"""The paper's three studies, set up as it describes them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rshap_widget.datasets import fetch_compas, load_credit
from rshap_widget.explainer import Explainer
from rshap_widget.question.credences import Audit, Change, Recourse
from rshap_widget.question.decision import Decision
from rshap_widget.question.graph import CausalGraph
from rshap_widget.question.references import Subspace
from rshap_widget.question.terms import col, prediction
from rshap_widget.question.value_functions import Causal, Conditional, Marginal
from rshap_widget.results.explanation import Explanation


@dataclass(frozen=True, eq=False)
class Study:
    model: Any
    data: pd.DataFrame
    labels: pd.Series
    cohort: pd.DataFrame
    """The rows of the paper's six-panel figure."""
    reference: Subspace
    """Its rational reference."""
    order: CausalGraph
    rows: pd.DataFrame
    """The rows that the decision is about."""
    candidates: dict[str, Subspace]
    decision: Decision
    sampler: Any = "auto"

    def panels(
        self, explainer: Explainer, tolerance: float = 0.01
    ) -> dict[tuple[str, str], Explanation]:
        """Classical and rational values of the cohort, under each value function."""
        functions = Marginal(), Conditional(self.sampler), Causal(self.order, self.sampler)
        return {
            (name, function.kind): explainer(self.cohort, reference, function, tolerance=tolerance)
            for name, reference in (("classical", None), ("rational", self.reference))
            for function in functions
        }


def credit() -> Study:
    """Recourse: Ruth, who falls just short of a loan."""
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
    scores, approved = model.predict_proba(data)[:, 1], Subspace(prediction >= 0.74)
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
    )


def diet(preferred: str) -> Decision:
    """The paper's Table 3: Bert prefers ``"low-fat"`` and Ernie ``"low-carb"``."""
    actions = {"low-fat": Change("bmi", "down"), "low-carb": Change("bp", "down")}
    utility = [[5, -1] if action == preferred else [1, -6] for action in actions]
    return Decision(
        pd.DataFrame(utility, index=list(actions), columns=["better", "no better"]),
        Recourse(prediction < 200, actions),
    )


def diabetes() -> Study:
    """Discovery: Bert and Ernie, one patient with two tastes. The decision is Bert's."""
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
    )


def compas() -> Study:
    """Auditing: the defendants that a copy of COMPAS scores highest."""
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
            utility, Audit("race", "African-American", "Caucasian", materiality=0.25)
        ),
    )
