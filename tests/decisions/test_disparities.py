"""Disparity tables, against fairlearn, pandas and closed forms."""

import pickle

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import MetricFrame, demographic_parity_ratio, selection_rate
from scipy import optimize, stats
from sklearn.linear_model import LinearRegression, LogisticRegression

import rshap_widget as rs
from rshap_widget import col, prediction
from rshap_widget.decide import rate_intervals

GOAL = prediction >= 3
SLOPES = pd.Series({"income": 1.0, "debt": -0.5, "sex": 0.25})
SEX = rs.Feature("Sex", values={0: "female", 1: "male"})


def score(X):
    return X["income"] - 0.5 * X["debt"] + 0.25 * X["sex"]


def people(n=900, seed=0):
    rng = np.random.default_rng(seed)
    sex = rng.integers(2, size=n)
    area = rng.choice(["east", "north", "south"], n)
    data = pd.DataFrame(
        {
            "income": rng.integers(1, 6, n) + sex + (area == "north"),
            "debt": rng.integers(0, 5, n),
            "sex": sex,
        }
    )
    return data, pd.DataFrame({"area": area, "age": rng.integers(18, 80, n)})


DATA, CONTEXT = people()
BOTH = DATA.join(CONTEXT)
MEETS = score(DATA) >= 3


def explainer_of(data=DATA, context=CONTEXT, **options):
    return rs.Explainer(score, data, context=context, **{"goal": GOAL, **options})


def counted(**groups):
    """An explainer whose groups have these numbers of rows that meet the goal, and of all rows."""
    names = [name for name, (_, n) in groups.items() for _ in range(n)]
    met = [float(row < k) for k, n in groups.values() for row in range(n)]
    return rs.Explainer(
        lambda X: X["x"], pd.DataFrame({"x": met}), context={"g": names}, goal=prediction > 0.5
    )


@pytest.mark.parametrize("by", [["sex"], ["area"], ["area", "sex"]])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_rates_and_ratios_are_fairlearns(by, is_weighted):
    weights = np.random.default_rng(1).uniform(0.2, 3, len(DATA)) if is_weighted else None
    frame = explainer_of(weights=weights).disparities(by).to_frame()
    given = {"y_true": MEETS, "y_pred": MEETS, "sensitive_features": BOTH[by]}
    theirs = MetricFrame(metrics=selection_rate, sample_params={"sample_weight": weights}, **given)
    assert frame.index.tolist() == theirs.by_group.index.tolist()
    np.testing.assert_allclose(frame["rate"], theirs.by_group)
    np.testing.assert_allclose(frame["ratio"], theirs.by_group / theirs.group_max())
    parity = demographic_parity_ratio(**given, sample_weight=weights)
    assert frame["ratio"].min() == pytest.approx(parity)
    assert frame["n"].tolist() == BOTH.groupby(by).size().tolist()


def test_the_split_of_a_linear_model_is_slope_times_the_gap_in_means():
    found = explainer_of().disparities("area", versus="south")
    means = DATA.groupby(CONTEXT["area"]).mean()
    expected = (means - means.loc["south"]) * SLOPES
    np.testing.assert_allclose(found.split, expected, atol=1e-9)
    np.testing.assert_allclose(found.to_frame()["gap"], expected.sum(axis=1), atol=1e-9)
    assert found.versus == "south"


def test_gaps_are_on_the_explained_scale_and_the_split_adds_up():
    noisy = MEETS ^ (np.random.default_rng(0).random(len(DATA)) < 0.2)
    model = LogisticRegression().fit(DATA, noisy)
    chance, log_odds = model.predict_proba(DATA)[:, 1], model.decision_function(DATA)
    points = 600 + 20 / np.log(2) * log_odds
    for scale, goal, scores in [
        ("auto", prediction >= 0.5, chance),
        ("logit", prediction >= 0.5, log_odds),
        (rs.Points(600, 1, 20), prediction >= 600, points),
    ]:
        found = rs.Explainer(model, DATA, scale=scale, goal=goal).disparities("sex", versus=1)
        means = pd.Series(scores).groupby(DATA["sex"]).mean()
        frame = found.to_frame()
        np.testing.assert_allclose(frame["gap"], means - means[1], atol=1e-9)
        np.testing.assert_allclose(found.split.sum(axis=1), frame["gap"], atol=1e-9)
        np.testing.assert_allclose(
            frame["rate"], pd.Series(chance >= 0.5).groupby(DATA["sex"]).mean()
        )
    assert " points lower" in found.summary()


