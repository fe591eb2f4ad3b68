"""Errors and notes in the screen's words."""

from rshap_widget.errors import InputError


def on_screen(told: Exception | str) -> str:
    if isinstance(told, InputError | OSError | str):
        return str(told)
    return f"{type(told).__name__}: {told}"
