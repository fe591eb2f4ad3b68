"""The columns of advice that hold each row's reasons."""

from typing import Any

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats, Ints
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.references import BoundReference
from rshap_widget.decide.problem import DecisionProblem
from rshap_widget.errors import InputError
from rshap_widget.question.value_functions import MARGINAL
from rshap_widget.results import notes, reason_table, reasons
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.reason_table import NO_DIRECTION
from rshap_widget.results.reasons import NO_FEATURE
from rshap_widget.results.row_notes import RowNotes


def reference_of_reasons(against: Any, explained: ExplainedRows) -> BoundReference:
    reference = BoundReference.read(against, explained)
    if reference.own_columns(explained.dataset):
        raise InputError(
            "Everybody's reasons come from one reference, so against= cannot depend on the row."
        )
    return reference


def _in_words(explanation: Explanation, features: Ints) -> Any:
    """Each row's reason and its own value, as the explainer was told to word them."""
    texts = reason_table.own_texts(explanation, np.arange(len(features)), features)
    has_one = features != NO_FEATURE
    texts[has_one] = reason_table.wordings(explanation)[features[has_one]] + ": " + texts[has_one]
    return texts


def _figures(explanation: Explanation, chosen: Ints, sign: float) -> dict[str, Floats]:
    """Each is rows by reasons."""
    figures = {"value": np.take_along_axis(explanation.values, chosen, axis=1)}
    if explanation.deviations is not None and explanation.reference_errors is not None:
        errors = explanation.reference_errors
        figures["reference_error"] = np.take_along_axis(errors, chosen, axis=1)
        figures["stability"] = reasons.stability(
            explanation.values, explanation.deviations, sign, chosen
        )
    return figures


def reason_columns(
    problem: DecisionProblem,
    reference: BoundReference,
    k: int,
    row_notes: RowNotes,
    higher_is_better: bool | None,
) -> dict[str, Any]:
    """Reasons come from symmetric marginal values, as in ``Explanation.reasons``."""
    settings = problem.question.settings.replace(value_function=MARGINAL, order=None)
    explanation = problem.engine.explain(problem.explained, reference, settings)
    row_notes.add(notes.budget_ran_out("this row"), ~explanation.converged)
    count = len(explanation)
    chosen = np.full((count, k), NO_FEATURE)
    sign = reasons.adverse_sign(higher_is_better=bool(higher_is_better))
    if higher_is_better is None:
        row_notes.add(NO_DIRECTION)
    else:
        leading = reason_table.chosen_features(explanation, k, sign)
        chosen[:, : leading.shape[1]] = leading  # There may be fewer than k features.
    figures = _figures(explanation, chosen, sign)

    described = explanation.meanings.in_words(reference.asked)
    columns: dict[str, Any] = {
        "reasons_against": pd.Categorical.from_codes(np.zeros(count, int), pd.Index([described])),
        "base_value": explanation.base_values,
    }
    names = pd.Index(explanation.feature_names)
    for index, features in enumerate(chosen.T):
        rank = index + 1
        columns[f"reason_{rank}"] = pd.Categorical.from_codes(features, names)
        columns[f"own_value_{rank}"] = reason_table.own_values(
            explanation, np.arange(count), features
        )
        if explanation.meanings.described:
            columns[f"reason_text_{rank}"] = _in_words(explanation, features)
        for name, by_reason in figures.items():
            columns[f"{name}_{rank}"] = np.where(
                features != NO_FEATURE, by_reason[:, index], np.nan
            )
    return columns | {"hidden": reason_table.hidden(explanation)}
