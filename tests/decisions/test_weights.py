"""Whole-number weights equal repeated rows, except where it matters how many rows there are."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta
from sklearn.tree import DecisionTreeRegressor

import rshap_widget as rs
from rshap_widget import col, prediction

UTILITY = pd.DataFrame({"yes": [4, 3, 1], "no": [-1, -2, 0]}, index=["one", "two", "wait"])
STAKES = pd.DataFrame({"biased": [5, 0], "fair": [-1, 0]}, index=["sue", "leave it"])
GOAL = prediction >= 6
CHANGES = {
    "income": [{}, {"direction": "up"}, {"at_most": 2}, {"cost": 0.3}, {"between": (1, 6)}],
    "debt": [{}, {"direction": "down"}, {"at_most": "50%"}, {"to": 0}, {"among": [0, 2, 4]}],
    "savings": [{}, {"cost": 0.2}],
    "job": [{}, {"cost": 0.1}, {"to": "c"}],
}


def score(rows):
    job = rows["job"].map({"a": 0, "b": 2, "c": 2, "d": 30}).astype(float)
    return rows["income"] - 0.5 * rows["debt"] + 0.3 * rows["savings"].fillna(0) + job


def world(seed, n=120):
    """The heavy rows are the richer ones. A row of weight 0 has values that no other has."""
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(
        {
            "income": rng.gamma(4, 1.2, n),
            "debt": rng.integers(0, 9, n).astype(float),
            "savings": np.where(rng.random(n) < 0.2, np.nan, rng.integers(0, 12, n)),
            "job": rng.choice(["a", "b", "c"], n),
            "group": rng.integers(0, 2, n),
        }
    )
    weights = rng.integers(0, 3, n) * np.where(data["income"] > 5, 4, 1)
    data.loc[n - 1] = [500.0, -40.5, 90.0, "d", 0]
    weights[n - 1] = 0
    return data, weights


def repeated(data, weights):
    return data.loc[data.index.repeat(weights[: len(data)])].reset_index(drop=True)


def some_changes(rng):
    names = rng.choice(list(CHANGES), rng.integers(1, 4), replace=False).tolist()
    return [rs.Change(name, **rng.choice(CHANGES[name])) for name in names]


def recourse(one, two):
    return rs.Decision(UTILITY, rs.Recourse(GOAL, {"one": one, "two": two, "wait": []}))


def assert_same(found, expected):
    pd.testing.assert_frame_equal(found, expected, check_categorical=False, atol=1e-9, rtol=1e-9)


CANDIDATES = {
    "passing": GOAL,
    "peers": rs.Subspace(GOAL, col("group").same()),
    "richer": col("income") >= col("income").quantile(0.3),
    "held": rs.Subspace(GOAL).hold("debt"),
    "nearest": rs.Subspace.just_passing(6, n=25),
}


@pytest.mark.parametrize("seed", range(12))
def test_decisions_equal_those_of_repeated_rows(seed):
    rng = np.random.default_rng(seed)
    data, weights = world(seed)
    decision = recourse(some_changes(rng), some_changes(rng))
    weighted = rs.Explainer(score, data, weights=weights * [1, 0.1][seed % 2])
    plain = rs.Explainer(score, repeated(data, weights))

    found = weighted.rank(data[:15], CANDIDATES, decision, min_rows=1)
    expected = plain.rank(repeated(data[:15], weights), CANDIDATES, decision, min_rows=1)
    assert [(e.name, e.eligible) for e in found] == [(e.name, e.eligible) for e in expected]
    figures = ["chance", "effort", "expected_utility"]
    for entry in found:
        assert_same(entry.to_frame()[figures], expected[entry.name].to_frame()[figures])

    columns = ["candidate", "reward", "action", "chance", "effort", "no_contrast"]
    columns += ["status", "plan", "plan_cost"]
    advice = [each.advise(data[:6], CANDIDATES, decision, min_rows=1) for each in (weighted, plain)]
    assert_same(*(each[columns] for each in advice))


@pytest.mark.parametrize("seed", range(8))
def test_proved_plans_equal_those_of_repeated_rows(seed):
    rng = np.random.default_rng(seed)
    data, weights = world(seed)
    target = score(data)
    data = data.assign(job=data["job"].map({"a": 0, "b": 1, "c": 2, "d": 3}))
    model = DecisionTreeRegressor(max_depth=6, random_state=0).fit(data, target)
    features = {"job": rs.Feature(values=dict(enumerate("abcd")))}
    changes = some_changes(rng)
    weighted = rs.Explainer(model, data, features=features, weights=weights)
    plain = rs.Explainer(model, repeated(data, weights), features=features)

    found, expected = (each.plan(data[:10], changes, GOAL) for each in (weighted, plain))
    assert_same(*(each.to_frame().drop(columns="support") for each in (found, expected)))
    real = rs.Explainer(model, data[weights > 0], features=features)
    for plans, same_plans in zip(found, expected, strict=True):
        assert [plan.region for plan in plans] == [plan.region for plan in same_plans]
        for plan in plans:
            assert plan.support == len(real.select(plan.region.where(GOAL)))


def test_equal_weights_and_absent_rows_change_no_interval_and_no_search():
    data, weights = world(0, n=600)
    decision = recourse(rs.Change("income", "up"), rs.Change("debt"))
    weighted = rs.Explainer(score, data, weights=0.1 * (weights > 0))
    plain = rs.Explainer(score, data[weights > 0])
    row = data[(score(data) < 5) & (weights == 0)][:1]
    size = int((weights[score(data) >= 6] > 0).sum())
    ranked = [each.rank(row, {"a": GOAL}, decision, min_rows=size) for each in (weighted, plain)]
    assert ranked[0]["a"].eligible
    assert_same(*(each.to_frame() for each in ranked))
    free = recourse(rs.Change("income", "up", cost=0), rs.Change("debt", cost=0))
    assert_same(*(each.suggest(row, free).to_frame() for each in (weighted, plain)))


def forty_rows(weights):
    data = pd.DataFrame({"income": np.arange(40.0)})
    return rs.Explainer(lambda x: x["income"], data, weights=weights), data[:1]


def test_intervals_and_min_rows_go_by_effective_size():
    weights = np.where(np.arange(40) >= 36, 10, 1)
    explainer, row = forty_rows(weights)
    decision = recourse(rs.Change("income"), rs.Change("income", to=1))
    size = 76**2 / 436
    share = 70 / 76
    entry = explainer.rank(row, {}, decision)["classical"]
    interval = beta.ppf([0.025, 0.975], share * size + 0.5, (1 - share) * size + 0.5)
    np.testing.assert_allclose(
        entry.to_frame().loc["one", ["chance", "low", "high"]], [share, *interval]
    )
    assert entry.appraisal.barred == (
        "it has 40 rows, whose unequal weights make them count as 13.2, fewer than min_rows=30"
    )
    assert explainer.rank(row, {}, decision, min_rows=13)["classical"].eligible
    advice = explainer.advise(row, {}, decision).iloc[0]
    assert (advice["n_reference"], advice["too_small"]) == (40, "classical")
    assert "unequal weights" in advice["notes"]
    explainer, row = forty_rows(2.0 ** np.arange(40))
    with pytest.raises(rs.InputError, match="That has 20, whose unequal weights"):
        explainer.suggest(row, decision, vary="income", min_rows=18)


def test_moves_that_all_work_have_a_share_of_exactly_one():
    decision = recourse(rs.Change("income"), rs.Change("income", to=1))
    for seed in range(10):
        explainer, row = forty_rows(np.random.default_rng(seed).lognormal(size=40))
        assert explainer.rank(row, {"passing": GOAL}, decision)["passing"].chance == 1


def test_a_contrast_is_one_by_weight():
    decision = recourse(rs.Change("income"), rs.Change("income", to=1))
    explainer, row = forty_rows(np.where(np.arange(40) < 6, 17, 1))
    entry = explainer.rank(row, {"all": col("income") >= 0}, decision, min_rows=1)["all"]
    assert "most of its rows (75% by weight) miss the goal" in entry.appraisal.barred
    explainer, row = forty_rows(np.where(np.arange(40) < 6, 0.3, 0.1))
    half = col("income") < 24
    assert explainer.rank(row, {"half": half}, decision, min_rows=1)["half"].eligible


def test_a_search_follows_the_weight_and_not_the_rows():
    """In the north most rows earn enough, but those that do not are heavy."""
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"north": rng.integers(0, 2, 4000)})
    earns = rng.random(4000) < np.where(data["north"], 0.9, 0.75)
    data["income"] = np.where(earns, 7, 2)
    weights = np.where(data["north"].astype(bool) & ~earns, 6, 1)
    decision = recourse(rs.Change("income"), rs.Change("income", to=2))

    def best(weights):
        explainer = rs.Explainer(lambda x: x["income"], data, weights=weights)
        return explainer.suggest(data[~earns][:1], decision, within=rs.Subspace(), vary="north")

    assert best(None).best.name == "north = 1"
    found = best(weights)
    assert found.best.name == "north = 0"
    assert found["classical"].chance == pytest.approx((0.9 + 0.75) / (1.5 + 1), abs=0.04)


def test_a_search_cuts_at_weighted_quantiles_and_keeps_rules_that_can_win():
    """Half of the weight lies in the top hundredth of the rows, and only its top half earns."""
    age = np.arange(20_000.0)
    data = pd.DataFrame({"age": age / 200, "income": np.where(age >= 19_900, 7, 2)})
    explainer = rs.Explainer(lambda x: x["income"], data, weights=np.where(age >= 19_800, 100, 1))
    decision = recourse(rs.Change("income"), rs.Change("income", to=2))
    found = explainer.suggest(data[:1], decision, within=rs.Subspace(), vary="age", k=1)
    assert found.best.name.startswith("age ≥ 99.")
    assert found.best.chance > 0.9
    assert found.best.eligible


def roles(counts):
    return pd.DataFrame(
        [pair for pair, n in counts.items() for _ in range(n)], columns=["sex", "role"]
    )


def may_become(data, weights, role):
    explainer = rs.Explainer(lambda x: (x["role"] == role) * 1.0, data, weights=weights)
    return explainer.plan(data[:1], "role", prediction > 0).status[0] == "found"


def test_pairs_are_ruled_out_by_weight_but_only_on_enough_real_rows():
    counts = {("f", "single"): 500, ("m", "single"): 500, ("m", "husband"): 100, ("m", "judge"): 3}
    data = roles(counts | {("f", "husband"): 50})
    is_odd = (data["sex"] == "f") & (data["role"] == "husband")
    assert may_become(data, None, "husband")
    assert not may_become(data, np.where(is_odd, 0, 1), "husband")
    assert not may_become(data, np.where(is_odd, 1e-6, 1e-3), "husband")
    assert may_become(data, np.where(data["role"] == "judge", 100, 1), "judge")


def test_a_portfolio_gives_real_rows_and_their_weight():
    data = pd.DataFrame({"income": [1, 2, 3, 6]})
    explainer = rs.Explainer(lambda x: x["income"], data, weights=[1, 5, 2, 2])
    plans = explainer.plan(data, "income", prediction > 2)
    # Mid-ranks are 0.05, 0.35, 0.7 and 0.9.
    np.testing.assert_allclose(plans.costs, [0.65, 0.35, 0, 0])
    assert plans.summary() == (
        "Of 4 rows, 2 (40% by weight) need no change and "
        "2 (60% by weight) have a plan (weighted median cost 0.35). "
        "A cost says how far a plan goes: moving a feature past 10% of the rows costs 0.1, "
        "and a switch of category 0.5."
    )
    assert plans.plot().get_xlabel() == "% of rows, by weight"


def test_an_audits_gap_is_weighted_and_its_interval_is_that_of_the_real_rows():
    data, weights = world(1, n=400)
    context = data[["group"]]
    audit = rs.Decision(STAKES, rs.Audit("group", 1, materiality=0.1))

    def audited(rows, weights=None):
        features = rows.drop(columns="group")
        explainer = rs.Explainer(score, features, context=rows[context.columns], weights=weights)
        return explainer.rank(rows, {}, audit).best.audit

    found = audited(data, weights)
    expected = audited(repeated(data, weights))
    assert found.gap == pytest.approx(expected.gap)
    assert found.split == pytest.approx(expected.split)
    variance = 0
    for side in (data["group"] == 1, data["group"] == 0):
        shares = weights[side] / weights[side].sum()
        variance += (shares**2 * (score(data[side]) - shares @ score(data[side])) ** 2).sum()
    # The usual interval of weighted means, and some room for the skewed income's unseen rows.
    assert 1 < np.ptp(found.gap_interval) / (2 * 1.96 * np.sqrt(variance)) < 1.5
    assert audited(data, weights * 1000).gap_interval == pytest.approx(found.gap_interval)
    with pytest.raises(rs.InputError, match="whose unequal weights make them count as 1"):
        audited(data, np.where(data.index == 0, 1e4, 1))
    with pytest.raises(rs.InputError, match="no row of a weight above 0 with group = 1"):
        audited(data, 1 - data["group"])


def test_an_audit_of_a_feature_weighs_the_cohort_and_the_reference():
    data, weights = world(2)
    audit = rs.Decision(STAKES, rs.Audit("group", 1, materiality=0.1))

    def biased(rows):
        return score(rows) * (1 + rows["group"])

    found = rs.Explainer(biased, data, weights=weights).rank(data[:40], {}, audit).best.audit
    plain = rs.Explainer(biased, repeated(data, weights))
    expected = plain.rank(repeated(data[:40], weights), {}, audit).best.audit
    assert found.split == pytest.approx(expected.split)
    assert np.ptp(found.gap_interval) > np.ptp(expected.gap_interval)


def test_effects_downstream_are_those_of_repeated_rows():
    data, weights = world(3)
    data["debt"] = data["debt"] + np.where(weights > 2, 0.3, -0.9) * data["income"]
    causal = rs.Causal(rs.CausalGraph.from_order(["income", "debt"]), sampler="gaussian")
    explainers = (
        rs.Explainer(score, data, weights=weights),
        rs.Explainer(score, repeated(data, weights)),
    )
    plans = [each.plan(data[:8], "income", GOAL, value_function=causal) for each in explainers]
    # A mechanism's slight ridge goes by effective size, which repeats would raise.
    pd.testing.assert_frame_equal(*(each.applied() for each in plans), rtol=1e-6)
