"""Each library's options, against brute force on the model's own predictions."""

import catboost
import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from oracles import assert_close, marginal, marginal_worth, normal_table, shapley
from scipy.special import logit
from sklearn import (
    calibration,
    compose,
    decomposition,
    ensemble,
    feature_selection,
    impute,
    kernel_ridge,
    linear_model,
    neighbors,
    neural_network,
    preprocessing,
    svm,
)
from sklearn.pipeline import make_pipeline, make_union

import rshap_widget as rs

X = normal_table(400, 4, correlation=0.3).round(1)
X.loc[::7, "x3"] = 0.0
Y = X["x0"] * X["x1"] + X["x2"] - 2 * (X["x3"] == 0)
GAPS = X.mask(np.random.default_rng(1).random(X.shape) < 0.15)
YES, THREE, COUNTS = (Y > 0).astype(int), np.digitize(Y, [-1, 0.5]), np.exp(Y.clip(-2, 2))
XGB = {"n_estimators": 12, "max_depth": 3, "n_jobs": 1}
LGB = {**XGB, "verbose": -1}
CAT = {
    "iterations": 12,
    "depth": 3,
    "verbose": False,
    "allow_writing_files": False,
    "thread_count": 1,
}


def check(model, data, predict, *, fast=True, **options):
    rows, reference = data[-14:], data[:30]
    explainer = rs.Explainer(model, data, **options)
    expected = marginal(predict, rows, reference)
    for count in (2, 14):
        result = explainer(rows[:count], reference)
        assert_close(result.values, expected[:count], 2e-5)
        assert ("enumeration" not in result.method) == fast, result.method


REGRESSORS = {
    "extra trees": (ensemble.ExtraTreesRegressor(5), X, Y),
    "boosting": (ensemble.GradientBoostingRegressor(n_estimators=10, loss="huber"), X, Y),
    "histogram gaps": (ensemble.HistGradientBoostingRegressor(max_iter=10), GAPS, Y),
    "histogram poisson": (
        ensemble.HistGradientBoostingRegressor(max_iter=10, loss="poisson"),
        X,
        COUNTS,
    ),
    "xgboost dart": (xgboost.XGBRegressor(booster="dart", rate_drop=0.3, **XGB), GAPS, Y),
    "xgboost forest": (xgboost.XGBRFRegressor(**XGB), X, Y),
    "xgboost zero is missing": (xgboost.XGBRegressor(missing=0.0, **XGB), X, Y),
    "xgboost tweedie": (xgboost.XGBRegressor(objective="reg:tweedie", **XGB), X, COUNTS),
    "xgboost logistic": (xgboost.XGBRegressor(objective="reg:logistic", **XGB), X, YES),
    "lightgbm zero is missing": (lightgbm.LGBMRegressor(zero_as_missing=True, **LGB), GAPS, Y),
    "lightgbm no missing": (lightgbm.LGBMRegressor(use_missing=False, **LGB), GAPS, Y),
    "lightgbm forest": (
        lightgbm.LGBMRegressor(boosting_type="rf", subsample=0.6, subsample_freq=1, **LGB),
        X,
        Y,
    ),
    "lightgbm root": (lightgbm.LGBMRegressor(reg_sqrt=True, **LGB), X, Y),
    "lightgbm gamma": (lightgbm.LGBMRegressor(objective="gamma", **LGB), X, COUNTS),
    "catboost depthwise": (
        catboost.CatBoostRegressor(grow_policy="Depthwise", nan_mode="Max", **CAT),
        GAPS,
        Y,
    ),
    "catboost poisson": (catboost.CatBoostRegressor(loss_function="Poisson", **CAT), X, COUNTS),
    "poisson": (linear_model.PoissonRegressor(), X, COUNTS),
    "lasso": (linear_model.Lasso(0.3), X, Y),
    "svr": (svm.SVR(), X, Y),
    "linear svr": (svm.SVR(kernel="linear"), X, Y),
    "kernel ridge": (kernel_ridge.KernelRidge(kernel="rbf"), X, Y),
    "splines": (make_pipeline(preprocessing.SplineTransformer(), linear_model.Ridge()), X, Y),
    "bins": (
        make_pipeline(preprocessing.KBinsDiscretizer(3, strategy="uniform"), linear_model.Ridge()),
        X,
        Y,
    ),
    "imputed with flags": (
        make_pipeline(
            impute.SimpleImputer(add_indicator=True), preprocessing.RobustScaler(), svm.SVR()
        ),
        GAPS,
        Y,
    ),
    "selected": (
        make_pipeline(
            feature_selection.SelectKBest(feature_selection.f_regression, k=3),
            xgboost.XGBRegressor(**XGB),
        ),
        X,
        Y,
    ),
    "union": (
        make_pipeline(
            make_union(preprocessing.Binarizer(), preprocessing.MinMaxScaler()),
            linear_model.Ridge(),
        ),
        X,
        Y,
    ),
}
UNREADABLE = {
    "lightgbm linear leaves": lightgbm.LGBMRegressor(linear_tree=True, **LGB),
    "xgboost linear": xgboost.XGBRegressor(booster="gblinear", n_estimators=5, n_jobs=1),
    "boosting from a line": ensemble.GradientBoostingRegressor(
        n_estimators=5, init=linear_model.Ridge()
    ),
    "principal components": make_pipeline(decomposition.PCA(3), ensemble.RandomForestRegressor(3)),
    "products": make_pipeline(preprocessing.PolynomialFeatures(), linear_model.Ridge()),
    "neighbours": neighbors.KNeighborsRegressor(weights="distance", n_neighbors=400),
    "changed target": compose.TransformedTargetRegressor(
        linear_model.Ridge(), func=np.arcsinh, inverse_func=np.sinh
    ),
}
CLASSIFIERS = {
    "logistic": linear_model.LogisticRegression(),
    "boosting": ensemble.GradientBoostingClassifier(n_estimators=8),
    "histogram": ensemble.HistGradientBoostingClassifier(max_iter=8),
    "xgboost": xgboost.XGBClassifier(**XGB),
    "lightgbm": lightgbm.LGBMClassifier(**LGB),
    "catboost": catboost.CatBoostClassifier(**CAT),
}


