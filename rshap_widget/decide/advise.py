"""Algorithm 1 for each row on its own: its best candidate, its action and its reasons."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rshap_widget.arrays import Ints
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.rows import Rows
from rshap_widget.data.selection import Selector
from rshap_widget.decide.advice_columns import RowNotes, RowReasons
from rshap_widget.decide.appraisers import appraiser_for
from rshap_widget.decide.interface import Appraiser, RowAppraisals
from rshap_widget.decide.problem import Contender, DecisionProblem
from rshap_widget.errors import EmptyReferenceError, InputError
from rshap_widget.question.conditions import Relative
from rshap_widget.question.direction import implied_direction
from rshap_widget.question.question import CLASSICAL
from rshap_widget.question.references import Subspace, Uniform
from rshap_widget.question.value_functions import MARGINAL
from rshap_widget.results import notes, ranking_notes
from rshap_widget.results.explanation import NO_DIRECTION, Explanation
from rshap_widget.results.reasons import check_count
from rshap_widget.wording import names_where


def advise(problem: DecisionProblem, k: int, *, higher_is_better: bool | None) -> pd.DataFrame:
    check_count(k)
    contenders = problem.contenders()
    appraiser = appraiser_for(problem)
    appraised = {}
    failed: dict[str, str] = {}
    for contender in contenders:
        with problem.failing_alone(contender.name, failed):
            appraised[contender.name] = _appraise(appraiser, contender)
    nothing = RowAppraisals.blank(len(problem.explained))
    appraisals = [appraised.get(contender.name, nothing) for contender in contenders]

    advice = _Advice(problem, appraisals, k, higher_is_better)
    for index, contender in enumerate(contenders):
        if contender.name in failed:
            advice.notes.add(ranking_notes.failure(contender.name, failed[contender.name]))
        rows = np.flatnonzero(advice.winners == index)
        if len(rows):
            advice.best.take_from(appraisals[index], rows)
            advice.explain(contender, rows)
    return advice.to_frame([contender.name for contender in contenders])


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


class _Advice:
    """The table, while it is filled in one winning candidate at a time."""

    def __init__(
        self,
        problem: DecisionProblem,
        appraisals: list[RowAppraisals],
        k: int,
        higher_is_better: bool | None,
    ) -> None:
        explained = problem.explained
        count = len(explained)
        self._problem = problem
        self._higher_is_better = higher_is_better
        self._sizes = np.column_stack([each.sizes for each in appraisals])
        self._base_values = np.full(count, np.nan)
        self._hidden = np.full(count, "", dtype=object)
        self._reasons = RowReasons(count, k, intervals=problem.question.settings.intervals)
        self.best = RowAppraisals.blank(count)
        self.notes = RowNotes(count)
        self.winners = self._choose_winners(appraisals)
        for note, rows in notes.unseen_levels(explained.model.data, explained.table).items():
            self.notes.add(note, rows)

    def _choose_winners(self, appraisals: list[RowAppraisals]) -> Ints:
        """Each row's best candidate, or classical where none can win."""
        rewards = np.column_stack([each.rewards for each in appraisals])
        eligible = self._problem.has_rows_enough(self._sizes) & ~np.isnan(rewards)
        best = self._problem.winner(rewards, eligible)
        has_winner = eligible.any(axis=1)
        self.notes.add(f"{ranking_notes.no_winner(CLASSICAL)}.", ~has_winner)

        actions = np.column_stack([each.actions for each in appraisals])
        dissenters = eligible & (actions != np.take_along_axis(actions, best[:, None], axis=1))
        self.notes.add(f"{ranking_notes.DISAGREEMENT}.", dissenters.any(axis=1))
        classical = len(appraisals) - 1
        return np.where(has_winner, best, classical)

    def explain(self, winner: Contender, rows: Ints) -> None:
        """Give the rows that a candidate wins their reasons against it."""
        explanation = self._marginal_values(winner, rows)
        self._base_values[rows] = explanation.base_values
        self._hidden[rows] = explanation.hidden()
        self.notes.add(notes.budget_ran_out("this row"), rows[~explanation.converged])
        for note in notes.features_left_out(winner.settings, explanation.players):
            self.notes.add(note, rows)
        higher_is_better = self._higher_is_better
        if higher_is_better is None:
            goal = self._problem.question.basis.goal_condition()
            higher_is_better = implied_direction(goal, winner.bound.asked)
        if higher_is_better is None:
            self.notes.add(NO_DIRECTION, rows)
        else:
            self._reasons.fill(rows, explanation, higher_is_better=higher_is_better)

    def _marginal_values(self, winner: Contender, rows: Ints) -> Explanation:
        """Reasons come from symmetric marginal values, as in ``Explanation.reasons``."""
        bound = replace(winner.bound, responding=winner.settings.value_function)
        settings = winner.settings.replace(value_function=MARGINAL, order=None)
        return self._problem.engine.explain(self._problem.explained.only(rows), bound, settings)

    def to_frame(self, names: list[str]) -> pd.DataFrame:
        explained = self._problem.explained
        best = self.best
        empty = self._sizes == 0
        too_small = ~empty & ~self._problem.has_rows_enough(self._sizes)
        columns = {
            "prediction": explained.predictions,
            "candidate": pd.Categorical.from_codes(self.winners, np.array(names, dtype=object)),
            "n_reference": best.sizes,
            "base_value": self._base_values,
            "action": pd.Categorical.from_codes(best.actions, self._problem.question.actions),
            "chance": best.chances,
            "reward": best.rewards,
            **{f"median_change_{name}": each for name, each in best.median_changes.items()},
            **self._reasons.columns(explained.model.players.names),
            "hidden": self._hidden,
            "empty": names_where(empty, names),
            "too_small": names_where(too_small, names),
            "notes": self.notes.by_row(),
        }
        table = pd.DataFrame(columns, index=explained.labels)
        table.attrs["notes"] = self.notes.distinct()
        return table
