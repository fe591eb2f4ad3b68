import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from oracles import assert_adds_up, assert_close, marginal, marginal_worth, normal_table, shapley
from sklearn.ensemble import RandomForestRegressor

import rshap_widget as rs

seeds = st.integers(0, 10_000)
ORDER = rs.CausalGraph.from_order([["x0"], ["x1", "x2"], ["x3"]])
value_functions = st.sampled_from(
    [
        rs.Marginal(),
        *(rs.Conditional(s) for s in ("auto", "gaussian", "copula", "empirical")),
        rs.Causal(ORDER),
        rs.Causal(ORDER, "empirical"),
    ]
)


def wavy(seed):
    a, b = np.random.default_rng(seed).normal(size=(2, 4))
    return lambda x: np.sin(x.to_numpy() @ a) + (x.to_numpy() @ b) ** 2


@given(seeds, value_functions, st.sampled_from([60, 400, 5000]))
def test_efficiency(seed, value_function, budget):
    data, f = normal_table(60, 4, seed, 0.4), wavy(seed)
    result = rs.Explainer(f, data)(data[:3], rs.col("x0") > -0.5, value_function, budget=budget)
    assert_adds_up(result)
    assert_close(result.base_values, f(data[data["x0"] > -0.5]).mean(), 1e-12)
    assert_close(result.predictions, f(data[:3]), 1e-12)


@given(seeds, st.floats(-3, 3), st.sampled_from([rs.Marginal(), rs.Conditional("empirical")]))
def test_linearity(seed, weight, value_function):
    data, f, g = normal_table(30, 4, seed), wavy(seed), wavy(seed + 1)
    of_f, of_g, of_sum = (
        rs.Explainer(h, data)(data[:2], None, value_function).values
        for h in (f, g, lambda x: f(x) + weight * g(x))
    )
    assert_close(of_sum, of_f + weight * of_g, 1e-10)


@given(seeds, st.sampled_from([None, 200]))
def test_sensitivity_an_unused_feature_gets_nothing(seed, budget):
    data, f = normal_table(30, 5, seed, 0.8), wavy(seed)
    values = rs.Explainer(lambda x: f(x.iloc[:, :4]), data)(data[:2], budget=budget).values
    assert np.abs(values[:, 4]).max() < 1e-12
    assert np.abs(values[:, :4]).max(axis=0).all()


@given(seeds)
def test_symmetry(seed):
    half, f = normal_table(15, 4, seed), wavy(seed)
    swap = lambda x: x.rename(columns={"x0": "x1", "x1": "x0"})[x.columns]
    data = pd.concat([half, swap(half)])
    values = rs.Explainer(lambda x: f(x) + f(swap(x)), data)(
        {"x0": 1, "x1": 1, "x2": 0, "x3": 2}
    ).values
    assert_close(values[0, 0], values[0, 1], 1e-9)


@given(seeds, st.integers(1, 30), st.integers(1, 140))
def test_the_tree_kernels_equal_enumeration(seed, rows, size):
    data = normal_table(150, 4, seed).round(1)
    model = RandomForestRegressor(2, random_state=seed).fit(data, wavy(seed)(data))
    fast, general = (
        rs.Explainer(m, data)(data[-rows:], np.arange(150) < size) for m in (model, model.predict)
    )
    assert (fast.method, general.method) == ("exact (trees)", "exact (enumeration)")
    assert_close(fast.values, general.values, 1e-10)


@given(seeds, value_functions)
def test_a_matched_feature_gets_exactly_zero(seed, value_function):
    data = normal_table(80, 4, seed).assign(x1=np.resize([0.1, 0.7], 80))
    result = rs.Explainer(wavy(seed), data)(
        data[:4], rs.col("x1").same(), value_function, budget=600
    )
    assert not result.values[:, 1].any()
    assert list(result.n_reference) == [40] * 4
    assert_adds_up(result)


@given(seeds, st.sets(st.sampled_from([(0, 1), (0, 2), (1, 2), (1, 3), (2, 3), (0, 3)])))
def test_asymmetric_values_average_the_allowed_orders(seed, edges):
    data, f = normal_table(20, 5, seed), wavy(seed)
    model = lambda x: f(x.iloc[:, :4]) * x["x4"]
    members = [[0], [1, 4], [2], [3]]
    graph = rs.CausalGraph([[f"x{j}" for j in each] for each in members], edges)
    allowed = lambda order: all(
        order.index(i) < order.index(j) for a, b in edges for i in members[a] for j in members[b]
    )
    expected = shapley(marginal_worth(model, data.iloc[0], data), 5, allowed)
    assert_close(rs.Explainer(model, data)(data[:1], order=graph).values[0], expected, 1e-10)


def test_sampled_orders_are_uniform_among_those_allowed():
    from rshap_widget.shapley.orderings import Orderings

    before = np.zeros((4, 4), dtype=bool)
    before[0, 2] = before[1, 2] = before[1, 3] = True
    ranks = (
        Orderings(before)
        .mirrored_ranks(np.random.default_rng(0).random((20_000, 8)))
        .reshape(-1, 4)
    )
    orders, counts = np.unique(ranks, axis=0, return_counts=True)
    assert len(orders) == 5
    assert np.abs(counts / len(ranks) - 0.2).max() < 0.01


def test_one_row_shuffled_and_uniform_references():
    data = normal_table(3000, 2, correlation=0.9)
    explainer = rs.Explainer(lambda x: x["x0"] * x["x1"], data)
    row = pd.DataFrame({"x0": [2.0], "x1": [3.0]})
    assert_close(
        explainer(row, data.iloc[5]).values, marginal(lambda x: x["x0"] * x["x1"], row, data[5:6])
    )
    assert abs(explainer(row).base_values[0] - 0.9) < 0.1
    np.testing.assert_allclose(explainer(row, rs.Subspace().shuffled()).values, [[3, 3]], atol=0.1)
    uniform = explainer(row, rs.Uniform({"x0": (0, 2), "x1": (0, 4)}))
    np.testing.assert_allclose(uniform.values, [[2.5, 1.5]], atol=0.005)
