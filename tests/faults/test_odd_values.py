"""Durations, open ranges, nullable float32 and counts that are none."""

import numpy as np
import pandas as pd
import pytest

import rshap_widget as rs
from rshap_widget import col, prediction

AGES = pd.DataFrame({"age": np.arange(100.0)})


def test_one_day_is_singular_in_a_plan_and_in_a_letter():
    data = pd.DataFrame({"wait": pd.to_timedelta(np.arange(1, 41), unit="D")})
    explainer = rs.Explainer(lambda x: x["wait"].dt.days, data, goal=prediction >= 3)
    assert "from 1 day to 3 days" in explainer.plan(data[:1], "wait").summary()
    assert "3 days instead of 1 day\n" in explainer.notices(data[:1], "wait")[0].text


def test_a_plan_names_one_more_level_rather_than_count_it():
    data = pd.DataFrame({"job": list("abcdefghi") * 5})
    explainer = rs.Explainer(lambda x: (x["job"] != "a") * 1.0, data, goal=prediction >= 1)
    sentence = explainer.plan(data[:1], "job").summary()
    assert "to b (or c, d, e, f, g, h or i)" in sentence


@pytest.mark.parametrize("dtype", ["float32", "Float32"])
def test_a_tenth_away_is_within_a_tenth(dtype):
    data = pd.DataFrame({"rate": pd.Series(np.arange(40) / 10, dtype=dtype)})
    explainer = rs.Explainer(lambda x: x["rate"].astype(float), data)
    sizes = explainer(data, col("rate").within(0.1)).n_reference
    assert sizes.tolist() == [2, *[3] * 38, 2]
    for row in range(1, 12):
        goal = prediction >= row / 10 + 0.05
        plans = explainer.plan(data.loc[[row]], rs.Change("rate", at_most=0.1), goal)
        assert np.isfinite(plans.costs).all()


def test_a_range_with_an_infinite_end_has_one_side():
    goal = prediction.between(50, np.inf) & col("age").between(-np.inf, 80)
    explainer = rs.Explainer(lambda x: x["age"], AGES, goal=goal)
    assert explainer.select(goal)["age"].tolist() == list(range(50, 81))
    assert "(this must be at most 80)" in explainer.notices(AGES[90:91])[0].text
    assert "the score is at least 50 and" in rs.Review(explainer(AGES[:1])).to_html()
    assert explainer(AGES[:1]).reasons()["feature"].tolist() == ["age"]


@pytest.mark.parametrize("count", [1.5, "2"])
def test_a_count_or_a_row_that_is_no_whole_number_is_refused(count):
    explainer = rs.Explainer(lambda x: x["age"], AGES, goal=prediction >= 50)
    utility = pd.DataFrame({"met": [4], "missed": [-1]}, index=["wait"])
    decision = rs.Decision(utility, rs.Recourse(actions={"wait": rs.Change("age")}))
    with pytest.raises(rs.InputError, match="k is the number of rules"):
        explainer.suggest(AGES[:1], decision, k=count)
    with pytest.raises(rs.InputError, match="There is no row"):
        explainer(AGES[:3]).plot("waterfall", row=count)
