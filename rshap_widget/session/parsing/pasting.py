"""A block of numbers as it comes from Excel, Sheets or a PDF: its header, names and values."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

from rshap_widget import limits
from rshap_widget.errors import InputError
from rshap_widget.session.parsing.ambiguity import Choices
from rshap_widget.session.parsing.cells import Cells, cells_of, is_figure
from rshap_widget.session.parsing.notation import Numeral, numeral_in_cell, other_mark
from rshap_widget.session.parsing.numbers import written
from rshap_widget.wording import shortened

# What the corner of a header tends to say. It only ever leads to a question.
_CORNER = re.compile(r"(a[ck]tion|option|d[eé]cision|choice|utilit|outcome)\w*( ?[/\\(].*)?", re.I)
_TOTAL = re.compile(r"(grand )?totals?:?|sum|summe|gesamt(ergebnis)?", re.IGNORECASE)
_LONGEST_QUOTE = 60


@dataclass(frozen=True)
class Known:
    """The names in the table that is pasted into, which can settle how to read a block."""

    rows: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()


_NO_NAMES = Known()
_NO_CHOICES = Choices()


@dataclass(frozen=True)
class Block:
    values: list[list[float | None]]
    """``None`` is a blank cell."""
    actions: list[str] | None
    """The names of its rows, if it has any."""
    outcomes: list[str] | None
    """The names of its columns, if it has any."""

    @property
    def width(self) -> int:
        return len(self.values[0])

    def row_name(self, index: int) -> str:
        return _row_name(self.actions, index)

    def transposed(self) -> "Block":
        columns = [list(column) for column in zip(*self.values, strict=True)]
        return Block(columns, self.outcomes, self.actions)


def _row_name(names: list[str] | None, index: int) -> str:
    return f"pasted row {index + 1}" if names is None else f"the pasted row {names[index]!r}"


def _quote(cells: Iterable[str]) -> str:
    return repr(shortened(" | ".join(cell for cell in cells if cell), _LONGEST_QUOTE))


def spelt_as(names: Iterable[str], own: tuple[str, ...]) -> list[str]:
    """Names that differ from the table's own only in case or spacing are those."""
    spelt = {" ".join(name.split()).casefold(): name for name in own}
    return [name if name in own else spelt.get(name.casefold(), name) for name in names]


def are_among(names: list[str] | None, own: tuple[str, ...]) -> bool:
    return names is not None and set(spelt_as(names, own)) <= set(own)


def _rectangle(rows: Cells) -> Cells:
    """Rows of one length, up to the last column that is used."""
    longest = max(map(len, rows))
    limits.ACTIONS.check(len(rows) - 1)
    limits.OUTCOMES.check(longest - 1)
    last_has_name = not is_figure(rows[-1][0])
    for index, row in enumerate(rows):
        # A header may come without its corner.
        is_header = not any(map(is_figure, row)) or (last_has_name and is_figure(row[0]))
        if is_header and len(row) == longest - 1 and row[0] and row is not rows[-1]:
            rows[index] = ["", *row]
        if any(map(is_figure, row)):
            break
    width = 1 + max(column for row in rows for column, cell in enumerate(row) if cell)
    return [(row + [""] * width)[:width] for row in rows]


def _could_be_header(row: list[str], below: Cells, known: Known) -> bool:
    corner, *rest = row
    names = [name for name in rest if name]
    if are_among([corner], known.rows) or not names or len(set(names)) < len(names):
        return False
    if not below:
        return bool(_CORNER.fullmatch(corner))
    if is_figure(corner):
        is_spare = len(below) == len(known.rows) and {corner, *names} == {"0", "1"}
        return is_spare or are_among(row, known.columns)
    are_codes = len(names) > 1 and all(name.isdecimal() for name in names)
    look_like_names = are_codes or set(names) == {"1", "-1"} or not all(map(is_figure, names))
    is_the_only_stranger = are_among([each[0] for each in below], known.rows)
    return look_like_names or is_the_only_stranger or bool(_CORNER.fullmatch(corner))


def _is_header(row: list[str], below: Cells, known: Known, choices: Choices) -> bool:
    """Whether a first row with numbers in it names the columns, as ``Action | 1 | 0`` does."""
    if not row[0]:
        return any(each[0] and not is_figure(each[0]) for each in below)
    if not _could_be_header(row, below, known):
        return False
    options = {"The first line is a header": True, "The first line is a row of numbers": False}
    return choices.ask(f"Is the first line, {_quote(row)}, a header?", options)


def _header_and_body(
    rows: Cells, left: int, known: Known, choices: Choices
) -> tuple[list[str] | None, Cells]:
    """``left`` is the first column that is used. A title above the header is left out."""
    first = next((index for index, row in enumerate(rows) if any(map(is_figure, row))), None)
    if first is None:
        raise InputError("No cell of the pasted text is a number.")
    filled = {column for row in rows[first:] for column, cell in enumerate(row) if cell}
    to_name = filled - {left} or {left}
    for index, row in enumerate(rows[:first]):
        if all(row[column] for column in to_name):
            return row, rows[index + 1 :]
    below = [row[left:] for row in rows[first + 1 :]]
    if _is_header(rows[first][left:], below, known, choices):
        return rows[first], rows[first + 1 :]
    for row in rows[:first]:
        if any(row[left + 1 :]):
            raise InputError(f"The header {_quote(row)} leaves a column without a name.")
    return None, rows


