from playwright.sync_api import expect

from lab import button, click_lane, field

CELL = """
import pandas as pd, rshap_widget as rs
data = pd.DataFrame({"rate": [3, 1, 2], "debt": [7, 2, 1], "age": [30, 50, 40]})
explainer = rs.Explainer(lambda x: x["rate"] * x["debt"] + x["age"], data)
wb = rs.Workbench(explainer, data[:1], {"oldest": rs.col("age") >= 50})
wb
"""


def test_a_bar_opens_into_its_pairs_by_mouse_and_by_keyboard(server):
    bench = server.run(CELL).bench()
    section = bench.locator(".rs-attribution")
    chart, picker = section.locator(".rs-chart"), field(section, "Feature to open into its pairs")
    expect(chart).to_contain_text("debt = 7")
    click_lane(bench, "attribution", 2)
    expect(chart).to_contain_text("↳ with rate")
    expect(picker).to_have_value("debt")
    expect(section.locator(".rs-pairs")).to_contain_text("The parts add up to debt’s bar.")
    click_lane(bench, "attribution", 2)
    expect(chart).not_to_contain_text("↳")
    expect(picker).to_have_value("")

    picker.press("ArrowDown")
    expect(chart).to_contain_text("↳ with debt")
    button(section, "The attribution chart as a table").press("Enter")
    expect(section.get_by_role("row", name="↳ rate alone")).to_contain_text("+4")
    expect(section.get_by_role("row", name="↳ rate with debt")).to_contain_text("+5")


def test_the_lane_of_the_other_features_opens_them(server):
    bench = server.run(
        "import numpy as np, rshap_widget as rs\n"
        "data = np.vstack([np.arange(12, 0, -1), np.zeros(12)])\n"
        "rs.Workbench(rs.Explainer(lambda x: x.sum(axis=1), data), data[:1], {})"
    ).bench()
    chart = bench.locator(".rs-attribution .rs-chart")
    expect(chart).to_contain_text("3 other features")
    click_lane(bench, "attribution", 10)
    expect(button(bench, "Show fewer").first).to_be_visible()
    expect(chart).not_to_contain_text("other features")
