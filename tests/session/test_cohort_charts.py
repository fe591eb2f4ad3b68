"""Read each point's level and colour back from a chart, and hold them against the data."""

import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from seats import Person, seat

import rshap_widget as rs
from rshap_widget import col
from rshap_widget.plots.beeswarm import beeswarm, beeswarm_grid
from rshap_widget.plots.dependence import dependence
from rshap_widget.plots.matplotlib_renderer import draw
from rshap_widget.plots.options import Options
from rshap_widget.ui.bqplot_renderer import ChartFigure, screen_options

RNG = np.random.default_rng(0)
N = 400
ODD = r"_$\bad{$"
HOME = pd.Series(RNG.choice(["own", "rent", "free"], N))
DATA = pd.DataFrame(
    {
        "age": np.where(RNG.random(N) < 0.1, np.nan, RNG.integers(20, 80, N)),
        "job": RNG.choice(np.array(["clerk", ODD, "missing", None], dtype=object), N),
        "town": [f"t{i}" for i in np.minimum(RNG.geometric(0.08, N), 45)],
        "sex": RNG.integers(1, 3, N),
        "flag": RNG.integers(0, 2, N),
        "grade": RNG.choice(["poor", "fair", "good"], N),
        "home_own": HOME == "own",
        "home_rent": HOME == "rent",
        "amount": RNG.normal(size=N),
        "term": RNG.normal(size=N),
    }
)
REGION = pd.Series(RNG.choice(["north", "south"], N), name="region")
GRADES = ["poor", "fair", "good"]
COMMON_TOWNS = DATA.town.value_counts().index[:5]
# What each row should be called.
NAMES = {
    "job": DATA.job.replace("missing", "“missing”").fillna("missing"),
    "town": DATA.town.where(
        DATA.town.isin(COMMON_TOWNS), f"{DATA.town.nunique() - 5} other levels"
    ),
    "sex": DATA.sex.map({1: "female", 2: "male"}),
    "flag": DATA.flag.astype(str),
    "home": HOME.replace("free", "none of these"),
}


def score(x):
    return x.age.fillna(30) * (1 + x.flag) + 9 * (x.job == "clerk") + x.town.str.len() + x.amount


EXPLAINER = rs.Explainer(
    score,
    DATA,
    context=REGION,
    groups={"home": ["home_own", "home_rent"], "loan": ["amount", "term"]},
    features={
        "sex": rs.Feature("Sex", values={1: "female", 2: "male"}),
        "grade": rs.Feature(order=GRADES),
    },
)
FOUND = EXPLAINER(DATA, DATA[:5])


def nearest_names(labels, y):
    places, names = zip(*labels, strict=True)
    return np.array(names)[np.abs(np.subtract.outer(y, places)).argmin(axis=1)]


def points_of(chart, key):
    """Which of a beeswarm's points lie in a feature's lane."""
    place = [lane.key for lane in chart.y_axis.lanes].index(key)
    top, bottom = chart.y_axis.edges()[place : place + 2]
    return (chart.points.y > top) & (chart.points.y < bottom)


@pytest.mark.parametrize("name", NAMES)
def test_each_point_lies_beside_the_name_of_its_level(name):
    chart = beeswarm(FOUND, Options())
    inside = points_of(chart, name)
    assert chart.points.rows[inside].tolist() == list(range(N))
    np.testing.assert_array_equal(chart.points.x[inside], FOUND.to_frame()[name])
    assert np.isnan(chart.shading.shares[inside]).all()
    ax = draw(chart, Figure().add_subplot())
    ticks = [(text.get_position()[1], text.get_text()) for text in ax.get_yticklabels(minor=True)]
    y = ax.collections[0].get_offsets()[inside, 1]
    assert nearest_names(ticks, y).tolist() == NAMES[name].tolist()
    figure = ChartFigure(print, print, print)
    figure.show(chart, "")
    captions = zip(figure._captions.y, figure._captions.text, strict=True)
    assert nearest_names(captions, figure._points.y[inside]).tolist() == NAMES[name].tolist()
    figure.close()


def test_only_ordered_things_are_low_and_high():
    chart = beeswarm(FOUND, Options())
    for name, own in {"age": DATA.age, "grade": DATA.grade.map(GRADES.index)}.items():
        ranks = own.rank()
        expected = (ranks - ranks.min()) / (ranks.max() - ranks.min())
        np.testing.assert_allclose(chart.shading.shares[points_of(chart, name)], expected)
    labels = chart.y_axis.names() + chart.y_axis.captions()
    gaps = chart.points.y[points_of(chart, "age")][DATA.age.isna()]
    assert set(nearest_names(labels, gaps)) == {"missing"}
    assert list(chart.legend) == ["no order"]
    levels_only = rs.Explainer(lambda x: x.flag, DATA[["flag", "job"]])(DATA[["flag", "job"]][:9])
    assert beeswarm(levels_only, Options()).shading is None


def test_the_numbers_give_each_level():
    table = {row.cells[0]: row.cells[1] for row in beeswarm(FOUND, Options()).table}
    for level, mean in FOUND.to_frame().job.groupby(NAMES["job"]).mean().items():
        assert float(table[f"job: {level}"]) == pytest.approx(mean, rel=1e-4)


