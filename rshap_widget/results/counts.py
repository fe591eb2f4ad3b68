"""A number of rows, with their share of the weight."""

import numpy as np

from rshap_widget.arrays import Floats, Mask
from rshap_widget.table import weighted
from rshap_widget.wording import percent


def if_unequal(weights: Floats | None) -> Floats | None:
    """Weights that are all alike change no share, and are not worth a word."""
    return None if weights is None or not np.ptp(weights) else weights


def by_weight(rows: Mask, weights: Floats | None) -> str:
    """What follows the number of these rows. It is blank where it would add nothing."""
    if if_unequal(weights) is None or rows.all() or not rows.any():
        return ""
    return f" ({percent(weighted.mean(rows, weights))} by weight)"
