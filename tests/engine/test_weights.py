"""Sample weights, against repeated rows and against brute force."""

import itertools
import json
import math
import pickle
import re

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.ensemble import GradientBoostingClassifier, RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.svm import SVR

import rshap_widget as rs
from rshap_widget import col, prediction
from rshap_widget.plots.kinds import KINDS
from rshap_widget.plots.options import Options
from rshap_widget.samplers.mechanisms import Mechanisms
from rshap_widget.table import weighted
from rshap_widget.table.causes import Causes

NAMES = list("abcd")
ORDER = rs.CausalGraph.from_order([["a"], ["b", "c"], ["d"]])


def draw(size, seed=0):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(size, 4)) + rng.normal(size=(size, 1))
    return pd.DataFrame(values, columns=NAMES, index=np.arange(size) + 100)


def curved(x):
    return np.tanh(x["a"] * x["b"]) + x["c"] * (x["d"] > 0) + x["a"] / 2


X = draw(200)
Y = curved(X)
# They depend on the rows, so that leaving them out changes every value.
WHOLE = np.random.default_rng(1).integers(0, 4, len(X)) * np.where(X["a"] > X["b"], 4, 1)
DISTINCT = np.exp(X["a"] - X["b"]).to_numpy()
LINE = LinearRegression().fit(X, Y)
FOREST = RandomForestRegressor(5, max_depth=7, random_state=0).fit(X, Y)
BOOSTER = GradientBoostingClassifier(n_estimators=10, random_state=0).fit(X, Y > 0)
ROUTES = {
    "enumeration": curved,
    "linear terms": LINE,
    "linear, every coalition": LogisticRegression().fit(X, Y > 0),
    "trees": FOREST,
    "trees, every coalition": BOOSTER,
    "RBF products": SVR().fit(X, Y),
}


def repeated(data, weights):
    return data.loc[data.index.repeat(weights)].reset_index(drop=True)


def pair(model, data=X, weights=WHOLE, **options):
    """An explainer with weights, and one on the repeated rows."""
    return (
        rs.Explainer(model, data, weights=weights, **options),
        rs.Explainer(model, repeated(data, weights), **options),
    )


def output_of(model):
    if hasattr(model, "predict_proba"):
        return lambda x: model.predict_proba(x)[:, 1]
    return getattr(model, "predict", model)


def credits_by_row(model, row, data):
    """Reference rows by features: the definition, against each reference row alone."""
    names, count = list(data), data.shape[1]
    credits = np.zeros(data.shape)
    for present in itertools.product([False, True], repeat=count):
        hybrids = data.assign(**{name: row[name] for name in itertools.compress(names, present)})
        worth, size = np.asarray(output_of(model)(hybrids)), sum(present)
        for j in range(count):
            others = size - present[j]
            credits[:, j] += (2 * present[j] - 1) * worth / count / math.comb(count - 1, others)
    return credits


def brute_force(model, row, data, weights):
    return np.average(credits_by_row(model, row, data), axis=0, weights=weights)


def assert_same(ours, theirs, atol=1e-10):
    np.testing.assert_allclose(ours.values, theirs.values, rtol=0, atol=atol)
    np.testing.assert_allclose(ours.base_values, theirs.base_values, rtol=0, atol=atol)


# Reading


