"""Players arrive one by one along a permutation. Each is credited with the step that it causes."""

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask


def coalitions_along(ranks: Ints) -> Mask:
    """The coalitions that a permutation passes through, between the empty and the full one."""
    return np.asarray(ranks[..., None, :] < np.arange(1, ranks.shape[-1])[:, None])


def credits(path: Floats, end: Floats, ranks: Ints) -> Floats:
    """``path`` holds the outputs from the empty coalition on, and ``end`` that of the full one."""
    steps = np.diff(path, axis=-1, append=np.broadcast_to(end[..., None], (*path.shape[:-1], 1)))
    return np.take_along_axis(steps, np.broadcast_to(ranks, steps.shape), axis=-1)
