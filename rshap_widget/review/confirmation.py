"""Check, by other means, figures of format 1 that this release no longer computes."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rshap_widget.arrays import Ints
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.references import ReferenceResolver
from rshap_widget.data.selection import Selector
from rshap_widget.decide.action import Action
from rshap_widget.decide.rank import Given, bound_reference
from rshap_widget.question.credences import Recourse
from rshap_widget.question.question import Candidate
from rshap_widget.results.appraisal import Appraisal, Move
from rshap_widget.review.mismatches import ROUNDING, Mismatch, walk
from rshap_widget.review.record import Case, Result
from rshap_widget.review.recording import frame_of

_EXACT_ROUTE = (
    r"exact \((trees|linear terms|RBF products|enumeration|the reference equals the row"
    r"|((linear|RBF|trees), )?every coalition)\)"
)
_EXACT_METHOD = re.compile(rf"{_EXACT_ROUTE}(; {_EXACT_ROUTE})*(; no fast route, as .*)?")


def _states_its_size(move: Move) -> bool:
    if move.size is None:
        return True
    if isinstance(move.before, str) and isinstance(move.after, str):
        size = (pd.Timestamp(move.after) - pd.Timestamp(move.before)) / pd.Timedelta(days=1)
    else:
        size = move.after - move.before  # type: ignore[operator]
    return bool(np.isclose(size, move.size, 1e-9, 0))


@dataclass(frozen=True)
class Confirmer:
    stored: Case
    fresh: Case
    resolver: ReferenceResolver
    explained: ExplainedRows
    given: Given

    def confirms(self, found: Mismatch) -> bool:
        """Whether what was stored is still true, though this release would say otherwise."""
        if found.candidate is None:
            return False
        then, now = (_result(case, found.candidate) for case in (self.stored, self.fresh))
        if found.field == "method":
            both_exact = then.standard_errors is None and now.standard_errors is None
            return both_exact and _EXACT_METHOD.fullmatch(then.method) is not None
        recourse = getattr(self.stored.inquiry.decision, "credence", None)
        if not isinstance(recourse, Recourse):
            return False
        try:
            if found.field == "median_changes":
                return self._has_plain_medians(then, recourse)
            return found.field == "smallest_change" and self._works(then.appraisal, recourse)
        except (ValueError, TypeError):
            return False  # The stored change is not one that can be made.

    def _has_plain_medians(self, result: Result, recourse: Recourse) -> bool:
        """Format 1 took the mean of the two middle values, even of whole numbers."""
        candidate = next(c for c in self.stored.inquiry.contenders() if c.name == result.name)
        medians = {}
        for name, changes in recourse.actions.items():
            action = Action.of(changes, self.explained.dataset.model.players)
            action = replace(action, whole=np.zeros_like(action.whole))
            medians[name] = self._medians(action, candidate, result)
        plain = Appraisal(median_changes=medians)
        then, now = (e.model_dump(include={"median_changes"}) for e in (result.appraisal, plain))
        return not any(walk(then, now, {}))

    def _medians(self, action: Action, candidate: Candidate, result: Result) -> tuple[Move, ...]:
        explained, bound = self.explained, bound_reference(candidate, self.given)
        function = self.stored.inquiry.settings_for(candidate).value_function
        done = np.array(result.n_reference) > 0
        typical = np.empty((len(explained), 2, len(action.columns)))
        for rows in bound.sharing(explained):
            if done[rows].any():
                reference = self.resolver.rows(bound, explained.take(rows[:1]), function)
                if self.stored.inquiry.search is not None:
                    reference = reference.take(self._held_out(reference.positions))
                typical[rows] = action.typical_targets(reference.columns(action.positions))
        own = explained.table
        return action.over(own).median_moves(own.values[done][:, action.positions], typical[done])

    def _held_out(self, positions: Ints | None) -> Ints:
        """Which of these rows of the data a search did not see, as format 1 dealt them."""
        count = self.stored.setup.n_rows
        unseen = np.random.default_rng(self.stored.setup.seed).permutation(count) % 2 == 1
        return np.flatnonzero(unseen if positions is None else unseen[positions])

    def _works(self, appraisal: Appraisal, recourse: Recourse) -> bool:
        """Whether the action allows a smallest change, and it reaches the goal as stated."""
        change, rows = appraisal.smallest_change, self.stored.rows
        if change is None or not change.found or change.prediction is None or len(rows.labels) > 1:
            return False
        for move in change.moves:
            if rows.features.get(move.feature) != (move.before,) or not _states_its_size(move):
                return False
        dataset, own = self.explained.dataset, self.explained
        features = rows.features | {move.feature: (move.after,) for move in change.moves}
        frame = frame_of(rows.replace(features=features))
        changed = ExplainedRows.read(dataset, frame)
        action = Action.of(recourse.actions[str(appraisal.action)], dataset.model.players)
        action = replace(action, whole=np.zeros_like(action.whole)).over(changed.table)
        allowed, places = own.table.values.copy(), action.positions
        allowed[:, places] = action.moved(allowed[:, places], changed.table.values[:, places])
        error = abs(changed.auto_predictions[0] - change.prediction)
        return bool(
            np.allclose(allowed, changed.table.values, 1e-12, 0, equal_nan=True)
            and Selector(changed, dataset, own).meets(recourse.goal)[0]
            and error <= ROUNDING * self.stored.setup.prediction_size
        )


def _result(case: Case, name: str) -> Result:
    return next(result for result in case.results if result.name == name)
