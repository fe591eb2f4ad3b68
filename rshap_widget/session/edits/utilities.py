"""Edit one cell or one name of a utility table."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from rshap_widget.errors import InputError
from rshap_widget.question.utilities import Utilities
from rshap_widget.session import commands as do
from rshap_widget.session.parsing.numbers import read_amount


@dataclass(frozen=True)
class EditedTable:
    table: Utilities
    notice: str = ""
    renamed: Mapping[str, str] = field(default_factory=dict)
    """The new name of each action or outcome that has one."""


def unused_name(stem: str, taken: Iterable[str]) -> str:
    names = set(taken)
    name = stem
    number = 1
    while name in names:
        number += 1
        name = f"{stem} {number}"
    return name


def position_of(name: str, names: tuple[str, ...]) -> int:
    if name not in names:
        raise InputError(f"{name!r} is no longer there.")
    return names.index(name)


def _relabelled(table: Utilities, edit: do.EditLabel) -> Utilities:
    frame = table.frame() if edit.axis == "action" else table.frame().T
    new = "" if edit.new is None else edit.new.strip()
    if edit.old is None:
        stem = new if new else edit.axis
        frame.loc[unused_name(stem, frame.index)] = 0.0
    else:
        position_of(edit.old, tuple(frame.index))  # Refuses a label that is gone.
        if edit.new is None:
            frame = frame.drop(index=edit.old)
        elif new:
            frame = frame.rename(index={edit.old: new})
        else:
            raise InputError(f"An {edit.axis} needs a name.")
    return Utilities.read(frame if edit.axis == "action" else frame.T)


def with_label(table: Utilities, edit: do.EditLabel) -> EditedTable:
    renamed = {edit.old: edit.new.strip()} if edit.old and edit.new else {}
    return EditedTable(_relabelled(table, edit), renamed=renamed)


def with_utility(table: Utilities, edit: do.SetUtility) -> EditedTable:
    utility = read_amount(edit.text)
    row = position_of(edit.action, table.actions)
    column = position_of(edit.outcome, table.outcomes)
    values = [list(utilities) for utilities in table.values]
    values[row][column] = utility
    return EditedTable(table.replace(values=values))


def with_first_outcome(table: Utilities, edit: do.MarkOutcome) -> EditedTable:
    """The outcome that a credence is about comes first, and takes its utilities along."""
    position_of(edit.outcome, table.outcomes)
    others = [name for name in table.outcomes if name != edit.outcome]
    return EditedTable(Utilities.read(table.frame()[[edit.outcome, *others]]))
