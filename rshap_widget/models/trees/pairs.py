"""Share out a leaf between an explained row and the reference rows, knowing only their masks.

A mask has a bit for each slot that a row fails on the way to the leaf. Where the reference row
fails, the player must be present; where the explained row fails, absent. So a pair reaches the
leaf only if its masks share no bit.

An explained mask 0b01 never reaches it with the reference mask 0b11. With 0b10 it does, when slot
1 is present and slot 0 absent: slot 1 gains half of the leaf, and slot 0 loses as much.
"""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Bins, Bits, Floats
from rshap_widget.compiled import count_bits, inner, lowest_bit
from rshap_widget.models.trees.cells import pair_cell
from rshap_widget.models.trees.schedule import MOST_SLOTS
from rshap_widget.models.trees.weights import leaf_weights, pair_weights

_WEIGHTS = leaf_weights(MOST_SLOTS)
_BYTE_BITS = ((np.arange(256)[:, None] >> np.arange(8)) & 1).astype(float)


class ReferenceMasks(NamedTuple):
    """The reference at one leaf."""

    masks: Bins
    counts: Floats
    """How many rows have each mask, by their weights."""
    passing: Bits
    """For each slot, the set of the masks that lack it. One more set holds all of them."""
    slots: int


@inner
def fill_passing(reference: ReferenceMasks) -> None:
    for word in range((len(reference.masks) + 63) // 64):
        some = reference.masks[64 * word : 64 * word + 64]
        for slot in range(reference.slots + 1):
            bits = np.uint64(0)
            for index in range(len(some)):
                bits |= np.uint64(~(some[index] >> slot) & 1) << np.uint64(index)
            reference.passing[slot, word] = bits


@inner
def list_partners(own: np.uint64, reference: ReferenceMasks, partners: Bins) -> int:
    """List the masks that share no bit with ``own``, and count them."""
    found = 0
    for word in range((len(reference.masks) + 63) // 64):
        remaining = reference.passing[reference.slots, word]
        failed = own
        while failed:
            remaining &= reference.passing[np.uint64(lowest_bit(failed)), word]
            failed &= failed - np.uint64(1)
        while remaining:
            partners[np.uint64(found)] = 64 * word + lowest_bit(remaining)
            found += 1
            remaining &= remaining - np.uint64(1)
    return found


@inner
def _byte_at(mask: np.uint64, first: int) -> np.uint64:
    return (mask >> np.uint64(first)) & np.uint64(255)


@inner
def _credit_values(
    leaf: float, own: np.uint64, reference: ReferenceMasks, partners: Bins, answer: Floats
) -> None:
    """Add to one explained mask's value in each slot.

    Eight slots go at a time, each with a variable of its own, so that the sums stay in registers.
    """
    absent = np.uint64(count_bits(own))
    for first in range(0, reference.slots, 8):
        loss = gain0 = gain1 = gain2 = gain3 = gain4 = gain5 = gain6 = gain7 = 0.0
        for partner in partners:
            mask = np.uint64(reference.masks[partner])
            present = np.uint64(count_bits(mask))
            gain = reference.counts[partner] * _WEIGHTS[present, absent]
            loss += reference.counts[partner] * _WEIGHTS[absent, present]
            is_present = _BYTE_BITS[_byte_at(mask, first)]
            gain0 += gain * is_present[0]
            gain1 += gain * is_present[1]
            gain2 += gain * is_present[2]
            gain3 += gain * is_present[3]
            gain4 += gain * is_present[4]
            gain5 += gain * is_present[5]
            gain6 += gain * is_present[6]
            gain7 += gain * is_present[7]
        gains = (gain0, gain1, gain2, gain3, gain4, gain5, gain6, gain7)
        is_absent = _BYTE_BITS[_byte_at(own, first)]
        for bit in range(8):
            answer[first + bit] += leaf * (gains[bit] - loss * is_absent[bit])


@inner
def _add_with_each(amount: float, slot: int, others: np.uint64, answer: Floats) -> None:
    """Add to the pair of ``slot`` with each slot in a mask."""
    while others:
        answer[np.uint64(pair_cell(slot, lowest_bit(others)))] += amount
        others &= others - np.uint64(1)


@inner
def _add_within(single: float, pair: float, mask: np.uint64, answer: Floats) -> None:
    """Add to the value of each slot in a mask, and to each pair of them."""
    while mask:
        slot = lowest_bit(mask)
        mask &= mask - np.uint64(1)
        answer[np.uint64(pair_cell(slot, slot))] += single
        _add_with_each(pair, slot, mask, answer)


@inner
def _credit_pairs(
    leaf: float, own: np.uint64, reference: ReferenceMasks, partners: Bins, answer: Floats
) -> None:
    """As ``_credit_values``, for an answer that has the cells of pairs."""
    absent = count_bits(own)
    loss = among_absent = 0.0
    for partner in partners:
        mask = np.uint64(reference.masks[partner])
        present = count_bits(mask)
        amount = leaf * reference.counts[partner]
        both_present, mixed, both_absent = pair_weights(_WEIGHTS, present, absent)
        loss += amount * _WEIGHTS[absent, present]
        among_absent += amount * both_absent
        _add_within(amount * _WEIGHTS[present, absent], amount * both_present, mask, answer)
        while mask:
            _add_with_each(amount * mixed, lowest_bit(mask), own, answer)
            mask &= mask - np.uint64(1)
    _add_within(-loss, among_absent, own, answer)


@inner
def credit(
    leaf: float,
    own: np.uint64,
    reference: ReferenceMasks,
    partners: Bins,
    by_pairs: bool,
    answer: Floats,
) -> None:
    """Add to one explained mask's answer, which has room for whole bytes of cells."""
    if by_pairs:
        _credit_pairs(leaf, own, reference, partners, answer)
    else:
        _credit_values(leaf, own, reference, partners, answer)
