"""How an explainer's data, model and goal differ from those that a review records."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from rshap_widget.errors import quoted
from rshap_widget.explainer import Explainer
from rshap_widget.question.meanings import Meanings
from rshap_widget.question.question import Setup
from rshap_widget.review.mismatches import ROUNDING

_OF_THE_DATA = {"n_rows", "data", "context", "weights", "sorted"}
_OF_THE_PREDICTIONS = {"predictions", "prediction_size"}
# A model is known by its predictions, whatever it is called. The seed is taken from the file.
_NOT_COMPARED = {"model", "seed"}


def _has_same_columns(then: Setup, now: Setup) -> bool:
    return (then.data, then.context, then.weights) == (now.data, now.context, now.weights)


def _is_reordered(then: Setup, now: Setup) -> bool:
    """Whether the data is the same but for the order of its rows."""
    if then.sorted is None or now.sorted is None or then.sorted.rows != now.sorted.rows:
        return False
    return then.sorted.order != now.sorted.order and not _has_same_columns(then, now)


def _contradictions(then: Setup, now: Setup) -> Iterator[str]:
    """The same columns sort in the same way, unless the file was edited."""
    if then.sorted is None or now.sorted is None or not _has_same_columns(then, now):
        return
    if (then.sorted.rows, then.sorted.order) != (now.sorted.rows, now.sorted.order):
        yield "its columns match, but the stored fingerprint of its sorted rows does not."


def order_as_a_cause(then: Setup, now: Setup, values: Sequence[object]) -> tuple[str, ...]:
    """The order of the rows is no difference, unless a result differs too."""
    if not values or not _is_reordered(then, now):
        return ()
    return (
        "it has the same rows in another order. Sampling, resampling and searches depend on the "
        "order, so sort the rows as they were to check those results.",
    )


def _other_weights(then: Setup, now: Setup) -> str:
    if then.weights is None:
        return "it has weights, and had none."
    if now.weights is None:
        return "it has no weights, and had some."
    return "it has other weights."


def data_differences(then: Setup, now: Setup) -> Iterator[str]:
    if then.n_rows != now.n_rows:
        yield f"it has {now.n_rows:,} rows, and had {then.n_rows:,}."
        return
    if _is_reordered(then, now):
        return
    before = then.data | then.context
    after = now.data | now.context
    gone = [name for name in before if name not in after]
    new = [name for name in now.data if name not in then.data]
    changed = [name for name in before if name in after and after[name] != before[name]]
    if gone:
        yield f"it lacks the columns {quoted(gone)}."
    if new:
        yield f"it has the new columns {quoted(new)}."
    if changed:
        yield f"it differs in {quoted(changed)}."
    is_order_in_doubt = None in (then.sorted, now.sorted) or before.keys() != after.keys()
    if is_order_in_doubt and len(changed) == len(before) > 1:
        yield "every column differs, as it would if the rows were only in another order."
    if then.weights != now.weights:
        yield _other_weights(then, now)
    yield from _contradictions(then, now)


def same_predictions(then: Any, now: Any, setup: Setup) -> bool:
    slack = ROUNDING * setup.prediction_size
    return len(then) == len(now) and np.allclose(then, now, rtol=0, atol=slack)


def _comparable_sums(then: Setup, now: Setup) -> Iterator[tuple[Any, Any]]:
    """The old and new summaries of the predictions that are known to be of the same rows."""
    if then.data == now.data:
        yield (*then.predictions, then.prediction_size), (*now.predictions, now.prediction_size)
    if then.sorted and now.sorted and then.sorted.rows == now.sorted.rows:
        yield then.sorted.predictions, now.sorted.predictions


def model_differences(then: Setup, now: Setup) -> Iterator[str]:
    left_out = _OF_THE_DATA | _OF_THE_PREDICTIONS | _NOT_COMPARED
    if then.before_softmax is None or now.before_softmax is None or then.scale != now.scale:
        left_out |= {"before_softmax"}
    for field, old in then:
        if field not in left_out and old != getattr(now, field):
            yield f"its {field} is {getattr(now, field)!r}, and was {old!r}."
    if not all(same_predictions(old, new, now) for old, new in _comparable_sums(then, now)):
        yield "its predictions on the same rows have changed."


def goal_differences(then: Meanings, explainer: Explainer) -> Iterator[str]:
    """Other words are not other results, but another goal is another decision."""
    now = explainer.engine.dataset.meanings.goal
    if then.goal is not None and now is not None and then.goal != now:
        yield f"the explainer's goal is {now}, and was {then.goal}."
