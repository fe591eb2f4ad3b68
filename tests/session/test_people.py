"""Several people on one workbench, and the edits that a notebook keeps."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from seats import Person, shown

import rshap_widget as rs
from rshap_widget import col, prediction

DATA = pd.DataFrame({"age": np.arange(90.0), "debt": np.arange(90.0) % 7}, index=np.arange(90) * 2)
UTILITY = pd.DataFrame({"yes": [1, 2], "no": [0, 0]}, index=["act", "wait"])
RECOURSE = rs.Decision(
    UTILITY, rs.Recourse(prediction >= 50, {"act": rs.Change("age"), "wait": []})
)
CANDIDATES = {"high": rs.Subspace(prediction >= 50, col("debt") <= 5), "older": col("age") >= 40}


def opened(data=DATA, decision=RECOURSE):
    explainer = rs.Explainer(lambda x: x["age"] - x["debt"], data)
    return rs.Workbench(explainer, data[:1], CANDIDATES, decision)


@pytest.fixture
def workbench():
    workbench = opened()
    yield workbench
    workbench.close()


def references(workbench):
    return {each.name: str(each.reference) for each in workbench.ranking.inquiry.candidates}


def set_utility(person, action, text):
    edit = {"do": "set_utility", "action": action, "outcome": "yes", "text": text}
    person.do("edit_decision", edit=edit)


def test_undo_takes_back_only_ones_own_edits(workbench):
    ada, ben = Person(workbench, "Ada"), Person(workbench, "Ben")
    ada.bound("high", low="60")
    set_utility(ada, "act", "5")
    ben.bound("high", "0:debt", high="3")
    ben.do("add_candidate", copy_of="older")
    set_utility(ben, "wait", "7")
    assert ada.do("undo")["notice"] == "Undone. Utility of 'act' if 'yes': now 1 (was 5)."
    assert ada.do("undo")["place"] == "candidates"
    assert references(workbench) == {
        "high": "prediction ≥ 50 and debt ≤ 3",
        "older": "age ≥ 40",
        "older 2": "age ≥ 40",
    }
    assert workbench.ranking.inquiry.decision.utility["yes"].tolist() == [1, 7]
    assert (ada.sees.header["can_undo"], ben.sees.header["can_undo"]) == (False, True)
    ada.do("redo")
    assert references(workbench)["high"] == "prediction ≥ 60 and debt ≤ 3"


def test_undo_never_overwrites_what_another_has_changed_since(workbench):
    ada, ben = Person(workbench, "Ada"), Person(workbench, "Ben")
    set_utility(ada, "act", "5")
    ada.bound("high", low="60")
    ben.bound("high", low="70")
    with pytest.raises(rs.InputError, match="Somebody else has since changed"):
        ada.do("undo")
    ada.do("undo")
    assert references(workbench)["high"] == "prediction ≥ 70 and debt ≤ 5"
    assert workbench.ranking.inquiry.decision.utility["yes"].tolist() == [1, 2]


def test_each_looks_at_their_own_candidate_and_python_at_the_last(workbench):
    ada, ben = Person(workbench, "Ada"), Person(workbench, "Ben")
    ben.do("look", candidate="older", attribution="classical")
    ben.do("suggest")
    assert workbench.selected == "older"
    assert (ada.sees.editors["selected"], ada.sees.attribution["tab"]) == ("high", "waterfall")
    assert ada.sees.editors["suggestions"] is None
    assert ben.sees.editors["suggestions"]["found"]
    ada.do("rename_candidate", name="older", new="senior")
    assert ben.sees.editors["selected"] == "senior"
    assert ben.sees.header["others_edit"]["author"] == "Ada"
    ben.bound("older", "0:age", low="45")  # Sent before he saw the new name.
    assert references(workbench)["senior"] == "age ≥ 45"


def test_an_adopted_rule_loses_its_held_out_reward_when_it_is_edited(workbench):
    ada = Person(workbench, "Ada")
    ada.do(
        "edit_decision", edit={"do": "set_utility", "action": "wait", "outcome": "yes", "text": "0"}
    )
    ada.do("set_settings", min_rows="5")
    name = next(each.name for each in ada.do("suggest")["suggestions"].found if each.adoptable)
    ada.do("adopt", name=name)
    ada.bound("older", "0:age", low="45")
    assert "held-out" in repr(workbench.ranking)
    edit = {"do": "write_condition", "text": "debt < 6"}
    ada.do("edit_subspace", target="candidate", name=name, edit=edit)
    assert "held-out" not in repr(workbench.ranking)


def test_a_decision_and_a_sampler_come_back_as_they_were(workbench):
    ada = Person(workbench, "Ada")
    set_utility(ada, "act", "5")
    ada.do("set_value_function", kind="conditional", samplers=["gaussian"])
    before = workbench.ranking.inquiry
    ada.do("set_value_function", kind="marginal")
    for kind in ("stated", "none", "preference", "recourse"):
        ada.do("edit_decision", edit={"do": "choose_decision", "kind": kind})
    ada.do("set_value_function", kind="conditional")
    assert workbench.ranking.inquiry == before


def test_the_script_names_rows_by_label(workbench):
    workbench.perform({"do": "pick_row", "position": 5})
    reordered = rs.Explainer(lambda x: x["age"] - x["debt"], DATA[::-1])
    exec(workbench.to_code(), scope := {"explainer": reordered})
    assert scope["rows"].index.tolist() == [10]
    np.testing.assert_allclose(scope["explanation"].values, workbench.explanation.values)


def kept_edits(workbench):
    ada = Person(workbench, "Ada")
    assert ada.sees.kept["edits"] is None
    ada.do("pick_row", position=5)
    ada.bound("older", "0:age", low="45")
    ada.do("edit_plan", edit={"do": "allow", "features": ["debt"]})
    ada.do("edit_graph", edit={"do": "place_features", "features": ["age"], "where": "last"})
    return ada.sees.kept["edits"]


@pytest.mark.parametrize("stored", [False, True])
def test_kept_edits_find_their_row_in_a_sorted_table(workbench, stored):
    edits = kept_edits(workbench)
    if stored:
        edits = (Path(__file__).parent / "kept_edits_1.json").read_text()
    again = opened(DATA.sort_values("debt"))
    assert again.perform({"do": "restore", "kept": edits}) == {"notice": ""}
    assert again.selected == "older"
    assert again.to_code() == workbench.to_code()
    assert shown(again).editors["graph"] == shown(workbench).editors["graph"]
    again.undo()
    assert references(again)["older"] == "age ≥ 40"


def test_kept_edits_do_not_land_on_somebody_else(workbench):
    again = opened(DATA[::-1].set_axis(DATA.index))
    reply = again.perform({"do": "restore", "kept": kept_edits(workbench)})
    assert "(10) are not in the data as they were" in reply["notice"]
    assert again.explanation.predictions.tolist() == [89 - 89 % 7]
    assert references(again)["older"] == "age ≥ 45"


def test_a_credence_function_comes_from_the_cell():
    decision = rs.Decision(UTILITY, lambda explanation: [0.25, 0.75])
    edits = kept_edits(opened(decision=decision))
    again = opened(decision=decision)
    again.perform({"do": "restore", "kept": edits})
    assert again.ranking.best.reward == 0.5
    with pytest.raises(rs.InputError, match="Give the workbench its decision again"):
        opened().perform({"do": "restore", "kept": edits})
    with pytest.raises(rs.InputError, match="cannot be read"):
        again.perform({"do": "restore", "kept": json.dumps({"version": 2})})
