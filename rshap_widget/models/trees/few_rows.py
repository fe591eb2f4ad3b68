"""Walk trees for one explained row against all reference rows at once.

A state of the walk is a node, the players that must be present or absent to get there, and the
set of reference rows for which that is so.
"""

from collections.abc import Iterator

import numpy as np

from rshap_widget.arrays import Bins, Bits, Floats, Ints
from rshap_widget.compiled import count_bits, inner, kernel, lowest_bit
from rshap_widget.models.trees.layout import FEATURE, LEFT, LOW, RIGHT, SET, SPAN, Nodes, goes_left
from rshap_widget.models.trees.row_sets import RowSets, row_sets, rows_at_once
from rshap_widget.models.trees.weights import leaf_weights
from rshap_widget.work import batches, checkpoint

_MARGIN_CELLS = 1 << 18
_NODES_AT_ONCE = 1 << 19
_FREE, _PRESENT, _ABSENT = 0, 1, -1


@inner
def _credit(
    amount: float, chain: Ints, length: int, present: int, weights: Floats, values: Floats
) -> None:
    """Share out a leaf. The chain holds player + 1 for the present, and minus that otherwise."""
    gain = amount * weights[present, length - present]
    loss = -amount * weights[length - present, present]
    for link in range(length):
        values[abs(chain[link]) - 1] += gain if chain[link] > 0 else loss


@inner
def _spread(
    amount: float, chain: Ints, length: int, sets: Bits, rows: int, terms: Floats, first: int
) -> None:
    """Add a leaf to the Möbius terms of its reference rows' games."""
    present = absent = 0
    for link in range(length):
        bit = 1 << (abs(chain[link]) - 1)
        present |= bit if chain[link] > 0 else 0
        absent |= bit if chain[link] < 0 else 0
    for word in range(sets.shape[1]):
        some = absent
        while sets[rows, word]:
            signed = -amount if count_bits(np.uint64(some)) & 1 else amount
            line, remaining = np.uint64(first + (present | some)), sets[rows, word]
            while remaining:
                terms[line, np.uint64(64 * word + lowest_bit(remaining))] += signed
                remaining &= remaining - np.uint64(1)
            if some == 0:
                break
            some = (some - 1) & absent


@inner
def _push(
    stack: Ints,
    top: int,
    node: int | np.int64,
    rows: int,
    count: int,
    length: int,
    present: int,
    link: int,
) -> int:
    stack[top, 0], stack[top, 1], stack[top, 2] = node, rows, count
    stack[top, 3], stack[top, 4], stack[top, 5] = length, present, link
    return top + (count > 0)


