import html
import json
import re
from dataclasses import replace

import kinds_of_review as kinds
import numpy as np
import pandas as pd
import pytest
from kinds_of_review import CUT_OFF, DATA, DECLINED, GOAL, SCORES, WEIGHTS, review_of, told
from typer.testing import CliRunner

import rshap_widget as rs
from rshap_widget import col, prediction
from rshap_widget.cli import app
from rshap_widget.review.report import appendix
from rshap_widget.review.report.scores import holds_at

OUR_WORDS = (
    r"shapley|classical|candidate|reference|marginal|conditional|reward|credence|log-odds|softmax"
    r"|utility|quantile|\brows?\b|feature|prediction|regression|pipeline|\bnan\b|[≥≤≠<>=_]"
)


def text_of(markup):
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", markup)).split())


def parts(review):
    """The markup of page one, and of all that follows it."""
    if isinstance(review, str):
        review = review_of(review)
    first, rest = review.to_html().split("<main>")[1].split("</footer>")
    return first, rest


def page_one(review):
    return text_of(parts(review)[0])


def bars(review):
    found = re.findall(r'"bar"><span>(.*?)</span>.*?"figure"[^>]*>(.*?)<', parts(review)[0], re.S)
    return {html.unescape(label): figure for label, figure in found}


def effects(rows, reference):
    """A linear model's values, in closed form."""
    return (rows.mean() - reference.mean()) * WEIGHTS


@pytest.mark.parametrize("name", kinds.NAMES)
def test_page_one_has_every_part_and_none_of_our_words(name):
    first, rest = parts(name)
    assert not re.search(OUR_WORDS, text_of(first), re.I)
    assert first.count("<h2>") == 5
    assert first.count("<figure>") == 1
    review = review_of(name)
    assert review.ranking.summary() in text_of(rest)
    assert review.digest[:16] in rest
    assert rest.count("<img") >= len(review.ranking)


@pytest.mark.parametrize(
    ("name", "said", "unsaid"),
    [
        ("lone", "did not work out what would change the outcome", "action"),
        ("no goal", "records no decision", "against|favour|decided|declined"),
        ("function", "supplied through a program", "against|decided"),
        ("decision's goal", "Case 0 misses the goal", "declined|approved"),
        ("two goals", "30.5, which meets that goal", "so the outcome"),
        (
            "met",
            "counts most in favour of this case is Income (€75), Debt (€2) and Sex (male)",
            "against",
        ),
        ("lower is better", "against this case is Time in job (9 years).", "Income"),
        ("band", "if the score is from 30 to 50", "against|favour"),
        ("quantile", f"at least {SCORES.median()}", "level"),
        ("other rule", "fails on the rest of that rule", "against"),
        ("impossible", "It is proved that no allowed change", "may still exist"),
        ("not found", "One may still exist", r"\bproved"),
        ("no action works", "proved that none of the actions", "rated highest"),
        ("none can win", "only a fallback", "rated best"),
        ("conditional", "need not be the details that the model itself responds", "counts most"),
        (
            "causal plan",
            "If nothing else moves, the score is 23.5, which is not enough",
            r"\bproved",
        ),
        ("made up", "made-up cases", "in the data"),
        ("just passing", "only 20 cases", "made-up"),
        ("stated", "It was not tried on the model", "score becomes"),
        ("preference", "the author preferred", "action"),
        ("recourse", "proved to take the least effort for that action", "%|chance"),
        ("raw output", "a raw output of", "gave case 0 a score"),
        ("audit", "leaves the first group 4 lower. That is past the threshold of 1", "decided"),
        ("audit the other way", "but the gap is material the other way", "Sex is material"),
        ("audit.rshap", "past the limit", "threshold"),
        ("audit of context", "The model is not given renter", "put down to"),
        ("advice.rshap", "takes debt from 6.8125 to 2.872", "%|of the time"),
        ("causal.rshap", "estimated by sampling", "exactly"),
        ("cohort.rshap", "leave out 1 case with nobody to compare with", "decided"),
    ],
)
def test_page_one_says_what_the_record_supports(name, said, unsaid):
    text = page_one(name)
    assert said in text
    assert not re.search(unsaid, text)


