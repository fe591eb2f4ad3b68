"""On awkward data, no labels of a Matplotlib chart run together or leave the figure."""

import io
import re
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

import rshap_widget as rs

BALANCE = "average balance of all accounts over the last ninety days"
TRADES = [f"Wholesale and retail trade, division {number}" for number in range(30)]
# In pixels. Numbers side by side need more than a space between them to read as two.
SIDEWAYS_GAP = 6


@cache
def table():
    rng, n = np.random.default_rng(0), 300
    return pd.DataFrame(
        {
            "amount": rng.uniform(100_000, 950_000, n).round(),
            BALANCE: rng.uniform(-90_000, 90_000, n),
            "rate": rng.uniform(0.0001, 0.0019, n),
            "opened": pd.Timestamp("2019-01-01") + pd.to_timedelta(rng.integers(0, 330, n), "D"),
            "built": rng.integers(1990, 2011, n),
            "trade": rng.choice(TRADES, n),
            "branch": rng.choice(TRADES[:12], n),
            "region": rng.choice(["Provence-Alpes-Côte d'Azur", "Bourgogne-Franche-Comté"], n),
            "owner": rng.random(n) < 0.5,
        }
    )


def price(x):
    levels = 9000 * x["trade"].str.len() + 2000 * x["region"].str.len() + 40_000 * x["owner"]
    times = 100 * x["opened"].dt.day_of_year + 900 * (x["built"] - 2000)
    return 0.4 * x["amount"] + x[BALANCE] + 1e7 * x["rate"] + levels + times


@cache
def explainer():
    features = {"built": rs.Feature(unit="calendar year")}
    return rs.Explainer(price, table(), goal=rs.prediction > 700_000, features=features)


@cache
def cohort():
    return explainer()(table()[:150], table()[:8])


@cache
def disparities():
    return explainer().disparities("region", table()[:60])


@cache
def audit():
    question = rs.Audit("region", "Bourgogne-Franche-Comté", materiality=5000)
    utility = pd.DataFrame({"biased": [1], "not biased": [0]}, index=["look into it"])
    return explainer().rank(table()[:40], {}, rs.Decision(utility, question))


def dependence(feature, color=None):
    return lambda ax: cohort().plot("dependence", feature=feature, color=color, ax=ax)


CHARTS = {
    "waterfall": lambda ax: cohort().plot("waterfall", ax=ax),
    "bar": lambda ax: cohort().plot("bar", ax=ax),
    "beeswarm": lambda ax: cohort().plot("beeswarm", ax=ax),
    "large amounts": dependence("amount", color="region"),
    "signed amounts": dependence(BALANCE, color="amount"),
    "small rates": dependence("rate"),
    "dates": dependence("opened", color="region"),
    "years": dependence("built", color="region"),
    "many long levels": dependence("trade", color="region"),
    "a dozen long levels": dependence("branch", color="region"),
    "two long levels": dependence("region"),
    "ratios": lambda ax: disparities().plot(ax=ax),
    "proxies": lambda ax: disparities().plot(disparities().split.index[0], ax=ax),
    "interactions": lambda ax: explainer().interactions(table()[:1], table()[1:4]).plot(ax=ax),
    "audit": lambda ax: audit().plot(ax=ax),
}


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


def tick_labels(axis):
    low, high = sorted(axis.get_view_interval())
    ticks = axis.get_major_ticks(len(axis.get_majorticklocs()))
    ticks += axis.get_minor_ticks(len(axis.get_minorticklocs()))
    labels = [tick.label1 for tick in ticks if low <= tick.get_loc() <= high]
    return [label for label in labels if label.get_visible() and label.get_text()]


def outline(label):
    """The label's box, slanted as the label is, and widened by half of the gap at each end."""
    angle = label.get_rotation()
    centre = label.get_window_extent().get_points().mean(axis=0)
    label.set_rotation(0)
    width, height = label.get_window_extent().size
    label.set_rotation(angle)
    box = Affine2D().translate(-0.5, -0.5).scale(width + SIDEWAYS_GAP, height)
    return Path.unit_rectangle().transformed(box.rotate_deg(angle).translate(*centre))


def faults(figure):
    figure.draw_without_rendering()
    ticks = [
        each for ax in figure.axes for axis in (ax.xaxis, ax.yaxis) for each in tick_labels(axis)
    ]
    outlines = {label: outline(label) for label in ticks}
    for first, second in combinations(ticks, 2):
        if outlines[first].intersects_path(outlines[second]):
            yield f"{first.get_text()!r} meets {second.get_text()!r}"
    others = [each for ax in figure.axes for each in (ax.xaxis.label, ax.yaxis.label, *ax.texts)]
    for label in ticks + [each for each in others if each.get_text()]:
        if figure.bbox.padded(1).count_contains(label.get_window_extent().corners()) < 4:
            yield f"{label.get_text()!r} is cut off"


@pytest.mark.parametrize("chart", CHARTS)
def test_labels_have_room_at_the_usual_size(chart):
    assert list(faults(CHARTS[chart](None).figure)) == []


@pytest.mark.parametrize("chart", CHARTS)
def test_labels_have_room_in_a_narrow_figure(chart):
    figure, ax = pyplot.subplots(figsize=(5, 6), layout="constrained")
    CHARTS[chart](ax)
    assert list(faults(figure)) == []


def test_labels_have_room_in_a_grid():
    panels = {(line, column): cohort() for line in "ab" for column in "xyz"}
    assert list(faults(rs.plot_panels(panels))) == []


@pytest.mark.parametrize(
    "name", [r"from $ \ to ^ $ a year", r"$5 to \$9 " + " ".join([BALANCE] * 2)]
)
def test_a_label_with_dollar_signs_is_wrapped_and_not_read_as_mathematics(name):
    data = pd.DataFrame({name: [1.0, 2, 3]})
    ax = rs.Explainer(lambda x: x[name], data)(data).plot("dependence", color=name)
    assert list(faults(ax.figure)) == []
    drawn = io.StringIO()
    with pyplot.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(drawn, format="svg")
    assert name in " ".join(re.findall(r"<text[^>]*>([^<]*)<", drawn.getvalue()))


def test_ticks_that_the_user_chose_are_kept():
    _, ax = pyplot.subplots()
    ax.set_xticks([300_000, 700_000])
    CHARTS["large amounts"](ax)
    assert list(ax.get_xticks()) == [300_000, 700_000]


def test_the_measure_finds_labels_that_meet_or_are_cut_off():
    figure, ax = pyplot.subplots(figsize=(2, 2))
    ax.set_xticks([0.4, 0.5], ["100000", "200000"])
    ax.set_yticks([0.5], [BALANCE])
    found = list(faults(figure))
    assert "'100000' meets '200000'" in found
    assert f"{BALANCE!r} is cut off" in found
