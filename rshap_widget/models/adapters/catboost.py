"""CatBoost's models."""

import json
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from rshap_widget.models.adapters.adapter import Adapter, Reading, Threshold, is_plain
from rshap_widget.models.adapters.nested_trees import Split, flatten
from rshap_widget.models.core import UnreadableError
from rshap_widget.models.link import LinkKind
from rshap_widget.models.trees.ensemble import Ensemble, Rounding

_LINKS: dict[str, LinkKind] = {
    "Logloss": "sigmoid",
    "CrossEntropy": "sigmoid",
    "MultiLogloss": "sigmoid",
    "MultiCrossEntropy": "sigmoid",
    "MultiClass": "softmax",
    "Poisson": "exp",
    "Tweedie": "exp",
}


def _nested(tree: dict[str, Any], outputs: int) -> dict[str, Any]:
    """A symmetric tree as nested nodes. Its first split sets the lowest bit of a leaf's number."""
    if "leaf_values" not in tree:
        return tree
    level = [{"value": leaf} for leaf in np.reshape(tree["leaf_values"], (-1, outputs))]
    for split in tree["splits"] or []:
        pairs = zip(level[::2], level[1::2], strict=True)
        level = [{"split": split, "left": left, "right": right} for left, right in pairs]
    return level[0]


def _loss(model: Any) -> str:
    """A sum of models has no parameters, and names its loss apart if its members share one."""
    metadata = model.get_metadata()
    if "params" in metadata:
        return str(model.get_all_params().get("loss_function", "")).partition(":")[0]
    return str(json.loads(metadata.get("loss_function", "{}")).get("type", ""))


class CatBoostAdapter(Adapter):
    def __init__(self, model: Any) -> None:
        super().__init__(model)
        loss = _loss(model)
        self.link = _LINKS.get(loss, "identity")
        if not self.classes:
            self.classes = None
        if loss in ("MultiLogloss", "MultiCrossEntropy"):
            self.multi_label = True
            if self.classes is None:
                _, biases = model.get_scale_and_bias()
                self.classes = list(range(len(biases)))
        elif self.link == "sigmoid":
            if self.classes is None:
                self.classes = [0, 1]
            if hasattr(model, "get_probability_threshold"):
                self.threshold = Threshold(model.get_probability_threshold(), "probability")
        self.has_probabilities = self.classes is not None
        self.has_scores = True
        if self.link == "exp" and type(model).__name__ == "CatBoost":
            self.link = "identity"

    def feature_names(self) -> list[str] | None:
        names = self.model.feature_names_
        return None if names == [str(j) for j in range(len(names))] else names

    def width(self) -> int:
        return len(self.model.feature_names_)

    def probabilities(self, inputs: Any) -> Any:
        if hasattr(self.model, "predict_proba"):
            return self.model.predict_proba(inputs)
        return self.model.predict(inputs, prediction_type="Probability")

    def scores(self, inputs: Any) -> Any:
        return self.model.predict(inputs, prediction_type="RawFormulaVal")

    def read(self, outputs: list[int], sample: Any) -> Reading:
        if not is_plain(self.model, "catboost"):
            return super().read(outputs, sample)
        if self.model.get_cat_feature_indices() or self.model.get_text_feature_indices():
            raise UnreadableError("its splits on categories can depend on several features")
        with TemporaryDirectory() as folder:
            path = Path(folder, "model.json")
            self.model.save_model(str(path), format="json")
            stored = json.loads(path.read_bytes())
        features = {
            each["feature_index"]: each for each in stored["features_info"]["float_features"]
        }
        scale, bias = stored["scale_and_bias"]

        def describe(output: int, node: dict[str, Any]) -> Split | float:
            if "split" not in node:
                return float(np.atleast_1d(node["value"])[output] * scale)
            feature = features[node["split"]["float_feature_index"]]
            border = float(np.float32(node["split"]["border"]))
            missing_left = feature["nan_value_treatment"] != "AsTrue"
            return Split(
                node["left"], node["right"], feature["flat_feature_index"], border, missing_left
            )

        roots = [
            _nested(tree, len(bias)) for tree in stored.get("oblivious_trees") or stored["trees"]
        ]
        trees = [
            flatten(root, partial(describe, output), index)
            for index, output in enumerate(outputs)
            for root in roots
        ]
        return Reading(Ensemble(trees, np.array(bias)[outputs], Rounding(single=True)))
