"""Context and masks belong to the rows that they came with."""

import pandas as pd
from fault_cases import normal

import rshap_widget as rs
from rshap_widget import col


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
