"""Formulas are held against their columns, and never run."""

import numpy as np
import pandas as pd
import pytest

import rshap_widget as rs

RNG = np.random.default_rng(0)
DEBT = RNG.uniform(1e3, 9e5, 300).round(2)
INCOME = RNG.uniform(1e4, 9e5, 300).round(2)
DATA = pd.DataFrame({"debt": DEBT, "income": INCOME, "job": ["a", "b"] * 150})
RATIO = DEBT / INCOME


def dataset(data, **formulas):
    features = {name: rs.Feature(formula=text) for name, text in formulas.items()}
    return rs.Explainer(lambda x: np.zeros(len(x)), data, features=features).engine.dataset


def after_changing(known, **changes):
    """The first row with some inputs changed and the rest worked out, and whether it is sound."""
    before = known.model.data.take(slice(1))
    after = before.holding(before.values.copy())
    for name, value in changes.items():
        after.values[0, after.position(name)] = value
    (is_sound,) = known.formulas.work_out(before.values, after)
    return after.frame().iloc[0], is_sound


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("debt / income", RATIO),
        ("=debt÷income\r\n", RATIO),
        ("\ufeff debt\u00a0/\tincome", RATIO),
        ("debt × 2 − income", DEBT * 2 - INCOME),
        ("-debt ** 2 % 7 + income // 3", -(DEBT**2) % 7 + INCOME // 3),
        (
            "LOG(debt) + log1p(income) - log10(debt)",
            np.log(DEBT) + np.log1p(INCOME) - np.log10(DEBT),
        ),
        ("exp(-sqrt(abs(debt - income)) / 1e3)", np.exp(-np.sqrt(abs(DEBT - INCOME)) / 1e3)),
        ("max(debt, income, 500_000)", np.maximum(np.maximum(DEBT, INCOME), 5e5)),
        ("min(floor(debt), ceil(income))", np.minimum(np.floor(DEBT), np.ceil(INCOME))),
        (
            "round(debt, -3) + round(income) + round(debt, 1)",
            DEBT.round(-3) + INCOME.round() + DEBT.round(1),
        ),
        ("debt / income", [float(f"{each:g}") for each in RATIO]),
    ],
)
def test_a_formula_as_people_type_it_gives_its_column(text, column):
    known = dataset(DATA.assign(made=column), made=text)
    (formula,) = known.formulas.in_order
    np.testing.assert_allclose(formula(known.model.data), column, rtol=1e-5)


@pytest.mark.parametrize("name", ["loan amount", "class", "a`", "2nd", "it's \\n", "x×y", "µg"])
def test_an_odd_name_goes_in_backticks(name):
    data = pd.DataFrame({name: DEBT, "made": 2 * DEBT})
    if "`" in name:
        with pytest.raises(rs.InputError, match="backticks"):
            dataset(data, made=f"2 * `{name}`")
        return
    row, _ = after_changing(dataset(data, made=f"2 * `{name}`"), **{name: 4})
    assert row["made"] == 8


def test_a_name_that_python_would_respell_is_found():
    data = pd.DataFrame({"\u00b5g": DEBT, "made": 2 * DEBT})
    assert after_changing(dataset(data, made="2 * \u00b5g"), **{data.columns[0]: 4})[0]["made"] == 8


@pytest.mark.parametrize(("decimals", "expected"), [(0, 66667), (2, 66666.67), (4, 66666.6667)])
def test_a_rounded_column_stays_rounded(decimals, expected):
    known = dataset(DATA.assign(made=(DEBT / 3).round(decimals)), made="debt / 3")
    assert after_changing(known, debt=200_000)[0]["made"] == expected


def test_halves_may_have_been_rounded_up():
    data = pd.DataFrame({"n": [1, 3, 5, 8], "made": [1, 2, 3, 4]})
    assert after_changing(dataset(data, made="n / 2"), n=6)[0]["made"] == 3


@pytest.mark.parametrize("cast_first", [True, False])
def test_float32_may_cancel(cast_first):
    data = pd.DataFrame({"a": DEBT, "b": DEBT - RNG.uniform(0, 3, 300)})
    if cast_first:
        data = data.astype("float32")
    data = data.assign(made=data["a"] - data["b"]).astype("float32")
    assert after_changing(dataset(data, made="a - b"), a=5, b=3)[0]["made"] == 2
    with pytest.raises(rs.InputError, match="does not match"):
        dataset(data, made="a - b + 1")


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("income / debt", RATIO),
        ("debt / income * 1.001", RATIO),
        ("debt / income + 0.011", RATIO.round(2)),
        ("round(debt) * 10 + 1", (DEBT.round() * 10).astype(int)),
        ("debt / 3", DEBT // 3),
        ("debt / income", np.where(np.arange(300) == 77, 9, RATIO)),
        ("log(debt - income)", np.log(abs(DEBT - INCOME))),
        ("debt / income", np.where(np.arange(300) == 77, np.inf, RATIO)),
    ],
)
def test_a_wrong_formula_is_refused_with_a_row(text, column):
    with pytest.raises(rs.InputError, match=r"formula of 'made'.*does not match.*At position"):
        dataset(DATA.assign(made=column), made=text)


