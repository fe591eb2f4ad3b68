"""Scorecard points, against the closed form, brute force and exhaustive search."""

import pickle
import re
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from lightgbm import LGBMClassifier
from oracles import assert_adds_up, assert_close, marginal
from scipy.special import expit, logit
from seats import Person, shown
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

import rshap_widget as rs
from rshap_widget import prediction

RISING, FALLING = rs.Points(600, 50, 20), rs.Points(400, 50, -20)
OUTCOMES = ("approved", "declined")
rng = np.random.default_rng(0)
X = pd.DataFrame(rng.integers(0, 7, (400, 4)), columns=["income", "savings", "debt", "age"])


def chance(x):
    return expit(0.3 * x["income"] + 0.05 * x["savings"] * x["age"] - 0.4 * x["debt"])


Y = (rng.random(len(X)) < chance(X)).astype(int)
FAMILIES = {
    "xgboost": lambda: XGBClassifier(n_estimators=15, max_depth=3).fit(X, Y),
    "lightgbm": lambda: LGBMClassifier(n_estimators=25, num_leaves=6, verbose=-1).fit(X, Y),
    "pipeline": lambda: make_pipeline(StandardScaler(), LogisticRegression()).fit(X, Y),
    "statsmodels": lambda: sm.Logit(Y, X).fit(disp=0),
    "forest": lambda: RandomForestClassifier(10, min_samples_leaf=20, random_state=0).fit(X, Y),
    "calibrated": lambda: CalibratedClassifierCV(SVC(), ensemble=False).fit(X, Y),
    "function": lambda: chance,
}
WITH_PROOFS = ["xgboost", "lightgbm", "pipeline", "statsmodels", "forest"]


@cache
def fitted(family):
    return FAMILIES[family]()


def points_of(model, scale, rows, target=1):
    rows = pd.DataFrame(rows, columns=X.columns)
    if hasattr(model, "predict_proba"):
        probability = model.predict_proba(rows)[:, target].astype(float)
    else:
        of_second = np.asarray(getattr(model, "predict", model)(rows))
        probability = of_second if target else 1 - of_second
    return scale.score + scale.doubling * np.log2(probability / (1 - probability) / scale.odds)


def scorecard(family="xgboost", cut_off=520, **options):
    goal = prediction >= cut_off
    return rs.Explainer(fitted(family), X, scale=RISING, goal=goal, outcomes=OUTCOMES, **options)


@pytest.mark.parametrize("scale", [RISING, FALLING])
@pytest.mark.parametrize("family", FAMILIES)
def test_values_match_brute_force_on_the_route_of_log_odds(family, scale):
    model, rows, reference = fitted(family), X[:3], X[100:130]
    found = rs.Explainer(model, X, scale=scale)(rows, reference)
    expected = marginal(lambda x: points_of(model, scale, x), rows, reference)
    assert_close(found.values, expected)
    assert found.predictions == pytest.approx(points_of(model, scale, rows), abs=1e-3)
    assert_adds_up(found)
    assert found.method == rs.Explainer(model, X, scale="logit")(rows, reference).method
    assert found.method.startswith("exact")


@pytest.mark.parametrize("family", ["xgboost", "pipeline", "statsmodels", "forest"])
def test_the_first_class_counts_the_odds_of_good(family):
    model = fitted(family)
    found = rs.Explainer(model, X, target=0, scale=RISING)(X[:2], X[:20])
    expected = marginal(lambda x: points_of(model, RISING, x, target=0), X[:2], X[:20])
    assert_close(found.values, expected)


def test_conditional_values_of_a_linear_model_stay_exact():
    function = rs.Conditional("gaussian")
    data = X + 0.5
    found, in_log_odds = (
        rs.Explainer(fitted("pipeline"), data, scale=scale)(data[:3], None, function)
        for scale in (FALLING, "logit")
    )
    assert found.method == in_log_odds.method
    assert not found.standard_errors.any()
    assert_close(found.values, -20 / np.log(2) * in_log_odds.values)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "model",
    [
        LogisticRegression(),
        XGBClassifier(n_estimators=5, max_depth=2),
        MLPClassifier(4, max_iter=30, random_state=0),
    ],
)
def test_one_class_of_three_has_its_true_odds(model):
    model.fit(X, Y + (X["age"] > 3))
    explainer = rs.Explainer(model, X, target=2, scale=FALLING)
    found = explainer(X[:2], X[:20])
    expected = marginal(lambda x: points_of(model, FALLING, x, target=2), X[:2], X[:20])
    assert_close(found.values, expected)
    assert "did not reproduce" not in found.method
    if not isinstance(model, MLPClassifier):
        cut_off = round(np.quantile(points_of(model, FALLING, X, target=2), 0.2)) + 0.31
        check_plans(explainer, [model], FALLING, cut_off, above=False, target=2)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ((600, 0, 20), "odds"),
        ((600, -1, 20), "odds"),
        ((600, 50, 0), "doubling"),
        (("600", 50, 20), "score"),
        ((600, None, 20), "odds"),
        ((600, True, 20), "odds"),
        ((600, 50, np.nan), "doubling"),
        ((np.inf, 50, 20), "score"),
    ],
)
def test_a_bad_scale_is_refused_by_name(arguments, named):
    with pytest.raises(rs.InputError, match=f"^{named} "):
        rs.Points(*arguments)


