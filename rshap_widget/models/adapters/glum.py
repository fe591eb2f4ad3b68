"""glum's generalised linear models."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats
from rshap_widget.models.adapters.adapter import Adapter, Reading, is_plain
from rshap_widget.models.core import UnreadableError
from rshap_widget.models.design import Design, DesignColumn
from rshap_widget.models.linear import Linear
from rshap_widget.models.link import LinkKind

_LINKS: dict[str, LinkKind] = {"IdentityLink": "identity", "LogLink": "exp", "LogitLink": "sigmoid"}


@dataclass
class _OneHotDesign(Design):
    model: Any

    def transform(self, inputs: Any) -> Floats:
        frame = pd.DataFrame(inputs)
        matrix = np.empty((len(frame), len(self.columns)))
        for j, column in enumerate(self.columns):
            cells = frame.iloc[:, column.position]
            if column.is_copy:
                matrix[:, j] = cells.to_numpy(dtype=float, na_value=np.nan)
                continue
            term, feature = self.model.term_names_[j], self.model.feature_names_[j]
            levels = [
                level
                for level in cells.dropna().unique()
                if self.model.categorical_format.format(name=term, category=level) == feature
            ]
            matrix[:, j] = cells.isin(levels)
        return matrix


class GlumAdapter(Adapter):
    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.link = _LINKS.get(type(model.link_instance).__name__)
        if type(model.family_instance).__name__ == "BinomialDistribution":
            self.classes = [0, 1]
            self.has_probabilities = self.has_scores = True
        # n_features_in_ counts each level of a category. A term is a column of the table.
        self._terms = list(dict.fromkeys(model.term_names_))

    def feature_names(self) -> list[str] | None:
        by_position = all(re.fullmatch(r"_col_\d+", str(term)) for term in self._terms)
        if self.model.formula is not None or by_position:
            return None
        return [str(term) for term in self._terms]

    def width(self) -> int | None:
        return len(self._terms) if self.model.formula is None else None

    def probabilities(self, inputs: Any) -> Any:
        return self.predict(inputs)

    def scores(self, inputs: Any) -> Any:
        return self.model.linear_predictor(inputs)

    def reader(self, _sample: Any) -> tuple[list[Any], Adapter]:
        if self.model.formula is not None:
            raise UnreadableError("its formula may mix columns")
        columns = [
            DesignColumn(self._terms.index(term), is_copy=term == feature)
            for term, feature in zip(self.model.term_names_, self.model.feature_names_, strict=True)
        ]
        return [_OneHotDesign(columns, self.model)], self

    def read(self, outputs: list[int], sample: Any) -> Reading:
        if not is_plain(self.model, "glum"):
            return super().read(outputs, sample)
        coefficients = np.array([self.model.coef_], dtype=float)
        return Reading(Linear(coefficients, np.array([self.model.intercept_], dtype=float)))
