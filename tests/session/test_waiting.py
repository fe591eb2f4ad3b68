"""What the screen shows while slow work goes on."""

import re
import threading

import numpy as np
import pandas as pd
import pytest
from oracles import normal_table
from seats import Person

import rshap_widget as rs
from rshap_widget import progress
from rshap_widget.explainer import Explainer
from rshap_widget.session.answers import Answers
from rshap_widget.shapley.engine import Engine

WIDE = normal_table(400, 16)
FIRST = WIDE.columns[0]


def curved(rows):
    return np.tanh(rows.sum(axis=1) / 3)


@pytest.fixture
def open_workbench():
    opened = []

    def make(*arguments):
        opened.append(rs.Workbench(*arguments))
        return opened[-1]

    yield make
    for workbench in opened:
        workbench.close()


def wait_for_progress(snapshots, pattern):
    """Returns whether the line came to match."""
    matched = threading.Event()

    def look(_=None):
        if re.fullmatch(pattern, snapshots.progress):
            matched.set()

    snapshots.observe(look, "progress")
    look()
    return matched.wait(30)


@pytest.mark.parametrize(
    ("name", "slow", "command"),
    [
        ("Values", (Engine, "refine"), {"do": "pick_row", "position": 2}),
        ("Pairs", (Engine, "interactions"), {"do": "look", "pairs": "debt"}),
        ("Groups", (Explainer, "compare_groups"), {"do": "set_groups", "add": "sex"}),
    ],
)
def test_slow_work_says_how_far_it_has_come(open_workbench, monkeypatch, name, slow, command):
    data = pd.DataFrame({"debt": range(40), "sex": [0, 1] * 20})
    explainer = rs.Explainer(lambda x: x["debt"] + x["sex"], data, goal=rs.prediction >= 20)
    workbench = open_workbench(explainer, data[:1], {})
    snapshots = Person(workbench, "Ada").sees
    workbench.wait()
    may_finish, compute = threading.Event(), getattr(*slow)

    def slowly(*arguments):
        progress.report(0.25)
        may_finish.wait(30)
        return compute(*arguments)

    monkeypatch.setattr(*slow, slowly)
    workbench.perform(command)
    assert wait_for_progress(snapshots, rf"{name}: 25%, \d+ s")
    may_finish.set()
    assert wait_for_progress(snapshots, "")


def answers_of(workbench, first):
    session = workbench._parts.session
    explained = session.explained(session.state)
    answers = Answers(session.explainer, session.given)
    return answers.work_out(session.state, explained, [first], [])


def test_a_cohort_shows_its_first_rows_before_all_have_values(open_workbench):
    weights = np.arange(WIDE.shape[1])
    workbench = open_workbench(rs.Explainer(lambda x: x @ weights, WIDE), WIDE, {})
    glimpse, *_, last = answers_of(workbench, "classical")
    expected = ((WIDE - WIDE.mean()) * weights).to_numpy()
    rough = glimpse.explanations["classical"]
    assert 1 < len(rough) < len(WIDE)
    assert not rough.is_final
    assert not glimpse.final
    np.testing.assert_allclose(rough.values, expected[: len(rough)], atol=0.2 * expected.max())
    assert last.final
    assert len(last.explanations["classical"]) == len(WIDE)


def test_the_candidate_on_screen_is_finished_first(open_workbench):
    explainer = rs.Explainer(curved, WIDE)
    reference = rs.col(FIRST) > 0
    workbench = open_workbench(explainer, WIDE[:1], {"high": reference})
    whole = progress.Meter()
    with progress.running(whole):
        answers = answers_of(workbench, "high")
        answer = next(each for each in answers if each.explanations["high"].is_final)
        assert not answer.explanations["classical"].is_final
        assert 0.5 <= whole.share < 1
        list(answers)
        assert whole.share == pytest.approx(1)
    expected = explainer(WIDE[:1], reference).values
    np.testing.assert_array_equal(answer.explanations["high"].values, expected)


def test_sampled_pairs_show_a_draft_and_end_at_those_of_the_call(open_workbench):
    explainer = rs.Explainer(curved, WIDE)
    ada = Person(open_workbench(explainer, WIDE[:1], {}), "Ada")
    remarks = []
    ada.sees.observe(lambda change: remarks.append(change.new["pairs"]["message"]), "attribution")
    ada.do("look", pairs=FIRST)
    rows = {row["cells"][0]: row["cells"][1] for row in ada.sees.attribution["rows"]}
    assert any("first, rough estimate" in remark for remark in remarks[:-1])
    assert remarks[-1].startswith("Each “with”")
    alone = explainer.interactions(WIDE[:1]).values[0, 0, 0]
    assert float(rows[f"↳ {FIRST} alone"]) == pytest.approx(alone, rel=1e-4)
