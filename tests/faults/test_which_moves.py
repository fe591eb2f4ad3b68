"""Advice can be followed."""

import lightgbm
import numpy as np
import pandas as pd
from fault_cases import advised, chance, normal, one_action
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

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
