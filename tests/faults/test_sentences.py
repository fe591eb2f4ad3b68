"""What a result says in words is true."""

import json
from dataclasses import replace

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from fault_cases import normal, one_action
from matplotlib.figure import Figure
from review_cases import FORMAT_1

import rshap_widget as rs
from rshap_widget import col, prediction
from rshap_widget.plots.options import Options
from rshap_widget.plots.waterfall import waterfall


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


HIGH, LOW = prediction >= 0.5, prediction <= -0.5


@pytest.fixture(scope="module")
def adder():
    """Each feature's value is its distance from the reference's mean."""
    X = normal(np.random.default_rng(1), 400, "abc").assign(area=np.resize(["north", "south"], 400))
    return rs.Explainer(lambda x: x["a"] + x["b"] + x["c"], X)


MIXED = {"a": -3, "b": 3.1, "c": 0, "area": "north"}


def first_reason(explanation, **options):
    return explanation.reasons(1, **options)["feature"].item()


@pytest.mark.parametrize(
    ("reference", "adverse"),
    [
        (HIGH, "a"),
        (LOW, "b"),
        (~HIGH, "b"),
        (~(LOW | (col("c") > 0)), "a"),
        (prediction > prediction.quantile(0.2), "a"),
        ((prediction < 2) & (col("c") > 0) & (prediction < 1), "b"),
        (prediction.at_least_own(), "a"),
        (~prediction.at_least_own(), "b"),
        (rs.Subspace.just_passing(0), "a"),
        (rs.Subspace.just_passing(0, above=False).where(col("area").same()), "b"),
        (rs.Subspace(HIGH).hold("c"), "a"),
        (None, None),
        (col("c") > 0, None),
        (col("c") > prediction.quantile(0.5), None),
        (prediction.between(0, 1), None),
        (HIGH & (prediction < 2), None),
        (HIGH | LOW, None),
        (prediction != 0, None),
        (prediction.within(1), None),
        (rs.Subspace.just_passing(0).where(prediction < 1), None),
        (rs.Uniform(), None),
    ],
    ids=str,
)
def test_a_one_sided_reference_says_which_way_is_adverse(adder, reference, adverse):
    live = adder(MIXED, reference)
    for explanation in (live, rs.Review(live).ranking.best.explanation):
        assert first_reason(explanation, higher_is_better=False) == "b"
        if adverse is None:
            with pytest.raises(rs.InputError, match="higher_is_better"):
                explanation.reasons()
        else:
            assert first_reason(explanation) == adverse


@pytest.mark.parametrize(
    ("goal", "adverse"), [(LOW, "b"), (~HIGH & (col("c") < 9), "b"), (col("c") > 0.1, "a")], ids=str
)
def test_the_goal_comes_before_the_reference(adder, goal, adverse):
    decision = one_action(goal, rs.Change("c", to=-9))
    ranking = adder.rank(MIXED, {"high": HIGH}, decision)
    live = ranking["high"].explanation
    stored = rs.Review(ranking).ranking["high"].explanation
    alone = rs.Review(live).ranking.best.explanation
    assert {first_reason(each) for each in (live, stored, alone)} == {adverse}
    assert adder.advise(MIXED, {"high": HIGH}, decision)["reason_1"].item() == adverse
    assert first_reason(live, higher_is_better=True) == "a"


def test_a_search_gives_reasons_by_its_goal(adder):
    found = adder.suggest(MIXED, one_action(LOW, rs.Change("c")), k=1)
    assert {first_reason(entry.explanation) for entry in found} == {"b"}


@pytest.mark.parametrize(
    ("reference", "decision"),
    [
        (col("c") > 0, rs.Preference(["some"])),
        (HIGH, one_action(prediction.between(-1, 0), rs.Change("c", to=-0.5))),
    ],
)
def test_advice_with_no_direction_gives_no_reasons_and_says_so(adder, reference, decision):
    line = adder.advise(MIXED, {"some": reference}, decision).iloc[0]
    assert line[["reason_1", "value_1"]].isna().all()
    assert "higher_is_better" in line["notes"]
    told = adder.advise(MIXED, {"some": reference}, decision, higher_is_better=True).iloc[0]
    assert (told["reason_1"], told["notes"]) == ("a", "")


@pytest.mark.parametrize(
    "reference",
    [
        col("area") != "nort",
        col("area").isin(["nort"]),
        (col("a") > 99) | (col("area") == "nort"),
        rs.Subspace(col("area") == "nort", col("a").within(1)).hold("b"),
    ],
    ids=str,
)
def test_advise_refuses_a_misspelt_level_wherever_it_stands(adder, reference):
    with pytest.raises(rs.InputError, match=r"'near'.*Did you mean 'north'"):
        adder.advise(MIXED, {"near": reference}, rs.Preference(["near"]))


def test_advise_notes_what_rank_would_on_the_rows_that_it_concerns(adder):
    rows = pd.DataFrame([MIXED, MIXED | {"area": "west"}])
    candidates = {"peers": col("area").same(), "none": col("a") > 99, "new": col("area") == "west"}
    decision = one_action(HIGH, rs.Change("a"))
    causal = rs.Causal(rs.CausalGraph.from_order(["a", "b"]), "empirical")
    advice = adder.advise(rows, candidates, decision, causal)
    assert list(advice["empty"]) == ["none, new", "peers, none, new"]
    assert ["west'." in text.partition("The candidate")[0] for text in advice["notes"]] == [0, 1]
    alone = adder.rank(rows[1:], candidates, decision, causal)
    for text in [*alone.best.explanation.notes[:2], alone.failed["none"]]:
        assert text in advice["notes"][1]
        assert text in " ".join(advice.attrs["notes"])
    assert adder.advise(rows[1:], {"peers": col("area").same()}, decision)["empty"][1] == "peers"


