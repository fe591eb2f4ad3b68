"""What the exact search is asked: choose one option from each block, at the least total cost.

A *block* is usually one feature that may change. Features that a formula ties together make one.
Options are numbered through all blocks, and the first of each block is to stay as the row is.
"""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.models.core import Features

USUAL_BUDGET = 2_000_000_000
"""Units of work for one row: about two seconds."""


class Encoded(NamedTuple):
    """What one model's core makes of one block's options."""

    features: Ints
    """The core's features that the block decides. No other block has them, and it may be empty."""
    values: Features
    """Those features by the block's options, without the first, which the row supplies."""


class Block(NamedTuple):
    encoded: tuple[Encoded, ...]
    """One for each model."""
    moves: Ints
    """For each option, a bit for each of the block's changes that it makes: 0 to stay, and 1 for
    every other option of a block with one change."""


class Requirement(NamedTuple):
    """A bound on one model's margins. ``weights @ margins`` are its *scores*.

    With one score, that must reach ``least``. With several, as under a softmax, their soft
    maximum (``sign`` 1) or soft minimum (``sign`` -1) must.
    """

    model: int
    weights: Floats
    sign: float
    least: float

    def achieved(self, margins: Floats) -> float:
        return float(self.sign * np.logaddexp.reduce(self.sign * (self.weights @ margins)))


class Case(NamedTuple):
    """One way to meet the goal: all of its requirements, if any, by its options alone."""

    requirements: tuple[Requirement, ...]
    allowed: Mask | None = None
    """For each option. It may forbid staying. ``None`` allows all."""


class Solution(NamedTuple):
    options: Ints
    """For each block, its option, counted within the block, so that 0 stays."""
    case: int
    is_cheapest: bool
    """Whether that is proved, as it is unless the budget ran out."""


class Solutions(NamedTuple):
    found: list[Solution]
    """Cheapest first."""
    is_complete: bool
    """Whether no search was cut short. If so, an empty ``found`` proves that there is none."""