@pytest.mark.parametrize("scale", ["points", rs.Points, (600, 50, 20)])
def test_other_ways_to_ask_for_points_are_shown_the_right_one(scale):
    with pytest.raises(rs.InputError, match=re.escape("Points(score, odds, doubling)")):
        rs.Explainer(chance, X, scale=scale)


def test_a_model_with_no_odds_is_refused():
    with pytest.raises(rs.ModelError, match="exactly 0 or 1"):
        rs.Explainer(DecisionTreeClassifier().fit(X, Y), X, scale=RISING)(X[:1])
    with pytest.raises(rs.ModelError, match="no probabilities"):
        rs.Explainer(LinearRegression().fit(X, Y), X, scale=RISING)


def test_the_guards_see_as_much_as_in_log_odds():
    noise = np.random.default_rng(0)
    with pytest.raises(rs.ModelError, match="random"):
        rs.Explainer(lambda x: chance(x) * noise.uniform(0.99, 1, len(x)), X, scale=RISING)
    model = XGBClassifier(n_estimators=5).fit(X, Y)
    explainer = rs.Explainer(model, X, scale=RISING)
    before = explainer(X[:1]).values
    model.set_params(n_jobs=2)
    assert (explainer(X[:1]).values == before).all()
    model.fit(X[:300], Y[:300])
    with pytest.raises(rs.ModelError, match="no longer"):
        explainer(X[:1])


def test_conditions_are_in_points():
    scores = points_of(fitted("pipeline"), RISING, X)
    explainer = scorecard("pipeline")
    assert list(explainer.select(prediction >= 520).index) == list(X.index[scores >= 520])
    nearest = explainer.select(rs.Subspace.just_passing(520, n=10)).index
    assert np.sort(scores[nearest]) == pytest.approx(np.sort(scores[scores >= 520])[:10])


@pytest.mark.parametrize(
    "asked",
    [
        lambda: scorecard(cut_off=0.8),
        lambda: scorecard().select(prediction >= 0.8),
        lambda: scorecard()(X[:1], prediction.between(0.8, 1)),
        lambda: scorecard()(X[:1], rs.Subspace.just_passing(0.8)),
        lambda: scorecard().plan(X[:1], ["debt"], prediction >= 0.8),
    ],
)
def test_a_probability_typed_by_habit_is_refused_with_its_points(asked):
    # Odds of 4 to 1 are 600 + 20 * log2(4 / 50) points.
    with pytest.raises(rs.InputError, match=r"0\.8 looks like a probability.* 527\.12 points"):
        asked()


def test_a_small_bound_stands_where_points_are_small():
    scale = rs.Points(0, 1, 1)
    chosen = rs.Explainer(chance, X, scale=scale).select(prediction >= 0.5)
    assert len(chosen) == (points_of(chance, scale, X) >= 0.5).sum()


def check_plans(explainer, models, scale, cut_off, *, above, target=1):
    """Against every pair of values of two features, which cost 1 and 1.7 for a unit."""
    changes = [rs.Change("income", cost=1), rs.Change("debt", cost=1.7)]
    goal = prediction >= cut_off if above else prediction <= cut_off
    rows = X[:25]
    plans = explainer.plan(rows, changes, goal, also=models[1:])
    pairs = np.array(list(product(range(7), repeat=2)))
    for position, row in enumerate(rows.to_numpy()):
        tried = np.tile(row, (len(pairs), 1))
        tried[:, [0, 2]] = pairs
        scores = np.array([points_of(model, scale, tried, target) for model in models])
        works = (scores >= cut_off if above else scores <= cut_off).all(axis=0)
        costs = np.abs(pairs - row[[0, 2]]) @ [1, 1.7]
        cheapest = costs[works].min(initial=np.inf)
        assert np.asarray(plans.costs)[position] == pytest.approx(cheapest)
        status = {0: "met", np.inf: "impossible"}.get(cheapest, "optimal")
        assert list(plans.status)[position] == status
    position = list(plans.status).index("optimal")
    reached = points_of(models[0], scale, plans.applied(), target)[position]
    assert plans[position][0].prediction == pytest.approx(reached, abs=1e-3)


