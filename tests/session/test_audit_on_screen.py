"""An audit at the workbench: its rows, its form and its chart."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from seats import shown

import rshap_widget as rs
from rshap_widget import col


def people(n):
    rng = np.random.default_rng(0)
    sex = rng.choice(["f", "m"], n)
    hours = rng.integers(20, 40, n) + 10 * (sex == "m")
    return pd.DataFrame({"sex": sex, "hours": hours, "age": rng.integers(18, 80, n)})


def score(rows):
    return expit((rows["hours"] + (rows["sex"] == "m") + rows["age"] / 10) / 8 - 5)


def edit(bench, do, **fields):
    bench.perform({"do": "edit_decision", "edit": {"do": do, **fields}})


@pytest.fixture
def auditing():
    benches = []

    def open_one(n=200):
        explainer = rs.Explainer(score, people(n))
        benches.append(rs.Workbench(explainer, explainer.data[:1], {"old": col("age") > 40}))
        edit(benches[-1], "choose_decision", kind="audit")
        return benches[-1], explainer

    yield open_one
    for bench in benches:
        bench.close()


def test_one_click_audits_all_of_the_data_and_one_undo_takes_it_back(auditing):
    bench, _ = auditing()
    result = bench.ranking.best.audit
    assert sum(result.sizes) == 200
    assert (result.whole.finding, result.chosen_by_prediction) == ("material", False)
    chart = shown(bench).reward
    assert dict(chart["tabs"])[chart["tab"]] == "Gap"
    assert chart["of_features"]
    assert {row["key"] for row in chart["rows"]} == {None, "sex", "hours", "age"}
    assert shown(bench).status["sentences"] == [bench.ranking.summary()]
    bench.undo()
    assert len(bench.explanation) == 1


def test_the_form_takes_conditions_and_a_direction(auditing):
    bench, _ = auditing()
    edit(bench, "set_audit", feature="age", group="age >= 62", versus="age < 30", materiality="0.1")
    edit(bench, "set_audit", direction="lower")
    wanted = rs.Audit("age", col("age") >= 62, col("age") < 30, materiality=0.1, direction="lower")
    assert bench.ranking.inquiry.basis == wanted
    for fields, cause in [
        ({"versus": "age < 70"}, "share [0-9]+ rows"),
        ({"group": "agee > 3"}, "Did you mean 'age'"),
        ({"group": "prediction > 0.5"}, "cannot be chosen by the prediction"),
        ({"materiality": "-1"}, "no sign"),
    ]:
        with pytest.raises(rs.InputError, match=cause):
            edit(bench, "set_audit", **fields)
    assert bench.ranking.inquiry.basis == wanted


def test_too_much_data_is_sampled_alike_on_screen_in_the_script_and_in_a_review(auditing):
    bench, explainer = auditing(20_001)
    assert "for means" in bench.ranking.best.explanation.method
    assert shown(bench).header["rows"] == "5,000 rows at random"
    names = {"explainer": explainer}
    exec(bench.to_code(), names)
    assert names["ranking"].best.audit == bench.ranking.best.audit
    assert bench.review.verify(explainer).ok