def test_the_limits_solve_their_equation():
    frame = counted(a=(12, 80), b=(45, 100), c=(30, 90)).disparities("g").to_frame()
    level = 1 - 0.05 / 3
    a, b = (stats.binomtest(*each).proportion_ci(level) for each in [(12, 80), (45, 100)])
    low = optimize.brentq(
        lambda r: 0.15 - r * 0.45 - np.hypot(0.15 - a.low, r * (b.high - 0.45)), 0, 1
    )
    high = optimize.brentq(
        lambda r: 0.15 - r * 0.45 + np.hypot(a.high - 0.15, r * (0.45 - b.low)), 0, 9
    )
    assert frame.loc["a", ["ratio_low", "ratio_high"]].tolist() == pytest.approx([low, high])


UNEQUAL = [3, 5, 10, 20, 30, 50, 100, 200, 500, 1000, 5000, 20000]


@pytest.mark.parametrize("sizes", [[200] * 12, UNEQUAL])
@pytest.mark.parametrize("rate", [0.01, 0.5, 0.99])
@pytest.mark.parametrize("versus", [None, 5])
def test_twelve_equal_groups_raise_an_alarm_at_most_one_time_in_twenty(sizes, rate, versus):
    count = rate_intervals.comparisons(12, picked=versus is None)
    alarms = []
    for seen in np.random.default_rng(0).binomial(sizes, rate, (1000, 12)) / sizes:
        lowest = rate_intervals.lowest_ratios(rate_intervals.Rates(seen, np.array(sizes)), count)
        covered = lowest if versus is None else np.append(lowest[versus], lowest[:, versus])
        alarms.append((covered > 1).any())
    assert np.mean(alarms) <= 0.05


def test_overlapping_groups_with_uneven_weights_keep_their_intervals():
    rng = np.random.default_rng(0)
    masks = rng.random((6, 600)) < np.array([[0.03], [0.1], [0.3], [0.5], [0.8], [1]])
    misses = []
    for _ in range(500):
        meets = rng.random(600) < 0.3
        # Those who meet the goal weigh more, and vary more in weight.
        weights = rng.lognormal(0, np.where(meets, 1.0, 0.3))
        rates = [np.average(meets[mask], weights=weights[mask]) for mask in masks]
        sizes = [rate_intervals.size_for_rate(meets[mask], weights[mask]) for mask in masks]
        groups = rate_intervals.Rates(np.array(rates), np.array(sizes))
        misses.append((rate_intervals.lowest_ratios(groups, 15) > 1).any())
    assert np.mean(misses) <= 0.05


def test_whole_weights_are_repeated_rows_except_in_counts_and_intervals():
    weights = np.random.default_rng(2).integers(0, 4, len(DATA))
    repeated = np.repeat(np.arange(len(DATA)), weights)
    asked = {"by": ["area", "sex"], "changes": [rs.Change("debt", "down")]}
    ours = explainer_of(weights=weights).disparities(**asked)
    tables = (each.iloc[repeated].reset_index(drop=True) for each in (DATA, CONTEXT))
    theirs = explainer_of(*tables).disparities(**asked)
    same = ["rate", "ratio", "gap", "no_plan", "median_cost"]
    np.testing.assert_allclose(ours.to_frame()[same], theirs.to_frame()[same], atol=1e-9)
    np.testing.assert_allclose(ours.split, theirs.split, atol=1e-9)
    assert ours.to_frame()["n"].sum() == np.count_nonzero(weights)
    scaled = explainer_of(weights=1000 * weights).disparities(asked["by"]).to_frame()
    np.testing.assert_allclose(scaled["ratio_low"], ours.to_frame()["ratio_low"])
    assert ours.to_frame()["ratio_low"].sum() < theirs.to_frame()["ratio_low"].sum()


