"""Where a recourse decision and the Plan tab differ, so that their answers may differ too."""

from dataclasses import dataclass

from rshap_widget.errors import InputError
from rshap_widget.question.change import Change
from rshap_widget.question.conditions import Condition
from rshap_widget.question.credences import Recourse
from rshap_widget.question.meanings import Meanings
from rshap_widget.question.planning import Planning
from rshap_widget.session.alternatives import Step
from rshap_widget.session.plan_goal import stated_goal
from rshap_widget.session.state import WorkbenchState
from rshap_widget.table.players import Players


def _columns(name: str, players: Players) -> set[str]:
    try:
        return set(players.column_names(players.columns([name])))
    except InputError:  # A change from Python may name a feature that the data lacks.
        return {name}


def changes_for(step: Step, allowed: tuple[Change, ...], players: Players) -> list[Change]:
    """The limits and cost that a move is planned under, in the direction that it takes."""
    moved = _columns(step.feature, players)
    its_own = [change for change in allowed if change.feature == step.feature]
    changes = []
    for change in its_own or allowed:
        columns = _columns(change.feature, players)
        if columns > moved:  # A group, of which the plan moves one column.
            changes.append(change.replace(feature=step.feature))
        elif columns <= moved:
            changes.append(change)
    return [change.replace(direction=change.direction or step.direction) for change in changes]


def _as_allowed(
    action: tuple[Change, ...], planning: Planning, players: Players
) -> tuple[Change, ...] | None:
    """An action under the Plan tab's limits and costs, or ``None`` if those rule it out."""
    if planning.max_changes is not None and len(action) > planning.max_changes:
        return None
    limited = []
    for change in action:
        allowed = changes_for(Step(change.feature, change.direction), planning.changes, players)
        if change.direction is not None:
            allowed = [each for each in allowed if each.direction == change.direction]
        if not allowed:
            return None
        limited += allowed
    return tuple(limited)


@dataclass(frozen=True)
class Mismatch:
    """What a decision would have to take over from the Plan tab."""

    goal: Condition | None
    """The Plan tab's, if that is another."""
    limited: dict[str, tuple[Change, ...]]
    """The actions that have other limits or costs there, with those."""
    ruled_out: list[str]
    """The actions that no plan may take."""

    @classmethod
    def of(cls, state: WorkbenchState, meanings: Meanings, players: Players) -> "Mismatch | None":
        """``None`` if they agree, or there is no recourse decision."""
        recourse, stated = state.question.basis, stated_goal(state, meanings)
        if not isinstance(recourse, Recourse) or stated is None:
            return None
        goal, _ = stated
        limited = {}
        ruled_out = []
        for name, action in recourse.actions.items():
            allowed = _as_allowed(action, state.planning, players)
            if allowed is None:
                ruled_out.append(name)
            elif allowed != action:
                limited[name] = allowed
        if recourse.goal not in (None, goal):
            return cls(goal, limited, ruled_out)
        return cls(None, limited, ruled_out) if limited or ruled_out else None
