"""Saving from a workbench loses nothing, and records all that is on screen."""

import random
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from seats import Person, shown

import rshap_widget as rs
from rshap_widget import col, prediction

DATA = pd.DataFrame({"age": np.arange(90.0), "debt": np.arange(90.0) % 7})
model = lambda x: x["age"] - x["debt"]
EXPLAINER = rs.Explainer(model, DATA)
CANDIDATES = {"high": prediction >= 50, "older": col("age") >= 40}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def visit():
    """Runs the cell again, for one more person."""
    workbenches = []

    def run(name, rows=DATA.iloc[[4]]):
        workbenches.append(rs.Workbench(EXPLAINER, rows, CANDIDATES))
        return Person(workbenches[-1], name)

    yield run
    for workbench in workbenches:
        workbench.close()


def sign(person):
    digest = person.workbench.review.digest
    person.do("sign", author=person.name, digest=digest)
    return digest


def comment(person, text):
    person.do("comment", author=person.name, text=text, on={})


def test_another_person_has_a_file_and_a_discussion_of_their_own(visit):
    ada = visit("Ada")
    comment(ada, "About 4")
    signed = sign(ada)
    assert ada.do("save")["notice"] == "Saved row-4.rshap."
    for person in (ada, visit("Ben")):
        person.do("pick_row", position=2)
        assert person.workbench.review.comments == ()
        with pytest.raises(FileExistsError, match=r"another case \(row 4\)"):
            person.do("save", path="row-4")
        person.do("save")
    assert rs.Review.load("row-4.rshap").digest == signed
    assert rs.Review.load("row-2.rshap").signatures == ()
    ada.do("pick_row", position=4)
    assert ada.workbench.review == rs.Review.load("row-4.rshap")
    assert not ada.sees.file["unsaved"]


def test_a_remark_meant_for_one_person_does_not_land_on_another(visit):
    ada = visit("Ada")
    case = ada.sees.file["case"]
    Person(ada.workbench, "Ben").do("pick_row", position=2)
    with pytest.raises(rs.InputError, match="Other rows have been picked"):
        ada.do("comment", author="Ada", text="About 4", on={}, case=case)


def test_visitors_with_their_own_rows_under_one_label_stay_apart(visit):
    ada, ben = (visit(name, {"age": age, "debt": 0.5}) for name, age in (("Ada", 3), ("Ben", 9)))
    ada.do("save")
    with pytest.raises(FileExistsError) as refusal:
        ben.do("save")
    assert refusal.value.free == Path("row-0-2.rshap")
    with pytest.raises(rs.InputError, match="rows that this workbench does not have"):
        ben.do("open", path="row-0")


def test_a_refused_save_can_open_the_file_and_undo_that(visit):
    ada, ben = visit("Ada"), visit("Ben")
    ada.bound("high", low="60")
    sign(ada)
    ada.do("save")
    ben.bound("high", low="70")
    comment(ben, "Mine")
    with pytest.raises(FileExistsError, match="not saved from this workbench"):
        ben.do("save")
    ben.do("open", path="row-4")
    assert ben.workbench.review.signatures[0].current
    ben.do("undo")
    ben.do("save")
    saved = rs.Review.load("row-4.rshap")
    assert [each.text for each in saved.comments] == ["Mine"]
    assert saved.history[0].signatures[0].current
    assert "prediction ≥ 70 (by Ben)" in ben.sees.file["review"]["lapses"][0]["changes"][0]


def test_save_as_does_not_replace_an_earlier_draft(visit):
    ada = visit("Ada")
    for name, low in (("first", "60"), ("second", "70")):
        ada.bound("high", low=low)
        ada.do("save", path=name)
    with pytest.raises(FileExistsError):
        ada.do("save", path="first")


def test_all_that_is_on_screen_comes_back(visit):
    ada = visit("Ada")
    ada.do("use_cohort")
    steps = [
        ("edit_graph", {"edit": {"do": "place_features", "features": ["age"], "where": "last"}}),
        ("edit_plan", {"edit": {"do": "allow", "features": ["age"]}}),
        ("describe", {"title": "The young", "purpose": "For the committee"}),
        ("look", {"candidate": "older"}),
    ]
    for verb, fields in steps:
        ada.do("save")
        assert not ada.sees.file["unsaved"]
        ada.do(verb, **fields)
        assert ada.sees.file["unsaved"]
    sign(ada)
    ada.do("save")
    reopened = rs.Workbench.open("cohort.rshap", EXPLAINER)
    for part, names in {
        "header": ["cohort", "rows"],
        "editors": ["selected", "graph"],
        "plan": ["features", "results"],
        "file": ["title", "purpose", "unsaved", "review"],
    }.items():
        now, then = getattr(shown(reopened), part), getattr(ada.sees, part)
        assert [now[name] for name in names] == [then[name] for name in names]
    assert reopened.review.plans["cost"].tolist() == ada.workbench.plans.costs.tolist()
    reopened.select("high")
    assert reopened.review.signatures[0].current
    reopened.close()