def test_a_tiny_lucky_group_is_marked_and_hides_no_gap():
    found = counted(a=(200, 1000), b=(500, 1000), c=(3, 3)).disparities("g")
    frame = found.to_frame()
    assert found.versus == "b"
    assert frame["ratio"].tolist() == pytest.approx([0.4, 1, 2])
    assert frame["small"].tolist() == [False, False, True]
    assert found.summary().startswith("The group “a” is worse off than “b”.")
    assert any("higher still in “c”" in note for note in found.notes())
    assert counted(a=(100, 1000), c=(20, 20)).disparities("g").versus == "c"


def test_a_gap_that_the_comparison_group_is_too_small_to_show_is_still_told():
    found = counted(a=(4200, 10000), b=(5000, 10000), c=(16, 31)).disparities("g")
    assert found.versus == "c"
    assert "However, “a” is shown to be worse off than “b”." in found.summary()


def test_a_finding_on_a_small_group_does_not_crowd_out_one_between_two_large_groups():
    found = counted(a=(500, 1000), b=(2000, 3000), c=(45, 67), d=(40, 130)).disparities("g")
    assert stats.fisher_exact([[500, 500], [2000, 1000]]).pvalue < 1e-9
    assert found.versus == "c"
    told = [
        "The group “d” is worse off than “c”. Also, “a” is shown to be worse off than “b”.",
        "In “a”, 50% meet the goal, against 67% in “b”.",
    ]
    page_one, _ = found.to_html().split("Appendix", 1)
    assert all(each in text for each in told for text in (found.summary(), page_one))
    assert found.to_frame().loc["a", "note"] == "worse off than “b”"


def test_rates_of_zero_and_missing_values_keep_their_lines():
    frame = counted(a=(0, 50), b=(20, 50)).disparities("g").to_frame()
    assert frame.loc["a", ["ratio", "ratio_low"]].tolist() == [0, 0]
    assert 0 < frame.loc["a", "ratio_high"] < 1
    assert frame.loc["a", "note"] == "worse off, none meets the goal"
    against_zero = counted(a=(0, 50), b=(20, 50)).disparities("g", versus="a")
    assert against_zero.to_frame().loc["b", ["ratio", "ratio_high"]].tolist() == [np.inf] * 2
    nobody = counted(a=(0, 50), b=(0, 40)).disparities("g")
    assert np.isnan(nobody.to_frame().loc["b", "ratio"])
    assert "do not show" in nobody.summary()
    for each in (against_zero, nobody):
        assert len(each.plot().get_yticklabels()) == 2

    context = CONTEXT.assign(area=CONTEXT["area"].mask(DATA.index < 40))
    frame = explainer_of(context=context).disparities("area").to_frame()
    assert frame.index.tolist() == ["east", "north", "south", "(missing)"]
    assert frame.loc["(missing)", ["n", "rate"]].tolist() == [40, MEETS[:40].mean()]
    assert "missing value" in frame.loc["(missing)", "note"]


def test_versus_is_a_code_a_name_a_tuple_or_a_condition():
    explainer = explainer_of(features={"sex": SEX})
    for versus in (0, "female", col("sex") == 0):
        found = explainer.disparities("sex", versus=versus)
        assert (found.versus, found.to_frame().index.tolist()) == ("female", ["female", "male"])
    assert found.summary().startswith("The group “male” is better off than “female”.")
    assert explainer.disparities(["area", "sex"], versus=("east", 0)).versus == ("east", "female")
    frame = explainer.disparities(["area", "sex"], versus=col("age") < 30).to_frame()
    assert len(frame) == 7
    assert frame["ratio"].iloc[0] == pytest.approx(
        frame["rate"].iloc[0] / MEETS[BOTH.age < 30].mean()
    )


