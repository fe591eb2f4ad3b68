"""The figures that several charts, and the report's table, take from an explanation."""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.errors import InputError
from rshap_widget.plots.chart import Lane
from rshap_widget.plots.names import fitted
from rshap_widget.plots.options import Options
from rshap_widget.results.explanation import Explanation
from rshap_widget.wording import counted

STANDARD_ERRORS_IN_MARGIN = 1.96


class Effects(NamedTuple):
    """By feature, over some rows."""

    values: Floats
    margins: Floats
    """Half the width of a 95% interval."""


def rows_with_values(explanation: Explanation) -> Ints:
    return np.flatnonzero(explanation.n_reference)


def require_row(row: object, count: int, what: str) -> None:
    if not isinstance(row, int | np.integer) or not -count <= row < count:
        raise InputError(f"There is no row {row!r}: the {what} has {counted(count, 'row')}.")


def mean_effects(explanation: Explanation, rows: Ints) -> Effects:
    errors = explanation.standard_errors
    if explanation.reference_errors is not None:
        errors = np.hypot(errors, explanation.reference_errors)
    return Effects(
        values=explanation.mean_over(rows, explanation.values),
        margins=STANDARD_ERRORS_IN_MARGIN * explanation.mean_over(rows, errors),
    )


def mean_sizes(explanation: Explanation) -> Floats:
    """Each feature's mean absolute value."""
    return np.asarray(
        explanation.mean_over(rows_with_values(explanation), np.abs(explanation.values))
    )


def mean_name(explanation: Explanation, rows: Ints) -> str:
    """What to call a mean over these rows."""
    return "weighted mean" if explanation.is_weighted(rows) else "mean"


def largest_first(values: Floats) -> Ints:
    return np.argsort(-np.abs(values), kind="stable")


def shown_and_folded(order: Ints, max_lanes: int | None) -> tuple[Ints, Ints]:
    """The features that get a lane each, and those that share the last lane."""
    if max_lanes is None or len(order) <= max_lanes:
        return order, order[:0]
    n_shown = max(1, max_lanes - 1)
    return order[:n_shown], order[n_shown:]


def folded_lane(folded: Ints) -> Lane:
    return Lane(counted(len(folded), "other feature"))


def lanes_of(explanation: Explanation, features: Ints, options: Options) -> list[Lane]:
    labels = explanation.labels
    names = explanation.players.names
    return [Lane(fitted(labels[j], labels, options.name_width), key=names[j]) for j in features]


def effect_label(explanation: Explanation) -> str:
    return f"effect on the {explanation.output_name}"
