"""The last answer as a picture and its sentences: what a saved notebook shows with no kernel."""

import base64
import os
import secrets
from collections.abc import Callable
from html import escape
from typing import Any

from IPython import get_ipython
from IPython.display import display, update_display

from rshap_widget.plots.chart import Chart
from rshap_widget.session.messages import on_screen
from rshap_widget.ui.tabs import Shown
from rshap_widget.ui.views.status import StatusView

Bundle = dict[str, str]
"""An output's content, by media type."""

_FOOTNOTE = "This is a picture of the workbench's last answer. Run the cell to work on it."


def _bundle(body: str, lines: list[str]) -> Bundle:
    html = f'<div class="rs-still tex2jax_ignore mathjax_ignore">{body}</div>'
    return {"text/html": html, "text/plain": "\n".join(lines)}


def still(title: str, shown: Shown, status: StatusView) -> Bundle:
    from rshap_widget.plots.images import image  # Matplotlib takes a while to load.

    sentence = " ".join(status.sentences)
    pictures = {}
    if isinstance(shown, Chart):
        png = base64.b64encode(image(shown, "png")).decode()
        pictures["image/png"] = png
        middle = f'<img alt="Chart: {escape(title)}" src="data:image/png;base64,{png}">'
    else:
        middle = f"<p>{escape(on_screen(shown))}</p>"
    told = [note for note in (status.difference, *status.notes) if note]
    notes = "".join(f"<li>{escape(note)}</li>" for note in told)
    body = (
        f"<p><strong>{escape(title)}</strong></p>{middle}<p>{escape(sentence)}</p>"
        f"{f'<ul>{notes}</ul>' if notes else ''}<p><small>{_FOOTNOTE}</small></p>"
    )
    return _bundle(body, [title, sentence, *told]) | pictures


class StillOutput:
    """An output of its own under the widget, which viewers without widgets show all the same."""

    def __init__(self, current: Callable[[], Bundle | None]) -> None:
        """``current`` waits for the answer."""
        self.id = secrets.token_hex(8)
        self.is_displayed = False
        self._current = current
        self._metadata = {"rshap-widget": self.id}
        self._written: Bundle | None = None
        self._unattended_shell: Any = None

    def display(self) -> None:
        shell = get_ipython()
        # Voilà saves no notebook.
        if not hasattr(shell, "kernel") or "VOILA_REQUEST_URL" in os.environ:
            return
        waiting = "The workbench had no answer yet. Run the cell to work on it."
        self._written = _bundle(f"<p>{waiting}</p>", [waiting])
        display(self._written, raw=True, metadata=self._metadata, display_id=self.id)
        self.is_displayed = True
        # A runner such as nbclient takes no input, and hears nothing once a cell has ended.
        is_unattended = not shell.get_parent()["content"].get("allow_stdin")
        if is_unattended and self._unattended_shell is None:
            self._unattended_shell = shell
            shell.events.register("post_run_cell", self._after_cell)

    @property
    def follows_cells(self) -> bool:
        return self._unattended_shell is not None

    def _after_cell(self, _result: object) -> None:
        self.update(self._current())

    def update(self, bundle: Bundle | None) -> None:
        if self.is_displayed and bundle is not None and bundle != self._written:
            self._written = bundle
            update_display(bundle, raw=True, metadata=self._metadata, display_id=self.id)

    def close(self) -> None:
        if self._unattended_shell is not None:
            self._after_cell(None)
            self._unattended_shell.events.unregister("post_run_cell", self._after_cell)
            self._unattended_shell = None
        self.is_displayed = False
