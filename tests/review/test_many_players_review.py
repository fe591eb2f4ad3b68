"""Format 1 took permutations for many players. Other draws give the same values, within noise."""

from pathlib import Path

import numpy as np
import pandas as pd

import rshap_widget as rs


def model(x):
    return np.tanh(np.asarray(x) @ np.linspace(-0.3, 0.8, 14))


def test_its_conditional_values_still_verify():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(300, 14)) + rng.normal(size=(300, 1))).add_prefix("x")
    review = rs.Review.load(Path(__file__).with_name("many-players-1.rshap"))
    assert review.verify(rs.Explainer(model, data)).ok
