"""How many decimals a column's numbers were written with."""

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.table.column import Column

_MOST_DECIMALS = 6


def decimals_of(column: Column, values: Floats) -> int | None:
    """The fewest that write every finite value, or ``None`` if the values were never rounded."""
    finite = values[np.isfinite(values)]
    for decimals in range(_MOST_DECIMALS + 1):
        # The first rows rule out most. 0.1 * 3 is not 0.3, and still has one decimal.
        if all(_is_rounded(column, part, decimals) for part in (finite[:64], finite)):
            return decimals
    return None


def _is_rounded(column: Column, values: Floats, decimals: int) -> bool:
    rounded = column.rounded(np.round(values, decimals), to_whole=False)
    return bool(np.allclose(rounded, values, rtol=1e-14, atol=0))
