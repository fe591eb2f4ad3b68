"""Read a chart back from its pixels, with the axis ticks as the only ruler."""

import time

import numpy as np

_MEASURE = """chart => {
    const ticks = [...chart.querySelectorAll(".axis .tick")].map((tick) => [
        Number(tick.textContent.replaceAll(",", "").replace("−", "-")), tick.getScreenCTM().e]);
    const marks = chart.querySelector(".svg-figure > g > g").children;
    const bars = [...marks[1].querySelectorAll("path.line")].map((path) => {
        const box = path.getBoundingClientRect();
        return [box.left, box.right];
    });
    return { ticks, bars };
}"""


def drawn_bars(bench, part):
    """The two ends of each bar, and the size of a pixel, in the axis's units."""
    found = bench.locator(f".rs-{part} .rs-chart").evaluate(_MEASURE)
    if len(found["ticks"]) < 2:
        return np.empty(0), 0
    values, pixels = np.array(found["ticks"]).T
    slope, intercept = np.polyfit(pixels, values, 1)
    return intercept + slope * np.array(found["bars"]), abs(slope)


def assert_drawn(bench, part, spans):
    expected = np.sort(spans, axis=1)
    deadline = time.monotonic() + 15
    while True:
        bars, pixel = drawn_bars(bench, part)
        if bars.shape == expected.shape and np.allclose(bars, expected, rtol=0, atol=1.5 * pixel):
            return
        assert time.monotonic() < deadline, (bars, expected)
        bench.page.wait_for_timeout(100)


def assert_waterfall(bench, base, values):
    values = np.array(values)[np.argsort(-np.abs(values), kind="stable")]
    ends = base + values.cumsum()
    assert_drawn(bench, "attribution", np.column_stack([ends - values, ends]))


def assert_rewards(bench, rewards):
    assert_drawn(bench, "reward", [[0, reward] for reward in rewards])
