"""scikit-learn's estimators."""

import copy
from typing import Any

import numpy as np

from rshap_widget.models.adapters import scikit_trees
from rshap_widget.models.adapters.adapter import Adapter, Reading
from rshap_widget.models.core import UnreadableError
from rshap_widget.models.linear import Linear
from rshap_widget.models.link import Link, LinkKind
from rshap_widget.models.rbf import Rbf
from rshap_widget.question.question import Scale

_FORESTS = ("DecisionTree", "ExtraTree", "RandomForest")
_LOGISTIC = ("LogisticRegression", "LinearDiscriminantAnalysis", "GradientBoostingClassifier")


def _dense(matrix: Any) -> Any:
    return np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix, dtype=float)


class ScikitAdapter(Adapter):
    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self._name = type(model).__name__
        self.link = self._find_link()
        sigmoids = getattr(model, "out_activation_", None) == "logistic" and model.n_outputs_ > 1
        if self.classes and (sigmoids or getattr(model, "multilabel_", False)):
            self.multi_label = True
        if getattr(model, "loss", None) == "exponential":
            self.slope = 2.0

    @property
    def ends_in_softmax(self) -> bool:
        return super().ends_in_softmax or getattr(self.model, "out_activation_", "") == "softmax"

    def _find_link(self) -> LinkKind | None:
        if self.classes is None and self.has_scores:  # An outlier detector predicts only a flag.
            return None
        if self.classes is None:
            loss = getattr(self.model, "_loss", None) or getattr(self.model, "_base_loss", None)
            return "exp" if type(getattr(loss, "link", None)).__name__ == "LogLink" else "identity"
        if any(name in self._name for name in _LOGISTIC):
            return "sigmoid" if len(self.classes) == 2 else "softmax"
        binary_log_loss = len(self.classes) == 2 and getattr(self.model, "loss", "") == "log_loss"
        return "sigmoid" if binary_log_loss else None

    def logits(self, inputs: Any) -> Any:
        if self._name != "MLPClassifier":
            return super().logits(inputs)
        network = copy.copy(self.model)
        network.out_activation_ = "identity"
        scores = network.predict_proba(inputs)
        return scores[:, 1] if self.model.n_outputs_ == 1 else scores

    def link_to(self, scale: Scale, index: int) -> tuple[Link, list[int]]:
        if self._name.startswith(_FORESTS):
            return Link("logit" if scale == "logit" else "identity"), [index]
        return super().link_to(scale, index)

    def read(self, outputs: list[int], sample: Any) -> Reading:
        model, module = self.model, type(self.model).__module__
        if self._name.startswith(_FORESTS):
            return scikit_trees.read_forest(model, outputs[0])
        if self._name.startswith("GradientBoosting"):
            return scikit_trees.read_boosting(model, outputs)
        if self._name.startswith("HistGradientBoosting"):
            return scikit_trees.read_histogram_boosting(model, outputs)
        kernel = getattr(model, "kernel", None)
        if module.startswith("sklearn.svm") and kernel and len(self.classes or ()) > 2:
            raise UnreadableError("it votes between pairs of classes")
        if module.startswith("sklearn.svm") and kernel == "rbf":
            vectors = _dense(model.support_vectors_)
            weights = _dense(model.dual_coef_)[0]
            return Reading(Rbf(vectors, weights, model._gamma, model.intercept_[0]))
        if self._name == "KernelRidge" and kernel == "rbf":
            vectors = _dense(model.X_fit_)
            weights = model.dual_coef_.reshape(len(vectors), -1)[:, outputs[0]]
            gamma = model.gamma if model.gamma else 1 / vectors.shape[1]
            return Reading(Rbf(vectors, weights, gamma, 0.0))
        linear = module.startswith(("sklearn.linear_model", "sklearn.svm", "sklearn.discriminant"))
        if linear and hasattr(model, "coef_"):
            coefficients = np.atleast_2d(_dense(model.coef_))
            intercepts = np.broadcast_to(_dense(model.intercept_), len(coefficients))
            return Reading(Linear(coefficients[outputs], intercepts[outputs]))
        return super().read(outputs, sample)