@pytest.mark.parametrize(
    "given",
    [
        WHOLE.tolist(),
        pd.Series(WHOLE, X.index)[::-1],
        pd.Series(WHOLE, X.index, dtype="Int64"),
        pl.Series(WHOLE),
        pa.array(WHOLE),
        pa.chunked_array([WHOLE[:7], WHOLE[7:]]),
        "w",
    ],
    ids=["list", "labelled", "nullable", "polars", "arrow", "chunks", "name"],
)
def test_weights_come_in_any_form(given):
    explainer = rs.Explainer(curved, X, weights=given, context={"w": WHOLE})
    assert explainer(X[:1]).base_values[0] == pytest.approx(np.average(Y, weights=WHOLE))


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ([1, -2, -3], "cannot be negative, but the row 101 has -2"),
        ([1, 2, None], "cannot be missing, but the row 102"),
        (np.array([1, np.nan, 1]), "cannot be missing, but the row 101"),
        (pl.Series([1, None, 1]), "cannot be missing, but the row 101"),
        (np.ma.array([1, 2, 3], mask=[0, 1, 0]), "cannot be missing, but the row 101"),
        ([np.inf, 1, 1], "cannot be infinite, but the row 100"),
        ([1, 1e300, 1], "can be at most"),
        ([1, "2", 3], "must be numbers, but the row 101 has '2'"),
        (pd.to_datetime(["2020-01-01"] * 3), "must be numbers, but the row 100"),
        ([0, 0, 0], "are all zero"),
        ([1, 2], "has 2 rows, but the data has 3"),
        (pd.Series([1, 2, 3], index=[7, 8, 9]), "has other row labels"),
        (np.ones((3, 1)), r"is one number for each row.*shape \(3, 1\)"),
        (2.0, "is one number for each row"),
        ("a", "names 'a', which the model sees"),
        ("w", "names the column 'w', but there is no context"),
    ],
)
def test_bad_weights_are_refused_by_name(given, cause):
    with pytest.raises(rs.InputError, match=f"^weights {cause}"):
        rs.Explainer(curved, X[:3], weights=given)


@pytest.mark.parametrize("function", [rs.Marginal(), rs.Conditional()], ids=str)
def test_weights_of_one_are_no_weights(function):
    plain = rs.Explainer(curved, X)(X[:2], None, function, budget=300)
    ones = rs.Explainer(curved, X, weights=np.ones(len(X)))(X[:2], None, function, budget=300)
    np.testing.assert_array_equal(ones.values, plain.values)
    assert ones.summary() == plain.summary()


def test_a_reseeded_or_retold_explainer_keeps_its_weights():
    explainer = rs.Explainer(curved, X, weights=WHOLE)
    meanings = rs.Explainer(curved, X, goal=prediction > 0).engine.dataset.meanings
    for twin in (explainer.seeded(3), explainer.told(meanings)):
        assert twin(X[:1]).base_values[0] == pytest.approx(np.average(Y, weights=WHOLE))


# Exact routes


@pytest.mark.parametrize("rows", [2, 20])
@pytest.mark.parametrize("route", ROUTES)
def test_exact_routes_equal_repeated_rows(route, rows):
    ours, theirs = (each(X[:rows], col("c") > -1) for each in pair(ROUTES[route]))
    assert ours.method == f"exact ({route})"
    assert_same(ours, theirs)
    assert (ours.n_reference == ((X["c"] > -1) & (WHOLE > 0)).sum()).all()


@pytest.mark.parametrize("scale", [1, 1e-200, 1e50])
@pytest.mark.parametrize("route", ROUTES)
def test_exact_routes_equal_brute_force_at_any_scale(route, scale):
    explainer = rs.Explainer(ROUTES[route], X, weights=DISTINCT * scale)
    expected = brute_force(ROUTES[route], X.iloc[0], X, DISTINCT)
    np.testing.assert_allclose(explainer(X[:1]).values[0], expected, atol=1e-10)
    np.testing.assert_allclose(explainer(X[:1], intervals=True).values[0], expected, atol=1e-10)


@pytest.mark.parametrize("rows", [1, 8, 20])
@pytest.mark.parametrize("kind", ["two", "distinct", "mixed"])
def test_trees_weigh_a_reference_of_several_batches(kind, rows):
    data = draw(17_003, seed=2)
    distinct = np.exp(data["a"] - data["b"]).to_numpy()
    two = np.where(distinct > 1, 8.0, 1.0)
    weights = {"two": two, "distinct": distinct, "mixed": np.where(data["c"] > 1, distinct, two)}
    found = rs.Explainer(FOREST, data, weights=weights[kind])(X[:rows]).values[0]
    expected = brute_force(FOREST, X.iloc[0], data, weights[kind])
    np.testing.assert_allclose(found, expected, atol=1e-10)


