"""The one function through which every edit reaches a utility table."""

from rshap_widget.errors import InputError
from rshap_widget.question.utilities import Utilities
from rshap_widget.session import commands as do
from rshap_widget.session.edits.pasted_utilities import Stakes, with_paste
from rshap_widget.session.edits.utilities import (
    EditedTable,
    with_first_outcome,
    with_label,
    with_utility,
)

TableEdit = do.SetUtility | do.PasteUtilities | do.EditLabel | do.MarkOutcome


def edit_table(table: Utilities, edit: TableEdit, stakes: Stakes) -> EditedTable:
    match edit:
        case do.SetUtility():
            return with_utility(table, edit)
        case do.PasteUtilities():
            return with_paste(table, edit, stakes)
        case do.MarkOutcome():
            return with_first_outcome(table, edit)
        case do.EditLabel():
            edited = with_label(table, edit)
    if stakes.first_means and len(edited.table.outcomes) != len(table.outcomes):
        raise InputError(stakes.two_outcomes_only)
    return edited
