"""A scorecard's points, beside the log-odds that they are made from."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from xgboost import XGBClassifier

import rshap_widget as rs
from benchmarks.timing import THREADS, say, verdict

POINTS = rs.Points(600, 50, 20)
CUT_OFF = 500


def _fitted(model: Any) -> tuple[Any, pd.DataFrame]:
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(5000, 20)).round(2)).add_prefix("x")
    chance = expit(data.iloc[:, :8].sum(axis=1) / 2 + data["x0"] * data["x1"])
    return model.fit(data, rng.random(len(data)) < chance), data


def _compare(in_log_odds: Callable[[], Any], in_points: Callable[[], Any]) -> None:
    """Turn about, so that a busy machine slows both alike. The first round warms up."""
    seconds = np.empty((8, 2))
    for run in seconds:
        for side, call in enumerate((in_log_odds, in_points)):
            start = time.process_time()
            call()
            run[side] = time.process_time() - start
    log_odds, points = np.median(seconds[1:], axis=0)
    say("log-odds", log_odds)
    say("points", points)
    verdict("times as long as log-odds", points / log_odds, 1.1, at_most=True)


def _explainers(model: Any, data: pd.DataFrame) -> list[rs.Explainer]:
    return [rs.Explainer(model, data, scale=scale, n_jobs=THREADS) for scale in ("logit", POINTS)]


def trees() -> None:
    """XGBoost, 200 trees of depth 4, 20 features: 1,000 rows against 5,000."""
    model, data = _fitted(XGBClassifier(n_estimators=200, max_depth=4, n_jobs=THREADS))
    _compare(*(partial(explainer, data[:1000]) for explainer in _explainers(model, data)))


def linear() -> None:
    """Logistic regression, 20 features: 5,000 rows against 5,000."""
    model, data = _fitted(LogisticRegression())
    _compare(*(partial(explainer, data) for explainer in _explainers(model, data)))


def plans() -> None:
    """XGBoost, 100 trees of depth 3: proved plans for 200 rows, with 4 features free."""
    model, data = _fitted(XGBClassifier(n_estimators=100, max_depth=3, n_jobs=THREADS))
    in_log_odds, in_points = _explainers(model, data)
    free = ["x0", "x1", "x2", "x3"]
    chance = float(expit((CUT_OFF - 600) / 20 * np.log(2) + logit(50 / 51)))
    _compare(
        partial(in_log_odds.plan, data[:200], free, rs.prediction >= chance),
        partial(in_points.plan, data[:200], free, rs.prediction >= CUT_OFF),
    )


LINES = (trees, linear, plans)
