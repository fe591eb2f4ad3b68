"""The question that a workbench opens on when it is given none."""

import numpy as np

from rshap_widget.data.dataset import Dataset
from rshap_widget.question.conditions import Compare
from rshap_widget.question.terms import prediction

_FEWEST_ON_A_SIDE = 30


def _boundary(dataset: Dataset) -> float | None:
    """A classifier's decision boundary, if both sides of it have rows enough."""
    cut, scores = dataset.model.boundary, dataset.auto_predictions
    if cut is None:
        return None
    smaller_side = min((scores < cut).sum(), (scores >= cut).sum())
    return cut if smaller_side >= min(_FEWEST_ON_A_SIDE, len(scores) // 5 + 1) else None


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
    scores, cut = dataset.auto_predictions, _boundary(dataset)
    among = np.arange(len(scores)) if cut is None else np.flatnonzero(scores < cut)
    place = int((0.95 if cut is None else 0.8) * (len(among) - 1))
    return int(among[np.argsort(scores[among], kind="stable")[place]])


def other_side(dataset: Dataset, own: float) -> tuple[str, Compare]:
    """A name and a condition for the rows whose prediction contrasts with ``own``."""
    if (cut := _boundary(dataset)) is not None:
        if _ties_fall_below(dataset, cut):
            return "other side", prediction > cut if own <= cut else prediction <= cut
        return "other side", prediction >= cut if own < cut else prediction < cut
    scores = dataset.auto_predictions
    middle = float(np.median(scores))
    rounded = round(middle, 2 - int(np.floor(np.log10(scores.std() or 1))))
    cut = rounded if scores.min() <= rounded <= scores.max() else middle
    if own > middle or own == scores.max() > scores.min():
        return "lower half", prediction <= cut if cut < own else prediction < own
    return "upper half", prediction >= cut if cut > own or own == scores.max() else prediction > own
