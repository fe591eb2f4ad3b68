"""Advice can be followed."""

import re

import lightgbm
import numpy as np
import pandas as pd
import pytest
from fault_cases import advised, chance, normal, one_action
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor

import rshap_widget as rs
from rshap_widget import prediction


def test_a_move_down_from_infinity(rng):
    X = normal(rng, 3000, "a").assign(ratio=rng.random(3000))
    X.loc[:49, "ratio"], X.loc[50:149, "ratio"] = np.inf, np.nan
    model = lightgbm.LGBMClassifier(n_estimators=30, verbose=-1).fit(X, X.ratio < 0.5)
    decision = one_action(prediction >= 0.5, rs.Change("ratio", "down"))
    assert (
        chance(rs.Explainer(model, X).rank(X[:1], {"ok": prediction >= 0.5}, decision)["ok"]) > 0.95
    )


def test_whole_numbers_held_as_floats_stay_whole(rng):
    X = normal(rng, 500, "a").assign(cards=rng.integers(0, 6, 500))
    y = X.a - X.cards + 2.5 + rng.logistic(size=500) > 0
    X["cards"] = X.cards.mask(X.index == 499)
    model = make_pipeline(SimpleImputer(), LogisticRegression()).fit(X, y)
    explainer, decision = (
        rs.Explainer(model, X),
        one_action(prediction >= 0.5, rs.Change("cards", "down")),
    )
    moves = [
        value
        for i in np.flatnonzero(~model.predict(X))[:10]
        for value in advised(explainer.rank(X.iloc[[i]], {}, decision)).values()
    ]
    assert moves
    assert not np.any(np.mod(moves, 1))


def test_a_one_hot_group_keeps_one_level_on(rng):
    X = pd.get_dummies(
        normal(rng, 500, "a").assign(home=rng.choice(["family", "own", "rent"], 500))
    )
    y = X.a + 2 * X.home_own - X.home_rent + rng.logistic(size=500) > 0
    model, levels = LogisticRegression().fit(X, y), ["home_family", "home_own", "home_rent"]
    explainer = rs.Explainer(model, X, groups={"home": levels})
    for i in np.flatnonzero(~model.predict(X))[:10]:
        ranking = explainer.rank(X.iloc[[i]], {}, one_action(prediction >= 0.5, rs.Change("home")))
        assert sum((X.iloc[i].to_dict() | advised(ranking))[level] for level in levels) == 1


def act(model, X, row, goal, change, **options):
    return rs.Explainer(model, X, **options).rank(row, {}, one_action(goal, change)).best


@pytest.mark.parametrize("dtype", [float, "float32", "Float64", object])
def test_caps_and_plans_stay_whole(dtype):
    X = pd.DataFrame({"cards": np.array([0.0, 1, 2, 3, 4, 9])}).astype(dtype)

    def model(x):
        cards = x["cards"].astype(float)
        assert not np.mod(cards, 1).any()
        return -cards

    capped = act(model, X, X[5:], prediction >= -6.6, rs.Change("cards", "down", at_most=2.5))
    assert (chance(capped), capped.smallest_change) == (0, None)
    free = act(model, X, X[5:], prediction >= -6.6, rs.Change("cards"))
    assert free.smallest_change.changes == {"cards": 6}
    with pytest.raises(rs.InputError, match="whole numbers"):
        act(model, X, X[5:], prediction >= 0, rs.Change("cards", to=2.5))


@pytest.mark.parametrize(
    "hold",
    [
        lambda months: pd.Categorical(months, ordered=True),
        lambda months: pd.Categorical(months, [36, 120, 12, 60, 24]),
        lambda months: 2**60 + months,
    ],
)
def test_a_cap_on_a_category_of_numbers_is_in_their_own_units(hold):
    X = pd.DataFrame({"term": hold(np.array([12, 24, 36, 60, 120]))})

    def months(x):
        return np.array([int(term) % 2**60 for term in x["term"]])

    for cap, share in [(23, 0), (30, 0), (36, 0.4), (100, 0.4)]:
        entry = act(months, X, X[3:4], prediction <= 24, rs.Change("term", "down", at_most=cap))
        assert chance(entry) == share
        if share:
            assert entry.smallest_change.changes["term"] % 2**60 == 24
        else:
            assert entry.smallest_change is None


