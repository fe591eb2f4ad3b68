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
    return [" ".join(words[:start])] * (start > 0) + words[start:]


def _cells(text: str) -> tuple[list[list[str]], bool]:
    """The rows that hold anything, and whether only spaces set the cells apart."""
    lines = [line for line in text.splitlines() if line.strip()]
    commas = all("," in line for line in lines) and not any(
        _words(line)[1:] or is_number(line) for line in lines
    )
    delimiter = "\t" if "\t" in text else ";" if ";" in text else "," if commas else None
    if delimiter is None:
        return [_words(line) for line in lines], True
    try:
        rows = [
            [" ".join(cell.split()) for cell in row]
            for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        ]
    except csv.Error as error:
        raise InputError(f"The pasted text is not a table: {error}.") from None
    rows = [row for row in rows if any(row)]
    used = [
        j
        for j in range(max(map(len, rows), default=0))
        if any(row[j : j + 1] not in ([], [""]) for row in rows)
    ]
    return [[row[j] for j in used if j < len(row)] for row in rows], False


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
    if first == 0 and rows[1:] and cornered and not is_number(bottom[0]):
        return 1
    # A row with numbers in it belongs to the body even if its last cell is broken.
    return next(i for i, row in enumerate(rows) if i == first or any(map(is_number, row[1:])))


def _numbers(body: list[list[str]], *, named: bool) -> list[list[float]]:
    lines = [row[named:] for row in body]
    width, values = max(1, *map(len, lines)), []
    mark = decimal_mark(cell for line in lines for cell in line)
    for place, line in enumerate(lines):
        where = f"the pasted row {body[place][0]!r}" if named else f"pasted row {place + 1}"
        if len(line) < width or not all(line):
            raise InputError(f"There is a gap in {where}: each row needs {width} numbers.")
        try:
            values.append([read_number(cell, mark) for cell in line])
        except InputError as error:
            raise InputError(f"In {where}: {error}") from None
    return values


def _spaced_header(line: str, width: int, known: tuple[str, ...]) -> tuple[list[str] | None, str]:
    """The names in a header that only spaces divide, and a notice if they stay unsure."""
    if len(known) == width and " ".join(line.split()).endswith(" ".join(known)):
        return list(known), ""
    for gap in (r"\s{2,}", r"\s+(?=\w+ ?:)", r"\s+"):
        if len(names := re.split(gap, line)) == width:
            return names, ""
    if len(line.split()) < width or len(known) != width:
        raise InputError(
            f"Only spaces separate the pasted cells, and the header {line!r} does not split into "
            f"the {width} columns of numbers. Put a tab or a semicolon between cells."
        )
    return (
        None,
        f"The header {line!r} splits in several ways, so the outcomes stay {quoted(known)}.",
    )


def read_block(text: str, outcomes: tuple[str, ...] = ()) -> Block:
    """``outcomes`` are the table's own, which can settle where a header's names end."""
    text = unicodedata.normalize("NFC", text).removeprefix("\ufeff")
    rows, spaced = _cells(text)
    limits.ACTIONS.check(len(rows) - 1)
    first = _first_of_body(rows, spaced=spaced)
    body = rows[first:]
    named = not all(is_number(row[0]) for row in body) or (first > 0 and not rows[first - 1][0])
    if spaced and named and len({len(row) for row in body}) > 1:
        # A name can end in a number, as in "plan 2". The shortest row has none of those.
        cuts = [len(row) - min(map(len, body)) + 1 for row in body]
        body = [[" ".join(row[:cut]), *row[cut:]] for row, cut in zip(body, cuts, strict=True)]
    values = _numbers(body, named=named)
    if named and re.fullmatch(r"(grand )?totals?:?|sum", body[-1][0], re.IGNORECASE):
        raise InputError(f"The pasted row {body[-1][0]!r} is no action. Copy the rows above it.")
    header, notice, width = None, "", len(values[0])
    if first and spaced:
        line = [line.strip() for line in text.splitlines() if line.strip()][first - 1]
        header, notice = _spaced_header(line, width, outcomes)
    elif first and len(names := rows[first - 1][-width:]) == width and all(names):
        header = names
    return Block(values, [row[0] for row in body] if named else None, header, notice)
