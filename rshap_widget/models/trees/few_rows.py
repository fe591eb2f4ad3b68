"""Walk trees for one explained row against all reference rows at once.

At a split, the reference rows that go the explained row's way just follow it. For the others the
way depends on the split's player, so the walk goes on twice: with the player present, and with it
absent. A state of the walk is a node, the chain of players fixed on the way there, and the set of
reference rows for which that is so.

Explain (1, 1) in the tree of ``example.py``. Against (0, 0), the leaf of 8 needs both a and b, and
each gets 4. The row (1, 0) agrees on a, so there b gets all 8:

>>> from rshap_widget.models.trees.example import NODES, PLAYERS, binned
>>> row, reference = binned((1, 1)), binned((0, 0), (1, 0))
>>> summed_values(NODES, range(1), row, reference, PLAYERS, 2)
array([[ 4., 12.]])

Give the first of those a weight of 3, and it counts three times:

>>> summed_values(NODES, range(1), row, reference, PLAYERS, 2, np.array([3.0, 1.0]))
array([[12., 20.]])

The same walk gives each reference row's margins, for the coalitions {}, {a}, {b} and {a, b}:

>>> [(_, margins)] = coalition_margins(NODES, np.zeros(1), row, reference, PLAYERS, 2)
>>> margins[0].T
array([[0., 0., 0., 8.],
       [0., 0., 8., 8.]])

This is the interventional Tree SHAP of Lundberg et al. (2020), "From local explanations to global
understanding with explainable AI for trees", Nature Machine Intelligence 2, with a set of
reference rows where that has one.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rshap_widget.arrays import Bins, Bits, Floats, Ints, Records
from rshap_widget.compiled import count_bits, inner, kernel, lowest_bit, masked_sum
from rshap_widget.models.trees.cells import cell_count
from rshap_widget.models.trees.chains import (
    ABSENT,
    NO_LINK,
    PRESENT,
    add_to_pairs,
    add_to_terms,
    add_to_values,
    standing,
    sum_subsets,
)
from rshap_widget.models.trees.layout import (
    FEATURE,
    LEFT,
    LOW,
    RIGHT,
    SET,
    SPAN,
    Nodes,
    goes_left,
    is_leaf,
)
from rshap_widget.models.trees.row_sets import EMPTY, RowSets, row_sets, rows_at_once
from rshap_widget.models.trees.set_weights import WORD, SetWeights, ordered_by_weight
from rshap_widget.models.trees.weights import leaf_weights
from rshap_widget.work import batches, checkpoint

_MARGIN_CELLS = 1 << 18
_NODES_AT_ONCE = 1 << 19
_ALL_ROWS = 0


class _State(NamedTuple):
    node: int
    rows: int
    """Which of ``_Walk.sets`` holds the reference rows."""
    size: int
    """How many rows that is."""
    weight: float
    """What they weigh together."""
    length: int
    """How many links the chain has."""
    present: int
    """How many of those are of present players."""


# A state that waits on the stack, with the link that it adds to the end of the chain.
_WAITING = np.dtype([*_State.__annotations__.items(), ("link", int)])


class _Walk(NamedTuple):
    """The memory of a depth-first walk."""

    stack: Records
    sets: Bits
    """All reference rows, then two sets for each level: those that agree, and that differ."""
    chain: Ints


class _Part(NamedTuple):
    """Some of a state's rows."""

    size: int
    weight: float


class _Fork(NamedTuple):
    """A split, as the explained row meets it."""

    with_row: int
    """The child that the explained row goes to."""
    against_row: int
    link: int
    standing: int


class _Agreeing(NamedTuple):
    """The reference rows that go the explained row's way: ``pool[high] ^ pool[low] ^ flip``."""

    high: int
    low: int
    flip: np.uint64


class _Totals(NamedTuple):
    """What leaves are added to: ``values``, or ``terms`` where ``coalitions`` is not 0."""

    weights: Floats
    values: Floats
    terms: Floats
    coalitions: int
    by_pairs: bool
    """Whether ``values`` has the cells of pairs."""