@pytest.mark.parametrize("above", [True, False])
@pytest.mark.parametrize("scale", [RISING, FALLING])
@pytest.mark.parametrize("family", WITH_PROOFS)
def test_plans_are_proved_as_an_exhaustive_search_finds_them(family, scale, above):
    model = fitted(family)
    cut_off = round(np.quantile(points_of(model, scale, X), 0.93 if above else 0.07)) + 0.31
    check_plans(rs.Explainer(model, X, scale=scale), [model], scale, cut_off, above=above)


def test_plans_hold_in_points_under_further_models():
    models = [fitted(family) for family in ("xgboost", "pipeline", "forest")]
    check_plans(rs.Explainer(models[0], X, scale=FALLING), models, FALLING, 490.3, above=False)


def test_a_function_gets_plans_that_reach_the_points():
    plans = scorecard("function", 510).plan(X[:10], ["income", "debt"])
    assert (points_of(chance, RISING, plans.applied()) >= 510).all()


def test_a_row_at_the_stated_odds_is_on_the_cut_off():
    for odds in range(2, 200):
        data = pd.DataFrame({"odds": [odds / 2, odds, odds * 2]})
        explainer = rs.Explainer(
            lambda x: x["odds"] / (x["odds"] + 1), data, scale=rs.Points(600, odds, 20)
        )
        assert list(explainer.select(prediction >= 600).index) == [1, 2]
        assert list(explainer.select(prediction <= 600).index) == [0, 1]


def test_a_linear_plan_may_land_right_on_the_cut_off():
    data = pd.DataFrame({"years": range(8)})
    model = LogisticRegression().fit(data, [0, 1] * 4)
    model.coef_[:] = np.log(2)
    model.intercept_[:] = np.log(50 / 8)
    for goal, sentence in [(prediction >= 620, "to 4 or"), (prediction > 620, "to 5 or")]:
        explainer = rs.Explainer(model, data, scale=RISING, goal=goal, outcomes=OUTCOMES)
        plans = explainer.plan(data[:1], ["years"])
        assert list(plans.status) == ["optimal"]
        assert sentence in plans.summary()
    assert "is 620 points (declined)" in explainer(data.loc[4]).summary()


@pytest.mark.parametrize(
    ("score", "cut_off", "printed"),
    [
        (623.4, 620, "approved (623 points)"),
        (620, 620, "approved (620 points)"),
        (619.6, 620, "declined (619.6 points)"),
        (619.996, 620, "declined (619.996 points)"),
        (620.3, 620.2, "approved (620.3 points)"),
        (587.5001, 620, "declined (588 points)"),
    ],
)
def test_a_printed_score_is_on_the_side_that_it_is_judged_on(score, cut_off, printed):
    data = pd.DataFrame({"score": [score, 500, 700], "other": [0, 1, 2]})
    explainer = rs.Explainer(
        lambda x: expit(np.log(50) + (x["score"] - 600) / 20 * np.log(2)),
        data,
        scale=RISING,
        goal=prediction >= cut_off,
        outcomes=OUTCOMES,
    )
    assert printed in explainer.plan(data[:1], ["other"]).summary()
    outcome, figure = printed.removesuffix(")").split(" (")
    assert f"is {figure} ({outcome})" in explainer(data[:1]).summary()


def test_falling_points_give_the_same_adverse_reasons():
    row = X.loc[[points_of(fitted("pipeline"), RISING, X).argmin()]]
    rising = scorecard("pipeline")(row).reasons()
    explainer = rs.Explainer(fitted("pipeline"), X, scale=FALLING, goal=prediction <= 480)
    falling = explainer(row).reasons()
    assert list(falling["feature"]) == list(rising["feature"])
    assert (rising["value"] < 0).all()
    assert list(falling["value"]) == pytest.approx(list(-rising["value"]))


def declined(family="xgboost"):
    return X[points_of(fitted(family), RISING, X) < 490][:3]