def test_named_groups_may_overlap_leave_rows_out_or_be_empty():
    by = {"older": col("age") >= 62, "north": col("area") == "north", "aged": col("age") > 99}
    found = explainer_of().disparities(by, versus="north")
    older, north = BOTH.age >= 62, BOTH.area == "north"
    assert found.to_frame()["rate"].tolist() == [MEETS[older].mean(), MEETS[north].mean()]
    assert f"The groups overlap in {(older & north).sum()} rows." in found.notes()
    assert f"The groups leave out {(~older & ~north).sum()} rows of 900." in found.notes()
    assert "No row is in “aged”." in found.notes()
    alone = explainer_of().disparities({"older": by["older"]}).to_frame()
    assert alone["n"].to_dict() == {"older": older.sum(), "all others": (~older).sum()}


def test_stated_orders_one_hot_groups_and_arrays_give_groups():
    order = ["south", "east", "north"]
    ordered = explainer_of(features={"area": rs.Feature(order=order)}).disparities("area")
    expected = MEETS.groupby(CONTEXT["area"]).mean()
    assert ordered.to_frame()["rate"].to_dict() == expected.to_dict()
    assert ordered.to_frame().index.tolist() == order
    dummies = pd.get_dummies(CONTEXT["area"], prefix="area", dtype=int)
    grouped = explainer_of(DATA.join(dummies), None, groups={"area": list(dummies)})
    assert grouped.disparities("area").to_frame()["rate"].to_dict() == expected.to_dict()
    bare = rs.Explainer(lambda X: X @ SLOPES.to_numpy(), DATA.to_numpy(), goal=GOAL)
    assert (
        bare.disparities(2).to_frame()["rate"].tolist() == MEETS.groupby(DATA.sex).mean().tolist()
    )


def test_other_rows_are_counted_with_their_own_context():
    data, context = people(300, seed=5)
    frame = explainer_of().disparities("area", data.join(context)).to_frame()
    assert frame["rate"].tolist() == (score(data) >= 3).groupby(context["area"]).mean().tolist()


def test_ways_to_the_goal_are_those_of_a_closed_form():
    change = rs.Change("debt", "down", cost=2)
    needed = np.ceil((2.9 - score(DATA)) / 0.5)
    missing = BOTH[needed > 0].assign(cost=2 * needed, stuck=needed > DATA["debt"])
    no_plan = missing.groupby("area")["stuck"].mean()
    median = missing[~missing["stuck"]].groupby("area")["cost"].median()
    for model, is_proved in [(LinearRegression().fit(DATA, score(DATA)), True), (score, False)]:
        explainer = rs.Explainer(model, DATA, context=CONTEXT, goal=prediction >= 2.9)
        found = explainer.disparities("area", changes=change)
        frame = found.to_frame()
        np.testing.assert_allclose(frame["no_plan"], no_plan)
        np.testing.assert_allclose(frame["no_plan_proved"], no_plan if is_proved else 0)
        np.testing.assert_allclose(frame["median_cost"], median)
        assert ("have no allowed way" in found.summary()) == is_proved
        assert ("the search found no way" in found.summary()) != is_proved
    all_meet = counted(a=(5, 5), b=(9, 9)).disparities("g", changes="x").to_frame()
    assert all_meet[["no_plan", "median_cost"]].isna().all(axis=None)


def test_the_summary_says_who_how_much_how_sure_and_through_what():
    features = {"sex": SEX, "income": "Income"}
    found = explainer_of(features=features, outcomes=("approved", "declined")).disparities("sex")
    female, male = MEETS.groupby(DATA["sex"]).mean()
    text = found.summary()
    assert text.startswith("The group “female” is worse off than “male”.")
    assert f"{female:.0%} get the outcome “approved”, against {male:.0%} in “male”" in text
    assert f"{female / male:.2f} times as often" in text
    assert "above all through Income" in text
    assert "rule of thumb and not a legal test" in text


def test_what_is_not_shown_is_called_neither_fair_nor_unfair():
    found = counted(a=(10, 40), b=(16, 40), c=(15, 40)).disparities("g")
    text = found.summary()
    assert text.startswith("These data do not show any group to be worse off than “b”.")
    assert "not proof" in text
    assert "cannot rule out a large gap for “a” or “c”" in text
    assert "fair" not in repr(found)


