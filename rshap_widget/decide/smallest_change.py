"""Search for the smallest change that reaches the goal. Every step is checked with the model."""

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.decide.trial import Trial
from rshap_widget.results.appraisal import SmallestChange
from rshap_widget.table.column import Column
from rshap_widget.table.facts import Facts

_GRID = 128


def _between(column: Column, start: float, end: float, spread: float) -> Floats:
    """Round values from ``start`` to ``end``, both included, no finer than is worth telling."""
    if not column.is_ordered or not np.isfinite(end - start):
        return np.array([start, end])
    points = np.linspace(start, end, _GRID)
    if column.is_numeric:
        points = np.round(points, 3 - int(np.floor(np.log10(spread))))
    inside = np.clip(column.rounded(points), min(start, end), max(start, end))
    return np.array(list(dict.fromkeys([start, *inside, end])))


def smallest_change(trial: Trial, own: Facts, successes: Floats) -> SmallestChange:
    """``successes`` holds the values of those rows of the data that are known to work.

    Size is the sum of the moves in standard deviations, and 1 for a change of category. No move
    leaves the range of the data.
    """
    action, data = trial.action, trial.population.model.data
    start = own.table.values[0, action.positions]
    known = np.ma.masked_invalid(data.values[:, action.positions])
    spreads = np.where(known.std(axis=0).filled(0) > 0, known.std(axis=0).filled(1), 1.0)

    def first_success(moves: Floats) -> tuple[int, float] | None:
        met, predictions = trial.outcome(
            own, own.table, moves[None], np.zeros(len(moves), np.int64)
        )
        return (int(met.argmax()), float(predictions[0, met.argmax()])) if met.any() else None

    ordered = np.array([column.is_ordered for column in action.columns], dtype=bool)
    tries = [action.moved(start, start[None]), action.moved(start, successes)]
    for ends in (known.min(axis=0), known.max(axis=0)) if len(start) else ():
        ends = np.where(ordered, action.moved(start, ends.filled(np.nan)), tries[0][0])  # noqa: PLW2901
        lines = [
            _between(*each) for each in zip(action.columns, tries[0][0], ends, spreads, strict=True)
        ]
        tries.append(
            np.column_stack(
                [line[np.arange(_GRID) * (len(line) - 1) // (_GRID - 1)] for line in lines]
            )
        )
    moves = np.vstack(tries)
    sizes = np.where(
        ordered, np.nan_to_num(np.abs(moves - start) / spreads, nan=1), moves != start
    ).sum(axis=1)
    moves = moves[np.argsort(sizes, kind="stable")[: 8 * _GRID]]
    if (found := first_success(moves)) is None:
        return SmallestChange(found=False)
    best, prediction = moves[found[0]].copy(), found[1]
    for place in np.flatnonzero(np.isnan(action.to)):
        failing = start[place]
        for _ in range(3):
            line = _between(action.columns[place], failing, best[place], spreads[place])
            moves = np.repeat(best[None], len(line), axis=0)
            moves[:, place] = line
            step, prediction = first_success(moves) or (len(line) - 1, prediction)
            failing, best[place] = line[max(step - 1, 0)], line[step]
            if step == 0 or len(line) < _GRID // 2:
                break
    changed = np.flatnonzero((best != start) & ~np.isnan(best)).tolist()
    return SmallestChange(
        found=True,
        moves=[action.describe(place, start[place], best[place]) for place in changed],
        prediction=prediction,
    )
