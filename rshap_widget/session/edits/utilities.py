"""Apply edits to a utility table."""

from collections.abc import Iterable
from itertools import count

from rshap_widget.errors import InputError, quoted, refuse_repeats
from rshap_widget.question.decision import Utilities
from rshap_widget.session import commands as do
from rshap_widget.session.parsing.numbers import read_number
from rshap_widget.session.parsing.pasting import read_block
from rshap_widget.wording import counted

TableEdit = do.SetUtility | do.PasteUtilities | do.EditLabel


def unused_name(stem: str, taken: Iterable[str]) -> str:
    names = set(taken)
    return next(name for n in count(1) if (name := stem if n == 1 else f"{stem} {n}") not in names)


def place_of(name: str, names: tuple[str, ...]) -> int:
    if name not in names:
        raise InputError(f"{name!r} is no longer there.")
    return names.index(name)


def _relabelled(table: Utilities, edit: do.EditLabel) -> Utilities:
    frame = table.frame() if edit.axis == "action" else table.frame().T
    new = edit.new and edit.new.strip()
    if edit.old is None:
        frame.loc[unused_name(new or edit.axis, frame.index)] = 0.0
    elif place_of(edit.old, tuple(frame.index)) >= 0 and new is None:
        frame = frame.drop(index=edit.old)
    elif not new:
        raise InputError(f"An {edit.axis} needs a name.")
    else:
        frame = frame.rename(index={edit.old: new})
    return Utilities.read(frame if edit.axis == "action" else frame.T)


def _landing(
    pasted: list[str] | None, size: int, own: tuple[str, ...], cursor: str, stem: str
) -> tuple[list[str], list[str]]:
    """The labels of one axis after a paste, and those that the block lands on."""
    if pasted is not None:
        refuse_repeats(stem, pasted)
        if not all(pasted):
            raise InputError(f"A pasted {stem} has no name.")
        spelt = {name.casefold(): name for name in own}
        pasted = [name if name in own else spelt.get(name.casefold(), name) for name in pasted]
        return list(own) if set(pasted) <= set(own) else pasted, pasted
    # A block as large as the table can only be meant for all of it.
    labels, start = list(own), 0 if size == len(own) else place_of(cursor, own)
    while len(labels) < start + size:
        labels.append(unused_name(stem, labels))
    return labels, labels[start : start + size]


def _pasted(table: Utilities, edit: do.PasteUtilities) -> tuple[Utilities, str]:
    block = read_block(edit.text, table.outcomes)
    actions, rows = _landing(block.actions, len(block.values), table.actions, edit.action, "action")
    outcomes, columns = _landing(
        block.outcomes, len(block.values[0]), table.outcomes, edit.outcome, "outcome"
    )
    frame = table.frame().reindex(index=actions, columns=outcomes)
    frame.loc[rows, columns] = block.values
    notices = [block.notice]
    if gaps := int(frame.isna().sum().sum()):
        notices.append(f"{counted(gaps, 'new cell')} outside the block now read 0.")
    if block.outcomes and tuple(outcomes) != table.outcomes:
        notices.append(f"The outcomes are now {quoted(outcomes)}.")
    return Utilities.read(frame.fillna(0.0)), " ".join(filter(None, notices))


def edit_table(table: Utilities, edit: TableEdit) -> tuple[Utilities, str]:
    """The new table, and anything that the user should be told about it."""
    if isinstance(edit, do.PasteUtilities):
        return _pasted(table, edit)
    if isinstance(edit, do.EditLabel):
        return _relabelled(table, edit), ""
    values = [list(line) for line in table.values]
    values[place_of(edit.action, table.actions)][place_of(edit.outcome, table.outcomes)] = (
        read_number(edit.text)
    )
    return table.replace(values=values), ""
