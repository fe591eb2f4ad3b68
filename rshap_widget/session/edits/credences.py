"""Apply edits to the credences that the workbench has a form for."""

import csv

import numpy as np

from rshap_widget.arrays import Mask
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.selection import Selector
from rshap_widget.decide.action import Action
from rshap_widget.errors import InputError, unknown
from rshap_widget.question.audit import Audit, Side
from rshap_widget.question.change import Change
from rshap_widget.question.conditions import Compare
from rshap_widget.question.credences import Recourse
from rshap_widget.question.frozen import Scalar
from rshap_widget.session import commands as do
from rshap_widget.session.edits.changes import called_by_label, read_change
from rshap_widget.session.edits.utilities import position_of
from rshap_widget.session.parsing.expressions import looks_like_a_condition, parse
from rshap_widget.session.parsing.numbers import read_number, read_value
from rshap_widget.session.profile import Profile
from rshap_widget.session.profiles import Profiles
from rshap_widget.wording import counted


def with_change(recourse: Recourse, edit: do.SetChange, profiles: Profiles) -> Recourse:
    position_of(edit.action, tuple(recourse.actions))
    changes = {change.feature: change for change in recourse.actions[edit.action]}
    if edit.how == "remove":
        changes.pop(edit.feature, None)
    else:
        movables = profiles.movables
        feature = movables[edit.feature]
        old = changes.get(edit.feature, Change(edit.feature))
        with called_by_label(feature):
            changes[edit.feature] = read_change(old, edit, feature)
            # This refuses what the columns do not allow.
            Action.of(list(changes.values()), profiles.data, movables.catalogue)
    return recourse.replace(actions={**recourse.actions, edit.action: tuple(changes.values())})


def audit_of(feature: str, profiles: Profiles, materiality: float) -> Audit:
    """Its commonest value against the others, or for an amount, its upper half."""
    profile = profiles[feature]
    column, values = profiles.data[feature]
    if len(profile.levels) >= 2:
        commonest = profile.levels[profile.level_counts.argmax()]
        return Audit(feature, column.plain(commonest), materiality=materiality)
    known = np.sort(values[~column.is_missing(values)])
    if not column.has_order or not len(known) or known[0] == known[-1]:
        label = profiles.data.meanings.label(feature)
        raise InputError(f"An audit compares groups, and {label} does not fall into a few.")
    middle = max(known[len(known) // 2], known[known > known[0]][0])
    upper_half = Compare(column=feature, operator=">=", value=column.plain(middle))
    return Audit(feature, upper_half, materiality=materiality)


def _read_level(text: str, profile: Profile, label: str) -> Scalar:
    """A value, or the name that its code was given."""
    try:
        return read_value(str(profile.feature.code_of(text)), profile.column)
    except InputError:
        raise unknown(f"value of {label}", text, map(profile.show, profile.levels)) from None


def _read_values(text: str, profile: Profile, label: str) -> tuple[Scalar, ...]:
    names = next(csv.reader([" ".join(text.splitlines())], delimiter=";", skipinitialspace=True))
    return tuple(_read_level(name.strip(), profile, label) for name in names if name.strip())


def _is_one_level(text: str, profile: Profile) -> bool:
    return text in profile.column.levels or profile.feature.code_of(text) != text


def _read_side(text: str, feature: str, profiles: Profiles) -> Side:
    """One level, several with semicolons between them, or a condition."""
    profile = profiles[feature]
    label = profiles.data.meanings.label(feature)
    if _is_one_level(text, profile):
        return (_read_level(text, profile, label),)
    are_levels = all(_is_one_level(part.strip(), profile) for part in text.split(";"))
    if are_levels or not looks_like_a_condition(text):
        return _read_values(text, profile, label)
    return parse(text, profiles.data)


def _members(audit: Audit, side: Side, dataset: Dataset) -> Mask:
    """This also refuses a condition that the columns do not allow."""
    return Selector(dataset, dataset).meets(audit.as_condition(side))


def _with_sides(audit: Audit, edit: do.SetAudit, profiles: Profiles) -> Audit:
    group, versus = audit.group, audit.versus
    if edit.versus is not None:
        versus = _read_side(edit.versus, audit.feature, profiles)
    if edit.group is not None:
        group = _read_side(edit.group, audit.feature, profiles)
    if group == ():
        label = profiles.data.meanings.label(audit.feature)
        raise InputError(f"The group needs at least one value of {label}.")
    if isinstance(group, tuple) and isinstance(versus, tuple):
        if edit.group is not None:
            # A value that has just been put in the group leaves the other side.
            versus = tuple(value for value in versus if value not in group)
        if set(versus) & set(group):
            raise InputError("“Group” and “Versus” share a value. Each can be on one side only.")
    audit = audit.replace(group=group, versus=None if versus == () else versus)
    if audit.conditions():
        _refuse_overlap(audit, profiles.data)
    return audit


def _refuse_overlap(audit: Audit, dataset: Dataset) -> None:
    in_group = _members(audit, audit.group, dataset)
    if audit.versus is None:
        return
    shared = int((in_group & _members(audit, audit.versus, dataset)).sum())
    if shared:
        raise InputError(
            f"“Group” and “Versus” share {counted(shared, 'row')}. Each can be on one side only."
        )


def with_audit(audit: Audit, edit: do.SetAudit, profiles: Profiles) -> Audit:
    """An audit of format 1 becomes one of the present format, which still looks its one way."""
    direction = audit.tested_direction
    if edit.direction is not None:
        direction = None if edit.direction == "either" else edit.direction
    threshold = audit.threshold
    if edit.materiality is not None:
        threshold = read_number(edit.materiality)
    if threshold < 0:
        raise InputError("This is a size, with no sign. Choose the direction below.")
    if edit.feature is not None:
        audit = audit_of(edit.feature, profiles, threshold)
    audit = audit.replace(materiality=threshold, direction=direction, is_format_1=False)
    return _with_sides(audit, edit, profiles)
