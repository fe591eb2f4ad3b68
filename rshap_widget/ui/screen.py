"""Keep the panels and charts of one workbench in step with its session."""

import threading
from collections.abc import Callable
from typing import Any

import ipywidgets

from rshap_widget.errors import InputError
from rshap_widget.plots.chart import Chart
from rshap_widget.session import commands as do
from rshap_widget.session.answers import Answer, message
from rshap_widget.session.session import Session
from rshap_widget.session.worker import LatestOnlyWorker
from rshap_widget.ui import requests
from rshap_widget.ui.bqplot_renderer import ChartFigure
from rshap_widget.ui.panel import Panel
from rshap_widget.ui.tabs import TABS, Part, Shown
from rshap_widget.ui.views.chart import chart_view
from rshap_widget.ui.views.question import editors_view, header_view
from rshap_widget.ui.views.results import FileView, OutcomeView, outcome_view, status_view
from rshap_widget.ui.views.review import review_view
from rshap_widget.ui.views.rows import RowFinder
from rshap_widget.work import checkpoint


def _box(name: str, *children: Any) -> Any:
    return ipywidgets.Box(children).add_class(name)


def _close_box(box: Any) -> None:
    box.layout.close()
    box.close()


class _ChartSection:
    """A chart under its tabs."""

    def __init__(self, part: Part, caption: Panel, figure: ChartFigure) -> None:
        self._part = part
        self._caption = caption
        self._figure = figure
        self.box = _box(f"rs-{part}", caption, figure.widget)

    def show(self, tab: str, shown: Shown, marked: str = "") -> None:
        if isinstance(shown, Chart):
            self._figure.show(shown, marked)
        else:
            self._figure.hide()
        self._caption.publish(view=chart_view(self._part, tab, shown))

    def show_answer(self, tab: str, answer: Answer, marked: str) -> None:
        shown = TABS[self._part][tab].show(answer)
        if shown is not None:
            self.show(tab, shown, marked)

    def close(self) -> None:
        _close_box(self.box)
        self._caption.close()
        self._figure.close()


class Screen:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._finder = RowFinder(session.dataset)
        self._lock = threading.RLock()
        self._trouble = ""
        self.header = Panel("header", self.respond, styled=True)
        self.editors = Panel("editors", self.respond)
        self.status = Panel("status", self.respond)
        self._attribution = self._section("attribution", self._toggle_feature)
        self._reward = self._section("reward", self._select_candidate)
        self._results = _box("rs-results", self._attribution.box, self._reward.box)
        self._body = _box("rs-body", self.editors, self._results)
        self.children = [self.header, self._body, self.status]
        self._question = LatestOnlyWorker(self._show_question)
        self.editors.publish(outcome=OutcomeView())
        self.show_file()
        self._attribution.show(session.view_state.attribution, "Working…")
        self._reward.show(session.view_state.reward, "Working…")

    def _section(self, part: Part, on_lane: Callable[[str], None]) -> _ChartSection:
        figure = ChartFigure(on_lane, self._open_row)
        return _ChartSection(part, Panel("chart", self.respond), figure)

    def respond(self, request: do.Request) -> dict[str, Any]:
        return requests.answer(self._session, self._finder, request)

    def _do(self, command: do.Look | do.PickRow) -> None:
        try:
            self._session.handle(command)
        except InputError as error:
            self.complain(message(error))

    def _toggle_feature(self, feature: str) -> None:
        is_lit = feature == self._session.view_state.feature
        self._do(do.Look(do="look", feature="" if is_lit else feature))

    def _select_candidate(self, name: str) -> None:
        self._do(do.Look(do="look", candidate=name))

    def _open_row(self, row: int) -> None:
        """``row`` counts among the explained rows."""
        rows = self._session.answer.state.rows
        if rows is None:
            self.complain("These rows are not in the data, so they cannot be opened one by one.")
            return
        positions = rows if isinstance(rows, tuple) else self._session.dataset.members(rows)
        self._do(do.PickRow(do="pick_row", position=positions[row]))

    def complain(self, trouble: str) -> None:
        self._trouble = trouble
        self._show_status()

    def _show_status(self) -> None:
        with self._lock:
            self.status.publish(
                view=status_view(self._session.answer, self._trouble, busy=self._session.busy)
            )

    def question_changed(self) -> None:
        self._trouble = ""
        self._question.request()

    def _show_question(self) -> None:
        session = self._session
        state = session.state
        self._show_status()
        try:
            header = header_view(session, state)
            editors = editors_view(session, state)
        except Exception as error:  # noqa: BLE001
            checkpoint()
            self.complain(message(error))
            return
        with self._lock:
            checkpoint()
            self.editors.publish(view=editors)
            self.header.publish(view=header)
            if session.busy:
                self.show_file()

    def show_answer(self, answer: Answer) -> None:
        view_state = self._session.view_state
        self._attribution.show_answer(view_state.attribution, answer, view_state.feature)
        if answer.ranking is not None:
            self._reward.show_answer(view_state.reward, answer, view_state.candidate)
            self.editors.publish(outcome=outcome_view(answer))
            self._show_status()

    def show_file(self, problem: str = "") -> None:
        tracker = self._session.tracker
        with self._lock:
            review = tracker.latest
            outdated = bool(problem) or tracker.is_behind(self._session.state)
            view = FileView(
                review=review_view(review, outdated=outdated) if review else None,
                problem=problem,
                path=str(tracker.path or "review.rshap"),
                unsaved=review != tracker.saved or outdated,
            )
            self.editors.publish(file=view)
            self.header.publish(file=view.replace(review=None))

    def wait(self) -> None:
        self._question.wait()

    def close(self) -> None:
        self._question.close()
        _close_box(self._body)
        _close_box(self._results)
        for part in (self._attribution, self._reward, self.header, self.editors, self.status):
            part.close()
