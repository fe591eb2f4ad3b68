"""A partial causal order: a DAG whose nodes are sets of features."""

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from numbers import Integral
from typing import Any, Self

from pydantic import field_validator, model_validator

from rshap_widget import limits
from rshap_widget.errors import InputError, refuse_repeats, unknown
from rshap_widget.question.code import bracketed, call
from rshap_widget.question.frozen import PublicQuestion


def _members(component: Any) -> tuple[str, ...]:
    if isinstance(component, str | Integral):
        return (str(component),)
    names = [str(name) for name in component]
    return tuple(sorted(names) if isinstance(component, set | frozenset) else names)


def _listed(components: Any) -> list[Any]:
    if isinstance(components, str) or not isinstance(components, Iterable):
        raise InputError("A graph takes a list of components, each a list of feature names.")
    listed = list(components)
    limits.COMPONENTS.check(len(listed))
    return listed


class CausalGraph(PublicQuestion):
    """Components of features, and arrows between them.

    ``components`` is a list of lists of features, or a dict from a name to such a list. An end
    of an edge is a component's position or name, or any feature in it. Dependence inside a
    confounded component comes from a hidden common cause, so an intervention does not carry
    across it.
    """

    components: tuple[tuple[str, ...], ...]
    edges: tuple[tuple[int, int], ...]
    confounded: tuple[bool, ...]

    _public_names = (
        "components",
        "confounded",
        "edges",
        "features",
        "from_networkx",
        "from_order",
        "to_networkx",
    )

    def __init__(self, components: Any, edges: Iterable[Any] = (), confounded: Any = False) -> None:
        named = components if isinstance(components, dict) else {}
        members = [_members(c) for c in _listed(named.values() if named else components)]
        places = {name: i for i, component in enumerate(members) for name in component}
        places |= {str(name): i for i, name in enumerate(named)}

        def place(end: Any) -> int:
            if isinstance(end, Integral) and end not in named:
                return int(end)
            name = next(iter(_members(end)), "")
            if name not in places:
                raise unknown("end of an arrow", name, places)
            return places[name]

        pairs = [tuple(edge) if isinstance(edge, tuple | list) else (edge,) for edge in edges]
        if any(len(pair) != 2 for pair in pairs):
            raise InputError("Each edge is a pair: (cause, effect).")
        flags = confounded if isinstance(confounded, Iterable) else [confounded] * len(members)
        super().__init__(
            components=members,
            edges=[(place(cause), place(effect)) for cause, effect in pairs],
            confounded=list(flags),
        )

    @field_validator("edges")
    @classmethod
    def _each_edge_once(cls, edges: tuple[tuple[int, int], ...]) -> tuple[tuple[int, int], ...]:
        return tuple(sorted(set(edges)))

    @model_validator(mode="after")
    def _is_a_dag(self) -> Self:
        count = len(self.components)
        limits.COMPONENTS.check(count)
        refuse_repeats("feature", self.features)
        if not all(self.components):
            raise InputError("A component of the graph holds no feature.")
        if len(self.confounded) != count:
            raise InputError(f"confounded has {len(self.confounded)} flags for {count} components.")
        for edge in self.edges:
            if not all(0 <= end < count for end in edge):
                raise InputError(f"The edge {edge} names a component outside 0 to {count - 1}.")
        try:
            self.in_order()
        except CycleError as error:
            path = " → ".join(self.label(i) for i in error.args[1])
            raise InputError(f"The graph has a cycle: {path}.") from None
        return self

    @classmethod
    def from_order(cls, order: Sequence[Any], confounded: Any = False) -> Self:
        """Make every earlier component a parent of every later one."""
        components = _listed(order)
        edges = [(i, j) for j in range(len(components)) for i in range(j)]
        return cls(components, edges, confounded)

    @classmethod
    def from_networkx(cls, graph: Any) -> Self:
        """Read a DiGraph. A node is a feature or a tuple of them, or has a ``features`` list."""
        if not graph.is_directed():
            raise InputError("A causal graph needs arrows: pass a networkx DiGraph.")
        place = {node: i for i, node in enumerate(graph)}
        return cls(
            [facts.get("features", node) for node, facts in graph.nodes(data=True)],
            [(place[cause], place[effect]) for cause, effect in graph.edges()],
            [facts.get("confounded", False) for _, facts in graph.nodes(data=True)],
        )

    def to_networkx(self) -> Any:
        """A DiGraph whose nodes are features, or tuples of them, with a ``confounded`` flag."""
        import networkx

        nodes = [members[0] if len(members) == 1 else members for members in self.components]
        graph = networkx.DiGraph()
        for node, members, flag in zip(nodes, self.components, self.confounded, strict=True):
            graph.add_node(node, features=list(members), confounded=flag)
        graph.add_edges_from((nodes[cause], nodes[effect]) for cause, effect in self.edges)
        return graph

    @property
    def features(self) -> list[str]:
        return [name for component in self.components for name in component]

    def parents(self) -> list[list[int]]:
        parents: list[list[int]] = [[] for _ in self.components]
        for cause, effect in self.edges:
            parents[effect].append(cause)
        return parents

    def in_order(self) -> list[int]:
        """The components, causes first."""
        return list(TopologicalSorter(dict(enumerate(self.parents()))).static_order())

    def is_order(self) -> bool:
        """Whether ``from_order`` of the components gives this graph."""
        count = len(self.components)
        return len(self.edges) == count * (count - 1) // 2 and all(a < b for a, b in self.edges)

    def label(self, component: int) -> str:
        members = self.components[component]
        return members[0] if len(members) == 1 else "{" + ", ".join(members) + "}"

    def __repr__(self) -> str:
        arguments = [bracketed("[", (repr(list(members)) for members in self.components), "]")]
        if self.is_order():
            constructor = "CausalGraph.from_order"
        else:
            constructor = "CausalGraph"
            arguments.append(repr(list(self.edges)))
        if any(self.confounded):
            arguments.append(f"confounded={list(self.confounded)}")
        return call(constructor, arguments)

    def __str__(self) -> str:
        labels = [self.label(i) for i in range(len(self.components))]
        if self.is_order():
            text = " → ".join(labels) or "no order"
        else:
            linked = {end for edge in self.edges for end in edge}
            arrows = [f"{labels[cause]} → {labels[effect]}" for cause, effect in self.edges]
            text = "; ".join(arrows + [name for i, name in enumerate(labels) if i not in linked])
        hidden = [name for name, flag in zip(labels, self.confounded, strict=True) if flag]
        return text + (f" (confounded: {', '.join(hidden)})" if hidden else "")
