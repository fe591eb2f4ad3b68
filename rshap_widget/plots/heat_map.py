"""Interaction values as a square of cells, for the features of the strongest pairs."""

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.plots import effects
from rshap_widget.plots.chart import Cells, Chart, Lane, Lanes, NamedAxis, TableRow
from rshap_widget.plots.names import fitted
from rshap_widget.plots.options import Options
from rshap_widget.results.interactions import Interactions
from rshap_widget.results.pair_sentences import pair_sizes, rounding_of
from rshap_widget.wording import number

_NAME_WIDTH = 26
_MOST_FEATURES_WITH_NUMBERS = 12
_MOST_DECIMALS = 5
_LANE_SPACING = 1.25


def _of_row(found: Interactions, row: int | None) -> Interactions:
    if row is None:
        return found
    effects.require_row(row, len(found), "result")
    return found[row]


def _leading(found: Interactions, most: int | None) -> Ints:
    """By each feature's strongest pair, and then by its own cell."""
    own_sizes = np.abs(np.diag(found.overall()))
    return np.lexsort([-own_sizes, -pair_sizes(found).max(axis=1)])[:most]


def _texts(values: Floats, reach: float) -> list[list[str]]:
    """With as many decimals as show two digits of the strongest pair."""
    decimals = max(0, 1 - int(np.floor(np.log10(reach))))

    def written(value: float) -> str:
        if decimals > _MOST_DECIMALS or abs(value) >= 10**_MOST_DECIMALS:
            return f"{value:.0e}" if value else "0"
        return f"{value:,.{decimals}f}" if round(value, decimals) else "0"

    return [[written(value) for value in line] for line in values.tolist()]


def heat_map(found: Interactions, options: Options) -> Chart:
    found = _of_row(found, options.row)
    explanation = found.explanation
    shown = _leading(found, options.max_features)
    values = found.overall()[np.ix_(shown, shown)]
    values[np.abs(values) <= rounding_of(found)] = 0
    reach = pair_sizes(found).max() or np.abs(values).max() or 1.0
    label = f"{effects.effect_label(explanation)} (half of a pair's)"
    if len(found) > 1:
        mean = effects.mean_name(explanation, effects.rows_with_values(explanation))
        label = f"{mean} size of the {effects.effect_label(explanation)}\n(half of a pair's)"
    pairs = values.copy()
    np.fill_diagonal(pairs, np.nan)
    texts = _texts(values, reach) if len(shown) <= _MOST_FEATURES_WITH_NUMBERS else []
    labels = explanation.labels
    names = [fitted(labels[j], labels, min(options.name_width, _NAME_WIDTH)) for j in shown]
    caption = "Grey: each feature alone."
    if len(shown) < len(labels):
        caption += f" The leading {len(shown)} of {len(labels):,} features."
    return Chart(
        NamedAxis(caption, dict(enumerate(names))),
        Lanes([Lane(name) for name in names], _LANE_SPACING),
        cells=Cells(pairs, texts, label, float(reach), is_signed=len(found) == 1),
        folded=len(labels) - len(shown),
        headings=["feature", *(labels[j] for j in shown)],
        table=[
            TableRow([labels[j], *(number(value, 5) for value in line)])
            for j, line in zip(shown, values, strict=True)
        ],
    )
