"""Algorithm 1 for each row on its own: its best candidate, its plan and its reasons."""

from typing import Any

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats, Ints
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.references import BoundReference
from rshap_widget.data.rows import Rows
from rshap_widget.data.selection import Selector
from rshap_widget.decide.advice_columns import reason_columns, reference_of_reasons
from rshap_widget.decide.appraisers import appraiser_for
from rshap_widget.decide.interface import Appraiser, RowAppraisals
from rshap_widget.decide.problem import Contender, DecisionProblem
from rshap_widget.decide.row_plans import NO_ACTION
from rshap_widget.errors import EmptyReferenceError, InputError
from rshap_widget.progress import part, shown_as
from rshap_widget.question.conditions import Relative
from rshap_widget.question.direction import implied_direction
from rshap_widget.question.question import CLASSICAL, Settings
from rshap_widget.question.references import Subspace, Uniform
from rshap_widget.results import notes, ranking_notes
from rshap_widget.results.reasons import check_count
from rshap_widget.results.row_notes import RowNotes
from rshap_widget.wording import names_where

_NEXT_BEST = "The action with the highest expected utility has no plan, so the next best is given."
_TOO_UNEQUAL = (
    "A candidate is too small for its unequal weights, which make its rows count as fewer than "
    "min_rows."
)


def advise(
    problem: DecisionProblem, k: int, against: Any, *, higher_is_better: bool | None
) -> pd.DataFrame:
    check_count(k)
    contenders = problem.contenders()
    reference = reference_of_reasons(against, problem.explained)
    appraiser = appraiser_for(problem)
    appraised = {}
    failed: dict[str, str] = {}
    with shown_as("Trying actions"):
        for contender in contenders:
            with part(1 / len(contenders)), problem.failing_alone(contender.name, failed):
                appraised[contender.name] = _appraise(appraiser, contender)
    nothing = RowAppraisals.blank(len(problem.explained), len(problem.question.actions))
    appraisals = [appraised.get(contender.name, nothing) for contender in contenders]

    advice = _Advice(appraiser, contenders, appraisals)
    for name, cause in failed.items():
        advice.notes.add(ranking_notes.failure(name, cause))
    if higher_is_better is None:
        higher_is_better = _direction(problem, reference, contenders)
    columns = advice.actions()
    columns |= reason_columns(problem, reference, k, advice.notes, higher_is_better)
    columns |= advice.remarks()
    table = pd.DataFrame(columns, index=problem.explained.labels)
    table.attrs["notes"] = advice.notes.distinct()
    return table


def _direction(
    problem: DecisionProblem, reference: BoundReference, contenders: list[Contender]
) -> bool | None:
    """By the goal, else by the reference, else by the candidates if they all point one way."""
    direction = implied_direction(problem.goal, reference.asked)
    if direction is not None:
        return direction
    implied = {implied_direction(problem.goal, each.bound.asked) for each in contenders} - {None}
    return implied.pop() if len(implied) == 1 else None


def _appraise(appraiser: Appraiser[Any], contender: Contender) -> RowAppraisals:
    explained = appraiser.problem.explained
    # A graph that names an unknown column is this candidate's error, whether or not it wins.
    notes.features_left_out(contender.settings, explained.model.players)
    try:
        return appraiser.appraise_each_row(contender)
    except EmptyReferenceError as error:
        mistake = _mistake_in(contender, explained, error)
        if mistake is None:
            raise
        raise InputError(f"The candidate {contender.name!r} cannot be used. {mistake}") from None


def _mistake_in(
    contender: Contender, explained: ExplainedRows, error: EmptyReferenceError
) -> EmptyReferenceError | None:
    """The error of a level that no table has, which a long table of advice would hide."""
    reference = contender.bound.asked
    if isinstance(reference, Uniform):
        return error
    if not isinstance(reference, Subspace):
        return None
    # The explained rows' columns know the data's levels and their own.
    data = explained.dataset
    one_row = Rows(data.model, explained.table.take(slice(1)), made_from=data.take(slice(1)))
    try:
        for test in reference.tests():
            if not isinstance(test, Relative):
                Selector(one_row, data).meets(test)  # type: ignore[arg-type]
    except EmptyReferenceError as unknown_level:
        return unknown_level
    return None