@pytest.mark.parametrize("drop_first", [False, True])
@pytest.mark.parametrize("dtype", [bool, float])
def test_every_change_keeps_a_one_hot_group_one_category(drop_first, dtype, rng):
    homes = rng.choice(["family", "own", "rent"], 90)
    X = pd.get_dummies(normal(rng, 90, "a").assign(home=homes), drop_first=drop_first, dtype=dtype)
    levels, row = list(X.columns[1:]), X[homes == "rent"][:1]
    owners, renters = (homes == "own").mean(), (homes == "rent").mean()

    def model(x):
        assert x[levels].sum(axis=1).between(0 if drop_first else 1, 1).all()
        return 2.0 * x["home_own"] - x["home_rent"] + 0 * x["a"]

    def tried(goal, change):
        entry = act(model, X, row, goal, change, groups={"home": levels})
        assert (entry.smallest_change is not None) == (chance(entry) > 0)
        if entry.smallest_change is not None:
            assert model(row.assign(**entry.smallest_change.changes)).item() >= goal.value
        return pytest.approx(chance(entry))

    assert tried(prediction >= 2, [rs.Change("home"), rs.Change("a")]) == owners
    assert tried(prediction >= 0, rs.Change("home_own", "up")) == owners
    assert tried(prediction >= 0, rs.Change("home_own", "down")) == 0
    assert tried(prediction >= 0, rs.Change("home_rent")) == 1 - renters
    assert tried(prediction >= 2, rs.Change("home_own", to=1)) == 1
    assert tried(prediction >= 2, rs.Change("home", to="own")) == 1
    assert tried(prediction >= 0, rs.Change("home_rent", to=0)) == (
        1 if drop_first else 1 - renters
    )
    assert tried(prediction >= 2, [rs.Change("home_own"), rs.Change("home_rent", "down")]) == owners
    with pytest.raises(rs.InputError, match="one category"):
        tried(prediction >= 0, [rs.Change("home_own", to=1), rs.Change("home_rent", to=1)])


@pytest.mark.filterwarnings("error")
def test_infinities_never_become_gaps():
    X = pd.DataFrame({"r": [np.inf, np.inf, -np.inf, 0.25, 1.5, 3.5]})

    def model(x):
        assert x["r"].notna().all()
        return x["r"].clip(-9, 9)

    down = act(model, X, X[:1], prediction <= 2, rs.Change("r", "down"))
    assert down.smallest_change.moves[0].after == pytest.approx(2, abs=0.002)
    for change in (rs.Change("r"), rs.Change("r", "up"), rs.Change("r", at_most=1)):
        for rows in (X[:1], X[2:3], X):
            assert np.isfinite(act(model, X, rows, prediction >= 1, change).reward)


def test_a_second_marker_of_a_gap_is_no_target():
    X = pd.DataFrame({"c": pd.Series(["p", "q", None, np.nan, np.nan], dtype=object)})
    entry = act(lambda x: 1.0 * (x["c"] != "p"), X, X[:1], prediction >= 1, rs.Change("c"))
    assert (chance(entry), entry.smallest_change.moves[0].after) == (0.2, "q")


@pytest.mark.parametrize("size", [1e-3, 1, 1e9])
def test_what_is_printed_is_what_was_scored(size, rng):
    X, cap = size * (1000 + normal(rng, 200, "ab")), size * 0.777777777
    for i in range(5):
        own = X.iloc[i]
        changes = [rs.Change("a", at_most=cap), rs.Change("b")]
        goal = prediction >= own.sum() + size
        found = act(lambda x: x["a"] + x["b"], X, X[i : i + 1], goal, changes).smallest_change
        moves = re.findall(r"(\w) from \S+ to ([\d,.]*\d)", str(found))
        printed = {name: float(new.replace(",", "")) for name, new in moves}
        assert sum((dict(own) | printed).values()) == found.prediction
        assert abs(printed.get("a", own.a) - own.a) <= cap


def test_advise_switches_a_named_level_under_trees(rng):
    homes = rng.choice(["family", "own", "rent", "shared"], 300)
    X = pd.get_dummies(normal(rng, 300, "a").assign(home=homes), dtype=int)
    levels = list(X.columns[1:])
    model = DecisionTreeRegressor(max_depth=3).fit(X, X.a - 3 * X.home_rent)
    advice = rs.Explainer(model, X, groups={"home": levels}).advise(
        X[:12], {}, one_action(prediction >= -1, rs.Change("home_own")), higher_is_better=True
    )
    for i in range(12):
        moved = X.assign(a=X.a[i])
        if homes[i] != "own":
            moved.loc[homes != "own", levels] = X.loc[i, levels].to_numpy()
        assert advice.chance[i] == pytest.approx((model.predict(moved) >= -1).mean())


def test_a_move_from_or_to_a_level_that_the_data_lacks():
    X = pd.DataFrame({"term": pd.Categorical([12, 24, 36, 60], ordered=True)})
    explainer, row = rs.Explainer(lambda x: x["term"].astype(int), X), {"term": 30}
    decision = one_action(prediction <= 24, rs.Change("term", "down", at_most=10))
    candidates = {"others": pd.DataFrame({"term": [21, 21, 50]})}
    ranking = explainer.rank(row, candidates, decision, min_rows=1)
    assert chance(ranking["classical"]) == 0.5
    assert advised(ranking) == {"term": 24}
    advice = explainer.advise(row, candidates, decision, min_rows=1, higher_is_better=False)
    assert advice.chance[0] == pytest.approx(2 / 3)


def test_a_row_that_stays_at_infinity_has_moved_by_nothing():
    X = pd.DataFrame({"r": [np.inf, 0.5, 1.5]})
    decision = one_action(prediction >= 1, rs.Change("r", "up"))
    explainer = rs.Explainer(lambda x: x["r"].clip(upper=9), X)
    advice = explainer.advise(X, {}, decision, higher_is_better=True)
    assert advice.effort[0] == 0
    assert advice.new_r.tolist() == [np.inf, 1, 1.5]
