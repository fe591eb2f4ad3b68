"""Algorithm 1 for each row on its own: its best candidate, its action and its reasons."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.rows import Rows
from rshap_widget.data.selection import Selector
from rshap_widget.decide.rank import Given, bound_reference, by_opinion, check_names
from rshap_widget.decide.recourse import RecourseEvaluator
from rshap_widget.decide.rewards import expected_of, first_best
from rshap_widget.errors import EmptyReferenceError, InputError
from rshap_widget.question.conditions import Relative
from rshap_widget.question.credences import Audit, Computed, Recourse
from rshap_widget.question.decision import Decision, goal_of
from rshap_widget.question.direction import implied_direction
from rshap_widget.question.question import CLASSICAL, Candidate, Question
from rshap_widget.question.references import Subspace, Uniform
from rshap_widget.question.value_functions import MARGINAL
from rshap_widget.results import notes
from rshap_widget.results.explanation import NO_DIRECTION, Explanation
from rshap_widget.results.reasons import check_count
from rshap_widget.wording import names_where


@dataclass(frozen=True)
class _Offers:
    """What one candidate offers each row."""

    sizes: Ints
    actions: Ints
    rewards: Floats
    chances: Floats
    changes: dict[str, Floats]
    failure: str = ""
    """Why its reference is empty, if it is so for every row."""

    @classmethod
    def blank(cls, sizes: Ints) -> "_Offers":
        count = len(sizes)
        return cls(sizes, np.full(count, -1), np.full(count, np.nan), np.full(count, np.nan), {})

    def take_from(self, other: "_Offers", rows: Ints) -> None:
        self.sizes[rows] = other.sizes[rows]
        self.actions[rows] = other.actions[rows]
        self.rewards[rows] = other.rewards[rows]
        self.chances[rows] = other.chances[rows]
        for name, change in other.changes.items():
            self.changes.setdefault(name, np.full(len(change), np.nan))[rows] = change[rows]


def _refuse_mistakes(candidate: Candidate, explained: ExplainedRows, failure: str) -> None:
    """Raise if a reference is empty because it names a level that no table has."""
    reference, data = candidate.reference, explained.dataset
    if isinstance(reference, Uniform):
        raise InputError(f"The candidate {candidate.name!r} cannot be used. {failure}")
    if not isinstance(reference, Subspace):
        return
    # The explained rows' columns know the data's levels and their own.
    one_row = Rows(data.model, explained.table.take(slice(1)), made_from=data.take(slice(1)))
    try:
        for test in reference.tests():
            if not isinstance(test, Relative):
                Selector(one_row, data).meets(test)  # type: ignore[arg-type]
    except EmptyReferenceError as error:
        raise InputError(f"The candidate {candidate.name!r} cannot be used. {error}") from None


def _offers(
    trials: RecourseEvaluator,
    explained: ExplainedRows,
    question: Question,
    candidate: Candidate,
    given: Given,
) -> _Offers:
    decision, bound, count = question.decision, bound_reference(candidate, given), len(explained)
    settings = question.settings_for(candidate)
    credence = decision.credence if isinstance(decision, Decision) else None
    moves = []
    if isinstance(decision, Decision) and isinstance(credence, Recourse):
        moves = trials.of(credence, decision.table, settings.value_function)
    found = trials.chances(moves, explained, bound, settings.value_function)
    if not found.sizes.any():
        _refuse_mistakes(candidate, explained, found.failures[0])
        return replace(_Offers.blank(found.sizes), failure=found.failures[0])
    if isinstance(decision, Decision) and moves:
        expected = expected_of(np.nan_to_num(found.shares), decision.table)
        actions, every = first_best(expected, decision.table.tie_margin), np.arange(count)
        changes: dict[str, Floats] = {}
        for i, (trial, typical) in enumerate(zip(moves, found.typical, strict=True)):
            own = explained.table.values[:, trial.action.positions]
            widened = trial.action.over(bound.widest(explained.table))
            sizes = widened.median_sizes(own, typical)
            for place, column in enumerate(trial.action.columns):
                if trial.action.is_measured(place):
                    into = changes.setdefault(column.name, np.full(count, np.nan))
                    into[actions == i] = sizes[actions == i, place] * trial.action.size(place, 1)
        return _Offers(
            found.sizes, actions, expected[every, actions], found.shares[every, actions], changes
        )
    offers = _Offers.blank(found.sizes)
    each_alone = (
        np.flatnonzero(found.sizes)[:, None]
        if isinstance(credence, Computed)
        else [np.arange(count)]
    )
    for rows in each_alone:
        explain = partial(trials.engine.explain, explained.only(rows), bound, settings)
        appraisal = by_opinion(decision, candidate.name, explain)
        offers.rewards[rows] = np.nan if appraisal.reward is None else appraisal.reward
        if isinstance(decision, Decision) and appraisal.action is not None:
            offers.actions[rows] = action = decision.table.actions.index(appraisal.action)
            offers.chances[rows] = appraisal.credences[action][0]
    return offers


class _Notes:
    """Sentences, each with the rows that it is about."""

    def __init__(self, count: int) -> None:
        self._count = count
        self.rows_by_text: dict[str, Mask] = {}

    def add(self, text: str, rows: Ints | Mask | slice) -> None:
        marked = self.rows_by_text.get(text, np.zeros(self._count, dtype=bool))
        marked[rows] = True
        if marked.any():
            self.rows_by_text[text] = marked

    def by_row(self) -> Any:
        if not self.rows_by_text:
            return np.full(self._count, "", dtype=object)
        marks = np.column_stack(list(self.rows_by_text.values()))
        return names_where(marks, list(self.rows_by_text), " ")


class _Reasons:
    """Each row's reasons against its best candidate."""

    def __init__(self, count: int, k: int) -> None:
        self.features = np.full((count, k), -1)
        self.values = np.full((count, k), np.nan)

    def fill(self, rows: Ints, explanation: Explanation, *, higher_is_better: bool) -> None:
        k = self.features.shape[1]
        chosen = explanation.leading_reasons(k, higher_is_better=higher_is_better)
        values = np.take_along_axis(explanation.values, chosen, 1)
        self.features[rows, : chosen.shape[1]] = chosen
        self.values[rows, : chosen.shape[1]] = np.where(chosen >= 0, values, np.nan)

    def columns(self, names: Sequence[str]) -> dict[str, Any]:
        columns: dict[str, Any] = {}
        for rank, features in enumerate(self.features.T):
            columns[f"reason_{rank + 1}"] = pd.Categorical.from_codes(features, pd.Index(names))
            columns[f"value_{rank + 1}"] = self.values[:, rank]
        return columns


