"""Machines with a radial basis kernel, which is a product with one factor for each player."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.models.core import Core, Features, subset_totals
from rshap_widget.work import batches

_CELLS = 1 << 17
_ONE = np.ones(1)


class Rbf(Core):
    name = "RBF"

    def __init__(self, vectors: Floats, weights: Floats, gamma: float, intercept: float) -> None:
        self.used = np.arange(vectors.shape[1])
        # Centred, so that expanding the squared distance loses no digits.
        self._centre, self._stretch = vectors.mean(axis=0)[:, None], np.sqrt(gamma)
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
        """Players by vectors by points. The last line is for features of no player."""
        lines = [players == player for player in [*range(count), -1]]
        return np.array([self._nearness(self._vectors[own, vectors], points[own]) for own in lines])

    def worth(self, rows: Features, reference: Features, players: Ints, count: int) -> Floats:
        """Each coalition's margin averaged over the reference, as rows by coalitions.

        A coalition's number is cut into two halves, so that both means are matrix products.
        """
        low, high = slice(0, count // 2), slice(count // 2, count)
        total = np.zeros((rows.shape[1], 1 << count))
        for vectors in batches(len(self._weights), min(128, max(1, (_CELLS * 8) >> count))):
            means: Floats = np.zeros(1)
            step = max(8, (_CELLS >> (count - count // 2)) // (vectors.stop - vectors.start))
            for part in batches(reference.shape[1], step):
                factors = self._factors(vectors, reference[:, part], players, count)
                ones = np.ones((count, 1, 1))
                first = subset_totals(factors[-1], ones[low], factors[low], np.multiply)
                second = subset_totals(_ONE, ones[high], factors[high], np.multiply)
                means = means + second.transpose(1, 0, 2) @ first.transpose(1, 2, 0)
            means *= self._weights[vectors, None, None] / reference.shape[1]
            for part in batches(rows.shape[1], step):
                factors = self._factors(vectors, rows[:, part], players, count)
                first = subset_totals(_ONE, factors[low], ones[low], np.multiply)
                second = subset_totals(_ONE, factors[high], ones[high], np.multiply)
                sums = [np.einsum("lvn,vn->nl", first * means[:, h].T[..., None], second[h])
                        for h in range(len(second))]  # fmt: skip
                total[part] += np.concatenate(sums, axis=1)
        return total + self._intercept

    def coalition_margins(
        self, rows: Features, reference: Features, players: Ints, count: int
    ) -> Iterator[tuple[int, Floats]]:
        everything, ones = slice(None), np.ones((count, 1, 1))
        low, high = slice(0, min(count, 4)), slice(min(count, 4), count)
        step = max(1, int(np.sqrt(_CELLS * 32 / (1 << count))))
        for part in batches(reference.shape[1], step):
            other = self._factors(everything, reference[:, part], players, count)
            other_low = subset_totals(other[-1], ones[low], other[low], np.multiply)
            for some in batches(rows.shape[1], step):
                own = self._factors(everything, rows[:, some], players, count)
                own_low = subset_totals(self._weights[:, None], own[low], ones[low], np.multiply)
                blocks = []
                for upper in batches(1 << (high.stop - high.start), 1):
                    inside = (upper.start >> np.arange(high.stop - high.start)) & 1 == 1
                    left, right = own[high][inside].prod(axis=0), other[high][~inside].prod(axis=0)
                    blocks.append((own_low * left).swapaxes(1, 2) @ (other_low * right))
                margins = np.concatenate(blocks) + self._intercept
                for i in range(some.start, some.stop):
                    yield i, margins[None, :, i - some.start]
