"""What one person's browser shows: their snapshots of the session, and their two figures."""

import threading
from typing import Any, NamedTuple

import ipywidgets
import traitlets

from rshap_widget.errors import InputError
from rshap_widget.plots.chart import Chart
from rshap_widget.question.frozen import Frozen
from rshap_widget.session import commands as do
from rshap_widget.session.answers import Explained
from rshap_widget.session.chosen_rows import chosen_positions
from rshap_widget.session.messages import on_screen
from rshap_widget.session.pair_answers import PairAnswers
from rshap_widget.session.session import Session
from rshap_widget.session.viewer import Viewer, ViewState
from rshap_widget.session.worker import LatestOnlyWorker
from rshap_widget.ui.bqplot_renderer import ChartFigure
from rshap_widget.ui.dependence_tab import dependence_pickers
from rshap_widget.ui.opened_bar import with_opened_bar
from rshap_widget.ui.seen import Seen
from rshap_widget.ui.tabs import TABS, Part, Shown, Tab, shows_gap
from rshap_widget.ui.ticker import Ticker
from rshap_widget.ui.views.chart import chart_view
from rshap_widget.ui.views.groups import groups_view
from rshap_widget.ui.views.outcome import OutcomeView, outcome_view
from rshap_widget.ui.views.plan import plan_view
from rshap_widget.ui.views.question import editors_view, header_view
from rshap_widget.ui.views.status import status_view
from rshap_widget.work import checkpoint


def _snapshot() -> Any:
    return traitlets.Dict(default_value=None, allow_none=True).tag(sync=True)


class Snapshots(ipywidgets.Widget):  # type: ignore[misc]
    """A model with no view. ``SeatSnapshots`` in ``schemas.py`` gives each trait's type."""

    revision = traitlets.Int().tag(sync=True)
    progress = traitlets.Unicode().tag(sync=True)
    figures = _snapshot()
    header = _snapshot()
    editors = _snapshot()
    plan = _snapshot()
    groups = _snapshot()
    outcome = _snapshot()
    attribution = _snapshot()
    reward = _snapshot()
    status = _snapshot()
    file = _snapshot()
    kept = _snapshot()
    still = _snapshot()


class _Described(NamedTuple):
    explanation: Explained | None
    view: ViewState
    shown: Shown | None