@pytest.mark.parametrize("name", REGRESSORS)
def test_regressors(name):
    model, data, target = REGRESSORS[name]
    check(model.fit(data, target), data, model.predict)


@pytest.mark.parametrize("name", UNREADABLE)
def test_unreadable_models_take_the_general_route(name):
    model = UNREADABLE[name].fit(X, Y)
    check(model, X, model.predict, fast=False)


@pytest.mark.parametrize("name", CLASSIFIERS)
@pytest.mark.parametrize("target", [0, 1])
def test_two_classes_on_each_scale(name, target):
    from sklearn.base import clone

    model = clone(CLASSIFIERS[name]).fit(X, YES)
    chance = lambda x: model.predict_proba(x)[:, target].astype(float)
    check(model, X, chance, target=target)
    check(model, X, lambda x: logit(chance(x)), target=target, scale="logit")
    check(model, X, lambda x: logit(chance(x)), target=target, scale="raw")


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_three_classes(name):
    from sklearn.base import clone

    model = clone(CLASSIFIERS[name]).fit(X, THREE)
    check(model, X, lambda x: model.predict_proba(x)[:, 1], target=1)
    first, last = (
        rs.Explainer(model, X, target=k, scale="logit")(X[:3], X[:30]).values for k in (0, 2)
    )
    log_ratio = lambda x: np.log(model.predict_proba(x).astype(float)) @ [1, 0, -1]
    assert_close(first - last, marginal(log_ratio, X[:3], X[:30]))


@pytest.mark.parametrize(
    ("model", "fast"),
    [
        (ensemble.GradientBoostingClassifier(n_estimators=8, loss="exponential"), True),
        (lightgbm.LGBMClassifier(sigmoid=0.4, **LGB), True),
        (lightgbm.LGBMClassifier(boosting_type="rf", subsample=0.6, subsample_freq=1, **LGB), True),
        (ensemble.RandomForestClassifier(6, min_samples_leaf=60, random_state=0), True),
        (
            calibration.CalibratedClassifierCV(
                make_pipeline(preprocessing.StandardScaler(), svm.SVC()), ensemble=False
            ),
            True,
        ),
        (calibration.CalibratedClassifierCV(svm.SVC(), cv=2), False),
        (
            neural_network.MLPClassifier(
                (6,), solver="lbfgs", alpha=3, max_iter=2000, random_state=0
            ),
            False,
        ),
    ],
)
def test_probability_and_log_odds(model, fast):
    model.fit(X, YES)
    check(model, X, lambda x: model.predict_proba(x)[:, 1], fast=fast)
    check(model, X, lambda x: logit(model.predict_proba(x)[:, 1]), fast=fast, scale="logit")


def test_native_boosters_that_classify():
    booster = xgboost.train(
        {"objective": "binary:logistic", "nthread": 1}, xgboost.DMatrix(X, YES), 6
    )
    check(booster, X, booster.inplace_predict)
    check(booster, X, lambda x: booster.inplace_predict(x, predict_type="margin"), scale="logit")
    light = lightgbm.train(
        {"objective": "multiclass", "num_class": 3, "verbose": -1}, lightgbm.Dataset(X, THREE), 5
    )
    check(light, X, lambda x: light.predict(x)[:, 2], target=2)


