"""Rows' signatures in a bundle (``bundles.py``), and the keys that a signature stands for.

In the tree of ``example.py``, bit 0 says that a row goes left at a, and bit 1 that it does at b:

>>> from rshap_widget.models.trees.example import NODES, PLAYERS, binned
>>> from rshap_widget.models.trees.schedule import schedule
>>> from rshap_widget.models.trees.bundles import bundle
>>> steps = schedule(NODES, PLAYERS).steps
>>> [whole], _ = bundle(NODES, steps, 1000)
>>> bins, signatures = narrowed(binned((0, 0), (1, 0), (1, 1))), np.empty(3, np.uint16)
>>> sign(NODES, steps, whole, bins, signatures)
>>> signatures.tolist()
[3, 2, 0]
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rshap_widget.arrays import Bins, Records
from rshap_widget.compiled import inner
from rshap_widget.models.trees.keys import failures
from rshap_widget.models.trees.lanes import aligned
from rshap_widget.models.trees.layout import (
    FEATURE,
    LEFT,
    LOW,
    MISSING_BIN,
    RIGHT,
    SET,
    SPAN,
    Nodes,
)

Narrow = NDArray[np.uint16]
"""Bins or signatures, of which a vector holds twice as many as it does of ``Bins``."""
_ROWS_AT_ONCE = 4096
_NARROW_LANES = 32


def narrowed(bins: Bins) -> Narrow:
    """Whole vectors of rows. Those that are added have every value missing."""
    rows = bins.shape[1]
    narrow = aligned((len(bins), rows + -rows % _NARROW_LANES), np.uint16)
    narrow[:, :rows] = bins
    narrow[:, rows:] = MISSING_BIN
    return narrow


@inner
def _mark(
    nodes: Nodes, node: int, side: int, bit: int, bins: Narrow, start: int, signatures: Narrow
) -> None:
    """Set a bit in the signatures of the rows that go to one side of a split."""
    table = nodes.table
    mark, marks_left = np.uint16(1 << bit), side == LEFT
    values = bins[table[node, FEATURE], start:]
    offset = table[node, SET]
    if offset:
        for row in range(len(signatures)):
            left = nodes.sets[offset + values[row]] != 0
            signatures[row] |= mark if left == marks_left else np.uint16(0)
    else:
        low, span = np.uint16(table[node, LOW]), np.uint16(table[node, SPAN])
        for row in range(len(signatures)):
            left = np.uint16(values[row] - low) <= span
            signatures[row] |= mark if left == marks_left else np.uint16(0)


@inner
def sign(nodes: Nodes, steps: Records, bundle: Any, bins: Narrow, signatures: Narrow) -> None:
    """Write the rows' signatures, as many at a time as stay in the nearest cache."""
    for start in range(0, len(signatures), _ROWS_AT_ONCE):
        some = signatures[start : start + _ROWS_AT_ONCE]
        for row in range(len(some)):
            some[row] = 0
        index = bundle["first"]
        for split in range(bundle["splits"]):
            _mark(
                nodes,
                steps[index + split]["node"],
                LEFT,
                bundle["above"] + split,
                bins,
                start,
                some,
            )
        while steps[index]["depth"]:
            step = steps[index]
            index -= step["parent"]
            off_path = RIGHT if step["is_left"] else LEFT
            _mark(nodes, steps[index]["node"], off_path, step["parent_slot"], bins, start, some)


@inner
def signatures_before(bundle: Any, split: int) -> int:
    """How many signatures there are without the bits of this split and of later ones."""
    return int(1 << (bundle["above"] + split))


@inner
def list_keys(steps: Records, bundle: Any, keys: Bins) -> None:
    """Write each split's key (``keys.py``) for each signature that ends with that split's bit."""
    for signature in range(signatures_before(bundle, 0)):
        keys[0, signature] = signature << 1
    for split in range(bundle["splits"]):
        step = steps[bundle["first"] + split]
        here, half = keys[split], signatures_before(bundle, split)
        if split:
            parent = split - step["parent"]
            above, known = keys[parent], signatures_before(bundle, parent + 1) - 1
            side = LEFT if step["is_left"] else RIGHT
            for signature in range(half):
                key = above[np.uint64(signature & known)]
                here[signature] = failures(key, side, step["parent_slot"]) << np.uint64(1)
        going_left = here[half:]
        for signature in range(half):
            going_left[signature] = here[signature] | 1
