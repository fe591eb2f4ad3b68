"""Each scale is what the model itself predicts."""

import catboost
import glum
import lightgbm
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as formulas
import xgboost
from fault_cases import normal
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as with_samplers
from oracles import assert_close, marginal
from scipy.special import expit, logit
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rshap_widget as rs
from rshap_widget.session.opening import other_side

_rng = np.random.default_rng(1)
DATA = normal(_rng, 300, "abc")
NOISY = DATA.a - DATA.b + _rng.logistic(size=300)
YES, THREE = (NOISY > 0).astype(int), pd.Series(np.digitize(NOISY, [-1, 1]) + 1, name="y")
COUNTS = pd.Series(_rng.poisson(np.exp(NOISY / 3)), name="y")
MIXED = DATA.assign(c=pd.Categorical(_rng.choice(list("xyz"), 300)))
LABELS = (DATA + _rng.normal(size=DATA.shape) > 0).astype(int).to_numpy()
XGB = {"n_estimators": 6, "max_depth": 2, "n_jobs": 1}
CAT = {"iterations": 6, "depth": 2, "verbose": 0, "allow_writing_files": False, "thread_count": 1}


def check(model, data, predict, route="exact", **options):
    """Values and predictions against brute force on a public prediction of the model."""
    public = lambda x: np.asarray(predict(x), dtype=float)
    explainer = rs.Explainer(model, data, **options)
    result = explainer(data[-2:], data[:15])
    assert_close(result.values, marginal(public, data[-2:], data[:15]), 2e-5)
    assert_close(result.predictions, public(data[-2:]), 2e-5)
    assert route in result.method
    return explainer.engine.dataset.model


def test_two_labels_are_not_two_classes(rng):
    X = normal(rng, 400, "ab")
    model = xgboost.XGBClassifier(n_estimators=10).fit(X, (X > 0).astype(int).to_numpy())
    result = rs.Explainer(model, X, target=1, scale="logit")(X[:3])
    assert np.allclose(result.predictions, model.predict(X[:3], output_margin=True)[:, 1], 1e-4)


def test_statsmodels_gets_its_columns_by_name(rng):
    X = sm.add_constant(normal(rng, 300, "ab"))
    model = sm.OLS(2 * X.a - 5 * X.b + rng.normal(size=300), X).fit()
    other = X[["const", "b", "a"]]
    values = rs.Explainer(model, other)(other[:1]).to_frame().iloc[0]
    assert np.allclose(values[list(X)], (X.iloc[0] - X.mean()) * model.params)


def test_a_statsmodels_logit_has_log_odds(rng):
    X = normal(rng, 300, "ab")
    y = (X.a - X.b + rng.logistic(size=300) > 0).astype(int)
    model = formulas.logit("y ~ a + b", X.assign(y=y)).fit(disp=0)
    values = rs.Explainer(model, X, scale="logit")(X[:1]).values[0]
    assert np.allclose(values, (X.iloc[0] - X.mean()) * model.params[list(X)])


MULTI_LABEL = {
    "xgboost": (xgboost.XGBClassifier(**XGB), "trees"),
    "catboost": (catboost.CatBoostClassifier(loss_function="MultiLogloss", **CAT), "trees"),
    "forest": (RandomForestClassifier(4, min_samples_leaf=30, random_state=0), "trees"),
    "network": (MLPClassifier((3,), solver="lbfgs", alpha=9, random_state=0, tol=1), "exact"),
    "one against the rest": (OneVsRestClassifier(LogisticRegression()), "exact"),
    "one model each": (MultiOutputClassifier(LogisticRegression()), "exact"),
    "chain": (ClassifierChain(LogisticRegression()), "exact"),
}


