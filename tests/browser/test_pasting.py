"""Real clipboard text, pasted into the Decision tab and into the table alone."""

import pytest
from clipboards import FORMATS, clipboard
from playwright.sync_api import expect

from lab import button, enter, field, paste

AUDIT = """import pandas as pd, rshap_widget as rs
data = pd.DataFrame({"sex": [0, 1] * 50, "age": range(100)})
features = {"sex": rs.Feature("Sex of applicant", values={0: "female", 1: "male"})}
explainer = rs.Explainer(lambda x: x["age"] + 3 * x["sex"], data, features=features)
stakes = pd.DataFrame({"biased": [5, 0], "fair": [-1, 0]}, index=["sue", "wait"])
decision = rs.Decision(stakes, rs.Audit("sex", 1, materiality=2))
candidates = {"old": rs.col("age") >= 50, "young": rs.col("age") < 50}
wb = rs.Workbench(explainer, data[:40], candidates, decision)
wb"""
UTILITY = "wb.ranking.inquiry.decision.utility"


def reading(scope, label):
    return scope.locator(".rs-reading", has_text=label)


def decision_tab(server):
    notebook = server.run(AUDIT)
    bench = notebook.bench()
    button(bench, "Decision").click()
    return notebook, bench


def test_spreadsheet_formats_in_the_table_alone(server):
    notebook = server.run("import rshap_widget as rs\ntable = rs.UtilityTable()\ntable")
    page = notebook.page
    corner = field(page, "Utility of act if success")
    styles = ["US currency", "US accounting", "German currency", "German accounting"]
    styles += ["French currency", "Swiss currency", "Indian currency"]
    for count, style in enumerate(styles, 1):
        values = [[1000 * count, -300], [0, 45]]
        paste(corner, clipboard([[FORMATS[style].write(v, 0) for v in row] for row in values]))
        expect(corner).to_have_value(f"{count}000")
        assert notebook.python("table.value.to_numpy()") == values

    corner.fill("99")
    paste(corner, "1.200\r\n")
    expect(reading(page, "1.200 is 1200")).to_be_visible()
    assert notebook.python("table.value.iloc[0, 0]") == 7000
    page.keyboard.press("Escape")
    expect(corner).to_be_focused()
    expect(corner).to_have_value("7000")
    paste(corner, "1.200\r\n")
    reading(page, "1.200 is 1200").dblclick()
    expect(corner).to_have_value("1200")

    corner.fill("99")
    paste(corner, "8\t9")
    expect(corner).to_have_value("8")
    corner.press("Enter")
    expect(field(page, "Utility of do nothing if success")).to_be_focused()
    assert notebook.python("table.value.iloc[0].tolist()") == [8, 9]
    assert server.errors == []


def test_the_outcome_that_counts_is_plain_asked_for_and_changed(server):
    notebook, bench = decision_tab(server)
    expect(field(bench, "Audited column").locator("option:checked")).to_have_text(
        "Sex of applicant"
    )
    expect(field(bench, "Group")).to_have_value("male")
    paste(field(bench, "Utility of sue if biased"), "Action\tfair\tbiased\r\nsue\t-2\t6\r\n")
    expect(field(bench, "Utility of sue if biased")).to_have_value("6")
    expect(button(bench, "biased")).to_have_attribute("aria-pressed", "true")

    paste(field(bench, "Name of action 1"), "Action\t0\t1\r\nsue\t-3\t7\r\nwait\t0\t0\r\n")
    reading(bench, "is a header").click()
    expect(reading(bench, "means that")).to_have_count(2)
    assert notebook.python(f"list({UTILITY})") == ["biased", "fair"]
    reading(bench, "'1' means that the gap is material").click()
    expect(field(bench, "Utility of sue if 1")).to_have_value("7")
    assert notebook.python("wb.ranking.best.action") == "sue"
    button(bench, "0").click()
    expect(button(bench, "0")).to_have_attribute("aria-pressed", "true")
    assert notebook.python("wb.ranking.best.action") == "wait"

    many = [[f"appeal {n}", f"{n}.5", "-1"] for n in range(12)]
    paste(field(bench, "Utility of sue if 1"), clipboard(many))
    reading(bench, "Add the new actions").click()
    expect(bench.get_by_label("Utilities").locator("tbody tr")).to_have_count(14)
    expect(bench.locator(".rs-best input").first).to_have_value("appeal 11")
    assert server.errors == []


def test_probabilities_are_pasted_and_a_blank_candidate_says_so(server):
    notebook, bench = decision_tab(server)
    button(bench, "Stated").click()
    blank = bench.get_by_text("blank, so it cannot win")
    expect(blank).to_have_count(3)
    first = bench.get_by_label("Probabilities").locator("input").first
    paste(first, "\tfair\tbiased\r\nold\t90 %\t10 %\r\nyoung\t75 %\t25 %\r\n")
    expect(first).to_have_value("0.1")
    expect(blank).to_have_count(1)
    best = "[wb.ranking.best.name, wb.ranking.best.reward]"
    assert notebook.python(best) == ["young", pytest.approx(0.5)]
    button(bench, "Leave young blank").click()
    expect(blank).to_have_count(2)
    assert notebook.python(best) == ["old", 0]
    enter(bench, "Name of outcome 1", "unfair")
    expect(bench.get_by_label("Probabilities")).to_contain_text("unfair")
    expect(first).to_have_value("0.1")
    assert server.errors == []
