import pickle
from inspect import signature

import pandas as pd
import pytest
from everyday_models import CASES, brute_force
from oracles import assert_adds_up, assert_close
from sklearn.ensemble import RandomForestRegressor

import rshap_widget as rs

GENERAL = {"catboost_string_categories", "mlp_multiclass", "callable_business_rule"}


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("name", CASES)
def test_matches_brute_force(name):
    if (
        name == "forest_integer_categories"
        and "categorical_features" not in signature(RandomForestRegressor).parameters
    ):
        pytest.skip("Forests take categories from scikit-learn 1.10, which needs Python 3.12.")
    case = CASES[name]()
    before, expected = case.data.copy(), brute_force(case).to_numpy()
    explainer = rs.Explainer(case.model, case.data, target=case.target, scale=case.scale)
    few = explainer(case.rows, case.reference)
    many = explainer(pd.concat([case.rows] * 3), case.reference)
    assert_close(few.values, expected)
    assert_close(many.values[-len(expected) :], expected)
    assert_close(few.predictions, case.predict(case.rows))
    assert_adds_up(few)
    assert few.to_frame().index.equals(case.rows.index)
    assert not few.standard_errors.any()
    assert ("enumeration" in few.method) == (name in GENERAL)
    pd.testing.assert_frame_equal(case.data, before)
    if name != "callable_business_rule":
        copied = pickle.loads(pickle.dumps(explainer))
        assert_close(copied(case.rows, case.reference).values, expected)
