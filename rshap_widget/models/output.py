"""Choose one number from what a model returns, and refuse what cannot be explained."""

from dataclasses import dataclass, replace
from typing import Any, get_args

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.errors import InputError, ModelError, quoted, unknown
from rshap_widget.models.adapters.adapter import Adapter, FunctionAdapter
from rshap_widget.models.link import Link, contrast, logit
from rshap_widget.question.frozen import scalar
from rshap_widget.question.points import Points
from rshap_widget.question.question import Scale


def _class_index(classes: list[Any], target: Any, *, multi_label: bool) -> int:
    if np.ndim(classes[0]):
        raise ModelError("The model predicts several labels. Wrap one of them in a function.")
    labels = [scalar(label) for label in classes]
    if len(labels) == 1:
        raise ModelError(f"The model was fitted on one class only, {labels[0]!r}.")
    if target is None:
        if multi_label:
            raise ModelError(
                f"The model predicts several labels. Choose one with target=: {quoted(labels)}."
            )
        if len(labels) > 2:
            raise ModelError(f"Choose the class to explain with target=: {quoted(labels)}.")
        return 1
    if scalar(target) not in labels:
        raise ModelError(f"{unknown('class', target, labels)} The model has {len(labels)} classes.")
    return labels.index(scalar(target))


