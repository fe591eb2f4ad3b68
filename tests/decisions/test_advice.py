"""Rewards against a calculation by hand, and advice against the model that it is about."""

import re

import numpy as np
import pandas as pd
import pytest
from oracles import normal_table
from review_cases import FORMAT_1
from review_cases import explainer as reviewed_explainer
from sklearn.tree import DecisionTreeRegressor

import rshap_widget as rs
from rshap_widget import Change, col, prediction

GRADES = ["low", "mid", "high", "top"]


def decide(goal, actions, utility=(3, -1)):
    table = pd.DataFrame([utility] * len(actions), index=list(actions))
    return rs.Decision(table, rs.Recourse(goal, actions))


def shares_below(column, values):
    """By mid-ranks, and straight between them."""
    known = column.dropna()
    mid_ranks = ((known.rank() - 0.5) / len(known)).groupby(known).first()
    return np.interp(values, mid_ranks.index, mid_ranks)


def passed(column, own, new):
    return np.abs(shares_below(column, new) - shares_below(column, own))


def nearest(allowed, own, targets):
    """The allowed value nearest to each target. Staying is allowed, and a tie moves less."""
    options = np.array(sorted({own, *allowed}, key=lambda value: abs(value - own)))
    return options[np.abs(options - np.asarray(targets)[:, None]).argmin(axis=1)]


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(
        {
            "debt": rng.integers(10, 400, 300),
            "income": rng.uniform(20, 90, 300),
            "grade": rng.choice(GRADES, 300),
            "home": rng.integers(0, 3, 300),
        }
    )
    return data.assign(ratio=data["debt"] / data["income"])


def score(x):
    grade = x["grade"].map(GRADES.index).astype(float)
    return x["income"] / 30 - x["ratio"] / 2 + grade / 2 + (x["home"] == 2)


@pytest.fixture(scope="module")
def explainer(table):
    features = {
        "ratio": rs.Feature(formula="debt / income"),
        "grade": rs.Feature("Grade", order=GRADES),
        "home": rs.Feature("Home", values={0: "family", 1: "rent", 2: "own"}),
        "debt": rs.Feature("Debt", unit="€"),
    }
    return rs.Explainer(score, table, goal=prediction >= 1, features=features)


def moves_by_hand(data, own, z):
    """For each action: its changes, the new values, the stated costs and the default costs."""
    debts = np.arange(10, 400)
    ranks = data["grade"].map(GRADES.index)
    rank = GRADES.index(own["grade"])
    lower = z["debt"].clip(upper=own["debt"])
    richer = z["income"].clip(lower=own["income"])
    quarter = lower.clip(lower=np.ceil(0.75 * own["debt"]))
    bounded = nearest(debts[(debts >= 150) & (debts <= 250)], own["debt"], z["debt"])
    listed = nearest([each for each in (50, 100, 300) if each < own["debt"]], own["debt"], lower)
    step_up = ranks[z.index].clip(rank, rank + 1)
    housed = z["home"].where(z["home"] == 2, own["home"])
    at_most_200 = min(own["debt"], 200)

    def debt_cost(new):
        return passed(data["debt"], own["debt"], new)

    income_cost = passed(data["income"], own["income"], richer)
    switch = 0.5 * (own["home"] != 2)
    return {
        "percent": (
            Change("debt", "down", at_most="25%"),
            {"debt": quarter},
            0,
            debt_cost(quarter),
        ),
        "between": (Change("debt", between=(150, 250)), {"debt": bounded}, 0, debt_cost(bounded)),
        "among": (
            Change("debt", "down", among=[50, 100, 300]),
            {"debt": listed},
            0,
            debt_cost(listed),
        ),
        "priced": (
            Change("income", "up", cost=0.02),
            {"income": richer},
            0.02 * (richer - own["income"]),
            0,
        ),
        "ordered": (
            Change("grade", "up", at_most=1),
            {"grade": np.array(GRADES)[step_up]},
            0,
            passed(ranks, rank, step_up),
        ),
        "named": (
            Change("home", among=["own"], cost={"own": 0.3}),
            {"home": housed},
            0.3 * (housed != own["home"]),
            0,
        ),
        "one way": (
            Change("debt", "down", to=200),
            {"debt": at_most_200},
            0,
            debt_cost(at_most_200),
        ),
        "set and slide": (
            [Change("home", to="own"), Change("debt", "down")],
            {"home": 2, "debt": lower},
            0,
            switch + debt_cost(lower),
        ),
        "two slide": (
            [Change("debt", "down"), Change("income", "up")],
            {"debt": lower, "income": richer},
            0,
            debt_cost(lower) + income_cost,
        ),
    }


