"""How the results differ between two cases about explained rows."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from rshap_widget.results.entry import Entry
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.plan import what_a_cost_means
from rshap_widget.review.mismatches import ROUNDING
from rshap_widget.review.record import Case
from rshap_widget.review.recording import ranking_of
from rshap_widget.wording import number

_FEATURES_SHOWN = 5
_FEWEST_DIGITS = 4
_MOST_DIGITS = 15


def unlisted_changes(first: Case, second: Case, changed: list[str]) -> Iterator[str]:
    if not changed and first.inquiry.model_dump() != second.inquiry.model_dump():
        yield "The questions differ in the order of the candidates, a long list or a far decimal."
    same_rows = first.rows.replace(weights=None) == second.rows.replace(weights=None)
    if not same_rows and "Rows explained" not in changed:
        yield "The explained rows hold other values."
    same_data = first.setup.weights == second.setup.weights
    if same_rows and same_data and first.rows.weights != second.rows.weights:
        yield "The explained rows have other weights."


def _mean_values(explanation: Explanation) -> pd.Series:
    means = explanation.mean_over(explanation.n_reference > 0, explanation.values)
    return pd.Series(means, explanation.feature_names)


def _mean_prediction(explanation: Explanation) -> float:
    return float(explanation.mean_over(slice(None), explanation.predictions))


def _from_and_to(old: float, new: float, *, signed: bool = False) -> str:
    """With digits enough that the two do not read alike."""
    digits = _FEWEST_DIGITS
    while digits < _MOST_DIGITS and number(old, digits) == number(new, digits):
        digits += 1
    return f"{number(old, digits, signed=signed)} ⟶ {number(new, digits, signed=signed)}"


def _entry_changes(before: Entry, after: Entry, size: float) -> Iterator[str]:
    name = repr(before.name) if before.name == after.name else f"{before.name!r} ⟶ {after.name!r}"
    if before.n_reference != after.n_reference:
        yield f"{name}: {before.n_reference:,} rows ⟶ {after.n_reference:,}"
    if before.action != after.action:
        yield f"{name}: best action {before.action!r} ⟶ {after.action!r}"
    if not np.isclose(before.reward, after.reward, rtol=1e-9, atol=0, equal_nan=True):
        yield f"{name}: reward {_from_and_to(before.reward, after.reward)}"
    means = {
        "old": _mean_values(before.explanation),
        "new": _mean_values(after.explanation),
    }
    values = pd.concat(means, axis=1).fillna(0)
    moves = (values["new"] - values["old"]).abs().sort_values(ascending=False, kind="stable")
    for feature in moves[moves > 1e-6 * size].index[:_FEATURES_SHOWN]:
        old, new = values.loc[feature]
        yield f"{name}: value of {feature} {_from_and_to(old, new, signed=True)}"


def _outcome_changes(first: Case, second: Case) -> Iterator[str]:
    if first.wording is None or second.wording is None:
        return
    old, new = first.wording.meets_goal, second.wording.meets_goal
    if not old or not new or sum(old) == sum(new):
        return
    if len(old) == len(new) == 1:
        was, now = first.meanings.outcome(met=old[0]), second.meanings.outcome(met=new[0])
        yield f"Outcome: {was} ⟶ {now}"
    else:
        yield f"Rows that meet the goal: {sum(old):,} ⟶ {sum(new):,}"


def effects(first: Case, second: Case) -> Iterator[str]:
    before, after = ranking_of(first), ranking_of(second)
    size = first.setup.prediction_size
    old, new = (_mean_prediction(ranking.best.explanation) for ranking in (before, after))
    if abs(new - old) > ROUNDING * size:
        yield f"Prediction: {_from_and_to(old, new)}"
    yield from _outcome_changes(first, second)
    if before.finding != after.finding:
        yield f"Finding: {before.finding} ⟶ {after.finding}"
    if before.best.name != after.best.name:
        yield f"Winner: {before.best.name!r} ⟶ {after.best.name!r}"
        yield from _entry_changes(before.best, after.best, size)
    for entry in before:
        if entry.name in after:
            yield from _entry_changes(entry, after[entry.name], size)
    if first.plans and second.plans and first.plans.summary != second.plans.summary:
        then, now = (
            plans.summary.removesuffix(f" {what_a_cost_means(plans.asked.changes)}")
            for plans in (first.plans, second.plans)
        )
        yield f"Plan: {then} ⟶ {now}"
