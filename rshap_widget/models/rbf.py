"""Machines with a radial basis kernel, which is a product with one factor for each player.

So a hybrid's kernel is the explained row's factors for the present players, times the reference
row's for the absent. The second product is averaged over the reference once, for all rows.

Take one support vector at (0, 0), and gamma = log 2, so that a unit away halves a factor. The row
(0, 0) has the factors 1 and 1, and the reference row (1, 2) has 1/2 and 1/16. With a weight of 32,
the coalitions {}, {a}, {b} and {a, b} are worth:

>>> machine = Rbf(np.zeros((1, 2)), np.array([32.0]), gamma=np.log(2), intercept=0.0)
>>> row, reference = machine.encode(np.zeros((2, 1))), machine.encode(np.array([[1.0], [2.0]]))
>>> machine.worth(row, reference, np.array([0, 1]), 2).round(9)
array([[ 1.,  2., 16., 32.]])

Chau, Hu, González and Sejdinovic (2022), "RKHS-SHAP: Shapley Values for Kernel Methods", NeurIPS,
use the same factoring.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.models.core import NO_PLAYER, Core, Features, subset_totals
from rshap_widget.work import batches, checkpoint

_CELLS = 1 << 17
_ONE = np.ones(1)
_LOW_PLAYERS = 4


def _over_present(factors: Floats, start: Floats = _ONE) -> Floats:
    """For each coalition of these players, ``start`` times the factors of its members."""
    return subset_totals(start, factors, np.ones((len(factors), 1, 1)), np.multiply)


def _over_absent(factors: Floats, start: Floats = _ONE) -> Floats:
    """For each coalition of these players, ``start`` times the factors of the others."""
    return subset_totals(start, np.ones((len(factors), 1, 1)), factors, np.multiply)


class Rbf(Core):
    name = "RBF"

    def __init__(self, vectors: Floats, weights: Floats, gamma: float, intercept: float) -> None:
        self.used = np.arange(vectors.shape[1])
        # Centred, so that expanding the squared distance loses no digits.
        self._centre = vectors.mean(axis=0)[:, None]
        self._stretch = np.sqrt(gamma)
        self._vectors = self.encode(vectors.T)
        self._weights, self._intercept = weights, intercept

    def encode(self, inputs: Floats) -> Features:
        return np.ascontiguousarray((inputs - self._centre) * self._stretch)

    def parameters(self) -> list[Any]:
        return [self._vectors, self._stretch, self._weights, self._intercept]

    @staticmethod
    def _nearness(vectors: Floats, points: Floats) -> Floats:
        """exp(-squared distance), as vectors by points, from one matrix product."""
        left = np.vstack([2 * vectors, -(vectors**2).sum(axis=0), -np.ones(vectors.shape[1])])
        right = np.vstack([points, np.ones(points.shape[1]), (points**2).sum(axis=0)])
        exponents: Floats = left.T @ right
        return np.exp(exponents, out=exponents)

    def margins(self, features: Features) -> Floats:
        margins = np.empty((1, features.shape[1]))
        for part in batches(features.shape[1], max(64, _CELLS // len(self._weights))):
            margins[0, part] = self._weights @ self._nearness(self._vectors, features[:, part])
        return margins + self._intercept

    def _factors(self, vectors: slice, points: Features, players: Ints, count: int) -> Floats:
        """Players by vectors by points. At ``NO_PLAYER`` is the factor of all other features."""
        owned = [players == player for player in [*range(count), NO_PLAYER]]
        return np.array([self._nearness(self._vectors[own, vectors], points[own]) for own in owned])

    def worth(
        self,
        rows: Features,
        reference: Features,
        players: Ints,
        count: int,
        row_weights: Floats | None = None,
    ) -> Floats:
        """Each coalition's margin averaged over the reference, as rows by coalitions.

        A coalition's number is cut into its low and its high bits, so that the mean over the
        reference is a matrix product, and no array has an axis for all coalitions and all rows.
        ``row_weights`` are the reference's, with a mean of 1.
        """
        low, high = slice(0, count // 2), slice(count // 2, count)
        total = np.zeros((rows.shape[1], 1 << count))
        for vectors in batches(len(self._weights), min(128, max(1, (_CELLS * 8) >> count))):
            step = max(8, (_CELLS >> (count - count // 2)) // (vectors.stop - vectors.start))
            means: Floats = np.zeros(1)  # Grows to vectors by high bits by low bits.
            for part in batches(reference.shape[1], step):
                factors = self._factors(vectors, reference[:, part], players, count)
                if row_weights is not None:
                    factors[NO_PLAYER] *= row_weights[part]
                absent_low = _over_absent(factors[low], factors[NO_PLAYER])
                absent_high = _over_absent(factors[high])
                means = means + absent_high.transpose(1, 0, 2) @ absent_low.transpose(1, 2, 0)
            means *= self._weights[vectors, None, None] / reference.shape[1]
            for part in batches(rows.shape[1], step):
                factors = self._factors(vectors, rows[:, part], players, count)
                present_low = _over_present(factors[low])
                sums = []
                for high_bits, present_high in enumerate(_over_present(factors[high])):
                    weighted = present_low * means[:, high_bits].T[..., None]
                    sums.append(np.einsum("lvn,vn->nl", weighted, present_high))
                total[part] += np.concatenate(sums, axis=1)
        return total + self._intercept

    def coalition_margins(
        self, rows: Features, reference: Features, players: Ints, count: int
    ) -> Iterator[tuple[int, Floats]]:
        """All coalitions that share their high bits are one stack of matrix products."""
        every_vector = slice(None)
        cut = min(count, _LOW_PLAYERS)
        low, high = slice(0, cut), slice(cut, count)
        step = max(1, int(np.sqrt(_CELLS * 32 / (1 << count))))
        for part in batches(reference.shape[1], step):
            other = self._factors(every_vector, reference[:, part], players, count)
            absent_low = _over_absent(other[low], other[NO_PLAYER])
            for some in batches(rows.shape[1], step):
                own = self._factors(every_vector, rows[:, some], players, count)
                present_low = _over_present(own[low], self._weights[:, None])
                blocks = []
                for high_bits in range(1 << (count - cut)):
                    checkpoint()
                    is_present = (high_bits >> np.arange(count - cut)) & 1 == 1
                    present = present_low * own[high][is_present].prod(axis=0)
                    absent = absent_low * other[high][~is_present].prod(axis=0)
                    blocks.append(present.swapaxes(1, 2) @ absent)
                margins = np.concatenate(blocks) + self._intercept
                for i in range(some.start, some.stop):
                    yield i, margins[None, :, i - some.start]
