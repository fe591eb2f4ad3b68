"""Plans against exhaustive search, for every family of model, under random limits and goals."""

import itertools
import re
import zlib

import numpy as np
import pandas as pd
import pytest
from plan_world import (
    DATA,
    FAMILIES,
    GRIDS,
    carried_out,
    every_plan,
    fitted,
    is_allowed,
    predict,
    random_change,
)

import rshap_widget as rs
from rshap_widget import col, prediction

QUESTIONS = 10
_MOVE = re.compile(
    r"(?:raise|lower|change|set) (\w+) (?:from \S+ )?to (\S+?)(?=[:,]? |$)", re.IGNORECASE
)


def random_goal(rng, scores):
    """A goal, and the same as a function of a table and its predictions."""
    # Some cut-offs are predictions themselves, where only the model can say who passes.
    low, high = np.sort(rng.choice(scores, 2)).tolist()
    if rng.random() < 0.5:
        low, high = round(low, 2), round(high, 2)
    return [
        (prediction >= high, lambda x, p: p >= high),
        (prediction > high, lambda x, p: p > high),
        (prediction <= low, lambda x, p: p <= low),
        (prediction < low, lambda x, p: p < low),
        (prediction.between(low, high), lambda x, p: (p >= low) & (p <= high)),
        (~prediction.between(low, high), lambda x, p: (p < low) | (p > high)),
        ((prediction >= low) & (col("count") <= 4), lambda x, p: (p >= low) & (x["count"] <= 4)),
        (
            (prediction >= high) & ((col("town") != "west") | (col("rate") < 0)),
            lambda x, p: (p >= high) & ((x["town"] != "west") | (x["rate"] < 0)),
        ),
    ][rng.integers(8)]


def read_back(sentence):
    """The changes, from the words alone."""
    instruction = sentence.rsplit(":", 1)[0]
    return {
        name: next(value for value in GRIDS[name] if text in (str(value), f"{value}"[:-2]))
        for name, text in _MOVE.findall(instruction)
    }


def region_points(rng, row, plan):
    """Every point of the grid in the region, and some between those."""
    values = {name: GRIDS[name] for name in plan.changes}
    if "rate" in values:
        values["rate"] = [*values["rate"], *rng.uniform(-0.3, 0.4, 6)]
    points = [dict(zip(values, each, strict=True)) for each in itertools.product(*values.values())]
    return rs.Explainer(lambda x: x["count"], carried_out(row, *points)).select(plan.region)


@pytest.mark.parametrize("family", FAMILIES)
def test_plans_are_the_cheapest_that_work(family):
    rng = np.random.default_rng(zlib.crc32(family.encode()))
    model, is_proved = fitted(family), FAMILIES[family][2]
    target = 1 if "three" in family else None
    explainer = rs.Explainer(model, DATA, target=target)
    # A line's or a network's last digit depends on the batch, so no cut-off may turn on it.
    is_stepwise = family not in ("logistic", "logistic, three classes", "splines", "poisson")
    scores = predict(model, DATA) + (0 if is_stepwise and is_proved else 1e-10)
    seen = set()
    for question in range(QUESTIONS):
        names = rng.choice(list(GRIDS), rng.integers(1, 5), replace=False)
        changes = [random_change(rng, name) for name in names]
        goal, is_met = random_goal(rng, scores)
        also = [fitted(family, 1)] if rng.random() < 0.3 else []
        most = rng.choice([None, None, 1, 2])
        rows = DATA.sample(4, random_state=question)
        plans = explainer.plan(rows, changes, goal, max_changes=most, also=also)

        def works(table, is_met=is_met, also=also):
            return np.all([is_met(table, predict(each, table)) for each in [model, *also]], axis=0)

        for i, row in enumerate(rows.to_dict("records")):
            asked = f"{row} {changes} {goal} max_changes={most} also={len(also)}"
            table, costs, changed = every_plan(row, changes)
            usable = works(table) & [len(each) <= (most or 9) for each in changed]
            seen.add(plans.status[i])
            if usable[0]:
                assert (plans.status[i], plans.costs[i], plans[i]) == ("met", 0, []), asked
                continue
            statuses = ("impossible", "optimal") if is_proved else ("not found", "found")
            assert plans.status[i] == statuses[int(usable.any())], asked
            assert plans.costs[i] == pytest.approx(costs[usable].min(initial=np.inf)), asked
            for plan in plans[i]:
                assert plan.cost == pytest.approx(costs[usable].min(), abs=1e-8), asked
                assert usable[[each == set(plan.changes) for each in changed]].any(), asked
                usable &= [not each >= set(plan.changes) for each in changed]
                assert read_back(str(plan)) == plan.changes, str(plan)
                after = carried_out(row, plan.changes)
                assert works(after), asked
                assert plan.prediction == pytest.approx(predict(model, after)[0], rel=1e-6)
                assert plan.is_cheapest == is_proved
            assert len(plans[i]) == 3 or not usable.any(), asked
            for plan in plans[i][:1]:
                inside = region_points(rng, row, plan)
                assert works(inside).all(), f"{plan} {asked}"
                for change in changes:
                    own, values = row[change.feature], inside[change.feature].unique()
                    moves = change.feature in plan.changes
                    assert not moves or all(is_allowed(change, own, each) for each in values), asked
                real = explainer.select(plan.region)
                assert plan.support == (
                    is_met(real, predict(model, real)).sum() if len(real) else 0
                )
        applied = plans.applied()
        assert applied.dtypes.equals(DATA.dtypes)
        assert works(applied).tolist() == np.isfinite(plans.costs).tolist()
        pd.testing.assert_frame_equal(applied[np.isinf(plans.costs)], rows[np.isinf(plans.costs)])
    assert len(seen) == 3
