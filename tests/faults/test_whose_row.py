"""Context and masks belong to the rows that they came with."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from fault_cases import normal, one_action
from sklearn.linear_model import LinearRegression

import rshap_widget as rs
from rshap_widget import col, prediction


def test_context_without_labels_goes_by_position(rng):
    table = normal(rng, 500, "ab").assign(group=rng.integers(0, 2, 500)).sort_values("b")
    context = {"group": table["group"].to_numpy()}
    explainer = rs.Explainer(lambda x: x["a"], table[["a", "b"]], context=context)
    assert table.loc[explainer.select(col("group") == 1).index, "group"].all()


def test_a_row_keeps_the_context_that_it_brings(rng):
    X = normal(rng, 300, "ab")
    context = pd.DataFrame({"group": ["p"] * 240 + ["q"] * 60, "label": rng.integers(0, 2, 300)})
    newcomer = X[:1].assign(group="q").set_axis(["new"])
    result = rs.Explainer(lambda x: x["a"], X, context=context)(newcomer, col("group").same())
    assert result.n_reference[0] == 60


def first(x):
    return np.asarray(x)[:, 0]


def sizes(explainer, rows, name="group"):
    return explainer(rows, col(name).same()).n_reference.tolist()


@pytest.fixture
def table(rng):
    """Sorted, so that labels are not positions. 45 rows are in group p, and 15 in q."""
    groups = ["p"] * 45 + ["q"] * 15
    return normal(rng, 60, "ab").assign(group=groups, label=np.arange(60) % 3).sort_values("b")


@pytest.mark.parametrize(
    ("column", "wrap"),
    [
        (list, dict),
        (np.array, dict),
        (pd.array, dict),
        (pl.Series, dict),
        (list, pl.DataFrame),
        (list, pl.LazyFrame),
        (list, pa.table),
        (pa.array, dict),
    ],
)
def test_unlabelled_context_and_masks_go_by_position(table, column, wrap):
    wanted, X = (table.group == "q").tolist(), table[["a", "b"]]
    explainer = rs.Explainer(first, X, context=wrap({"q": column(wanted)}))
    for reference in (col("q").isin([True]), column(wanted)):
        assert explainer(X[:1], reference).base_values == pytest.approx(X.a[wanted].mean())


@pytest.mark.parametrize("form", [np.array, pl.from_pandas, lambda X: X.to_dict("list")])
def test_labels_cannot_reorder_data_that_has_none(table, form):
    data, wanted = form(table[["a", "b"]]), table.group == "q"
    explainer = rs.Explainer(first, data, context=table[["group"]])
    for reference in (col("group") == "q", wanted):
        assert explainer(data, reference).base_values == pytest.approx(table.a[wanted].mean())
    assert sizes(explainer, data) == np.where(wanted, 15, 45).tolist()


def test_each_column_of_a_dict_is_lined_up_on_its_own(table):
    context = {"group": table.group.sort_index(), "label": table.label.to_numpy()}
    explainer = rs.Explainer(first, table[["a", "b"]], context=context)
    chosen = explainer.select((col("group") == "q") & (col("label") == 1))
    assert chosen.index.equals(table.query("group == 'q' and label == 1").index)


def test_repeated_labels(table):
    drawn = table.sample(60, replace=True, random_state=0)
    X = drawn[["a", "b"]]
    explainer = rs.Explainer(first, X, context=drawn.group.sort_index())
    assert explainer.select(col("group") == "q").index.equals(X.index[drawn.group == "q"])
    for unclear in (drawn.assign(group=range(60)).group.sort_index(), table.group.sort_index()):
        with pytest.raises(rs.InputError, match="ambiguous"):
            rs.Explainer(first, X, context=unclear)


def test_a_stranger_does_not_get_its_twins_context(table):
    X = table[["a", "b"]]
    explainer = rs.Explainer(first, X, context=table[["group", "label"]])
    own = X.loc[[50]]
    for row in (own, own.iloc[0], dict(own.iloc[0]), own.to_numpy(), own.reset_index(drop=True)):
        assert sizes(explainer, row) == [15]
    assert sizes(explainer, own.assign(group="p"), "label") == [20]
    for stranger in (own.set_axis(["new"]), own.set_axis([7]), {**own.iloc[0], "group": "p"}):
        with pytest.raises(rs.InputError, match="Add the column 'label'"):
            sizes(explainer, stranger, "label")


def test_twins_are_told_apart_only_by_real_labels():
    X = pd.DataFrame({"a": [1.0, 1, 1, 2, 3, 3]})
    context = {"group": list("pqqqrr"), "parity": [1, 1, 1, 0, 1, 1]}
    explainer = rs.Explainer(first, X, context=context)
    assert sizes(explainer, X[::-1]) == [2, 2, 3, 3, 3, 1]
    assert sizes(explainer, {"a": 1.0}, "parity") == [5]
    for row in ({"a": 1.0}, np.array([1.0]), pd.DataFrame({"a": [2.0]})):
        with pytest.raises(rs.InputError, match="Add the column 'group'"):
            sizes(explainer, row)
    unlabelled = rs.Explainer(first, X.to_numpy(), context=context)
    advice = unlabelled.advise(
        X.to_numpy()[:5],
        {"peers": col("group").same()},
        one_action(prediction <= 1, rs.Change("x0")),
        min_rows=1,
        higher_is_better=True,
    )
    assert advice.n_reference.tolist() == [1, 3, 3, 3, 6]


@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("2020", periods=3),
        pd.MultiIndex.from_arrays([list("aab"), [1, 2, 1]]),
        pd.Index([1.5, np.nan, 2]),
        pd.CategoricalIndex(list("xyz")),
    ],
)
def test_any_kind_of_label(index):
    X = pd.DataFrame({"a": [1.0, 1, 1]}, index=index)
    context = pd.Series(list("pqq"), index, name="group")[::-1]
    explainer = rs.Explainer(first, X, context=context)
    assert sizes(explainer, X.iloc[::-1]) == [2, 2, 1]
    assert sizes(explainer, X.iloc[2]) == [2]


def test_a_review_holds_only_the_context_that_is_known(table, tmp_path):
    explainer = rs.Explainer(first, table[["a", "b"]], context=table[["group", "label"]])
    newcomer = pd.DataFrame({"a": [0.5], "b": [1.0], "group": ["q"]}, index=["new"])
    rs.Review(explainer(newcomer, col("group").same())).save(tmp_path / "a.rshap")
    assert rs.Review.load(tmp_path / "a.rshap").verify(explainer).ok


def test_many_repeated_rows_each_find_their_own_context(rng):
    X = pd.DataFrame(rng.integers(0, 2, (200_000, 2)).astype(float), columns=["a", "b"])
    groups = (np.arange(len(X)) % 4 == 0).astype(int)
    model = LinearRegression().fit(X, X["a"])
    result = rs.Explainer(model, X, context={"group": groups})(X[::-1], col("group").same())
    assert np.array_equal(result.n_reference, np.bincount(groups)[groups[::-1]])
