"""What this release computes by a better method than the one that wrote format 1."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from rshap_widget.question.audit import Audit
from rshap_widget.question.conditions import Test
from rshap_widget.question.credences import Recourse
from rshap_widget.question.question import Candidate
from rshap_widget.question.references import Subspace
from rshap_widget.question.value_functions import Causal, Empirical, Marginal, ValueFunction
from rshap_widget.results.appraisal import Appraisal
from rshap_widget.review.format_1_methods import Format1Method
from rshap_widget.review.mismatches import Mismatch
from rshap_widget.review.record import Case, Result
from rshap_widget.table.column import Column

_MOST_LEVELS_IN_FORMAT_1 = 64
_ESTIMATES = {"values", "standard_errors", "reference_errors", "converged"}
_APPRAISAL = set(Appraisal.model_fields)
_MOVES = {"median_changes", "smallest_change"}
_EVERYTHING = set(Result.model_fields) | _APPRAISAL


def as_format_1_holds(fresh: Case, stored: Case) -> Case:
    """A fresh case without what format 1 did not store, and with the changes that it did."""
    earlier = {result.name: result.appraisal for result in stored.results}

    def reduced(result: Result) -> Result:
        count = sum(size > 0 for size in result.n_reference)
        matched = {name: rows for name, rows in result.matched.items() if len(rows) == count}
        update: dict[str, Any] = {"efforts": (), "statuses": {}, "plan": None}
        for field in _fields_replaced(result):
            update[field] = getattr(earlier.get(result.name, Appraisal()), field)
        appraisal = result.appraisal.model_copy(update=update)
        return result.model_copy(
            update={"matched": matched, "extrapolated": {}, "appraisal": appraisal}
        )

    return fresh.model_copy(update={"results": tuple(map(reduced, fresh.results))})


def _fields_replaced(fresh: Result) -> list[str]:
    """Those that format 1 would have filled, and this release does not."""
    fields = []
    if fresh.appraisal.efforts:
        fields.append("median_changes")
    if fresh.appraisal.statuses:
        fields.append("smallest_change")
    return fields


class _Replaced(Mismatch):
    def __str__(self) -> str:
        return f"against {self.candidate!r}, plans now take the place of {self.field}."


def replaced_by_plans(stored: Case, fresh: Case) -> list[Mismatch]:
    """The stored changes that are no longer computed, and have to be confirmed another way."""
    names = {result.name for result in stored.results}
    return [
        _Replaced(("appraisal", field), None, None, result.name)
        for result in fresh.results
        if result.name in names
        for field in _fields_replaced(result)
    ]


def is_wording(found: Mismatch) -> bool:
    if found.field in ("method", "notes"):
        return True
    reworded = all(isinstance(text, str) and text for text in (found.then, found.now))
    return reworded and found.field in ("failed", "barred")


def _is_coded(column: Column) -> bool:
    """Whether it holds categories that are numbers or dates."""
    return column.kind == "category" and pd.Series(list(column.levels)).dtype.kind in "iufMm"


class Improvements:
    """The fields of one format-1 case in which a difference is to be expected."""

    def __init__(self, case: Case, columns: Iterable[Column]) -> None:
        columns = list(columns)
        self._case = case
        self._coded = {column.name for column in columns if _is_coded(column)}
        self._many_levels = any(
            len(column.levels) > _MOST_LEVELS_IN_FORMAT_1
            for column in columns
            if column.name in case.rows.features
        )
        self._basis = case.inquiry.basis
        self._sampled_permutations = {
            result.name
            for result in case.results
            if Format1Method.parse(result.method).sampled_permutations
        }
        self._fields = {each.name: self._fields_of(each) for each in case.inquiry.contenders()}

    def _has_better_sampler(self, function: ValueFunction) -> bool:
        if isinstance(function, Marginal):
            return False
        empirical = any(
            each == "empirical" or isinstance(each, Empirical) for each in function.samplers
        )
        return "auto" in function.samplers or (empirical and self._many_levels)

    def _tests_codes(self, tests: Iterable[Test]) -> bool:
        return any(test.column in self._coded for test in tests)

    def _has_better_chances(self, function: ValueFunction) -> bool:
        if not isinstance(self._basis, Recourse):
            return False
        moves_codes = any(change.feature in self._coded for change in self._basis.changes())
        tests_codes = self._tests_codes(self._basis.required_goal().tests())
        return isinstance(function, Causal) or moves_codes or tests_codes

    def _fields_of(self, candidate: Candidate) -> set[str]:
        function = self._case.inquiry.settings_for(candidate).value_function
        reference = candidate.reference
        better_sampler = self._has_better_sampler(function)
        if isinstance(reference, Subspace) and (
            self._tests_codes(reference.tests()) or (reference.held and better_sampler)
        ):
            return _EVERYTHING  # The reference itself has other rows.
        fields = set(_MOVES)
        if better_sampler or candidate.name in self._sampled_permutations:
            fields |= _ESTIMATES
            if isinstance(self._basis, Audit):
                fields |= _APPRAISAL
        if self._has_better_chances(function):
            fields |= _APPRAISAL
        return fields

    def explain(self, found: Mismatch) -> bool:
        """Whether a better method, or other wording, would account for a mismatch."""
        if is_wording(found):
            return True
        if found.candidate is not None:
            return found.field in self._fields.get(found.candidate, ())
        # The order, the failures and what a search finds all follow from the rewards.
        search = self._case.inquiry.search
        searches_codes = search is not None and not self._coded.isdisjoint(search.vary)
        other_rewards = any("reward" in fields for fields in self._fields.values())
        return found.field != "features" and (searches_codes or other_rewards)
