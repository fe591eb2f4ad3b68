"""Search for the smallest change that reaches the goal. Every step is checked with the model."""

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.data.rows import Rows
from rshap_widget.decide.action import Action
from rshap_widget.decide.trial import Trial
from rshap_widget.results.appraisal import SmallestChange
from rshap_widget.table.column import DAY, Column
from rshap_widget.table.table import same_value

_GRID = 128
_PRINTED_DIGITS = 7


def _between(column: Column, start: float, end: float, known: Floats, *, whole: bool) -> Floats:
    """Round values from ``start`` to ``end``, both included, no finer than is worth telling.

    ``known`` holds the data's lowest and highest finite value, and its standard deviation.
    """
    ends = np.array([start, end])
    ranks = column.in_order(ends)
    if not column.has_order or np.isnan(ranks).any() or start == end:
        return ends
    if column.order_ruler is not None:
        points = column.order_ruler.codes(np.rint(np.linspace(ranks[0], ranks[1], _GRID)))
        return np.array(list(dict.fromkeys([start, *points, end])))
    lowest, highest, spread = known
    first, last = np.where(np.isinf(ends), np.clip(ends, lowest, highest), ends)
    points = np.linspace(first, last, _GRID)
    if column.is_numeric:
        points = np.round(points, 3 - int(np.floor(np.log10(spread))))
    elif column.kind != "category" and not (ends % DAY).any():
        points = np.rint(points / DAY) * DAY
    inside = np.clip(np.rint(points) if whole else column.rounded(points), ends.min(), ends.max())
    return np.array(list(dict.fromkeys([start, *inside, end])))


def _as_printed(action: Action, start: Floats, moves: Floats) -> Floats:
    """Moves with no more digits than are printed. Rounding never makes a move larger."""
    moves = moves.copy()
    for place in np.flatnonzero(~action.whole & np.isnan(action.to)):
        values, own, column = moves[:, place], start[place], action.columns[place]
        some = np.isfinite(values) & (values != 0) & (values != own)
        exact = values[some]
        digits = _PRINTED_DIGITS - 1 - np.floor(np.log10(np.abs(exact)))
        scale = 10.0 ** np.clip(digits, 0, 300)
        units = np.rint(exact * scale)
        # Off by a rounding error only, as 0.1 + 0.2 is, a value keeps to its nearest digits.
        beyond = np.sign(exact - own) * (column.rounded(units / scale) - exact) > 1e-15 * abs(exact)
        units[beyond] -= np.sign(exact - own)[beyond]
        printed = column.rounded(units / scale)
        values[some] = np.where((printed - own) * (exact - own) < 0, own, printed)
    return moves


def smallest_change(trial: Trial, own: Rows, successes: Floats) -> SmallestChange:
    """``successes`` holds the values of those rows of the data that are known to work.

    Size is the sum of the moves in standard deviations, and 1 for a change of category. No move
    leaves the range of the data.
    """
    action, data = trial.action.over(own.table), trial.dataset.model.data
    start = own.table.values[0, action.positions]
    known = np.ma.masked_invalid(data.values[:, action.positions])
    lowest, highest = known.min(axis=0).filled(np.nan), known.max(axis=0).filled(np.nan)
    spreads = np.where(known.std(axis=0).filled(0) > 0, known.std(axis=0).filled(1), 1.0)

    def line(place: int, begin: float, end: float) -> Floats:
        summary = np.array([lowest[place], highest[place], spreads[place]])
        return _between(action.columns[place], begin, end, summary, whole=action.whole[place])

    def allowed(targets: Floats) -> Floats:
        return _as_printed(action, start, action.moved(start, targets))

    def first_success(moves: Floats) -> tuple[int, float] | None:
        met, predictions = trial.outcome(
            own, own.table, moves[None], np.zeros(len(moves), np.int64)
        )
        return (int(met.argmax()), float(predictions[0, met.argmax()])) if met.any() else None

    ordered = np.array([column.is_ordered for column in action.columns], dtype=bool)
    for switch in action.switches:
        ordered[switch.places] = False
    targets = [start[None], successes]
    if ordered.any():
        for extremes in (lowest, highest):
            ends = np.where(ordered, action.moved(start, extremes), start)
            lines = [line(place, start[place], ends[place]) for place in range(len(start))]
            steps = [each[np.arange(_GRID) * (len(each) - 1) // (_GRID - 1)] for each in lines]
            targets.append(np.column_stack(steps))
    moves = allowed(np.vstack(targets))
    # A move from infinity counts from the edge of the data.
    origin = np.where(np.isinf(start), np.clip(start, lowest, highest), start)
    distances = np.where(ordered & ~np.isnan(origin), np.abs(moves - origin) / spreads, 1)
    sizes = np.where(same_value(moves, start), 0, distances).sum(axis=1)
    moves = moves[np.argsort(sizes, kind="stable")[: 8 * _GRID]]
    if (found := first_success(moves)) is None:
        return SmallestChange(found=False)
    best, prediction = moves[found[0]], found[1]
    for place in np.flatnonzero(np.isnan(action.to)).tolist():
        failing = start[place]
        for _ in range(3):
            values = line(place, failing, best[place])
            moves = np.repeat(best[None], len(values), axis=0)
            moves[:, place] = values
            moves[:-1] = allowed(moves[:-1])
            step, prediction = first_success(moves) or (len(values) - 1, prediction)
            failing, best = values[max(step - 1, 0)], moves[step]
            if step == 0 or len(values) < _GRID // 2:
                break
    changed = np.flatnonzero(~same_value(best, start)).tolist()
    return SmallestChange(
        found=True,
        moves=[action.describe(place, start[place], best[place]) for place in changed],
        prediction=prediction,
    )
