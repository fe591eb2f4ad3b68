"""What the Plan tab says is carried out, and scored by the model itself."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.tree import DecisionTreeRegressor

import rshap_widget as rs
from rshap_widget import Change, prediction
from rshap_widget.question.planning import Planning
from rshap_widget.ui.views.plan import plan_chart, plan_view
from rshap_widget.ui.views.plan_words import plan_sentences

RNG = np.random.default_rng(0)
DATA = pd.DataFrame(
    {
        "income": RNG.integers(10, 61, 300),
        "debt": RNG.integers(0, 21, 300),
        "tips": RNG.integers(0, 3, 300),
        "age": RNG.integers(20, 70, 300),
        "home": RNG.choice(["own", "rent", "with parents"], 300),
    }
)
DATA.loc[0] = [30, 10, 0, 40, "rent"]
WORDS = {
    "income": rs.Feature("Income", unit="k"),
    "debt": "Debt",
    "age": rs.Feature("Age", protected=True),
    "home": "Home",
}


def score(rows):
    bonus = 12 * (rows["home"] == "own")
    return rows["income"] - 2 * rows["debt"] + rows["tips"] + bonus + 0 * rows["age"]


def explainer_of(**options):
    goal = {"goal": prediction >= 20, "outcomes": ("approved", "declined")}
    return rs.Explainer(score, DATA, features=WORDS, **goal | options)


class Tab:
    def __init__(self, workbench):
        self.workbench = workbench
        self.session = workbench._open_parts().session

    def edit(self, do, **fields):
        return self.workbench.perform({"do": "edit_plan", "edit": {"do": do, **fields}})["notice"]

    def allow(self, *features, allowed=True):
        self.edit("allow", features=features, allowed=allowed)

    def limit(self, feature, **fields):
        self.edit("limit_change", feature=feature, **fields)

    def tried(self, **values):
        reply = self.workbench.perform({"do": "try_values", "values": values})
        return dict(reply["tried"])

    @property
    def answer(self):
        return self.session.settled_plans()

    @property
    def said(self):
        return " ".join(plan_sentences(self.answer))

    def view(self, chosen=""):
        explained = self.session.rows.explained_or_first(self.session.state)
        return plan_view(self.answer, explained, self.session.profiles, chosen)

    def line(self, name):
        return next(line for line in self.view().features if line.name == name)

    def level(self, name, label):
        return next(each.index for each in self.line(name).levels.listed if each.label == label)

    def make_actions(self):
        return self.edit("make_actions", plans=[line.key for line in self.view().results.lines])

    @property
    def decision(self):
        return self.session.state.question.decision


@pytest.fixture
def open_tab():
    opened = []

    def open_one(*arguments, **options):
        opened.append(rs.Workbench(*arguments, **options))
        return Tab(opened[-1])

    yield open_one
    for workbench in opened:
        workbench.close()


@pytest.fixture
def tab(open_tab):
    return open_tab(explainer_of(), DATA[:1])


def test_with_nothing_ticked_each_feature_says_exactly_the_values_that_are_enough(tab):
    for name in ("income", "debt"):
        low, high = map(int, re.findall(r"\d+", tab.line(name).alone))
        values = range(DATA[name].min(), DATA[name].max() + 1)
        enough = [value for value in values if score(DATA[:1].assign(**{name: value}))[0] >= 20]
        assert enough == list(range(low, high + 1))
    assert tab.line("income").alone == "between 40 and 60 k"
    assert tab.line("home").alone == "own"
    assert tab.line("tips").alone == "none found"
    assert [(each.label, each.reason) for each in tab.view().locked] == [("Age", "protected")]
    assert "Income between 40 and 60 k" in tab.said
    assert "Age" not in tab.said
    assert "plans" not in tab.workbench.to_code()


def test_enough_is_denied_only_with_a_proof(open_tab):
    numbers = DATA.drop(columns="home")
    model = LinearRegression().fit(numbers, DATA["income"] + DATA["tips"])
    wording = {model: "no allowed value is enough", lambda x: x["income"] + x["tips"]: "none found"}
    for scorer, words in wording.items():
        tab = open_tab(rs.Explainer(scorer, numbers), numbers[:1])
        tab.edit("set_plan_options", goal="prediction ≥ 99")
        assert tab.line("tips").alone == words
        assert ("was found" in tab.said) == (words == "none found")


def test_plans_follow_limits_and_costs_and_are_the_cheapest_by_brute_force(tab):
    tab.limit("income", how="up", amount="6 k", cost="1")
    tab.limit("debt", low="7", cost="1,5")
    grid = itertools.product(range(30, 37), range(7, 21))
    costs = {
        (income, debt): income - 30 + 1.5 * abs(debt - 10)
        for income, debt in grid
        if income - 2 * debt >= 20
    }
    income, debt = min(costs, key=costs.get)
    [line] = tab.view().results.lines
    assert f"Income from 30 k to {income}" in line.text
    assert f"Debt from 10 to {debt}" in line.text
    assert float(line.cost) == costs[income, debt]
    assert tab.line("income").alone == "none found"
    tab.edit("set_plan_options", max_changes="1")
    assert tab.view().results.lines == []
    assert "found no change" in tab.said


def test_unticking_keeps_the_limits_and_undo_covers_it(tab):
    tab.limit("income", how="up", amount="50%", high="55", cost="2")
    limited = tab.session.state.planning
    tab.allow("income", allowed=False)
    assert tab.answer.plans is None
    tab.allow("income")
    assert tab.session.state.planning == limited
    assert limited.changes == (Change("income", "up", at_most="50%", between=(None, 55), cost=2),)
    tab.workbench.perform({"do": "undo"})
    planning = tab.session.state.planning
    assert not tab.line("income").is_ticked
    assert hash(Planning.model_validate_json(planning.model_dump_json())) == hash(planning)


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ({"do": "allow", "features": ["age"]}, "Age is protected"),
        ({"do": "limit_change", "feature": "income", "amount": "-3"}, "without a sign"),
        ({"do": "limit_change", "feature": "income", "low": "50", "high": "40"}, "above the high"),
        ({"do": "limit_change", "feature": "income", "low": "500"}, "could give Income"),
        ({"do": "limit_change", "feature": "income", "cost": "-1"}, "below 0"),
        ({"do": "limit_change", "feature": "income", "choose": 0}, "no list of values"),
        ({"do": "limit_change", "feature": "home", "choose": 9}, "no such value"),
        ({"do": "set_plan_options", "k": "0"}, "from 1 to 100"),
        ({"do": "set_plan_options", "goal": "high"}, "not a goal"),
        ({"do": "set_plan_options", "goal": "incme > 3"}, "income"),
        ({"do": "make_actions", "plans": []}, "Tick what may change"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(tab, edit, words):
    with pytest.raises(rs.InputError, match=words):
        tab.edit(**edit)
    assert tab.session.state.planning == Planning()


def test_the_chosen_plan_is_marked_and_becomes_a_candidate(tab):
    tab.allow("income", "debt", "home")
    line = next(each for each in tab.view().results.lines if each.text.startswith("Lower Debt"))
    marks = {each.name: each.strip.marks for each in tab.view(line.key).features}
    assert marks.pop("debt") == [(0, pytest.approx(6 / 21))]  # 0 to 5, of 0 to 20.
    assert not any(marks.values())
    assert tab.view("gone").chosen == tab.view().results.lines[0].key
    tab.edit("adopt_region", plan=line.key)
    assert "already" in tab.edit("adopt_region", plan=line.key)
    peers = DATA[(DATA["debt"] <= 5) & (score(DATA) >= 20)]
    assert line.support == len(peers)
    assert tab.workbench.explanation.base_values[0] == pytest.approx(score(peers).mean())
    tab.limit("debt", low="3")
    with pytest.raises(rs.InputError, match="plans have changed"):
        tab.edit("adopt_region", plan=line.key)


def test_plans_become_actions_once_and_filled_in_utilities_stay(tab):
    tab.limit("debt", cost="0.01")
    tab.make_actions()
    assert tab.decision.credence.actions == {
        "do nothing": (),
        "lower Debt": (Change("debt", "down", cost=0.01),),
    }
    assert tab.workbench.ranking.best.smallest_change.changes == {"debt": 5}
    assert "already" in tab.make_actions()

    outcome = tab.decision.table.outcomes[0]
    edit = {"do": "set_utility", "action": "lower Debt", "outcome": outcome, "text": "77"}
    tab.workbench.perform({"do": "edit_decision", "edit": edit})
    filled_in = tab.decision.utility
    choice = {"do": "choose_decision", "kind": "stated"}
    tab.workbench.perform({"do": "edit_decision", "edit": choice})
    stated = tab.decision
    tab.allow("home")
    tab.edit("set_plan_options", goal="prediction >= 19")
    assert "keeps its own goal, prediction ≥ 20" in tab.make_actions()
    pd.testing.assert_frame_equal(tab.decision.utility.loc[filled_in.index], filled_in)
    assert tab.decision.credence.actions["change Home"] == (Change("home"),)
    tab.workbench.perform({"do": "edit_decision", "edit": choice})
    assert tab.decision == stated


def test_an_action_has_the_same_form_as_a_plan(tab):
    fields = {"income": {"how": "up", "high": "50", "cost": "2"}, "home": {"choose": 0}}
    choice = {"do": "choose_decision", "kind": "recourse"}
    tab.workbench.perform({"do": "edit_decision", "edit": choice})
    for feature, typed in fields.items():
        tab.limit(feature, **typed)
        edit = {"do": "set_change", "action": "act", "feature": feature, **typed}
        tab.workbench.perform({"do": "edit_decision", "edit": edit})
    wanted = (Change("income", "up", between=(None, 50), cost=2), Change("home", among=["own"]))
    assert tab.decision.credence.actions["act"] == tab.session.state.planning.changes == wanted


def test_the_goal_is_the_explainers_the_decisions_or_the_other_side(open_tab, tab):
    assert (tab.view().goal.source, tab.view().goal.text) == ("explainer", "prediction >= 20")
    tab.allow("income")
    tab.edit("set_plan_options", goal="prediction >= 15")
    assert "to 35" in tab.said
    assert "approved" not in tab.said

    bare = rs.Explainer(score, DATA, outcomes=("approved", "declined"))
    utility = pd.DataFrame({"yes": [1], "no": [0]}, index=["earn"])
    recourse = rs.Recourse(prediction >= 25, {"earn": Change("income", "up")})
    decided = open_tab(bare, DATA[:1], decision=rs.Decision(utility, recourse))
    assert decided.view().goal.source == "decision"
    assert decided.answer.plans[0][0].changes == {"income": 45}

    highest = open_tab(bare, DATA.loc[[score(DATA).idxmax()]])
    highest.allow("income", "debt")
    assert highest.view().goal.source == "other side"
    assert "approved" not in highest.said
    cut_off = float(highest.view().goal.text.removeprefix("prediction <= "))
    assert score(highest.answer.plans.applied()).item() <= cut_off


def test_a_row_that_meets_the_goal_needs_nothing(open_tab):
    tab = open_tab(explainer_of(), DATA.loc[[score(DATA).idxmax()]])
    assert "already meets the goal" in tab.said
    assert not any(line.alone for line in tab.view().features)


def test_a_cohort_names_exactly_those_with_no_plan(open_tab):
    tab = open_tab(explainer_of(), DATA[100:200])
    tab.limit("income", how="up", amount="10")
    cohort = DATA[100:200]
    best = score(cohort.assign(income=np.minimum(cohort["income"] + 10, 60)))
    results = tab.view().results
    assert [row.position for row in results.without_plan] == list(cohort.index[best < 20])
    with_plan = ((best >= 20) & (score(cohort) < 20)).sum()
    assert [(line.text, line.rows) for line in results.lines] == [
        ("Raise Income", f"for {with_plan} rows")
    ]
    assert sum(bar.end for bar in plan_chart(tab.answer).bars) == 100
    assert "sample" in tab.view().alone_heading
    assert tab.tried(debt="0")["n_meeting"] == (score(cohort.assign(debt=0)) >= 20).sum()
    tab.make_actions()
    assert tab.decision.credence.actions["raise Income"] == (Change("income", "up", at_most=10),)


def test_dates_gaps_groups_formulas_and_many_levels(open_tab):
    n = 5000
    rng = np.random.default_rng(1)
    data = pd.DataFrame(
        {
            "town": [f"town {i}" for i in range(n)],
            "since": pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(n) % 366, "D"),
            "pay": np.where(np.arange(n) % 9 == 0, np.nan, rng.integers(1, 11, n)),
            "loan": rng.integers(1, 21, n),
            "job_a": np.arange(n) % 2 == 0,
            "job_b": np.arange(n) % 2 == 1,
        }
    )
    data["double"] = 2 * data["loan"]

    def model(x):
        is_good = (x["town"] == "town 4321") | (x["since"] >= "2020-12-01") | (x["pay"] >= 8)
        return (is_good | x["job_b"] | (x["double"] >= 42)).astype(float)

    features = {"double": rs.Feature(formula="2 * loan"), "job": rs.Feature(values={"b": "Baker"})}
    groups = {"job": ["job_a", "job_b"]}
    explainer = rs.Explainer(model, data, groups=groups, features=features, goal=prediction > 0.5)
    tab = open_tab(explainer, data[:1])
    assert {line.name: (line.own, line.alone) for line in tab.view().features} == {
        "town": ("town 0", "“town 4321”"),
        "since": ("2020-01-01", "between 2020-12-01 and 2020-12-31"),
        "pay": ("missing", "between 8 and 10"),
        "loan": (str(data["loan"][0]), "none found"),
        "job": ("a", "Baker"),
    }
    assert len(tab.view().model_dump_json()) < 10_000

    search = {"do": "find_levels", "column": "town", "search": "4321"}
    [found] = dict(tab.workbench.perform(search)["levels"])["levels"]
    index = dict(found)["index"]
    tab.limit("town", choose=index)
    tab.limit("since", amount="400 days", high="2020-12-05")
    tab.limit("job", choose=tab.level("job", "Baker"))
    assert [each.label for each in tab.line("town").change.levels.listed if each.chosen] == [
        "town 4321"
    ]
    assert len(tab.answer.plans[0]) == 3
    for plan in tab.answer.plans[0]:
        assert model(data[:1].assign(**plan.changes)).item() == 1
    tab.make_actions()
    assert tab.workbench.ranking.best.smallest_change.prediction == 1

    assert tab.tried(town=index)["meets_goal"]
    assert tab.tried(job=tab.level("job", "Baker"))["meets_goal"]
    assert not tab.tried(since="2020-11-30", pay="")["meets_goal"]
    tried = tab.tried(loan="21")
    assert tried["meets_goal"]
    assert tried["notes"] == [
        "This also moves double (42).",
        "That loan is outside the data's range, 1 to 20.",
    ]
    with pytest.raises(rs.InputError, match="worked out as 2"):
        tab.tried(double="50")


def test_under_a_causal_order_the_plans_a_try_and_the_script_agree(open_tab):
    rng = np.random.default_rng(2)
    study = rng.integers(0, 11, 400)
    data = pd.DataFrame({"study": study, "pay": 3 * study + rng.normal(0, 0.1, 400)})
    explainer = rs.Explainer(lambda x: x["pay"] + 0 * x["study"], data, goal=prediction >= 20)
    causal = rs.Causal(rs.CausalGraph.from_order(["study", "pay"]), "gaussian")
    row = data[data["study"] == 2][:1]
    tab = open_tab(explainer, row, value_function=causal)
    tab.allow("study")
    [plan] = tab.answer.plans[0]
    assert plan.changes == {"study": 7}
    assert tab.tried(study="7")["prediction"] == pytest.approx(plan.prediction)
    exec(tab.workbench.to_code(), scope := {"explainer": explainer})
    assert scope["plans"][0] == [plan]


def test_an_edit_plans_only_for_what_it_touches(tab, monkeypatch):
    tab.allow("income", "debt")
    assert tab.answer.final
    asked = []
    plan = rs.Explainer.plan

    def counting(self, rows, changes, *arguments, **options):
        asked.append([change.feature for change in changes])
        return plan(self, rows, changes, *arguments, **options)

    monkeypatch.setattr(rs.Explainer, "plan", counting)
    tab.workbench.perform({"do": "add_candidate"})
    assert tab.answer.final
    assert asked == []
    tab.limit("debt", low="2")
    rows = tab.answer.plans.source.rows
    answers = tab.session.followers._plan_answers
    first = next(answers.work_out(tab.session.state, rows, lambda _: None))
    assert asked == [["income", "debt"], ["debt"]]
    assert first.plans is tab.answer.plans


def test_a_refitted_model_takes_the_plans_away(open_tab):
    numbers = DATA.drop(columns="home")
    model = LogisticRegression(max_iter=1000).fit(numbers, score(DATA) > 20)
    tab = open_tab(rs.Explainer(model, numbers))
    tab.allow("income", "debt")
    assert model.predict(tab.answer.plans.applied()).item()
    tab.workbench.wait()
    model.fit(numbers, score(DATA) < 20)
    tab.workbench.perform({"do": "add_candidate"})
    view = tab.view()
    assert view.problem
    assert view.results is None
    assert not any(line.alone for line in view.features)


def test_each_of_200_features_has_its_line(open_tab):
    data = pd.DataFrame(np.random.default_rng(3).integers(0, 10, (200, 200))).add_prefix("f")
    model = DecisionTreeRegressor().fit(data, data["f199"] >= 7)
    tab = open_tab(rs.Explainer(model, data, goal=prediction > 0.5))
    alone = [line.alone for line in tab.view().features]
    assert alone == [*["no allowed value is enough"] * 199, "between 7 and 9"]
