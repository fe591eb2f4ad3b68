"""Rows whose predictions are kept, to show later that the model is the same, and is not random."""

import time
from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.errors import ModelError
from rshap_widget.models.predictor import Predictor, describe_row
from rshap_widget.question.points import Points
from rshap_widget.table.players import Players
from rshap_widget.table.table import Table, same_value
from rshap_widget.work import StoppedError

_FEWEST_ROWS, _MOST_ROWS = 16, 2048
_SECONDS_TO_SPEND = 2.0
_RAREST_LEVELS = 8
# The most that float32 arithmetic moves an output, as shares of the outputs' spread and size.
_ROUNDING_OF_SPREAD, _ROUNDING_OF_SIZE = 1e-4, 1e-6
_DOUBLE_ROUNDING = 1e-11
# The most that log-odds move on their way to points and back.
_LOST_THROUGH_POINTS = 1e-9


def try_predicting(predictor: Predictor, rows: Table) -> Floats | None:
    """Predictions for rows that nobody asked about, and that the model is free to refuse."""
    try:
        with np.errstate(all="ignore"):
            return predictor.unchecked(rows)
    except StoppedError:
        raise
    except Exception:  # noqa: BLE001
        return None


def _differ(left: Floats, right: Floats, allowed: Floats | float) -> Mask:
    with np.errstate(invalid="ignore"):
        return np.asarray(~(same_value(left, right) | (np.abs(left - right) <= allowed)))


def _unusual_rows(data: Table, column: int) -> Ints:
    """The positions of a column's extremes, of a missing value, and of its rarest levels."""
    values = data.values[:, column]
    missing = np.isnan(values)
    if missing.all():
        return np.zeros(1, np.int64)
    positions = [np.nanargmin(values), np.nanargmax(values), *np.flatnonzero(missing)[:1]]
    if data.columns[column].kind == "category":
        counts = np.bincount(values[~missing].astype(np.int64))
        levels = np.flatnonzero(counts)
        rarest = levels[np.argsort(counts[levels])[:_RAREST_LEVELS]]
        positions += [np.argmax(values == level) for level in rarest]
    return np.array(positions, np.int64)


def _choose_rows(data: Table, players: Players, count: int) -> tuple[Table, Table]:
    """Rows of the data, and hybrids of them. Both favour the unusual."""
    rng = np.random.default_rng(0)
    unusual = [_unusual_rows(data, column) for column in range(len(data.columns))]
    positions = rng.choice(len(data), min(count, len(data)), replace=False)
    positions = np.union1d(positions, rng.permutation(np.concatenate(unusual))[: count // 2])
    donors = rng.integers(len(data), size=(count // 2, len(players)))
    for column, player in enumerate(players.of_column):
        chosen = rng.random(len(donors)) < 0.25
        donors[chosen, player] = rng.choice(unusual[column], chosen.sum())
    hybrids = data.values[donors[:, players.of_column], np.arange(len(data.columns))]
    return data.take(positions), data.holding(hybrids)


def _affordable_rows(predictor: Predictor, data: Table) -> int:
    """A slow model gets fewer witnesses."""
    rows = data.holding(np.repeat(data.values[:1], _FEWEST_ROWS, axis=0))
    started = time.perf_counter()
    predictor.unchecked(rows)
    batches = _SECONDS_TO_SPEND / max(time.perf_counter() - started, 1e-6)
    return int(np.clip(batches * _FEWEST_ROWS, _FEWEST_ROWS, _MOST_ROWS))


@dataclass(eq=False)
class Witnesses:
    rows: Table
    predictions: Floats
    in_log_odds: bool
    spread: float
    points: Points | None
    noise: float = 0.0
    """The most that a prediction was seen to move by rounding alone."""
    _turn: int = 0

    @classmethod
    def take(cls, predictor: Predictor, data: Table, players: Players) -> "Witnesses":
        first = data.take(slice(2))
        values = [first.values]
        predictions = [predictor(first)]
        real, hybrids = _choose_rows(data, players, _affordable_rows(predictor, data))
        for rows in (real, hybrids):
            found = try_predicting(predictor, rows)
            if found is not None:
                values.append(rows.values)
                predictions.append(found)
        everything = np.concatenate(predictions)
        low, high = np.percentile(everything[np.isfinite(everything)], [5, 95])
        rows = data.holding(np.vstack(values))
        output = predictor.output
        return cls(rows, everything, output.scale == "logit", float(high - low), output.points)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def _unit(self) -> float:
        """The size, in the predictions, of one unit of what the model computes."""
        return 1.0 if self.points is None else abs(self.points.factor)

    def _sizes(self, predictions: Floats) -> Floats:
        """A model rounds its own numbers, wherever a scorecard then puts them."""
        own = predictions if self.points is None else self.points.to_log_odds(predictions)
        return np.abs(np.nan_to_num(own, posinf=0, neginf=0))

    def beyond_rounding(self, expected: Floats, found: Floats) -> Mask:
        """Where two predictions of a row differ by more than another batch's rounding explains."""
        sizes = self._sizes(expected)
        allowed = _ROUNDING_OF_SPREAD * self.spread / self._unit + _ROUNDING_OF_SIZE * sizes
        # Far out, as behind an exponential link, rounding grows with the output.
        centre = self._sizes(np.median(self.predictions[:2], keepdims=True))
        allowed += _ROUNDING_OF_SPREAD * np.abs(sizes - centre)
        if self.in_log_odds:  # They magnify the rounding of a probability near 0 or 1.
            allowed += _ROUNDING_OF_SIZE * np.exp(np.minimum(sizes, 20))
        return _differ(expected, found, allowed * self._unit)

    def require_repeated(self, rows: Table, first: Floats, second: Floats) -> None:
        differs = self.beyond_rounding(first, second)
        if differs.any():
            row = int(np.argmax(differs))
            raise ModelError(
                "The model is random, or looks at other rows of its batch: it gave "
                f"{first[row]:.8g} and then {second[row]:.8g} for the row "
                f"{describe_row(rows, row)}. Pass a model that scores each row on its own, and "
                "the same way each time."
            )

    def require_repeatable(self, predictor: Predictor) -> None:
        """Score the rows again in other company: one alone, then the lower and the upper half."""
        again = self.predictions.copy()
        order = np.argsort(self.predictions, kind="stable")
        middle = len(order) // 2
        for batch in (order[:middle], order[middle + 1 :], order[middle : middle + 1]):
            found = try_predicting(predictor, self.rows.take(batch))
            if found is not None:
                again[batch] = found
        self.require_repeated(self.rows, self.predictions, again)
        finite = np.isfinite(self.predictions)
        self.noise = float(np.abs(again[finite] - self.predictions[finite]).max())

    def next_positions(self, count: int) -> Ints:
        """Some of the witnesses, spread over all of them, and others each time."""
        self._turn += 1
        positions = np.linspace(0, len(self), min(count, len(self)), endpoint=False)
        return (positions.astype(np.int64) + self._turn) % len(self)

    def are_same(self, expected: Floats, found: Floats | None) -> bool:
        """Whether predictions are as close as this model's own rounding leaves them."""
        if found is None:
            return False
        sizes = self._sizes(expected)
        lost = 0.0 if self.points is None else _LOST_THROUGH_POINTS
        with np.errstate(over="ignore"):
            single = (np.abs(sizes - sizes.astype(np.float32)) <= lost).all()
        share = _ROUNDING_OF_SIZE if single else _DOUBLE_ROUNDING
        allowed = 10 * self.noise + share * (sizes * self._unit + self.spread)
        return not _differ(expected, found, allowed).any()
