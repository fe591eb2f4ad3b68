"""The gap between two groups, and the belief that it is material."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Mask
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.decide.interface import Appraiser, LazyExplanation, RowAppraisals, SearchPlan
from rshap_widget.decide.problem import Contender
from rshap_widget.decide.rewards import appraisal_of, turning_points
from rshap_widget.decide.sizes import counting_as, effective_size
from rshap_widget.errors import EmptyReferenceError, InputError, Worded
from rshap_widget.models.model import Model
from rshap_widget.question.credences import Audit
from rshap_widget.question.frozen import Scalar
from rshap_widget.question.question import Settings
from rshap_widget.question.value_functions import Marginal
from rshap_widget.question.words import value_in
from rshap_widget.results.appraisal import Appraisal, AuditResult, Finding
from rshap_widget.results.explanation import Explanation
from rshap_widget.table import weighted
from rshap_widget.table.levels import typed_code
from rshap_widget.wording import joined

_DRAWS = 4000
_SURE = 0.95
_MANY_ROWS = 2000
_PROBES = 512


class _Sides(NamedTuple):
    group: Mask
    versus: Mask

    def gap(self, by_row: Floats, weights: Floats | None) -> Floats:
        group, versus = (weighted.mean(by_row[side], weighted.take(weights, side)) for side in self)
        return np.asarray(group - versus)


def _bootstrapped_means(values: Floats, weights: Floats | None, rng: np.random.Generator) -> Floats:
    """The Bayesian bootstrap of a mean, which for many rows is normal.

    With few rows it would be too sure, so it is widened as a normal is to Student's t.
    """
    count = effective_size(weights, len(values))
    mean = weighted.mean(values, weights)
    error = weighted.std(values, weights) / np.sqrt(count + 1)
    if count > _MANY_ROWS:
        return rng.normal(mean, error, _DRAWS)
    if len(values) > _MANY_ROWS:
        spread = rng.normal(0, error, _DRAWS)
    else:
        parts = weighted.relative(weights, len(values)) * (count / len(values))
        spread = rng.dirichlet(parts, _DRAWS) @ (values - mean)
    return np.asarray(mean + spread * np.sqrt((count + 1) / rng.chisquare(count - 1, _DRAWS)))


def _is_additive_in(model: Model, column: int) -> bool:
    """Whether swapping the feature's value has the same effect whatever else a row holds."""
    picks = np.random.default_rng(0).integers(len(model.data), size=(4, _PROBES))
    first, second, old, new = model.data.values[picks]
    corners = np.stack([first, first, second, second])
    corners[:, :, column] = np.stack([old, new, old, new])[:, :, column]
    outputs = model.predict(model.data.holding(corners.reshape(4 * _PROBES, -1))).reshape(4, -1)
    first_old, first_new, second_old, second_new = outputs
    interaction = first_old - first_new - second_old + second_new
    return bool(np.abs(interaction).max() <= 1e-6 * np.abs(outputs).max())


def _finding(credence: float) -> Finding:
    if credence >= _SURE:
        return "material"
    if credence <= 1 - _SURE:
        return "immaterial"
    return "inconclusive"


class _AuditedColumn:
    """An audit, laid over the explained rows."""

    def __init__(self, audit: Audit, explained: ExplainedRows) -> None:
        model = explained.dataset.model
        column, values = explained[audit.feature]
        position = model.data.find(column.name)
        self._audit = audit
        self._words = explained.dataset.meanings
        self.weights = explained.weights
        self.name = column.name
        self.label = self._words.label(column.name)
        self.player = None if position is None else int(model.players.of_column[position])
        """``None`` for a column of context."""
        if self.player is not None and (model.players.of_column == self.player).sum() > 1:
            group = model.players.names[self.player]
            raise InputError(
                f"{self.name!r} is in the group {group!r}, so it has no value of its own to audit."
            )
        feature = explained.dataset.feature(self.name)

        def is_among(side: tuple[Scalar, ...]) -> Mask:
            codes = [typed_code(column, feature, value) for value in side]
            return np.isin(values, [column.literal(code) for code in codes])

        in_group = is_among(audit.group)
        if audit.versus is None:
            in_versus = ~in_group & ~column.is_missing(values)
        else:
            in_versus = is_among(audit.versus)
        self._sides = _Sides(in_group, in_versus)
        self.sides_among(np.ones(len(explained), dtype=bool))
        self.is_additive = position is not None and _is_additive_in(model, position)

    def _sides_on_screen(self) -> tuple[str, str]:
        def named(side: tuple[Scalar, ...]) -> str:
            return joined(
                [value_in(self._words, self.name, each, str(each)) for each in side], "or"
            )

        group = named(self._audit.group)
        return group, named(self._audit.versus) if self._audit.versus else f"other than {group}"

    def sides_among(self, kept: Mask) -> _Sides:
        """Raises unless each side keeps two rows."""
        if self.weights is not None:
            kept = kept & (self.weights > 0)
        sides = _Sides(self._sides.group & kept, self._sides.versus & kept)
        names = zip(self._audit.sides(), self._sides_on_screen(), strict=True)
        for side, (name, shown) in zip(sides, names, strict=True):
            if side.sum() < 2:
                how_many = "only one" if side.any() else "no"
                opening = f"An audit compares two groups of rows, and {how_many} row"
                if self.weights is not None:
                    opening += " of a weight above 0"
                raise InputError(
                    Worded(
                        f"{opening} with {self.name} = {name} is explained. "
                        "Explain a cohort that has both.",
                        f"{opening} whose {self.label} is {shown} is explained. "
                        "Choose a cohort that has both, with the button at the top left.",
                    )
                )
            size = effective_size(weighted.take(self.weights, side), int(side.sum()))
            if size < 2:
                opening = f"An audit needs two rows in each group. There are {side.sum():,}"
                raise InputError(
                    Worded(
                        f"{opening} with {self.name} = {name}, {counting_as(size)}.",
                        f"{opening} where {self.label} is {shown}, {counting_as(size)}.",
                    )
                )
        return sides


