import subprocess
import sys
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from oracles import assert_close, marginal, normal_table, premium
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import rshap_widget as rs
from rshap_widget import col, prediction

ODD_COLUMNS = {
    "float32": np.array([0.1, 0.2, np.nan], np.float32),
    "uint8": np.array([0, 255, 7], np.uint8),
    "huge": [2**62 + 1, 2**62 + 2, 5],
    "infinite": [np.inf, -np.inf, 1.0],
    "boolean": pd.array([True, None, False], "boolean"),
    "Float32": pd.array([0.1, None, 2], "Float32"),
    "arrow": pd.array([1, None, 3], "int64[pyarrow]"),
    "string": pd.array(["a", None, ""], "string"),
    "two gaps": pd.Series(["a", None, np.nan], dtype=object),
    "mixed": pd.Series([1, "1", "x"], dtype=object),
    "flags": pd.Series([True, None, False], dtype=object),
    "decimal": [Decimal("1.1"), Decimal("2.5"), None],
    "date": [date(2020, 1, 1), None, date(1900, 5, 5)],
    "zoned": pd.to_datetime(["2020-01-01", None, "2020-07-01"]).tz_localize("Europe/Oslo"),
    "nanoseconds": pd.to_datetime([1_700_000_000_000_000_001, 2, 3]),
    "duration": pd.to_timedelta([1, None, 3], "h"),
    "period": pd.period_range("2020", periods=3, freq="M"),
    "bins": pd.cut([1, 5, 9], [0, 3, 6, 10]),
    "number levels": pd.Categorical([10, 2, None]),
    "intervals": pd.interval_range(0, 3),
    "sparse flags": pd.arrays.SparseArray([True, False, False]),
    "sparse counts": pd.arrays.SparseArray([0, 3, 0]),
    "sparse text": pd.arrays.SparseArray(["a", np.nan, "b"]),
    "arrow flags": pd.array([True, None, False], "bool[pyarrow]"),
    "arrow text": pd.array(["a", None, "b"], pd.ArrowDtype(pa.string())),
    "arrow levels": pd.array(
        ["a", None, "b"], pd.ArrowDtype(pa.dictionary(pa.int8(), pa.string()))
    ),
    "arrow date": pd.array([date(2020, 1, 1), None, date(1900, 5, 5)], "date32[pyarrow]"),
    "all gaps": [np.nan] * 3,
}


@pytest.mark.parametrize("name", ODD_COLUMNS)
def test_the_model_sees_each_dtype_as_it_was(name, tmp_path):
    data = pd.DataFrame({"odd": ODD_COLUMNS[name], "plain": [1.0, 2, 4]})
    known = {text: i for i, text in enumerate(map(repr, data["odd"]))}

    def model(x):
        assert x.dtypes.equals(data.dtypes)
        return np.array([known[repr(cell)] for cell in x["odd"]]) * x["plain"]

    explainer = rs.Explainer(model, data)
    result = explainer(data)
    assert_close(result.values, marginal(model, data, data), 1e-12)
    assert explainer(data[:1], col("odd").same()).values[0, 0] == 0
    assert "odd" in repr(result.reasons(higher_is_better=True)) + repr(explainer(data[1:2]))
    rs.Review(result).save(tmp_path / "a.rshap")
    assert rs.Review.load(tmp_path / "a.rshap").verify(explainer).ok


def test_one_row_in_any_form(people):
    explainer, row = rs.Explainer(premium, people), people[4:5]
    expected = marginal(premium, row, people)
    typed = {
        **row.iloc[0],
        "joined": str(row["joined"].iloc[0].date()),
        "age": str(row["age"].iloc[0]),
        "label": 1,
    }
    for given in (
        row,
        row.iloc[0],
        dict(row.iloc[0]),
        typed,
        row.iloc[0].to_numpy(),
        list(row.iloc[0]),
        row[row.columns[::-1]],
    ):
        assert_close(explainer(given).values, expected)


def test_polars_in_and_polars_to_the_model(people):
    data = pl.from_pandas(people).with_columns(
        pl.col("joined").cast(pl.Date), pl.col("grade").cast(pl.Enum(["low", "mid", "high"]))
    )

    def model(x):
        assert x.schema == data.schema
        return premium(x.to_pandas().astype({"grade": people["grade"].dtype}))

    result = rs.Explainer(model, data)(data[:3], data["age"] > 40)
    assert_close(result.values, marginal(premium, people[:3], people[people["age"] > 40]))


@pytest.mark.parametrize("trained_on", ["frame", "array", "polars"])
@pytest.mark.parametrize("given", ["frame", "array", "polars"])
@pytest.mark.filterwarnings("error")
def test_training_and_explaining_in_different_libraries(trained_on, given):
    frame = normal_table(60, 3)
    forms = {"frame": frame, "array": frame.to_numpy(), "polars": pl.from_pandas(frame)}
    model = make_pipeline(StandardScaler(), Ridge()).fit(forms[trained_on], frame @ [1, 2, 3])
    result = rs.Explainer(model, forms[given])(forms[given][:2], col("x0") > 0)
    assert_close(
        result.values,
        (frame[:2] - frame[frame["x0"] > 0].mean()) * model[1].coef_ / model[0].scale_,
    )


