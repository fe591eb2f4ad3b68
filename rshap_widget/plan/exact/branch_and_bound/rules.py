"""What a plan must keep to besides its goal: few changes, no conflict, and being a new plan.

After a plan that moves a alone, a must stay:

>>> from rshap_widget.plan.exact.branch_and_bound.example import example
>>> valleys, _, _, rules, box, _, _ = example()
>>> spare = hold_still(valleys, rules._replace(earlier=np.array([[1, 0]])), box)
>>> box.high.tolist()
[0, 3]
"""

import numpy as np

from rshap_widget.arrays import Ints
from rshap_widget.compiled import count_bits, inner
from rshap_widget.plan.exact.branch_and_bound.problem import Box, Rules, Valleys

# What ``find_offender`` says in place of a block.
KEPT, HOPELESS = -1, -2


@inner
def _moves_at(valleys: Valleys, rules: Rules, position: int) -> int:
    return int(rules.moves[valleys.options[position]])


@inner
def _compound_with_choice(rules: Rules, box: Box, block: int) -> bool:
    return bool(rules.is_compound[block] and box.low[block] < box.high[block])


@inner
def _excess_offender(valleys: Valleys, rules: Rules, box: Box) -> int:
    changes = 0
    offender = HOPELESS
    for block in range(len(box.point)):
        count = count_bits(np.uint64(_moves_at(valleys, rules, box.point[block])))
        changes += count
        if count > 1 and _compound_with_choice(rules, box, block):
            offender = block
    return offender if changes > rules.max_changes else KEPT


@inner
def _repeat_offender(valleys: Valleys, rules: Rules, box: Box, earlier: Ints) -> int:
    offender = HOPELESS
    for block in range(len(earlier)):
        if earlier[block] & ~_moves_at(valleys, rules, box.point[block]):
            return KEPT
        if earlier[block] and _compound_with_choice(rules, box, block):
            offender = block
    return offender


@inner
def find_offender(valleys: Valleys, rules: Rules, box: Box) -> int:
    """A block whose move could mend a rule that the box's point breaks, or KEPT, or HOPELESS."""
    offender = _excess_offender(valleys, rules, box)
    for index in range(len(rules.earlier)):
        found = _repeat_offender(valleys, rules, box, rules.earlier[index])
        if found != KEPT and offender != HOPELESS:
            offender = found
    for index in range(len(rules.conflicts)):
        conflict = rules.conflicts[index]
        one, other = conflict["block"], conflict["other_block"]
        has_one = valleys.options[box.point[one]] == conflict["option"]
        has_other = valleys.options[box.point[other]] == conflict["other"]
        if not (has_one and has_other) or offender == HOPELESS:
            continue
        offender = one if box.low[one] < box.high[one] else other
        if box.low[offender] == box.high[offender]:
            return HOPELESS
    return offender


@inner
def keeps_rules(valleys: Valleys, rules: Rules, point: Ints) -> bool:
    return find_offender(valleys, rules, Box(point, point, point, point)) == KEPT


@inner
def _last_change(valleys: Valleys, rules: Rules, box: Box, earlier: Ints) -> int:
    """The one block whose every move would make the box repeat an earlier plan, or -1."""
    last = -1
    for block in range(len(earlier)):
        if earlier[block] and _compound_with_choice(rules, box, block):
            return -1
        if earlier[block] & ~_moves_at(valleys, rules, box.point[block]):
            if last >= 0:
                return -1
            last = block
    return last


@inner
def hold_still(valleys: Valleys, rules: Rules, box: Box) -> int:
    """Fix each block that can only stay. Returns how many more blocks may start to move."""
    spare = rules.max_changes
    for index in range(len(box.point)):
        block = valleys.blocks[index]
        block["is_idle"] = box.point[index] == block["stay"]
        spare -= 1 - block["is_idle"]
    for index in range(len(box.point)):
        if spare == 0 and valleys.blocks[index]["is_idle"]:
            box.low[index] = box.high[index] = box.point[index]
    for index in range(len(rules.earlier)):
        last = _last_change(valleys, rules, box, rules.earlier[index])
        if last >= 0:
            box.low[last] = box.high[last] = box.point[last]
    return spare
