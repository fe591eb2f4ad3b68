"""A feature's value in parts: what it does alone, and its half of each of its pairs."""

from typing import NamedTuple

import numpy as np

from rshap_widget.plots import effects
from rshap_widget.plots.options import Options
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.interactions import Interactions
from rshap_widget.results.pair_sentences import rounding_of
from rshap_widget.wording import counted

_MOST_PAIRS = 5


class Part(NamedTuple):
    partner: str | None
    """A label, or the number of those that are left; ``None`` for the feature alone."""
    value: float
    margin: float = 0.0


class Opened(NamedTuple):
    feature: int
    parts: list[Part]


def opened(explanation: Explanation, found: Interactions, feature: int, options: Options) -> Opened:
    """Over several rows, each part is a mean, as the feature's own step is."""
    lines = found.values[:, feature].copy()
    errors = found.standard_errors[:, feature].copy()
    # Under a budget or an audit, the step was sampled apart from the pairs. It is still their sum.
    lines[:, feature] += explanation.values[:, feature] - found.explanation.values[:, feature]
    errors[:, feature] = np.maximum(errors[:, feature], explanation.standard_errors[:, feature])
    values = found.mean(lines)
    margins = effects.STANDARD_ERRORS_IN_MARGIN * found.mean(errors)
    values[np.abs(values) <= rounding_of(found)] = 0
    order = effects.largest_first(values)
    partners = order[(order != feature) & (values[order] != 0)]
    most = None if options.max_features is None else _MOST_PAIRS
    shown, folded = effects.shown_and_folded(partners, most)
    parts = [Part(None, values[feature], margins[feature])]
    parts += [Part(found.explanation.label(j), values[j], margins[j]) for j in shown]
    if len(folded):
        parts.append(Part(counted(len(folded), "other"), values[folded].sum()))
    return Opened(feature, parts)
