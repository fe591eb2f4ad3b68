"""What a plan says and keeps to, beyond being cheapest."""

import io
import itertools
import pickle

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from plan_world import DATA, fitted, predict
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeRegressor

import rshap_widget as rs
from rshap_widget import Change, Feature, col, prediction


def line(data, **weights):
    """An exact linear model, and the same as a function that only a search can serve."""
    function = lambda x: sum(weight * x[name].astype(float) for name, weight in weights.items())
    return LinearRegression().fit(data, function(data)), function


@pytest.fixture(params=[0, 1], ids=["proved", "searched"])
def route(request):
    return request.param


@pytest.fixture
def loans(rng):
    months, amount = rng.integers(4, 61, 400), rng.integers(5, 200, 400) * 100
    months[:2], amount[:2] = (4, 60), (500, 20_000)
    return pd.DataFrame({"months": months, "amount": amount, "sex": rng.integers(0, 2, 400)})


def test_a_plan_reads_in_the_users_words(loans, route):
    explainer = rs.Explainer(
        line(loans, months=-1, amount=-0.001)[route],
        loans,
        goal=prediction >= -24.2502,
        outcomes=("approved", "declined"),
        features={"months": Feature("Loan length", unit="months"), "amount": Feature(unit="$")},
    )
    row = {"months": 24, "amount": 5000, "sex": 0}
    plans = explainer.plan(row, [Change("months", "down", cost=1), Change("amount", cost=1)])
    assert [str(plan) for plan in plans[0]] == [
        "Lower Loan length from 24 months to 19 or less (down to 4): approved (-24)."
    ]
    assert plans.summary() == str(plans[0][0])
    [plan] = explainer.plan({**row, "months": 20}, ["amount"])[0]
    assert str(plan) == (
        "Lower amount from $5,000 to $4,250 or less (down to $500): approved (-24.2)."
    )
    assert plan.support == len(loans.query("amount <= 4250 and months + amount / 1000 <= 24.2502"))
    stuck = explainer.plan(row, [Change("months", "up")])
    assert stuck.summary().endswith("reaches the goal: declined (-29).")
    assert stuck.summary().startswith(["No change that is allowed", "The search found no"][route])


def test_a_plan_is_explained_by_the_people_in_its_region(loans):
    model, function = line(loans, months=-1, amount=-0.001)
    plans = rs.Explainer(model, loans).plan(loans.loc[1], ["months"], prediction >= -40.5)
    people = loans[(loans.months <= 20) & (function(loans) >= -40.5)]
    assert plans[0][0].support == len(people)
    expected = [people.months.mean() - 60, (people.amount.mean() - 20_000) / 1000, 0]
    assert plans.explain().values[0] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("values", "feature", "expected"),
    [
        (np.arange(50.0), None, 21),
        (np.arange(500) / 10, None, 20.2),
        ((np.arange(500) / 10).astype(np.float32), None, 20.2),
        (np.linspace(0, 50, 97) + 1e-7, None, 20.13),
        (np.arange(50), Feature(step=6), 24),
        (np.arange(5, 60, 10), Feature(step=10), 25),
        (np.append(np.arange(50), 10**11), None, 21),
    ],
)
def test_plans_use_values_that_a_person_would_write(values, feature, expected, route):
    data = pd.DataFrame({"x": values})
    model = line(data[:40], x=1)[route]
    explainer = rs.Explainer(model, data, features={"x": feature or Feature()})
    plans = explainer.plan(data[:1], ["x"], prediction >= 20.1234)
    assert plans[0][0].changes == {"x": expected}
    assert f" to {expected} or more" in plans.summary()
    assert plans.applied().dtypes.equals(data.dtypes)


def test_dates_move_by_whole_days():
    data = pd.DataFrame({"start": pd.date_range("2024-01-01", periods=90, freq="3D")})
    explainer = rs.Explainer(lambda x: (x["start"] - data.start[0]).dt.days, data)
    change = Change("start", "up", at_most=60, cost=2)
    [plan] = explainer.plan(data[:1], change, prediction > 40)[0]
    assert (plan.changes, plan.cost) == ({"start": pd.Timestamp("2024-02-11")}, 82)
    assert str(plan).startswith(
        "Move start from 2024-01-01 to 2024-02-11 or later (up to 2024-03-01)"
    )


