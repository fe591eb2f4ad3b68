"""The normal distribution function for many scores at once, to within 1e-12.

Between the points of a fine grid it is the cubic with the right heights and slopes at both ends.

>>> normal_shares(np.array([-np.inf, 0, 1.96, 40])).round(6)
array([0.      , 0.5     , 0.975002, 1.      ])
"""

import numpy as np
from scipy.special import ndtr

from rshap_widget.arrays import Floats
from rshap_widget.compiled import kernel

_REACH = 8.5
_STEPS_A_UNIT = 256


def _cubics() -> Floats:
    """Steps by coefficients, of the share of the step that is gone, from the constant on."""
    grid = np.arange(-_REACH * _STEPS_A_UNIT, _REACH * _STEPS_A_UNIT + 2) / _STEPS_A_UNIT
    heights = ndtr(grid)
    slopes = np.exp(-(grid**2) / 2) / np.sqrt(2 * np.pi) / _STEPS_A_UNIT
    rises, first, last = np.diff(heights), slopes[:-1], slopes[1:]
    square = 3 * rises - 2 * first - last
    return np.column_stack([heights[:-1], first, square, rises - first - square])


_CUBICS = _cubics()


@kernel
def _interpolate(cubics: Floats, scores: Floats) -> Floats:
    shares = np.empty(len(scores))
    for i in range(len(scores)):
        within_reach = min(scores[i], _REACH) if scores[i] > -_REACH else -_REACH
        place = (within_reach + _REACH) * _STEPS_A_UNIT
        step = np.uint32(place)
        gone = place - step
        upper = cubics[step, 2] + gone * cubics[step, 3]
        shares[i] = cubics[step, 0] + gone * (cubics[step, 1] + gone * upper)
    return shares


def normal_shares(scores: Floats) -> Floats:
    return _interpolate(_CUBICS, np.ravel(scores)).reshape(scores.shape)
