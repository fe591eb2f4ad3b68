"""``rank``, ``advise`` and ``suggest`` take the same options, and fail by the same rules."""

import inspect

import numpy as np
import pandas as pd
import pytest
from oracles import normal_table

import rshap_widget as rs
from rshap_widget import col, prediction

DATA = normal_table(300, 3)
ROWS = DATA[DATA.max(axis=1) < 0][:3]
EXPLAINER = rs.Explainer(lambda x: x["x0"] + x["x1"] + x["x2"] - x["x0"] * x["x1"], DATA)
HIGH = {"high": prediction >= 0}
UTILITY = pd.DataFrame({"yes": [1], "no": [0]}, index=["act"])
RECOURSE = rs.Decision(UTILITY, rs.Recourse(prediction >= 0, {"act": rs.Change("x0")}))
ORDER = rs.CausalGraph.from_order([["x0"], ["x1"]])


def by_first_value(explanation):
    chance = 1 / (1 + np.exp(explanation.values[0, 0]))
    return [chance, 1 - chance]


@pytest.mark.parametrize("method", [rs.Explainer.advise, rs.Explainer.suggest])
def test_every_option_of_rank_has_the_same_default_elsewhere(method):
    parameters = inspect.signature(method).parameters
    for name, option in inspect.signature(rs.Explainer.rank).parameters.items():
        if option.default is not option.empty:
            assert parameters[name].default == option.default


def test_an_order_reaches_the_credence_function_and_leaves_reasons_alone():
    decision = rs.Decision(UTILITY, by_first_value)
    advice = EXPLAINER.advise(ROWS, HIGH, decision, order=ORDER, higher_is_better=True)
    assert not np.allclose(advice["reward"], EXPLAINER.advise(ROWS, HIGH, decision)["reward"])
    assert advice["notes"].str.contains("Not in the order").all()
    for label, row in advice.iterrows():
        best = EXPLAINER.rank(ROWS.loc[[label]], HIGH, decision, order=ORDER).best
        first_reason = EXPLAINER(ROWS.loc[[label]]).reasons(higher_is_better=True).iloc[0]
        assert row["reward"] == pytest.approx(best.reward)
        assert row["value_1"] == pytest.approx(first_reason["value"])


def test_a_tolerance_and_a_budget_bound_the_sampling_of_reasons():
    data = normal_table(400, 14)
    scored = []

    def model(x):
        scored.append(len(x))
        return np.tanh(x.sum(axis=1))

    explainer = rs.Explainer(model, data)
    row = explainer.select(prediction < -0.5)[:1]
    evaluations = []
    for options in [{"tolerance": 0.5}, {"tolerance": 0.005}, {"tolerance": 0.005, "budget": 500}]:
        scored.clear()
        advice = explainer.advise(
            row, HIGH, rs.Preference(["high"]), against=HIGH["high"], **options
        ).iloc[0]
        evaluations.append(sum(scored))
        expected = explainer(row, HIGH["high"], **options).values.min()
        assert advice["value_1"] == pytest.approx(expected)
        assert ("The budget ran out" in advice["notes"]) == ("budget" in options)
    loose, tight, capped = evaluations
    assert tight > 10 * max(loose, capped)


def test_intervals_give_each_reason_its_error_and_stability():
    assert "stability_1" not in EXPLAINER.advise(ROWS, HIGH, RECOURSE)
    advice = EXPLAINER.advise(ROWS, HIGH, RECOURSE, k=4, intervals=True)
    assert advice["stability_4"].isna().all()
    for label, row in EXPLAINER.advise(ROWS, HIGH, RECOURSE, k=1, intervals=True).iterrows():
        found = EXPLAINER.rank(ROWS.loc[[label]], {}, RECOURSE, intervals=True).best.explanation
        feature = found.feature_names.index(row["reason_1"])
        assert row["reference_error_1"] == pytest.approx(found.reference_errors[0, feature])
        assert row["stability_1"] == pytest.approx(found.reasons(1)["stability"].item())


def test_a_search_explains_under_its_options_and_keeps_them(tmp_path):
    options = {"order": ORDER, "tolerance": 0.1, "budget": 5000, "intervals": True}
    found = EXPLAINER.suggest(ROWS[:1], RECOURSE, k=1, **options)
    for entry in found:
        expected = EXPLAINER(ROWS[:1], entry.explanation.reference, **options)
        assert np.array_equal(entry.explanation.values, expected.values)
        assert np.array_equal(entry.explanation.reference_errors, expected.reference_errors)
    rs.Review(found).save(tmp_path / "a.rshap")
    assert rs.Review.load(tmp_path / "a.rshap").verify(EXPLAINER).ok
    workbench = rs.Workbench.open(tmp_path / "a.rshap", EXPLAINER)
    exec(workbench.to_code(), scope := {"explainer": EXPLAINER})
    workbench.close()
    assert scope["ranking"].inquiry == found.inquiry


@pytest.mark.parametrize("decision", [RECOURSE, rs.Preference(["bad", "high"])])
@pytest.mark.parametrize(
    "bad",
    [col("x9") > 0, (rs.Subspace(), rs.Causal(rs.CausalGraph.from_order([["x0"], ["x9"]])))],
)
def test_a_misspelt_column_raises_unless_errors_are_recorded(bad, decision):
    candidates = {"bad": bad, **HIGH}
    for method in (EXPLAINER.rank, EXPLAINER.advise):
        with pytest.raises(rs.InputError, match=r"Unknown .* 'x9'"):
            method(ROWS, candidates, decision)
    ranking = EXPLAINER.rank(ROWS, candidates, decision, on_error="record")
    advice = EXPLAINER.advise(ROWS, candidates, decision, on_error="record")
    assert list(ranking.failed) == ["bad"]
    assert (advice["candidate"] == "high").all()
    assert advice["notes"].str.contains("The candidate 'bad' failed.*'x9'").all()


@pytest.mark.parametrize("method", [EXPLAINER.rank, EXPLAINER.advise])
def test_a_fault_of_the_whole_question_always_raises(method):
    decision = rs.Decision(UTILITY, rs.Recourse(prediction >= 0, {"act": rs.Change("x9")}))
    with pytest.raises(rs.InputError, match="'x9'"):
        method(ROWS, HIGH, decision, on_error="record")
    with pytest.raises(rs.InputError, match="Did you mean 'record'"):
        method(ROWS, HIGH, RECOURSE, on_error="recrod")