def expected_by_hand(data, own, z):
    expected = {}
    for name, (_, new, stated, default) in moves_by_hand(data, own, z).items():
        moved = z.assign(**(own.to_dict() | new))
        moved["ratio"] = moved["debt"] / moved["income"]
        utility = np.where(score(moved) >= 1, 3, -1) - stated - 2 * np.minimum(default, 1)
        expected[name] = utility.mean()
    return expected


def actions_of(data):
    return {name: each[0] for name, each in moves_by_hand(data, data.iloc[0], data).items()}


def test_every_kind_of_change_has_the_reward_worked_out_by_hand(table, explainer):
    approved = table[score(table) >= 1]
    for label in table.index[score(table) < 1][:6]:
        decision = decide(None, actions_of(table))
        ranking = explainer.rank(table.loc[[label]], {"approved": prediction >= 1}, decision)
        for name, z in (("approved", approved), ("classical", table)):
            found = ranking[name].to_frame()["expected_utility"].to_dict()
            assert found == pytest.approx(expected_by_hand(table, table.loc[label], z))


def test_each_rows_reward_in_a_portfolio_is_the_one_worked_out_by_hand(table, explainer):
    rows = table[score(table) < 1][:24]
    # Rows with references of their own are priced by running sums, and not from memory.
    alike = {"alike": rs.Subspace(prediction >= 1, col("home").same())}
    approved = table[score(table) >= 1]
    by_hand = [
        (
            expected_by_hand(table, own, approved[approved["home"] == own["home"]]),
            expected_by_hand(table, own, table),
        )
        for _, own in rows.iterrows()
    ]
    for name, changes in actions_of(table).items():
        advice = explainer.advise(rows, alike, decide(None, {name: changes}))
        rewards = [max(peers[name], everybody[name]) for peers, everybody in by_hand]
        assert advice["reward"].tolist() == pytest.approx(rewards), name


def test_targets_on_one_step_of_a_tree_still_cost_what_they_are():
    data = normal_table(400, 2)
    model = DecisionTreeRegressor(max_depth=1).fit(data, data["x0"] > 0)
    candidates = {"far": col("x0") > 1, "near": col("x0").between(0.1, 0.6)}
    decision = decide(prediction >= 0.5, {"act": Change("x0")})
    ranking = rs.Explainer(model, data).rank({"x0": -1.0, "x1": 0.0}, candidates, decision)
    assert (ranking["far"].chance, ranking["near"].chance) == (1, 1)
    assert ranking.best.name == "near"
    far = data["x0"][data["x0"] > 1]
    assert ranking["far"].reward == pytest.approx(3 - 2 * passed(data["x0"], -1, far).mean())


def test_a_candidate_whose_rows_miss_the_goal_cannot_win():
    data = normal_table(400, 2)
    explainer = rs.Explainer(lambda x: x["x0"] + x["x1"], data)
    row = {"x0": -1.0, "x1": 0.0}
    candidates = {"declined": rs.Subspace(col("x0") > 0, prediction < 0), "fine": prediction > 0}
    decision = decide(prediction >= 0, {"act": Change("x0")})
    ranking = explainer.rank(row, candidates, decision)
    assert ranking["declined"].reward > ranking.best.reward
    assert (ranking.best.name, ranking["classical"].eligible) == ("fine", True)
    assert "'declined' cannot win: most of its rows (100%) miss the goal" in repr(ranking)
    line = explainer.advise(row, candidates, decision).iloc[0]
    assert (line["candidate"], line["no_contrast"]) == ("fine", "declined")
    found = explainer.suggest(row, decision, within=rs.Subspace(), vary=["x1"])
    for candidate in found.inquiry.candidates:
        assert (explainer.select(candidate.reference).sum(axis=1) >= 0).mean() >= 0.5


def test_no_move_makes_a_female_husband():
    sex = np.resize(["f", "m"], 400)
    role = np.where(np.arange(400) % 4 < 2, "single", np.where(sex == "f", "wife", "husband"))
    data = pd.DataFrame({"sex": sex, "role": role})

    def model(x):
        return (x["role"] == "husband") * 1.0

    decision = decide(prediction >= 1, {"marry": Change("role")})
    advice = rs.Explainer(model, data).advise(data[:2], {}, decision)
    assert advice["chance"].tolist() == [0, 0.25]
    assert advice["new_role"].tolist() == ["single", "husband"]
    assert advice["effort"].tolist() == [2 * 0.5 * 0.25] * 2


