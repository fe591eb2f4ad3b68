"""A point for each feature of each row, shaded by the row's own value."""

from collections.abc import Mapping

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.plots import effects
from rshap_widget.plots.chart import Axis, Chart, Grid, Lanes, Points, Shading, TableRow
from rshap_widget.plots.colours import NEUTRAL
from rshap_widget.plots.options import Options
from rshap_widget.results.explanation import Explanation
from rshap_widget.wording import number

_BINS = 90
_LARGEST_OFFSET = 0.38


def _offsets(values: Floats, bin_width: float) -> Floats:
    """Stack the points of each narrow bin up and down in turn."""
    bins = np.floor(values / bin_width)
    order = np.argsort(bins, kind="stable")
    sorted_bins = bins[order]
    index_in_bin = np.empty(len(values))
    index_in_bin[order] = np.arange(len(values)) - np.searchsorted(sorted_bins, sorted_bins)
    heights = np.ceil(index_in_bin / 2) * (-1) ** index_in_bin
    return np.asarray(_LARGEST_OFFSET * heights / max(4, np.abs(heights).max()))


def _shades(explanation: Explanation, rows: Ints, feature: int) -> Floats:
    """Each row's own value as a rank from 0 to 1; NaN where values have no order."""
    columns = np.flatnonzero(explanation.players.of_column == feature)
    column, values = effects.in_order(explanation, columns[0], rows)
    known = np.sort(values[~np.isnan(values)])
    n_distinct = len(np.unique(known))
    ordered = column.is_ordered or n_distinct == 2
    if len(columns) > 1 or not ordered or n_distinct < 2:
        return np.full(len(rows), np.nan)
    ranks = known.searchsorted(values, "left") + known.searchsorted(values, "right")
    ranks = np.where(np.isnan(values), np.nan, ranks)
    return np.asarray((ranks - np.nanmin(ranks)) / (np.nanmax(ranks) - np.nanmin(ranks)))


def _evenly_spaced(rows: Ints, most: int) -> Ints:
    indexes: Ints = np.unique(np.linspace(0, len(rows) - 1, most).astype(np.int64))
    return rows[indexes]


def _points(explanation: Explanation, rows: Ints, features: Ints) -> Points:
    by_lane = explanation.values[np.ix_(rows, features)].T
    spread = np.ptp(by_lane)
    bin_width = spread / _BINS if spread > 0 else 1
    y = [lane + _offsets(values, bin_width) for lane, values in enumerate(by_lane)]
    shares = np.concatenate([_shades(explanation, rows, feature) for feature in features])
    shading = Shading(shares, label="the row's own value", short_label="own value")
    return Points(by_lane.ravel(), np.concatenate(y), shading, rows=np.tile(rows, len(features)))


def _beeswarm_of(explanation: Explanation, features: Ints, options: Options) -> Chart:
    rows = effects.rows_with_values(explanation)
    drawn = _evenly_spaced(rows, max(1, options.max_points // len(features)))
    label = effects.effect_label(explanation)
    if len(drawn) < len(explanation):
        label += f" ({len(drawn):,} of {len(explanation):,} rows)"
    mean = effects.mean_name(explanation, rows)
    lanes = effects.lanes_of(explanation, features, options)
    chart = Chart(
        Axis(label),
        Lanes(lanes, spacing=1.25),
        points=_points(explanation, drawn, features),
        x_rules=[0],
        folded=len(explanation.players) - len(features),
        headings=["feature", mean, f"{mean} size"],
    )
    if chart.shading is not None and np.isnan(chart.shading.shares).any():
        chart.legend["no order"] = NEUTRAL
    if chart.folded:
        chart.caption = f"The {len(features)} largest of {len(explanation.players)} features."
    means, sizes = explanation.mean_over(rows, explanation.values), effects.mean_sizes(explanation)
    for feature in effects.largest_first(sizes):
        name = explanation.label(feature)
        cells = [name, number(means[feature], 5, signed=True), number(sizes[feature], 5)]
        chart.table.append(TableRow(cells, explanation.players.names[feature]))
    return chart


def _leading_features(explanation: Explanation, options: Options) -> Ints:
    return effects.largest_first(effects.mean_sizes(explanation))[: options.max_features]


def beeswarm(explanation: Explanation, options: Options) -> Chart:
    return _beeswarm_of(explanation, _leading_features(explanation, options), options)


def beeswarm_grid(panels: Mapping[tuple[str, str], Explanation], options: Options) -> Grid:
    """Every panel has the first one's features, in its order."""
    features = _leading_features(next(iter(panels.values())), options)
    return Grid({key: _beeswarm_of(panel, features, options) for key, panel in panels.items()})
