"""Give each browser a seat of its own, and keep them all in step with the session."""

import threading
from contextlib import nullcontext
from functools import partial
from typing import Any

import traitlets

from rshap_widget.cache import Cache
from rshap_widget.session import commands as do
from rshap_widget.session.kept import keep
from rshap_widget.session.session import Session
from rshap_widget.session.worker import LatestOnlyWorker, pause
from rshap_widget.ui import requests
from rshap_widget.ui.panel import Panel
from rshap_widget.ui.seat import Seat
from rshap_widget.ui.still import Bundle, StillOutput, still
from rshap_widget.ui.tabs import TABS
from rshap_widget.ui.views.file import file_view
from rshap_widget.ui.views.kept import KeptView, StillView
from rshap_widget.ui.views.question import title
from rshap_widget.ui.views.rows import RowFinder
from rshap_widget.ui.views.status import status_view
from rshap_widget.work import checkpoint

# Matplotlib holds the GIL, so the picture waits until the hand has come to rest, for longer
# than it does between two edits.
_SECONDS_BEFORE_A_STILL = 1.5
_FIRST = ""
_WORK_OF_COMMAND = {
    "compare_samplers": "Samplers",
    "file": "File",
    "letter": "Letter",
    "report": "Report",
    "save": "Saving",
    "suggest": "Search",
    "verify": "Verifying",
    "zip_letters": "Letters",
}


class Shell(Panel):
    seats = traitlets.Dict().tag(sync=True)
    """The model of each browser's seat. One that has not joined yet shows the first."""
    key = traitlets.Unicode().tag(sync=True)
    """Tells this workbench's picture and edits from others' in the notebook."""


class Screen:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._finder = RowFinder(session.dataset)
        self._lock = threading.RLock()
        self._showing_file = threading.Lock()
        self._file_problem = ""
        self.seats = [Seat(session, session.active)]
        self._seat_of: dict[str, Seat] = {}
        self._stills: Cache[Bundle] = Cache(1)
        self.output = StillOutput(self._settled_still)
        self.shell = Shell("workbench", self._respond_to_browser)
        self.shell.key = self.output.id
        self._list_seats()
        self._keeping = LatestOnlyWorker(self._keep_edits)
        self._picturing = LatestOnlyWorker(self._keep_picture)
        self.show_file()

    @property
    def active(self) -> Seat:
        with self._lock:
            return next(seat for seat in self.seats if seat.viewer is self._session.active)

    def _list_seats(self) -> None:
        seats = {_FIRST: self.seats[0], **self._seat_of}
        self.shell.seats = {browser: seat.snapshots.model_id for browser, seat in seats.items()}

    def _seat_for(self, browser: str) -> Seat:
        if not browser:
            return self.active
        with self._lock:
            if browser not in self._seat_of:
                if self._seat_of:
                    self.seats.append(Seat(self._session, self._session.admit()))
                    self.seats[-1].question_changed()
                    self.show_file(self._file_problem)
                self._seat_of[browser] = self.seats[-1]
                self._list_seats()
            return self._seat_of[browser]

    def respond(self, request: do.Request) -> dict[str, Any]:
        seat = self._seat_for(request.browser)
        if isinstance(request.command, do.Join):
            seat.keeps_work = request.command.keeps_work
            self._keep_work()
        seat.viewer.name = request.author.strip() if request.browser else "Python"
        return requests.answer(self._session, seat.viewer, self._finder, request)

    def _respond_to_browser(self, request: do.Request) -> dict[str, Any]:
        seat = self._seat_for(request.browser)
        work = _WORK_OF_COMMAND.get(request.command.do)
        with nullcontext() if work is None else seat.ticker.during(work):
            fields = self.respond(request)
        return fields | {"revision": self._revision_of(seat)}

    def _revision_of(self, seat: Seat) -> int:
        _, _, revision = self._session.seen_by(seat.viewer)
        return revision

    def _active_first(self) -> list[Seat]:
        return sorted(self.seats, key=lambda seat: seat.viewer is not self._session.active)

    def question_changed(self) -> None:
        for seat in self._active_first():
            seat.question_changed()
        self._keep_work()

    def show_answer(self) -> None:
        for seat in self._active_first():
            seat.show_answer()
        self._picturing.request()

    def show_plans(self) -> None:
        for seat in self._active_first():
            seat.show_plans()
        self._picturing.request()

    def show_groups(self) -> None:
        for seat in self._active_first():
            seat.show_groups()

    def show_file(self, problem: str = "") -> None:
        with self._showing_file:
            self._file_problem = problem
            view = file_view(self._session, problem)
            for seat in self.seats:
                seat.publish(file=view)

    def review_changed(self) -> None:
        self.show_file(self._file_problem)
        self._keeping.request()

    def display_still(self) -> None:
        self.output.display()
        self._picturing.request()

    def _keep_work(self) -> None:
        self._keeping.request()
        self._picturing.request()

    def _keepers(self) -> list[tuple[Seat, int]]:
        """Each browser that writes to a copy of the notebook, with its revision."""
        return [(seat, self._revision_of(seat)) for seat in self.seats if seat.keeps_work]

    def _keep_edits(self) -> None:
        session = self._session
        if session.busy:
            self.show_file()
        keepers = self._keepers()
        if not keepers:
            return
        state, view, _ = session.seen_by(session.active)
        remarks = session.tracker.kept()
        has_remarks = any(each.comments or each.signatures for each in remarks.values())
        edits = None
        if state != session.opened or has_remarks:
            edits = keep(state, view.candidate, remarks, session.dataset)
        about = title(session, state, view.candidate)
        for seat, revision in keepers:
            checkpoint()
            seat.publish(kept=KeptView(revision=revision, edits=edits, about=about))

    def _keep_picture(self) -> None:
        if not self.output.is_displayed or self.output.follows_cells:
            return
        pause(_SECONDS_BEFORE_A_STILL)
        keepers = self._keepers()
        bundle = self._still()
        checkpoint()
        if bundle is None or not keepers:
            self.output.update(bundle)
            return
        for seat, revision in keepers:
            is_active = seat is self.active
            seat.publish(still=StillView(revision=revision, bundle=bundle, is_active=is_active))

    def _settled_still(self) -> Bundle | None:
        self._session.settled_plans()
        return self._still()

    def _still(self) -> Bundle | None:
        seen = self.active.seen()
        shown = TABS["attribution"][seen.view.attribution].show(seen)
        if seen.busy or shown is None:
            return None
        status = status_view(seen, "")
        heading = title(self._session, seen.asked, seen.selected)
        key = seen.answer, seen.view, status.model_dump_json()
        return self._stills.get(key, partial(still, heading, shown, status))

    def wait(self) -> None:
        for seat in self.seats:
            seat.wait()
        self._keeping.wait()

    def close(self) -> None:
        self.output.close()
        self._keeping.close()
        self._picturing.close()
        self.shell.close()
        for seat in self.seats:
            seat.close()
