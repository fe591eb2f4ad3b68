"""The workbench's estimates build on each other, and end at the API's values."""

import numpy as np
import pytest
from lightgbm import LGBMRegressor
from oracles import assert_adds_up, normal_table

import rshap_widget as rs
from rshap_widget import col
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.references import BoundReference
from rshap_widget.question.question import Settings

DATA = normal_table(600, 12, correlation=0.4)
WEIGHTS = np.random.default_rng(0).normal(size=(12, 4))


COUNTS = []


def network(x):
    COUNTS.append(len(x))
    return np.tanh(np.asarray(x) @ WEIGHTS[: x.shape[1]]).sum(axis=1)


def refinements(explainer, rows, reference=None, **settings):
    explained = ExplainedRows.read(explainer.engine.dataset, rows)
    bound = BoundReference.read(reference, explained)
    return explainer.engine.refine(explained, bound, Settings(**settings))


@pytest.mark.parametrize(
    ("columns", "function"),
    [(12, rs.Marginal()), (12, rs.Conditional("gaussian")), (6, rs.Conditional("copula"))],
)
def test_no_sample_is_thrown_away(columns, function):
    data = DATA.iloc[:, :columns]
    explainer = rs.Explainer(network, data)
    explainer(data[:1], budget=200)
    steps = refinements(explainer, data[:2], value_function=function, budget=60_000, tolerance=0)
    COUNTS.clear()
    steps = list(steps)
    assert sum(COUNTS) <= 2 * 60_000
    assert [step.is_final for step in steps] == [False] * (len(steps) - 1) + [True]
    assert steps[-1].standard_errors.max() < steps[0].standard_errors.max() / 2
    assert not any(step.notes for step in steps[:-1])
    for step in steps:
        assert_adds_up(step)
    direct = explainer(data[:2], None, function, budget=60_000, tolerance=0)
    np.testing.assert_array_equal(steps[-1].values, direct.values)
    assert steps[-1].notes == direct.notes


def test_costly_exact_values_come_after_a_quick_estimate():
    data = DATA.iloc[:, :8]
    first, last = refinements(rs.Explainer(network, data), data[:1])
    assert (first.method, last.method) == ("sampled (walks)", "exact (enumeration)")
    assert (abs(first.values - last.values) < 4 * first.standard_errors).all()


def test_quick_exact_values_come_at_once_and_their_intervals_after():
    explainer = rs.Explainer(LGBMRegressor(n_estimators=5, verbose=-1).fit(DATA, DATA["x0"]), DATA)
    assert len(list(refinements(explainer, DATA[:3]))) == 1
    first, last = refinements(explainer, DATA[:3], intervals=True)
    assert first.reference_errors is None
    np.testing.assert_array_equal(
        last.reference_errors, explainer(DATA[:3], intervals=True).reference_errors
    )


@pytest.mark.parametrize("jobs", [None, 2])
def test_a_cohort_with_many_references_ends_at_the_same_values(jobs):
    explainer, near = rs.Explainer(network, DATA, n_jobs=jobs), col("x0").within(0.5)
    rows = DATA[:20].assign(x0=[*DATA["x0"][:19], 99])
    *early, last = refinements(explainer, rows, near, budget=15_000)
    assert all(list(step.failed) == [19] for step in early)
    np.testing.assert_array_equal(last.values, explainer(rows, near, budget=15_000).values)
