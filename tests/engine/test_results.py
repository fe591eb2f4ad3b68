import io
import pickle

import numpy as np
import pytest
import shap
from matplotlib import pyplot
from oracles import normal_table, premium

import rshap_widget as rs
from rshap_widget import col


@pytest.fixture(autouse=True)
def no_figures_left():
    yield
    pyplot.close("all")


def test_reasons_are_adverse_and_never_padded():
    data = normal_table(400, 4).assign(x3=np.resize([0, 1], 400))
    explainer, row = (
        rs.Explainer(lambda x: x @ [1, 1, 1, 1], data),
        {"x0": -1, "x1": -3, "x2": 2, "x3": 0},
    )
    result = explainer(row, col("x3").same())
    assert list(result.reasons(higher_is_better=True)["feature"]) == ["x1", "x0"]
    assert list(result.reasons(higher_is_better=False)["feature"]) == ["x2"]
    assert list(result.reasons(1, higher_is_better=True)["stability"]) == [1]
    assert list(result.reasons(higher_is_better=True)["hidden"]) == ["x3", "x3"]
    drawn = explainer(row, col("x3").same(), rs.Conditional())
    np.testing.assert_allclose(
        *(each.reasons(higher_is_better=True)["value"] for each in (drawn, result))
    )


def test_stability_matches_resampling_by_hand():
    data = normal_table(40, 2)
    row = data.mean() - [1.0, 0.9]
    stability = (
        rs.Explainer(lambda x: x.sum(axis=1), data)(row, intervals=True)
        .reasons(1, higher_is_better=True)["stability"]
        .iloc[0]
    )
    means = data.to_numpy()[np.random.default_rng(0).integers(40, size=(4000, 40))].mean(axis=1)
    assert stability == pytest.approx(
        ((row.to_numpy() - means).argmin(axis=1) == 0).mean(), abs=0.06
    )


@pytest.mark.parametrize("above", [True, False])
def test_just_passing(above):
    data = normal_table(300, 2)
    scores = np.sort(data["x0"][data["x1"] > 0])
    nearest = scores[scores >= 0.2][:20] if above else scores[scores <= 0.2][-20:]
    result = rs.Explainer(lambda x: x["x0"], data)(
        data[:1], rs.Subspace.just_passing(0.2, above=above, n=20).where(col("x1") > 0)
    )
    assert result.base_values[0] == pytest.approx(nearest.mean())


def test_the_waterfalls_bars_are_the_values(people):
    result = rs.Explainer(premium, people)(people[:1])
    bars = result.plot(max_features=4).patches
    largest = result.values[0][np.argsort(-np.abs(result.values[0]))]
    np.testing.assert_allclose([bar.get_width() for bar in bars], [*largest[:3], largest[3:].sum()])
    assert bars[0].get_x() == pytest.approx(result.base_values[0])
    assert bars[-1].get_x() + bars[-1].get_width() == pytest.approx(result.predictions[0])


def test_every_plot_draws_and_names_stay_text(people):
    name = r"$\bad{$ <b>"
    data = people.rename(columns={"age": name})
    explainer = rs.Explainer(lambda x: premium(x.rename(columns={name: "age"})), data)
    result = explainer(data[:12], data[:30])
    axes = [result.plot(kind) for kind in ("waterfall", "bar", "beeswarm")] + [
        result.plot("dependence", feature=each) for each in data
    ]
    axes.append(explainer.rank(data[:1], {name: None}, rs.Preference([name])).plot())
    for ax in axes:
        ax.figure.savefig(io.BytesIO(), dpi=30)
    np.testing.assert_allclose(
        axes[3].collections[0].get_offsets(),
        np.column_stack([data[name][:12], result.values[:, 0]]),
    )
    assert "<b>" not in result._repr_html_()


def test_shaps_own_plots_accept_it(people):
    result = rs.Explainer(premium, people)(people[:20], people[:30])
    converted = result.to_shap()
    shap.plots.waterfall(converted[0], show=False)
    shap.plots.beeswarm(converted, show=False)
    shap.plots.bar(converted, show=False)
    shap.plots.scatter(converted[:, "age"], show=False)
    np.testing.assert_array_equal(converted.values, result.values)


def test_a_pickled_result_leaves_the_model_and_the_data_behind():
    data = normal_table(5000, 3)
    result = rs.Explainer(lambda x: x["x0"], data)(data[:1], data[:3000])
    assert len(pickled := pickle.dumps(result)) < 20_000
    assert rs.Review(pickle.loads(pickled)) == rs.Review(result)
