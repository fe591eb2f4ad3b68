"""The empirical sampler: reference rows, weighed by their nearness on the given columns."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.compiled import kernel
from rshap_widget.question.value_functions import Empirical
from rshap_widget.samplers.sampler import WeighingSampler
from rshap_widget.table.causes import Causes
from rshap_widget.table.distinct import distinct_rows
from rshap_widget.table.table import Table, same_value, split_by
from rshap_widget.work import batches, checkpoint

_MOST_FLAGS = 64
_CELLS = 1 << 20


class _Points(NamedTuple):
    """Columns by rows. A cell lies on one axis only: its column's number, or one of its flags."""

    axes: Ints
    positions: Floats


@kernel
def _squared_distances(
    points: _Points, reference: _Points, columns: Ints, plain: Mask, precision: Floats
) -> Floats:
    """Mahalanobis distances, less a constant for each point. ``plain`` columns have one axis."""
    axes, positions = reference.axes, reference.positions
    lengths = np.zeros(axes.shape[1])
    for place, a in enumerate(columns):
        for b in columns[: place + 1]:
            twice, left, right = 1.0 if a == b else 2.0, positions[a], positions[b]
            if plain[a] and plain[b]:
                factor = twice * precision[axes[a, 0], axes[b, 0]]
                for z in range(len(lengths)):
                    lengths[z] += factor * left[z] * right[z]
            else:
                for z in range(len(lengths)):
                    lengths[z] += (
                        twice
                        * left[z]
                        * right[z]
                        * precision[np.uint64(axes[a, z]), np.uint64(axes[b, z])]
                    )
    distances = np.empty((points.axes.shape[1], len(lengths)))
    for i, line in enumerate(distances):
        pull = np.zeros(len(precision))
        for a in columns:
            for axis in range(len(pull)):
                pull[axis] -= 2 * precision[points.axes[a, i], axis] * points.positions[a, i]
        for z in range(len(lengths)):
            line[z] = lengths[z]
        for a in columns:
            for z in range(len(lengths)):
                line[z] += pull[np.uint64(axes[a, z])] * positions[a, z]
    return distances


@kernel
def _drop_the_lightest(weights: Floats, eta: float) -> None:
    for line in weights:
        spare = (1 - eta) * line.sum()
        # Rows under this weight are dropped whatever their order, so they need no sorting.
        light = line < spare / len(line)
        spare -= line[light].sum()
        line[light] = 0.0
        heavy = np.flatnonzero(line)
        # Among rows of equal weight the earliest go first, as in shapr.
        for other in heavy[np.argsort(line[heavy].astype(np.float32), kind="mergesort")][:-1]:
            spare -= line[other]
            if spare < 0:
                break
            line[other] = 0.0
        line[:] = line / line.sum()


class _Rarity:
    """The levels of a wide category that have no flag, and so no place in the covariance.

    Two levels with shares p and q lie 1/p + 1/q apart, as their flags would if they were
    independent of the other columns.
    """

    def __init__(self, values: Floats, flagged: Floats) -> None:
        self._values = values
        self._levels, places, counts = np.unique(values, return_inverse=True, return_counts=True)
        has_flag = same_value(self._levels[:, None], flagged).any(axis=1)
        self._lengths = np.where(has_flag, 0.0, len(values) / counts)
        self._reference_lengths = self._lengths[places]

    def squared_distances(self, own: Floats) -> Floats:
        places = np.minimum(self._levels.searchsorted(own), len(self._levels) - 1)
        known = same_value(self._levels[places], own)
        apart = self._lengths[places, None] + self._reference_lengths
        # A level that the reference lacks is equally far from all.
        return np.where(known[:, None] & ~same_value(own[:, None], self._values), apart, 0.0)