@pytest.mark.parametrize("name", MULTI_LABEL)
@pytest.mark.parametrize(("count", "target"), [(2, 0), (3, 2)])
def test_each_label_has_its_own_log_odds(name, count, target):
    model, route = MULTI_LABEL[name]
    model = clone(model).fit(DATA, LABELS[:, :count])

    def chance(x):
        found = model.predict_proba(x)
        return found[target][:, 1] if isinstance(found, list) else found[:, target]

    check(model, DATA, chance, route, target=target)
    bound = check(model, DATA, lambda x: logit(chance(x)), route, target=target, scale="logit")
    assert not bound.predictor.output.is_before_softmax
    with pytest.raises(rs.ModelError, match="several labels"):
        rs.Explainer(model, DATA)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.skipif(
    "multi_class" not in LogisticRegression().get_params(), reason="Gone in scikit-learn 1.8."
)
def test_logistic_regression_under_either_multi_class():
    two = LogisticRegression(multi_class="multinomial").fit(DATA, YES)
    check(two, DATA, lambda x: two.predict_proba(x)[:, 1], "linear")
    check(two, DATA, lambda x: logit(two.predict_proba(x)[:, 1]), "linear terms", scale="logit")
    three = LogisticRegression(multi_class="ovr").fit(DATA, THREE)
    bound = check(
        three, DATA, lambda x: logit(three.predict_proba(x)[:, 0]), target=1, scale="logit"
    )
    assert not bound.predictor.output.is_before_softmax


def test_log_odds_follow_a_subclass_that_changes_its_probabilities():
    class Clipped(xgboost.XGBClassifier):
        def predict_proba(self, X):
            return super().predict_proba(X).clip(0.3, 0.7)

    model = Clipped(**XGB).fit(DATA, YES)
    check(model, DATA, lambda x: logit(model.predict_proba(x)[:, 1]), scale="logit")


LINKS = sm.families.links
BINOMIAL = sm.families.Binomial
STATSMODELS = {
    "OLS": (sm.OLS, NOISY, {}, "linear terms"),
    "WLS": (sm.WLS, NOISY, {"weights": np.exp(DATA.c)}, "linear terms"),
    "GLS": (sm.GLS, NOISY, {}, "linear terms"),
    "RLM": (sm.RLM, NOISY, {}, "linear terms"),
    "Logit": (sm.Logit, YES, {}, "linear"),
    "Probit": (sm.Probit, YES, {}, "exact"),
    "Poisson": (sm.Poisson, COUNTS, {}, "linear"),
    "NegativeBinomial": (sm.NegativeBinomial, COUNTS, {}, "linear"),
    "GLM log": (sm.GLM, COUNTS, {"family": sm.families.Poisson()}, "linear"),
    "GLM logit": (sm.GLM, YES, {"family": BINOMIAL()}, "linear"),
    "GLM cloglog": (sm.GLM, YES, {"family": BINOMIAL(LINKS.CLogLog())}, "exact"),
    "GLM root": (sm.GLM, COUNTS + 1, {"family": sm.families.Poisson(LINKS.Sqrt())}, "exact"),
}


@pytest.mark.parametrize("name", STATSMODELS)
def test_statsmodels_by_arrays_and_by_formula(name):
    kind, y, options, route = STATSMODELS[name]
    full = sm.add_constant(DATA)
    arrays = kind(y, full, **options).fit()
    formula = kind.from_formula("y ~ a + np.tanh(b) + C(c)", MIXED.assign(y=y), **options).fit()
    by_name = lambda x: arrays.predict(x.assign(const=1.0)[list(full)])
    for model, data, predict in (
        (arrays, full[["c", "const", "b", "a"]], by_name),
        (arrays, DATA[["c", "a", "b"]], by_name),
        (formula, MIXED[["c", "b", "a"]], formula.predict),
    ):
        check(model, data, predict, route)
        if y is YES:
            check(model, data, lambda x, p=predict: logit(1 - p(x)), route, scale="logit", target=0)
    if y is YES:
        score = lambda x: formula.predict(x, which="linear")
        check(formula, MIXED, score, "linear terms", scale="raw")


@pytest.mark.parametrize(("kind", "y"), [(sm.OLS, NOISY), (sm.Logit, YES), (sm.GLM, NOISY)])
def test_statsmodels_regularized(kind, y):
    model = kind(y, sm.add_constant(DATA)).fit_regularized(alpha=0.05)
    check(model, DATA, lambda x: model.predict(sm.add_constant(x, has_constant="add")), "linear")


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("slim", [True, False])
def test_statsmodels_on_an_array_without_its_constant(named, slim):
    full = sm.add_constant(DATA if named else DATA.to_numpy(), prepend=False)
    model = sm.NegativeBinomial(COUNTS.to_numpy(), full).fit(disp=0)
    if slim:
        model.remove_data()
    result = rs.Explainer(model, DATA.to_numpy())(DATA.to_numpy()[:2])
    assert_close(result.predictions, np.asarray(model.predict(full[:2])))


