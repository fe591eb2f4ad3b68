"""Where a pasted block lands in a utility table. Nothing is dropped or swapped without asking."""

from dataclasses import dataclass, field
from itertools import permutations

import pandas as pd

from rshap_widget.errors import InputError, quoted, refuse_repeats
from rshap_widget.question.utilities import Utilities
from rshap_widget.session import commands as do
from rshap_widget.session.edits.utilities import EditedTable, position_of, unused_name
from rshap_widget.session.parsing.ambiguity import Choices, Preview, preview, settled
from rshap_widget.session.parsing.numbers import written
from rshap_widget.session.parsing.pasting import Block, Known, are_among, read_block, spelt_as
from rshap_widget.wording import counted

# More new outcomes than this have too many orders to offer, and are offered as pasted.
_MOST_PERMUTED = 3


@dataclass(frozen=True)
class Stakes:
    """What else hangs on a table's names."""

    first_means: str | None = None
    """What the first outcome stands for, where there must be two."""
    has_probabilities: bool = False
    """Whether something gives each outcome its probability."""
    is_example: bool = False
    """Whether the table is still the one that it started as, so that it holds nobody's work."""

    @property
    def two_outcomes_only(self) -> str:
        return f"This kind of decision has two outcomes: {self.first_means}, or not."


@dataclass(frozen=True)
class _Landing:
    """One axis after a paste."""

    names: list[str]
    pasted_on: list[str]
    renamed: dict[str, str] = field(default_factory=dict)


def _at_cursor(size: int, own: tuple[str, ...], cursor: str, axis: do.Axis) -> _Landing:
    # A block as large as the table can only be meant for all of it.
    start = 0 if size == len(own) else position_of(cursor, own)
    names = list(own)
    while len(names) < start + size:
        names.append(unused_name(axis, names))
    return _Landing(names, names[start : start + size])


def _compared(
    pasted: list[str], own: tuple[str, ...], axis: do.Axis
) -> tuple[list[str], list[str], list[str]]:
    """The pasted names as the table spells them, those that are new, and those left out."""
    names = spelt_as(pasted, own)
    refuse_repeats(axis, names)
    new = [name for name in names if name not in own]
    absent = [name for name in own if name not in names]
    return names, new, absent


def _named_actions(
    pasted: list[str], own: tuple[str, ...], stakes: Stakes, choices: Choices
) -> _Landing:
    names, new, absent = _compared(pasted, own, "action")
    added = _Landing([*own, *new], names)
    if not new or not absent or len(names) == 1:
        return added
    replaced = _Landing(names, names)
    if stakes.is_example:
        return replaced
    options = {
        "Add the new actions": added,
        f"Replace the actions: drop {quoted(absent)}": replaced,
    }
    return choices.ask("Do the pasted actions join those in the table, or replace them?", options)


def _renaming(own: tuple[str, ...], names: list[str], renamed: dict[str, str]) -> _Landing:
    return _Landing([renamed.get(name, name) for name in own], names, renamed)


def _two_named_outcomes(
    pasted: list[str], own: tuple[str, ...], stakes: Stakes, choices: Choices
) -> _Landing:
    """The first outcome keeps its meaning by its name. New names do not say which is which."""
    names, new, absent = _compared(pasted, own, "outcome")
    if not new or len(absent) == 1:
        return _renaming(own, names, dict(zip(absent, new, strict=False)))
    if len(new) == 1:
        (name,) = new
        first, second = own
        options = {
            f"{name!r} means that {stakes.first_means}": {first: name},
            f"{name!r} is the other outcome": {second: name},
        }
    else:
        options = {
            f"{first!r} means that {stakes.first_means}": dict(
                zip(own, (first, second), strict=True)
            )
            for first, second in permutations(new)
        }
    question = f"Which outcome means that {stakes.first_means}?"
    return _renaming(own, names, choices.ask(question, options))


def _named_outcomes(
    pasted: list[str], own: tuple[str, ...], stakes: Stakes, choices: Choices, *, keeps_rows: bool
) -> _Landing:
    """``keeps_rows`` says that some of the table's rows lie outside the block."""
    names, new, absent = _compared(pasted, own, "outcome")
    added = _Landing([*own, *new], names)
    if not new or not absent:
        return added
    is_in_use = stakes.has_probabilities or keeps_rows
    if stakes.is_example and not is_in_use and len(names) > 1:
        return _Landing(names, names)
    options = {}
    if is_in_use and len(new) == len(absent):
        orders = list(permutations(new)) if len(new) <= _MOST_PERMUTED else [tuple(new)]
        for order in orders:
            renamed = dict(zip(absent, order, strict=True))
            label = ", ".join(f"{old!r} becomes {name!r}" for old, name in renamed.items())
            options[label] = _renaming(own, names, renamed)
    else:
        loss = " and the probabilities" if stakes.has_probabilities else ""
        options[f"Replace the outcomes: drop {quoted(absent)}{loss}"] = _Landing(names, names)
    options["Add the new outcomes"] = added
    return choices.ask("Do the pasted outcomes take the place of those in the table?", options)


