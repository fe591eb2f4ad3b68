import gc
import threading
import time
import weakref

import ipywidgets
import numpy as np
import pandas as pd
import pytest
from oracles import assert_close, normal_table, premium
from seats import shown

import rshap_widget as rs
from rshap_widget import col, prediction
from rshap_widget.session.parsing.expressions import parse

NAMES = ['it\'s "odd"\n', "<b>年</b>", "plain"]
RNG = np.random.default_rng(0)
DATA = pd.DataFrame(
    {
        NAMES[0]: RNG.integers(0, 40, 90),
        NAMES[1]: RNG.choice(["a", "b'", None], 90),
        NAMES[2]: np.where(RNG.random(90) < 0.1, np.nan, RNG.normal(size=90)),
    }
)
EXPLAINER = rs.Explainer(
    lambda x: x[NAMES[0]] / 10 * (x[NAMES[1]] == "a") + x[NAMES[2]].fillna(0),
    DATA,
    context={"when": pd.date_range("2020", periods=90)},
)


def subspace_edit(name, **edit):
    return {"do": "edit_subspace", "target": "candidate", "name": name, "edit": edit}


def bound(name, **ends):
    return subspace_edit(name, do="change_condition", key="0", **ends)


def test_it_opens_on_a_contrast(credit, lender, people):
    near = rs.Workbench(lender).explanation
    assert 0.4 < near.predictions[0] < 0.5 < near.base_values[0]
    high = rs.Workbench(rs.Explainer(premium, people)).explanation
    assert high.predictions[0] > premium(people).quantile(0.9)
    assert abs(high.n_reference[0] - 120) <= 2


def test_the_last_edit_wins_and_work_is_off_the_main_thread():
    data, threads, seen = normal_table(300, 3), set(), []

    def slow(x):
        threads.add(threading.current_thread())
        time.sleep(0.02)
        return x["x0"] * x["x1"]

    explainer = rs.Explainer(slow, data)
    workbench = rs.Workbench(explainer, data[:1], {"c": prediction >= -9})
    workbench.observe(
        lambda change: seen.append((change.new, workbench.explanation)), "explanation"
    )
    workbench.wait()
    threads.clear()
    for low in np.linspace(-1, 0.5, 40):
        workbench.perform(bound("c", low=f"{low:.4f}"))
    result = workbench.explanation
    assert threading.main_thread() not in threads
    assert_close(result.values, explainer(data[:1], prediction >= 0.5).values)
    assert seen[-1] == (result, result)
    assert len(seen) < 20


def test_estimates_sharpen_and_end_at_the_apis(credit, lender):
    workbench, errors = rs.Workbench(lender, credit.rows, credit.candidates), []
    workbench.wait()
    caption = shown(workbench)
    caption.observe(
        lambda change: errors.append(float(change.new["rows"][1]["cells"][2])), "attribution"
    )
    workbench.perform({"do": "set_value_function", "kind": "conditional"})
    assert_close(
        workbench.explanation.values,
        lender(credit.rows, credit.candidates["approved"], rs.Conditional()).values,
        1e-11,
    )
    assert errors[0] > 2 * errors[-1]


def test_errors_reach_python_and_the_screen():
    workbench = rs.Workbench(EXPLAINER, DATA[:1], {"c": prediction >= 0})
    workbench.wait()
    workbench.observe(lambda _: 1 / 0, "ranking")
    workbench.perform(bound("c", low="99"))
    with pytest.raises(rs.EmptyReferenceError):
        _ = workbench.explanation
    assert "ZeroDivisionError" in shown(workbench).status["error"]
    assert list(workbench.ranking.failed) == ["c"]


def test_closing_frees_threads_widgets_and_data():
    from ipywidgets.widgets.widget import _instances

    data, widgets = normal_table(3000, 12), set(_instances)
    explainer = rs.Explainer(lambda x: np.tanh(x.sum(axis=1)), data)
    workbench, held = (
        rs.Workbench(explainer, data[:200], None, None, rs.Conditional()),
        weakref.ref(explainer.engine.dataset.model),
    )
    time.sleep(0.3)
    workbench.close()
    del explainer
    for thread in threading.enumerate():
        if thread.name == "rshap-widget":
            thread.join(20)
            assert not thread.is_alive()
    gc.collect()
    assert held() is None
    assert [type(_instances[key]) for key in set(_instances) - widgets] == []


