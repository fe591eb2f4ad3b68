from functools import cache

import mixed_world
import numpy as np
import pandas as pd
import pytest
from mixed_world import relative_error
from oracles import assert_adds_up, assert_close, normal_table, premium, shapley
from sklearn.linear_model import LinearRegression

import rshap_widget as rs
from rshap_widget import col, prediction

ROWS = mixed_world.generate(8, 77)
SAMPLERS = ["auto", "gaussian", "copula", "empirical"]


@cache
def truth(causal):
    base = mixed_world.model(mixed_world.generate(400_000, 2)).mean()
    return mixed_world.true_values(ROWS, base, causal=causal, n=30_000)


def function_for(causal):
    return rs.Causal(mixed_world.GRAPH) if causal else rs.Conditional()


@pytest.mark.parametrize("causal", [False, True])
def test_the_default_sampler_finds_the_truth_in_many_mixed_rows(causal):
    result = rs.Explainer(mixed_world.model, mixed_world.generate(20_000, 3))(
        ROWS, None, function_for(causal)
    )
    assert relative_error(result.values, truth(causal)) < 0.05


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_with_few_rows_it_is_no_worse_than_marginal_values(causal, seed):
    explainer = rs.Explainer(mixed_world.model, mixed_world.generate(100, seed))
    drawn, plain = explainer(ROWS, None, function_for(causal)), explainer(ROWS)
    assert relative_error(drawn.values, truth(causal)) < relative_error(plain.values, truth(causal))


def gaussian_values(weights, mean, covariance, row):
    def worth(members):
        given = sorted(members)
        inverse = (
            np.linalg.pinv(covariance[np.ix_(given, given)], 1e-9) if given else np.zeros((0, 0))
        )
        expected = mean + covariance[:, given] @ inverse @ (row - mean)[given]
        expected[given] = row[given]
        return weights @ expected

    return shapley(worth, len(row))


def test_on_gaussian_data_it_is_within_twice_the_gaussian_error():
    weights, covariance = np.array([1, -2, 0.5, 1.5, 0]), 0.6 + 0.4 * np.eye(5)
    rows, errors = normal_table(10, 5, 99, 0.6), {"auto": [], "gaussian": []}
    expected = np.array(
        [gaussian_values(weights, np.zeros(5), covariance, row) for row in rows.to_numpy()]
    )
    for seed in range(5):
        explainer = rs.Explainer(lambda x: x @ weights, normal_table(1000, 5, seed, 0.6))
        for sampler, found in errors.items():
            found.append(
                relative_error(explainer(rows, None, rs.Conditional(sampler)).values, expected)
            )
    assert np.mean(errors["auto"]) < 2 * np.mean(errors["gaussian"])


@pytest.mark.parametrize("size", [3, 200])
def test_a_singular_gaussian_uses_the_pseudo_inverse(size):
    data = normal_table(size, 4, correlation=0.3).assign(x4=lambda x: x["x0"] - 1e6 * x["x1"])
    weights, row = np.array([1, 2, -1, 0.5, 1e-6]), np.array([1, -1, 2, 0.3, 4e5])
    wide = normal_table(50, 5)
    model, spread = LinearRegression().fit(wide, wide @ weights), data.std().to_numpy()
    result = rs.Explainer(model, data)(row, None, rs.Conditional("gaussian"))
    expected = gaussian_values(
        weights * spread, data.mean().to_numpy() / spread, data.corr().to_numpy(), row / spread
    )
    assert result.method == "exact (every coalition)"
    assert_close(result.values[0], expected, 1e-6)


@pytest.mark.parametrize("sampler", ["auto", "empirical"])
def test_the_model_gets_only_values_that_the_data_has(people, sampler):
    def strict(x):
        assert x.dtypes.equals(people.dtypes)
        for name in people:
            assert (x[name].isin(people[name]) | (x[name].isna() & people[name].hasnans)).all(), (
                name
            )
        return premium(x)

    graph = rs.CausalGraph.from_order(
        [["region", "age"], ["income", "grade"]], confounded=[True, False]
    )
    for value_function in (rs.Conditional(sampler), rs.Causal(graph, sampler)):
        result = rs.Explainer(strict, people)(
            people[:3], col("age") > 30, value_function, budget=2000
        )
        assert_adds_up(result)
    assert "background causes of the rest: 'owner', 'loans', 'joined'" in " ".join(result.notes)


