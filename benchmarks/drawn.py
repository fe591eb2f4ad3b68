"""Conditional and causal values, beside shapiq's Gaussian and copula imputers."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.datasets import load_breast_cancer
from xgboost import XGBClassifier, XGBRegressor

import rshap_widget as rs
from benchmarks import tables
from benchmarks.timing import (
    THREADS,
    error,
    median_time,
    race_at_equal_error,
    row_by_row,
    say,
    timed,
    verdict,
)
from rshap_widget import studies
from rshap_widget.shapley.orderings import orderings_among


def _shapiq(sampler: str, predict: Any, reference: Any, draws: int, rows: Any) -> Any:
    """The imputer gives every coalition's worth. One matrix product turns those into values."""
    import shapiq

    make = {
        "gaussian": shapiq.imputer.GaussianImputer,
        "copula": shapiq.imputer.GaussianCopulaImputer,
    }[sampler]
    # It refuses a column of two values, such as diabetes's sex, which shapr and we accept.
    lenient = type("Lenient", (make,), {"_check_categorical_features": lambda _: None})
    imputer, worth = lenient(predict, reference, sample_size=draws, random_state=0), []
    coalitions, weights = orderings_among(None, np.arange(rows.shape[1])).enumerated
    for row in rows:
        imputer.fit(row)
        worth.append(imputer.value_function(coalitions))
    return (
        np.column_stack([np.full(len(rows), predict(reference).mean()), np.array(worth)[:, 1:]])
        @ weights
    )


def linear() -> None:
    """the diabetes study's linear model, 45 rows, all 1,024 coalitions"""
    study = studies.diabetes()
    explainer, rows, masks = (
        rs.Explainer(study.model, study.data, n_jobs=THREADS),
        study.cohort[:45],
        tables.masks(442, 400),
    )
    weights = study.model[1].coef_ / study.model[0].scale_
    seconds = {}
    for function in (rs.Causal(study.order, "gaussian"), rs.Conditional("gaussian")):
        seconds[function.kind], exact = median_time(
            lambda run, f=function: explainer(rows, masks[run], f).values
        )
        say(f"rshap-widget, {function.kind}, exact", seconds[function.kind])
    peer = partial(_shapiq, "gaussian", lambda x: x @ weights, study.data[masks[0]].to_numpy(), 100)
    theirs, values = row_by_row(peer, rows.to_numpy())
    say(
        "shapiq, 100 draws, on a bare matrix product",
        theirs,
        f"error {error(values, exact[: len(values)]):.2%}",
    )
    verdict("times shapiq", theirs / seconds["conditional"], 200)
    verdict("causal over conditional", seconds["causal"] / seconds["conditional"], 2, at_most=True)


def _boosted(sampler: str) -> None:
    data, outcome = tables.california()
    model = XGBRegressor(n_estimators=200, max_depth=5, n_jobs=THREADS).fit(data, outcome)
    explainer, mask, rows = (
        rs.Explainer(model, data, n_jobs=THREADS),
        tables.masks(len(data), 2000)[0],
        data[-10:],
    )

    def ours(budget: int) -> Any:
        return explainer(rows, mask, rs.Conditional(sampler), tolerance=0, budget=budget).values

    peer = partial(_shapiq, sampler, model.get_booster().inplace_predict, data[mask].to_numpy())
    peers = {
        f"shapiq, {draws:,} draws": partial(peer, draws, rows.to_numpy()) for draws in (100, 1000)
    }
    truth = rs.Explainer(model, data, random_state=1)(
        rows, mask, rs.Conditional(sampler), tolerance=0, budget=1 << 20
    )
    race_at_equal_error(ours, peers, truth.values, 10)


def boosted_gaussian() -> None:
    """200 boosted trees on California, 10 rows, Gaussian draws, at equal error"""
    _boosted("gaussian")


def boosted_copula() -> None:
    """the same with copula draws"""
    _boosted("copula")


def _wide_classifiers() -> Iterator[tuple[str, Any, Any]]:
    """A name, 300 boosted trees, and their data."""
    cases = {"breast cancer, 30 columns": load_breast_cancer(return_X_y=True, as_frame=True)}
    for columns in (30, 80, 200):
        data, outcome = tables.generated(5000, columns)
        cases[f"generated, {columns} columns"] = data, outcome > outcome.median()
    for name, (data, outcome) in cases.items():
        yield name, _classifier(data, outcome), data


def _classifier(data: Any, outcome: Any) -> Any:
    model = XGBClassifier(n_estimators=300, max_depth=5, learning_rate=0.1, n_jobs=THREADS)
    return model.fit(data, outcome)


def _time_a_row(name: str, model: Any, data: Any, function: Any) -> float:
    """The mean over three rows, each with a new explainer and so with new fits."""
    rs.Explainer(model, data)(data[-1:], data[:200], function, tolerance=0.05)
    seconds, converged = [], 0
    for row in range(3):
        explainer = rs.Explainer(model, data, n_jobs=THREADS)
        took, result = timed(partial(explainer, data[row : row + 1], None, function))
        seconds.append(took)
        converged += int(result.converged[0])
    say(name, float(np.mean(seconds)), f"{converged} of {len(seconds)} converged")
    return float(np.mean(seconds))


def wide_defaults() -> None:
    """one row of a boosted classifier, beside its own predictions for a million rows"""
    for name, model, data in _wide_classifiers():
        batch = data.sample(100_000, replace=True, random_state=0)
        tenth, _ = median_time(lambda _, m=model, b=batch: m.predict_proba(b), 3)
        say(f"{name}: XGBoost", 10 * tenth)
        thirds = [list(each) for each in np.array_split(data.columns, 3)]
        for function in (rs.Conditional(), rs.Causal(rs.CausalGraph.from_order(thirds))):
            seconds = _time_a_row(f"  {function.kind}", model, data, function)
            goal = max(1, (data.shape[1] / 60) ** 2)
            verdict("times XGBoost's", seconds / (10 * tenth), round(goal), at_most=True)


def wide_empirical() -> None:
    """one row of a boosted classifier on 25 columns and 4,500 rows, beside the default sampler"""
    data, outcome = tables.generated(4500, 25)
    model = _classifier(data, outcome > outcome.median())
    default = _time_a_row("default", model, data, rs.Conditional())
    empirical = _time_a_row("empirical", model, data, rs.Conditional("empirical"))
    verdict("empirical over default", empirical / default, 5, at_most=True)


def panels() -> None:
    """the six panels of each of the paper's studies"""
    for make in (studies.diabetes, studies.credit, studies.compas):
        study = make()
        seconds, found = timed(
            lambda s=study: s.panels(rs.Explainer(s.model, s.data, n_jobs=THREADS))
        )
        say(
            f"{make.__name__}, {len(study.cohort)} rows",
            seconds,
            f"{np.mean([e.converged for e in found.values()]):.0%} converged",
        )
        verdict("seconds", seconds, 30, at_most=True)


def first_estimate() -> None:
    """one credit applicant under the default sampler, fitted anew each time"""
    study = studies.credit()
    explainer, masks = rs.Explainer(study.model, study.data), tables.masks(1000, 900)
    for budget in (None, 2000):
        seconds, _ = median_time(
            lambda run, b=budget: explainer(
                study.rows, np.roll(masks[run], bool(b)), rs.Conditional(), budget=b
            )
        )
        say(f"budget {budget}", seconds)
    verdict("seconds to a first estimate", seconds, 0.3, at_most=True)


LINES = [
    linear,
    boosted_gaussian,
    boosted_copula,
    wide_defaults,
    wide_empirical,
    panels,
    first_estimate,
]
