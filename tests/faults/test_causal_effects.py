"""What lies downstream of a change responds as it does in the data."""

import numpy as np
import pandas as pd
import pytest
from fault_cases import chance, one_action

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
