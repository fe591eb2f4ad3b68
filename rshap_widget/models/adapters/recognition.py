"""Take a model out of its wrappers, and find its adapter. No library is imported to do so."""

from typing import Any

from rshap_widget.errors import ModelError
from rshap_widget.models.adapters.adapter import Adapter, FunctionAdapter, is_plain
from rshap_widget.models.adapters.catboost import CatBoostAdapter
from rshap_widget.models.adapters.lightgbm import LightGBMAdapter
from rshap_widget.models.adapters.scikit import ScikitAdapter
from rshap_widget.models.adapters.xgboost import XGBoostAdapter
from rshap_widget.models.core import UnreadableError
from rshap_widget.models.link import logit

_BOOSTERS = {"xgboost": XGBoostAdapter, "lightgbm": LightGBMAdapter, "catboost": CatBoostAdapter}
_METHODS = ("predict", "predict_proba", "decision_function")


class CalibratedAdapter(Adapter):
    """One sigmoid on one score is a link like any other."""

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        fitted = model.calibrated_classifiers_
        if len(fitted) == 1 and len(model.classes_) == 2 and model.method == "sigmoid":
            calibrator = fitted[0].calibrators[0]
            self.link, self.slope, self.offset = "sigmoid", -calibrator.a_, -calibrator.b_

    def logits(self, inputs: Any) -> Any:
        return logit(self.probabilities(inputs))

    def reader(self) -> tuple[list[Any], Adapter]:
        steps, inner = recognise(self.model.calibrated_classifiers_[0].estimator)
        if self.link is None or not hasattr(inner.model, "decision_function"):
            raise UnreadableError("its calibration is more than one sigmoid of one score")
        return steps, inner


def _libraries(model: object) -> set[str]:
    return {base.__module__.partition(".")[0] for base in type(model).__mro__}


def _require_fitted(model: Any) -> None:
    if "catboost" in _libraries(model):
        fitted = model.is_fitted()
    elif type(model).__module__.startswith(("sklearn", *_BOOSTERS)) and hasattr(model, "fit"):
        from sklearn.exceptions import NotFittedError
        from sklearn.utils.validation import check_is_fitted

        try:
            check_is_fitted(model)
        except NotFittedError:
            fitted = False
        else:
            fitted = True
    else:
        return
    if not fitted:
        raise ModelError(f"The {type(model).__name__} is not fitted. Call its fit() first.")


def recognise(model: Any) -> tuple[list[Any], Adapter]:
    """The transformers in front of a model, and the adapter of what predicts."""
    name = type(model).__name__
    if isinstance(model, type):
        raise ModelError(f"{model.__name__} is a class. Pass a fitted model.")
    if is_plain(model, "sklearn") and name == "Pipeline":
        steps, adapter = recognise(model.steps[-1][1])
        return [s for _, s in model.steps[:-1] if s not in (None, "passthrough")] + steps, adapter
    _require_fitted(model)
    if is_plain(model, "sklearn"):
        if name.endswith("SearchCV"):
            if not hasattr(model, "best_estimator_"):
                raise ModelError(f"The {name} kept no fitted model. Fit it with refit=True.")
            return recognise(model.best_estimator_)
        if name == "FrozenEstimator":
            return recognise(model.estimator)
    if not any(hasattr(model, method) for method in _METHODS):
        if not callable(model):
            raise ModelError(f"A {name} is no model: it has no predict() and is not a function.")
        return [], FunctionAdapter(model)
    for library, adapt in _BOOSTERS.items():
        if library in _libraries(model):
            return [], adapt(model)
    if not is_plain(model, "sklearn"):
        return [], Adapter(model)
    return [], (CalibratedAdapter if name == "CalibratedClassifierCV" else ScikitAdapter)(model)
