"""Apply the decision panel's edits, keeping the credences in step with the table."""

from dataclasses import dataclass
from typing import Literal

from rshap_widget.errors import InputError, quoted
from rshap_widget.question.audit import Audit
from rshap_widget.question.conditions import Condition
from rshap_widget.question.credences import Recourse, Stated
from rshap_widget.question.decision import Choice, Decision, Preference
from rshap_widget.question.utilities import Utilities
from rshap_widget.session import commands as do
from rshap_widget.session.edits.credences import audit_of, with_audit, with_change
from rshap_widget.session.edits.pasted_probabilities import with_pasted_probabilities
from rshap_widget.session.edits.pasted_utilities import Stakes
from rshap_widget.session.edits.probabilities import what_became_of, with_probability
from rshap_widget.session.edits.table import TableEdit, edit_table
from rshap_widget.session.edits.utilities import position_of
from rshap_widget.session.profiles import Profiles

_AUDIT_TABLE = Utilities(
    actions=("act", "do not act"), outcomes=("biased", "not biased"), values=((5, -1), (0, 0))
)
_STATED_TABLE = _AUDIT_TABLE.replace(outcomes=("it works", "it fails"))
_RECOURSE_TABLE = Utilities(
    actions=("act", "do nothing"),
    outcomes=("goal reached", "not reached"),
    values=((2, -1), (3, 0)),
)
_MOST_GROUPS_TO_START_WITH = 12
_STALE = "The decision has changed, and that edit no longer applies."


@dataclass(frozen=True)
class DecisionContext:
    """What a decision is about."""

    profiles: Profiles
    candidates: tuple[str, ...]
    goal: Condition
    """The goal that a new recourse decision starts with."""


def kind_of(decision: Choice | None) -> do.DecisionKind | Literal["other"]:
    """A credence of any other kind, such as a function, can only be set from Python."""
    match decision:
        case None:
            return "none"
        case Preference():
            return "preference"
        case Decision(credence=Recourse()):
            return "recourse"
        case Decision(credence=Audit()):
            return "audit"
        case Decision(credence=Stated()):
            return "stated"
    return "other"


def edit_decision(
    decision: Choice | None, edit: do.DecisionEdit, context: DecisionContext
) -> tuple[Choice | None, str]:
    """The new decision, and anything that the user should be told about it."""
    match edit, decision:
        case do.ChooseDecision(kind=kind), _:
            return _template(kind, decision, context), ""
        case do.Prefer() as move, Preference() as preference:
            return _reordered(preference, move, context.candidates), ""
        case _, Decision() as old:
            if isinstance(edit, TableEdit):
                new, notice = _with_table(old, edit)
            elif isinstance(edit, do.PasteProbabilities) and isinstance(old.credence, Stated):
                stated, notice = with_pasted_probabilities(
                    old.credence, old.table, context.candidates, edit
                )
                new = old.replace(credence=stated)
            else:
                new = old.replace(credence=_edited_credence(old, edit, context))
                notice = ""
            return _with_current_rewards(new, notice)
    raise InputError(_STALE)


def _with_current_rewards(decision: Decision, notice: str) -> tuple[Decision, str]:
    """A decision from a review of format 1 keeps that format's rewards until it is edited."""
    credence = decision.credence
    if not isinstance(credence, Recourse) or not credence.is_format_1:
        return decision, notice
    current = decision.replace(credence=credence.replace(is_format_1=False))
    return current, f"{notice} From here on, effort counts, as it did not in the file.".strip()


def _edited_credence(
    decision: Decision, edit: do.DecisionEdit, context: DecisionContext
) -> Recourse | Audit | Stated:
    match edit, decision.credence:
        case do.SetChange() as change, Recourse() as recourse:
            return with_change(recourse, change, context.profiles)
        case do.SetAudit() as sides, Audit() as audit:
            return with_audit(audit, sides, context.profiles)
        case do.SetProbability() as probability, Stated() as stated:
            position_of(probability.candidate, context.candidates)
            return with_probability(stated, decision.table, probability)
    raise InputError(_STALE)


def _template(kind: do.DecisionKind, old: Choice | None, context: DecisionContext) -> Choice | None:
    match kind:
        case "none":
            return None
        case "preference":
            return Preference(context.candidates)
        case "stated":
            table = _STATED_TABLE if old is None or old.utilities is None else old.utilities
            return Decision(table, Stated({}))
        case "audit":
            return Decision(_AUDIT_TABLE, _first_audit(context.profiles))
        case "recourse":
            no_changes = dict.fromkeys(_RECOURSE_TABLE.actions, ())
            return Decision(_RECOURSE_TABLE, Recourse(context.goal, no_changes))


def _first_audit(profiles: Profiles) -> Audit:
    """Of the first column with a few values, past a tenth of the predictions' spread.

    Protected columns come first.
    """
    data = profiles.data
    names = [*data.context_names, *data.table.names]
    for name in sorted(names, key=lambda name: not data.feature(name).protected):
        if 2 <= len(profiles[name].levels) <= _MOST_GROUPS_TO_START_WITH:
            materiality = float(f"{data.predictions.std() / 10:.1g}")
            return audit_of(name, profiles, materiality)
    raise InputError(
        "An audit compares groups, and no column has between 2 and "
        f"{_MOST_GROUPS_TO_START_WITH} values."
    )


def in_preferred_order(preference: Preference, candidates: tuple[str, ...]) -> list[str]:
    """Those that it does not name come last."""
    return list(dict.fromkeys(preference.names + candidates))


def _reordered(preference: Preference, edit: do.Prefer, candidates: tuple[str, ...]) -> Preference:
    position_of(edit.candidate, candidates)
    names = in_preferred_order(preference, candidates)
    names.remove(edit.candidate)
    names.insert(max(0, edit.place), edit.candidate)
    return Preference(names)


def _stakes(decision: Decision) -> Stakes:
    credence = decision.credence
    is_untouched = decision.table in (_AUDIT_TABLE, _STATED_TABLE, _RECOURSE_TABLE)
    return Stakes(
        first_means=credence.first_of_two_outcomes,
        has_probabilities=not isinstance(credence, Stated) or bool(credence.probabilities),
        is_example=is_untouched and not credence.depends_on_actions(),
    )


def _with_table(decision: Decision, edit: TableEdit) -> tuple[Decision, str]:
    old = decision.table
    edited = edit_table(old, edit, _stakes(decision))
    table = edited.table
    credence = decision.credence.for_table(old, table, edited.renamed)
    new = Decision(table, credence)
    notices = [edited.notice]
    if isinstance(edit, do.PasteUtilities):
        added = [name for name in table.actions if name not in old.actions]
        if added and isinstance(credence, Recourse):
            notices.append(f"Say below what each new action changes: {quoted(added)}.")
    if isinstance(decision.credence, Stated) and isinstance(credence, Stated):
        notices += what_became_of(decision.credence, credence, old, edited)
    return new, " ".join(notices).strip()
