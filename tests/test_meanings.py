"""What the explainer is told once, every sentence, table and chart says."""

import json
import pickle
from html import escape

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

import rshap_widget as rs
from rshap_widget import col, prediction
from rshap_widget.plots.kinds import KINDS
from rshap_widget.plots.options import Options
from rshap_widget.plots.side_by_side import side_by_side
from rshap_widget.plots.waterfall import waterfall
from rshap_widget.session import commands as do
from rshap_widget.session.edits.subspace import edit_subspace
from rshap_widget.session.profiles import Profiles
from rshap_widget.session.script import script
from rshap_widget.session.starting import start
from rshap_widget.ui.views.question import editors_view, header_view
from rshap_widget.ui.views.rows import RowFinder
from rshap_widget.ui.views.subspace import subspace_view

DATA = pd.DataFrame(
    {
        "gender": [0, 1, 0, 1, 0, 1],
        "term": [24, 12, 6, 36, 18, 12],
        "band": [3, 1, 2, 3, 9, 1],
        "size": ["mid", "low", "high", "low", None, "high"],
    }
)
BANDS = {9: "none", 3: "some", 1: "much", 2: "most"}
FEATURES = {
    "gender": rs.Feature("Sex", values={0: "female", 1: "male"}),
    "term": rs.Feature("Loan length", unit="months", reason="The loan is long"),
    "band": rs.Feature("Savings", values=BANDS, order=["none", "some", "much", "most"]),
    "size": rs.Feature(order=["low", "mid", "high", "huge"]),
}
WORDS = {"goal": prediction >= 30, "outcomes": ("approved", "declined"), "features": FEATURES}


def model(x):
    """26, 42, 44, 18, 32 and 42 on the data."""
    return 50 - x["term"] + 4 * x["gender"]


def told(**changes):
    return rs.Explainer(model, DATA, **WORDS | changes)


def lanes(chart):
    return [lane.name for lane in chart.y_axis.lanes]


def test_an_explanation_reads_in_the_users_words_and_keeps_its_keys():
    found = told()(DATA[:1], col("term") <= 12)
    assert found.summary().startswith("Against 3 rows, this row's prediction is 26 (declined), and")
    assert "Loan length" in found.summary()
    for text in (repr(found), found._repr_html_()):
        for words in ("female", "24 months", "Loan length ≤ 12 months", "Goal: prediction ≥ 30"):
            assert words in text
    plain = rs.Explainer(model, DATA)(DATA[:1], col("term") <= 12)
    pd.testing.assert_frame_equal(found.to_frame(), plain.to_frame())
    assert repr(pickle.loads(pickle.dumps(found))) == repr(found)


@pytest.mark.parametrize(
    ("rows", "outcomes", "said"),
    [
        ([0, 1, 2], ("in", "out"), "(2 in, 1 out)"),
        ([0, 3], ("in", "out"), "(all out)"),
        ([0, 1, 2], None, "(the goal is met for 2)"),
        ([1], None, "(the goal is met)"),
    ],
)
def test_a_summary_counts_outcomes(rows, outcomes, said):
    assert said in told(outcomes=outcomes)(DATA.loc[rows]).summary()


def test_a_row_just_short_does_not_read_as_the_cut_off():
    explainer = rs.Explainer(lambda x: x[:, 0], [[0.73996], [0.9]], goal=prediction >= 0.74)
    found = explainer([[0.73996]])
    assert "0.73996 (the goal is missed)" in found.summary()
    assert [text.text for text in waterfall(found, Options()).texts[-2:]] == ["0.73996", "0.74"]


def test_a_row_without_the_goals_context_has_no_outcome():
    explainer = told(
        context={"region": list("aabbcc")}, goal=(prediction > 9) & (col("region") == "a")
    )
    assert "(declined)" in explainer(DATA.loc[[2]]).summary()
    assert "(" not in explainer(DATA[:1].assign(term=7)).summary()


def test_reasons_take_their_direction_from_the_argument_the_goal_then_the_reference():
    found = told()(DATA[:1], prediction <= 99)
    first = found.reasons().iloc[0]
    assert list(first[["feature", "own_value", "label", "own_text", "reason"]]) == [
        "term",
        24,
        "Loan length",
        "24 months",
        "The loan is long",
    ]
    assert found.reasons(higher_is_better=False).empty
    assert told(goal=None)(DATA[:1], prediction <= 99).reasons().empty
    with pytest.raises(rs.InputError, match="higher_is_better"):
        told(goal=prediction.between(30, 40))(DATA[:1], prediction >= 30).reasons()


