"""The markers of a missing value.

Conditions treat them all alike. An encoder tells None from NaN, though, so where a column mixes
markers a file must say which one a row had.
"""

from typing import Any

import numpy as np
import pandas as pd

_MARKERS = {
    f"missing ({marker!r})": marker
    for marker in (np.nan, np.float64("nan"), np.float32("nan"), pd.NA, pd.NaT)
}


def marker_text(marker: Any) -> str | None:
    """How JSON holds a marker other than None."""
    return next((text for text, each in _MARKERS.items() if type(each) is type(marker)), None)


def restored(cell: Any) -> Any:
    """The marker that ``marker_text`` wrote, or else the cell itself."""
    return _MARKERS.get(cell, cell) if isinstance(cell, str) else cell
