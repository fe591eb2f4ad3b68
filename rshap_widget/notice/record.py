"""The compliance record: what each person was told, on what grounds, and what to look into."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats, Mask
from rshap_widget.cache import locked_cached_property
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.errors import ModelError, Worded
from rshap_widget.notice.comparison import Comparison
from rshap_widget.notice.grounds import Reason, is_protected
from rshap_widget.notice.remedies import Remedy
from rshap_widget.notice.score_reasons import ScoreReasons
from rshap_widget.notice.verdicts import Verdicts
from rshap_widget.results import notes
from rshap_widget.results.plans import Plans
from rshap_widget.results.row_notes import RowNotes
from rshap_widget.table.levels import holds_levels
from rshap_widget.wording import names_where

_NO_REASON = "No feature is clearly adverse against this comparison, so the letter names none."
_CROWDED = "The rules that were broken leave no room in the letter for every reason."
_NO_ROOM = Worded(f"{_CROWDED} Raise k.", _CROWDED)
_SLIGHT = "A protected feature counts against the score, but too little to be in the letter."
_MODEL_CHANGED = "Stability is unknown, since the model has changed since the letters were written."


def _unseen_levels(rows: ExplainedRows) -> Mask:
    """Rows by columns. A code counts too, and so does a level that only the dtype lists."""
    data, meanings = rows.dataset.counted().table, rows.dataset.meanings
    unseen = np.zeros(rows.table.values.shape, dtype=bool)
    for j, column in enumerate(rows.table.columns):
        if holds_levels(data.columns[j], meanings.of(column.name), data.values[:, j]):
            codes = rows.table.values[:, j]
            unseen[:, j] = ~np.isin(codes, data.values[:, j]) & ~column.is_missing(codes)
    return unseen


@dataclass(frozen=True, eq=False)
class Record:
    rows: ExplainedRows
    k: int
    outcomes: tuple[str, str]
    verdicts: Verdicts
    comparison: Comparison
    scored: ScoreReasons
    reasons: list[tuple[Reason, ...]]
    plans: Plans | None
    remedies: Sequence[Remedy | None]

    @locked_cached_property
    def _unseen(self) -> Mask:
        return _unseen_levels(self.rows)

    @locked_cached_property
    def _protected_negligible(self) -> Mask:
        dataset = self.rows.dataset
        protected = np.array([is_protected(name, dataset) for name in dataset.model.players.names])
        return np.asarray(self.scored.negligible & protected)

    def _protected(self, row: int) -> list[str]:
        return list(dict.fromkeys(each.feature for each in self.reasons[row] if each.protected))

    def flagged(self, row: int) -> dict[str, list[str]]:
        """The features that each of one row's flags is about."""
        features = self.rows.model.players.names
        return {
            "protected": self._protected(row),
            "protected_negligible": list(compress(features, self._protected_negligible[row])),
            "hidden": list(compress(features, self.scored.matched[row])),
            "unseen": list(compress(self.rows.table.names, self._unseen[row])),
        }

    @locked_cached_property
    def flags(self) -> dict[str, list[str]]:
        """The same as columns of text, which is blank where there are none."""
        by_row = [self.flagged(row) for row in range(len(self.rows))]
        return {flag: [", ".join(each[flag]) for each in by_row] for flag in by_row[0]}

    @property
    def gives_no_reason(self) -> Mask:
        counts = np.array([len(reasons) for reasons in self.reasons])
        return np.asarray(~self.verdicts.met & (counts == 0))

    def unlabelled(self) -> list[str]:
        """The features that some letter calls by the table's own name."""
        names = [
            each.feature for own in self.reasons for each in own if each.wording == each.feature
        ]
        names += [move.feature for each in self.remedies if each for move in each.moves]
        meanings = self.rows.dataset.meanings
        return [name for name in dict.fromkeys(names) if meanings.of(name).label is None]

    def row_notes(self) -> RowNotes:
        remarks = RowNotes(len(self.rows))
        for note in self.comparison.notes:
            remarks.add(note, self.verdicts.score_missed)
        remarks.add(_NO_REASON, self.gives_no_reason)
        remarks.add(_SLIGHT, np.asarray(self._protected_negligible.any(axis=1)))
        remarks.add(_NO_ROOM, self.scored.places < self.verdicts.score_missed.astype(int))
        remarks.add(notes.budget_ran_out("this row"), ~self.scored.converged)
        return remarks

    @locked_cached_property
    def _stability(self) -> Floats | None:
        try:
            return self.scored.stability()
        except ModelError:
            return None

    def _in_place(self, figures: Floats | None, of_a_rule: float) -> Floats:
        """The figures of the score's reasons, moved down past the rules. Rows by ``k``."""
        placed = np.full((len(self.rows), self.k), np.nan)
        for row, reasons in enumerate(self.reasons):
            rules = sum(reason.rule is not None for reason in reasons)
            placed[row, :rules] = of_a_rule
            if figures is not None:
                placed[row, rules : len(reasons)] = figures[row, : len(reasons) - rules]
        return placed

    def _reason_columns(self, stability: Floats | None) -> dict[str, Any]:
        values = self._in_place(self.scored.values, of_a_rule=np.nan)
        shares = self._in_place(stability, of_a_rule=1.0)
        columns = {}
        for index in range(self.k):
            codes, own = np.full((2, len(self.rows)), np.nan, dtype=object)
            texts = np.full(len(self.rows), "", dtype=object)
            for row, reasons in enumerate(self.reasons):
                if index < len(reasons):
                    reason = reasons[index]
                    codes[row], texts[row] = reason.feature, str(reason)
                    own[row] = str(reason.value) if reason.value.parts else reason.value.raw
            rank = index + 1
            columns[f"reason_{rank}"] = codes
            columns[f"reason_text_{rank}"] = texts
            columns[f"own_value_{rank}"] = pd.Series(own, dtype=object).array
            columns[f"value_{rank}"] = values[:, index]
            columns[f"stability_{rank}"] = shares[:, index]
        return columns

    def _plan_columns(self) -> dict[str, Any]:
        if self.plans is None:
            return {"status": None, "plan": "", "plan_cost": np.nan, "plan_prediction": np.nan}
        return {
            "status": self.plans.status,
            "plan": ["; ".join(map(str, each.moves)) if each else "" for each in self.remedies],
            "plan_cost": self.plans.costs,
            "plan_prediction": self.plans.all_predictions[:, 0],
        }

    def _broken_rules(self) -> Any:
        words = self.rows.dataset.meanings
        rules = [words.in_words(rule) for rule in self.verdicts.broken_rules]
        return names_where(self.verdicts.rules_broken, rules, "; ") if rules else ""

    def frame(self) -> pd.DataFrame:
        stability = self._stability
        remarks = self.row_notes()
        if stability is None:
            remarks.add(_MODEL_CHANGED, self.verdicts.score_missed)
        columns = {
            "outcome": np.where(self.verdicts.met, *self.outcomes),
            "met": self.verdicts.met,
            "prediction": self.rows.auto_predictions,
            "broken_rules": self._broken_rules(),
            "reasons_against": self.comparison.name,
            "n_reference": self.comparison.size,
            "scale": str(self.rows.model.predictor.output.public_scale),
            "base_value": self.scored.base_values,
            **self._reason_columns(stability),
            **self._plan_columns(),
            **self.flags,
            "notes": remarks.by_row(),
        }
        return pd.DataFrame(columns, copy=True).set_axis(self.rows.labels)
