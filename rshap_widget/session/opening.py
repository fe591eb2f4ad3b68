"""The question that a workbench opens on when it is given none."""

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.data.dataset import Dataset
from rshap_widget.question.conditions import Compare
from rshap_widget.question.terms import prediction

_FEWEST_ON_A_SIDE = 30


def _boundary(dataset: Dataset) -> float | None:
    """A classifier's decision boundary, if both sides of it have rows enough."""
    cut = dataset.model.boundary
    if cut is None:
        return None
    predictions = dataset.auto_predictions
    smaller_side = min((predictions < cut).sum(), (predictions >= cut).sum())
    enough = min(_FEWEST_ON_A_SIDE, len(predictions) // 5 + 1)
    return cut if smaller_side >= enough else None


def _ties_fall_below(dataset: Dataset, cut: float) -> bool:
    """Whether the model's own threshold gives the rows that lie right on it to the other class."""
    model = dataset.model
    tied = np.flatnonzero(dataset.auto_predictions == cut)
    if model.predictor.adapter.threshold is None or not len(tied):
        return False
    chosen = model.predictor.chooses_target(model.data.take(tied))
    return chosen is not None and not chosen.any()


def first_row(dataset: Dataset) -> int:
    """A row a little short of the boundary, or one with a high prediction."""
    predictions = dataset.auto_predictions
    cut = _boundary(dataset)
    if cut is None:
        among = np.arange(len(predictions))
        quantile = 0.95
    else:
        among = np.flatnonzero(predictions < cut)
        quantile = 0.8
    lowest_first = among[np.argsort(predictions[among], kind="stable")]
    return int(lowest_first[int(quantile * (len(among) - 1))])


def _across_boundary(dataset: Dataset, cut: float, own: float) -> Compare:
    if _ties_fall_below(dataset, cut):
        return prediction > cut if own <= cut else prediction <= cut
    return prediction >= cut if own < cut else prediction < cut


def _other_half(predictions: Floats, own: float) -> tuple[str, Compare]:
    """Split at a round number near the median, or at ``own`` where that would take it in."""
    lowest, highest = predictions.min(), predictions.max()
    median = float(np.median(predictions))
    spread = predictions.std()
    magnitude = int(np.floor(np.log10(spread))) if spread else 0
    rounded = round(median, 2 - magnitude)
    cut = rounded if lowest <= rounded <= highest else median
    if own > median or (own == highest and highest > lowest):
        return "lower half", (prediction <= cut if cut < own else prediction < own)
    return "upper half", (prediction >= cut if cut > own or own == highest else prediction > own)


def other_side(dataset: Dataset, own: float) -> tuple[str, Compare]:
    """A name and a condition for the rows whose prediction contrasts with ``own``."""
    cut = _boundary(dataset)
    if cut is None:
        return _other_half(dataset.auto_predictions, own)
    return "other side", _across_boundary(dataset, cut, own)
