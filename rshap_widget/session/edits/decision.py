"""Apply the decision panel's edits, keeping the credences in step with the table."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rshap_widget.decide.action import Action
from rshap_widget.errors import InputError, quoted
from rshap_widget.question.conditions import Condition
from rshap_widget.question.credences import Audit, Change, ProbabilityTable, Recourse, Stated
from rshap_widget.question.decision import Decision, Preference, Utilities
from rshap_widget.question.frozen import Scalar
from rshap_widget.session import commands as do
from rshap_widget.session.edits.utilities import edit_table, position_of
from rshap_widget.session.parsing.numbers import read_distance, read_number, read_value
from rshap_widget.session.profiles import Profiles
from rshap_widget.table.players import Players

Choice = Decision | Preference | None
_AUDIT_TABLE = Utilities(
    actions=("act", "do not act"), outcomes=("biased", "not biased"), values=((5, -1), (0, 0))
)


@dataclass(frozen=True)
class DecisionContext:
    """What a decision is about."""

    profiles: Profiles
    players: Players
    candidates: tuple[str, ...]
    goal: Condition
    """The goal that a new recourse decision starts with."""


def _even(table: Utilities) -> ProbabilityTable:
    return ProbabilityTable(rows=[[1 / len(table.outcomes)] * len(table.outcomes)])


def for_candidates(decision: Choice, names: tuple[str, ...], renamed: Mapping[str, str]) -> Choice:
    """Carry a decision over to other candidates. ``renamed`` maps a new name to its source."""
    if isinstance(decision, Preference):
        now_called = {old: new for new, old in renamed.items() if old not in names}
        kept = [name for old in decision.names if (name := now_called.get(old, old)) in names]
        return Preference([*kept, *(name for name in renamed if name not in kept)] or names)
    if isinstance(decision, Decision) and isinstance(decision.credence, Stated):
        stated = decision.credence.probabilities
        carried = {
            name: stated.get(renamed.get(name, name), _even(decision.table))
            for name in names
            if name in stated or name in renamed
        }
        return decision.replace(credence=Stated(carried))
    return decision


def _audit_of(feature: str, profiles: Profiles, materiality: float) -> Audit:
    profile = profiles[feature]
    if len(profile.levels) < 2:
        raise InputError(f"An audit compares groups, and {feature!r} has no few distinct values.")
    return Audit(
        feature,
        profile.column.plain(profile.levels[profile.level_counts.argmax()]),
        materiality=materiality,
    )


def _template(kind: do.DecisionKind, old: Choice, around: DecisionContext) -> Choice:
    data = around.profiles.data
    if kind in ("none", "preference"):
        return Preference(around.candidates) if kind == "preference" else None
    if kind == "stated":
        table = (
            old.table
            if isinstance(old, Decision)
            else _AUDIT_TABLE.replace(outcomes=("it works", "it fails"))
        )
        return Decision(
            table=table, credence=Stated(dict.fromkeys(around.candidates, _even(table)))
        )
    if kind == "audit":
        names = (*data.context_names, *data.table.names)
        feature = next(
            (name for name in names if 2 <= len(around.profiles[name].levels) <= 12), None
        )
        if feature is None:
            raise InputError("An audit compares groups, and no column has between 2 and 12 values.")
        return Decision(
            table=_AUDIT_TABLE,
            credence=_audit_of(
                feature, around.profiles, float(f"{data.auto_predictions.std() / 10:.1g}")
            ),
        )
    table = Utilities(
        actions=("act", "do nothing"),
        outcomes=("goal reached", "not reached"),
        values=((2, -1), (3, 0)),
    )
    return Decision(table=table, credence=Recourse(around.goal, dict.fromkeys(table.actions, ())))


def _restated(
    chances: ProbabilityTable, old: Utilities, new: Utilities, renamed: Mapping[str, str]
) -> ProbabilityTable:
    frame = old.frame(chances.aligned(old.actions, old.outcomes, ""))
    frame = frame.rename(
        index=renamed if old.actions != new.actions else {},
        columns=renamed if old.outcomes != new.outcomes else {},
    )
    shared = len(frame.drop_duplicates()) == 1
    lines = (
        (frame[:1] if shared else frame.reindex(new.actions))
        .reindex(columns=new.outcomes)
        .fillna(0)
        .to_numpy()
    )
    lines = np.where(lines.sum(axis=1, keepdims=True) > 0, lines, 1)
    return ProbabilityTable(rows=(lines / lines.sum(axis=1, keepdims=True)).tolist())


def _with_table(
    decision: Decision, edit: do.SetUtility | do.PasteUtilities | do.EditLabel
) -> tuple[Decision, str]:
    table, notice = edit_table(decision.table, edit)
    renamed = (
        {edit.old: edit.new.strip()}
        if isinstance(edit, do.EditLabel) and edit.old and edit.new
        else {}
    )
    credence: Any = decision.credence
    if isinstance(credence, Recourse):
        known = {
            renamed.get(name, name) if name not in table.actions else name: changes
            for name, changes in credence.actions.items()
        }
        if (new := [name for name in table.actions if name not in known]) and isinstance(
            edit, do.PasteUtilities
        ):
            notice += f" Say below what each new action changes: {quoted(new)}."
        credence = credence.replace(actions={name: known.get(name, ()) for name in table.actions})
    elif isinstance(credence, Stated) and (table.actions, table.outcomes) != (
        decision.table.actions,
        decision.table.outcomes,
    ):
        credence = Stated(
            {
                k: _restated(v, decision.table, table, renamed)
                for k, v in credence.probabilities.items()
            }
        )
    return Decision(table=table, credence=credence), notice.strip()


def _with_change(recourse: Recourse, edit: do.SetChange, around: DecisionContext) -> Recourse:
    position_of(edit.action, tuple(recourse.actions))
    changes = {change.feature: change for change in recourse.actions[edit.action]}
    old = changes.get(edit.feature, Change(edit.feature))
    position = int(around.players.columns([edit.feature]).argmax())
    column, values = around.profiles.data[around.players.header.names[position]]
    how, text = (
        edit.how or ("set" if old.to is not None else old.direction or "any"),
        (edit.amount or "").strip(),
    )
    if how == "remove":
        changes.pop(edit.feature, None)
    elif how == "set":
        start = (
            old.to
            if old.to is not None
            else column.plain(np.sort(values)[(~np.isnan(values)).sum() // 2])
        )
        changes[edit.feature] = Change(
            edit.feature, to=read_value(edit.amount, column) if edit.amount is not None else start
        )
    else:
        cap = old.at_most if edit.amount is None else read_distance(text, column) if text else None
        changes[edit.feature] = Change(edit.feature, None if how == "any" else how, at_most=cap)
    Action.of(list(changes.values()), around.players)
    return recourse.replace(actions={**recourse.actions, edit.action: tuple(changes.values())})


def _with_audit(audit: Audit, edit: do.SetAudit, profiles: Profiles) -> Audit:
    if edit.feature is not None:
        audit = _audit_of(edit.feature, profiles, audit.materiality)
    column = profiles[audit.feature].column

    def side(text: str) -> list[Scalar]:
        names = (
            [text]
            if text in column.levels
            else next(csv.reader([text], delimiter=";", skipinitialspace=True), [])
        )
        return [read_value(name, column) for name in names if name.strip()]

    group = audit.group if edit.group is None else side(edit.group)
    versus = audit.versus if edit.versus is None else side(edit.versus)
    versus = [value for value in versus or () if edit.group is None or value not in group]
    materiality = audit.materiality if edit.materiality is None else read_number(edit.materiality)
    return Audit(audit.feature, group, versus or None, materiality=materiality)


def _with_probability(stated: Stated, table: Utilities, edit: do.SetProbability) -> Stated:
    """The later outcomes take up the difference, so that a row can be typed from left to right."""
    if not 0 <= (chance := read_number(edit.text)) <= 1:
        raise InputError("A probability lies between 0 and 1.")
    lines = stated.probabilities.get(edit.candidate, _even(table)).aligned(
        table.actions, table.outcomes, ""
    )
    place, places = position_of(edit.outcome, table.outcomes), np.arange(len(table.outcomes))
    for line in lines if edit.action is None else [lines[position_of(edit.action, table.actions)]]:
        line[place] = chance
        giving = (
            places > place
            if line[: place + 1].sum() <= 1 + 1e-12 and place < places[-1]
            else places != place
        )
        shares = line[giving] if line[giving].any() else np.ones(giving.sum())
        line[giving] = np.round(shares / shares.sum() * max(0, 1 - line[~giving].sum()), 12)
    return Stated({**stated.probabilities, edit.candidate: ProbabilityTable(rows=lines.tolist())})


def edit_decision(
    decision: Choice, edit: do.DecisionEdit, around: DecisionContext
) -> tuple[Choice, str]:
    """The new decision, and anything that the user should be told about it."""
    if isinstance(edit, do.ChooseDecision):
        return _template(edit.kind, decision, around), ""
    if isinstance(decision, Preference) and isinstance(edit, do.Prefer):
        position_of(edit.candidate, around.candidates)
        names = [
            name
            for name in dict.fromkeys(decision.names + around.candidates)
            if name != edit.candidate
        ]
        names.insert(max(0, edit.place), edit.candidate)
        return Preference(names), ""
    if isinstance(decision, Decision):
        match edit, decision.credence:
            case (do.SetUtility() | do.PasteUtilities() | do.EditLabel()) as change, _:
                return _with_table(decision, change)
            case do.SetChange() as move, Recourse() as recourse:
                return decision.replace(credence=_with_change(recourse, move, around)), ""
            case do.SetAudit() as sides, Audit() as audit:
                return decision.replace(credence=_with_audit(audit, sides, around.profiles)), ""
            case do.SetProbability() as odds, Stated() as stated:
                position_of(odds.candidate, around.candidates)
                return decision.replace(
                    credence=_with_probability(stated, decision.table, odds)
                ), ""
    raise InputError("The decision has changed, and that edit no longer applies.")
