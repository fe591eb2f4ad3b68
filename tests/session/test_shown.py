"""What the builder, the graph editor, the row table and the charts say is true, and whole."""

import itertools
import pickle

import networkx
import numpy as np
import pandas as pd
import pytest

import rshap_widget as rs
from rshap_widget import col
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.plots.belief import belief
from rshap_widget.plots.chart import Axis, Chart, Lane, Lanes, Text
from rshap_widget.plots.kinds import KINDS
from rshap_widget.plots.names import fitted, text_width
from rshap_widget.plots.options import Options
from rshap_widget.plots.side_by_side import side_by_side
from rshap_widget.session import commands as do
from rshap_widget.session import reference_sizes as sizing
from rshap_widget.session.edits.graph import edit_graph
from rshap_widget.session.edits.subspace import edit_subspace
from rshap_widget.session.messages import on_screen
from rshap_widget.session.profiles import Profiles
from rshap_widget.ui.bqplot_renderer import screen_options
from rshap_widget.ui.chart_room import threshold_line
from rshap_widget.ui.views.cohort_counts import Sizes
from rshap_widget.ui.views.rows import RowFinder
from rshap_widget.ui.views.subspace import subspace_view

RANDOM = np.random.default_rng(0)
N = 120
DATA = pd.DataFrame(
    {
        "age": RANDOM.integers(18, 70, N),
        "debt": np.where(RANDOM.random(N) < 0.2, np.nan, RANDOM.normal(size=N).round(1)),
        "job": RANDOM.choice(["clerk", "nurse", "pilot", None], N),
        "seen": pd.Timestamp("2020-01-01") + pd.to_timedelta(RANDOM.integers(0, 400, N), "D"),
        "term": pd.Categorical(RANDOM.choice([36, 12, 24], N), [36, 12, 24]),
    }
)
EXPLAINER = rs.Explainer(
    lambda x: x["age"] / 10 + x["debt"].fillna(0),
    DATA,
    features={"age": rs.Feature("Age at entry", unit="years")},
)
DATASET = EXPLAINER.engine.dataset
PROFILES = Profiles(DATASET)


def edited(*edits):
    subspace = rs.Subspace()
    for edit in edits:
        command = do.EditSubspace(do="edit_subspace", target="candidate", edit=edit)
        subspace = edit_subspace(subspace, command.edit, PROFILES, DATASET.take(slice(1)))
    return subspace


def card(column, *changes):
    edits = [{"do": "change_condition", "key": f"0:{column}", **each} for each in changes]
    subspace = edited({"do": "add_condition", "column": column}, *edits)
    return subspace_view(subspace, PROFILES, DATASET.take(slice(1)))


def test_a_bound_leaves_out_missing_values_unless_they_were_chosen():
    assert card("debt", {"low": "0"}).count == (DATA["debt"] >= 0).sum()
    assert card("debt", {"gaps": "in"}, {"low": "0"}).count == (~(DATA["debt"] < 0)).sum()
    dragged = card("debt", {"brush": (None, 0.5)})
    assert dragged.count == (DATA["debt"] <= float(dragged.cards[0].high)).sum()


@pytest.mark.parametrize(
    ("typed", "shown", "days"),
    [("30", "30 days", 30), ("2 weeks", "14 days", 14), ("48 hours", "48 hours", 2)],
)
def test_a_width_on_dates_has_a_unit(typed, shown, days):
    view = card("seen", {"mode": "within"}, {"width": typed})
    assert view.cards[0].width == shown
    assert view.count == ((DATA["seen"] - DATA["seen"][0]).abs().dt.days <= days).sum()


def test_a_width_is_never_guessed():
    assert card("seen", {"mode": "within"}).cards[0].width == "40 days"
    assert card("age", {"mode": "within"}, {"width": "1 year"}).cards[0].width_unit == "years"
    with pytest.raises(rs.InputError, match="Write days"):
        card("seen", {"mode": "within"}, {"width": "1 m"})


RELATIVE = [
    col("job").same(),
    col("debt").same(),
    col("debt").within(0.3),
    col("age").at_least_own(),
    col("seen").within("20 days"),
    col("term").at_most_own(),
    rs.prediction.at_most_own(),
    ~col("job").same(),
    col("age").within(2) | (col("debt") > 1),
    col("age") > 60,
]


def sizes_of(subspace):
    explained = ExplainedRows.at(DATASET, np.arange(0, N, 3))
    return sizing.reference_sizes(subspace, explained, EXPLAINER.engine.resolver, rs.Marginal())


def sizes_one_by_one(subspace):
    resolver = EXPLAINER.engine.resolver
    owns = [DATASET.take(np.array([row])) for row in range(0, N, 3)]
    return [len(resolver.selector(subspace, own, rs.Marginal()).members(subspace)) for own in owns]


