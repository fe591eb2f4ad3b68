"""Fit one mixture by expectation maximisation.

Rows start in the part of the nearest of some far-apart seeds. Then two steps alternate: share each
row among the parts by how well they explain it (E, in ``posterior.py``), and estimate each part
from its shares (M, in ``moments.py``). Two parts find the two clusters of one score:

>>> scores = np.array([[-1.0], [0], [1], [9], [10], [11]])
>>> rows = LatentRows.of(scores, levels=np.array([0]), counts=np.ones(6))
>>> mixture, _ = fit_mixture(rows, 2, np.random.default_rng(0))
>>> sorted(mixture.means.ravel().tolist())
[0.0, 10.0]

See Dempster, Laird and Rubin (1977), "Maximum Likelihood from Incomplete Data via the EM
Algorithm", JRSS B 39; and for the seeds, Arthur and Vassilvitskii (2007), "k-means++: The
Advantages of Careful Seeding", SODA.
"""

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.compiled import inner, kernel
from rshap_widget.samplers.cholesky import empty_factors
from rshap_widget.samplers.mixture import Mixture
from rshap_widget.samplers.moments import LatentRows, Moments, add_row, mixture_from, multiply_out
from rshap_widget.samplers.posterior import Gaps, add_by_posterior
from rshap_widget.work import batches, checkpoint

ROUNDS = 20
_LEVEL_MISMATCH = 2.0
_OPERATIONS_AT_ONCE = 1 << 26


@inner
def _distances_to(seed: int, scores: Floats, slots: Ints, distances: Floats) -> None:
    """Every row's squared distance to one of them. Both tables are variables by rows."""
    for row in range(len(distances)):
        distances[row] = 0.0
    for variable in range(len(scores)):
        centre = scores[variable, seed]
        for row in range(len(distances)):
            distances[row] += (scores[variable, row] - centre) ** 2
    for variable in range(len(slots)):
        level = slots[variable, seed]
        for row in range(len(distances)):
            distances[row] += _LEVEL_MISMATCH if slots[variable, row] != level else 0.0


@kernel
def _add_to_nearest_seed(rows: LatentRows, uniforms: Floats, moments: Moments) -> None:
    """Pick far-apart rows as k-means++ does, and give each row to the nearest of them."""
    count = len(rows.slots)
    scores = np.where(np.isnan(rows.scores), 0.0, rows.scores)
    slots = np.ascontiguousarray(rows.slots.T)
    nearest = np.ones(count)
    distances = np.empty(count)
    parts = np.zeros(count, np.int64)
    for part in range(len(uniforms)):
        seed = 0
        odds = nearest * rows.counts
        remaining = uniforms[part] * odds.sum()
        while seed < count - 1 and remaining >= odds[seed]:
            remaining -= odds[seed]
            seed += 1
        _distances_to(seed, scores, slots, distances)
        for row in range(count):
            if part == 0 or distances[row] < nearest[row]:
                parts[row] = part
                nearest[row] = distances[row]
    by_row = np.ascontiguousarray(scores.T)
    products = np.empty(moments.products.shape[1])
    for row in range(count):
        multiply_out(by_row[row], products)
        add_row(moments, parts[row], rows.counts[row], products, rows.slots[row])


def fit_mixture(rows: LatentRows, parts: int, rng: np.random.Generator) -> tuple[Mixture, float]:
    """A mixture of at most ``parts``, from a random start, and its log likelihood."""
    width, count = rows.scores.shape
    shares = rows.level_shares()
    has_missing = bool(np.isnan(rows.scores).any())
    normals = rng.standard_normal((count if has_missing else 0, width))
    moments = Moments.zeros(parts, rows)
    _add_to_nearest_seed(rows, rng.random(parts), moments)
    mixture = mixture_from(moments, rows, shares)
    likelihood = -np.inf
    for _ in range(ROUNDS):
        checkpoint()
        moments = Moments.zeros(len(mixture.means), rows)
        factors = empty_factors(mixture.covariances)
        gaps = Gaps.under(mixture, normals)
        before = likelihood
        likelihood = sum(
            add_by_posterior(mixture, factors, gaps, rows, some.start, some.stop, moments)
            for some in batches(count, _OPERATIONS_AT_ONCE // (parts * (width + 3) ** 2))
        )
        mixture = mixture_from(moments, rows, shares)
        if likelihood - before < max(0.1, 2e-4 * rows.counts.sum()):
            break
    return mixture, likelihood
