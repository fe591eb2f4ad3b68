"""Interaction values against brute force, on every route and with every kind of reference."""

import math
import pickle
from itertools import combinations

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib import pyplot
from oracles import assert_close, normal_table
from scipy.special import logit
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVR

import rshap_widget as rs
from rshap_widget import limits
from rshap_widget.shapley import choice, pair_choice


def brute_force(predict, row, reference, players=None, weights=None):
    """The definitions of Shapley's value and of his interaction index, term by term."""
    players = players or [[name] for name in reference]
    everyone = range(len(players))
    count = len(players)
    sets = [frozenset(each) for size in range(count + 1) for each in combinations(everyone, size)]
    hybrids = [
        reference.assign(**{name: row[name] for j in members for name in players[j]})
        for members in sets
    ]
    outputs = np.reshape(predict(pd.concat(hybrids)), (len(sets), -1))
    worth = dict(zip(sets, np.average(outputs, axis=1, weights=weights), strict=True))
    cells = np.zeros((count, count))
    for i in everyone:
        for s in (each for each in sets if i not in each):
            step = worth[s | {i}] - worth[s]
            cells[i, i] += step / (count * math.comb(count - 1, len(s)))
            for j in set(everyone) - s - {i}:
                beyond = worth[s | {i, j}] - worth[s | {j}] - step
                half = beyond / ((count - 1) * math.comb(count - 2, len(s))) / 2
                cells[i, j] += half
                cells[i, i] -= half
    return cells


def rule(x):
    return np.tanh(x["x0"] * x["x1"] + x["x2"]) + x["x3"] * (x["x0"] > 0) * x["x2"]


def boosted(data, classes=2):
    score = rule(data) + data.iloc[:, 4:].sum(axis=1) / 2
    labels = pd.qcut(score, classes, labels=False)
    return GradientBoostingClassifier(n_estimators=15, max_depth=4, random_state=0).fit(
        data, labels
    )


DATA = normal_table(60, 5)


def forest_case():
    model = RandomForestRegressor(8, max_depth=6, random_state=0).fit(DATA, rule(DATA))
    return model, {}, model.predict, "exact (trees)"


def points_case():
    model, factor = boosted(DATA), 20 / math.log(2)
    options = {"scale": rs.Points(600, 50, 20)}
    return model, options, lambda x: factor * logit(model.predict_proba(x)[:, 1]), "exact (trees)"


def class_case():
    model = boosted(DATA, 3)
    route = "exact (trees, every coalition)"
    return model, {"target": 2}, lambda x: model.predict_proba(x)[:, 2], route


def linear_case():
    model = LinearRegression().fit(DATA, rule(DATA))
    return model, {}, model.predict, "exact (linear terms)"


def kernel_case():
    model = SVR().fit(DATA, rule(DATA))
    return model, {}, model.predict, "exact (RBF products)"


def function_case():
    return rule, {}, rule, "exact (enumeration)"


CASES = [forest_case, points_case, class_case, linear_case, kernel_case, function_case]


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("n_rows", [1, 40])
def test_exact_routes_with_groups_and_weights(case, n_rows):
    model, options, predict, route = case()
    weights = np.arange(60) % 4
    groups = {"pair": ["x1", "x2"]}
    explainer = rs.Explainer(model, DATA, groups=groups, weights=weights, **options)
    found = explainer.interactions(DATA[:n_rows])
    players = [groups.get(name, [name]) for name in found.feature_names]
    expected = brute_force(predict, DATA.iloc[n_rows - 1], DATA, players, weights)
    assert found.method == route
    assert_close(found.values[-1], expected, 1e-9)
    assert_close(found.values.sum(axis=2), explainer(DATA[:n_rows]).values, 1e-9)
    assert_close(found.values, found.values.swapaxes(1, 2), 1e-12)
    assert found.converged.all()
    assert not found.standard_errors.any()


@pytest.mark.parametrize("case", [forest_case, class_case, function_case])
def test_each_kind_of_reference(case):
    model, options, predict, _ = case()
    explainer = rs.Explainer(model, DATA, **options)
    row = DATA.iloc[2]
    references = [
        (rs.col("x0") > 0, DATA[DATA["x0"] > 0]),
        (DATA.iloc[7], DATA[7:8]),
        (rs.Subspace().hold("x0"), DATA.assign(x0=row["x0"])),
    ]
    for reference, rows in references:
        found = explainer.interactions(DATA[:3], reference)
        assert_close(found.values[2], brute_force(predict, row, rows), 1e-9)
    assert not found.values[:, 0].any()
    assert not found.values[:, :, 0].any()
    shuffled = rs.Subspace().shuffled()
    lines = explainer.interactions(row, shuffled).values.sum(axis=2)
    assert_close(lines, explainer(row, shuffled).values, 1e-9)