def test_a_cohorts_counts_are_those_of_its_rows_one_by_one():
    subspaces = [rs.Subspace(*pair) for pair in itertools.permutations(RELATIVE, 2)]
    subspaces.append(rs.Subspace(*RELATIVE[2:7]))
    subspaces.append(rs.Subspace.just_passing(5, n=15).where(col("job").same()))
    subspaces.append(rs.Subspace(rs.prediction > 4).hold("term"))
    for subspace in subspaces:
        assert sorted(sizes_of(subspace)) == sorted(sizes_one_by_one(subspace)), subspace


def test_a_count_of_only_some_rows_says_so(monkeypatch):
    monkeypatch.setattr(sizing, "_MOST_PAIRS_TESTED", 500)
    subspace = rs.Subspace(col("age").at_least_own(), col("debt").within(0.3))
    counted = sizes_of(subspace)
    assert set(counted) <= set(sizes_one_by_one(subspace))
    view = Sizes(counted, 40).view("row 0")
    assert view.sizes.startswith("about ")
    assert view.remarks[0] == f"Counted for only {len(counted)} of the 40 explained rows."


def test_side_by_side_bars_are_means_over_the_same_rows():
    rows = DATA[:30]
    peers = EXPLAINER(rows, col("job").same() & (col("job") != "nurse"))
    classical = EXPLAINER(rows)
    kept = (rows["job"] != "nurse").to_numpy()
    chart = side_by_side({"peers": peers, "classical": classical}, Options())
    drawn = sorted(bar.end for bar in chart.bars[1::2])
    np.testing.assert_allclose(drawn, np.sort(classical.values[kept].mean(axis=0)), atol=1e-12)
    assert f"{kept.sum()} of 30 rows" in chart.x_axis.label


def moved(graph, features, where, beside=None):
    edit = do.PlaceFeatures(do="place_features", features=features, where=where, beside=beside)
    return edit_graph(graph, edit, graph.features)


def test_a_stage_takes_its_flag_and_its_arrows_along():
    graph = rs.CausalGraph(["a", ["b", "c"], "d", "e"], [(0, 1), (1, 2)], [0, 1, 0, 0])
    assert str(moved(graph, ["b", "c"], "apart")) == ("a → d; e; {b, c} (confounded: {b, c})")
    assert moved(graph, ["b", "c"], "last").confounded == (False, False, False, True)
    assert str(moved(graph, ["b", "c"], "beside", "e")) == (
        "a → {e, b, c}; {e, b, c} → d (confounded: {e, b, c})"
    )
    assert moved(graph, ["b"], "beside", "c") == graph
    assert moved(graph, ["b"], "apart").confounded == (False, True, False, False, False)


def test_no_move_changes_the_order_of_what_stays():
    def before(graph, names):
        closure = networkx.transitive_closure(graph.to_networkx())
        members = dict(closure.nodes(data="features"))
        pairs = [itertools.product(members[a], members[b]) for a, b in closure.edges]
        return {pair for pair in itertools.chain(*pairs) if set(pair) <= names}

    graph = rs.CausalGraph(list("abcde"), [(0, 1), (1, 2), (2, 3), (0, 4)])
    for features in [*itertools.combinations("abcde", 1), *itertools.combinations("abcde", 2)]:
        rest = set("abcde") - set(features)
        for where in ("last", "apart", "out"):
            assert before(moved(graph, features, where), rest) == before(graph, rest)
        for target in rest:
            after = before(moved(graph, features, "beside", target), rest)
            assert after >= before(graph, rest), (features, target)


LONG = [
    f"customer_average_balance_last_{days}_days_{account}_account_in_total_amount"
    for days in (30, 60, 90, 180)
    for account in ("checking", "savings", "credit")
]


@pytest.mark.parametrize("width", [320, 560, 900])
def test_every_feature_is_drawn_or_counted_and_is_in_the_table(width):
    data = pd.DataFrame(np.random.default_rng(1).integers(1000, 9000, (20, 12)), columns=LONG)
    explainer = rs.Explainer(lambda x: x.sum(axis=1), data)
    one, many = explainer(data[:1]), explainer(data[:3])
    for show_all in (False, True):
        options = screen_options(width, show_all)
        charts = [KINDS[kind].describe(many, options) for kind in ("bar", "beeswarm")]
        charts.append(side_by_side({"all": many}, options))
        charts.append(KINDS["waterfall"].describe(one, options))
        for chart in charts:
            lanes = [lane for lane in chart.y_axis.lanes if lane.key]
            assert len(lanes) + chart.folded == 12
            assert bool(chart.folded) != show_all
            assert len({lane.name for lane in lanes}) == len(lanes)
            assert max(text_width(lane.name) for lane in lanes) <= options.name_width
            assert {row.cells[0] for row in chart.table} >= set(LONG)
        assert all(lane.name.endswith(f"{data[lane.key][0]:,}") for lane in lanes)


