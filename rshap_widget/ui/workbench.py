"""The workbench, as Python sees it."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Self

import ipywidgets
import traitlets

from rshap_widget.errors import InputError
from rshap_widget.explainer import Explainer
from rshap_widget.question.decision import Decision, Preference
from rshap_widget.question.value_functions import ValueFunction
from rshap_widget.session import commands as do
from rshap_widget.session.answers import Answer, message
from rshap_widget.session.script import script
from rshap_widget.session.session import Session
from rshap_widget.ui.screen import Screen


class _Awaited(traitlets.Any):
    """Reading waits for the current result, and raises the error that took its place."""

    def get(self, obj: Any, cls: Any = None) -> Any:
        obj.wait()
        if error := obj._errors.get(self.name):
            raise error
        return super().get(obj, cls)


class Workbench(ipywidgets.VBox):  # type: ignore[misc]
    """Build references, a causal order and a decision by hand, and see the answer follow.

    ``explanation`` (of the selected candidate), ``ranking``, ``review`` and ``selected`` follow
    the screen and can be observed. Reading one waits for the current result. Observers run on a
    worker thread.
    """

    explanation = _Awaited(read_only=True)
    ranking = _Awaited(read_only=True)
    review = _Awaited(read_only=True)
    selected = _Awaited(read_only=True)

    def __init__(
        self,
        explainer: Explainer,
        rows: Any = None,
        candidates: Mapping[str, Any] | None = None,
        decision: Decision | Preference | None = None,
        value_function: ValueFunction | None = None,
    ) -> None:
        self._attach(Session.start(explainer, rows, candidates, decision, value_function))

    def __getattribute__(self, name: str) -> Any:
        # On a widget itself, ipywidgets calls open() to connect it to the browser.
        return super().open if name == "open" else super().__getattribute__(name)

    @classmethod
    def open(
        cls,
        path: str | PathLike[str],
        explainer: Explainer,
        *,
        references: Mapping[str, Any] | None = None,
    ) -> Self:
        """Go on with a saved review. Its signatures hold while computing again gives the same.

        ``references`` supplies any masks or tables, of which a file has only fingerprints.
        """
        workbench = cls.__new__(cls)
        workbench._attach(Session.resume(Path(path), explainer, references))
        return workbench

    def _attach(self, session: Session) -> None:
        self._errors: dict[str, Exception] = {}
        screen = Screen(session)
        self._parts: tuple[Session, Screen] | None = session, screen
        super().__init__(screen.children)
        self.add_class("rs-workbench")
        session.on_change, session.on_answer, session.on_review = (
            screen.question_changed,
            self._answered,
            self._reviewed,
        )
        session.refresh()

    def _open_parts(self) -> tuple[Session, Screen]:
        if self._parts is None:
            raise InputError("This workbench is closed.")
        return self._parts

    def _follow(self, screen: Screen, **results: Any) -> None:
        """All values change before any observer hears of one."""
        changes = []
        for name, result in results.items():
            failed = isinstance(result, Exception)
            self._errors = {k: v for k, v in self._errors.items() if k != name} | (
                {name: result} if failed else {}
            )
            old, new = self._trait_values.get(name), None if failed else result
            self._trait_values[name] = new
            changes += [
                traitlets.Bunch(name=name, old=old, new=new, owner=self, type="change")
            ] * bool(old != new)
        for change in changes:
            try:
                self.notify_change(change)
            except Exception as error:  # noqa: BLE001
                screen.complain(f"An observer of .{change.name} failed. {message(error)}")

    def _answered(self, answer: Answer) -> None:
        if parts := self._parts:
            parts[1].show_answer(answer)
            if answer.final:
                review = self._current_review(*parts, answer)
                self._follow(
                    parts[1],
                    selected=answer.selected,
                    explanation=answer.explanation,
                    ranking=answer.ranking,
                    review=review,
                )

    @staticmethod
    def _current_review(session: Session, screen: Screen, answer: Answer) -> Any:
        try:
            review: Any = session.tracker.review(answer)
        except Exception as error:  # noqa: BLE001
            review = error
        screen.show_file(message(review) if isinstance(review, Exception) else "")
        return review

    def _reviewed(self) -> None:
        session, screen = self._open_parts()
        if session.busy:
            screen.show_file()
        else:
            self._follow(screen, review=self._current_review(session, screen, session.answer))

    def wait(self) -> None:
        """Return once the screen shows the answer to the latest edit."""
        if parts := self._parts:
            parts[0].settled()
            parts[1].wait()

    def perform(self, command: Mapping[str, Any]) -> dict[str, Any]:
        """Send a command as the browser would. docs/workbench.md says where they are listed."""
        return self._open_parts()[1].respond(do.Request(id="python", command=command))

    def select(self, candidate: str) -> None:
        self.perform({"do": "look", "candidate": candidate})

    def undo(self) -> None:
        self.perform({"do": "undo"})

    def redo(self) -> None:
        self.perform({"do": "redo"})

    def to_code(self) -> str:
        """A script that gives what the screen shows, from a variable ``explainer``."""
        session = self._open_parts()[0]
        return script(session.state, session.explained(session.state), session.view_state.candidate)

    def close(self) -> None:
        """Stop all work, and let go of the explainer and the results."""
        if parts := getattr(self, "_parts", None):
            self._parts = None
            for part in parts:
                part.close()
            names = ["explanation", "ranking", "review", "selected"]
            self._errors = dict.fromkeys(names, InputError("This workbench is closed."))
            self._trait_values.update(dict.fromkeys(names))
            self.children = ()
            self.layout.close()
        super().close()

    def __repr__(self) -> str:
        return "Workbench (display it in JupyterLab to see it)"
