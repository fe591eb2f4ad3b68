import numpy as np
import pandas as pd
import pytest
from oracles import marginal, normal_table
from sklearn.ensemble import RandomForestRegressor

import rshap_widget as rs
from rshap_widget import col, prediction

TABLE_1 = pd.DataFrame({"biased": [5, 0], "fair": [-1, 0]}, index=["sue", "leave it"])


def audit(feature="group", size=0.1, group=1):
    return rs.Decision(TABLE_1, rs.Audit(feature, group, materiality=size))


def world(seed, effect, n=400):
    rng = np.random.default_rng(seed)
    data = normal_table(n, 2, seed + 1000).assign(group=rng.integers(0, 2, n))
    target = data["x0"] + 0.5 * data["x1"] + effect * data["group"] + 0.5 * rng.normal(size=n)
    return RandomForestRegressor(20, min_samples_leaf=3, random_state=0).fit(data, target), data


@pytest.mark.parametrize(("effect", "low", "high"), [(0.0, 0, 0.05), (0.8, 0.95, 1)])
def test_how_often_a_gap_is_called_material(effect, low, high):
    findings = []
    for seed in range(40):
        model, data = world(seed, effect)
        findings.append(
            rs.Explainer(model, data).rank(data[:100], {"low": prediction < 0}, audit()).finding
        )
    assert low <= findings.count("material") / len(findings) <= high


def test_the_gap_its_split_and_the_break_even_belief():
    model, data = world(0, 0.8)
    rows = data[:30]
    ranking = rs.Explainer(model, data).rank(rows, {"some": data[:50]}, audit())
    values = marginal(model.predict, rows, data[:50])
    expected = values[rows["group"] == 1].mean(axis=0) - values[rows["group"] == 0].mean(axis=0)
    result = ranking["some"].audit
    np.testing.assert_allclose(list(result.split.values()), expected)
    assert result.gap_interval[0] < expected[2] == pytest.approx(result.gap)
    assert result.break_even == pytest.approx(1 / 6)
    assert ranking.best.action == "sue"
    assert not result.fixed
    assert rs.Explainer(model, data).rank(rows, {}, audit(size=-0.1)).finding == "immaterial"
    assert rs.Explainer(model, data).rank(rows, {}, audit(size=-0.1, group=0)).finding == "material"


def test_a_column_that_the_model_never_saw_shows_its_proxy():
    data = normal_table(600, 2).set_axis(np.arange(600) // 3)
    sex = pd.Series(np.where(data["x1"] > 0, "f", "m"), index=data.index, name="sex")
    explainer = rs.Explainer(lambda x: x["x0"] - x["x1"], data, context=sex)
    ranking = explainer.rank(data[100:], {"men": col("sex") == "m"}, audit("sex", 0.2, "m"))
    scores, men = (data["x0"] - data["x1"])[100:], (sex == "m")[100:]
    result = ranking.best.audit
    assert (
        result.gap
        == pytest.approx(scores[men].mean() - scores[~men].mean())
        == sum(result.split.values())
    )
    assert result.split["x1"] > 10 * abs(result.split["x0"])
    assert "No reference can change this gap." in ranking.notes()
    with pytest.raises(ValueError, match="is not in the data"):
        explainer.rank(data + 1, {}, audit("sex", 0.2, "m"))
    assert (
        explainer.rank((data + 1).assign(sex=sex), {}, audit("sex", 0.2, "m")).finding == "material"
    )


def test_the_guards():
    data = world(0, 0)[1]
    explainer = rs.Explainer(lambda x: x["group"] * x["x0"], data)
    candidates = {
        "high": col("x0") > 0.5,
        "low": col("x0") < -0.5,
        "matched": col("group").same(),
        "held": rs.Subspace().hold("group"),
    }
    ranking = explainer.rank(data, candidates, audit(size=0.3))
    assert (ranking["high"].audit.finding, ranking["low"].audit.finding) == (
        "material",
        "immaterial",
    )
    assert ranking.summary().startswith("The audit of group is inconclusive")
    assert all("would hide any gap" in ranking.failed[name] for name in ("matched", "held"))
    with pytest.raises(ValueError, match="no row with group = 1"):
        explainer.rank(data[data["group"] == 0], {}, audit())
    with pytest.raises(ValueError, match="only one row"):
        explainer.rank(data.groupby("group").head(1), {}, audit())
    with pytest.raises(ValueError, match="fishing"):
        explainer.suggest(data, audit())
    assert (
        rs.Explainer(lambda x: x["group"] + x["x0"] ** 2, data)
        .rank(data, {}, audit())
        .best.audit.fixed
    )


def test_compas(compas):
    ranking = rs.Explainer(compas.model, compas.data).rank(
        compas.rows, compas.candidates, compas.decision
    )
    assert len(compas.data) == 5278
    assert 0.28 < ranking["classical"].audit.gap < ranking["young, low risk"].audit.gap < 0.42
