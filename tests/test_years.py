"""Years are written 2003, amounts keep their separators, and one of a unit is singular."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import rshap_widget as rs
from rshap_widget.session.messages import on_screen

YEARS = np.arange(2000, 2008)


def explainer_of(name, values, **features):
    data = pd.DataFrame({name: values, "rent": np.arange(8) * 150 + 1500})
    return rs.Explainer(
        lambda x: x[name].astype(float).fillna(2000) + x["rent"] / 1e4, data, features=features
    ), data


@pytest.mark.parametrize(
    ("name", "values", "unit", "expected"),
    [
        ("built", YEARS, None, "2003"),
        ("built", [*YEARS[:7], np.nan], None, "2003"),
        ("built", pd.Categorical(YEARS * 1.0), None, "2003"),
        ("renovated", [0, 0, 0, *YEARS[3:]], None, "2003"),
        ("YearFounded", YEARS - 600, None, "1403"),
        ("founded", YEARS - 600, "year", "1403"),
        ("fee", YEARS - 600, None, "1,403"),
        ("fee", YEARS, "€", "€2,003"),
        ("hours_per_year", YEARS - 600, None, "1,403"),
        ("term", YEARS - 2002, "months", "1 month"),
        ("delay", YEARS - 2002, "ms", "1 ms"),
    ],
)
def test_a_value_is_written_as_its_column_means_it(name, values, unit, expected):
    explainer, data = explainer_of(name, values, **{name: rs.Feature(unit=unit)})
    explanation = explainer(data[3:4])
    assert explanation.shown([0], 0) == [expected]
    assert explanation.shown([0], 1) == ["1,950"]


def test_years_are_bare_in_plans_conditions_reports_and_ticks(tmp_path):
    explainer, data = explainer_of("built", YEARS * 1.0)
    plans = explainer.plan(data[3:4], ["built"], goal=rs.prediction >= 2005)
    assert "from 2003 to 2005" in str(plans)
    with pytest.raises(rs.EmptyReferenceError) as refusal:
        explainer(data[3:4], rs.col("built") > 2030.0)
    assert "No row meets every condition. Relax “built > 2030”" in on_screen(refusal.value)
    saved = rs.Review(explainer(data[3:4])).save(tmp_path / "a.rshap")
    assert ">2003<" in rs.Review.load(tmp_path / "a.rshap").to_html()
    assert saved.verify(explainer)
    ax = explainer(data[2:4]).plot(feature="built", ax=Figure().add_subplot())
    assert {"2002", "2003"} <= {label.get_text() for label in ax.get_xticklabels()}


def test_a_column_of_years_adds_nothing_to_the_table_of_reasons():
    years, data = explainer_of("built", YEARS)
    amounts, other = explainer_of("built", YEARS * 2)
    columns = years(data[:1]).reasons(higher_is_better=True).columns
    assert list(columns) == list(amounts(other[:1]).reasons(higher_is_better=True).columns)
