"""The search for models that cannot be read, and its regions. Every model here is a function."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor

import rshap_widget as rs

WEIGHTS = np.array([1.0, 2, 3, 5, 7, 11])


def weighted(table):
    return table.to_numpy() @ WEIGHTS


def wavy(table):
    a, b, c, d = table.to_numpy().T[:4]
    return np.sin(a / 2) * b + c * d / 4 - np.abs(a - d)


def whole_numbers(rng, columns, top):
    data = pd.DataFrame(rng.integers(0, top + 1, (300, columns))).add_prefix("x")
    data.iloc[-2], data.iloc[-1] = 0, top
    return data


def at_unit_cost(data):
    return [rs.Change(name, cost=1) for name in data]


def changed(row, *settings):
    return pd.DataFrame([{**row, **each} for each in settings])


def drawn_in_region(row, plan, rng, count=2000):
    """Some of the points are corners."""
    points = pd.DataFrame(dict(row), index=range(count))
    for move in plan.moves:
        low, high = move.ends
        shares = rng.random(count)
        shares[:100] = np.rint(shares[:100])
        points[move.feature] = np.clip(low + shares * (high - low), low, high)
    return points


@pytest.mark.parametrize("max_changes", [None, 2])
def test_a_small_space_gives_the_true_cheapest_plans(rng, max_changes):
    data = whole_numbers(rng, 4, 7)
    prices = np.array([1, 1.13, 1.29, 1.71])
    changes = [rs.Change(name, cost=price) for name, price in zip(data, prices, strict=True)]
    rows = data[wavy(data) < 9][:12]
    explainer = rs.Explainer(wavy, data, goal=rs.prediction >= 9)
    plans = explainer.plan(rows, changes, k=3, max_changes=max_changes)
    grid = np.indices([8] * 4).reshape(4, -1).T
    grid = grid[wavy(pd.DataFrame(grid)) >= 9]
    for row, found, status in zip(rows.to_numpy(), plans, plans.status, strict=True):
        moved, costs = grid != row, np.abs(grid - row) @ prices
        costs[moved.sum(axis=1) > (max_changes or 4)] = np.inf
        expected = []
        while len(expected) < 3 and np.isfinite(costs.min()):
            expected.append(costs.min())
            costs[moved[:, moved[costs.argmin()]].all(axis=1)] = np.inf
        assert [plan.cost for plan in found] == pytest.approx(expected)
        assert status == ("found" if expected else "not found")


@pytest.mark.parametrize(("levers", "top"), [(6, 400_000), (50, 1000)])
def test_a_linear_model_costs_about_what_its_strongest_levers_first_would(rng, levers, top):
    data = whole_numbers(rng, levers, top)
    weights = rng.uniform(1, 3, levers)
    cut_off = 0.8 * top * weights.sum()
    rows = data[data.to_numpy() @ weights < cut_off][:4]
    explainer = rs.Explainer(lambda table: table.to_numpy() @ weights, data)
    plans = explainer.plan(rows, at_unit_cost(data), rs.prediction >= cut_off, k=1)
    for row, cost in zip(rows.to_numpy(), plans.costs, strict=True):
        order = np.argsort(-weights)
        rooms = np.append(0, (top - row)[order])
        gains = np.cumsum(rooms * np.append(0, weights[order]))
        least = np.interp(cut_off - row @ weights, gains, rooms.cumsum())
        assert least <= cost <= 1.05 * least


@pytest.mark.parametrize("width", [0, 3])
def test_a_narrow_band_is_reached_from_either_side(rng, width):
    data = whole_numbers(rng, 6, 10_000)
    goal = rs.prediction.between(150_000, 150_000 + width)
    rows = data[np.abs(weighted(data) - 150_000) > 5000][:12]
    plans = rs.Explainer(weighted, data, goal=goal).plan(rows, at_unit_cost(data), k=1)
    after = weighted(plans.applied())
    assert ((after >= 150_000) & (after <= 150_000 + width)).all()
    assert len(set(np.sign(weighted(rows) - 150_000))) == 2


def test_rules_on_columns_guide_the_search(rng):
    data = whole_numbers(rng, 6, 10_000)
    row = dict.fromkeys(data, 1000)
    narrow = rs.col("x0").between(5000, 5002) & ~(rs.prediction < 44_000)
    plans = rs.Explainer(weighted, data).plan(
        row, at_unit_cost(data), narrow | (rs.col("x1") >= 9000), k=2
    )
    first, second = plans[0]
    # Raising x0 adds 4,000 to 29,000, and x5 is the cheapest way to the other 11,000, and then x4.
    assert first.changes["x0"] in range(5000, 5003)
    assert first.cost == pytest.approx(5000, rel=0.02)
    assert second.cost == pytest.approx(4000 + 11_000 / 7, rel=0.02)


def test_the_one_level_that_works_is_found_among_many(rng):
    levels = [f"L{i}" for i in range(400)]
    data = pd.DataFrame({"a": levels * 2, "b": rng.permutation(levels * 2)})
    data["x"] = rng.normal(size=len(data))

    def model(table):
        return 10.0 * (table["a"] == "L271") + 10.0 * (table["b"] == "L33") + table["x"]

    plans = rs.Explainer(model, data, goal=rs.prediction >= 19).plan(
        {"a": "L0", "b": "L1", "x": 0.0}, ["a", "b", "x"], k=1
    )
    assert plans[0][0].changes == {"a": "L271", "b": "L33"}


def test_plans_keep_to_their_limits_and_cannot_be_trimmed(rng):
    data = whole_numbers(rng, 6, 40)
    changes = [rs.Change(name, "up", at_most=25) for name in data]
    rows = data[wavy(data) < 200][:8]
    plans = rs.Explainer(wavy, data, goal=rs.prediction >= 200).plan(rows, changes, max_changes=2)
    assert sum(map(len, plans)) >= len(rows)
    for (_, row), found in zip(rows.iterrows(), plans, strict=True):
        assert [plan.cost for plan in found] == sorted(plan.cost for plan in found)
        for rank, plan in enumerate(found):
            new = plan.changes
            assert len(new) <= 2
            assert all(0 < value - row[name] <= 25 for name, value in new.items())
            assert not any(set(earlier.changes) <= set(new) for earlier in found[:rank])
            assert wavy(changed(row, new))[0] == pytest.approx(plan.prediction)
            assert plan.prediction >= 200
            less = [{**new, name: value} for name in new for value in (new[name] - 1, row[name])]
            assert (wavy(changed(row, *less)) < 200).all()


def test_a_plan_holds_under_every_model(rng):
    data = whole_numbers(rng, 6, 1000)

    def mirrored(table):
        return table.to_numpy() @ WEIGHTS[::-1]

    explainer = rs.Explainer(weighted, data, goal=rs.prediction >= 24_000)
    after = explainer.plan(data[:6], list(data), k=1, also=[mirrored]).applied()
    assert (np.minimum(weighted(after), mirrored(after)) >= 24_000).all()


def test_a_goal_out_of_reach_is_not_called_impossible(rng):
    data = whole_numbers(rng, 6, 100)
    explainer = rs.Explainer(weighted, data, goal=rs.prediction >= 1e6)
    assert list(explainer.plan(data[:1], list(data)).status) == ["not found"]
    assert list(explainer.plan(data[:1], ["x0"]).status) == ["not found"]


def test_a_rows_plans_do_not_depend_on_the_rows_beside_it(rng):
    data = whole_numbers(rng, 6, 100)
    rows = data[wavy(data) < 1500][:40]
    explainer = rs.Explainer(wavy, data, goal=rs.prediction >= 1500)
    together = explainer.plan(rows, list(data))
    for position in (0, 17, 39):
        assert explainer.plan(rows.iloc[position], list(data))[0] == together[position]


def test_a_smooth_monotone_models_region_reaches_the_end_of_the_data(rng):
    data = whole_numbers(rng, 6, 100_000)
    explainer = rs.Explainer(weighted, data, goal=rs.prediction >= 2_500_000)
    for plan in explainer.plan(data[:1], list(data))[0]:
        assert len(plan.moves) > 1
        assert [move.ends for move in plan.moves] == [(m.after, 100_000) for m in plan.moves]


def test_a_region_stops_at_the_one_value_that_a_rule_leaves_out(rng):
    data = whole_numbers(rng, 6, 100_000)
    goal = (rs.prediction >= 110_000) & (rs.col("x5") != 61_234)
    plans = rs.Explainer(weighted, data).plan(dict.fromkeys(data, 0), ["x5"], goal)
    assert plans[0][0].moves[0].ends == (10_000, 61_233)


@pytest.mark.parametrize("kind", ["smooth", "forest", "verdict"])
def test_the_goal_holds_throughout_a_region(rng, kind):
    data = pd.DataFrame(rng.uniform(0, 8, (400, 4))).add_prefix("x")
    noisy = wavy(data) + rng.normal(0, 3, len(data))
    forest = RandomForestRegressor(5, random_state=0).fit(data, noisy)
    models = {
        "smooth": lambda table: wavy(table) / 8,
        "forest": lambda table: forest.predict(table) / 8,
        "verdict": lambda table: (forest.predict(table) >= 8).astype(float),
    }
    model = models[kind]
    rows = data[model(data) < 1][:4]
    plans = rs.Explainer(model, data, goal=rs.prediction >= 1).plan(rows, list(data), k=2)
    for (_, row), found in zip(rows.iterrows(), plans, strict=True):
        assert found
        for plan in found:
            assert (model(drawn_in_region(row, plan, rng)) >= 1).all()
