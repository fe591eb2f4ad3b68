"""Put the pieces of an explanation together."""

import numpy as np

from rshap_widget.arrays import Floats, Mask
from rshap_widget.results.routes import Routes
from rshap_widget.shapley.estimator import within_tolerance
from rshap_widget.shapley.job import Failure, Outcome, Piece
from rshap_widget.shapley.uncertainty import RESAMPLES
from rshap_widget.work import batches

_ROWS_AT_ONCE = 1 << 14


class Totals:
    def __init__(self, rows: int, features: int, *, intervals: bool) -> None:
        self.values = np.zeros((rows, features))
        self.errors = np.zeros((rows, features))
        self.deviations = np.zeros((rows, RESAMPLES, features)) if intervals else None
        self.base = np.full(rows, np.nan)
        self.n_reference = np.zeros(rows, np.int64)
        self.effective_sizes: Floats | None = None
        self.matched: Mask = np.zeros((rows, features), dtype=bool)
        self.extrapolated: Mask = np.zeros((rows, features), dtype=bool)
        self.routes: Routes = {}
        self.is_for_means: Mask = np.zeros(rows, dtype=bool)
        self._stated_reference_errors = np.zeros((rows, features)) if intervals else None
        self.failures: dict[int, str] = {}

    def add(self, outcome: Outcome) -> None:
        if isinstance(outcome, Failure):
            self.failures.update(dict.fromkeys(outcome.rows.tolist(), outcome.reason))
            return
        for piece in outcome:
            self._add_piece(piece)

    def _add_piece(self, piece: Piece) -> None:
        rows, estimate = piece.rows, piece.estimate
        is_whole = estimate.values.shape == self.values.shape
        cells = np.s_[:, :] if is_whole else np.ix_(rows, piece.features)
        self.values[cells] += estimate.values
        if estimate.errors is not None:
            self.errors[cells] = estimate.errors
        if estimate.deviations is not None and self.deviations is not None:
            self.deviations.swapaxes(1, 2)[cells] += estimate.deviations.swapaxes(1, 2)
        if estimate.reference_errors is not None and self._stated_reference_errors is not None:
            self._stated_reference_errors[cells] = estimate.reference_errors
        self.is_for_means[rows] = estimate.is_for_means
        self.base[rows] = piece.base
        self.n_reference[rows] = piece.n_reference
        if piece.effective_size is not None:
            if self.effective_sizes is None:
                self.effective_sizes = np.zeros(len(self.base))
            self.effective_sizes[rows] = piece.effective_size
        self.matched[rows] = piece.matched
        if piece.extrapolated is not None:
            self.extrapolated[rows] = piece.extrapolated
        if piece.method:
            if piece.method not in self.routes:
                self.routes[piece.method] = np.zeros(len(self.base), dtype=bool)
            self.routes[piece.method][rows] = True

    def settle(self, predictions: Floats) -> None:
        """Spread what a float32 library rounds away, so that values add up to the last digit.

        A failed row has no base value, and so gets NaN.
        """
        for part in batches(len(predictions), _ROWS_AT_ONCE):
            values = self.values[part]
            sizes = np.abs(values)
            total = sizes.sum(axis=1)
            miss = predictions[part] - self.base[part] - values.sum(axis=1)
            values += sizes * (miss / np.where(total > 0, total, np.inf))[:, None]
        failed = list(self.failures)
        self.errors[failed] = np.nan
        if self.deviations is not None:
            self.deviations[failed] = np.nan

    def converged(self, tolerance: float) -> Mask:
        parts = batches(len(self.values), _ROWS_AT_ONCE)
        return np.concatenate(
            [within_tolerance(self.values[part], self.errors[part], tolerance) for part in parts]
        )

    def reference_errors(self) -> Floats | None:
        if self.deviations is None or self._stated_reference_errors is None:
            return None
        errors = np.sqrt(np.einsum("nrd,nrd->nd", self.deviations, self.deviations))
        return np.where(self.is_for_means[:, None], self._stated_reference_errors, errors)
