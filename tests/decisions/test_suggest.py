import numpy as np
import pandas as pd
import pytest
from oracles import normal_table

import rshap_widget as rs
from rshap_widget import col, prediction

DECISION = rs.Decision(
    pd.DataFrame([[1, 0]], index=["raise"]),
    rs.Recourse(prediction > 0.5, {"raise": rs.Change("x0", "up", cost=0)}),
)


def search(data, **options):
    return rs.Explainer(lambda x: x["x0"], data).suggest(
        data[:1].assign(x0=-3.0), options.pop("decision", DECISION), **options
    )


def search_all_but_x0(data):
    return search(data, within=rs.Subspace(), vary=data.columns.drop("x0"))


def planted(seed):
    data = normal_table(6000, 6, seed).assign(
        kind=np.random.default_rng(seed).choice(list("abc"), 6000)
    )
    inside = (data["x2"] >= 0.4) & (data["kind"] == "b")
    return data.assign(x0=data["x0"] + 2 * inside), inside


@pytest.mark.parametrize("seed", range(3))
def test_it_finds_a_planted_subspace(seed):
    data, inside = planted(seed)
    ranking = search_all_but_x0(data)
    best = ranking.best.explanation.reference
    assert {test.column for test in best.tests()} == {"x2", "kind"}
    assert 0.7 < ranking.best.n_reference / inside.sum() < 1.1
    assert ranking.best.reward > ranking["classical"].reward + 0.4
    assert len(ranking) == 4
    assert ranking.inquiry.search.rules_tried > 1000


def test_on_noise_it_reports_no_gain():
    rankings = [
        search_all_but_x0(normal_table(600, 5, seed).eval("x0 = x0 + 0.7")) for seed in range(40)
    ]
    gains = [ranking.best.reward - ranking["classical"].reward for ranking in rankings]
    assert abs(np.mean(gains)) < 0.025


def test_within_and_vary():
    data, _ = planted(0)
    ranking = search(data, within=rs.Subspace(col("x1") > 0), vary=["x2", "x3"], k=2)
    for candidate in ranking.inquiry.candidates:
        assert candidate.reference.conditions[0] == (col("x1") > 0)
        assert {test.column for test in candidate.reference.tests()} <= {"x1", "x2", "x3"}
    assert len(ranking.inquiry.candidates) == 2


def test_a_function_credence_is_searched_too():
    def belief(explanation):
        share = float(np.clip(explanation.base_values[0] / 2, 0, 1))
        return [share, 1 - share]

    ranking = search(
        planted(0)[0],
        decision=rs.Decision(DECISION.utility, belief),
        vary=["x1", "x2", "kind"],
        k=1,
    )
    assert {"x2", "kind"} <= {test.column for test in ranking.best.explanation.reference.tests()}
