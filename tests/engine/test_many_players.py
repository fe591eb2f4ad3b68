"""Conditional and causal values from coalitions of random sizes, and the draws behind them."""

from functools import cache
from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
import pytest
from oracles import assert_adds_up, normal_table
from scipy.special import ndtr

import rshap_widget as rs
from rshap_widget.samplers.fitting import fit
from rshap_widget.samplers.nearness import drop_the_lightest
from rshap_widget.samplers.normal import normal_shares
from rshap_widget.shapley.conditional_permutations import PermutationSampling
from rshap_widget.shapley.conditional_sizes import SizeSampling
from rshap_widget.table.causes import Causes

DATA = normal_table(300, 11, correlation=0.7)
WEIGHTS = np.linspace(-0.5, 1.5, 11)


def probit(x):
    return ndtr(np.asarray(x) @ WEIGHTS)


@cache
def probit_values():
    """Under a normal score with mean m and variance v, a probit's mean is Phi(m / sqrt(1 + v))."""
    row, mean, covariance = DATA.to_numpy()[0], DATA.mean().to_numpy(), DATA.cov().to_numpy()

    def worth(members):
        given = sorted(members)
        if not given:
            return probit(DATA).mean()
        slopes = covariance[:, given] @ np.linalg.inv(covariance[np.ix_(given, given)])
        centre = WEIGHTS @ (mean + slopes @ (row - mean)[given])
        variance = WEIGHTS @ (covariance - slopes @ covariance[given]) @ WEIGHTS
        return ndtr(centre / np.sqrt(1 + variance))

    count = len(row)
    values = np.zeros(count)
    for size in range(count + 1):
        for members in combinations(range(count), size):
            own = worth(members) / count
            for player in range(count):
                if player in members:
                    values[player] += own / comb(count - 1, size - 1)
                else:
                    values[player] -= own / comb(count - 1, size)
    return values


@pytest.fixture
def steps(monkeypatch):
    """The ways of sampling that were taken, step by step."""
    taken = []
    for kind, name in [(PermutationSampling, "advance"), (SizeSampling, "draw_up_to")]:

        def spy(self, argument, method=getattr(kind, name)):  # noqa: B008
            taken.append(type(self))
            return method(self, argument)

        monkeypatch.setattr(kind, name, spy)
    return taken


def test_errors_hold_a_closed_form(steps):
    misses = []
    for seed in range(40):
        explainer = rs.Explainer(probit, DATA, random_state=seed)
        result = explainer(DATA[:1], None, rs.Conditional("gaussian"), tolerance=0.02)
        assert result.converged.all()
        assert steps[-1] is SizeSampling
        assert_adds_up(result)
        misses.append((result.values[0] - probit_values()) / result.standard_errors[0])
    assert 0.90 <= (np.abs(misses) <= 1.96).mean() <= 0.98
    assert np.abs(np.mean(misses, axis=0)).max() < 3.5 / np.sqrt(len(misses))


def test_a_sum_of_independent_features_stays_with_permutations(steps):
    data = normal_table(2000, 11, correlation=0)
    explainer = rs.Explainer(lambda x: (np.asarray(x) ** 2).sum(axis=1), data)
    explainer(data[:1], None, rs.Conditional(), tolerance=0, budget=40_000)
    assert SizeSampling in steps
    assert steps[-1] is PermutationSampling


@pytest.mark.parametrize("sampler", ["gaussian", "empirical"])
def test_the_budget_holds_and_other_rows_play_no_part(sampler, steps):
    calls = []
    explainer = rs.Explainer(lambda x: calls.append(len(x)) or probit(x), DATA)
    options = {"tolerance": 0, "budget": 30_001}
    together = explainer(DATA[:3], None, rs.Conditional(sampler), **options)
    calls.clear()
    alone = explainer(DATA[1:2], None, rs.Conditional(sampler), **options)
    assert steps[-1] is SizeSampling
    assert sum(calls) <= options["budget"]
    np.testing.assert_allclose(alone.values, together.values[1:2], atol=1e-12)