@pytest.mark.parametrize(("feature", "cause"), [("a", "protected"), ("twice", "derived")])
def test_an_action_may_not_move_what_no_plan_may(feature, cause):
    data = pd.DataFrame({"a": range(50), "twice": range(0, 100, 2)})
    features = {"a": rs.Feature(protected=True), "twice": rs.Feature(formula="2 * a")}
    explainer = rs.Explainer(lambda x: x["a"], data, features=features)
    with pytest.raises(rs.InputError, match=cause):
        explainer.rank(data[:1], {}, decide(prediction > 9, {"act": Change(feature)}))


def test_the_goal_may_be_left_to_the_explainer(table, explainer):
    actions = {"act": Change("debt", "down")}
    utility = decide(None, actions).utility
    left = rs.Decision(utility, rs.Recourse(actions=actions))
    stated = explainer.rank(table[:1], {}, decide(prediction >= 1, actions))
    assert explainer.rank(table[:1], {}, left).inquiry == stated.inquiry
    with pytest.raises(rs.InputError, match="no goal"):
        rs.Explainer(score, table).rank(table[:1], {}, left)


def test_an_action_with_no_plan_is_not_advised():
    data = pd.DataFrame({"a": range(100), "b": range(100)})
    explainer = rs.Explainer(
        lambda x: x["a"] + 0 * x["b"], data, goal=prediction >= 99, outcomes=("in", "out")
    )
    row = data[:1]
    actions = {"futile": Change("b", "down"), "hard": Change("a")}
    ranking = explainer.rank(row, {}, decide(None, actions))
    assert (ranking.best.action, ranking.best.smallest_change) == ("futile", None)
    assert ranking.summary().endswith("has a plan is 'hard'. Raise a from 0 to 99: in (99).")
    line = explainer.advise(row, {}, decide(None, actions)).iloc[0]
    assert (line["action"], line["new_a"], line["new_b"]) == ("hard", 99, 0)
    assert "next best" in line["notes"]

    only_futile = decide(None, {"futile": actions["futile"]})
    assert re.fullmatch(
        "Nothing listed .* the goal.", explainer.rank(row, {}, only_futile).summary()
    )
    line = explainer.advise(row, {}, only_futile).iloc[0]
    assert pd.isna(line["action"])
    assert (line["plan"][:14], line["plan_cost"]) == ("Nothing listed", np.inf)

    waiting = decide(None, {"wait": [], "hard": actions["hard"]})
    assert "changes nothing: out. 'hard' would" in explainer.rank(row, {}, waiting).summary()
    advice = explainer.advise(data.iloc[[0, 99]], {}, waiting)
    assert advice["plan"].tolist() == ["Change nothing: out.", "Nothing needs to change: in."]


def carried_out(row, sentence, features):
    """A row after the changes that a sentence asks for, read as a person would read them."""
    name = next(name for name, each in features.items() if f" {each.label} from " in sentence)
    new = re.search(r"^.*? from (?:“.*?”|.*?) to “?(.*?)”?: approved", sentence)[1]
    codes = {text: code for code, text in (features[name].values or {}).items()}
    return row | {name: codes[new] if new in codes else int(new.replace(",", ""))}


def test_every_declined_applicant_who_follows_the_advice_is_approved(credit):
    explainer = credit.explainer()
    declined = explainer.select(prediction < 0.74)[::4]
    advice = explainer.advise(declined, credit.candidates, credit.decision)
    advised = advice[advice["action"].notna()]
    assert len(advised) > len(declined) / 2
    assert advice["plan"].drop(advised.index).str.startswith("Nothing listed").all()
    rows = declined.loc[advised.index]
    pairs = zip(rows.to_dict("records"), advised["plan"], strict=True)
    read = pd.DataFrame([carried_out(*pair, credit.features) for pair in pairs], index=rows.index)
    new = advised.filter(like="new_").rename(columns=lambda name: name.removeprefix("new_"))
    pd.testing.assert_frame_equal(rows.assign(**new), read)
    scores = credit.model.predict_proba(read)[:, 1]
    assert scores.min() >= 0.74
    np.testing.assert_allclose(advised["plan_prediction"], scores)


