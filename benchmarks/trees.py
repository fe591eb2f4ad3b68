"""Exact marginal values of trees, beside shap, shapiq and woodelf."""

import subprocess
import sys
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from xgboost import XGBRegressor

import rshap_widget as rs
from benchmarks import tables
from benchmarks.timing import THREADS, median_time, race, row_by_row, say, timed, verdict


def booster(trees: int = 300) -> XGBRegressor:
    return XGBRegressor(n_estimators=trees, max_depth=6, learning_rate=0.05, n_jobs=THREADS)


def ours(model: Any, data: pd.DataFrame, rows: pd.DataFrame, size: int) -> tuple[float, Any]:
    explainer, masks = rs.Explainer(model, data, n_jobs=THREADS), tables.masks(len(data), size)
    return median_time(lambda run: explainer(rows, masks[run]).values)


def _compare(
    model: Any, table: tuple[pd.DataFrame, pd.Series], count: int, size: int, goal: float
) -> None:
    import shap
    import shapiq
    from woodelf import WoodelfExplainer

    data, outcome = table
    model.fit(data, outcome)
    rows, reference = data[-count:], data[tables.masks(len(data), size)[0]]

    def by_shap() -> tuple[float, Any]:
        explainer = shap.TreeExplainer(model, shap.maskers.Independent(reference, max_samples=size))
        return row_by_row(lambda x: explainer.shap_values(x, check_additivity=False), rows)

    def by_shapiq() -> tuple[float, Any]:
        explainer = shapiq.TreeExplainer(
            model, mode="interventional", reference_dataset=reference.to_numpy(), backend="shapiq"
        )
        return row_by_row(
            lambda x: np.array([explainer.explain(row).get_n_order_values(1) for row in x]),
            rows.to_numpy(),
        )

    def by_woodelf() -> tuple[float, Any]:
        explainer = WoodelfExplainer(model, reference)
        return timed(lambda: explainer.shap_values(rows, verbose=False))

    peers = {"shap": by_shap, "shapiq": by_shapiq, "woodelf": by_woodelf}
    if isinstance(model, RandomForestRegressor) and data.shape[1] <= 8:
        # The peers round a forest's thresholds, so the model's own predictions have to decide.
        plain = rs.Explainer(model.predict, reference)
        peers["enumeration"] = lambda: row_by_row(lambda x: plain(x).values, rows)
    race(ours(model, data, rows, size), peers, goal)


def one_row() -> None:
    """300 boosted trees on California, 1 row by 10,000"""
    _compare(booster(), tables.california(), 1, 10_000, 20)


def one_row_wide() -> None:
    """300 boosted trees on 20 generated columns, 1 row by 10,000"""
    _compare(booster(), tables.generated(25_000, 20), 1, 10_000, 20)


def many_rows() -> None:
    """300 boosted trees on California, 1,000 rows by 2,000"""
    _compare(booster(), tables.california(), 1000, 2000, 25)


def many_rows_wide() -> None:
    """300 boosted trees on 20 generated columns, 1,000 rows by 2,000"""
    _compare(booster(), tables.generated(25_000, 20), 1000, 2000, 25)


def all_rows() -> None:
    """300 boosted trees on California, 20,000 rows by 20,000"""
    _compare(booster(), tables.california(), 20_000, 20_000, 20)


def forest() -> None:
    """24 unpruned trees on California, 200 rows by 1,000"""
    _compare(
        RandomForestRegressor(24, random_state=0, n_jobs=THREADS),
        tables.california(),
        200,
        1000,
        15,
    )


def forest_wide() -> None:
    """24 unpruned trees on 5,000 rows of 20 generated columns, 200 rows by 1,000"""
    _compare(
        RandomForestRegressor(24, random_state=0, n_jobs=THREADS),
        tables.generated(5000, 20),
        200,
        1000,
        15,
    )


def _in_shaps_convention(explanation: Any) -> Any:
    """From shapiq's Shapley values and interaction indexes."""
    halves = explanation.get_n_order_values(2) / 2
    return halves + np.diag(explanation.get_n_order_values(1) - halves.sum(axis=1))


