import numpy as np
import pytest
from oracles import assert_adds_up, normal_table

import rshap_widget as rs

WEIGHTS = np.random.default_rng(5).normal(size=(9, 4))


def network(x):
    return np.tanh(np.asarray(x) @ WEIGHTS) @ [1, -1, 0.5, 1]


def coverage(results, truth, errors):
    return np.mean([np.abs(r.values - truth) <= 1.96 * getattr(r, errors) for r in results])


@pytest.mark.parametrize(
    ("size", "budget"),
    [
        (1, 400),
        (20, 1500),
        (100, 300),
        (100, 900),
        (100, 1800),
        (100, 6000),
        (3000, 1500),
        (3000, 12_000),
        (3000, None),
    ],
)
def test_standard_errors_hold_the_exact_values(size, budget):
    data = normal_table(size + 3, 9)
    rows, reference = data[:3], data[3:]
    truth = rs.Explainer(network, data)(rows, reference, tolerance=0)
    results = [
        rs.Explainer(network, data, random_state=seed)(rows, reference, budget=budget)
        for seed in range(60)
    ]
    assert "exact" in truth.method
    assert "sampled" in results[0].method
    assert 0.90 <= coverage(results, truth.values, "standard_errors") <= 0.98


def test_standard_errors_of_drawn_values():
    data = normal_table(200, 9, correlation=0.5)
    run = lambda seed, **how: rs.Explainer(network, data, random_state=seed)(
        data[:3], None, rs.Conditional("gaussian"), **how
    )
    truth = run(999, tolerance=0, budget=600_000).values
    for budget in (300, 2500, 4000, 20_000):
        assert (
            0.90
            <= coverage([run(seed, budget=budget) for seed in range(60)], truth, "standard_errors")
            <= 0.98
        )


@pytest.mark.parametrize(("size", "budget"), [(30, None), (300, None), (300, 20_000)])
def test_reference_errors_hold_the_population_values(size, budget):
    rows = normal_table(2, 9, seed=1000)
    population = normal_table(20_000, 9, seed=1001)
    truth = rs.Explainer(network, population)(rows, tolerance=0.001, budget=600_000).values
    results = [
        rs.Explainer(network, normal_table(size, 9, seed))(
            rows, intervals=True, budget=budget, tolerance=0
        )
        for seed in range(50)
    ]
    assert 0.90 <= coverage(results, truth, "reference_errors") <= 0.98


def test_reference_errors_with_the_sampler_refitted():
    from sklearn.linear_model import LinearRegression

    population = normal_table(100_000, 3, seed=1001, correlation=0.6)
    model, rows = LinearRegression().fit(population, population @ [1, 2, -1]), population[:3]
    truth = rs.Explainer(model, population)(rows, None, rs.Conditional("gaussian")).values
    results = [
        rs.Explainer(model, normal_table(80, 3, seed, 0.6))(
            rows, None, rs.Conditional("gaussian"), intervals=True
        )
        for seed in range(80)
    ]
    assert 0.90 <= coverage(results, truth, "reference_errors") <= 0.98


@pytest.mark.parametrize("value_function", [rs.Marginal(), rs.Conditional()])
def test_the_budget_holds_and_the_least_that_is_named_will_do(value_function):
    data, calls = normal_table(500, 9), []
    explainer = rs.Explainer(lambda x: calls.append(len(x)) or network(x), data)
    with pytest.raises(ValueError, match="least that will do") as refusal:
        explainer(data[:1], None, value_function, budget=5)
    least = int(str(refusal.value).split()[-1].rstrip("."))
    with pytest.raises(ValueError, match="too small"):
        explainer(data[:1], None, value_function, budget=least - 1)
    explainer(data[1:2], budget=1000)  # Scores the reference, which is outside any budget.
    for budget in (least, 1000):
        calls.clear()
        result = explainer(data[:1], None, value_function, budget=budget)
        assert sum(calls) <= budget
        assert not result.converged[0]
        assert "budget ran out" in result.notes[0]
        assert_adds_up(result)


def test_sampling_stops_at_the_tolerance():
    data = normal_table(5000, 9)
    for tolerance in (0.05, 0.01):
        result = rs.Explainer(network, data)(data[:3], tolerance=tolerance)
        assert result.converged.all()
        assert (
            result.standard_errors.max(axis=1) <= tolerance * np.abs(result.values).max(axis=1)
        ).all()


@pytest.mark.parametrize("value_function", [rs.Marginal(), rs.Conditional()])
def test_values_follow_the_seed_and_not_the_workers_or_the_other_rows(value_function):
    data = normal_table(400, 9, correlation=0.3)
    run = lambda rows, **options: (
        rs.Explainer(network, data, **options)(rows, None, value_function, budget=900).values
    )
    serial = run(data[:12])
    np.testing.assert_array_equal(serial, run(data[:12], n_jobs=2))
    np.testing.assert_allclose(serial[7:8], run(data[7:8]), atol=1e-12)
    assert not np.array_equal(serial, run(data[:12], random_state=1))


@pytest.mark.parametrize("count", [2, 4])
def test_standard_errors_of_few_drawn_players(count):
    data = normal_table(300, count, correlation=0.5)

    def run(seed, **how):
        explainer = rs.Explainer(
            lambda x: np.tanh(np.asarray(x) @ WEIGHTS[:count]).prod(axis=1), data, random_state=seed
        )
        return explainer(data[:3], None, rs.Conditional("copula"), **how)

    truth = run(999, tolerance=0, budget=600_000).values
    for budget in (200, None):
        assert (
            0.90
            <= coverage([run(seed, budget=budget) for seed in range(150)], truth, "standard_errors")
            <= 0.98
        )
