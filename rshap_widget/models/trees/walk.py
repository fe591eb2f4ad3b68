"""The walk of one explained row down a tree, with all of the reference in tow.

At a split, the reference rows that go the explained row's way just follow it. For the others the
way depends on the split's player: they follow if it is present, and take the other child if it is
absent. So the absent players belong to a node, and its rows fall into parts by the present ones.

``few_rows.py`` has a worked example, and the source.
"""

from typing import Any, NamedTuple

import numpy as np

from rshap_widget.arrays import Bins, Floats, Ints
from rshap_widget.compiled import inner, kernel
from rshap_widget.models.trees.chains import (
    NO_LINK,
    Chain,
    add_to_links,
    add_to_pairs,
    add_to_terms,
    extended,
    holds,
    settle,
)
from rshap_widget.models.trees.layout import FEATURE, LEFT, RIGHT, Nodes, goes_left, is_leaf
from rshap_widget.models.trees.parts import (
    ALL_ROWS,
    Part,
    append_part,
    cut_part,
    find_agreeing,
    read_part,
)
from rshap_widget.models.trees.row_sets import RowSets
from rshap_widget.models.trees.set_weights import SetWeights
from rshap_widget.models.trees.walk_memory import Memory, Visit, push, resume


class Totals(NamedTuple):
    """What leaves are added to: ``cells``, or ``terms`` where it has any outputs."""

    player_count: int
    weights: Floats
    cells: Floats
    by_pairs: bool
    terms: Floats
    """Outputs by coalitions by reference rows."""


@inner
def _add_leaf(leaf: float, output: int, visit: Visit, memory: Memory, totals: Totals) -> None:
    links, absent = memory.links, visit.absent
    if len(totals.terms):
        for index in range(visit.first, visit.stop):
            part = read_part(memory.parts, index)
            add_to_terms(leaf, part.present, absent, memory.sets[part.rows], totals.terms[output])
        return
    loss = 0.0
    for index in range(visit.first, visit.stop):
        part = read_part(memory.parts, index)
        amount = leaf * part.weight
        loss += add_to_links(amount, part.present, absent, totals.weights, links)
        if totals.by_pairs:
            add_to_pairs(amount, part.present, absent, totals.weights, links, totals.cells)
    links[np.uint64(absent.last)]["credit"] -= loss


class _Fork(NamedTuple):
    """A split, as the explained row meets it."""

    with_row: int
    """The child that the explained row goes to."""
    against_row: int
    player: int
    needs_sets: bool


@inner
def _branch(
    visit: Visit, fork: _Fork, count: int, weights: SetWeights | None, memory: Memory
) -> tuple[Visit, Visit]:
    """Cut each part at a split. Returns the visits against the explained row, and with it."""
    parts, links, player = memory.parts, memory.links, fork.player
    is_absent = holds(visit.absent, player, links, count)
    absent = visit.absent if is_absent else extended(visit.absent, player, links, visit.links)
    free_link = visit.links + (not is_absent)
    links_against = free_link
    free_set = visit.sets
    against = visit.stop
    first_along = visit.stop + (visit.stop - visit.first)
    along = first_along
    for index in range(visit.first, visit.stop):
        part = read_part(parts, index)
        if holds(part.present, player, links, count):
            along = append_part(parts, along, part)
            continue
        agree, differ = cut_part(part, memory.sets, free_set, fork.needs_sets, weights)
        free_set += 2
        along = append_part(parts, along, agree)
        against = append_part(parts, against, differ)
        if not is_absent:
            present = extended(part.present, player, links, free_link)
            free_link += differ.size > 0
            along = append_part(
                parts, along, Part(differ.rows, differ.size, differ.weight, present)
            )
    return (
        Visit(fork.against_row, visit.stop, against, free_set, links_against, absent),
        Visit(fork.with_row, first_along, along, free_set, free_link, visit.absent),
    )


