import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from oracles import assert_close, normal_table
from sklearn.ensemble import HistGradientBoostingRegressor

import rshap_widget as rs
from rshap_widget import col, prediction
from rshap_widget.work import parallel_map

DATA = normal_table(3000, 5).assign(x4=lambda x: x["x4"].round())
MODEL = HistGradientBoostingRegressor(max_iter=40).fit(
    DATA, DATA["x0"] * DATA["x1"] + DATA["x2"] + DATA["x4"]
)
PEERS = rs.Subspace(col("x4").same(), prediction > 1)
ACTIONS = {"a": rs.Change("x0"), "b": rs.Change("x2", "up", at_most=1.5), "wait": []}
DECISION = rs.Decision(
    pd.DataFrame([[2, -1], [1, -0.5], [3, 0]], index=list(ACTIONS)),
    rs.Recourse(prediction > 0, ACTIONS),
)


def test_rows_with_an_empty_reference_are_reported_and_the_rest_finish():
    explainer, rows = (
        rs.Explainer(MODEL, DATA),
        DATA[:400].assign(x4=lambda x: x["x4"].where(x.index != 7, 50)),
    )
    result = explainer(rows, PEERS)
    assert 7 in result.failed
    assert (np.isnan(result.values).all(axis=1) == (result.n_reference == 0)).all()
    assert not result.converged[7]
    for i in (0, 1, 399):
        assert_close(result.values[i], explainer(rows[i : i + 1], PEERS).values[0])
    assert 7 not in result.reasons().index


@pytest.mark.parametrize(
    "value_function",
    [
        rs.Marginal(),
        rs.Causal(rs.CausalGraph.from_order([["x0", "x4"], ["x1", "x2", "x3"]]), "gaussian"),
    ],
)
def test_advice_for_each_row_equals_ranking_it_alone(value_function):
    explainer, rows = rs.Explainer(MODEL, DATA), DATA[MODEL.predict(DATA) < 0][:25]
    candidates = {
        "peers": PEERS,
        "held": rs.Subspace(prediction > 2).hold("x1"),
        "none": col("x0") > 9,
    }
    table = explainer.advise(rows, candidates, DECISION, value_function, k=2)
    assert table.index.equals(rows.index)
    assert table["candidate"].nunique() > 1
    for label, line in table[::3].iterrows():
        best = explainer.rank(rows.loc[[label]], candidates, DECISION, value_function).best
        assert (line["candidate"], line["reward"]) == (best.name, pytest.approx(best.reward))
        if best.smallest_change is not None:
            assert line["action"] == best.action
            assert line["plan_cost"] == pytest.approx(best.smallest_change.cost)
        else:
            assert line["action"] == "wait" or line["action"] != best.action
        alone = explainer(rows.loc[[label]])
        assert list(line[["reason_1", "reason_2"]].dropna()) == list(
            alone.reasons(2, higher_is_better=True)["feature"]
        )
        assert "none" in line["empty"]


def test_threads_and_copies_give_the_serial_values():
    explainer = rs.Explainer(MODEL, DATA)
    questions = [
        (DATA[:count], PEERS, function)
        for count in (1, 40)
        for function in (rs.Marginal(), rs.Conditional())
    ] + [(DATA, None)]
    with ThreadPoolExecutor(5) as pool:
        together = list(
            pool.map(lambda question: explainer(*question, budget=400).values, questions * 2)
        )
    for other in (rs.Explainer(MODEL, DATA, n_jobs=2), pickle.loads(pickle.dumps(explainer))):
        for question, values in zip(questions, together, strict=False):
            np.testing.assert_allclose(other(*question, budget=400).values, values, atol=1e-13)
    np.testing.assert_array_equal(rs.Explainer(MODEL, DATA, n_jobs=2)(DATA).values, together[-1])


def test_the_general_route_works_in_chunks():
    data = normal_table(2000, 8).to_numpy()
    explainer = rs.Explainer(lambda x: x[:, 0] * x[:, 1], data)
    explainer(data[:1], data[:5])
    tracemalloc.start()
    explainer(data[:24])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 24 * 2000 * 256 * 8 * 8 / 6


class Logged:
    """A model that writes down each process that it is unpacked in, and can take one down."""

    def __init__(self, folder):
        self.folder, self.home = folder, os.getpid()

    def __setstate__(self, state):
        vars(self).update(state)
        with Path(self.folder, "unpacked").open("a") as log:
            print(os.getpid(), file=log)

    def __call__(self, x):
        if os.getpid() != self.home:
            time.sleep(0.03)
            with Path(self.folder, "calls").open("a") as log:
                print(file=log)
            if Path(self.folder, "calls").stat().st_size > 4:
                try:
                    Path(self.folder, "kill").unlink()
                    os.kill(os.getpid(), signal.SIGKILL)
                except FileNotFoundError:
                    pass
        return np.sin(x["x0"] * x["x1"]) + x["x2"]


@pytest.fixture(scope="module")
def cluster():
    import cloudpickle
    from dask.distributed import Client, LocalCluster

    cloudpickle.register_pickle_by_value(sys.modules[__name__])
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as local,
        Client(local),
    ):
        yield


@pytest.mark.usefixtures("cluster")
@pytest.mark.parametrize("kill", [False, True])
def test_dask_gives_the_serial_values(tmp_path, kill):
    serial = rs.Explainer(Logged(tmp_path), DATA)(DATA[:80], DATA[:100]).values
    if kill:
        (tmp_path / "kill").touch()
    with joblib.parallel_config("dask"):
        shared = rs.Explainer(Logged(tmp_path), DATA, n_jobs=-1)(DATA[:80], DATA[:100]).values
    np.testing.assert_array_equal(shared, serial)
    workers = [
        pid for pid in (tmp_path / "unpacked").read_text().split() if int(pid) != os.getpid()
    ]
    assert not (tmp_path / "kill").exists()
    assert kill or len(workers) == len(set(workers)) == 2


