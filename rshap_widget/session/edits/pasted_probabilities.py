"""Where pasted probabilities land: along the outcomes, down the actions or down the candidates."""

from dataclasses import dataclass
from typing import NamedTuple

from rshap_widget.errors import InputError, quoted, refuse_repeats, unknown
from rshap_widget.question.credences import Stated
from rshap_widget.question.utilities import Utilities
from rshap_widget.session import commands as do
from rshap_widget.session.edits.probabilities import OUT_OF_RANGE, SLACK, with_row, without
from rshap_widget.session.edits.utilities import position_of
from rshap_widget.session.parsing.ambiguity import Choices, Preview, preview, settled
from rshap_widget.session.parsing.pasting import Block, Known, are_among, read_block, spelt_as
from rshap_widget.wording import number

# Each of 33%, 33% and 33% may have lost this much to rounding.
_ROUNDING = 0.005


class _Row(NamedTuple):
    """A row of the form."""

    candidate: str
    action: str | None


def _in_shares(block: Block, choices: Choices) -> Block:
    numbers = [value for row in block.values for value in row if value is not None]
    if min(numbers) < 0 or max(numbers) > 100:
        raise InputError(OUT_OF_RANGE)
    if max(numbers) <= 1:
        return block
    shares = [[None if value is None else value / 100 for value in row] for row in block.values]
    percentages = Block(shares, block.actions, block.outcomes)
    question = f"{number(max(numbers))} is more than 1. Are these percentages?"
    return choices.ask(question, {"They are percentages": percentages})


def _span(size: int, names: tuple[str, ...], cursor: str) -> tuple[str, ...]:
    """The names that so many cells cover, or none if they do not fit."""
    start = 0 if size == len(names) else position_of(cursor, names)
    return names[start : start + size] if start + size <= len(names) else ()


def _adds_up(values: list[float]) -> bool:
    return abs(sum(values) - 1) <= _ROUNDING * len(values) + SLACK


