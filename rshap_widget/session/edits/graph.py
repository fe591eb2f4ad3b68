"""Apply the graph editor's edits. A component is named by any feature in it."""

from collections.abc import Sequence
from itertools import product
from typing import TypeAlias

from rshap_widget.errors import InputError, unknown
from rshap_widget.question.graph import CausalGraph
from rshap_widget.question.words import OWN_WORDS, Words
from rshap_widget.session import commands as do

EMPTY = CausalGraph([])
Edge: TypeAlias = tuple[int, int]


def _component(graph: CausalGraph, member: str | None) -> int:
    for position, members in enumerate(graph.components):
        if member in members:
            return position
    raise InputError(f"{member!r} is no longer in the graph.")


def _leads_to(edges: set[Edge], start: int, end: int) -> bool:
    """Whether arrows lead from one component to the other, or they are the same."""
    reached = {start}
    newest = {start}
    while newest and end not in reached:
        newest = {effect for cause, effect in edges if cause in newest} - reached
        reached |= newest
    return end in reached


def _without_component(edges: set[Edge], gone: int, heir: int | None) -> set[Edge]:
    """The arrows once a component has lost its last feature.

    ``heir`` takes over those that make no cycle. What came before it still precedes what followed.
    """
    causes = sorted(cause for cause, effect in edges if effect == gone)
    effects = sorted(effect for cause, effect in edges if cause == gone)
    kept = {edge for edge in edges if gone not in edge}
    wanted = list(product(causes, effects))
    if heir is not None:
        wanted = [*product(causes, [heir]), *product([heir], effects), *wanted]
    for cause, effect in wanted:
        if (cause, effect) in kept or _leads_to(kept, effect, cause):
            continue
        if heir in (cause, effect) or not _leads_to(kept, cause, effect):
            kept.add((cause, effect))
    return kept


def _without_empty_components(
    components: list[list[str]], edges: set[Edge], confounded: list[bool]
) -> CausalGraph:
    kept = [position for position, members in enumerate(components) if members]
    renumbered = {old: new for new, old in enumerate(kept)}
    return CausalGraph(
        [components[i] for i in kept],
        [(renumbered[cause], renumbered[effect]) for cause, effect in edges],
        [confounded[i] for i in kept],
    )


def _bring_confounding(graph: CausalGraph, moved: list[str]) -> bool:
    """A hidden common cause goes with its whole component, or with any two features of it."""
    for members, is_confounded in zip(graph.components, graph.confounded, strict=True):
        if is_confounded and len(set(members) & set(moved)) >= min(2, len(members)):
            return True
    return False


def _placed(graph: CausalGraph, edit: do.PlaceFeatures) -> CausalGraph:
    moved = list(dict.fromkeys(edit.features))
    heir = None
    if edit.where == "beside":
        heir = _component(graph, edit.beside)
        moved = [name for name in moved if name not in graph.components[heir]]
    if not moved:
        return graph
    components = [[name for name in members if name not in moved] for members in graph.components]
    edges = set(graph.edges)
    for position, members in enumerate(components):
        if not members:
            edges = _without_component(edges, position, heir)

    confounded = list(graph.confounded)
    if heir is not None:
        components[heir] += moved
        confounded[heir] |= _bring_confounding(graph, moved)
    elif edit.where != "out":
        if edit.where == "last":
            edges |= {(i, len(components)) for i, members in enumerate(components) if members}
        components.append(moved)
        confounded.append(_bring_confounding(graph, moved))
    return _without_empty_components(components, edges, confounded)


def _with_arrows(graph: CausalGraph, edges: list[Edge], words: Words) -> CausalGraph:
    try:
        return graph.replace(edges=edges)
    except InputError:
        # The same arrows between the features' labels are refused in the screen's words.
        CausalGraph([list(map(words.label, members)) for members in graph.components], edges)
        raise


def edit_graph(
    graph: CausalGraph, edit: do.GraphEdit, features: Sequence[str], words: Words = OWN_WORDS
) -> CausalGraph:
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
        return _with_arrows(graph, edges, words)
    confounded = list(graph.confounded)
    confounded[_component(graph, edit.member)] = edit.confounded
    return graph.replace(confounded=confounded)
