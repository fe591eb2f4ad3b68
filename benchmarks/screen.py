"""The workbench's speed in a real browser, beside the round trip of an empty widget."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.timing import say, timed, verdict

ROOT = Path(__file__).parents[1]
_SETUP = f"""
import sys; sys.path.insert(0, {str(ROOT)!r})
import ipywidgets, rshap_widget as rs
from benchmarks import decisions, tables, trees
data, outcome = tables.generated(100_000, 20)
model = trees.booster().fit(data, outcome)
rs.Explainer(model, data[:99]).rank(data[:1], {{}}, decisions.lowering(data, 0))
echo, label = ipywidgets.Text(continuous_update=False), ipywidgets.Label("0").add_class("echo")
echo.observe(lambda change: setattr(label, "value", change.new), "value")
ipywidgets.VBox([echo.add_class("source"), label])
"""
_OPEN = "wb = rs.Workbench(rs.Explainer(model, data), decision=decisions.lowering(data, 0))\nwb"
# From a key press to the frame after every watched element has changed.
_EDIT = """async ([field, text, watched]) => {
    const input = document.querySelector(field);
    const read = () => watched.map((selector) => document.querySelector(selector)?.innerHTML);
    const frame = () => new Promise(requestAnimationFrame);
    input.value = text;
    input.dispatchEvent(new Event("input", { bubbles: true }));
    await frame();
    const [before, start] = [read(), performance.now()];
    input.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
    input.dispatchEvent(new Event("change", { bubbles: true }));
    const waiting = () => read().some((now, i) => now === undefined || now === before[i]);
    do await frame(); while (waiting() && performance.now() - start < 20000);
    await new Promise((done) => setTimeout(done));
    return (performance.now() - start) / 1000;
}"""
_BARS = ".rs-chart .svg-figure > g > g > :nth-child(2)"


def _edits(page: Any, field: str, watched: list[str], pause: int = 400, text: str = "{}") -> float:
    times = []
    for step in range(15):
        typed = text.format(f"{0.01 + 0.05 * step:.2f}")
        times.append(page.evaluate(_EDIT, [field, typed, watched]))
        page.wait_for_timeout(pause)
    return float(np.median(times))


def edits() -> None:
    """300 boosted trees on 100,000 rows of 20 columns, with a recourse decision"""
    sys.path.insert(0, str(ROOT / "tests"))
    import lab

    with (
        tempfile.TemporaryDirectory() as folder,
        lab.chromium() as browser,
        lab.Server(folder, browser) as server,
    ):
        notebook = lab.Notebook(server.lab(name := server.write(_SETUP, _OPEN), height=1300), name)
        page = notebook.page
        notebook.command("notebook:run-cell-and-select-next")
        empty = _edits(page, ".source input", [".echo"])
        say("an empty widget's round trip", empty)

        def first_picture() -> None:
            notebook.command("notebook:run-cell")
            page.wait_for_selector(".rs-attribution .rs-chart text:has-text('this row')")

        seconds, _ = timed(first_picture)
        say("first picture, Explainer included", seconds)
        verdict("seconds to the first picture", seconds, 2, at_most=True)
        bench, bound = notebook.bench(), "[aria-label='maximum of prediction']"
        whole = _edits(
            page, bound, [".rs-count", f".rs-attribution {_BARS}", f".rs-reward {_BARS}"]
        )
        say("edit to count, waterfall and reward", whole)
        verdict("round trips", whole / empty, 3, at_most=True)
        lab.button(bench, "Plan").click()
        lab.button(bench, "Plans").click()
        goal, plans = "[aria-label='Goal of the plans']", "ol.rs-plan-lines"
        planned = _edits(page, goal, [plans], text="prediction <= {}")
        say("edit of the goal to the plans", planned)
        verdict("round trips", planned / empty, 3, at_most=True)
        for tab in ("Compare with", "Rewards"):
            lab.button(bench, tab).click()
        notebook.python("wb.perform({'do': 'set_settings', 'tolerance': '0.0001'})")
        for names in (["x0", "x1"], ["x2", "x3", "x4"]):
            edit = {"do": "place_features", "features": names, "where": "last"}
            notebook.python(f"wb.perform(dict(do='edit_graph', edit={edit!r}))")
        lab.button(bench, "Causal").click()
        busy = _edits(page, bound, [".rs-count"], pause=1500)
        say("edit to count during a long causal estimate", busy)
        verdict("round trips", busy / empty, 3, at_most=True)


LINES = [edits]
