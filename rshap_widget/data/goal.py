"""Hold the explainer's goal against rows."""

from collections.abc import Sequence

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.rows import PREDICTION, Rows
from rshap_widget.data.selection import Selector
from rshap_widget.errors import InputError
from rshap_widget.models.link import Link
from rshap_widget.question.conditions import (
    Condition,
    bounds_on_prediction,
)
from rshap_widget.question.frozen import LARGEST
from rshap_widget.question.standing import Standing
from rshap_widget.wording import beside

_PROBABILITY_ROUNDING = 1e-5


def cut_offs_of(goal: Condition, dataset: Dataset) -> tuple[float, ...]:
    """Where a goal bounds the prediction, lowest first, on the scale that conditions use."""
    selector = Selector(dataset, dataset)
    cut_offs = {selector.bound(PREDICTION, bound) for bound in bounds_on_prediction(goal)}
    return tuple(sorted(each for each in cut_offs if abs(each) < LARGEST))


def written_points(score: float, dataset: Dataset, cut_offs: Sequence[float] = ()) -> str:
    """A score that reads as on its own side of the goal, and of any further ``cut_offs``."""
    goal = dataset.meanings.goal
    of_the_goal = () if goal is None else cut_offs_of(goal, dataset)
    return beside(score, [*of_the_goal, *cut_offs], in_points=True)


def _link_to_probability(rows: Rows) -> Link | None:
    """From the explained score to the probability, if that depends on the score alone."""
    output = rows.model.predictor.output
    if output.is_before_softmax:
        return None
    link = Link("sigmoid")
    if output.scale == "raw":
        # The first class's score mirrors the second's.
        sign = -1 if output.index == 0 else 1
        link = Link("sigmoid", output.adapter.slope, sign * output.adapter.offset)
    found = link(rows.predictions[None])
    is_true = np.allclose(found, rows.auto_predictions, rtol=0, atol=_PROBABILITY_ROUNDING)
    return link if is_true else None


def _on_explained_scale(cut_offs: tuple[float, ...], rows: Rows) -> tuple[float, ...]:
    predictor = rows.model.predictor
    if predictor.output == predictor.auto_output or not cut_offs:
        return cut_offs
    link = _link_to_probability(rows)
    if link is None:
        return ()
    scores: Floats = np.array([link.score_at(each) / link.slope for each in cut_offs])
    return tuple(np.sort(scores[np.isfinite(scores)]).tolist())


def standing_of(rows: Rows, dataset: Dataset) -> Standing:
    goal = dataset.meanings.goal
    if goal is None:
        return Standing()
    cut_offs = _on_explained_scale(cut_offs_of(goal, dataset), rows)
    try:
        for test in goal.tests():
            if test.column in dataset.context_names:
                rows.context(test.column)
    except InputError:  # Values can be explained without the context that the goal reads.
        return Standing(cut_offs)
    return Standing(cut_offs, Selector(rows, dataset, rows).meets(goal))
