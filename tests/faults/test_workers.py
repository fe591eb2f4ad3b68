"""Threads, processes and clusters see what the caller sees."""

import lightgbm
import numpy as np
import pandas as pd
import sklearn
from fault_cases import normal
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rshap_widget as rs


def test_scikit_learn_settings_reach_every_thread(rng):
    X = normal(rng, 800, "ab").assign(branch=pd.Categorical(rng.choice([1, 2, 3, 4], 800)))
    y = X.a + X.branch.map({1: 3, 2: -3, 3: 2, 4: -2}).astype(float)
    with sklearn.config_context(transform_output="pandas"):
        scale = make_column_transformer((StandardScaler(), ["a", "b"]), remainder="passthrough")
        model = make_pipeline(scale, lightgbm.LGBMRegressor(n_estimators=30, verbose=-1)).fit(X, y)
        workbench = rs.Workbench(rs.Explainer(model, X), X[:1], {"some": X[:200]})
        assert np.allclose(workbench.explanation.predictions, model.predict(X[:1]))
        workbench.close()
