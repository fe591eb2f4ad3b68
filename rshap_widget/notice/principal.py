"""Which values are large enough to be called a main reason, in a letter or on page one."""

import numpy as np

from rshap_widget.arrays import Floats, Mask

_LEAST_SHARE_OF_THE_LARGEST = 1 / 20


def matters(adverse: Floats) -> Mask:
    """Whether each value is adverse, and not negligible beside the largest on the last axis.

    >>> matters(np.array([40.0, 2.0, 1.9, -90.0])).tolist()
    [True, True, False, False]
    """
    least = _LEAST_SHARE_OF_THE_LARGEST * adverse.max(axis=-1, keepdims=True)
    return np.asarray((adverse > 0) & (adverse >= least))