@pytest.mark.parametrize("route", ["trees, every coalition", "linear, every coalition"])
def test_margins_weigh_a_reference_of_several_batches(route):
    data = draw(17_003, seed=2)
    weights = np.exp(data["a"]).to_numpy()
    found = rs.Explainer(ROUTES[route], data, weights=weights)(X[:2]).values[1]
    expected = brute_force(ROUTES[route], X.iloc[1], data, weights)
    np.testing.assert_allclose(found, expected, atol=1e-10)


def test_a_matched_feature_gets_exactly_nothing():
    data = X.assign(d=np.sign(X["d"]))
    found = rs.Explainer(FOREST, data, weights=DISTINCT)(data[:3], col("d").same())
    assert not found.values[:, 3].any()


def test_asymmetric_values_equal_repeated_rows():
    assert_same(*(each(X[:2], order=ORDER) for each in pair(curved)))


# Which rows


@pytest.mark.parametrize("seed", range(20))
def test_quantiles_are_numpys_of_the_repeated_rows(seed):
    rng = np.random.default_rng(seed)
    values = np.append(rng.integers(0, 8, 11) / 10, np.nan)
    weights = np.append(1, rng.integers(0, 5, 11))
    levels = np.linspace(0, 1, 101)
    expected = np.nanquantile(values.repeat(weights), levels)
    np.testing.assert_array_equal(weighted.quantile(values, levels, 1.0 * weights), expected)
    np.testing.assert_array_equal(weighted.quantile(values, levels, 0.3 * weights), expected)


def test_quantiles_under_any_weights_rise_from_the_least_to_the_greatest():
    values, levels = X["a"].to_numpy(), np.linspace(0, 1, 101)
    found = weighted.quantile(values, levels, DISTINCT)
    assert (found[0], found[-1]) == (values.min(), values.max())
    assert (np.diff(found) >= 0).all()
    np.testing.assert_allclose(weighted.quantile(values, levels, 7.7 * DISTINCT), found)
    np.testing.assert_allclose(weighted.quantile(-values, 1 - levels, DISTINCT), -found)


@pytest.mark.parametrize(
    "reference",
    [
        prediction >= prediction.quantile(0.7),
        col("a") < col("a").quantile(0.2),
        col("band") >= col("band").quantile(0.35),
        rs.Subspace.just_passing(0.0, n=37),
        rs.Subspace.just_passing(0.0, above=False, n=50).where(col("a") > -1),
        rs.Subspace(prediction > 0).hold("a"),
        rs.Subspace.just_passing(0.0, n=37).hold("a"),
        rs.Uniform(n=64),
    ],
    ids=str,
)
def test_references_equal_those_of_repeated_rows(reference):
    data = X.assign(band=pd.Categorical((X["a"] - X["b"]).round(1), ordered=True))
    assert_same(*(each(data[:2], reference) for each in pair(curved, data)))


@pytest.mark.parametrize(("scale", "base"), [(1, 1.8), (0.1, 1.8), (2, 1.6)])
def test_the_last_row_to_just_pass_counts_in_part(scale, base):
    data = pd.DataFrame({"x": [0.0, 1, 2, 3]})
    explainer = rs.Explainer(lambda x: x["x"], data, weights=scale * np.array([1, 1, 8, 1]))
    found = explainer(data[:1], rs.Subspace.just_passing(1, n=5), intervals=True)
    assert found.base_values[0] == pytest.approx(base)
    assert found.values[0, 0] == pytest.approx(-base)
    assert list(explainer.select(rs.Subspace.just_passing(1, n=5)).index) == [1, 2]


def test_a_note_says_when_weights_fill_just_passing_with_few_rows():
    explainer = rs.Explainer(curved, X, weights=np.full(len(X), 8))
    found = explainer(X[:1], rs.Subspace.just_passing(0.0))
    assert "no more than 13 real rows" in found.notes[0]


