"""A booster's probability at the default settings, beside shap's rough route for it."""

from functools import cache
from typing import Any

import numpy as np
from xgboost import XGBClassifier

import rshap_widget as rs
from benchmarks import tables
from benchmarks.timing import THREADS, error, row_by_row, say, timed, verdict

_ROWS = 20


@cache
def _fitted(columns: int) -> tuple[XGBClassifier, Any]:
    data, outcome = tables.generated(20_000, columns)
    model = XGBClassifier(n_estimators=300, max_depth=6, learning_rate=0.1, n_jobs=THREADS)
    return model.fit(data[:10_000], outcome[:10_000] > 0), data


def _ours(columns: int, size: int) -> float:
    """The mean time of a call for one row, each against a reference that is new to it."""
    model, data = _fitted(columns)
    explainer, masks = rs.Explainer(model, data, n_jobs=THREADS), tables.masks(len(data), size)
    explainer(data[:1], masks[-1])
    calls = [
        timed(lambda i=i: explainer(data.iloc[[-i]], masks[i % 8])) for i in range(1, _ROWS + 1)
    ]
    seconds = float(np.mean([each for each, _ in calls]))
    converged = sum(found.converged.all() for _, found in calls)
    say(f"rshap-widget, {columns} features", seconds, f"{converged} of {_ROWS} rows converged")
    return seconds


def _beside_shap(columns: int, size: int, goal: float) -> None:
    import shap

    model, data = _fitted(columns)
    mask, rows = tables.masks(len(data), size)[0], data[-4:]
    masker = shap.maskers.Independent(data[mask], max_samples=size)
    peer = shap.TreeExplainer(model, masker, model_output="probability")
    seconds, theirs = row_by_row(lambda x: peer.shap_values(x, check_additivity=False), rows)
    explainer = rs.Explainer(model, data, n_jobs=THREADS)
    truth = explainer.seeded(1)(rows, mask, tolerance=0.002).values
    found = explainer(rows, mask)
    is_held = np.abs(found.values - truth) <= 1.96 * found.standard_errors
    ours = _ours(columns, size)
    print(f"    error {error(found.values, truth):.1%}; the error bars hold {is_held.mean():.0%}")
    say("shap", seconds / len(rows), f"error {error(theirs, truth[: len(theirs)]):.1%}")
    verdict("times shap", seconds / len(rows) / ours, goal)


def small_reference() -> None:
    """300 boosted trees, 30 and 80 features, 1 row by 1,000"""
    for columns in (30, 80):
        _beside_shap(columns, 1000, 2)


def large_reference() -> None:
    """the same, 1 row by 19,000"""
    for columns in (30, 80):
        _beside_shap(columns, 19_000, 20)


def many_features() -> None:
    """the same with 200 features, over 30"""
    for size in (1000, 19_000):
        ratio = _ours(200, size) / _ours(30, size)
        verdict(f"200 features over 30, by {size:,}", ratio, 2, at_most=True)


LINES = [small_reference, large_reference, many_features]
