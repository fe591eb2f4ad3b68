"""The features that count most against each score that fell short, and how steadily."""

from dataclasses import dataclass
from typing import Self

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
        if verdicts.score_missed.any():
            found._fill(np.flatnonzero(verdicts.score_missed), k)
        return found

    def _fill(self, blamed: Ints, k: int) -> None:
        explanation = self.engine.explain(_some_of(self.rows, blamed), self.bound, Settings())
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

        It takes many times as long as the values did. A model that has changed is refused.
        """
        shares = np.full(self.features.shape, np.nan)
        has_reasons = (self.features != NO_FEATURE).any(axis=1)
        if has_reasons.any():
            self.rows.model.require_unchanged()
        rows_at_once = _CELLS_RESAMPLED_AT_ONCE // len(self.rows.model.players)
        for places in np.unique(self.places[has_reasons]).tolist():
            alike = np.flatnonzero(has_reasons & (self.places == places))
            for part in batches(len(alike), rows_at_once):
                shares[alike[part], :places] = self._stability_of(alike[part], places)
        return shares

    def _stability_of(self, positions: Ints, places: int) -> Floats:
        rows = _some_of(self.rows, positions)
        resampled = self.engine.explain(rows, self.bound, Settings(intervals=True))
        assert resampled.deviations is not None
        chosen = self.features[positions, :places]
        signs = self.signs[positions]
        return reasons.stability(resampled.values, resampled.deviations, signs, chosen)