def test_charts_show_labels_and_select_by_name():
    explainer = told()
    chart = waterfall(explainer(DATA[:1]), Options())
    assert lanes(chart)[1:3] == ["Loan length: 24 months", "Sex: female"]
    assert lanes(chart)[-2:] == ["this row: declined", "cut-off"]
    assert chart.thresholds == [30]
    found = explainer(DATA)
    charts = [KINDS[kind].describe(found, Options()) for kind in ("bar", "beeswarm")]
    for chart in [*charts, side_by_side({"all": explainer(DATA[:1])}, Options())]:
        assert chart.y_axis.lanes[0][:2] == ("Loan length", "term")
        assert (chart.table[0].cells[0], chart.table[0].key) == ("Loan length", "term")
    by_band = KINDS["dependence"].describe(found, Options(feature="band"))
    assert list(by_band.x_axis.names.values()) == ["none", "some", "much", "most"]
    assert by_band.points.x.round().tolist() == [1, 2, 3, 1, 0, 2]
    by_term = KINDS["dependence"].describe(found, Options(feature="term"))
    assert by_term.x_axis.label == "Loan length (months)"


@pytest.mark.parametrize("target", [0, 1])
@pytest.mark.parametrize("scale", ["probability", "logit", "raw"])
def test_both_ends_of_a_band_are_marked_on_the_explained_scale(scale, target):
    x = np.random.default_rng(0).normal(size=(60, 2))
    fitted = LogisticRegression().fit(x, x[:, 0] > 0.3 * x[:, 1] ** 2)
    goal = prediction.between(0.2, 0.74) & (prediction <= 1)
    found = rs.Explainer(fitted, x, target=bool(target), scale=scale, goal=goal)(x[:1])
    expected = [0.2, 0.74, 1] if scale == "probability" else logit([0.2, 0.74])
    np.testing.assert_allclose(waterfall(found, Options()).thresholds, expected)


def test_a_score_before_a_softmax_has_an_outcome_but_no_cut_off():
    x = np.random.default_rng(0).normal(size=(60, 3))
    fitted = LogisticRegression().fit(x, x.argmax(axis=1))
    found = rs.Explainer(fitted, x, target=2, scale="logit", goal=prediction >= 0.5)(x)
    assert waterfall(found, Options()).thresholds == []
    assert f"met for {(fitted.predict_proba(x)[:, 2] >= 0.5).sum()})" in found.summary()


def test_two_columns_may_share_a_label():
    found = told(features={"term": "Same", "gender": "Same"})(DATA[:1])
    chart = waterfall(found, Options())
    assert lanes(chart)[1:3] == ["Same (term): 24", "Same (gender): 0"]
    assert list(found.reasons()["feature"]) == ["term", "gender"]


def test_a_one_hot_group_reads_as_its_level():
    data = pd.DataFrame({"home_own": [1, 0, 0], "home_rent": [0, 1, 0]})
    features = {"home": rs.Feature("Housing", values={"own": "owner"})}
    explainer = rs.Explainer(
        lambda x: x["home_own"], data, groups={"home": list(data)}, features=features
    )
    found = explainer(data)
    names = [lanes(waterfall(found, Options(row=row)))[1] for row in range(3)]
    assert names == ["Housing: owner", "Housing: rent", "Housing: none of these"]


def test_words_stay_text():
    odd = r"<b>$\oops$</b>"
    features = {"gender": rs.Feature(odd, values={0: odd}), "term": rs.Feature(unit=f"{odd}.")}
    found = told(features=features, outcomes=("yes", odd))(DATA[:1], col("gender") == odd)
    for page in (found._repr_html_(), rs.Review(found).to_html()):
        assert escape(odd) in page
        assert "<b>" not in page
    for kind in KINDS:
        # Read as mathematics, the label could not be drawn.
        found.plot(kind, feature="gender").figure.canvas.draw()
    pyplot.close("all")


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        (col("gender") == "female", [0, 2, 4]),
        (col("gender") != "female", [1, 3, 5]),
        (col("band").isin(["none", 2]), [2, 4]),
        (col("band") == 7, []),
        (col("band") >= "much", [1, 2, 5]),
        (col("band") < 1, [0, 3, 4]),
        (col("band").between("some", "much"), [0, 1, 3, 5]),
        (col("band") > col("band").quantile(0.5), [1, 2, 5]),
        (col("size") >= "mid", [0, 2, 5]),
        (col("size") < "huge", [0, 1, 2, 3, 5]),
    ],
    ids=str,
)
def test_a_condition_takes_names_and_the_stated_order(condition, rows):
    assert list(told().select(condition).index) == rows


