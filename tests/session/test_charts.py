import io
import re
from typing import get_args, get_type_hints

import bqplot
import numpy as np
import pandas as pd
import pytest
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from seats import seat, shown

import rshap_widget as rs
from rshap_widget.plots.belief import belief
from rshap_widget.plots.kinds import KINDS
from rshap_widget.plots.matplotlib_renderer import draw
from rshap_widget.plots.options import Options
from rshap_widget.plots.rewards import rewards
from rshap_widget.plots.side_by_side import side_by_side
from rshap_widget.ui.bqplot_renderer import ChartFigure

ODD = r"_$\bad{$"
DATA = pd.DataFrame(
    {
        ODD: [1.0, np.nan, 3.0, 4.0, 5.0, 6.0],
        "job": ["a", ODD, "a", "b", "a", "b"],
        "when": pd.date_range("2020-01-01", periods=6, freq="W", tz="Asia/Tokyo"),
    }
)
EXPLAINER = rs.Explainer(lambda x: x[ODD].fillna(0) + (x["job"] == "a"), DATA)
DECISION = rs.Decision(
    {ODD: {ODD: 2, "wait": 0}, "no": {ODD: -1, "wait": 0}},
    rs.Recourse(rs.prediction >= 4, {ODD: [rs.Change(ODD)], "wait": []}),
)


def every_chart():
    cohort = EXPLAINER(DATA)
    ranking = EXPLAINER.rank(DATA[:1], {ODD: rs.prediction >= 4}, DECISION)
    for kind in KINDS.values():
        for feature in DATA:
            yield kind.describe(cohort, Options(feature=feature))
    yield side_by_side({ODD: cohort, "classical": cohort}, Options(max_features=2))
    yield rewards(ranking, Options(), [ODD, "classical", "failed"])
    yield belief(ranking.best, DECISION.table, [1 / 3])


def test_both_renderers_draw_every_chart_and_text_stays_text():
    on_screen = ChartFigure(print, print, print)
    for chart in every_chart():
        ax = Figure().add_subplot()
        assert draw(chart, ax) is ax
        ax.figure.savefig(io.BytesIO(), dpi=20)
        if chart.legend:
            assert [text.get_text() for text in ax.get_legend().get_texts()] == list(chart.legend)
        on_screen.show(chart, "")
        on_screen.widget.get_state()
    on_screen.close()


def test_the_two_waterfalls_are_the_same_picture():
    # The screen cuts long names shorter, so these are brief.
    data = DATA.drop(columns="when")
    explainer = rs.Explainer(lambda x: x[ODD].fillna(0) + (x["job"] == "a"), data)
    workbench = rs.Workbench(explainer, data[:1], {"peers": rs.col("job").same()})
    ax = workbench.explanation.plot(ax=Figure().add_subplot())
    caption, figure = shown(workbench).attribution, seat(workbench).figures["attribution"].widget
    labels = [list(mark.text) for mark in figure.marks if isinstance(mark, bqplot.Label)]
    assert [label.get_text() for label in ax.get_yticklabels()] == labels[0]
    assert [text.get_text() for text in ax.texts] == labels[-1]
    assert "matched" in labels[-1]
    legend = [text.get_text() for text in ax.get_legend().get_texts()]
    assert legend == [swatch["label"] for swatch in caption["legend"]]
    ends = [(bar.get_x(), bar.get_x() + bar.get_width()) for bar in ax.patches]
    np.testing.assert_allclose(ends, figure.marks[1].x[:, :2])
    workbench.close()


def test_dates_are_plotted_as_the_column_shows_them():
    ax = EXPLAINER(DATA).plot(feature="when", ax=Figure().add_subplot())
    first = ax.collections[0].get_offsets()[0, 0]
    assert first == ax.convert_xunits(np.datetime64("2020-01-05"))


def test_plots_signature_lists_every_kind():
    hints = get_type_hints(rs.Explanation.plot, localns={"Axes": Axes})
    assert set(get_args(hints["kind"])) == {"auto", *KINDS}


def test_an_unknown_tab_is_refused_by_name():
    workbench = rs.Workbench(EXPLAINER, DATA[:1])
    with pytest.raises(rs.InputError, match=re.escape("Did you mean 'cohort'?")):
        workbench.perform({"do": "look", "attribution": "cohorts"})
    workbench.close()
