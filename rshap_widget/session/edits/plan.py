"""Apply the Plan tab's edits."""

from rshap_widget import limits
from rshap_widget.data.selection import Selector
from rshap_widget.errors import InputError
from rshap_widget.question.conditions import Condition
from rshap_widget.question.planning import Planning
from rshap_widget.question.question import Candidate
from rshap_widget.results.plans import Plans
from rshap_widget.session import commands as do
from rshap_widget.session.alternatives import Alternative, alternatives_of
from rshap_widget.session.edits.candidates import with_new_candidate
from rshap_widget.session.edits.changes import called_by_label, read_change
from rshap_widget.session.edits.context import EditContext
from rshap_widget.session.edits.plan_actions import with_actions, with_updated_decision
from rshap_widget.session.movables import Movables
from rshap_widget.session.parsing.expressions import parse
from rshap_widget.session.parsing.numbers import read_whole
from rshap_widget.session.state import WorkbenchState
from rshap_widget.wording import counted, shortened

_LONGEST_NAME = 60


def _ticked(planning: Planning, edit: do.Allow, movables: Movables) -> Planning:
    if not edit.allowed:
        return planning.forbidding(edit.features)
    for name in edit.features:
        feature = movables[name]
        if feature.lock:
            raise InputError(f"{feature.label} is {feature.lock}, so no plan may change it.")
    return planning.allowing([planning.change_of(name) for name in edit.features])


def _limited(planning: Planning, edit: do.LimitChange, movables: Movables) -> Planning:
    if edit.how == "remove":
        return planning.forbidding([edit.feature])
    feature = movables[edit.feature]
    with called_by_label(feature):
        change = read_change(planning.change_of(edit.feature), edit, feature)
        movables.catalogue.levers([change])  # This refuses what the column does not allow.
    return planning.allowing([change])


def _read_count(text: str, most: int) -> int:
    count = read_whole(text)
    if not 1 <= count <= most:
        raise InputError(f"Type a whole number from 1 to {most:,}.")
    return count


def _read_goal(text: str, context: EditContext) -> Condition | None:
    if not text.strip():
        return None
    try:
        goal = parse(text)
    except InputError:
        raise InputError("That is not a goal. Write one like: prediction >= 0.8") from None
    # One row is enough to refuse a test that its column cannot take.
    Selector(context.own, context.dataset, context.own).meets(goal)
    return goal


def _with_options(planning: Planning, edit: do.SetPlanOptions, context: EditContext) -> Planning:
    if edit.goal is not None:
        planning = planning.replace(goal=_read_goal(edit.goal, context))
    if edit.k is not None:
        planning = planning.replace(k=_read_count(edit.k, limits.ALTERNATIVES.most))
    if edit.max_changes is not None:
        most = None
        if edit.max_changes.strip():
            most = _read_count(edit.max_changes, limits.COLUMNS.most)
        planning = planning.replace(max_changes=most)
    return planning


def _named(
    keys: list[str], planning: Planning, context: EditContext
) -> tuple[Plans, list[Alternative]]:
    plans = context.plans()
    if plans is None or not keys:
        raise InputError("There is no plan yet. Tick what may change.")
    current = {each.key: each for each in alternatives_of(plans, planning.k)}
    if not current.keys() >= set(keys):
        raise InputError("The plans have changed since then. Choose again.")
    return plans, [current[key] for key in keys]


def _with_region(
    state: WorkbenchState, edit: do.AdoptRegion, context: EditContext
) -> tuple[WorkbenchState, str]:
    plans, [chosen] = _named([edit.plan], state.planning, context)
    if chosen.plan is None:
        raise InputError("Each row of a cohort has a region of its own. Open one row first.")
    if not chosen.plan.support:
        raise InputError("No row of the data in this plan's region meets the goal.")
    assert plans.meanings.goal is not None
    reference = chosen.plan.region.where(plans.meanings.goal)
    for candidate in state.question.candidates:
        if candidate.reference == reference:
            return state, f"That region is already the candidate “{candidate.name}”."
    region = shortened(plans.meanings.in_words(chosen.plan.region), _LONGEST_NAME)
    name = f"{region}, goal met"
    state = with_new_candidate(state, Candidate(name=name, reference=reference))
    added = state.question.candidates[-1].name
    return state, f"Added the candidate “{added}”, of {counted(chosen.plan.support, 'row')}."


def edit_plan(
    state: WorkbenchState, command: do.EditPlan, context: EditContext
) -> tuple[WorkbenchState, str]:
    """The state after an edit, and anything that the user should be told about it."""
    planning, edit = state.planning, command.edit
    match edit:
        case do.AdoptRegion():
            return _with_region(state, edit, context)
        case do.MakeActions():
            plans, chosen = _named(edit.plans, planning, context)
            return with_actions(state, plans, chosen, context)
        case do.UpdateDecision():
            return with_updated_decision(state, context)
        case do.Allow():
            planning = _ticked(planning, edit, context.profiles.movables)
        case do.LimitChange():
            planning = _limited(planning, edit, context.profiles.movables)
        case do.SetPlanOptions():
            planning = _with_options(planning, edit, context)
    return state.model_copy(update={"planning": planning}), ""