def test_a_row_with_an_empty_reference_fails_alone():
    data = DATA.sort_values("x4", ascending=False)
    explainer = rs.Explainer(rule, data)
    higher = ~rs.col("x4").at_most_own()
    found = explainer.interactions(data.iloc[[0, 9]], higher)
    assert list(found.failed) == [0]
    assert np.isnan(found.values[0]).all()
    assert found.converged.tolist() == [False, True]
    assert_close(found.values[1], brute_force(rule, data.iloc[9], data[:9]), 1e-9)
    assert "No values for 1 row" in repr(found)
    assert "nan" not in found.summary()
    found.plot()
    with pytest.raises(rs.EmptyReferenceError):
        found.plot(row=0)
    pyplot.close("all")


def test_a_pipeline_keeps_a_category_as_one_feature():
    data = DATA.assign(x4=np.resize(["north", "south", "east"], 60))
    encode = make_column_transformer((OneHotEncoder(), ["x4"]), remainder="passthrough")
    model = make_pipeline(encode, RandomForestRegressor(5, random_state=0))
    model.fit(data, data["x0"] * (data["x4"] == "south"))
    found = rs.Explainer(model, data).interactions(data[:2])
    assert found.method == "exact (trees)"
    assert_close(found.values[1], brute_force(model.predict, data.iloc[1], data), 1e-9)


def test_polars_and_numpy_give_the_same():
    expected = brute_force(lambda x: x["x0"] * x["x1"], DATA.iloc[0], DATA)
    frame, array = pl.DataFrame(DATA.to_dict("list")), DATA.to_numpy()
    for model, data in ((lambda x: x["x0"] * x["x1"], frame), (lambda x: x[:, 0] * x[:, 1], array)):
        assert_close(rs.Explainer(model, data).interactions(data[:1]).values[0], expected, 1e-9)


@pytest.mark.parametrize("case", [forest_case, function_case])
def test_values_do_not_depend_on_the_cut_or_the_workers(case, monkeypatch):
    model, *_ = case()
    whole = rs.Explainer(model, DATA).interactions(DATA)
    monkeypatch.setattr(pair_choice, "_CELLS_IN_A_TASK", 75)
    monkeypatch.setattr(choice, "_SMALL_TREE_WORK", 0)
    assert_close(rs.Explainer(model, DATA, n_jobs=2).interactions(DATA).values, whole.values, 1e-9)


@pytest.fixture
def never_exact(monkeypatch):
    monkeypatch.setattr(choice, "_exact_marginal", lambda *_: None)


WIDE = normal_table(300, 7, seed=1)


def sampled_trees():
    model = boosted(WIDE)
    return model, {}, lambda x: model.predict_proba(x)[:, 1], "sampled (trees, flips)"


def sampled_classes():
    model = boosted(WIDE, 3)
    options = {"target": 0, "groups": {"pair": ["x1", "x5"]}}
    return model, options, lambda x: model.predict_proba(x)[:, 0], "sampled (trees, flips)"


def sampled_linear():
    model = LogisticRegression().fit(WIDE, pd.qcut(WIDE.sum(axis=1), 3, labels=False))
    return model, {"target": 1}, lambda x: model.predict_proba(x)[:, 1], "sampled (linear, flips)"


def sampled_function():
    weights = np.random.default_rng(0).lognormal(0, 1.5, 300)
    return rule, {"weights": weights}, rule, "sampled (flips)"


@pytest.mark.usefixtures("never_exact")
@pytest.mark.parametrize("budget", [None, 4000])
@pytest.mark.parametrize("case", [sampled_trees, sampled_classes, sampled_linear, sampled_function])
def test_sampled_errors_cover(case, budget):
    model, options, predict, route = case()
    explainer = rs.Explainer(model, WIDE, **options)
    players = [options.get("groups", {}).get(name, [name]) for name in explainer.feature_names]
    expected = brute_force(predict, WIDE.iloc[0], WIDE, players, options.get("weights"))
    runs = [explainer.seeded(seed).interactions(WIDE[:1], budget=budget) for seed in range(25)]
    assert {run.method for run in runs} == {route}
    misses = np.array([run.values[0] - expected for run in runs])
    errors = np.array([run.standard_errors[0] for run in runs])
    is_real = np.abs(expected) > 1e-12
    assert (np.abs(misses) <= 1.96 * errors)[:, is_real].mean() >= 0.92
    assert np.abs(misses[:, ~is_real]).max(initial=0) < 1e-12
    assert np.sqrt((errors**2).mean()) < 2 * np.sqrt((misses**2).mean())
    assert all(run.converged.all() for run in runs) == (budget is None)


@pytest.mark.usefixtures("never_exact")
def test_sampled_lines_add_up_to_the_values_of_a_plain_call():
    explainer = rs.Explainer(boosted(WIDE), WIDE)
    held = rs.Subspace().hold("x2")
    found = explainer.interactions(WIDE[:3], held)
    assert_close(found.values.sum(axis=2), explainer(WIDE[:3], held).values, 1e-12)
    assert (found.values == found.values.swapaxes(1, 2)).all()
    assert not found.values[:, 2].any()
    assert not found.standard_errors[:, 2].any()
    assert_close(explainer.interactions(WIDE[1:2], held).values[0], found.values[1], 1e-12)


