"""A review holds what was found, and verifying checks all of it."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import review_cases
from fault_cases import normal
from review_cases import DATA, FORMAT_1, QUESTIONS, ROW, UTILITY
from sklearn.linear_model import LinearRegression

import rshap_widget as rs
from rshap_widget import col
from rshap_widget.review import mismatches, verification


def numbers_under(node, key, inside=False):
    """Each (container, place) of a float at or below `key`."""
    if isinstance(node, dict | list):
        for place, child in node.items() if isinstance(node, dict) else enumerate(node):
            if isinstance(child, float) and (inside or place == key):
                yield node, place
            yield from numbers_under(child, key, inside or place == key)


@pytest.mark.parametrize("key", ["expected", "reward_interval", "reference_errors"])
def test_verify_checks_every_stored_result(credit, lender, tmp_path, key):
    study, explainer = credit, lender
    path = tmp_path / "edited.rshap"
    rs.Review(explainer.rank(study.rows, study.candidates, study.decision, intervals=True)).save(
        path
    )
    stored = json.loads(path.read_text())
    places = list(numbers_under(stored, key))
    assert places
    for node, place in places:
        node[place] += 0.5
    path.write_text(json.dumps(stored))
    assert not rs.Review.load(path).verify(explainer).ok


def test_a_review_does_not_flatter_the_stability_of_reasons(credit, lender):
    study, explainer = credit, lender
    live = explainer(study.rows, study.candidates["peers"], intervals=True)
    stored = rs.Review(live).ranking.best.explanation
    before, after = (each.reasons(1)["stability"].item() for each in (live, stored))
    assert np.isnan(after) or after == pytest.approx(before, abs=0.05)


def sampled(explainer):
    return explainer(DATA[:2], None, budget=400)


def by_function(explainer):
    decision = rs.Decision(UTILITY, lambda e: [share := 9 / e.n_reference[0], 1 - share])
    return explainer.rank(ROW, {"old": col("age") > 40}, decision)


EVERY_KIND = QUESTIONS | {"sampled": sampled, "by_function": by_function}
# The question, which is what verifying starts from, and the past, which cannot be asked again.
NOT_RESULTS = re.compile(
    r"form|rows|goal|inquiry|title|purpose|setup\.seed|setup\.model|versions|dropped"
)
FOUND_BY_SEARCH = re.compile(r"inquiry\.(candidates|search\.rules_tried)")


@pytest.fixture(scope="module")
def explainer():
    return review_cases.explainer()


@pytest.fixture
def opened(tmp_path):
    def load(file):
        (tmp_path / "a.rshap").write_text(json.dumps(file))
        return rs.Review.load(tmp_path / "a.rshap")

    return load


@pytest.fixture
def each_question_answered_once(monkeypatch):
    again, answers = verification._again, {}

    def remembered(case, *rest):
        question = verification.runnable(case).model_dump_json(), case.rows.model_dump_json()
        if question not in answers:
            answers[question] = again(case, *rest)
        return answers[question]

    monkeypatch.setattr(verification, "_again", remembered)


def other_values(value):
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int):
        return [value + 1]
    if isinstance(value, float):
        return [value + 0.02]
    if isinstance(value, str):
        return [value + "x", "material" if value == "inconclusive" else "wait"]
    if isinstance(value, list) and value:
        return [value[:-1], value[::-1]]
    if isinstance(value, dict) and value:
        return [dict(list(value.items())[:-1])]
    return [0.5, ["x"], {"age": [0]}]


def edits(node, trail=()):
    """Make each edit of each leaf, list and mapping in turn, and say where it is."""
    for key, child in list(node.items() if isinstance(node, dict) else enumerate(node)):
        for other in other_values(child):
            if other != child:
                node[key] = other
                yield ".".join(map(str, (*trail, key))), other
        node[key] = child
        if isinstance(child, dict | list):
            yield from edits(child, (*trail, key))


def edits_that_verify(file, opened, explainer):
    searched, passed, tried = file["case"]["inquiry"]["search"], [], 0
    original = opened(file).case
    for place, _ in edits(file["case"]):
        if NOT_RESULTS.match(place) and not (searched and FOUND_BY_SEARCH.match(place)):
            continue
        try:
            review = opened(file)
        except rs.InputError:
            continue
        # A key that is left out stands for its default, and unused context is no result.
        if review.case == original or place == "setup.context":
            continue
        # With no fingerprint of the sorted rows, a file is held to their order, which is stricter.
        if review.case.setup.sorted is None and original.setup.sorted is not None:
            continue
        tried += 1
        if review.verify(explainer).ok:
            passed.append(place)
    assert tried > 60
    return passed


@pytest.mark.usefixtures("each_question_answered_once")
@pytest.mark.parametrize("kind", EVERY_KIND)
def test_no_edit_of_a_result_verifies(kind, explainer, opened):
    file = json.loads(rs.Review(EVERY_KIND[kind](explainer)).to_json())
    found = opened(file).verify(explainer)
    assert (found.ok, found.improved) == (True, ())
    assert edits_that_verify(file, opened, explainer) == []


@pytest.mark.parametrize("kind", [kind for kind in QUESTIONS if kind != "causal"])
def test_format_1_with_exact_values_verifies(kind, explainer):
    assert rs.Review.load(FORMAT_1 / f"{kind}.rshap").verify(explainer).ok


@pytest.mark.usefixtures("each_question_answered_once")
@pytest.mark.parametrize("kind", ["advice", "cohort"])
def test_no_edit_of_a_result_in_format_1_verifies(kind, explainer, opened):
    file = json.loads((FORMAT_1 / f"{kind}.rshap").read_bytes())
    assert edits_that_verify(file, opened, explainer) == []


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_another_machines_rounding_verifies(kind, explainer):
    rounded = review_cases.explainer(lambda x: review_cases.model(x).astype(np.float32))
    assert rs.Review(EVERY_KIND[kind](explainer)).verify(rounded).ok


def test_an_estimate_that_took_another_path_verifies(explainer, opened):
    file = json.loads(rs.Review(sampled(explainer.seeded(1))).to_json())
    assert np.any(file["case"]["results"][0]["standard_errors"])
    file["case"]["setup"]["seed"] = 2
    assert opened(file).verify(explainer).ok


def test_a_field_that_no_one_listed_is_compared():
    found = mismatches.tree_mismatches(
        {"later": {"a": (1.0, 2.0)}}, {"later": {"a": (1.0, 2.001)}}, {}
    )
    assert list(map(str, found)) == ["later.a[1] is 2.001, and was 2."]


def test_a_better_method_is_not_blamed_on_the_data_or_the_model(explainer, opened):
    file = json.loads((FORMAT_1 / "causal.rshap").read_bytes())
    untouched = opened(file).verify(explainer)
    assert (untouched.data, untouched.model, untouched.values) == ((), (), ())
    file["case"]["results"][0]["values"][0][0] += 9
    found = opened(file).verify(explainer)
    assert (found.ok, found.data, found.model, found.values) == (False, (), (), ())
    assert "the value of age" in found.improved[0]
    assert "better method" in repr(found)
    other_model = opened(file).verify(review_cases.explainer(lambda x: 2 * review_cases.model(x)))
    assert (bool(other_model.model), other_model.improved) == (True, ())
    file["case"]["results"][0]["base_values"][0] += 1
    assert "the base value" in opened(file).verify(explainer).values[0]


def test_an_earlier_smallest_change_and_route_are_confirmed(explainer, opened):
    file = json.loads((FORMAT_1 / "advice.rshap").read_bytes())
    result = file["case"]["results"][0]
    result["method"] = "exact (trees)"
    result["appraisal"]["smallest_change"] = {
        "found": True,
        "moves": [{"feature": "debt", "before": 6.8125, "after": 2.5, "size": -4.3125}],
        "prediction": review_cases.model(ROW.assign(debt=2.5)).item(),
    }
    found = opened(file).verify(explainer)
    assert found.ok
    assert all(word in " ".join(found.improved) for word in ("method", "smallest_change"))
    result["appraisal"]["smallest_change"] = {
        "found": True,
        "moves": [{"feature": "debt", "before": 6.8125, "after": 6.0, "size": -0.8125}],
        "prediction": review_cases.model(ROW.assign(debt=6.0)).item(),
    }
    assert not opened(file).verify(explainer).ok  # It misses the goal.
    result["appraisal"]["smallest_change"] = {
        "found": True,
        "moves": [{"feature": "age", "before": 33, "after": 133, "size": 100}],
        "prediction": review_cases.model(ROW.assign(age=133)).item(),
    }
    assert result["appraisal"]["smallest_change"]["prediction"] > 0
    assert not opened(file).verify(explainer).ok  # The action does not allow it.


def test_other_wording_does_not_cost_a_workbench_the_case(explainer, opened, tmp_path):
    file = json.loads((FORMAT_1 / "cohort.rshap").read_bytes())
    file["case"]["results"][0] |= {"method": "exact (in other words)", "notes": ["Reworded."]}
    opened(file).sign("C").save(tmp_path / "b.rshap")
    workbench = rs.Workbench.open(tmp_path / "b.rshap", explainer)
    assert workbench.review.signatures[-1].current
    workbench.close()


def test_a_model_that_was_refitted_is_reported_under_model(rng):
    X = normal(rng, 50, "ab")
    model = LinearRegression().fit(X, X["a"])
    explainer = rs.Explainer(model, X)
    review = rs.Review(explainer(X[:1]))
    model.fit(X, X["b"])
    found = review.verify(explainer)
    assert (found.ok, bool(found.model), found.data, found.values) == (False, True, (), ())


def test_a_review_keeps_what_is_hidden_and_extrapolated_for_each_row(explainer, opened):
    cohort = review_cases.cohort(explainer)
    far = explainer(pd.concat([ROW, ROW.assign(debt=99)]), None, rs.Conditional("empirical"))
    assert far.extrapolated.any()
    for live in (cohort, far):
        stored = opened(json.loads(rs.Review(live).to_json())).ranking.best.explanation
        for field in ("matched", "extrapolated", "reference_errors", "converged"):
            np.testing.assert_array_equal(getattr(stored, field), getattr(live, field))
        assert repr(stored) == repr(live)
    stored = rs.Review(cohort).ranking.best.explanation
    before, after = (each.reasons(higher_is_better=True) for each in (cohort, stored))
    assert after.attrs["hidden"] == before.attrs["hidden"] == ["age", "debt", "city"]
    pd.testing.assert_frame_equal(after, before.assign(stability=np.nan))