@inner
def _share_out(amount: float, chain: Ints, length: int, present: int, totals: _Totals) -> None:
    if totals.by_pairs:
        add_to_pairs(amount, chain, length, present, totals.weights, totals.values)
    else:
        add_to_values(amount, chain, length, present, totals.weights, totals.values)


@inner
def _push(stack: Records, top: int, state: _State, link: int) -> int:
    """Returns the new top. A state with no rows is left to be overwritten, which saves a branch."""
    waiting = stack[top]
    waiting["node"] = state.node
    waiting["rows"] = state.rows
    waiting["size"] = state.size
    waiting["weight"] = state.weight
    waiting["length"] = state.length
    waiting["present"] = state.present
    waiting["link"] = link
    return top + (state.size > 0)


@inner
def _resume(walk: _Walk, top: int) -> _State:
    waiting = walk.stack[top]
    if waiting["link"] != NO_LINK:
        walk.chain[waiting["length"] - 1] = waiting["link"]
    return _State(
        waiting["node"],
        waiting["rows"],
        waiting["size"],
        waiting["weight"],
        waiting["length"],
        waiting["present"],
    )


@inner
def _agreeing_rows(nodes: Nodes, reference: RowSets, node: int, left: bool) -> _Agreeing:
    table = nodes.table
    flip = np.uint64(0) if left else ~np.uint64(0)
    if table[node, SET]:
        return _Agreeing(reference.of_category_split[node], EMPTY, flip)
    missing_bin = nodes.bin_starts[table[node, FEATURE]]
    high = reference.up_to_bin[missing_bin + table[node, LOW] + table[node, SPAN]]
    low = reference.up_to_bin[missing_bin] if table[node, LOW] else EMPTY
    return _Agreeing(high, low, flip)


@inner
def _word_of(agreeing: _Agreeing, pool: Bits, word: int) -> np.uint64:
    return np.uint64(pool[agreeing.high, word] ^ pool[agreeing.low, word] ^ agreeing.flip)


@inner
def _credit_two_leaves(
    leaves: Floats, chain: Ints, state: _State, fork: _Fork, agree: _Part, totals: _Totals
) -> None:
    """Finish a split whose children are both leaves, knowing only how many rows ``agree``."""
    length, present = state.length, state.present
    differ = state.weight - agree.weight
    amount = leaves[fork.with_row] * agree.weight
    if fork.standing == ABSENT:
        amount += leaves[fork.against_row] * differ
    elif agree.size < state.size:
        chain[length] = fork.link
        if_present = leaves[fork.with_row] * differ
        _share_out(if_present, chain, length + 1, present + 1, totals)
        chain[length] = -fork.link
        if_absent = leaves[fork.against_row] * differ
        _share_out(if_absent, chain, length + 1, present, totals)
    _share_out(amount, chain, length, present, totals)


@inner
def _count_agreeing(sets: Bits, rows: int, agreeing: _Agreeing, pool: Bits) -> int:
    count = 0
    for word in range(pool.shape[1]):
        count += count_bits(sets[rows, word] & _word_of(agreeing, pool, word))
    return count


@inner
def _weight_among(rows: Bits, side: _Agreeing, pool: Bits, set_weights: SetWeights) -> float:
    """The weight of those ``rows`` that are on one side of a split."""
    even = set_weights.of_even_words
    weight = 0.0
    for index in range(len(even)):
        weight += count_bits(rows[index] & _word_of(side, pool, index)) * even[index]
    # Most words are empty. Listing the others as bits takes no branch.
    for first in range(len(even), len(rows), WORD):
        occupied = np.uint64(0)
        for place in range(min(WORD, len(rows) - first)):
            word: Any = np.uint64(first + place)
            bits = rows[word] & _word_of(side, pool, word)
            occupied |= np.uint64(bits != 0) << np.uint64(place)
        while occupied:
            word = np.uint64(first + lowest_bit(occupied))
            bits = rows[word] & _word_of(side, pool, word)
            weight += masked_sum(bits, set_weights.of_rows[word - np.uint64(len(even))])
            occupied &= occupied - np.uint64(1)
    return weight


