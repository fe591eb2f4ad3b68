"""The score that a letter discloses."""

from dataclasses import dataclass

import numpy as np

from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.goal import cut_offs_of
from rshap_widget.notice.values import InWords, Value
from rshap_widget.notice.verdicts import Verdicts
from rshap_widget.question.conditions import Condition
from rshap_widget.question.direction import implied_direction
from rshap_widget.wording import digits_of_points, rounded

_POINTS = "points"


@dataclass(slots=True, repr=False)
class Score(InWords):
    """Only in points, which lenders disclose. A band has no one score that was needed."""

    value: Value
    needed: Value | None = None
    relation: str | None = None

    def __str__(self) -> str:
        return str(self.value)


def _score(own: float, needed: float, cut_offs: tuple[float, ...], *, is_one_sided: bool) -> Score:
    value = Value(rounded(own, digits_of_points(own, cut_offs)), unit=_POINTS)
    if not is_one_sided or np.isnan(needed):
        return Score(value)
    cut_off = min(cut_offs, key=lambda each: abs(each - needed))
    if needed > own:
        relation = "at least" if needed == cut_off else "more than"
    else:
        relation = "at most" if needed == cut_off else "less than"
    return Score(value, Value(cut_off, unit=_POINTS, _apart_from=[own, value.raw]), relation)


def scores_by_row(rows: ExplainedRows, goal: Condition, verdicts: Verdicts) -> list[Score | None]:
    scores: list[Score | None] = [None] * len(rows)
    if rows.model.predictor.output.points is None:
        return scores
    cut_offs = cut_offs_of(goal, rows.dataset)
    is_one_sided = implied_direction(goal) is not None
    own, needed = rows.auto_predictions.tolist(), verdicts.needed.tolist()
    for row in np.flatnonzero(verdicts.score_missed).tolist():
        scores[row] = _score(own[row], needed[row], cut_offs, is_one_sided=is_one_sided)
    return scores
