"""Apply edits to the credences that the workbench has a form for."""

import csv

from rshap_widget.data.dataset import Dataset
from rshap_widget.decide.action import Action
from rshap_widget.errors import InputError, unknown
from rshap_widget.question.change import Change
from rshap_widget.question.credences import Audit, Recourse
from rshap_widget.question.frozen import Scalar
from rshap_widget.session import commands as do
from rshap_widget.session.edits.changes import called_by_label, read_change
from rshap_widget.session.edits.utilities import position_of
from rshap_widget.session.parsing.numbers import read_number, read_value
from rshap_widget.session.profile import Profile
from rshap_widget.session.profiles import Profiles


def with_change(
    recourse: Recourse, edit: do.SetChange, profiles: Profiles, dataset: Dataset
) -> Recourse:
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
            Action.of(list(changes.values()), dataset, movables.catalogue)
    return recourse.replace(actions={**recourse.actions, edit.action: tuple(changes.values())})


def audit_of(feature: str, profiles: Profiles, materiality: float) -> Audit:
    """Its commonest value against the others."""
    profile = profiles[feature]
    if len(profile.levels) < 2:
        label = profiles.data.meanings.label(feature)
        raise InputError(f"An audit compares groups, and {label} does not fall into a few.")
    commonest = profile.levels[profile.level_shares.argmax()]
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