@inner
def _weighed(
    sets: Bits,
    state: _State,
    agree: int,
    agreeing: _Agreeing,
    pool: Bits,
    set_weights: SetWeights | None,
) -> _Part:
    """The ``agree`` rows of a state that go the explained row's way, with their weight."""
    if set_weights is None:  # Numba settles this as it compiles.
        return _Part(agree, float(agree))
    if agree == 0:
        return _Part(0, 0.0)
    if agree == state.size:
        return _Part(agree, state.weight)
    # The side with fewer rows is the quicker to weigh.
    most_agree = 2 * agree > state.size
    fewer = _Agreeing(agreeing.high, agreeing.low, ~agreeing.flip if most_agree else agreeing.flip)
    weight = _weight_among(sets[state.rows], fewer, pool, set_weights)
    return _Part(agree, state.weight - weight if most_agree else weight)


@inner
def _branch(
    walk: _Walk,
    top: int,
    state: _State,
    fork: _Fork,
    agreeing: _Agreeing,
    pool: Bits,
    set_weights: SetWeights | None,
) -> int:
    """Part a state's rows into those that agree and those that differ, and push what follows."""
    stack, sets = walk.stack, walk.sets
    length, present = state.length, state.present
    # The next free pair. Rows that differ are in its second set, and are walked first.
    same = (state.rows | 1) + 1
    other = same + 1
    agree = 0
    for word in range(pool.shape[1]):
        along = sets[state.rows, word] & _word_of(agreeing, pool, word)
        sets[same, word] = along
        agree += count_bits(along)
    differ = state.size - agree
    if differ:
        for word in range(pool.shape[1]):
            sets[other, word] = sets[state.rows, word] ^ sets[same, word]
    weight = _weighed(sets, state, agree, agreeing, pool, set_weights).weight
    rest = state.weight - weight
    top = _push(stack, top, _State(fork.with_row, same, agree, weight, length, present), NO_LINK)
    if fork.standing == ABSENT:
        onward = _State(fork.against_row, other, differ, rest, length, present)
        return _push(stack, top, onward, NO_LINK)
    if_present = _State(fork.with_row, other, differ, rest, length + 1, present + 1)
    if_absent = _State(fork.against_row, other, differ, rest, length + 1, present)
    top = _push(stack, top, if_present, fork.link)
    return _push(stack, top, if_absent, -fork.link)


@inner
def _add_leaf(nodes: Nodes, tree: int, walk: _Walk, state: _State, totals: _Totals) -> None:
    leaf = nodes.values[state.node]
    if totals.coalitions:
        first = nodes.outputs[tree] * totals.coalitions
        add_to_terms(leaf, walk.chain, state.length, walk.sets[state.rows], totals.terms, first)
    else:
        _share_out(leaf * state.weight, walk.chain, state.length, state.present, totals)


@inner
def _walk_tree(
    nodes: Nodes,
    tree: int,
    players: Ints,
    own: Bins,
    reference: RowSets,
    set_weights: SetWeights | None,
    walk: _Walk,
    totals: _Totals,
) -> None:
    table = nodes.table
    total = float(reference.size) if set_weights is None else set_weights.total
    root = _State(nodes.roots[tree], _ALL_ROWS, reference.size, total, 0, 0)
    top = _push(walk.stack, 0, root, NO_LINK)
    while top:
        top -= 1
        state = _resume(walk, top)
        node = state.node
        if is_leaf(table, node):
            _add_leaf(nodes, tree, walk, state, totals)
            continue
        feature = table[node, FEATURE]
        left = goes_left(table, nodes.sets, node, own[feature])
        with_row: Any = np.int64(table[node, LEFT if left else RIGHT])
        against_row: Any = np.int64(table[node, RIGHT if left else LEFT])
        link = players[feature] + 1
        fork = _Fork(with_row, against_row, link, standing(walk.chain, state.length, link))
        # A feature of no player is one on which all rows agree.
        if fork.standing == PRESENT or link == NO_LINK:
            onward = _State(
                with_row, state.rows, state.size, state.weight, state.length, state.present
            )
            top = _push(walk.stack, top, onward, NO_LINK)
            continue
        agreeing = _agreeing_rows(nodes, reference, node, left)
        if not totals.coalitions and is_leaf(table, with_row) and is_leaf(table, against_row):
            # Most states are of this kind, and need no sets of their own.
            count = _count_agreeing(walk.sets, state.rows, agreeing, reference.pool)
            agree = _weighed(walk.sets, state, count, agreeing, reference.pool, set_weights)
            _credit_two_leaves(nodes.values, walk.chain, state, fork, agree, totals)
        else:
            top = _branch(walk, top, state, fork, agreeing, reference.pool, set_weights)