@dataclass(frozen=True)
class _Paste:
    stated: Stated
    table: Utilities
    candidates: tuple[str, ...]
    edit: do.PasteProbabilities

    def read(self, choices: Choices) -> tuple[Stated, str]:
        table = self.table
        known = Known((*self.candidates, *table.actions, *table.outcomes), table.outcomes)
        block = _in_shares(self._upright(read_block(self.edit.text, known, choices)), choices)
        layouts = self._by_name(block) if block.actions else self._by_shape(block)
        if len(layouts) == 1:
            (layout,) = layouts.values()
        else:
            layout = choices.ask("What does each pasted line stand for?", layouts)
        return self._landed(*layout)

    def _upright(self, block: Block) -> Block:
        """With the outcomes across, and without a caption such as "probability"."""
        outcomes = self.table.outcomes
        if are_among(block.actions, outcomes) and not are_among(block.outcomes, outcomes):
            block = block.transposed()
        rows = (*self.candidates, *self.table.actions)
        if len(block.values) == 1 and not are_among(block.actions, rows):
            block = self._without_caption(block)
        if block.width == 1 and not are_among(block.outcomes, outcomes):
            block = self._without_caption(block.transposed()).transposed()
        return block

    @staticmethod
    def _without_caption(line: Block) -> Block:
        """Any other name may be a misspelt one, which must not land at the cursor."""
        captions = ("p", "prob", "probability", "probabilities", "chance", "odds", "any action")
        return (
            Block(line.values, None, line.outcomes) if are_among(line.actions, captions) else line
        )

    def _by_name(self, block: Block) -> dict[str, tuple[Block, list[_Row]]]:
        names = block.actions or []
        refuse_repeats("row", names)
        layouts = {}
        if are_among(names, self.candidates):
            rows = [_Row(name, None) for name in spelt_as(names, self.candidates)]
            layouts["Each line is a candidate"] = block, rows
        if are_among(names, self.table.actions):
            actions = spelt_as(names, self.table.actions)
            layouts["Each line is an action"] = block, [self._for_action(name) for name in actions]
        if layouts:
            return layouts
        known = (*self.candidates, *self.table.actions)
        for name in names:
            if not are_among([name], known):
                raise unknown("candidate or action", name, known)
        raise InputError("The pasted rows mix candidates and actions. Paste one kind at a time.")

    def _for_action(self, action: str | None) -> _Row:
        return _Row(self.edit.candidate, action)

    def _by_shape(self, block: Block) -> dict[str, tuple[Block, list[_Row]]]:
        edit = self.edit
        size = len(block.values)
        if size == 1:
            return {"": (block, [self._for_action(edit.action)])}
        layouts = {}
        column = [row[0] for row in block.values if row[0] is not None]
        is_one_set = block.width == 1 and size == len(self.table.outcomes) and _adds_up(column)
        if is_one_set and block.outcomes is None:
            layouts["Each line is an outcome"] = block.transposed(), [self._for_action(edit.action)]
        candidates = _span(size, self.candidates, edit.candidate)
        if candidates and edit.action is None:
            layouts["Each line is a candidate"] = block, [_Row(name, None) for name in candidates]
        actions = _span(size, self.table.actions, edit.action or self.table.actions[0])
        if actions and (edit.action is not None or actions == self.table.actions):
            layouts["Each line is an action"] = block, [self._for_action(name) for name in actions]
        if not layouts:
            raise InputError(f"The {size} pasted lines do not fit below this cell.")
        return layouts

    def _columns(self, block: Block) -> list[int]:
        own = self.table.outcomes
        if block.outcomes is None:
            names = list(_span(block.width, own, self.edit.outcome))
        else:
            names = spelt_as(block.outcomes, own)
        if not names:
            raise InputError(
                f"{block.width} columns do not fit here: the outcomes are {quoted(own)}."
            )
        refuse_repeats("outcome", names)
        for name in names:
            if name not in own:
                raise unknown("outcome", name, own)
        return [own.index(name) for name in names]

    def _landed(self, block: Block, rows: list[_Row]) -> tuple[Stated, str]:
        columns = self._columns(block)
        stated = self.stated
        notice = ""
        for index, (row, values) in enumerate(zip(rows, block.values, strict=True)):
            cells = zip(columns, values, strict=True)
            given = {column: value for column, value in cells if value is not None}
            if not given and row.action is not None:
                raise InputError(f"There are no probabilities in {block.row_name(index)}.")
            if not given:
                stated = without(stated, row.candidate)
                continue
            total = sum(given.values())
            is_whole = len(given) == len(self.table.outcomes)
            if total > 1 + SLACK or (is_whole and total < 1 - SLACK):
                if not _adds_up(list(given.values())):
                    where = block.row_name(index)
                    raise InputError(f"The probabilities in {where} add up to {total:.6g}, not 1.")
                given = {column: value / total for column, value in given.items()}
                notice = "Rounded probabilities are scaled to add up to 1."
            stated = with_row(stated, self.table, row.candidate, row.action, given)
        return stated, f"{notice} {self._filled_in(rows)}".strip()

    def _filled_in(self, rows: list[_Row]) -> str:
        """A blank candidate that gets probabilities for only some actions needs the rest too."""
        actions = [row.action for row in rows]
        others = [name for name in self.table.actions if name not in actions]
        if None in actions or not others or self.edit.candidate in self.stated.probabilities:
            return ""
        return f"Check {quoted(others)}, which took the probabilities of {actions[0]!r}."

    def shown(self, result: tuple[Stated, str]) -> Preview:
        stated, _ = result
        lines = []
        for candidate, probabilities in stated.probabilities.items():
            names = [candidate]
            if probabilities.differs_by_action:
                names = [f"{candidate}: {action}" for action in self.table.actions]
            for name, row in zip(names, probabilities.aligned(self.table), strict=False):
                lines.append([name, *(number(value, 6) for value in row)])
        return preview(["", *self.table.outcomes], lines)


def with_pasted_probabilities(
    stated: Stated, table: Utilities, candidates: tuple[str, ...], edit: do.PasteProbabilities
) -> tuple[Stated, str]:
    """The new probabilities, and anything that the user should be told about them."""
    position_of(edit.candidate, candidates)
    paste = _Paste(stated, table, candidates, edit)
    return settled(paste.read, edit.chosen, paste.shown)