@pytest.mark.parametrize(
    ("condition", "size", "rows"),
    [
        (col("band").at_least_own(), "mid", [0, 1, 2, 3, 5]),
        (col("band").at_most_own(), "mid", [0, 3, 4]),
        (col("band").within(1), "mid", [0, 1, 3, 4, 5]),
        (col("size").at_most_own(), "mid", [0, 1, 3]),
        (col("size").within(1), "huge", [2, 5]),
    ],
    ids=str,
)
def test_a_relative_condition_follows_the_stated_order(condition, size, rows):
    found = told()(DATA[:1].assign(size=size), condition)
    assert found.n_reference[0] == len(rows)
    assert found.base_values[0] == pytest.approx(model(DATA.loc[rows]).mean())


def test_uniform_bounds_take_names_and_the_stated_order():
    explainer = rs.Explainer(lambda x: x["band"], DATA, features=FEATURES)
    found = explainer(DATA[:1], rs.Uniform({"band": ("none", "some")}))
    assert found.base_values[0] == pytest.approx((9 + 3) / 2)


def test_a_name_may_look_like_another_code():
    features = {"gender": rs.Feature(values={"0": "1", "1": "2"})}
    explainer = told(features=features)
    assert list(explainer.select(col("gender") == "1").index) == [0, 2, 4]
    assert list(explainer.select(col("gender") == 1).index) == [1, 3, 5]
    assert "Reference: gender = 1." in repr(explainer(DATA[:1], col("gender") == "1"))


def test_a_misspelt_name_is_refused():
    with pytest.raises(rs.InputError, match="Did you mean 'female'"):
        told().select(col("gender") == "femal")
    with pytest.raises(rs.InputError, match="Did you mean 'female'"):
        told(goal=col("gender") == "femal")


@pytest.mark.parametrize(
    ("name", "said", "cause"),
    [
        ("trem", {}, "Did you mean 'term'"),
        ("size", {"order": ["low", "high"]}, "leaves out 'mid'"),
        ("size", {"order": ["low", "mid", "hihg"]}, "leaves out 'high'. It lists 'hihg'"),
        ("band", {"values": BANDS, "order": [9, 3, 1, "mots"]}, "leaves out 'most'.*'mots'"),
        ("band", {"values": BANDS, "order": [9, 3, 1, 2, "most"]}, "named twice"),
        ("gender", {"values": {"female": 0, "male": 1}}, "holds none of them: it has 0, 1"),
        ("gender", {"values": {2: "a", 3: "b"}}, "holds none of them"),
        ("size", {"values": {"low": "mid"}}, "both a level"),
        ("term", {"step": 0.5}, "whole numbers"),
        ("term", {"step": "a lot"}, "cannot be a step"),
        ("term", {"step": True}, "above 0"),
        ("size", {"step": 1}, "holds levels"),
        ("size", {"formula": "term"}, "holds no numbers"),
        ("gender", {"formula": "term / 2"}, "does not match"),
    ],
)
def test_meanings_that_do_not_fit_are_refused_at_once(name, said, cause):
    with pytest.raises(rs.InputError, match=cause):
        told(features={name: rs.Feature(**said)})


def test_a_review_reads_the_same_without_the_explainer(tmp_path):
    found = told()(DATA[:1], col("term") <= 12)
    path = tmp_path / "case.rshap"
    rs.Review(found).sign("Ada").save(path)
    review = rs.Review.load(path)
    stored = review.ranking.best.explanation
    assert repr(stored) == repr(found)
    assert lanes(waterfall(stored, Options())) == lanes(waterfall(found, Options()))
    for words in ("<th>Sex</th>", "<td>female</td>", "24 months", "(declined)"):
        assert words in review.to_html()
    assert review.signatures[0].current
    assert review.verify(told()).ok
    assert review.verify(rs.Explainer(model, DATA)).ok

    file = json.loads(path.read_bytes())
    file["case"]["wording"]["meanings"]["outcomes"].reverse()
    path.write_text(json.dumps(file))
    assert not rs.Review.load(path).signatures[0].current