@kernel
def _walk_trees(
    nodes: Nodes,
    first: int,
    last: int,
    players: Ints,
    own: Bins,
    reference: RowSets,
    set_weights: SetWeights | None,
    totals: _Totals,
) -> None:
    words = reference.pool.shape[1]
    room = 2 * nodes.depth + 4
    sets = np.empty((room, words), np.uint64)
    sets[_ALL_ROWS] = ~np.uint64(0)
    sets[_ALL_ROWS, -1] >>= np.uint64(64 * words - reference.size)
    walk = _Walk(np.empty(room, _WAITING), sets, np.empty(nodes.depth + 1, np.int64))
    for tree in range(first, last):
        _walk_tree(nodes, tree, players, own, reference, set_weights, walk, totals)


def _walk_in_batches(
    nodes: Nodes,
    trees: range,
    players: Ints,
    own: Bins,
    reference: RowSets,
    set_weights: SetWeights | None,
    totals: _Totals,
) -> None:
    """A kernel cannot be interrupted, so each call of it gets a bounded number of nodes."""
    own = own.copy()
    trees_at_once = _NODES_AT_ONCE * len(nodes.outputs) // len(nodes.table)
    for batch in batches(len(trees), trees_at_once):
        some = trees[batch]
        _walk_trees(nodes, some.start, some.stop, players, own, reference, set_weights, totals)


def summed_values(
    nodes: Nodes,
    trees: range,
    rows: Bins,
    reference: Bins,
    players: Ints,
    count: int,
    row_weights: Floats | None = None,
    *,
    by_pairs: bool = False,
) -> Floats:
    """Marginal values of some trees, summed over the reference, as rows by cells (``cells.py``)."""
    weights = leaf_weights(min(nodes.depth, len(players)))
    values = np.zeros((rows.shape[1], cell_count(count, by_pairs)))
    for part in batches(reference.shape[1], rows_at_once(nodes)):
        others, set_weights = reference[:, part], None
        if row_weights is not None:
            order, set_weights = ordered_by_weight(row_weights[part])
            others = others.take(order, axis=1)
        sets = row_sets(nodes, others)
        for own, own_values in zip(rows.T, values, strict=True):
            totals = _Totals(
                weights, own_values, terms=np.empty((0, 0)), coalitions=0, by_pairs=by_pairs
            )
            _walk_in_batches(nodes, trees, players, own, sets, set_weights, totals)
    return values


def coalition_margins(
    nodes: Nodes, base: Floats, rows: Bins, reference: Bins, players: Ints, count: int
) -> Iterator[tuple[int, Floats]]:
    """See ``Core.coalition_margins``."""
    trees = range(len(nodes.outputs))
    coalitions = 1 << count
    step = min(max(16, _MARGIN_CELLS // (coalitions * len(base))), rows_at_once(nodes))
    for part in batches(reference.shape[1], step):
        sets = row_sets(nodes, reference[:, part])
        for i, own in enumerate(rows.T):
            checkpoint()
            terms = np.zeros((len(base) * coalitions, sets.size))
            terms[::coalitions] = base[:, None]
            totals = _Totals(np.empty((0, 0)), np.empty(0), terms, coalitions, by_pairs=False)
            _walk_in_batches(nodes, trees, players, own, sets, None, totals)
            sum_subsets(terms, coalitions)
            yield i, terms.reshape(len(base), coalitions, sets.size)
