"""The stacks of a walk (``walk.py``), which are made once and used for every tree and row.

A path of three splits has at most 1 + 2 + 4 parts, and a deep one no more than its rows at each:

>>> most_parts(3, 1000), most_parts(30, 3)
(8, 88)
"""

from typing import Any, NamedTuple

import numpy as np

from rshap_widget.arrays import Bits, Records
from rshap_widget.compiled import inner
from rshap_widget.models.trees.chains import LINK, NO_LINK, Chain
from rshap_widget.models.trees.lanes import aligned
from rshap_widget.models.trees.layout import Nodes
from rshap_widget.models.trees.parts import ALL_ROWS, PART
from rshap_widget.models.trees.row_sets import RowSets


class Visit(NamedTuple):
    """A node with its parts. The walk's memory is free from ``stop``, ``sets`` and ``links`` on."""

    node: int
    first: int
    stop: int
    sets: int
    links: int
    absent: Chain


_WAITING = np.dtype(
    [(name, np.int64) for name in ("node", "first", "stop", "sets", "links", "last", "length")]
    + [("bits", np.uint64)]
)


class Memory(NamedTuple):
    """Stacks, which grow as the walk goes down."""

    visits: Records
    parts: Records
    links: Records
    sets: Bits


def most_parts(depth: int, rows: int) -> int:
    """At the splits of one path together, and one to spare. A node's parts share no row."""
    doubling = min(depth, rows.bit_length())
    return (1 << doubling) + (depth - doubling) * rows


def memory_for(nodes: Nodes, reference: RowSets) -> Memory:
    """A split makes up to three parts, two sets and a link of each part, and one more link."""
    parts = most_parts(nodes.depth, reference.size)
    sets = aligned((2 * parts + ALL_ROWS + 1, reference.pool.shape[1]), np.uint64)
    everyone = np.arange(64 * sets.shape[1]) < reference.size
    sets[ALL_ROWS] = np.packbits(everyone, bitorder="little").view("<u8")
    links = np.empty(parts + nodes.depth + 1, LINK)
    links[NO_LINK] = 0
    return Memory(np.empty(nodes.depth + 2, _WAITING), np.empty(3 * parts + 1, PART), links, sets)


@inner
def push(visits: Records, top: int, visit: Visit) -> int:
    """Returns the new top. A visit with no part is left to be overwritten."""
    waiting = visits[np.uint64(top)]
    waiting["node"] = visit.node
    waiting["first"] = visit.first
    waiting["stop"] = visit.stop
    waiting["sets"] = visit.sets
    waiting["links"] = visit.links
    waiting["last"] = visit.absent.last
    waiting["length"] = visit.absent.length
    waiting["bits"] = visit.absent.bits
    return top + (visit.stop > visit.first)


@inner
def resume(waiting: Any) -> Visit:
    absent = Chain(waiting["last"], waiting["length"], waiting["bits"])
    first, stop = waiting["first"], waiting["stop"]
    return Visit(waiting["node"], first, stop, waiting["sets"], waiting["links"], absent)
