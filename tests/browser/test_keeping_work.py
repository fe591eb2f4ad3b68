"""No save, restart, key or second click loses work, and nothing outdated stays on show."""

import base64
import re

import nbformat
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from lab import CREDIT, Notebook, Server, button, drag, enter, field


def cell_texts(notebook):
    return notebook.page.evaluate(
        "[...jupyterapp.shell.currentWidget.content.model.cells].map((c) => "
        "c.sharedModel.getSource())"
    )


def test_a_saved_notebook_shows_the_last_answer_and_offers_the_edits_back(browser, tmp_path):
    with Server(tmp_path / "before", browser) as server:
        notebook = server.run(CREDIT)
        notebook.bench()
        # After a reload, only the browser can still reach the cell's outputs.
        notebook.command("docmanager:save")
        notebook.page.reload()
        notebook = Notebook(notebook.page, notebook.name)
        bench = notebook.bench()
        enter(bench, "minimum of prediction", "0.8")
        expect(bench.locator(".rs-count")).not_to_have_text("614 of 1,000 rows")
        count = bench.locator(".rs-count strong").inner_text()
        sentence = notebook.bench().locator(".rs-answer").inner_text()
        expect(notebook.page.locator(".rs-still")).to_be_hidden()
        notebook.page.keyboard.press("ControlOrMeta+s")
        file = server.root / notebook.name
        for _ in range(100):
            if f"({count} rows)" in file.read_text():
                break
            notebook.page.wait_for_timeout(100)
        assert server.errors == []

    exported, _ = HTMLExporter().from_filename(str(file))
    assert f"({count} rows)" in exported
    assert "data:image/png;base64" in exported

    with Server(tmp_path / "after", browser) as server:
        (server.root / file.name).write_text(file.read_text())
        notebook = Notebook(server.lab(file.name), file.name)
        page = notebook.page
        expect(page.locator(".rs-still")).to_contain_text(sentence)
        expect(page.locator(".rs-still img")).to_be_visible()
        assert "Error displaying" not in page.locator(".jp-Notebook").inner_text()

        # The offer outlasts a run in which it was neither taken nor dismissed.
        notebook.run_all().bench()
        bench = notebook.run_all().bench()
        expect(bench.locator(".rs-count")).to_have_text("614 of 1,000 rows")
        button(bench, "Bring them back").click()
        expect(bench.locator(".rs-count strong")).to_have_text(count)
        expect(button(bench, "Bring them back")).to_have_count(0)

        bench = notebook.run_all().bench()
        button(bench, "Dismiss").click()
        bench = notebook.run_all().bench()
        expect(bench.locator(".rs-kept")).to_be_empty()
        assert server.errors == []


def test_a_notebook_run_without_a_browser_holds_the_last_answer():
    cells = [CREDIT, "wb.select('peers')"]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(notebook, kernel_name="python3").execute()
    still = notebook.cells[0].outputs[-1].data
    assert "Against 'peers' (121 rows)" in still["text/plain"]
    assert base64.b64decode(still["image/png"]).startswith(b"\x89PNG")
    exported, _ = HTMLExporter().from_notebook_node(notebook)
    assert '<img alt="Chart: Row 64' in exported


