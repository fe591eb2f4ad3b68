import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jsonschema
import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import rshap_widget as rs
from rshap_widget import col, prediction
from rshap_widget.cli import app

ROOT = Path(__file__).parents[2]
STEPS = np.arange(120)
DATA = pd.DataFrame(
    {
        "age": 20 + STEPS * 7 % 50,
        "debt": STEPS * 13 % 31 / 4,
        "city": np.resize(["Oslo", "Ålesund", "Bodø"], 120),
    }
)
ORDER = rs.CausalGraph.from_order([["age", "city"], ["debt"]])


def model(x):
    return x["age"] / 10 - x["debt"] * (1 + (x["city"] == "Oslo"))


def ranked(cutoff=0, worth=2, explainer=None, **more):
    utility = pd.DataFrame({"yes": [worth, 3], "no": [-1, 0]}, index=["repay", "wait"])
    decision = rs.Decision(
        utility,
        rs.Recourse(prediction >= 0, {"repay": rs.Change("debt", "down", cost=0.01), "wait": []}),
    )
    candidates = {
        "good": prediction >= cutoff,
        "none": col("age") > 99,
        "along": (col("age").within(15), rs.Causal(ORDER, "empirical")),
        **more,
    }
    return (explainer or rs.Explainer(model, DATA)).rank(DATA[9:10], candidates, decision)


@pytest.fixture(scope="module")
def signed():
    return rs.Review(ranked()).comment("Why zero?", author="A", on="good").sign(author="B")


@pytest.fixture
def path(signed, tmp_path):
    signed.save(tmp_path / "loan.rshap")
    return tmp_path / "loan.rshap"


def test_the_committed_file_of_format_1_opens_whole():
    file = Path(__file__).with_name("format-1.rshap")
    review = rs.Review.load(file)
    assert json.loads(review.to_json()) == json.loads(file.read_bytes())
    assert [(s.author, s.current) for s in review.signatures] == [("B", True)]
    assert (review.comments[0].text, review.ranking.best.name, review.ranking.best.action) == (
        "Why zero?",
        "good",
        "repay",
    )
    assert "Why zero?" in review.to_html()


