"""Work out a workbench's plans."""

from collections.abc import Iterator
from dataclasses import dataclass

from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.explainer import Explainer
from rshap_widget.results.plans import Plans
from rshap_widget.session.state import WorkbenchState


@dataclass(frozen=True, eq=False)
class PlanAnswer:
    state: WorkbenchState
    plans: Plans | Exception | None = None
    final: bool = False


class PlanAnswers:
    def __init__(self, explainer: Explainer) -> None:
        self.explainer = explainer

    def work_out(self, state: WorkbenchState, explained: ExplainedRows) -> Iterator[PlanAnswer]:
        yield PlanAnswer(state, final=True)

    def plans(self, state: WorkbenchState, explained: ExplainedRows) -> Plans | None:
        return None


def plan_code(state: WorkbenchState, explained: ExplainedRows) -> list[str]:
    return []
