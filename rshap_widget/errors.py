"""The errors that users meet, each naming its cause."""

from collections.abc import Iterable
from difflib import get_close_matches

_NAMES_SHOWN = 12


class InputError(ValueError):
    """Something in the question, the data or a file cannot be used."""


class ModelError(InputError):
    """The model cannot be used, or gave an output that cannot be explained."""


class EmptyReferenceError(InputError):
    """No row meets a reference's conditions."""


def quoted(names: Iterable[object]) -> str:
    """List names for a message, cut short where there are many."""
    listed = [repr(name) for name in names]
    rest = len(listed) - _NAMES_SHOWN
    return ", ".join(listed[:_NAMES_SHOWN]) + (f" and {rest:,} more" if rest > 0 else "")


def unknown(what: str, name: object, known: Iterable[object]) -> InputError:
    """Build the error for a name that is not among ``known``, suggesting the nearest."""
    choices = list(known)
    folded = {str(choice).casefold(): choice for choice in choices}
    nearest = get_close_matches(str(name).casefold().strip(), folded, n=1)
    if nearest:
        return InputError(f"Unknown {what} {name!r}. Did you mean {folded[nearest[0]]!r}?")
    return InputError(f"Unknown {what} {name!r}. Choose from: {quoted(choices) or 'nothing'}.")


def refuse_repeats(what: str, names: Iterable[object]) -> None:
    """Raise if a name stands twice."""
    seen = set()
    for name in names:
        if name in seen:
            raise InputError(f"The {what} {name!r} is named twice.")
        seen.add(name)