def test_a_region_holds_between_the_values_of_the_grid():
    x = np.append(np.linspace(0, 10, 200), [7.00002, 7.00004, 7.00006])
    data = pd.DataFrame({"x": x})
    model = DecisionTreeRegressor().fit(data, (x > 5) & (x != 7.00004))
    [plan] = rs.Explainer(model, data).plan(data[:1], "x", prediction >= 1)[0]
    assert model.predict(pd.DataFrame({"x": [7.0, 7.00004, 7.01]})).tolist() == [1, 0, 1]
    assert plan.region.conditions[0].high == 7


def test_numbers_that_the_model_reads_as_codes_stay_codes(rng):
    data = pd.DataFrame({"band": rng.choice([0, 100, 500, 500, 1000], 200)})
    encoder = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["band"]))
    model = make_pipeline(encoder, LinearRegression()).fit(data, data.band / 1000)
    [plan] = rs.Explainer(model, data).plan({"band": 0}, "band", prediction >= 0.2)[0]
    assert str(plan).startswith("Change band from 0 to 500 (or 1,000):")
    assert plan.cost == 0.5


def test_levels_take_their_order_and_names_from_the_meanings(rng):
    data = pd.DataFrame({"size": rng.choice(["S", "M", "L"], 90), "job": rng.integers(0, 3, 90)})
    features = {
        "size": Feature(order=["S", "M", "L"]),
        "job": Feature("Job", values={0: "none", 1: "trade", 2: "office"}),
    }
    model = lambda x: x["size"].map({"S": 0, "M": 1, "L": 2}) + x["job"]
    explainer = rs.Explainer(model, data, features=features)
    changes = [Change("size", "up", at_most=1), Change("job", among=["trade"])]
    [plan] = explainer.plan({"size": "S", "job": 0}, changes, prediction >= 2)[0]
    assert plan.changes == {"size": "M", "job": 1}
    assert str(plan).startswith("Raise size from S to M and change Job from none to trade:")


@pytest.mark.parametrize("drop_first", [False, True])
def test_a_one_hot_group_is_one_category(rng, route, drop_first):
    data = pd.get_dummies(
        pd.DataFrame({"job": rng.choice(list("abcd"), 200)}), drop_first=drop_first, dtype=int
    )
    model = line(data, job_b=-1, job_c=1, job_d=2)[route]
    explainer = rs.Explainer(model, data, groups={"job": list(data)})
    row = data[data.job_b == 1][:1]

    def plan(changes, least):
        return explainer.plan(row, changes, prediction >= least, max_changes=1)

    [best] = plan(["job"], 1.5)[0]
    assert (best.changes, best.cost) == ({"job_b": 0, "job_d": 1}, 0.5)
    assert str(best).startswith("Change job from b to d:")
    assert best.support == data.job_d.sum()
    assert not plan(["job"], 2.5)[0]
    assert not plan([Change("job", among=["c"])], 1.5)[0]
    assert not plan([Change("job_c", "up")], 1.5)[0]
    assert plan(["job_c", "job_d"], 1.5)[0][0].changes == best.changes
    assert plan([Change("job_b", to=0)], 1.5)[0][0].changes == best.changes
    assert (plan(["job"], -0.5).applied().sum(axis=1) <= 1).all()


@pytest.mark.parametrize("sex_is_context", [False, True])
def test_no_woman_is_told_to_become_a_husband(rng, route, sex_is_context):
    sex, is_married = rng.choice(["f", "m"], 800), rng.random(800) < 0.5
    role = np.where(is_married, np.where(sex == "f", "wife", "husband"), "single")
    table = pd.DataFrame({"sex": sex, "role": role, "state": np.where(is_married, "wed", "free")})
    table.loc[0] = "f", "husband", "wed"  # Real data has such slips.
    data = table.drop(columns="sex") if sex_is_context else table
    function = lambda x: x["role"].map({"single": 0.0, "wife": 1.0, "husband": 2.0})
    model = make_pipeline(OneHotEncoder(), DecisionTreeRegressor()).fit(data, function(data))
    context = table[["sex"]] if sex_is_context else None
    explainer = rs.Explainer([model, function][route], data, context=context)
    rows = data.loc[[table.query(f"role == 'single' and sex == '{s}'").index[0] for s in "fm"]]
    assert np.isinf(explainer.plan(rows, ["role"], prediction >= 1).costs).all()
    hers, his = explainer.plan(rows, ["role", "state"], prediction >= 1)
    assert [plan.changes for plan in hers] == [{"role": "wife", "state": "wed"}]
    assert [plan.changes for plan in his] == [{"role": "husband", "state": "wed"}]
    assert "husband" not in str(hers[0])


