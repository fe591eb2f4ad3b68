"""Apply the graph editor's edits. A component is named by any feature in it."""

from collections.abc import Sequence

from rshap_widget.errors import InputError, unknown
from rshap_widget.question.graph import CausalGraph
from rshap_widget.session import commands as do

EMPTY = CausalGraph([])


def _component(graph: CausalGraph, member: str | None) -> int:
    for place, members in enumerate(graph.components):
        if member in members:
            return place
    raise InputError(f"{member!r} is no longer in the graph.")


def _placed(graph: CausalGraph, edit: do.PlaceFeatures) -> CausalGraph:
    moved = list(dict.fromkeys(edit.features))
    components = [[name for name in members if name not in moved] for members in graph.components]
    edges, flags = list(graph.edges), list(graph.confounded)
    if edit.where == "beside":
        components[_component(graph, edit.beside)] += moved
    elif edit.where != "out":
        edges += [
            (earlier, len(components)) for earlier in range(len(components)) if edit.where == "last"
        ]
        components.append(moved)
        flags.append(False)
    kept = {
        old: new for new, old in enumerate(i for i, members in enumerate(components) if members)
    }
    return CausalGraph(
        [components[i] for i in kept],
        [(kept[a], kept[b]) for a, b in edges if a in kept and b in kept],
        [flags[i] for i in kept],
    )


def edit_graph(graph: CausalGraph, edit: do.GraphEdit, features: Sequence[str]) -> CausalGraph:
    if isinstance(edit, do.PlaceFeatures):
        for name in edit.features:
            if name not in features and name not in graph.features:
                raise unknown("feature", name, features)
        return _placed(graph, edit)
    if isinstance(edit, do.SetArrow):
        edge = _component(graph, edit.cause), _component(graph, edit.effect)
        return graph.replace(
            edges=sorted({*graph.edges, edge} if edit.present else set(graph.edges) - {edge})
        )
    flags = list(graph.confounded)
    flags[_component(graph, edit.member)] = edit.confounded
    return graph.replace(confounded=flags)