def test_a_whole_table_of_float32_trees_is_level_with_itself(rng):
    X = normal(rng, 400, ["one", "two", "main"])
    model = xgboost.XGBRegressor(n_estimators=20).fit(X, 500 + X["main"])
    assert (
        rs.Explainer(model, X)(X).summary().endswith("rows); main moves single predictions most.")
    )


@pytest.mark.parametrize(
    ("row", "ending"),
    [
        ([3, -9, 1, 0, 0], "is -5, and theirs 0; b lowers it most."),
        ([3, 1, 1, 0, 0], "; a raises it most."),
        ([1, 1, 1, 0, 0], "; a, b and c raise it most."),
        ([1, 1, 1, 1, 1], "is 5, and theirs 0."),
        ([0.3, -0.1, -0.2, 0, 0], "is 0, the same as theirs; a and c move it most, but the values"),
        ([0, 0, 0, 0, 0], "is 0, the same as theirs."),
    ],
)
def test_a_summary_at_ties_zeros_and_mixed_signs(row, ending):
    zeros = pd.DataFrame(0.0, index=[0, 1], columns=list("abcde"))
    assert ending in rs.Explainer(lambda x: x.sum(axis=1), zeros)(np.array(row)).summary()


def test_a_small_effect_on_a_large_prediction_is_still_named(rng):
    X = normal(rng, 50, "ab")
    summary = rs.Explainer(lambda x: 1e9 + x["a"], X)({"a": 3, "b": 0}).summary()
    assert summary.endswith("; a raises it most.")


def test_a_summary_names_no_feature_by_sampling_noise(adder):
    exact = adder({"a": 3, "b": 1, "c": 0.5, "area": "north"})
    assert "; a and b raise" in exact.summary()
    noisy = replace(exact, standard_errors=np.array([[0.1, 0.4, 0.4, 0]]))
    assert "; a raises" in noisy.summary()
    assert ";" not in replace(exact, standard_errors=np.ones((1, 4))).summary()


def test_sentences_leave_out_the_rows_that_failed(adder):
    rows = pd.DataFrame([MIXED | {"area": "west"}, MIXED, MIXED])
    decision = one_action(HIGH, rs.Change("a"))
    ranking = adder.rank(rows, {"peers": col("area").same()}, decision, min_rows=0)
    peers = ranking["peers"]
    assert "the 2 rows with values is 0.1, compared with" in repr(peers)
    assert "Matched by the reference: 'area'" in repr(peers.explanation)
    assert peers.appraisal.barred == "it has no rows for one of the explained rows"
    assert '">200 rows: area same' in rs.Review(ranking).to_html()


def test_a_ranking_gives_the_range_of_sizes_and_owns_up_to_a_tie(adder):
    rows = pd.DataFrame([MIXED, MIXED | {"c": 1}])
    decision = rs.Decision(pd.DataFrame([[1], [1]], index=["x", "y"]), rs.Stated({"near": [1]}))
    ranking = adder.rank(rows, {"near": col("c").within(1)}, decision)
    sizes = sorted((adder.data["c"] - own).abs().le(1).sum() for own in rows["c"])
    assert f"'near' ({sizes[0]} to {sizes[1]} rows)" in ranking.summary()
    assert "The actions 'x' and 'y' are tied, and the first listed is shown." in ranking.notes()


def test_an_action_that_can_work_is_not_said_never_to(adder):
    decision = one_action(HIGH, rs.Change("a"))
    ranking = adder.rank(MIXED | {"b": 0}, {"low": col("a") < 0}, decision)
    ranking = replace(ranking, entries=ranking.entries[1:])
    assert ranking.best.chance == 0
    assert ranking.summary().endswith(f"the best action is 'act'. {ranking.best.smallest_change}")


@pytest.mark.parametrize("classes", [2, 3])
def test_log_odds_are_called_so_only_where_they_are(rng, tmp_path, classes):
    X = normal(rng, 300, "ab")
    labels = np.digitize(X.a, [-0.5, 0.5][: classes - 1])
    model = lightgbm.LGBMClassifier(n_estimators=5, verbose=-1).fit(X, labels)
    live = rs.Explainer(model, X, target=1, scale="logit")(X[:2])
    rs.Review(live).save(tmp_path / "a.rshap")
    review = rs.Review.load(tmp_path / "a.rshap")
    stored = review.ranking.best.explanation
    texts = [review.to_html(), waterfall(stored, Options()).x_axis.label, repr(live), repr(stored)]
    texts += [stored.plot(kind, ax=Figure().add_subplot()).get_xlabel() for kind in ("auto", "bar")]
    for text in texts:
        assert ("log-odds" in text, "softmax" in text) == (classes == 2, classes == 3)


def test_format_1_does_not_say_whether_a_score_is_log_odds(tmp_path):
    file = json.loads((FORMAT_1 / "cohort.rshap").read_bytes())
    file["case"]["setup"] |= {"scale": "logit", "target": 1}
    (tmp_path / "a.rshap").write_text(json.dumps(file))
    page = rs.Review.load(tmp_path / "a.rshap").to_html()
    assert "an average score of" in page
    assert "log-odds" not in page
