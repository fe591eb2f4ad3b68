"""Fit the sampler that a question names, once for each set of rows."""

import hashlib
from collections.abc import Callable

import numpy as np

from rshap_widget import limits
from rshap_widget.arrays import Floats, Mask
from rshap_widget.cache import Cache
from rshap_widget.question.value_functions import Empirical, SamplerChoice, SamplerName
from rshap_widget.samplers.auto import AutoSampler
from rshap_widget.samplers.empirical import EmpiricalSampler
from rshap_widget.samplers.gaussian import CopulaSampler, GaussianSampler
from rshap_widget.samplers.sampler import Sampler
from rshap_widget.table import weighted
from rshap_widget.table.table import Table

# How each sampler is made from the reference rows, a seed and the rows' weights.
_BY_NAME: dict[SamplerName, Callable[[Table, int, Floats | None], Sampler]] = {
    "auto": AutoSampler,
    "gaussian": GaussianSampler,
    "copula": CopulaSampler,
    "empirical": lambda table, _seed, weights: EmpiricalSampler(Empirical(), table, weights),
}
_FAR = 3.0


def fit(choice: SamplerChoice, table: Table, seed: int, weights: Floats | None = None) -> Sampler:
    """No weight may be 0."""
    limits.SAMPLER_COLUMNS.check(int(table.varying().sum()))
    if isinstance(choice, Empirical):
        return EmpiricalSampler(choice, table, weights)
    return _BY_NAME[choice](table, seed, weights)


class Samplers:
    """The samplers that were fitted lately, found again by the content of their rows."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._fitted: Cache[Sampler] = Cache(16)

    def on(self, choice: SamplerChoice, table: Table, weights: Floats | None) -> Sampler:
        content = hashlib.sha256(np.ascontiguousarray(table.values).data)
        if weights is not None:
            content.update(weights.tobytes())
        key = choice, table.values.shape, content.digest()
        return self._fitted.get(key, lambda: fit(choice, table, self._seed, weights))


def far_outside(rows: Floats, reference: Table, weights: Floats | None) -> Mask:
    """Cells that a sampler can only extrapolate to.

    That is a category or missing value that the reference lacks, or a number beyond its range and
    more than three standard deviations from its mean.
    """
    far = np.zeros(rows.shape, dtype=bool)
    for j, column in enumerate(reference.columns):
        own, known = rows[:, j], reference.values[:, j]
        numbers = known[np.isfinite(known)]
        if column.is_ordered and len(numbers):
            beyond = (own < numbers.min()) | (own > numbers.max())
            of_numbers = weighted.take(weights, np.isfinite(known))
            centre, spread = weighted.mean(numbers, of_numbers), weighted.std(numbers, of_numbers)
            far[:, j] = beyond & (np.abs(own - centre) > _FAR * spread)
        else:
            far[:, j] = ~np.isin(own, known) & ~np.isnan(own)
        far[:, j] |= np.isnan(own) & ~np.isnan(known).any()
    return far