@pytest.mark.parametrize(
    "make",
    [
        lambda: xgboost.XGBRegressor(enable_categorical=True, **XGB),
        lambda: lightgbm.LGBMRegressor(**LGB),
    ],
)
def test_categories_are_matched_by_value_not_by_code(make):
    data = X.assign(x3=pd.Categorical(np.resize(list("abcde"), len(X))))
    model = make().fit(data, Y + 3 * data["x3"].isin(["b", "e"]))
    recoded = data.assign(x3=data["x3"].cat.reorder_categories(list("edbca")))
    check(model, recoded, model.predict)


def test_lightgbm_rounds_an_integer_array_to_float32():
    data = 1_700_000_000 + np.random.default_rng(0).integers(0, 3000, (400, 3))
    model = lightgbm.LGBMRegressor(**LGB).fit(data.astype(float), data[:, 0] - data[:, 1])
    booster, frame = model.booster_, pd.DataFrame(data)
    result = rs.Explainer(booster, data)(data[:3], data[:30])
    assert_close(
        result.values, marginal(lambda x: booster.predict(x.to_numpy()), frame[:3], frame[:30])
    )
    assert result.method == "exact (trees)"


def test_one_hot_columns_are_one_player_and_a_new_category_reaches_the_model():
    data = X.assign(x3=np.resize(list("abcde"), len(X)))
    encode = compose.make_column_transformer(
        (preprocessing.OneHotEncoder(handle_unknown="ignore"), ["x3"]),
        remainder=preprocessing.StandardScaler(),
    )
    model = make_pipeline(encode, ensemble.RandomForestRegressor(4)).fit(
        data, Y * data["x3"].isin(["b", "e"])
    )
    rows = data[:3].assign(x3=["new", "a", "b"], x0=[0.123, 7.0, -0.77])
    result = rs.Explainer(model, data)(rows, data[:30])
    assert_close(result.values, marginal(model.predict, rows, data[:30]))
    assert result.method == "exact (trees)"
    assert "'new'" in result.notes[0]


@pytest.mark.parametrize(
    "model",
    [
        ensemble.RandomForestRegressor(4),
        svm.SVR(),
        linear_model.PoissonRegressor(),
        UNREADABLE["products"],
    ],
)
@pytest.mark.parametrize("count", [1, 15])
def test_groups(model, count):
    model.fit(X, COUNTS)
    result = rs.Explainer(model, X, groups={"pair": ["x3", "x1"]})(X[:count], X[50:80])
    worth = marginal_worth(model.predict, X.iloc[0], X[50:80], [["x0"], ["x1", "x3"], ["x2"]])
    assert result.feature_names == ["x0", "pair", "x2"]
    assert_close(result.values[0], shapley(worth, 3))


def test_a_wrong_reading_is_caught(monkeypatch):
    from rshap_widget.models.trees.ensemble import Rounding

    monkeypatch.setattr(Rounding, "__call__", lambda _self, values, _position: values)
    model = xgboost.XGBRegressor(**XGB).fit(X, Y)
    check(model, X, model.predict, fast=False)
    assert "did not reproduce" in rs.Explainer(model, X)(X[:1]).method


def test_a_subclass_that_overrides_predict_is_not_read():
    class Capped(ensemble.RandomForestRegressor):
        def predict(self, X):
            return np.minimum(super().predict(X), 1.0)

    model = Capped(3).fit(X, Y)
    check(model, X, model.predict, fast=False)


@pytest.mark.parametrize("columns", [14, 24, 45])
def test_deep_trees_on_wide_tables_agree_between_kernels(columns):
    """Few rows and many rows take different kernels; a path can outgrow the tally and the key."""
    data = (normal_table(1500, columns) > (0 if columns < 45 else 1.8)).astype(float)
    model = ensemble.RandomForestRegressor(2, random_state=0).fit(
        data, np.random.default_rng(0).normal(size=1500)
    )
    explainer = rs.Explainer(model, data)
    many = explainer(data[:40], data[100:400])
    assert_close(many.values[:3], explainer(data[:3], data[100:400]).values, 1e-10)
    sampled = rs.Explainer(model.predict, data)(
        data[:1], data[100:400], budget=100_000, tolerance=0
    )
    assert (np.abs(sampled.values - many.values[:1]) <= 5 * sampled.standard_errors + 1e-3).all()


@pytest.mark.parametrize(
    "model",
    [
        lightgbm.LGBMClassifier(objective="multiclass", num_class=2, **LGB),
        catboost.CatBoostClassifier(loss_function="MultiClass", **CAT),
    ],
)
def test_two_classes_under_a_softmax_are_explained_in_log_odds(model):
    model.fit(X, YES)
    check(model, X, lambda x: logit(model.predict_proba(x)[:, 1]), scale="logit")


def test_an_outlier_detector_is_explained_by_its_score():
    model = ensemble.IsolationForest(n_estimators=3, random_state=0).fit(X)
    check(model, X, model.decision_function, fast=False)