def test_keys_stay_in_the_workbench(server):
    notebook = server.run(CREDIT)
    bench, keys = notebook.bench(), notebook.page.keyboard
    count = bench.locator(".rs-count strong")
    notebook.page.locator(".jp-Cell .cm-content").first.click()
    keys.press("ControlOrMeta+End")
    keys.type("  # mine")
    texts = cell_texts(notebook)

    bins = bench.locator(".rs-brushable").first
    drag(bins, bins, 0.1, 0.5)
    expect(count).not_to_have_text("614")
    keys.press("ControlOrMeta+z")
    expect(count).to_have_text("614")
    expect(bench.locator(".rs-header")).to_contain_text("Undone. Candidate 'approved': now pred")

    button(bench, "+ Expression").click()
    keys.type("job >= 2 and amount < 5000")
    keys.press("Enter")
    expected = notebook.python(
        "len(explainer.select(rs.Subspace(rs.prediction >= 0.74))"
        ".query('job >= 2 and amount < 5000'))"
    )
    expect(count).to_have_text(str(expected))
    keys.type("abdd00")
    keys.press("ControlOrMeta+z")
    expect(count).to_have_text("614")

    button(bench, "+ Expression").click()
    keys.type("job >")
    keys.press("Escape")
    expect(field(bench, "New expression")).to_have_count(0)

    bench.locator(".rs-card .rs-icon[aria-label^=Remove]").first.click()
    expect(count).to_have_text("1,000")
    keys.press("ControlOrMeta+z")
    expect(count).to_have_text("614")

    enter(bench, "minimum of prediction", "0.8")
    expect(count).not_to_have_text("614")
    keys.press("ControlOrMeta+z")
    expect(field(bench, "minimum of prediction")).to_have_value("0.74")

    button(bench, "Causal order").click()
    drag(button(bench.locator(".rs-tray"), "age"), bench.locator("[data-drop=last]"))
    expect(bench.locator(".rs-node")).to_have_count(1)
    button(bench, "Method").click()
    keys.press("ControlOrMeta+z")
    expect(bench.locator(".rs-node")).to_have_count(0)
    expect(button(bench, "Causal order")).to_have_attribute("aria-pressed", "true")
    assert cell_texts(notebook) == texts


def test_a_drag_that_is_undone_at_once_stays_undone(server):
    notebook = server.run(CREDIT)
    bench, page = notebook.bench(), notebook.page
    before = notebook.python("wb.to_code()")
    # On a busy machine timers are late, and keys are not.
    page.evaluate(
        """() => {
            const punctual = window.setTimeout;
            window.setTimeout = (call, ms, ...rest) => punctual(call, ms && ms + 1000, ...rest);
        }"""
    )
    bins = bench.locator(".rs-brushable").first
    drag(bins, bins, 0.1, 0.5)
    page.keyboard.press("ControlOrMeta+z")
    expect(bench.locator(".rs-header")).to_contain_text("Undone.")
    page.evaluate("new Promise((resolve) => setTimeout(resolve, 100))")  # After the drag's timers.
    assert notebook.python("wb.to_code()") == before
    expect(bench.locator(".rs-count strong")).to_have_text("614")
    page.keyboard.press("ControlOrMeta+Shift+z")
    # Redo brings back all of the drag, which ended in the middle of the histogram.
    expect(bench.locator(".rs-span").first).to_have_attribute(
        "style", re.compile(r"right: (50|49)")
    )


def test_a_second_click_and_a_quick_one_do_what_was_meant(server):
    notebook = server.run(CREDIT)
    bench = notebook.bench()
    names = "[each.name for each in wb.ranking.inquiry.candidates]"
    field(bench, "Name of the candidate").fill("a much longer name than before")
    bench.locator(".rs-chip", has_text="peers").click(delay=150)
    expect(field(bench, "Name of the candidate")).to_have_value("peers")
    field(bench, "Name of the candidate").fill("like her")
    button(bench, "Copy").click()
    expect(field(bench, "Name of the candidate")).to_have_value("like her 2")
    assert notebook.python(names) == ["a much longer name than before", "like her", "like her 2"]
    button(bench, "Delete").dblclick(delay=80)
    expect(field(bench, "Name of the candidate")).not_to_have_value("like her 2")
    assert notebook.python(names) == ["a much longer name than before", "like her"]

    before = notebook.python("repr(wb.ranking.inquiry.decision)")
    button(bench, "Decision").click()
    for kind in ("Audit", "Preference", "Recourse"):
        button(bench, kind).click()
        expect(button(bench, kind)).to_have_attribute("aria-pressed", "true")
    assert notebook.python("repr(wb.ranking.inquiry.decision)") == before


