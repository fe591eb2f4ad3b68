"""What the charts show, apart from any drawing library."""

from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.errors import InputError
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.ranking import Ranking
from rshap_widget.wording import counted, shortened

# Okabe and Ito's colours, which stay apart under each kind of colour blindness.
RAISES, LOWERS, NEUTRAL, CHOSEN = "#d55e00", "#0072b2", "#8a8f98", "#009e73"
SERIES = ("#009e73", "#e69f00", "#cc79a7")
LOW_TO_HIGH = ("#56b4e9", "#a58aa5", "#d55e00")
MOST_POINTS = 2000
INTERVAL = 1.96


def explained(explanation: Explanation) -> Ints:
    return np.flatnonzero(explanation.n_reference)


def by_importance(explanation: Explanation, rows: Ints | None = None) -> Ints:
    sizes = np.abs(explanation.values[explained(explanation) if rows is None else rows])
    return np.argsort(-sizes.mean(axis=0), kind="stable")


def total_errors(explanation: Explanation) -> Floats:
    spread = explanation.reference_errors
    return np.hypot(explanation.standard_errors, 0 if spread is None else spread)


@dataclass(frozen=True)
class Step:
    label: str
    feature: str | None
    """``None`` for the small features that were folded together."""
    start: float
    end: float
    margin: float
    """Half the width of a 95% interval."""

    @property
    def value(self) -> float:
        return self.end - self.start


def waterfall(explanation: Explanation, row: int | None, most: int, width: int = 44) -> list[Step]:
    """Steps from the base value to the prediction: for one row, or for the mean of all."""
    if row is not None and not -len(explanation) <= row < len(explanation):
        raise InputError(
            f"There is no row {row}: the explanation has {counted(len(explanation), 'row')}."
        )
    if row is not None and (failure := explanation.failed.get(row % len(explanation))):
        raise InputError(failure)
    rows = explained(explanation) if row is None else np.array([row])
    values, errors = (
        explanation.values[rows].mean(axis=0),
        total_errors(explanation)[rows].mean(axis=0),
    )
    order = np.argsort(-np.abs(values), kind="stable")
    shown = order if len(order) <= most else order[: max(1, most - 1)]
    steps, level = [], float(explanation.base_values[rows].mean())
    for j in shown:
        name = explanation.players.names[j]
        room = max(width // 3, width - len(name) - 3)
        own = f" = {shortened(explanation.shown(rows, j)[0], room)}" if len(rows) == 1 else ""
        steps.append(
            Step(
                shortened(name, width - len(own)) + own,
                name,
                level,
                level + values[j],
                INTERVAL * errors[j],
            )
        )
        level += values[j]
    if len(rest := order[len(shown) :]):
        steps.append(
            Step(counted(len(rest), "other"), None, level, level + values[rest].sum(), 0.0)
        )
    return steps


@dataclass(frozen=True)
class Swarm:
    """One point for each feature of each drawn row; arrays are features by rows."""

    features: Ints
    rows: Ints
    x: Floats
    y: Floats
    shade: Floats
    """The row's own value as a rank from 0 to 1; NaN where values have no order."""


def _offsets(values: Floats, width: float) -> Floats:
    """Stack the points of each narrow bin up and down in turn."""
    bins = np.floor(values / width)
    order = np.argsort(bins, kind="stable")
    place = np.empty(len(values))
    place[order] = np.arange(len(values)) - np.searchsorted(bins[order], bins[order])
    height = np.ceil(place / 2) * (-1) ** place
    return np.asarray(0.38 * height / max(4, np.abs(height).max()))


def _shades(explanation: Explanation, rows: Ints, feature: int) -> Floats:
    columns = np.flatnonzero(explanation.players.of_column == feature)
    values = explanation.rows.values[rows, columns[0]]
    known = np.sort(values[~np.isnan(values)])
    ordered = explanation.rows.columns[columns[0]].is_ordered or len(np.unique(known)) <= 2
    if len(columns) > 1 or not ordered or not len(known) or known[0] == known[-1]:
        return np.full(len(rows), np.nan)
    ranks = known.searchsorted(values) + known.searchsorted(values, "right")
    ranks = np.where(np.isnan(values), np.nan, ranks)
    return np.asarray((ranks - np.nanmin(ranks)) / (np.nanmax(ranks) - np.nanmin(ranks)))


def swarm(explanation: Explanation, features: Ints, most_points: int = 10 * MOST_POINTS) -> Swarm:
    rows = explained(explanation)
    rows = rows[np.unique(np.linspace(0, len(rows) - 1, most_points // len(features)).astype(int))]
    x = explanation.values[np.ix_(rows, features)].T
    y = np.array([level + _offsets(line, np.ptp(x) / 90 or 1) for level, line in enumerate(x)])
    return Swarm(features, rows, x, y, np.array([_shades(explanation, rows, j) for j in features]))


@dataclass(frozen=True)
class RewardBar:
    name: str
    action: str
    reward: float
    low: float
    high: float
    wins: bool
    eligible: bool


def reward_bars(ranking: Ranking) -> list[RewardBar]:
    return [
        RewardBar(
            e.name,
            e.action or "",
            e.reward,
            *e.reward_interval,
            e is ranking.best and e.eligible,
            e.eligible,
        )
        for e in ranking
        if not np.isnan(e.reward)
    ]


def padded(low: float, high: float, share: float = 0.08) -> tuple[float, float]:
    room = (high - low) * share or abs(high) * share or 1.0
    return low - room, high + room