def decision():
    utility = pd.DataFrame({"approved": [4], "declined": [-1]}, index=["act"])
    return rs.Decision(utility, rs.Recourse(prediction >= 520, {"act": ["income", "debt"]}))


def test_results_say_points():
    explainer = scorecard()
    explanation = explainer(declined()[:1], prediction >= 520)
    assert explainer.scale == explanation.scale == RISING
    assert "scale=Points(score=600, odds=50, doubling=20)" in repr(explainer)
    assert "prediction ≥ 520 points" in repr(explanation)
    assert explanation.plot().get_xlabel() == "points"
    assert explainer.plan(declined()[:1], ["income", "debt"]).plot().get_xlabel() == "points"
    again = pickle.loads(pickle.dumps(explainer))(declined()[:1], prediction >= 520)
    assert again.summary() == pickle.loads(pickle.dumps(explanation)).summary()
    handed = explanation.to_shap()
    total = handed.base_values + handed.values.sum()
    assert total == pytest.approx(points_of(fitted("xgboost"), RISING, declined()[:1]), abs=1e-3)

    advice = explainer.advise(declined(), {"approved": prediction >= 520}, decision())
    expected = points_of(fitted("xgboost"), RISING, declined())
    assert advice["prediction"].to_numpy() == pytest.approx(expected, abs=1e-3)
    assert (advice["plan_prediction"] >= 520).all()
    assert advice["plan"].str.contains(r": approved \(5\d\d(?:\.\d+)? points\)\.$").all()


def test_a_review_stores_the_scale_and_verifies_it(tmp_path):
    explainer = scorecard()
    ranking = explainer.rank(declined()[:1], {"approved": prediction >= 520}, decision())
    plans = explainer.plan(declined()[:1], ["income", "debt"])
    rs.Review(ranking, plans=plans).sign("Ada").save(tmp_path / "case.rshap")
    loaded = rs.Review.load(tmp_path / "case.rshap")
    assert loaded.verify(scorecard())
    assert loaded.ranking.best.explanation.scale == RISING
    assert loaded.ranking.summary() == ranking.summary()
    assert "600 points at odds of 50 to 1, and 20 more for twice the odds" in loaded.to_html()
    own = round(points_of(fitted("xgboost"), RISING, declined()[:1]).item())
    assert f"a score of {own} points" in loaded.to_html()
    assert f"This case is {520 - own} points below that cut-off" in loaded.to_html()
    applied = loaded.apply(explainer, declined())
    expected = points_of(fitted("xgboost"), RISING, declined())
    assert applied["prediction"].to_numpy() == pytest.approx(expected, abs=1e-3)

    for scale in (rs.Points(600, 50, 40), "logit"):
        other = rs.Explainer(fitted("xgboost"), X, scale=scale)
        assert f"its scale is {scale!r}, and was {RISING!r}" in str(loaded.verify(other))
        with pytest.raises(rs.InputError, match="about the scale"):
            loaded.apply(other, declined())


@pytest.mark.parametrize("threshold", [0.5, 0.7])
@pytest.mark.parametrize("scale", [RISING, FALLING])
def test_a_workbench_opens_where_the_model_turns_and_its_script_runs(scale, threshold):
    model = FixedThresholdClassifier(LogisticRegression(), threshold=threshold).fit(X, Y)
    explainer = rs.Explainer(model, X, scale=scale)
    workbench = rs.Workbench(explainer)
    assert "points" in str(shown(workbench))
    names = {"explainer": explainer}
    exec(workbench.to_code(), names)
    reference = names["explanation"].reference
    chosen = X.index.isin(explainer.select(reference).index)
    assert (chosen == (model.predict(X) == int(scale == RISING))).all()
    turn = scale.score + scale.doubling * (logit(threshold) - np.log(50)) / np.log(2)
    assert reference.conditions[0].value == pytest.approx(turn, abs=0.5)
    assert len(str(reference.conditions[0].value)) <= len("487.123")
    workbench.close()


def test_just_passing_starts_at_a_cut_off_in_points_when_it_is_switched_on():
    workbench = rs.Workbench(scorecard(), declined()[:1], {"young": rs.col("age") < 4})
    edit = {"do": "change_sampling", "cutoff": "0.5"}  # What the check box sends.
    Person(workbench, "Ada").do("edit_subspace", target="candidate", name="young", edit=edit)
    workbench.wait()
    assert "just_passing(520.0," in workbench.to_code()
    workbench.close()
