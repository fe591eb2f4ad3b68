"""How many rows some weighted rows count as, against ``min_rows`` and in an interval."""

import math
from typing import Any

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.table import weighted

_DECIMALS = 9


def without_rounding(figures: Any) -> Any:
    """Thirty rows that each weigh 0.1 count as 30, and not as a hair less."""
    return np.round(figures, _DECIMALS)


def effective_size(weights: Floats | None, size: int) -> float:
    if weights is None:
        return float(size)
    return float(without_rounding(weighted.effective_size(weights, size)))


def counting_as(size: float) -> str:
    """A clause that follows a number of rows. It rounds down, so 29.99 never reads as 30."""
    return f"whose unequal weights make them count as {math.floor(10 * size) / 10:,.10g}"
