"""An explanation as it is shown: in words, with its first figures."""

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from rshap_widget.arrays import Ints
from rshap_widget.errors import quoted
from rshap_widget.results import leaders, reasons
from rshap_widget.wording import (
    agreeing,
    counted,
    digits_beside,
    digits_of_points,
    joined,
    number,
    rounded,
)

if TYPE_CHECKING:
    from rshap_widget.results.explanation import Explanation

_LEAST_SHARE_OF_THE_SPREAD = 0.1
_ROWS_SHOWN = 10


class _Finding(NamedTuple):
    own: str
    """The explained rows' mean prediction."""
    theirs: str | None
    """The reference's, or ``None`` if it is the same."""
    cause: str
    """A clause on the features that part them most, if any can be named."""


def sentences(explanation: "Explanation", against: str) -> str:
    """``against`` is what to call the reference, if it has a name."""
    if len(explanation) == 1:
        return _of_one_row(explanation, against)
    return _of_several_rows(explanation, against)


def _of_one_row(explanation: "Explanation", against: str) -> str:
    own, theirs, cause = _finding(explanation)
    size = explanation.reference_size()
    reference = f"{against} ({size})" if against else size
    beside = "the same as theirs" if theirs is None else f"and theirs {theirs}"
    text = f"Against {reference}, this row's prediction is {own}{_outcome(explanation)}, {beside}"
    return f"{text}; {cause}." if cause else f"{text}."


def _of_several_rows(explanation: "Explanation", against: str) -> str:
    own, theirs, cause = _finding(explanation)
    reference = f"{against or 'the reference'} ({explanation.reference_size()})"
    beside = "the same as" if theirs is None else f"compared with {theirs}"
    rows = f"{_rows(explanation)}{_outcome(explanation)}"
    text = f"The average prediction of {rows} is {own}, {beside} for {reference}"
    return f"{text}; {cause}." if cause else f"{text}."


def _finding(explanation: "Explanation") -> _Finding:
    done = explanation.n_reference > 0
    mean = partial(explanation.mean_over, done)
    errors = mean(explanation.standard_errors)
    own, base = mean(explanation.predictions), mean(explanation.base_values)
    rounding = leaders.rounding(explanation.predictions[done], explanation.values[done])
    in_points = explanation.meanings.in_points
    if abs(own - base) <= rounding:
        # The mean values cancel, so their signs say nothing.
        sizes = mean(np.abs(explanation.values))
        named = leaders.leaders(sizes, errors, rounding)
        named = named[sizes[named] >= _LEAST_SHARE_OF_THE_SPREAD * sizes.max()]
        digits = digits_beside(own, explanation.standing.cut_offs, in_points=in_points)
        level = _on_scale(explanation, number(0 if abs(own) <= rounding else own, digits))
        what = (
            "it most, but the values cancel" if len(explanation) == 1 else "single predictions most"
        )
        return _Finding(level, None, _clause(explanation, named, "move", what))
    sizes = np.sign(own - base) * mean(explanation.values)
    named = leaders.leaders(sizes, errors, rounding)
    named = named[reasons.matters(sizes)[named]]
    cause = _clause(explanation, named, "lower" if own < base else "raise", "it most")
    cut_offs = explanation.standing.cut_offs
    digits = digits_beside(own, [base, *cut_offs], in_points=in_points)
    theirs = number(base, digits)
    if in_points:
        theirs = number(base, digits_of_points(base, [rounded(own, digits), *cut_offs]))
    return _Finding(_on_scale(explanation, number(own, digits)), theirs, cause)


def _outcome(explanation: "Explanation") -> str:
    """What became of the rows with values, in brackets."""
    meanings, meets_goal = explanation.meanings, explanation.standing.meets_goal
    if meets_goal is None:
        return ""
    met = meets_goal[explanation.n_reference > 0]
    if len(met) == 1:
        return f" ({meanings.outcome(met=met[0])})"
    if meanings.outcomes is None:
        return f" (the goal is met for {met.sum():,})"
    if met.all() or not met.any():
        return f" (all {meanings.outcome(met=met[0])})"
    reached, missed = meanings.outcomes
    return f" ({met.sum():,} {reached}, {(~met).sum():,} {missed})"


def _on_scale(explanation: "Explanation", figure: str) -> str:
    if explanation.scale == "logit" and explanation.before_softmax is False:
        figure += " in log-odds"
    elif explanation.scale == "logit":
        figure += f" as a {explanation.output_name}"
    return explanation.meanings.with_unit(None, figure)


def _rows(explanation: "Explanation") -> str:
    count = len(explanation) - len(explanation.failed)
    noun = "weighted row" if explanation.is_weighted(explanation.n_reference > 0) else "row"
    if explanation.failed:
        return f"the {counted(count, noun)} with values"
    return f"these {counted(count, noun)}"


def _clause(explanation: "Explanation", features: Ints, verb: str, rest: str) -> str:
    names = [explanation.label(j) for j in features]
    if not names:
        return ""
    return f"{joined(names)} {agreeing(len(names), f'{verb}s', verb)} {rest}"


def on_the_reference(explanation: "Explanation") -> str:
    return f"Reference: {explanation.meanings.in_words(explanation.reference)}."


def on_matched_features(explanation: "Explanation") -> list[str]:
    hidden = explanation.always_matched_labels()
    return [f"Matched by the reference: {quoted(hidden)}."] if hidden else []


def remarks(explanation: "Explanation") -> list[str]:
    meanings = explanation.meanings
    said = [
        on_the_reference(explanation),
        f"Values: {explanation.settings.value_function}, {explanation.method}.",
    ]
    if meanings.goal is not None:
        said.append(f"Goal: {meanings.in_words(meanings.goal)}.")
    said += [*on_matched_features(explanation), *explanation.notes]
    if len(explanation) > _ROWS_SHOWN:
        said.append(f"First {_ROWS_SHOWN} rows.")
    return said


def table(explanation: "Explanation") -> pd.DataFrame:
    """The first rows' values, or for one row its features, largest first."""
    values, labels = explanation.values, explanation.labels
    if len(explanation) > 1:
        return pd.DataFrame(values[:_ROWS_SHOWN], explanation.index[:_ROWS_SHOWN], labels)
    own = [explanation.shown([0], j)[0] for j in range(len(labels))]
    frame = pd.DataFrame({"this row": own, "value": values[0]}, index=labels)
    if explanation.standard_errors.any():
        frame["standard error"] = explanation.standard_errors[0]
    if explanation.reference_errors is not None:
        frame["reference error"] = explanation.reference_errors[0]
    return frame.iloc[np.argsort(-np.abs(values[0]), kind="stable")]
