"""Which features are the main reasons, against one reference."""

from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.plots import effects
from rshap_widget.results import leaders
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.reasons import matters
from rshap_widget.review.report.facts import Facts

MOST_REASONS = 4
_CLEAR_OF_NOISE = 2  # In standard errors.


@dataclass(frozen=True)
class Leading:
    rows: Ints
    """Those that the reasons are about: the ones that miss the goal, if any does."""
    sign: int
    """1 if reasons are what raises the prediction, -1 if what lowers it, and 0 if either."""
    is_adverse: bool
    values: Floats
    """By feature: the mean, or where several rows' values could cancel, the mean size."""
    margins: Floats
    features: list[int]
    """Largest first."""
    leaves_out_a_tie: bool

    @property
    def has_signs(self) -> bool:
        return self.sign != 0 or len(self.rows) == 1


def leading(explanation: Explanation, facts: Facts) -> Leading:
    rows = effects.rows_with_values(explanation)
    sign, is_adverse = 0, False
    if facts.higher_is_better is not None and facts.meets_goal is not None:
        sign = 1 if facts.higher_is_better else -1
        missing = rows[~facts.meets_goal[rows]]
        if len(missing):
            rows, sign, is_adverse = missing, -sign, True
    values, margins = effects.mean_effects(explanation, rows)
    if sign == 0 and len(rows) > 1:
        values = effects.mean_sizes(explanation)
    sizes = sign * values if sign else np.abs(values)
    rounding = leaders.rounding(explanation.predictions[rows], explanation.values[rows])
    noise = _CLEAR_OF_NOISE * explanation.mean_over(rows, explanation.standard_errors)
    counts = (sizes > rounding + noise) & matters(sizes)
    order = [each for each in np.argsort(-sizes, kind="stable").tolist() if counts[each]]
    named, rest = order[:MOST_REASONS], order[MOST_REASONS:]
    is_tied = bool(rest) and bool(sizes[named[-1]] - sizes[rest[0]] <= rounding)
    return Leading(rows, sign, is_adverse, values, margins, named, is_tied)
