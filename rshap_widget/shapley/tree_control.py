"""A control variate for trees behind a link: what their exact values say of the sampled ones.

Along an order, a step in the output is roughly a slope times the step in the trees' margin. The
mean of that product is known, as the trees' exact values with each reference row weighted by its
slope. So only what the product leaves over has to be sampled. Any slopes give the right values.
Those fitted here, one for each band of the reference's predictions, need a fifth to a tenth as many
orders as none do.
"""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.models.trees import few_rows
from rshap_widget.shapley.hybrids import TreeHybrids, credits_along
from rshap_widget.table import weighted

_ORDERS_A_BAND = 16
_PULL_TO_THE_COMMON_SLOPE = 0.01


class Control(NamedTuple):
    direction: Floats
    """For each of the trees' outputs, what a unit of its margin usually adds to the prediction."""
    cuts: Floats
    """The reference's predictions at which one band ends and the next begins."""
    slopes: Floats
    """For each band, as a multiple of ``direction``."""

    @classmethod
    def fitted(cls, margins: Floats, outputs: Floats, ranks: Ints, starts: Floats) -> "Control":
        """By least squares, from paths that begin at the reference's predictions ``starts``."""
        by_output = np.array([credits_along(each, ranks) for each in margins])
        credited = credits_along(outputs, ranks)
        flat = by_output.reshape(len(margins), -1)
        direction = np.linalg.lstsq(flat @ flat.T, flat @ credited.ravel(), rcond=1e-9)[0]
        expected = np.tensordot(direction, by_output, 1)
        cuts = np.unique(np.sort(starts)[_ORDERS_A_BAND::_ORDERS_A_BAND])
        bands = cuts.searchsorted(starts, "right")
        products = np.bincount(bands, (expected * credited).sum(axis=1), len(cuts) + 1)
        squares = np.bincount(bands, (expected**2).sum(axis=1), len(cuts) + 1)
        pull = _PULL_TO_THE_COMMON_SLOPE * squares.mean() or 1.0
        return cls(direction, cuts, (products + pull) / (squares + pull))

    def _slopes_at(self, starts: Floats) -> Floats:
        return self.slopes[self.cuts.searchsorted(starts, "right")]

    def left_over(self, margins: Floats, outputs: Floats, starts: Floats) -> Floats:
        """The paths of the outputs, less what the slopes account for."""
        scaled = self.direction[:, None] * self._slopes_at(starts)
        return np.asarray(outputs - np.einsum("ko,kost->ost", scaled, margins))

    def exact_values(self, hybrids: TreeHybrids, row: int) -> Floats:
        """For each player, the mean over all reference rows and orders of what is accounted for."""
        game, nodes = hybrids.game, hybrids.core.nodes
        reference = game.reference
        of_nodes = self.direction[nodes.outputs].repeat(np.diff(nodes.roots))
        weights = self._slopes_at(reference.predictions)
        weights *= weighted.relative(game.weights, len(reference))
        sums = few_rows.summed_values(
            nodes._replace(values=nodes.values * of_nodes),
            range(len(nodes.outputs)),
            game.rows.features[:, [row]],
            reference.features,
            hybrids.players,
            game.count,
            weights,
        )
        return np.asarray(sums[0] / len(reference))
