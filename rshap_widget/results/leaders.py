"""Which features a summary may name: those that lead by more than rounding and noise."""

import numpy as np

from rshap_widget.arrays import Floats, Ints

_FLOAT32_ROUNDING = 1e-6
FLOAT64_ROUNDING = 1e-14
# In standard errors. Any of many idle features may come out on top, so the first is high.
_CLEAR_OF_ZERO = 4
_CLEAR_OF_THE_NEXT = 2
_COUNTS_BY_PREFERENCE = (2, 1, 3, 4)


def _rounding_of(prediction: Floats, spread: Floats) -> Floats:
    size = prediction + spread
    # Small effects on a large prediction are real, and only a float64 model could show them.
    return np.minimum(_FLOAT32_ROUNDING * size, 1e-3 * spread) + FLOAT64_ROUNDING * size


def rounding(predictions: Floats, values: Floats) -> float:
    """The largest difference of means that could be rounding alone."""
    return float(_rounding_of(np.abs(predictions).mean(), np.abs(values).mean(axis=0).sum()))


def noise(predictions: Floats, values: Floats, errors: Floats) -> Floats:
    """For each row's values, how large rounding and sampling alone could make them."""
    rounded = _rounding_of(np.abs(predictions), np.abs(values).sum(axis=1))
    return rounded[:, None] + _CLEAR_OF_ZERO * errors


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