@pytest.mark.parametrize("decimals", [None, 1])
def test_formulas_are_worked_out_again(rng, decimals):
    def with_ratio(table):
        ratio = table["debt"] / table["income"]
        return table.assign(ratio=ratio if decimals is None else ratio.round(decimals))

    grids = {"debt": range(12), "income": range(1, 10), "years": range(5)}
    data = with_ratio(pd.DataFrame({name: rng.choice(grid, 500) for name, grid in grids.items()}))
    outcome = 0.3 * data.years - data.ratio + 0.05 * data.debt + rng.normal(0, 0.2, 500)
    model = GradientBoostingRegressor(n_estimators=30, random_state=0).fit(data, outcome)
    explainer = rs.Explainer(model, data, features={"ratio": Feature(formula="debt / income")})
    grid = with_ratio(pd.DataFrame(itertools.product(*grids.values()), columns=list(grids)))
    grid = grid[(model.predict(grid) >= 0.2) & (grid.ratio >= 0.25)]
    prices = pd.Series({"debt": 1.0, "income": 1.7, "years": 2.3})
    changes = [Change(name, cost=price) for name, price in prices.items()]
    goal = (prediction >= 0.2) & (col("ratio") >= 0.25)
    for most in (None, 1):
        plans = explainer.plan(data[:12], changes, goal, max_changes=most)
        for i in range(12):
            moves = (grid[list(grids)] - data.loc[i, list(grids)]).abs()
            moves = moves[(moves > 0).sum(axis=1) <= (most or 3)]
            assert plans.costs[i] == pytest.approx(min(moves @ prices, default=np.inf))
            for plan in plans[i]:
                after = data[i : i + 1].assign(**plan.changes, **plan.follows)
                pd.testing.assert_frame_equal(after, with_ratio(after))
                assert ("That takes ratio from" in str(plan)) == bool(plan.follows)
        assert set(plans.status) <= {"met", "optimal", "impossible"}
        pd.testing.assert_frame_equal(plans.applied(), with_ratio(plans.applied()))


def test_what_follows_downstream_is_listed_apart(rng):
    hours = rng.integers(10, 50, 600)
    pay, risk = 2.0 * hours + rng.normal(0, 0.01, 600), hours + rng.normal(0, 0.01, 600)
    data = pd.DataFrame({"hours": hours, "pay": pay, "risk": risk})
    model, _ = line(data, hours=1, pay=1, risk=5)
    explainer = rs.Explainer(model, data, features={"risk": Feature(protected=True)})
    causal = rs.Causal(rs.CausalGraph.from_order(["hours", ["pay", "risk"]]), "gaussian")
    row = {"hours": 20, "pay": 45.0, "risk": 20.0}
    plans = explainer.plan(row, ["hours"], prediction >= 194, value_function=causal)
    [plan] = plans[0]
    assert (plans.status[0], plan.changes) == ("found", {"hours": 30})
    assert plan.follows == {"pay": pytest.approx(65, abs=0.01)}
    assert (plan.prediction, plan.prediction_alone) == pytest.approx((195, 175), abs=0.01)
    assert str(plan).endswith("expected to take pay from 45 to 65; the change alone gives 175.")
    assert model.predict(plans.applied())[0] == pytest.approx(plan.prediction)
    unaffected = explainer.plan(row, ["pay"], prediction >= 194, value_function=causal)
    assert unaffected.status[0] == "optimal"


def test_a_goal_is_a_probability_whatever_scale_is_explained():
    model, rows = fitted("xgboost"), DATA[:20]
    results = [
        rs.Explainer(model, DATA, scale=scale).plan(rows, ["count", "rate"], prediction >= 0.8)
        for scale in ("auto", "logit")
    ]
    pd.testing.assert_frame_equal(*(each.to_frame(regions=True) for each in results))
    first_class = rs.Explainer(model, DATA, target=0).plan(
        rows, ["count", "rate"], prediction <= 0.2
    )
    assert first_class.costs == pytest.approx(results[0].costs)
    assert "optimal" in first_class.status