@inner
def _finish(
    leaves: Floats,
    visit: Visit,
    fork: _Fork,
    weights: SetWeights | None,
    memory: Memory,
    totals: Totals,
) -> None:
    """Add both leaves of a split to the values. Most parts end so, and need no sets or links."""
    links, player, shares = memory.links, fork.player, totals.weights
    is_absent = holds(visit.absent, player, links, totals.player_count)
    absent, one = np.uint64(visit.absent.length), np.uint64(1)
    loss = value = 0.0
    for index in range(visit.first, visit.stop):
        part = read_part(memory.parts, index)
        differ = 0.0
        if not holds(part.present, player, links, totals.player_count):
            differ = cut_part(part, memory.sets, visit.sets, False, weights)[1].weight
        either_way = leaves[fork.with_row] * (part.weight - differ)
        if_present = leaves[fork.with_row] * differ
        if_absent = leaves[fork.against_row] * differ
        if is_absent:
            either_way += if_absent
            if_present = if_absent = 0.0
        present = np.uint64(part.present.length)
        won = if_present * shares[present + one, absent]
        lost = if_absent * shares[absent + one, present]
        gain = either_way * shares[present, absent] + if_absent * shares[present, absent + one]
        links[np.uint64(part.present.last)]["credit"] += gain + won
        loss += either_way * shares[absent, present] + if_present * shares[absent, present + one]
        loss += lost
        value += won - lost
    links[np.uint64(visit.absent.last)]["credit"] -= loss
    totals.cells[player] += value


@inner
def _walk_tree(
    nodes: Nodes,
    tree: int,
    players: Ints,
    own: Bins,
    reference: RowSets,
    weights: SetWeights | None,
    memory: Memory,
    totals: Totals,
) -> None:
    """The first of the memory's parts must be the whole reference."""
    table, visits = nodes.table, memory.visits
    live_links = NO_LINK + 1
    nobody = Chain(NO_LINK, 0, np.uint64(0))
    top = push(visits, 0, Visit(nodes.roots[tree], 0, 1, ALL_ROWS + 1, live_links, nobody))
    while top:
        top -= 1
        visit = resume(visits[np.uint64(top)])
        settle(memory.links, visit.links, live_links, totals.by_pairs, totals.cells)
        live_links = visit.links
        node = visit.node
        if is_leaf(table, node):
            _add_leaf(nodes.values[node], nodes.outputs[tree], visit, memory, totals)
            continue
        feature = table[node, FEATURE]
        left = goes_left(table, nodes.sets, node, own[feature])
        with_row: Any = np.int64(table[node, LEFT if left else RIGHT])
        against_row: Any = np.int64(table[node, RIGHT if left else LEFT])
        if players[feature] < 0:  # All rows agree on a feature of no player.
            visits[top]["node"] = with_row
            top += 1
            continue
        # Most parts are cut just above two leaves, where their sizes are enough.
        is_last = is_leaf(table, with_row) & is_leaf(table, against_row)
        fork = _Fork(with_row, against_row, players[feature], len(totals.terms) > 0 or not is_last)
        find_agreeing(nodes, reference, node, left, memory.sets)
        if not fork.needs_sets and not totals.by_pairs:
            _finish(nodes.values, visit, fork, weights, memory, totals)
            continue
        against, along = _branch(visit, fork, totals.player_count, weights, memory)
        live_links = along.links
        top = push(visits, top, against)
        top = push(visits, top, along)
    settle(memory.links, NO_LINK + 1, live_links, totals.by_pairs, totals.cells)


@kernel
def walk_trees(
    nodes: Nodes,
    first: int,
    last: int,
    players: Ints,
    own: Bins,
    reference: RowSets,
    weights: SetWeights | None,
    memory: Memory,
    totals: Totals,
) -> None:
    """Add the leaves of the trees from ``first`` up to ``last`` to the totals."""
    weight = float(reference.size) if weights is None else weights.total
    whole = Part(ALL_ROWS, reference.size, weight, Chain(NO_LINK, 0, np.uint64(0)))
    append_part(memory.parts, 0, whole)
    for tree in range(first, last):
        _walk_tree(nodes, tree, players, own, reference, weights, memory, totals)
