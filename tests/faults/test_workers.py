"""Threads, processes and clusters see what the caller sees."""

import operator
import os
import queue
import threading
import time

import joblib
import lightgbm
import numpy as np
import pandas as pd
import pytest
import sklearn
from fault_cases import normal
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rshap_widget as rs
from rshap_widget.session.worker import LatestOnlyWorker
from rshap_widget.ui.panel import Panel
from rshap_widget.work import parallel_map


def test_scikit_learn_settings_reach_every_thread(rng):
    X = normal(rng, 800, "ab").assign(branch=pd.Categorical(rng.choice([1, 2, 3, 4], 800)))
    y = X.a + X.branch.map({1: 3, 2: -3, 3: 2, 4: -2}).astype(float)
    with sklearn.config_context(transform_output="pandas"):
        scale = make_column_transformer((StandardScaler(), ["a", "b"]), remainder="passthrough")
        model = make_pipeline(scale, lightgbm.LGBMRegressor(n_estimators=30, verbose=-1)).fit(X, y)
        workbench = rs.Workbench(rs.Explainer(model, X), X[:1], {"some": X[:200]})
        assert np.allclose(workbench.explanation.predictions, model.predict(X[:1]))
        workbench.close()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize(
    "config",
    [{}, {"prefer": "threads"}, {"backend": "loky"}, {"backend": "multiprocessing"}],
    ids=str,
)
def test_joblib_settings_choose_the_workers_and_scikit_learn_settings_reach_them(config):
    def report(task):
        time.sleep(0.01)
        return task, sklearn.get_config()["transform_output"], os.getpid(), threading.get_ident()

    with joblib.parallel_config(n_jobs=2, **config):
        with sklearn.config_context(transform_output="pandas"):
            tasks, outputs, processes, threads = zip(
                *parallel_map(operator.call, report, range(12), None, ""), strict=True
            )
        later = {line[1] for line in parallel_map(operator.call, report, range(4), None, "")}
    assert tasks == tuple(range(12))
    assert (set(outputs), later) == ({"pandas"}, {"default"})
    assert (os.getpid(), threading.get_ident()) not in zip(processes, threads, strict=True)
    assert (os.getpid() not in processes) == ("backend" in config)


def test_a_workbench_keeps_the_settings_that_it_was_built_under():
    seen = queue.Queue()

    def note(*_):
        seen.put(sklearn.get_config()["transform_output"])
        return {}

    with sklearn.config_context(transform_output="pandas"):
        worker, panel = LatestOnlyWorker(note), Panel("workbench", note)
    worker.request()
    for command in ("undo", "suggest"):
        panel._received(None, {"id": "1", "command": {"do": command}}, [])
    assert [seen.get(timeout=5) for _ in range(3)] == ["pandas"] * 3
    panel.close()
