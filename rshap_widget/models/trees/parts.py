"""Parts of the reference: the rows that reach a node if one chain of players is present.

A split cuts a part in two, the rows that agree with the explained row and those that differ. Of
the rows 0 to 2, the first and the last agree here:

>>> sets = np.zeros((4, LANES), np.uint64)
>>> sets[AGREEING, 0], sets[ALL_ROWS, 0] = 0b1101, 0b0111
>>> cut_set(sets, ALL_ROWS, 2, True), [f"{word:03b}" for word in sets[2:, 0]]
(2, ['101', '010'])
"""

from typing import Any, NamedTuple

import numpy as np

from rshap_widget.arrays import Bits, Records
from rshap_widget.compiled import inner
from rshap_widget.models.trees.chains import Chain
from rshap_widget.models.trees.lanes import LANES, bit_counts, load, spread, store, total
from rshap_widget.models.trees.layout import FEATURE, LOW, SET, SPAN, Nodes
from rshap_widget.models.trees.row_sets import EMPTY, RowSets
from rshap_widget.models.trees.set_weights import SetWeights, weight_among

# The first sets of a walk: the rows that agree at the split in hand, and the whole reference.
AGREEING, ALL_ROWS = 0, 1
PART = np.dtype(
    [
        ("rows", np.uint32),
        ("size", np.uint32),
        ("weight", float),
        ("last", np.uint32),
        ("length", np.uint32),
        ("bits", np.uint64),
    ]
)


class Part(NamedTuple):
    rows: int
    """Which of the walk's sets holds them."""
    size: int
    weight: float
    present: Chain


@inner
def _widened(number: Any) -> int:
    return int(np.int64(number))


@inner
def read_part(parts: Records, index: int) -> Part:
    part: Any = parts[np.uint64(index)]
    present = Chain(_widened(part["last"]), _widened(part["length"]), part["bits"])
    return Part(_widened(part["rows"]), _widened(part["size"]), part["weight"], present)


@inner
def append_part(parts: Records, stop: int, part: Part) -> int:
    """Returns the new stop. An empty part is left to be overwritten: that takes no branch."""
    record = parts[np.uint64(stop)]
    record["rows"] = part.rows
    record["size"] = part.size
    record["weight"] = part.weight
    record["last"] = part.present.last
    record["length"] = part.present.length
    record["bits"] = part.present.bits
    return stop + (part.size > 0)


@inner
def find_agreeing(nodes: Nodes, reference: RowSets, node: int, left: bool, sets: Bits) -> None:
    """Write the set of the rows that go the explained row's way at a split."""
    table, pool = nodes.table, reference.pool
    if table[node, SET]:
        high = reference.of_category_split[node]
        low = EMPTY
    else:
        missing_bin = nodes.bin_starts[table[node, FEATURE]]
        high = reference.up_to_bin[missing_bin + table[node, LOW] + table[node, SPAN]]
        low = reference.up_to_bin[missing_bin] if table[node, LOW] else EMPTY
    flip = spread(np.uint64(0) if left else ~np.uint64(0))
    words = pool.shape[1]
    for word in range(0, words, LANES):
        going_left = load(pool, high * words + word) ^ load(pool, low * words + word)
        store(sets, AGREEING * words + word, going_left ^ flip)


@inner
def cut_set(sets: Bits, rows: int, free: int, keep: bool) -> int:
    """Count a set's rows that agree. ``keep`` writes them at ``free``, and the others after."""
    words = sets.shape[1]
    counts = spread(np.uint64(0))
    for word in range(0, words, LANES):
        whole = load(sets, rows * words + word)
        agree = whole & load(sets, AGREEING * words + word)
        counts += bit_counts(agree)
        if keep:
            store(sets, free * words + word, agree)
            store(sets, (free + 1) * words + word, whole ^ agree)
    return _widened(total(counts))


@inner
def _agreeing_weight(part: Part, agree: int, sets: Bits, weights: SetWeights | None) -> float:
    if weights is None:  # Numba settles this as it compiles.
        return float(agree)
    if agree == 0:
        return 0.0
    if agree == part.size:
        return part.weight
    # The side with fewer rows is the quicker to weigh.
    most_agree = 2 * agree > part.size
    flip = ~np.uint64(0) if most_agree else np.uint64(0)
    weight = weight_among(sets[part.rows], sets[AGREEING], flip, weights)
    return part.weight - weight if most_agree else weight


@inner
def cut_part(
    part: Part, sets: Bits, free: int, keep: bool, weights: SetWeights | None
) -> tuple[Part, Part]:
    """The rows that agree, and those that differ. They have sets only under ``keep``."""
    agree = cut_set(sets, part.rows, free, keep)
    weight = _agreeing_weight(part, agree, sets, weights)
    return (
        Part(free, agree, weight, part.present),
        Part(free + 1, part.size - agree, part.weight - weight, part.present),
    )
