"""The graph editor's snapshot."""

from collections.abc import Mapping, Sequence

from rshap_widget.question.frozen import Frozen
from rshap_widget.question.graph import CausalGraph
from rshap_widget.question.meanings import Meanings

_MEMBERS_NAMED = 4


class ComponentView(Frozen):
    members: list[str]
    label: str
    confounded: bool


class GraphView(Frozen):
    components: list[ComponentView]
    edges: list[tuple[int, int]]
    unplaced: list[str]
    labels: list[tuple[str, str]]


def _label(members: Sequence[str], meanings: Meanings) -> str:
    """A large stage's box lists all of its features, so its name need not."""
    labels = ", ".join(map(meanings.label, members[:_MEMBERS_NAMED]))
    if len(members) > _MEMBERS_NAMED:
        labels += f" and {len(members) - _MEMBERS_NAMED:,} more"
    return labels if len(members) == 1 else f"{{{labels}}}"


def graph_view(
    graph: CausalGraph,
    features: Sequence[str],
    groups: Mapping[str, Sequence[str]],
    meanings: Meanings,
) -> GraphView:
    placed = set(graph.features)
    return GraphView(
        components=[
            ComponentView(
                members=members, label=_label(members, meanings), confounded=graph.confounded[i]
            )
            for i, members in enumerate(graph.components)
        ],
        edges=graph.edges,
        labels=meanings.labels(),
        unplaced=[name for name in features if placed.isdisjoint([name, *groups.get(name, ())])],
    )
