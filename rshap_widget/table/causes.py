"""A causal graph laid over a table's columns."""

from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Mask
from rshap_widget.errors import refuse_repeats
from rshap_widget.question.graph import CausalGraph
from rshap_widget.question.value_functions import Causal, ValueFunction
from rshap_widget.table.players import Players


@dataclass(frozen=True, eq=False)
class Causes:
    """Components in causal order. Each row of a mask marks columns."""

    members: Mask
    parents: Mask
    confounded: Mask
    left_out: Mask

    @classmethod
    def unordered(cls, width: int) -> "Causes":
        """One component, in which drawing along the graph is plain conditioning."""
        everything = np.ones((1, width), dtype=bool)
        return cls(
            members=everything,
            parents=~everything,
            confounded=np.zeros(1, dtype=bool),
            left_out=np.zeros(width, dtype=bool),
        )

    @classmethod
    def behind(cls, value_function: ValueFunction, players: Players) -> "Causes":
        if isinstance(value_function, Causal):
            return cls.of(value_function.graph, players)
        return cls.unordered(len(players.of_column))

    @classmethod
    def of(cls, graph: CausalGraph, players: Players) -> "Causes":
        """Columns left out of the graph come first, as background causes of all the others.

        There no action moves them, and their dependence on the others is kept.
        """
        named = (players.column_names(players.columns([name])) for name in graph.features)
        refuse_repeats("feature", (name for columns in named for name in columns))
        members = [players.columns(component) for component in graph.components]
        left_out = ~players.columns(graph.features)
        rows = []
        if left_out.any():
            rows.append((left_out, np.zeros_like(left_out), False))
        parents = graph.parents()
        for i in graph.in_order():
            causes = np.logical_or.reduce([left_out, *(members[k] for k in parents[i])])
            rows.append((members[i], causes, graph.confounded[i]))
        ordered, their_parents, confounded = (np.array(part) for part in zip(*rows, strict=True))
        return cls(ordered, their_parents, confounded, left_out)

    @property
    def is_conditioning(self) -> bool:
        return len(self.members) == 1 and not self.confounded[0]

    def descendants(self, columns: Mask) -> Mask:
        """The columns downstream of ``columns``."""
        reached = np.zeros_like(columns)
        for members, parents in zip(self.members, self.parents, strict=True):
            if (parents & (reached | columns)).any():
                reached |= members
        return reached

    def responders(self, held: Mask) -> Mask:
        """The columns whose draws depend on ``held``: unconfounded siblings, and all below."""
        touched = (self.members & held).any(axis=1) & ~self.confounded
        siblings = self.members[touched].any(axis=0)
        return np.asarray((siblings | self.descendants(held | siblings)) & ~held)