def test_a_search_that_runs_out_says_so(rng):
    data = pd.DataFrame(rng.normal(size=(800, 10))).add_prefix("x")
    model = RandomForestRegressor(20, random_state=0).fit(data, data.sum(axis=1))
    explainer = rs.Explainer(model, data, goal=prediction >= 2)
    rows = data[model.predict(data) < -2][:2]
    plans = explainer.plan(rows, list(data), k=1, effort=1e-6)
    assert plans.ran_out.all()
    assert set(plans.status) <= {"found", "not found"}
    assert "The budget ran out for 2 rows" in plans.notes()[-1]
    assert (model.predict(plans.applied()) >= 2).tolist() == np.isfinite(plans.costs).tolist()


@pytest.mark.parametrize("family", ["lightgbm", "network"])
@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_plans_do_not_depend_on_workers_or_on_other_rows(family, backend):
    ask = lambda explainer, rows: explainer.plan(rows, ["count", "town"], prediction >= 0.7)
    alone = ask(rs.Explainer(fitted(family), DATA), DATA[:80])
    with joblib.parallel_config(backend):
        shared = ask(rs.Explainer(fitted(family), DATA, n_jobs=2), DATA[:80][::-1])
    pd.testing.assert_frame_equal(shared.applied()[::-1], alone.applied())
    assert shared.status[::-1].tolist() == alone.status.tolist()


def test_rows_come_back_in_the_datas_library(loans):
    for data in (loans.to_numpy(), pl.DataFrame(loans.to_dict("list"))):
        model = LinearRegression().fit(data, -loans.months)
        name = 0 if isinstance(data, np.ndarray) else "months"
        applied = rs.Explainer(model, data).plan(data[:5], [name], prediction >= -9.5).applied()
        assert type(applied) is type(data)
        assert np.asarray(applied)[:, 0].tolist() == np.minimum(loans.months[:5], 9).tolist()


def test_a_refit_is_noticed(loans):
    model, other = line(loans, months=-1)[0], line(loans, months=-1)[0]
    explainer = rs.Explainer(model, loans, goal=prediction >= -20.5)
    ask = lambda: explainer.plan(loans.loc[1], "months", also=other)
    assert ask()[0][0].changes == {"months": 20}
    other.fit(loans, -2 * loans.months)
    plans = ask()
    model.fit(loans, loans.months)
    assert plans[0][0].changes == {"months": 10}
    assert pickle.loads(pickle.dumps(plans[0][0])) == plans[0][0]
    with pytest.raises(rs.ModelError, match="Make a new Explainer"):
        ask()


def test_tables_and_charts_show_the_plans_and_keep_text_as_text():
    model, label = fitted("xgboost"), "<b>$x_1$</b>"
    explainer = rs.Explainer(model, DATA, goal=prediction >= 0.8, features={"count": label})
    plans = explainer.plan(DATA[:30], ["count", "town"])
    table = plans.to_frame()
    best = table[table["rank"].fillna(0) == 0]
    assert (best.index.tolist(), best.cost.tolist()) == (list(range(30)), plans.costs.tolist())
    has_plan = best.status == "optimal"
    assert best.prediction[has_plan].tolist() == predict(model, plans.applied()[has_plan]).tolist()
    assert "<b>" not in plans._repr_html_()
    assert "&lt;b&gt;$x_1$" in plans._repr_html_()
    assert sum(bar.get_width() for bar in plans.plot().patches) == 30
    row = int(has_plan.argmax())
    ax = plans.plot(row)
    ends = [bar.get_x() + bar.get_width() for bar in ax.patches]
    assert ends == pytest.approx([plan.prediction for plan in plans[row]])
    ax.figure.savefig(io.BytesIO())