def test_a_surveys_weights_do_not_fill_just_passing_with_one_row():
    data = pd.DataFrame({"x": np.arange(300.0)})
    weights = 2000 + 37 * np.arange(300)
    explainer = rs.Explainer(lambda x: x["x"], data, weights=weights)
    found = explainer(data[:1], rs.Subspace.just_passing(50))
    assert found.n_reference[0] == 100
    assert found.base_values[0] == pytest.approx(
        np.average(range(50, 150), weights=weights[50:150])
    )


def test_a_row_of_no_weight_is_absent_but_can_be_explained():
    explainer = rs.Explainer(curved, X, weights=WHOLE)
    absent = X[WHOLE == 0]
    assert len(explainer.data) == len(X)
    assert list(explainer.select(col("a") > 0).index) == list(X.index[(X["a"] > 0) & (WHOLE > 0)])
    found = explainer(absent, X["a"] > 0)
    expected = brute_force(curved, absent.iloc[0], X[X["a"] > 0], WHOLE[X["a"] > 0])
    np.testing.assert_allclose(found.values[0], expected)
    assert f"these {len(absent)} rows is {curved(absent).mean():.3g}" in found.summary().replace(
        "−", "-"
    )
    for reference in (WHOLE == 0, col("a") == absent["a"].iloc[0]):
        with pytest.raises(rs.EmptyReferenceError, match="has a weight of 0"):
            explainer(X[:1], reference)


def test_a_table_given_as_the_reference_has_no_weights():
    found = rs.Explainer(curved, X, weights=WHOLE)(X[:1], X[:50])
    assert found.base_values[0] == pytest.approx(Y[:50].mean())
    assert found.summary().startswith("Against 50 rows,")


def test_shuffled_rows_keep_the_weighted_marginals_and_lose_the_dependence():
    data = draw(4000, seed=3)
    weights = np.where(data["a"] > 1, 8, 1)
    mean_a, mean_b = np.average(data[["a", "b"]], axis=0, weights=weights)

    def base(model):
        explainer = rs.Explainer(model, data, weights=weights)
        return explainer(data[:1], rs.Subspace().shuffled()).base_values[0]

    assert base(lambda x: x["a"]) == pytest.approx(mean_a, abs=0.01)
    assert base(lambda x: x["a"] * x["b"]) == pytest.approx(mean_a * mean_b, abs=0.15)


# Samplers


@pytest.mark.parametrize("order", [None, ORDER], ids=["symmetric", "asymmetric"])
@pytest.mark.parametrize("causal", [False, True], ids=["conditional", "causal"])
@pytest.mark.parametrize("model", [LINE, curved], ids=["line", "curved"])
@pytest.mark.parametrize("sampler", ["gaussian", "copula", rs.Empirical(sigma=0.5)], ids=str)
def test_samplers_equal_those_of_repeated_rows(sampler, model, causal, order):
    """The same seed gives the same noise, so sampled values agree to rounding too."""
    function = rs.Causal(ORDER, sampler) if causal else rs.Conditional(sampler)
    options = {
        "order": order,
        "tolerance": 0,
        "budget": 20_000 if sampler in ("gaussian", "copula") or causal else None,
    }
    assert_same(*(each(X[:2], None, function, **options) for each in pair(model)), atol=1e-8)


def test_the_empirical_sampler_weighs_categories_and_gaps():
    data = X.assign(c=X["c"].where(X["c"] < 1), d=np.where(X["d"] > 0, "yes", "no"))

    def model(x):
        return x["a"] * x["b"] + x["c"].fillna(2) * (x["d"] == "yes")

    function = rs.Conditional(rs.Empirical(sigma=0.5))
    assert_same(*(each(data[:6], None, function) for each in pair(model, data)), atol=1e-8)


def two_kinds(size, share, seed):
    """b follows a in ``share`` of the rows, and opposes it in the others."""
    rng = np.random.default_rng(seed)
    follows = rng.random(size) < share
    a = rng.normal(size=size)
    b = np.where(follows, a, -a) + rng.normal(size=size) / 3
    flag = rng.random(size) < np.where(follows, 0.8, 0.2)
    return pd.DataFrame({"a": a, "b": b, "flag": flag}), follows


