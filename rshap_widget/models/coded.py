"""Columns of numbers that a model reads as codes, so that a number between them means nothing."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.models.model import Model
from rshap_widget.models.trees.ensemble import Ensemble
from rshap_widget.models.witnesses import try_predicting

_MOST_CODES = 1024


def _encoders(steps: list[Any]) -> Iterator[Any]:
    for step in steps:
        if hasattr(step, "categories_"):
            yield step
        for attribute in ("steps", "transformers_", "transformer_list"):
            yield from _encoders([named[1] for named in getattr(step, attribute, [])])


def _is_encoded(model: Model, name: str, seen: Floats) -> bool:
    for encoder in _encoders(model.predictor.steps):
        names = getattr(encoder, "feature_names_in_", None)
        for index, codes in enumerate(encoder.categories_):
            if names is not None and names[index] == name:
                return True
            if names is None and codes.dtype.kind in "iuf" and np.isin(seen, codes).all():
                return True
    return False


def _is_split_by_category(model: Model, position: int) -> bool:
    structure = model.structure
    if structure is None or not isinstance(structure.core, Ensemble):
        return False
    features = np.flatnonzero(structure.core.owners == position).tolist()
    return not all(map(structure.core.is_stepwise, features))


def _refuses_others(model: Model, position: int, seen: Floats) -> bool:
    column = model.data.columns[position]
    middles = (seen[1:] + seen[:-1]) / 2
    if model.data.whole_columns[position]:  # No plan would give it a fraction.
        middles = np.rint(middles)
    others = np.setdiff1d(column.rounded(middles), seen)
    if not len(others):
        return False
    row = model.data.values[:1].copy()
    row[0, position] = others[0]
    return try_predicting(model.predictor, model.data.holding(row)) is None


def reads_as_codes(model: Model, position: int) -> bool:
    values = model.data.values[:, position]
    if len(np.unique(values[: 4 * _MOST_CODES])) > _MOST_CODES:
        return False
    seen = np.unique(values[np.isfinite(values)])
    return (
        _is_encoded(model, model.data.names[position], seen)
        or _is_split_by_category(model, position)
        or _refuses_others(model, position, seen)
    )
