"""Learn mixtures from latent rows: which variables belong together, and in how many parts."""

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import chdtrc, ndtr

from rshap_widget.arrays import Floats, Ints
from rshap_widget.samplers.mixture import Mixture, empty_factors, expected_totals, square_roots
from rshap_widget.table.table import split_by
from rshap_widget.work import checkpoint, spans

SEARCH_ROWS = 20_000
_PART_COUNTS = (2, 3, 5, 8, 12, 18, 27, 40, 60)
_COST_OF_A_PARAMETER = 1.25
_FALSE_LINKS = 0.2
_VARIANCE_FLOOR = 1e-4
_ROUNDS = 60
_CELLS_AT_ONCE = 1 << 25


def _contrasts(values: Floats, levels: int) -> Floats:
    """Orthonormal functions of a variable, whose first is linear for a score."""
    known = ~np.isnan(values)
    if levels:
        shapes = (values[:, None] == np.arange(1, levels)).astype(float)
    else:
        shapes = np.polynomial.legendre.legvander(2 * ndtr(values) - 1, 4)[:, 1:]
        shapes[:, 0] = values
    shapes = np.where(
        known[:, None], shapes - (shapes[known].mean(axis=0) if known.any() else 0), 0
    )
    basis, triangle = np.linalg.qr(shapes)
    return np.asarray(basis * (np.abs(triangle.diagonal()) > 1e-9))


def dependent_blocks(rows: Floats, levels: Ints) -> list[Ints]:
    """Split variables into sets with no detectable dependence between any two of them.

    A small mixture for each set learns far faster than one over all of them.
    """
    count = rows.shape[1]
    shapes = [_contrasts(rows[:, v], levels[v]) for v in range(count)]
    sizes = np.array([shape.shape[1] for shape in shapes])
    starts, stacked = np.cumsum(sizes) - sizes, np.hstack(shapes)
    squares = len(rows) * (stacked.T @ stacked) ** 2
    totals = np.add.reduceat(np.add.reduceat(squares, starts), starts, axis=1)
    chance = np.minimum(
        chdtrc(np.outer(sizes, sizes), totals), chdtrc(1, squares[np.ix_(starts, starts)])
    )
    linked = chance < _FALSE_LINKS / max(1, count * (count - 1))
    return split_by(connected_components(linked, directed=False)[1])


