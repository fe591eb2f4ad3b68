"""LightGBM's wrappers and boosters."""

from typing import Any

import numpy as np

from rshap_widget.models.adapters.adapter import Adapter, Reading, category_columns, is_plain
from rshap_widget.models.adapters.nested_trees import Split, flatten
from rshap_widget.models.core import UnreadableError
from rshap_widget.models.link import LinkKind
from rshap_widget.models.trees.ensemble import Ensemble, Rounding

_LINKS: dict[str, LinkKind] = {
    "binary": "sigmoid",
    "cross_entropy": "sigmoid",
    "multiclass": "softmax",
    "poisson": "exp",
    "gamma": "exp",
    "tweedie": "exp",
}
_ZERO = float(np.float32(1e-35))


def _sigmoid_slope(options: list[str]) -> float:
    for option in options:
        if option.startswith("sigmoid:"):
            return float(option.removeprefix("sigmoid:"))
    return 1.0


class LightGBMAdapter(Adapter):
    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self._native = not hasattr(model, "fit")
        self._booster = model if self._native else model.booster_
        header = self._booster.dump_model(num_iteration=1)
        objective, *options = header.get("objective", "custom").split()
        self.link = "square" if "sqrt" in options else _LINKS.get(objective, "identity")
        if self.link == "sigmoid":
            self.slope = _sigmoid_slope(options)
        self._iterations = self._booster.best_iteration
        if self._iterations <= 0:
            self._iterations = self._booster.current_iteration()
        self._share = 1 / self._iterations if header["average_output"] else 1.0
        self.has_scores = True
        if objective == "custom":  # predict_proba then returns raw scores.
            self.has_probabilities = False
        if self._native and objective in ("binary", "multiclass", "multiclassova"):
            self.classes = list(range(max(2, header["num_class"])))
            self.has_probabilities = True

    def feature_names(self) -> list[str] | None:
        names = self._booster.feature_name()
        return None if names == [f"Column_{j}" for j in range(len(names))] else names

    def stored_name(self, name: str) -> str:
        return name.replace(" ", "_")

    def width(self) -> int:
        return int(self._booster.num_feature())

    def probabilities(self, inputs: Any) -> Any:
        return self.predict(inputs) if self._native else self.model.predict_proba(inputs)

    def scores(self, inputs: Any) -> Any:
        return self.model.predict(inputs, raw_score=True) * self._share

    def _reads_in_single_precision(self, sample: Any) -> bool:
        if not isinstance(sample, np.ndarray):
            return False
        # A ColumnTransformer that passes a boolean through gives objects. Wrappers widen those.
        if sample.dtype == object:
            return self._native
        return bool(sample.dtype != np.float64)

    def read(self, outputs: list[int], sample: Any) -> Reading:
        if not is_plain(self.model, "lightgbm"):
            return super().read(outputs, sample)
        stored = self._booster.dump_model()
        zero_is_missing = set()

        def describe(node: dict[str, Any]) -> Split | float:
            if "leaf_coeff" in node:
                raise UnreadableError("its leaves are linear models")
            if "split_feature" not in node:
                return float(node["leaf_value"] * self._share)
            where = node["left_child"], node["right_child"], node["split_feature"]
            if node["decision_type"] == "==":
                codes = [int(code) for code in str(node["threshold"]).split("||")]
                return Split(*where, threshold=0.0, missing_left=False, categories_left=codes)
            if node["missing_type"] == "Zero":
                zero_is_missing.add(node["split_feature"])
            missing_left = node["default_left"]
            if node["missing_type"] == "None":  # A missing value then counts as 0.
                missing_left = node["threshold"] >= 0
            return Split(*where, node["threshold"], missing_left)

        stride = stored["num_tree_per_iteration"]
        trees = [
            flatten(tree["tree_structure"], describe, index)
            for index, output in enumerate(outputs)
            for tree in stored["tree_info"][output::stride]
        ]
        single = self._reads_in_single_precision(sample)
        rounding = Rounding(single, _ZERO, zero_is_missing=frozenset(zero_is_missing))
        trained = stored["pandas_categorical"] or category_columns(sample).values()
        categories = dict(zip(category_columns(sample), trained, strict=False))
        return Reading(Ensemble(trees, np.zeros(len(outputs)), rounding), categories)
