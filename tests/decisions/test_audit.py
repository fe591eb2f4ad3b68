import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from oracles import marginal, normal_table
from scipy.special import expit
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression

import rshap_widget as rs
from rshap_widget import col, prediction
from rshap_widget.decide.gaps import Sides, draws_of_gap, judged
from rshap_widget.plots.gaps import audit_gap
from rshap_widget.plots.options import Options

TABLE_1 = pd.DataFrame({"biased": [5, 0], "fair": [-1, 0]}, index=["sue", "leave it"])


def audit(feature="group", size=0.1, group=1, versus=None, direction=None):
    return rs.Decision(
        TABLE_1, rs.Audit(feature, group, versus, materiality=size, direction=direction)
    )


def world(seed, effect, n=400):
    rng = np.random.default_rng(seed)
    data = normal_table(n, 2, seed + 1000).assign(group=rng.integers(0, 2, n))
    target = data["x0"] + 0.5 * data["x1"] + effect * data["group"] + 0.5 * rng.normal(size=n)
    return RandomForestRegressor(20, min_samples_leaf=3, random_state=0).fit(data, target), data


@pytest.mark.parametrize(("effect", "low", "high"), [(0.0, 0, 0.05), (0.8, 0.95, 1)])
def test_how_often_a_gap_is_called_material(effect, low, high):
    findings = []
    for seed in range(40):
        model, data = world(seed, effect)
        findings.append(
            rs.Explainer(model, data).rank(data[:100], {"low": prediction < 0}, audit()).finding
        )
    assert low <= findings.count("material") / len(findings) <= high


def test_the_gap_its_split_and_the_break_even_belief():
    model, data = world(0, 0.8)
    rows = data[:30]
    ranking = rs.Explainer(model, data).rank(rows, {"some": data[:50]}, audit())
    values = marginal(model.predict, rows, data[:50])
    expected = values[rows["group"] == 1].mean(axis=0) - values[rows["group"] == 0].mean(axis=0)
    result = ranking["some"].audit
    np.testing.assert_allclose(list(result.split.values()), expected)
    assert result.gap_interval[0] < expected[2] == pytest.approx(result.gap)
    assert result.break_even == pytest.approx(1 / 6)
    assert ranking.best.action == "sue"
    assert not result.fixed
    for group, finding in [(1, "immaterial"), (0, "material")]:
        lower = audit(group=group, direction="lower")
        assert rs.Explainer(model, data).rank(rows, {}, lower).finding == finding


