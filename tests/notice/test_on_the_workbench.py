"""The workbench's letter is the explainer's."""

import base64
import io
import zipfile
from contextlib import closing

import pandas as pd
import pytest
from seats import Person

import rshap_widget as rs

STUDY = rs.studies.credit()


def test_a_cohort_has_its_letters_one_by_one_and_as_a_zip(tmp_path):
    explainer, rows = STUDY.explainer(), STUDY.data[62:66]
    with closing(rs.Workbench(explainer, rows)) as workbench:
        person = Person(workbench, "Ada")
        person.do("edit_plan", edit={"do": "allow", "features": ["duration"], "allowed": True})
        person.do("edit_plan", edit={"do": "set_plan_options", "max_changes": "1"})
        views = [person.do("letter", row=row)["letter"] for row in (0, 1, 2, 99)]
        packed = base64.b64decode(person.do("zip_letters")["text"])
    notices = explainer.notices(rows, "duration")
    assert [(view.text, view.html) for view in views] == [
        (each.text, each.html) for each in notices
    ]
    assert views[-1].why_none == "Row 65 meets the goal, so it gets no letter."
    assert views[2].flags == ("Protected, and given as a reason: Age and Sex.",)
    assert "not its limit on the number of changes" in views[2].remarks[1]
    archive = zipfile.ZipFile(io.BytesIO(packed))
    saved = {path.name: path.read_bytes() for path in notices.save(tmp_path).iterdir()}
    zipped = {name: archive.read(name) for name in archive.namelist()}
    # A workbench has its rows' predictions from the whole table, which may differ by rounding.
    records = [pd.read_csv(io.BytesIO(files.pop("record.csv"))) for files in (zipped, saved)]
    pd.testing.assert_frame_equal(*records, rtol=1e-9)
    assert zipped == saved


def test_with_no_goal_it_says_why_there_is_none():
    with closing(rs.Workbench(rs.Explainer(STUDY.model, STUDY.data))) as workbench:
        person = Person(workbench, "Ada")
        view = person.do("letter")["letter"]
        assert view.is_refused
        assert "without a goal to judge that by. In the notebook, make the" in view.why_none
        with pytest.raises(rs.InputError, match="no goal"):
            person.do("zip_letters")