def test_a_file_follows_the_schema_and_saves_again_the_same(path, signed):
    jsonschema.validate(
        json.loads(path.read_bytes()), json.loads((ROOT / "docs/review.schema.json").read_bytes())
    )
    original = path.read_bytes()
    for content in (
        original,
        b"\xef\xbb\xbf" + original.replace(b"\n", b"\r\n"),
        original.decode().encode("utf-16"),
    ):
        path.write_bytes(content)
        assert rs.Review.load(path).save(path) == signed
        assert path.read_bytes() == original
    path.write_text(json.dumps(json.loads(original), sort_keys=True))
    assert rs.Review.load(path).signatures[0].current
    assert rs.Review.load(path).verify(rs.Explainer(model, DATA)).ok
    assert os.listdir(path.parent) == [path.name]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: "", "cut short"),
        (lambda text: "a,b\n1,2", "not a review"),
        (lambda text: '{"cells": []}', "not a review"),
        (lambda text: "[" * 100_000, "not a review"),
        (lambda text: text.replace('"version": 2', '"version": 3'), "newer"),
        (lambda text: text.replace('"min_rows": 30', '"min_rows": "few"'), "min_rows"),
        (lambda text: text.replace('"converged": [', '"converged": [true,'), "does not fit"),
        (lambda text: text.replace('\n  "case"', '\n<<<<<<< HEAD\n  "case"'), "git conflict"),
        (lambda text: text + " " * 64_000_000, "Too many bytes"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_cause(path, spoil, cause):
    path.write_text(spoil(path.read_text(encoding="utf-8")), encoding="utf-8")
    with pytest.raises(ValueError, match=f"Cannot open loan.rshap.*{cause}"):
        rs.Review.load(path)


def leaves(node, trail=()):
    if isinstance(node, dict | list):
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield from leaves(child, (*trail, key))
    else:
        yield trail, node


def test_any_edit_of_a_choice_or_result_lapses_the_signature(path):
    original, opened = path.read_bytes(), 0
    for trail, value in leaves(json.loads(original)):
        stored = node = json.loads(original)
        for key in trail[:-1]:
            node = node[key]
        node[trail[-1]] = (
            (not value)
            if isinstance(value, bool)
            else value + "x"
            if isinstance(value, str)
            else (value or 0) + 1
        )
        path.write_text(json.dumps(stored))
        try:
            review = rs.Review.load(path)
        except rs.InputError:
            continue
        opened += 1
        assert review.signatures[0].current == (trail[0] == "comments"), trail
        assert repr(review)
    assert opened > 150


def test_comments_attach_to_each_part_and_can_be_resolved(signed):
    review = signed
    for on in [None, ("good", prediction >= 0), ("along", "age"), ("age", "debt"), ("repay", "no")]:
        review = review.comment("?", "C", on)
    assert [c.on.kind for c in review.comments] == [
        "candidate",
        "whole",
        "condition",
        "condition",
        "arrow",
        "utility",
    ]
    assert [c.resolved for c in review.resolve(0, "B").comments][:2] == [True, False]
    assert review.signatures[0].current
    assert len(signed.comments) == 1
    with pytest.raises(ValueError, match="Did you mean 'good'"):
        review.comment("?", "C", "god")


def test_saving_never_overwrites_somebody_elses_work(path):
    def add(author):
        try:
            return opened.comment("Mine", author).save(path)
        except FileExistsError:
            return None

    opened = rs.Review.load(path)
    with ThreadPoolExecutor(4) as pool:
        (winner,) = filter(None, pool.map(add, "CDEF"))
    assert rs.Review.load(path) == winner
    with pytest.raises(FileExistsError, match=r"loan\.rshap has changed"):
        rs.Review(ranked(cutoff=1)).save(path)
    opened.comment("Late", "G").merge(rs.Review.load(path)).save(path)
    assert [c.text for c in rs.Review.load(path).comments] in (
        ["Why zero?", "Mine", "Late"],
        ["Why zero?", "Late", "Mine"],
    )


def test_verify_says_what_differs(path):
    review = rs.Review.load(path)
    assert review.verify(rs.Explainer(lambda x: model(x) * (1 + 1e-7), DATA, random_state=5)).ok
    other_data = review.verify(
        rs.Explainer(model, DATA.assign(debt=DATA["debt"].where(STEPS != 50, 0.1)))
    )
    assert (other_data.ok, other_data.data, other_data.model) == (
        False,
        ("it differs in 'debt'.",),
        (),
    )
    other_model = review.verify(rs.Explainer(lambda x: model(x) + 0.01 * (x["age"] == 27), DATA))
    assert (bool(other_model.model), other_model.data) == (True, ())
    stored = json.loads(path.read_bytes())
    stored["case"]["results"][0]["values"][0][1] += 0.01
    path.write_text(json.dumps(stored))
    edited = rs.Review.load(path).verify(rs.Explainer(model, DATA))
    assert (edited.data, edited.model, len(edited.values)) == ((), (), 1)
    assert "debt is" in edited.values[0]


def test_masks_tables_and_functions_are_recorded_without_their_content(tmp_path):
    explainer, file = rs.Explainer(model, DATA), tmp_path / "a.rshap"
    given = {"mask": DATA["age"] > 40, "table": DATA[:50].assign(debt=0.123456)}
    decision = rs.Decision(
        pd.DataFrame([[1, 0]]), lambda e: [share := 1 / (1 + e.n_reference[0]), 1 - share]
    )
    review = rs.Review(explainer.rank(DATA[:1], given, decision)).save(file)
    assert "0.123456" not in file.read_text(encoding="utf-8")
    assert review.verify(explainer).ok
    partly = rs.Review.load(file).verify(explainer)
    assert (partly.ok, partly.values, len(partly.unchecked)) == (False, (), 2)
    assert rs.Review.load(file).verify(explainer, references=given).ok


def test_a_search_and_an_audit_on_context_verify(tmp_path):
    explainer = rs.Explainer(
        model, DATA, context={"sex": np.resize(list("fm"), 120), "secret": STEPS}
    )
    audit = rs.Decision(pd.DataFrame([[5, -1], [0, 0]]), rs.Audit("sex", "f", materiality=0.1))
    for name, result in {
        "a": explainer.rank(DATA, {}, audit),
        "b": explainer.suggest(DATA[9:10], ranked().inquiry.decision),
    }.items():
        rs.Review(result).save(tmp_path / name)
        loaded = rs.Review.load(tmp_path / name)
        assert loaded.verify(explainer).ok
        assert "secret" not in loaded.case.rows.context
        assert repr(loaded.ranking) == repr(result)


def test_diff_and_the_command_line(path, signed):
    other = rs.Review(ranked(cutoff=-4, worth=0.1)).save(path.with_name("b.rshap"))
    assert not signed.diff(signed.comment("?", "C"))
    text = CliRunner().invoke(app, ["diff", str(path), str(path.with_name("b.rshap"))]).output
    assert text.strip() == str(signed.diff(other))
    for expected in [
        "prediction ≥ 0  ⟶  prediction ≥ -4",
        "'yes': 2  ⟶  0.1",
        "'good': best action 'repay' ⟶ 'wait'",
        "value of debt",
    ]:
        assert expected in text
    assert CliRunner().invoke(app, ["report", str(path)]).exit_code == 0
    assert path.with_suffix(".html").read_text(encoding="utf-8") == signed.to_html()
    path.with_suffix(".html").write_text("mine")
    assert CliRunner().invoke(app, ["report", str(path)]).exit_code == 2
    assert path.with_suffix(".html").read_text() == "mine"


def test_markup_in_every_text_field_stays_text():
    bad = "<script>\"'</title>{{7*7}}$x^$"
    data = pd.DataFrame(
        {bad: [bad, "b"] * 30, "n": range(60)}, index=[f"{bad}{i}" for i in range(60)]
    )
    explainer = rs.Explainer(lambda x: x["n"] + (x[bad] == bad), data)
    decision = rs.Decision(
        pd.DataFrame({bad: [1], "b": [0]}, index=[bad]),
        rs.Recourse(prediction > 9, {bad: rs.Change(bad)}),
    )
    ranking = explainer.rank(data[:1], {bad: col(bad) == bad, f"{bad}2": col("n") < 0}, decision)
    page = rs.Review(ranking).comment(bad, bad, bad).resolve(0, bad).sign(bad).to_html()
    assert "<script" not in page + ranking._repr_html_() + ranking.best._repr_html_()
    assert page.count("&lt;script&gt;") > 15
    assert not re.search(r'(src|href)="(?!data:)', page)
