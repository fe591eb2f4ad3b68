"""The letter's preview and downloads, in a real JupyterLab."""

import zipfile

from playwright.sync_api import expect

from lab import button, field

CREDIT = """
import rshap_widget as rs
study = rs.studies.credit()
explainer = study.explainer(outcomes=("approved", "<b>declined</b>"))
workbench = rs.Workbench(explainer, study.data[63:66])
workbench
"""


def downloaded(notebook, bench, name):
    with notebook.page.expect_download() as download:
        button(bench, name).click()
    return download.value


def test_a_letter_follows_the_plan_tab_and_is_downloaded(server):
    notebook = server.run(CREDIT)
    bench = notebook.bench()
    button(bench, "Letter").click()
    drawer = bench.locator(".rs-letter")
    page = drawer.frame_locator("iframe").locator("body")
    button(drawer, "Next letter").click()
    expect(drawer).to_contain_text("Row 64 (2 of 3)")
    expect(drawer.locator("iframe")).to_have_attribute("sandbox", "")
    expect(page).to_contain_text("Outcome: <b>declined</b>")
    expect(page).not_to_contain_text("What would change")
    expect(drawer).to_contain_text("Protected, and given as a reason: Age and Sex.")

    button(bench, "Plan").click()
    field(bench, "Loan length may change").check()
    expect(page).to_contain_text("Loan length: 19 months instead of 24 months")
    for name, suffix, part in (("Download text", "txt", "text"), ("Download HTML", "html", "html")):
        file = downloaded(notebook, drawer, name)
        assert file.suggested_filename == f"letter-64.{suffix}"
        expected = notebook.python(f"explainer.notices(study.rows, 'duration')[0].{part}")
        assert file.path().read_text("utf-8") == expected

    button(drawer, "Next letter").click()
    expect(drawer).to_contain_text("Row 65 meets the goal, so it gets no letter.")
    expect(button(drawer, "Download text")).to_have_count(0)
    archive = zipfile.ZipFile(downloaded(notebook, drawer, "Download all, with the record").path())
    assert [name for name in archive.namelist() if not name.endswith(".html")] == [
        "letter-63.txt",
        "letter-64.txt",
        "record.csv",
    ]
    expect(drawer).to_contain_text("2 letters")