@pytest.mark.parametrize(
    ("by", "options", "message"),
    [
        ("age", {}, r"62 different values.*Give conditions"),
        ("aera", {}, "Did you mean 'area'"),
        ([], {}, "cannot be empty"),
        (["sex", "sex"], {}, "named twice"),
        (DATA["sex"], {}, "not a Series.*context="),
        ({"a": DATA["sex"] > 0}, {}, "Expected a condition"),
        ("area", {"versus": "nroth"}, "Did you mean 'north'"),
        (["area", "sex"], {"versus": "north"}, "one level for each column"),
        ("area", {"versus": col("age") > 99}, "nobody to compare with"),
        ("area", {"changes": []}, "changes is empty"),
        ("sex", {"rows": DATA[DATA["sex"] == 0]}, "two groups or more"),
        (["income", "debt", "sex", "area", "band"], {}, "Too many groups"),
    ],
)
def test_a_mistake_is_refused_by_its_cause(by, options, message):
    explainer = explainer_of(context=CONTEXT.assign(band=CONTEXT["age"] // 10))
    with pytest.raises(rs.InputError, match=message):
        explainer.disparities(by, **options)


def test_rows_chosen_by_their_prediction_are_owned_up_to_first():
    band = explainer_of().disparities("sex", BOTH[score(DATA).between(2.5, 3.5)])
    assert band.summary().startswith("These rows seem to have been chosen by their prediction")
    assert (
        "chosen by their prediction" not in explainer_of().disparities("sex", BOTH[:400]).summary()
    )


def test_a_goal_is_needed():
    with pytest.raises(rs.InputError, match="the explainer has none"):
        explainer_of(goal=None).disparities("sex")


def test_text_stays_text_and_a_pickle_holds_no_rows():
    names = CONTEXT.replace({"east": "<b>$x$</b>"})
    found = explainer_of(context=names).disparities("area", DATA[:500])
    assert "<b>" not in found._repr_html_()
    assert "area = <b>$x$</b>" in [each.get_text() for each in found.plot().get_yticklabels()]
    copy = pickle.loads(pickle.dumps(found))
    assert copy.given_rows is None
    assert repr(copy) == repr(found)


def test_a_sampled_split_adds_up_and_is_within_its_stated_error():
    rng = np.random.default_rng(0)
    group = np.repeat(["a", "b", "c"], [2500, 440, 60])
    data = pd.DataFrame(rng.normal(size=(3000, 8)) + (group == "a")[:, None]).add_prefix("x")
    explainer = rs.Explainer(
        lambda X: X["x0"] * X["x1"] + X.iloc[:, 2:].sum(axis=1),
        data,
        context={"g": group},
        goal=prediction > 1,
    )
    found = explainer.disparities("g", versus="b")
    # The two factors of a product share it equally, apart from what each adds on its own.
    product = data["x0"] * data["x1"]
    lead = data["x0"] * data["x1"].mean() - data["x1"] * data["x0"].mean()
    values = data.assign(x0=(product + lead) / 2, x1=(product - lead) / 2).groupby(group).mean()
    errors = np.array([line.split_errors for line in found.table.lines])
    assert errors.any()
    assert (np.abs(found.split - (values - values.loc["b"])) <= 4 * errors + 1e-9).all(axis=None)
    np.testing.assert_allclose(found.split.sum(axis=1), found.to_frame()["gap"], atol=1e-9)
    assert any("standard errors up to" in note for note in found.notes())
    assert "(about " in found.summary()
    axes = found.plot("a")
    largest = axes.get_yticklabels()[0].get_text()
    part, margin = map(float, axes.texts[0].get_text().split(" ± "))
    assert abs(part - (values.loc["a", largest] - values.loc["b", largest])) < 2 * margin < part
    assert "95% margin of a sampled part" in found.to_html()


@pytest.mark.parametrize(("goal", "is_said"), [(prediction < 50, True), (prediction >= 50, False)])
def test_the_summary_says_when_a_lower_score_is_better(goal, is_said):
    data = pd.DataFrame({"x": range(100)})
    sides = {"side": np.where(data["x"] < 60, "low", "high")}
    explainer = rs.Explainer(lambda X: X["x"], data, context=sides, goal=goal)
    summary = explainer.disparities("side").summary()
    assert "through x (50)" in summary
    assert ("A lower score is better here. On average" in summary) == is_said
