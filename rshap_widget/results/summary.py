"""An explanation in words."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rshap_widget.arrays import Ints
from rshap_widget.results import leaders, reasons
from rshap_widget.wording import (
    counted,
    digits_of_points,
    digits_to_tell_apart,
    joined,
    number,
    rounded,
)

if TYPE_CHECKING:
    from rshap_widget.results.explanation import Explanation

_LEAST_SHARE_OF_THE_SPREAD = 0.1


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
    if abs(own - base) <= rounding:
        # The mean values cancel, so their signs say nothing.
        sizes = mean(np.abs(explanation.values))
        named = leaders.leaders(sizes, errors, rounding)
        named = named[sizes[named] >= _LEAST_SHARE_OF_THE_SPREAD * sizes.max()]
        digits = _digits(explanation, own, explanation.standing.cut_offs)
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
    digits = _digits(explanation, own, [base, *cut_offs])
    theirs = number(base, digits)
    if explanation.meanings.in_points:
        theirs = number(base, digits_of_points(base, [rounded(own, digits), *cut_offs]))
    return _Finding(_on_scale(explanation, number(own, digits)), theirs, cause)


def _digits(explanation: "Explanation", own: float, others: Sequence[float]) -> int:
    if explanation.meanings.in_points:
        return digits_of_points(own, others)
    return digits_to_tell_apart(own, others)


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
    ending = "s" if len(names) == 1 else ""
    return f"{joined(names)} {verb}{ending} {rest}"
