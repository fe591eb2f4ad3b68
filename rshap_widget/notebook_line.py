"""Say what is going on in a notebook, where anything written to stderr would stay, in red."""

import sys
from typing import Any


def _notebook_shell() -> Any:
    # A script should not pay for importing IPython.
    ipython = sys.modules.get("IPython")
    shell = None if ipython is None else ipython.get_ipython()
    return shell if hasattr(shell, "kernel") else None


def in_notebook() -> bool:
    return _notebook_shell() is not None


class NotebookLine:
    """A line under the running cell. Each text replaces the last, and a blank one erases it.

    It has ``write`` and ``flush``, so that a progress bar can take it for a file.
    """

    encoding = "utf-8"

    def __init__(self) -> None:
        self._output: Any = None
        self._cell: int | None = None

    def write(self, text: str) -> None:
        from IPython.display import display

        content = {"text/plain": text.strip()}
        cell = _notebook_shell().execution_count
        if text.strip() and cell != self._cell:
            self._cell = cell
            self._output = display(content, raw=True, display_id=True)
        elif self._output is not None:
            self._output.update(content, raw=True)

    def flush(self) -> None:
        """Each text is sent as it is written."""
