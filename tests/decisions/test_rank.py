import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import assert_close, normal_table
from scipy.stats import beta

import rshap_widget as rs
from rshap_widget import col, prediction, studies

DATA = normal_table(200, 3, correlation=0.5)
ROW = {"x0": -1.0, "x1": -0.5, "x2": 0.0}
EXPLAINER = rs.Explainer(lambda x: x["x0"] + x["x1"], DATA)
RECOURSE = rs.Recourse(
    prediction > 0, {"first": rs.Change("x0"), "second": rs.Change("x1"), "wait": []}
)
FREE = rs.Recourse(
    prediction > 0,
    {"first": rs.Change("x0", cost=0), "second": rs.Change("x1", cost=0), "wait": []},
)
utilities = st.lists(st.lists(st.integers(-5, 5), min_size=2, max_size=2), min_size=3, max_size=3)
cutoffs = st.lists(st.floats(-2, 3), min_size=1, max_size=4)


def decision(utility, credence=RECOURSE):
    return rs.Decision(pd.DataFrame(utility, index=["first", "second", "wait"]), credence)


def above(cuts):
    return {f"c{i}": rs.Subspace(col("x2") > cut) for i, cut in enumerate(cuts)}


@given(utilities, cutoffs)
def test_rationality_against_rewards_worked_out_by_hand(utility, cuts):
    ranking = EXPLAINER.rank(ROW, above(cuts), decision(utility, FREE))
    rewards = {}
    for name, cut in {**dict(zip(above(cuts), cuts, strict=True)), "classical": -np.inf}.items():
        z = DATA[DATA["x2"] > cut]
        if z.empty:
            assert name in ranking.failed
            continue
        chances = [(z["x0"] - 0.5 > 0).mean(), (z["x1"] - 1 > 0).mean(), 0]
        reward = max(
            p * good + (1 - p) * bad for p, (good, bad) in zip(chances, utility, strict=True)
        )
        assert ranking[name].reward == pytest.approx(reward)
        is_contrast = (z["x0"] + z["x1"] > 0).mean() >= 0.5
        if len(z) >= 30 and (is_contrast or name == "classical"):
            rewards[name] = reward
    assert ranking.best.name == next(
        name for name, reward in rewards.items() if reward >= max(rewards.values()) - 1e-9
    )


@given(utilities, cutoffs, st.floats(1e-3, 1e3), st.floats(-1e3, 1e3))
def test_rescaling_the_utilities_changes_no_choice(utility, cuts, factor, shift):
    plain, scaled = (
        EXPLAINER.rank(ROW, above(cuts), decision(u))
        for u in (utility, np.array(utility) * factor + shift)
    )
    assert [(e.name, e.action) for e in plain] == [(e.name, e.action) for e in scaled]


def test_ruth_is_told_to_repay_sooner(credit, lender):
    ranking = lender.rank(credit.rows, credit.candidates, credit.decision)
    peers = ranking["peers"]
    assert ranking.best.action == "repay sooner"
    assert 118 <= peers.n_reference <= 121
    np.testing.assert_allclose(peers.credences["approved"], [0.18, 0.0, 0.76], atol=0.03)
    values = peers.explanation.to_frame().iloc[0]
    assert list(np.sign(values[["gender", "marital", "age", "amount", "duration"]])) == [
        0,
        0,
        -1,
        1,
        -1,
    ]
    months = peers.smallest_change.changes["duration"]
    scores = credit.model.predict_proba(
        pd.concat([credit.rows.assign(duration=d) for d in range(months, 25)])
    )[:, 1]
    assert scores[0] >= 0.74 > scores[1:].max()
    assert "repay sooner" in ranking.summary()


def free(decision):
    recourse = decision.credence
    actions = {
        name: [change.replace(cost=0) for change in changes]
        for name, changes in recourse.actions.items()
    }
    return rs.Decision(decision.utility, rs.Recourse(recourse.goal, actions))


def test_bert_and_ernie_get_different_subspaces_and_actions():
    study = studies.diabetes()
    explainer = rs.Explainer(study.model, study.data)
    bert, ernie = (
        explainer.rank(study.rows, study.candidates, studies.diet(taste))
        for taste in ("low-fat", "low-carb")
    )
    assert (bert.best.name, bert.best.action) == ("low bmi", "low-fat")
    assert (ernie.best.name, ernie.best.action) == ("low bp", "low-carb")
    bert, ernie = (
        explainer.rank(study.rows, study.candidates, free(studies.diet(taste)))
        for taste in ("low-fat", "low-carb")
    )
    names = ["low bmi", "low bp", "classical"]
    np.testing.assert_allclose([bert[name].reward for name in names], [5, 3.718, 2.842], atol=0.001)
    np.testing.assert_allclose(
        [ernie[name].reward for name in names], [1.966, 5, 0.520], atol=0.001
    )


