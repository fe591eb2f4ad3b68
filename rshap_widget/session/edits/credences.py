"""Apply edits to the credences that the workbench has a form for."""

import csv

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.data.dataset import Dataset
from rshap_widget.decide.action import Action
from rshap_widget.errors import InputError
from rshap_widget.plan.catalogue import Catalogue
from rshap_widget.question.change import Change
from rshap_widget.question.credences import Audit, Recourse, Stated
from rshap_widget.question.feature import Feature
from rshap_widget.question.frozen import Scalar
from rshap_widget.question.probabilities import ProbabilityTable
from rshap_widget.question.utilities import Utilities
from rshap_widget.session import commands as do
from rshap_widget.session.edits.utilities import position_of
from rshap_widget.session.parsing.numbers import read_distance, read_number, read_value
from rshap_widget.session.profiles import Profiles
from rshap_widget.table.column import Column


def with_change(
    recourse: Recourse, edit: do.SetChange, profiles: Profiles, dataset: Dataset
) -> Recourse:
    players = dataset.model.players
    position_of(edit.action, tuple(recourse.actions))
    changes = {change.feature: change for change in recourse.actions[edit.action]}
    first_column, *_ = players.column_names(players.columns([edit.feature]))
    if edit.how == "remove":
        changes.pop(edit.feature, None)
    else:
        old = changes.get(edit.feature, Change(edit.feature))
        column, values = profiles.data[first_column]
        changes[edit.feature] = _edited_change(
            old, edit, column, values, dataset.meanings.of(edit.feature)
        )
    # This refuses what the columns do not allow.
    Action.of(list(changes.values()), dataset, Catalogue(dataset))
    return recourse.replace(actions={**recourse.actions, edit.action: tuple(changes.values())})


def _setting(
    old: Change, amount: str | None, column: Column, values: Floats, meaning: Feature
) -> Change:
    """The change that sets a value outright, which takes no other limit than a direction."""
    if amount is not None:
        to = read_value(str(meaning.code_of(amount)), column)
    elif old.to is not None:
        return old
    else:
        median = np.sort(values)[(~np.isnan(values)).sum() // 2]
        to = column.plain(median)  # type: ignore[assignment]
    direction = None if old.to is None else old.direction
    return old.replace(to=to, direction=direction, at_most=None, among=None, between=None)


def _read_cap(amount: str, old: Change, column: Column) -> Scalar | None:
    text = amount.strip()
    if not text:
        return None
    if old.replace(at_most=text).at_most_share is not None:
        return text
    return read_distance(text, column)


def _edited_change(
    old: Change, edit: do.SetChange, column: Column, values: Floats, meaning: Feature
) -> Change:
    """Whatever the edit leaves out stays as it was."""
    if edit.how == "set" or (edit.how is None and old.to is not None):
        return _setting(old, edit.amount, column, values, meaning)
    change = old.replace(to=None)
    if edit.how is not None:
        change = change.replace(direction=None if edit.how == "any" else edit.how)
    if edit.amount is not None:
        change = change.replace(at_most=_read_cap(edit.amount, change, column))
    return change


def audit_of(feature: str, profiles: Profiles, materiality: float) -> Audit:
    """Its commonest value against the others."""
    profile = profiles[feature]
    if len(profile.levels) < 2:
        raise InputError(f"An audit compares groups, and {feature!r} has no few distinct values.")
    commonest = profile.levels[profile.level_counts.argmax()]
    return Audit(feature, profile.column.plain(commonest), materiality=materiality)


def _read_side(text: str, column: Column) -> tuple[Scalar, ...]:
    """Values with semicolons between them, unless the whole text is one level."""
    if text in column.levels:
        names = [text]
    else:
        names = next(csv.reader([text], delimiter=";", skipinitialspace=True), [])
    return tuple(read_value(name, column) for name in names if name.strip())


def with_audit(audit: Audit, edit: do.SetAudit, profiles: Profiles) -> Audit:
    if edit.feature is not None:
        audit = audit_of(edit.feature, profiles, audit.materiality)
    column = profiles[audit.feature].column
    group = audit.group if edit.group is None else _read_side(edit.group, column)
    versus = audit.versus if edit.versus is None else _read_side(edit.versus, column)
    if versus and edit.group is not None:
        # A value that has just been put in the group leaves the other side.
        versus = tuple(value for value in versus if value not in group)
    materiality = audit.materiality if edit.materiality is None else read_number(edit.materiality)
    return Audit(audit.feature, group, versus if versus else None, materiality=materiality)


def with_probability(stated: Stated, table: Utilities, edit: do.SetProbability) -> Stated:
    probability = read_number(edit.text)
    if not 0 <= probability <= 1:
        raise InputError("A probability lies between 0 and 1.")
    rows = stated.probabilities.get(edit.candidate, ProbabilityTable.even(table)).aligned(table)
    outcome = position_of(edit.outcome, table.outcomes)
    edited = table.actions if edit.action is None else (edit.action,)
    for action in edited:
        _set_and_balance(rows[position_of(action, table.actions)], outcome, probability)
    return Stated({**stated.probabilities, edit.candidate: ProbabilityTable(rows=rows.tolist())})


def _set_and_balance(row: Floats, outcome: int, probability: float) -> None:
    """The later outcomes take up the difference, so that a row can be typed from left to right."""
    row[outcome] = probability
    outcomes = np.arange(len(row))
    adjusted = outcomes > outcome
    if not adjusted.any() or row[~adjusted].sum() > 1 + 1e-12:
        adjusted = outcomes != outcome
    shares = row[adjusted] if row[adjusted].any() else np.ones(adjusted.sum())
    remainder = max(0, 1 - row[~adjusted].sum())
    row[adjusted] = np.round(shares / shares.sum() * remainder, 12)
