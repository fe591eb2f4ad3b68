"""The errors that users meet, each naming its cause."""

import operator
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from numbers import Integral
from typing import Self

_NAMES_SHOWN = 12


class Worded(str):
    """A message for Python, with other words for the workbench, which takes no arguments.

    It stays itself under ``str``, so an error that is kept as text keeps both wordings.
    """

    on_screen: str

    def __new__(cls, text: str, on_screen: str = "") -> Self:
        worded = super().__new__(cls, text)
        worded.on_screen = on_screen or text
        return worded

    def __str__(self) -> str:
        return self


def screen_wording(text: str) -> str:
    return text.on_screen if isinstance(text, Worded) else text


class InputError(ValueError):
    """Something in the question, the data or a file cannot be used.

    It is a ``ValueError``, and its message names the cause.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> try:
    ...     rs.Conditional("gausian")
    ... except rs.InputError as error:
    ...     print(error)
    Unknown sampler 'gausian'. Did you mean 'gaussian'?
    """


class ModelError(InputError):
    """The model cannot be used, or gave an output that cannot be explained.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> try:
    ...     rs.Explainer("not a model", [[1.0], [2.0]])
    ... except rs.ModelError as error:
    ...     print(type(error).__name__)
    ModelError
    """


class EmptyReferenceError(InputError):
    """No row meets a reference's conditions. The message names the condition to relax.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> import pandas as pd
    >>> data = pd.DataFrame({"age": [20, 30, 40, 50], "job": [0, 1, 1, 0]})
    >>> explainer = rs.Explainer(lambda X: X["age"] + 10 * X["job"], data)
    >>> try:
    ...     explainer(data.loc[[0]], rs.Subspace(rs.col("age") > 90))
    ... except rs.EmptyReferenceError as error:
    ...     print(error)  # doctest: +NORMALIZE_WHITESPACE
    The subspace is empty: no row meets its conditions.
    Relax 'age > 90': without it there would be 4 rows.
    """


class ConflictError(InputError, FileExistsError):
    """Saving would overwrite somebody's work."""


class LimitError(InputError):
    """Something is larger than one of the sizes in ``limits``."""


def quoted(names: Iterable[object]) -> str:
    """List names for a message, cut short where there are many."""
    listed = [repr(name) for name in names]
    text = ", ".join(listed[:_NAMES_SHOWN])
    if len(listed) > _NAMES_SHOWN:
        text += f" and {len(listed) - _NAMES_SHOWN:,} more"
    return text


def unknown(what: str, name: object, known: Iterable[object]) -> InputError:
    """Build the error for a name that is not among ``known``, suggesting the nearest."""
    choices = list(known)
    folded = {str(choice).casefold(): choice for choice in choices}
    nearest = get_close_matches(str(name).casefold().strip(), folded, n=1)
    if nearest:
        return InputError(f"Unknown {what} {name!r}. Did you mean {folded[nearest[0]]!r}?")
    offered = quoted(choices) if choices else "nothing"
    return InputError(f"Unknown {what} {name!r}. Choose from: {offered}.")


def refuse_unknown(what: str, names: Iterable[object], known: Collection[object]) -> None:
    for name in names:
        if name not in known:
            raise unknown(what, name, known)


def refuse_repeats(what: str, names: Iterable[object]) -> None:
    """Raise if a name stands twice."""
    seen = set()
    for name in names:
        if name in seen:
            raise InputError(f"The {what} {name!r} is named twice.")
        seen.add(name)


def whole_number(name: str, given: object, least: int = 1) -> int:
    """Check the argument that is called ``name``."""
    if isinstance(given, bool) or not isinstance(given, Integral) or int(given) < least:
        raise InputError(f"{name} is a whole number from {least}, not {given!r:.60}.")
    return int(given)


def no_such_row(row: object, count: int) -> IndexError:
    return IndexError(f"Rows go by position, and there is no {row} among {count:,}.")


def row_position(row: int, count: int) -> int:
    """Counted from the start, where ``row`` may count from the end."""
    if not -count <= operator.index(row) < count:
        raise no_such_row(row, count)
    return int(row) % count
