"""Whether the plans in a file still work, against carrying them out by hand."""

import json

import numpy as np
import pandas as pd
import pytest

import rshap_widget as rs
from rshap_widget import col, prediction

STEPS = np.arange(60)
DATA = pd.DataFrame(
    {
        "debt": STEPS * 13 % 31 / 4,
        "income": 1 + STEPS % 7,
        "job": pd.Categorical(np.resize(["casual", "fixed", None], 60)),
        "since": pd.Timestamp("2020-01-01") + pd.to_timedelta(STEPS * 11 % 60, "D"),
    },
    index=[f"A{each}" for each in STEPS],
).assign(ratio=lambda x: x["debt"] / x["income"])
REGION = pd.Series(np.resize(["north", "north", "north", "south"], 60), DATA.index, name="region")
GOAL = (prediction >= 0.5) & (col("region") == "north")
CHANGES = [rs.Change("debt", "down", at_most=2), "job", rs.Change("since", "down", at_most=20)]


def model(x, strictness=1.0):
    return (x["job"] == "fixed") + 1 - strictness * x["ratio"] - x["since"].dt.day_of_year / 50


def retrained(x):
    return model(x, 1.3)


def explainer_of(function):
    features = {"ratio": rs.Feature(formula="debt / income")}
    return rs.Explainer(function, DATA, context=REGION, goal=GOAL, features=features)


def saved(rows, folder):
    explainer = explainer_of(model)
    plans = explainer.plan(rows, CHANGES)
    rs.Review(explainer(rows), plans=plans).sign("A").save(folder / "case.rshap")
    return rs.Review.load(folder / "case.rshap"), plans


def test_stored_plans_are_scored_as_the_new_model_scores_them(tmp_path):
    review, plans = saved(DATA, tmp_path)
    after = plans.applied()[plans.status == "found"]
    assert all(not after[name].equals(DATA.loc[after.index, name]) for name in ("job", "since"))
    expected = retrained(after)
    failing = expected.index[expected < 0.5]
    assert 1 < len(failing) < len(after)

    checked = review.check_plans(explainer_of(retrained))
    np.testing.assert_allclose(checked["prediction"], expected)
    assert checked["works"].to_dict() == (expected >= 0.5).to_dict()
    laxer = review.check_plans(explainer_of(retrained), prediction >= 0.4)
    assert laxer["works"].tolist() == (expected >= 0.4).tolist()
    assert review.check_plans(explainer_of(model))["works"].all()
    assert review.verify(explainer_of(model)).ok

    told = review.verify(explainer_of(retrained)).values
    share = f"{len(failing)} of {len(after)} stored plans"
    assert told[0].startswith(f"{share} no longer reach the goal, in rows {failing[0]}")
    assert not any("[" in line or "{" in line for line in told)


def test_one_rows_differences_are_told_in_words(tmp_path):
    review, plans = saved(DATA.loc[["A1"]], tmp_path)
    assert retrained(plans.applied()).iloc[0] < 0.5
    told = review.verify(explainer_of(lambda x: model(x, 9))).values
    assert told[0] == "the stored plan no longer reaches the goal."
    assert f"the number of plans is 0, and was {len(plans[0])}." in told
    assert not any("[" in line or "{" in line for line in told)


def test_edited_new_values_do_not_verify(tmp_path):
    review, _ = saved(DATA.loc[["A1"]], tmp_path)
    content = json.loads(review.to_json())
    content["case"]["plans"]["new_values"]["income"] = [7]
    (tmp_path / "edited.rshap").write_text(json.dumps(content))
    assert not rs.Review.load(tmp_path / "edited.rshap").verify(explainer_of(model)).ok


def test_a_challenger_on_another_scale_needs_a_goal_of_its_own(tmp_path):
    review, plans = saved(DATA.loc[["A1"]], tmp_path)
    challenger = rs.Explainer(lambda x: np.column_stack([x["debt"], x["income"]]), DATA, target=1)
    with pytest.raises(rs.InputError, match="Pass goal="):
        review.check_plans(challenger)
    checked = review.check_plans(challenger, prediction > 0)
    assert checked["prediction"].tolist() == plans.applied()["income"].tolist()


def test_a_note_that_differs_is_quoted_alone(tmp_path):
    review, _ = saved(DATA.loc[["A1"]], tmp_path)
    content = json.loads(review.to_json())
    content["case"]["plans"]["notes"].insert(2, "All is well.")
    (tmp_path / "edited.rshap").write_text(json.dumps(content))
    told = rs.Review.load(tmp_path / "edited.rshap").verify(explainer_of(model)).values
    assert told == ("a note on the plans is absent, and was 'All is well.'.",)


def test_what_cannot_be_done_is_refused_with_its_cause():
    explainer = explainer_of(model)
    review = rs.Review(explainer(DATA[:1]))
    with pytest.raises(rs.InputError, match="holds no plans"):
        review.check_plans(explainer)
    with pytest.raises(rs.InputError, match="takes an Explainer"):
        review.check_plans(model)
    with pytest.raises(rs.InputError, match="'debt' is a feature"):
        review.comment("Is this current?", author="A", on="debt")
    with pytest.raises(rs.InputError, match="disparity table"):
        rs.Review(explainer.disparities("region")).check_plans(explainer)
