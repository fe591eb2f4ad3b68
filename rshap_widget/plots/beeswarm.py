"""A point for each feature of each row.

An ordered feature's points are shaded by the row's own value. A category has a named strip for each
level, so no colour has to be told from another. Missing values have a strip too.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.plots import effects, own_values, swarms
from rshap_widget.plots.chart import Axis, Chart, Grid, Lanes, Points, Shading, TableRow
from rshap_widget.plots.colours import NEUTRAL
from rshap_widget.plots.names import BOLD_WIDTH, fitted
from rshap_widget.plots.options import Options
from rshap_widget.plots.own_values import MISSING, Levels, OwnValues
from rshap_widget.results.explanation import Explanation
from rshap_widget.wording import number

_MOST_LEVELS = 6


class _Split(NamedTuple):
    """How one feature's rows share its lane."""

    strips: list[str]
    strip_of: Ints
    """By row with values: 0 beside the name, or else 1 + its place in ``strips``."""
    shaded_by: OwnValues | None = None
    is_by_level: bool = False

    def shares(self, drawn: Ints) -> Floats:
        if self.shaded_by is None:
            return np.full(len(drawn), np.nan)
        return self.shaded_by.take(drawn).shares()


def _is_shaded(panels: Sequence[OwnValues]) -> bool:
    """A feature with one value has no low or high, so that value is named."""
    if all(len(own.distinct) < 2 for own in panels):
        return False
    return any(own.is_ordered for own in panels) and all(
        not np.isnan(own.in_order[~own.missing]).any() for own in panels
    )


def _splits(panels: Sequence[Explanation], feature: int) -> list[_Split]:
    """One for each panel, all with the same strips."""
    rows = [effects.rows_with_values(panel) for panel in panels]
    found = [
        own_values.of_feature(panel, feature, each)
        for panel, each in zip(panels, rows, strict=True)
    ]
    owns = [own for own in found if own is not None]
    if len(owns) < len(panels):
        return [_Split([], np.zeros(len(each), int)) for each in rows]
    if _is_shaded(owns):
        strips = [MISSING] if any(own.missing.any() for own in owns) else []
        return [_Split(strips, own.missing.astype(int), shaded_by=own) for own in owns]
    levels = Levels.among(owns, _MOST_LEVELS)
    return [_Split(levels.names, 1 + levels.of_rows(own), is_by_level=True) for own in owns]


def _lanes(explanation: Explanation, splits: dict[int, _Split], options: Options) -> Lanes:
    if any(split.strips for split in splits.values()):
        options = replace(options, name_width=int(options.name_width / BOLD_WIDTH))
    plain = effects.lanes_of(explanation, np.array(list(splits)), options)
    lanes = []
    for lane, split in zip(plain, splits.values(), strict=True):
        strips = tuple(fitted(name, split.strips, options.name_width) for name in split.strips)
        lanes.append(lane._replace(strips=strips, is_heading=split.is_by_level))
    return Lanes(lanes, spacing=1.25)


def _points(
    explanation: Explanation, splits: dict[int, _Split], lanes: Lanes, drawn: Ints
) -> Points:
    """``drawn`` counts among the rows with values."""
    rows = effects.rows_with_values(explanation)[drawn]
    by_lane = explanation.values[np.ix_(rows, np.array([*splits]))].T
    width = swarms.bin_width(by_lane)
    y = [
        swarms.swarmed(values, split.strip_of[drawn], strips, width)
        for values, split, strips in zip(by_lane, splits.values(), lanes.strips(), strict=True)
    ]
    shares = np.concatenate([split.shares(drawn) for split in splits.values()])
    colour: str | Shading = NEUTRAL
    if not np.isnan(shares).all():
        colour = Shading(shares, label="the row's own value", short_label="own value")
    return Points(by_lane.ravel(), np.concatenate(y), colour, rows=np.tile(rows, len(splits)))


def _figures(explanation: Explanation, rows: Ints, feature: int) -> list[str]:
    values = explanation.values[:, feature]
    mean = explanation.mean_over(rows, values)
    size = explanation.mean_over(rows, np.abs(values))
    return [number(mean, 5, signed=True), number(size, 5)]


def _table(explanation: Explanation, splits: dict[int, _Split]) -> list[TableRow]:
    """Every feature, and under it any strips that it has."""
    rows = effects.rows_with_values(explanation)
    table = []
    for feature in effects.largest_first(effects.mean_sizes(explanation)):
        name = explanation.label(feature)
        cells = [name, *_figures(explanation, rows, feature)]
        table.append(TableRow(cells, explanation.players.names[feature]))
        if feature not in splits:
            continue
        for place, strip in enumerate(splits[feature].strips, start=1):
            inside = rows[splits[feature].strip_of == place]
            if len(inside):
                table.append(
                    TableRow([f"{name}: {strip}", *_figures(explanation, inside, feature)])
                )
    return table


def _beeswarm_of(explanation: Explanation, splits: dict[int, _Split], options: Options) -> Chart:
    rows = effects.rows_with_values(explanation)
    most = max(1, options.max_points // len(splits))
    drawn = swarms.thinned(len(rows), most, [split.strip_of for split in splits.values()])
    label = effects.effect_label(explanation)
    if len(drawn) < len(explanation):
        label += f" ({len(drawn):,} of {len(explanation):,} rows)"
    mean = effects.mean_name(explanation, rows)
    lanes = _lanes(explanation, splits, options)
    chart = Chart(
        Axis(label),
        lanes,
        points=_points(explanation, splits, lanes, drawn),
        x_rules=[0],
        folded=len(explanation.players) - len(splits),
        headings=["feature", mean, f"{mean} size"],
        table=_table(explanation, splits),
    )
    if chart.folded:
        chart.caption = f"The {len(splits)} largest of {len(explanation.players)} features."
    has_group = any(each.shaded_by is None and not each.is_by_level for each in splits.values())
    if chart.shading is not None and has_group:
        chart.legend["no order"] = NEUTRAL
    return chart


def _beeswarms(panels: Sequence[Explanation], options: Options) -> list[Chart]:
    """Every panel has the first one's features, in its order."""
    features = effects.largest_first(effects.mean_sizes(panels[0]))[: options.max_features]
    by_feature = {feature: _splits(panels, feature) for feature in features.tolist()}
    charts = []
    for place, panel in enumerate(panels):
        splits = {feature: each[place] for feature, each in by_feature.items()}
        charts.append(_beeswarm_of(panel, splits, options))
    return charts


def beeswarm(explanation: Explanation, options: Options) -> Chart:
    return _beeswarms([explanation], options)[0]


def beeswarm_grid(panels: Mapping[tuple[str, str], Explanation], options: Options) -> Grid:
    return Grid(dict(zip(panels, _beeswarms(list(panels.values()), options), strict=True)))