@dataclass(frozen=True)
class Output:
    adapter: Adapter
    scale: Scale
    index: int | None
    """The class or the column to take."""
    points: Points | None = None
    """What the log-odds are turned into. ``scale`` is then ``"logit"``."""

    @classmethod
    def of(cls, adapter: Adapter, target: Any, scale: str | Points) -> "Output":
        if isinstance(scale, Points):
            return replace(cls._on_named_scale(adapter, target, "logit"), points=scale)
        if scale == "points" or not isinstance(scale, str | None):
            raise InputError(
                f"scale is a name such as 'logit', or Points(score, odds, doubling), "
                f"not {scale!r:.60}."
            )
        if scale not in ("auto", *get_args(Scale)):
            raise unknown("scale", scale, ["auto", *get_args(Scale)])
        return cls._on_named_scale(adapter, target, scale)

    @classmethod
    def _on_named_scale(cls, adapter: Adapter, target: Any, scale: str) -> "Output":
        name = type(adapter.model).__name__
        classes = adapter.classes
        if not (adapter.has_probabilities or adapter.has_scores) and (
            classes is not None or hasattr(adapter.model, "labels_")
        ):
            raise ModelError(
                f"The {name} gives only labels, and no number to explain. Pass a model with "
                "probabilities, or a function such as lambda rows: model.predict(rows) == label."
            )
        chosen: Any = scale
        if scale == "auto":
            chosen = "probability" if adapter.has_probabilities else "raw"
        if chosen != "raw" and not (
            adapter.has_probabilities or isinstance(adapter, FunctionAdapter)
        ):
            raise ModelError(f"The {name} gives no probabilities. Use scale='raw'.")
        if classes is None:
            if target is not None and not isinstance(target, int | np.integer):
                raise ModelError(f"Unknown class {target!r}: the model has no classes.")
            return cls(adapter, chosen, None if target is None else int(target))
        if chosen == "raw" and not adapter.has_scores:
            raise ModelError(f"The {name} gives no decision score. Use scale='probability'.")
        if (
            chosen == "raw"
            and len(classes) > 2
            and getattr(adapter.model, "decision_function_shape", "") == "ovo"
        ):
            raise ModelError(
                "Scores of pairs belong to no class. Set decision_function_shape='ovr'."
            )
        return cls(adapter, chosen, _class_index(classes, target, multi_label=adapter.multi_label))

    @property
    def public_scale(self) -> Scale | Points:
        """As a user passes it."""
        return self.scale if self.points is None else self.points

    def on_auto_scale(self) -> "Output":
        """The output that conditions use."""
        if self.points is not None:
            return self
        probable = self.adapter.has_probabilities or self.scale != "raw"
        return Output(self.adapter, "probability" if probable else "raw", self.index)

    @property
    def target(self) -> Any:
        classes = self.adapter.classes
        label = self.index if classes is None or self.index is None else classes[self.index]
        return None if label is None else scalar(label)

    @property
    def is_before_softmax(self) -> bool:
        """Whether ``"logit"`` is one class's score among several, and so no log-odds."""
        return self.points is None and self._logits_are_scores

    @property
    def _logits_are_scores(self) -> bool:
        adapter = self.adapter
        if self.scale != "logit" or len(adapter.classes or ()) <= 2:
            return False
        return adapter.ends_in_softmax

    def link(self) -> tuple[Link, list[int]]:
        """From the model's margins to this output, and the core's outputs that it needs."""
        index = self.index or 0
        link, outputs = self.adapter.link_to(self.scale, index)
        if self.points is None:
            return link, outputs
        if self._logits_are_scores:
            link = Link("contrast", index=index)
            outputs = list(range(len(self.adapter.classes or ())))
        return link.in_points(self.points), outputs

    def stated_boundary(self) -> float | None:
        """Where the model says that its decision turns: a probability, points or a raw score."""
        if self.points is not None:
            probability = Output(self.adapter, "probability", self.index).stated_boundary()
            return float(self.points.from_log_odds(logit(np.array(probability))))
        adapter, threshold = self.adapter, self.adapter.threshold
        if self.scale == "raw" and adapter.classes is None:
            return None
        usual = 0.0 if self.scale == "raw" else 0.5
        if threshold is None:
            return usual
        if threshold.scale == self.scale:
            cut = threshold.value
        elif threshold.scale == "raw" and adapter.link == "sigmoid":
            link = Link("sigmoid", adapter.slope, adapter.offset)
            cut = float(link(np.array([[threshold.value]]))[0])
        else:
            return usual
        # The first class's output mirrors the second's. Rounding keeps 1 - 0.7 at 0.3.
        return cut if self.index else round(2 * usual - cut, 15)

    def call(self, inputs: Any) -> Any:
        adapter = self.adapter
        if self.scale == "probability":
            return adapter.probabilities(inputs)
        if self.scale == "logit":
            return adapter.logits(inputs)
        scored = adapter.classes is not None or (adapter.has_scores and adapter.link is None)
        return adapter.scores(inputs) if scored else adapter.predict(inputs)

    def pick(self, returned: Any, count: int) -> Floats:
        try:
            array = np.array(returned, dtype=float)
        except (TypeError, ValueError):
            raise ModelError(f"The model returned {returned!r:.60}, not numbers.") from None
        if array.ndim == 0 and count == 1:
            array = array.reshape(1)
        if array.ndim not in (1, 2) or len(array) != count:
            raise ModelError(
                f"The model returned the wrong shape: {array.shape} for {count:,} rows. "
                "It must return one number for each row."
            )
        table = array.reshape(count, -1)
        values = self._column(table)
        if self.points is not None:
            log_odds = contrast(table.T, self.index or 0) if self._logits_are_scores else values
            return self.points.from_log_odds(log_odds)
        if self.scale == "probability" and ((values < -1e-6) | (values > 1 + 1e-6)).any():
            raise ModelError("The model's output is not between 0 and 1. Use scale='raw'.")
        return values

    def _are_complements(self, table: Floats) -> bool:
        """Whether two columns say the same thing, as those of a bare ``predict_proba`` do."""
        total = 0 if self.scale == "logit" else 1
        with np.errstate(invalid="ignore"):
            if (np.abs(table.sum(axis=1) - total) > 1e-3).any():
                return False
        return self.scale == "logit" or bool((table >= 0).all())

    def _column(self, table: Floats) -> Floats:
        width, index = table.shape[1], self.index
        classes = self.adapter.classes
        if classes is None:
            two_classes = self.adapter.has_probabilities and self.scale != "raw"
        else:
            two_classes = len(classes) == 2
        if width == 1 and two_classes and index in (0, 1):  # The column is the second class's.
            if index == 1:
                return table[:, 0]
            return 1 - table[:, 0] if self.scale == "probability" else -table[:, 0]
        if width == 1 and classes is None and not index:
            return table[:, 0]
        if classes is not None and width != len(classes):
            raise ModelError(
                f"The model returned the wrong shape: {table.shape} for {len(classes)} classes."
            )
        if index is None and width == 2 and self._are_complements(table):
            index = 1
        if index is None or not 0 <= index < width:
            raise ModelError(
                f"The model returned the wrong shape: {table.shape}. It must return one number "
                f"for each row, or target= must name a column from 0 to {width - 1}."
            )
        return table[:, index].copy()
