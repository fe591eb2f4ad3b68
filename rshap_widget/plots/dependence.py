"""One feature's Shapley value against the row's own value of it."""

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats
from rshap_widget.errors import InputError
from rshap_widget.plots import effects
from rshap_widget.plots.chart import Axis, Chart, DateAxis, NamedAxis, Points
from rshap_widget.plots.colours import LOWERS, NEUTRAL
from rshap_widget.plots.options import Options
from rshap_widget.results.explanation import Explanation
from rshap_widget.table.column import Column
from rshap_widget.wording import shortened

_LEVELS_NAMED = 30
_LEVEL_WIDTH = 20
_JITTER = 0.2


def _along_x(name: str, column: Column, own: Floats) -> tuple[Axis | NamedAxis | DateAxis, Floats]:
    """The axis, and each row's position on it: NaN for a missing number or date."""
    if column.kind in ("category", "boolean"):
        levels, positions = np.unique(own, return_inverse=True)
        named = range(0, len(levels), len(levels) // _LEVELS_NAMED + 1)
        names = {index: shortened(column.show(levels[index]), _LEVEL_WIDTH) for index in named}
        jitter = np.random.default_rng(0).uniform(-_JITTER, _JITTER, len(own))
        return NamedAxis(name, names), positions + jitter
    if column.kind == "date":
        dates = pd.DatetimeIndex(column.decode(own)).tz_localize(None).to_numpy()
        return DateAxis(name), (dates - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
    return Axis(name), own


def dependence(explanation: Explanation, options: Options) -> Chart:
    if options.feature is None:
        feature = int(effects.mean_sizes(explanation).argmax())
    else:
        feature = explanation.position_of(options.feature)
    name = explanation.players.names[feature]
    columns = np.flatnonzero(explanation.players.of_column == feature)
    if len(columns) > 1:
        raise InputError(
            f"{name!r} is a group, with no one value to plot. Choose another feature=."
        )
    rows = effects.rows_with_values(explanation)
    own = explanation.rows.values[rows, columns[0]]
    x_axis, x = _along_x(name, explanation.rows.columns[columns[0]], own)
    values = explanation.values[rows, feature]
    missing = np.isnan(x)
    return Chart(
        x_axis,
        Axis(effects.effect_label(explanation)),
        points=Points(x[~missing], values[~missing], LOWERS, rows=rows[~missing]),
        y_rules=[0],
        rug=values[missing],
        legend={"missing": NEUTRAL} if missing.any() else {},
    )
