"""What this release computes by a better method than the one that wrote format 1."""

import re
from collections.abc import Callable, Iterable, Mapping

import pandas as pd

from rshap_widget.question.conditions import Test
from rshap_widget.question.credences import Audit, Recourse
from rshap_widget.question.frozen import Scalar
from rshap_widget.question.inquiry import Candidate
from rshap_widget.question.references import Subspace
from rshap_widget.question.value_functions import Causal, Empirical, Marginal, ValueFunction
from rshap_widget.results.appraisal import Appraisal, Move, SmallestChange
from rshap_widget.review.mismatches import ROUNDING, Mismatch
from rshap_widget.review.record import Case, Result
from rshap_widget.table.column import Column

Score = Callable[[Mapping[str, Scalar | None]], float]
"""The prediction for the one explained row after some changes; NaN if they miss the goal."""

_MOST_LEVELS_IN_FORMAT_1 = 64
_ESTIMATES = {"values", "standard_errors", "reference_errors", "converged"}
_APPRAISAL = set(Appraisal.model_fields)
_MOVES = {"median_changes", "smallest_change"}
_EVERYTHING = set(Result.model_fields) | _APPRAISAL
_EXACT_ROUTE = (
    r"exact \((trees|linear terms|RBF products|enumeration|the reference equals the row"
    r"|((linear|RBF|trees), )?every coalition)\)"
)
_EXACT_METHOD = re.compile(rf"{_EXACT_ROUTE}(; {_EXACT_ROUTE})*(; no fast route, as .*)?")


def as_format_1_holds(case: Case) -> Case:
    """A fresh case without what format 1 did not store."""

    def reduced(result: Result) -> Result:
        count = sum(size > 0 for size in result.n_reference)
        matched = {name: rows for name, rows in result.matched.items() if len(rows) == count}
        return result.model_copy(update={"matched": matched, "extrapolated": {}})

    return case.model_copy(update={"results": tuple(map(reduced, case.results))})


def _is_wording(found: Mismatch) -> bool:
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
        self._credence = getattr(case.inquiry.decision, "credence", None)
        self._results = {result.name: result for result in case.results}
        self._fields = {each.name: self._fields_of(each) for each in case.inquiry.contenders()}

    def _has_better_sampler(self, function: ValueFunction) -> bool:
        if isinstance(function, Marginal):
            return False
        empirical = any(s == "empirical" or isinstance(s, Empirical) for s in function.samplers)
        return "auto" in function.samplers or (empirical and self._many_levels)

    def _tests_codes(self, tests: Iterable[Test]) -> bool:
        return any(test.column in self._coded for test in tests)

    def _has_better_chances(self, function: ValueFunction) -> bool:
        if not isinstance(self._credence, Recourse):
            return False
        changes = [change for action in self._credence.actions.values() for change in action]
        moves_codes = any(change.feature in self._coded for change in changes)
        tests_codes = self._tests_codes(self._credence.goal.tests())
        return isinstance(function, Causal) or moves_codes or tests_codes

    def _fields_of(self, candidate: Candidate) -> set[str]:
        function = self._case.inquiry.settings_for(candidate).value_function
        reference, better_sampler = candidate.reference, self._has_better_sampler(function)
        if isinstance(reference, Subspace) and (
            self._tests_codes(reference.tests()) or (reference.held and better_sampler)
        ):
            return _EVERYTHING  # The reference itself has other rows.
        fields = set(_MOVES)
        result = self._results.get(candidate.name)
        walked = result is not None and "sampled (walks)" in result.method
        if better_sampler or walked:
            fields |= _ESTIMATES
            if isinstance(self._credence, Audit):
                fields |= _APPRAISAL
        if self._has_better_chances(function):
            fields |= _APPRAISAL
        return fields

    def explain(self, found: Mismatch) -> bool:
        """Whether a better method, or other wording, would account for a mismatch."""
        if _is_wording(found):
            return True
        if found.candidate is not None:
            return found.field in self._fields.get(found.candidate, ())
        # The order, the failures and what a search finds all follow from the rewards.
        search = self._case.inquiry.search
        searches_codes = search is not None and not self._coded.isdisjoint(search.vary)
        other_rewards = any("reward" in fields for fields in self._fields.values())
        return found.field != "features" and (searches_codes or other_rewards)

    def confirm(self, found: Mismatch, fresh: Case, score: Score) -> bool:
        """Whether what was stored is still true, though this release would say otherwise."""
        if found.candidate is None:
            return False
        then = self._results[found.candidate]
        now = next(result for result in fresh.results if result.name == found.candidate)
        if found.field == "method":
            both_exact = then.standard_errors is None and now.standard_errors is None
            return both_exact and _EXACT_METHOD.fullmatch(then.method) is not None
        if found.field == "median_changes":
            return _only_rounded(then.appraisal, now.appraisal)
        if found.field == "smallest_change":
            return self._still_works(then.appraisal.smallest_change, score)
        return False

    def _still_works(self, change: SmallestChange | None, score: Score) -> bool:
        if change is None or not change.found or change.prediction is None:
            return False
        if len(self._case.rows.labels) > 1:
            return False
        own = {name: cells[0] for name, cells in self._case.rows.features.items()}
        for move in change.moves:
            if move.feature not in own or move.before != own[move.feature] or not _adds_up(move):
                return False
        prediction = score({move.feature: move.after for move in change.moves})
        return abs(prediction - change.prediction) <= ROUNDING * self._case.setup.prediction_size


def _adds_up(move: Move) -> bool:
    """Whether a move between two numbers states its own size."""
    if not isinstance(move.before, int | float) or not isinstance(move.after, int | float):
        return move.size is None
    return move.size is None or abs(move.after - move.before - move.size) <= 1e-9 * abs(move.size)


def _only_rounded(then: Appraisal, now: Appraisal) -> bool:
    """Whether the median changes differ only where format 1 gave a fraction of a whole unit."""
    if then.median_changes.keys() != now.median_changes.keys():
        return False
    for action, old in then.median_changes.items():
        new = now.median_changes[action]
        if len(old) != len(new) or not all(map(_rounds_to, old, new)):
            return False
    return True


def _rounds_to(old: Move, new: Move) -> bool:
    if old == new:
        return True
    if (old.feature, old.before) != (new.feature, new.before) or not _adds_up(old):
        return False
    if old.size is None or new.size is None:
        return False
    return new.size.is_integer() and 0 < abs(old.size - new.size) < 1
