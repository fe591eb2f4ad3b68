"""A batch of letters as files: their names, the record as a CSV, and writing all or nothing."""

import os
import re
import secrets
import unicodedata
from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

import pandas as pd

from rshap_widget.errors import ConflictError, InputError, quoted

RECORD = "record.csv"
_LONGEST_LABEL_IN_BYTES = 80
_UNSAFE_IN_A_NAME = re.compile(r"[^\w-]")
# Where the list separator is a semicolon, a spreadsheet also starts a cell after each of those.
_START_OF_A_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])")


def _folded(name: str) -> str:
    """The same for any two names that some file system takes for one."""
    return unicodedata.normalize("NFKD", name.upper().casefold())


def _stem(label: object) -> str:
    """The prefix keeps clear of reserved names, such as CON, and of the record's."""
    safe = _UNSAFE_IN_A_NAME.sub("_", unicodedata.normalize("NFC", str(label)))
    return "letter-" + safe.encode()[:_LONGEST_LABEL_IN_BYTES].decode(errors="ignore")


def file_stems(labels: Mapping[int, object]) -> dict[int, str]:
    """By position. Labels that would share a name all get theirs added, so none passes for another.

    >>> file_stems({0: "a/b", 1: "A_B", 2: 64})
    {0: 'letter-a_b~0', 1: 'letter-A_B~1', 2: 'letter-64'}
    """
    stems = {row: _stem(label) for row, label in labels.items()}
    counts = Counter(map(_folded, stems.values()))
    return {
        row: stem if counts[_folded(stem)] == 1 else f"{stem}~{row}" for row, stem in stems.items()
    }


def _inert(cell: object) -> object:
    if pd.api.types.is_number(cell) or pd.isna(cell) is True:
        return cell
    return _START_OF_A_FORMULA.sub(r"\1'", str(cell))


def as_csv(table: pd.DataFrame) -> str:
    """With the mark by which Excel knows UTF-8, and no text that it would run as a formula."""
    inert = table.copy()
    for name in table.select_dtypes(exclude=["number", "bool"]):
        inert[name] = pd.Series([_inert(cell) for cell in table[name]], table.index, dtype=object)
    return "\ufeff" + str(inert.to_csv(index=False, lineterminator="\r\n"))


def _refuse_clashes(folder: Path, files: Mapping[str, bytes]) -> None:
    if not folder.is_dir():
        raise ConflictError(f"{str(folder)!r} is a file, and letters are saved in a folder.")
    wanted = set(map(_folded, files))
    clashes = sorted(name for name in os.listdir(folder) if _folded(name) in wanted)
    if clashes:
        raise ConflictError(
            f"Nothing was saved, since {str(folder)!r} already holds {quoted(clashes)}. "
            "Choose another folder."
        )


def _write_each(folder: Path, files: Mapping[str, bytes], undo: ExitStack) -> None:
    for name, content in files.items():
        path = folder / name
        with path.open("xb") as file:
            undo.callback(path.unlink)
            file.write(content)


def save_all(given: object, files: Mapping[str, bytes]) -> Path:
    """A new folder is filled under another name first, so that even a crash leaves no part."""
    if not isinstance(given, str | os.PathLike) or not os.fspath(given):
        raise InputError(f"folder is the path of a folder, not {given!r:.60}.")
    folder = Path(given).expanduser()
    with ExitStack() as undo:
        if os.path.lexists(folder):
            _refuse_clashes(folder, files)
            _write_each(folder, files, undo)
        else:
            draft = folder.with_name(f".letters-{secrets.token_hex(4)}.draft")
            draft.mkdir(parents=True)
            undo.callback(draft.rmdir)
            _write_each(draft, files, undo)
            draft.rename(folder)
        undo.pop_all()
    return folder
