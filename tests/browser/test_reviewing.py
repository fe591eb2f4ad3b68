import pytest
from playwright.sync_api import expect

import lab
import rshap_widget as rs
from lab import Notebook, button, field

CREDIT = (
    "import rshap_widget as rs\nstudy = rs.studies.credit()\n"
    "wb = rs.Workbench(rs.Explainer(study.model, study.data), study.rows, study.candidates, "
    "study.decision)\nwb"
)


def comment(scope, author, text):
    field(scope, "Your name").fill(author)
    field(scope, "Comment").fill(text)
    button(scope, "Add comment").click()


@pytest.mark.parametrize("collaborative", [False, True])
def test_two_people_on_one_notebook(browser, tmp_path, collaborative):
    with lab.Server(tmp_path, browser, collaborative=collaborative) as server:
        notebook = server.run(CREDIT)
        first = notebook.bench()
        notebook.command("docmanager:save")
        second = Notebook(server.lab(notebook.name), notebook.name).bench()
        field(first, "minimum of prediction").fill("0.75")
        field(second, "maximum of prediction").fill("0.8")
        for bench, side in ((first, "minimum"), (second, "maximum")):
            field(bench, f"{side} of prediction").dispatch_event("keydown", {"key": "Enter"})
        expect(field(first, "maximum of prediction")).to_have_value("0.8")
        expect(field(second, "minimum of prediction")).to_have_value("0.75")
        for bench, author in ((first, "A"), (second, "B")):
            bench.get_by_role("button", name="Review").click()
            comment(bench, author, f"From {author}")
        for bench in (first, second):
            expect(bench.locator("article strong")).to_have_text(["A", "B"])
        expect(field(first, "Your name")).to_have_value("A")
        button(second, "Sign").click()
        expect(first.locator(".rs-signature")).to_contain_text("current")
        button(first, "Save").click()
        expect(button(second, "Saved")).to_be_visible()
        assert rs.Review.load(server.root / "row-64.rshap").signatures[0].current
        button(first, "Undo").click()
        expect(second.locator(".rs-signature")).to_contain_text("lapsed")