class _Learner:
    def __init__(self, rows: Floats, levels: Ints, random: np.random.Generator) -> None:
        self.width = int((levels == 0).sum())
        # Rows with the same gaps stand together, so that they share a factorisation.
        self.rows = np.ascontiguousarray(rows[np.lexsort(np.isnan(rows).T[::-1])])
        self.starts = np.concatenate([[0], np.cumsum(levels[self.width :])]).astype(np.int64)
        self.normals = random.standard_normal((len(rows), self.width))
        self.random = random
        self.codes = self.rows[:, self.width :].astype(np.int64) + self.starts[:-1]
        counts = np.bincount(self.codes.ravel(), minlength=self.starts[-1]) + 1e-3
        sums = np.add.reduceat(counts, self.starts[:-1]) if len(counts) else counts
        self.overall = counts / np.repeat(sums, np.diff(self.starts))

    def parameters(self, mixture: Mixture) -> float:
        """Those of levels count only where a part has rows of that level to fit them."""
        rows = np.exp(mixture.log_weights) * len(self.rows)
        levels = np.minimum(rows[:, None] * self.overall, 1).sum() - len(rows) * (
            len(self.starts) - 1
        )
        return float(len(rows) * (1 + self.width * (self.width + 3) / 2) + max(levels, 0))

    def _from_totals(self, totals: Mixture) -> Mixture:
        """The M step, with weak priors that keep small parts from collapsing."""
        kept = totals.log_weights > min(1.0, totals.log_weights.max() / 2)
        counts, sums, squares, tallies = (part[kept] for part in totals[:4])
        means = sums / counts[:, None]
        scatter = squares - sums[:, :, None] * means[:, None, :]
        pooled = np.diag(scatter.sum(axis=0).diagonal() / counts.sum())
        strength = 1 + self.width / 2
        covariances = (scatter + strength * pooled) / (counts + strength)[:, None, None]
        chances = (tallies + self.overall) / (counts + 1)[:, None]
        floor = _VARIANCE_FLOOR * np.eye(self.width)
        return Mixture(
            np.log(counts / counts.sum()), means, covariances + floor, chances, self.starts
        )

    def _zero_totals(self, parts: int) -> Mixture:
        shapes = [(), (self.width,), (self.width, self.width), (self.starts[-1],)]
        counts, sums, squares, tallies = (np.zeros((parts, *shape)) for shape in shapes)
        return Mixture(counts, sums, squares, tallies, self.starts)

    def start(self, parts: int) -> Mixture:
        """Give each row to the nearest of some far-apart rows, as k-means++ does."""
        scores = np.nan_to_num(self.rows[:, : self.width])
        nearest, labels = np.full(len(scores), np.inf), np.zeros(len(scores), np.int64)
        for part in range(parts):
            odds = np.cumsum(nearest if part else np.ones(len(scores)))
            seed = min(odds.searchsorted(self.random.random() * odds[-1]), len(odds) - 1)
            distance = ((scores - scores[seed]) ** 2).sum(axis=1) + 2 * (
                self.codes != self.codes[seed]
            ).sum(axis=1)
            labels[distance < nearest], nearest = part, np.minimum(nearest, distance)
        totals = self._zero_totals(parts)
        for part, own in enumerate(split_by(labels)):
            totals.log_weights[part], totals.means[part] = len(own), scores[own].sum(axis=0)
            totals.covariances[part] = scores[own].T @ scores[own]
            totals.chances[part] = np.bincount(self.codes[own].ravel(), minlength=self.starts[-1])
        return self._from_totals(totals)

    def refine(self, mixture: Mixture, rounds: int) -> tuple[Mixture, float]:
        before = likelihood = -np.inf
        for _ in range(rounds):
            checkpoint()
            parts = len(mixture.log_weights)
            totals, factors = self._zero_totals(parts), empty_factors(mixture)
            gaps = np.isnan(self.rows[-1]).any()
            roots = square_roots(mixture.covariances) if gaps else mixture.covariances
            likelihood = sum(
                expected_totals(
                    mixture, factors, roots, self.rows[some], self.normals[some], totals
                )
                for some in spans(len(self.rows), _CELLS_AT_ONCE // (parts * (self.width + 3) ** 2))
            )
            mixture = self._from_totals(totals)
            if likelihood - before < max(0.1, 2e-4 * len(self.rows)):
                break
            before = likelihood
        return mixture, likelihood - _COST_OF_A_PARAMETER * self.parameters(mixture)


def learn(rows: Floats, levels: Ints, random: np.random.Generator) -> Mixture:
    """Add parts while they pay for their parameters. ``rows`` are in random order.

    The number of parts is chosen on the first ``SEARCH_ROWS``, and then fitted on all rows.
    """
    learner = _Learner(rows[:SEARCH_ROWS], levels, random)
    best, merit = learner.refine(learner.start(1), _ROUNDS)
    size, misses = learner.parameters(best), 0
    for parts in _PART_COUNTS if rows.shape[1] > 1 else ():
        if misses == 2 or parts * size > learner.rows.size / 3:
            break
        mixture, new_merit = learner.refine(learner.start(parts), _ROUNDS)
        best, merit, misses = (
            (mixture, new_merit, 0) if new_merit > merit else (best, merit, misses + 1)
        )
    if len(rows) > SEARCH_ROWS:
        best, _ = _Learner(rows, levels, random).refine(best, 2)
    return best
