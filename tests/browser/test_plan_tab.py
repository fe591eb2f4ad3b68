"""The Plan tab, by mouse and keyboard in a real JupyterLab."""

from playwright.sync_api import expect

from lab import button, enter, field

CREDIT = """
import rshap_widget as rs
study = rs.studies.credit()
workbench = rs.Workbench(study.explainer(), {rows})
workbench
"""
DEFAULT = CREDIT.format(rows="")
SCORE = "study.model.predict_proba(study.rows.assign({}))[0, 1]"

WIDE = """
import numpy as np, pandas as pd, rshap_widget as rs
data = pd.DataFrame(np.random.default_rng(0).integers(0, 4, (5000, 200))).add_prefix("f")
data["town"] = [f"<b>town</b> {i}" for i in range(5000)]
model = lambda x: 1.0 * (x["town"] == "<b>town</b> 4321")
workbench = rs.Workbench(rs.Explainer(model, data, goal=rs.prediction > 0.5), data[:1])
workbench
"""


def open_plan_tab(notebook):
    bench = notebook.bench()
    button(bench, "Plan").click()
    return bench, bench.locator(".rs-plan"), bench.locator(".rs-plans")


def line(panel, label):
    return panel.get_by_role("listitem", name=label, exact=True)


def test_from_a_first_answer_to_a_decision(server):
    notebook = server.run(CREDIT.format(rows="study.rows"))
    bench, panel, plans = open_plan_tab(notebook)
    expect(line(panel, "Loan length")).to_contain_text("between 6 and 19 months")
    expect(line(panel, "Loan amount")).to_contain_text("none found")
    expect(panel).to_contain_text("Locked, protected: Sex, Marital status, Age")
    assert notebook.python(SCORE.format("duration=19")) >= 0.74
    assert notebook.python(SCORE.format("duration=20")) < 0.74

    field(panel, "Loan length may change").check()
    field(panel, "Savings may change").check()
    button(panel, "Limits and cost of Loan length").click()
    enter(panel, "Lowest Loan length in a plan", "many")
    expect(line(panel, "Loan length").get_by_role("alert")).to_contain_text("not a number")
    enter(panel, "Lowest Loan length in a plan", "12")
    expect(plans).to_contain_text("to 19 or less (down to 12)")
    expect(line(panel, "Loan length").locator(".rs-region")).to_have_count(1)
    plans.get_by_role("button", name="Lower Savings").click()
    expect(line(panel, "Savings").locator(".rs-region")).to_have_count(1)
    expect(line(panel, "Loan length").locator(".rs-region")).to_have_count(0)
    plans.get_by_role("button", name="Compare with its region").click()
    expect(plans.get_by_role("status")).to_contain_text("Added the candidate")
    assert "Savings" in notebook.python("workbench.selected")

    button(panel, "Try a value by hand").click()
    enter(panel, "Try a value by hand", "length")
    field(panel, "Try a value of Loan length").fill("18")
    tried = notebook.python(SCORE.format("duration=18"))
    expect(panel).to_contain_text(f"Prediction {tried:.3g}: approved.")

    button(plans, "Make these the actions of a decision").click()
    button(bench, "Decision").click()
    expect(field(bench, "Lowest Loan length in lower Loan length")).to_have_value("12")
    levels = field(bench, "Values of Savings in lower Savings")
    levels.get_by_role("button", name="none known").click()
    expect(levels.get_by_role("button", pressed=True)).to_contain_text("none known")
    actions = "workbench.ranking.inquiry.decision.credence.actions"
    assert notebook.python(f"{actions}['lower Savings'][0].among") == [0]
    assert not server.errors


def test_a_row_of_a_cohort_with_no_plan_opens_with_a_click(server):
    notebook = server.run(CREDIT.format(rows="study.cohort[:30]"))
    bench, panel, plans = open_plan_tab(notebook)
    field(panel, "Job may change").check()
    first = field(plans, "Rows with no plan").get_by_role("button").first
    label = first.inner_text()
    expect(bench.locator(".rs-reward .rs-chart")).to_contain_text("no plan found")
    first.click()
    expect(plans).to_contain_text("The search found no change")
    jobs = f"study.data.loc[[{label}] * 4].assign(job=range(4))"
    assert notebook.python(f"study.model.predict_proba({jobs})[:, 1].max()") < 0.74
    assert not server.errors


def test_one_level_of_5000_in_one_feature_of_201(server):
    _, panel, plans = open_plan_tab(server.run(WIDE))
    expect(button(panel, "Show all 201")).to_be_visible()
    field(panel, "Find a feature to change").fill("town")
    field(panel, "town may change").check()
    button(panel, "Limits and cost of town").click()
    field(panel, "Find a value of town in a plan").fill("4320")
    panel.get_by_role("button", name="<b>town</b> 4320").click()
    expect(plans).to_contain_text("found no change")
    button(panel, "to any").click()
    expect(plans).to_contain_text("to “<b>town</b> 4321”")
    assert not server.errors


def with_actions_from_plans(server):
    notebook = server.run(DEFAULT)
    bench, panel, plans = open_plan_tab(notebook)
    button(panel, "Tick all").click()
    button(plans, "Make these the actions of a decision").click()
    expect(bench.locator(".rs-status")).to_contain_text("the best action is")
    expect(plans.get_by_role("status")).to_contain_text("Made 3 actions")
    return notebook, bench


def retype(scope, label, text):
    field(scope, label).select_text()
    scope.page.keyboard.type(text)


