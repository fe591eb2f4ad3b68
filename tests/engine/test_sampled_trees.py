"""Sampled values of trees behind a link, against brute force.

The models use a few columns of a wide table, so that the product samples and brute force is cheap.
"""

from functools import cache

import numpy as np
import oracles
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from xgboost import XGBClassifier, XGBRegressor

import rshap_widget as rs
from rshap_widget.models.trees.orders import changes_along

USED = [f"x{j}" for j in range(6)]
ROUTE = "sampled (walks through trees)"


@cache
def table(rows=3000, columns=26):
    data = oracles.normal_table(rows, columns, correlation=0.2)
    data.loc[data.index % 9 == 0, "x3"] = np.nan
    return data


def score(x):
    return x.x0 * x.x1 + x.x2 - x.x3.fillna(1) * (x.x4 > 0) + x.x5.abs()


def fitted(model, data, outcome):
    """The other columns are constant while it learns, so it never asks about them."""
    return model.fit(data.assign(**dict.fromkeys(data.columns.difference(USED), 0.0)), outcome)


@cache
def case(name):
    """A model, the explainer's options, and the output that they stand for."""
    data = table()
    outcome = score(data) + np.random.default_rng(0).normal(size=len(data)) / 2
    options = {"n_estimators": 40, "max_depth": 4}
    if name == "counts":
        model = fitted(XGBRegressor(objective="count:poisson", **options), data, outcome**2)
        return model, {}, model.predict
    if name == "three classes":
        model = fitted(XGBClassifier(**options), data, np.digitize(outcome, [0, 1.5]))
        return model, {"target": 1}, lambda x: model.predict_proba(x)[:, 1]
    cut = outcome.quantile(0.99 if name == "rare class" else 0.5)
    model = fitted(XGBClassifier(**options), data, outcome > cut)
    target = 0 if name == "first class" else 1
    return model, {"target": target}, lambda x: model.predict_proba(x)[:, target]


def brute_force(predict, rows, reference, players=None, allowed=lambda _: True):
    players = players or [[name] for name in USED]
    return np.array(
        [
            oracles.shapley(
                oracles.marginal_worth(predict, row, reference, players), len(players), allowed
            )
            for _, row in rows.iterrows()
        ]
    )


def assert_covered(found, truth, least=0.88, most=1.0):
    """``found`` has one explanation for each seed. Its leading features are those of ``truth``."""
    count = truth.shape[1]
    misses = np.array([each.values[:, :count] - truth for each in found])
    errors = np.array([each.standard_errors[:, :count] for each in found])
    assert {each.method for each in found} == {ROUTE}
    assert least <= np.mean(np.abs(misses) <= 1.96 * errors) <= most
    for each in found:
        oracles.assert_adds_up(each)


def by_seed(model, data, rows, reference, seeds=8, made=None, **options):
    explainer = rs.Explainer(model, data, **(made or {}))
    return [explainer.seeded(seed)(rows, reference, **options) for seed in range(seeds)]


@pytest.mark.parametrize(("players", "orders"), [(26, 1), (26, 64), (300, 33)])
def test_the_walk_gives_the_models_own_margin_at_every_step(players, orders):
    data = table(400, players).assign(x5=lambda x: pd.Categorical((3 * x.x5).round()))
    outcome = score(data.assign(x5=data.x5.astype(float) % 3)) + data.iloc[:, -1] > 1
    model = LGBMClassifier(n_estimators=15, min_data_per_group=5, verbose=-1).fit(data, outcome)
    read = rs.Explainer(model, data).engine.dataset.model
    core, bins = read.structure.core, read.data_scores.features
    assert len(core.nodes.sets) > 1
    forward = np.random.default_rng(0).random((orders, players)).argsort(axis=1)
    ranks = np.stack([forward, players - 1 - forward], axis=1)
    others = bins[:, 1 : 1 + orders]
    changes = changes_along(core.nodes, core.owners, bins[:, 0].copy(), others, ranks, 1)
    for order, side in {(0, 0), (orders - 1, 1)}:
        is_present = ranks[order, side] < np.arange(players + 1)[:, None]
        values = data.to_numpy(float)
        hybrids = pd.DataFrame(np.where(is_present, values[0], values[1 + order]))
        hybrids = hybrids.set_axis(data.columns, axis=1).astype({"x5": data.x5.dtype})
        margins = model.predict(hybrids, raw_score=True)
        np.testing.assert_allclose(changes[0, order, side], margins - margins[-1], atol=1e-9)


