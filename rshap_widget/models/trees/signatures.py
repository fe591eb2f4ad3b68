"""Rows' signatures in a bundle (``bundles.py``), and the keys that a signature stands for.

In the tree of ``example.py``, bit 0 says that a row goes left at a, and bit 1 that it does at b:

>>> from rshap_widget.models.trees.example import NODES, PLAYERS, binned
>>> from rshap_widget.models.trees.schedule import schedule
>>> from rshap_widget.models.trees.bundles import bundle
>>> steps = schedule(NODES, PLAYERS).steps
>>> [whole], _ = bundle(steps, 1000)
>>> tests, signatures = np.empty(MOST_TESTS, TEST), np.empty(3, np.uint16)
>>> count = list_tests(NODES, steps, whole, tests)
>>> sign(NODES, tests[:count], binned((0, 0), (1, 0), (1, 1)).astype(np.uint16), 0, signatures)
>>> signatures.tolist()
[3, 2, 0]
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rshap_widget.arrays import Bins, Records
from rshap_widget.compiled import inner
from rshap_widget.models.trees.bundles import DEEPEST_BUNDLE, MOST_BITS
from rshap_widget.models.trees.keys import failures
from rshap_widget.models.trees.layout import FEATURE, LEFT, LOW, RIGHT, SET, SPAN, Nodes

Narrow = NDArray[np.uint16]
"""Bins or signatures, of which a vector holds twice as many as it does of ``Bins``."""
TEST = np.dtype([("node", np.uint32), ("if_left", np.uint16), ("if_right", np.uint16)])
"""A split, with the bit that it sets in a signature."""
MOST_TESTS = DEEPEST_BUNDLE + MOST_BITS


@inner
def list_tests(nodes: Nodes, steps: Records, bundle: Any, tests: Records) -> int:
    """Write the splits in a bundle and above it, and count them."""
    for split in range(bundle["splits"]):
        tests[split]["node"] = steps[bundle["first"] + split]["node"]
        tests[split]["if_left"] = 1 << (bundle["above"] + split)
        tests[split]["if_right"] = 0
    count: int = bundle["splits"]
    index = bundle["first"]
    while steps[index]["depth"]:
        step = steps[index]
        index -= step["parent"]
        failed = 1 << step["parent_slot"]
        tests[count]["node"] = steps[index]["node"]
        tests[count]["if_left"] = 0 if step["is_left"] else failed
        tests[count]["if_right"] = failed if step["is_left"] else 0
        count += 1
    return count


@inner
def sign(nodes: Nodes, tests: Records, bins: Narrow, start: int, signatures: Narrow) -> None:
    """Write the signatures of the rows from ``start`` on."""
    table = nodes.table
    for row in range(len(signatures)):
        signatures[row] = 0
    for index in range(len(tests)):
        node = tests[index]["node"]
        if_left, if_right = tests[index]["if_left"], tests[index]["if_right"]
        values = bins[table[node, FEATURE], start:]
        offset = table[node, SET]
        if offset:
            for row in range(len(signatures)):
                signatures[row] |= if_left if nodes.sets[offset + values[row]] else if_right
        else:
            low, span = np.uint16(table[node, LOW]), np.uint16(table[node, SPAN])
            for row in range(len(signatures)):
                signatures[row] |= if_left if np.uint16(values[row] - low) <= span else if_right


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
