"""Every public call at its default settings, on a table and on a tenth of it."""

import tempfile
from collections.abc import Callable
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from xgboost import XGBClassifier

import rshap_widget as rs
from benchmarks import tables
from benchmarks.timing import THREADS, timed

Calls = dict[str, Callable[[], Any]]
_MANY = 20


class Job:
    """A classifier, and the questions that a lender would put to it."""

    def __init__(self, model: Any, data: pd.DataFrame, folder: Path) -> None:
        self.model = model
        self.data = data
        self.file = folder / "case.rshap"
        self.numbers = list(data.select_dtypes("number"))
        self.goal = rs.prediction >= 0.5
        self.explainer = self.new_explainer()
        refused = data[model.predict_proba(data)[:, 1] < 0.5]
        self.row = refused[:1]
        self.rows = refused[:_MANY]
        self.changes = self.numbers[:4]
        actions = {f"change {name}": rs.Change(name) for name in self.changes}
        utility = pd.DataFrame({"approved": 1, "refused": 0}, index=list(actions))
        self.decision = rs.Decision(utility, rs.Recourse(self.goal, actions))
        self.made: dict[str, Any] = {}

    def new_explainer(self) -> rs.Explainer:
        first = self.data[self.numbers[0]]
        side = {"side": np.where(first > first.median(), "above", "below")}
        return rs.Explainer(self.model, self.data, goal=self.goal, context=side, n_jobs=THREADS)

    def keeping(self, name: str, call: Callable[[], Any]) -> Callable[[], None]:
        return lambda: self.made.update({name: call()})


def _explaining(job: Job) -> Calls:
    explainer, row, goal, names = job.explainer, job.row, job.goal, list(job.data)
    graph = rs.CausalGraph.from_order([names[:2], names[2:5], names[5:]])
    is_numeric = len(job.numbers) == len(names)
    samplers = ("auto", "empirical", "gaussian", "copula") if is_numeric else ("auto", "empirical")
    return {
        "an Explainer and its first answer": lambda: job.new_explainer()(row, goal),
        "one row": lambda: explainer(row, goal),
        f"{_MANY} rows": job.keeping("many", lambda: explainer(job.rows, goal)),
        "reference errors": lambda: explainer(row, goal, intervals=True),
        "asymmetric": lambda: explainer(row, goal, order=graph),
        "held": lambda: explainer(row, rs.Subspace(goal).hold(names[0])),
        "interactions": job.keeping("pairs", lambda: explainer.interactions(row, goal)),
        **{
            f"conditional, {sampler}": partial(explainer, row, goal, rs.Conditional(sampler))
            for sampler in samplers
        },
        "causal": lambda: explainer(row, goal, rs.Causal(graph)),
        "compare_samplers": lambda: explainer.compare_samplers(goal),
        "reasons and summary": lambda: (job.made["many"].reasons(), job.made["many"].summary()),
        "five plots": lambda: _draw(job.made["many"], job.made["pairs"]),
    }


def _draw(explanation: rs.Explanation, pairs: rs.Interactions) -> None:
    kinds = ("waterfall", "bar", "beeswarm", "dependence")
    for axes in (*map(explanation.plot, kinds), pairs.plot()):
        axes.figure.savefig(BytesIO())
    plt.close("all")


def _deciding(job: Job) -> Calls:
    explainer, row, decision = job.explainer, job.row, job.decision
    alike = job.goal & rs.col(job.numbers[0]).at_least_own()
    candidates = {"approved": job.goal, "alike": alike}
    audit = rs.Decision(
        pd.DataFrame([[5, -1], [0, 0]]), rs.Audit("side", "above", materiality=0.05)
    )
    return {
        "plan, one row": lambda: explainer.plan(row, job.changes).summary(),
        f"plan, {_MANY} rows": lambda: explainer.plan(job.rows, job.changes),
        f"notices, {_MANY} rows": lambda: explainer.notices(job.rows, job.changes).to_frame(),
        "rank": job.keeping("ranking", lambda: explainer.rank(row, candidates, decision)),
        "suggest": lambda: explainer.suggest(row, decision),
        f"advise, {_MANY} rows": lambda: explainer.advise(job.rows, candidates, decision),
        "audit of every row": lambda: explainer.rank(job.data, {}, audit),
        "disparities of every row": lambda: explainer.disparities("side").to_html(),
    }


def _reviewing(job: Job) -> Calls:
    def save_and_load() -> None:
        rs.Review(job.made["ranking"]).save(job.file, overwrite=True)
        rs.Review.load(job.file)

    def open_the_workbench() -> None:
        bench = rs.Workbench(job.new_explainer(), job.row)
        bench.wait()
        bench.close()

    return {
        "save and load": save_and_load,
        "verify": lambda: rs.Review.load(job.file).verify(job.explainer),
        "report": lambda: rs.Review.load(job.file).to_html(),
        "open the workbench": open_the_workbench,
    }


def calls(job: Job) -> Calls:
    """Later ones use what earlier ones made."""
    return _explaining(job) | _deciding(job) | _reviewing(job)


def _time_every_call(model: Any, data: pd.DataFrame) -> None:
    mpl.use("Agg")
    sizes = len(data) // 10, len(data)
    with tempfile.TemporaryDirectory() as folder:
        jobs = [Job(model, data[:size], Path(folder, str(size))) for size in sizes]
        for job in jobs:
            job.file.parent.mkdir()
            job.explainer(job.row)
        print(f"  {'seconds at rows':<36}{sizes[0]:>9,}{sizes[1]:>9,}")
        small, large = map(calls, jobs)
        for name in small:
            seconds = [timed(each[name])[0] for each in (small, large)]
            print(f"  {name:<36}{seconds[0]:>9.3f}{seconds[1]:>9.3f}", flush=True)


def _booster() -> XGBClassifier:
    return XGBClassifier(n_estimators=100, max_depth=4, n_jobs=THREADS)


def adult_pipeline() -> tuple[Any, pd.DataFrame]:
    data, labels = tables.adult()
    text = list(data.select_dtypes(exclude="number"))
    one_hot = OneHotEncoder(handle_unknown="ignore")
    encode = make_column_transformer((one_hot, text), remainder="passthrough")
    return make_pipeline(encode, _booster()).fit(data, labels), data


def wide_booster() -> tuple[Any, pd.DataFrame]:
    data, outcome = tables.generated(20_000, 200)
    return _booster().fit(data, outcome > 0), data


def scaled_network() -> tuple[Any, pd.DataFrame]:
    data, outcome = tables.generated(20_000, 30)
    layers = MLPClassifier((64, 32), early_stopping=True, random_state=0)
    return make_pipeline(StandardScaler(), layers).fit(data, outcome > 0), data


def unpruned_forest() -> tuple[Any, pd.DataFrame]:
    data, outcome = tables.california()
    return RandomForestClassifier(random_state=0, n_jobs=THREADS).fit(data, outcome > 2), data


def adult() -> None:
    """100 boosted trees behind a one-hot Pipeline, on Adult"""
    _time_every_call(*adult_pipeline())


def wide() -> None:
    """100 boosted trees on 200 generated columns"""
    _time_every_call(*wide_booster())


def network() -> None:
    """a network behind a scaler, on 30 generated columns"""
    _time_every_call(*scaled_network())


def forest() -> None:
    """100 unpruned trees on California"""
    _time_every_call(*unpruned_forest())


LINES = [adult, wide, network, forest]
