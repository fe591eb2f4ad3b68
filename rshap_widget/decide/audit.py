"""Appraise a candidate by the belief that the gap between two groups is material."""

from functools import cached_property
from typing import Any

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.data.dataset import Dataset
from rshap_widget.decide import audit_format_1
from rshap_widget.decide.audit_groups import AuditedGroups
from rshap_widget.decide.gaps import Sides, draws_of_gap, judged
from rshap_widget.decide.group_means import means_of, settings_for_means
from rshap_widget.decide.interface import Appraiser, LazyExplanation, RowAppraisals, SearchPlan
from rshap_widget.decide.mean_intervals import DRAWS, UNBOUNDED
from rshap_widget.decide.prediction_band import looks_chosen_by_prediction
from rshap_widget.decide.problem import Contender
from rshap_widget.decide.rewards import appraisal_of, turning_points
from rshap_widget.errors import EmptyReferenceError, InputError, Worded
from rshap_widget.question.audit import Audit
from rshap_widget.question.question import Settings
from rshap_widget.question.value_functions import Marginal
from rshap_widget.results.appraisal import Appraisal
from rshap_widget.results.audit import REFERENCES, AuditResult, Gap
from rshap_widget.results.explanation import Explanation

_ROUNDING = 1e-12


def settings_under(audit: Audit, settings: Settings, dataset: Dataset) -> Settings:
    """An audit wants means, and for a feature, what another reference would change."""
    if audit.feature not in dataset.context_names:
        settings = settings.replace(intervals=True)
    return settings if audit.is_format_1 else settings_for_means(settings)


class AuditAppraiser(Appraiser[Audit]):
    @cached_property
    def _groups(self) -> AuditedGroups:
        return AuditedGroups(self.basis, self.problem.explained)

    @cached_property
    def _is_chosen_by_prediction(self) -> bool:
        return looks_chosen_by_prediction(self.problem.explained)

    def settings_for(self, contender: Contender) -> Settings:
        name = self._groups.name
        dataset = self.problem.explained.dataset
        if name in contender.bound.own_columns(dataset):
            cause = "It matches or holds the audited feature {!r}, which would hide any gap."
            raise EmptyReferenceError(Worded(cause.format(name), cause.format(self._groups.label)))
        return settings_under(self.basis, contender.settings, dataset)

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

    def _rng(self) -> np.random.Generator:
        """The same for every candidate, so that equal gaps tie."""
        return np.random.default_rng(self.problem.engine.resolver.seed)

    def _result(self, contender: Contender, explanation: Explanation) -> AuditResult:
        groups = self._groups
        sides = groups.sides_among(explanation.n_reference > 0)
        one_reference = not contender.bound.own_columns(self.problem.explained.dataset)
        split = dict(
            zip(explanation.feature_names, sides.gap(explanation.values).tolist(), strict=True)
        )
        if not one_reference and (groups.player is None or not self.basis.is_format_1):
            split[REFERENCES] = float(sides.gap(explanation.predictions)) - sum(split.values())
        if self.basis.is_format_1:
            tested = self._as_in_format_1(explanation, sides)
            details = {}
        else:
            details = self._details(explanation, sides)
            tested = details["direct"] or details["whole"]
        is_marginal = isinstance(explanation.settings.value_function, Marginal)
        turns = turning_points(self.utilities)
        return AuditResult(
            gap=tested.gap,
            gap_interval=tested.interval,
            split=split,
            credence=tested.credence,
            finding=tested.finding,
            break_even=min(turns, key=lambda belief: abs(belief - tested.credence), default=None),
            sizes=(sides.group.sum(), sides.versus.sum()),
            fixed=groups.player is None or (groups.is_additive and is_marginal and one_reference),
            **details,
        )

    def _details(self, explanation: Explanation, sides: Sides) -> dict[str, Any]:
        """The fields that format 1 lacks."""
        groups = self._groups
        errors = np.hypot(*means_of(explanation, sides.weights, list(sides)).errors)
        direct = None
        if groups.player is not None:
            direct = self._direct(explanation, sides, groups.player, errors[groups.player])
        predictions = explanation.predictions
        bounds = (0.0, 1.0) if explanation.scale == "probability" else UNBOUNDED
        draws = draws_of_gap(predictions, sides, self._rng(), groups.residuals_in_data, bounds)
        return {
            "direct": direct,
            "whole": self._judged(float(sides.gap(predictions)), draws),
            "in_neither": groups.in_neither,
            "chosen_by_prediction": self._is_chosen_by_prediction,
            "column": groups.name,
            "others": groups.others(),
            "split_errors": dict(zip(explanation.feature_names, errors.tolist(), strict=True)),
        }

    def _direct(self, explanation: Explanation, sides: Sides, player: int, error: float) -> Gap:
        """Varied by the explained rows, the reference rows and the ``error`` of sampling."""
        rng = self._rng()
        values = explanation.values[:, player]
        draws = draws_of_gap(values, sides, rng)
        if explanation.deviations is not None:
            deviations = sides.gap(explanation.deviations[:, :, player])
            draws += (rng.exponential(size=(DRAWS, len(deviations))) - 1) @ deviations
        # Each row's marginal values have noise of their own, which the rows' spread already shows.
        if not isinstance(explanation.settings.value_function, Marginal):
            draws += rng.normal(0, error, DRAWS)
        return self._judged(float(sides.gap(values)), draws)

    def _as_in_format_1(self, explanation: Explanation, sides: Sides) -> Gap:
        player = self._groups.player
        audited = explanation.predictions if player is None else explanation.values[:, player]
        draws = audit_format_1.draws_of_gap(explanation, player, sides, self._rng())
        return self._judged(float(sides.gap(audited)), draws)

    def _judged(self, gap: float, draws: Floats) -> Gap:
        rounding = _ROUNDING * np.abs(self.problem.explained.predictions).max()
        if not self.basis.is_format_1:
            # What is left of cancelling terms is no gap, and has no sign.
            gap = gap if abs(gap) > rounding else 0.0
            draws = np.where(np.abs(draws) > rounding, draws, 0.0)
        return judged(gap, draws, self.basis.threshold + rounding, self.basis.tested_direction)
