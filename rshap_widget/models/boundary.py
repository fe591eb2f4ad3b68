"""The prediction at which a classifier's own decision turns."""

import math

import numpy as np

from rshap_widget.arrays import Floats, Mask
from rshap_widget.models.predictor import Predictor
from rshap_widget.question.points import Points
from rshap_widget.table.table import Table

_ROWS_CHECKED = 4096
_TIE = 1e-7
_MOST_DOUBLINGS_ROUNDED = 0.05


def _separates(cut: float, predictions: Floats, chosen: Mask) -> bool:
    return bool(((predictions > cut) == chosen)[np.abs(predictions - cut) > _TIE].all())


def _roundest_between(low: float, high: float) -> float:
    middle = (low + high) / 2
    rounded = (round(middle, digits) for digits in range(16))
    return next((cut for cut in rounded if low < cut < high), middle)


def _in_round_points(cut: float, predictions: Floats, points: Points) -> float:
    """Even odds are seldom a round score. This is the roundest that parts the rows as they do."""
    sides = np.sign(predictions - cut)
    for decimals in range(16):
        rounded = round(cut, decimals)
        is_near = abs(rounded - cut) <= _MOST_DOUBLINGS_ROUNDED * abs(points.doubling)
        if is_near and (np.sign(predictions - rounded) == sides).all():
            return rounded
    return cut


def find_boundary(predictor: Predictor, data: Table, predictions: Floats) -> float | None:
    """The threshold that the model states, unless its labels for the data turn somewhere else."""
    stated = predictor.auto_output.stated_boundary()
    if stated is None:
        return None
    points = predictor.output.points
    if points is None:
        return _where_labels_turn(predictor, data, predictions, stated)
    sign = math.copysign(1, points.doubling)
    cut = sign * _where_labels_turn(predictor, data, sign * predictions, sign * stated)
    return _in_round_points(cut, predictions, points)


def _where_labels_turn(
    predictor: Predictor, data: Table, predictions: Floats, stated: float
) -> float:
    """``predictions`` rise toward the explained class."""
    sample = slice(None, None, len(data) // _ROWS_CHECKED + 1)
    chosen = predictor.chooses_target(data.take(sample))
    if chosen is None or _separates(stated, predictions[sample], chosen):
        return stated
    chosen = predictor.chooses_target(data)
    if chosen is None or chosen.all() or not chosen.any():
        return stated
    low, high = float(predictions[~chosen].max()), float(predictions[chosen].min())
    return _roundest_between(low, high) if low < high else stated
