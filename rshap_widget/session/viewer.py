"""One person at a workbench. The question is shared, and all that is here is their own."""

from dataclasses import dataclass, field, replace

from rshap_widget.question.audit import Audit
from rshap_widget.question.credences import Recourse
from rshap_widget.question.references import Subspace
from rshap_widget.results.ranking import Ranking
from rshap_widget.session.history import History
from rshap_widget.session.renames import renamed_between
from rshap_widget.session.state import WorkbenchState

_OF_MANY_ROWS = ("cohort", "dependence")
"""The chart tabs that need a cohort."""


def _makes_actions_of_plans(before: WorkbenchState, after: WorkbenchState) -> bool:
    basis = after.question.basis
    if not isinstance(basis, Recourse) or after.question.decision in before.shelved:
        return False
    return bool(basis.changes() and before.planning.changes) and before.planning == after.planning


@dataclass(frozen=True)
class ViewState:
    """What is being looked at. The fields are those of the ``look`` command."""

    candidate: str
    attribution: str
    reward: str
    feature: str = ""
    pairs: str = ""
    color: str = ""
    plan: str = ""
    group: str = ""
    show_all: bool = False
    width: int = 560

    @classmethod
    def opening(cls, state: WorkbenchState, n_rows: int) -> "ViewState":
        return cls(
            candidate=state.names[0],
            attribution="cohort" if n_rows > 1 else "waterfall",
            reward="plans" if state.question.decision is None else "rewards",
        )

    def following(self, before: WorkbenchState, after: WorkbenchState) -> "ViewState":
        """As little changed as it takes to look at ``after``."""
        candidate = self.candidate
        if candidate not in after.names:
            candidate = renamed_between(before.names, after.names).get(candidate, after.names[0])
        is_one_row = isinstance(after.rows, tuple) and len(after.rows) == 1
        if is_one_row and self.attribution in _OF_MANY_ROWS and after.rows != before.rows:
            return replace(self, candidate=candidate, attribution="waterfall")
        return replace(self, candidate=candidate)

    def turned_to(self, before: WorkbenchState, after: WorkbenchState) -> "ViewState":
        """Looking at what the viewer's own edit has brought in or changed."""
        view = self
        touched = [
            each.name
            for each in after.question.candidates
            if each not in before.question.candidates
        ]
        if len(touched) == 1:
            view = replace(view, candidate=touched[0])
        chose_cohort = isinstance(after.rows, Subspace) and not isinstance(before.rows, Subspace)
        if chose_cohort and view.attribution not in _OF_MANY_ROWS:
            view = replace(view, attribution="cohort")
        if _makes_actions_of_plans(before, after):
            return view  # The list of plans has the notice of what was made.
        if isinstance(after.question.basis, Audit) and not isinstance(before.question.basis, Audit):
            return replace(view, reward="rewards")
        if (before.question.decision is None) != (after.question.decision is None):
            view = replace(view, reward="plans" if after.question.decision is None else "rewards")
        return view


@dataclass(frozen=True)
class Found:
    """The rules that a search suggested, and the state that it searched."""

    ranking: Ranking
    state: WorkbenchState
    within: str | None

    def holds_in(self, state: WorkbenchState) -> bool:
        if not state.rewards_alike(self.state):
            return False
        if self.within is None:
            return True
        narrowed = self.state.candidate(self.within).reference
        return any(each.reference == narrowed for each in state.question.contenders())


@dataclass(eq=False)
class Viewer:
    view: ViewState
    name: str = ""
    history: History = field(default_factory=History)
    found: Found | None = None
    looks: int = 0
    """How often they have changed what they see."""

    def suggestions(self, state: WorkbenchState) -> Ranking | None:
        """Those of their last search, for as long as it is about this question."""
        if self.found is None or not self.found.holds_in(state):
            return None
        return self.found.ranking
