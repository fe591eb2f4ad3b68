"""Plans for a model that cannot be read, beside DiCE."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.neural_network import MLPClassifier

import rshap_widget as rs
from benchmarks import tables
from benchmarks.timing import THREADS, median_time, say, timed, verdict

_ROWS = 30
_FREE = 6
_DICE_RUNS: dict[str, tuple[str, dict[str, Any]]] = {
    "random": ("random", {"total_CFs": 1}),
    "random, untrimmed": ("random", {"total_CFs": 1, "posthoc_sparsity_param": None}),
    "random, best of 4": ("random", {"total_CFs": 4}),
    "genetic": ("genetic", {"total_CFs": 1}),
}
_REPAINT = 1 / 60


def _network() -> tuple[MLPClassifier, pd.DataFrame, pd.DataFrame]:
    """With its data, and some rows that it declines."""
    data, outcome = tables.generated(5_000, 10)
    model = MLPClassifier((64, 32), max_iter=50, random_state=0)
    model.fit(data, (outcome > outcome.median()).astype(int))
    return model, data, data[model.predict(data) == 0][:_ROWS]


def _deviations(data: pd.DataFrame) -> pd.Series:
    """DiCE's own measure of a move: the median absolute deviation."""
    return (data - data.median()).abs().median()


def _changes(data: pd.DataFrame) -> list[rs.Change]:
    return [rs.Change(name, cost=1 / unit) for name, unit in _deviations(data)[:_FREE].items()]


def _by_dice(
    model: Any, data: pd.DataFrame, rows: pd.DataFrame, method: str, options: dict[str, Any]
) -> tuple[float, Any]:
    """The time, and the cost of each row's best plan that the model accepts."""
    import dice_ml

    described = dice_ml.Data(
        dataframe=data.assign(outcome=model.predict(data)),
        continuous_features=list(data),
        outcome_name="outcome",
    )
    dice = dice_ml.Dice(described, dice_ml.Model(model=model, backend="sklearn"), method=method)
    seconds, found = timed(
        lambda: dice.generate_counterfactuals(
            rows, desired_class=1, features_to_vary=list(data)[:_FREE], **options
        )
    )
    costs = np.full(len(rows), np.inf)
    for position, example in enumerate(found.cf_examples_list):
        for plans in (example.final_cfs_df, example.final_cfs_df_sparse):
            if plans is not None and len(plans):
                moved = plans[list(data)].astype(float)
                each = ((moved - rows.iloc[position]).abs() / _deviations(data)).sum(axis=1)
                costs[position] = min([costs[position], *each[model.predict(moved) == 1]])
    return seconds, costs


def network_beside_dice() -> None:
    """A neural network with 6 features free, against the best and the quickest of DiCE's runs."""
    model, data, rows = _network()
    explainer = rs.Explainer(model, data, goal=rs.prediction >= 0.5, n_jobs=THREADS)
    changes = _changes(data)
    seconds, plans = median_time(lambda _: explainer.plan(rows, changes, k=1))
    say("rshap-widget, a row", seconds / len(rows), f"{np.isfinite(plans.costs).sum()} found")
    quickest, best = np.inf, np.full(len(rows), np.inf)
    for name, (method, options) in _DICE_RUNS.items():
        their_seconds, costs = _by_dice(model, data, rows, method, options)
        ratio = np.median((plans.costs / costs)[np.isfinite(costs)])
        remark = f"{np.isfinite(costs).sum()} found; ours cost {ratio:.2f} of them"
        say(f"DiCE, {name}, a row", their_seconds / len(rows), remark)
        quickest = min(quickest, their_seconds)
        best = np.minimum(best, costs)
    ratio = np.median((plans.costs / best)[np.isfinite(best)])
    verdict("median cost over DiCE's best", ratio, 0.5, at_most=True)
    verdict("times DiCE's quickest", quickest / seconds, 5)


def network_one_row() -> None:
    """Three plans and their regions for a new row each time, on the same network."""
    model, data, rows = _network()
    explainer = rs.Explainer(model, data, goal=rs.prediction >= 0.5, n_jobs=THREADS)
    changes = _changes(data)
    seconds, _ = median_time(lambda run: explainer.plan(rows.iloc[run], changes)[0], _ROWS - 1)
    say("rshap-widget", seconds)
    verdict("screen repaints", seconds / _REPAINT, 1, at_most=True)


LINES = [network_beside_dice, network_one_row]
