"""What a result says in words is true."""

import lightgbm
import numpy as np
import pytest
from fault_cases import normal, one_action

import rshap_widget as rs
from rshap_widget import col, prediction


def test_advise_does_not_swallow_a_misspelt_level(rng):
    X = normal(rng, 300, "a").assign(area=rng.choice(["north", "south"], 300))
    decision = one_action(prediction >= 0, rs.Change("a", "up"))
    with pytest.raises(rs.InputError, match="north"):
        rs.Explainer(lambda x: x["a"], X).advise(X[:5], {"near": col("area") == "nort"}, decision)


def test_a_declined_row_is_never_given_its_strengths_as_reasons(credit, lender):
    study, explainer = credit, lender
    declined = explainer.select(prediction < 0.74)
    peers = {"peers": rs.Subspace(col("gender").same(), col("age").within(5))}
    assert not (explainer.advise(declined, peers, study.decision)["value_1"] > 0).any()
    with pytest.raises(rs.InputError, match="higher_is_better"):
        explainer(declined).reasons()  # Nothing here says which way is adverse.


def test_the_summary_of_a_whole_table_names_what_drives_it(rng):
    X = normal(rng, 500, ["one", "two", "three", "four", "main"])
    model = lambda x: 0.01 * x.sum(axis=1) + x["main"]
    for seed in range(6):
        shuffled = X.sample(frac=1, random_state=seed)
        summary = rs.Explainer(model, shuffled)(shuffled).summary()
        assert "main" in summary
        assert "raise" not in summary
        assert "lower" not in summary


def test_a_score_before_the_softmax_is_not_called_log_odds(rng):
    X = normal(rng, 600, "ab")
    model = lightgbm.LGBMClassifier(n_estimators=20, verbose=-1).fit(
        X, np.digitize(X.a, [-0.5, 0.5])
    )
    assert "log-odds" not in rs.Explainer(model, X, target=0, scale="logit")(X[:1]).summary()
