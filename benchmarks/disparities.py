"""A disparity table: its time, and how often its intervals hold."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from fairlearn.metrics import MetricFrame, selection_rate
from xgboost import XGBClassifier

import rshap_widget as rs
from benchmarks import tables
from benchmarks.timing import THREADS, say, verdict
from rshap_widget.decide import rate_intervals
from rshap_widget.results.disparity_table import FEWEST_ROWS

_TRIALS = 10_000
_UNEQUAL = [3, 5, 10, 20, 30, 50, 100, 200, 500, 1000, 5000, 20000]


def _seconds(call: Callable[[], Any]) -> float:
    start = time.process_time()
    call()
    return time.process_time() - start


def adult() -> None:
    """All of Adult by race and sex: XGBoost, 100 trees of depth 4."""
    data, outcome = tables.adult()
    data = data.astype(dict.fromkeys(data.select_dtypes(exclude="number"), "category"))
    model = XGBClassifier(n_estimators=100, max_depth=4, enable_categorical=True, n_jobs=THREADS)
    model.fit(data, outcome)
    by = ["race", "sex"]

    def table(scale: str) -> rs.Explainer:
        explainer = rs.Explainer(
            model, data, scale=scale, goal=rs.prediction >= 0.5, n_jobs=THREADS
        )
        explainer.disparities(by)
        return explainer

    def fairlearn() -> None:
        MetricFrame(
            metrics=selection_rate,
            y_true=outcome,
            y_pred=model.predict(data),
            sensitive_features=data[by],
            n_boot=100,
            ci_quantiles=[0.025, 0.975],
        )

    explainer = table("logit")
    in_log_odds, by_default = _seconds(lambda: table("logit")), _seconds(lambda: table("auto"))
    say("log-odds", in_log_odds)
    say("probability, the default", by_default)
    say("another grouping of the same rows", _seconds(lambda: explainer.disparities("sex")))
    changes = [name for name in data if name.startswith(("hours", "education"))][-2:]
    say(
        f"adding plans over {changes}", _seconds(lambda: explainer.disparities(by, changes=changes))
    )
    say("fairlearn: rates alone, 100 resamples", _seconds(fairlearn))
    verdict("times as long as log-odds", by_default / in_log_odds, 3, at_most=True)


def _simulate(name: str, rates: Any, sizes: Sequence[int], versus: int | None = None) -> None:
    rng = np.random.default_rng(0)
    counts = np.array(sizes, dtype=float)
    rates = np.broadcast_to(rates, len(sizes))
    comparisons = rate_intervals.comparisons(len(sizes), picked=versus is None)
    covered = alarmed = 0
    for seen in rng.binomial(sizes, rates, (_TRIALS, len(sizes))) / counts:
        groups = rate_intervals.Rates(seen, counts)
        lowest = rate_intervals.lowest_ratios(groups, comparisons)
        if versus is None:
            picked = rate_intervals.best_off(groups, lowest, counts < FEWEST_ROWS)
        else:
            picked = versus
        truth = rates / rates[picked]
        covered += (lowest[:, picked] <= truth).all() and (lowest[picked] * truth <= 1).all()
        alarmed += (lowest[picked] > 1).any()
    print(f"  {name:<50}all hold {covered / _TRIALS:>7.1%}   alarm {alarmed / _TRIALS:>7.1%}")


def coverage() -> None:
    """How often every interval holds, and how often any group is called worse off."""
    for rate in (0.005, 0.05, 0.5, 0.95, 0.995):
        _simulate(f"12 equal groups of 200, rate {rate}", rate, [200] * 12)
        _simulate(f"12 equal groups of 3 to 20,000, rate {rate}", rate, _UNEQUAL)
    _simulate("12 equal groups of 100,000, rate 0.5", 0.5, [100_000] * 12)
    _simulate("2 equal groups of 100,000, rate 0.5", 0.5, [100_000] * 2)
    _simulate("12 equal groups of 100,000, versus named", 0.5, [100_000] * 12, 0)
    _simulate("12 equal groups of 3 to 20,000, the least named", 0.3, _UNEQUAL, 0)
    _simulate("12 groups of 3 to 20,000, rates 0.02 to 0.98", np.linspace(0.02, 0.98, 12), _UNEQUAL)
    for size in (100, 200, 500, 1000):
        _simulate(f"12 groups of {size}, one at 0.35 beside 0.5", [0.35] + [0.5] * 11, [size] * 12)
    for size in (100, 200):
        _simulate(f"2 groups of {size}, 0.35 beside 0.5", [0.35, 0.5], [size] * 2)


LINES = (adult, coverage)
