"""Standard errors cover all of the computation's noise."""

import mixed_world
import numpy as np
import oracles
import pandas as pd
import pytest
from fault_cases import normal

import rshap_widget as rs


def test_standard_errors_cover_the_fit_of_the_default_sampler(credit):
    study = credit
    results = [
        rs.Explainer(study.model, study.data.sample(frac=1, random_state=seed), random_state=seed)(
            study.rows, study.reference, rs.Conditional()
        )
        for seed in range(8)
    ]
    values = np.array([result.values[0] for result in results])
    errors = np.array([result.standard_errors[0] for result in results])
    assert (abs(values - values.mean(axis=0)) <= 1.96 * errors).mean() >= 0.85


def test_standard_errors_cover_rare_reference_rows(rng):
    X = rng.normal(size=(5000, 16))
    X[:, 0], X[:, 1] = amount, flag = rng.lognormal(0, 1.5, 5000), rng.random(5000) < 0.01
    rows = X[~flag][:40]
    result = rs.Explainer(lambda x: 5 * x[:, 0] * x[:, 1] + x[:, 2:].sum(axis=1), X)(rows)
    truth = -2.5 * (rows[:, 0] * flag.mean() + (amount * flag).mean())
    missed = abs(result.values[:, 1] - truth) > 1.96 * result.standard_errors[:, 1] + 1e-9
    assert missed.mean() <= 0.15


def test_dependence_on_a_category_of_100_levels(rng):
    level, pay = rng.integers(0, 100, 20_000), rng.normal(50, 20, 100)
    X = pd.DataFrame(
        {"zone": [f"z{j}" for j in level], "pay": pay[level] + rng.normal(size=20_000)}
    )
    rare = max(np.argsort(np.bincount(level))[:25], key=pay.__getitem__)
    result = rs.Explainer(lambda x: x["pay"], X)(X[level == rare][:1], None, rs.Conditional())
    assert result.values[0, 0] == pytest.approx((pay[rare] - X.pay.mean()) / 2, rel=0.1)


def test_the_fit_is_not_frozen_and_does_not_follow_the_order_of_rows(credit):
    def values(seed, order):
        data = credit.data.sample(frac=1, random_state=order)
        explainer = rs.Explainer(credit.model, data, random_state=seed)
        return explainer(credit.rows, None, rs.Conditional(), budget=5000).values

    np.testing.assert_allclose(values(0, 0), values(0, 1), atol=1e-9)
    assert not np.allclose(values(0, 0), values(1, 0), atol=1e-4)


@pytest.mark.parametrize("budget", [600, 8000])
@pytest.mark.parametrize("causal", [False, True])
def test_errors_cover_the_fit_within_a_budget(credit, budget, causal):
    function = rs.Causal(credit.order) if causal else rs.Conditional()
    explainer = rs.Explainer(credit.model, credit.data)
    results = [
        explainer.seeded(seed)(credit.cohort[:3], credit.reference, function, budget=budget)
        for seed in range(25)
    ]
    values = np.array([result.values for result in results])
    errors = np.array([result.standard_errors for result in results])
    assert 0.90 <= (abs(values - values.mean(axis=0)) <= 1.96 * errors).mean() <= 0.985


def rare_table(rng):
    X = normal(rng, 6000, [f"x{j}" for j in range(14)])
    return X.assign(
        claims=np.where(rng.random(6000) < 0.97, 0, rng.lognormal(0, 1, 6000)),
        kind=rng.choice(["a", "b", "c"], 6000, p=[0.6, 0.398, 0.002]),
    )


RARE_TERMS = {
    "a rare level": (["x0", "kind"], lambda x: 80 * x["x0"] * (x["kind"] == "c")),
    "a corner": (["x0", "x1"], lambda x: 200.0 * ((x["x0"] > 1.6) & (x["x1"] > 1.6))),
    "hidden in the reference": (["claims", "kind"], lambda x: 90 * x.claims * (x.kind == "c")),
    "three at once": (
        ["x0", "x1", "kind"],
        lambda x: 150.0 * (x["x0"] > 0) * (x["x1"] > 0) * (x["kind"] == "c"),
    ),
}


@pytest.mark.parametrize("name", RARE_TERMS)
def test_errors_cover_each_kind_of_rare_row(rng, name):
    X, (involved, term) = rare_table(rng), RARE_TERMS[name]
    rows = X[X["kind"] != "c"][:30].assign(claims=2.0)
    model = lambda x: term(x) + x.iloc[:, 2:14].sum(axis=1)
    result = rs.Explainer(model, X)(rows)
    columns = X.columns.get_indexer(involved)
    misses = result.values[:, columns] - oracles.marginal(term, rows[involved], X[involved])
    assert "sampled" in result.method
    assert (abs(misses) <= 1.96 * result.standard_errors[:, columns] + 1e-9).mean() >= 0.88


