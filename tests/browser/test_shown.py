"""What the screen shows is true, current and whole."""

from playwright.sync_api import expect

from lab import button, drag, enter, field

SET_UP = """
import numpy as np, pandas as pd, rshap_widget as rs
random = np.random.default_rng(0)
long = [f"average_balance_over_the_last_{days}_days_in_all_accounts" for days in range(10, 110, 10)]
data = pd.DataFrame(random.integers(1000, 9000, (300, 10)), columns=long)
data["debt"] = np.where(random.random(300) < 0.2, np.nan, random.normal(size=300))
data["job"] = random.choice(["clerk", "nurse", "pilot"], 300)
data["built"] = random.integers(1950, 2020, 300)
data["seen"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 400, 300), "D")
model = lambda x: x[long].sum(axis=1) / 1e4 + x["debt"].fillna(0) + (x["built"] - 1950) / 20
explainer = rs.Explainer(model, data, goal=rs.prediction >= 7)
"""
ONE_ROW = SET_UP + "wb = rs.Workbench(explainer, data[:1], {'peers': rs.prediction >= 7})\nwb"
COHORT = SET_UP + (
    "peers = rs.col('job').same() & (rs.col('job') != 'nurse')\n"
    "wb = rs.Workbench(explainer, data[:12], {'peers': peers})\nwb"
)
_FLAWS = """chart => {
    const boxes = (all) => [...all].map((each) => each.getBoundingClientRect());
    const marks = chart.querySelector(".svg-figure > g > g").children;
    const lines = boxes(marks[3].querySelectorAll("path.line"));
    const frame = chart.getBoundingClientRect();
    const flaws = [];
    for (const text of chart.querySelectorAll(".svg-figure text")) {
        const box = text.getBoundingClientRect();
        if (!box.width) continue;
        if (box.left < frame.left || box.right > frame.right) flaws.push(text.textContent);
        const crosses = (line) => line.height > 1 && box.left < line.left && line.left < box.right
            && line.top < box.bottom - 2 && box.top + 2 < line.bottom;
        if (lines.some(crosses)) flaws.push(text.textContent);
    }
    return flaws;
}"""
_CUT_OFF = """all => all
    .filter((each) => each.scrollWidth > each.clientWidth || each.scrollHeight > each.clientHeight)
    .map((each) => each.textContent)"""


def add_condition(bench, column):
    button(bench, "Add a condition").click()
    enter(bench, "Add a condition", column)


def test_cards_charts_and_the_row_table(server):
    notebook = server.run(ONE_ROW)
    bench = notebook.bench()
    chart = bench.locator(".rs-attribution .rs-chart")
    expect(chart).to_contain_text("5 other features")
    bench.page.wait_for_function(f"chart => !({_FLAWS})(chart).length", arg=chart.element_handle())
    names = chart.locator("text", has_text="avera").all_text_contents()
    assert len({name.split(" ")[0] for name in names}) == len(names) > 1

    button(bench, "see them").click()
    table = bench.locator(".rs-rows")
    expect(table).to_have_attribute("aria-busy", "false")
    assert table.locator("th, td").evaluate_all(_CUT_OFF) == []
    add_condition(bench, "debt")
    enter(bench, "minimum of debt", "0")
    count = notebook.python("int(((model(data) >= 7) & (data.debt >= 0)).sum())")
    expect(bench.locator(".rs-count")).to_have_text(f"{count} of 300 rows")
    expect(bench).to_contain_text(f"{count} rows, page 1")

    search = field(bench, "Search the rows")
    search.fill("built = 2003")
    expect(bench.get_by_role("alert")).to_contain_text("Write ==")
    expect(table.locator("tbody tr")).to_have_count(0)
    expect(search).to_be_focused()
    search.fill("built > 2015")
    expect(bench.get_by_role("alert")).to_have_count(0)
    expect(table).to_have_attribute("aria-busy", "false")
    turn = button(bench, "Next page")
    turn.focus()
    for _ in range(4):
        turn.press("Enter")
    expect(turn).to_have_attribute("aria-disabled", "true")
    expect(turn).to_be_focused()

    add_condition(bench, "built")
    year = notebook.python("int(data.built[0])")
    expect(bench.get_by_role("group", name="Condition on built")).to_contain_text(f"row: {year}")
    expect(chart).to_contain_text(f"built = {year}")

    add_condition(bench, "seen")
    field(bench, "Test of seen").select_option("within")
    enter(bench, "Width for seen", "90")
    expect(field(bench, "Width for seen")).to_have_value("90 days")
    assert server.errors == []


def test_a_cohorts_counts_and_a_large_stage(server):
    notebook = server.run(COHORT)
    bench = notebook.bench()
    most = notebook.python("int(data.job.value_counts().drop('nurse').max())")
    nurses = notebook.python("int((data.job[:12] == 'nurse').sum())")
    expect(bench.locator(".rs-count")).to_contain_text(f"0 to {most} of 300 rows")
    expect(bench.locator(".rs-chip", has_text="peers")).to_contain_text(f"0–{most}")
    expect(bench).to_contain_text(f"{nurses} of the 12 explained rows have nobody")
    button(bench, "Against classical").click()
    expect(bench.locator(".rs-attribution .rs-chart")).to_contain_text(f"{12 - nurses} of 12 rows")

    button(bench, "Causal order").click()
    button(bench, "Choose all 14").click()
    button(bench, "First stage").click()
    stage = bench.locator(".rs-node")
    expect(stage.locator(".rs-chip")).to_have_count(14)
    assert stage.locator(".rs-members, .rs-chip span").evaluate_all(_CUT_OFF) == []
    drag(button(stage, "seen"), button(bench, "On its own"))
    alone = bench.get_by_role("group", name="Component seen")
    alone.get_by_label("confounded").click()
    expect(bench.locator(".rs-confounded")).to_have_count(1)
    button(alone, "seen").click()
    button(bench, "Next stage").click()
    expect(bench.locator(".rs-arrows li")).to_have_count(1)
    expect(alone.get_by_label("confounded")).to_be_checked()
    assert server.errors == []
