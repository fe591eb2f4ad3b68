from playwright.sync_api import expect

from lab import button, field

CELL = """
import pandas as pd, rshap_widget as rs
data = pd.DataFrame({"age": range(20, 80, 2), "job": ["clerk", "cook", None] * 10})
explainer = rs.Explainer(lambda x: x["age"] * (1 + (x["job"] == "cook")), data)
wb = rs.Workbench(explainer, data, {"all": rs.Subspace()})
wb
"""


def test_levels_are_named_and_a_coloured_point_opens_its_row(server):
    notebook = server.run(CELL)
    bench = notebook.bench()
    section = bench.locator(".rs-attribution")
    for level in ("clerk", "cook", "missing"):
        expect(section.locator(".rs-chart")).to_contain_text(level)
    button(bench, "Dependence").click()
    field(bench, "Feature to plot").select_option("age")
    field(bench, "Colour by").select_option("job")
    expect(section.locator(".rs-name")).to_have_text(["clerk", "cook", "missing"])
    dots = section.locator(".rs-chart .dot")
    expect(dots).to_have_count(30)
    for row in range(3):
        swatch = section.locator(".rs-swatch").nth(row)
        colour = swatch.evaluate("swatch => getComputedStyle(swatch).backgroundColor")
        expect(dots.nth(row)).to_have_css("fill", colour)
    dots.nth(7).click()
    expect(button(bench, "Waterfall")).to_have_attribute("aria-pressed", "true")
    assert notebook.python("wb.explanation.index.tolist()") == [7]