class AuditAppraiser(Appraiser[Audit]):
    @cached_property
    def _column(self) -> _AuditedColumn:
        return _AuditedColumn(self.basis, self.problem.explained)

    def settings_for(self, contender: Contender) -> Settings:
        name = self._column.name
        if name in contender.bound.own_columns(self.problem.explained.dataset):
            cause = "It matches or holds the audited feature {!r}, which would hide any gap."
            raise EmptyReferenceError(Worded(cause.format(name), cause.format(self._column.label)))
        if self._column.player is None:
            return contender.settings
        return contender.settings.replace(intervals=True)

    def appraise(self, contender: Contender, explanation: LazyExplanation) -> Appraisal:
        result = self._result(contender, explanation())
        n_actions = len(self.utilities.actions)
        credences = np.tile([result.credence, 1 - result.credence], (n_actions, 1))
        return appraisal_of(self.utilities, credences).model_copy(update={"audit": result})

    def appraise_each_row(self, contender: Contender) -> RowAppraisals:
        raise InputError("An audit is about groups of rows, not each row. Use rank.")

    def search_plan(self) -> SearchPlan:
        raise InputError(
            Worded(
                "suggest does not search under an Audit: trying references until one shows a gap "
                "is fishing. Name the candidates beforehand, and use rank.",
                "An audit allows no search: trying candidates until one shows a gap is fishing. "
                "Name them beforehand.",
            )
        )

    def _result(self, contender: Contender, explanation: Explanation) -> AuditResult:
        player = self._column.player
        sides = self._column.sides_among(explanation.n_reference > 0)
        audited = explanation.predictions if player is None else explanation.values[:, player]
        gap = float(sides.gap(audited, self._column.weights))
        draws = self._draws_of_gap(audited, sides, explanation)
        credence = self._share_material(draws, explanation)

        by_feature = sides.gap(explanation.values, self._column.weights).tolist()
        split = dict(zip(explanation.feature_names, by_feature, strict=True))
        one_reference = not contender.bound.own_columns(self.problem.explained.dataset)
        if player is None and not one_reference:
            split["(the references)"] = gap - sum(split.values())
        marginal = isinstance(explanation.settings.value_function, Marginal)
        turns = turning_points(self.utilities)
        return AuditResult(
            gap=gap,
            gap_interval=tuple(np.quantile(draws, [0.025, 0.975])),
            split=split,
            credence=credence,
            finding=_finding(credence),
            break_even=min(turns, key=lambda belief: abs(belief - credence), default=None),
            sizes=(sides.group.sum(), sides.versus.sum()),
            fixed=player is None or (self._column.is_additive and marginal and one_reference),
        )

    def _draws_of_gap(self, audited: Floats, sides: _Sides, explanation: Explanation) -> Floats:
        """The gap, varied by the explained rows, the reference rows and the noise of sampling."""
        # The same seed for every candidate, so that equal gaps tie.
        rng = np.random.default_rng(self.problem.engine.resolver.seed)
        weights = self._column.weights
        draws = _bootstrapped_means(audited[sides.group], weighted.take(weights, sides.group), rng)
        draws -= _bootstrapped_means(
            audited[sides.versus], weighted.take(weights, sides.versus), rng
        )
        player = self._column.player
        if player is None or explanation.deviations is None:
            return draws
        deviations = sides.gap(explanation.deviations[:, :, player], weights)
        draws += (rng.exponential(size=(_DRAWS, len(deviations))) - 1) @ deviations
        for side in sides:
            errors = explanation.standard_errors[side, player]
            errors = errors * weighted.relative(weighted.take(weights, side), len(errors))
            if isinstance(explanation.settings.value_function, Marginal):
                error_of_mean = np.linalg.norm(errors) / len(errors)
            else:
                # Drawn values share their noise across rows, so it does not average out.
                error_of_mean = errors.mean()
            draws += rng.normal(0, error_of_mean, _DRAWS)
        return draws

    def _share_material(self, draws: Floats, explanation: Explanation) -> float:
        threshold = self.basis.materiality
        rounding = 1e-12 * np.abs(explanation.predictions).max()
        if threshold < 0:
            return float((draws < threshold - rounding).mean())
        return float((draws > threshold + rounding).mean())