def test_a_formula_with_an_interaction_and_on_polars():
    import polars

    model = formulas.ols("y ~ a * b + c", DATA.assign(y=NOISY)).fit()
    check(model, DATA, model.predict, "may mix columns")
    data = polars.DataFrame(DATA.to_dict("list"))
    assert_close(rs.Explainer(model, data)(data[:2]).predictions, model.predict(DATA[:2]))
    with pytest.raises(rs.ModelError, match="'b'"):
        rs.Explainer(model, DATA[["a", "c"]])


def test_a_multinomial_logit_goes_by_its_labels():
    full = sm.add_constant(DATA)
    words = THREE.map({1: "low", 2: "mid", 3: "high"})
    for model, target, column in (
        (sm.MNLogit(THREE, full).fit(disp=0), 2, 1),
        (sm.MNLogit(words, full).fit(disp=0), "mid", 2),
        (formulas.mnlogit("y ~ a + b + c", DATA.assign(y=THREE)).fit(disp=0), 3, 2),
    ):
        chance = lambda x, m=model, k=column: np.asarray(m.predict(x))[:, k]
        check(model, full, chance, "linear", target=target)
        score = lambda x, c=chance: np.log(c(x) / c(x, k=0))
        bound = check(model, full, score, "linear terms", target=target, scale="logit")
        assert bound.predictor.output.is_before_softmax


@pytest.mark.parametrize("name", ["exposure", "offset"])
@pytest.mark.parametrize("slim", [True, False])
def test_an_exposure_or_offset_is_refused_by_name(name, slim):
    given = {name: expit(DATA.c)}
    for regression in (
        sm.Poisson(COUNTS, DATA, **given),
        formulas.glm("y ~ a", DATA.assign(y=COUNTS), family=sm.families.Poisson(), **given),
    ):
        model = regression.fit()
        if slim:
            model.remove_data()
        with pytest.raises(rs.ModelError, match=f"fitted with an {name}"):
            rs.Explainer(model, DATA)


@pytest.mark.parametrize("classes", [None, ["no", "yes"]])
@pytest.mark.parametrize("shape", [(-1,), (-1, 1)])
def test_probabilities_in_one_column(classes, shape):
    class Scorecard:
        classes_ = classes

        def predict_proba(self, x):
            return expit(x.a * x.b).to_numpy().reshape(shape)

    first, second = classes or (0, 1)
    check(Scorecard(), DATA, lambda x: expit(x.a * x.b))
    check(Scorecard(), DATA, lambda x: expit(x.a * x.b), target=second)
    check(Scorecard(), DATA, lambda x: expit(-x.a * x.b), target=first)
    check(Scorecard(), DATA, lambda x: -x.a * x.b, target=first, scale="logit")


def test_glum():
    fit = lambda family, y, data=MIXED, **options: glum.GeneralizedLinearRegressor(
        family=family, alpha=0.01, **options
    ).fit(data, y)
    other = MIXED[["c", "b", "a"]]
    line, counts = fit("normal", NOISY, drop_first=True), fit("poisson", COUNTS)
    check(line, other, lambda x: line.predict(x[list(MIXED)]), "linear terms")
    check(counts, MIXED, counts.predict, "linear")
    chance = fit("binomial", YES)
    check(chance, MIXED, chance.predict, "linear")
    check(chance, MIXED, lambda x: logit(chance.predict(x)), "linear terms", scale="logit")
    arrays = fit("normal", NOISY, DATA.to_numpy())
    check(arrays, DATA, lambda x: arrays.predict(x.to_numpy()), "linear terms")
    formula = fit("poisson", COUNTS, formula="a * b + c")
    check(formula, MIXED, formula.predict)


def test_sums_of_catboost_models():
    def summed(kind, y, losses):
        members = [kind(loss_function=loss, **CAT).fit(DATA, y) for loss in losses]
        return catboost.sum_models(members, [0.3, 0.7])

    model = summed(catboost.CatBoostRegressor, NOISY, ["RMSE", "MAE"])
    check(model, DATA, model.predict, "exact (trees)")
    chance = lambda x: model.predict(x, prediction_type="Probability")[:, 1]
    model = summed(catboost.CatBoostClassifier, YES, ["Logloss"] * 2)
    check(model, DATA, chance, "trees")
    check(model, DATA, lambda x: logit(chance(x)), "exact (trees)", scale="logit")
    model = summed(catboost.CatBoostClassifier, THREE, ["MultiClass"] * 2)
    check(model, DATA, chance, "trees", target=2)


