"""Tell from a model's predictions along a line whether it is smooth between the points tried."""

import numpy as np

from rshap_widget.arrays import Floats

_SHARE_OF_FLATS = 0.25
_JUMP = 4
_MOST_TURNS = 4
_SATURATED = 1e-4
_NOISE = 1e-6


def is_rough(line: Floats) -> bool:
    """Whether predictions at even steps from a plan show plateaus, jumps or zigzags.

    >>> steps = np.linspace(0, 3, 30)
    >>> is_rough(np.sin(steps)), is_rough(np.floor(steps)), is_rough(steps + (steps > 1))
    (False, True, True)
    """
    rises = np.diff(line)
    sizes = np.abs(rises)
    noise = _NOISE * np.abs(line).max()
    # A smooth probability ends flat too, at 0 or 1. That counts only if the plan is there.
    is_saturated = np.minimum(np.abs(line), np.abs(line - 1)) < _SATURATED
    is_flat = (rises == 0) & (is_saturated[0] | ~is_saturated[1:])
    is_jump = sizes[1:-1] > _JUMP * (sizes[:-2] + sizes[2:]) + noise
    is_turn = (rises[1:] * rises[:-1] < 0) & (sizes[1:] > noise)
    return bool(is_flat.mean() > _SHARE_OF_FLATS or is_jump.any() or is_turn.sum() > _MOST_TURNS)