def _outcomes(
    block: Block, table: Utilities, cursor: str, stakes: Stakes, choices: Choices, rows: _Landing
) -> _Landing:
    own = table.outcomes
    if stakes.first_means and block.width > len(own):
        raise InputError(f"{stakes.two_outcomes_only} The block has {block.width} columns.")
    if block.outcomes is None:
        return _at_cursor(block.width, own, cursor, "outcome")
    if stakes.first_means:
        return _two_named_outcomes(block.outcomes, own, stakes, choices)
    is_another_table = not set(rows.names) & set(table.actions)
    if is_another_table and not stakes.has_probabilities:
        names = spelt_as(block.outcomes, own)
        refuse_repeats("outcome", names)
        return _Landing(list(own) if set(names) == set(own) else names, names)
    keeps_rows = len(rows.names) > len(rows.pasted_on)
    return _named_outcomes(block.outcomes, own, stakes, choices, keeps_rows=keeps_rows)


def _is_on_its_side(block: Block, table: Utilities) -> bool:
    """Whether the names show that its rows are outcomes and its columns are actions."""
    if are_among(block.actions, table.actions) or are_among(block.outcomes, table.outcomes):
        return False
    return are_among(block.actions, table.outcomes) or are_among(block.outcomes, table.actions)


def _without_gaps(block: Block, choices: Choices) -> Block:
    """A ``None`` that is left keeps the table's own number."""
    gap = next((index for index, row in enumerate(block.values) if None in row), None)
    if gap is None:
        return block
    zeros = [[0.0 if value is None else value for value in row] for row in block.values]
    options = {
        "Blank cells are 0": Block(list(map(list, zeros)), block.actions, block.outcomes),
        "Blank cells stay as they are in the table": block,
    }
    filled = [index for index, row in enumerate(block.values) if set(row) != {None}]
    if block.actions is not None and len(filled) < len(block.values):
        values = [block.values[index] for index in filled]
        actions = [block.actions[index] for index in filled]
        options["Leave out the rows with no numbers"] = Block(values, actions, block.outcomes)
    return choices.ask(f"There is a gap in {block.row_name(gap)}.", options)


def _notice(
    old: Utilities, new: Utilities, pasted_on: list[str], stakes: Stakes, unfilled: int
) -> str:
    notices = []
    if pasted_on != sorted(pasted_on, key=new.outcomes.index):
        notices.append("The columns went by name, so they are not in the order pasted.")
    if unfilled:
        notices.append(f"{counted(unfilled, 'new cell')} with no pasted number: now 0.")
    if new.outcomes != old.outcomes:
        notices.append(f"The outcomes are now {quoted(new.outcomes)}.")
        if stakes.first_means:
            notices.append(f"{new.outcomes[0]!r} means that {stakes.first_means}.")
    return " ".join(notices)


def _pasted(
    table: Utilities, edit: do.PasteUtilities, stakes: Stakes, choices: Choices
) -> EditedTable:
    block = read_block(edit.text, Known(table.actions, table.outcomes), choices)
    block = _without_gaps(block, choices)
    if _is_on_its_side(block, table):
        block = block.transposed()
    if block.actions is None:
        rows = _at_cursor(len(block.values), table.actions, edit.action, "action")
    else:
        rows = _named_actions(block.actions, table.actions, stakes, choices)
    columns = _outcomes(block, table, edit.outcome, stakes, choices, rows)
    kept = table.frame().rename(columns=columns.renamed)
    pasted = pd.DataFrame(block.values, rows.pasted_on, columns.pasted_on, dtype=float)
    frame = pasted.combine_first(kept).reindex(index=rows.names, columns=columns.names)
    new = Utilities.read(frame.fillna(0.0))
    unfilled = int(frame.isna().to_numpy().sum())
    notice = _notice(table, new, columns.pasted_on, stakes, unfilled)
    return EditedTable(new, notice, columns.renamed)


def _shown(edited: EditedTable) -> Preview:
    table = edited.table
    named_rows = zip(table.actions, table.values, strict=True)
    return preview(["", *table.outcomes], ([name, *map(written, row)] for name, row in named_rows))


def with_paste(table: Utilities, edit: do.PasteUtilities, stakes: Stakes) -> EditedTable:
    return settled(lambda choices: _pasted(table, edit, stakes, choices), edit.chosen, _shown)
