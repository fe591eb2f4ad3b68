"""The few features that count most against a row, and how often a fresh reference agrees."""

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.errors import InputError
from rshap_widget.work import batches

NO_FEATURE = -1
_REPLICATES = 400
_CELLS_REPLICATED_AT_ONCE = 1 << 12
_LEAST_SHARE_OF_THE_LARGEST = 1 / 20


def adverse_sign(*, higher_is_better: bool) -> float:
    return -1.0 if higher_is_better else 1.0


def check_count(k: object) -> None:
    if not isinstance(k, int | np.integer) or k < 1:
        raise InputError(f"k is the number of reasons, at least 1, not {k!r}.")


def replicates(values: Floats, deviations: Floats) -> Floats:
    """Bootstrap replicates of the values: rows by replicates by features."""
    # Poisson counts less one: how much more or less often a resample draws each share of rows.
    extra = np.random.default_rng(0).poisson(size=(_REPLICATES, deviations.shape[1])) - 1.0
    return np.asarray(
        values[:, None] + ((extra - extra.mean(axis=0)) / extra.std(axis=0)) @ deviations
    )


def matters(adverse: Floats) -> Mask:
    """Whether each value is adverse, and not negligible beside the largest on the last axis.

    >>> matters(np.array([40.0, 2.0, 1.9, -90.0])).tolist()
    [True, True, False, False]
    """
    least = _LEAST_SHARE_OF_THE_LARGEST * adverse.max(axis=-1, keepdims=True)
    return np.asarray((adverse > 0) & (adverse >= least))


def leading(adverse: Floats, k: int) -> Ints:
    """The positions of the ``k`` largest values along the last axis, or ``NO_FEATURE``."""
    order = np.argsort(-adverse, axis=-1, kind="stable")[..., :k]
    rounding = 1e-10 * np.abs(adverse).max(axis=-1, keepdims=True)
    largest = np.take_along_axis(adverse, order, axis=-1)
    return np.where(matters(largest) & (largest > rounding), order, NO_FEATURE)


def stability(values: Floats, deviations: Floats, signs: Floats | float, chosen: Ints) -> Floats:
    """For each chosen reason, the share of replicates that list it too.

    ``signs`` makes adverse values positive: one for all of the values, or one for each.
    """
    by_value = np.broadcast_to(signs, values.shape)
    shares = np.empty(chosen.shape)
    for part in batches(len(values), _CELLS_REPLICATED_AT_ONCE // values.shape[1]):
        adverse = by_value[part, None] * replicates(values[part], deviations[part])
        listed = leading(adverse, chosen.shape[1])
        shares[part] = (listed[..., None] == chosen[part, None, None]).any(axis=2).mean(axis=1)
    return shares
