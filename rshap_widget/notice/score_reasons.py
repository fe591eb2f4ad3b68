"""The features that count most against each score that fell short, and how steadily."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.references import BoundReference
from rshap_widget.notice.verdicts import Verdicts
from rshap_widget.question.question import Settings
from rshap_widget.results import leaders, reasons
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.reasons import NO_FEATURE
from rshap_widget.shapley.engine import Engine
from rshap_widget.work import batches

_TIED_TO_DECIMALS = 9
_CELLS_RESAMPLED_AT_ONCE = 1 << 17
_FEW_PLAYERS = 10


def _adverse_shares(explanation: Explanation, signs: Floats) -> Floats:
    """Rounding depends on the route, and so on the size of a batch. It must not break a tie."""
    values = explanation.values
    noise = leaders.noise(explanation.predictions, values, explanation.standard_errors)
    adverse = signs * values
    largest = np.abs(values).max(axis=1, keepdims=True)
    shares = np.divide(adverse, largest, out=np.zeros_like(values), where=adverse > noise)
    return np.asarray(shares.round(_TIED_TO_DECIMALS))


def _signs(rows: ExplainedRows, verdicts: Verdicts) -> Floats:
    """A column that broke a rule of its own is in the letter already, and is not given twice."""
    names = rows.model.players.names
    by_row = np.nan_to_num(np.sign(rows.auto_predictions - verdicts.needed))
    signs = np.repeat(by_row[:, None], len(names), axis=1)
    for rule, is_broken in verdicts.broken_rules.items():
        column, *others = {test.column for test in rule.tests()}
        if not others and column in names:
            signs[is_broken, names.index(column)] = 0
    return signs


def _some_of(rows: ExplainedRows, positions: Ints) -> ExplainedRows:
    return rows if len(positions) == len(rows) else rows.only(positions)


class _Resampled(NamedTuple):
    """Values of the rows at ``positions``, with what other comparisons would change in them."""

    positions: Ints
    values: Floats
    deviations: Floats


def _resamples_come_free(rows: ExplainedRows) -> bool:
    """For a model that has to be called, the same calls give the values and their resamples."""
    players = len(rows.model.players)
    # With few players, resampling would cut one call of the model into many small ones.
    if rows.has_features or players <= _FEW_PLAYERS:
        return False
    return len(rows) * players <= _CELLS_RESAMPLED_AT_ONCE


@dataclass(frozen=True, eq=False)
class ScoreReasons:
    """Each array is by row. A row whose score is not to blame has no values."""

    engine: Engine
    rows: ExplainedRows
    bound: BoundReference
    signs: Floats
    """Rows by features: 1 where to raise the score is adverse, -1 where to lower it is, else 0."""
    places: Ints
    """How many reasons a letter has room for, after the rules that were broken."""
    features: Ints
    values: Floats
    """Of those features."""
    negligible: Mask
    """Rows by features: adverse, but too slightly to be a reason."""
    base_values: Floats
    matched: Mask
    converged: Mask
    resampled: _Resampled | None = None

    @classmethod
    def of(
        cls, engine: Engine, rows: ExplainedRows, bound: BoundReference, verdicts: Verdicts, k: int
    ) -> Self:
        count, width = len(rows), len(rows.model.players)
        found = cls(
            engine,
            rows,
            bound,
            signs=_signs(rows, verdicts),
            places=k - verdicts.rules_broken.sum(axis=1),
            features=np.full((count, min(k, width)), NO_FEATURE),
            values=np.full((count, min(k, width)), np.nan),
            negligible=np.zeros((count, width), dtype=bool),
            base_values=np.full(count, np.nan),
            matched=np.zeros((count, width), dtype=bool),
            converged=np.ones(count, dtype=bool),
        )
        blamed = np.flatnonzero(verdicts.score_missed)
        if not len(blamed):
            return found
        explained = _some_of(rows, blamed)
        settings = Settings(intervals=_resamples_come_free(explained))
        explanation = engine.explain(explained, bound, settings)
        found._fill(blamed, explanation, k)
        if explanation.deviations is None:
            return found
        resampled = _Resampled(blamed, explanation.values, explanation.deviations)
        return replace(found, resampled=resampled)

    def _fill(self, blamed: Ints, explanation: Explanation, k: int) -> None:
        adverse = _adverse_shares(explanation, self.signs[blamed])
        self.negligible[blamed] = (adverse > 0) & ~reasons.matters(adverse)
        chosen = reasons.leading(adverse, k)
        chosen[np.arange(chosen.shape[1]) >= self.places[blamed, None]] = NO_FEATURE
        self.features[blamed] = chosen
        self.values[blamed] = np.take_along_axis(explanation.values, chosen, axis=1)
        self.base_values[blamed] = explanation.base_values
        self.matched[blamed] = explanation.matched
        self.converged[blamed] = explanation.converged

    def stability(self) -> Floats:
        """For each reason, the share of resampled comparisons that would list it too.

        With no resamples kept, this is slower than the values, and refuses a changed model.
        """
        shares = np.full(self.features.shape, np.nan)
        has_reasons = (self.features != NO_FEATURE).any(axis=1)
        if has_reasons.any() and self.resampled is None:
            self.rows.model.require_unchanged()
        rows_at_once = _CELLS_RESAMPLED_AT_ONCE // len(self.rows.model.players)
        for places in np.unique(self.places[has_reasons]).tolist():
            alike = np.flatnonzero(has_reasons & (self.places == places))
            for part in batches(len(alike), rows_at_once):
                shares[alike[part], :places] = self._stability_of(alike[part], places)
        return shares

    def _resample(self, positions: Ints) -> _Resampled:
        kept = self.resampled
        if kept is not None:
            among_kept = kept.positions.searchsorted(positions)
            return _Resampled(positions, kept.values[among_kept], kept.deviations[among_kept])
        rows = _some_of(self.rows, positions)
        explanation = self.engine.explain(rows, self.bound, Settings(intervals=True))
        assert explanation.deviations is not None
        return _Resampled(positions, explanation.values, explanation.deviations)

    def _stability_of(self, positions: Ints, places: int) -> Floats:
        resampled = self._resample(positions)
        chosen = self.features[positions, :places]
        signs = self.signs[positions]
        return reasons.stability(resampled.values, resampled.deviations, signs, chosen)
