"""Check, by other means, figures of format 1 that this release no longer computes."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rshap_widget.arrays import Ints
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.references import ReferenceResolver
from rshap_widget.decide.action import Action
from rshap_widget.decide.candidates import Given, bound_reference
from rshap_widget.decide.evaluator import RecourseEvaluator
from rshap_widget.question.credences import Recourse
from rshap_widget.question.question import Candidate
from rshap_widget.question.value_functions import MARGINAL
from rshap_widget.results.appraisal import Appraisal
from rshap_widget.results.format_1 import SmallestChange, StoredMove
from rshap_widget.review.format_1_medians import Medians
from rshap_widget.review.format_1_methods import Format1Method
from rshap_widget.review.mismatches import ROUNDING, Mismatch, tree_mismatches
from rshap_widget.review.record import Case, Result
from rshap_widget.review.recording import frame_of


def _states_its_size(move: StoredMove) -> bool:
    if move.size is None:
        return True
    if isinstance(move.before, str) and isinstance(move.after, str):
        size = (pd.Timestamp(move.after) - pd.Timestamp(move.before)) / pd.Timedelta(days=1)
    else:
        size = move.after - move.before  # type: ignore[operator]
    return bool(np.isclose(size, move.size, rtol=1e-9, atol=0))


@dataclass(frozen=True)
class Confirmer:
    stored: Case
    fresh: Case
    resolver: ReferenceResolver
    evaluator: RecourseEvaluator
    explained: ExplainedRows
    given: Given

    def confirms(self, found: Mismatch) -> bool:
        """Whether what was stored is still true, though this release would say otherwise."""
        if found.candidate is None:
            return False
        then = _result(self.stored, found.candidate)
        now = _result(self.fresh, found.candidate)
        if found.field == "method":
            both_exact = then.standard_errors is None and now.standard_errors is None
            return both_exact and Format1Method.parse(then.method).is_exact
        recourse = self.stored.inquiry.basis
        if not isinstance(recourse, Recourse):
            return False
        try:
            if found.field == "median_changes":
                return self._has_plain_medians(then, recourse)
            if found.field != "smallest_change":
                return False
            if then.appraisal.smallest_change == SmallestChange(found=False):
                return now.appraisal.lacks_plan
            return self._works(then, recourse)
        except (ValueError, TypeError):
            return False  # The stored change is not one that can be made.

    def _action(self, recourse: Recourse, name: str) -> Action:
        """As format 1 made it, which did not keep whole numbers whole."""
        action = self.evaluator.trial(recourse, name, MARGINAL).action
        return replace(action, reaches=tuple(replace(each, whole=False) for each in action.reaches))

    def _candidate(self, result: Result) -> Candidate:
        return next(each for each in self.stored.inquiry.contenders() if each.name == result.name)

    def _has_plain_medians(self, result: Result, recourse: Recourse) -> bool:
        """Format 1 took the mean of the two middle values, even of whole numbers."""
        candidate = self._candidate(result)
        medians = {
            name: self._medians(self._action(recourse, name), candidate, result)
            for name in recourse.actions
        }
        then = result.appraisal.model_dump(include={"median_changes"})
        now = Appraisal(median_changes=medians).model_dump(include={"median_changes"})
        return not any(tree_mismatches(then, now, {}))

    def _medians(
        self, action: Action, candidate: Candidate, result: Result
    ) -> tuple[StoredMove, ...]:
        explained = self.explained
        bound = bound_reference(candidate, self.given)
        function = self.stored.inquiry.settings_for(candidate).value_function
        has_reference = np.array(result.n_reference) > 0
        typical = np.empty((len(explained), 2, len(action.columns)))
        for rows in bound.sharing(explained):
            if has_reference[rows].any():
                reference = self.resolver.rows(bound, explained.take(rows[:1]), function)
                if self.stored.inquiry.search is not None:
                    reference = reference.take(self._held_out(reference.positions))
                typical[rows] = Medians(action).typical_targets(reference.columns(action.positions))
        own = explained.table
        return Medians(action.over(own)).median_moves(
            own.values[has_reference][:, action.positions], typical[has_reference]
        )

    def _held_out(self, positions: Ints | None) -> Ints:
        """Which of these rows of the data a search did not see, as format 1 dealt them."""
        count = self.stored.setup.n_rows
        unseen = np.random.default_rng(self.stored.setup.seed).permutation(count) % 2 == 1
        return np.flatnonzero(unseen if positions is None else unseen[positions])

    def _works(self, result: Result, recourse: Recourse) -> bool:
        """Whether the action allows a smallest change, and it reaches the goal as stated."""
        appraisal = result.appraisal
        change = appraisal.smallest_change
        rows = self.stored.rows
        if change is None or not change.found or change.prediction is None or len(rows.labels) > 1:
            return False
        for move in change.moves:
            if rows.features.get(move.feature) != (move.before,) or not _states_its_size(move):
                return False
        own = self.explained
        features = rows.features | {move.feature: (move.after,) for move in change.moves}
        frame = frame_of(rows.replace(features=features))
        changed = ExplainedRows.read(own.dataset, frame)
        action = self._action(recourse, str(appraisal.action)).over(changed.table)
        columns = action.positions
        allowed = own.table.values.copy()
        allowed[:, columns] = action.moved(allowed[:, columns], changed.table.values[:, columns])
        function = self.stored.inquiry.settings_for(self._candidate(result)).value_function
        trial = self.evaluator.trial(recourse, str(appraisal.action), function)
        middle_noise = np.zeros(1, np.int64)
        moved = changed.table.values[None, :, columns]
        met, prediction = trial.outcome(own, changed.table, moved, middle_noise)
        error = abs(prediction.item() - change.prediction)
        return bool(
            np.allclose(allowed, changed.table.values, rtol=1e-12, atol=0, equal_nan=True)
            and met.all()
            and error <= ROUNDING * self.stored.setup.prediction_size
        )


def _result(case: Case, name: str) -> Result:
    return next(result for result in case.results if result.name == name)
