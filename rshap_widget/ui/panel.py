"""A widget that answers the requests of its front end. It holds no state of its own."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
from pydantic import ValidationError

from rshap_widget.question.frozen import first_cause
from rshap_widget.session import commands as do
from rshap_widget.session.case_file import TakenError
from rshap_widget.session.messages import on_screen
from rshap_widget.session.parsing.ambiguity import Ambiguous
from rshap_widget.ui.views.reply import Reply, Taken
from rshap_widget.work import CallerSettings, stoppable

_STATIC = Path(__file__).parent / "static"
# These may take seconds, and edits must not wait behind them.
_SLOW = (
    do.Suggest
    | do.Fetch
    | do.Save
    | do.OpenFile
    | do.AddComment
    | do.FindRows
    | do.TryValues
    | do.ShowLetter
    | do.ZipLetters
)

WIDGET_NAMES = ("close", "layout", "observe", "unobserve")
"""What users should touch of all that a widget inherits."""

Handler = Callable[[do.Request], dict[str, Any]]


class Panel(anywidget.AnyWidget):  # type: ignore[misc]
    # None once closed, and in an editor whose arguments were refused.
    _handler: Handler | None = None

    def __init__(self, module: str, handler: Handler) -> None:
        self._esm = (_STATIC / f"{module}.js").read_text(encoding="utf-8")
        self._css = (_STATIC / "style.css").read_text(encoding="utf-8")
        super().__init__()
        self._handler = handler
        self._closing = threading.Event()
        # Requests come later, and on other threads.
        self._settings = CallerSettings.of_this_thread()
        self.on_msg(self._received)

    def _received(self, _widget: Any, content: Any, _buffers: Any) -> None:
        try:
            request = do.Request.model_validate(content)
        except ValidationError as error:
            self.send(Reply(id=str(content.get("id")), error=first_cause(error)).model_dump())
            return
        if isinstance(request.command, _SLOW):
            threading.Thread(
                target=self._answer, args=[request], name="rshap-widget", daemon=True
            ).start()
        else:
            self._answer(request)

    def _answer(self, request: do.Request) -> None:
        if self._handler is None:
            return
        try:
            with stoppable(self._closing), self._settings.applied():
                reply = Reply(id=request.id, **self._handler(request))
        except Ambiguous as error:
            reply = Reply(id=request.id, error=error.question, readings=error.readings)
        except TakenError as error:
            taken = Taken(path=str(error.path), free=str(error.free), can_open=error.can_open)
            reply = Reply(id=request.id, error=str(error), taken=taken)
        except Exception as error:  # noqa: BLE001
            # An exception in a widget's handler would never reach the page.
            reply = Reply(id=request.id, error=on_screen(error))
        self.send(reply.model_dump(mode="json"))

    def close(self) -> None:
        """Stop any request that is running, and take the widget off the screen.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> editor = rs.GraphEditor(["age", "income"])
        >>> editor.close()
        """
        if self._handler is not None:
            self._handler = None
            self._closing.set()
            self.layout.close()
        super().close()