def test_data_in_another_column_order_than_the_model(people):
    data = people[["region", "age", "owner"]]
    encode = make_column_transformer((OneHotEncoder(), ["region"]), remainder="passthrough")
    model = make_pipeline(encode, RandomForestRegressor(3)).fit(data, premium(people))
    result = rs.Explainer(model, data[["owner", "region", "age"]])(data[:3])
    assert_close(result.to_frame()[data.columns], marginal(model.predict, data[:3], data))


def test_a_model_that_overwrites_its_input_harms_nothing():
    data = normal_table(40, 2).to_numpy().copy()
    before = data.copy()

    def model(x):
        x *= 2
        return x[:, 0]

    explainer = rs.Explainer(model, data)
    np.testing.assert_array_equal(data, before)
    data[:] = 0
    assert_close(explainer(before[:1]).values, [[2 * (before[0, 0] - before[:, 0].mean()), 0]])


CONDITIONS = [
    (col("age").between(30, 40), lambda p, _: p["age"].between(30, 40)),
    (~(col("income") > 50), lambda p, _: ~(p["income"] > 50)),
    (
        col("income").isna() | (col("loans") == 2),
        lambda p, _: p["income"].isna() | (p["loans"] == 2).fillna(False),
    ),
    (col("region").isin(["north", "mars"]), lambda p, _: p["region"] == "north"),
    (
        col("loans").isin([0, None]),
        lambda p, _: p["loans"].isna() | (p["loans"] == 0).fillna(False),
    ),
    (col("grade") >= "mid", lambda p, _: p["grade"] >= "mid"),
    (col("joined") < "2021-03-01", lambda p, _: p["joined"] < "2021-03-01"),
    (
        col("joined").within(pd.Timedelta(days=90)),
        lambda p, x: (p["joined"] - x["joined"]).abs() <= pd.Timedelta(days=90),
    ),
    (
        col("income") <= col("income").quantile(0.3),
        lambda p, _: p["income"] <= p["income"].quantile(0.3),
    ),
    (
        col("region").same() & col("age").at_most_own(),
        lambda p, x: (p["region"] == x["region"]) & (p["age"] <= x["age"]),
    ),
    (prediction.at_least_own(), lambda p, x: premium(p) >= premium(p).iloc[7]),
]


@pytest.mark.parametrize(
    ("condition", "by_pandas"), CONDITIONS, ids=[str(c) for c, _ in CONDITIONS]
)
def test_conditions_select_what_pandas_selects(people, condition, by_pandas):
    result, mask = (
        rs.Explainer(premium, people)(people[7:8], rs.Subspace(condition)),
        by_pandas(people, people.iloc[7]),
    )
    assert result.n_reference[0] == mask.sum()
    assert result.base_values[0] == pytest.approx(premium(people)[mask.to_numpy(bool)].mean())


def test_masks_and_context_are_aligned_by_label():
    data = normal_table(50, 2).set_axis(np.arange(50) * 3)
    shuffled = (data["x0"] > 0).sample(frac=1, random_state=0)
    explainer = rs.Explainer(lambda x: x["x0"], data, context=shuffled.rename("flag"))
    for reference in (shuffled, col("flag") == True, list(data["x0"] > 0)):  # noqa: E712
        assert explainer(data[:1], reference).base_values[0] == pytest.approx(
            data["x0"][data["x0"] > 0].mean()
        )


def test_prediction_stays_a_probability_under_log_odds(credit, lender):
    by_odds = rs.Explainer(credit.model, credit.data, scale="logit")
    assert (
        by_odds(credit.rows, prediction >= 0.74).n_reference
        == lender(credit.rows, prediction >= 0.74).n_reference
    )


def test_the_credit_data():
    (data, labels), (full, _) = rs.datasets.load_credit(), rs.datasets.load_credit(full=True)
    assert data.loc[64].to_dict() == {
        "gender": 0,
        "marital": 0,
        "age": 26,
        "amount": 3181,
        "duration": 24,
        "savings": 100,
        "job": 2,
    }
    assert (labels.sum(), full.shape, full.isna().sum().sum()) == (700, (1000, 20), 0)


def test_importing_loads_no_widget_plotting_or_boosting_library():
    heavy = (
        "{'ipywidgets', 'bqplot', 'anywidget', 'matplotlib', 'xgboost', 'lightgbm', 'catboost', "
        "'shap', 'sklearn', 'dask'}"
    )
    subprocess.run(
        [sys.executable, "-c", f"import sys, rshap_widget; assert not {heavy} & set(sys.modules)"],
        check=True,
    )