@pytest.mark.parametrize("sampler", SAMPLERS)
@pytest.mark.parametrize("size", [1, 2, 3, 40])
@pytest.mark.parametrize("causal", [False, True])
def test_the_ordinary_troubles_of_a_subspace(sampler, size, causal):
    data = normal_table(50, 3).assign(
        twin=lambda x: x["x0"],
        huge=lambda x: 1e12 * x["x1"] + 1e13,
        tiny=lambda x: 1e-9 * x["x2"] ** 3,
        flat=2.0,
        kind="a",
    )
    model = lambda x: (
        np.tanh(x["x0"] * x["twin"])
        + x["huge"] / 1e12
        + x["tiny"] * 1e9 * x["flat"]
        + (x["kind"] == "b")
    )
    graph = rs.CausalGraph.from_order(
        [["x0", "kind"], ["twin", "huge", "flat"], ["x1", "x2", "tiny"]]
    )
    row = data[-1:].assign(flat=3.0, kind="b", twin=9.0)
    result = rs.Explainer(model, data)(
        row,
        data[:size],
        rs.Causal(graph, sampler) if causal else rs.Conditional(sampler),
        budget=2000,
        intervals=size == 3,
    )
    assert_adds_up(result)
    assert result.to_frame()["kind"].iloc[0] > 0.5
    assert all(f"'{name}'" in result.notes[-1] for name in ("twin", "flat", "kind"))


@pytest.mark.parametrize("count", [30, 100])
@pytest.mark.parametrize("sampler", ["gaussian", "auto"])
def test_many_features_against_a_closed_form(count, sampler):
    """Independent pairs of correlated features: each pair is a game of two."""
    rng = np.random.default_rng(0)
    first, noise = rng.normal(size=(2, 8000, count // 2))
    data = pd.DataFrame(np.hstack([first, 0.8 * first + 0.6 * noise])).add_prefix("x")
    row = data[:1].clip(-1.5, 1.5)
    result = rs.Explainer(lambda x: x.iloc[:, : count // 2].sum(axis=1), data)(
        row, None, rs.Conditional(sampler), budget=30_000
    )
    cause, effect = np.split(row.to_numpy()[0], 2)
    assert (
        relative_error(result.values[0], np.concatenate([cause - 0.4 * effect, 0.4 * effect])) < 0.2
    )
    assert_adds_up(result)


def test_a_confounded_component_does_not_carry_an_intervention():
    data = normal_table(5000, 2, correlation=0.8)
    model = LinearRegression().fit(data, data["x0"])
    explain = lambda flag: (
        rs.Explainer(model, data)(
            [1.0, 1.0], None, rs.Causal(rs.CausalGraph([["x0", "x1"]], [], flag), "gaussian")
        ).values
    )
    np.testing.assert_allclose(explain(True), [[1, 0]], atol=0.03)
    np.testing.assert_allclose(explain(False), [[0.6, 0.4]], atol=0.03)


def test_features_with_no_arrow_between_them_are_drawn_apart():
    data = normal_table(5000, 3, correlation=0.8).assign(
        x2=lambda x: x["x2"].sample(frac=1, random_state=0).to_numpy()
    )
    graph = rs.CausalGraph(["x0", "x1", "x2"], [])
    result = rs.Explainer(lambda x: x["x0"] * x["x1"], data)(
        [0.0, 0.0, 0.0], None, rs.Causal(graph, "gaussian")
    )
    np.testing.assert_allclose(result.values, [[-0.8 / 3] * 3], atol=0.03)


def test_gaussian_samplers_refuse_categories_by_name(people):
    with pytest.raises(ValueError, match=r"'region', 'grade' holds categories.*'auto'"):
        rs.Explainer(premium, people)(people[:1], None, rs.Conditional("copula"))


def test_hold_sets_the_feature_and_lets_the_others_respond():
    data = normal_table(4000, 2, correlation=0.8).assign(
        x2=lambda x: x["x1"] + x["x0"].sample(frac=1, random_state=0).to_numpy()
    )
    explainer, row = (
        rs.Explainer(lambda x: x["x0"] + x["x2"], data),
        {"x0": 0.0, "x1": 1.0, "x2": 0.0},
    )
    held, chain = rs.Subspace().hold("x1"), rs.CausalGraph(["x0", "x1", "x2"], [(0, 1), (1, 2)])
    for value_function, base in [
        (rs.Marginal(), 0),
        (rs.Conditional("gaussian"), 1.8),
        (rs.Causal(chain), 1.0),
    ]:
        result = explainer(row, held, value_function)
        assert abs(result.base_values[0] - base) < 0.1
        assert result.values[0, 1] == 0
    rescored = rs.Explainer(lambda x: x["x0"] + x["x1"], data)(row, held.where(prediction > 1.5))
    assert rescored.n_reference[0] == (data["x0"] > 0.5).sum()


def test_the_diagnostic_prefers_the_sampler_that_fits():
    data = normal_table(3000, 2).assign(x1=lambda x: x["x0"] ** 2 + 0.2 * x["x1"])
    table = rs.Explainer(lambda x: x["x1"] + 0.1 * x["x0"], data).compare_samplers()
    assert set(table.index[:2]) == {"auto", "empirical"}
    assert table.loc["gaussian", "mse"] > 5 * table.loc["auto", "mse"]
    mixed = rs.Explainer(mixed_world.model, mixed_world.generate(500, 0)).compare_samplers()
    assert "holds categories" in mixed.loc["gaussian", "note"]
