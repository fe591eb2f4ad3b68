"""Which of an explanation's rows meet some conditions, with or without the explainer's data."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from rshap_widget.arrays import Floats, Mask
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.rows import PREDICTION, Rows
from rshap_widget.data.selection import Selector
from rshap_widget.errors import InputError
from rshap_widget.question import conditions as c
from rshap_widget.question.feature import Feature
from rshap_widget.question.points import Points
from rshap_widget.question.references import Subspace
from rshap_widget.results.explanation import Explanation
from rshap_widget.table.column import Column
from rshap_widget.table.levels import in_stated_order

_FROM_A_FILE = "a result from a review or a pickle"
_ROUNDING = 1e-12


@dataclass(frozen=True)
class _Kept:
    """The rows as a review or a pickle keeps them. It stands in for the rows and for the data."""

    explanation: Explanation

    def _predictions(self) -> Floats:
        explanation = self.explanation
        is_classifier = explanation.origin.source.setup.target is not None
        if explanation.scale == "logit" or (explanation.scale == "raw" and is_classifier):
            raise InputError(
                f"Conditions on the prediction are on the 'auto' scale, and {_FROM_A_FILE} holds "
                f"only the {explanation.scale!r} one. Slice by a mask on its .predictions."
            )
        return explanation.predictions

    def __getitem__(self, name: str | None) -> tuple[Column, Floats]:
        if name is None:
            return PREDICTION, self._predictions()
        return self.explanation.own_column(name)

    def feature(self, name: str | None) -> Feature:
        meanings = self.explanation.meanings
        return meanings.of_prediction if name is None else meanings.of(name)

    def ordered(self, name: str | None, _rows: object) -> tuple[Column, Floats]:
        column, values = self[name]
        return in_stated_order(column, self.feature(name), values)


@dataclass(frozen=True)
class _SelectorWithoutData(Selector):
    in_points: bool = False

    def _passes(self, test: c.Test, column: Column, values: Floats) -> Any:
        if column is PREDICTION:
            # A forest's vote of exactly 0.5 may have been summed to a hair less.
            for bound in c.named_bounds(test):
                if isinstance(bound, int | float):
                    values = np.where(np.isclose(values, bound, _ROUNDING, 0), bound, values)
        return super()._passes(test, column, values)

    def bound(self, column: Column, bound: c.Bound) -> float:
        if isinstance(bound, c.Quantile):
            raise InputError(
                f"'{bound}' is taken over the explainer's data, which {_FROM_A_FILE} does not "
                "hold. Give the bound as a number."
            )
        if column is PREDICTION and self.in_points and isinstance(bound, float) and 0 < bound < 1:
            raise InputError(f"The prediction is in points, and {bound} looks like a probability.")
        return column.literal_in_order(self._code(column, bound))


def _selector(explanation: Explanation, subspace: Subspace) -> Selector:
    explained = explanation.origin.explained
    if not isinstance(explained, ExplainedRows):
        kept = _Kept(explanation)
        in_points = isinstance(explanation.scale, Points)
        return _SelectorWithoutData(cast(Rows, kept), cast(Dataset, kept), in_points=in_points)
    reads_prediction = any(test.column is None for test in subspace.tests())
    if reads_prediction and explained.confirmed_auto_predictions is None:
        explained.model.require_same_state(frugal=True)
    return Selector(explained, explained.dataset)


def meeting(explanation: Explanation, subspace: Subspace) -> Mask:
    """By explained row. A row of weight 0 is tested like any other."""
    selector = _selector(explanation, subspace)
    kept = np.ones(len(explanation), dtype=bool)
    for condition in subspace.conditions:
        kept &= selector.meets(condition)
    return kept
