"""A block of utilities as it comes from Excel, Sheets or a PDF."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass

from rshap_widget import limits
from rshap_widget.errors import InputError, quoted
from rshap_widget.session.typed_numbers import decimal_mark, is_number, read_number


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


def _spaced_header(line: str, width: int, known: tuple[str, ...]) -> list[str] | None:
    if len(known) == width and " ".join(line.split()).endswith(" ".join(known)):
        return list(known)
    splits = (re.split(gap, line.strip()) for gap in (r"\s{2,}", r"\s+(?=\w+ ?:)", r"\s+"))
    return next((names for names in splits if len(names) == width), None)


def read_block(text: str, outcomes: tuple[str, ...] = ()) -> Block:
    """``outcomes`` are the table's own, which can settle where a header's names end."""
    text = unicodedata.normalize("NFC", text).removeprefix("\ufeff")
    rows, spaced = _cells(text)
    limits.ACTIONS.check(len(rows) - 1)
    first = next((i for i, row in enumerate(rows) if is_number(row[-1])), None)
    if first is None:
        raise InputError("The pasted text has no row that ends in a number.")
    # A blank corner, or a row one cell short, marks a header even if its names are numbers.
    if (
        not spaced
        and rows[first + 1 :]
        and not is_number(rows[-1][0])
        and (not rows[first][0] or len(rows[first]) < len(rows[-1]))
        and first == 0
        and (not rows[0][0] or is_number(rows[0][0]))
    ):
        first += 1
    if not spaced and first > 1 and any(map(is_number, rows[first - 1][1:])):
        first = next(i for i, row in enumerate(rows) if any(map(is_number, row[1:])))
    body = rows[first:]
    named = not all(is_number(row[0]) for row in body) or (first > 0 and not rows[first - 1][0])
    if spaced and named and len({len(row) for row in body}) > 1:
        # A name can end in a number, as in "plan 2". The shortest row has none of those.
        width = min(len(row) for row in body) - 1
        body = [[" ".join(row[: len(row) - width]), *row[len(row) - width :]] for row in body]
    numbers = [row[named:] for row in body]
    width, mark = max(map(len, numbers)), decimal_mark(cell for row in numbers for cell in row)
    values: list[list[float]] = []
    for place, row in enumerate(numbers):
        where = f"the pasted row {body[place][0]!r}" if named else f"pasted row {place + 1}"
        if len(row) < max(1, width) or not all(row):
            raise InputError(f"There is a gap in {where}: each row needs {max(1, width)} numbers.")
        try:
            values.append([read_number(cell, mark) for cell in row])
        except InputError as error:
            raise InputError(f"In {where}: {error}") from None
    header, notice = None, ""
    if first and spaced:
        line = [line for line in text.splitlines() if line.strip()][first - 1]
        if (header := _spaced_header(line, width, outcomes)) is None:
            if len(line.split()) < width or len(outcomes) != width:
                raise InputError(
                    f"Only spaces separate the pasted cells, and the header {line.strip()!r} does "
                    "not "
                    f"split into the {width} columns of numbers. Put a tab or a semicolon between "
                    "cells."
                )
            notice = (
                f"The header {line.strip()!r} could be split in several ways, so the outcomes "
                f"stay {quoted(outcomes)}."
            )
    elif first:
        if (
            any(map(is_number, rows[first - 1][1:]))
            and not all(map(is_number, rows[first - 1][-width:]))
            and rows[first - 1][0]
        ):
            raise InputError(
                f"The pasted row {rows[first - 1][0]!r} has both numbers and other cells: "
                f"{quoted(rows[first - 1][1:])}."
            )
        header = rows[first - 1][-width:]
        if len(header) < width or not all(header):
            header = None
    return Block(values, [row[0] for row in body] if named else None, header, notice)
