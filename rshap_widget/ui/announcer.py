"""Pass a session's changes on to its screen, and to those who observe it from Python."""

import threading
from collections.abc import Callable

from rshap_widget.review.review import Review
from rshap_widget.session.answers import attempt
from rshap_widget.session.messages import on_screen
from rshap_widget.session.session import Session
from rshap_widget.session.worker import LatestOnlyWorker, Repeating
from rshap_widget.ui.screen import Screen
from rshap_widget.ui.seen import Seen

RESULTS = ("selected", "explanation", "ranking", "review")
"""The workbench's attributes that can be observed."""

_SECONDS_BETWEEN_LOOKS_AT_FILES = 2


def _as_observed(result: object) -> object:
    return None if isinstance(result, Exception) else result


class Announcer:
    def __init__(
        self, session: Session, screen: Screen, notify: Callable[[str, object, object], None]
    ) -> None:
        """``notify`` gets the name of a result, its old value and its new one."""
        self._session = session
        self._screen = screen
        self._notify = notify
        self._results: dict[str, object] = dict.fromkeys(RESULTS)
        self._announcing = LatestOnlyWorker(self._announce, paced=False)
        self._one_announcement = threading.Lock()
        self._watching: Repeating | None = None
        session.on_change = self._changed
        session.on_review = self._reviewed
        session.followers.values.on_result = self._answered
        session.followers.plans.on_result = screen.show_plans
        session.followers.groups.on_result = screen.show_groups
        self._watch_files()

    def settled(self, name: str) -> object:
        """One of the results, or the error that took its place, once it is current."""
        session = self._session
        session.settled()
        if name == "review":
            self._read_files_again()
        elif not (session.has_plans and session.has_groups):
            # Observers hear once the review is made, which waits for the plans. These need not.
            return getattr(self._screen.active.seen(), name)
        self.wait()
        return self._results[name]

    def _changed(self) -> None:
        self._screen.question_changed()
        self._announcing.request()

    def _answered(self) -> None:
        self._screen.show_answer()
        self._announcing.request()

    def _reviewed(self) -> None:
        self._screen.review_changed()
        self._announcing.request()
        self._watch_files()

    def _announce(self) -> None:
        """Bring the results up to date, once the answer is final."""
        with self._one_announcement:
            seen = self._screen.active.seen()
            if seen.busy:
                return
            self._publish(
                selected=seen.selected,
                explanation=seen.explanation,
                ranking=seen.ranking,
                review=self._review(seen),
            )

    def _review(self, seen: Seen) -> Review | Exception:
        file = attempt(self._session.review_of, seen.answer)
        if isinstance(file, Exception):
            self._screen.show_file(on_screen(file))
            return file
        with self._session.tracker.lock:
            file.select(seen.selected)
        self._screen.show_file()
        return file.review

    def _publish(self, **results: object) -> None:
        """All values change before any observer hears of one."""
        before = self._results
        self._results = results
        for name, result in results.items():
            old = _as_observed(before[name])
            new = _as_observed(result)
            if old == new:
                continue
            try:
                self._notify(name, old, new)
            except Exception as error:  # noqa: BLE001
                self._screen.active.complain(f"An observer of .{name} failed. {on_screen(error)}")

    def _watch_files(self) -> None:
        """From the first file on, so that others' remarks show up without being asked for."""
        has_file = any(file.path for file in list(self._session.tracker.files.values()))
        if has_file and self._watching is None:
            self._watching = Repeating(self._read_files_again, _SECONDS_BETWEEN_LOOKS_AT_FILES)

    def _read_files_again(self) -> None:
        if self._session.tracker.read_files_again():
            self._session.on_review()

    def wait(self) -> None:
        self._announcing.wait()

    def close(self) -> None:
        self._announcing.close()
        if self._watching is not None:
            self._watching.close()
