"""The paper's three studies, by mouse and keyboard alone, against the API's own numbers."""

import numpy as np
import pytest
from drawn_charts import assert_rewards, assert_waterfall
from playwright.sync_api import expect

import rshap_widget as rs
from lab import button, drag, enter, field, paste
from rshap_widget import col, prediction, studies


def opened(server, study):
    notebook = server.run(
        f"import rshap_widget as rs\nstudy = rs.studies.{study}()\nwb = "
        "rs.Workbench(rs.Explainer(study.model, study.data))\nwb"
    )
    return notebook, notebook.bench()


def pick(scope, label, name):
    button(scope, label).click()
    field(scope, label).fill(name)
    field(scope, label).press("Enter")


def pick_row(bench, label):
    bench.locator(".rs-subject").click()
    field(bench, "Search the rows").fill(label)
    button(bench, f"Explain row {label}").click()
    expect(bench.locator(".rs-subject")).to_contain_text(f"Row {label}")


def rename(bench, name):
    enter(bench, "Name of the candidate", name)
    expect(bench.locator(".rs-chip[aria-pressed=true]", has_text=name)).to_be_visible()


def declare(bench, action, how, feature):
    pick(bench, f"Add a change to {action}", feature)
    field(bench, f"How {action} changes {feature}").select_option(how)


def draw_order(bench, stages):
    """Drag a stage's first feature to make it, and move the others there by keyboard."""
    button(bench, "Causal order").click()
    for index, (first, *others) in enumerate(stages):
        drag(button(bench.locator(".rs-tray"), first), bench.locator("[data-drop=last]"))
        expect(bench.locator(".rs-node")).to_have_count(index + 1)
        for name in others:
            button(bench.locator(".rs-tray"), name).press("Enter")
        button(bench.locator(".rs-node").nth(index), "Move here").press("Enter")
        expect(bench.locator(".rs-node").nth(index).locator(".rs-chip")).to_have_count(
            len(others) + 1
        )


def assert_shows(bench, ranking, names, selected):
    found = ranking[selected].explanation
    assert_rewards(bench, [ranking[name].reward for name in names])
    assert_waterfall(bench, found.base_values.mean(), found.values.mean(axis=0))
    expect(bench.locator(".rs-answer")).to_contain_text(ranking.summary().partition("), ")[2])


def test_recourse_for_ruth(server, credit, lender):
    notebook, bench = opened(server, "credit")
    pick_row(bench, "64")
    rename(bench, "peers")
    enter(bench, "minimum of prediction", "0,74")
    for name, mode in [("gender", "same"), ("marital", "same"), ("age", "at_least_own")]:
        pick(bench, "Add a condition", name)
        field(bench, f"Test of {name}").select_option(mode)
    expect(bench.locator(".rs-count")).to_have_text("121 of 1,000 rows")
    button(bench, "Decision").click()
    bench.get_by_role("button", name="Recourse").click()
    paste(
        field(bench, "Utility of act if goal reached"),
        "\tapproved\tdenied\r\nsave more\t1\t−2\r\nborrow less\t2\t–1\r\nrepay "
        "sooner\t2\t-1\r\n\t\t\r\n",
    )
    bench.get_by_role("button", name="'approved' means that the goal is reached").click()
    declare(bench, "save more", "up", "savings")
    declare(bench, "borrow less", "down", "amount")
    declare(bench, "repay sooner", "down", "duration")
    candidates = {"peers": credit.candidates["peers"]}
    assert_shows(
        bench,
        lender.rank(credit.rows, candidates, credit.decision),
        ["peers", "classical"],
        "peers",
    )
    expect(bench.locator(".rs-best")).to_contain_text("76%")

    button(bench, "Compare with").click()
    enter(bench, "minimum of prediction", "0.77")
    narrower = lender.rank(
        credit.rows,
        {"peers": rs.Subspace(prediction >= 0.77, *candidates["peers"].conditions[1:])},
        credit.decision,
    )
    expect(bench.locator(".rs-count")).to_have_text(
        f"{narrower['peers'].n_reference} of 1,000 rows"
    )
    assert_shows(bench, narrower, ["peers", "classical"], "peers")
    button(bench, "Undo").click()

    draw_order(bench, credit.order.components)
    button(bench, "Causal").click()
    causal = lender.rank(credit.rows, candidates, credit.decision, rs.Causal(credit.order))
    assert_shows(bench, causal, ["peers", "classical"], "peers")
    np.testing.assert_allclose(
        notebook.python("wb.explanation.values"), causal["peers"].explanation.values, atol=1e-9
    )


