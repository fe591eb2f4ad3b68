"""One feature's Shapley value against the row's own value of it."""

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats
from rshap_widget.errors import InputError
from rshap_widget.plots import effects
from rshap_widget.plots.chart import Axis, Chart, DateAxis, NamedAxis, Points
from rshap_widget.plots.colours import LOWERS, NEUTRAL
from rshap_widget.plots.names import fitted
from rshap_widget.plots.options import Options
from rshap_widget.question.feature import Feature
from rshap_widget.results.explanation import Explanation
from rshap_widget.table.column import Column
from rshap_widget.table.levels import has_only_named_codes, in_stated_order, shown
from rshap_widget.wording import CALENDAR_YEAR

_LEVELS_NAMED = 30
_LEVEL_WIDTH = 20
_JITTER = 0.2


def _are_levels(column: Column, meaning: Feature, own: Floats) -> bool:
    if column.kind in ("category", "boolean") or meaning.order is not None:
        return True
    return has_only_named_codes(column, meaning, np.unique(own))


def _along_levels(
    name: str, column: Column, meaning: Feature, own: Floats
) -> tuple[NamedAxis, Floats]:
    distinct, which = np.unique(own, return_inverse=True)
    _, ranks = in_stated_order(column, meaning, distinct)
    order = np.argsort(ranks, kind="stable")
    named = range(0, len(order), len(order) // _LEVELS_NAMED + 1)
    texts = {index: shown(column, meaning, distinct[order[index]]) for index in named}
    names = {index: fitted(text, texts.values(), _LEVEL_WIDTH) for index, text in texts.items()}
    jitter = np.random.default_rng(0).uniform(-_JITTER, _JITTER, len(own))
    return NamedAxis(name, names), np.argsort(order)[which] + jitter


def _along_x(
    name: str, column: Column, meaning: Feature, own: Floats
) -> tuple[Axis | NamedAxis | DateAxis, Floats]:
    """The axis, and each row's position on it: NaN for a missing number or date."""
    if _are_levels(column, meaning, own):
        return _along_levels(name, column, meaning, own)
    if column.kind == "date":
        dates = pd.DatetimeIndex(column.decode(own)).tz_localize(None).to_numpy()
        return DateAxis(name), (dates - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
    if meaning.unit == CALENDAR_YEAR:
        return Axis(name, in_years=True), own
    has_unit = meaning.unit and column.is_numeric
    return Axis(f"{name} ({meaning.unit})" if has_unit else name), own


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
    column = explanation.rows.columns[columns[0]]
    meaning = explanation.meanings.of(column.name)
    x_axis, x = _along_x(explanation.label(feature), column, meaning, own)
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