def test_the_papers_table_4():
    study = studies.diabetes()
    explainer = rs.Explainer(study.model, study.data)
    printed = {
        "bmi": [-4.867, -3.789, 94.922, 29.241, 1.763, 0.849, 4.053, 6.566, 13.019, 4.324],
        "bp": [0.114, -1.291, 42.604, 66.942, 2.187, 1.129, -0.167, -3.532, 11.136, 9.903],
    }
    for name, expected in printed.items():
        result = explainer(
            study.rows, study.candidates[f"low {name}"], rs.Conditional(["empirical", "gaussian"])
        )
        labels = study.labels[study.data[name] <= study.data[name].quantile(0.2)]
        np.testing.assert_allclose(
            result.values[0] + (result.base_values[0] - labels.mean()) / 10, expected, atol=0.25
        )


def test_empty_and_small_candidates():
    candidates = {
        "none": rs.Subspace(col("x0") > 0, col("x2") > 9),
        "few": col("x0") > 1.5,
        "many": (col("x0") > 0, rs.Conditional()),
    }
    ranking = EXPLAINER.rank(ROW, candidates, decision([[1, 0], [1, 0], [0, 0]]))
    assert "Relax 'x2 > 9'" in ranking.failed["none"]
    assert ranking["few"].reward > ranking.best.reward
    assert ranking.best.name == "many"
    assert "sampled" in ranking.best.explanation.method
    assert list(ranking.to_frame().index) == ["many", "classical", "few", "none"]
    with pytest.raises(KeyError, match="failed"):
        ranking["none"]


def test_intervals_are_jeffreys_and_a_close_race_is_said():
    ranking = EXPLAINER.rank(ROW, above([0.0, 0.05]), decision([[1, 0], [-1, -1], [-1, -1]], FREE))
    entry = ranking["c0"]
    wins = round(entry.chance * entry.n_reference)
    assert_close(
        entry.reward_interval, beta.ppf([0.025, 0.975], wins + 0.5, entry.n_reference - wins + 0.5)
    )
    assert not ranking.is_clear
    assert "not clear of the runner-up" in repr(ranking)


def test_stated_probabilities_over_three_outcomes():
    utility = pd.DataFrame([[3, 0, -1], [0, 1, 1]], index=["go", "stay"], columns=["a", "b", "c"])
    table = pd.DataFrame({"c": [1, 0.0], "a": [0, 0.5], "b": [0, 0.5]}, index=["stay", "go"])
    stated = rs.Stated({"c0": [0.1, 0.2, 0.7], "c1": table})
    ranking = EXPLAINER.rank(ROW, above([0, 0.1]), rs.Decision(utility, stated))
    assert [(e.name, e.action, e.reward) for e in ranking][:2] == [
        ("c1", "go", 1.5),
        ("c0", "stay", pytest.approx(0.9)),
    ]
    assert not ranking["classical"].eligible
    assert ranking.disagree
    with_a_blank = EXPLAINER.rank(ROW, above([0, 0.1, 0.2]), rs.Decision(utility, stated))
    assert [e.name for e in with_a_blank if e.eligible] == ["c1", "c0"]
    with pytest.raises(ValueError, match=r"add up to 0\.9"):
        rs.Decision(utility, rs.Stated({"c0": [0.1, 0.2, 0.6]}))


def test_a_function_of_the_explanation():
    def belief(explanation):
        share = abs(explanation.values[0, 0]) / np.abs(explanation.values).sum()
        return [share, 1 - share]

    ranking = EXPLAINER.rank(
        ROW, {"c": col("x0") > 0.5}, decision([[1, 0], [0, 0], [0, 0]], belief)
    )
    z = DATA[DATA["x0"] > 0.5].mean()
    assert ranking["c"].reward == pytest.approx((z["x0"] + 1) / (z["x0"] + z["x1"] + 1.5))


def test_a_preference_orders_candidates():
    ranking = EXPLAINER.rank(ROW, above([0, 9, 0.2]), rs.Preference(["c1", "c2", "classical"]))
    assert [entry.name for entry in ranking] == ["c2", "classical", "c0"]
    assert ranking.best.action is None
    with pytest.raises(ValueError, match="Unknown candidate 'c22'"):
        EXPLAINER.rank(ROW, above([0, 9, 0.2]), rs.Preference(["c22"]))
