"""What lies downstream of a change responds as it does in the data."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from fault_cases import chance, normal, one_action
from scipy.stats import norm

import rshap_widget as rs
from rshap_widget import prediction


def test_a_count_downstream_responds_in_part(rng):
    savings, noise = rng.uniform(0, 15, 20_000), rng.uniform(0, 3, 20_000)
    X = pd.DataFrame({"savings": savings, "late": np.floor(2 - savings / 10 + noise).astype(int)})
    ranking = rs.Explainer(lambda x: -1.0 * x["late"], X).rank(
        pd.DataFrame({"savings": [5.0], "late": [2]}),
        {},
        one_action(prediction >= -1, rs.Change("savings", to=9.0)),
        rs.Causal(rs.CausalGraph.from_order([["savings"], ["late"]])),
    )
    assert chance(ranking["classical"]) == pytest.approx(0.4, abs=0.1)


def test_a_cause_with_50_levels(rng):
    job, pay = rng.integers(0, 50, 20_000), np.linspace(20, 100, 50)
    X = pd.DataFrame({"job": [f"j{j:02}" for j in job], "pay": pay[job] + rng.normal(size=20_000)})
    low, *_, high = sorted(X.job.value_counts().index[33:])
    ranking = rs.Explainer(lambda x: x["pay"], X).rank(
        X[X.job == low][:1],
        {},
        one_action(prediction >= 70, rs.Change("job", to=high)),
        rs.Causal(rs.CausalGraph.from_order([["job"], ["pay"]])),
    )
    assert chance(ranking["classical"]) > 0.95


def chance_after(model, X, row, goal, change, order, **options):
    ranking = rs.Explainer(model, X, **options).rank(
        row, {}, one_action(goal, change), rs.Causal(rs.CausalGraph.from_order(order)), budget=200
    )
    return chance(ranking["classical"])


@pytest.mark.parametrize(
    "dtype", [float, "Int64", pd.CategoricalDtype(range(-1, 6), ordered=True)], ids=str
)
def test_a_count_responds_in_part_whatever_its_dtype(rng, dtype):
    savings = rng.uniform(0, 15, 5000)
    late = np.floor(2 - savings / 10 + rng.uniform(0, 3, 5000)).astype(int)
    X = pd.DataFrame({"savings": savings, "late": late}).astype({"late": dtype})
    found = chance_after(
        lambda x: -x["late"].astype(float),
        X,
        {"savings": 5.0, "late": 2},
        prediction >= -1,
        rs.Change("savings", to=12.0),
        [["savings"], ["late"]],
    )
    assert found == pytest.approx(0.7, abs=0.07)


def test_a_cause_with_600_levels_under_pandas_output(rng):
    job, pay = rng.integers(0, 600, 12_000), rng.permutation(np.linspace(20, 100, 600))
    X = pd.DataFrame({"job": [f"j{j}" for j in job], "pay": pay[job] + rng.normal(size=12_000)})
    with sklearn.config_context(transform_output="pandas"):
        found = chance_after(
            lambda x: x["pay"],
            X,
            {"job": f"j{pay.argmin()}", "pay": 20.0},
            prediction.between(98, 102),
            rs.Change("job", to=f"j{pay.argmax()}"),
            [["job"], ["pay"]],
        )
    assert found == 1


def test_an_effect_with_80_levels(rng):
    pay = rng.uniform(0, 80, 8000)
    X = pd.DataFrame({"pay": pay, "band": [f"b{int(each)}" for each in pay]})
    for start, end in [(3, 71), (66, 12), (40, 79)]:
        found = chance_after(
            lambda x, end=end: 1.0 * (x["band"] == f"b{end}"),
            X,
            {"pay": start + 0.5, "band": f"b{start}"},
            prediction >= 1,
            rs.Change("pay", to=end + 0.5),
            [["pay"], ["band"]],
        )
        assert found > 0.95


@pytest.mark.parametrize("levels", [20, 80])
def test_a_category_that_does_not_depend_on_the_change_stays(rng, levels):
    X = normal(rng, 8000, "a").assign(zone=[f"z{j:02}" for j in rng.integers(0, levels, 8000)])
    found = chance_after(
        lambda x: 1.0 * (x["zone"] == "z10"),
        X,
        {"a": 0.0, "zone": "z10"},
        prediction >= 1,
        rs.Change("a", to=1.0),
        [["a"], ["zone"]],
    )
    assert found > 0.9


def test_a_one_hot_group_downstream_keeps_one_level_on(rng):
    pay = rng.normal(size=3000)
    home = np.array(["family", "rent", "own"])[np.digitize(pay + rng.normal(size=3000), [-1, 1])]
    X = pd.get_dummies(pd.DataFrame({"pay": pay, "home": home}), dtype=int)
    levels = ["home_family", "home_own", "home_rent"]
    arguments = (X, {"pay": 0.0, "home_family": 0, "home_own": 0, "home_rent": 1})
    question = (prediction == 1, rs.Change("pay", to=1.5), [["pay"], ["home"]])
    one_on = lambda x: x[levels].sum(axis=1)
    assert chance_after(one_on, *arguments, *question, groups={"home": levels}) == 1
    # Of those who rent at a pay of 0, the share whose noise is over -0.5 now own.
    owns = (norm.cdf(1) - norm.cdf(-0.5)) / (norm.cdf(1) - norm.cdf(-1))
    found = chance_after(lambda x: x["home_own"], *arguments, *question, groups={"home": levels})
    assert found == pytest.approx(owns, abs=0.2)
