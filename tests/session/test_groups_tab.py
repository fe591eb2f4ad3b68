"""The Groups tab, without a browser."""

import threading

import numpy as np
import pandas as pd
import pytest
from seats import Person

import rshap_widget as rs

RNG = np.random.default_rng(0)
SEX = RNG.integers(2, size=300)
DATA = pd.DataFrame({"income": RNG.integers(0, 40, 300) + 15 * SEX, "sex": SEX})
FEATURES = {"sex": rs.Feature("Sex", values={0: "female", 1: "male"}, protected=True)}
RATES = (DATA["income"] >= 30).groupby(DATA["sex"]).mean()
GOAL = rs.prediction >= 30


def explainer_of(goal=GOAL, model=lambda X: X["income"]):
    return rs.Explainer(model, DATA, goal=goal, features=FEATURES)


@pytest.fixture
def opened():
    workbenches = []

    def open_(explainer):
        workbenches.append(rs.Workbench(explainer, DATA[:1]))
        return workbenches[-1], Person(workbenches[-1], "Ada")

    yield open_
    for each in workbenches:
        each.close()


def test_groups_are_over_all_of_the_data_and_follow_edits_and_undo(opened):
    workbench, ada = opened(explainer_of())
    assert workbench.disparities is None
    assert ada.sees.groups["protected"] == [{"name": "sex", "label": "Sex"}]
    with pytest.raises(rs.InputError, match="different values"):
        ada.do("set_groups", add="income")
    ada.do("set_groups", add="sex")
    results = ada.sees.groups["results"]
    assert [lane["text"] for lane in results["ratios"]["lanes"]] == [
        f"{RATES[0] / RATES[1]:.2f}",
        "1.00",
    ]
    assert results["chosen"]["proxies"]["lanes"][0]["key"] == "income"
    ada.do("set_groups", versus="female")
    assert "better off" in ada.sees.groups["results"]["verdict"]
    assert ada.do("undo")["place"] == "groups"
    assert workbench.disparities.versus == "male"
    ada.do("undo")
    assert ada.sees.groups["results"] is None


@pytest.mark.parametrize("goal", [GOAL, None])
def test_the_script_the_kept_edits_and_the_file_have_the_groups(opened, tmp_path, goal):
    explainer = explainer_of(goal)
    workbench, ada = opened(explainer)
    ada.do("set_groups", add="sex", versus="male", with_changes=True)
    if goal is None:
        assert "Type one above" in ada.sees.groups["problem"]
        ada.do("edit_plan", edit={"do": "set_plan_options", "goal": "prediction >= 30"})
    ada.do("edit_plan", edit={"do": "allow", "features": ["income"]})
    frame = workbench.disparities.to_frame()
    assert frame["rate"].tolist() == RATES.tolist()
    assert frame["no_plan"].tolist() == [0, 0]
    exec(workbench.to_code(), scope := {"explainer": explainer})
    pd.testing.assert_frame_equal(scope["disparities"].to_frame(), frame)

    again, bo = opened(explainer)
    bo.do("restore", kept=ada.sees.kept["edits"])
    pd.testing.assert_frame_equal(again.disparities.to_frame(), frame)

    review = workbench.review.comment("Low.", "Bo", on="female").sign("Bo")
    review.save(tmp_path / "a.rshap")
    assert review.verify(explainer).ok
    assert "Over all of the data: The group “female” is worse off" in review.to_html()
    reopened = rs.Workbench.open(tmp_path / "a.rshap", explainer)
    assert reopened.review.signatures[0].current
    pd.testing.assert_frame_equal(reopened.review.disparities.to_frame(), frame)
    reopened.perform({"do": "set_groups", "with_changes": False})
    assert not reopened.review.signatures[0].current
    reopened.undo()
    assert reopened.review.signatures[0].current
    reopened.close()


def test_old_groups_are_dimmed_and_cannot_be_signed_while_new_ones_are_worked_out(opened):
    gate = threading.Event()
    gate.set()

    def slow(X):
        gate.wait(30)
        return X["income"]

    workbench, ada = opened(explainer_of(model=slow))
    ada.do("set_groups", add="sex")
    snapshots = ada.sees
    gate.clear()
    ada.do("set_groups", versus="female")
    workbench._parts.screen.active.wait()
    assert snapshots.groups["is_stale"]
    assert "worse off" in snapshots.groups["results"]["verdict"]
    with pytest.raises(rs.InputError, match="still being worked out"):
        ada.do("sign", author="Ada", digest=snapshots.file["review"]["digest"])
    gate.set()
    assert not ada.sees.groups["is_stale"]


def test_a_table_s_own_file_is_not_saved_over(opened, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rs.Review(explainer_of().disparities("sex")).save("a.rshap")
    _, ada = opened(explainer_of())
    with pytest.raises(FileExistsError, match="a disparity table"):
        ada.do("save", path="a")
