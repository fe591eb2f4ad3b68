"""A bound on a prediction, taken back through the model's link to its margins."""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.models.link import Link
from rshap_widget.models.model import Model
from rshap_widget.plan.exact.cases import Bound
from rshap_widget.plan.exact.options import Requirement

_ROWS_FOR_SIZE = 64
# As a share of a structure's tolerance: the rounding of the prediction itself.
_LAST_DIGIT = 0.02


class Threshold(NamedTuple):
    """The model's own arithmetic rounds, so near ``exact.least`` only the model can tell."""

    exact: Requirement
    doubt: float

    def shifted(self, doubts: float) -> Requirement:
        return self.exact._replace(least=self.exact.least + doubts * self.doubt)


def _weights(link: Link, outputs: int) -> Floats:
    """Scores by outputs, such that the prediction rises with each score, or falls with each
    if the link's gain is negative.
    """
    each = np.eye(outputs)
    if link.kind in ("softmax", "contrast"):
        return np.asarray(each[link.index] - np.delete(each, link.index, axis=0))
    return link.slope * each[:1]


def threshold_of(bound: Bound, model: Model) -> Threshold:
    structure = model.structure
    assert structure is not None
    link = structure.link
    margins = structure.core.margins(structure.features(model.data.take(slice(_ROWS_FOR_SIZE))))
    weights = _weights(link, len(margins))
    way_of_prediction = 1.0 if bound.is_lower else -1.0
    way = way_of_prediction * float(np.sign(link.gain))
    rounding = _LAST_DIGIT * structure.tolerance * abs(bound.value)
    least = way * link.score_at(bound.value)
    eased = way * link.score_at(bound.value - way_of_prediction * rounding)
    if np.isinf(least):  # A probability that rounds to 1 meets a bound that no margin does.
        least = eased
    doubt = 0.0
    if np.isfinite(least):
        size = max(abs(least), float(np.abs(weights @ margins).mean()))
        doubt = structure.tolerance * size + (least - eased if np.isfinite(eased) else 0)
    return Threshold(Requirement(bound.model, way * weights, -way, least), doubt)
