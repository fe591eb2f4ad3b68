"""The default sampler: a mixture for each set of variables that depend on each other."""

from functools import partial

import numpy as np

from rshap_widget import limits
from rshap_widget.arrays import Floats
from rshap_widget.samplers.blocks import independent_blocks
from rshap_widget.samplers.latent import MOST_FITS, Block, LatentSampler
from rshap_widget.samplers.marginals import Observed
from rshap_widget.samplers.mixture import Mixture
from rshap_widget.samplers.restarts import Restarts, spread_sample
from rshap_widget.table import weighted
from rshap_widget.table.distinct import row_hashes
from rshap_widget.table.table import Table

_BLOCK_TEST_ROWS = 20_000
_FEWEST_FITS = 16
_MOST_CELLS = 1 << 24
_FEWEST_DRAWS_A_FIT = 256
# Fitting gets about a quarter of the time that one row's draws take.
_OPERATIONS_A_DRAW = 100_000


def _restarted(restarts: Restarts, seed: tuple[int, ...], number: int) -> Mixture:
    return restarts.fit(np.random.default_rng([*seed, number]))


class AutoSampler(LatentSampler):
    def __init__(self, table: Table, seed: int, weights: Floats | None) -> None:
        super().__init__(table, seed, weights, Observed)

    def _learn_blocks(self, latent: Floats, weights: Floats | None, seed: int) -> list[Block]:
        levels = self._levels
        limits.SAMPLER_LEVELS.check(int(levels.sum()))
        # In an order of their own, so that the order of the table's rows plays no part.
        hashes = row_hashes(latent)
        order = np.lexsort([hashes] if weights is None else [weights, hashes])
        latent, weights = latent[order], weighted.take(weights, order)
        tested, tested_weights = spread_sample(weights, len(latent), _BLOCK_TEST_ROWS)
        independent = independent_blocks(latent[tested], levels, tested_weights)
        blocks = []
        random_blocks = []
        for number, variables in enumerate(independent):
            restarts = Restarts(latent[:, variables], levels[variables], weights)
            width = int((levels[variables] == 0).sum())
            make = partial(_restarted, restarts, (seed, number))
            blocks.append(Block(variables, width, make, is_random=restarts.is_random))
            if restarts.is_random:
                random_blocks.append(restarts)
        if random_blocks:
            operations = sum(each.operations for each in random_blocks)
            self.draws_per_fit = max(_FEWEST_DRAWS_A_FIT, int(operations / _OPERATIONS_A_DRAW))
            affordable = _MOST_CELLS // sum(each.cells for each in random_blocks)
            self.most_fits = int(np.clip(affordable, _FEWEST_FITS, MOST_FITS))
        return blocks
