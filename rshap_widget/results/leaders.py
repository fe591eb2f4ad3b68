"""Which features a summary may name: those that lead by more than rounding and noise."""

import numpy as np

from rshap_widget.arrays import Floats, Ints

_FLOAT32_ROUNDING = 1e-6
FLOAT64_ROUNDING = 1e-14
# In standard errors. Any of many idle features may come out on top, so the first is high.
_CLEAR_OF_ZERO = 4
_CLEAR_OF_THE_NEXT = 2
_COUNTS_BY_PREFERENCE = (2, 1, 3, 4)


def rounding(predictions: Floats, values: Floats) -> float:
    """The largest difference of means that could be rounding alone."""
    spread = np.abs(values).mean(axis=0).sum()
    size = np.abs(predictions).mean() + spread
    # Small effects on a large prediction are real, and only a float64 model could show them.
    return float(min(_FLOAT32_ROUNDING * size, 1e-3 * spread) + FLOAT64_ROUNDING * size)


def leaders(sizes: Floats, errors: Floats, negligible: float) -> Ints:
    """The two largest, or as many as can be told from the rest: a tie is never cut in two."""
    order = np.argsort(-sizes, kind="stable")
    sizes, errors = np.append(sizes[order], 0), np.append(errors[order], 0)
    clear_of_zero = sizes > negligible + _CLEAR_OF_ZERO * errors
    lead = sizes[:-1] - sizes[1:]
    noise = _CLEAR_OF_THE_NEXT * np.hypot(errors[:-1], errors[1:])
    tied_with_next = lead <= 1e-6 * sizes[:-1] + noise
    for count in _COUNTS_BY_PREFERENCE:
        if count <= len(order) and clear_of_zero[:count].all() and not tied_with_next[count - 1]:
            return order[:count]
    return order[:0]
