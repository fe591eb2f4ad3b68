"""How a feature follows its causes, for carrying one person's change down a causal graph."""

import warnings
from typing import Any

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.cache import Cache
from rshap_widget.table.causes import Causes
from rshap_widget.table.table import Table, same_value
from rshap_widget.work import checkpoint

_MOST_LEVELS = 32
_CHOOSING_ROWS = 20_000
_FEW_ROWS = 60


def _common(values: Floats) -> Floats:
    distinct, counts = np.unique(values, return_counts=True)
    return distinct[np.sort(np.argsort(-counts, kind="stable")[:_MOST_LEVELS])]


class _Design:
    """Parents as numbers: standardised measures, and flags for categories and gaps."""

    def __init__(self, data: Table, parents: Mask) -> None:
        varying = np.flatnonzero(parents & data.varying())
        self._measures = [j for j in varying if data.columns[j].is_ordered]
        cells = np.ma.masked_invalid(data.values[:, self._measures])
        self._centre = cells.mean(axis=0).filled(0)
        self._spread = np.where(cells.std(axis=0) > 0, cells.std(axis=0), 1)
        self._flags = [
            (j, value)
            for j in varying
            for value in _common(
                data.values[:, j]
                if j not in self._measures
                else data.values[np.isnan(data.values[:, j]), j]
            )
        ]
        self.curved = [
            i for i, j in enumerate(self._measures) if len(np.unique(data.values[:, j])) > 4
        ]

    def __call__(self, rows: Floats) -> Floats:
        measures = np.nan_to_num(
            (rows[:, self._measures] - self._centre) / self._spread, posinf=0, neginf=0
        )
        flags = [same_value(rows[:, j], value) for j, value in self._flags]
        return np.column_stack([measures, *flags, np.zeros(len(rows))])


def _learners(curved: list[int], *, classify: bool) -> list[Any]:
    """From simple to flexible: straight lines, smooth curves, then interactions."""
    from sklearn import ensemble, linear_model
    from sklearn.compose import make_column_transformer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import SplineTransformer

    def straight(penalty: float) -> Any:
        if classify:
            return linear_model.LogisticRegression(C=0.1 / max(penalty, 1e-3), max_iter=300)
        return linear_model.Ridge(penalty)

    splines = SplineTransformer(n_knots=8, extrapolation="linear")
    curves = make_column_transformer((splines, curved), ("passthrough", slice(0, None)))
    boosted = (
        ensemble.HistGradientBoostingClassifier
        if classify
        else ensemble.HistGradientBoostingRegressor
    )
    return [
        straight(1e-6),
        make_pipeline(curves, straight(0.03)),
        boosted(max_depth=4, early_stopping=False, random_state=0),
    ]


def _losses(learner: Any, inputs: Floats, target: Floats | Ints) -> Floats:
    if not hasattr(learner, "classes_"):
        return np.asarray((learner.predict(inputs) - target) ** 2)
    return np.asarray(
        ((learner.predict_proba(inputs) - (target[:, None] == learner.classes_)) ** 2).sum(axis=1)
    )


def _best_fit(learners: list[Any], inputs: Floats, target: Floats | Ints) -> Any:
    """Take a more flexible learner only where it is clearly better on held-out rows."""
    order = np.random.default_rng(0).permutation(len(target))[:_CHOOSING_ROWS]
    test, train = np.split(order, [len(order) // 3])
    best, its_losses = learners[0], None
    with warnings.catch_warnings(action="ignore"):
        for learner in learners if len(train) >= _FEW_ROWS and np.ptp(target[train]) else ():
            checkpoint()
            losses = _losses(learner.fit(inputs[train], target[train]), inputs[test], target[test])
            gain = np.ones(1) if its_losses is None else its_losses - losses
            if gain.mean() > 2 * gain.std() / np.sqrt(len(gain)):
                best, its_losses = learner, losses
        return best.fit(inputs, target)


def _is_level(data: Table, position: int) -> bool:
    values = data.values[:, position]
    return not data.columns[position].is_ordered or len(np.unique(values[np.isfinite(values)])) <= 2


class _Mechanism:
    def __init__(self, data: Table, parents: Mask, position: int, *, straight: bool) -> None:
        self._column, self._position = data.columns[position], position
        self._design = _Design(data, parents)
        values = data.values[:, position]
        known = np.isfinite(values)
        self._is_level = _is_level(data, position)
        self._levels = _common(values[known])
        if self._is_level:
            known = np.isin(values, self._levels)
        target = self._levels.searchsorted(values[known]) if self._is_level else values[known]
        self._learner = None
        if len(self._levels) > 1:
            self._range = values[known].min(), values[known].max()
            learners = _learners(self._design.curved, classify=self._is_level)
            self._learner = _best_fit(
                learners[: 1 if straight else None], self._design(data.values[known]), target
            )

    def respond(self, before: Floats, after: Floats, uniforms: Floats) -> Floats:
        """The feature's values in ``after``, for a person who was the one row ``before``."""
        own = before[0, self._position]
        if self._learner is None or np.isnan(own) or (self._is_level and own not in self._levels):
            return np.full(len(after), own)
        inputs = self._design(np.vstack([before, after]))
        if not self._is_level:
            expected = self._learner.predict(inputs)
            low, high = self._range
            # A quantity that is never negative, or whole and bounded, stays so.
            floor = min(own, low if self._column.is_whole else 0 if low >= 0 else -np.inf)
            ceiling = max(own, high) if self._column.is_whole else np.inf
            return self._column.rounded(np.clip(own + (expected[1:] - expected[0]), floor, ceiling))
        totals = self._learner.predict_proba(inputs).cumsum(axis=1)
        level = self._levels.searchsorted(own)
        low, high = np.concatenate([[0], totals[0]])[level : level + 2]
        draws = low + uniforms * (high - low)
        return self._levels[(totals[1:, :-1] <= draws[:, None]).sum(axis=1)]  # type: ignore[no-any-return]


class Mechanisms:
    """Fitted on all of the data: a subspace chosen by prediction can reverse a slope."""

    def __init__(self, data: Table) -> None:
        self._data = data
        self._fitted: Cache[_Mechanism] = Cache(256)

    def is_drawn(self, position: int) -> bool:
        """Whether a column responds by a draw, not by keeping a residual."""
        return _is_level(self._data, position)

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

        ``uniforms`` (rows by columns) places a category's draw within what its value allows.
        """
        responding = causes.descendants(changed) & ~changed
        for members, parents in zip(causes.members, causes.parents, strict=True):
            touched = ~same_value(moved[:, parents], own[:, parents]).all(axis=1)
            for j in np.flatnonzero(members & responding).tolist() if touched.any() else ():
                mechanism = self._fitted.get(
                    (j, parents.tobytes(), straight),
                    lambda: _Mechanism(self._data, parents, j, straight=straight),  # noqa: B023
                )
                moved[touched, j] = mechanism.respond(own, moved[touched], uniforms[touched, j])