class EmpiricalSampler(WeighingSampler):
    def __init__(self, choice: Empirical, table: Table) -> None:
        self._choice, self.values = choice, np.ascontiguousarray(table.values)
        self._varying = table.varying()
        self._flags: list[Floats] = []
        for column, values in zip(table.columns, table.values.T, strict=True):
            distinct, counts = np.unique(values, return_counts=True)
            common = np.sort(distinct[np.argsort(-counts, kind="stable")[:_MOST_FLAGS]])
            self._flags.append(distinct[~np.isfinite(distinct)] if column.is_ordered else common)
        self._rarities = {
            j: _Rarity(table.values[:, j], flags)
            for j, flags in enumerate(self._flags)
            if not table.columns[j].is_ordered and len(flags) == _MOST_FLAGS
        }
        numbers = np.ma.masked_invalid(table.values)
        self._is_number = np.array([column.is_ordered for column in table.columns])
        self._centres, spreads = numbers.mean(axis=0).filled(0), numbers.std(axis=0).filled(0)
        self._scales = np.where(spreads > 0, spreads, np.inf)
        widths = np.array([1 + len(flags) for flags in self._flags])
        self._first_axes, self._owners = (
            widths.cumsum() - widths,
            np.repeat(np.arange(len(widths)), widths),
        )
        self._plain = widths == 1
        self._points = self._embed(self.values)
        rows = np.broadcast_to(np.arange(len(table)), self._points.axes.shape)
        sparse = csr_array(
            (self._points.positions.ravel(), (rows.ravel(), self._points.axes.ravel())),
            (len(table), widths.sum()),
        )
        means = sparse.mean(axis=0)
        scatter = (sparse.T @ sparse).toarray() - len(table) * np.outer(means, means)
        self._covariance = scatter / max(1, len(table) - 1)

    def _embed(self, rows: Floats) -> _Points:
        axes = np.repeat(self._first_axes[:, None], len(rows), axis=1)
        known = np.isfinite(rows) & self._is_number
        positions = np.ascontiguousarray(
            (np.where(known, rows - self._centres, 0) / self._scales).T
        )
        for j in np.flatnonzero(~self._plain):
            flags = self._flags[j]
            place = np.minimum(flags.searchsorted(rows[:, j]), len(flags) - 1)
            flagged = same_value(flags[place], rows[:, j])
            axes[j, flagged], positions[j, flagged] = self._first_axes[j] + 1 + place[flagged], 1
        return _Points(axes, positions)

    def weights(self, rows: Floats, given: Mask) -> Floats:
        """Rows by reference rows; each line adds up to one."""
        columns = np.flatnonzero(given & self._varying)
        if not len(columns):
            return np.full((len(rows), len(self.values)), 1 / len(self.values))
        axes = np.flatnonzero((given & self._varying)[self._owners])
        variances, directions = np.linalg.eigh(self._covariance[axes[:, None], axes])
        whiten = directions[:, variances > 1e-9] / np.sqrt(variances[variances > 1e-9])
        precision = np.zeros_like(self._covariance)
        precision[axes[:, None], axes] = whiten @ whiten.T
        distances = _squared_distances(
            self._embed(rows), self._points, columns, self._plain, precision
        )
        for j in self._rarities.keys() & set(columns.tolist()):
            distances += self._rarities[j].squared_distances(rows[:, j])
        distances -= distances.min(axis=1, keepdims=True)
        # Far enough is as good as endless, and spares exp its slow path.
        weights = np.exp(
            np.maximum(distances / (-2 * (self._choice.sigma * len(columns)) ** 2), -700)
        )
        _drop_the_lightest(weights, self._choice.eta)
        return np.asarray(weights)

    def noise_width(self, causes: Causes) -> int:
        return len(causes.members)

    def _donors(self, rows: Floats, given: Mask, uniforms: Floats) -> Ints:
        firsts, labels = distinct_rows(rows[:, given])
        donors, alike = np.empty(len(rows), np.int64), split_by(labels)
        for part in batches(len(firsts), _CELLS // len(self.values)):
            totals = self.weights(rows[firsts[part]], given).cumsum(axis=1)
            for own, line in zip(alike[part], totals, strict=True):
                donors[own] = line.searchsorted(uniforms[own] * line[-1])
        return donors

    def draw(
        self, rows: Floats, present: Mask, noise: Floats, causes: Causes, fits: Ints | None = None
    ) -> Floats:
        completed = np.repeat(rows[None], len(present), axis=0)
        for step, (members, parents) in enumerate(zip(causes.members, causes.parents, strict=True)):
            for alike in split_by(distinct_rows((present & members).astype(float))[1]):
                checkpoint()
                wanted = members & ~present[alike[0]]
                if wanted.any():
                    given = parents if causes.confounded[step] else parents | (members & ~wanted)
                    state = completed[alike].reshape(-1, rows.shape[1])
                    uniforms = np.broadcast_to(noise[alike, :, step], (len(alike), len(rows)))
                    donors = self.values[self._donors(state, given, uniforms.ravel())]
                    completed[alike] = np.where(wanted, donors, state).reshape(
                        len(alike), *rows.shape
                    )
        return completed
