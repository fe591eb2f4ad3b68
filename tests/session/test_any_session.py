"""Whatever two people do, the screen, the script and the saved file agree."""

import random

import numpy as np
import pandas as pd
import pytest
from any_command import SAMPLERS, Hand, every_verb, verbs_of
from seats import Person

import rshap_widget as rs
from rshap_widget.wording import number

NAMES = ['it\'s "odd"\n', "<b>年</b>", "plain"]
RNG = np.random.default_rng(0)
MIXED = pd.DataFrame(
    {
        NAMES[0]: RNG.integers(0, 40, 90),
        NAMES[1]: RNG.choice(["a", "b'", None], 90),
        NAMES[2]: np.where(RNG.random(90) < 0.1, np.nan, RNG.normal(size=90)),
    },
    index=RNG.permutation(90) + 100,
)
# Some samplers take only numbers.
NUMBERS = MIXED.assign(**{NAMES[1]: RNG.integers(0, 2, 90), NAMES[2]: RNG.normal(size=90)})
RECOURSE = rs.Decision(
    pd.DataFrame({"yes": [2, 1], "no": [-1, 0]}, index=["act", "wait"]),
    rs.Recourse(rs.prediction >= 1, {"act": rs.Change("plain"), "wait": []}),
)
SESSIONS = 4 * len(SAMPLERS)
STEPS = 40


def model(x):
    return x[NAMES[0]] / 10 * x[NAMES[1]].isin(["a", 1]) + x[NAMES[2]].fillna(0)


def explainer_for(session, seed):
    data = NUMBERS if session % 2 else MIXED
    context = {"when": pd.date_range("2020", periods=90)}
    goal = rs.prediction >= 1 if session % 4 == 2 else None
    return rs.Explainer(model, data, context=context, goal=goal, random_state=seed)


def check_screen(sees, explanation):
    assert not sees.status["busy"]
    assert not sees.status["error"]
    assert sees.header["function"] == explanation.settings.value_function.kind
    if sees.attribution["tab"] == "waterfall" and len(explanation) == 1:
        figures = {row["key"]: row["cells"][1] for row in sees.attribution["rows"] if row["key"]}
        for name, value in zip(explanation.feature_names, explanation.values[0], strict=True):
            assert float(figures[name].replace(",", "")) == pytest.approx(value, 6e-3, 1e-12)
        assert number(explanation.base_values[0]) in sees.status["sentences"][0]


def check_script(workbench, explainer):
    exec(workbench.to_code(), scope := {"explainer": explainer})
    np.testing.assert_array_equal(scope["explanation"].values, workbench.explanation.values)
    if "ranking" in scope:
        pd.testing.assert_frame_equal(scope["ranking"].to_frame(), workbench.ranking.to_frame())
    else:
        assert set(scope["explanations"]) == {entry.name for entry in workbench.ranking}
    if scope.get("plans") is not None:
        pd.testing.assert_frame_equal(scope["plans"].to_frame(), workbench.plans.to_frame())
    if scope.get("disparities") is not None:
        assert repr(scope["disparities"]) == repr(workbench.disparities)


def check_file(workbench, other_seed, path):
    workbench.review.sign("A").save(path)
    stored = rs.Review.load(path)
    assert stored.verify(other_seed).ok
    reopened = rs.Workbench.open(path, other_seed)
    assert reopened.review.digest == workbench.review.digest
    assert reopened.review.signatures[-1].current
    if stored.plans is not None:
        assert stored.plans["cost"].tolist() == reopened.plans.costs.tolist()
    reopened.select(workbench.selected)
    np.testing.assert_array_equal(reopened.explanation.values, workbench.explanation.values)
    check_script(reopened, other_seed)
    reopened.close()


def keep_it_quick(person):
    """Every row under a sampler, or an audit that refits one, would take minutes."""
    session = person.workbench._parts.session
    if len(session.rows.explained_or_first(session.state)) > 10:
        edit = {"do": "write_condition", "text": "when < '2020-01-11'"}
        person.do("edit_subspace", target="cohort", edit=edit)
    question = session.state.question
    kinds = {question.settings_for(each).value_function.kind for each in question.contenders()}
    if isinstance(question.basis, rs.Audit) and kinds != {"marginal"}:
        person.do("edit_decision", edit={"do": "choose_decision", "kind": "none"})


def run_session(session, folder, done):
    """Adds to ``done`` the verbs that took effect, and the samplers that were checked."""
    rng = random.Random(session)
    explainer = explainer_for(session, seed=session)
    workbench = rs.Workbench(
        explainer, *([] if session % 3 else [explainer.data[4:5], None, RECOURSE])
    )
    first = workbench.explanation
    people = [Person(workbench, "Ada"), Person(workbench, "Ben")][: 1 + session % 3 // 2]
    if session % 2:
        people[0].do("set_value_function", kind="conditional", samplers=[SAMPLERS[session // 4]])
    for step in range(STEPS + 1):
        person = rng.choice(people)
        command = Hand(rng, person.sees, NAMES).any(done)
        try:
            person.do(command["do"], **{key: command[key] for key in command.keys() - {"do"}})
        except (rs.InputError, FileNotFoundError):
            pass
        else:
            done |= verbs_of(command)
        keep_it_quick(person)
        if step % 10:
            continue
        person.do("look")
        try:
            explanation, _ = workbench.explanation, workbench.review
        except rs.InputError:
            continue
        done |= set(getattr(explanation.settings.value_function, "samplers", ()))
        check_screen(person.sees, explanation)
        check_script(workbench, explainer)
        check_file(workbench, explainer_for(session, seed=99), folder / f"{step}.rshap")
    if len(people) == 1:
        for _ in range(3 * STEPS + 4):
            workbench.undo()
        workbench.select(workbench.ranking.inquiry.candidates[0].name)
        np.testing.assert_array_equal(workbench.explanation.values, first.values)
    workbench.close()


def test_the_screen_the_script_and_the_file_agree(tmp_path, monkeypatch):
    done = set()
    for session in range(SESSIONS):
        (folder := tmp_path / str(session)).mkdir()
        monkeypatch.chdir(folder)
        run_session(session, folder, done)
    assert {*every_verb(), *SAMPLERS} - done == set()