def test_a_signature_lapses_on_an_edit_and_dropped_candidates_are_kept(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rs.Review(EXPLAINER(DATA[:1], prediction >= 0)).sign("A").save("a.rshap")
    workbench = rs.Workbench.open("a.rshap", EXPLAINER)
    assert workbench.review.signatures[0].current
    workbench.perform(bound("reference", low="0.5"))
    assert not workbench.review.signatures[0].current
    workbench.undo()
    assert workbench.review.signatures[0].current
    workbench.perform({"do": "add_candidate"})
    workbench.perform({"do": "remove_candidate", "name": "candidate"})
    rs.Review.load("a.rshap").comment("From elsewhere", "B").save("a.rshap")
    assert "were kept" in workbench.perform({"do": "save", "path": "a"})["notice"]
    saved = rs.Review.load("a.rshap")
    assert ([d.candidate.name for d in saved.case.dropped], saved.comments[0].author) == (
        ["candidate"],
        "B",
    )
    with pytest.raises(ValueError, match="notebook's folder"):
        workbench.perform({"do": "save", "path": "../a"})
    with pytest.raises(FileExistsError):
        rs.Workbench(EXPLAINER).perform({"do": "save", "path": "a"})
    other = rs.Workbench.open("a.rshap", rs.Explainer(lambda x: x["plain"].fillna(0), DATA))
    assert other.review.digest != saved.digest


def test_the_browser_gets_no_more_of_a_large_table_than_of_a_small_one():
    sizes = []
    for rows in (1000, 100_000):
        workbench = rs.Workbench(rs.Explainer(lambda x: x["x0"], normal_table(rows, 3)))
        workbench.wait()
        sizes.append(
            len(
                repr(
                    [
                        shown(workbench).editors,
                        workbench.perform({"do": "find_rows", "sort": "x1"}),
                    ]
                )
            )
        )
    assert sizes[1] < 1.2 * sizes[0]


def test_expressions_are_parsed_and_never_run():
    condition = (
        (col(NAMES[0]).within(2) | ~(prediction > prediction.quantile(0.2)))
        & col("b").isin(["x", None])
        & (col("c") != -1.5)
    )
    assert parse(repr(condition)) == condition
    assert (
        parse("1 < a <= 2 and not b.same()") == (col("a") > 1) & (col("a") <= 2) & ~col("b").same()
    )
    for text in ["print(1)", "a.__class__", "a", "a > b", "col('a').isin(x for x in [1])"]:
        with pytest.raises(ValueError, match="not a condition"):
            parse(text)


def test_an_editor_alone_is_an_ordinary_value_widget():
    editor, seen = rs.GraphEditor(["a", "b"]), []
    editor.observe(lambda change: seen.append(change.new), "value")
    editor.value = rs.CausalGraph.from_order(["b", "a"])
    assert isinstance(editor, ipywidgets.ValueWidget)
    assert (editor.view["edges"], seen) == ([[0, 1]], [editor.value])


def test_a_reopened_search_keeps_its_order_and_held_out_rewards(tmp_path, credit, lender):
    found = lender.suggest(credit.rows, credit.decision)
    rs.Review(found).sign("A").save(tmp_path / "a.rshap")
    workbench = rs.Workbench.open(tmp_path / "a.rshap", lender)
    exec(workbench.to_code(), scope := {"explainer": lender})
    assert repr(workbench.ranking) == repr(scope["ranking"]) == repr(found)
    assert workbench.review.signatures[0].current
    workbench.perform({"do": "add_candidate"})
    assert "found by search, which flatters it" in repr(workbench.ranking)
    assert not workbench.review.signatures[0].current


@pytest.mark.parametrize("cut", [-1.5, 1.5])
def test_it_opens_on_a_contrast_when_most_predictions_tie(cut):
    first = rs.Workbench(rs.Explainer(lambda x: x["x0"] > cut, normal_table(200, 2))).explanation
    assert abs(first.values[0, 0]) == 1


def test_all_four_values_change_before_any_observer_hears():
    names = ["selected", "explanation", "ranking", "review"]
    workbench = rs.Workbench(EXPLAINER, DATA[:1], {"c": prediction >= 0, "d": prediction >= 1})
    workbench.wait()
    seen = []
    workbench.observe(lambda _: seen.append([getattr(workbench, name) for name in names]), names)
    workbench.perform({"do": "remove_candidate", "name": "c"})
    latest = [getattr(workbench, name) for name in names]
    assert seen == [latest] * 4
    workbench.close()


def test_completion_offers_only_what_users_should_touch():
    workbench = rs.Workbench(EXPLAINER)
    for widget in (workbench, rs.SubspaceBuilder(EXPLAINER), rs.GraphEditor([]), rs.UtilityTable()):
        assert {"observe", "layout", "close"} <= set(dir(widget))
        assert not {"comm", "send_state", "publish"} & set(dir(widget))
        assert all(hasattr(widget, name) for name in dir(widget))
        widget.close()
