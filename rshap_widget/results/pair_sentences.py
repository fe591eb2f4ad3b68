"""Which pairs of features lead, and what is said of them."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats, Ints
from rshap_widget.results import leaders
from rshap_widget.results.summary import on_matched_features, on_the_reference
from rshap_widget.wording import counted, number

if TYPE_CHECKING:
    from rshap_widget.results.interactions import Interactions

_ERRORS_OF_CHANCE = 3


def rounding_of(found: "Interactions") -> float:
    """The size up to which a cell may be nothing but rounding."""
    explanation = found.explanation
    done = explanation.n_reference > 0
    return float(leaders.rounding(explanation.predictions[done], explanation.values[done]))


def pair_sizes(found: "Interactions") -> Floats:
    """Features by features, with 0 on the diagonal."""
    sizes = np.abs(found.overall())
    np.fill_diagonal(sizes, 0)
    return np.where(sizes > rounding_of(found), sizes, 0.0)


def strongest_pairs(found: "Interactions", most: int) -> tuple[Ints, Ints]:
    """The first feature of each pair, and the second."""
    sizes = np.triu(pair_sizes(found))
    one, other = np.nonzero(sizes)
    order = np.argsort(-sizes[one, other], kind="stable")[:most]
    return one[order], other[order]


def _finding(found: "Interactions") -> str:
    explanation = found.explanation
    best = found.strongest(1)
    is_sampled = np.nan_to_num(found.standard_errors).any()
    if best.empty:
        return "the sample shows no pair at work" if is_sampled else "every pair's value is 0"
    pair = best.iloc[0]
    size = abs(pair["value"]) if len(found) == 1 else pair["size"]
    if size <= _ERRORS_OF_CHANCE * pair["standard_error"]:
        return "the largest pair does not stand out from its sampling error"
    label = explanation.meanings.label
    opening = f"the strongest pair is {label(pair['feature'])} with {label(pair['partner'])}"
    amount = f"the {explanation.output_name} by {number(size)}"
    if len(found) == 1:
        verb = "raise" if pair["value"] > 0 else "lower"
        return f"{opening}: together they {verb} {amount}, beyond what each does alone"
    done = explanation.n_reference > 0
    rows = "weighted row" if explanation.is_weighted(done) else "row"
    over = f"on average over {counted(int(done.sum()), rows)}"
    return f"{opening}: together they move {amount} {over}, beyond what each does alone"


def summary(found: "Interactions") -> str:
    sentence = f"Against {found.explanation.reference_size()}, {_finding(found)}."
    largest = np.nanmax(found.standard_errors)
    if not largest:
        return sentence
    closeness = (
        f"The values are sampled, and a cell's largest standard error is {number(largest, 2)}"
    )
    if found.is_rough:
        return f"{sentence} {closeness}, which misses the tolerance."
    return f"{sentence} {closeness}."


def table(found: "Interactions") -> pd.DataFrame:
    """The strongest pairs, under people's own labels."""
    pairs = found.strongest()
    label = found.explanation.meanings.label
    names = zip(pairs.pop("feature"), pairs.pop("partner"), strict=True)
    pairs.index = pd.Index([f"{label(one)} with {label(other)}" for one, other in names])
    if not pairs["standard_error"].any():
        del pairs["standard_error"]
    value = "both cells" if len(found) == 1 else "mean"
    headings = {"size": "mean size", "value": value, "standard_error": "standard error"}
    if pairs.empty:
        return pd.DataFrame({"alone": np.diag(found.overall())}, index=found.explanation.labels)
    return pairs.rename(columns=headings)


def remarks(found: "Interactions") -> list[str]:
    explanation = found.explanation
    said = [on_the_reference(explanation), f"Values: {found.method}."]
    return [*said, *on_matched_features(explanation), *found.notes]
