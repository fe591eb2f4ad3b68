"""Everything on the workbench that undo covers."""

from collections.abc import Mapping
from typing import Any

from rshap_widget.errors import InputError
from rshap_widget.question.frozen import Frozen
from rshap_widget.question.graph import CausalGraph
from rshap_widget.question.inquiry import Candidate, Inquiry
from rshap_widget.question.references import Subspace
from rshap_widget.question.value_functions import Causal
from rshap_widget.session.decision_edits import for_candidates


class Board(Frozen):
    rows: tuple[int, ...] | Subspace | None
    """Positions in the data, a cohort, or ``None`` for rows that came from outside the data."""
    inquiry: Inquiry
    graph: CausalGraph
    """The editor's graph, which is kept while no value function uses it."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(candidate.name for candidate in self.inquiry.contenders())

    def candidate(self, name: str) -> Candidate:
        for candidate in self.inquiry.contenders():
            if candidate.name == name:
                return candidate
        raise InputError(f"The candidate {name!r} is no longer there.")

    def asking(self, **changes: Any) -> "Board":
        return self.model_copy(update={"inquiry": self.inquiry.replace(**changes)})

    def with_candidates(self, candidates: list[Candidate], renamed: Mapping[str, str]) -> "Board":
        """``renamed`` maps each new name to the one that it comes from."""
        board = self.asking(candidates=candidates)
        return board.asking(decision=for_candidates(self.inquiry.decision, board.names, renamed))

    def changing(self, name: str, /, **changes: Any) -> "Board":
        old = self.candidate(name)
        if old not in self.inquiry.candidates:
            raise InputError(
                "The classical reference is all of the data. Add a candidate to change it."
            )
        new = old.replace(**changes)
        return self.with_candidates(
            [new if each.name == name else each for each in self.inquiry.candidates],
            {new.name: name} if new.name != name else {},
        )

    def with_graph(self, graph: CausalGraph) -> "Board":
        """Redraw the graph wherever the editor's is in use."""

        def redrawn(holder: Any) -> Any:
            function = holder.value_function
            in_use = isinstance(function, Causal) and function.graph == self.graph
            return (
                holder.replace(value_function=function.replace(graph=graph)) if in_use else holder
            )

        settings = redrawn(self.inquiry.settings)
        if settings.order == self.graph:
            settings = settings.replace(order=graph)
        board = self.asking(
            settings=settings, candidates=list(map(redrawn, self.inquiry.candidates))
        )
        return board.model_copy(update={"graph": graph})
