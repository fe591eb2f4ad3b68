"""A disparity table, saved, contested, signed and computed again."""

import json
from pathlib import Path

import jsonschema
import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import rshap_widget as rs
from rshap_widget.cli import app
from rshap_widget.session import commands as do
from rshap_widget.ui.document import document_view, with_remark

SCHEMA = json.loads((Path(__file__).parents[2] / "docs/review.schema.json").read_text())
RNG = np.random.default_rng(0)
SEX = RNG.integers(2, size=400)
DATA = pd.DataFrame(
    {"income": (RNG.normal(3, 1, 400) + SEX).round(5), "sex": SEX},
    index=[f"person-{i}" for i in range(400)],
)
CONTEXT = pd.DataFrame({"area": RNG.choice(["north", "<b>south</b>"], 400)}, index=DATA.index)


def explainer_of(data=DATA, slope=1.0, **options):
    return rs.Explainer(
        lambda X: slope * X["income"],
        data,
        context=CONTEXT,
        goal=rs.prediction >= 3.5,
        outcomes=("approved", "declined"),
        features={"sex": rs.Feature("Sex", values={0: "female", 1: "male"})},
        **options,
    )


def signed(by="sex", **options):
    found = explainer_of().disparities(by, **options)
    return rs.Review(found, title="Lending", purpose="Yearly check").sign("Ada")


def test_a_file_gives_the_table_back_and_holds_no_row(tmp_path):
    found = explainer_of().disparities(["sex", "area"], DATA[:300], changes="income")
    review = rs.Review(found, title="Lending").comment("Why?", "Bo", on=(0, "north")).sign("Ada")
    loaded = rs.Review.load(review.save(tmp_path / "a.rshap") and tmp_path / "a.rshap")
    assert loaded == review
    assert loaded.signatures[0].current
    assert str(loaded.comments[0].on) == "the group female, north"
    pd.testing.assert_frame_equal(loaded.disparities.to_frame(), found.to_frame())
    assert found.summary() in repr(loaded)
    text = (tmp_path / "a.rshap").read_text()
    jsonschema.validate(json.loads(text), SCHEMA)
    assert "person-" not in text
    # The size of the largest prediction sets what counts as rounding.
    assert [each for each in DATA["income"] if f"{each}," in text] == [DATA["income"].max()]
    assert loaded.plans is None
    with pytest.raises(rs.InputError, match="explains no rows"):
        _ = loaded.ranking
    with pytest.raises(rs.InputError, match="explains no rows"):
        rs.Workbench.open(tmp_path / "a.rshap", explainer_of())


def test_verifying_tells_the_data_from_the_model_from_the_figures(tmp_path):
    review = signed(changes="income")
    assert review.verify(explainer_of(random_state=7)).ok
    assert review.verify(explainer_of(slope=1.1)).model
    assert review.verify(explainer_of(DATA.assign(sex=1 - SEX))).data == ("it differs in 'sex'.",)
    for field, value, words in [
        ("rate", 0.9, "rate is"),
        ("ratio_high", 1.2, "ratio_high is"),
        ("split", [0, 0], "the part of income in the gap is"),
        ("behind", None, "the group that is most clearly ahead of it is 'male', and was absent."),
        ("n", 7, "n is"),
    ]:
        file = json.loads(review.to_json())
        file["case"]["disparities"]["lines"][0][field] = value
        (tmp_path / "edited.rshap").write_text(json.dumps(file))
        edited = rs.Review.load(tmp_path / "edited.rshap")
        assert not edited.signatures[0].current
        assert edited.verify(explainer_of()).values[0].startswith(f"in the group 'female', {words}")