def test_panels_share_their_strips_and_a_thinned_chart_keeps_each_level():
    panels = {("", sex): FOUND[col("sex") == sex] for sex in ("female", "male")}
    grid = beeswarm_grid(panels, Options(max_points=240))
    assert grid.charts["", "female"].y_axis == grid.charts["", "male"].y_axis
    for key, chart in grid.charts.items():
        assert len(chart.points.x) <= 240
        assert f"of {len(panels[key])} rows" in chart.x_axis.label
        for name, expected in NAMES.items():
            inside, rows = points_of(chart, name), panels[key].index
            read = nearest_names(chart.y_axis.captions(), chart.points.y[inside])
            assert read.tolist() == expected[rows[chart.points.rows[inside]]].tolist()
            assert set(read) == set(expected[rows])


@pytest.mark.parametrize("name", [*NAMES, "region"])
def test_a_dependence_plots_legend_names_each_points_colour(name):
    ax = FOUND.plot(feature="age", color=name, ax=Figure().add_subplot())
    ax.figure.savefig(io.BytesIO(), dpi=20)
    legend = ax.get_legend()
    assert legend.get_title().get_text() == name.replace("sex", "Sex")
    pairs = zip(legend.get_patches(), legend.get_texts(), strict=True)
    meaning = {to_hex(patch.get_facecolor()): text.get_text() for patch, text in pairs}
    read = [meaning[to_hex(colour)] for colour in ax.collections[0].get_facecolors()]
    assert read == NAMES.get(name, REGION)[DATA.age.notna()].tolist()
    assert ax.get_xlabel() == "age (dashes: missing)"


def test_a_number_gets_a_colour_bar_in_its_own_values():
    ax = FOUND.plot(feature="home", color="age", ax=Figure().add_subplot())
    ticks = [(text.get_position()[0], text.get_text()) for text in ax.get_xticklabels()]
    x = ax.collections[0].get_offsets()[:, 0]
    assert nearest_names(ticks, x).tolist() == NAMES["home"].tolist()
    shares = pd.Series(ax.collections[0].get_array().filled(np.nan))
    pd.testing.assert_series_equal(shares.rank(), DATA.age.rank(), check_names=False)
    bar = ax.figure.axes[1]
    lowest, middle, highest = (float(text.get_text()) for text in bar.get_yticklabels())
    assert (bar.get_ylabel(), lowest, highest) == ("age", DATA.age.min(), DATA.age.max())
    assert middle == pytest.approx(DATA.age.median(), abs=1)
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["missing"]


@pytest.mark.parametrize(
    ("name", "options"), [("job", screen_options(560, False)), ("town", Options())]
)
def test_on_its_side_every_level_is_named_or_counted(name, options):
    chart = dependence(FOUND, Options(**vars(options) | {"feature": name}))
    read = pd.Series(nearest_names(chart.y_axis.names(), chart.points.y))
    own = DATA.town if name == "town" else NAMES[name]
    others = own[read != own]
    assert set(read[read != own]) <= {f"{others.nunique()} other levels"}
    assert others.empty == (name == "job")
    assert {row.cells[0]: int(row.cells[1]) for row in chart.table} == dict(read.value_counts())


def test_the_numbers_of_a_dependence_plot_are_means_over_bands():
    *bands, gaps = dependence(FOUND, Options(feature="age")).table
    assert gaps.cells[:2] == ["missing", str(DATA.age.isna().sum())]
    assert sum(int(row.cells[1]) for row in bands) == DATA.age.count()
    for (span, _, mean), _ in bands:
        inside = DATA.age.between(*map(float, span.split(" to ")))
        assert float(mean) == pytest.approx(FOUND.to_frame().age[inside].mean(), rel=1e-4)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"color": "regoin"}, "Did you mean 'region'"),
        ({"color": "loan"}, "Choose one of its columns"),
        ({"feature": "loan"}, "is a group"),
        ({"kind": "bar", "color": "sex"}, "for a dependence plot"),
    ],
)
def test_a_bad_colour_is_refused(arguments, cause):
    with pytest.raises(rs.InputError, match=cause):
        FOUND.plot(**arguments)


def test_each_viewer_has_their_own_dependence_chart_and_a_point_opens_its_row():
    workbench = rs.Workbench(EXPLAINER, DATA[100:140], {"few": col("age") < 23})
    ann, bob = Person(workbench, "Ann"), Person(workbench, "Bob")
    bob.do("look", attribution="dependence")
    ann.do("look", attribution="dependence", feature="loan")
    assert "is a group" in ann.sees.attribution["message"]
    ann.do("look", feature="job", color="nonsense")
    assert ann.sees.attribution["failed"]
    offered = [name for name, _ in ann.sees.attribution["pickers"]["colors"]]
    assert offered[-4:] == ["home", "amount", "term", "region"]
    ann.do("look", feature="age", color="region")
    assert (bob.sees.attribution["pickers"]["color"], bob.sees.attribution["legend_title"]) == (
        "",
        "",
    )
    assert (
        bob.sees.attribution["pickers"]["feature"]
        == workbench.explanation.to_frame().abs().mean().idxmax()
    )
    meaning = {each["colour"]: each["label"] for each in ann.sees.attribution["legend"]}
    figure = seat(workbench).figures["attribution"]
    rows = DATA[100:140].dropna(subset="age").index
    assert [meaning[colour] for colour in figure._points.colors] == REGION[rows].tolist()
    figure._point_clicked(None, {"data": {"index": 20}})
    assert workbench.explanation.index.tolist() == [rows[20]]
    assert bob.sees.attribution["tab"] == "waterfall"
    workbench.close()