def test_a_column_that_the_model_never_saw_shows_its_proxy():
    data = normal_table(600, 2).set_axis(np.arange(600) // 3)
    sex = pd.Series(np.where(data["x1"] > 0, "f", "m"), index=data.index, name="sex")
    explainer = rs.Explainer(lambda x: x["x0"] - x["x1"], data, context=sex)
    ranking = explainer.rank(data[100:], {"men": col("sex") == "m"}, audit("sex", 0.2, "m"))
    scores, men = (data["x0"] - data["x1"])[100:], (sex == "m")[100:]
    result = ranking.best.audit
    assert (
        result.gap
        == pytest.approx(scores[men].mean() - scores[~men].mean())
        == sum(result.split.values())
    )
    assert result.split["x1"] > 10 * abs(result.split["x0"])
    assert "No reference can change this gap." in ranking.notes()
    with pytest.raises(ValueError, match="is not in the data"):
        explainer.rank(data + 1, {}, audit("sex", 0.2, "m"))
    assert (
        explainer.rank((data + 1).assign(sex=sex), {}, audit("sex", 0.2, "m")).finding == "material"
    )


def test_the_guards():
    data = world(0, 0)[1]
    explainer = rs.Explainer(lambda x: x["group"] * x["x0"], data)
    candidates = {
        "high": col("x0") > 0.5,
        "low": col("x0") < -0.5,
        "matched": col("group").same(),
        "held": rs.Subspace().hold("group"),
    }
    ranking = explainer.rank(data, candidates, audit(size=0.3, direction="higher"))
    assert (ranking["high"].audit.finding, ranking["low"].audit.finding) == (
        "material",
        "immaterial",
    )
    assert "The audit of group is inconclusive" in ranking.summary()
    assert all("would hide any gap" in ranking.failed[name] for name in ("matched", "held"))
    with pytest.raises(ValueError, match="no row with group = 1"):
        explainer.rank(data[data["group"] == 0], {}, audit())
    with pytest.raises(ValueError, match="only one row"):
        explainer.rank(data.groupby("group").head(1), {}, audit())
    with pytest.raises(ValueError, match="fishing"):
        explainer.suggest(data, audit())
    assert (
        rs.Explainer(lambda x: x["group"] + x["x0"] ** 2, data)
        .rank(data, {}, audit())
        .best.audit.fixed
    )


def test_compas(compas):
    ranking = rs.Explainer(compas.model, compas.data).rank(
        compas.rows, compas.candidates, compas.decision
    )
    assert len(compas.data) == 5278
    assert 0.28 < ranking["classical"].audit.gap < ranking["young, low risk"].audit.gap < 0.42
    assert ranking.finding == "material"
    assert "look chosen by their prediction" in ranking.summary()


def people(n=300):
    """Women work fewer hours. The score uses hours much, and sex hardly."""
    rng = np.random.default_rng(0)
    sex = rng.integers(0, 2, n)
    return pd.DataFrame(
        {
            "sex": sex,
            "hours": rng.normal(30 + 10 * sex, 5).round(1),
            "age": rng.integers(18, 80, n),
            "region": rng.choice(["north", "south", "west"], n),
        }
    )


def score(x):
    return x["hours"] + 0.5 * x["sex"] + 0.1 * x["age"]


def told(data, **options):
    features = {
        "sex": rs.Feature("Sex", values={0: "female", 1: "male"}),
        "hours": "Hours worked",
        "age": rs.Feature("Age", unit="years"),
    }
    return rs.Explainer(score, data, features=features, **options)


def true_gap(data, group, versus):
    return score(data)[group].mean() - score(data)[versus].mean()


def test_a_gap_counts_in_either_direction_unless_one_is_named():
    data = people()
    explainer = rs.Explainer(score, data, context={"women": data["sex"] == 0})
    for size in (3, -3):
        both = explainer.rank(data, {}, audit("women", size, True))
        assert (both.finding, both.best.action) == ("material", "sue")
    assert (both.best.audit.tested, both.best.audit.direct) == ("whole", None)
    higher = explainer.rank(data, {}, audit("women", 3, True, direction="higher"))
    assert higher.finding == "immaterial"
    assert "but the gap is material the other way." in higher.summary()
    assert any("rests only on what was tested" in note for note in higher.notes())
    with pytest.raises(ValueError, match="Unknown direction 'down'"):
        audit(direction="down")


def test_a_gap_through_proxies_is_in_the_headline():
    data = people()
    women = data["sex"] == 0
    ranking = told(data, goal=prediction >= 40).rank(data, {}, audit("sex", 3, "female"))
    result, gap = ranking.best.audit, true_gap(data, women, ~women)
    assert (result.tested, result.direct.finding, result.whole.finding) == (
        "direct",
        "immaterial",
        "material",
    )
    assert result.gap == result.direct.gap == pytest.approx(-0.5)
    assert result.whole.gap == pytest.approx(gap) == sum(result.split.values())
    who, threshold, carriers, _direct, _its_threshold, verdict, *_ = ranking.summary().split(". ")
    assert verdict.endswith("but the whole gap is material, counting other features")
    assert who.startswith(
        f"The {women.sum()} rows where Sex is female are worse off than the {(~women).sum()} "
        f"where Sex is male: their average prediction is {-gap:.3g} lower (probably "
    )
    assert threshold == "That is past the threshold of 3"
    assert carriers.startswith("The gap comes most through Hours worked (")
    assert "Age" not in carriers


def test_who_is_worse_off_follows_the_goal():
    data = people()
    decision = audit("sex", 3, "female")
    low_is_good = told(data, goal=prediction < 40).rank(data, {}, decision).summary()
    assert "Sex is female are better off, and the" in low_is_good
    assert "Sex is male worse off" in low_is_good
    for goal in (None, prediction.between(30, 40)):
        plain = told(data, goal=goal).rank(data, {}, decision).summary()
        assert " lower " in plain
        assert " off" not in plain


def test_a_scorecards_gap_is_in_points():
    data = people()
    model = LogisticRegression().fit(data[["sex", "hours"]], score(data) > 40)
    explainer = rs.Explainer(model, data[["sex", "hours"]], scale=rs.Points(600, 50, 20))
    ranking = explainer.rank(explainer.data, {}, audit("sex", 10, 0))
    points = 20 / np.log(2) * model.decision_function(explainer.data)
    gap = abs(points[data["sex"] == 0].mean() - points[data["sex"] == 1].mean())
    assert abs(ranking.best.audit.whole.gap) == pytest.approx(gap)
    assert f"is {gap:.0f} points " in ranking.summary()
    assert "past the threshold of 10 points" in ranking.summary()


def test_groups_may_be_conditions():
    data = people()
    explainer = told(data)
    old, young = data["age"] >= 62, data["age"] < 30
    ranking = explainer.rank(data, {}, audit("age", 1, col("age") >= 62, col("age") < 30))
    result = ranking.best.audit
    assert result.sizes == (old.sum(), young.sum())
    assert result.whole.gap == pytest.approx(true_gap(data, old, young))
    assert result.gap == pytest.approx(0.1 * (data["age"][old].mean() - data["age"][young].mean()))
    assert f"{(~old & ~young).sum()} rows are in neither group." in ranking.summary()
    assert (
        "where Age < 62 years"
        in explainer.rank(data, {}, audit("age", 1, col("age") >= 62)).summary()
    )
    shared = (old & (data["sex"] == 0)).sum()
    with pytest.raises(ValueError, match=f"overlap, in {shared} rows"):
        explainer.rank(data, {}, audit("sex", 1, 0, col("age") >= 62))
    with pytest.raises(ValueError, match="cannot be chosen by the prediction"):
        audit("age", 1, prediction > 3)
    with pytest.raises(ValueError, match="same for all rows"):
        audit("age", 1, col("age").same())


def test_a_missing_value_is_in_neither_group():
    data = people()
    born = (2020 - data["age"]).where(data.index >= 7)
    explainer = rs.Explainer(score, data, context={"born": born})
    result = explainer.rank(data, {}, audit("born", 1, col("born") < 1960)).best.audit
    assert result.in_neither == 7
    assert result.sizes == ((born < 1960).sum(), (born >= 1960).sum())


def test_the_split_adds_up_against_references_of_each_rows_own():
    data = people(50)
    ranking = told(data).rank(data, {"near": col("hours").within(8)}, audit("sex", 3, 0))
    result = ranking["near"].audit
    assert result.split["(the references)"] < -1
    assert sum(result.split.values()) == pytest.approx(result.whole.gap)


def test_rows_that_were_chosen_by_their_prediction_are_called_so():
    everybody = people(3000)
    data, test = everybody[:2000], everybody[2000:]
    explainer = told(data)
    scores = score(data)

    def is_called(rows):
        ranking = explainer.rank(rows, {}, audit("sex", 3, 0), budget=50)
        assert ranking.best.audit.chosen_by_prediction == ("chosen by" in ranking.summary())
        return ranking.best.audit.chosen_by_prediction

    chosen = {
        "selected": explainer.select(prediction < 40),
        "a narrow band": data[scores.between(39, 40)],
        "all but the best": data[scores < scores.quantile(0.97)],
        "a sample of a band": data[scores > 40].sample(60, random_state=0),
        "a band and a filter": data[(scores < 40) & (data["region"] == "west")],
        "a band of new rows": test[score(test) < 40],
    }
    others = {
        "all": data,
        "new rows": test,
        "old": data[data["age"] >= 62],
        "long hours": data[data["hours"] > 36],
        "a region": data[data["region"] == "west"],
        "either": data[(data["age"] > 70) | (data["hours"] > 40)],
        "balanced": data.groupby("sex").head(20),
        **{f"sample {n}": data.sample(n, random_state=n) for n in range(12, 400, 40)},
    }
    assert [name for name, rows in chosen.items() if not is_called(rows)] == []
    assert [name for name, rows in others.items() if is_called(rows)] == []


SKEWED = {
    "exponential": (lambda rng, n: rng.exponential(size=n), 1),
    "lognormal, to the left": (lambda rng, n: -rng.lognormal(size=n), -np.exp(0.5)),
    "mostly zero": (lambda rng, n: 10.0 * (rng.random(n) < 0.1), 1),
    "probabilities": (lambda rng, n: rng.beta(0.5, 4.5, n), 0.1),
}


@pytest.mark.parametrize("shape", SKEWED)
@pytest.mark.parametrize("is_weighted", [False, True])
def test_ten_skewed_rows_of_sixty_are_seldom_wrong_at_the_threshold(shape, is_weighted):
    draw, mean = SKEWED[shape]
    rng = np.random.default_rng(0)
    in_group = np.arange(60) < 10
    gaps = []
    for _ in range(400):
        values = draw(rng, 60) + abs(mean) * in_group
        weights = rng.uniform(1, 4, 60) if is_weighted else None
        draws = draws_of_gap(values, Sides(in_group, ~in_group, weights), rng)
        gaps.append(judged(0.0, draws, abs(mean), None))
    assert np.mean([gap.finding != "inconclusive" for gap in gaps]) <= 0.05
    assert np.mean([gap.interval[0] <= abs(mean) <= gap.interval[1] for gap in gaps]) >= 0.95


def test_many_rows_get_the_usual_interval_and_noise_is_no_finding():
    rng = np.random.default_rng(0)
    in_group = np.arange(4000) < 2000
    sides = Sides(in_group, ~in_group, None)
    gaps = [
        judged(0.0, draws_of_gap(rng.normal(size=4000), sides, rng), 1e-4, None) for _ in range(200)
    ]
    usual = 2 * 1.96 * np.sqrt(2 / 2000)
    assert np.mean([np.ptp(gap.interval) for gap in gaps]) == pytest.approx(usual, rel=0.1)
    # Nearly all of such an interval is outside so small a threshold.
    assert np.mean([gap.finding == "material" for gap in gaps]) <= 0.05


def test_means_are_sampled_with_errors_that_hold():
    data = normal_table(2000, 4).assign(group=lambda table: (table["x1"] > 0.5).astype(int))
    calls = []

    def model(x):
        calls.append(len(x))
        return expit(x["x0"] * x["x2"] + x["x1"] - 2 * x["group"] + (x["x3"] > 1.5))

    rows = data[:400]
    explainer = rs.Explainer(model, data[:600])
    exact = explainer.rank(rows, {}, audit(), tolerance=0).best
    np.testing.assert_allclose(exact.explanation.values[:5], marginal(model, rows[:5], data[:600]))
    misses = []
    for seed in range(10):
        calls.clear()
        entry = explainer.seeded(seed).rank(rows, {}, audit(), budget=5000).best
        found, result = entry.explanation, entry.audit
        assert sum(calls) < 400 * 500
        assert result.gap_interval[0] < exact.audit.gap < result.gap_interval[1]
        assert sum(result.split.values()) == pytest.approx(result.whole.gap)
        off = np.abs(found.values - exact.explanation.values)
        assert np.mean(off <= 1.96 * found.standard_errors) >= 0.95
        misses += [
            (result.split[name] - exact.audit.split[name]) / result.split_errors[name]
            for name in result.split
        ]
    assert 0.4 < np.sqrt(np.mean(np.square(misses))) < 1.2
    assert not found.converged.any()
    assert any("a single row's are rough" in note for note in found.notes)
    ratio = found.reference_errors.mean() / exact.explanation.reference_errors.mean()
    assert 0.9 < ratio < 2


def test_sampled_means_follow_the_weights_of_both_the_rows_and_the_reference():
    data = normal_table(900, 4).assign(group=lambda table: (table["x1"] > 0).astype(int))
    weights = np.where(data["x0"] > 0, 5, 1)
    explainer = rs.Explainer(
        lambda x: x["x0"] * x["group"] + x["x2"] * x["x3"], data, weights=weights
    )
    result = explainer.rank(data, {}, audit(), budget=5000).best.audit
    x0, group = data["x0"].to_numpy(), data["group"].to_numpy()
    usual_x0, usual_group, both = (np.average(v, weights=weights) for v in (x0, group, x0 * group))
    values = (group * usual_x0 - both + x0 * (group - usual_group)) / 2
    first, second = (np.average(values[group == g], weights=weights[group == g]) for g in (1, 0))
    assert 0 < abs(result.gap - (first - second)) < 4 * result.split_errors["group"] < 0.05


def test_a_conditional_audit_is_quick_and_its_interval_holds_the_close_value():
    data = normal_table(200, 2).assign(group=lambda table: table["x1"] + table["x0"] ** 2)
    calls = []

    def model(x):
        calls.append(len(x))
        return expit(x["x0"] * x["x1"] + x["group"])

    explainer, rows, function = rs.Explainer(model, data), data[:40], rs.Conditional("gaussian")
    high = (rows["group"] > 1).to_numpy()
    close = explainer(rows, None, function, tolerance=0.003, budget=100_000).values[:, 2]
    calls.clear()
    decision = audit(group=col("group") > 1)
    result = explainer.rank(rows, {}, decision, value_function=function).best.audit
    assert result.gap == pytest.approx(close[high].mean() - close[~high].mean(), rel=0.02)
    assert result.gap_interval[0] < result.gap < result.gap_interval[1]
    assert sum(calls) < 3_000_000


def test_a_review_verifies_and_keeps_the_sentence(tmp_path):
    data = people(1500)
    explainer = rs.Explainer(
        lambda x: expit(score(x) / 9 - 4), data, context={"tall": data["hours"] > 33}
    )
    ranking = explainer.rank(data, {}, audit("sex", 0.01, (col("sex") == 0) & (col("tall") == 1)))
    assert "for means" in ranking.best.explanation.method
    rs.Review(ranking).save(tmp_path / "audit.rshap")
    review = rs.Review.load(tmp_path / "audit.rshap")
    assert review.verify(explainer).ok
    assert review.ranking.summary() == ranking.summary()


def test_format_1_looks_one_way_and_keeps_its_sentence():
    data = people()
    old = rs.Decision(TABLE_1, rs.Audit("sex", 1, materiality=-0.1).as_in_format_1())
    assert rs.Explainer(score, data).rank(data, {}, old).summary() == (
        "The audit of sex is immaterial: against 'classical' (300 rows), the gap is 0.5 (0.5 to "
        "0.5), and the belief that it is material 0%; the best action changes at 17%."
    )


def test_the_chart_has_the_gaps_the_threshold_and_the_features():
    data = people()
    women = data["sex"] == 0
    ranking = told(data).rank(data, {}, audit("sex", 3, "female"))
    chart = audit_gap(ranking.audit_sentences(ranking.best), Options())
    lanes = chart.y_axis.lanes
    lengths = {lane.key or lane.name: bar.end for lane, bar in zip(lanes, chart.bars, strict=True)}
    assert chart.thresholds == [-3, 3]
    assert [lengths["Direct use (tested)"], lengths["sex"]] == pytest.approx([-0.5, -0.5])
    assert lengths["Whole gap"] == pytest.approx(true_gap(data, women, ~women))
    assert lengths["hours"] == pytest.approx(
        data["hours"][women].mean() - data["hours"][~women].mean()
    )
    ax = ranking.plot(ax=Figure().add_subplot())
    assert "Sex is female" in ax.get_xlabel()
