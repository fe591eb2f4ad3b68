"""The graph editor's snapshot."""

from collections.abc import Mapping, Sequence

from rshap_widget.question.frozen import Frozen
from rshap_widget.question.graph import CausalGraph


class ComponentView(Frozen):
    members: list[str]
    label: str
    confounded: bool


class GraphView(Frozen):
    components: list[ComponentView]
    edges: list[tuple[int, int]]
    unplaced: list[str]


def graph_view(
    graph: CausalGraph, features: Sequence[str], groups: Mapping[str, Sequence[str]]
) -> GraphView:
    placed = set(graph.features)
    return GraphView(
        components=[
            ComponentView(members=members, label=graph.label(i), confounded=graph.confounded[i])
            for i, members in enumerate(graph.components)
        ],
        edges=graph.edges,
        unplaced=[name for name in features if placed.isdisjoint([name, *groups.get(name, ())])],
    )
