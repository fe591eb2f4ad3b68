"""A condition picks the rows that it names, in any dtype."""

import io
import operator
from datetime import date, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from fault_cases import normal
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeRegressor

import rshap_widget as rs
from rshap_widget import col
from rshap_widget.session.parsing.numbers import read_distance, read_value
from rshap_widget.table.column import Column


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


def arrow(kind):
    return lambda cells: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(cells, kind)))


def typed(dtype):
    return lambda cells: pd.Series(pd.array(cells, dtype=dtype), dtype=dtype)


def ordered(cells):
    return pd.Series(pd.Categorical(cells, ordered=True))


def unsorted(cells):
    return pd.Series(pd.Categorical(cells, list(dict.fromkeys(c for c in cells if c is not None))))


def two_gaps(cells):
    return pd.Series(
        [np.nan if c is None and i % 2 else c for i, c in enumerate(cells)], dtype=object
    )


START, NANOSECOND = pd.Timestamp("2024-03-30 12:00"), pd.Timedelta(1, "ns")
OSLO, HOUR = START.tz_localize("Europe/Oslo"), pd.Timedelta(hours=1)
# A scale is its first value, its step, and the ways to hold such values.
SCALES = {
    "small": (10, 1, [ordered, unsorted, typed("Int8"), arrow(pa.int32())]),
    "dictionary": (10, 1, [arrow(pa.dictionary(pa.int8(), pa.int64()))]),
    "halves": (-3.0, 0.5, [ordered, unsorted, typed("Sparse[float]"), arrow(pa.float32())]),
    "at 2^53": (2**53 - 38, 1, [typed("Int64")]),
    "large": (2**60, 1, [typed("Int64"), two_gaps, ordered, arrow(pa.int64())]),
    "unsigned": (2**63 + 5, 1, [typed("UInt64")]),
    "vast": (-(10**30), 1, [typed(object)]),
    "decimal": (Decimal("1.00"), Decimal("0.10"), [typed(object), arrow(pa.decimal128(5, 2))]),
    "days": (
        date(2024, 2, 20),
        timedelta(1),
        [typed(object), ordered, arrow(pa.date32()), arrow(pa.date64())],
    ),
    "hours": (START, HOUR, [ordered, unsorted, two_gaps, arrow(pa.timestamp("s"))]),
    "zoned": (OSLO, HOUR, [pd.Series, ordered, arrow(pa.timestamp("us", "Europe/Oslo"))]),
    "nanoseconds": (START, NANOSECOND, [pd.Series, ordered, arrow(pa.timestamp("ns"))]),
    "zoned nanoseconds": (OSLO, NANOSECOND, [pd.Series]),
    "durations": (HOUR, HOUR, [pd.Series, ordered, arrow(pa.duration("s"))]),
    "fine durations": (HOUR, NANOSECOND, [pd.Series]),
    "months": (pd.Period("2023-11", "M"), 1, [typed("period[M]"), ordered]),
}


@pytest.mark.parametrize(
    ("scale", "way"), [(name, i) for name, scale in SCALES.items() for i in range(len(scale[2]))]
)
def test_conditions_against_counting_steps(scale, way, rng, tmp_path):
    """The data has even numbers of steps, so that an odd one is a value that it lacks."""
    start, step, ways = SCALES[scale]
    steps = np.append(2 * rng.integers(0, 19, 35), [38, 0, np.nan, np.nan])

    def rows(counts):
        cells = [None if np.isnan(k) else start + int(k) * step for k in counts]
        return pd.DataFrame({"c": ways[way](cells), "a": np.arange(len(counts), dtype=float)})

    X = rows(steps)

    def model(x):
        assert type(x["c"].dtype) is type(X["c"].dtype)
        return x["a"] + x["c"].isna().to_numpy(bool)

    explainer = rs.Explainer(model, X)
    assert (
        explainer.data["c"].astype(object).dropna().tolist()
        == X["c"].astype(object).dropna().tolist()
    )

    def check(condition, wanted):
        assert explainer.select(condition).index.tolist() == np.flatnonzero(wanted).tolist(), (
            condition
        )

    check(col("c").isna(), np.isnan(steps))
    for k in (-1, 0, 7, 20, 38, 39):
        bound = start + k * step
        for name in ("lt", "le", "eq", "ne", "ge", "gt"):
            compare = getattr(operator, name)
            check(compare(col("c"), bound), compare(steps, k))
        check(col("c").between(bound, start + 21 * step), (steps >= k) & (steps <= 21))
        check(col("c").isin([bound, start, None]), np.isin(steps, [k, 0]) | np.isnan(steps))
    for q in (0, 0.25, 0.375, 1):
        check(col("c") >= col("c").quantile(q), steps >= np.nanquantile(steps, q))
    owns = np.array([38, 0, 7, 13, np.nan, np.nan])
    gaps = np.abs(steps - owns[:, None])
    for condition, wanted in [
        (col("c").same(), (gaps == 0) | (np.isnan(steps) & np.isnan(owns[:, None]))),
        (col("c").within(3 * step), gaps <= 3),
        (col("c").within(4 * step), gaps <= 4),
        (col("c").at_least_own(), steps >= owns[:, None]),
        (col("c").at_most_own(), steps <= owns[:, None]),
    ]:
        result = explainer(rows(owns), condition)
        assert result.n_reference.tolist() == wanted.sum(axis=1).tolist(), condition
    rs.Review(explainer(X[-4:], col("c").same())).save(tmp_path / "a.rshap")
    assert rs.Review.load(tmp_path / "a.rshap").verify(explainer).ok


