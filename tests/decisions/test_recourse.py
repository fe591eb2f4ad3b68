import numpy as np
import pandas as pd
import pytest
from oracles import normal_table, premium
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingRegressor

import rshap_widget as rs
from rshap_widget import Change, col, prediction


def decide(goal, **actions):
    return rs.Decision(
        pd.DataFrame([[1, 0]] * len(actions), index=list(actions)), rs.Recourse(goal, actions)
    )


def test_each_kind_of_change_against_the_models_own_scores(people):
    row = people.dropna().query("age > 40 and not owner")[:1]
    own, cutoff = row.iloc[0], premium(row).iloc[0] + 1
    moves = {
        "free": (Change("income"), {"income": people["income"].fillna(own["income"])}),
        "capped": (
            Change("income", "up", at_most=25),
            {
                "income": people["income"]
                .clip(own["income"], own["income"] + 25)
                .fillna(own["income"])
            },
        ),
        "category": (Change("region"), {"region": people["region"]}),
        "ordered": (
            Change("grade", "up"),
            {"grade": people["grade"].where(people["grade"] > own["grade"], own["grade"])},
        ),
        "date": (
            Change("joined", "down", at_most="60 days"),
            {"joined": people["joined"].clip(own["joined"] - pd.Timedelta(days=60), own["joined"])},
        ),
        "set": (Change("owner", to=True), {"owner": True}),
        "both": (
            [Change("owner", to=True), Change("age", "down")],
            {"owner": True, "age": people["age"].clip(upper=own["age"])},
        ),
        "nothing": ([], {}),
    }
    entry = (
        rs.Explainer(premium, people)
        .rank(row, {}, decide(prediction > cutoff, **{k: v[0] for k, v in moves.items()}))
        .best
    )
    copies = row.iloc[[0] * len(people)].set_axis(people.index)
    table = entry.to_frame()
    for name, (_, cells) in moves.items():
        assert table.loc[name, "chance"] == pytest.approx(
            (premium(copies.assign(**cells)) > cutoff).mean()
        ), name
        assert (table.loc[name, "low"] == table.loc[name, "high"]) == (name in ("set", "nothing"))


def test_a_tree_models_chances_for_several_rows_each_with_its_own_reference():
    data = normal_table(1500, 3).assign(x2=lambda x: x["x2"] > 0)
    data.loc[::9, "x0"] = np.nan
    model = HistGradientBoostingRegressor(max_iter=20).fit(
        data, np.sin(2 * data["x0"].fillna(1)) + data["x1"]
    )
    rows = data[1:7]
    ranking = rs.Explainer(model, data).rank(
        rows,
        {"alike": col("x2").same()},
        decide(prediction > 0.3, up=Change("x0", "up", at_most=0.77)),
    )
    shares = []
    for _, own in rows.iterrows():
        z = data[data["x2"] == own["x2"]]
        shares.append(
            (
                model.predict(
                    z.assign(
                        x0=z["x0"].clip(own["x0"], own["x0"] + 0.77).fillna(own["x0"]), x1=own["x1"]
                    )
                )
                > 0.3
            ).mean()
        )
    assert ranking["alike"].chance == pytest.approx(np.mean(shares))


@pytest.mark.parametrize(
    ("sampler", "curve"),
    [("gaussian", lambda v: 0.3 * v), ("auto", lambda v: 0.3 * v), ("auto", np.tanh)],
)
def test_causal_chances_match_the_true_intervention(sampler, curve):
    rng, n = np.random.default_rng(0), 12_000
    study, noise, luck = rng.normal(size=n), rng.normal(size=n), rng.random(n)

    def world(study, noise, luck):
        income = curve(study) + noise
        return pd.DataFrame({"study": study, "income": income, "hired": luck < expit(1.5 * income)})

    model = lambda x: 0.6 * x["study"] + x["income"] + 0.8 * x["hired"]
    data, row = world(study, noise, luck), world(np.array([-1.0]), 0.2, 0.9)
    graph = rs.CausalGraph(["study", "income", "hired"], [(0, 1), (1, 2)])
    top = prediction >= prediction.quantile(0.75)
    ranking = rs.Explainer(model, data).rank(
        row,
        {"top": top},
        decide(prediction > 1.2, learn=Change("study", "up")),
        rs.Causal(graph, sampler),
    )
    targets = data["study"][model(data) >= model(data).quantile(0.75)].clip(lower=-1).to_numpy()
    unlucky = rng.uniform(expit(1.5 * row["income"][0]), 1, len(targets))
    assert ranking["top"].chance == pytest.approx(
        (model(world(targets, 0.2, unlucky)) > 1.2).mean(), abs=0.03
    )


def test_the_smallest_change():
    data = normal_table(300, 2)
    explainer, row = rs.Explainer(lambda x: x["x0"] + 2 * x["x1"], data), {"x0": 0.0, "x1": 0.0}
    smallest = lambda action: (
        explainer.rank(row, {}, decide(prediction >= 1.2345, act=action)).best.smallest_change
    )
    assert smallest(Change("x0")).changes == {"x0": 1.235}
    assert smallest(Change("x0", "down")) is None
    assert smallest(Change("x0", at_most=1)) is None
    both = smallest([Change("x0", at_most=1), Change("x1", at_most=0.5)])
    assert both.prediction == pytest.approx(1.2345, abs=0.002)
    assert both.prediction >= 1.2345
    assert smallest([]) is None


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (Change("region", "up"), "no order"),
        (Change("region", to="nort"), "Did you mean 'north'"),
        (Change("age", to=30.5), "whole numbers"),
        (Change("incme"), "Did you mean 'income'"),
    ],
)
def test_impossible_changes(people, change, message):
    with pytest.raises(ValueError, match=message):
        rs.Explainer(premium, people).rank(people[:1], {}, decide(prediction > 0, act=change))