def _has_names(corner: str | None, body: Cells, known: Known, choices: Choices) -> bool:
    """Whether the first column names the rows. ``corner`` is the header's cell above it."""
    column = [row[0] for row in body if row[0]]
    if not column:
        return False
    if corner == "" or not any(map(is_figure, column)):
        return True
    n_columns = sum(map(any, zip(*body, strict=True)))
    if n_columns == 1 or (corner is not None and are_among([corner], known.columns)):
        return False
    is_mixed = not all(map(is_figure, column))
    is_extra = corner is not None and (n_columns > len(known.columns) or _CORNER.fullmatch(corner))
    if not (is_mixed or is_extra or are_among(column, known.rows)):
        return False
    options = {"The first column has names": True, "The first column has numbers": False}
    return choices.ask(f"Does the first column, {_quote(column)}, name the rows?", options)


def _asked_mark(cell: str, numeral: Numeral, choices: Choices) -> str:
    inner = "." if "." in numeral.digits else ","
    marks = (other_mark(inner), inner)
    options = {f"{cell} is {written(numeral.value(mark))}": mark for mark in marks}
    return choices.ask(f"Does {cell!r} have thousands or decimals?", options)


def _decimal_mark(numerals: dict[str, Numeral], choices: Choices) -> str | None:
    """The mark of the whole block, or ``None`` if every number can speak for itself."""
    shown = {each.shown_mark: cell for cell, each in numerals.items() if each.shown_mark}
    if len(shown) > 1:
        raise InputError(f"{shown['.']!r} and {shown[',']!r} use different decimal marks.")
    unsure = [cell for cell, each in numerals.items() if each.reads_either_way]
    if not shown and all(numerals[cell].money_mark for cell in unsure):
        return None
    suggested = {*shown, *(numerals[cell].money_mark for cell in unsure)} - {None}
    if len(suggested) == 1:
        return suggested.pop()
    return _asked_mark(unsure[0], numerals[unsure[0]], choices)


def _numbers(rows: Cells, names: list[str] | None, choices: Choices) -> list[list[float | None]]:
    numerals = {}
    for index, row in enumerate(rows):
        for cell in filter(None, row):
            numeral = numeral_in_cell(cell)
            if numeral is None or not math.isfinite(numeral.value(".")):
                raise InputError(f"In {_row_name(names, index)}, {_quote([cell])} is not a number.")
            numerals[cell] = numeral
    mark = _decimal_mark(numerals, choices)
    values = {cell: each.value(mark or each.money_mark or ".") for cell, each in numerals.items()}
    return [[values.get(cell) for cell in row] for row in rows]


def _row_names(body: Cells, column: int) -> list[str]:
    names = [row[column] for row in body]
    if not all(names):
        raise InputError(f"Pasted row {names.index('') + 1} has no name, and the others have one.")
    if _TOTAL.fullmatch(names[-1]):
        raise InputError(f"The pasted row {names[-1]!r} is no action. Copy the rows above it.")
    return names


def _with_blank_rows(body: Cells, lines: Cells, known: Known) -> Cells:
    """Rows with no names go by position, so a blank one keeps its place if the table has room."""
    filled = [index for index, line in enumerate(lines) if any(line)]
    above = filled[: -len(body)]
    start = above[-1] + 1 if above else 0
    places = range(start, filled[-1] + 1)
    if len(places) > len(known.rows):
        return body
    row_at = dict(zip(filled[-len(body) :], body, strict=True))
    return [row_at.get(place, [""] * len(body[0])) for place in places]


def read_block(text: str, known: Known = _NO_NAMES, choices: Choices = _NO_CHOICES) -> Block:
    """Raises ``Ambiguous`` where neither the text nor the table's names settle the reading."""
    lines = cells_of(text, known.columns, choices)
    rows = [line for line in lines if any(line)]
    if not rows:
        raise InputError("There is nothing to paste.")
    rows = _rectangle(rows)
    used = [column for column, cells in enumerate(zip(*rows, strict=True)) if any(cells)]
    left = used[0]
    header, body = _header_and_body(rows, left, known, choices)
    if not any(is_figure(cell) for row in body for cell in row):
        raise InputError("There are no numbers below that header.")

    corner = None if header is None else header[left]
    names = None
    columns = list(range(len(rows[0])))
    if _has_names(corner, [row[left:] for row in body], known, choices):
        names = _row_names(body, left)
        columns = columns[left + 1 :]
    else:
        body = _with_blank_rows(body, lines, known)
    # A blank column is only a margin where a header or the table's width says so.
    if header is not None or len(columns) > len(known.columns):
        kept = body if header is None else [header, *body]
        columns = [column for column in columns if any(row[column] for row in kept)]
    if not columns:
        raise InputError("The pasted text has names, and no numbers beside them.")
    values = _numbers([[row[column] for column in columns] for row in body], names, choices)
    if header is None:
        return Block(values, names, None)
    if not all(header[column] for column in columns):
        raise InputError(f"The header {_quote(header)} leaves a column without a name.")
    return Block(values, names, [header[column] for column in columns])