@pytest.mark.parametrize(
    ("changes", "options", "cause"),
    [
        (["count"], {"goal": None}, "no goal.*goal="),
        ([], {}, "changes is empty"),
        (["cuont"], {}, "Did you mean 'count'"),
        (["flag"], {}, "'flag' is protected"),
        (["twice"], {}, "'twice' is derived, as 2 \\* count"),
        (["team"], {}, "'team' is context"),
        (["count", Change("count", "up")], {}, "named twice"),
        ([Change("town", "up")], {}, "no order.*Feature\\(order="),
        ([Change("count", between=(20, 30))], {}, "exclude every value.*from 0 to 7"),
        ([Change("count", between=(2.2, 2.8))], {}, "exclude every value"),
        ([Change("count", to=2.5)], {}, "whole numbers"),
        ([Change("count", at_most="a lot")], {}, "not a distance"),
        ([Change("count", cost={1: 2})], {}, "cost for one unit"),
        ([Change("grade", at_most="10%")], {}, "percentage"),
        ([Change("town", among=["wets"])], {}, "Did you mean 'west'"),
        ([Change("town", cost={"wets": 1})], {}, "Did you mean 'west'"),
        ({"count": "up"}, {}, "changes is a list"),
        ([3.5], {}, "Change or a feature's name"),
        (["count"], {"k": 0}, "k is a whole number"),
        (["count"], {"k": 10**6}, "Too many plans"),
        (["count"], {"max_changes": 1.5}, "max_changes is a whole number"),
        (["count"], {"effort": 0}, "effort is a number"),
        (["count"], {"also": ["model"]}, "A model in also="),
        (["count"], {"goal": 0.5}, "Expected a condition"),
        (["count"], {"goal": col("cuont") > 1}, "Did you mean 'count'"),
        (["count"], {"value_function": rs.Conditional()}, "Plan under Marginal"),
    ],
)
def test_bad_input_names_its_cause(changes, options, cause):
    data = DATA.assign(twice=2 * DATA["count"])
    features = {"flag": Feature(protected=True), "twice": Feature(formula="2 * count")}
    context = {"team": np.arange(len(data)) % 2}
    explainer = rs.Explainer(lambda x: x["count"], data, features=features, context=context)
    with pytest.raises(rs.InputError, match=cause):
        explainer.plan(data[:1], changes, **{"goal": prediction >= 9, **options})


@pytest.mark.parametrize("typed", ["25%", " 25 %", "25.0%", "25,0 %", "25％", "+25%"])
def test_percentages_as_people_type_them(typed):
    assert Change("x", at_most=typed).at_most_share == 0.25


def test_a_number_that_repeats_a_category_moves_only_with_it(rng, route):
    degree = rng.choice(["none", "school", "college"], 300)
    years = pd.Series(degree).map({"none": 6, "school": 12, "college": 16})
    data = pd.DataFrame({"degree": degree, "years": years})
    encoder = make_column_transformer((OneHotEncoder(), ["degree"]), remainder="passthrough")
    model = make_pipeline(encoder, LinearRegression()).fit(data, years)
    explainer = rs.Explainer([model, lambda x: x["years"]][route], data, goal=prediction >= 6.5)
    row = {"degree": "none", "years": 6}
    alone = explainer.plan(row, ["years"])
    assert list(alone[0][0].changes) == ["years"]
    assert any(note.startswith("degree repeats years") for note in alone.notes())
    [plan] = explainer.plan(row, ["years", "degree"])[0]
    assert str(plan).startswith("Raise years from 6 to 12 and change degree from none to school:")


def test_of_equal_switches_the_commoner_level_wins(route):
    data = pd.DataFrame({"job": ["none"] * 5 + ["actor", "clerk", "clerk", "clerk", "diver"]})
    function = lambda x: (x["job"] != "none").astype(float)
    model = make_pipeline(OneHotEncoder(), DecisionTreeRegressor()).fit(data, function(data))
    plans = rs.Explainer([model, function][route], data).plan(data[:1], "job", prediction > 0.5)
    assert plans.summary().startswith("Change job from none to clerk (or actor or diver):")


@pytest.mark.parametrize(
    ("goal", "reached", "missed"),
    [
        (prediction >= 30, "approved", "declined"),
        (prediction >= 40, "approved", "the goal is missed"),
        (prediction > 30, "approved", "the goal is missed"),
        ((prediction >= 30) & (col("sex") == 0), "approved", "the goal is missed"),
        (prediction >= 25, "the goal is met", "declined"),
        (prediction <= 10, "the goal is met", "the goal is missed"),
    ],
)
def test_another_goal_keeps_an_outcomes_word_only_where_it_is_true(loans, goal, reached, missed):
    words = {"goal": prediction >= 30, "outcomes": ("approved", "declined")}
    explainer = rs.Explainer(lambda x: x["months"], loans, **words)
    row = {"months": 20, "amount": 5000, "sex": 0}
    assert f": {reached} (" in explainer.plan(row, "months", goal).summary()
    assert f": {missed} (20)" in explainer.plan(row, "amount", goal).summary()
    refused = explainer.plan({**row, "months": 50}, "amount", also=lambda x: -x["months"])
    assert refused.summary().endswith("the goal is missed (50).")