def test_errors_cover_rows_that_are_unusual_only_beside_the_explained_row(rng):
    X = rng.normal(size=(8000, 16))
    term = lambda x: 200.0 * ((x[:, 1] > 1.6) & (x[:, 2] > 1.6) & (x[:, 3] > 4))
    rows = rng.normal(size=(12, 16)).clip(-1, 1)
    rows[:, 0], rows[:, 3] = 2, 5
    calls = []
    explainer = rs.Explainer(lambda x: calls.append(len(x)) or x[:, 0] + term(x), X)
    result = explainer(rows)
    # The term needs the row's own fourth value, and a rare row's second and third.
    truth = 200 * ((X[:, 1] > 1.6) & (X[:, 2] > 1.6)).mean() * np.array([-1 / 6, -1 / 6, 1 / 3])
    assert (
        abs(result.values[:, 1:4] - truth) <= 1.96 * result.standard_errors[:, 1:4]
    ).mean() > 0.85
    for budget in (12_000, 30_000, 100_000):
        calls.clear()
        explainer(rows[:1], budget=budget, tolerance=0.1)
        assert sum(calls) <= budget


def test_sampling_goes_on_while_it_has_seen_no_effect_at_all(rng):
    X = pd.DataFrame(rng.random((3000, 14))).add_prefix("x").assign(key=0.0)
    model = lambda x: x["key"] * (x["x0"] > 0.96) * (x["x1"] > 0.96)
    result = rs.Explainer(model, X)(X[X["x0"] < 0.5][:5].assign(key=1.0))
    assert (result.to_frame()["key"] > 0).all()
    assert (result.standard_errors[:, -1] > 0).all()


def test_drawn_values_wait_for_rare_rows(rng):
    X = normal(rng, 8000, "ab").assign(flag=np.arange(8000) < 3)
    model = lambda x: x["a"] + x["b"] + 1000.0 * x["flag"]
    truth = -1000 * 3 / 8000
    for seed in range(5):
        explainer = rs.Explainer(model, X, random_state=seed)
        result = explainer(X[-1:], None, rs.Conditional(), budget=5000)
        assert abs(result.values[0, 2] - truth) <= 3 * result.standard_errors[0, 2]


@pytest.mark.parametrize(("sampler", "levels"), [("auto", 1000), ("empirical", 150)])
def test_dependence_on_any_number_of_levels(rng, sampler, levels):
    count = 20 * levels
    level, pay = rng.integers(0, levels, count), rng.normal(50, 20, levels)
    X = pd.DataFrame({"zone": [f"z{j}" for j in level], "pay": pay[level] + rng.normal(size=count)})
    rows = X[np.isin(level, np.argsort(np.bincount(level))[:15])].drop_duplicates("zone")
    result = rs.Explainer(lambda x: x["pay"], X)(rows, None, rs.Conditional(sampler), budget=8000)
    truth = (pay[level[rows.index]] - X["pay"].mean()) / 2
    assert mixed_world.relative_error(result.values[:, 0], truth) < 0.12


def test_a_wide_category_tells_another(rng):
    zone = rng.integers(0, 120, 6000)
    X = pd.DataFrame({"zone": [f"z{j}" for j in zone], "office": [f"o{j * 7 % 120}" for j in zone]})
    worth = dict(zip([f"o{j}" for j in range(120)], rng.normal(size=120), strict=True))
    model = lambda x: x["office"].map(worth)
    result = rs.Explainer(model, X)(X[:20], None, rs.Conditional(), budget=4000)
    truth = (result.predictions - result.base_values) / 2
    assert mixed_world.relative_error(result.values[:, 0], truth) < 0.15


def test_names_tell_the_sampler_nothing(rng):
    X = normal(rng, 3000, "a").assign(name=[f"n{j}" for j in rng.permutation(3000)])
    result = rs.Explainer(lambda x: x["a"], X)(X[:10], None, rs.Conditional(), budget=4000)
    assert abs(result.values[:, 1]).max() < 0.05


def exclusive_or(rng, kind, count=4000):
    """Any two of a, b and c are independent, and tell the third."""
    if kind == "three levels":
        a, b = rng.integers(0, 3, (2, count))
        text = np.array(["p", "q", "r"])
        return pd.DataFrame({"a": text[a], "b": text[b], "c": (a + b) % 3 == 0})
    a, b = rng.normal(size=(2, count))
    c = (a > 0) ^ (b > 0)
    if kind == "flags":
        return pd.DataFrame({"a": a > 0, "b": b > 0, "c": c})
    return pd.DataFrame({"a": a, "b": b, "c": c})


@pytest.mark.parametrize("kind", ["flags", "three levels", "signs"])
def test_dependence_of_three_columns_at_once(rng, kind):
    X = exclusive_or(rng, kind).join(normal(rng, 4000, "de"))
    rows = X[(X["a"].abs() > 0.5) & (X["b"].abs() > 0.5)][:6] if kind == "signs" else X[:6]
    result = rs.Explainer(lambda x: 1.0 * x["c"], X)(rows, None, rs.Conditional(), budget=20_000)
    # Only the coalitions with c, or with both a and b, know c.
    truth = np.outer(result.predictions - result.base_values, [1 / 6, 1 / 6, 2 / 3, 0, 0])
    np.testing.assert_allclose(result.values, truth, atol=0.025)