def test_custom_objectives():
    log_loss = lambda y, score: (expit(score) - y, expit(score) * expit(-score))
    for kind in (lightgbm.LGBMClassifier, lightgbm.LGBMRegressor):
        light = kind(objective=log_loss, verbose=-1, **XGB).fit(DATA, YES)
        bound = check(light, DATA, lambda x, m=light: m.predict(x, raw_score=True), "exact (trees)")
        assert bound.predictor.output.scale == "raw"
    check(light.booster_, DATA, light.booster_.predict, "exact (trees)")
    model = xgboost.XGBClassifier(objective=log_loss, **XGB).fit(DATA, YES)
    check(model, DATA, lambda x: model.predict_proba(x)[:, 1], "trees")
    check(model, DATA, lambda x: logit(model.predict_proba(x)[:, 1]), "trees", scale="logit")
    squares = xgboost.XGBRegressor(objective=lambda y, f: (f - y, np.ones(len(y))), **XGB)
    check(squares.fit(DATA, NOISY), DATA, squares.predict, "exact (trees)")


def test_samplers_are_skipped_and_the_tree_route_is_kept():
    model = with_samplers(SMOTE(), StandardScaler(), SMOTE(), RandomForestClassifier(4))
    model.fit(DATA, NOISY > 1)
    check(model, DATA, lambda x: model.predict_proba(x)[:, 1], "exact (trees)")


def catboost_with_a_threshold():
    model = catboost.CatBoostClassifier(**CAT).fit(DATA, YES)
    model.set_probability_threshold(0.48)
    return model


class Cautious(LogisticRegression):
    def predict(self, X):
        return (self.predict_proba(X)[:, 1] > 0.7).astype(int)


def fixed(estimator=None, **options):
    if estimator is None:
        estimator = make_pipeline(StandardScaler(), LogisticRegression())
    return lambda: FixedThresholdClassifier(estimator, **options).fit(DATA, YES)


def tuned(**options):
    return lambda: TunedThresholdClassifierCV(LogisticRegression(), cv=2, **options).fit(DATA, YES)


THRESHOLDS = {
    "fixed": (fixed(threshold=0.3), "linear", 0.3),
    "for the first class": (fixed(threshold=0.3, pos_label=0), "linear", 0.7),
    "on a score": (fixed(threshold=1, response_method="decision_function"), "linear", expit(1)),
    "on the first class's score": (
        fixed(threshold=1, pos_label=0, response_method="decision_function"),
        "linear",
        expit(-1),
    ),
    "with ties": (fixed(RandomForestClassifier(4, random_state=0), threshold=0.25), "trees", 0.25),
    "tuned": (tuned(scoring="f1"), "linear", None),
    "tuned on a score": (tuned(response_method="decision_function"), "linear", None),
    "catboost": (catboost_with_a_threshold, "trees", 0.48),
    "in its own predict": (lambda: Cautious().fit(DATA, YES), "exact", None),
}


@pytest.mark.parametrize("name", THRESHOLDS)
@pytest.mark.parametrize("target", [0, 1])
def test_the_boundary_is_where_the_model_turns(name, target):
    build, route, cut = THRESHOLDS[name]
    model = build()
    bound = check(model, DATA, lambda x: model.predict_proba(x)[:, target], route, target=target)
    if cut is not None:
        assert bound.boundary == pytest.approx(cut if target else 1 - cut)
    explainer = rs.Explainer(model, DATA, target=target)
    _, condition = other_side(explainer.engine.dataset, 0.0)
    assert explainer.select(condition).index.equals(DATA.index[model.predict(DATA) == target])


@pytest.mark.parametrize("with_constant", [False, True])
def test_statsmodels_results_that_lost_their_names_with_their_data(rng, with_constant):
    sm = pytest.importorskip("statsmodels.api")
    X = pd.DataFrame(rng.normal(size=(200, 2)), columns=["a", "b"])
    design = sm.add_constant(X) if with_constant else X
    model = sm.Logit(rng.random(200) < 0.5, design).fit(disp=0)
    model.remove_data()
    assert rs.Explainer(model, X)(X[:3]).predictions == pytest.approx(model.predict(design[:3]))