@pytest.mark.parametrize(
    ("rows", "name", "condition"),
    [(None, "approved", prediction >= 30), (DATA.loc[[1]], "declined", prediction < 30)],
)
def test_the_workbench_opens_across_the_goal(rows, name, condition):
    session = start(told(), rows)
    (candidate,) = session.state.question.candidates
    assert (candidate.name, candidate.reference) == (name, rs.Subspace(condition))
    session.close()


def test_the_workbench_shows_words_and_writes_code_in_names():
    reference = rs.Subspace(col("gender") == "female", col("term") <= 24, col("band") >= "some")
    session = start(told(), DATA[:1], {"peers": reference})
    seen = session.state, session.active.view, session.active
    assert "26 (declined)" in header_view(session, *seen).question
    sex, term, band = editors_view(session, *seen).subspace.cards
    levels = [(level.label, level.chosen, level.own) for level in sex.levels]
    assert (sex.label, levels) == ("Sex", [("female", True, True), ("male", False, False)])
    assert (term.own, term.histogram.ends) == ("24 months", ("6 months", "36 months"))
    assert (band.low, band.own, band.histogram.ends) == ("some", "some", ("none", "most"))
    assert (band.histogram.counts, band.histogram.low) == ([1, 2, 2, 1], 0.25)
    assert "col('term') <= 24" in script(session, session.active)
    assert "Loan length" not in script(session, session.active)
    session.close()


def test_the_builder_takes_names_and_units():
    profiles = Profiles(told().engine.dataset)

    def changed(condition, **fields):
        (card,) = subspace_view(rs.Subspace(condition), profiles, None).cards
        edit = do.ChangeCondition(do="change_condition", key=card.key, **fields)
        return edit_subspace(rs.Subspace(condition), edit, profiles, None).conditions[0]

    assert changed(col("band") >= 3, low="Much").value == 1
    assert changed(col("band") >= 3, brush=(0.9, None)).value == 2
    assert changed(col("term") >= 3, low="12 months").value == 12
    assert changed(col("gender").isin(["female", "male"]), unchoose=0).values == ("male",)


def test_a_range_of_named_codes_ends_on_names():
    data = pd.DataFrame({"saved": [0, 100, 2000]})
    features = {"saved": rs.Feature(values={0: "none", 100: "some", 2000: "much"})}
    profiles = Profiles(rs.Explainer(lambda x: x["saved"], data, features=features).engine.dataset)
    (card,) = subspace_view(rs.Subspace(col("saved") >= "some"), profiles, None).cards
    assert card.histogram.ends == ("none", "much")
    assert profiles["saved"].value_at(0.2) == 100


def test_the_row_table_shows_finds_and_sorts_by_words():
    dataset = told().engine.dataset
    query = do.FindRows(do="find_rows", search="male", sort="band")
    page = RowFinder(dataset).page(query, dataset)
    assert [row.position for row in page.rows] == [3, 1, 5]
    assert page.rows[0].cells == ["18", "male", "36 months", "some", "low"]


def test_the_credit_study_reads_in_words_with_its_data_unchanged():
    study = rs.studies.credit()
    explainer = study.explainer()
    pd.testing.assert_frame_equal(explainer.data, rs.datasets.load_credit()[0])
    names = lanes(waterfall(explainer(study.rows), Options()))
    assert {"Sex: female", "Loan length: 24 months"} <= set(names)
    protected = [name for name, feature in study.features.items() if feature.protected]
    assert protected == ["gender", "marital", "age"]

    spelt_out, _ = rs.datasets.load_credit(full=True)
    women = spelt_out["personal_status"].str.endswith("woman")
    assert explainer.select(col("gender") == "female").index.equals(spelt_out.index[women])
    for name in ("savings", "job"):
        assert list(study.data[name].map(study.features[name].values)) == list(spelt_out[name])


def test_audits_and_reviews_know_the_words(credit):
    explainer = credit.explainer()
    stakes = pd.DataFrame({"biased": [5, 0], "fair": [-1, 0]}, index=["sue", "do not sue"])
    by_name, by_code = (
        explainer.rank(
            credit.cohort[:20], {}, rs.Decision(stakes, rs.Audit("gender", side, materiality=0.01))
        ).best.audit
        for side in ("female", 0)
    )
    assert by_name == by_code
    women = rs.col("gender") == 0
    review = rs.Review(explainer(credit.rows, women))
    assert "Sex = female" in review.to_html()
    plain = rs.Review(rs.Explainer(credit.model, credit.data)(credit.rows, women))
    assert "Meaning of 'gender'" in str(plain.diff(review))
