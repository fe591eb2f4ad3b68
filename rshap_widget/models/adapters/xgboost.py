"""XGBoost's wrappers and boosters."""

import json
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats
from rshap_widget.models.adapters.adapter import Adapter, Reading, category_columns, is_plain
from rshap_widget.models.core import UnreadableError
from rshap_widget.models.link import LinkKind, logit
from rshap_widget.models.trees.ensemble import Ensemble, Rounding, Tree

_LINKS: dict[str, LinkKind] = {
    "binary:logistic": "sigmoid",
    "reg:logistic": "sigmoid",
    "multi:softprob": "softmax",
    "multi:softmax": "softmax",
    "count:poisson": "exp",
    "reg:gamma": "exp",
    "reg:tweedie": "exp",
    "survival:cox": "exp",
    "survival:aft": "exp",
}


def _tree(stored: dict[str, Any], weight: float, output: int) -> Tree:
    if int(stored["tree_param"]["size_leaf_vector"]) > 1:
        raise UnreadableError("its leaves hold vectors")
    left, right = np.array(stored["left_children"]), np.array(stored["right_children"])
    conditions = np.array(stored["split_conditions"], dtype=np.float32)
    missing_left = np.array(stored["default_left"], dtype=bool)
    listed = zip(
        stored["categories_nodes"],
        stored["categories_segments"],
        stored["categories_sizes"],
        strict=True,
    )
    sets = {
        node: stored["categories"][at : at + size] for node, at, size in listed if left[node] >= 0
    }
    # XGBoost sends listed categories right, so those nodes are mirrored.
    mirrored = list(sets)
    left[mirrored], right[mirrored] = right[mirrored], left[mirrored]
    missing_left[mirrored] ^= True
    # XGBoost goes left below a condition, and a Tree at or below a threshold.
    below = np.nextafter(conditions, np.float32(-np.inf))
    feature = np.array(stored["split_indices"])
    return Tree(
        left, right, feature, below, missing_left, conditions.astype(float) * weight, output, sets
    )


def _trained_categories(stored: dict[str, Any]) -> Any:
    if "offsets" not in stored:
        return stored["values"]
    letters = stored.get("utf8_bytes", stored.get("values"))  # XGBoost 3.5 renamed them.
    text = np.array(letters, dtype=np.int64).astype(np.uint8).tobytes()
    return [text[start:end].decode() for start, end in pairwise(stored["offsets"])]


class XGBoostAdapter(Adapter):
    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self._native = not hasattr(model, "get_booster")
        self._booster = model if self._native else model.get_booster()
        learner = json.loads(self._booster.save_config())["learner"]
        self._objective = learner["objective"]["name"]
        # Only these predict with no DMatrix, which would miss an array's names.
        self._takes_arrays = (
            not self._native
            and is_plain(model, "xgboost")
            and learner["gradient_booster"]["name"] != "gblinear"
        )
        self.link = _LINKS.get(self._objective, "identity")
        self.has_scores = True
        if self._objective in ("binary:logitraw", "binary:hinge"):
            self.has_probabilities = False
        sizes = learner["learner_model_param"]
        if self._native and (self._objective == "binary:logistic" or self.link == "softmax"):
            self.classes = list(range(max(2, int(sizes["num_class"]))))
            self.has_probabilities = True
        if self.classes is not None and int(sizes["num_target"]) > 1:
            self.predict_labels(int(sizes["num_target"]))

    def feature_names(self) -> list[str] | None:
        return self._booster.feature_names  # type: ignore[no-any-return]

    def width(self) -> int:
        return int(self._booster.num_features())

    def _unwrapped(self, inputs: Any) -> Any:
        """A frame of the trained numbers as an array. XGBoost takes 0.1 ms a column to read one."""
        if not self._takes_arrays or not isinstance(inputs, pd.DataFrame):
            return inputs
        booster = self.model.get_booster()
        if inputs.columns.tolist() != booster.feature_names or "c" in (booster.feature_types or ()):
            return inputs
        if all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in inputs.dtypes):
            return inputs.to_numpy(dtype=float)
        return inputs

    def _call(self, inputs: Any, *, margin: bool) -> Any:
        if not self._native:
            return self.model.predict(self._unwrapped(inputs), output_margin=margin)
        from xgboost import DMatrix

        return self.model.predict(DMatrix(inputs, enable_categorical=True), output_margin=margin)

    def predict(self, inputs: Any) -> Any:
        return self._call(inputs, margin=False)

    def scores(self, inputs: Any) -> Any:
        return self._call(inputs, margin=True)

    def probabilities(self, inputs: Any) -> Any:
        if not self._native:
            return self.model.predict_proba(self._unwrapped(inputs))
        if self._objective != "multi:softmax":
            return self.predict(inputs)
        from scipy.special import softmax

        return softmax(self.scores(inputs), axis=1)

    def _base_margins(self, learner: dict[str, Any], outputs: list[int]) -> Floats:
        """XGBoost stores them as predictions, one for all outputs or one for each."""
        stored = np.array(json.loads(learner["learner_model_param"]["base_score"]), np.float32)
        base: Floats = np.resize(stored.astype(float), max(outputs) + 1)[outputs]
        if self.link == "sigmoid":
            return logit(base)
        return np.log(base) if self.link == "exp" else base

    def read(self, outputs: list[int], sample: Any) -> Reading:
        if not is_plain(self.model, "xgboost"):
            return super().read(outputs, sample)
        learner = json.loads(self._booster.save_raw("json"))["learner"]
        booster = learner["gradient_booster"]
        if booster["name"] == "gblinear":
            raise UnreadableError("it is a linear booster")
        forest = booster.get("gbtree", booster)["model"]
        count = len(forest["trees"])
        best = self._booster.attr("best_iteration")
        if best is not None and not self._native:
            count = forest["iteration_indptr"][int(best) + 1]
        weights = booster.get("weight_drop") or forest.get("weight_drop") or [1.0] * count
        trees = [
            _tree(forest["trees"][i], weights[i], outputs.index(forest["tree_info"][i]))
            for i in range(count)
            if forest["tree_info"][i] in outputs
        ]
        base = self._base_margins(learner, outputs)
        categories = category_columns(sample)
        trained = forest.get("cats", {}).get("enc")
        if trained:
            categories = {j: _trained_categories(trained[j]) for j in categories}
        missing = np.nan if self._native or self.model.missing is None else self.model.missing
        core = Ensemble(
            trees, base, Rounding(single=True, missing_value=float(np.float32(missing)))
        )
        return Reading(core, categories, sparse_is_missing=True, single=True)
