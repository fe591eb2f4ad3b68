"""Signatures are over what was stored, and files of format 1 open whole."""

import json
import shutil
import subprocess
import sys

import pytest
import review_cases
from review_cases import FORMAT_1, QUESTIONS

import rshap_widget as rs
from rshap_widget import col

OLD_FILES = [FORMAT_1.with_name("format-1.rshap"), *(FORMAT_1 / f"{n}.rshap" for n in QUESTIONS)]
# What release 0.1.0 took for a key that was left out, by the key of the part that holds it.
DEFAULTS = {
    "rows": {"context": {}},
    "inquiry": {"candidates": [], "decision": None, "min_rows": 30, "search": None},
    "settings": {
        "value_function": {"kind": "marginal"},
        "order": None,
        "tolerance": 0.01,
        "budget": None,
        "intervals": False,
    },
    "candidates": {"value_function": None, "held_out_reward": None},
    "reference": {"conditions": [], "held": [], "nearest": None, "shuffle": False, "bounds": {}},
    "within": {"kind": "subspace", "conditions": [], "held": [], "nearest": None},
    "conditions": {"width": 0},
    "value_function": {"sampler": "auto"},
    "graph": {"confounded": [False, False]},
    "credence": {"versus": None},
    "act": {"direction": None, "at_most": None, "to": None},
    "near": {"actions": None, "outcomes": None},
    "appraisal": {"credences": [], "expected": [], "audit": None, "barred": "", "action": None},
    "smallest_change": {"moves": [], "prediction": None},
}


def without_defaults(node, key=None):
    if isinstance(node, list):
        return [without_defaults(child, key) for child in node]
    if not isinstance(node, dict):
        return node
    defaults = DEFAULTS.get(key, {})
    return {
        name: without_defaults(child, name)
        for name, child in node.items()
        if name not in defaults or child != defaults[name]
    }


def signers(review):
    return [(each.author, each.current) for each in review.signatures]


@pytest.fixture(params=OLD_FILES, ids=lambda file: file.stem)
def old_file(request, tmp_path):
    return shutil.copy(request.param, tmp_path / "old.rshap")


def test_a_file_of_format_1_opens_whole_and_is_saved_as_it_was(old_file):
    review = rs.Review.load(old_file)
    assert signers(review) == [("B", True)]
    assert review.to_json() == old_file.read_text(encoding="utf-8")
    assert review.comments[0].text in review.to_html()


def test_format_1_may_be_laid_out_afresh_and_leave_out_its_defaults(old_file):
    original = json.loads(old_file.read_bytes())
    short = without_defaults(original)
    del short["version"]
    assert short["case"] != original["case"]
    old_file.write_text(json.dumps(short, sort_keys=True))
    review = rs.Review.load(old_file)
    assert signers(review) == [("B", True)]
    assert json.loads(review.to_json()) == original


@pytest.mark.parametrize("name", QUESTIONS)
def test_format_1_comes_through_remarks_and_a_workbench_unchanged(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = shutil.copy(FORMAT_1 / f"{name}.rshap", tmp_path / "old.rshap")
    original = json.loads(path.read_bytes())
    rs.Review.load(path).comment("Agreed.", "C").sign("C").save(path)
    workbench = rs.Workbench.open(path, review_cases.explainer())
    assert "Saved" in workbench.perform({"do": "save", "path": "old"})["notice"]
    workbench.close()
    review = rs.Review.load(path)
    assert signers(review) == [("B", True), ("C", True)]
    assert [each.text for each in review.comments] == ["Why these rows?", "Agreed."]
    assert json.loads(path.read_bytes())["case"] == original["case"]


def test_a_workbench_lets_nobody_sign_figures_that_it_does_not_show():
    workbench = rs.Workbench.open(FORMAT_1 / "causal.rshap", review_cases.explainer())
    stored = workbench.review.ranking[workbench.selected].explanation
    assert abs(stored.values - workbench.explanation.values).max() > 0.01
    with pytest.raises(rs.InputError, match="earlier release's figures"):
        workbench.perform({"do": "sign", "author": "C", "digest": workbench.review.digest})
    workbench.close()


ADD_FIELDS = """
import sys
import pydantic

class Later(type(pydantic.BaseModel)):
    def __new__(cls, name, bases, namespace, **options):
        if name in ("Change", "Setup", "Appraisal"):
            namespace = namespace | {"added": 7}
            added = {"__annotations__": {"added": int}, "added": namespace.pop("added")}
            bases = (super().__new__(cls, "Added", bases, added | {"__module__": __name__}),)
        return super().__new__(cls, name, bases, namespace, **options)

class BaseModel(pydantic.BaseModel, metaclass=Later):
    pass

pydantic.BaseModel = BaseModel
import rshap_widget as rs

assert rs.Change("a").added == 7
for path in sys.argv[1:]:
    review = rs.Review.load(path).comment("Later.", "C").save(path)
    assert review.case.setup.added == review.ranking.best.appraisal.added == 7
    assert rs.Review.load(path).signatures[0].current, path
"""


def test_a_new_field_with_a_default_lapses_nothing(tmp_path):
    old, new = shutil.copy(FORMAT_1 / "advice.rshap", tmp_path), tmp_path / "new.rshap"
    rs.Review(review_cases.advice(review_cases.explainer())).sign("B").save(new)
    subprocess.run([sys.executable, "-c", ADD_FIELDS, old, new], check=True)
    assert signers(rs.Review.load(old)) == signers(rs.Review.load(new)) == [("B", True)]


def test_a_signature_covers_the_last_digit_of_a_long_whole_number(tmp_path):
    path, bound = tmp_path / "a.rshap", 2**60
    result = review_cases.explainer()(review_cases.ROW, col("age") < bound)
    text = rs.Review(result).sign("B").to_json()
    path.write_text(text.replace(str(bound), str(bound + 1)), encoding="utf-8")
    assert signers(rs.Review.load(path)) == [("B", False)]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"results"', '"other"', "'results' is missing"),
        ('"version": 1', '"version": "one"', "no version"),
        ('"dropped": []', '"dropped": [5]', "damaged"),
        ('"matched": []', '"matched": ["nobody"]', "does not fit"),
        ('"version": 1', '"version": 2', "damaged"),
    ],
)
def test_a_damaged_file_of_format_1_is_refused(tmp_path, old, new, cause):
    text = (FORMAT_1 / "advice.rshap").read_text(encoding="utf-8")
    (tmp_path / "a.rshap").write_text(text.replace(old, new), encoding="utf-8")
    with pytest.raises(rs.InputError, match=cause):
        rs.Review.load(tmp_path / "a.rshap")
