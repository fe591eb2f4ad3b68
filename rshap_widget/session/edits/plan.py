"""Apply the Plan tab's edits."""

from rshap_widget.session import commands as do
from rshap_widget.session.edits.context import EditContext
from rshap_widget.session.state import WorkbenchState


def edit_plan(
    state: WorkbenchState, edit: do.EditPlan, context: EditContext
) -> tuple[WorkbenchState, str]:
    return state, ""
