"""Versions, what changed since a signature, and running a signed question."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
import review_cases
from review_cases import FORMAT_1, QUESTIONS

import rshap_widget as rs
from rshap_widget import col, prediction
from rshap_widget.review.lapses import lapses_of

DATA = pd.DataFrame({"age": np.arange(20.0, 110), "debt": np.arange(90.0) % 7})
MEANINGS = {
    "goal": prediction >= 50,
    "outcomes": ("approved", "declined"),
    "features": {"age": rs.Feature("Age", protected=True)},
}
UTILITY = pd.DataFrame({"yes": [2, 3], "no": [-1, 0]}, index=["repay", "wait"])
ACTIONS = {"repay": rs.Change("debt", "down"), "wait": []}
ROW = DATA.iloc[[33]]


def model(x):
    return x["age"] - 2 * x["debt"]


EXPLAINER = rs.Explainer(model, DATA, **MEANINGS)


def ranked(low=40, name="peers", utility=UTILITY, rows=ROW):
    peers = rs.Subspace(prediction >= 50, col("age") >= low, col("age") <= 100)
    decision = rs.Decision(utility, rs.Recourse(prediction >= 50, ACTIONS))
    return EXPLAINER.rank(rows, {name: peers}, decision)


def standing(review):
    return [(each.author, each.current, each.version) for each in review.signatures]


def reloaded(review, tmp_path):
    review.save(tmp_path / "a.rshap", overwrite=True)
    return rs.Review.load(tmp_path / "a.rshap")


def test_each_signed_version_is_kept_with_its_signatures(tmp_path):
    first = rs.Review(ranked(40), title="A loan").comment("Why?", "Cy").sign("Ada").sign("Bo")
    draft = first.revise(ranked(60))
    second = draft.revise(ranked(70), author="Cy").sign("Ada")
    third = reloaded(second.revise(ranked(80)), tmp_path)
    assert [each.digest for each in third.history] == [first.digest, second.digest]
    assert [standing(each) for each in (*third.history, third)] == [
        [("Ada", True, 1), ("Bo", True, 1)],
        [("Bo", False, 1), ("Ada", True, 2)],
        [("Bo", False, 1), ("Ada", False, 2)],
    ]
    assert (third.version, third.title, third.comments[0].text) == (3, "A loan", "Why?")
    assert all(each.verify(EXPLAINER).ok for each in third.history)
    assert standing(third.sign("Ada").sign("Bo")) == [("Ada", True, 3), ("Bo", True, 3)]
    assert lapses_of(third.sign("Ada").sign("Bo").contents) == ()


def test_a_lapse_says_what_changed_by_whom_and_to_what_effect():
    signed = rs.Review(ranked(40)).sign("Ada")
    revised = signed.revise(ranked(70), author="Bo").revise(ranked(70), title="Again", author="Cy")
    (lapse,) = lapses_of(revised.contents)
    assert lapse.changes == (
        "Candidate 'peers': prediction ≥ 50 and age ≥ 40 and age ≤ 100  ⟶  prediction ≥ 50 and "
        "age ≥ 70 and age ≤ 100 (by Bo)",
        "Title: added (Again) (by Cy)",
    )
    sizes = [len(DATA[(model(DATA) >= 50) & DATA["age"].between(low, 100)]) for low in (40, 70)]
    assert "'peers': {} rows ⟶ {}".format(*sizes) in lapse.effects


def test_going_back_to_a_signed_version_keeps_its_number_and_the_later_one(tmp_path):
    second = rs.Review(ranked(40)).sign("Ada").revise(ranked(70)).sign("Bo")
    back = reloaded(second.revise(ranked(40)), tmp_path)
    assert (back.version, standing(back)) == (1, [("Ada", True, 1), ("Bo", False, 2)])
    assert [(each.version, each.digest) for each in back.history] == [(2, second.digest)]


def test_an_earlier_version_cannot_be_saved_over_its_successor(tmp_path):
    review = reloaded(rs.Review(ranked(40)).sign("Ada").revise(ranked(70)).sign("Bo"), tmp_path)
    with pytest.raises(FileExistsError):
        review.history[0].save(tmp_path / "a.rshap")


def test_a_signature_that_comes_in_late_keeps_its_version(tmp_path):
    path = tmp_path / "a.rshap"
    mine = rs.Review(ranked(40)).save(path).revise(ranked(70))
    theirs = rs.Review.load(path).sign("Ada").save(path)
    with pytest.raises(FileExistsError):
        mine.save(path)
    mine.merge(rs.Review.load(path)).save(path)
    assert rs.Review.load(path).history == (theirs,)


def test_a_comment_on_a_version_that_was_revised_meanwhile_can_be_merged(tmp_path):
    path = tmp_path / "a.rshap"
    signed = rs.Review(ranked(40)).sign("Ada").save(path)
    revised = signed.revise(ranked(70)).save(path)
    signed.comment("Late.", "Cy").merge(rs.Review.load(path)).save(path)
    saved = rs.Review.load(path)
    assert (saved.digest, saved.comments[0].text) == (revised.digest, "Late.")


def test_another_goal_is_noticed_everywhere():
    easier = rs.Explainer(model, DATA, **MEANINGS | {"goal": prediction >= 40})
    signed = rs.Review(EXPLAINER(ROW)).sign("Ada")
    cause = "the explainer's goal is prediction ≥ 40, and was prediction ≥ 50."
    assert signed.verify(easier).values == (cause,)
    assert cause in signed.apply(easier, ROW).attrs["differs_from_review"]
    assert signed.diff(rs.Review(easier(ROW))).effects == ("Outcome: declined ⟶ approved",)


def test_another_persons_result_is_no_revision():
    with pytest.raises(rs.InputError, match="Another person's case"):
        rs.Review(ranked()).revise(ranked(rows=DATA.iloc[[2]]))


def test_an_edited_earlier_version_loses_its_signature(tmp_path):
    file = json.loads(rs.Review(ranked(40)).sign("Ada").revise(ranked(70)).to_json())
    file["history"][0]["case"]["inquiry"]["min_rows"] = 1
    (tmp_path / "a.rshap").write_text(json.dumps(file))
    assert standing(rs.Review.load(tmp_path / "a.rshap").history[0]) == [("Ada", False, None)]


@pytest.mark.parametrize("name", QUESTIONS)
def test_a_version_of_format_1_stays_signed_in_the_history(name, tmp_path):
    path = shutil.copy(FORMAT_1 / f"{name}.rshap", tmp_path / "old.rshap")
    old = rs.Review.load(path)
    old.revise(QUESTIONS[name](review_cases.explainer()), title="Again").save(path)
    (kept,) = rs.Review.load(path).history
    assert standing(kept) == [("B", True, 1)]
    assert kept.to_json() == old.to_json()


def test_a_comment_follows_its_subject_and_says_what_that_was(tmp_path):
    review = rs.Review(ranked(40))
    for on in [("peers", "age ≥ 40"), ("peers", "age ≤ 100"), "peers", ("repay", "yes")]:
        review = review.comment("?", "Ada", on=on)

    def places(result):
        revised = reloaded(review.revise(result), tmp_path)
        assert all(each.on in revised.anchors for each in revised.comments)
        return [(each.on.parts, each.was) for each in revised.comments]

    assert places(ranked(70, utility=UTILITY * 2)) == [
        (("peers", "age ≥ 70"), "age ≥ 40"),
        (("peers", "age ≤ 100"), None),
        (("peers",), "prediction ≥ 50 and age ≥ 40 and age ≤ 100"),
        (("repay", "yes"), "2"),
    ]
    assert places(ranked(name="others"))[0] == (("others", "age ≥ 40"), None)


def test_plans_are_held_and_verified(tmp_path):
    plans = EXPLAINER.plan(ROW, ["debt"])
    review = reloaded(rs.Review(ranked(), plans=plans), tmp_path)
    assert review.plans.loc[33].tolist()[:2] == ["found", "Lower debt from 5 to 1"]
    assert review.verify(EXPLAINER).ok
    review.sign("Ada").save(tmp_path / "a.rshap")
    workbench = rs.Workbench.open(tmp_path / "a.rshap", EXPLAINER)
    assert workbench.review.signatures[0].current
    assert workbench.plans.summary() == plans.summary()
    workbench.close()
    file = json.loads(review.to_json())
    file["case"]["plans"]["alternatives"][0]["moves"][0]["after"] = 3
    (tmp_path / "b.rshap").write_text(json.dumps(file))
    assert "plans" in rs.Review.load(tmp_path / "b.rshap").verify(EXPLAINER).values[0]
    with pytest.raises(rs.InputError, match="other rows"):
        rs.Review(ranked(), plans=EXPLAINER.plan(DATA[:1], ["debt"]))
    under_two = rs.Review(ranked(), plans=EXPLAINER.plan(ROW, ["debt"], also=[model]))
    assert "further models" in under_two.verify(EXPLAINER).unchecked[0]


def test_apply_gives_the_advice_of_the_signed_question(tmp_path):
    ranking, portfolio = ranked(70), DATA[30:45]
    review = reloaded(rs.Review(ranked(40)).sign("Ada").revise(ranking).sign("Bo"), tmp_path)
    (peers,) = ranking.inquiry.candidates
    expected = EXPLAINER.advise(portfolio, {"peers": peers.reference}, ranking.inquiry.decision)
    # The goal and the words come from the file.
    table = review.apply(rs.Explainer(model, DATA, random_state=5), portfolio)
    pd.testing.assert_frame_equal(table[expected.columns], expected)
    stamp = ["review_version", "review_digest", "signed_by", "differs_from_review"]
    assert table[stamp].drop_duplicates().to_numpy().tolist() == [[2, review.digest, "Bo", ""]]
    assert review.history[0].apply(EXPLAINER, portfolio).attrs["review_version"] == 1


def test_apply_runs_a_lone_explanation_with_its_plans_on_a_retrained_model():
    reference, portfolio = col("age").within(5), DATA[30:45]
    review = rs.Review(EXPLAINER(ROW, reference), plans=EXPLAINER.plan(ROW, ["debt"])).sign("Ada")
    retrained = rs.Explainer(lambda x: x["age"] - x["debt"], DATA, **MEANINGS)
    table = review.apply(retrained, portfolio)
    np.testing.assert_array_equal(table["value_debt"], retrained(portfolio, reference).values[:, 1])
    assert table["status"].tolist() == retrained.plan(portfolio, ["debt"]).status.tolist()
    assert "predictions on the same rows have changed" in table["differs_from_review"].iloc[0]


def test_apply_refuses_what_nobody_has_signed():
    draft = rs.Review(ranked(40)).sign("Ada").revise(ranked(70))
    with pytest.raises(rs.InputError, match="Nobody has signed version 2"):
        draft.apply(EXPLAINER, DATA[:3])
    by_mask = rs.Review(EXPLAINER(ROW, DATA["age"] > 50)).sign("Ada")
    assert by_mask.apply(EXPLAINER, DATA[:3])["n_reference"].tolist() == [59] * 3


def test_a_small_change_is_shown_with_digits_enough_to_see_it():
    data = pd.DataFrame({"age": np.arange(100.0)})
    before = rs.Review(rs.Explainer(lambda x: 600 + 0.1 * x["age"], data)(data[99:]))
    after = rs.Review(rs.Explainer(lambda x: 600 + 0.1002 * x["age"], data)(data[99:]))
    assert "Prediction: 609.9 ⟶ 609.92" in before.diff(after).effects


def test_the_explainers_outcomes_do_not_hide_a_change_in_the_decisions():
    explainer = rs.Explainer(lambda x: x["age"], DATA, **MEANINGS)
    utility = pd.DataFrame({"good": [4], "bad": [-1]}, index=["repay"])
    recourse = rs.Recourse(actions={"repay": rs.Change("debt")})
    before, after = (
        rs.Review(explainer.rank(DATA[:1], {}, rs.Decision(table, recourse)))
        for table in (utility, utility[["bad", "good"]])
    )
    assert before.diff(after).choices == ("Outcomes: good, bad  ⟶  bad, good",)
