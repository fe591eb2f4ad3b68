"""A partial causal order: a DAG whose nodes are sets of features."""

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import combinations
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


def _edges_by_position(
    edges: Iterable[Any], components: list[tuple[str, ...]], names: list[Any]
) -> list[tuple[int, int]]:
    """Read edges whose ends are the positions or ``names`` of components, or features in them."""
    positions = {feature: i for i, members in enumerate(components) for feature in members}
    positions |= {str(name): i for i, name in enumerate(names)}

    def position(end: Any) -> int:
        if isinstance(end, Integral) and end not in names:
            return int(end)
        name = next(iter(_members(end)), "")
        if name not in positions:
            raise unknown("end of an arrow", name, positions)
        return positions[name]

    pairs = list(edges)
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
        raise InputError("Each edge is a pair: (cause, effect).")
    return [(position(cause), position(effect)) for cause, effect in pairs]


class CausalGraph(PublicQuestion):
    """Components of features, and arrows between them.

    Parameters
    ----------
    components : list of lists of str, or dict
        The features of each component, or a dict from a name to those. A lone feature needs no
        list, and a group's name stands for its columns.
    edges : iterable of pairs, optional
        ``(cause, effect)``. An end is a component's position or name, or any feature in it.
    confounded : bool or list of bool, default False
        For all components, or for each. Dependence inside a confounded component comes from a
        hidden common cause, so an intervention does not carry across it.

    Attributes
    ----------
    components : tuple of tuples of str
        The features of each component.
    edges : tuple of pairs of int
        The positions of each cause and its effect, sorted.
    confounded : tuple of bool
        One flag for each component.

    Raises
    ------
    InputError
        If the edges make a cycle, or a feature is named twice.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> print(rs.CausalGraph(["age", ["job", "savings"], "amount"], [("age", "job")]))
    age → {job, savings}; amount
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
        names = []
        if isinstance(components, dict):
            names = list(components)
            components = components.values()
        members = [_members(component) for component in _listed(components)]
        if not isinstance(confounded, Iterable):
            confounded = [confounded] * len(members)
        super().__init__(
            components=members,
            edges=_edges_by_position(edges, members, names),
            confounded=list(confounded),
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
        """Make every earlier component a parent of every later one.

        Parameters
        ----------
        order : list of lists of str
            The features of each component, causes first. A lone feature needs no list.
        confounded : bool or list of bool, default False
            Whether a hidden common cause lies behind all components, or behind each.

        Returns
        -------
        CausalGraph
            With an arrow between every two components.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> print(rs.CausalGraph.from_order([["age", "gender"], "job", "savings"]))
        {age, gender} → job → savings
        """
        components = _listed(order)
        edges = combinations(range(len(components)), 2)
        return cls(components, edges, confounded)

    @classmethod
    def from_networkx(cls, graph: Any) -> Self:
        """Read a networkx graph.

        Parameters
        ----------
        graph : networkx.DiGraph
            A node is a feature or a tuple of them, or has a ``features`` list. It may have a
            ``confounded`` flag.

        Returns
        -------
        CausalGraph
            With a component for each node.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import networkx
        >>> print(rs.CausalGraph.from_networkx(networkx.DiGraph([("age", "job")])))
        age → job
        """
        if not graph.is_directed():
            raise InputError("A causal graph needs arrows: pass a networkx DiGraph.")
        position = {node: i for i, node in enumerate(graph)}
        nodes = graph.nodes(data=True)
        return cls(
            components=[attributes.get("features", node) for node, attributes in nodes],
            edges=[(position[cause], position[effect]) for cause, effect in graph.edges()],
            confounded=[attributes.get("confounded", False) for _, attributes in nodes],
        )

    def to_networkx(self) -> Any:
        """Convert to a networkx graph.

        Returns
        -------
        networkx.DiGraph
            A node is a feature or a tuple of them, with ``features`` and ``confounded`` attributes.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> list(rs.CausalGraph.from_order(["age", ["job", "savings"]]).to_networkx().edges)
        [('age', ('job', 'savings'))]
        """
        import networkx

        nodes = [members[0] if len(members) == 1 else members for members in self.components]
        graph = networkx.DiGraph()
        for node, members, flag in zip(nodes, self.components, self.confounded, strict=True):
            graph.add_node(node, features=list(members), confounded=flag)
        graph.add_edges_from((nodes[cause], nodes[effect]) for cause, effect in self.edges)
        return graph

    @property
    def features(self) -> list[str]:
        """The features of all components, as one list."""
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
        all_are_linked = len(self.edges) == count * (count - 1) // 2
        return all_are_linked and all(cause < effect for cause, effect in self.edges)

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
            text = " → ".join(labels) if labels else "no order"
        else:
            linked = {end for edge in self.edges for end in edge}
            arrows = [f"{labels[cause]} → {labels[effect]}" for cause, effect in self.edges]
            text = "; ".join(arrows + [name for i, name in enumerate(labels) if i not in linked])
        hidden = [name for name, flag in zip(labels, self.confounded, strict=True) if flag]
        if hidden:
            text += f" (confounded: {', '.join(hidden)})"
        return text