def _of_actions(figures: Floats, actions: Ints) -> Floats:
    """From rows by actions, each row's figure for one action. The action -1 has NaN."""
    padded = np.column_stack([figures, np.full(len(figures), np.nan)])
    return padded[np.arange(len(padded)), actions]


class _Advice:
    """Each row's best candidate, and what follows from that."""

    def __init__(
        self,
        appraiser: Appraiser[Any],
        contenders: list[Contender],
        appraisals: list[RowAppraisals],
    ) -> None:
        problem = appraiser.problem
        explained = problem.explained
        self._appraiser = appraiser
        self._problem = problem
        self._names = [contender.name for contender in contenders]
        self._sizes = np.column_stack([each.sizes for each in appraisals])
        effective_sizes = np.column_stack([each.effective_sizes for each in appraisals])
        self._has_rows_enough = problem.has_rows_enough(effective_sizes)
        self._is_no_contrast = np.column_stack([each.is_no_contrast for each in appraisals])
        self.notes = RowNotes(len(explained))
        self._winners = self._choose_winners(appraisals)
        words = explained.dataset.meanings
        unseen = notes.unseen_levels(explained.model.data, explained.table, words)
        for note, marked in unseen.items():
            self.notes.add(note, marked)

        self._best = RowAppraisals.blank(len(explained), len(problem.question.actions))
        self._rows_by_settings: dict[Settings, Ints] = {}
        for index in np.unique(self._winners).tolist():
            rows = np.flatnonzero(self._winners == index)
            settings = contenders[index].settings
            self._best.take_from(appraisals[index], rows)
            earlier = self._rows_by_settings.get(settings, rows)
            self._rows_by_settings[settings] = np.union1d(earlier, rows)
            for note in notes.features_left_out(settings, explained.model.players, words):
                self.notes.add(note, rows)

    def _choose_winners(self, appraisals: list[RowAppraisals]) -> Ints:
        """Each row's best candidate, or classical where none can win."""
        rewards = np.column_stack([each.rewards for each in appraisals])
        eligible = self._has_rows_enough & ~np.isnan(rewards)
        eligible &= ~self._is_no_contrast
        best = self._problem.winner(rewards, eligible)
        has_winner = eligible.any(axis=1)
        self.notes.add(f"{ranking_notes.no_winner(CLASSICAL)}.", ~has_winner)

        actions = np.column_stack([each.actions for each in appraisals])
        dissenters = eligible & (actions != np.take_along_axis(actions, best[:, None], axis=1))
        self.notes.add(f"{ranking_notes.DISAGREEMENT}.", dissenters.any(axis=1))
        classical = len(appraisals) - 1
        return np.where(has_winner, best, classical)

    def actions(self) -> dict[str, Any]:
        """The columns that say what each row should do."""
        best = self._best
        plans = self._appraiser.plan_each_row(best, self._rows_by_settings)
        actions = best.actions if plans is None else plans.actions
        # A row with no plan is advised no action, and shows the figures behind its reward.
        shown = np.where(actions == NO_ACTION, best.actions, actions)
        self.notes.add(_NEXT_BEST, shown != best.actions)
        names = np.array(self._names, dtype=object)
        columns = {
            "prediction": self._problem.explained.predictions,
            "candidate": pd.Categorical.from_codes(self._winners, names),
            "n_reference": best.sizes,
            "reward": best.rewards,
            "action": pd.Categorical.from_codes(actions, self._problem.question.actions),
            "chance": _of_actions(best.chances, shown),
        }
        if plans is not None:
            columns["effort"] = _of_actions(best.efforts, shown)
            columns |= plans.columns()
        return columns

    def remarks(self) -> dict[str, Any]:
        """The columns that name the candidates which could not win, and the notes."""
        empty = self._sizes == 0
        too_small = ~empty & ~self._has_rows_enough
        for_its_weights = too_small & self._problem.has_rows_enough(self._sizes)
        self.notes.add(_TOO_UNEQUAL, for_its_weights.any(axis=1))
        return {
            "empty": names_where(empty, self._names),
            "too_small": names_where(too_small, self._names),
            "no_contrast": names_where(self._is_no_contrast, self._names),
            "notes": self.notes.by_row(),
        }
