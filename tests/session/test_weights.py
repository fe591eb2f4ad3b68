"""A weighted workbench draws what repeated rows would, and counts the rows that there are."""

import numpy as np
import pandas as pd
import pytest
from seats import shown

import rshap_widget as rs
from rshap_widget import col, prediction

RNG = np.random.default_rng(0)
DATA = pd.DataFrame({"age": RNG.integers(20, 70, 200), "job": RNG.choice(["a", "b", "c"], 200)})
WEIGHTS = RNG.integers(0, 3, 200) * np.where((DATA["age"] > 45) | (DATA["job"] == "c"), 4, 1)
DATA.loc[199] = [500, "d"]
WEIGHTS[199] = 0
REAL = DATA[WEIGHTS > 0]
REPEATED = DATA.loc[DATA.index.repeat(WEIGHTS)].reset_index(drop=True)
OLDER = rs.Subspace(col("age") >= 40, col("job").isin(["a", "c"]))


def score(rows):
    return rows["age"] + 0.25 * (rows["job"] == "c")


@pytest.fixture
def opened():
    workbenches = []

    def open_one(data=DATA, weights=WEIGHTS, rows=None, reference=None, **options):
        explainer = rs.Explainer(score, data, weights=weights, **options)
        candidates = None if reference is None else {"chosen": reference}
        workbenches.append(rs.Workbench(explainer, rows, candidates))
        return workbenches[-1]

    yield open_one
    for workbench in workbenches:
        workbench.close()


def shares(heights, whole):
    return np.divide(heights, np.sum(whole))


def test_histograms_are_those_of_repeated_rows_and_counts_are_real(opened):
    view = shown(opened(reference=OLDER)).editors["subspace"]
    plain = shown(opened(REPEATED, None, reference=OLDER)).editors["subspace"]
    found, expected = (each["cards"][0]["histogram"] for each in (view, plain))
    assert found["ends"] == expected["ends"]
    for bars in ("counts", "inside"):
        np.testing.assert_allclose(*(shares(h[bars], h["counts"]) for h in (found, expected)))
    assert (found["is_weighted"], expected["is_weighted"]) == (True, False)

    inside = WEIGHTS[(DATA["age"] >= 40) & DATA["job"].isin(["a", "c"])]
    assert (view["count"], view["total"]) == (np.count_nonzero(inside), len(REAL))
    assert view["share"] == f"{plain['count'] / plain['total']:.0%}"
    assert f"count as {int(inside.sum() ** 2 / (inside**2).sum())}" in view["weighting"]
    assert (plain["share"], plain["weighting"]) == ("", "")
    assert [
        (each["label"], each["count"], each["share"]) for each in view["cards"][1]["levels"]
    ] == [
        (job, (REAL["job"] == job).sum(), f"{(REPEATED['job'] == job).mean():.0%}") for job in "abc"
    ]


def test_equal_weights_show_what_no_weights_do(opened):
    weighted = shown(opened(DATA, 0.1 * (WEIGHTS > 0), REAL[:1], OLDER)).editors
    plain = shown(opened(REAL, None, REAL[:1], OLDER)).editors
    assert weighted["subspace"] == plain["subspace"]
    assert weighted["candidates"] == plain["candidates"]


@pytest.mark.parametrize("goal", [None, prediction >= 60])
@pytest.mark.parametrize("scale", [1, 0.1])
def test_the_opening_row_and_cut_are_those_of_repeated_rows(opened, goal, scale):
    found = opened(weights=scale * WEIGHTS, goal=goal).ranking
    expected = opened(REPEATED, None, goal=goal).ranking
    assert found.inquiry.candidates == expected.inquiry.candidates
    assert found.best.explanation.predictions == expected.best.explanation.predictions


def test_the_plan_tab_weighs_its_strips_and_its_cohort(opened):
    workbench = opened(rows=DATA[:50], goal=prediction >= 50)
    view = shown(workbench).plan
    plain = shown(opened(REPEATED, None, REPEATED[:50], goal=prediction >= 50)).plan
    assert (view["is_weighted"], plain["is_weighted"]) == (True, False)
    for lines in zip(view["features"], plain["features"], strict=True):
        bars = [line["strip"]["counts"] for line in lines]
        np.testing.assert_allclose(*(shares(each, each) for each in bars))
    misses = DATA["age"][:50] < 50
    share = np.average(misses, weights=WEIGHTS[:50])
    assert view["goal"]["standing"].endswith(f"missed by {misses.sum()} ({share:.0%} by weight).")
    tried = workbench.perform({"do": "try_values", "values": {"job": 0}})["tried"]
    assert tried.prediction == pytest.approx(np.average(DATA["age"][:50], weights=WEIGHTS[:50]))
    assert f"({1 - share:.0%} by weight) would meet" in tried.text


@pytest.mark.parametrize("base", [rs.Subspace(), rs.Subspace.just_passing(40, n=30)])
def test_a_cohorts_references_are_counted_as_they_are_explained(opened, base):
    reference = base.where(col("job").same())
    editors = shown(opened(rows=DATA[:20], reference=reference)).editors
    sizes = rs.Explainer(score, DATA, weights=WEIGHTS)(DATA[:20], reference).n_reference
    assert editors["subspace"]["cohort"]["sizes"] == f"{sizes.min()} to {sizes.max()}"
    assert editors["subspace"]["share"] == ""


def test_a_mask_counts_no_row_of_weight_0(opened):
    chips = shown(opened(reference=DATA["job"] == "a")).editors["candidates"]
    assert [int(chip["count"]) for chip in chips] == [(REAL["job"] == "a").sum(), len(REAL)]


def test_the_table_shows_each_rows_weight(opened):
    page = opened(weights=WEIGHTS / 4).perform({"do": "find_rows"})["rows"]
    assert page.is_weighted
    assert [float(row.weight) for row in page.rows] == (WEIGHTS[:8] / 4).tolist()
    assert not opened(weights=None).perform({"do": "find_rows"})["rows"].is_weighted
