"""Keep the panels and charts of one workbench in step with its session."""

import threading
from typing import Any, Literal

import ipywidgets

from rshap_widget.errors import InputError
from rshap_widget.session import commands as do
from rshap_widget.session.answers import Answer, message
from rshap_widget.session.session import Session
from rshap_widget.session.worker import LatestOnlyWorker
from rshap_widget.ui import charts, requests
from rshap_widget.ui.chart import Chart
from rshap_widget.ui.drawings import Drawing
from rshap_widget.ui.panel import Panel
from rshap_widget.ui.views.question import editors_view, header_view
from rshap_widget.ui.views.results import FileView, OutcomeView, outcome_view, status_view
from rshap_widget.ui.views.review import review_view
from rshap_widget.ui.views.rows import RowFinder
from rshap_widget.work import checkpoint

Part = Literal["attribution", "reward"]


def _box(name: str, *children: Any) -> Any:
    return ipywidgets.Box(children).add_class(name)


class Screen:
    def __init__(self, session: Session) -> None:
        self._session, self._finder = session, RowFinder(session.dataset)
        self._lock, self._trouble = threading.RLock(), ""
        self.header, self.editors = (
            Panel("header", self.respond, styled=True),
            Panel("editors", self.respond),
        )
        self.status = Panel("status", self.respond)
        self.captions: dict[Part, Panel] = {
            "attribution": Panel("chart", self.respond),
            "reward": Panel("chart", self.respond),
        }
        self.charts: dict[Part, Chart] = {
            "attribution": Chart(self._light, self._open_row),
            "reward": Chart(
                lambda name: self._do(do.Look(do="look", candidate=name)), self._open_row
            ),
        }
        sections = [
            _box(f"rs-{part}", self.captions[part], self.charts[part].figure)
            for part in self.charts
        ]
        results = _box("rs-results", *sections)
        self._boxes = [*sections, results, _box("rs-body", self.editors, results)]
        self.children = [self.header, self._boxes[-1], self.status]
        self._question = LatestOnlyWorker(self._show_question)
        self.editors.publish(outcome=OutcomeView())
        self.show_file()
        for part in self.charts:
            self._show_chart(part, "Working…")

    def respond(self, request: do.Request) -> dict[str, Any]:
        return requests.answer(self._session, self._finder, request)

    def _do(self, command: do.Look | do.PickRow) -> None:
        try:
            self._session.handle(command)
        except InputError as error:
            self.complain(message(error))

    def _light(self, feature: str) -> None:
        self._do(
            do.Look(
                do="look", feature="" if feature == self._session.view_state.feature else feature
            )
        )

    def _open_row(self, row: int) -> None:
        session = self._session
        rows = session.answer.state.rows
        if rows is None:
            self.complain("These rows are not in the data, so they cannot be opened one by one.")
        else:
            self._do(
                do.PickRow(
                    do="pick_row",
                    position=(rows if isinstance(rows, tuple) else session.dataset.members(rows))[
                        row
                    ],
                )
            )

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
            header, editors = header_view(session, state), editors_view(session, state)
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

    def _show_chart(self, part: Part, shown: charts.Shown) -> None:
        if shown is None:
            return
        view_state = self._session.view_state
        if isinstance(shown, Drawing):
            self.charts[part].show(
                shown, view_state.feature if part == "attribution" else view_state.candidate
            )
        else:
            self.charts[part].hide()
        self.captions[part].publish(view=charts.chart_view(part, getattr(view_state, part), shown))

    def show_answer(self, answer: Answer) -> None:
        view_state = self._session.view_state
        self._show_chart("attribution", charts.attribution(answer, view_state.attribution))
        if answer.ranking is not None:
            self._show_chart("reward", charts.reward(answer, view_state.reward))
            self.editors.publish(outcome=outcome_view(answer))
            self._show_status()

    def show_file(self, problem: str = "") -> None:
        tracker = self._session.tracker
        with self._lock:
            review, outdated = (
                tracker.latest,
                bool(problem) or tracker.is_behind(self._session.state),
            )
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
        for box in self._boxes:
            box.layout.close()
        figures = [widget for chart in self.charts.values() for widget in chart.widgets]
        for widget in [
            *self._boxes,
            self.header,
            self.editors,
            self.status,
            *self.captions.values(),
            *figures,
        ]:
            widget.close()
