"""Each scale is what the model itself predicts."""

import numpy as np
import xgboost
from fault_cases import normal

import rshap_widget as rs


def test_two_labels_are_not_two_classes(rng):
    X = normal(rng, 400, "ab")
    model = xgboost.XGBClassifier(n_estimators=10).fit(X, (X > 0).astype(int).to_numpy())
    result = rs.Explainer(model, X, target=1, scale="logit")(X[:3])
    assert np.allclose(result.predictions, model.predict(X[:3], output_margin=True)[:, 1], 1e-4)


def test_statsmodels_gets_its_columns_by_name(rng):
    import statsmodels.api as sm

    X = sm.add_constant(normal(rng, 300, "ab"))
    model = sm.OLS(2 * X.a - 5 * X.b + rng.normal(size=300), X).fit()
    other = X[["const", "b", "a"]]
    values = rs.Explainer(model, other)(other[:1]).to_frame().iloc[0]
    assert np.allclose(values[list(X)], (X.iloc[0] - X.mean()) * model.params)


def test_a_statsmodels_logit_has_log_odds(rng):
    import statsmodels.formula.api as formulas

    X = normal(rng, 300, "ab")
    y = (X.a - X.b + rng.logistic(size=300) > 0).astype(int)
    model = formulas.logit("y ~ a + b", X.assign(y=y)).fit(disp=0)
    values = rs.Explainer(model, X, scale="logit")(X[:1]).values[0]
    assert np.allclose(values, (X.iloc[0] - X.mean()) * model.params[list(X)])
