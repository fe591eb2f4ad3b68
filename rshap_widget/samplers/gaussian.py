"""The Gaussian and copula samplers: one Gaussian, behind two kinds of marginal transform.

Both are from Aas, Jullum and Løland (2021), "Explaining individual predictions when features are
dependent: More accurate approximations to Shapley values", Artificial Intelligence 298.
"""

from functools import partial

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.errors import InputError, Worded, quoted
from rshap_widget.samplers.latent import Block, LatentSampler
from rshap_widget.samplers.marginals import Ranked, Standardised
from rshap_widget.samplers.mixture import Mixture, one_gaussian
from rshap_widget.table import weighted
from rshap_widget.table.table import Table


def _require_numbers(name: str, table: Table) -> None:
    varying = np.flatnonzero(table.varying())
    categories = [j for j in varying if table.columns[j].kind == "category"]
    incomplete = [j for j in varying if not np.isfinite(table.values[:, j]).all()]
    for unfit, cause, on_screen in [
        (categories, "holds categories", "holds categories"),
        (incomplete, "has gaps", "has missing or infinite values"),
    ]:
        if unfit:
            names = quoted(table.names[j] for j in unfit)
            needs = f"The {name} sampler needs numbers"
            advice = "Use the 'auto' sampler."
            # Stored reviews hold the first wording.
            raise InputError(
                Worded(
                    f"{needs} with no gaps, and {names} {cause}. {advice}",
                    f"{needs} in every row, and {names} {on_screen}. {advice}",
                )
            )


def _same_for_every_fit(mixture: Mixture, _number: int) -> Mixture:
    return mixture


class _OneGaussian(LatentSampler):
    def _learn_blocks(self, latent: Floats, weights: Floats | None, seed: int) -> list[Block]:
        counts = None if weights is None else weighted.counts(weights, len(latent))
        mixture = one_gaussian(latent, counts)
        width = latent.shape[1]
        return [Block(np.arange(width), width, partial(_same_for_every_fit, mixture))]


class GaussianSampler(_OneGaussian):
    is_linear = True

    def __init__(self, table: Table, seed: int, weights: Floats | None) -> None:
        _require_numbers("gaussian", table)
        super().__init__(table, seed, weights, Standardised)


class CopulaSampler(_OneGaussian):
    def __init__(self, table: Table, seed: int, weights: Floats | None) -> None:
        _require_numbers("copula", table)
        super().__init__(table, seed, weights, Ranked)
