import secrets
from pathlib import Path

import pytest
from drawn_charts import assert_waterfall
from playwright.sync_api import expect

from lab import CREDIT, Notebook, button, click_lane, drag, enter, field, paste

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
MARKUP = "<img src=x onerror=window.hit=1> $a$ \"' 年"


def test_links_reload_and_two_workbenches(server):
    notebook = server.run(CREDIT, "other = rs.Workbench(explainer)\nother")
    first, second = notebook.bench(), notebook.bench(1)
    before = second.locator(".rs-answer").inner_text()
    click_lane(first, "reward", 1)
    expect(field(first, "Name of the candidate")).to_have_value("peers")
    assert notebook.python("wb.selected") == "peers"
    expect(first.locator(".rs-attribution .rs-chart")).to_contain_text("mean of 121 rows")
    click_lane(first, "attribution", 1)
    expect(first.locator(".rs-card.rs-lit")).to_contain_text("age")
    expect(first.locator(".rs-tray .rs-lit")).to_have_text("age")
    field(first, "Feature to open into its pairs").select_option("")
    enter(first, "minimum of prediction", "2")
    button(first, "Drop “prediction ≥ 2”").click()
    expect(first.locator(".rs-count")).to_have_text("205 of 1,000 rows")
    expect(second.locator(".rs-answer")).to_have_text(before)

    notebook.command("docmanager:save")
    notebook.page.reload()
    notebook = Notebook(notebook.page, notebook.name)
    first = notebook.bench()
    expect(first.locator(".rs-count")).to_have_text("205 of 1,000 rows")
    assert_waterfall(
        first, *notebook.python("[wb.explanation.base_values[0], wb.explanation.values[0]]")
    )
    first.locator(".rs-subject").click()
    button(first, "A cohort").click()
    notebook.bench().locator(".rs-attribution .rs-chart .dot").last.click()
    expect(first.locator(".rs-subject")).to_contain_text("Row ")
    assert server.errors == []


def test_refusals_stand_beside_their_cause_and_lose_no_edit(server):
    bench = server.run(CREDIT).bench()
    enter(bench, "minimum of prediction", "1,500")
    expect(bench.locator(".rs-card [role=alert]")).to_contain_text("could be 1500 or 1.500")
    expect(field(bench, "minimum of prediction")).to_have_value("1,500")
    button(bench, "Causal order").click()
    for count, name in enumerate(["age", "job"], 1):
        drag(button(bench.locator(".rs-tray"), name), bench.locator("[data-drop=last]"))
        expect(bench.locator(".rs-node")).to_have_count(count)
    drag(button(bench, "Draw an arrow from job"), bench.locator(".rs-node").first)
    expect(bench.get_by_role("alert")).to_have_text("The graph has a cycle: age → job → age.")
    button(bench, "Delete the arrow from age to job").click()
    button(bench, "Draw an arrow from job").press("Enter")
    button(bench, "Arrow to here").press("Enter")
    expect(button(bench, "Delete the arrow from job to age")).to_be_visible()


def test_suggestions_stated_odds_and_preferences(server):
    notebook = server.run(CREDIT)
    bench = notebook.bench()
    button(bench, "Suggest").click()
    button(bench, "Search for rules").click()
    bench.get_by_text("Add", exact=True).first.click()
    expect(bench.locator(".rs-status")).to_contain_text("was found by search")
    button(bench, "Decision").click()
    button(bench, "Stated").click()
    enter(bench, "Probability of approved after any action", "0.9")
    expect(field(bench, "Probability of denied after any action")).to_have_value("0.1")
    assert notebook.python("wb.ranking.best.reward") == pytest.approx(1.7)
    button(bench, "Preference").click()
    items = bench.locator("ol li")
    drag(items.filter(has_text="classical"), items.first)
    expect(items.first).to_contain_text("classical")
    assert notebook.python("wb.ranking.best.name") == "classical"


@pytest.mark.parametrize("theme", ["Light", "Dark"])
def test_axe_finds_nothing_serious(server, theme):
    notebook = server.run(CREDIT)
    notebook.command("apputils:change-theme", {"theme": f"JupyterLab {theme}"})
    expect(notebook.page.locator("#jupyterlab-splash")).to_have_count(0)
    bench = notebook.bench()
    notebook.python(
        "wb.perform({'do': 'edit_graph', 'edit': {'do': 'place_features', 'features': ['age'], "
        "'where': 'last'}})"
    )
    notebook.page.evaluate(AXE.read_text())
    bench.locator(".rs-subject").click()
    button(bench, "The attribution chart as a table").click()
    for tab in ["Compare with", "Causal order", "Decision", "Method", "Review"]:
        button(bench, tab).click()
        notebook.bench()
        found = notebook.page.evaluate("axe.run('.rs-workbench')")["violations"]
        assert [
            (v["id"], v["nodes"][0]["html"])
            for v in found
            if v["impact"] in ("serious", "critical")
        ] == []
    notebook.command("apputils:change-theme", {"theme": "JupyterLab Light"})