@pytest.mark.parametrize("size", [1500, 30_000])
def test_the_default_sampler_finds_the_population_behind_a_weighted_sample(size):
    """Weighted, 9 in 10 follow. So E[b | a] = 0.8 a, and a gets half of that from f = b."""
    data, follows = two_kinds(size, 0.5, seed=0)
    data, row = data[["a", "b"]], pd.DataFrame({"a": [1.0], "b": [1.0]})
    explainer = rs.Explainer(lambda x: x["b"], data, weights=np.where(follows, 9, 1))
    base = np.average(data["b"], weights=np.where(follows, 9, 1))
    of_a = (0.8 - base) / 2
    found = explainer(row, None, rs.Conditional())
    np.testing.assert_allclose(found.values, [[of_a, 1 - base - of_a]], atol=0.04)


def test_the_default_sampler_is_near_that_of_repeated_rows():
    data, follows = two_kinds(1000, 0.5, seed=1)
    both = pair(lambda x: x["b"] + x["flag"], data, np.where(follows, 4, 1))
    ours, theirs = (each(data[:4], None, rs.Conditional(), tolerance=0.02) for each in both)
    plain = rs.Explainer(lambda x: x["b"] + x["flag"], data)(data[:4], None, rs.Conditional())
    assert (
        np.abs(ours.values - theirs.values).mean() < np.abs(plain.values - theirs.values).mean() / 4
    )


def test_held_features_make_others_respond_as_the_weighted_rows_do():
    data, follows = two_kinds(4000, 0.5, seed=2)
    explainer = rs.Explainer(lambda x: x["b"], data[["a", "b"]], weights=np.where(follows, 9, 1))
    row = pd.DataFrame({"a": [1.0], "b": [1.0]})
    found = explainer(row, rs.Subspace().hold("a"), rs.Conditional("gaussian"))
    assert found.base_values[0] == pytest.approx(0.8, abs=0.05)


def test_samplers_are_compared_on_weighted_rows():
    """For f = b, marginal draws miss by Var(b) when b is absent, and Gaussian ones by less."""
    data, follows = two_kinds(2000, 0.5, seed=3)
    weights = np.where(follows, 1, 1e-6)
    explainer = rs.Explainer(lambda x: x["b"], 2 * data[["a", "b"]], weights=weights)
    mse = explainer.compare_samplers(samplers=["gaussian"])["mse"]
    assert mse["gaussian"] / mse["marginal"] == pytest.approx(0.1, abs=0.05)
    with pytest.raises(rs.InputError, match="effective size of 1"):
        rs.Explainer(curved, X, weights=[1e6] + [1] * 199).compare_samplers()


@pytest.mark.parametrize("straight", [True, False])
def test_mechanisms_follow_the_weighted_slope(straight):
    data, follows = two_kinds(600, 0.5, seed=4)
    weights = np.where(follows, 9.0, 1.0) * (np.arange(600) % 5 > 0)
    explainer = rs.Explainer(lambda x: x["b"], data[["a", "b"]], weights=weights)
    model = explainer.engine.dataset.model
    causes = Causes.behind(rs.Causal(rs.CausalGraph.from_order([["a"], ["b"]])), model.players)
    moved, changed = np.array([[1.0, 0.0]]), np.array([True, False])
    mechanisms = Mechanisms(model.data, model.players, weights)
    mechanisms.carry(np.zeros((1, 2)), moved, changed, causes, np.zeros((1, 2)), straight=straight)
    slope, _ = np.polyfit(data["a"], data["b"], 1, w=np.sqrt(weights))
    assert moved[0, 1] == pytest.approx(slope, abs=1e-6)


# Errors

WIDE = pd.concat([draw(600, seed=5), draw(600, seed=6).add_suffix("2")], axis=1)


def wide(x):
    return curved(x) + x["a2"] * x["b2"] * np.tanh(x["c2"] + x["a"]) + np.abs(x["d2"] - x["c"])