def test_a_cut_name_keeps_what_tells_it_from_the_others():
    for width in range(16, 70):
        assert len({fitted(name, LONG, width) for name in LONG}) == len(LONG), width
    assert "90" in fitted(LONG[6], LONG, 28)
    assert "che" in fitted(LONG[6], LONG, 28)


def test_a_cut_off_line_is_broken_around_a_figure():
    texts = [Text(10, 0, "-0.0537"), Text(10, 2, "1"), Text(90, 1, "+0.2")]
    chart = Chart(Axis(""), Lanes([Lane("")] * 3), texts=texts)
    (piece,) = [each for each in threshold_line(chart, 40, pixel=1) if each.y[1] > 0]
    assert 0.2 < piece.y[0] < 0.5
    assert piece.y[1] == 2.5


def test_the_belief_chart_has_every_action():
    actions = [f"action {number}" for number in range(11)]
    table = {"good": dict(zip(actions, range(11), strict=True)), "bad": dict.fromkeys(actions, 0)}
    decision = rs.Decision(table, rs.Stated({"classical": [0.5, 0.5]}))
    chart = belief(EXPLAINER.rank(DATA[:1], {}, decision).best, decision.table, [])
    assert list(chart.legend) == [row.cells[0] for row in chart.table] == actions
    assert len({bar.colour for bar in chart.bars}) == 11


@pytest.mark.parametrize(
    ("search", "said"),
    [
        ("age = 30", "Write =="),
        ("age >", "value is missing"),
        ("age > 30 and", "condition is missing"),
        ("agee > 30", "Did you mean 'age'"),
        ("(age > 30", "bracket"),
        ("job == nurse", "put it in quotes"),
        ("job == 'nurse", "quotation mark"),
        ("job.is_in(['nurse'])", "Did you mean 'isin'"),
        ("seen > 2020-03-01", "date in quotes"),
        ("Age at entry > 30", "Age at entry is written age"),
        ("nures", "Did you mean 'nurse'"),
        ("debt", "is a column"),
        ("9999", "No row has '9999'"),
    ],
)
def test_a_mistyped_search_says_what_is_wrong(search, said):
    with pytest.raises(rs.InputError) as refusal:
        RowFinder(DATASET).page(do.FindRows(do="find_rows", search=search), DATASET)
    assert said in on_screen(refusal.value)


def test_a_search_takes_what_the_screen_prints():
    def count(search):
        return RowFinder(DATASET).page(do.FindRows(do="find_rows", search=search), DATASET).count

    assert count("age ≥ 40") == (DATA["age"] >= 40).sum()
    assert count(f"{DATA['age'][0]} years") == (DATA["age"] == DATA["age"][0]).sum()
    assert count("age > 900") == 0


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ({"do": "set_settings", "min_rows": "-1"}, "Fewest rows to win: This must be at least 0."),
        ({"do": "set_settings", "budget": "1.5"}, "Budget: '1.5' is not a whole number."),
        ({"do": "set_settings", "tolerance": "-1"}, "Tolerance: This must be at least 0."),
        (
            {"do": "set_value_function", "kind": "conditional", "eta": "2"},
            "Weight kept: This must be at most 1.",
        ),
    ],
)
def test_a_refusal_names_the_field_as_the_screen_does(command, said):
    workbench = rs.Workbench(EXPLAINER, DATA[:1])
    with pytest.raises(rs.InputError) as refusal:
        workbench.perform(command)
    assert on_screen(refusal.value) == said
    workbench.close()


def test_a_note_has_words_for_python_and_for_the_screen():
    (note,) = EXPLAINER(DATA[:30], col("job").same() & (col("job") != "nurse")).notes
    for each in (note, pickle.loads(pickle.dumps(note))):
        assert ".failed" in each
        assert ".failed" not in on_screen(each)
        assert each.kind == "empty"


def test_why_a_candidate_cannot_win_or_failed_is_said_in_the_screens_words():
    table = {"good": {"go": 1, "wait": 0}, "bad": {"go": -1, "wait": 0}}
    candidates = {
        "few": col("age") > 60,
        "none": col("age") > 900,
        "normal": (col("job") == "nurse", rs.Conditional("gaussian")),
    }
    stated = rs.Stated(dict.fromkeys([*candidates, "classical"], (0.9, 0.1)))
    decision = rs.Decision(table, stated)
    ranking = EXPLAINER.rank(DATA[:1], candidates, decision, min_rows=500, on_error="record")
    texts = [*ranking.notes(), *ranking.failed.values(), ranking.summary()]
    said = " ".join(map(on_screen, texts))
    assert "fewer than the 500 needed to win" in said
    for word in ("min_rows", "subspace", "gap"):
        assert word not in said
