"""The problem that the worked examples of this package share.

The tree of ``models/trees/example.py`` gives 8 if a and b are both 1, and otherwise 0. The row has
both at 0, and the goal is at least 5. Moving a costs 1, and moving b costs 2. So positions 0 and 1
are a's staying and moving, and positions 2 and 3 are b's.
"""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Records
from rshap_widget.models.trees.example import ENSEMBLE, binned
from rshap_widget.plan.exact.branch_and_bound.models import Models
from rshap_widget.plan.exact.branch_and_bound.problem import (
    BLOCK,
    CONFLICT,
    PROGRESS,
    REQUIREMENT,
    Box,
    Goal,
    Margins,
    Rules,
    Scratch,
    Valleys,
)
from rshap_widget.plan.exact.branch_and_bound.valleys import arrange
from rshap_widget.plan.exact.options import Block, Encoded


class Example(NamedTuple):
    valleys: Valleys
    model: Margins
    goal: Goal
    rules: Rules
    box: Box
    """Of all positions."""
    scratch: Scratch
    progress: Records


def example() -> Example:
    starts = np.array([0, 2, 4])
    moved = binned((1, 1))
    blocks = [Block((Encoded(np.array([j]), moved[[j]]),), np.array([0, 1])) for j in range(2)]
    models = Models([ENSEMBLE], blocks, starts)
    own = [binned((0, 0))[:, 0]]
    valleys = Valleys(np.zeros(2, BLOCK), np.empty(4, np.int64), np.empty(4))
    arrange(starts, np.array([0.0, 1, 0, 2]), models.ranks, models.own_ranks(own), valleys)
    valleys.blocks["is_idle"] = True
    model = models.margins(own, valleys, {0})
    assert model is not None
    goal = Goal(np.array([(0, 1, 1, 5)], REQUIREMENT), np.ones((1, 1)))
    rules = Rules(
        moves=np.array([0, 1, 0, 1]),
        is_compound=np.zeros(2, bool),
        conflicts=np.empty(0, CONFLICT),
        earlier=np.empty((0, 2), np.int64),
        max_changes=2,
    )
    box = Box(np.array([0, 2]), np.array([1, 3]), np.array([0, 2]), np.array([3]))
    progress = np.array([(np.inf, 0, 0)], PROGRESS)
    return Example(valleys, model, goal, rules, box, Scratch.of(valleys, model, goal), progress)
