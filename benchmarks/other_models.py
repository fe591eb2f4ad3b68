"""Marginal values of models that are not sums of trees, beside model-agnostic peers."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.neural_network import MLPClassifier
from xgboost import XGBClassifier

import rshap_widget as rs
from benchmarks import tables
from benchmarks.timing import (
    THREADS,
    error,
    median_time,
    race,
    race_at_equal_error,
    row_by_row,
    verdict,
)
from rshap_widget import studies

Predict = Callable[[Any], Any]


def _shap(kind: str, predict: Predict, reference: Any, coalitions: int, rows: Any) -> Any:
    import shap

    logging.getLogger("shap").setLevel(logging.ERROR)
    masker = shap.maskers.Independent(reference, max_samples=len(reference))
    if kind == "kernel":
        return shap.KernelExplainer(predict, reference).shap_values(
            rows, nsamples=coalitions, l1_reg=False, silent=True
        )
    explainer = (
        shap.ExactExplainer(predict, masker)
        if kind == "exact"
        else shap.PermutationExplainer(predict, masker, seed=0)
    )
    return explainer(rows, max_evals=coalitions, silent=True).values


def _lightshap(predict: Predict, reference: Any, rows: Any, **how: Any) -> Any:
    from lightshap import explain_any

    return np.asarray(
        explain_any(
            predict, rows, reference, random_state=0, n_jobs=THREADS, verbose=False, **how
        ).shap_values
    )


def _shapiq(approximator: str, predict: Predict, reference: Any, coalitions: int, rows: Any) -> Any:
    import shapiq

    def explain(row: Any) -> Any:
        def game(members: Any) -> Any:
            hybrids = np.where(np.atleast_2d(members)[:, None], row, reference)
            return predict(hybrids.reshape(-1, len(row))).reshape(len(hybrids), -1).mean(axis=1)

        estimator = getattr(shapiq.approximator, approximator)(
            len(row), pairing_trick=True, random_state=0
        )
        return estimator.approximate(coalitions, game).get_n_order_values(1)

    return np.array([explain(row) for row in rows])


def _exact(
    model: Any,
    predict: Predict,
    data: pd.DataFrame,
    count: int,
    size: int,
    goal: float,
    **options: Any,
) -> None:
    explainer, masks = (
        rs.Explainer(model, data, n_jobs=THREADS, **options),
        tables.masks(len(data), size),
    )
    rows, reference, every = (
        data[-count:].to_numpy(float),
        data[masks[0]].to_numpy(float),
        1 << data.shape[1],
    )
    peers = {
        "shap": partial(_shap, "exact", predict, reference, every),
        "shapiq": partial(_shapiq, "KernelSHAP", predict, reference, every),
        "lightshap": partial(_lightshap, predict, reference, method="permutation", how="exact"),
    }
    ours = median_time(lambda run: explainer(data[-count:], masks[run]).values)
    race(ours, {name: partial(row_by_row, peer, rows) for name, peer in peers.items()}, goal)


def _machine(scale: str, goal: float) -> None:
    study = studies.credit()
    data = pd.DataFrame(study.model[:-1].transform(study.data))
    model, link = study.model[-1], logit if scale == "logit" else np.asarray
    _exact(model, lambda x: link(model.predict_proba(x)[:, 1]), data, 189, 250, goal, scale=scale)


def rbf_log_odds() -> None:
    """the credit study's RBF machine in log-odds, 189 rows by 250"""
    _machine("logit", 500)


def rbf_probability() -> None:
    """the same machine's probability, which does not factorise"""
    _machine("probability", 10)


def _classifier(data: pd.DataFrame, labels: Any) -> tuple[XGBClassifier, Predict]:
    model = XGBClassifier(n_estimators=200, max_depth=4, learning_rate=0.05, n_jobs=THREADS).fit(
        data, labels
    )
    return model, model.get_booster().inplace_predict


def probability_7() -> None:
    """a booster's probability on 7 credit features, 50 rows by 250, exact"""
    data, labels = rs.datasets.load_credit()
    _exact(*_classifier(data, labels), data, 50, 250, 10)


def probability_10() -> None:
    """a booster's probability on 10 diabetes features, 50 rows by 250, exact"""
    data, outcome = load_diabetes(return_X_y=True, as_frame=True)
    _exact(*_classifier(data, outcome > 140), data, 50, 250, 10)


def _sampling_peers(
    predict: Predict, reference: Any, coalitions: int, rows: Any
) -> dict[str, Callable[[], Any]]:
    # lightshap takes rounds, each of about 2 d^2 coalitions, and needs at least one.
    rounds = max(1, round(coalitions / (2 * rows.shape[1] ** 2)))
    return {
        "shap, permutation": partial(_shap, "permutation", predict, reference, coalitions, rows),
        "shap, kernel": partial(_shap, "kernel", predict, reference, coalitions, rows),
        "shapiq, kernel": partial(_shapiq, "KernelSHAP", predict, reference, coalitions, rows),
        "shapiq, permutation": partial(
            _shapiq, "PermutationSamplingSV", predict, reference, coalitions, rows
        ),
        "lightshap, permutation": partial(
            _lightshap,
            predict,
            reference,
            rows,
            method="permutation",
            how="sampling",
            max_iter=rounds,
            tol=1e-9,
        ),
    }


def network() -> None:
    """a network on 30 breast cancer features, 10 rows by 100, at equal model calls"""
    data, labels = load_breast_cancer(return_X_y=True)
    data = np.random.default_rng(0).permutation(
        np.column_stack([(data - data.mean(axis=0)) / data.std(axis=0), labels])
    )
    data, labels = data[:, :-1], data[:, -1]
    model, calls = MLPClassifier((64, 32), max_iter=500, random_state=0).fit(data, labels), []

    def predict(x: Any) -> Any:
        calls.append(len(x))
        return model.predict_proba(x)[:, 1]

    rows, reference = data[-10:], data[:100]
    truth = _shap("permutation", predict, reference, 120_000, rows)
    explainer, ratios = rs.Explainer(predict, reference), []
    for name, peer in _sampling_peers(predict, reference, 600, rows).items():
        calls.clear()
        theirs = error(peer(), truth)
        budget = sum(calls) // len(rows)
        mine = error(explainer(rows, tolerance=0, budget=budget).values, truth)
        print(f"  {name:<26}{budget:>9,} calls a row: error {theirs:.2%}, ours {mine:.2%}")
        ratios.append(theirs / mine)
    verdict("the closest peer's error over ours", min(ratios), 3)


def probability_20() -> None:
    """a booster's probability on the 20 credit attributes, 10 rows by 250, at equal error"""
    data, labels = rs.datasets.load_credit(full=True)
    data = data.apply(
        lambda column: column if column.dtype.kind == "i" else pd.factorize(column, sort=True)[0]
    )
    model, predict = _classifier(data, labels)
    explainer, mask = rs.Explainer(model, data, n_jobs=THREADS), tables.masks(len(data), 250)[0]
    truth = explainer(data[-10:], mask, tolerance=0).values
    peers = _sampling_peers(predict, data[mask].to_numpy(float), 800, data[-10:].to_numpy(float))
    race_at_equal_error(
        lambda budget: explainer(data[-10:], mask, tolerance=1e-3, budget=budget).values,
        peers,
        truth,
        10,
    )


LINES = [rbf_log_odds, rbf_probability, probability_7, probability_10, network, probability_20]
