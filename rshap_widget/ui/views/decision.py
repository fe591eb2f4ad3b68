"""The utility table's snapshot, and the credences that stand beside it."""

from typing import Literal

from rshap_widget.question.credences import Audit, Change, Recourse, Stated
from rshap_widget.question.decision import Decision, Preference, Utilities
from rshap_widget.question.frozen import Frozen
from rshap_widget.results.ranking import Entry
from rshap_widget.session import commands as do
from rshap_widget.session.parsing.numbers import written
from rshap_widget.session.profiles import Profiles
from rshap_widget.wording import number, percent


class TableView(Frozen):
    actions: list[str]
    outcomes: list[str]
    cells: list[list[str]]


class ChangeView(Frozen):
    feature: str
    how: Literal["any", "up", "down", "set"]
    amount: str


class AuditView(Frozen):
    feature: str
    group: str
    versus: str
    materiality: str
    levels: list[str]
    columns: list[str]


class DecisionView(Frozen):
    kind: do.DecisionKind | Literal["computed"]
    table: TableView | None = None
    changes: list[list[ChangeView]] = []
    features: list[str] = []
    audit: AuditView | None = None
    stated: list[list[str]] = []
    """The selected candidate's probabilities, as actions by outcomes."""
    preference: list[str] = []


class ProspectView(Frozen):
    action: str
    chance: str
    interval: str
    expected: str
    median_change: str
    best: bool


def table_view(table: Utilities) -> TableView:
    return TableView(
        actions=table.actions,
        outcomes=table.outcomes,
        cells=[list(map(written, line)) for line in table.values],
    )


def _change(change: Change) -> ChangeView:
    fixed = change.to is not None
    return ChangeView(
        feature=change.feature,
        how="set" if fixed else change.direction or "any",
        amount=written(change.to if fixed else change.at_most),
    )


def _audit(audit: Audit, profiles: Profiles) -> AuditView:
    data = profiles.data
    known = audit.feature in (*data.context_names, *data.table.names)
    profile = profiles[audit.feature] if known else None
    return AuditView(
        feature=audit.feature,
        group="; ".join(map(written, audit.group)),
        versus="; ".join(map(written, audit.versus or ())),
        materiality=written(audit.materiality),
        levels=[written(profile.column.plain(value)) for value in profile.levels[:100]]
        if profile
        else [],
        columns=[*data.context_names, *data.table.names],
    )


def decision_view(
    decision: Decision | Preference | None,
    profiles: Profiles,
    names: tuple[str, ...],
    selected: str,
) -> DecisionView:
    if decision is None:
        return DecisionView(kind="none")
    if isinstance(decision, Preference):
        return DecisionView(
            kind="preference", preference=list(dict.fromkeys(decision.names + names))
        )
    table, credence = decision.table, decision.credence
    view = DecisionView(kind=credence.kind, table=table_view(table))
    if isinstance(credence, Recourse):
        changes = [list(map(_change, credence.actions[action])) for action in table.actions]
        return view.replace(
            changes=changes, features=[*profiles.data.table.names, *profiles.groups]
        )
    if isinstance(credence, Stated):
        chances = credence.probabilities.get(selected)
        lines = chances.aligned(table.actions, table.outcomes, "") if chances else None
        blank = [[""] * len(table.outcomes)] * len(table.actions)
        return view.replace(
            stated=blank if lines is None else [[f"{p:.6g}" for p in line] for line in lines]
        )
    return view.replace(audit=_audit(credence, profiles)) if isinstance(credence, Audit) else view


def prospects(entry: Entry) -> list[ProspectView]:
    appraisal = entry.appraisal
    if not isinstance(entry.decision, Decision) or not appraisal.credences:
        return []
    actions = entry.decision.table.actions
    intervals = appraisal.chance_intervals or [(0.0, 0.0)] * len(actions)
    return [
        ProspectView(
            action=action,
            chance=percent(line[0]),
            interval=f"{100 * low:.0f}–{high:.0%}" if low < high else "",
            expected=number(expected),
            median_change=entry.median_change(action),
            best=action == entry.action,
        )
        for action, line, (low, high), expected in zip(
            actions, appraisal.credences, intervals, appraisal.expected, strict=True
        )
    ]
