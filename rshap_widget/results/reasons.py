"""The few features that count most against a row, and how often a fresh reference agrees."""

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.work import spans

_REPLICATES = 400


def replicates(values: Floats, deviations: Floats) -> Floats:
    """Bootstrap replicates of the values: rows by replicates by features."""
    # Poisson counts less one: how much more or less often a resample draws each share of rows.
    extra = np.random.default_rng(0).poisson(size=(_REPLICATES, deviations.shape[1])) - 1.0
    return np.asarray(
        values[:, None] + ((extra - extra.mean(axis=0)) / extra.std(axis=0)) @ deviations
    )


def leading(adverse: Floats, k: int) -> Ints:
    """The places of the ``k`` largest values along the last axis, -1 where none is adverse."""
    order = np.argsort(-adverse, axis=-1, kind="stable")[..., :k]
    rounding = 1e-10 * np.abs(adverse).max(axis=-1, keepdims=True)
    return np.where(np.take_along_axis(adverse, order, axis=-1) > rounding, order, -1)


def stability(values: Floats, deviations: Floats, signs: Floats, chosen: Ints) -> Floats:
    """For each chosen reason, the share of replicates that list it too."""
    shares = np.empty(chosen.shape)
    for part in spans(len(values), 4096 // values.shape[1]):
        listed = leading(
            replicates(values[part], deviations[part]) * signs[part, None, None], chosen.shape[1]
        )
        shares[part] = (listed[..., None] == chosen[part, None, None]).any(axis=2).mean(axis=1)
    return shares
