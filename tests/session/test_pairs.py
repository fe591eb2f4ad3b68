"""A bar of the waterfall opens into its pairs."""

import threading

import numpy as np
import pandas as pd
import pytest
from oracles import normal_table
from seats import Person

import rshap_widget as rs
from rshap_widget import limits
from rshap_widget.shapley.engine import Engine

DATA = pd.DataFrame({"rate": [3, 1, 2], "debt": [6, 2, 1], "age": [30, 50, 40]})


@pytest.fixture
def workbench():
    explainer = rs.Explainer(lambda x: x["rate"] * x["debt"] + x["age"], DATA)
    workbench = rs.Workbench(explainer, DATA[:1], {"oldest": rs.col("age") >= 50})
    yield workbench
    workbench.close()


def parts(chart):
    lines = [row["cells"] for row in chart["rows"] if row["cells"][0].startswith("↳")]
    return {name.removeprefix("↳ "): float(value) for name, value, *_ in lines}


def test_only_the_person_who_opens_a_bar_sees_its_pairs(workbench):
    ada, ben = Person(workbench, "Ada"), Person(workbench, "Ben")
    ada.do("look", pairs="rate")
    assert parts(ada.sees.attribution) == {"rate alone": 4, "rate with debt": 4}
    assert parts(ben.sees.attribution) == {}
    ada.do("look", pairs="age")
    assert parts(ada.sees.attribution) == {"age alone": -20}
    assert ada.sees.attribution["pairs"]["message"] == "No pair adds to the value of age."
    ada.do("look", pairs="no such feature")
    assert parts(ada.sees.attribution) == {}
    assert ada.sees.attribution["pairs"]["feature"] == ""


def test_an_edit_does_not_wait_for_pairs_and_never_gets_the_old_ones(workbench, monkeypatch):
    started, may_finish, compute = threading.Event(), threading.Event(), Engine.interactions

    def slowly(*arguments):
        found = compute(*arguments)
        started.set()
        may_finish.wait(30)
        return found

    monkeypatch.setattr(Engine, "interactions", slowly)
    ada = Person(workbench, "Ada")
    snapshots = ada.sees
    ada.do("look", pairs="rate")
    assert started.wait(30)
    ada.do("pick_row", position=2)
    workbench._parts.session.settled()
    assert parts(snapshots.attribution) == {}
    assert snapshots.attribution["pairs"]["message"] == "Working out the pairs…"
    may_finish.set()
    assert parts(ada.sees.attribution) == {"rate alone": 2, "rate with debt": -0.5}


def test_a_sentence_says_why_there_are_no_pairs(workbench, monkeypatch):
    ada = Person(workbench, "Ada")
    monkeypatch.setattr(limits, "WORKBENCH_PAIRS", limits.WORKBENCH_PAIRS._replace(most=8))
    ada.do("look", pairs="rate", candidate="classical")
    assert ada.sees.attribution["pairs"]["failed"]
    assert ada.sees.attribution["pairs"]["message"].endswith("Choose fewer rows.")
    ada.do("set_value_function", kind="conditional", samplers=["empirical"])
    chart = ada.sees.attribution
    sentence = "Only marginal values split into pairs, and these are conditional."
    assert chart["pairs"]["message"] == sentence
    assert chart["rows"]
    assert parts(chart) == {}


def test_sampled_parts_add_up_to_the_mean_bar_of_a_folded_feature():
    data = normal_table(200, 16)
    explainer = rs.Explainer(lambda x: np.tanh(x.sum(axis=1) / 3), data)
    workbench = rs.Workbench(explainer, data[:2])
    ada = Person(workbench, "Ada")
    ada.do("set_settings", budget="20000")
    means = workbench.explanation.to_frame().mean()
    least = means.abs().idxmin()
    ada.do("look", attribution="waterfall", pairs=least)
    chart = ada.sees.attribution
    assert least in chart["drawn"]
    assert list(parts(chart))[-1] == f"{least} with 11 others"
    assert sum(parts(chart).values()) == pytest.approx(means[least], abs=1e-5)
    assert "rough" in chart["pairs"]["message"]
    workbench.close()
