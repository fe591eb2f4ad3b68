import secrets

import pytest
from playwright.sync_api import expect

import lab
import rshap_widget as rs
from lab import CREDIT, Notebook, button, enter, field


def comment(scope, author, text):
    field(scope, "Your name").fill(author)
    field(scope, "Comment").fill(text)
    button(scope, "Add comment").click()


@pytest.mark.parametrize("collaborative", [False, True])
def test_two_people_on_one_notebook(browser, tmp_path, collaborative):
    with lab.Server(tmp_path, browser, collaborative=collaborative) as server:
        notebook = server.run(CREDIT)
        first = notebook.bench()
        if not collaborative:  # A shared notebook reaches the second person unsaved.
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
            expect(bench.locator("article").last).to_contain_text(f"From {author}")
        for bench in (first, second):
            expect(bench.locator("article strong")).to_have_text(["A", "B"])
        expect(field(first, "Your name")).to_have_value("A")
        button(second, "Sign").click()
        expect(first.locator(".rs-signature")).to_contain_text("current")
        button(first, "Save").click()
        expect(button(second, "Saved")).to_be_visible()
        assert rs.Review.load(server.root / "row-64.rshap").signatures[0].current
        enter(first, "Title", "A loan")
        expect(second.locator(".rs-signature")).to_contain_text("lapsed")
        button(first, "Undo").click()
        expect(second.locator(".rs-signature")).to_contain_text("current")


def test_saving_keeps_each_case_and_shows_what_changed(server):
    (folder := server.root / secrets.token_hex(3)).mkdir()
    notebook = server.run(f"import os\nos.chdir({str(folder)!r})", CREDIT)
    bench = notebook.bench()
    button(bench, "Review").click()
    enter(bench, "Title", "A declined loan")
    comment(bench, "Ada", "Why these?")
    expect(bench.locator("article")).to_have_count(1)
    button(notebook.bench(), "Sign").click()
    expect(bench.locator(".rs-signature")).to_contain_text("current")
    field(bench, "File name").fill("loan")
    button(bench, "Save").click()
    expect(button(bench, "Saved")).to_be_visible()
    path = folder / "loan.rshap"
    rs.Review.load(path).comment("From the viewer", "Ben").save(path)
    expect(bench.locator("article")).to_have_count(2)

    button(bench, "Compare with").click()
    enter(bench, "minimum of prediction", "0.8")
    button(bench, "See what changed").click()
    expect(bench.locator(".rs-lapse")).to_contain_text("prediction ≥ 0.8 (by Ada)")
    button(notebook.bench(), "Sign").click()
    expect(bench.locator(".rs-signature")).to_have_count(1)
    expect(bench.locator(".rs-lapse")).to_have_count(0)
    button(bench, "Save").click()
    expect(button(bench, "Saved")).to_be_visible()
    button(bench, "Verify").click()
    expect(bench).to_contain_text("Version 2 in loan.rshap, signed by Ada.")
    saved = rs.Review.load(path)

    bench = notebook.run_all().bench()
    notebook.python("wb.perform({'do': 'pick_row', 'position': 2})")
    button(bench, "Review").click()
    expect(field(bench, "File name")).to_have_value("row-2.rshap")
    field(bench, "File name").fill("loan")
    button(bench, "Save").click()
    expect(bench.get_by_role("alert")).to_contain_text("holds another case (row 64)")
    button(bench, "Open loan.rshap").click()
    expect(field(bench, "Title")).to_have_value("A declined loan")
    expect(bench.locator(".rs-signature")).to_contain_text("current")
    expect(button(bench, "Saved")).to_be_visible()
    assert rs.Review.load(path) == saved
