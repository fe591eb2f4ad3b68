"""Letters, beside the values and plans that they are made from."""

import time
from collections.abc import Callable
from typing import Any

import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from xgboost import XGBClassifier

import rshap_widget as rs
from benchmarks import tables
from benchmarks.timing import THREADS, say, verdict

_LETTERS = 10_000
_RUNS = 3
_POINTS = rs.Points(600, 1, 20)


def _processor_time(call: Callable[[], Any]) -> float:
    start = time.process_time()
    call()
    return time.process_time() - start


def _compare(
    data: pd.DataFrame,
    labels: pd.Series,
    changes: list[Any],
    scale: Any,
    trees: int = 200,
    depth: int = 5,
) -> None:
    text = list(data.select_dtypes(exclude="number"))
    encode = make_column_transformer(
        (OneHotEncoder(sparse_output=False), text), remainder="passthrough"
    )
    booster = XGBClassifier(n_estimators=trees, max_depth=depth, learning_rate=0.05, n_jobs=THREADS)
    model = make_pipeline(encode, booster).fit(data, labels)
    goal = rs.prediction >= (_POINTS.score if scale == _POINTS else 0.5)
    explainer = rs.Explainer(model, data, scale=scale, goal=goal, n_jobs=THREADS)
    rows = explainer.select(~goal)[:_LETTERS]
    reference = explainer.notices(rows[:100], changes).reference

    def values_and_plans() -> Any:
        return explainer(rows, reference), explainer.plan(rows, changes, k=1)

    def letters() -> list[str]:
        return [notice.text for notice in explainer.notices(rows, changes)]

    # In turns, so that a busy spell falls on both.
    runs = [(_processor_time(values_and_plans), _processor_time(letters)) for _ in range(_RUNS)]
    alone, whole = map(min, zip(*runs, strict=True))
    say("values and plans alone", alone)
    say(f"{len(rows):,} letters", whole)
    verdict("letters over values and plans", whole / alone, 2, at_most=True)


def adult_in_log_odds() -> None:
    """10,000 letters on Adult, 200 boosted trees of depth 5, three features free."""
    data, labels = tables.adult()
    data = data.rename(columns=lambda name: name.replace("-", "_"))
    _compare(data, labels, ["workclass", "occupation", "hours_per_week"], "logit")


def numbers_in_points() -> None:
    """10,000 letters on 20 columns of unrounded numbers, the same booster, three features free."""
    data, outcome = tables.generated(25_000, 20)
    _compare(data, outcome > outcome.median(), ["x0", "x1", "x2"], _POINTS)


def small_booster() -> None:
    """The same with 100 trees of depth 3 and one feature free, where plans take least."""
    data, outcome = tables.generated(25_000, 20)
    _compare(data, outcome > outcome.median(), ["x0"], _POINTS, trees=100, depth=3)


LINES = [adult_in_log_odds, numbers_in_points, small_booster]
