"""Standard errors cover all of the computation's noise."""

import numpy as np
import pandas as pd
import pytest

import rshap_widget as rs


def test_standard_errors_cover_the_fit_of_the_default_sampler(credit):
    study = credit
    results = [
        rs.Explainer(study.model, study.data.sample(frac=1, random_state=seed), random_state=seed)(
            study.rows, study.reference, rs.Conditional()
        )
        for seed in range(8)
    ]
    values = np.array([result.values[0] for result in results])
    errors = np.array([result.standard_errors[0] for result in results])
    assert (abs(values - values.mean(axis=0)) <= 1.96 * errors).mean() >= 0.85


def test_standard_errors_cover_rare_reference_rows(rng):
    X = rng.normal(size=(5000, 16))
    X[:, 0], X[:, 1] = amount, flag = rng.lognormal(0, 1.5, 5000), rng.random(5000) < 0.01
    rows = X[~flag][:40]
    result = rs.Explainer(lambda x: 5 * x[:, 0] * x[:, 1] + x[:, 2:].sum(axis=1), X)(rows)
    truth = -2.5 * (rows[:, 0] * flag.mean() + (amount * flag).mean())
    missed = abs(result.values[:, 1] - truth) > 1.96 * result.standard_errors[:, 1] + 1e-9
    assert missed.mean() <= 0.15


def test_dependence_on_a_category_of_100_levels(rng):
    level, pay = rng.integers(0, 100, 20_000), rng.normal(50, 20, 100)
    X = pd.DataFrame(
        {"zone": [f"z{j}" for j in level], "pay": pay[level] + rng.normal(size=20_000)}
    )
    rare = max(np.argsort(np.bincount(level))[:25], key=pay.__getitem__)
    result = rs.Explainer(lambda x: x["pay"], X)(X[level == rare][:1], None, rs.Conditional())
    assert result.values[0, 0] == pytest.approx((pay[rare] - X.pay.mean()) / 2, rel=0.1)
