"""Make plans the actions of a recourse decision. Whatever the user has filled in stays."""

from rshap_widget.data.dataset import Dataset
from rshap_widget.errors import quoted
from rshap_widget.question.change import Change
from rshap_widget.question.credences import Recourse
from rshap_widget.question.decision import Decision
from rshap_widget.results.plans import Plans
from rshap_widget.session import commands as do
from rshap_widget.session.alternatives import Alternative, steps_in_words
from rshap_widget.session.edits.context import EditContext
from rshap_widget.session.edits.decision import DecisionContext, edit_decision, kind_of
from rshap_widget.session.edits.utilities import unused_name
from rshap_widget.session.plan_mismatch import Mismatch, changes_for
from rshap_widget.session.state import WorkbenchState
from rshap_widget.wording import counted, shortened

_LONGEST_NAME = 60


def _recourse_of(decision: Decision) -> Recourse:
    assert isinstance(decision.credence, Recourse)
    return decision.credence


def _edited(
    decision: Decision | None, edit: do.DecisionEdit, around: DecisionContext
) -> tuple[Decision, str]:
    edited, notice = edit_decision(decision, edit, around)
    assert isinstance(edited, Decision)
    return edited, notice


def _with_action(decision: Decision, changes: tuple[Change, ...], like: str) -> Decision:
    """Fill in the last action, with the utilities of another."""
    table, recourse = decision.table, _recourse_of(decision)
    *others, _ = table.values
    values = [*others, table.values[table.actions.index(like)]]
    actions = {**recourse.actions, table.actions[-1]: changes}
    return Decision(table.replace(values=values), recourse.replace(actions=actions))


def _earlier_recourse(state: WorkbenchState) -> Decision | None:
    for decision in (state.question.decision, *state.shelved):
        if isinstance(decision, Decision) and kind_of(decision) == "recourse":
            return decision
    return None


def _new_actions(
    plans: Plans, chosen: list[Alternative], recourse: Recourse, dataset: Dataset
) -> dict[str, tuple[Change, ...]]:
    """By name. A plan that an action already stands for makes none."""
    actions = dict(recourse.actions)
    for alternative in chosen:
        changes = tuple(
            change
            for step in alternative.steps
            for change in changes_for(step, plans.asked.changes, dataset.model.players)
        )
        if set(changes) not in map(set, actions.values()):
            name = shortened(steps_in_words(alternative.steps, plans.meanings), _LONGEST_NAME)
            actions[unused_name(name, actions)] = changes
    return {name: changes for name, changes in actions.items() if name not in recourse.actions}


def with_actions(
    state: WorkbenchState, plans: Plans, chosen: list[Alternative], context: EditContext
) -> tuple[WorkbenchState, str]:
    goal = plans.meanings.goal
    assert goal is not None
    around = DecisionContext(context.profiles, state.names, goal)
    blank, _ = _edited(None, do.ChooseDecision(do="choose_decision", kind="recourse"), around)
    earlier = _earlier_recourse(state)
    decision = earlier or blank
    recourse = _recourse_of(decision)
    is_blank = decision.table == blank.table and not recourse.changes()
    acting = [name for name in decision.table.actions if recourse.actions[name]]
    like, *_ = acting or decision.table.actions

    new = _new_actions(plans, chosen, recourse, context.dataset)
    notices = []
    for name, changes in new.items():
        addition = do.EditLabel(do="edit_label", axis="action", new=name)
        decision, notice = _edited(decision, addition, around)
        decision = _with_action(decision, changes, like)
        notices.append(notice)
    if not new:
        notices.append("The decision already has these actions.")
    elif is_blank:
        removal = do.EditLabel(do="edit_label", axis="action", old=like)
        decision, _ = _edited(decision, removal, around)
        notices.append(f"Made {counted(len(new), 'action')}. Set utilities in the Decision tab.")
    else:
        notices.append(f"Added {counted(len(new), 'action')}, with the utilities of “{like}”.")
    if recourse.goal not in (None, goal):
        own_goal = context.dataset.meanings.in_words(recourse.goal)
        notices.append(f"The decision keeps its own goal, {own_goal}.")

    if earlier is not state.question.decision or earlier is None:
        state = state.deciding(earlier)
    return state.asking(decision=decision), " ".join(filter(None, notices))


def with_updated_decision(
    state: WorkbenchState, context: EditContext
) -> tuple[WorkbenchState, str]:
    """The actions that stay keep their names and their utilities."""
    dataset, decision = context.dataset, state.question.decision
    mismatch = Mismatch.of(state, dataset.meanings, dataset.model.players)
    if mismatch is None:
        return state, ""
    assert isinstance(decision, Decision)
    recourse = _recourse_of(decision)
    goal = recourse.required_goal() if mismatch.goal is None else mismatch.goal
    actions = {**recourse.actions, **mismatch.limited}
    decision = decision.replace(credence=recourse.replace(goal=goal, actions=actions))

    around = DecisionContext(context.profiles, state.names, goal)
    notice = "The decision now has the Plan tab's goal and limits."
    for name in mismatch.ruled_out:
        removal = do.EditLabel(do="edit_label", axis="action", old=name)
        decision, _ = _edited(decision, removal, around)
    if mismatch.ruled_out:
        notice += f" Dropped {quoted(mismatch.ruled_out)}, which Undo brings back."
    return state.asking(decision=decision), notice
