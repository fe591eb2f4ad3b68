"""One small question of each kind. review/format_1/ holds the answers of release 0.1.0."""

from pathlib import Path

import numpy as np
import pandas as pd

import rshap_widget as rs
from rshap_widget import col, prediction

FORMAT_1 = Path(__file__).parent / "review" / "format_1"
STEPS = np.arange(120)
DATA = pd.DataFrame(
    {
        "age": 20 + STEPS * 7 % 50,
        "debt": STEPS * 13 % 31 / 4 + STEPS * 7 % 50 / 16,
        "city": np.resize(["Oslo", "Ålesund", "Bodø"], 120),
    }
)
CONTEXT = pd.DataFrame({"sex": np.resize(list("fmmff"), 120)})
ORDER = rs.CausalGraph.from_order([["age", "city"], ["debt"]])
ROW = DATA[9:10]
UTILITY = pd.DataFrame({"yes": [2, 3], "no": [-0.1, 0]}, index=["act", "wait"])


def model(x):
    return x["age"] / 7 - x["debt"] * (1 + (x["city"] == "Oslo"))


def explainer(function=model, **options):
    return rs.Explainer(function, DATA, context=CONTEXT, **options)


def recourse(*changes):
    return rs.Decision(UTILITY, rs.Recourse(prediction >= -1.03, {"act": changes, "wait": []}))


def audit(explainer):
    stakes = pd.DataFrame({"biased": [5, 0], "fair": [-1, 0]}, index=["sue", "do not sue"])
    decision = rs.Decision(stakes, rs.Audit("city", "Oslo", materiality=-4).as_in_format_1())
    return explainer.rank(DATA[:9], {"old": col("age") > 40, "same": col("city").same()}, decision)


def stated(explainer):
    odds = rs.Stated({"near": [0.6, 0.4], "box": [0.7, 0.3], "peers": [0.2, 0.8]})
    candidates = {
        "near": rs.Subspace.just_passing(0, n=35),
        "box": rs.Uniform(),
        "peers": rs.Subspace(col("sex").same(), ~(col("age") < col("age").quantile(0.9))),
    }
    return explainer.rank(ROW, candidates, rs.Decision(UTILITY, odds))


def causal(explainer):
    decision = recourse(rs.Change("age", "down"), rs.Change("city", to="Bodø"))
    return explainer.rank(ROW, {"good": prediction >= 0}, decision, rs.Causal(ORDER))


def cohort(explainer):
    """One row has no reference, and a city that the data lacks. Only some are matched in debt."""
    rows = pd.concat([DATA[:4], ROW.assign(age=99, city="Hamar")])
    reference = rs.Subspace(col("age").same(), col("debt").at_most_own())
    return explainer(rows, reference, intervals=True)


def advice(explainer):
    decision = recourse(rs.Change("debt", "down"), rs.Change("age", "up", at_most=30))
    candidates = {"good": prediction >= 0, "none": col("age") > 99, "few": col("age") > 62}
    return explainer.rank(ROW, candidates, decision, intervals=True)


def search(explainer):
    return explainer.suggest(ROW, recourse(rs.Change("debt", "down")), k=2, min_rows=10)


QUESTIONS = {ask.__name__: ask for ask in (audit, stated, causal, cohort, advice, search)}