def total(x):
    return x["a"]


def test_a_declared_order_holds_for_bounds_and_own_units_for_widths():
    X = pd.DataFrame({"rank": pd.Categorical([30, 20, 10, 1], [30, 20, 10, 1], True), "a": 0.0})
    explainer = rs.Explainer(total, X)
    assert explainer.select(col("rank") >= 10).equals(X[X["rank"] >= 10])
    assert explainer(X, col("rank").within(9)).n_reference.tolist() == [1, 1, 2, 2]


def test_a_bound_finer_than_the_dates():
    explainer = rs.Explainer(total, pd.DataFrame({"day": [START, START + HOUR], "a": 0.0}))
    assert len(explainer.select(col("day") >= START + NANOSECOND)) == 1


def test_conditions_on_infinities():
    X = pd.DataFrame({"r": [-np.inf, 1, 2, np.inf, np.inf], "a": 0.0})
    explainer = rs.Explainer(total, X)
    for condition, count in [
        (col("r") == np.inf, 2),
        (col("r").isin([-np.inf]), 1),
        (col("r").between(-np.inf, np.inf), 5),
        (col("r") <= col("r").quantile(0.5), 3),
        (col("r") <= col("r").quantile(0.9), 5),
    ]:
        assert len(explainer.select(condition)) == count
    assert explainer(X, col("r").within(1)).n_reference.tolist() == [1, 2, 2, 2, 2]


@pytest.mark.parametrize("markers", [(None, np.nan), (np.nan, None), (pd.NA, pd.NaT, None, np.nan)])
def test_the_model_gets_each_rows_own_marker_after_a_review(markers, tmp_path):
    X = pd.DataFrame({"c": pd.Series(["p", *markers], dtype=object)})
    scores = {repr(cell): i for i, cell in enumerate(X.c)}
    explainer = rs.Explainer(lambda x: [scores[repr(cell)] for cell in x["c"]], X)
    result = explainer(X, col("c").same())
    assert result.predictions.tolist() == list(range(len(X)))
    assert result.n_reference.tolist() == [1, *[len(markers)] * len(markers)]
    rs.Review(result).save(tmp_path / "a.rshap")
    assert rs.Review.load(tmp_path / "a.rshap").verify(explainer).ok


@pytest.mark.parametrize("wrap", [dict, pl.DataFrame, pa.table])
def test_large_integers_beside_a_gap(wrap):
    data = wrap({"id": [2**60 + 1, None, 2**60 + 2], "a": [0.0, 1, 2]})
    assert rs.Explainer(total, data).select(col("id") > 2**60 + 1).index.tolist() == [2]


def test_what_is_no_table_in_memory_is_refused():
    import dask.dataframe

    X = pd.DataFrame({"a": [0.0, 1, 2]})
    side = pl.LazyFrame({"a": range(60_000)})
    for data, cause in [
        (X["a"], "to_frame"),
        (pl.Series("a", [1, 2]), "to_frame"),
        (dask.dataframe.from_pandas(X, 1), "compute"),
        ({"a": range(10**10)}, "Too many rows"),
        ({str(j): range(10**6) for j in range(1000)}, "Too many cells"),
        (side.join(side, how="cross"), "Too many rows"),
    ]:
        with pytest.raises(rs.InputError, match=cause):
            rs.Explainer(total, data)


def test_typed_bounds_and_widths_need_not_be_levels():
    terms, ids = Column.of("term", ordered([12, 24])), Column.of("id", pd.Series([2**60, 5]))
    days = Column.of("day", ordered([START, START + HOUR]))
    assert [read_value(text, terms) for text in ("12", " 18", "18,5")] == [12, 18, 18.5]
    assert read_value(str(2**60 + 1), ids) == 2**60 + 1
    assert (read_value("2024-01-01", days), read_distance("2 hours", days)) == (
        "2024-01-01",
        "2 hours",
    )
    with pytest.raises(rs.InputError, match="holds dates"):
        read_value("soon", days)
