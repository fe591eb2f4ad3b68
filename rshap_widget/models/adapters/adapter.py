"""What every library's model is made to look like."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rshap_widget.models.core import Core, UnreadableError
from rshap_widget.models.link import Link, LinkKind, logit
from rshap_widget.question.question import Scale

_SINGLE_ROUNDING, _DOUBLE_ROUNDING = 1e-5, 1e-8


@dataclass
class Reading:
    """A model's core, and how a table becomes that core's inputs."""

    core: Core
    categories: dict[int, Sequence[Any]] = field(default_factory=dict)
    """For an input that the model encodes itself, the values in the order of their codes."""
    sparse_is_missing: bool = False
    """Whether the absent entries of a sparse matrix count as missing."""
    single: bool = False
    """Whether the library adds up in float32."""


class Threshold(NamedTuple):
    """Where a classifier of two classes turns, as the second class's probability or score."""

    value: float
    scale: Scale


def category_columns(sample: Any) -> dict[int, Any]:
    """The categories of each ``category`` column of a model's input, by position."""
    if not isinstance(sample, pd.DataFrame):
        return {}
    return {
        j: dtype.categories
        for j, dtype in enumerate(sample.dtypes)
        if isinstance(dtype, pd.CategoricalDtype)
    }


def is_plain(model: object, library: str) -> bool:
    """Whether the class is the library's own. A subclass may predict in any way it likes."""
    return type(model).__module__.partition(".")[0] == library


class Adapter:
    """Any object with scikit-learn's methods. Subclasses know more about their library."""

    link: LinkKind | None = None
    """How scores become predictions or probabilities, where that is known."""
    slope = 1.0
    offset = 0.0
    multi_label = False
    """Whether ``classes`` are labels that can hold together, each with a probability of its own."""
    threshold: Threshold | None = None
    needs_pandas = False

    def __init__(self, model: Any) -> None:
        self.model = model
        classes = getattr(model, "classes_", None)
        self.classes: list[Any] | None = None if classes is None else list(classes)
        self.has_probabilities = hasattr(model, "predict_proba")
        self.has_scores = hasattr(model, "decision_function")
        if self.classes and all(np.shape(own) == (2,) for own in self.classes):
            self.predict_labels(len(self.classes))

    def predict_labels(self, count: int) -> None:
        """Note that the model predicts several labels, which ``target`` names by position."""
        self.classes = list(range(count))
        self.multi_label = True

    @property
    def ends_in_softmax(self) -> bool:
        return self.link == "softmax"

    def expect(self, names: list[str], *, by_position: bool) -> None:
        """Learn the data's columns, for a model that can do without one of its own."""

    def check_link(self, inputs: Any) -> None:
        """Keep a classifier's link only if it turns its scores into its public probabilities."""
        if self.link not in ("sigmoid", "softmax") or self._link_holds(inputs):
            return
        # A softmax over a score and its negative is a sigmoid of twice the score.
        self.slope *= 2
        if self.link == "softmax" or not self._link_holds(inputs):
            self.link = None
            self.slope = 1.0

    def _link_holds(self, inputs: Any) -> bool:
        from scipy.special import expit, softmax

        public = np.asarray(self.probabilities(copy(inputs)))
        allowed = _SINGLE_ROUNDING if public.dtype == np.float32 else _DOUBLE_ROUNDING
        public = public.reshape(len(public), -1)
        logits = np.reshape(self.logits(copy(inputs)), (len(public), -1))
        if self.link == "softmax" and logits.shape[1] > 2:
            implied = softmax(logits, axis=1)
        else:
            implied = expit(logits)
        if implied.shape[1] == 1:
            public = public[:, -1:]
        if implied.shape != public.shape:
            return False
        return np.allclose(implied, public, rtol=0, atol=allowed, equal_nan=True)

    def feature_names(self) -> list[str] | None:
        names = getattr(self.model, "feature_names_in_", None)
        return None if names is None else [str(name) for name in names]

    def stored_name(self, name: str) -> str:
        """A column's name as the library would have stored it."""
        return name

    def width(self) -> int | None:
        return getattr(self.model, "n_features_in_", None)

    def predict(self, inputs: Any) -> Any:
        return self.model.predict(inputs)

    def probabilities(self, inputs: Any) -> Any:
        found = self.model.predict_proba(inputs)
        if self.multi_label and isinstance(found, list):  # A table of two classes for each label.
            return np.column_stack([table[:, 1] for table in found])
        return found

    def scores(self, inputs: Any) -> Any:
        return self.model.decision_function(inputs)

    def logits(self, inputs: Any) -> Any:
        if self.link in ("sigmoid", "softmax"):
            scores = self.slope * np.asarray(self.scores(inputs), dtype=float)
            # With a score for each of two classes, the log-odds are their difference.
            two_classes = scores.shape[1:] == (2,) and not self.multi_label
            return scores - scores[:, ::-1] if two_classes else scores
        return logit(np.asarray(self.probabilities(inputs), dtype=float))

    def reader(self, _sample: Any) -> tuple[list[Any], "Adapter"]:
        """Further steps inside the model, and the adapter of the core behind them."""
        return [], self

    def link_to(self, scale: Scale, index: int) -> tuple[Link, list[int]]:
        """The link to an output, and the core's outputs that it needs."""
        if self.classes is None:
            if self.link is None:
                raise UnreadableError("its objective is not known")
            return Link(self.link), [index]
        if scale != "raw" and self.link not in ("sigmoid", "softmax"):
            raise UnreadableError("its probabilities are not a known function of its score")
        if self.multi_label:
            return Link("sigmoid" if scale == "probability" else "identity"), [index]
        if len(self.classes) > 2 or self.link == "softmax":
            if scale == "probability":
                return Link("softmax", index=index), list(range(len(self.classes)))
            if scale == "logit" and len(self.classes) == 2:
                return Link("contrast", index=index), [0, 1]
            return Link(), [index]
        sign = 1.0 if index else -1.0
        if scale == "raw":
            return Link(slope=sign), [0]
        kind: LinkKind = "sigmoid" if scale == "probability" else "identity"
        return Link(kind, sign * self.slope, sign * self.offset), [0]

    def read(self, _outputs: list[int], _sample: Any) -> Reading:
        """Read the core for some outputs. ``sample`` is an input as the model receives it."""
        raise UnreadableError("")


class FunctionAdapter(Adapter):
    """A function's output is taken as it is, or as a probability if the scale says so."""

    def predict(self, inputs: Any) -> Any:
        return self.model(inputs)

    def probabilities(self, inputs: Any) -> Any:
        return self.model(inputs)
