"""A walk lets players arrive one by one. Each is credited with the step that it causes."""

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.errors import InputError

FEWEST_PAIRS = 4


def coalitions_along(ranks: Ints, first: int = 1) -> Mask:
    """The coalitions of size ``first`` and up that a walk passes, short of the full one."""
    return np.asarray(ranks[..., None, :] < np.arange(first, ranks.shape[-1])[:, None])


def credits(path: Floats, end: Floats, ranks: Ints) -> Floats:
    """``path`` holds the outputs from the empty coalition on, and ``end`` that of the full one."""
    steps = np.diff(path, axis=-1, append=np.broadcast_to(end[..., None], (*path.shape[:-1], 1)))
    return np.take_along_axis(steps, np.broadcast_to(ranks, steps.shape), axis=-1)


def affordable_pairs(evaluations: int, pair_cost: int, exact_cost: int | None) -> int:
    """The pairs of walks that a budget pays for, after the row itself and the model's witness."""
    least = min(FEWEST_PAIRS * pair_cost, exact_cost or FEWEST_PAIRS * pair_cost) + 2
    if evaluations + 2 < least:
        raise InputError(
            f"A budget of {evaluations + 2:,} model evaluations is too small for any estimate. "
            f"The least that will do is {least}."
        )
    return evaluations // pair_cost
