"""The empirical sampler: reference rows, weighed by their nearness on the given columns.

It is the empirical conditional distribution of Aas, Jullum and Løland (2021), "Explaining
individual predictions when features are dependent: More accurate approximations to Shapley
values", Artificial Intelligence 298. Categories and missing values enter the distance as flags.
``nearness.py`` and ``donors.py`` have the kernels, with examples.
"""

import numpy as np
from scipy.sparse import csr_array

from rshap_widget.arrays import Floats, Ints, Mask, Singles
from rshap_widget.cache import locked_cached_property
from rshap_widget.question.value_functions import Empirical
from rshap_widget.samplers.cholesky import empty_factors
from rshap_widget.samplers.donors import distances_for_each, pick_donors
from rshap_widget.samplers.nearness import Points, drop_the_lightest, squared_distances
from rshap_widget.samplers.sampler import WeighingSampler
from rshap_widget.table import weighted
from rshap_widget.table.causes import Causes
from rshap_widget.table.distinct import distinct_rows
from rshap_widget.table.table import Table, same_value, split_by
from rshap_widget.work import batches, checkpoint

_MOST_FLAGS = 64
_CELLS = 1 << 20
_CELLS_IN_CACHE = 1 << 16
_MOST_DENSE_CELLS = 1 << 26


class _Rarity:
    """The levels of a wide category that have no flag, and so no part in the covariance.

    Two levels with shares p and q lie 1/p + 1/q apart, as their flags would if they were
    independent of the other columns.
    """

    def __init__(self, values: Floats, counts: Floats, flagged: Floats) -> None:
        self._values = values
        self._levels, indices = np.unique(values, return_inverse=True)
        has_flag = same_value(self._levels[:, None], flagged).any(axis=1)
        self._lengths = np.where(has_flag, 0.0, counts.sum() / np.bincount(indices, counts))
        self._reference_lengths = self._lengths[indices]

    def squared_distances(self, own: Floats) -> Floats:
        indices = np.minimum(self._levels.searchsorted(own), len(self._levels) - 1)
        known = same_value(self._levels[indices], own)
        apart = self._lengths[indices, None] + self._reference_lengths
        # A level that the reference lacks is equally far from all.
        return np.where(known[:, None] & ~same_value(own[:, None], self._values), apart, 0.0)


def _flagged_values(values: Floats, counts: Floats, *, is_number: bool) -> Floats:
    """The values that get an axis of their own: NaN and infinities, or the commonest levels."""
    if is_number:
        return np.unique(values[~np.isfinite(values)])
    distinct, indices = np.unique(values, return_inverse=True)
    totals = np.bincount(indices, counts)
    return np.sort(distinct[np.argsort(-totals, kind="stable")[:_MOST_FLAGS]])


def _covariance(points: Points, counts: Floats, axis_count: int) -> Floats:
    size, roots = counts.sum(), np.sqrt(counts)
    rows = np.broadcast_to(np.arange(len(counts)), points.axes.shape)
    cells = (rows.ravel(), points.axes.ravel())
    sparse = csr_array(((points.positions * roots).ravel(), cells), (len(counts), axis_count))
    means = sparse.T @ roots / size
    scatter = (sparse.T @ sparse).toarray() - size * np.outer(means, means)
    return np.asarray(scatter / max(1, size - 1))


