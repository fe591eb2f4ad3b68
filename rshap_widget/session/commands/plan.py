"""Edits to what may change, and what is done with the plans."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from rshap_widget.session.commands.base import Command
from rshap_widget.session.commands.change import ChangeFields


class Allow(Command):
    """Tick features, or untick them."""

    do: Literal["allow"]
    features: list[str]
    allowed: bool = True


class LimitChange(ChangeFields):
    """Set a feature's limits or its cost, which also ticks it."""

    do: Literal["limit_change"]


class SetPlanOptions(Command):
    do: Literal["set_plan_options"]
    goal: str | None = None
    """A condition. Blank gives the usual goal."""
    k: str | None = None
    max_changes: str | None = None


class AdoptRegion(Command):
    """Add a plan's region as a candidate."""

    do: Literal["adopt_region"]
    plan: str
    """Its key."""


class MakeActions(Command):
    """Make plans the actions of a recourse decision."""

    do: Literal["make_actions"]
    plans: list[str]
    """Their keys."""


class UpdateDecision(Command):
    """Give a recourse decision the Plan tab's goal, limits and costs."""

    do: Literal["update_decision"]


PlanEdit: TypeAlias = Annotated[
    Allow | LimitChange | SetPlanOptions | AdoptRegion | MakeActions | UpdateDecision,
    Field(discriminator="do"),
]


class EditPlan(Command):
    do: Literal["edit_plan"]
    edit: PlanEdit


class TryValues(Command):
    """Ask what the model predicts with other values, which is no edit."""

    do: Literal["try_values"]
    values: dict[str, str | int] = {}
    """For each feature, text as it was typed, or the index of a level."""