def _compare_interactions(
    table: tuple[pd.DataFrame, pd.Series], count: int, size: int, goal: float
) -> None:
    import shapiq
    from woodelf import WoodelfExplainer

    data, outcome = table
    model, masks = booster(250).fit(data, outcome), tables.masks(len(data), size)
    rows, reference = data[-count:], data[masks[0]]

    def by_shapiq() -> tuple[float, Any]:
        explainer = shapiq.TreeExplainer(
            model,
            mode="interventional",
            reference_dataset=reference.to_numpy(),
            max_order=2,
            index="SII",
            backend="shapiq",
        )
        return row_by_row(
            lambda x: np.array([_in_shaps_convention(explainer.explain(row)) for row in x]),
            rows.to_numpy(),
        )

    def by_woodelf() -> tuple[float, Any]:
        explainer = WoodelfExplainer(model, reference)
        seconds, cells = timed(
            lambda: explainer.shap_interaction_values(rows, as_df=True, verbose=False)
        )
        in_order = cells[[(one, other) for one in data for other in data]]
        return seconds, in_order.to_numpy().reshape(count, data.shape[1], -1)

    explainer = rs.Explainer(model, data, n_jobs=THREADS)
    found = median_time(lambda run: explainer.interactions(rows, masks[run]).values)
    race(found, {"shapiq": by_shapiq, "woodelf": by_woodelf}, goal)


def interactions_one_row() -> None:
    """interaction values of 250 boosted trees on California, 1 row by 10,000"""
    _compare_interactions(tables.california(), 1, 10_000, 5)


def interactions_one_row_wide() -> None:
    """interaction values of 250 boosted trees on 20 generated columns, 1 row by 10,000"""
    _compare_interactions(tables.generated(25_000, 20), 1, 10_000, 5)


def interactions_many_rows() -> None:
    """interaction values of 250 boosted trees on California, 500 rows by 2,000"""
    _compare_interactions(tables.california(), 500, 2000, 25)


def interactions_many_rows_wide() -> None:
    """interaction values of 250 boosted trees on 20 generated columns, 500 rows by 2,000"""
    _compare_interactions(tables.generated(25_000, 20), 500, 2000, 25)


def pipeline() -> None:
    """300 boosted trees on Adult, behind a one-hot encoder and bare"""
    data, outcome = tables.adult()
    text = list(data.select_dtypes(exclude="number"))
    encode = make_column_transformer(
        (OneHotEncoder(sparse_output=False), text), remainder="passthrough"
    )
    model = make_pipeline(encode, booster()).fit(data, outcome)
    encoded = model[0].transform(data)
    for count, size in ((1, 10_000), (1000, 2000)):
        whole, bare = (
            ours(model, data, data[-count:], size)[0],
            ours(model[1], encoded, encoded[-count:], size)[0],
        )
        say(f"Pipeline, {count:,} by {size:,}", whole)
        say("bare model", bare)
        verdict("Pipeline over bare", whole / bare, 1.5, at_most=True)


_START = """
from sklearn.datasets import load_diabetes
from sklearn.ensemble import RandomForestRegressor
X, y = load_diabetes(return_X_y=True, as_frame=True)
model = RandomForestRegressor(20, max_depth=6).fit(X, y)
"""


def new_process() -> None:
    """import, fit a small forest and explain one row, in a new process"""
    scripts = {
        "rshap-widget": "import rshap_widget as rs; rs.Explainer(model, X)(X[:1])",
        "shap": "import shap; shap.TreeExplainer(model, X)(X[:1])",
    }
    seconds = {}
    for name, script in scripts.items():
        command = [sys.executable, "-c", _START + script]
        seconds[name] = median_time(
            lambda _, command=command: subprocess.run(command, check=True, capture_output=True)
        )[0]
        say(name, seconds[name])
    verdict("our time over shap's", seconds["rshap-widget"] / seconds["shap"], 1, at_most=True)


LINES = [
    one_row,
    one_row_wide,
    many_rows,
    many_rows_wide,
    all_rows,
    forest,
    forest_wide,
    interactions_one_row,
    interactions_one_row_wide,
    interactions_many_rows,
    interactions_many_rows_wide,
    pipeline,
    new_process,
]
