"""Search for the smallest change that reaches the goal. Every step is checked with the model."""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.data.rows import Rows
from rshap_widget.decide.trial import Trial
from rshap_widget.results.appraisal import SmallestChange
from rshap_widget.table.column import DAY, Column
from rshap_widget.table.table import same_value

_GRID = 128
_MOVES_TRIED = 8 * _GRID
_REFINEMENTS = 3
_PRINTED_DIGITS = 7


class _Extent(NamedTuple):
    """Of the data's finite values in one column."""

    lowest: float
    highest: float
    spread: float


class _Success(NamedTuple):
    step: int
    prediction: float


def _between(column: Column, start: float, end: float, extent: _Extent, *, whole: bool) -> Floats:
    """Round values from ``start`` to ``end``, both included, no finer than is worth telling."""
    ends = np.array([start, end])
    ranks = column.in_order(ends)
    if not column.has_order or np.isnan(ranks).any() or start == end:
        return ends
    if column.order_ruler is not None:
        first_rank, last_rank = ranks
        points = column.order_ruler.codes(np.rint(np.linspace(first_rank, last_rank, _GRID)))
        return np.array(list(dict.fromkeys([start, *points, end])))
    first, last = np.where(np.isinf(ends), np.clip(ends, extent.lowest, extent.highest), ends)
    points = np.linspace(first, last, _GRID)
    if column.is_numeric:
        points = np.round(points, 3 - int(np.floor(np.log10(extent.spread))))
    elif column.kind != "category" and not (ends % DAY).any():
        points = np.rint(points / DAY) * DAY
    inside = np.clip(np.rint(points) if whole else column.rounded(points), ends.min(), ends.max())
    return np.array(list(dict.fromkeys([start, *inside, end])))


def _as_printed(column: Column, own: float, values: Floats) -> Floats:
    """Values with no more digits than are printed. Rounding never makes a move larger."""
    values = values.copy()
    to_round = np.isfinite(values) & (values != 0) & (values != own)
    exact = values[to_round]
    direction = np.sign(exact - own)
    decimals = _PRINTED_DIGITS - 1 - np.floor(np.log10(np.abs(exact)))
    scale = 10.0 ** np.clip(decimals, 0, 300)
    units = np.rint(exact * scale)
    # Off by a rounding error only, as 0.1 + 0.2 is, a value keeps to its nearest digits.
    overshoots = direction * (column.rounded(units / scale) - exact) > 1e-15 * abs(exact)
    units[overshoots] -= direction[overshoots]
    printed = column.rounded(units / scale)
    values[to_round] = np.where((printed - own) * (exact - own) < 0, own, printed)
    return values


def smallest_change(trial: Trial, own: Rows, successes: Floats) -> SmallestChange:
    """``successes`` holds the values of those rows of the data that are known to work.

    Size is the sum of the moves in standard deviations, and 1 for a change of category. No move
    leaves the range of the data.
    """
    search = _Search(trial, own)
    moves = search.first_moves(successes)
    success = search.first_success(moves)
    if success is None:
        return SmallestChange(found=False)
    best = moves[success.step]
    prediction = success.prediction
    for index in np.flatnonzero(np.isnan(search.action.to)).tolist():
        best, prediction = search.shrunk(best, prediction, index)
    changed = np.flatnonzero(~same_value(best, search.start)).tolist()
    return SmallestChange(
        found=True,
        moves=[search.action.describe(j, search.start[j], best[j]) for j in changed],
        prediction=prediction,
    )


class _Search:
    """A move is the values that the action's columns end at."""

    def __init__(self, trial: Trial, own: Rows) -> None:
        self._trial = trial
        self._own = own
        self.action = trial.action.over(own.table)
        self.start = own.table.values[0, self.action.positions]
        known = np.ma.masked_invalid(trial.dataset.model.data.values[:, self.action.positions])
        self._lowest = known.min(axis=0).filled(np.nan)
        self._highest = known.max(axis=0).filled(np.nan)
        spreads = known.std(axis=0).filled(0)
        self._spreads = np.where(spreads > 0, spreads, 1.0)
        self._ordered = np.array([column.is_ordered for column in self.action.columns], dtype=bool)
        for switch in self.action.switches:
            self._ordered[switch.indexes] = False

    def first_moves(self, successes: Floats) -> Floats:
        """No move, those known to work, and steps toward both ends of the data: smallest first."""
        targets = [self.start[None], successes]
        if self._ordered.any():
            targets += [self._steps_toward(self._lowest), self._steps_toward(self._highest)]
        moves = self._allowed(np.vstack(targets))
        smallest_first = np.argsort(self._sizes(moves), kind="stable")
        return moves[smallest_first[:_MOVES_TRIED]]

    def first_success(self, moves: Floats) -> _Success | None:
        middle_noise = np.zeros(len(moves), np.int64)
        met, predictions = self._trial.outcome(
            self._own, self._own.table, moves[None], middle_noise
        )
        if not met.any():
            return None
        step = int(met.argmax())
        return _Success(step, predictions.item(step))

    def shrunk(self, best: Floats, prediction: float, index: int) -> tuple[Floats, float]:
        """Take one column back toward its start, on ever finer grids, while the move works."""
        failing = self.start[index]
        for _ in range(_REFINEMENTS):
            values = self._grid(index, failing, best[index])
            moves = np.repeat(best[None], len(values), axis=0)
            moves[:, index] = values
            moves[:-1] = self._allowed(moves[:-1])  # The last is ``best`` itself.
            success = self.first_success(moves)
            if success is None:
                success = _Success(len(values) - 1, prediction)
            best = moves[success.step]
            prediction = success.prediction
            if success.step == 0 or len(values) < _GRID // 2:
                break
            failing = values[success.step - 1]
        return best, prediction

    def _grid(self, index: int, start: float, end: float) -> Floats:
        extent = _Extent(self._lowest[index], self._highest[index], self._spreads[index])
        column = self.action.columns[index]
        return _between(column, start, end, extent, whole=self.action.whole[index])

    def _steps_toward(self, extremes: Floats) -> Floats:
        """Targets that move every ordered column together."""
        ends = np.where(self._ordered, self.action.moved(self.start, extremes), self.start)
        columns = []
        for index, (start, end) in enumerate(zip(self.start, ends, strict=True)):
            grid = self._grid(index, start, end)
            columns.append(grid[np.arange(_GRID) * (len(grid) - 1) // (_GRID - 1)])
        return np.column_stack(columns)

    def _allowed(self, targets: Floats) -> Floats:
        action = self.action
        moves = action.moved(self.start, targets)
        for index in np.flatnonzero(~action.whole & np.isnan(action.to)):
            moves[:, index] = _as_printed(action.columns[index], self.start[index], moves[:, index])
        return moves

    def _sizes(self, moves: Floats) -> Floats:
        # A move from infinity counts from the edge of the data.
        edge = np.clip(self.start, self._lowest, self._highest)
        origin = np.where(np.isinf(self.start), edge, self.start)
        is_measured = self._ordered & ~np.isnan(origin)
        distances = np.where(is_measured, np.abs(moves - origin) / self._spreads, 1)
        return np.asarray(np.where(same_value(moves, self.start), 0, distances).sum(axis=1))
