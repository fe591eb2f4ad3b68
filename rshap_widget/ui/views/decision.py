"""The utility table's snapshot, and the credences that stand beside it."""

from typing import Literal

from rshap_widget.data.dataset import Dataset
from rshap_widget.question.audit import Audit, Side
from rshap_widget.question.credences import Recourse, Stated
from rshap_widget.question.decision import Decision, Preference
from rshap_widget.question.frozen import Frozen, Scalar
from rshap_widget.question.utilities import Utilities
from rshap_widget.session import commands as do
from rshap_widget.session.edits.decision import in_preferred_order
from rshap_widget.session.parsing.numbers import written, written_cell
from rshap_widget.session.parsing.typed import as_typed
from rshap_widget.session.profiles import Profiles
from rshap_widget.ui.views.change import ChangeView, action_view

_MOST_LEVELS = 100


class TableView(Frozen):
    actions: list[str]
    outcomes: list[str]
    cells: list[list[str]]


class AuditView(Frozen):
    feature: str
    group: str
    versus: str
    materiality: str
    direction: Literal["either", "higher", "lower"]
    unit: str
    """What the threshold is measured in."""
    levels: list[str]
    columns: list[tuple[str, str]]
    """Each column's name, and its label."""


class StatedView(Frozen):
    candidate: str
    rows: list[list[str]]
    """One for each action, one for them all, or none if it is left blank."""


class DecisionView(Frozen):
    kind: do.DecisionKind | Literal["other"]
    """A credence of any other kind has no form, and is set from Python."""
    table: TableView | None = None
    hint: str = ""
    first_means: str = ""
    """What the first outcome stands for, where there must be two."""
    changes: list[list[ChangeView]] = []
    changeable: list[tuple[str, str]] = []
    """The names and labels of what an action may change."""
    features: list[str] = []
    audit: AuditView | None = None
    stated: list[StatedView] = []
    preference: list[str] = []


def table_view(table: Utilities) -> TableView:
    return TableView(
        actions=table.actions,
        outcomes=table.outcomes,
        cells=[list(map(written, row)) for row in table.values],
    )


def _unit(data: Dataset) -> str:
    if data.meanings.in_points:
        return "points"
    units = {"probability": "probability", "logit": "log-odds"}
    return units.get(data.model.predictor.output.scale, "")


def _audit(audit: Audit, profiles: Profiles) -> AuditView:
    columns = [*profiles.data.context_names, *profiles.data.table.names]
    meanings = profiles.data.meanings

    def named(value: Scalar | None) -> str:
        name = None if value is None else meanings.value_name(audit.feature, value)
        if name is None and audit.feature in columns:
            return written_cell(value, profiles[audit.feature].column)
        return name or written(value)

    def typed(side: Side) -> str:
        return "; ".join(map(named, side)) if isinstance(side, tuple) else as_typed(side)

    levels = []
    if audit.feature in columns:
        profile = profiles[audit.feature]
        levels = [named(profile.column.plain(each)) for each in profile.levels[:_MOST_LEVELS]]
    return AuditView(
        feature=audit.feature,
        group=typed(audit.group),
        versus="" if audit.versus is None else typed(audit.versus),
        materiality=written(audit.threshold),
        direction=audit.tested_direction or "either",
        unit=_unit(profiles.data),
        levels=levels,
        columns=[(name, meanings.label(name)) for name in columns],
    )


def _stated(stated: Stated, table: Utilities, candidate: str) -> StatedView:
    probabilities = stated.probabilities.get(candidate)
    if probabilities is None:
        return StatedView(candidate=candidate, rows=[])
    rows = probabilities.aligned(table)
    if not probabilities.differs_by_action:
        rows = rows[:1]
    cells = [[f"{probability:.6g}" for probability in row] for row in rows]
    return StatedView(candidate=candidate, rows=cells)


def decision_view(
    decision: Decision | Preference | None,
    profiles: Profiles,
    names: tuple[str, ...],
) -> DecisionView:
    if decision is None:
        return DecisionView(kind="none")
    if isinstance(decision, Preference):
        order = in_preferred_order(decision, names)
        return DecisionView(kind="preference", preference=order)
    table = decision.table
    view = DecisionView(
        kind="other",
        table=table_view(table),
        hint=decision.credence.hint(table),
        first_means=decision.credence.first_of_two_outcomes or "",
    )
    match decision.credence:
        case Recourse(actions=actions):
            movables = profiles.movables
            changes = [action_view(actions[name], movables) for name in table.actions]
            view = view.replace(changeable=movables.free_labels)
            features = [*profiles.data.table.names, *profiles.groups]
            return view.replace(kind="recourse", changes=changes, features=features)
        case Stated() as stated:
            by_candidate = [_stated(stated, table, name) for name in names]
            return view.replace(kind="stated", stated=by_candidate)
        case Audit() as audit:
            return view.replace(kind="audit", audit=_audit(audit, profiles))
    return view