class EmpiricalSampler(WeighingSampler):
    draws_a_coalition = 16

    def __init__(self, choice: Empirical, table: Table, row_weights: Floats | None) -> None:
        self._counts = weighted.counts(row_weights, len(table))
        self._choice = choice
        self.values = np.ascontiguousarray(table.values)
        self._varying = table.varying()
        self._flags = [
            _flagged_values(values, self._counts, is_number=column.is_ordered)
            for column, values in zip(table.columns, table.values.T, strict=True)
        ]
        self._rarities = {
            j: _Rarity(table.values[:, j], self._counts, flags)
            for j, flags in enumerate(self._flags)
            if not table.columns[j].is_ordered and len(flags) == _MOST_FLAGS
        }
        self._is_number = np.array([column.is_ordered for column in table.columns])
        self._centres, spreads = weighted.centres_and_spreads(table.values, row_weights)
        self._scales = np.where(spreads > 0, spreads, np.inf)
        widths = np.array([1 + len(flags) for flags in self._flags])
        self._first_axes = widths.cumsum() - widths
        self._owners = np.repeat(np.arange(len(widths)), widths)
        self._plain = widths == 1
        self._points = self._embed(self.values)
        self._covariance = _covariance(self._points, self._counts, widths.sum())

    def _embed(self, rows: Floats) -> Points:
        axes = np.repeat(self._first_axes[:, None], len(rows), axis=1)
        known = np.isfinite(rows) & self._is_number
        positions = np.ascontiguousarray(
            (np.where(known, rows - self._centres, 0) / self._scales).T
        )
        for j in np.flatnonzero(~self._plain):
            flags = self._flags[j]
            index = np.minimum(flags.searchsorted(rows[:, j]), len(flags) - 1)
            flagged = same_value(flags[index], rows[:, j])
            axes[j, flagged] = self._first_axes[j] + 1 + index[flagged]
            positions[j, flagged] = 1
        return Points(axes, positions)

    def weights(self, rows: Floats, given: Mask) -> Floats:
        """Rows by reference rows; each row of weights adds up to one."""
        columns = np.flatnonzero(given & self._varying)
        if not len(columns):
            return np.tile(self._counts / self._counts.sum(), (len(rows), 1))
        axes = np.flatnonzero((given & self._varying)[self._owners])
        variances, directions = np.linalg.eigh(self._covariance[axes[:, None], axes])
        whiten = directions[:, variances > 1e-9] / np.sqrt(variances[variances > 1e-9])
        precision = np.zeros_like(self._covariance)
        precision[axes[:, None], axes] = whiten @ whiten.T
        distances = squared_distances(
            self._embed(rows), self._points, columns, self._plain, precision
        )
        for j in self._rarities.keys() & set(columns.tolist()):
            distances += self._rarities[j].squared_distances(rows[:, j])
        return self._weights_at(distances, np.full(len(rows), len(columns)))

    def _weights_at(self, distances: Floats | Singles, sizes: Ints) -> Floats:
        """From rows of squared distances, which it overwrites, on so many given columns."""
        scales = -0.5 / (self._choice.sigma * np.maximum(sizes, 1)) ** 2
        distances -= distances.min(axis=1, keepdims=True)
        distances *= scales[:, None].astype(distances.dtype)
        # Far enough is as good as endless, and spares exp its slow path.
        np.maximum(distances, np.log(np.finfo(distances.dtype).tiny) + 1, out=distances)
        weights = np.exp(distances, out=distances).astype(float, copy=False)
        drop_the_lightest(weights, self._counts, self._choice.eta)
        weights[sizes == 0] = self._counts / self._counts.sum()
        return np.asarray(weights)

    def noise_width(self, causes: Causes) -> int:
        return len(causes.members)

    def _donors(self, rows: Floats, given: Mask, uniforms: Floats) -> Ints:
        firsts, labels = distinct_rows(rows[:, given])
        donors, alike = np.empty(len(rows), np.int64), split_by(labels)
        for part in batches(len(firsts), _CELLS // len(self.values)):
            totals = self.weights(rows[firsts[part]], given).cumsum(axis=1)
            for own, cumulative in zip(alike[part], totals, strict=True):
                donors[own] = cumulative.searchsorted(uniforms[own] * cumulative[-1])
        return donors

    def draw(
        self, rows: Floats, present: Mask, noise: Floats, causes: Causes, fits: Ints | None = None
    ) -> Floats:
        completed = np.repeat(rows[None], len(present), axis=0)
        for step, (members, parents) in enumerate(zip(causes.members, causes.parents, strict=True)):
            _, labels = distinct_rows((present & members).astype(float))
            for alike in split_by(labels):
                checkpoint()
                wanted = members & ~present[alike[0]]
                if not wanted.any():
                    continue
                given = parents if causes.confounded[step] else parents | (members & ~wanted)
                state = completed[alike].reshape(-1, rows.shape[1])
                uniforms = np.broadcast_to(noise[alike, :, step], (len(alike), len(rows)))
                donors = self.values[self._donors(state, given, uniforms.ravel())]
                completed[alike] = np.where(wanted, donors, state).reshape(len(alike), *rows.shape)
        return completed

    def _dense(self, points: Points) -> Floats:
        """Rows by axes."""
        dense = np.zeros((points.axes.shape[1], len(self._owners)))
        np.put_along_axis(dense, points.axes.T, points.positions.T, axis=1)
        return dense

    @locked_cached_property
    def _centred(self) -> tuple[Singles, Floats]:
        """The reference as axes by rows, around its mean; and that mean."""
        dense = self._dense(self._points)
        centre = np.average(dense, axis=0, weights=self._counts)
        return np.ascontiguousarray((dense - centre).T, np.float32), centre

    def _donors_for_each(self, states: Floats, given: Mask, uniforms: Floats) -> Ints:
        """Coalitions by draws. A coalition has a state for each draw, or one for all."""
        reference, centre = self._centred
        count, each, width = states.shape
        points = self._dense(self._embed(states.reshape(-1, width))) - centre
        points = points.reshape(count, each, -1)
        given = given & self._varying
        sizes = given.sum(axis=1)
        on_axes = np.ascontiguousarray(given[:, self._owners] & self._covariance.any(axis=0))
        covariance = self._covariance[None]
        factors = empty_factors(covariance)
        donors = np.empty(uniforms.shape, np.int64)
        for part in batches(count, _CELLS_IN_CACHE // (each * len(self.values))):
            distances = distances_for_each(
                covariance, factors, reference, points[part], on_axes[part]
            )
            weights = self._weights_at(
                distances.reshape(-1, len(self.values)), sizes[part].repeat(each)
            )
            picked = pick_donors(weights, uniforms[part].reshape(len(weights), -1))
            donors[part] = picked.reshape(-1, uniforms.shape[1])
        return donors

    def draw_afresh(
        self, row: Floats, present: Mask, causes: Causes, fits: Ints, rng: np.random.Generator
    ) -> Floats:
        if self._rarities or len(self._owners) * len(self.values) > _MOST_DENSE_CELLS:
            return super().draw_afresh(row, present, causes, fits, rng)
        completed = np.tile(row, (len(present), 1, 1))
        for step, (members, parents) in enumerate(zip(causes.members, causes.parents, strict=True)):
            informing = members & present & ~causes.confounded[step]
            uniforms = rng.random((len(present), self.draws_a_coalition))
            donors = self._donors_for_each(completed, parents | informing, uniforms)
            completed = np.where((members & ~present)[:, None], self.values[donors], completed)
        return completed