def _winners(offers: list[_Offers], question: Question, remarks: _Notes) -> Ints:
    """Each row's best candidate, or classical where none can win."""
    decision = question.decision
    sizes = np.column_stack([offer.sizes for offer in offers])
    rewards = np.column_stack([offer.rewards for offer in offers])
    eligible = (sizes >= max(1, question.min_rows)) & ~np.isnan(rewards)
    margin = decision.table.tie_margin if isinstance(decision, Decision) else 0.0
    best = first_best(np.where(eligible, rewards, -np.inf), margin)
    has_winner = eligible.any(axis=1)
    remarks.add(f"No candidate can win, so {CLASSICAL!r} is shown.", np.flatnonzero(~has_winner))
    actions = np.column_stack([offer.actions for offer in offers])
    dissent = eligible & (actions != np.take_along_axis(actions, best[:, None], 1))
    remarks.add("The candidates disagree on the action.", np.flatnonzero(dissent.any(axis=1)))
    return np.where(has_winner, best, len(offers) - 1)


def _marginal_values(
    trials: RecourseEvaluator,
    explained: ExplainedRows,
    question: Question,
    candidate: Candidate,
    given: Given,
) -> Explanation:
    bound = replace(
        bound_reference(candidate, given),
        responding=question.settings_for(candidate).value_function,
    )
    settings = question.settings.replace(value_function=MARGINAL)
    return trials.engine.explain(explained, bound, settings)


def advise(
    trials: RecourseEvaluator,
    explained: ExplainedRows,
    question: Question,
    given: Given,
    k: int,
    *,
    higher_is_better: bool | None,
) -> pd.DataFrame:
    decision, contenders, count = question.decision, question.contenders(), len(explained)
    if isinstance(decision, Decision) and isinstance(decision.credence, Audit):
        raise InputError("An audit is about groups of rows, not each row. Use rank.")
    check_count(k)
    check_names(question)
    model = explained.dataset.model
    offers = [_offers(trials, explained, question, candidate, given) for candidate in contenders]
    remarks = _Notes(count)
    winners = _winners(offers, question, remarks)
    for text, unseen in notes.unseen_levels(model.data, explained.table).items():
        remarks.add(text, unseen)

    best = _Offers.blank(np.zeros(count, np.int64))
    reasons = _Reasons(count, k)
    base = np.full(count, np.nan)
    hidden = np.full(count, "", dtype=object)
    for i, (candidate, offer) in enumerate(zip(contenders, offers, strict=True)):
        if offer.failure:
            remarks.add(f"The candidate {candidate.name!r} failed. {offer.failure}", slice(None))
        rows = np.flatnonzero(winners == i)
        if not len(rows):
            continue
        best.take_from(offer, rows)
        explanation = _marginal_values(trials, explained.only(rows), question, candidate, given)
        base[rows] = explanation.base_values
        hidden[rows] = explanation.hidden()
        remarks.add(notes.budget_ran_out("this row"), rows[~explanation.converged])
        for text in notes.features_left_out(question.settings_for(candidate), model.players):
            remarks.add(text, rows)
        direction = higher_is_better
        if direction is None:
            direction = implied_direction(goal_of(decision), candidate.reference)
        if direction is None:
            remarks.add(NO_DIRECTION, rows)
        else:
            reasons.fill(rows, explanation, higher_is_better=direction)

    names = np.array([candidate.name for candidate in contenders], dtype=object)
    actions = decision.table.actions if isinstance(decision, Decision) else ()
    sizes = np.column_stack([offer.sizes for offer in offers])
    columns = {
        "prediction": explained.predictions,
        "candidate": pd.Categorical.from_codes(winners, names),
        "n_reference": best.sizes,
        "base_value": base,
        "action": pd.Categorical.from_codes(best.actions, actions),
        "chance": best.chances,
        "reward": best.rewards,
        **{f"median_change_{name}": change for name, change in best.changes.items()},
        **reasons.columns(model.players.names),
        "hidden": hidden,
        "empty": names_where(sizes == 0, names),
        "too_small": names_where((sizes > 0) & (sizes < question.min_rows), names),
        "notes": remarks.by_row(),
    }
    table = pd.DataFrame(columns, index=explained.labels)
    table.attrs["notes"] = list(remarks.rows_by_text)
    return table
