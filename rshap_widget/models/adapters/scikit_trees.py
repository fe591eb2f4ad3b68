"""Read scikit-learn's trees. Several attributes are private, so every reading is checked."""

from typing import Any

import numpy as np

from rshap_widget.models.adapters.adapter import Reading
from rshap_widget.models.core import UnreadableError
from rshap_widget.models.trees.ensemble import Ensemble, Rounding, Tree


def _codes(bitset: Any) -> Any:
    return np.flatnonzero(
        np.unpackbits(np.ascontiguousarray(bitset).view(np.uint8), bitorder="little")
    )


def _tree(tree: Any, value: Any, output: int = 0) -> Tree:
    kinds = np.where(tree.children_left >= 0, getattr(tree, "split_kind", 0), 0)
    if (kinds > 1).any():
        raise UnreadableError("it splits categories by a hash")
    sets = {int(node): _codes(tree._left_cat_bitset[node]) for node in np.flatnonzero(kinds)}
    return Tree(
        left=tree.children_left,
        right=tree.children_right,
        feature=tree.feature,
        threshold=tree.threshold,
        missing_left=tree.missing_go_to_left,
        value=value,
        output=output,
        categories_left=sets,
    )


def _categories(model: Any, encoder: str) -> dict[int, Any]:
    preprocessor = getattr(model, "_preprocessor", None)
    if preprocessor is None:
        return {}
    values = preprocessor.named_transformers_[encoder].categories_
    return dict(zip(np.flatnonzero(model.is_categorical_).tolist(), values, strict=True))


def read_forest(model: Any, output: int) -> Reading:
    members = getattr(model, "estimators_", [model])
    if not hasattr(model, "classes_"):
        cell = (output, 0)
    elif model.n_outputs_ > 1:  # The second class of one label.
        cell = (output, 1)
    else:
        cell = (0, output)
    trees = [_tree(member.tree_, member.tree_.value[:, *cell] / len(members)) for member in members]
    return Reading(
        Ensemble(trees, np.zeros(1), Rounding(single=True)), _categories(model, "categorical")
    )


def read_boosting(model: Any, outputs: list[int]) -> Reading:
    if model.init not in (None, "zero"):
        raise UnreadableError("it starts from another model's predictions")
    trees = [
        _tree(member.tree_, member.tree_.value[:, 0, 0] * model.learning_rate, index)
        for index, output in enumerate(outputs)
        for member in model.estimators_[:, output]
    ]
    base = model._raw_predict_init(np.zeros((1, model.n_features_in_), np.float32))[0, outputs]
    return Reading(Ensemble(trees, base, Rounding(single=True)), _categories(model, "categorical"))


def _histogram_tree(predictor: Any, columns: Any, output: int) -> Tree:
    nodes = predictor.nodes
    sets = {
        int(node): _codes(predictor.raw_left_cat_bitsets[nodes["bitset_idx"][node]])
        for node in np.flatnonzero(nodes["is_categorical"] & ~nodes["is_leaf"])
    }
    return Tree(
        left=np.where(nodes["is_leaf"], -1, nodes["left"].astype(np.int64)),
        right=nodes["right"].astype(np.int64),
        feature=columns[nodes["feature_idx"]],
        threshold=nodes["num_threshold"],
        missing_left=nodes["missing_go_to_left"],
        value=nodes["value"],
        output=output,
        categories_left=sets,
    )


def read_histogram_boosting(model: Any, outputs: list[int]) -> Reading:
    categories = _categories(model, "encoder")
    # Inside the model, categorical columns come first.
    columns = np.array(
        [*categories, *(j for j in range(model.n_features_in_) if j not in categories)]
    )
    trees = [
        _histogram_tree(stage[output], columns, index)
        for index, output in enumerate(outputs)
        for stage in model._predictors
    ]
    base = np.ravel(model._baseline_prediction)[outputs]
    return Reading(Ensemble(trees, base, Rounding()), categories)