class Seat:
    def __init__(self, session: Session, viewer: Viewer) -> None:
        self.viewer = viewer
        self.keeps_work = False
        self._session = session
        self._lock = threading.RLock()
        self._trouble = ""
        self._drawn_for: ViewState | None = None
        self._described: _Described | None = None
        self._plan_shown: str | None = None
        self.figures: dict[Part, ChartFigure] = {
            "attribution": ChartFigure(self._click_upper_lane, self._open_row, self._show_all),
            "reward": ChartFigure(self._click_lower_lane, self._open_row, self._show_all),
        }
        self.snapshots = Snapshots(
            figures={part: figure.widget.model_id for part, figure in self.figures.items()}
        )
        self._question = LatestOnlyWorker(self._show_question)
        self._pairs = PairAnswers(session.explainer.engine)
        self._pairs.on_result = self.show_answer
        followers = session.followers
        self.ticker = Ticker(
            {
                "Values": followers.values,
                "Pairs": self._pairs,
                "Plans": followers.plans,
                "Groups": followers.groups,
            },
            self._show_progress,
        )
        self.publish(
            outcome=OutcomeView(),
            attribution=chart_view("attribution", viewer.view.attribution, "Working…"),
            reward=chart_view("reward", viewer.view.reward, "Working…"),
        )

    def publish(self, **snapshots: Frozen | int | str) -> None:
        """In one message."""
        with self._lock, self.snapshots.hold_sync():
            for name, snapshot in snapshots.items():
                plain = (
                    snapshot.model_dump(mode="json") if isinstance(snapshot, Frozen) else snapshot
                )
                setattr(self.snapshots, name, plain)

    def _show_progress(self, line: str) -> None:
        if line != self.snapshots.progress:
            self.publish(progress=line)

    def seen(self) -> Seen:
        return Seen.by(self.viewer, self._session)

    def _do(self, command: do.Look | do.PickRow) -> None:
        try:
            self._session.handle(command, self.viewer)
        except InputError as error:
            self.complain(on_screen(error))

    def _toggle_feature(self, feature: str) -> None:
        is_lit = feature == self.viewer.view.feature
        self._do(do.Look(do="look", feature="" if is_lit else feature))

    def _click_upper_lane(self, feature: str) -> None:
        view = self.viewer.view
        if view.attribution != "waterfall":
            self._toggle_feature(feature)
            return
        chosen = "" if feature == view.pairs else feature
        self._do(do.Look(do="look", feature=chosen, pairs=chosen))

    def _click_lower_lane(self, key: str) -> None:
        if shows_gap(self._session.answer.state, self.viewer.view.reward):
            self._toggle_feature(key)
        elif self.viewer.view.reward != "plans":
            self._do(do.Look(do="look", candidate=key))

    def _show_all(self) -> None:
        self._do(do.Look(do="look", show_all=True))

    def _open_row(self, row: int) -> None:
        """``row`` counts among the explained rows."""
        rows = self._session.answer.state.rows
        if rows is None:
            self.complain("These rows are not in the data, so they cannot be opened one by one.")
            return
        positions = chosen_positions(rows, self._session.dataset)
        self._do(do.PickRow(do="pick_row", position=positions[row]))

    def complain(self, trouble: str) -> None:
        with self._lock:
            self._trouble = trouble
            self.publish(status=status_view(self.seen(), trouble))

    def question_changed(self) -> None:
        self._trouble = ""
        self._question.request()
        self.ticker.watch()

    def _show_question(self) -> None:
        session = self._session
        state, view, revision = session.seen_by(self.viewer)
        try:
            header = header_view(session, state, view, self.viewer)
            editors = editors_view(session, state, view, self.viewer)
        except Exception as error:  # noqa: BLE001
            checkpoint()
            self.complain(on_screen(error))
            return
        with self._lock:
            checkpoint()
            seen = self.seen()
            charts = self._draw(seen) if view != self._drawn_for else {}
            status = status_view(seen, self._trouble)
            self.publish(revision=revision, header=header, editors=editors, status=status, **charts)
            self.show_groups()
            if view.plan != self._plan_shown:
                self.show_plans()

    def _draw(self, seen: Seen) -> dict[str, Frozen]:
        """Bring the figures up to date, and give the snapshots that go with them."""
        self._drawn_for = seen.view
        snapshots = self._draw_part("attribution", seen) | self._draw_part("reward", seen)
        if seen.ranking is not None:
            snapshots["outcome"] = outcome_view(seen)
        return snapshots

    def _describe(self, tab: Tab, seen: Seen) -> Shown | None:
        """Most answers bring the selected candidate's values as they were."""
        if not tab.is_of_one_explanation or seen.answer.state.rows != seen.asked.rows:
            return tab.show(seen)
        last = self._described
        if last is None or last.explanation is not seen.explanation or last.view != seen.view:
            last = self._described = _Described(seen.explanation, seen.view, tab.show(seen))
        return last.shown

    def _draw_part(self, part: Part, seen: Seen) -> dict[str, Frozen]:
        view = seen.view
        tab = view.attribution if part == "attribution" else view.reward
        shown = self._describe(TABS[part][tab], seen)
        pairs = None
        if tab == "waterfall" and isinstance(shown, Chart):
            shown, pairs = with_opened_bar(shown, seen, self._pairs)
            if not self._pairs.is_idle:
                self.ticker.watch()
        elif part == "attribution":
            self._pairs.rest()
        if shown is None:
            if getattr(self.snapshots, part)["tab"] == tab:
                return {}  # The last chart stays, dimmed, until the next is in.
            shown = "Working…"
        if isinstance(shown, Chart):
            of_features = part == "attribution" or shows_gap(seen.answer.state, tab)
            marked = view.feature if of_features else view.candidate
            self.figures[part].show(shown, marked, view.width)
        else:
            self.figures[part].hide()
        pickers = dependence_pickers(seen) if tab == "dependence" else None
        has_gap = shows_gap(seen.answer.state, "rewards")
        drawn = chart_view(part, tab, shown, show_all=view.show_all, has_gap=has_gap)
        return {part: drawn.replace(pickers=pickers, pairs=pairs)}

    def show_answer(self) -> None:
        with self._lock:
            seen = self.seen()
            self.publish(**self._draw(seen), status=status_view(seen, self._trouble))

    def show_plans(self) -> None:
        session = self._session
        with self._lock:
            seen = self.seen()
            explained = session.rows.explained_or_first(seen.plans.state)
            snapshots: dict[str, Frozen] = {
                "plan": plan_view(seen.plans, explained, session.profiles, seen.view.plan),
                "status": status_view(seen, self._trouble),
            }
            if seen.view.reward == "plans":
                snapshots |= self._draw_part("reward", seen)
            self.publish(**snapshots)
            self._plan_shown = seen.view.plan

    def show_groups(self) -> None:
        session = self._session
        with self._lock:
            view = groups_view(
                session.state, session.followers.groups.latest, session.dataset, self.viewer.view
            )
            self.publish(groups=view)

    def wait(self) -> None:
        self._question.wait()
        self._pairs.wait()

    def close(self) -> None:
        self._question.close()
        self._pairs.close()
        self.ticker.close()
        self.snapshots.close()
        for figure in self.figures.values():
            figure.close()
