"""Format 1 sampled many players in other ways. Other draws give the same values, within noise."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingClassifier

import rshap_widget as rs


def model(x):
    return np.tanh(np.asarray(x) @ np.linspace(-0.3, 0.8, 14))


def test_its_conditional_values_still_verify():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(300, 14)) + rng.normal(size=(300, 1))).add_prefix("x")
    review = rs.Review.load(Path(__file__).with_name("many-players-1.rshap"))
    assert review.verify(rs.Explainer(model, data)).ok


def test_its_sampled_values_of_a_boosters_probability_still_verify():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 24))).add_prefix("x")
    labels = data.sum(axis=1) + data.x0 * data.x1 > 0
    booster = GradientBoostingClassifier(n_estimators=60, random_state=0).fit(data, labels)
    review = rs.Review.load(Path(__file__).with_name("sampled-booster-1.rshap"))
    assert review.verify(rs.Explainer(booster, data)).ok
