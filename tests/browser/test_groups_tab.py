"""The Groups tab, by mouse and keyboard in a real JupyterLab."""

from playwright.sync_api import expect

from lab import button, field

CELL = """
import numpy as np, pandas as pd, rshap_widget as rs
rng = np.random.default_rng(0)
sex = rng.integers(2, size=900)
data = pd.DataFrame({"income": rng.integers(0, 40, 900) + 15 * sex, "debt": rng.choice(9, 900)})
context = {"sex": sex, "area": rng.choice(["north", "<b>south</b>"], 900)}
features = {"sex": rs.Feature("Sex", values={0: "female", 1: "male"}, protected=True)}
explainer = rs.Explainer(
    lambda x: x["income"] - x["debt"], data, context=context, features=features,
    goal=rs.prediction >= 25,
)
workbench = rs.Workbench(explainer, data[:1])
workbench
"""


def test_from_a_column_to_the_feature_that_carries_its_gap(server):
    notebook = server.run(CELL)
    bench = notebook.bench()
    button(bench, "Groups").click()
    panel = bench.locator(".rs-groups")
    button(panel, "Sex").click()
    expect(panel).to_contain_text("The group “female” is worse off than “male”.")
    groups = panel.get_by_role("group", name="Groups", exact=True)
    rates = "(data.income - data.debt >= 25).groupby(sex).mean()"
    ratio = notebook.python(f"float({rates}[0] / {rates}[1])")
    expect(groups.get_by_role("button", name="female")).to_contain_text(f"{ratio:.2f}")

    income = panel.get_by_role("group", name="Features that carry").get_by_role("button").first
    expect(income).to_contain_text("income")
    income.press("Enter")
    expect(income).to_have_attribute("aria-pressed", "true")
    assert notebook.python("workbench._parts.session.active.view.feature") == "income"

    button(panel, "Add a column to divide by").click()
    button(panel, "income").click()
    expect(panel.get_by_role("alert")).to_contain_text("too many for each to be a group")
    button(panel, "Add a column to divide by").click()
    button(panel, "area").click()
    expect(groups.get_by_role("button")).to_have_count(4)
    groups.get_by_role("button", name="female, area = <b>south</b>").click()
    expect(panel.get_by_role("heading")).to_have_text("female, area = <b>south</b>")
    field(panel, "Comparison group").select_option("female, north")
    expect(panel).to_contain_text("better off than “female, north”")

    field(panel, "Comparison group").select_option("")
    expect(panel).to_contain_text("worse off than “male")
    panel.get_by_label("Find each group's ways to the goal").check()
    expect(panel).to_contain_text("Tick features in the Plan tab")
    button(bench, "Plan").click()
    field(bench, "debt may change").check()
    button(bench, "Groups").click()
    expect(panel).to_contain_text("the search found no way")
    assert notebook.python("'no_plan' in workbench.review.disparities.to_frame()")
