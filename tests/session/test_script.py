"""The exported script never raises where the workbench ranks, and gives what it shows."""

import numpy as np
import pandas as pd
import pytest

import rshap_widget as rs
from rshap_widget import col, prediction

DATA = pd.DataFrame({"age": np.arange(90.0), "area": ["north", "south", "east"] * 30})
EXPLAINER = rs.Explainer(lambda x: x["age"] + 9 * (x["area"] == "east"), DATA)
UTILITY = pd.DataFrame({"yes": [1], "no": [0]}, index=["act"])
OLDER = col("age") > 40
DECISIONS = [
    None,
    rs.Preference(["bad", "older"]),
    rs.Decision(UTILITY, rs.Recourse(prediction >= 50, {"act": rs.Change("age")})),
    rs.Decision(UTILITY, rs.Stated({"bad": [1, 0], "older": {"no": 0.25, "yes": 0.75}})),
]
FAILING = [(OLDER, rs.Conditional("gaussian")), col("agee") > 40, col("area") == "nort", DATA[:0]]


def check_script(workbench):
    for selected in ["bad", "older", "classical"]:
        workbench.perform({"do": "look", "candidate": selected})
        ranking = workbench.ranking
        assert list(ranking.failed) == ["bad"]
        exec(workbench.to_code(), scope := {"explainer": EXPLAINER})
        if selected == "bad":
            assert scope["explanation"] is None
        else:
            assert np.array_equal(scope["explanation"].values, workbench.explanation.values)
        if ranking.inquiry.decision is not None:
            assert repr(scope["ranking"]) == repr(ranking)
    workbench.close()


@pytest.mark.parametrize("decision", DECISIONS)
@pytest.mark.parametrize("bad", FAILING)
def test_a_candidate_that_fails_alone_on_screen_does_so_in_the_script(bad, decision):
    check_script(rs.Workbench(EXPLAINER, DATA[:1], {"bad": bad, "older": OLDER}, decision))


@pytest.mark.parametrize("decision", DECISIONS)
def test_a_script_does_not_need_a_table_that_the_workbench_lacks(decision, tmp_path):
    first = rs.Workbench(EXPLAINER, DATA[:1], {"bad": DATA[50:], "older": OLDER}, decision)
    exec(first.to_code(), scope := {"explainer": EXPLAINER, "references": {"bad": DATA[50:]}})
    assert np.array_equal(scope["explanation"].values, first.explanation.values)
    first.review.save(tmp_path / "a.rshap")
    first.close()
    check_script(rs.Workbench.open(tmp_path / "a.rshap", EXPLAINER))
