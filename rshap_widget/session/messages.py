"""Errors and notes in the screen's words."""

from pydantic import ValidationError

from rshap_widget.errors import InputError, screen_wording
from rshap_widget.question.frozen import first_cause


def on_screen(told: Exception | str) -> str:
    """``told`` is an error, a note, or the text that was kept of an error."""
    if isinstance(told, ValidationError):
        return screen_wording(first_cause(told))
    if isinstance(told, OSError) and told.strerror and told.filename:
        return f"{told.strerror}: {told.filename}."
    if isinstance(told, InputError | OSError | str):
        return screen_wording(str(told))
    return f"{type(told).__name__}: {told}"
