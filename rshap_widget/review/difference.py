"""How two cases' choices differ, and what that did to the values and the action."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rshap_widget.public import PublicNames
from rshap_widget.results.entry import Entry
from rshap_widget.results.explanation import Explanation
from rshap_widget.review.choices import choices_to_compare
from rshap_widget.review.mismatches import ROUNDING
from rshap_widget.review.record import Case
from rshap_widget.review.recording import ranking_of
from rshap_widget.review.verification import data_differences, model_differences
from rshap_widget.wording import number

_FEATURES_SHOWN = 5


@dataclass(frozen=True, repr=False)
class Difference(PublicNames):
    """What changes from one review to another.

    It is false where nothing differs. Iterating gives the choices, then the effects.

    Attributes
    ----------
    choices : tuple of str
        A line for each choice that differs, and for other data or another model.
    effects : tuple of str
        What that did to the winner, the actions, the rewards and the values.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
    >>> review = rs.Review(explainer([[3.0]]))
    >>> review.diff(rs.Review(explainer([[3.0]], tolerance=0.05)))
    Choices
      Tolerance: 0.01  ⟶  0.05
    Effects
      none
    """

    choices: tuple[str, ...]
    effects: tuple[str, ...]

    _public_names = ("choices", "effects")

    def __iter__(self) -> Iterator[str]:
        return iter(self.choices + self.effects)

    def __len__(self) -> int:
        return len(self.choices) + len(self.effects)

    def __repr__(self) -> str:
        if not self:
            return "The two reviews make the same choices and have the same results."
        return f"{_section('Choices', self.choices)}\n{_section('Effects', self.effects)}"


def _section(title: str, lines: tuple[str, ...]) -> str:
    if not lines:
        return f"{title}\n  none"
    return "\n  ".join([title, *lines])


def _changed(before: dict[str, str], after: dict[str, str]) -> list[str]:
    return [name for name in before | after if before.get(name) != after.get(name)]


def changed_choices(first: Case, second: Case) -> list[str]:
    return _changed(choices_to_compare(first), choices_to_compare(second))


def _choice_change(name: str, old: str | None, new: str | None) -> str:
    if new is None:
        return f"{name}: removed ({old})"
    if old is None:
        return f"{name}: added ({new})"
    return f"{name}: {old}  ⟶  {new}"


def _choice_changes(first: Case, second: Case, changed_by: Mapping[str, str]) -> Iterator[str]:
    before, after = choices_to_compare(first), choices_to_compare(second)
    changed = _changed(before, after)
    for name in changed:
        by = f" (by {changed_by[name]})" if name in changed_by else ""
        yield _choice_change(name, before.get(name), after.get(name)) + by
    if not changed and first.inquiry.model_dump() != second.inquiry.model_dump():
        yield "The questions differ in the order of the candidates, a long list or a far decimal."
    same_rows = first.rows.replace(weights=None) == second.rows.replace(weights=None)
    if not same_rows and "Rows explained" not in changed:
        yield "The explained rows hold other values."
    same_data = first.setup.weights == second.setup.weights
    if same_rows and same_data and first.rows.weights != second.rows.weights:
        yield "The explained rows have other weights."
    yield from (f"Data: {line}" for line in data_differences(first.setup, second.setup))
    yield from (f"Model: {line}" for line in model_differences(first.setup, second.setup))


def _mean_values(explanation: Explanation) -> pd.Series:
    means = explanation.mean_over(explanation.n_reference > 0, explanation.values)
    return pd.Series(means, explanation.feature_names)


def _mean_prediction(explanation: Explanation) -> float:
    return float(explanation.mean_over(slice(None), explanation.predictions))


def _entry_changes(before: Entry, after: Entry, size: float) -> Iterator[str]:
    name = repr(before.name) if before.name == after.name else f"{before.name!r} ⟶ {after.name!r}"
    if before.n_reference != after.n_reference:
        yield f"{name}: {before.n_reference:,} rows ⟶ {after.n_reference:,}"
    if before.action != after.action:
        yield f"{name}: best action {before.action!r} ⟶ {after.action!r}"
    if not np.isclose(before.reward, after.reward, rtol=1e-9, atol=0, equal_nan=True):
        yield f"{name}: reward {number(before.reward, 4)} ⟶ {number(after.reward, 4)}"
    means = {
        "old": _mean_values(before.explanation),
        "new": _mean_values(after.explanation),
    }
    values = pd.concat(means, axis=1).fillna(0)
    moves = (values["new"] - values["old"]).abs().sort_values(ascending=False, kind="stable")
    for feature in moves[moves > 1e-6 * size].index[:_FEATURES_SHOWN]:
        old, new = (number(value, 4, signed=True) for value in values.loc[feature])
        yield f"{name}: value of {feature} {old} ⟶ {new}"


def _effects(first: Case, second: Case) -> Iterator[str]:
    before, after = ranking_of(first), ranking_of(second)
    size = first.setup.prediction_size
    old, new = (_mean_prediction(ranking.best.explanation) for ranking in (before, after))
    if abs(new - old) > ROUNDING * size:
        yield f"Prediction: {number(old, 4)} ⟶ {number(new, 4)}"
    if before.finding != after.finding:
        yield f"Finding: {before.finding} ⟶ {after.finding}"
    if before.best.name != after.best.name:
        yield f"Winner: {before.best.name!r} ⟶ {after.best.name!r}"
        yield from _entry_changes(before.best, after.best, size)
    for entry in before:
        if entry.name in after:
            yield from _entry_changes(entry, after[entry.name], size)


def _plan_changes(first: Case, second: Case) -> Iterator[str]:
    if first.plans and second.plans and first.plans.summary != second.plans.summary:
        yield f"Plan: {first.plans.summary} ⟶ {second.plans.summary}"


def difference(first: Case, second: Case, changed_by: Mapping[str, str]) -> Difference:
    effects = (*_effects(first, second), *_plan_changes(first, second))
    return Difference(tuple(_choice_changes(first, second, changed_by)), effects)
