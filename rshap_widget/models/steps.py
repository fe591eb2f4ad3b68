"""Trace each input of a model back through its Pipeline to the one column that it comes from.

Only transformers known to keep columns apart are followed. Probing could miss a rare dependence.
"""

from typing import Any, NamedTuple

import numpy as np

from rshap_widget.models.adapters.adapter import is_plain
from rshap_widget.models.core import UnreadableError
from rshap_widget.models.design import Design

# What the steps so far have done to a column, from least to most.
UNTOUCHED, AFFINE, BENT = range(3)
_SCALERS = {"StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler"}
_EVEN = {
    "QuantileTransformer",
    "PowerTransformer",
    "Binarizer",
    "OrdinalEncoder",
    "TargetEncoder",
    "SplineTransformer",
}


class Source(NamedTuple):
    column: int
    change: int = UNTOUCHED


def _changed(sources: list[Source], change: int) -> list[Source]:
    return [Source(source.column, max(source.change, change)) for source in sources]


def _repeated(sources: list[Source], counts: Any) -> list[Source]:
    return _changed([sources[i] for i in np.repeat(np.arange(len(sources)), counts)], BENT)


def _through_columns(step: Any, sources: list[Source]) -> list[Source]:
    traced = []
    for name, part, _ in step.transformers_:
        width = step.output_indices_[name].stop - step.output_indices_[name].start
        if not width:
            continue
        own = [sources[i] for i in step._transformer_to_input_indices[name]]
        if name in (step.transformer_weights or {}):
            own = _changed(own, AFFINE)
        try:
            traced += _through(part, own)
        except UnreadableError:
            if len({source.column for source in own}) > 1 or not _is_row_wise(part):
                raise
            traced += _repeated(own[:1], width)
    return traced


def _is_row_wise(step: Any) -> bool:
    """A user's function may look at the whole batch, and cannot then be tabulated."""
    if type(step).__name__ == "Pipeline":
        return all(_is_row_wise(part) for _, part in step.steps)
    return is_plain(step, "sklearn") and type(step).__name__ != "FunctionTransformer"


def _through_imputer(step: Any, sources: list[Source]) -> list[Source]:
    """It drops the columns that it never saw a value of, and may add flags at the end."""
    has_value = step.statistics_ == step.statistics_  # Not so for NaN, in any dtype.
    kept = has_value | step.keep_empty_features
    traced = _repeated(sources, kept.astype(int))
    if step.add_indicator:
        traced += _changed([sources[i] for i in step.indicator_.features_], BENT)
    return traced


def _through_transformer(name: str, step: Any, sources: list[Source]) -> list[Source]:
    """A step that holds no other steps. ``name`` is empty unless it is scikit-learn's own."""
    if name in _SCALERS:
        return _changed(sources, BENT if getattr(step, "clip", False) else AFFINE)
    if name in _EVEN:
        return _repeated(sources, len(step.get_feature_names_out()) // len(sources))
    if name == "OneHotEncoder":
        return _repeated(sources, step._n_features_outs)
    if name == "KBinsDiscretizer":
        return _repeated(sources, 1 if step.encode == "ordinal" else step.n_bins_)
    if name == "SimpleImputer":
        return _through_imputer(step, sources)
    if name == "FunctionTransformer" and step.func is None:
        return sources
    if name == "FunctionTransformer" and isinstance(step.func, np.ufunc):
        return _changed(sources, BENT)
    if name and hasattr(step, "get_support"):
        return [sources[i] for i in step.get_support(indices=True)]
    raise UnreadableError(f"its {type(step).__name__} may mix columns")


def _through(step: Any, sources: list[Source]) -> list[Source]:
    if step is None or step == "passthrough":
        return sources
    if isinstance(step, Design):
        return [
            sources[position] if is_copy else Source(sources[position].column, BENT)
            for position, is_copy in step.columns
        ]
    name = type(step).__name__ if is_plain(step, "sklearn") else ""
    if name == "Pipeline":
        return trace([part for _, part in step.steps], sources)
    if name == "ColumnTransformer":
        return _through_columns(step, sources)
    if name == "FeatureUnion":
        parts = [part for _, part in step.transformer_list if part != "drop"]
        return _changed([source for part in parts for source in _through(part, sources)], AFFINE)
    return _through_transformer(name, step, sources)


def trace(steps: list[Any], sources: list[Source]) -> list[Source]:
    for step in steps:
        sources = _through(step, sources)
    return sources