def test_sampled_empirical_values_hold_the_exact_ones():
    explainer = rs.Explainer(probit, DATA)
    exact = explainer(DATA[:2], None, rs.Conditional("empirical"))
    sampled = explainer(DATA[:2], None, rs.Conditional("empirical"), budget=200_000)
    assert "exact" in exact.method
    assert "sampled" in sampled.method
    assert (np.abs(sampled.values - exact.values) < 4 * sampled.standard_errors).all()


def awkward_table():
    """Two clusters, gaps, a heap, a category, and a column that never varies."""
    rng = np.random.default_rng(0)
    size = 600
    cluster = rng.random(size) < 0.4
    numbers = normal_table(size, 5, correlation=0.6).add(3 * cluster, axis=0)
    numbers["x3"] = numbers["x3"].clip(lower=0)
    numbers["x4"] = numbers["x4"].mask(rng.random(size) < 0.2)
    return numbers.assign(kind=np.where(cluster ^ (numbers["x0"] > 2), "a", "b"), flat=1.0)


@pytest.mark.parametrize("name", ["auto", "empirical", "gaussian", "singular"])
@pytest.mark.parametrize("confounded", [None, False, True])
def test_quick_draws_are_distributed_as_the_plain_ones(name, confounded):
    data = awkward_table()
    if name in ("gaussian", "singular"):
        data = normal_table(200, 7, correlation=0.6)
    if name == "singular":
        data, name = data.assign(x6=data["x0"] - data["x1"]), "gaussian"
    model = rs.Explainer(lambda x: x["x0"], data).engine.dataset.model
    causes = Causes.unordered(7)
    if confounded is not None:
        order = [list(data)[:2], list(data)[2:]]
        graph = rs.CausalGraph.from_order(order, confounded=[False, confounded])
        causes = Causes.of(graph, model.players)
    sampler, row = fit(name, model.data, 0), model.data.values[3]
    rng, count = np.random.default_rng(0), 3000
    for given in ([1], [0, 4], [0, 1, 3, 5], [1, 2, 3, 4, 6]):
        present = np.isin(np.arange(7), given)[None]
        fits = np.zeros(count, np.int64)
        quick = sampler.draw_afresh(row, present.repeat(count, axis=0), causes, fits, rng)[:, -1]
        noise = rng.random((1, count, sampler.noise_width(causes)))
        [plain] = sampler.draw(np.tile(row, (count, 1)), present, noise, causes, fits[:1])
        one, other = (pd.DataFrame(first_two_moments(each)) for each in (quick, plain))
        error = np.sqrt((one.var() + other.var()) / count)
        assert ((one.mean() - other.mean()).abs() <= 4.5 * error + 1e-9).all()


def first_two_moments(draws):
    numbers = np.nan_to_num(draws, nan=-3)
    products = numbers[:, :, None] * numbers[:, None]
    return np.hstack([numbers, products.reshape(len(draws), -1)])


@pytest.mark.parametrize("eta", [0.01, 0.6, 0.95, 1.0])
@pytest.mark.parametrize("digits", [0, 1, 6])
def test_the_lightest_copies_are_dropped_one_by_one(eta, digits):
    rng = np.random.default_rng(digits)
    weights = np.exp(-rng.exponential(2, 200).round(digits))
    weights /= weights.max()
    counts = rng.integers(1, 4, len(weights))
    copies = np.argsort(weights, kind="stable")
    copies = copies.repeat(counts[copies])
    is_kept = weights[copies].cumsum() > (1 - eta) * weights[copies].sum()
    is_kept |= copies == copies[-1]
    expected = np.bincount(copies, weights[copies] * is_kept)
    found = weights[None].copy()
    drop_the_lightest(found, counts.astype(float), eta)
    np.testing.assert_allclose(found[0], expected / expected.sum(), atol=1e-12)


def test_normal_shares_are_scipys():
    scores = np.linspace(-10, 10, 100_003)
    np.testing.assert_allclose(normal_shares(scores), ndtr(scores), rtol=0, atol=1e-12)
