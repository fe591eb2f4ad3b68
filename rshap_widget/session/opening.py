"""The question that a workbench opens on when it is given none."""

import numpy as np

from rshap_widget.arrays import Ints, Mask
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.goal import standing_of
from rshap_widget.data.rows import Rows
from rshap_widget.data.selection import Selector
from rshap_widget.decide.sizes import effective_size
from rshap_widget.question.conditions import Compare, Condition
from rshap_widget.question.question import CLASSICAL, Candidate
from rshap_widget.question.references import Subspace
from rshap_widget.question.terms import prediction
from rshap_widget.table import weighted

_FEWEST_ON_A_SIDE = 30
_SIDES_OF_THE_GOAL = ("at the goal", "short of the goal")
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}


def _boundary(dataset: Dataset) -> float | None:
    """A classifier's decision boundary, if both sides of it have rows enough."""
    cut = dataset.model.boundary
    if cut is None:
        return None
    rows = dataset.counted()
    sides = rows.auto_predictions < cut, rows.auto_predictions >= cut
    smaller_side = min(
        effective_size(weighted.take(rows.weights, side), int(side.sum())) for side in sides
    )
    enough = min(_FEWEST_ON_A_SIDE, effective_size(rows.weights, len(rows)) // 5 + 1)
    return cut if smaller_side >= enough else None


def _ties_fall_below(dataset: Dataset, cut: float) -> bool:
    """Whether the model's own threshold puts the rows that lie right on it with those below."""
    model = dataset.model
    tied = np.flatnonzero(dataset.auto_predictions == cut)
    if model.predictor.adapter.threshold is None or not len(tied):
        return False
    chosen = model.predictor.chooses_target(model.data.take(tied))
    if chosen is None:
        return False
    if model.points is not None and model.points.doubling < 0:
        return bool(chosen.all())
    return not chosen.any()


def _meeting_the_goal(dataset: Dataset) -> Mask | None:
    """Which rows meet the explainer's goal, if there is one and it parts the data."""
    goal = dataset.meanings.goal
    if goal is None:
        return None
    met = Selector(dataset, dataset, dataset).meets(goal)
    counted = met[weighted.present(dataset.weights, len(dataset))]
    return met if counted.any() and not counted.all() else None


def _along(dataset: Dataset, in_order: Ints, share: float) -> int:
    """The row that lies a share of the way through some rows. None of weight 0 is chosen."""
    counts = weighted.counts(dataset.weights, len(dataset))[in_order].cumsum()
    rows_before = int(share * max(0, counts[-1] - 1))
    return int(in_order[counts.searchsorted(rows_before, side="right")])


def _short_of_the_goal(dataset: Dataset, met: Mask) -> int:
    predictions = dataset.auto_predictions
    missing = np.flatnonzero(~met)
    median = weighted.median(predictions[met], weighted.take(dataset.weights, met))
    distances = np.abs(predictions[missing] - median)
    nearest_first = missing[np.argsort(distances, kind="stable")]
    return _along(dataset, nearest_first, 0.2)


def first_row(dataset: Dataset) -> int:
    """Of the rows short of the goal or the boundary, one a fifth of the way from the nearest.

    With neither, a row with a high prediction.
    """
    met = _meeting_the_goal(dataset)
    if met is not None:
        return _short_of_the_goal(dataset, met)
    predictions = dataset.auto_predictions
    cut = _boundary(dataset)
    if cut is None:
        among = np.arange(len(predictions))
        quantile = 0.95
    else:
        among = np.flatnonzero(predictions < cut)
        quantile = 0.8
    lowest_first = among[np.argsort(predictions[among], kind="stable")]
    return _along(dataset, lowest_first, quantile)


def _across_boundary(dataset: Dataset, cut: float, own: float) -> Compare:
    if _ties_fall_below(dataset, cut):
        return prediction > cut if own <= cut else prediction <= cut
    return prediction >= cut if own < cut else prediction < cut


def _other_half(rows: Rows, own: float) -> tuple[str, Compare]:
    """Split at a round number near the median, or at ``own`` where that would take it in."""
    predictions = rows.auto_predictions
    lowest, highest = predictions.min(), predictions.max()
    median = weighted.median(predictions, rows.weights)
    spread = weighted.std(predictions, rows.weights)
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
        return _other_half(dataset.counted(), own)
    return "other side", _across_boundary(dataset, cut, own)


def cut_offs_in(candidate: Candidate) -> list[Compare]:
    """Its one-sided conditions on the prediction."""
    if not isinstance(candidate.reference, Subspace):
        return []
    return [
        each
        for each in candidate.reference.conditions
        if isinstance(each, Compare) and each.column is None and each.operator in _OPPOSITE
    ]


def implied_goal(dataset: Dataset, explained: Rows, candidate: Candidate) -> Compare | None:
    """For a model with no boundary, a candidate's cut-off, if the explained rows miss it."""
    cut_offs = cut_offs_in(candidate)
    if dataset.model.boundary is not None or len(cut_offs) != 1:
        return None
    is_met = Selector(explained, dataset, explained).meets(cut_offs[0]).all()
    return None if is_met else cut_offs[0]


def _opposite(goal: Condition) -> Condition:
    if isinstance(goal, Compare) and goal.column is None and goal.operator in _OPPOSITE:
        return goal.replace(operator=_OPPOSITE[goal.operator])
    return ~goal


def first_candidate(dataset: Dataset, explained: Rows) -> tuple[str, Condition]:
    """A name and a condition for the rows on the other side of the goal, or else of a boundary."""
    meanings = dataset.meanings
    if meanings.goal is None or _meeting_the_goal(dataset) is None:
        return other_side(dataset, weighted.mean(explained.auto_predictions, explained.weights))
    reached, missed = _SIDES_OF_THE_GOAL
    if meanings.outcomes is not None and CLASSICAL not in meanings.outcomes:
        reached, missed = meanings.outcomes
    meets_goal = standing_of(explained, dataset).meets_goal
    if meets_goal is not None and meets_goal.all():
        return missed, _opposite(meanings.goal)
    return reached, meanings.goal