@pytest.mark.parametrize("weights", [None, 1 + np.arange(400) % 3])
def test_given_rows_must_be_passed_again(tmp_path, weights):
    explainer = explainer_of(weights=weights)
    review = rs.Review(explainer.disparities("area", DATA[:200]))
    assert review.verify(explainer).ok
    review.save(tmp_path / "a.rshap")
    loaded = rs.Review.load(tmp_path / "a.rshap")
    assert "Pass rows=" in loaded.verify(explainer).unchecked[0]
    assert loaded.verify(explainer, rows=DATA[:200]).ok
    assert "not those" in loaded.verify(explainer, rows=DATA[200:]).data[0]
    assert rs.Review(explainer.disparities("area", DATA)) == rs.Review(
        explainer.disparities("area")
    )


def test_a_revision_lapses_the_signature_and_says_what_changed():
    first = signed().comment("Too low.", "Bo", on="female")
    second = first.revise(explainer_of().disparities("sex", versus=0), author="Cy")
    assert (second.version, second.title) == (2, "Lending")
    assert not second.signatures[0].current
    assert second.history[0].signatures[0].current
    assert second.comments[0].was.startswith("rate ")
    difference = first.diff(second)
    assert difference.choices == ("Groups are compared with: the best off  ⟶  0",)
    assert difference.effects[0].endswith("⟶ The group “male” is better off than “female”.")
    assert "Version 1 was changed by Cy after Ada had signed it." in second.to_html()
    assert not first.diff(signed())
    of_rows = rs.Review(explainer_of()(DATA[:1]))
    assert first.diff(of_rows)
    assert of_rows.diff(first)
    with pytest.raises(rs.InputError, match="Explained rows are another"):
        first.revise(explainer_of()(DATA[:1]))
    with pytest.raises(rs.InputError, match="A disparity table is another"):
        of_rows.revise(first.disparities)
    with pytest.raises(rs.InputError, match="Did you mean 'female'"):
        first.comment("Why?", "Bo", on="femal")


def test_the_signed_question_is_applied_to_other_rows_with_its_own_goal():
    newcomers = DATA[:150].assign(income=DATA["income"][:150] - 0.2).reset_index(drop=True)
    bare = rs.Explainer(lambda X: X["income"], DATA, context=CONTEXT)
    table = signed().apply(bare, newcomers)
    rates = (newcomers["income"] >= 3.5).groupby(newcomers["sex"]).mean()
    assert table["rate"].to_dict() == {"female": rates[0], "male": rates[1]}
    assert set(table["signed_by"]) == {"Ada"}
    with pytest.raises(rs.InputError, match="Nobody has signed"):
        rs.Review(signed().disparities).apply(bare, newcomers)


def test_the_viewer_and_the_command_line_need_no_model(tmp_path):
    review = signed(["sex", "area"], changes="income").save(tmp_path / "a.rshap")
    content = review.to_json().encode()
    view = document_view(content, "a.rshap", None)
    assert "is worse off than" in view.report or "are worse off than" in view.report
    assert "<b>" not in view.report
    remark = do.AddComment(do="comment", author="Bo", text="Hm", on=view.review.anchors[1].anchor)
    commented = document_view(with_remark(content, "a.rshap", remark).encode(), "a.rshap", None)
    assert commented.review.comments[0].about == view.review.anchors[1].label
    assert commented.review.signatures[0].current

    signed("area").save(tmp_path / "b.rshap")
    assert CliRunner().invoke(app, ["report", str(tmp_path / "a.rshap")]).exit_code == 0
    assert (tmp_path / "a.html").read_text() == view.report
    printed = (
        CliRunner().invoke(app, ["diff", *(str(tmp_path / f"{n}.rshap") for n in "ab")]).stdout
    )
    assert "Groups by: sex and area  ⟶  area" in printed


@pytest.mark.parametrize("damage", [{"versus": 9}, {"features": ["one"]}, {"lines": []}])
def test_a_damaged_table_is_refused(tmp_path, damage):
    file = json.loads(signed().to_json())
    file["case"]["disparities"] |= damage
    (tmp_path / "a.rshap").write_text(json.dumps(file))
    with pytest.raises(rs.InputError, match="damaged"):
        rs.Review.load(tmp_path / "a.rshap")
