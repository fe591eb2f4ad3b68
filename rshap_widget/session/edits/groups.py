"""Edits to the Groups tab."""

from rshap_widget.data.dataset import Dataset
from rshap_widget.data.groups import groups_of
from rshap_widget.errors import InputError
from rshap_widget.session import commands as do
from rshap_widget.session.state import GroupChoice, WorkbenchState


def _checked(choice: GroupChoice, dataset: Dataset) -> GroupChoice:
    asked = choice.asked(())
    if asked is None:
        raise InputError("Choose a column to divide the data by first.")
    groups_of(asked, dataset.counted(), dataset)
    return choice


def edit_groups(state: WorkbenchState, command: do.SetGroups, dataset: Dataset) -> WorkbenchState:
    """Other columns make other groups, so the comparison group goes back to the best off."""
    choice = state.groups
    if command.remove in choice.columns:
        kept = [name for name in choice.columns if name != command.remove]
        choice = choice.replace(columns=kept, versus=None)
    if command.add is not None and command.add not in choice.columns:
        choice = choice.replace(columns=[*choice.columns, command.add], versus=None)
        choice = _checked(choice, dataset)
    if command.versus == "":
        choice = choice.replace(versus=None)
    elif command.versus is not None:
        choice = _checked(choice.replace(versus=[command.versus]), dataset)
    if command.with_changes is not None:
        choice = choice.replace(with_changes=command.with_changes)
    return state.model_copy(update={"groups": choice})