def test_names_stay_text_and_a_huge_category_is_searched(server):
    notebook = server.run(
        f"import numpy as np, pandas as pd, rshap_widget as rs\nname = {MARKUP!r}\nn = "
        "np.arange(10_000)\n"
        "data = pd.DataFrame({name: [f'{name} {i % 5000}' for i in n], 'x' * 300: n % 97})\n"
        "wb = rs.Workbench(rs.Explainer(lambda x: x[name].str.len() + x['x' * 300], data), "
        "data[:1], {name: rs.col(name).isin([name + ' 1'])})\nwb"
    )
    bench = notebook.bench()
    field(bench, f"Find a value of {MARKUP}").fill("4321")
    bench.locator(".rs-card .rs-chip", has_text="4321").click()
    expect(bench.locator(".rs-count")).to_have_text("4 of 10,000 rows")
    bench.locator(".rs-attribution .rs-chart text", has_text="<img").hover(force=True)
    button(bench, "Code").click()
    expect(field(bench, "Script")).to_have_value(notebook.python("wb.to_code()"))
    assert bench.locator("img, mjx-container").count() == 0
    assert notebook.page.evaluate("window.hit") is None
    assert bench.evaluate("e => e.scrollWidth <= e.clientWidth + 1")


def test_the_editors_work_alone(server):
    notebook = server.run(
        "import ipywidgets, rshap_widget as rs\nstudy = rs.studies.credit()\n"
        "builder = rs.SubspaceBuilder(rs.Explainer(study.model, study.data), "
        "rs.Subspace(rs.col('age') >= 30))\n"
        "graph, table = rs.GraphEditor(['a', 'b']), rs.UtilityTable()\nipywidgets.VBox([builder, "
        "graph, table])"
    )
    page = notebook.page
    enter(page, "minimum of age", "70")
    expect(page.locator(".rs-count")).to_have_text("7 of 1,000 rows")
    drag(button(page, "b"), page.locator("[data-drop=last]"))
    expect(page.locator(".rs-node")).to_have_count(1)
    paste(field(page, "Utility of act if success"), "1,5\t2\n3\t4\n")
    expect(field(page, "Utility of act if success")).to_have_value("1.5")
    assert notebook.python("[str(builder.value), str(graph.value), table.value.to_numpy()]") == [
        "age ≥ 70",
        "b",
        [[1.5, 2], [3, 4]],
    ]


@pytest.mark.parametrize("front_end", ["notebook 7", "voila"])
def test_other_front_ends(server, front_end):
    name = server.write(CREDIT)
    page = server.visit(f"voila/render/{name}" if front_end == "voila" else f"notebooks/{name}")
    if front_end != "voila":
        Notebook(page, name).run_all()
    bench = page.locator(".rs-workbench")
    expect(bench.locator(".rs-count")).to_have_text("614 of 1,000 rows", timeout=90_000)
    enter(bench, "minimum of prediction", "0.8")
    expect(bench.locator(".rs-count")).not_to_have_text("614 of 1,000 rows")
    count = bench.locator(".rs-count strong").inner_text()
    expect(bench.locator(".rs-attribution .rs-chart")).to_contain_text(f"mean of {count} rows")


def test_the_launcher_card_opens_the_example(server):
    (server.root / (folder := secrets.token_hex(3))).mkdir()
    page = server.lab(folder)
    expect(page.locator(".jp-Launcher-cwd")).to_contain_text(folder)
    page.locator(".jp-LauncherCard", has_text="Shapley workbench").click()
    expect(page.locator(".jp-Notebook")).to_contain_text("Recourse: a declined loan")
    assert (server.root / folder / "rshap-example.ipynb").exists()


def test_the_launcher_reopens_an_edited_example(server):
    (folder := server.root / secrets.token_hex(3)).mkdir()
    (server.root / server.write("my_own_work = 1")).rename(folder / "rshap-example.ipynb")
    page = server.lab(folder.name)
    expect(page.locator(".jp-Launcher-cwd")).to_contain_text(folder.name)
    page.locator(".jp-LauncherCard", has_text="Shapley workbench").click()
    expect(page.locator(".jp-Notebook")).to_contain_text("my_own_work")
    assert not (folder / "rshap-example-2.ipynb").exists()
