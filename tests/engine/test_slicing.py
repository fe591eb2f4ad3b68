"""A slice of an explanation is what explaining only those rows gives. pandas picks the rows."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

import rshap_widget as rs
from rshap_widget import col, prediction
from rshap_widget.plots.kinds import KINDS
from rshap_widget.plots.options import Options

RNG = np.random.default_rng(0)
LABELS = [f"id{i}" for i in RNG.permutation(60)]
DATA = pd.DataFrame(
    {
        "age": RNG.integers(20, 80, 60),
        "debt": np.where(RNG.random(60) < 0.1, np.nan, RNG.normal(size=60)),
        "job": RNG.choice(["clerk", "smith", "cook"], 60),
    },
    index=LABELS,
)
SEX = pd.Series(RNG.choice(["f", "m"], 60), index=LABELS, name="sex")
WEIGHTS = pd.Series(RNG.choice([0.0, 1, 2, 30], 60), index=LABELS)
ROWS = DATA[10:40]
NUMBERS = DATA[["age", "debt"]].fillna(0)
BY_ROW = (
    "values",
    "base_values",
    "predictions",
    "standard_errors",
    "n_reference",
    "converged",
    "matched",
    "extrapolated",
)


def score(x):
    return x["age"] * (1 + (x["job"] == "cook")) - 10 * x["debt"].fillna(0)


def explainer(model=score, **options):
    return rs.Explainer(model, DATA, context=SEX, goal=prediction >= 60, **options)


def from_a_review(found):
    return rs.Review(found).ranking.best.explanation


def from_a_pickle(found):
    return pickle.loads(pickle.dumps(found))


def assert_same(part, alone):
    assert part.index.equals(alone.index)
    for name in BY_ROW:
        np.testing.assert_allclose(getattr(part, name), getattr(alone, name), atol=1e-10)
    assert (part.failed, part.notes, part.method) == (alone.failed, alone.notes, alone.method)
    assert part.summary() == alone.summary()


KEYS = {
    "feature": (col("age") > 60, ROWS.age > 60),
    "either": (
        (col("job") == "cook") | col("debt").isna(),
        (ROWS.job == "cook") | ROWS.debt.isna(),
    ),
    "context": (col("sex") == "f", SEX[ROWS.index] == "f"),
    "prediction": (prediction < 60, score(ROWS) < 60),
    "quantile": (col("age") > col("age").quantile(0.4), ROWS.age > DATA.age.quantile(0.4)),
    "subspace": (rs.Subspace(col("age") > 30, col("debt") < 0), (ROWS.age > 30) & (ROWS.debt < 0)),
    "everybody": (rs.Subspace(), slice(None)),
    "array": (ROWS.age.to_numpy() < 40, ROWS.age < 40),
    "list": (list(ROWS.age < 40), ROWS.age < 40),
    "polars": (pl.Series(ROWS.age.to_numpy() < 40), ROWS.age < 40),
    "shuffled series": ((ROWS.age < 40).sort_index(), ROWS.age < 40),
    "longer series": (DATA.age < 40, ROWS.age < 40),
    "nullable": (ROWS.debt.astype("Float64") > 0, ROWS.debt > 0),
    "position": (3, ROWS.index[[3]]),
    "from the end": (np.int64(-1), ROWS.index[[29]]),
    "positions": ([7, 2, 7, -2], ROWS.index[[7, 2, 7, 28]]),
    "slice": (slice(20, 2, -3), ROWS.index[20:2:-3]),
}


@pytest.mark.parametrize("name", KEYS)
def test_a_slice_is_the_explanation_of_its_rows(name):
    key, by_pandas = KEYS[name]
    explain = explainer()
    part, alone = (
        explain(ROWS, col("sex").same())[key],
        explain(ROWS.loc[by_pandas], col("sex").same()),
    )
    assert_same(part, alone)
    pd.testing.assert_frame_equal(part.to_frame(), alone.to_frame())
    pd.testing.assert_frame_equal(part.reasons(), alone.reasons())
    assert rs.Review(part).verify(explain)


def test_the_charts_and_shap_see_only_the_slice():
    explain = explainer(weights=WEIGHTS)
    part = explain(ROWS)[col("age") > 40][col("sex") == "m"]
    alone = explain(ROWS[(ROWS.age > 40) & (SEX[ROWS.index] == "m")])
    assert 0 in WEIGHTS[part.index].tolist()
    assert_same(part, alone)
    assert rs.Review(part).verify(explain)
    assert rs.Review(part[0]).verify(explain)
    for kind in KINDS.values():
        options = Options(colour="sex")
        assert kind.describe(part, options).table == kind.describe(alone, options).table
    np.testing.assert_array_equal(part.to_shap().display_data[:, 2], DATA.job[part.index])


def test_slicing_asks_nothing_of_the_model_and_leaves_the_whole_alone():
    calls = []

    def counting(x):
        calls.append(len(x))
        return score(x)

    whole = explainer(counting)(ROWS)
    before = len(calls), whole.values.copy()
    part = whole[col("age") > 30][prediction > prediction.quantile(0.3)][1:]
    part.values[:] = 0
    assert len(calls) == before[0]
    np.testing.assert_array_equal(whole.values, before[1])


@pytest.mark.parametrize("function", [rs.Marginal(), rs.Conditional("gaussian")], ids=str)
def test_sampled_values_and_intervals_verify(function):
    data = pd.DataFrame(np.random.default_rng(1).normal(size=(200, 6))).add_prefix("x")
    explain = rs.Explainer(lambda x: np.tanh(x.x0 * x.x1 + x.x2 * x.x3) + x.x4 * x.x5, data)
    whole = explain(data[:8], None, function, budget=3000, intervals=function == rs.Marginal())
    assert whole.standard_errors.any()
    part = whole[col("x0") > 0]
    assert 0 < len(part) < 8
    assert rs.Review(part).verify(explain)


@pytest.mark.parametrize("copy", [lambda found: found, from_a_pickle])
def test_failures_notes_and_routes_follow_their_rows(copy):
    rows = ROWS[:5].assign(job=["clerk", "pilot", "cook", "diver", "smith"])
    explain = explainer()
    whole = copy(explain(rows, col("job").same()))
    assert list(whole.failed) == [1, 3]
    assert_same(whole[[0, 2]], explain(rows.iloc[[0, 2]], col("job").same()))
    assert whole[[0, 2]].notes == ()
    assert_same(whole[2:], explain(rows[2:], col("job").same()))
    assert list(whole[2:].failed) == [1]
    assert rs.Review(whole[2:]).verify(explain)
    with pytest.raises(rs.EmptyReferenceError, match="No row of the slice has values"):
        whole[[1, 3]]


def test_a_slice_names_only_the_routes_of_its_rows():
    data = pd.DataFrame(np.random.default_rng(2).normal(size=(203, 6))).add_prefix("x")
    data["small"] = np.arange(203) < 3
    explain = rs.Explainer(lambda x: np.tanh(x.x0 * x.x1 + x.x2 * x.x3) + x.x4 * x.x5, data)
    whole = explain(data[:6], col("small").same(), budget=2000)
    assert whole.method.startswith("exact")
    assert "sampled" in whole.method
    assert "sampled" not in whole[:3].method
    assert "exact" not in whole[3:].method
    assert rs.Review(whole[::-1]).verify(explain)


def test_reasons_of_a_slice_compute_only_its_rows():
    explain = rs.Explainer(lambda x: x.age * x.debt, NUMBERS, goal=prediction > 0)
    whole = explain(NUMBERS[:9], None, rs.Conditional("gaussian"))
    pd.testing.assert_frame_equal(whole[4:].reasons(), explain(NUMBERS[4:9]).reasons())


@pytest.mark.parametrize("copy", [from_a_review, from_a_pickle])
def test_a_copy_is_sliced_or_says_why_not(copy):
    explain = explainer()
    kept = copy(explain(ROWS))
    for name in ("feature", "either", "prediction", "shuffled series", "slice"):
        key, by_pandas = KEYS[name]
        assert_same(kept[key], explain(ROWS.loc[by_pandas]))
        assert rs.Review(kept[key]).verify(explain)
    with pytest.raises(rs.InputError, match=r"quantile of age.*explainer's data"):
        kept[KEYS["quantile"][0]]
    if copy is from_a_pickle:
        assert kept[5:][col("sex") == "f"].index.equals(ROWS[5:].query("@SEX == 'f'").index)
    else:
        with pytest.raises(rs.InputError, match="does not hold its rows' 'sex'"):
            kept[col("sex") == "f"]


def test_a_note_that_a_review_cannot_place_is_said_of_all_its_rows():
    kept = from_a_review(explainer()(ROWS[:3].assign(job=["clerk", "pilot", "cook"])))
    assert kept[::2][0].notes == ("Of all 3 explained rows: The data has no 'job' of 'pilot'.",)


def test_a_condition_on_the_prediction_is_on_the_auto_scale():
    model = LogisticRegression().fit(NUMBERS, NUMBERS.age + 20 * NUMBERS.debt > 50)
    whole = rs.Explainer(model, NUMBERS, scale="logit")(NUMBERS)
    likely = NUMBERS.index[model.predict_proba(NUMBERS)[:, 1] > 0.8]
    assert whole[prediction > 0.8].index.equals(likely)
    with pytest.raises(rs.InputError, match="holds only the 'logit'"):
        from_a_pickle(whole)[prediction > 0.8]
    model.fit(NUMBERS, NUMBERS.age < 50)
    with pytest.raises(rs.ModelError):
        whole[1:][prediction > 0.8]


def test_a_forests_tied_vote_stays_on_its_side_in_a_copy():
    forest = RandomForestClassifier(10, random_state=0).fit(NUMBERS, SEX)
    kept = from_a_pickle(rs.Explainer(forest, NUMBERS)(NUMBERS))
    votes = sum(tree.predict(NUMBERS.to_numpy()) for tree in forest.estimators_)
    for least in range(1, 9):
        assert kept[prediction >= least / 10].index.equals(NUMBERS.index[votes >= least])


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        (col("age") > 200, "empty: no explained row meets 'age > 200'"),
        (ROWS.age > 200, "empty: the mask"),
        (slice(5, 5), "empty: slice"),
        ([], "empty"),
        (col("agee") > 2, "Did you mean 'age'"),
        (col("job").same(), "one explained row"),
        (rs.Subspace().hold("age"), "plain conditions"),
        (rs.Subspace.just_passing(60), "plain conditions"),
        ([True, False], "has 2 rows, but the explanation has 30"),
        (DATA.age[:20] > 30, "its labels"),
        ((ROWS.age > 40).to_numpy().astype(int), "astype"),
        (pd.Index([1, 2]), "labels or positions"),
        (["id1"], "index.isin"),
        (slice("id1", "id5"), "by position"),
        ("age", "to_frame"),
        ((slice(None), "age"), "to_frame"),
        (True, "sliced by its rows"),
        (col("age"), "sliced by its rows"),
        (ROWS, "sliced by its rows"),
    ],
)
def test_what_selects_no_rows_is_refused_by_name(key, cause):
    with pytest.raises(rs.InputError, match=cause):
        explainer()(ROWS)[key]


def test_it_is_still_no_sequence():
    found = explainer()(ROWS)
    with pytest.raises(IndexError, match="no 30 among 30"):
        found[30]
    with pytest.raises(TypeError):
        list(found)
    with pytest.raises(TypeError):
        _ = "age" in found
    assert np.array([found, found])[1] is found
    assert pd.DataFrame({"result": [found, found]}).loc[1, "result"] is found
    assert pd.Series({"a": found})["a"] is found
