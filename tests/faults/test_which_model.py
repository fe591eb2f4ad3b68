"""The model that is explained is the model as it now is."""

import pickle
import time
from functools import partial

import catboost
import lightgbm
import numpy as np
import pytest
import statsmodels.api as sm
import xgboost
from fault_cases import normal, one_action
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor, StackingRegressor
from sklearn.linear_model import LogisticRegression, Ridge, SGDRegressor
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import rshap_widget as rs
from rshap_widget.session import commands
from rshap_widget.session.starting import start

SETTINGS = {"weight": 1.0}


def refitted_tree(X):
    model = DecisionTreeClassifier(random_state=0).fit(X, X.a > 0)
    return model, lambda: model.fit(X, X.b > 0)


def refitted_search(X):
    model = GridSearchCV(Ridge(), {"alpha": [0.1, 1]}).fit(X, X.a)
    return model, lambda: model.fit(X, 5 * X.b)


def booster_trained_on(X):
    matrix = xgboost.DMatrix(X, X.a + 2 * X.b)
    model = xgboost.train({"nthread": 1}, matrix, 2)
    return model, lambda: [model.update(matrix, i) for i in range(2, 30)]


def one_more_small_round(X):
    matrix = xgboost.DMatrix(X, X.a)
    model = xgboost.train({"nthread": 1, "eta": 1e-7}, matrix, 2)
    return model, lambda: model.update(matrix, 2)


def best_iteration(X):
    model = xgboost.XGBRegressor(n_estimators=5, n_jobs=1).fit(X, X.a)
    return model, lambda: model.get_booster().set_attr(best_iteration="2")


def lightgbm_leaf(X):
    model = lightgbm.LGBMRegressor(n_estimators=5, verbose=-1, n_jobs=1).fit(X, X.a)
    return model, lambda: model.booster_.set_leaf_output(3, 7, 0.5)


def catboost_bias(X):
    model = catboost.CatBoostRegressor(3, verbose=0, allow_writing_files=False).fit(X, X.a)
    return model, lambda: model.set_scale_and_bias(1.0, 0.3)


def warm_start(X):
    model = GradientBoostingRegressor(n_estimators=5, warm_start=True).fit(X, X.a)
    return model, lambda: model.set_params(n_estimators=6).fit(X, X.a)


def partial_fit(X):
    model = SGDRegressor(random_state=0).fit(X, X.a)
    return model, lambda: model.partial_fit(X[:1], [0.0])


def tiny_coefficient(X):
    model = Ridge().fit(X, X.a)
    return model, lambda: np.add.at(model.coef_, 1, 1e-8)


def tiny_coefficient_behind_a_method(X):
    model = make_pipeline(StandardScaler(), Ridge()).fit(X, X.a)
    return model.predict, lambda: np.add.at(model[-1].coef_, 1, 1e-8)


def leaf_of_one_row(X):
    model = DecisionTreeRegressor().fit(X, X.a)
    return model, lambda: np.add.at(model.tree_.value, model.apply(X[77:78]), 1.0)


def new_step(X):
    model = make_pipeline(StandardScaler(), Ridge()).fit(X, X.a)
    return model, lambda: model.steps.insert(1, ("cap", FunctionTransformer(np.tanh)))


def replaced_step(X):
    model = make_pipeline(StandardScaler(), Ridge()).fit(X, X.a)
    return model, lambda: model.set_params(ridge=Ridge().fit(X.to_numpy(), X.b))


def nested_step(X):
    model = StackingRegressor([("in", make_pipeline(StandardScaler(), Ridge()))]).fit(X, X.a)
    return model, lambda: model.estimators_[0][0].fit(X[1:])


def other_parameter(X):
    model = KNeighborsRegressor().fit(X, X.a)
    return model, lambda: model.set_params(n_neighbors=6)


def other_columns(X):
    model = Ridge().fit(X, X.a)
    return model, lambda: model.fit(X[["a"]], X.a)


def other_threshold(X):
    model = FixedThresholdClassifier(LogisticRegression(), threshold=0.3).fit(X, X.a > 0)
    return model, lambda: model.set_params(threshold=0.6)


def closure_on_one_row(X):
    bonus, rare = [0.0], X.c[77]
    return lambda x: x.a + bonus[0] * (x.c == rare), lambda: bonus.insert(0, 1.0)


