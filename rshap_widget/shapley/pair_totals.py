"""Put the pieces of interaction values together."""

from collections.abc import Iterable, Iterator

import numpy as np

from rshap_widget.results.explanation import Explanation
from rshap_widget.results.interactions import Interactions
from rshap_widget.shapley.job import Failure, Outcome, Piece
from rshap_widget.shapley.pairs_exact import PairEstimate


class PairTotals:
    def __init__(self, rows: int, features: int) -> None:
        self._cells = np.zeros((rows, features, features))
        self._errors = np.zeros((rows, features, features))
        self._converged = np.ones(rows, dtype=bool)

    def noting(self, outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
        """Pass the outcomes on, and add up their pairs on the way."""
        for outcome in outcomes:
            if not isinstance(outcome, Failure):
                for piece in outcome:
                    self._add(piece)
            yield outcome

    def _add(self, piece: Piece) -> None:
        estimate = piece.estimate
        if not isinstance(estimate, PairEstimate):
            return
        is_whole = estimate.cells.shape == self._cells.shape
        where = np.s_[:] if is_whole else np.ix_(piece.rows, piece.features, piece.features)
        self._cells[where] += estimate.cells
        if estimate.cell_errors is not None:
            self._errors[where] = estimate.cell_errors
        self._converged[piece.rows] &= estimate.converged

    def beside(self, explanation: Explanation) -> Interactions:
        """A feature's own cell is what its pairs leave of its Shapley value."""
        cells, errors = self._cells, self._errors
        features = np.arange(cells.shape[-1])
        diagonal = np.s_[:, features, features]
        cells[explanation.matched] = 0
        cells.swapaxes(1, 2)[explanation.matched] = 0
        cells[diagonal] = 0
        cells[diagonal] = explanation.values - cells.sum(axis=2)
        if explanation.standard_errors.any():
            errors[diagonal] = np.hypot(errors[diagonal], explanation.standard_errors)
        failed = list(explanation.failed)
        cells[failed] = np.nan
        errors[failed] = np.nan
        return Interactions(cells, errors, self._converged & explanation.converged, explanation)