def test_reasons_do_not_depend_on_the_candidates(table, explainer):
    rows = table[score(table) < 1][:20]
    decision = decide(None, {"act": Change("debt", "down")})
    both = {"rich": col("income") > 60, "approved": prediction >= 1}
    for against in (None, rs.Subspace.just_passing(1)):
        first = explainer(rows, against).reasons(1)
        for candidates in (both, dict(reversed(both.items())), {}):
            advice = explainer.advise(rows, candidates, decision, against=against)
            assert advice["reason_1"].tolist() == first["feature"].tolist()
            assert set(advice["reasons_against"]) == {str(against or "all rows")}
    own = [rows.loc[label, name] for label, name in advice["reason_1"].items()]
    assert advice["own_value_1"].tolist() == own
    with pytest.raises(rs.InputError, match="one reference"):
        explainer.advise(rows, both, decision, against=col("home").same())


def test_a_plans_region_competes_in_a_search():
    data = normal_table(600, 3)
    explainer = rs.Explainer(lambda x: x["x0"] + x["x1"], data, goal=prediction >= 0)
    row = {"x0": -1.0, "x1": -0.5, "x2": 0.0}
    found = explainer.suggest(row, decide(None, {"act": Change("x0", "up")}))
    region = found.best.smallest_change.region
    assert found.best.explanation.reference == rs.Subspace(prediction >= 0, *region.conditions)
    assert (found.best.chance, found.best.n_reference) == (1, found.best.smallest_change.support)
    assert rs.Review(found).verify(explainer).ok


def test_no_sentence_reads_the_credence_as_a_chance(credit):
    ranking = credit.explainer().rank(credit.rows, credit.candidates, credit.decision)
    assert ranking.summary().endswith(str(ranking.best.smallest_change))
    assert "Loan length from 24 months" in ranking.summary()
    for text in (repr(ranking), repr(ranking.best), rs.Review(ranking).to_html()):
        assert not re.search("of the time|[Mm]edian|Typical|Chance of", text)
    assert rs.Review(ranking).verify(rs.Explainer(credit.model, credit.data)).model == ()


def test_a_workbench_keeps_every_field_of_a_change(table, explainer, tmp_path):
    change = Change("debt", "down", at_most="25%", between=(50, None), cost=0.01)
    others = [Change("home", among=["own"], cost={"own": 2}), Change("income", "up", to=80)]
    decision = decide(None, {"act": [change, *others]})
    workbench = rs.Workbench(explainer, table[:1], decision=decision)
    for feature, amount in (("debt", "40%"), ("income", "85")):
        edit = {"do": "set_change", "action": "act", "feature": feature, "amount": amount}
        workbench.perform({"do": "edit_decision", "edit": edit})
    wanted = (change.replace(at_most="40%"), others[0], others[1].replace(to=85))
    exec(workbench.to_code(), scope := {"explainer": explainer})
    workbench.review.save(tmp_path / "a.rshap")
    workbench.close()
    stored = rs.Review.load(tmp_path / "a.rshap")
    for ranking in (scope["ranking"], stored.ranking):
        assert ranking.inquiry.decision.credence.actions["act"] == wanted
    assert stored.verify(explainer).ok


def test_a_review_of_format_1_keeps_its_sentences_and_its_rewards():
    review = rs.Review.load(FORMAT_1 / "advice.rshap")
    assert "of the time (median change: debt from 6.8125 to" in review.ranking.summary()
    assert review.ranking.best.smallest_change.found
    workbench = rs.Workbench.open(FORMAT_1 / "advice.rshap", reviewed_explainer())
    exec(workbench.to_code(), scope := {"explainer": reviewed_explainer()})
    signed = {entry.name: entry.reward for entry in review.ranking}
    for ranking in (workbench.ranking, scope["ranking"]):
        assert {entry.name: entry.reward for entry in ranking} == pytest.approx(signed)
    edit = {"do": "set_change", "action": "act", "feature": "age", "amount": "30"}
    assert "effort counts" in workbench.perform({"do": "edit_decision", "edit": edit})["notice"]
    assert workbench.ranking["good"].reward < signed["good"]
    workbench.close()


def test_a_decisions_own_goal_does_not_borrow_the_explainers_words():
    data = pd.DataFrame({"x": np.arange(100)})
    words = {"goal": prediction >= 60, "outcomes": ("approved", "declined")}
    explainer = rs.Explainer(lambda rows: rows["x"], data, **words)
    ranking = explainer.rank(data[20:21], {}, decide(prediction < 50, {"less": rs.Change("x")}))
    assert ranking.summary() == "Nothing needs to change: the goal is met."
    assert ranking.to_frame()["plan"].tolist() == [ranking.summary()]
    assert "where the goal is prediction &lt; 50" in rs.Review(ranking).to_html()