def test_the_decision_the_reasons_and_the_plan_are_the_models():
    text = page_one("planned")
    approved = DATA[SCORES >= CUT_OFF]
    assert "The outcome for case 0 is “declined”." in text
    assert (
        f"a score of {SCORES[0]}. The outcome is “approved” if the score is at least 40.25" in text
    )
    assert f"{CUT_OFF - SCORES[0]} below that cut-off" in text
    assert f"the {len(approved)} cases where the outcome is “approved”" in text
    expected = effects(DECLINED, approved)
    assert expected["years"] > abs(expected["income"]) / 10, "a favourable value is large"
    shown = {label: float(figure) for label, figure in bars("planned").items()}
    assert shown == pytest.approx(
        {
            "Income (€40)": expected["income"],
            "Debt (€15)": expected["debt"],
            "Sex (female)": expected["sex"],
            "All other details together": expected["years"],
        },
        rel=0.05,
    )
    rise = int(np.ceil(CUT_OFF - SCORES[0]))
    assert f"from €40 to €{40 + rise}. Then the score becomes {SCORES[0] + rise}," in text
    assert f"clears the cut-off by {SCORES[0] + rise - CUT_OFF}" in text


def test_page_one_states_the_limits_of_a_proof():
    assert "allowed only this: raise Income by at most €10" in page_one("cohort")


def test_a_protected_main_reason_is_flagged():
    men = told()(DECLINED, col("sex") == 1)
    assert "include a protected detail: Sex." in page_one(rs.Review(men))
    assert "protected" not in page_one("lower is better")


def test_points_name_no_label_where_the_outcomes_have_names():
    points = {"scale": rs.Points(600, 1, 20), "goal": prediction >= 600}
    for outcomes in (None, ("approved", "declined")):
        explainer = told(kinds.CLASSIFIER, outcomes=outcomes, **points)
        text = page_one(rs.Review(explainer(DECLINED)))
        assert ("labelled" in text) == (outcomes is None)


def test_a_cohorts_reasons_are_those_of_the_rows_that_miss_the_goal():
    shortfalls = CUT_OFF - SCORES[kinds.COHORT.index]
    missing = kinds.COHORT[shortfalls > 0]
    text = page_one("cohort")
    assert f"“declined” for {len(missing)}." in text
    expected = effects(missing, DATA[SCORES >= CUT_OFF])
    assert float(bars("cohort")["Income"]) == pytest.approx(expected["income"], rel=0.05)
    assert f"In {(shortfalls > 10).sum()} cases, it is proved that no allowed change" in text


def test_log_odds_are_told_as_the_probability_that_the_goal_is_on():
    probability = kinds.CLASSIFIER.predict_proba(DECLINED)[0, 1]
    assert f"a score of {probability:.3f}." in page_one("log-odds")
    assert set(bars("log-odds").values()) == {""}


def test_a_raw_output_is_not_held_against_a_goal_on_the_probability():
    explainer = kinds.untold(kinds.CLASSIFIER, scale="raw")
    ranking = explainer.rank(DATA[:5], {}, kinds.recourse(prediction >= 0.7))
    assert "does not record whether that is so" in page_one(rs.Review(ranking))


def test_a_score_settles_a_goal_as_the_explainer_does():
    explainer = kinds.untold(kinds.opaque)
    goals = [~GOAL, prediction.between(30, 50) | (prediction < 10), GOAL & (prediction != 50)]
    for goal in goals:
        met = [label for label, score in SCORES.items() if holds_at(goal, score)]
        assert met == list(explainer.select(goal).index)
    assert holds_at(GOAL | (col("debt") < 3), 0) is None


def test_another_first_reason_against_another_group_is_owned_up_to():
    groups = {"rich": col("income") > 60, "thrifty": col("debt") < 3}
    firsts = [effects(DECLINED, DATA.query(each)).idxmin() for each in ("income > 60", "debt < 3")]
    assert firsts == ["income", "debt"]
    review = rs.Review(told().rank(DECLINED, groups, rs.Preference(["rich", "thrifty"])))
    assert "In 1 of them, the first reason is Debt." in page_one(review)
    looking = rs.Review.of(replace(review.contents, selected="thrifty"))
    assert page_one(looking) == page_one(review)