@kernel
def _walk(
    nodes: Nodes,
    first_tree: int,
    last_tree: int,
    players: Ints,
    own: Bins,
    reference: RowSets,
    size: int,
    weights: Floats,
    values: Floats,
    terms: Floats,
    coalitions: int,
) -> None:
    """Add to ``values``; or, where ``coalitions`` is not 0, to ``terms``."""
    table, leaves, category_sets = nodes.table, nodes.values, nodes.sets
    pool, up_to_bin, bin_starts = reference.pool, reference.up_to_bin, nodes.bin_starts
    of_category_split = reference.of_category_split
    words, depth = pool.shape[1], nodes.depth
    sets = np.empty((2 * depth + 4, words), np.uint64)
    sets[0] = ~np.uint64(0)
    sets[0, -1] >>= np.uint64(64 * words - size)
    stack, chain = np.empty((2 * depth + 4, 6), np.int64), np.empty(depth + 1, np.int64)
    for tree in range(first_tree, last_tree):
        first_term = nodes.outputs[tree] * coalitions
        top = _push(stack, 0, nodes.roots[tree], 0, size, 0, 0, 0)
        while top:
            top -= 1
            node, rows, count = stack[top, 0], stack[top, 1], stack[top, 2]
            length, present = stack[top, 3], stack[top, 4]
            if stack[top, 5]:
                chain[length - 1] = stack[top, 5]
            if table[node, LEFT] == node:
                if coalitions:
                    _spread(leaves[node], chain, length, sets, rows, terms, first_term)
                else:
                    _credit(leaves[node] * count, chain, length, present, weights, values)
                continue
            line = np.int64(table[node, FEATURE])
            left = goes_left(table, category_sets, node, own[line])
            with_row = np.int64(table[node, LEFT if left else RIGHT])
            against_row = np.int64(table[node, RIGHT if left else LEFT])
            link, side = players[line] + 1, _FREE
            for earlier in range(length):
                side += (chain[earlier] == link) - (chain[earlier] == -link)
            if side == _PRESENT or link == 0:
                top = _push(stack, top, with_row, rows, count, length, present, 0)
                continue
            if table[node, SET]:
                high, low = of_category_split[node], 0
            else:
                high = up_to_bin[bin_starts[line] + table[node, LOW] + table[node, SPAN]]
                low = up_to_bin[bin_starts[line]] if table[node, LOW] else 0
            flip = np.uint64(0) if left else ~np.uint64(0)
            agree, agreeing = (rows | 1) + 1, 0
            if (
                not coalitions
                and table[with_row, LEFT] == with_row
                and (table[against_row, LEFT] == against_row)
            ):
                # Above two leaves only the count is needed, and so it is for most states.
                for word in range(words):
                    along = pool[high, word] ^ pool[low, word] ^ flip
                    agreeing += count_bits(sets[rows, word] & along)
                differing = count - agreeing
                amount = leaves[with_row] * agreeing
                if side == _ABSENT:
                    amount += leaves[against_row] * differing
                elif differing:
                    chain[length] = link
                    _credit(
                        leaves[with_row] * differing,
                        chain,
                        length + 1,
                        present + 1,
                        weights,
                        values,
                    )
                    chain[length] = -link
                    _credit(
                        leaves[against_row] * differing, chain, length + 1, present, weights, values
                    )
                _credit(amount, chain, length, present, weights, values)
                continue
            for word in range(words):
                along = sets[rows, word] & (pool[high, word] ^ pool[low, word] ^ flip)
                sets[agree, word] = along
                agreeing += count_bits(along)
            differing = count - agreeing
            if differing:
                for word in range(words):
                    sets[agree + 1, word] = sets[rows, word] ^ sets[agree, word]
            top = _push(stack, top, with_row, agree, agreeing, length, present, 0)
            if side == _ABSENT:
                top = _push(stack, top, against_row, agree + 1, differing, length, present, 0)
            else:
                top = _push(
                    stack, top, with_row, agree + 1, differing, length + 1, present + 1, link
                )
                top = _push(
                    stack, top, against_row, agree + 1, differing, length + 1, present, -link
                )


@kernel
def _sum_subsets(terms: Floats, coalitions: int) -> None:
    bit = 1
    while bit < coalitions:
        for line in range(len(terms)):
            if line & bit:
                for row in range(terms.shape[1]):
                    terms[line, row] += terms[line - bit, row]
        bit *= 2


def _walk_trees(
    nodes: Nodes,
    trees: range,
    players: Ints,
    own: Bins,
    sets: RowSets,
    size: int,
    values: Floats,
    terms: Floats,
    coalitions: int,
) -> None:
    weights, own = leaf_weights(min(nodes.depth, len(players))), own.copy()
    step = _NODES_AT_ONCE * len(nodes.outputs) // len(nodes.table)
    for some in batches(len(trees), step):
        first, last = trees.start + some.start, trees.start + some.stop
        _walk(nodes, first, last, players, own, sets, size, weights, values, terms, coalitions)


def summed_values(
    nodes: Nodes, trees: range, rows: Bins, reference: Bins, players: Ints, count: int
) -> Floats:
    """Marginal values of some trees, summed over the reference."""
    values = np.zeros((rows.shape[1], count))
    for part in batches(reference.shape[1], rows_at_once(nodes)):
        sets, size = row_sets(nodes, reference[:, part]), part.stop - part.start
        for own, into in zip(rows.T, values, strict=True):
            _walk_trees(nodes, trees, players, own, sets, size, into, np.empty((0, 0)), 0)
    return values


def coalition_margins(
    nodes: Nodes, base: Floats, rows: Bins, reference: Bins, players: Ints, count: int
) -> Iterator[tuple[int, Floats]]:
    trees, coalitions = range(len(nodes.outputs)), 1 << count
    step = min(max(16, _MARGIN_CELLS // (coalitions * len(base))), rows_at_once(nodes))
    for part in batches(reference.shape[1], step):
        sets, size = row_sets(nodes, reference[:, part]), part.stop - part.start
        for i, own in enumerate(rows.T):
            checkpoint()
            terms = np.zeros((len(base) * coalitions, size))
            terms[::coalitions] = base[:, None]
            _walk_trees(nodes, trees, players, own, sets, size, np.empty(0), terms, coalitions)
            _sum_subsets(terms, coalitions)
            yield i, terms.reshape(len(base), coalitions, size)
