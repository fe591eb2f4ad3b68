"""A session's answers at one moment, as one person sees them."""

from collections.abc import Mapping
from dataclasses import dataclass

from rshap_widget.plots.options import Options
from rshap_widget.results.ranking import Ranking
from rshap_widget.session.answers import Answer, Explained
from rshap_widget.session.plan_answers import PlanAnswer
from rshap_widget.session.session import Session
from rshap_widget.session.state import WorkbenchState
from rshap_widget.session.viewer import Viewer, ViewState
from rshap_widget.ui.bqplot_renderer import screen_options


@dataclass(frozen=True)
class Seen:
    answer: Answer
    plans: PlanAnswer
    view: ViewState
    asked: WorkbenchState
    """The state as it stands, which the answers may not have caught up with."""

    @classmethod
    def by(cls, viewer: Viewer, session: Session) -> "Seen":
        return cls(session.answer, session.followers.plans.latest, viewer.view, session.state)

    @property
    def selected(self) -> str:
        return self.view.candidate

    @property
    def explanation(self) -> Explained | None:
        return self.answer.explanations.get(self.selected)

    @property
    def ranking(self) -> Ranking | Exception | None:
        return self.answer.ranking if self.selected in self.answer.state.names else None

    @property
    def by_function(self) -> Mapping[str, Explained]:
        return self.answer.by_function.get(self.selected, {})

    @property
    def options(self) -> Options:
        return screen_options(self.view.width, self.view.show_all)

    @property
    def busy(self) -> bool:
        if self.view.attribution == "functions" and not self.by_function:
            return True
        return not self.answer.final or self.answer.state is not self.asked
