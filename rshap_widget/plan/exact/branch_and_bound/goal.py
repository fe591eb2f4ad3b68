"""How far margins are from meeting a requirement, and in which direction it lies.

>>> round(soft_extreme(np.log([1.0, 3.0]), 1.0), 3)  # The logarithm of 1 + 3.
1.386
"""

from typing import Any

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.compiled import inner
from rshap_widget.plan.exact.branch_and_bound.problem import Goal, Margins, Scratch


@inner
def soft_extreme(scores: Floats, sign: float) -> float:
    if len(scores) == 1:
        return float(scores[0])
    most = -np.inf
    for index in range(len(scores)):
        most = max(most, sign * scores[index])
    total = 0.0
    for index in range(len(scores)):
        total += np.exp(sign * scores[index] - most)
    return float(sign * (most + np.log(total)))


@inner
def add_up(model: Margins, point: Ints, margins: Floats) -> None:
    """Write the margins at ``point``, whose leaves the trees already hold."""
    for output in range(len(margins)):
        margins[output] = model.base[output]
    for index in range(len(model.trees)):
        margins[model.trees[index]["output"]] += model.trees[index]["held"]
    for row in range(len(model.term_outputs)):
        for block in range(len(point)):
            margins[model.term_outputs[row]] += model.terms[row, point[block]]


@inner
def face(goal: Goal, requirement: Any, scratch: Scratch) -> float:
    """Write a requirement's scores and its gradient as the direction. Returns its shortfall.

    A soft minimum is concave, so it never gains more than the margins do along that gradient.
    """
    weights = goal.weights[requirement["start"] : requirement["stop"]]
    scores = scratch.scores[: len(weights)]
    for score in range(len(scores)):
        scores[score] = 0.0
        for output in range(len(scratch.margins)):
            scores[score] += weights[score, output] * scratch.margins[output]
    achieved = soft_extreme(scores, requirement["sign"])
    for output in range(len(scratch.margins)):
        scratch.direction[output] = 0.0
    for score in range(len(scores)):
        share = np.exp(requirement["sign"] * (scores[score] - achieved))
        for output in range(len(scratch.margins)):
            scratch.direction[output] += share * weights[score, output]
    return float(requirement["least"] - achieved)