SKEWED = {
    "8 to 1": np.where(WIDE["a"] > 1, 8.0, 1.0),
    "lognormal": np.exp(WIDE["a"] + WIDE["b2"] / 2).to_numpy(),
    "three giants": np.where(np.arange(len(WIDE)) < 3, 200.0, 1.0),
}


@pytest.mark.parametrize("budget", [600, 3000, 30_000])
@pytest.mark.parametrize("kind", SKEWED)
def test_sampled_errors_cover_under_skewed_weights(kind, budget):
    explainer = rs.Explainer(wide, WIDE, weights=SKEWED[kind])
    truth = explainer(WIDE[10:14], tolerance=0).values
    np.testing.assert_allclose(truth[0], brute_force(wide, WIDE.iloc[10], WIDE, SKEWED[kind]))
    runs = [explainer.seeded(seed)(WIDE[10:14], budget=budget, tolerance=0) for seed in range(15)]
    assert runs[0].method.startswith("sampled")
    misses = np.array([np.abs(run.values - truth) for run in runs])
    errors = np.array([run.standard_errors for run in runs])
    assert (misses <= 1.96 * errors).mean() >= 0.9
    assert errors.mean() <= 4 * misses.mean()


def test_sampled_values_meet_a_rare_heavy_row():
    data = draw(20_000, seed=7)
    weights = np.where(np.arange(len(data)) == 12_345, 5000, 1)
    found = rs.Explainer(curved, data, weights=weights)(X[:1], budget=20_000)
    misses = np.abs(found.values[0] - brute_force(curved, X.iloc[0], data, weights))
    assert found.method.startswith("sampled")
    assert (misses <= 4 * found.standard_errors[0]).all()
    assert misses.max() < 0.03


@pytest.mark.parametrize("budget", [None, 1500], ids=["exact", "sampled"])
@pytest.mark.parametrize("kind", ["8 to 1", "lognormal"])
def test_reference_errors_are_the_spread_between_weighted_samples(kind, budget):
    values, errors = [], []
    for seed in range(80):
        data = draw(300, seed)
        weights = np.where(data["a"] > 1, 8, 1) if kind == "8 to 1" else np.exp(data["a"] / 2)
        explainer = rs.Explainer(LINE if budget is None else curved, data, weights=weights)
        found = explainer(X[:1], intervals=True, budget=budget)
        values.append(found.values[0])
        errors.append(np.hypot(found.reference_errors[0], found.standard_errors[0]))
    ratios = np.sqrt(np.mean(np.square(errors), axis=0)) / np.std(values, axis=0, ddof=1)
    assert ((ratios > 0.75) & (ratios < 1.35)).all()


@pytest.mark.parametrize("function", [rs.Marginal(), rs.Conditional("gaussian")], ids=str)
def test_heavier_weights_are_no_more_evidence(function):
    plain = rs.Explainer(LINE, X[:128])(X[:1], None, function, intervals=True)
    heavy = rs.Explainer(LINE, X[:128], weights=[1000] * 128)(X[:1], None, function, intervals=True)
    np.testing.assert_allclose(heavy.reference_errors, plain.reference_errors)
    stable = [each.reasons(1, higher_is_better=False)["stability"] for each in (heavy, plain)]
    np.testing.assert_allclose(*stable)


# Sentences and charts


def test_a_cohorts_sentence_is_that_of_repeated_rows():
    weighted_one, plain = pair(curved)
    ours = weighted_one(X[:30], prediction > 1)
    theirs = plain(repeated(X[:30], WHOLE[:30]), prediction > 1)
    size = ((Y > 1) & (WHOLE > 0)).sum()
    sentence = r"The average prediction of (.*) is (.*) for the reference \((.*)\)(.*)"
    rows, figures, reference, cause = re.fullmatch(sentence, ours.summary()).groups()
    assert (rows, reference) == ("these 30 weighted rows", f"{size} weighted rows")
    assert (figures, cause) == re.fullmatch(sentence, theirs.summary()).group(2, 4)


