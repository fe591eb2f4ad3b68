"""The gap between two groups, and the belief that it is material."""

import numpy as np

from rshap_widget.arrays import Floats, Mask
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.references import BoundReference
from rshap_widget.decide.rewards import appraise, turning_points
from rshap_widget.errors import InputError
from rshap_widget.models.model import Model
from rshap_widget.question.credences import Audit
from rshap_widget.question.decision import Utilities
from rshap_widget.question.value_functions import Marginal
from rshap_widget.results.appraisal import Appraisal, AuditResult, Finding
from rshap_widget.results.explanation import Explanation

_DRAWS = 4000
_SURE = 0.95
_MANY_ROWS = 2000
_PROBES = 512


def _bootstrapped_means(values: Floats, rng: np.random.Generator) -> Floats:
    """The Bayesian bootstrap of a mean, which for many rows is normal.

    With few rows it would be too sure, so it is widened as a normal is to Student's t.
    """
    count, mean = len(values), values.mean()
    if count > _MANY_ROWS:
        return rng.normal(mean, values.std() / np.sqrt(count + 1), _DRAWS)
    spread = rng.dirichlet(np.ones(count), _DRAWS) @ (values - mean)
    return np.asarray(mean + spread * np.sqrt((count + 1) / rng.chisquare(count - 1, _DRAWS)))


def _is_additive_in(model: Model, column: int) -> bool:
    """Whether swapping the feature's value has the same effect whatever else a row holds."""
    picks = np.random.default_rng(0).integers(len(model.data), size=(4, _PROBES))
    first, second, old, new = model.data.values[picks]
    corners = np.stack([first, first, second, second])
    corners[:, :, column] = [old[:, column], new[:, column]] * 2
    outputs = model.predict(model.data.holding(corners.reshape(4 * _PROBES, -1))).reshape(4, -1)
    twist = outputs[0] - outputs[1] - outputs[2] + outputs[3]
    return bool(np.abs(twist).max() <= 1e-6 * np.abs(outputs).max())


class Auditor:
    def __init__(self, audit: Audit, explained: ExplainedRows, seed: int) -> None:
        self._audit, self._explained, self._seed = audit, explained, seed
        self._model = model = explained.dataset.model
        column, values = explained[audit.feature]
        self.name, self._column = column.name, model.data.find(column.name)
        self._player = None if self._column is None else int(model.players.of_column[self._column])
        if self._player is not None and (model.players.of_column == self._player).sum() > 1:
            group = model.players.names[self._player]
            raise InputError(
                f"{self.name!r} is in the group {group!r}, so it has no value of its own to audit."
            )
        group_side = np.isin(values, [column.literal(value) for value in audit.group])
        other_side = ~group_side & ~column.is_missing(values)
        if audit.versus is not None:
            other_side = np.isin(values, [column.literal(value) for value in audit.versus])
        self._sides = group_side, other_side
        self._require_both(np.ones(len(explained), dtype=bool))
        self._additive = self._column is not None and _is_additive_in(model, self._column)

    @property
    def needs_intervals(self) -> bool:
        return self._player is not None

    def _require_both(self, kept: Mask) -> tuple[Mask, Mask]:
        for side, name in zip(self._sides, self._audit.sides(), strict=True):
            if (count := (side & kept).sum()) < 2:
                raise InputError(
                    f"An audit compares two groups of rows, and {'only one' if count else 'no'} "
                    f"row with {self.name} = {name} is explained. Explain a cohort that has both."
                )
        return self._sides[0] & kept, self._sides[1] & kept

    def objection(self, bound: BoundReference) -> str:
        if self.name not in bound.own_columns(self._explained.dataset):
            return ""
        return f"It matches or holds the audited feature {self.name!r}, which would hide any gap."

    def _draws(self, explanation: Explanation, sides: tuple[Mask, Mask]) -> tuple[float, Floats]:
        # The same seed for every candidate, so that equal gaps tie.
        rng, player = np.random.default_rng(self._seed), self._player
        own = explanation.predictions if player is None else explanation.values[:, player]
        draws = _bootstrapped_means(own[sides[0]], rng) - _bootstrapped_means(own[sides[1]], rng)
        if player is not None and explanation.deviations is not None:
            first, second = (explanation.deviations[side, :, player].mean(axis=0) for side in sides)
            draws += (rng.exponential(size=(_DRAWS, len(first))) - 1) @ (first - second)
            for side in sides:
                errors = explanation.standard_errors[side, player]
                # Drawn values share their noise across rows, so it does not average out.
                apart = isinstance(explanation.settings.value_function, Marginal)
                draws += rng.normal(
                    0, np.linalg.norm(errors) / len(errors) if apart else errors.mean(), _DRAWS
                )
        return float(own[sides[0]].mean() - own[sides[1]].mean()), draws

    def appraise(
        self, table: Utilities, explanation: Explanation, bound: BoundReference
    ) -> Appraisal:
        sides = self._require_both(explanation.n_reference > 0)
        (gap, draws), size = self._draws(explanation, sides), self._audit.materiality
        rounding = 1e-12 * np.abs(explanation.predictions).max()
        credence = float((draws < size - rounding if size < 0 else draws > size + rounding).mean())
        finding: Finding = (
            "material"
            if credence >= _SURE
            else "immaterial"
            if credence <= 1 - _SURE
            else "inconclusive"
        )
        first, second = (explanation.values[side].mean(axis=0) for side in sides)
        split = dict(zip(explanation.feature_names, (first - second).tolist(), strict=True))
        shared = not bound.own_columns(self._explained.dataset)
        if self._player is None and not shared:
            split["(the references)"] = gap - sum(split.values())
        marginal = isinstance(explanation.settings.value_function, Marginal)
        result = AuditResult(
            gap=gap,
            gap_interval=tuple(np.quantile(draws, [0.025, 0.975])),
            split=split,
            credence=credence,
            finding=finding,
            break_even=min(
                turning_points(table), key=lambda point: abs(point - credence), default=None
            ),
            sizes=(sides[0].sum(), sides[1].sum()),
            fixed=self._player is None or (self._additive and marginal and shared),
        )
        credences = np.tile([credence, 1 - credence], (len(table.actions), 1))
        return appraise(table, credences).model_copy(update={"audit": result})
