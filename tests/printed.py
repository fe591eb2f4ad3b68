"""The Python blocks of a Markdown page, and what the page says that they print."""

import doctest
import io
import re
from contextlib import redirect_stdout
from typing import NamedTuple

_BLOCK = re.compile(
    r"```python\n(?P<code>.*?)^```\n(?:\s*```text\n(?P<shown>.*?)^```)?", re.S | re.M
)


class Block(NamedTuple):
    code: str
    shown: str | None
    """The ``text`` block that comes straight after the code, if there is one."""


def blocks(markdown):
    return [Block(found["code"], found["shown"]) for found in _BLOCK.finditer(markdown + "\n")]


def printed_by(block, scope):
    with redirect_stdout(io.StringIO()) as output:
        exec(block.code, scope)
    return output.getvalue()


def agrees(shown, printed):
    """A page may wrap a long line, and leave text out with ``...``."""
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    return doctest.OutputChecker().check_output(shown, printed, flags)
