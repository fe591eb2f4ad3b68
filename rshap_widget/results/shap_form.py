"""An explanation as shap's own result."""

from typing import TYPE_CHECKING, Any

import numpy as np

from rshap_widget.arrays import Floats

if TYPE_CHECKING:
    from rshap_widget.results.explanation import Explanation


def _own_numbers(explanation: "Explanation") -> Floats:
    """The rows' own values: codes for categories, and NaN for a group of columns."""
    of_column = explanation.players.of_column
    is_alone = np.bincount(of_column)[of_column] == 1
    numbers = np.full(explanation.values.shape, np.nan)
    numbers[:, of_column[is_alone]] = explanation.rows.values[:, is_alone]
    return numbers


def _needs_text(explanation: "Explanation", feature: int) -> bool:
    first, *others = explanation.players.positions_of(feature)
    column = explanation.rows.columns[first]
    meaning = explanation.meanings.of(column.name)
    return bool(others or not column.is_numeric or meaning.value_names or meaning.unit)


def as_shap(explanation: "Explanation") -> Any:
    import shap

    numbers = _own_numbers(explanation)
    in_words = [j for j in range(len(explanation.players)) if _needs_text(explanation, j)]
    readable = numbers.astype(object)
    for feature in in_words:
        readable[:, feature] = explanation.shown(slice(None), feature)
    return shap.Explanation(
        explanation.values.copy(),
        base_values=explanation.base_values.copy(),
        data=numbers,
        display_data=readable if in_words or explanation.players.groups else None,
        feature_names=explanation.feature_names,
    )
