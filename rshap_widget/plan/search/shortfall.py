"""How far a changed row is from the goal, as a number that a search can follow downhill."""

from collections.abc import Callable
from functools import partial

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.cache import locked_cached_property
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.rows import PREDICTION, Predicted, Rows
from rshap_widget.data.selection import Selector
from rshap_widget.plan.exact.cases import Bound, TooIntricateError, ways_to_meet
from rshap_widget.plan.problem import PlanProblem
from rshap_widget.question import conditions as c
from rshap_widget.question.conditions import named_bounds
from rshap_widget.table import weighted
from rshap_widget.table.table import Table

_ROWS_FOR_SCALE = 1024
_FAR = 1e6
# Added to the odds of a probability. Votes reach 0 and 1, and add up with little squashing.
_LEAST_ODDS, _LEAST_ODDS_OF_VOTES = 1e-30, 0.1


def _spread(values: Floats, weights: Floats | None) -> float:
    known = np.isfinite(values)
    if not known.any():
        return 1.0
    return weighted.std(values[known], weighted.take(weights, known)) or 1.0


def _rows_for_scale(dataset: Dataset) -> Rows:
    rows = dataset.counted()
    return rows.take(slice(None, None, len(rows) // _ROWS_FOR_SCALE + 1))


def _all_of(parts: list[Floats]) -> Floats:
    """Progress on any part counts. Once all are met, the slack is that of the tightest."""
    if len(parts) == 1:
        return parts[0]
    return np.asarray(np.maximum(parts, 0).sum(axis=0) + np.minimum(np.max(parts, axis=0), 0))


def _combined(
    condition: c.Condition, of_test: Callable[[c.Test, bool], Floats], wanted: bool = True
) -> Floats:
    if isinstance(condition, c.Not):
        return _combined(condition.part, of_test, not wanted)
    if not isinstance(condition, c.AllOf | c.AnyOf):
        return of_test(condition, wanted)
    parts = [_combined(part, of_test, wanted) for part in condition.parts]
    needs_all = isinstance(condition, c.AllOf) == wanted
    return _all_of(parts) if needs_all else np.min(parts, axis=0)


class Shortfall:
    """Positive where the goal is missed, and otherwise 0 or less. It only guides a search.

    The *eased* shortfall forgives going too far, as past the far end of a band. It keeps falling
    across a narrow band, whose cheapest point is nearly always on its near edge.
    """

    def __init__(self, problem: PlanProblem, rows: Rows) -> None:
        self._problem = problem
        self._rows = rows
        self._data = Selector(problem.dataset, problem.dataset)
        self._sample = _rows_for_scale(problem.dataset)
        scores = self._sample.auto_predictions
        self._is_probability = bool(scores.min() >= 0 and scores.max() <= 1)
        self._least_odds = _LEAST_ODDS_OF_VOTES if scores.min() == 0 else _LEAST_ODDS
        self._unit = _spread(self._unsquashed(scores), self._sample.weights)

    def _unsquashed(self, predictions: Floats) -> Floats:
        """Changes add up better in log-odds, and still show where a probability is near 0."""
        if not self._is_probability:
            return predictions
        inside = np.clip(predictions, 0, 1)
        log_odds = np.log((inside + self._least_odds) / (1 - inside + self._least_odds))
        return np.asarray(log_odds + (predictions - inside))

    def _of_prediction(self, test: c.Test, wanted: bool, after: Selector) -> Floats:
        is_met = after.meets(test) == wanted  # type: ignore[arg-type]
        bounds = [self._data.bound(PREDICTION, bound) for bound in named_bounds(test)]
        if not bounds:
            return np.where(is_met, -_FAR, 1.0)
        ends = self._unsquashed(np.array(bounds))
        gaps = self._unsquashed(after.rows.auto_predictions) - ends[:, None]
        distances = np.minimum(np.abs(gaps).min(axis=0) / self._unit, _FAR)
        # A strict bound is missed by a prediction that is exactly on it.
        return np.asarray(np.where(is_met, -distances, distances + 1 / _FAR**2))

    def _of_column(self, test: c.Test, wanted: bool, after: Selector) -> Floats:
        is_met = after.meets(test) == wanted  # type: ignore[arg-type]
        column, values = after.rows[test.column]
        named = named_bounds(test)
        if is_met.all() or column.kind == "category" or not named:
            return np.where(is_met, -_FAR, 1.0)
        bounds = np.array([self._data.bound(column, bound) for bound in named])
        unit = _spread(self._sample[test.column][1], self._sample.weights)
        with np.errstate(invalid="ignore", over="ignore"):
            distances = np.abs(column.in_order(values) - bounds[:, None]).min(axis=0) / unit
        return np.where(is_met, -_FAR, 1 + np.fmin(distances, _FAR))

    def _of_test(self, after: Selector, test: c.Test, wanted: bool) -> Floats:
        if test.column is None:
            return self._of_prediction(test, wanted, after)
        return self._of_column(test, wanted, after)

    def __call__(self, owners: Ints, table: Table, predictions: Floats) -> tuple[Floats, Floats]:
        """The shortfall and the eased one. ``predictions`` is models by changed rows."""
        whole = self._under_all(owners, table, predictions)
        if self._band is None:
            return whole, whole
        low, high = self._band
        own = self._own_predictions[:, owners]
        # Past the near edge, a prediction is taken to be inside, and the rest is slack.
        near_edge = np.clip(own, low, high)
        is_past = np.where(own < low, predictions >= low, (own > high) & (predictions <= high))
        slack = np.abs(self._unsquashed(predictions) - self._unsquashed(near_edge)) / self._unit
        eased = self._under_all(owners, table, np.where(is_past, (low + high) / 2, predictions))
        is_eased = (eased <= 0) & is_past.any(axis=0)
        return whole, np.where(is_eased, -np.where(is_past, slack, _FAR).min(axis=0), eased)

    def _under_all(self, owners: Ints, table: Table, predictions: Floats) -> Floats:
        before, parts = self._rows.take(owners), []
        for of_model in predictions:
            after = Selector(Predicted(before, table, of_model), self._problem.dataset, before)
            parts.append(_combined(self._problem.goal, partial(self._of_test, after)))
        return _all_of(parts)

    @property
    def room(self) -> float:
        """How far below 0 the eased shortfall can go with the goal still met."""
        if self._band is None:
            return np.inf
        low, high = self._unsquashed(np.array(self._band))
        return float(high - low) / self._unit

    @locked_cached_property
    def _own_predictions(self) -> Floats:
        return self._problem.predict(self._rows.table)

    @locked_cached_property
    def _band(self) -> tuple[float, float] | None:
        """The least and the most that the prediction may be, if the goal states both."""
        try:
            ways = ways_to_meet(self._problem.goal, 1, self._problem.dataset)
        except TooIntricateError:
            return None
        bands = set()
        for way in ways:
            bounds = [part for part in way if isinstance(part, Bound)]
            low = max((bound.value for bound in bounds if bound.is_lower), default=-np.inf)
            high = min((bound.value for bound in bounds if not bound.is_lower), default=np.inf)
            bands.add((low, high))
        return bands.pop() if len(bands) == 1 and np.isfinite(list(bands)).all() else None
