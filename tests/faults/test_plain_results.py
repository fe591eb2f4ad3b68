"""Results and sentences that a newcomer can take as they stand."""

import numpy as np
import pandas as pd
import pytest

import rshap_widget as rs
from rshap_widget import col, prediction
from rshap_widget.session import commands as do
from rshap_widget.ui.views.rows import RowFinder

DATA = pd.DataFrame(
    {
        "income": np.arange(60) * 100,
        "built": 1960 + np.arange(60) % 7,
        "town": np.tile(["north", "south", "west"], 20),
    }
)


def score(x):
    return x["income"] / 100 + (x["town"] == "west")


def product(x):
    return x["income"] * (x["built"] - 1960)


def lender(data=DATA, model=score, **options):
    return rs.Explainer(model, data, goal=prediction >= 30, **options)


def test_reasons_advice_and_letters_leave_out_the_same_negligible_values():
    data = pd.DataFrame({"a": [0, 100], "b": [0, 5.1], "c": [0, 4.9]})
    explainer = lender(data, lambda x: x.sum(axis=1))
    passing = prediction >= 30
    reasons = explainer(data[:1], passing).reasons()
    assert reasons["feature"].tolist() == ["a", "b"]
    record = explainer.notices(data[:1]).to_frame().iloc[0]
    advice = explainer.advise(data[:1], {}, rs.Preference(["classical"]), min_rows=0).iloc[0]
    for line in (record, advice):
        assert [line["reason_1"], line["reason_2"]] == ["a", "b"]
        assert pd.isna(line["reason_3"])


def test_a_summary_names_no_feature_that_is_too_slight_to_be_a_reason():
    data = pd.DataFrame({"a": [0, 100], "b": [0, 4.9]})
    assert lender(data, lambda x: x.sum(axis=1))(data[:1]).summary().endswith("; a lowers it most.")


def test_a_slice_is_summed_up_before_its_reference():
    assert lender(outcomes=("in", "out"))(DATA)[:3].summary() == (
        "The average prediction of these 3 rows (all out) is 1.33, compared with 29.8 for the "
        "reference (60 rows); income lowers it most."
    )


def test_a_change_separates_thousands_but_not_in_a_year():
    words = lender(features={"income": rs.Feature("Income", unit="€")}).engine.dataset.meanings
    change = rs.Change("income", "up", at_most=2500, between=(None, 12000.5))
    assert change.written(words) == "raise Income by at most €2,500, not above €12,000.5"
    assert rs.Change("built", to=1965).written(words) == "set built to 1965"
    assert str(rs.Change("built", to=1965)) == "set built to 1965"


@pytest.mark.parametrize(
    ("costs", "said"),
    [
        ((None, None), "A cost says how far a plan goes: moving a feature past 10% of the rows"),
        ((1, None), "Where no cost was stated, moving a feature past 10% of the rows"),
        ((1, 2), "Costs are in the units that were stated"),
    ],
)
def test_a_median_cost_comes_with_its_unit(costs, said):
    changes = [rs.Change("income", cost=costs[0]), rs.Change("built", cost=costs[1])]
    assert said in lender().disparities("town", changes=changes).summary()


def test_the_row_search_suggests_a_condition_that_works_in_points():
    explainer = rs.Explainer(lambda x: (x["income"] + 50) / 6000, DATA, scale=rs.Points(600, 1, 20))
    dataset = explainer.engine.dataset
    finder = RowFinder(dataset)
    example = finder.page(do.FindRows(do="find_rows", search=""), dataset).example
    assert example == "prediction < 600"
    assert finder.page(do.FindRows(do="find_rows", search=example), dataset).count == 30
    with pytest.raises(rs.InputError, match="written like prediction < 600"):
        finder.page(do.FindRows(do="find_rows", search="qqq"), dataset)


SHUFFLED = DATA.sample(frac=1, random_state=0)
WEIGHTS = pd.Series(1 + np.arange(60) % 4)
CONTEXT = pd.DataFrame({"branch": np.arange(60) % 5})


def reviews_of(explainer):
    plans = explainer.plan(DATA[:1], "income")
    yield rs.Review(explainer(DATA[:1], col("branch") < 3), plans=plans)
    yield rs.Review(explainer.disparities("town"))


def test_a_review_verifies_against_its_table_sorted_differently():
    told = {"weights": WEIGHTS, "context": CONTEXT}
    levels = pd.CategoricalDtype(["west", "south", "north"])
    explanation, groups = reviews_of(lender(**told))
    assert groups.verify(lender(SHUFFLED, **told)).ok
    assert explanation.verify(lender(SHUFFLED, **told)).ok
    assert explanation.verify(lender(SHUFFLED.astype({"town": levels}), **told)).ok


def test_another_order_hides_no_change_in_the_data_or_the_model():
    review = rs.Review(lender()(DATA[:1], col("income") < 500))
    swapped = SHUFFLED.copy()
    swapped.loc[[58, 59], "town"] = ["west", "south"]
    assert review.verify(lender(swapped)).data
    assert review.verify(lender(SHUFFLED, weights=WEIGHTS)).data
    retrained = review.verify(lender(SHUFFLED, lambda x: score(x) + (x["income"] == 4000)))
    assert retrained.model == ("its predictions on the same rows have changed.",)
    assert not retrained.data


def test_a_result_that_depends_on_the_order_says_so():
    review = rs.Review(lender(model=product)(DATA[:1], rs.Subspace().shuffled()))
    [cause] = review.verify(lender(SHUFFLED, product)).data
    assert cause.startswith("it has the same rows in another order.")
