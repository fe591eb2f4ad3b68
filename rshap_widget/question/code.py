"""Lay out Python source, for the repr of a question and for an exported script."""

from collections.abc import Iterable
from textwrap import indent

_WIDTH = 72


def bracketed(opening: str, parts: Iterable[str], closing: str) -> str:
    """Parts between brackets: on one line if they fit, and otherwise each on its own."""
    listed = list(parts)
    one_line = f"{opening}{', '.join(listed)}{closing}"
    if len(one_line) <= _WIDTH and "\n" not in one_line:
        return one_line
    body = "".join(f"{part},\n" for part in listed)
    return f"{opening}\n{indent(body, '    ')}{closing}"


def call(function: str, arguments: Iterable[str]) -> str:
    """A call, whose ``arguments`` are source already."""
    return bracketed(f"{function}(", arguments, ")")