def test_a_file_brings_its_goal_and_its_words_to_a_bare_explainer():
    words = {"age": rs.Feature("Age", unit="years", protected=True)}
    told = rs.Explainer(model, DATA, features=words, goal=prediction >= 50)
    rs.Review(told(DATA[:1])).sign("Ada").save("a.rshap")
    workbench = rs.Workbench.open("a.rshap", EXPLAINER)
    assert workbench.review.signatures[0].current
    assert "Age" in shown(workbench).status["sentences"][0]
    exec(workbench.to_code(), scope := {"explainer": EXPLAINER})
    assert scope["explanation"].summary() == workbench.explanation.summary()
    workbench.close()


def test_undoing_back_to_a_signed_state_makes_the_signature_current(visit):
    ada = visit("Ada")
    sign(ada)
    ada.do("add_candidate")
    ada.do("remove_candidate", name="older")
    ada.do("describe", title="Other")
    for _ in range(3):
        assert not ada.workbench.review.signatures[0].current
        ada.do("undo")
    assert ada.workbench.review.signatures[0].current
    assert ada.workbench.review.history == ()


def test_verify_checks_the_file_and_names_its_version(visit):
    ada, path = visit("Ada"), Path("row-4.rshap")
    sign(ada)
    ada.bound("high", low="60")
    ada.do("save")
    assert ada.do("verify")["text"].startswith("Version 2 in row-4.rshap, unsigned.\nVerified")
    ada.bound("high", low="70")
    assert "on screen is not that version" in ada.do("verify")["text"]
    path.write_text(path.read_text().replace('"min_rows": 30', '"min_rows": 3', 1))
    with pytest.raises(rs.InputError, match="has been changed since"):
        ada.do("verify")
    path.unlink()
    with pytest.raises(rs.InputError, match="no longer there"):
        ada.do("verify")


def test_new_remarks_in_the_file_show_up(visit):
    ada, path = visit("Ada"), Path("row-4.rshap")
    ada.do("save")
    rs.Review.load(path).comment("Seen.", "Ben").sign("Ben").save(path)
    assert ada.workbench.review == rs.Review.load(path)
    assert not ada.sees.file["unsaved"]
    path.unlink()
    assert ada.workbench.review.signatures[0].current
    assert (ada.sees.file["unsaved"], ada.sees.file["trouble"]) == (
        True,
        "row-4.rshap is no longer there.",
    )


def test_the_notebook_keeps_unsaved_remarks_and_the_way_to_the_file(visit):
    ada = visit("Ada")
    first = sign(ada)
    ada.do("save", path="loan")
    ada.bound("high", low="60")
    comment(ada, "Not saved")
    sign(ada)
    again = visit("Ada")
    again.do("restore", kept=ada.sees.kept["edits"])
    assert again.workbench.review == ada.workbench.review
    assert again.do("save")["notice"] == "Saved loan.rshap."
    assert rs.Review.load("loan.rshap").history[0].digest == first


def test_each_browsers_notebook_keeps_everybodys_work(visit):
    ada = visit("Ada")
    ben = Person(ada.workbench, "Ben")
    ben.do("describe", title="By Ben")
    comment(ada, "Not saved")
    again = visit("Ada")
    again.do("restore", kept=ada.sees.kept["edits"])
    assert (again.workbench.review.title, len(again.workbench.review.comments)) == ("By Ben", 1)


def held_by(path):
    """The signed versions with their signers, and the comments with the rows that they are on."""
    review = rs.Review.load(path)
    versions = (*review.history, review)
    signed = {(v.digest, each.author) for v in versions for each in v.signatures if each.current}
    assert all(each.text.startswith(f"{review.case.rows.labels}") for each in review.comments)
    return signed | {each.id for each in review.comments}


def act_on_the_file(rng, name):
    """As the viewer does, or a script."""
    files = sorted(Path().glob("*.rshap"))
    if files:
        review = rs.Review.load(path := rng.choice(files))
        review.comment(f"{review.case.rows.labels}", name).sign(name).save(path)


def act_on_the_screen(rng, person):
    name = rng.choice(["a", "b", None, None])
    verb = rng.choice(["bound", "row", "undo", "sign", "comment", "save", "save", "open"])
    if verb == "bound":
        person.bound("high", low=rng.choice(["50", "60", "70"]))
    elif verb == "row":
        person.do("pick_row", position=rng.choice([2, 4]))
    elif verb == "undo":
        person.do("undo")
    elif verb == "sign":
        sign(person)
    elif verb == "comment":
        comment(person, f"{person.workbench.review.case.rows.labels}")
    elif verb == "open":
        person.do("open", path=name or "row-4")
    else:
        person.workbench.review.save("mine.json", overwrite=True)
        person.do("save", path=name)
        assert held_by("mine.json") <= held_by(person.sees.file["path"])


@pytest.mark.parametrize("seed", range(6))
def test_no_sequence_of_edits_and_saves_loses_a_signed_version_or_a_comment(visit, seed):
    rng = random.Random(seed)
    people = [visit("Ada"), visit("Ben")]
    held = {}
    for _ in range(80):
        who, luck = rng.randrange(2), rng.random()
        if luck < 0.05:
            people[who] = visit(people[who].name)
        elif luck < 0.2:
            act_on_the_file(rng, people[who].name)
        else:
            with suppress(FileExistsError, FileNotFoundError):
                act_on_the_screen(rng, people[who])
        for path in Path().glob("*.rshap"):
            now = held_by(path)
            assert held.get(path, set()) <= now
            held[path] = now
    assert sum(map(len, held.values())) > 8