def closure_that_counts_its_calls(X):
    bonus, calls, rare = [0.0], [], X.c[77]
    model = lambda x: calls.append(1) or x.a + bonus[0] * (x.c == rare)
    return model, lambda: bonus.insert(0, 1.0)


def global_setting(X):
    model = lambda x: x.a * SETTINGS["weight"]
    return model, lambda: SETTINGS.update(weight=SETTINGS["weight"] + 1e-7)


CHANGES = [
    refitted_tree,
    refitted_search,
    booster_trained_on,
    best_iteration,
    lightgbm_leaf,
    catboost_bias,
    warm_start,
    partial_fit,
    tiny_coefficient,
    tiny_coefficient_behind_a_method,
    leaf_of_one_row,
    new_step,
    replaced_step,
    nested_step,
    other_parameter,
    other_columns,
    other_threshold,
    closure_on_one_row,
    closure_that_counts_its_calls,
    global_setting,
]


@pytest.mark.parametrize(
    ("build", "used_before"),
    [(build, used) for build in CHANGES for used in (True, False)] + [(one_more_small_round, True)],
)
def test_a_changed_model_is_refused_every_time(rng, build, used_before):
    X = normal(rng, 600, "abc")
    X.iloc[0] = [3, 3, 0]
    row, (model, change) = X[(X.a > 0.7) & (X.b < -0.7)][:1], build(X)
    explainer = rs.Explainer(model, X)
    if used_before:
        explainer(row, X.index < 20)
    change()
    for budget in (None, None, 1000):
        with pytest.raises(rs.ModelError, match="no longer"):
            explainer(row, budget=budget)


def test_a_leaf_that_only_hybrids_reach(rng):
    X = normal(rng, 3000, "abc")
    model = DecisionTreeRegressor().fit(X, X.a * X.b)
    explainer = rs.Explainer(model, X[:3])
    explainer(X[:1])
    np.add.at(model.tree_.value, model.apply(X[-1:]), 1.0)
    with pytest.raises(rs.ModelError):
        explainer(X[:1])


@pytest.mark.parametrize("edit", ["leaf", "threshold"])
def test_a_lightgbm_edit_that_no_row_of_the_data_meets(rng, edit):
    X = normal(rng, 600, "abc")
    booster = lightgbm.train({"verbose": -1}, lightgbm.Dataset(X, X.a * X.b), 3)
    explainer = rs.Explainer(booster, X[:2])
    explainer(X[:1])
    if edit == "leaf":
        reached = booster.predict(X[:2], pred_leaf=True)[:, 0]
        leaf = min({0, 1, 2} - set(reached))
        booster.set_leaf_output(0, leaf, booster.get_leaf_output(0, leaf) + 1e-6)
    else:
        text = booster.model_to_string()
        before, _, after = text.partition("\nthreshold=")
        threshold, _, rest = after.partition(" ")
        moved = f"{float(threshold) + 1e-6:.9f}".ljust(len(threshold), "0")
        booster.model_from_string(f"{before}\nthreshold={moved} {rest}")
    with pytest.raises(rs.ModelError, match="no longer"):
        explainer(X[:1])


def test_a_change_that_no_state_shows(rng, tmp_path):
    X, path = normal(rng, 300, "abc"), tmp_path / "weight"
    path.write_text("1")
    explainer = rs.Explainer(lambda x: x.a + float(path.read_text()) * (x.b > 1), X)
    explainer(X[:1])
    path.write_text("2")
    for budget in (None, 100, 100):
        with pytest.raises(rs.ModelError):
            explainer(X[:1], budget=budget)


def test_every_entry_refuses_a_changed_model(rng):
    X = normal(rng, 200, "abc")
    model, change = leaf_of_one_row(X)
    explainer, row = rs.Explainer(model, X), X[X.a < 0][:1]
    decision = one_action(rs.prediction > 0, rs.Change("a", "up"))
    candidates, twin = {"high": rs.Subspace(rs.prediction > 0)}, explainer.seeded(3)
    entries = [
        partial(explainer.rank, row, candidates, decision),
        partial(explainer.advise, row, candidates, decision),
        partial(explainer.suggest, row, decision),
        partial(explainer.select, rs.prediction > 0),
        partial(explainer.compare_samplers, samplers=["gaussian"]),
        partial(twin, row),
        lambda: pickle.loads(pickle.dumps(explainer))(row),
        lambda: start(explainer).close(),
    ]
    explainer(row)
    change()
    for entry in entries:
        with pytest.raises(rs.ModelError):
            entry()