@pytest.mark.parametrize("kind", ["bar", "beeswarm", "waterfall"])
def test_a_cohorts_charts_are_those_of_repeated_rows(kind):
    weighted_one, plain = pair(curved)
    explanations = weighted_one(X[:30]), plain(repeated(X[:30], WHOLE[:30]))
    ours, theirs = (KINDS[kind].describe(each, Options()) for each in explanations)
    assert [row.cells[1:] for row in ours.table] == [row.cells[1:] for row in theirs.table]
    assert "weighted mean" in " ".join([*ours.headings, ours.table[0].cells[0]])


def test_explained_rows_have_their_own_weights_or_those_of_the_data_or_one():
    explainer = rs.Explainer(curved, X, context={"w": DISTINCT}, weights="w")
    rows = pd.concat([X[5:7], X[:1].add(1).set_axis(["new"])])
    np.testing.assert_array_equal(explainer(rows).weights, [*DISTINCT[5:7], 1])
    np.testing.assert_array_equal(explainer(X[5:7].to_numpy()).weights, DISTINCT[5:7])
    np.testing.assert_array_equal(explainer(rows.assign(w=[2, None, 4])).weights, [2, 1, 4])
    with pytest.raises(rs.InputError, match="the row new has -4"):
        explainer(rows.assign(w=[2, 3, -4]))


def test_a_note_gives_an_effective_size_that_is_much_smaller():
    weights = np.array([20] * 5 + [1] * 95)
    found = rs.Explainer(curved, X[:100], weights=weights)(X[:1])
    assert round(weights.sum() ** 2 / (weights**2).sum()) == 18
    assert "100 rows give means only as steady as 18 rows" in found.notes[0]
    assert pickle.loads(pickle.dumps(found)).notes == found.notes
    assert not rs.Explainer(curved, X[:100], weights=[1, 2] * 50)(X[:1]).notes


# Workers and reviews


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_workers_get_the_weights(backend):
    alone = rs.Explainer(LINE, X, weights=DISTINCT)(X[:9], col("a").within(1))
    with joblib.parallel_config(backend=backend):
        shared = rs.Explainer(LINE, X, weights=DISTINCT, n_jobs=2)(X[:9], col("a").within(1))
    np.testing.assert_array_equal(shared.values, alone.values)
    assert shared.notes == alone.notes


def test_a_review_records_weights(tmp_path):
    explainer = rs.Explainer(curved, X, context={"w": DISTINCT}, weights="w")
    explanation = explainer(X[:5].assign(w=[1, 2, 3, 4, 5]), prediction > 0)
    rs.Review(explanation).save(tmp_path / "case.rshap")
    review = rs.Review.load(tmp_path / "case.rshap")
    assert review.verify(explainer).ok
    assert review.ranking.best.explanation.summary() == explanation.summary()
    report = review.to_html()
    assert "each row counts by its weight" in report
    average = np.average(Y[:5], weights=[1, 2, 3, 4, 5])
    assert f"with a weighted average of {average:.3g}" in report.replace("−", "-")

    stored = json.loads((tmp_path / "case.rshap").read_text())
    stored["case"]["rows"]["weights"].pop()
    (tmp_path / "case.rshap").write_text(json.dumps(stored))
    with pytest.raises(rs.InputError, match="differ in length"):
        rs.Review.load(tmp_path / "case.rshap")


@pytest.mark.parametrize(
    ("then", "now", "line"),
    [
        (WHOLE, DISTINCT, "it has other weights."),
        (WHOLE, None, "it has no weights, and had some."),
        (None, WHOLE, "it has weights, and had none."),
    ],
)
def test_other_weights_are_a_difference_in_the_data(then, now, line):
    first, second = (rs.Explainer(curved, X, weights=each) for each in (then, now))
    review = rs.Review(first(X[:5]))
    verification = review.verify(second)
    assert (verification.data, verification.model) == ((line,), ())
    choices = review.diff(rs.Review(second(X[:5]))).choices
    assert f"Data: {line}" in choices
    assert "The explained rows hold other values." not in choices
