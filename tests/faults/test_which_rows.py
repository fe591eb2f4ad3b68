"""A condition picks the rows that it names, in any dtype."""

import io

import numpy as np
import pandas as pd
from fault_cases import normal
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeRegressor

import rshap_widget as rs
from rshap_widget import col


def test_a_width_on_ordered_numbers_is_in_their_own_units(rng):
    months = rng.choice([12, 24, 36, 60, 120], 600)
    X = normal(rng, 600, "a").assign(term=pd.Categorical(months, ordered=True))
    result = rs.Explainer(lambda x: x["a"], X)(X[months == 120][:1], col("term").within(12))
    assert result.n_reference[0] == (months == 120).sum()


def test_bounds_on_large_integers(rng):
    X = normal(rng, 600, "a").assign(number=2**60 + np.arange(600))
    chosen = col("number").between(2**60 + 300, 2**60 + 309)
    assert len(rs.Explainer(lambda x: x["a"], X).select(chosen)) == 10


def test_none_and_nan_are_both_missing(rng):
    cells = np.array(["p", "q", None, np.nan], object)[rng.integers(0, 4, 600)]
    X = pd.DataFrame({"c": pd.Series(cells, dtype=object)})
    model = make_pipeline(OneHotEncoder(), LinearRegression()).fit(X, rng.normal(size=600))
    explainer, missing = rs.Explainer(model, X), X[X.c.isna()]
    assert set(explainer(missing, col("c").same()).n_reference) == {len(missing)}
    assert rs.Review(explainer(missing[:6])).verify(explainer).ok


def test_sparse_columns_equal_dense_ones(rng):
    raw = normal(rng, 200, "a").assign(home=rng.choice(list("pqr"), 200))
    sparse, dense = (pd.get_dummies(raw, sparse=kind, dtype=float) for kind in (True, False))
    model = DecisionTreeRegressor(max_depth=4).fit(dense, dense.a + 2 * dense.home_p)
    assert np.allclose(*(rs.Explainer(model, X)(X[:2]).values for X in (sparse, dense)))


def test_an_arrow_date_column():
    text = io.BytesIO(b"day,a\n2024-01-01,1\n2024-01-02,3\n")
    X = pd.read_csv(text, engine="pyarrow", dtype_backend="pyarrow")
    assert np.allclose(rs.Explainer(lambda x: x["a"].astype(float), X)(X[:1]).values, [[0, -1]])
