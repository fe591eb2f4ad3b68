"""Apply edits to a utility table."""

from collections.abc import Iterable

from rshap_widget.errors import InputError, quoted, refuse_repeats
from rshap_widget.question.utilities import Utilities
from rshap_widget.session import commands as do
from rshap_widget.session.parsing.numbers import read_number
from rshap_widget.session.parsing.pasting import read_block
from rshap_widget.wording import counted

TableEdit = do.SetUtility | do.PasteUtilities | do.EditLabel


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


def _landing(
    pasted: list[str] | None, size: int, own: tuple[str, ...], cursor: str, axis: do.Axis
) -> tuple[list[str], list[str]]:
    """The labels of one axis after a paste, and those that the block lands on."""
    if pasted is not None:
        refuse_repeats(axis, pasted)
        if not all(pasted):
            raise InputError(f"A pasted {axis} has no name.")
        spelt = {name.casefold(): name for name in own}
        pasted = [name if name in own else spelt.get(name.casefold(), name) for name in pasted]
        labels = list(own) if set(pasted) <= set(own) else pasted
        return labels, pasted
    # A block as large as the table can only be meant for all of it.
    start = 0 if size == len(own) else position_of(cursor, own)
    labels = list(own)
    while len(labels) < start + size:
        labels.append(unused_name(axis, labels))
    return labels, labels[start : start + size]


def _pasted(table: Utilities, edit: do.PasteUtilities) -> tuple[Utilities, str]:
    block = read_block(edit.text, table.outcomes)
    actions, rows = _landing(block.actions, len(block.values), table.actions, edit.action, "action")
    outcomes, columns = _landing(
        block.outcomes, len(block.values[0]), table.outcomes, edit.outcome, "outcome"
    )
    frame = table.frame().reindex(index=actions, columns=outcomes)
    frame.loc[rows, columns] = block.values
    notices = [block.notice] if block.notice else []
    unfilled = int(frame.isna().sum().sum())
    if unfilled:
        notices.append(f"{counted(unfilled, 'new cell')} outside the block now read 0.")
    if block.outcomes and tuple(outcomes) != table.outcomes:
        notices.append(f"The outcomes are now {quoted(outcomes)}.")
    return Utilities.read(frame.fillna(0.0)), " ".join(notices)


def edit_table(table: Utilities, edit: TableEdit) -> tuple[Utilities, str]:
    """The new table, and anything that the user should be told about it."""
    if isinstance(edit, do.PasteUtilities):
        return _pasted(table, edit)
    if isinstance(edit, do.EditLabel):
        return _relabelled(table, edit), ""
    utility = read_number(edit.text)
    row = position_of(edit.action, table.actions)
    column = position_of(edit.outcome, table.outcomes)
    values = [list(utilities) for utilities in table.values]
    values[row][column] = utility
    return table.replace(values=values), ""
