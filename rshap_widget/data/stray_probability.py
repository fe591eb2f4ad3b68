"""Under points, refuse a bound on the prediction that was meant as a probability."""

from typing import TYPE_CHECKING, Any

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.errors import InputError
from rshap_widget.models.link import logit
from rshap_widget.question.points import Points
from rshap_widget.wording import number

if TYPE_CHECKING:
    from rshap_widget.data.dataset import Dataset


def _come_near_zero_to_one(scores: Floats, points: Points) -> bool:
    """Whether a cut-off between 0 and 1 could be meant in these points."""
    if scores.min() >= 1 or scores.max() <= 0:
        return False
    return bool(np.abs(scores - 0.5).min() <= 0.5 + abs(points.doubling))


def is_a_probability(bound: object, dataset: "Dataset") -> bool:
    points = dataset.model.points
    if points is None or not isinstance(bound, float) or not 0 < bound < 1:
        return False
    return not _come_near_zero_to_one(dataset.auto_predictions, points)


def refuse_a_probability(bound: Any, dataset: "Dataset") -> None:
    """Taken as points, it would select everybody or nobody."""
    points = dataset.model.points
    if points is None or not is_a_probability(bound, dataset):
        return
    scores = dataset.auto_predictions
    equivalent = float(points.from_log_odds(logit(np.array(bound))))
    turned = ", and a higher one is fewer" if points.doubling < 0 else ""
    raise InputError(
        f"The prediction is in points, from {number(scores.min())} to {number(scores.max())} in "
        f"the data, and {number(bound, 7)} looks like a probability. That probability is "
        f"{number(equivalent, 5)} points{turned}."
    )
