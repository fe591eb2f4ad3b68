"""Long work shows one bar at a time, which moves while a task is still running."""

import threading
import time

import numpy as np
import pytest
from oracles import normal_table

import rshap_widget as rs
from rshap_widget import prediction, progress, work

DATA = normal_table(300, 11, correlation=0.6)


def model(x):
    return np.tanh(np.asarray(x).sum(axis=1) / 3)


@pytest.fixture
def bars(monkeypatch):
    """Every bar that is made, with the shares that it passes through."""
    made = []

    class Recording(progress.Meter):
        def __init__(self, label):
            super().__init__()
            assert all(bar.is_closed for bar in made), "two bars at a time"
            self.label, self.shares, self.is_closed = label, [], False
            made.append(self)

        def _pass_on(self, gain):
            self.shares.append(self.share)

        def close(self):
            self.is_closed = True

    monkeypatch.setattr(progress, "Bar", Recording)
    yield made
    assert all(bar.is_closed for bar in made)


def assert_moves(bars, label, steps=3):
    bar = max((bar for bar in bars if bar.label == label), key=lambda bar: len(bar.shares))
    assert sum(0.02 < share < 0.98 for share in bar.shares) >= steps
    assert bar.shares == sorted(bar.shares)


@pytest.mark.parametrize(
    ("function", "options"),
    [
        (rs.Conditional("gaussian"), {}),
        (rs.Conditional("gaussian"), {"tolerance": 0, "budget": 100_000}),
        (rs.Conditional("gaussian"), {"budget": 2000, "intervals": True}),
        (rs.Conditional("empirical"), {"budget": 100_000}),
        (rs.Marginal(), {"tolerance": 0.002, "budget": 500_000}),
    ],
)
def test_one_sampled_row_moves_the_bar(bars, function, options):
    rs.Explainer(model, DATA)(DATA[:1], None, function, **options)
    assert_moves(bars, "Explaining")
    assert bars[-1].share == pytest.approx(1)


@pytest.mark.parametrize("function", [rs.Marginal(), rs.Conditional("empirical")])
def test_one_exact_row_moves_the_bar(bars, function, monkeypatch):
    monkeypatch.setattr("rshap_widget.shapley.game._ROWS_AT_ONCE", 2000)
    data = DATA.iloc[:, :6]
    assert "exact" in rs.Explainer(model, data)(data[:1], None, function).method
    assert_moves(bars, "Explaining")


def test_a_ranking_has_one_bar_for_all_candidates(bars):
    study = rs.studies.credit()
    rs.Explainer(study.model, study.data).rank(study.rows, study.candidates, study.decision)
    assert [bar.label for bar in bars] == ["Ranking"]
    assert_moves(bars, "Ranking")


def test_plans_letters_and_groups_move_their_bars(bars):
    data = DATA.iloc[:, :4].assign(x3=lambda x: 1.0 * (x["x3"] > 0))
    explainer = rs.Explainer(model, data, goal=prediction > 0)
    explainer.notices(data, changes=["x0", "x1"])
    for label in ("Planning", "Explaining", "Writing letters"):
        assert_moves(bars, label)
    bars.clear()
    explainer.disparities("x3", changes=["x0"])
    assert_moves(bars, "Explaining")
    assert_moves(bars, "Planning", steps=1)


def test_advice_has_one_bar_for_all_candidates(bars):
    study = rs.studies.credit()
    explainer = rs.Explainer(study.model, study.data)
    explainer.advise(study.cohort[:2], study.candidates, study.decision)
    assert bars[0].label == "Trying actions"
    assert_moves(bars, "Trying actions", steps=2)


def test_tasks_on_threads_report_as_they_run(bars):
    both_reported, seen = threading.Barrier(2), []

    def task(_shared, share):
        progress.report(share)
        progress.report(0)
        both_reported.wait(60)
        seen.append(bars[0].share)
        both_reported.wait(60)

    list(work.parallel_map(task, None, [0.25, 0.5], 2, "Working"))
    assert seen == [0.375, 0.375]
    assert bars[0].share == 1


def test_work_that_fails_or_can_be_stopped_leaves_no_bar(bars):
    with pytest.raises(ZeroDivisionError):
        list(work.parallel_map(lambda _, task: 1 / task, None, [1, 0], 1, "Failing"))
    with work.stoppable(threading.Event()):
        list(work.parallel_map(lambda _, task: task, None, [1], 1, "Hidden"))
    list(work.parallel_map(lambda _, task: task, None, [1], 1, "Later"))
    assert [bar.label for bar in bars] == ["Failing", "Later"]


def test_a_log_gets_no_flood_of_bars(capsys, monkeypatch):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0.0)
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LOGGED_BARS", 3600.0)
    list(work.parallel_map(lambda _, task: time.sleep(task), None, [0.12] * 5, 1, "Slow"))
    assert 1 <= capsys.readouterr().err.count("Slow:") <= 2
