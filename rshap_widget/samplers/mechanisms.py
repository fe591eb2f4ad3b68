"""How a feature follows its causes, for carrying one person's change down a causal graph."""

from functools import partial

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.cache import Cache
from rshap_widget.samplers.regression import Design, fit_learner
from rshap_widget.table import weighted
from rshap_widget.table.causes import Causes
from rshap_widget.table.players import Players
from rshap_widget.table.table import Table, same_value


def _is_level(data: Table, position: int) -> bool:
    values = data.values[:, position]
    return not data.columns[position].is_ordered or len(np.unique(values[np.isfinite(values)])) <= 2


def _is_count(data: Table, position: int) -> bool:
    is_time = data.columns[position].kind in ("date", "duration")
    return bool(data.whole_columns[position]) and not is_time


class _Measure:
    """A number moves by the change in its expectation, and so keeps the person's own residual."""

    def __init__(
        self, data: Table, weights: Floats | None, parents: Mask, position: int, *, straight: bool
    ) -> None:
        self._column, self._position = data.columns[position], position
        self._is_count = _is_count(data, position)
        is_known = np.isfinite(data.values[:, position])
        known, of_known = data.values[is_known], weighted.take(weights, is_known)
        target = known[:, position]
        self._low, self._high = target.min(), target.max()
        self._design = Design(data, parents, weights)
        self._learner = fit_learner(
            self._design, known, target, of_known, classes=0, straight=straight
        )

    def respond(self, before: Floats, after: Floats, uniforms: Floats) -> Floats:
        own = before[0, self._position]
        if not np.isfinite(own):
            return np.full((len(after), 1), own)
        expected = self._learner.predict(self._design(np.vstack([before, after])))
        moved = own + (expected[1:] - expected[0])
        if self._is_count:
            # Two fifths of a step is a whole step for two people in five.
            moved = np.floor(moved + uniforms)
        # A quantity that is whole and bounded, or never negative, stays so.
        if self._is_count or self._column.is_whole:
            moved = np.clip(moved, min(own, self._low), max(own, self._high))
        elif self._low >= 0:
            moved = np.maximum(moved, min(own, 0))
        return self._column.rounded(moved)[:, None]


class _Level:
    """A category, in one column or as a one-hot group, changes for as few people as it must.

    That is the maximal coupling of its chances before and after, which needs no order of levels.
    """

    def __init__(
        self, data: Table, weights: Floats | None, parents: Mask, positions: Ints, *, straight: bool
    ) -> None:
        self._positions = positions
        is_known = np.isfinite(data.values[:, positions]).all(axis=1)
        known, of_known = data.values[is_known], weighted.take(weights, is_known)
        self._levels, target = np.unique(known[:, positions], axis=0, return_inverse=True)
        self._design = Design(data, parents, weights)
        self._learner = None
        if len(self._levels) > 1:
            self._learner = fit_learner(
                self._design,
                known,
                target.ravel(),
                of_known,
                classes=len(self._levels),
                straight=straight,
            )

    def respond(self, before: Floats, after: Floats, uniforms: Floats) -> Floats:
        own = before[:, self._positions]
        is_own = (self._levels == own).all(axis=1)
        if self._learner is None or not is_own.any():
            return np.repeat(own, len(after), axis=0)
        chances = self._learner.predict_proba(self._design(np.vstack([before, after])))
        old, new = chances[0], chances[1:]
        level = is_own.argmax()
        stay = np.minimum(new[:, level] / old[level], 1) if old[level] else np.ones(len(new))
        leaves = uniforms >= stay
        gains = np.maximum(new[leaves] - old, 0).cumsum(axis=1)
        points = (uniforms[leaves] - stay[leaves]) / (1 - stay[leaves]) * gains[:, -1]
        levels = np.full(len(after), level)
        levels[leaves] = (gains[:, :-1] <= points[:, None]).sum(axis=1)
        return np.asarray(self._levels[levels])


class Mechanisms:
    """Fitted on all of the data: a subspace chosen by prediction can reverse a slope."""

    def __init__(self, data: Table, players: Players, weights: Floats | None = None) -> None:
        if weights is not None and not weights.all():
            data, weights = data.take(weights > 0), weights[weights > 0]
        self._data = data
        self._weights = weights
        self._one_hot = {
            j: group.positions for group in players.one_hot.values() for j in group.positions
        }
        self._fitted: Cache[_Measure | _Level] = Cache(256)

    def is_drawn(self, position: int) -> bool:
        """Whether a column's response depends on noise that a row does not reveal."""
        return _is_level(self._data, position) or _is_count(self._data, position)

    def _fit(self, positions: Ints, parents: Mask, *, straight: bool) -> _Measure | _Level:
        others = parents & ~np.isin(np.arange(len(parents)), positions)
        if _is_level(self._data, positions[0]):
            return _Level(self._data, self._weights, others, positions, straight=straight)
        return _Measure(self._data, self._weights, others, positions[0], straight=straight)

    def carry(
        self,
        own: Floats,
        moved: Floats,
        changed: Mask,
        causes: Causes,
        uniforms: Floats,
        *,
        straight: bool,
    ) -> None:
        """Let the descendants in ``moved`` respond, each keeping the noise of the row ``own``.

        ``uniforms`` (rows by columns) stands for the noise that a count or a category hides.
        """
        waiting = causes.descendants(changed) & ~changed
        for members, parents in zip(causes.members, causes.parents, strict=True):
            touched = np.flatnonzero(~same_value(moved[:, parents], own[:, parents]).all(axis=1))
            while len(touched) and (members & waiting).any():
                j = int(np.argmax(members & waiting))
                positions = self._one_hot.get(j, np.array([j]))
                waiting[positions] = False
                fit = partial(self._fit, positions, parents, straight=straight)
                mechanism = self._fitted.get((j, parents.tobytes(), straight), fit)
                responses = mechanism.respond(own, moved[touched], uniforms[touched, j])
                moved[np.ix_(touched, positions)] = responses