def test_notes_give_the_terms_of_a_proof(loans):
    model, _ = line(loans, months=-1)
    plans = rs.Explainer(model, loans).plan(
        loans[1:2], Change("months", at_most=0.25), prediction > -50, max_changes=1, also=model
    )
    assert plans.notes() == [
        "Goal: prediction > -50, under the model and under 1 other.",
        "Allowed, within the data's range: change months by at most 0.25.",
        "A plan changes at most 1 feature.",
        "at_most=0.25 is less than one step of months. "
        "For a share, write it as text, such as '25%'.",
    ]


def test_ungrouped_dummies_never_give_a_person_two_levels(route):
    data = pd.get_dummies(pd.DataFrame({"job": list("aaaaaaaaaaaabbbcc")}), dtype=int)
    plans = rs.Explainer(line(data, job_b=1, job_c=2)[route], data).plan(
        data, list(data), prediction >= 1.5
    )
    assert np.isfinite(plans.costs).all()
    assert plans.applied().sum(axis=1).eq(1).all()
    assert any("groups=" in note for note in plans.notes())


def test_a_rule_gets_its_whole_region(rng):
    data = pd.DataFrame({"income": rng.integers(10_000, 200_000, 500)})
    explainer = rs.Explainer(lambda x: (x["income"] >= 53_000) * 1.0, data)
    [plan] = explainer.plan({"income": 20_000}, "income", prediction == 1)[0]
    assert plan.support == (data.income >= 53_000).sum()


def test_a_level_of_several_words_is_quoted():
    bands = ["under 100", "100 to 500"]
    data = pd.DataFrame({"savings": pd.Categorical(bands, bands, ordered=True)})
    explainer = rs.Explainer(lambda x: x["savings"].cat.codes, data, goal=prediction > 0)
    summary = explainer.plan(data[:1], "savings").summary()
    assert summary.startswith("Raise savings from “under 100” to “100 to 500”:")


def test_naming_codes_does_not_make_a_plan_go_further(route):
    data = pd.DataFrame({"savings": [0, 1, 2, 3, 3, 3]})
    names = Feature(values={0: "none", 1: "little", 2: "some", 3: "lots"})
    explainer = rs.Explainer(line(data, savings=1)[route], data, features={"savings": names})
    plans = explainer.plan(data[:1], Change("savings", "up"), prediction >= 1.5)
    assert plans.summary().startswith("Raise savings from none to some or higher (up to lots):")
    assert plans.costs[0] == pytest.approx(2 / 6)


def test_dummies_of_a_tiny_table_can_still_switch(route):
    data = pd.get_dummies(pd.DataFrame({"job": list("aaabbbcc")}), dtype=int)
    explainer = rs.Explainer(line(data, job_b=1, job_c=2)[route], data, goal=prediction >= 1.5)
    assert explainer.plan(data[:1], list(data))[0][0].changes == {"job_a": 0, "job_c": 1}


def test_a_shared_label_says_which_column_to_change(loans):
    features = {"months": "Loan", "amount": "Loan"}
    explainer = rs.Explainer(lambda x: -x["months"], loans, features=features)
    summary = explainer.plan(loans[1:2], "months", prediction >= -20).summary()
    assert summary.startswith("Lower Loan (months) from 60 to 20")


def test_trees_that_give_no_proof_are_not_said_to_be_no_trees():
    catboost = pytest.importorskip("catboost")
    data = pd.DataFrame({"income": np.arange(60), "job": list("abc") * 20})
    options = {"cat_features": ["job"], "verbose": 0, "allow_writing_files": False}
    model = catboost.CatBoostRegressor(iterations=20, thread_count=1, **options)
    model.fit(data, data["income"] + 30 * (data["job"] == "b"))
    plans = rs.Explainer(model, data).plan(data[:1], "income", prediction > 40)
    assert "cannot be read as trees or as a sum of terms (its splits on categ" in plans.notes()[-1]
