"""Sobol points in streams. The spread between streams gives the errors."""

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.shapley.uncertainty import widened

_BITS = 30


class Sobol:
    """Points of one Sobol sequence, each stream's shifted by an exclusive or of their digits."""

    def __init__(self, width: int, rng: np.random.Generator) -> None:
        from scipy.stats import qmc

        self._engine = qmc.Sobol(width, bits=_BITS, seed=rng)
        self._rng = rng
        self._digits = np.empty((0, width), np.int32)

    def shifts(self, count: int) -> Ints:
        return self._rng.integers(1 << _BITS, size=(count, self._digits.shape[1]))

    def points(self, indexes: Ints, shifts: Ints) -> Floats:
        while len(self._digits) <= indexes.max():
            more = self._engine.random(max(1, len(self._digits))) * (1 << _BITS)
            self._digits = np.vstack([self._digits, more.astype(np.int32)])
        return ((self._digits[indexes] ^ shifts) + 0.5) / (1 << _BITS)


def errors_between_streams(values: Floats, axis: int = 1) -> Floats:
    """The standard errors of the means over ``axis``, which counts streams."""
    streams = values.shape[axis]
    return widened(values.var(axis=axis, ddof=1) / streams, streams - 1)
