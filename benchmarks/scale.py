"""Whole portfolios, and every public call on tables of two sizes."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from xgboost import XGBClassifier

import rshap_widget as rs
from benchmarks import tables
from benchmarks.decisions import lowering
from benchmarks.timing import THREADS, median_time, say, timed, verdict

_PORTFOLIO = """
import json, resource, sys, rshap_widget as rs
from benchmarks import tables, timing, trees
data, outcome = tables.generated(int(sys.argv[1]), 20)
model = trees.booster(int(sys.argv[2])).fit(data[:50_000], outcome[:50_000])
rs.Explainer(model, data[:100])(data[:100])
explain = lambda: rs.Explainer(model, data, n_jobs=timing.THREADS)(data, rs.col("x0") > 0)
seconds, _ = timing.timed(explain)
print(json.dumps([seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20]))
"""


def million() -> None:
    """boosted trees, every row of 20 columns against half of them, each in a new process"""
    for trees, goal in ((50, 12), (300, 13)):
        seconds, peaks = {}, {}
        for rows in (100_000, 1_000_000):
            command = [sys.executable, "-c", _PORTFOLIO, str(rows), str(trees)]
            seconds[rows], peaks[rows] = json.loads(subprocess.check_output(command))
            say(f"{trees} trees, {rows:,} rows", seconds[rows], f"peak {peaks[rows]:.2f} GB")
        verdict("peak GB", peaks[1_000_000], 2, at_most=True)
        ratio = seconds[1_000_000] / seconds[100_000]
        verdict("time for ten times the rows", ratio, goal, at_most=True)


def two_threads() -> None:
    """one job and two on the large lines"""
    from sklearn.ensemble import RandomForestRegressor

    from benchmarks.trees import booster

    data, outcome = tables.california()
    for name, model, count, size in [
        ("boosted", booster(), 20_000, 20_000),
        ("forest", RandomForestRegressor(24, random_state=0), 200, 1000),
    ]:
        model.fit(data, outcome)
        masks, seconds = tables.masks(len(data), size), []
        for jobs in (1, 2):
            explainer = rs.Explainer(model, data, n_jobs=jobs)
            seconds.append(
                median_time(lambda run, e=explainer, n=count, m=masks: e(data[-n:], m[run]))[0]
            )
            say(f"{name}, {count:,} by {size:,}, {jobs} job(s)", seconds[-1])
        verdict("speed-up", seconds[0] / seconds[1], 1.7)


def _calls(model: Any, data: pd.DataFrame, folder: Path) -> dict[str, Callable[[], Any]]:
    explainer, by_odds = (
        rs.Explainer(model, data, scale=scale, n_jobs=THREADS) for scale in ("auto", "logit")
    )
    opaque = rs.Explainer(lambda x: model.predict_proba(x)[:, 1], data)
    numbers, names = data.select_dtypes("number"), list(data)
    plain = rs.Explainer(
        XGBClassifier(n_estimators=100, max_depth=4).fit(numbers, model.predict(data)), numbers
    )
    row, low, decision = (
        data.iloc[[model.predict_proba(data)[:, 1].argmax()]],
        rs.prediction < 0.3,
        lowering(data, 0.5),
    )
    graph = rs.CausalGraph.from_order([names[:2], names[2:5], names[5:]])
    candidates = {"low": low, "alike": low & rs.col(numbers.columns[0]).at_least_own()}
    side = data[names[0]] > data[names[0]].median()
    audited = rs.Explainer(model, data, scale="logit", context={"side": side})
    audit = rs.Decision(pd.DataFrame([[5, -1], [0, 0]]), rs.Audit("side", True, materiality=0.1))
    tenth, made = data[: len(data) // 10], {}

    def conditional(sampler: str) -> Any:
        # The empirical sampler weighs every reference row for each coalition, so it gets a budget.
        suited = explainer if sampler in ("auto", "empirical") else plain
        return suited(
            row, low, rs.Conditional(sampler), budget=2000 if sampler == "empirical" else None
        )

    def workbench() -> None:
        bench = rs.Workbench(rs.Explainer(model, data))
        bench.wait()
        bench.close()

    return {
        "Explainer and its first answer": lambda: rs.Explainer(model, data)(row, low),
        "warm-up": lambda: (
            [each(row, budget=5000) for each in (explainer, by_odds, opaque, audited)]
            + [plain(row)]
        ),
        "marginal, trees, 1 row": lambda: by_odds(row, low),
        "marginal, trees, every row": lambda: made.update(every=by_odds(data, low)),
        "marginal, probability": lambda: explainer(row, low),
        "marginal, as a plain function": lambda: opaque(row, low),
        "reference errors": lambda: explainer(row, low, intervals=True),
        "asymmetric": lambda: explainer(row, low, order=graph),
        "held": lambda: explainer(row, rs.Subspace(low).hold(names[0])),
        **{
            f"conditional, {sampler}": partial(conditional, sampler)
            for sampler in ("auto", "gaussian", "copula", "empirical")
        },
        "causal, auto": lambda: explainer(row, low, rs.Causal(graph)),
        "compare_samplers": lambda: explainer.compare_samplers(low),
        "rank, recourse": lambda: made.update(ranking=explainer.rank(row, candidates, decision)),
        "rank, audit of every row": lambda: audited.rank(data, {"low": low}, audit),
        "suggest": lambda: explainer.suggest(row, decision),
        "advise a tenth of the rows": lambda: by_odds.advise(tenth, {"low": low}, decision),
        "reasons, 1 row": lambda: by_odds(row, low).reasons(),
        "reasons, every row": lambda: made["every"].reasons(4),
        "four plots of every row": lambda: [
            made["every"].plot(kind).figure.savefig(BytesIO())
            for kind in ("waterfall", "bar", "beeswarm", "dependence")
        ],
        "save and load": lambda: rs.Review.load(
            rs.Review(made["ranking"]).save(folder / "a", overwrite=True) and folder / "a"
        ),
        "verify": lambda: rs.Review.load(folder / "a").verify(explainer),
        "report": lambda: rs.Review.load(folder / "a").to_html(),
        "open the workbench": workbench,
    }


def _every_call(data: pd.DataFrame, labels: pd.Series) -> None:
    mpl.use("Agg")
    text = list(data.select_dtypes(exclude="number"))
    encode = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), text), remainder="passthrough"
    )
    model = make_pipeline(encode, XGBClassifier(n_estimators=100, max_depth=4, n_jobs=THREADS)).fit(
        data, labels
    )
    sizes = len(data) // 10, len(data)
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        small, large = (
            _calls(model, data[:size], Path(folder))
            for size, folder in zip(sizes, (first, second), strict=True)
        )
        print(f"  {'seconds at rows':<34}{sizes[0]:>9,}{sizes[1]:>9,}")
        for name in small:
            seconds = [timed(calls[name])[0] for calls in (small, large)]
            if name != "warm-up":
                print(f"  {name:<34}{seconds[0]:>9.3f}{seconds[1]:>9.3f}", flush=True)


def adult() -> None:
    """every call on Adult, 100 boosted trees behind a one-hot Pipeline"""
    _every_call(*tables.adult())


def wide() -> None:
    """every call on 200 generated columns"""
    data, outcome = tables.generated(20_000, 200)
    _every_call(data, outcome > 0)


LINES = [million, two_threads, adult, wide]
