"""What the workbench says is true of what it shows, and is in the screen's words."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from seats import shown
from sklearn.linear_model import LinearRegression

import rshap_widget as rs
from rshap_widget import col, prediction
from rshap_widget.session.messages import on_screen
from rshap_widget.session.parsing.expressions import parse
from rshap_widget.session.parsing.typed import as_typed
from rshap_widget.table.column import Column

RNG = np.random.default_rng(0)
DATA = pd.DataFrame(
    {"income": RNG.integers(10, 61, 200), "debt": RNG.integers(0, 21, 200), "sex": [0, 1] * 100}
)
DATA.loc[0] = [30, 10, 0]
WORDS = {
    "income": rs.Feature("Income", unit="k"),
    "debt": "Debt",
    "sex": rs.Feature("Sex", values={0: "female", 1: "male"}, protected=True),
}


def score(rows):
    if (rows["income"] < 0).any():
        raise ValueError(f"Income is negative.\n{'See the manual. ' * 40}")
    return rows["income"] - 2 * rows["debt"] + 0 * rows["sex"]


@pytest.fixture
def bench():
    goal = {"goal": prediction >= 20, "outcomes": ("approved", "declined")}
    workbench = rs.Workbench(rs.Explainer(score, DATA, features=WORDS, **goal), DATA[:1])
    yield workbench
    workbench.close()


def edit(bench, part, do, **fields):
    return bench.perform({"do": f"edit_{part}", "edit": {"do": do, **fields}})["notice"]


def plan_keys(bench):
    return [line["key"] for line in shown(bench).plan["results"]["lines"]]


def make_actions(bench, *features):
    edit(bench, "plan", "allow", features=features)
    edit(bench, "plan", "make_actions", plans=plan_keys(bench))


def said(bench):
    status = shown(bench).status
    return " ".join([*status["sentences"], *status["notes"]])


def refusal(work, *arguments, **fields):
    with pytest.raises(rs.InputError) as caught:
        work(*arguments, **fields)
    return on_screen(caught.value)


@pytest.mark.parametrize(
    ("change", "difference"),
    [
        (
            {"do": "limit_change", "feature": "income", "amount": "1"},
            "has other limits or costs for 'raise Income'",
        ),
        (
            {"do": "limit_change", "feature": "income", "how": "down"},
            "does not allow 'raise Income'",
        ),
        (
            {"do": "allow", "features": ["income"], "allowed": False},
            "does not allow 'raise Income'",
        ),
        ({"do": "set_plan_options", "goal": "prediction >= 45"}, "has another goal"),
    ],
)
def test_where_the_plan_tab_and_the_decision_differ_each_is_named(bench, change, difference):
    make_actions(bench, "income")
    assert not shown(bench).status["difference"]
    assert " tab" not in said(bench)
    edit(bench, "plan", **change)
    status = shown(bench).status
    _, decided, planned = status["sentences"]
    assert decided.startswith("Decision tab: ")
    assert "from 30 k to 40" in decided
    assert planned.startswith("Plan tab: The goal is ")
    assert status["difference"] == f"The Plan tab {difference}."

    before = bench.ranking.inquiry.decision
    edit(bench, "plan", "update_decision")
    assert not shown(bench).status["difference"]
    assert "from 30 k to 40" not in said(bench)
    utility = bench.ranking.inquiry.decision.utility
    assert utility.equals(before.utility.loc[utility.index])
    bench.undo()
    assert bench.ranking.inquiry.decision == before


def test_a_decision_from_python_opens_in_agreement_with_the_plan_tab():
    study = rs.studies.credit()
    workbench = rs.Workbench(study.explainer(), study.rows, study.candidates, study.decision)
    assert not shown(workbench).status["difference"]
    workbench.close()


def test_with_no_winner_the_screen_speaks_of_the_candidate_that_it_shows(bench):
    edit(bench, "decision", "choose_decision", kind="stated")
    assert "classical" not in said(bench)
    assert "No candidate can win. 'approved' cannot, since no probabilities" in said(bench)
    assert bench.ranking.notes()[0].startswith("No candidate can win, so 'classical' is shown: ")

    make_actions(bench, "income")
    bench.perform({"do": "set_settings", "min_rows": "5000"})
    assert "No candidate can win" in said(bench)
    assert "classical" not in said(bench)


def test_advice_against_another_candidate_says_that_it_is_the_winner(bench):
    make_actions(bench, "income")
    winner = bench.ranking.best.name
    bench.select(next(entry.name for entry in bench.ranking if entry.name != winner))
    assert f"Against the winner, {winner!r}" in said(bench)


def test_the_arithmetic_of_an_expected_utility_is_that_of_the_rows(bench):
    edit(bench, "plan", "limit_change", feature="income", cost="0.01")
    make_actions(bench, "income")
    approved = DATA[score(DATA) >= 20]
    share = (approved["income"] >= 40).mean()
    effort = 0.01 * (approved["income"] - 30).clip(lower=0).mean()
    gross = 2 * share - (1 - share)
    _, acting = shown(bench).outcome["prospects"]
    figures = [float(each) for each in re.findall(r"-?[\d.]+", acting["arithmetic"])]
    expected = [100 * share, 2, 100 * (1 - share), -1, gross, effort, gross - effort]
    assert figures == pytest.approx(expected, rel=0.005)


def test_a_region_is_named_for_the_rows_that_it_holds(bench):
    edit(bench, "plan", "allow", features=["income"])
    notice = edit(bench, "plan", "adopt_region", plan=plan_keys(bench)[0])
    count = (DATA["income"].between(40, 60) & (score(DATA) >= 20)).sum()
    assert notice.endswith(f"goal met”, of {count} rows.")


def test_a_cohort_is_summed_up_in_plain_words():
    data = pd.DataFrame({"a": [1, 2, 3, 6]})
    explainer = rs.Explainer(LinearRegression().fit(data, data["a"]), data, goal=prediction > 2.5)
    workbench = rs.Workbench(explainer, data)
    edit(workbench, "plan", "limit_change", feature="a", amount="1")
    summary = shown(workbench).plan["results"]["summary"]
    workbench.close()
    assert "1 has no allowed way to the goal. A cost says how far a plan goes" in summary
    assert "Each plan is the cheapest" in summary


def test_refusals_are_in_the_screens_words(bench):
    tried = refusal(bench.perform, {"do": "try_values", "values": {"income": "-5"}})
    assert tried == (
        "The model cannot score this. That Income is outside the data's range, 10 k to 60 k. "
        "Its error: ValueError: Income is negative."
    )
    for feature in ("income", "debt"):
        edit(bench, "graph", "place_features", features=[feature], where="last")
    cycle = refusal(edit, bench, "graph", "set_arrow", cause="debt", effect="income", present=True)
    assert cycle == "The graph has a cycle: Income → Debt → Income."
    edit(bench, "decision", "choose_decision", kind="audit")
    edit(bench, "decision", "set_audit", feature="sex", group="male")
    bench.perform({"do": "pick_row", "position": 0})
    assert "no row whose Sex is male" in shown(bench).outcome["problem"]


@pytest.mark.parametrize("dtype", ["m8[us]", "category"])
@pytest.mark.parametrize("text", ["30 days", "1 day 06:00:00", "0 days", "-2 days"])
def test_a_duration_reads_as_one(text, dtype):
    series = pd.Series([pd.Timedelta(text)]).astype(dtype)
    column, values = Column.of("wait", series).encode(series)
    assert column.show(values[0]) == text


def test_an_expression_is_shown_as_it_was_typed(bench):
    text = "income >= 20 and debt < 5"
    written = {"do": "write_condition", "text": text}
    bench.perform(
        {"do": "edit_subspace", "target": "candidate", "name": "approved", "edit": written}
    )
    assert text in [card["source"] for card in shown(bench).editors["subspace"]["cards"]]


TEXT = st.text("a ≥'\"\\\n", max_size=5)
NAMES = st.sampled_from(["job", "prediction", "col", "not", "None", "ﬁt", "größe", "0"]) | TEXT
TERMS = st.just(prediction) | NAMES.map(col)
VALUES = st.integers() | st.floats(allow_nan=False) | st.booleans() | TEXT
BOUNDS = VALUES | st.builds(lambda term, q: term.quantile(q), TERMS, st.floats(0, 1))
METHODS = {
    **dict.fromkeys(["__lt__", "__le__", "__eq__", "__ne__", "__ge__", "__gt__"], (BOUNDS,)),
    **dict.fromkeys(["isna", "same", "at_least_own", "at_most_own"], ()),
    "between": (BOUNDS, BOUNDS),
    "isin": (st.lists(VALUES, max_size=3),),
    "within": (VALUES,),
}


@st.composite
def single_tests(draw):
    method = draw(st.sampled_from(list(METHODS)))
    return getattr(draw(TERMS), method)(*map(draw, METHODS[method]))


def combined(parts):
    return (
        st.builds(lambda a, b: a & b, parts, parts)
        | st.builds(lambda a, b: a | b, parts, parts)
        | parts.map(lambda part: ~part)
    )


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.recursive(single_tests(), combined, max_leaves=6))
def test_a_condition_as_typed_reads_back_as_itself(condition):
    assert repr(parse(as_typed(condition))) == repr(condition)


def test_a_regressor_with_no_goal_plans_toward_the_cut_off_in_its_title():
    explainer = rs.Explainer(score, DATA)
    workbench = rs.Workbench(explainer, DATA[:1], {"high": prediction > 33})
    assert shown(workbench).header["question"] == "Why 10, and not over 33?"
    assert "The goal is prediction > 33." in said(workbench)
    edit(workbench, "plan", "allow", features=["income"])
    assert workbench.plans[0][0].changes == {"income": 54}
    workbench.close()


def test_a_goal_that_is_a_guess_is_not_stated_as_a_fact():
    workbench = rs.Workbench(rs.Explainer(score, DATA), DATA[:1])
    assert "No goal was given, so plans aim at prediction" in said(workbench)
    assert "The goal is" not in said(workbench)
    workbench.close()


def test_a_cohorts_title_does_not_ask_why_the_average_is_not_the_average():
    workbench = rs.Workbench(rs.Explainer(score, DATA, features=WORDS), DATA, {})
    question = "What puts each of them above or below the average?"
    assert shown(workbench).header["question"] == question
    edit(workbench, "decision", "choose_decision", kind="audit")
    assert shown(workbench).header["question"] == "Do the predictions differ by Sex, and why?"
    workbench.close()


def test_a_cohorts_title_holds_its_mean_against_the_cut_off():
    rows = pd.DataFrame({"income": [60, 10, 20], "debt": 0, "sex": 0})
    workbench = rs.Workbench(rs.Explainer(score, DATA), rows, {"high": prediction >= 40})
    assert shown(workbench).header["question"] == "Why 30 on average, and not 40 or more?"
    workbench.close()


def test_a_plan_that_both_tabs_give_is_said_once(bench):
    make_actions(bench, "income")
    decision = bench.ranking.inquiry.decision
    utility = decision.utility.copy()
    utility.loc["raise Income"] = -100
    workbench = rs.Workbench(
        bench._parts.session.explainer, DATA[:1], decision=rs.Decision(utility, decision.credence)
    )
    assert workbench.ranking.best.action == "do nothing"
    assert said(workbench).count("from 30 k to 40") == 1
    workbench.close()
