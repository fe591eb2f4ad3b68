"""Notice rows that were chosen by their prediction, which hides a gap between groups.

Rows arrive as a plain table, so the evidence is in the rows. Either they are exactly the data's
rows in a band of the prediction, or their predictions stop at an edge where the data's go on.
"""

import numpy as np

from rshap_widget.arrays import Floats, Mask
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.table import weighted
from rshap_widget.table.column import Column

_FEWEST_LEFT_OUT = 3
_ROWS_AT_AN_EDGE = 20
_CHANCE_OF_AN_EDGE = 1e-5
_CHANCE_OF_A_FILTER = 1e-3
_ODDS_FOR_A_FILTER = 0.01
_ROUNDING = 1e-6


def looks_chosen_by_prediction(explained: ExplainedRows) -> bool:
    dataset = explained.dataset
    own = np.sort(explained.auto_predictions)
    counted = np.zeros(len(dataset), dtype=bool)
    counted[weighted.present(dataset.weights, len(dataset))] = True
    slack = _ROUNDING * float(np.ptp(dataset.auto_predictions))
    everybody = dataset.auto_predictions[counted]
    if _fills_a_band(own, everybody, slack):
        return True
    if not _has_an_edge(own, everybody, slack):
        return False
    # A filter on a feature also cuts predictions off, but not among the rows that pass it.
    filtered = dataset.auto_predictions[counted & _alike(explained)]
    if _has_an_edge(own, filtered, slack):
        return True
    # Where both fit, the one that leaves fewer rows to choose from is the likelier.
    share = min(1, len(_in_band(own, everybody, slack)) / max(1, len(filtered)))
    return bool(share ** len(own) < _ODDS_FOR_A_FILTER)


def _in_band(own: Floats, data: Floats, slack: float) -> Floats:
    return np.asarray(data[(data >= own[0] - slack) & (data <= own[-1] + slack)])


def _fills_a_band(own: Floats, data: Floats, slack: float) -> bool:
    inside = _in_band(own, data, slack)
    if len(inside) != len(own) or len(data) - len(inside) < _FEWEST_LEFT_OUT:
        return False
    return bool(np.allclose(np.sort(inside), own, rtol=0, atol=slack))


def _has_an_edge(own: Floats, data: Floats, slack: float) -> bool:
    return _stops_short(own, data, slack) or _stops_short(-own[::-1], -data, slack)


def _stops_short(own: Floats, data: Floats, slack: float) -> bool:
    """Whether the highest few rows crowd under a ceiling that many of the data's rows are over."""
    start = own[-min(_ROWS_AT_AN_EDGE, len(own))] - slack
    ceiling = own[-1] + slack
    under = np.count_nonzero((data >= start) & (data <= ceiling))
    over = np.count_nonzero(data > ceiling)
    # The two rows that mark the ends are no evidence, and the data may hold none between them.
    crowd = np.count_nonzero(own >= start) - 2
    share_under = (under + 1) / (under + over + 1)
    return bool(share_under**crowd < _CHANCE_OF_AN_EDGE)


def _alike(explained: ExplainedRows) -> Mask:
    """The data's rows that pass each filter on one column that the rows seem to have passed."""
    dataset = explained.dataset
    pairs = [(dataset[name], explained[name]) for name in dataset.table.names]
    if explained.positions_in_data() is not None:
        pairs += [(dataset[name], explained[name]) for name in dataset.context_names]
    alike = np.ones(len(dataset), dtype=bool)
    for (column, values), (_, own) in pairs:
        passes = _within_range(column, values, own)
        if passes.mean() ** (len(own) - 1) < _CHANCE_OF_A_FILTER:
            alike &= passes
    return alike


def _within_range(column: Column, values: Floats, own: Floats) -> Mask:
    known = own[~column.is_missing(own)]
    if column.kind == "category" or not len(known):
        passes = np.isin(values, known)
    else:
        passes = (values >= known.min()) & (values <= known.max())
    if len(known) < len(own):
        passes |= column.is_missing(values)
    return np.asarray(passes)
