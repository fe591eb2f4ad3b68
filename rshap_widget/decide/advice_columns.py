"""The columns of advice that are gathered a few rows at a time: notes and reasons."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.results import reasons
from rshap_widget.results.explanation import Explanation
from rshap_widget.wording import names_where

_EVERY_ROW = slice(None)


class RowNotes:
    """Sentences, each with the rows that it is about."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._rows_by_text: dict[str, Mask] = {}

    def add(self, note: object, rows: Ints | Mask | slice = _EVERY_ROW) -> None:
        text = str(note)
        marked = self._rows_by_text.get(text, np.zeros(self._count, dtype=bool))
        marked[rows] = True
        if marked.any():
            self._rows_by_text[text] = marked

    def distinct(self) -> list[str]:
        return list(self._rows_by_text)

    def by_row(self) -> Any:
        if not self._rows_by_text:
            return np.full(self._count, "", dtype=object)
        marks = np.column_stack(list(self._rows_by_text.values()))
        return names_where(marks, self.distinct(), " ")


class RowReasons:
    """Each row's ``k`` reasons against its best candidate."""

    def __init__(self, count: int, k: int, *, intervals: bool) -> None:
        self._features = np.full((count, k), -1)
        figures = ["value", "reference_error", "stability"] if intervals else ["value"]
        self._figures = {name: np.full((count, k), np.nan) for name in figures}

    def fill(self, rows: Ints, explanation: Explanation, *, higher_is_better: bool) -> None:
        k = self._features.shape[1]
        chosen = explanation.leading_reasons(k, higher_is_better=higher_is_better)
        found = chosen.shape[1]  # There may be fewer than k features.
        self._features[rows, :found] = chosen

        def put(name: str, figures: Floats) -> None:
            self._figures[name][rows, :found] = np.where(chosen >= 0, figures, np.nan)

        put("value", np.take_along_axis(explanation.values, chosen, axis=1))
        if explanation.deviations is not None and explanation.reference_errors is not None:
            put("reference_error", np.take_along_axis(explanation.reference_errors, chosen, axis=1))
            sign = reasons.adverse_sign(higher_is_better=higher_is_better)
            stability = reasons.stability(explanation.values, explanation.deviations, sign, chosen)
            put("stability", stability)

    def columns(self, feature_names: Sequence[str]) -> dict[str, Any]:
        columns: dict[str, Any] = {}
        for index, features in enumerate(self._features.T):
            rank = index + 1
            columns[f"reason_{rank}"] = pd.Categorical.from_codes(features, pd.Index(feature_names))
            for name, figures in self._figures.items():
                columns[f"{name}_{rank}"] = figures[:, index]
        return columns
