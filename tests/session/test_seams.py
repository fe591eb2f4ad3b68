"""Where one edit, look or answer crosses another."""

import queue
import threading

import numpy as np
import pandas as pd
import pytest
from seats import Person, seat

import rshap_widget as rs
from rshap_widget import col, prediction
from rshap_widget.models.model import Model
from rshap_widget.session.plan_answers import PlanAnswers

AGES = np.arange(90.0)
DATA = pd.DataFrame({"age": AGES, "debt": AGES % 7, "wait": pd.to_timedelta(AGES % 30, unit="D")})
UTILITY = pd.DataFrame({"yes": [1, 0], "no": [0, 0]}, index=["act", "rest"])
RECOURSE = rs.Decision(
    UTILITY, rs.Recourse(prediction >= 45, {"act": rs.Change("age"), "rest": []})
)


@pytest.fixture
def workbench():
    explainer = rs.Explainer(
        lambda x: x["age"] - x["debt"], DATA, goal=prediction >= 45, features={"age": "Years lived"}
    )
    workbench = rs.Workbench(explainer, DATA[40:41], {"older": col("age") >= 40}, RECOURSE)
    yield workbench
    workbench.close()


@pytest.fixture
def ada(workbench):
    ada = Person(workbench, "Ada")
    workbench.wait()
    return ada


def edit_plan(person, do, **fields):
    return person.do("edit_plan", edit={"do": do, **fields})


def test_values_and_plans_share_one_check_of_the_model(workbench, ada, monkeypatch):
    ada.do("pick_row", position=41)
    workbench.wait()
    checks = []
    monkeypatch.setattr(Model, "require_unchanged", lambda _: checks.append("checked"))
    monkeypatch.setattr(workbench._parts.announcer, "_review", lambda _: None)
    ada.do("pick_row", position=40)
    workbench.wait()
    assert len(checks) == 1


def test_an_edit_of_the_plans_keeps_the_ranking(workbench, ada):
    ranking = workbench.ranking
    edit_plan(ada, "set_plan_options", goal="prediction >= 60")
    assert workbench.ranking is ranking
    assert ada.sees.plan["goal"]["text"] == "prediction >= 60"
    assert not ada.sees.status["busy"]


def test_plans_that_are_under_way_do_not_outlast_an_edit(workbench, ada, monkeypatch):
    started, may_go_on, work_out = threading.Event(), threading.Event(), PlanAnswers.work_out

    def slowly(*arguments):
        started.set()
        may_go_on.wait(30)
        return work_out(*arguments)

    monkeypatch.setattr(PlanAnswers, "work_out", slowly)
    session = workbench._parts.session
    session.followers.plans.request()
    assert started.wait(30)
    ada.do("add_candidate")
    may_go_on.set()
    assert session.settled_plans().state is session.state


def test_a_plan_is_chosen_though_an_answer_comes_first(workbench, ada, monkeypatch):
    edit_plan(ada, "allow", features=["age", "debt"])
    edit_plan(ada, "set_plan_options", goal="prediction >= 38")
    _, second, *_ = ada.sees.plan["results"]["lines"]
    own = seat(workbench)
    with monkeypatch.context() as held:
        held.setattr(own, "question_changed", own.show_answer)
        ada.do("look", plan=second["key"])
    own.question_changed()
    assert ada.sees.plan["chosen"] == second["key"]


@pytest.mark.parametrize("command", ["letter", "zip_letters"])
def test_an_edit_does_not_wait_for_letters(workbench, monkeypatch, command):
    may_write, replies, notices = threading.Event(), queue.Queue(), rs.Explainer.notices

    def slowly(*arguments):
        may_write.wait(10)
        return notices(*arguments)

    shell = workbench._parts.screen.shell
    monkeypatch.setattr(rs.Explainer, "notices", slowly)
    monkeypatch.setattr(shell, "send", replies.put)
    for name in (command, "add_candidate"):
        shell._received(None, {"id": name, "command": {"do": name}}, [])
    may_write.set()
    heard = [replies.get(timeout=30) for _ in range(2)]
    assert [(each["id"], each["error"]) for each in heard] == [("add_candidate", ""), (command, "")]


def test_a_suggestion_can_be_added_again_once_its_candidate_is_renamed(workbench, ada):
    ada.do("set_settings", min_rows="5")
    name = next(each.name for each in ada.do("suggest")["suggestions"].found if each.adoptable)
    ada.do("adopt", name=name)
    ada.do("rename_candidate", name=name, new="mine")
    ada.do("adopt", name=name)
    assert [each.name for each in workbench.ranking.inquiry.candidates] == ["older", "mine", name]


def test_a_new_candidate_does_not_take_over_the_drafts_of_a_renamed_one(ada):
    ada.do("add_candidate")
    first = ada.sees.editors["selected_key"]
    ada.do("rename_candidate", name="candidate", new="mine")
    assert ada.sees.editors["selected_key"] == first
    ada.do("add_candidate")
    assert ada.sees.editors["selected"] == "candidate"
    assert ada.sees.editors["selected_key"] != first


def test_an_action_is_logged_under_its_features_labels(ada):
    edit = {"do": "set_change", "action": "act", "feature": "age", "how": "up"}
    ada.do("edit_decision", edit=edit)
    said = "Action 'act': now raise Years lived (was change Years lived)."
    assert said in ada.sees.editors["edits"][0]["words"]


@pytest.mark.parametrize("typed", ["3 days", "1 day 06:00:00"])
def test_a_duration_shows_as_it_was_typed(ada, typed):
    edit = {"do": "add_condition", "column": "wait"}
    ada.do("edit_subspace", target="candidate", name="older", edit=edit)
    ada.bound("older", "0:wait", low=typed)
    edit_plan(ada, "limit_change", feature="wait", high=typed)
    _, card = ada.sees.editors["subspace"]["cards"]
    *_, line = ada.sees.plan["features"]
    assert (card["low"], line["change"]["high"]) == (typed, typed)
