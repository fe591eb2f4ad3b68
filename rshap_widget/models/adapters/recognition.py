"""Take a model out of its wrappers, and find its adapter. No library is imported to do so."""

from typing import Any

from rshap_widget.errors import ModelError
from rshap_widget.models.adapters.adapter import Adapter, FunctionAdapter, Threshold, is_plain
from rshap_widget.models.adapters.catboost import CatBoostAdapter
from rshap_widget.models.adapters.glum import GlumAdapter
from rshap_widget.models.adapters.lightgbm import LightGBMAdapter
from rshap_widget.models.adapters.scikit import ScikitAdapter
from rshap_widget.models.adapters.statsmodels import adapt_statsmodels
from rshap_widget.models.adapters.xgboost import XGBoostAdapter
from rshap_widget.models.core import UnreadableError
from rshap_widget.models.link import logit

_BOOSTERS = {"xgboost": XGBoostAdapter, "lightgbm": LightGBMAdapter, "catboost": CatBoostAdapter}
_METHODS = ("predict", "predict_proba", "decision_function")
_THRESHOLDED = ("FixedThresholdClassifier", "TunedThresholdClassifierCV")


class CalibratedAdapter(Adapter):
    """One sigmoid on one score is a link like any other."""

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        fitted = model.calibrated_classifiers_
        if len(fitted) == 1 and len(model.classes_) == 2 and model.method == "sigmoid":
            calibrator = fitted[0].calibrators[0]
            self.link = "sigmoid"
            self.slope = -calibrator.a_
            self.offset = -calibrator.b_

    def logits(self, inputs: Any) -> Any:
        return logit(self.probabilities(inputs))

    def reader(self, _sample: Any) -> tuple[list[Any], Adapter]:
        steps, inner = recognise(self.model.calibrated_classifiers_[0].estimator)
        if self.link is None or not hasattr(inner.model, "decision_function"):
            raise UnreadableError("its calibration is more than one sigmoid of one score")
        return steps, inner


def _libraries(model: object) -> set[str]:
    return {base.__module__.partition(".")[0] for base in type(model).__mro__}


def _require_fitted(model: Any) -> None:
    if "catboost" in _libraries(model):
        fitted = model.is_fitted()
    elif "glum" in _libraries(model):
        fitted = hasattr(model, "coef_")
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


def _threshold(model: Any, inner: Adapter) -> Threshold:
    """The threshold of one of scikit-learn's wrappers, which may be stated for the first class."""
    on_scores = model.response_method == "decision_function" or not hasattr(model, "predict_proba")
    if hasattr(model, "best_threshold_"):
        value, positive = model.best_threshold_, model._curve_scorer._get_pos_label()
    else:
        value, positive = model.threshold, model.pos_label
    if value == "auto":
        value = 0.0 if on_scores else 0.5
    if positive is not None and inner.classes is not None and positive == inner.classes[0]:
        value = -value if on_scores else 1 - value
    return Threshold(float(value), "raw" if on_scores else "probability")


def _open_wrapper(model: Any) -> tuple[list[Any], Adapter] | None:
    """What is inside a wrapper that hands its predictions on unchanged."""
    name = type(model).__name__
    if not (is_plain(model, "sklearn") or is_plain(model, "imblearn")):
        return None
    if any(method in vars(model) for method in _METHODS):
        return None
    if name == "Pipeline":
        _, last_step = model.steps[-1]
        inner_steps, adapter = recognise(last_step)
        # Samplers act only while fitting.
        steps = [
            step
            for _, step in model.steps[:-1]
            if step not in (None, "passthrough") and not hasattr(step, "fit_resample")
        ]
        return steps + inner_steps, adapter
    if name == "FrozenEstimator":
        return recognise(model.estimator)
    if name.endswith("SearchCV"):
        _require_fitted(model)
        if not hasattr(model, "best_estimator_"):
            raise ModelError(f"The {name} kept no fitted model. Fit it with refit=True.")
        return recognise(model.best_estimator_)
    if name in _THRESHOLDED:
        steps, adapter = recognise(getattr(model, "estimator_", model.estimator))
        adapter.threshold = _threshold(model, adapter)
        return steps, adapter
    return None


def _adapt(model: Any) -> Adapter:
    name, libraries = type(model).__name__, _libraries(model)
    if not any(hasattr(model, method) for method in _METHODS):
        if not callable(model):
            raise ModelError(f"A {name} is no model: it has no predict() and is not a function.")
        return FunctionAdapter(model)
    for library, adapt in _BOOSTERS.items():
        if library in libraries:
            return adapt(model)
    if "glum" in libraries:
        return GlumAdapter(model)
    if "statsmodels" in libraries:
        return adapt_statsmodels(model)
    if not is_plain(model, "sklearn"):
        return Adapter(model)
    return CalibratedAdapter(model) if name == "CalibratedClassifierCV" else ScikitAdapter(model)


def _has_own_probabilities(model: Any) -> bool:
    """Whether a booster's ``predict_proba`` is the user's, and so no known link of its score."""
    module = getattr(getattr(model, "predict_proba", None), "__module__", None) or "sklearn"
    return module.partition(".")[0] not in ("sklearn", *_BOOSTERS)


def recognise(model: Any) -> tuple[list[Any], Adapter]:
    """The transformers in front of a model, and the adapter of what predicts."""
    if isinstance(model, type):
        raise ModelError(f"{model.__name__} is a class. Pass a fitted model.")
    opened = _open_wrapper(model)
    if opened is not None:
        return opened
    _require_fitted(model)
    adapter = _adapt(model)
    if adapter.classes is not None and _has_own_probabilities(model):
        adapter.link = None
    return [], adapter
