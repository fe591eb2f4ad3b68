"""A block of utilities as it comes from Excel, Sheets or a PDF."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass

from rshap_widget import limits
from rshap_widget.errors import InputError, quoted
from rshap_widget.session.parsing.numbers import decimal_mark, is_number, read_number


@dataclass(frozen=True)
class Block:
    values: list[list[float]]
    actions: list[str] | None
    outcomes: list[str] | None
    notice: str = ""


def _words(line: str) -> list[str]:
    """A line of a PDF: a name of any number of words, then numbers."""
    words = re.sub(r"(?<!\S)([−–-]) +(?=\d)", r"\1", line).split()
    start = len(words)
    while start and is_number(words[start - 1]):
        start -= 1
    if start == 0:
        return words
    return [" ".join(words[:start]), *words[start:]]


def _delimiter(text: str, lines: list[str]) -> str | None:
    """What sets the cells apart, or ``None`` if only spaces do."""
    if "\t" in text:
        return "\t"
    if ";" in text:
        return ";"
    # Where the lines read as numbers already, their commas belong to those numbers.
    reads_as_numbers = any(len(_words(line)) > 1 or is_number(line) for line in lines)
    if all("," in line for line in lines) and not reads_as_numbers:
        return ","
    return None


def _delimited_rows(text: str, delimiter: str) -> list[list[str]]:
    """The cells, without the rows and columns that are blank throughout."""
    try:
        raw = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
    except csv.Error as error:
        raise InputError(f"The pasted text is not a table: {error}.") from None
    rows = [[" ".join(cell.split()) for cell in row] for row in raw]
    used = {column for row in rows for column, cell in enumerate(row) if cell}
    return [[cell for column, cell in enumerate(row) if column in used] for row in rows if any(row)]


def _first_of_body(rows: list[list[str]], *, spaced: bool) -> int:
    """The first row of numbers, below any title and header."""
    first = next((i for i, row in enumerate(rows) if is_number(row[-1])), None)
    if first is None:
        raise InputError("The pasted text has no row that ends in a number. Names go on the left.")
    if spaced:
        return first
    top, bottom = rows[0], rows[-1]
    # A blank corner, or a row one cell short, marks a header even if its names are numbers.
    cornered = not top[0] or (is_number(top[0]) and len(top) < len(bottom))
    if first == 0 and len(rows) > 1 and cornered and not is_number(bottom[0]):
        return 1
    # A row with numbers in it belongs to the body even if its last cell is broken.
    return next(i for i, row in enumerate(rows) if i == first or any(map(is_number, row[1:])))


def _with_numbered_names(body: list[list[str]]) -> list[list[str]]:
    """A name can end in a number, as in "plan 2". The shortest row has none of those."""
    shortest = min(map(len, body))
    mended = []
    for row in body:
        name_length = len(row) - shortest + 1
        mended.append([" ".join(row[:name_length]), *row[name_length:]])
    return mended


def _numbers(rows: list[list[str]], names: list[str] | None) -> list[list[float]]:
    width = max(1, *map(len, rows))
    mark = decimal_mark(cell for row in rows for cell in row)
    values = []
    for index, row in enumerate(rows):
        where = f"pasted row {index + 1}" if names is None else f"the pasted row {names[index]!r}"
        if len(row) < width or not all(row):
            raise InputError(f"There is a gap in {where}: each row needs {width} numbers.")
        try:
            values.append([read_number(cell, mark) for cell in row])
        except InputError as error:
            raise InputError(f"In {where}: {error}") from None
    return values


def _spaced_header(line: str, width: int, known: tuple[str, ...]) -> tuple[list[str] | None, str]:
    """The names in a header that only spaces divide, and a notice if they stay unsure."""
    if len(known) == width and " ".join(line.split()).endswith(" ".join(known)):
        return list(known), ""
    # Runs of spaces, then spaces before a label such as "y1:", then any spaces.
    for separator in (r"\s{2,}", r"\s+(?=\w+ ?:)", r"\s+"):
        names = re.split(separator, line)
        if len(names) == width:
            return names, ""
    if len(line.split()) < width or len(known) != width:
        raise InputError(
            f"Only spaces separate the pasted cells, and the header {line!r} does not split into "
            f"the {width} columns of numbers. Put a tab or a semicolon between cells."
        )
    notice = f"The header {line!r} splits in several ways, so the outcomes stay {quoted(known)}."
    return None, notice


def _read_body(
    body: list[list[str]], *, spaced: bool, below_blank_corner: bool
) -> tuple[list[list[float]], list[str] | None]:
    """The utilities, and the actions if the first column names them."""
    if not below_blank_corner and all(is_number(row[0]) for row in body):
        return _numbers(body, None), None
    if spaced:
        body = _with_numbered_names(body)
    actions = [row[0] for row in body]
    values = _numbers([row[1:] for row in body], actions)
    if re.fullmatch(r"(grand )?totals?:?|sum", actions[-1], re.IGNORECASE):
        raise InputError(f"The pasted row {actions[-1]!r} is no action. Copy the rows above it.")
    return values, actions


def read_block(text: str, outcomes: tuple[str, ...] = ()) -> Block:
    """``outcomes`` are the table's own, which can settle where a header's names end."""
    text = unicodedata.normalize("NFC", text).removeprefix("\ufeff")
    lines = [line for line in text.splitlines() if line.strip()]
    delimiter = _delimiter(text, lines)
    spaced = delimiter is None
    if delimiter is None:
        rows = [_words(line) for line in lines]
    else:
        rows = _delimited_rows(text, delimiter)
    limits.ACTIONS.check(len(rows) - 1)

    first = _first_of_body(rows, spaced=spaced)
    header = rows[first - 1] if first > 0 else None
    blank_corner = header is not None and not header[0]
    values, actions = _read_body(rows[first:], spaced=spaced, below_blank_corner=blank_corner)
    if header is None:
        return Block(values, actions, None)

    width = len(values[0])
    if spaced:
        names, notice = _spaced_header(lines[first - 1].strip(), width, outcomes)
        return Block(values, actions, names, notice)
    names = header[-width:]
    is_complete = len(names) == width and all(names)
    return Block(values, actions, names if is_complete else None)