@pytest.mark.parametrize(
    "name", ["two classes", "first class", "rare class", "three classes", "counts"]
)
def test_values_converge_and_their_errors_hold(name):
    model, made, predict = case(name)
    rows, reference = table()[-4:], table()[:600]
    found = by_seed(model, table(), rows, reference, made=made)
    assert_covered(found, brute_force(predict, rows, reference), most=0.995)
    assert all(each.converged.all() for each in found)
    assert not found[0].values[:, len(USED) :].any()
    assert not found[0].standard_errors[:, len(USED) :].any()


@pytest.mark.parametrize("size", [1, 5, 3000])
@pytest.mark.parametrize("pairs", [4, 40])
def test_errors_hold_on_a_small_budget(size, pairs):
    model, made, predict = case("two classes")
    rows, reference = table()[-4:], table()[:size]
    found = by_seed(model, table(), rows, reference, 16, made, budget=50 * pairs + 2)
    assert_covered(found, brute_force(predict, rows, reference))


def test_whole_weights_are_repeated_rows():
    model, _, predict = case("two classes")
    data = table()[:300]
    weights = np.where(data.x0 > 1.5, 40, 1)
    found = by_seed(model, data, data[:4], None, made={"weights": weights})
    assert_covered(found, brute_force(predict, data[:4], data.loc[data.index.repeat(weights)]))


def test_a_group_is_one_player_and_a_matched_feature_gets_nothing():
    model, _, predict = case("two classes")
    data = table()[:500].assign(x5=0.7)
    found = by_seed(model, data, data[:4], None, made={"groups": {"both": ["x0", "x1"]}})
    players = [["x0", "x1"], ["x2"], ["x3"], ["x4"]]
    assert_covered(found, brute_force(predict, data[:4], data, players))
    assert not found[0].to_frame()["x5"].any()


def test_an_order_is_respected():
    model, _, predict = case("two classes")
    rows, reference = table()[-4:], table()[:300]
    order = rs.CausalGraph.from_order([["x0"], ["x1"]])
    found = by_seed(model, table(), rows, reference, order=order)
    truth = brute_force(predict, rows, reference, allowed=lambda o: o.index(0) < o.index(1))
    assert_covered(found, truth)


def test_rows_that_are_unusual_only_when_mixed_are_met():
    """The row and the whole reference score near 0. Three reference rows give hybrids near 1."""
    data = table().fillna(0)
    both = (data.x0 > 0.5) & (data.x1 > 0.5)
    luck = np.random.default_rng(0).random(len(data)) < 0.002 * (1 + (data.x2 > 0))
    model = fitted(GradientBoostingClassifier(random_state=0), data, both | luck)
    reference = data.assign(x0=-1.0 - data.x0.abs(), x1=-1.0 - data.x1.abs())
    reference.loc[[5, 1500, 2900], "x1"] = 1.0
    row = data[:1].assign(x0=1.0, x1=-1.0)
    found = by_seed(model, data, row, reference, seeds=12)
    truth = brute_force(lambda x: model.predict_proba(x)[:, 1], row, reference)
    assert_covered(found, truth)
    for each in found:
        assert each.converged.all()
        oracles.assert_close(each.values[:, :6], truth, 0.04)


def test_reference_errors_are_what_another_reference_would_change():
    model, _, _ = case("two classes")
    explainer, row = rs.Explainer(model, table()), table()[-1:]
    found = [
        explainer(row, table()[start : start + 50], intervals=True) for start in range(0, 3000, 50)
    ]
    spread = np.std([each.values[0, :6] for each in found], axis=0)
    stated = np.sqrt(np.mean([each.reference_errors[0, :6] ** 2 for each in found], axis=0))
    np.testing.assert_allclose(stated, spread, rtol=0.3)
    assert not explainer(row, table()[:1], intervals=True).reference_errors.any()


def test_a_rows_values_do_not_depend_on_the_rows_beside_it():
    explainer = rs.Explainer(case("two classes")[0], table())
    np.testing.assert_array_equal(
        explainer(table()[:5]).values[3], explainer(table()[3:4]).values[0]
    )


def test_a_hybrid_with_infinite_log_odds_is_named():
    data = table().fillna(0)
    forest = RandomForestClassifier(5, max_features=None, random_state=0)
    model = fitted(forest, data, (data.x0 > 0) & (data.x1 > 0) & (data.x2 + data.x5 > 0.3))
    unsure = data[np.isin(model.predict_proba(data)[:, 1].round(1), [0.2, 0.4, 0.6, 0.8])]
    with pytest.raises(rs.ModelError, match="exactly 0 or 1"):
        rs.Explainer(model, unsure, scale="logit")(unsure[:1])