@pytest.mark.parametrize("stand_in", [0, -1, np.nan, np.inf])
def test_a_division_by_zero_may_have_a_stand_in_but_no_plan_leads_there(stand_in):
    data = DATA.assign(made=RATIO)
    data.loc[[5, 6], ["income", "made"]] = 0, stand_in
    known = dataset(data, made="debt / income")
    assert not after_changing(known, income=0)[1]
    row, is_sound = after_changing(known, debt=1, income=4)
    assert is_sound
    assert row["made"] == 0.25


def test_a_row_with_a_missing_input_keeps_its_filled_in_result():
    data = DATA.assign(made=RATIO)
    data.loc[0, ["income", "made"]] = np.nan, 0.5
    data.loc[1, "made"] = np.nan
    known = dataset(data.convert_dtypes(), made="debt / income")
    assert after_changing(known, debt=1)[0]["made"] == 0.5
    assert after_changing(known, debt=1, income=8)[0]["made"] == 0.125


def test_a_chain_is_worked_out_in_order():
    data = DATA.assign(last=100 * RATIO + 1, share=100 * RATIO, ratio=RATIO)
    known = dataset(data, last="share + 1", share="100 * ratio", ratio="debt / income")
    row, _ = after_changing(known, debt=1, income=4)
    assert list(row[["ratio", "share", "last"]]) == [0.25, 25, 26]


def test_a_circle_is_refused():
    with pytest.raises(rs.InputError, match="circle"):
        dataset(DATA.assign(made=2 * DEBT), made="2 * debt", debt="made / 2")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("made", "circle"),
        ("dept / income", "Did you mean 'debt'"),
        ("job * 2", "'job' holds no numbers"),
        ("3", "names no column"),
        ("", "arithmetic"),
        ("made = debt / income", "arithmetic"),
        ("debt / income\x00", "arithmetic"),
        ("debt / \ud800", "valid string|arithmetic"),
        ("debt ^ 2", r"\*\*.*but not"),
        ("debt * 1,5", "but not"),
        ("debt * 5%", "arithmetic"),
        ("round(debt, income)", "but not"),
        ("round(debt, 400)", "but not"),
        ("min(debt)", "but not"),
        ("np.log(debt)", "but not"),
        ("debt.__class__", "but not"),
        ("open('ran', 'w')", "but not"),
        ("__import__('os').mkdir('ran')", "but not"),
        ("(lambda: debt)()", "but not"),
        ("[debt for debt in income]", "but not"),
        ("debt if income else 0", "but not"),
        ("f'{debt}'", "but not"),
        ("debt * 1j", "but not"),
        ("debt + 9 ** 9 ** 9 ** 9", "in no row|does not match"),
        ("debt * 1" + "0" * 400, "too large"),
        ("(" * 400 + "debt" + ")" * 400, "arithmetic"),
        ("-" * 990 + "debt", "too deep|does not match"),
        ("debt + " * 200 + "debt", "characters in a formula"),
    ],
    ids=lambda text: ascii(text[:30]),
)
def test_other_text_is_refused_and_not_run(text, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(rs.InputError, match=cause):
        dataset(DATA.assign(made=RATIO), made=text)
    assert not list(tmp_path.iterdir())


def test_a_formula_needs_a_row_that_confirms_it():
    with pytest.raises(rs.InputError, match="nothing confirms it"):
        dataset(DATA.assign(made=0.0), made="log(-debt)")


def test_no_plan_is_made_for_a_row_whose_formula_is_stale():
    data = pd.DataFrame({"debt": np.arange(1.0, 61), "income": 70, "rent": np.arange(60) % 5})
    data["ratio"] = data["debt"] / data["income"]
    features = {"ratio": rs.Feature(formula="debt / income")}
    goal = rs.prediction < 0.3
    explainer = rs.Explainer(lambda x: x["ratio"], data, goal=goal, features=features)
    stale = data.loc[[49]].assign(debt=20.0)
    for call in (explainer.plan, explainer.notices):
        with pytest.raises(rs.InputError, match=r"Row 49 has 0.7142857 for 'ratio'.* 0.2857143"):
            call(stale, "debt")
    assert explainer.plan(stale, "rent").status[0] == "not found"
    rounded = data.loc[[49]].assign(ratio=0.71)
    assert explainer.plan(rounded, "debt")[0][0].changes == {"debt": 20}
