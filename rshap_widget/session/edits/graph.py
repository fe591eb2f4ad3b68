"""Apply the graph editor's edits. A component is named by any feature in it."""

from collections.abc import Sequence

from rshap_widget.errors import InputError, unknown
from rshap_widget.question.graph import CausalGraph
from rshap_widget.session import commands as do

EMPTY = CausalGraph([])


def _component(graph: CausalGraph, member: str | None) -> int:
    for position, members in enumerate(graph.components):
        if member in members:
            return position
    raise InputError(f"{member!r} is no longer in the graph.")


def _without_empty_components(
    components: list[list[str]], edges: list[tuple[int, int]], confounded: list[bool]
) -> CausalGraph:
    kept = [position for position, members in enumerate(components) if members]
    renumbered = {old: new for new, old in enumerate(kept)}
    kept_edges = [
        (renumbered[cause], renumbered[effect])
        for cause, effect in edges
        if cause in renumbered and effect in renumbered
    ]
    return CausalGraph([components[i] for i in kept], kept_edges, [confounded[i] for i in kept])


def _placed(graph: CausalGraph, edit: do.PlaceFeatures) -> CausalGraph:
    moved = list(dict.fromkeys(edit.features))
    components = [[name for name in members if name not in moved] for members in graph.components]
    edges = list(graph.edges)
    confounded = list(graph.confounded)
    if edit.where == "beside":
        components[_component(graph, edit.beside)] += moved
    elif edit.where != "out":
        new = len(components)
        components.append(moved)
        confounded.append(False)
        if edit.where == "last":
            edges += [(earlier, new) for earlier in range(new)]
    return _without_empty_components(components, edges, confounded)


def edit_graph(graph: CausalGraph, edit: do.GraphEdit, features: Sequence[str]) -> CausalGraph:
    if isinstance(edit, do.PlaceFeatures):
        for name in edit.features:
            if name not in features and name not in graph.features:
                raise unknown("feature", name, features)
        return _placed(graph, edit)
    if isinstance(edit, do.SetArrow):
        edge = _component(graph, edit.cause), _component(graph, edit.effect)
        edges = [other for other in graph.edges if other != edge]
        if edit.present:
            edges.append(edge)
        return graph.replace(edges=edges)
    confounded = list(graph.confounded)
    confounded[_component(graph, edit.member)] = edit.confounded
    return graph.replace(confounded=confounded)