def test_an_open_workbench_shows_the_refusal_and_no_remembered_answer(rng):
    X = normal(rng, 200, "abc")
    model, change = tiny_coefficient(X)
    session = start(rs.Explainer(model, X))
    session.refresh()
    assert isinstance(session.settled().explanations["classical"], rs.Explanation)
    change()
    session.handle(commands.Look(do="look", candidate="classical"), session.active)
    answer = session.settled()
    session.close()
    assert isinstance(answer.explanations["classical"], rs.ModelError)
    assert isinstance(answer.ranking, rs.ModelError)


def test_a_change_that_leaves_predictions_alone_does_no_harm(rng):
    X = normal(rng, 300, "abc")
    forest = RandomForestRegressor(8, random_state=0).fit(X, X.a)
    booster = xgboost.XGBRegressor(n_estimators=5, n_jobs=1).fit(X, X.a)
    results = sm.OLS(X.a + rng.normal(size=300), X).fit()
    for model, change in (
        (forest, lambda: forest.set_params(n_jobs=2).fit(X, X.a)),
        (booster, lambda: booster.set_params(n_jobs=2)),
        (results, results.summary),
    ):
        explainer = rs.Explainer(model, X)
        before = explainer(X[:1]).values
        change()
        for each in (explainer, pickle.loads(pickle.dumps(explainer))):
            assert np.allclose(each(X[:1]).values, before)


def test_a_model_that_is_put_back_is_explained_again(rng):
    X = normal(rng, 300, "abc")
    model = KNeighborsRegressor().fit(X, X.a)
    explainer = rs.Explainer(model, X)
    before = explainer(X[:1]).values
    model.set_params(n_neighbors=2)
    with pytest.raises(rs.ModelError):
        explainer(X[:1])
    model.set_params(n_neighbors=5)
    assert np.array_equal(explainer(X[:1]).values, before)


def test_a_model_that_is_random_on_some_rows_is_refused(rng):
    X = normal(rng, 300, "abc")
    X.iloc[0] = [2, 0, 0]
    model = lambda x: x["a"] + (x["b"] > 0.5) * rng.integers(0, 2, len(x))
    with pytest.raises(rs.ModelError):
        rs.Explainer(model, X)(X[5:6], X[-60:])


UNREPEATABLE = {
    "one row": lambda x, coin: x.a + (x.c == 9) * coin,
    "hybrids": lambda x, coin: x.a + (x.a - x.b > 2) * coin,
    "the explained row's hybrids": lambda x, coin: x.a + ((x.a == 0.123) & (x.b > 1)) * coin,
    "small": lambda x, coin: 1000 + x.a + 0.01 * coin,
    "batch mean": lambda x, _: x.a - x.b.mean(),
    "batch maximum": lambda x, _: x.a / x.c.abs().max(),
    "neighbouring row": lambda x, _: x.a + x.b.shift(fill_value=0),
}


@pytest.mark.parametrize("name", UNREPEATABLE)
def test_a_model_that_does_not_repeat_itself_is_refused(rng, name):
    X = normal(rng, 5000, "abc").eval("b = a + b / 10")
    X.loc[4321, "c"] = 9
    model = lambda x: UNREPEATABLE[name](x, rng.integers(0, 2, len(x)))
    with pytest.raises(rs.ModelError, match="random, or looks at other rows"):
        rs.Explainer(model, X)({"a": 0.123, "b": 0.1, "c": 0.0})


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("scale", ["raw", "logit"])
def test_float32_rounding_is_not_randomness(rng, scale):
    X = normal(rng, 500, "abcd").astype(np.float32)
    network = MLPRegressor(hidden_layer_sizes=(200, 200), max_iter=5, random_state=0).fit(
        X, X.a * 3
    )
    explainer = rs.Explainer(lambda x: 1 / (1 + np.exp(-network.predict(x))), X, scale=scale)
    for row in range(10):
        assert explainer(X[row : row + 1], X[:5]).method.startswith("exact")


def test_a_slow_model_is_asked_about_few_rows(rng, monkeypatch):
    X, calls = normal(rng, 5000, "abc"), []
    monkeypatch.setattr(time, "perf_counter", lambda: float(sum(calls)))  # A second for each row.
    rs.Explainer(lambda x: calls.append(len(x)) or x.a, X)
    assert sum(calls) < 100
