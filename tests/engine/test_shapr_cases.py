"""Results from shapr 1.0.8.9003 on the diabetes data, and closed forms where they exist."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rshap_widget as rs

STORED = json.loads((Path(__file__).parents[1] / "shapr_values.json").read_text())


@pytest.mark.parametrize("case", STORED["cases"], ids=lambda case: case["id"])
def test_case(case):
    data, rows = (
        pd.DataFrame(STORED[key], columns=STORED["features"]) for key in ("X", "X_explain")
    )
    polynomial, method = STORED["models"][case["model"]], STORED["methods"][case["method"]]

    def model(x):
        terms = (
            term["coef"] * np.prod([x[k] ** p for k, p in term["powers"].items()], axis=0)
            for term in polynomial["terms"]
        )
        return polynomial["intercept"] + sum(terms)

    sampler = (
        rs.Empirical(method["sigma"], method["eta"]) if "sigma" in method else method["approach"]
    )
    graph = method["causal_ordering"] and rs.CausalGraph.from_order(
        method["causal_ordering"], method["confounding"] or False
    )
    value_function = (
        rs.Marginal()
        if sampler == "independence"
        else rs.Causal(graph, sampler)
        if method["confounding"]
        else rs.Conditional(sampler)
    )
    result = rs.Explainer(model, data, groups=method["groups"])(
        rows,
        data.iloc[STORED["references"][case["reference"]]["rows"]],
        value_function,
        order=graph if method["asymmetric"] else None,
        tolerance=0.002,
    )
    expected = case.get("phi_permutation_exact") or case.get("phi_exact") or case["phi"]
    # Where rows tie at the empirical cut, rounding decides which of them shapr drops.
    exact = case["method"] in ("marginal", "empirical_wide")
    np.testing.assert_allclose(
        result.to_frame()[case["players"]], expected, atol=1e-6 if exact else 0.05
    )
    np.testing.assert_allclose(result.base_values, case["phi0"])