@pytest.mark.usefixtures("never_exact")
def test_flips_in_trees_are_those_of_the_model_with_categories_and_missing_values(monkeypatch):
    data = WIDE.mask(WIDE > 1.2).assign(x6=pd.Categorical(np.resize(list("abcde"), 300)))
    labels = rule(WIDE) + data["x6"].isin(["a", "d"]) * WIDE["x4"] > 0
    model = HistGradientBoostingClassifier(max_iter=10, min_samples_leaf=3).fit(data, labels)
    explainer = rs.Explainer(model, data, groups={"pair": ["x0", "x3"]})
    held = rs.Subspace().hold("x5")
    built = explainer.interactions(data[:3], held, tolerance=0.5)
    monkeypatch.setattr(pair_choice, "_neighbours", pair_choice.ScoredNeighbours)
    scored = explainer.interactions(data[:3], held, tolerance=0.5)
    assert (built.method, scored.method) == ("sampled (trees, flips)", "sampled (flips)")
    assert_close(built.values, scored.values, 1e-9)


def test_pairs_that_come_from_one_rare_reference_row_are_not_missed():
    data = normal_table(4000, 14)
    data.loc[5, "x0"] = 400

    def model(x):
        return np.maximum(x["x0"] - 10, 0) * x["x1"] * 10 + x["x2"]

    row = data.iloc[0]
    expected = 390 * 10 * (data.loc[5, "x1"] - row["x1"]) / 4000 / 2
    for seed in range(5):
        found = rs.Explainer(model, data, random_state=seed).interactions(row, budget=200_000)
        assert abs(found.values[0, 0, 1] - expected) <= 3 * found.standard_errors[0, 0, 1]
        assert found.standard_errors[0, 0, 1] < abs(expected) / 3


def test_a_budget_is_kept_and_a_miss_is_said():
    data, calls = normal_table(200, 16), []

    def model(x):
        calls.append(len(x))
        return np.tanh(x.sum(axis=1))

    explainer = rs.Explainer(model, data)
    explainer(data[:1], budget=500)
    with pytest.raises(rs.InputError, match="takes at least 5,848"):
        explainer.interactions(data[:1], budget=5_847)
    calls.clear()
    found = explainer.interactions(data[:1], budget=5_848)
    assert sum(calls) <= 5_848
    assert not found.converged[0]
    assert "misses the tolerance" in found.summary()
    assert found.notes == ("The budget ran out before the tolerance was met for 1 row.",)


def test_sizes_are_limited(monkeypatch):
    explainer = rs.Explainer(rule, DATA)
    monkeypatch.setattr(limits, "INTERACTION_CELLS", limits.INTERACTION_CELLS._replace(most=50))
    assert len(explainer.interactions(DATA[:2])) == 2
    with pytest.raises(rs.InputError, match="rows times features times features"):
        explainer.interactions(DATA[:3])


@pytest.fixture
def loans():
    data = pd.DataFrame({"rate": [3, 1, 2], "debt": [6, 2, 1], "age": [30, 50, 40]}, list("abc"))
    features = {"rate": "Rate <$b$>", "debt": "Debt"}
    explainer = rs.Explainer(lambda x: x["age"] - x["rate"] * x["debt"], data, features=features)
    return explainer.interactions(data, data.loc["b"])


def test_tables_slices_and_sentences(loans):
    assert loans.to_frame().loc["a"].to_numpy().tolist() == loans.values[0].tolist()
    assert loans.to_frame().loc[("c", "rate"), "debt"] == pytest.approx(0.5)
    assert loans[rs.col("age") < 45].index.tolist() == ["a", "c"]
    assert loans[0].summary() == (
        "Against 1 row, the strongest pair is Rate <$b$> with Debt: together they lower the "
        "prediction by 8, beyond what each does alone."
    )
    assert loans[1].summary() == "Against 1 row, every pair's value is 0."
    assert "by 3 on average over 3 rows" in loans.summary()
    assert loans.strongest().iloc[0].tolist() == ["rate", "debt", 3, pytest.approx(-7 / 3), 0]
    assert "Rate &lt;$b$&gt; with Debt" in loans._repr_html_()
    assert repr(pickle.loads(pickle.dumps(loans))) == repr(loans)
    assert "alone" in repr(loans[1])
    for wrong in (lambda: loans[0, 1], lambda: loans.strongest(0), lambda: loans.plot(row=3)):
        with pytest.raises(rs.InputError):
            wrong()


def test_the_heat_map_shows_the_features_of_the_strongest_pairs(loans):
    ax = loans.plot(row=0, max_features=2)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["Rate <$b$>", "Debt"]
    assert [text.get_text() for text in ax.texts] == ["-4.0"] * 4
    assert "2 of 3 features" in ax.get_xlabel()
    assert [text.get_text() for text in loans.plot().texts][1] == "1.5"
    loans.plot(row=1).figure.canvas.draw()
    pyplot.close("all")


def test_one_feature_has_no_pairs():
    found = rs.Explainer(lambda x: x["x0"], DATA[["x0"]]).interactions(DATA[["x0"]][:1])
    assert_close(found.values, [[[DATA["x0"][0] - DATA["x0"].mean()]]])
    assert "every pair's value is 0" in repr(found)
    assert len(found.plot().texts) == 1
    pyplot.close("all")