def test_what_is_typed_after_a_rename_lands(server):
    notebook, bench = with_actions_from_plans(server)
    keyboard = notebook.page.keyboard
    decision = "workbench.ranking.inquiry.decision"
    button(bench, "Decision").click()
    retype(bench, "Name of action 2", "longer")
    field(bench, "Cap for Loan length in raise Loan length").click()
    keyboard.type("1")
    expect(field(bench, "Cap for Loan length in longer")).to_be_focused()
    keyboard.type("2\n")
    expect(bench.locator(".rs-status")).to_contain_text("(up to 16)")
    assert notebook.python(f"{decision}.credence.actions['longer'][0].at_most") == 12

    retype(bench, "Name of outcome 2", "refused")
    keyboard.press("Tab")
    expect(field(bench, "Utility of longer if refused")).to_be_visible()
    expect(field(bench, "Name of action 1")).to_be_focused()
    keyboard.type("wait")
    keyboard.press("Tab")
    keyboard.press("Tab")
    keyboard.type("7")
    expect(field(bench, "Utility of wait if goal reached")).to_be_focused()
    keyboard.type("\n")

    button(bench, "Stated").click()
    retype(bench, "Name of outcome 1", "granted")
    field(bench, "Probability of goal reached after any action").click()
    keyboard.type("0.")
    expect(field(bench, "Probability of granted after any action")).to_be_focused()
    keyboard.type("3\n")
    expect(field(bench, "Probability of refused after any action")).to_have_value("0.7")
    assert notebook.python(f"{decision}.utility.loc['wait', 'granted']") == 7
    assert not server.errors


def test_typing_goes_to_what_was_just_added(server):
    notebook = server.run(DEFAULT)
    bench, panel, _ = open_plan_tab(notebook)
    keyboard = notebook.page.keyboard
    button(panel, "Try a value by hand").click()
    keyboard.type("len\n28\n")
    expect(field(panel, "Try a value of Loan length")).to_have_value("28")

    button(bench, "Compare with").click()
    button(bench, "Add a candidate").click()
    keyboard.type("older people\n")
    expect(bench.get_by_role("button", name="older people")).to_be_visible()
    button(bench, "Add a condition").click()
    keyboard.type("age\n40\n")
    expect(field(bench, "minimum of Age")).to_have_value("40")
    expect(field(bench, "minimum of Age")).to_be_focused()

    button(bench, "Decision").click()
    bench.get_by_role("button", name="Recourse").click()
    button(bench, "+ Action").click()
    keyboard.type("pay off\n")
    button(bench, "Add a change to pay off").click()
    keyboard.type("amount\n900\n")
    expect(field(bench, "Cap for Loan amount in pay off")).to_have_value("900")
    button(bench, "Stated").click()
    button(bench, "+ Outcome").click()
    expect(field(bench, "Name of outcome 3")).to_be_focused()
    keyboard.type("put off\n")
    expect(field(bench, "Utility of pay off if put off")).to_be_visible()
    actions = notebook.python("list(workbench.ranking.inquiry.decision.utility.index)")
    assert actions == ["act", "do nothing", "pay off"]
    assert "age ≥ 40" in notebook.python("str(workbench.explanation.reference)")
    assert not server.errors


def test_escape_takes_back_a_drag_on_a_histogram(server):
    notebook = server.run(DEFAULT)
    bench = notebook.bench()
    mouse = notebook.page.mouse
    count = bench.locator(".rs-count").first
    before = count.inner_text()
    box = bench.locator(".rs-brushable").first.bounding_box()
    level = box["y"] + box["height"] / 2
    mouse.move(box["x"] + 0.2 * box["width"], level)
    mouse.down()
    mouse.move(box["x"] + 0.6 * box["width"], level, steps=5)
    expect(count).not_to_have_text(before)
    notebook.page.keyboard.press("Escape")
    mouse.move(box["x"] + 0.7 * box["width"], level, steps=5)
    mouse.up()
    expect(count).to_have_text(before)
    expect(button(bench, "Undo")).to_be_disabled()
    assert notebook.python("str(workbench.explanation.reference)") == "prediction ≥ 0.74"
    assert not server.errors


HELD_UP = """
import threading, pandas as pd, rshap_widget as rs
go = threading.Event()
go.set()
def model(x):
    if threading.current_thread().name == "rshap-widget" and len(x) > 20:
        go.wait()
    return x["a"] * x["b"]
data = pd.DataFrame({"a": range(60), "b": [1, 2, 3] * 20})
workbench = rs.Workbench(rs.Explainer(model, data))
workbench
"""


def test_a_slow_answer_says_what_would_be_quicker(server):
    notebook = server.run(HELD_UP)
    bench = notebook.bench()
    notebook.python("go.clear()")
    button(bench, "Method").click()
    enter(bench, "Tolerance", "0")
    expect(bench.locator(".rs-waiting")).to_contain_text("raise the tolerance (0.01 is usual)")
    notebook.python("go.set()")
    expect(bench.locator(".rs-waiting")).to_have_count(0)
    assert not server.errors


def test_one_click_gives_the_decision_the_plan_tabs_limits(server):
    notebook, bench = with_actions_from_plans(server)
    status = bench.locator(".rs-status")
    button(bench, "Limits and cost of Loan length").click()
    enter(bench, "Cap for Loan length in a plan", "1")
    expect(status).to_contain_text("Decision tab: Against them, the best action is 'raise Loan")
    expect(status).to_contain_text("Plan tab: The goal is")
    button(status, "Update the decision to match").click()
    expect(status).not_to_contain_text("Raise Loan length")
    expect(status.locator(".rs-difference")).to_have_count(0)
    actions = "workbench.ranking.inquiry.decision.credence.actions"
    assert notebook.python(f"{actions}['raise Loan length'][0].at_most") == 1
    assert not server.errors
