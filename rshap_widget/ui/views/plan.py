"""The Plan tab's snapshot."""

from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.plots.chart import Chart
from rshap_widget.question.frozen import Frozen
from rshap_widget.session import commands as do
from rshap_widget.session.plan_answers import PlanAnswer
from rshap_widget.session.profiles import Profiles
from rshap_widget.session.state import WorkbenchState


class PlanView(Frozen):
    chosen: str


class Tried(Frozen):
    text: str


def plan_view(
    answer: PlanAnswer, explained: ExplainedRows, profiles: Profiles, chosen: str
) -> PlanView:
    return PlanView(chosen=chosen)


def try_values(
    command: do.TryValues, state: WorkbenchState, explained: ExplainedRows, profiles: Profiles
) -> Tried:
    return Tried(text="")


def plan_sentences(answer: PlanAnswer) -> list[str]:
    return []


def plan_chart(answer: PlanAnswer) -> Chart | None:
    return None
