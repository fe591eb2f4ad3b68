"""What a letter says, held against sums that can be done by hand and against the model itself."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LinearRegression

import rshap_widget as rs
from rshap_widget import col, prediction

OUR_WORDS = "shapley|reference|classical|log-odds|logit|prediction|row|feature|candidate|goal|cost"
GRID = itertools.product(range(10, 70, 5), range(10), range(500, 3000, 500), (0, 1))
DATA = pd.DataFrame(GRID, columns=["income", "debt", "amount", "sex"])
SLOPES = pd.Series({"income": 1.0, "debt": -4.0, "amount": -0.002, "sex": 3.0})
FEATURES = {
    "income": rs.Feature("Income", unit="€", reason="Income too low"),
    "debt": rs.Feature("Debts"),
    "amount": rs.Feature("Loan amount", unit="DM", reason="Loan too large"),
    "sex": rs.Feature("Sex", values={0: "female", 1: "male"}, protected=True),
}
POOR = {"income": 10, "debt": 9, "amount": 2500, "sex": 0}
RICH = {"income": 65, "debt": 0, "amount": 1000, "sex": 1}


def score(rows):
    return rows[SLOPES.index] @ SLOPES


def lender(goal=prediction >= 20, model=score, data=DATA, **options):
    options = {"features": FEATURES, "outcomes": ("approved", "declined")} | options
    return rs.Explainer(model, data, goal=goal, **options)


def items(notice):
    return re.findall(r"^  \d\. (.*)$", notice.text, flags=re.M)


def moves(notice):
    return re.findall(r"^  - (.*)$", notice.text, flags=re.M)


def codes(line):
    return line.filter(regex=r"^reason_\d").dropna().tolist()


@pytest.fixture(scope="module")
def booster():
    data, labels = rs.datasets.load_credit()
    return GradientBoostingClassifier(n_estimators=30, random_state=0).fit(data, labels), data


def test_a_whole_letter():
    [notice] = lender().notices(POOR | {"income": 50}, rs.Change("debt", "down"), k=2)
    assert notice.text == (
        "The decision on your application\n================================\n\n"
        "Outcome: declined\n\n"
        "The reasons\n-----------\n\n"
        "These details counted most against your application, starting with the most important:\n\n"
        "  1. Debts: 9\n  2. Loan too large: 2,500 DM\n\n"
        "What would change the decision\n------------------------------\n\n"
        "With this change, and everything else the same, "
        "the outcome would have been “approved”:\n\n"
        "  - Debts: 6 instead of 9\n\n"
        "Other values, even close ones, may give a different outcome. This describes how we "
        "assessed this application, and is not a promise about a future one.\n"
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_reasons_are_the_adverse_terms_against_the_nearest_quarter(sign):
    goal = prediction >= 20 if sign > 0 else prediction <= -20
    rows = DATA[score(DATA) < 20][::23]
    record = lender(goal, lambda x: sign * score(x)).notices(rows, k=3).to_frame()
    passing = np.sort(score(DATA)[score(DATA) >= 20])
    edge = passing[int(np.ceil(len(passing) / 4)) - 1]
    near = DATA[score(DATA).between(20, edge)]
    assert set(record["n_reference"]) == {len(near)}
    for label, row in rows.iterrows():
        terms = ((row - near.mean()) * SLOPES).sort_values()
        adverse = terms[terms <= terms.min() / 20][:3]
        assert codes(record.loc[label]) == list(adverse.index)
        assert record.loc[label, "value_1"] == pytest.approx(sign * adverse.iloc[0])
        assert record.loc[label, "own_value_1"] == row[adverse.index[0]]


def test_a_band_blames_opposite_things_on_its_two_sides():
    rows = pd.DataFrame([POOR | {"sex": 1}, RICH | {"sex": 0}])
    notices = lender(prediction.between(15, 25)).notices(rows)
    assert notices.comparison.startswith("those who pass")
    for row, sign in ((0, -1), (1, 1)):
        terms = sign * (rows.loc[row] - DATA[score(DATA).between(15, 25)].mean()) * SLOPES
        expected = terms[terms >= terms.max() / 20].sort_values(ascending=False)
        assert codes(notices.to_frame().loc[row]) == list(expected.index)


def test_whoever_met_the_goal_keeps_a_place_and_gets_no_letter():
    notices = lender().notices(pd.DataFrame([RICH, POOR], index=["a", "b"]), "debt")
    assert [bool(each) for each in notices] == [False, True]
    assert (notices[0].text, notices[0].html, notices[-1].label) == ("", "", "b")
    line = notices.to_frame().loc["a"]
    assert (line["outcome"], line["status"], codes(line)) == ("approved", "met", [])
    assert lender().notices(RICH).summary().startswith("0 letters")


def test_a_broken_rule_is_the_reason_and_the_score_is_not_blamed():
    explainer = lender((prediction >= 20) & (col("amount") >= 1000))
    notices = explainer.notices(RICH | {"amount": 500, "sex": 0}, "amount")
    assert items(notices[0]) == ["Loan amount: 500 DM (this must be at least 1,000 DM)"]
    assert moves(notices[0]) == ["Loan amount: 1,000 DM instead of 500 DM"]
    line = notices.to_frame().iloc[0]
    assert (codes(line), line["broken_rules"]) == (["amount"], "Loan amount ≥ 1000 DM")
    assert np.isnan(line["value_1"])


def test_a_rule_comes_before_the_score_and_no_column_is_given_twice():
    explainer = lender((prediction >= 20) & (col("debt") < 8))
    notices = explainer.notices(POOR, k=3)
    assert items(notices[0]) == [
        "Debts: 9 (this must be less than 8)",
        "Income too low: €10",
        "Loan too large: 2,500 DM",
    ]
    near = explainer.select(notices.reference)
    assert notices.to_frame()["value_2"].iloc[0] == pytest.approx(10 - near["income"].mean())


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        (~col("amount").between(0, 600), "(this must be below 0 DM or above 600 DM)"),
        (col("amount") >= col("amount").quantile(0.5), "(this must be at least 1,500 DM)"),
        (col("sex") != "male", "Sex: male (this must not be “male”)"),
        (col("amount").isin([1000, 2000]), "(this must be 1,000 DM or 2,000 DM)"),
        (
            ~((col("amount") < 1000) & (col("debt") < 1)),
            "Loan amount must be at least 1,000 DM or Debts must be at least 1. "
            "Your application has 500 DM (Loan amount), 0 (Debts).",
        ),
    ],
)
def test_rules_in_words(rule, words):
    for goal in (rule, rule & (prediction >= 20)):
        [item] = items(lender(goal).notices(RICH | {"amount": 500})[0])
        assert item.endswith(words)


def test_a_rule_that_a_higher_score_makes_up_for_is_no_reason():
    goal = ((prediction >= 20) & (col("amount") >= 2000)) | (
        (prediction >= 60) & (col("amount") >= 1000)
    )
    rows = pd.DataFrame([RICH | {"income": 30}, RICH | {"amount": 500}])
    record = lender(goal).notices(rows).to_frame()
    assert [bool(each) for each in record["broken_rules"]] == [False, True]
    assert [codes(record.loc[0])[0], codes(record.loc[1])] == ["income", ["amount"]]


def test_a_rule_on_protected_context_is_flagged():
    features = FEATURES | {"age": rs.Feature("Age", unit="years", protected=True)}
    goal = (prediction >= 20) & (col("age") >= 18)
    explainer = lender(goal, context={"age": [30] * len(DATA)}, features=features)
    notices = explainer.notices(RICH | {"age": 17})
    assert items(notices[0]) == ["Age: 17 years (this must be at least 18 years)"]
    assert notices.to_frame()["protected"].tolist() == ["age"]


def test_with_nothing_adverse_no_reason_is_made_up():
    notices = lender().notices(POOR | {"income": 20}, against=pd.DataFrame([POOR]))
    assert items(notices[0]) == []
    assert "could not single out" in notices[0].text
    line = notices.to_frame().iloc[0]
    assert "names none" in line["notes"]
    assert line["hidden"] == "debt, amount, sex"


def test_the_noise_of_sampling_is_no_reason():
    """The pairs cancel over the reference, so only x0 truly has a value."""
    half = np.random.default_rng(0).normal(size=(1500, 25))
    half[:, 0] = 1
    data = np.vstack([half, half * np.r_[1, np.tile([-1, 1], 12)]])
    model = lambda x: 10 * x[:, 0] + (x[:, 1::2] * x[:, 2::2]).sum(axis=1)
    explainer = rs.Explainer(model, data, goal=prediction > 0)
    row = np.r_[-1.0, np.zeros(24)]
    assert (explainer(row).values[0, 1:] < -1e-6).any()
    [notice] = explainer.notices(row, against=rs.Subspace())
    assert items(notice) == ["x0: -1"]


def test_missing_values_flags_dates_and_groups_in_plain_words():
    data = pd.DataFrame(
        {
            "years": [np.nan, 3.0, 5.0, 4.0],
            "home_own": [0, 1, 1, 0],
            "home_rent": [1, 0, 0, 1],
            "late": [True, False, False, False],
            "since": pd.to_datetime(["2024-03-01", "2020-01-01", "2019-01-01", "2018-01-01"]),
            "a": [1234.56, 2000, 2000, 2000],
            "b": [1, 2, 2, 2],
        }
    )

    def model(x):
        recent = x["since"].dt.year > 2022
        return (
            -50 * x["years"].isna() + 40 * x["home_own"] - 20 * x["late"] - 9 * recent + 4 * x["b"]
        )

    groups = {"home": ["home_own", "home_rent"], "pair": ["a", "b"]}
    features = {"home": "Home", "home_own": "owned", "years": rs.Feature("In work", unit="years")}
    explainer = lender(prediction > 0, model, data, groups=groups, features=features)
    [notice] = explainer.notices(data[:1], ["home", "years"], k=5)
    assert items(notice) == [
        "In work: no information",
        "Home: rent",
        "late: yes",
        "since: 2024-03-01",
        "pair: 1,234.56 (a), 1 (b)",
    ]
    assert moves(notice)[0] == "Home: “owned” instead of “rent”"
    assert re.fullmatch(r"In work: \d years \(we had no information on this\)", moves(notice)[1])


def test_only_a_proof_says_that_nothing_would_do():
    change = rs.Change("amount", "down")
    proved = lender(model=LinearRegression().fit(DATA, score(DATA))).notices(POOR, change)
    searched = lender().notices(POOR, change)
    assert "no such change would have been enough" in proved[0].text
    assert "no such change" not in searched[0].text
    assert "there may be one" in searched[0].text
    assert "change" not in lender().notices(POOR)[0].text


def test_what_follows_from_a_formula_is_told():
    data = DATA.assign(ratio=(DATA["debt"] / DATA["income"]).round(2))
    features = FEATURES | {"ratio": rs.Feature("Debt ratio", formula="debt / income")}
    explainer = lender(prediction <= 0.5, lambda x: x["ratio"], data, features=features)
    [notice] = explainer.notices(POOR | {"ratio": 0.9}, "debt")
    assert moves(notice) == ["Debts: 5 instead of 9", "Debt ratio: 0.5 instead of 0.9"]


def test_each_change_as_it_is_printed_is_approved_by_the_model(booster):
    model, data = booster
    explainer = rs.Explainer(model, data, scale="logit", goal=prediction >= 0.7)
    rows = explainer.select(prediction < 0.7)[:60]
    notices = explainer.notices(rows, ["amount", "duration"])
    changed = []
    for notice in notices:
        assert not re.search(rf"\b({OUR_WORDS})|0\.\d", notice.text, flags=re.I)
        told = re.findall(r"- (\w+): ([\d,]+) instead of", notice.text)
        if told:
            changed.append(
                {**rows.loc[notice.label], **{n: int(v.replace(",", "")) for n, v in told}}
            )
    assert len(changed) > 40
    assert model.predict_proba(pd.DataFrame(changed))[:, 1].min() >= 0.7


@pytest.mark.parametrize("is_opaque", [False, True])
def test_a_letter_does_not_depend_on_the_batch(booster, is_opaque):
    model, data = booster
    given = (lambda x: model.decision_function(x.copy())) if is_opaque else model
    explainer = rs.Explainer(given, data, scale="raw", goal=prediction >= 0.7)
    rows = data[:30]
    together = explainer.notices(rows, ["amount", "duration"])
    assert sum(map(bool, together)) > 5
    for row in range(0, 30, 2):
        assert explainer.notices(rows[row : row + 1], ["amount", "duration"])[0] == together[row]


def test_points_are_disclosed_on_the_right_side_of_the_cut_off(booster):
    model, data = booster
    points = 600 + 20 * model.decision_function(data) / np.log(2)
    row = int(np.argmax(points % 1 > 0.8))
    cut_off = int(np.ceil(points[row]))
    goal = (prediction > cut_off) & (col("amount") < 15000)
    explainer = rs.Explainer(model, data, scale=rs.Points(600, 1, 20), goal=goal)
    text = explainer.notices(data[row : row + 1])[0].text
    shown = re.search(rf"scored ([\d.]+) points. It needed more than {cut_off} points.", text)
    assert points[row] - 0.06 < float(shown[1]) < cut_off
    explainer = rs.Explainer(model, data, scale=rs.Points(600, 1, 20), goal=col("amount") < 300)
    assert "points" not in explainer.notices(data[:1])[0].text


def test_whole_weights_equal_repeated_rows():
    weights = np.where(DATA["debt"] < 3, 3, 1) * (DATA["amount"] != 1500)
    weighted = lender(weights=weights).notices(DATA[:400:20], "debt")
    repeated = lender(data=DATA.loc[DATA.index.repeat(weights)]).notices(DATA[:400:20], "debt")
    assert weighted.reference == repeated.reference
    assert list(weighted) == list(repeated)
    pd.testing.assert_series_equal(weighted.to_frame()["value_1"], repeated.to_frame()["value_1"])


def test_the_floor_of_the_comparison_counts_repeats_unless_few_real_rows_are_left():
    data = pd.DataFrame({"x": np.arange(200.0)})

    def size(data, **options):
        explainer = rs.Explainer(lambda x: x["x"], data, goal=prediction >= 60, **options)
        return explainer.notices(data[:1]).to_frame()["n_reference"].iloc[0]

    assert size(data.loc[data.index.repeat(2)]) == 100
    assert size(data, weights=np.full(200, 2)) == 50
    assert size(data[:170], weights=np.full(170, 2000)) == 100


@pytest.mark.parametrize(("income", "left_out"), [(10, ""), (9, "sex")])
def test_a_negligible_reason_is_left_out_and_on_record_if_protected(income, left_out):
    """Sex costs 3, and income 59.5 or 60.5."""
    other = pd.DataFrame([POOR | {"income": 69.5, "sex": 1}])
    notices = lender(data=DATA.astype({"income": float})).notices(
        POOR | {"income": income}, against=other
    )
    line = notices.to_frame().iloc[0]
    assert line["protected_negligible"] == left_out
    assert ("too little" in line["notes"]) == bool(left_out)
    assert ("Sex: female" in items(notices[0])) == (line["protected"] == "sex") == (not left_out)


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (rs.Change("income", "up", at_most=7), "Income: an increase, as far as €17"),
        (rs.Change("amount", "down", at_most="20%"), "Loan amount: a decrease, as far as 2,000 DM"),
        (rs.Change("debt", "down"), "Debts: a decrease, as far as 0"),
        (rs.Change("debt", "up"), "Debts: our limits left no room for an increase"),
        (rs.Change("debt", between=(3, 6)), "Debts: a change to between 3 and 6"),
        (rs.Change("debt", among=[2, 5, 9]), "Debts: a change to 2 or 5"),
        (rs.Change("income", to=15), "Income: a change to €15"),
    ],
)
def test_a_letter_with_no_plan_states_the_limits(change, told):
    assert moves(lender().notices(POOR, change)[0]) == [told]


def test_all_that_a_template_gets_prints_as_words_or_names_its_parts():
    data = DATA.assign(ratio=(DATA["debt"] / DATA["income"]).round(2))
    model = GradientBoostingClassifier(n_estimators=9, random_state=0).fit(data, score(DATA) > 20)
    features = FEATURES | {"ratio": rs.Feature(formula="debt / income")}
    goal = (prediction >= 600) & (col("debt") < 8)
    explainer = lender(goal, model, data, scale=rs.Points(600, 1, 20), features=features)
    row = POOR | {"ratio": 0.9}

    def printed(name, changes=("income", "debt")):
        return explainer.notices(row, changes, template=f"> {{{{ {name} }}}}")[0].text

    names = (
        "label outcome hoped_for prediction score score.value score.needed reasons reasons[0] "
        "reasons[0].rule reasons[0].rule.bounds reasons[0].value plan plan.moves plan.moves[0] "
        "plan.moves[0].others plan.follows plan.considered plan.considered[0].highest "
        "worded.debt reasons|map(attribute='value') reasons|string plan.moves~score"
    )
    for name in names.split():
        assert not re.search(r"\w\(|=|<|object", printed(name)), name
    assert re.fullmatch(r"> [\d.]+ points\n", printed("score"))
    assert "Loan amount: a change to between" in printed("plan", "amount")
    for name, advice in {"values": "'income'", "worded": "'debt'", "context": "given none"}.items():
        with pytest.raises(rs.InputError, match=advice):
            printed(name)


def test_a_row_on_a_strict_cut_off_does_not_pass():
    explainer = lender(prediction > 20)
    compared = score(explainer.select(explainer.notices(POOR).reference))
    assert (score(DATA) == 20).any()
    assert compared.min() > 20
    assert (compared == compared.max()).sum() == (score(DATA) == compared.max()).sum()


def test_few_or_none_pass():
    few = lender(prediction >= 66).notices(POOR)
    assert f"only {(score(DATA) >= 66).sum()} rows" in few.to_frame()["notes"].iloc[0]
    with pytest.raises(rs.EmptyReferenceError, match="against=Subspace"):
        lender(prediction > 99).notices(POOR)
    assert items(lender(prediction > 99).notices(POOR, against=rs.Subspace())[0])


def test_a_protected_reason_stays_and_is_counted():
    rows = pd.DataFrame([POOR | {"income": 50}, POOR | {"sex": 1}, RICH | {"sex": 7}])
    notices = lender().notices(rows)
    assert "Sex: female" in items(notices[0])
    record = notices.to_frame()
    assert record["protected"].tolist() == ["sex", "", ""]
    for shown in (notices.summary(), repr(notices), notices._repr_html_()):
        assert "1 letter gives a protected feature as a reason: Sex." in shown
    assert record["unseen"].tolist() == ["", "", "sex"]


def test_stability_is_that_of_reasons_and_waits_for_the_same_model():
    model = LinearRegression().fit(DATA, score(DATA))
    explainer = lender(model=model)
    rows = DATA[score(DATA) < 20][::40]
    asked, unasked = explainer.notices(rows, k=2), explainer.notices(rows, k=2)
    expected = explainer(rows, asked.reference).reasons(2).query("rank == 2")["stability"]
    before = asked.to_frame()
    shares = before["value_2"] / before["value_1"]
    is_large = shares > 0.1
    assert expected[is_large].min() < 0.9
    assert before["stability_2"].dropna().equals(expected)
    # A resample in which a reason is negligible does not list it.
    borderline = shares.idxmin()
    resampled = explainer(rows.loc[[borderline]], asked.reference, intervals=True)
    adverse = -resampled.replicates[0]
    reason = adverse[:, resampled.feature_names.index(before["reason_2"][borderline])]
    is_in_top_two = (reason > 0) & (reason >= np.sort(adverse)[:, -2])
    is_listed = is_in_top_two & (reason >= adverse.max(axis=1) / 20)
    assert before["stability_2"][borderline] == is_listed.mean() < is_in_top_two.mean()

    model.fit(DATA, -score(DATA))
    assert asked.to_frame().equals(before)
    late = unasked.to_frame()
    assert late["stability_1"].isna().all()
    assert late["notes"].str.contains("model has changed").all()
    assert late["value_1"].equals(before["value_1"])


def test_the_record_of_a_wide_function_needs_no_more_calls():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 16))).add_prefix("x")
    calls = []

    def curved(rows):
        calls.append(len(rows))
        return np.tanh(rows.sum(axis=1) / 4)

    explainer = rs.Explainer(curved, data, goal=prediction >= 0, outcomes=("approved", "declined"))
    rows = data[:12]
    notices = explainer.notices(rows, k=3)
    calls.clear()
    record = notices.to_frame()
    assert calls == []
    declined = record.index[~record["met"]]
    assert 1 < len(declined) < len(rows)
    expected = explainer(rows.loc[declined], notices.reference).reasons(3).query("rank == 3")
    assert expected["stability"].min() < 0.9
    assert record["stability_3"].dropna().equals(expected["stability"])
    assert record["value_3"].dropna().equals(expected["value"])


@pytest.mark.parametrize(
    ("goal", "options", "message"),
    [
        (None, {}, "no goal"),
        (col("debt").at_most_own(), {}, "same for everybody"),
        (prediction >= 20, {"against": col("sex").same()}, "cannot depend on the row"),
        (prediction >= 20, {"k": 0}, "at least 1"),
        (prediction >= 20, {"changes": "sex"}, "protected"),
    ],
)
def test_refusals(goal, options, message):
    with pytest.raises(rs.InputError, match=message):
        lender(goal).notices(POOR, **options)


def test_that_nothing_would_do_is_said_only_of_the_steps_that_were_tried():
    model = LinearRegression().fit(DATA, score(DATA))
    features = FEATURES | {"amount": rs.Feature("Loan amount", unit="DM", step=500)}
    row = pd.DataFrame([POOR | {"debt": 0}])
    change = rs.Change("amount", "down", at_most="45%")
    assert model.predict(row.assign(amount=1400))[0] >= 7.1 > model.predict(row.assign(amount=1500))
    explainer = lender(prediction >= 7.1, model, features=features)
    plans = explainer.plan(row, change)
    assert plans.status[0] == "impossible"
    [letter] = explainer.notices(row, change)
    assert moves(letter) == ["Loan amount: a decrease, as far as 1,500 DM, in steps of 500 DM"]
    steps = "Only steps of 500 DM for Loan amount were tried."
    page_one, _ = rs.Review(explainer(row), plans=plans).to_html().split("Appendix", 1)
    assert steps in page_one
    assert steps in plans.notes()
    assert steps not in explainer.plan(row, rs.Change("amount", to=1400)).notes()


@pytest.mark.parametrize("step", [7, pd.Timedelta(weeks=1)])
def test_the_step_of_a_date_is_told_in_days(step):
    data = pd.DataFrame({"start": pd.date_range("2020-01-01", periods=40), "x": range(40)})
    features = {"start": rs.Feature(step=step)}
    explainer = rs.Explainer(lambda x: x["x"], data, goal=prediction > 5, features=features)
    [told] = moves(explainer.notices(data[:1], "start")[0])
    assert told.endswith(", in steps of 7 days")


def test_a_missing_value_is_not_blamed_on_our_limits():
    explainer = lender(model=lambda rows: score(rows.fillna(9)), data=DATA.astype(float))
    rows = pd.DataFrame([POOR | {"debt": np.nan}, POOR | {"debt": 0}])
    assert [moves(each) for each in explainer.notices(rows, rs.Change("debt", "down"))] == [
        ["Debts: we had no information on this, so we could not try a decrease"],
        ["Debts: our limits left no room for a decrease"],
    ]
