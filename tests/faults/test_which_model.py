"""The model that is explained is the model as it now is."""

import contextlib

import numpy as np
import pytest
import xgboost
from fault_cases import normal
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

import rshap_widget as rs


def refitted_tree(X):
    model = DecisionTreeClassifier(random_state=0).fit(X, X.a > 0)
    return model, lambda: model.fit(X, X.b > 0)


def refitted_search(X):
    model = GridSearchCV(Ridge(), {"alpha": [0.1, 1]}).fit(X, X.a)
    return model, lambda: model.fit(X, 5 * X.b)


def booster_trained_on(X):
    matrix = xgboost.DMatrix(X, X.a + 2 * X.b)
    model = xgboost.train({"nthread": 1}, matrix, 2)
    return model, lambda: [model.update(matrix, i) for i in range(2, 30)]


@pytest.mark.parametrize("build", [refitted_tree, refitted_search, booster_trained_on])
def test_a_changed_model_is_refused_or_explained_as_it_now_is(rng, build):
    X = normal(rng, 600, "abc")
    X.iloc[0] = [3, 3, 0]
    row, (model, change) = X[(X.a > 0.7) & (X.b < -0.7)][:1], build(X)
    explainer = rs.Explainer(model, X)
    explainer(row)
    change()
    for _ in range(2):
        with contextlib.suppress(rs.ModelError):
            assert np.allclose(explainer(row).values, rs.Explainer(model, X)(row).values)


def test_a_model_that_is_random_on_some_rows_is_refused(rng):
    X = normal(rng, 300, "abc")
    X.iloc[0] = [2, 0, 0]
    model = lambda x: x["a"] + (x["b"] > 0.5) * rng.integers(0, 2, len(x))
    with pytest.raises(rs.ModelError):
        rs.Explainer(model, X)(X[5:6], X[-60:])
