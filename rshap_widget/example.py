"""The examples that ship with the package, and the user's own copy of the credit notebook."""

import json
from itertools import count
from pathlib import Path
from typing import NamedTuple

from rshap_widget.errors import InputError

# A wheel holds them inside the package, and a checkout beside it.
_FOLDERS = (Path(__file__).parent / "examples", Path(__file__).parents[1] / "examples")


class Copy(NamedTuple):
    path: Path
    is_new: bool


def example_file(name: str) -> Path:
    return next(folder / name for folder in _FOLDERS if (folder / name).exists())


def example_notebook() -> bytes:
    return example_file("4-recourse-credit.ipynb").read_bytes()


def _is_notebook(path: Path) -> bool:
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return False
    return isinstance(content, dict) and "cells" in content


def _write_if_free(path: Path) -> bool:
    content = example_notebook()
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return False
    except OSError as error:
        raise InputError(
            f"The example cannot be saved in {path.parent} ({error.strerror}). "
            "Run this again in a folder that you can write to."
        ) from None
    return True


def users_copy(folder: Path) -> Copy:
    """The notebook that is already there, edited or not, or else a new one.

    Nothing is overwritten: if something else has its name, the next name is tried.
    """
    path = folder / "rshap-example.ipynb"
    numbers = count(2)
    while not _is_notebook(path):
        if _write_if_free(path):
            return Copy(path, is_new=True)
        path = folder / f"rshap-example-{next(numbers)}.ipynb"
    return Copy(path, is_new=False)
