"""Each group's mean Shapley values. A mean needs only a few samples of each row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Floats, Mask
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.references import BoundReference
from rshap_widget.decide.problem import Explain
from rshap_widget.question.question import Settings, SettingsForMeans
from rshap_widget.question.value_functions import Marginal
from rshap_widget.results.explanation import Explanation
from rshap_widget.table import weighted


@dataclass(frozen=True, eq=False)
class GroupMeans:
    """Weighted means over each group's rows. They are NaN for a group with no row that counts."""

    values: Floats
    """Groups by features. A group's add up to its mean prediction less its mean base value."""
    errors: Floats
    """Groups by features: what another seed would change. Zero where the values are exact."""
    predictions: Floats
    explanation: Explanation
    """The rows behind the means."""


def settings_for_means(settings: Settings) -> Settings:
    """The settings under which rows are explained when only their means are wanted."""
    return SettingsForMeans(**dict(settings))


def group_means(
    explain: Explain,
    explained: ExplainedRows,
    bound: BoundReference,
    settings: Settings,
    masks: Sequence[Mask],
) -> GroupMeans:
    """``explain`` is ``Engine.explain``, or what stands in for it."""
    explanation = explain(explained, bound, settings_for_means(settings))
    return means_of(explanation, explained.weights, masks)


def means_of(explanation: Explanation, weights: Floats | None, masks: Sequence[Mask]) -> GroupMeans:
    """Rows of weight 0, and rows whose reference is empty, are left out."""
    shape = (len(masks), len(explanation.feature_names))
    means = GroupMeans(
        values=np.full(shape, np.nan),
        errors=np.full(shape, np.nan),
        predictions=np.full(len(masks), np.nan),
        explanation=explanation,
    )
    counts = rows_that_count(explanation, weights)
    for group, mask in enumerate(masks):
        rows = np.flatnonzero(mask & counts)
        if not len(rows):
            continue
        shares = weighted.shares(weighted.take(weights, rows), len(rows))
        means.values[group] = shares @ explanation.values[rows]
        means.errors[group] = _error_of_mean(explanation, explanation.standard_errors[rows], shares)
        means.predictions[group] = shares @ explanation.predictions[rows]
    return means


def rows_that_count(explanation: Explanation, weights: Floats | None) -> Mask:
    has_reference = explanation.n_reference > 0
    return has_reference if weights is None else has_reference & (weights > 0)


def _error_of_mean(explanation: Explanation, errors: Floats, shares: Floats) -> Floats:
    if isinstance(explanation.settings.value_function, Marginal):
        return np.asarray(np.sqrt(shares**2 @ errors**2))
    # Drawn values share their noise across rows, so it does not average out.
    return np.asarray(shares @ errors)
