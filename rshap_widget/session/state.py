"""Everything on the workbench that undo covers."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from rshap_widget.errors import InputError
from rshap_widget.question.change import Change
from rshap_widget.question.decision import Choice
from rshap_widget.question.frozen import Frozen
from rshap_widget.question.graph import CausalGraph
from rshap_widget.question.grouping import Grouping, Levels
from rshap_widget.question.planning import Planning
from rshap_widget.question.question import Candidate, Question
from rshap_widget.question.references import Subspace
from rshap_widget.question.value_functions import Causal, ValueFunction
from rshap_widget.review.record import Dropped


class CaseNotes(Frozen):
    """What belongs to one person's case, and not to the question."""

    title: str = Field("", max_length=300)
    purpose: str = Field("", max_length=10_000)
    dropped: tuple[Dropped, ...] = ()


class GroupChoice(Frozen):
    """The Groups tab."""

    columns: tuple[str, ...] = ()
    versus: Levels | None = None
    with_changes: bool = False

    def asked(self, changes: tuple[Change, ...]) -> Grouping | None:
        """``changes`` are those that the Plan tab allows."""
        if not self.columns:
            return None
        allowed = changes if self.with_changes else ()
        return Grouping(columns=self.columns, versus=self.versus, changes=allowed)


class WorkbenchState(Frozen):
    rows: tuple[int, ...] | Subspace | None
    """Positions in the data, a cohort, or ``None`` for rows that came from outside the data."""
    question: Question
    graph: CausalGraph
    """The editor's graph, which is kept while no value function uses it."""
    planning: Planning = Planning()
    groups: GroupChoice = GroupChoice()
    shelved: tuple[Choice, ...] = ()
    """The last decision of each kind other than the present one."""
    shelved_function: ValueFunction | None = None
    """The shared value function that gave way to Marginal."""
    notes: dict[str, CaseNotes] = {}
    """By the key of the case."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(candidate.name for candidate in self.question.contenders())

    @property
    def cohort(self) -> Subspace | None:
        return self.rows if isinstance(self.rows, Subspace) else None

    def candidate(self, name: str) -> Candidate:
        for candidate in self.question.contenders():
            if candidate.name == name:
                return candidate
        raise InputError(f"The candidate {name!r} is no longer there.")

    def with_rows(self, rows: tuple[int, ...] | Subspace) -> "WorkbenchState":
        return self.model_copy(update={"rows": rows})

    def asking(self, **changes: Any) -> "WorkbenchState":
        """Change some fields of the question."""
        return self.model_copy(update={"question": self.question.replace(**changes)})

    def notes_on(self, case: str) -> CaseNotes:
        return self.notes.get(case, CaseNotes())

    def noting(self, case: str, **changes: Any) -> "WorkbenchState":
        notes = self.notes | {case: self.notes_on(case).replace(**changes)}
        written = {key: each for key, each in notes.items() if each != CaseNotes()}
        return self.model_copy(update={"notes": written})

    def deciding(self, decision: Choice | None) -> "WorkbenchState":
        """Change to a decision of another kind, and shelve the present one."""
        kept = (*self.shelved, self.question.decision)
        shelved = tuple(each for each in kept if each is not None and each is not decision)
        return self.asking(decision=decision).model_copy(update={"shelved": shelved})

    def rewards_alike(self, other: "WorkbenchState") -> bool:
        """Whether a given rule has the same reward in both."""
        mine, theirs = self.question, other.question
        return (
            self.rows == other.rows
            and mine.decision == theirs.decision
            and mine.settings == theirs.settings
            and mine.min_rows == theirs.min_rows
        )

    def values_alike(self, other: "WorkbenchState") -> bool:
        """Whether both ask for the same explanations and the same ranking."""
        return (
            self.rows == other.rows
            and self.question == other.question
            and self.graph == other.graph
        )

    def plans_alike(self, other: "WorkbenchState") -> bool:
        """Whether both ask for the same plans."""
        mine, theirs = self.question, other.question
        return (
            self.rows == other.rows
            and self.planning == other.planning
            and mine.basis.goal_condition() == theirs.basis.goal_condition()
            and mine.settings.value_function == theirs.settings.value_function
        )

    def after_edit_of(self, before: "WorkbenchState") -> "WorkbenchState":
        """Without what a search said of a question that is no longer this one."""
        candidates = list(self.question.candidates)
        earlier = [(each.reference, each.value_function) for each in before.question.candidates]
        for position, candidate in enumerate(candidates):
            is_edited = (
                candidate.name in before.names
                and (candidate.reference, candidate.value_function) not in earlier
            )
            if candidate.held_out_reward is not None and (
                is_edited or not self.rewards_alike(before)
            ):
                candidates[position] = candidate.replace(held_out_reward=None)
        return self.asking(search=None, candidates=candidates)

    def with_candidates(
        self, candidates: list[Candidate], renamed: Mapping[str, str]
    ) -> "WorkbenchState":
        """``renamed`` maps each new name to the one that it comes from."""
        state = self.asking(candidates=candidates)
        shelved = tuple(each.for_candidates(state.names, renamed) for each in self.shelved)
        state = state.model_copy(update={"shelved": shelved})
        if self.question.decision is None:
            return state
        return state.asking(decision=self.question.decision.for_candidates(state.names, renamed))

    def changing(self, name: str, /, **changes: Any) -> "WorkbenchState":
        """Change some fields of one candidate."""
        old = self.candidate(name)
        if old not in self.question.candidates:
            raise InputError(
                "The classical reference is all of the data. Add a candidate to change it."
            )
        new = old.replace(**changes)
        candidates = [new if each.name == name else each for each in self.question.candidates]
        renamed = {} if new.name == name else {new.name: name}
        return self.with_candidates(candidates, renamed)

    def with_graph(self, graph: CausalGraph) -> "WorkbenchState":
        """Redraw the graph wherever the editor's is in use."""

        def redrawn(holder: Any) -> Any:
            function = holder.value_function
            if isinstance(function, Causal) and function.graph == self.graph:
                return holder.replace(value_function=function.replace(graph=graph))
            return holder

        settings = redrawn(self.question.settings)
        if settings.order == self.graph:
            settings = settings.replace(order=graph)
        candidates = [redrawn(candidate) for candidate in self.question.candidates]
        state = self.asking(settings=settings, candidates=candidates)
        shelved = self.shelved_function
        if isinstance(shelved, Causal):
            shelved = shelved.replace(graph=graph)
        return state.model_copy(update={"graph": graph, "shelved_function": shelved})