def test_discovery_for_bert_and_ernie(server):
    study, (notebook, bench) = studies.diabetes(), opened(server, "diabetes")
    explainer, names = rs.Explainer(study.model, study.data), ["low bmi", "low bp", "classical"]
    pick_row(bench, "130")
    for name in ("bmi", "bp"):
        if name == "bp":
            button(bench, "Add a candidate").click()
            expect(field(bench, "Name of the candidate")).to_have_value("candidate")
        rename(bench, f"low {name}")
        button(bench, "Remove the condition on prediction").click()
        pick(bench, "Add a condition", name)
        enter(bench, f"maximum of {name}", "p20")
    expect(bench.locator(".rs-count")).to_have_text("103 of 442 rows")
    button(bench, "Decision").click()
    bench.get_by_role("button", name="Recourse").click()
    for index, (action, feature) in enumerate([("low-fat", "bmi"), ("low-carb", "bp")], 1):
        enter(bench, f"Name of action {index}", action)
        declare(bench, action, "down", feature)
    enter(bench, "maximum of prediction", "200")
    button(bench, "Leave out the maximum of prediction itself").click()
    for taste, keys in [("low-fat", ["5", "1", "-1", "-6"]), ("low-carb", ["1", "5", "-6", "-1"])]:
        for outcome, (upper, lower) in zip(
            ["goal reached", "not reached"], [keys[:2], keys[2:]], strict=True
        ):
            field(bench, f"Utility of low-fat if {outcome}").fill(upper)
            bench.page.keyboard.press("Enter")
            bench.page.keyboard.type(f"{lower}\n")
        ranking = explainer.rank(study.rows, study.candidates, studies.diet(taste))
        assert ranking.best.action == taste
        assert_shows(bench, ranking, names, "low bp")
    draw_order(bench, study.order.components)
    button(bench, "Causal").click()
    button(bench, "Method").click()
    field(bench, "Sampler").select_option("gaussian")
    causal = explainer.rank(
        study.rows, study.candidates, studies.diet("low-carb"), rs.Causal(study.order, "gaussian")
    )
    assert_shows(bench, causal, names, "low bp")
    assert notebook.python("wb.ranking.best.name") == causal.best.name


def test_auditing_compas(server, compas):
    notebook, bench = opened(server, "compas")
    bench.locator(".rs-subject").click()
    button(bench, "A cohort").click()
    drawer = bench.locator(".rs-drawer")
    pick(drawer, "Add a condition", "prediction")
    enter(drawer, "maximum of prediction", "")
    enter(drawer, "minimum of prediction", "p95")
    expect(bench.locator(".rs-subject")).to_contain_text(f"{len(compas.cohort)} rows")
    bench.locator(".rs-subject").click()
    rename(bench, "young, low risk")
    enter(bench, "maximum of prediction", "p50")
    for name, bound, text in [("age", "maximum", "33"), ("priors", "minimum", "1")]:
        pick(bench, "Add a condition", name)
        enter(bench, f"{bound} of {name}", text)
    button(bench, "Decision").click()
    bench.get_by_role("button", name="Audit").click()
    field(bench, "Audited column").select_option("race")
    expect(field(bench, "Group")).to_have_value("African-American")
    enter(bench, "Versus", "Caucasian")
    enter(bench, "Materiality", "0.25")
    field(bench, "Direction").select_option("higher")
    paste(field(bench, "Utility of act if biased"), "biased not biased\nsue 5 –1\ndo not sue 0 0")
    button(bench, "Waterfall").click()
    ranking = rs.Explainer(compas.model, compas.data).rank(
        compas.rows, compas.candidates, compas.decision
    )
    found, result = ranking["young, low risk"].explanation, ranking["young, low risk"].audit
    assert_waterfall(bench, found.base_values.mean(), found.values.mean(axis=0))
    expect(bench.locator(".rs-answer")).to_contain_text(ranking.summary().partition(" Each ")[0])
    expect(bench.locator(".rs-reward .rs-chart")).to_contain_text(f"{result.gap:+.3g}")
    draw_order(bench, compas.order.components)
    button(bench, "Against belief").click()
    expect(bench.locator(".rs-reward .rs-chart")).to_contain_text("break-even 17%")
    assert notebook.python("wb.ranking.best.action") == "sue"


@pytest.mark.parametrize("low", [None, 0.5])
def test_a_waterfall_that_crosses_zero(server, low):
    notebook = server.run(
        "import numpy as np, pandas as pd, rshap_widget as rs\n"
        "data = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 3)), columns=list('abc'))\n"
        "explainer = rs.Explainer(lambda x: 3 * x['a'] - 4 * x['b'] + x['c'], data)\n"
        "wb = rs.Workbench(explainer, dict(a=1, b=1.5, c=1), {'some': rs.col('a') >= 0})\nwb"
    )
    bench = notebook.bench()
    if low:
        drag(bench.locator(".rs-bins"), bench.locator(".rs-bins"), 0.2, 0.8)
        expect(field(bench, "maximum of a")).not_to_have_value("")
        bench.page.wait_for_timeout(500)
    data = notebook.python("data.to_numpy()")
    data, ends = (
        np.array(data),
        [
            float(field(bench, f"{side} of a").input_value() or "inf")
            for side in ("minimum", "maximum")
        ],
    )
    inside = data[(data[:, 0] >= ends[0]) & (data[:, 0] <= ends[1])]
    values, base = (
        [3, -4, 1] * ([1, 1.5, 1] - inside.mean(axis=0)),
        inside.mean(axis=0) @ [3, -4, 1],
    )
    assert base + values.min() < 0 < base + values[0] + values[2]
    expect(bench.locator(".rs-count")).to_have_text(f"{len(inside)} of 500 rows")
    assert_waterfall(bench, base, values)
    button(bench, "The attribution chart as a table").click()
    assert float(
        bench.locator(".rs-numbers tr", has_text="b").last.locator("td").first.inner_text()
    ) == pytest.approx(values[1], rel=1e-4)
    if low:
        button(bench, "Undo").click()
        expect(field(bench, "minimum of a")).to_have_value("0")
        expect(button(bench, "Undo")).to_be_disabled()
        assert notebook.python("str(wb.explanation.reference)") == str(col("a") >= 0)
