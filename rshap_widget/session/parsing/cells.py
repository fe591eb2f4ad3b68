"""Cut pasted text into cells: at tabs, semicolons or commas, or at the spaces of a PDF."""

import csv
import io
import re
import unicodedata
from typing import TypeAlias

from rshap_widget.errors import InputError
from rshap_widget.session.parsing.ambiguity import Choices
from rshap_widget.session.parsing.notation import CURRENCY, numeral_in_cell

Cells: TypeAlias = list[list[str]]

_MOST_CHARACTERS = 1_000_000
# Holds the parts of one number together while a line is split at its spaces.
_GLUE = "\u00a0"
_SPACED_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}( \d{3})+(?!\d)")


def is_figure(cell: str) -> bool:
    return numeral_in_cell(cell) is not None


def _delimited(text: str, delimiter: str) -> Cells:
    try:
        lines = io.StringIO(text, newline="")
        raw = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        raise InputError("The pasted text is not a table: a cell is far too long.") from None
    return [[" ".join(cell.split()) for cell in row] for row in raw]


def _words(line: str) -> list[str]:
    """A line of a PDF: a name of any number of words, then numbers."""
    if re.search(rf"({CURRENCY})\)?$", line):
        line = re.sub(rf"(?<=[\d−–-]) +(?={CURRENCY})", _GLUE, line)
    else:
        line = re.sub(rf"(?<!\w)({CURRENCY}) +(?=[\d(−–-])", rf"\1{_GLUE}", line)
    line = re.sub(r"(?<![^ ])([−–-]) +(?=\d)", r"\1", line)
    words = re.split(" +", re.sub(r" +%", "%", line))
    start = len(words)
    while start and is_figure(words[start - 1]):
        start -= 1
    if start == 0:
        return words
    return [" ".join(words[:start]), *words[start:]]


def _with_thousands_joined(lines: list[str], choices: Choices) -> list[str]:
    """An ordinary space can set off thousands as well as cells."""
    for line in lines:
        spaced = _SPACED_THOUSANDS.search(line)
        if spaced is None:
            continue
        options = {f"{spaced[0]} is one number": True, "Each space starts a new cell": False}
        if choices.ask(f"Is {spaced[0]!r} one number?", options):
            return [_SPACED_THOUSANDS.sub(_glued, each) for each in lines]
        break
    return lines


def _glued(number: re.Match[str]) -> str:
    return number[0].replace(" ", _GLUE)


def _with_numbered_names(body: Cells) -> Cells:
    """A name can end in a number, as in "plan 2". The shortest row has none of those."""
    shortest = min((len(row) for row in body if len(row) > 1), default=1)
    mended = []
    for row in body:
        name_length = max(1, len(row) - shortest + 1)
        mended.append([" ".join(row[:name_length]), *row[name_length:]])
    return mended


def _spaced_header(line: str, width: int, known: tuple[str, ...], choices: Choices) -> list[str]:
    """The names in a header that only spaces divide, or none if it is to be left out."""
    if len(known) == width and " ".join(line.split()).endswith(" ".join(known)):
        return list(known)
    # Runs of spaces, then spaces before a label such as "y1:", then any spaces.
    for separator in (r"\s{2,}", r"\s+(?=\w+ ?:)", r"\s+"):
        names = re.split(separator, line)
        if len(names) == width:
            return names
    if width == 1:
        return [line]
    question = f"The header {line!r} does not split into {width} names in just one way."
    return choices.ask(question, {"Leave the header out, and take the columns in order": []})


def _spaced(lines: list[str], outcomes: tuple[str, ...], choices: Choices) -> Cells:
    rows = [_words(line) for line in _with_thousands_joined(lines, choices)]
    first = next((index for index, row in enumerate(rows) if is_figure(row[-1])), None)
    if first is None:
        return rows
    body = rows[first:]
    has_names = not all(is_figure(row[0]) for row in body)
    if has_names:
        body = _with_numbered_names(body)
    if first == 0:
        return body
    corner = [""] if has_names else []
    width = max(map(len, body)) - len(corner)
    header = _spaced_header(lines[first - 1], width, outcomes, choices)
    return [[*corner, *header], *body]


def _is_one_number(line: str) -> bool:
    """With no space in it that might end a cell."""
    line = re.sub(r'^"([^"]*)"$', r"\1", line)
    is_money = re.search(CURRENCY, line) is not None
    return is_figure(line) and (is_money or not _SPACED_THOUSANDS.search(line))


def _is_one_column(lines: list[str]) -> bool:
    first, *rest = lines
    is_header = bool(rest) and not is_figure(_words(first)[-1]) and "," not in first
    return (is_header or _is_one_number(first)) and all(map(_is_one_number, rest))


def _has_commas_between_cells(lines: list[str]) -> bool:
    last = lines[-1]
    if "," not in last:
        return False
    if not any(is_figure(_words(line)[-1]) for line in lines):
        return True
    # No number has a comma that is not between digits.
    has_loose_comma = re.search(r"(?<!\d),|,(?!\d)", last) is not None
    _, *cells = _delimited(last, ",")[0]
    return has_loose_comma and all(is_figure(cell) or not cell for cell in cells)


def _rows(text: str, outcomes: tuple[str, ...], choices: Choices) -> Cells:
    if "\t" in text or ";" in text:
        # One that only stands inside a name sets no number apart.
        for delimiter in "\t;,":
            rows = _delimited(text, delimiter)
            if delimiter in text and any(is_figure(cell) for row in rows for cell in row):
                break
        return rows
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if not lines or _is_one_column(lines):
        return _delimited(text, "\t")
    if _has_commas_between_cells(lines):
        return _delimited(text, ",")
    return _spaced(lines, outcomes, choices)


def cells_of(text: str, outcomes: tuple[str, ...], choices: Choices) -> Cells:
    """Rows of any length. ``outcomes`` can settle where the names of a header end."""
    if len(text) > _MOST_CHARACTERS:
        raise InputError("That is too much to paste. Copy only the cells of the table.")
    text = unicodedata.normalize("NFC", text).removeprefix("\ufeff")
    return _rows(text, outcomes, choices)
