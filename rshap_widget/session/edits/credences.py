"""Apply edits to the credences that the workbench has a form for."""

import csv

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.data.dataset import Dataset
from rshap_widget.decide.action import Action
from rshap_widget.errors import InputError, unknown
from rshap_widget.plan.catalogue import Catalogue
from rshap_widget.question.change import Change
from rshap_widget.question.credences import Audit, Recourse
from rshap_widget.question.feature import Feature
from rshap_widget.question.frozen import Scalar
from rshap_widget.session import commands as do
from rshap_widget.session.edits.utilities import position_of
from rshap_widget.session.parsing.numbers import read_distance, read_number, read_value
from rshap_widget.session.profiles import Profile, Profiles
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
        label = profiles.data.meanings.label(feature)
        raise InputError(f"An audit compares groups, and {label} does not fall into a few.")
    commonest = profile.levels[profile.level_counts.argmax()]
    return Audit(feature, profile.column.plain(commonest), materiality=materiality)


def _read_level(text: str, profile: Profile, label: str) -> Scalar:
    """A value, or the name that its code was given."""
    try:
        return read_value(str(profile.feature.code_of(text)), profile.column)
    except InputError:
        raise unknown(f"value of {label}", text, map(profile.show, profile.levels)) from None


def _read_side(text: str, profile: Profile, label: str) -> tuple[Scalar, ...]:
    """Values with semicolons between them, unless the whole text is one level."""
    if text in profile.column.levels or profile.feature.code_of(text) != text:
        return (_read_level(text, profile, label),)
    names = next(csv.reader([" ".join(text.splitlines())], delimiter=";", skipinitialspace=True))
    return tuple(_read_level(name.strip(), profile, label) for name in names if name.strip())


def with_audit(audit: Audit, edit: do.SetAudit, profiles: Profiles) -> Audit:
    if edit.feature is not None:
        audit = audit_of(edit.feature, profiles, audit.materiality)
    profile = profiles[audit.feature]
    label = profiles.data.meanings.label(audit.feature)
    group = audit.group if edit.group is None else _read_side(edit.group, profile, label)
    versus = audit.versus if edit.versus is None else _read_side(edit.versus, profile, label)
    if not group:
        raise InputError(f"The group needs at least one value of {label}.")
    if versus and edit.group is not None:
        # A value that has just been put in the group leaves the other side.
        versus = tuple(value for value in versus if value not in group)
    if versus and set(versus) & set(group):
        raise InputError("“Group” and “Versus” share a value. Each can be on one side only.")
    materiality = audit.materiality if edit.materiality is None else read_number(edit.materiality)
    return Audit(audit.feature, group, versus if versus else None, materiality=materiality)