@pytest.mark.usefixtures("cluster")
@pytest.mark.parametrize("weights", [None, np.linspace(0, 2, len(DATA))], ids=["plain", "weighted"])
def test_trees_and_advice_on_dask(weights):
    serial, shared = (
        rs.Explainer(MODEL, DATA, weights=weights, n_jobs=jobs) for jobs in (None, -1)
    )
    expected = serial(DATA).values, serial.advise(DATA[:300], {"peers": PEERS}, DECISION)
    with joblib.parallel_config("dask"):
        np.testing.assert_array_equal(shared(DATA).values, expected[0])
        pd.testing.assert_frame_equal(
            shared.advise(DATA[:300], {"peers": PEERS}, DECISION), expected[1]
        )


@pytest.mark.usefixtures("cluster")
@pytest.mark.parametrize("model", [MODEL, lambda x: x["x0"] * x["x1"]], ids=["trees", "function"])
def test_plans_on_dask(model):
    def plans(jobs):
        explainer = rs.Explainer(model, DATA, goal=prediction > 0.5, n_jobs=jobs)
        return explainer.plan(DATA[:100], ["x0", "x1"], k=2).to_frame()

    serial = plans(None)
    with joblib.parallel_config("dask"):
        pd.testing.assert_frame_equal(plans(-1), serial)
    assert serial["rank"].max() == 1


@pytest.mark.usefixtures("cluster")
def test_scikit_learn_settings_reach_dask():
    def setting(*_):
        return sklearn.get_config()["transform_output"], os.getpid()

    with joblib.parallel_config("dask"), sklearn.config_context(transform_output="pandas"):
        outputs, processes = zip(*parallel_map(setting, DATA, range(4), None, ""), strict=True)
    assert set(outputs) == {"pandas"}
    assert os.getpid() not in processes


@pytest.fixture
def interruptible():
    """A process that was started in the background ignores Ctrl+C."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("interruptible")
@pytest.mark.parametrize("jobs", [None, 2])
@pytest.mark.parametrize("work", ["Explaining", "Planning"])
def test_long_work_shows_progress_and_can_be_interrupted(jobs, work, capsys, monkeypatch):
    monkeypatch.setattr("rshap_widget.progress._QUIET_SECONDS", 0.05)
    calls, interrupt, explaining = [], threading.Event(), threading.Event()

    def model(x):
        if not explaining.is_set():
            return x["x0"]
        calls.append(time.sleep(0.05))
        if len(calls) == 12:
            interrupt.set()
            os.kill(os.getpid(), signal.SIGINT)
        return x["x0"]

    explainer = rs.Explainer(model, DATA, n_jobs=jobs)
    explaining.set()
    plan = partial(explainer.plan, changes=["x0", "x1"], goal=prediction > 1)
    with pytest.raises(KeyboardInterrupt):
        (explainer if work == "Explaining" else plan)(DATA)
    time.sleep(0.5)
    assert interrupt.is_set()
    assert len(calls) < 20
    assert work in capsys.readouterr().err
    assert_close(explainer(DATA[:1]).values[0, 0], DATA["x0"][0] - DATA["x0"].mean())


_PAST_THE_LIMITS = """
import functools, resource, numpy as np, pandas as pd, rshap_widget as rs
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**30,) * 2)
first, zeros = lambda x: np.asarray(x)[:, 0], lambda *shape: np.broadcast_to(0.0, shape)
wide = np.random.default_rng(0).normal(size=(3, 600))
pairs = rs.CausalGraph([f"x{j}" for j in range(80)], [(j, j + 40) for j in range(40)])
for attempt in [
    lambda: rs.Explainer(first, zeros(10**9, 2)),
    lambda: rs.Explainer(first, zeros(2, 10**6)),
    lambda: rs.Explainer(first, zeros(10**7, 1000)),
    lambda: functools.reduce(lambda c, i: ~c & (rs.col("a") > i), range(10**6), rs.col("a") > 0),
    lambda: functools.reduce(lambda c, i: c | (rs.col("a") > i), range(10**6), rs.col("a") > 0),
    lambda: rs.CausalGraph.from_order(list(map(str, range(10**5)))),
    lambda: rs.Decision(pd.DataFrame(zeros(10**5, 10**3), copy=False), len),
    lambda: rs.Explainer(first, wide)(wide[0], None, rs.Conditional()),
    lambda: rs.Explainer(first, wide[:, :80])(wide[0, :80], order=pairs),
]:
    try:
        attempt()
    except rs.InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs an address space limit")
def test_past_the_limits_it_refuses_under_a_memory_cap():
    lines = subprocess.run(
        [sys.executable, "-c", _PAST_THE_LIMITS], capture_output=True, text=True, check=True
    ).stdout.splitlines()
    assert len(lines) == 9
    assert all("the limit is" in line for line in lines)


def test_it_works_where_no_kernel_can_be_cached():
    script = (
        "import tempfile, numpy as np\n"
        "def refuse(*_, **__): raise PermissionError\n"
        "tempfile.TemporaryFile = refuse\n"
        "import rshap_widget as rs\n"
        "print(rs.Explainer(lambda x: x.sum(axis=1), np.eye(2))([1, 0]).values)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout.strip() == "[[ 0.5 -0.5]]"
    assert "compiling" in done.stderr