def test_code_suggestions_and_messages_follow_the_question(server):
    notebook = server.run(CREDIT)
    bench = notebook.bench()
    button(bench, "Code").click()
    button(bench.locator(".rs-drawer"), "Copy").click()
    expect(bench.get_by_text("Copied.")).to_be_visible()
    field(bench, "minimum of prediction").fill("0.77")
    button(bench.locator(".rs-drawer"), "Copy").click()
    expect(field(bench, "Script")).to_have_value(notebook.python("wb.to_code()"))
    assert "0.77" in notebook.page.evaluate("navigator.clipboard.readText()")
    enter(bench, "minimum of prediction", "0.74")
    expect(bench.get_by_text("Copied.")).to_have_count(0)

    enter(bench, "minimum of prediction", "abc")
    expect(bench.get_by_role("alert")).to_be_visible()
    notebook.python("wb.perform({'do': 'set_settings', 'min_rows': '20'})")
    expect(field(bench, "Script")).to_have_value(notebook.python("wb.to_code()"))
    expect(bench.get_by_role("alert")).to_be_visible()
    field(bench, "minimum of prediction").press("Escape")
    expect(bench.get_by_role("alert")).to_have_count(0)

    button(bench, "Suggest").click()
    button(bench, "Search for rules").click()
    add = bench.get_by_text("Add", exact=True)
    add.first.click()
    expect(bench.locator(".rs-status")).to_contain_text("was found by search")
    notebook.python("wb.perform({'do': 'pick_row', 'position': 1})")
    expect(add).to_have_count(0)
    expect(notebook.bench().locator(".rs-status")).not_to_contain_text("was found by search")

    notebook.python(
        "wb.perform(dict(do='set_value_function', candidate=wb.selected, kind='conditional'))"
    )
    expect(button(bench, "Conditional")).to_have_attribute("aria-pressed", "true")


def test_two_people_share_the_question_and_nothing_else(browser, tmp_path):
    with Server(tmp_path, browser, collaborative=True) as server:
        first = server.run(CREDIT)
        ada = first.bench()
        second = Notebook(server.lab(first.name), first.name)
        ben = second.bench()
        for bench, name in ((ada, "Ada"), (ben, "Ben")):
            button(bench, "Review").click()
            field(bench, "Your name").fill(name)
            button(bench, "Compare with").click()

        field(ada, "minimum of prediction").fill("0.7")
        ben.locator(".rs-chip", has_text="peers").click()
        expect(ben.locator(".rs-attribution .rs-chart")).to_contain_text("mean of 121 rows")
        enter(ben, "Name of the candidate", "like her")
        expect(ada.locator(".rs-header")).to_contain_text("Ben made the last edit")
        expect(ada.locator(".rs-attribution .rs-chart")).to_contain_text("mean of 614 rows")
        expect(button(ada, "Undo")).to_be_disabled()
        first.page.keyboard.type("7")
        first.page.keyboard.press("Enter")
        expect(ben.locator(".rs-header")).to_contain_text("now prediction ≥ 0.77 (was")
        button(ben, "Undo").click()
        expect(ada.locator(".rs-chip", has_text="peers")).to_be_visible()
        expect(field(ada, "minimum of prediction")).to_have_value("0.77")

        first.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        for bench in (ada, ben):
            expect(bench.get_by_role("alert")).to_contain_text("The kernel has stopped")
        expect(first.page.locator(".rs-still")).to_have_count(1)


def test_a_kernel_that_dies_or_is_shut_down_is_announced(server):
    notebook = server.run(CREDIT)
    bench = notebook.bench()
    notebook.python("__import__('threading').Timer(0.2, __import__('os')._exit, [1]).start()")
    expect(bench.get_by_role("alert")).to_contain_text("The kernel has stopped")

    bench = server.run(CREDIT).bench()
    for kernel in server.api("kernels"):
        server.api(f"kernels/{kernel['id']}", "DELETE")
    expect(bench.get_by_role("alert")).to_contain_text("The kernel has stopped")
