"""The empirical sampler: reference rows, weighed by their nearness on the given columns."""

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.compiled import kernel
from rshap_widget.question.value_functions import Empirical
from rshap_widget.samplers.sampler import Sampler
from rshap_widget.table.causes import Causes
from rshap_widget.table.distinct import distinct_rows
from rshap_widget.table.table import Table, same_value, split_by
from rshap_widget.work import checkpoint, spans

_MOST_LEVELS = 64
_CELLS = 1 << 20


@kernel
def _nearness(points: Floats, reference: Floats, sharpness: float, eta: float) -> Floats:
    weights = np.zeros((len(points), reference.shape[1]))
    for i, line in enumerate(weights):
        for axis in range(len(reference)):
            for other in range(len(line)):
                line[other] += (reference[axis, other] - points[i, axis]) ** 2
        line[:] = np.exp((line.min() - line) * sharpness)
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
        line /= line.sum()
    return weights


class EmpiricalSampler(Sampler):
    def __init__(self, choice: Empirical, table: Table) -> None:
        self._choice, self.values = choice, np.ascontiguousarray(table.values)
        # An axis is a column's number, or a flag for one of its categories or for its gaps.
        axes: list[tuple[int, float | None]] = []
        for j in np.flatnonzero(table.varying()):
            distinct, counts = np.unique(table.values[:, j], return_counts=True)
            if table.columns[j].is_ordered:
                axes += [(j, None)] * int(np.isfinite(distinct).sum() > 1)
                axes += [(j, value) for value in distinct[~np.isfinite(distinct)]]
            else:
                axes += [(j, value) for value in distinct[np.argsort(-counts)[:_MOST_LEVELS]]]
        self._owners = np.array([j for j, _ in axes], dtype=np.int64)
        self._is_flag = np.array([value is not None for _, value in axes], dtype=bool)
        self._flagged = np.array([value or 0.0 for _, value in axes])
        raw = self._axes(self.values)
        self._centre, self._spread = np.nanmean(raw, axis=0), np.nanstd(raw, axis=0)
        self._points = self._embed(self.values)
        self._covariance = self._points.T @ self._points / max(1, len(table) - 1)

    def _axes(self, rows: Floats) -> Floats:
        cells = rows[:, self._owners]
        numbers = np.where(np.isfinite(cells), cells, np.nan)
        return np.where(self._is_flag, same_value(cells, self._flagged), numbers)

    def _embed(self, rows: Floats) -> Floats:
        return np.nan_to_num((self._axes(rows) - self._centre) / self._spread)

    def weights(self, rows: Floats, given: Mask) -> Floats:
        """Rows by reference rows; each line adds up to one."""
        axes = np.flatnonzero(given[self._owners])
        if not len(axes):
            return np.full((len(rows), len(self.values)), 1 / len(self.values))
        variances, directions = np.linalg.eigh(self._covariance[axes[:, None], axes])
        kept = variances > 1e-9
        whiten = directions[:, kept] / np.sqrt(variances[kept])
        size = len(np.unique(self._owners[axes]))
        sharpness = 1 / (2 * (self._choice.sigma * size) ** 2)
        reference = np.ascontiguousarray((self._points[:, axes] @ whiten).T)
        return _nearness(
            self._embed(rows)[:, axes] @ whiten, reference, sharpness, self._choice.eta
        )

    def noise_width(self, causes: Causes) -> int:
        return len(causes.members)

    def _donors(self, rows: Floats, given: Mask, uniforms: Floats) -> Ints:
        firsts, labels = distinct_rows(rows[:, given])
        donors, alike = np.empty(len(rows), np.int64), split_by(labels)
        for part in spans(len(firsts), _CELLS // len(self.values)):
            totals = self.weights(rows[firsts[part]], given).cumsum(axis=1)
            for own, line in zip(alike[part], totals, strict=True):
                donors[own] = line.searchsorted(uniforms[own] * line[-1])
        return donors

    def draw(self, rows: Floats, present: Mask, noise: Floats, causes: Causes) -> Floats:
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
