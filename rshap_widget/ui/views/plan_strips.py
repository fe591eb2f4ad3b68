"""A feature's small histogram, with the row's own value and a plan's region on it."""

import numpy as np

from rshap_widget.arrays import Ints
from rshap_widget.data.rows import Rows
from rshap_widget.question.frozen import Frozen
from rshap_widget.results.plan import Move
from rshap_widget.session.movables import LevelList, Movable

_MOST_BARS = 32
_NARROWEST_MARK = 0.02


class Strip(Frozen):
    """Positions are shares of its width."""

    counts: list[float]
    own: float | None
    marks: list[tuple[float, float]]


def own_level(feature: Movable, row: Rows) -> int | None:
    """The index of the first row's level, if the feature has levels and that is one."""
    if feature.levels is None:
        return None
    axis = feature.axis
    place = axis.places_in(row.table, row.table.values[:1, axis.positions])
    found = np.flatnonzero(feature.levels.places == place)
    return int(found[0]) if len(found) else None


def _bar_of_each(levels: LevelList, *, is_ordered: bool) -> Ints:
    """Of many levels, neighbours share a bar; or if they have no order, the rarest do."""
    count = len(levels)
    if is_ordered:
        ranks = levels.places.argsort(kind="stable").argsort()
        return ranks * min(count, _MOST_BARS) // count
    return np.minimum(levels.commonest_first().argsort(), _MOST_BARS - 1)


def _levels_in(move: Move, feature: Movable, levels: LevelList) -> Ints:
    if move.ends is None:
        cells = {move.after, *move.others}
        return np.flatnonzero([cell in cells for cell in levels.cells])
    low, high = map(feature.axis.place_of, move.ends)
    return np.flatnonzero((levels.places >= low) & (levels.places <= high))


def _of_levels(feature: Movable, levels: LevelList, row: Rows | None, move: Move | None) -> Strip:
    bars = _bar_of_each(levels, is_ordered=feature.axis.is_ordered)
    counts = np.bincount(bars, weights=levels.counts)
    if feature.profile.is_weighted:
        counts = np.bincount(bars, weights=levels.shares) * levels.counts.sum()
    width = 1 / len(counts)
    own = None if row is None else own_level(feature, row)
    marked = [] if move is None else np.unique(bars[_levels_in(move, feature, levels)]).tolist()
    return Strip(
        counts=counts.tolist(),
        own=None if own is None else (bars[own] + 0.5) * width,
        marks=[(bar * width, (bar + 1) * width) for bar in marked],
    )


def _marks_of_amounts(feature: Movable, move: Move) -> list[tuple[float, float]]:
    profile = feature.profile
    ranges = [(cell, cell) for cell in (move.after, *move.others) if cell is not None]
    if move.ends is not None:
        ranges = [move.ends]
    # Whole values fill a bin from half below to half above.
    margin = 0.5 if profile.column.is_whole else 0.0
    marks = []
    for low, high in ranges:
        start = profile.share(profile.column.literal(low) - margin) or 0.0
        end = profile.share(profile.column.literal(high) + margin) or 0.0
        start = min(start, 1 - _NARROWEST_MARK)
        marks.append((start, max(end, start + _NARROWEST_MARK)))
    return marks


def strip_of(feature: Movable, row: Rows | None, move: Move | None) -> Strip:
    """``row`` is ``None`` for a cohort."""
    if feature.levels is not None:
        return _of_levels(feature, feature.levels, row, move)
    profile = feature.profile
    own = None
    if row is not None:
        own = profile.share(profile.value_in(row, feature.column.name))
    marks = [] if move is None else _marks_of_amounts(feature, move)
    return Strip(counts=profile.counts.tolist(), own=own, marks=marks)