def test_a_tie_between_actions_is_owned_up_to():
    stated = rs.Stated({"classical": [0.5, 0.5]})
    review = rs.Review(told().rank(DECLINED, {}, rs.Decision(kinds.UTILITY, stated)))
    assert "One of the actions rated highest is “earn more”." in page_one(review)


def test_a_row_with_nothing_against_it_is_given_no_reasons():
    best = pd.DataFrame([{"income": 79, "debt": 0, "years": 9, "sex": 1, "savings": 0}])
    review = rs.Review(told(goal=prediction >= 500)(best))
    assert "no detail stands out as a reason against this case" in page_one(review)
    assert not bars(review)


def test_a_lapse_says_who_changed_what_until_it_is_signed_again():
    first, rest = map(text_of, parts("lapsed"))
    assert "Version 1 was changed by Bo after Ada had signed it." in first
    assert "It said: The outcome for case 0 is “declined”." in first
    assert "Signed by Cy on" in first
    assert "prediction ≥ 40.25 ⟶ prediction ≥ 20.25 (by Bo)" in rest
    assert "Now: Nothing needs to change" in rest
    assert "(since changed; it was: prediction ≥ 40.25)" in rest
    settled = review_of("lapsed").sign("Ada")
    assert not re.search("lapsed|What changed", text_of("".join(parts(settled))))


def test_a_signature_on_an_edited_file_is_not_shown_as_agreement(tmp_path):
    file = json.loads(review_of("lone").sign("Ada").to_json())
    file["case"]["title"] = "Edited"
    (tmp_path / "a.rshap").write_text(json.dumps(file))
    text = page_one(rs.Review.load(tmp_path / "a.rshap"))
    assert "Nobody has signed this version. Ada signed a version that this file no longer" in text


def test_what_does_not_fit_is_pointed_to_and_follows_in_full():
    review = review_of("crowded")
    first, rest = parts(review)
    overleaf = text_of(rest.split("What changed since")[0])
    assert "if the score is at least 40.25" in text_of(first)
    assert "(more after page 1)" in first
    cut = re.findall(r">([^<>]*)… \(in full after page 1\)", first)
    assert len(cut) > 3
    for whole in (*map(html.unescape, cut), review.title, review.purpose):
        assert whole.strip() in overleaf
    assert all(each.author in overleaf for each in review.signatures if each.current)


def test_the_appendix_has_the_utilities_and_every_probability_as_tables():
    utility = pd.DataFrame([[1, 2, 3], [4.5, 5, -6]], ["act", "wait"], ["low", "mid", "high"])
    decision = rs.Decision(utility, rs.Stated({"classical": [0.2, 0.3, 0.5]}))
    rest = text_of(parts(rs.Review(told().rank(DECLINED, {}, decision)))[1])
    assert "Action low mid high act 1 2 3 wait 4.5 5 -6" in rest
    assert "act 20% 30% 50%" in rest
    assert "Utility of" not in rest


def test_plans_may_be_given_to_a_review_directly():
    explainer = told()
    review = rs.Review(explainer(DECLINED, GOAL), plans=explainer.plan(DECLINED, kinds.CHANGES))
    assert page_one(review) == page_one("planned")


def test_a_comment_draws_no_chart_again(monkeypatch):
    review = review_of("recourse")
    review.to_html()
    monkeypatch.delattr(appendix, "image")
    assert "Why not?" in review.comment("Why not?", "Ada").to_html()


def test_a_title_and_a_purpose_stay_text():
    bad = "</title><script>{{7*7}}"
    page = rs.Review(told()(DECLINED), title=bad, purpose=bad).to_html()
    assert "<script" not in page
    assert page.count(html.escape(bad)) == 3


@pytest.mark.parametrize("earlier", [None, "<title>Explanation of row 0</title>"])
def test_the_command_replaces_its_own_reports(tmp_path, earlier):
    review = review_of("recourse").save(tmp_path / "a.rshap")
    (tmp_path / "a.html").write_text(earlier or review.to_html(), encoding="utf-8")
    assert CliRunner().invoke(app, ["report", str(tmp_path / "a.rshap")]).exit_code == 0
    assert "<title>Appeal 17</title>" in (tmp_path / "a.html").read_text(encoding="utf-8")
