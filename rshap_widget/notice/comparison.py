"""The one set of rows that everybody's reasons are measured against."""

from typing import Any, NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.references import BoundReference
from rshap_widget.decide.advice_columns import reference_of_reasons
from rshap_widget.errors import EmptyReferenceError, Worded
from rshap_widget.question.conditions import Condition
from rshap_widget.question.direction import implied_direction
from rshap_widget.question.references import Subspace
from rshap_widget.question.terms import prediction
from rshap_widget.question.value_functions import MARGINAL
from rshap_widget.shapley.engine import Engine
from rshap_widget.table import weighted
from rshap_widget.wording import counted

_SHARE_OF_THOSE_WHO_PASS = 0.25
_STEADY_ROWS = 100
"""With fewer, the four main reasons often change with the draw of the rows."""
_FEWEST_EFFECTIVE_ROWS = 30
"""Under a survey's weights, a handful of real rows may count as thousands."""
_ROUNDING = 1e-9
_NOBODY_PASSES = "No row of the data meets the goal, so nobody just passes to be compared with."


class Comparison(NamedTuple):
    bound: BoundReference
    name: str
    size: int
    notes: tuple[str, ...]


def _edge(dataset: Dataset, in_order: Ints) -> float:
    """Of the rows that pass, nearest the cut-off first, the score that makes them enough."""
    scores = dataset.auto_predictions[in_order]
    counts = weighted.counts(dataset.weights, len(dataset.auto_predictions))[in_order]
    shares = weighted.shares(counts, len(counts))
    effective_sizes = shares.cumsum() ** 2 / np.maximum((shares**2).cumsum(), np.finfo(float).tiny)
    ends_a_tie = np.append(scores[1:] != scores[:-1], True)
    may_be_last = ends_a_tie & (shares.cumsum() >= _SHARE_OF_THOSE_WHO_PASS - _ROUNDING)

    def last_to_join(sizes: Floats) -> int:
        is_enough = may_be_last & (sizes >= _STEADY_ROWS - _ROUNDING)
        return int(is_enough.argmax()) if is_enough.any() else len(scores) - 1

    last = last_to_join(counts.cumsum())
    if effective_sizes[last] < _FEWEST_EFFECTIVE_ROWS - _ROUNDING:
        last = max(last, last_to_join(effective_sizes))
    return float(scores[last])


def _just_passing(dataset: Dataset, goal: Condition) -> tuple[Subspace, str]:
    """A bound on the prediction takes in every tie, so the order of the data does not matter."""
    everybody = Subspace(goal)
    passing = dataset.members(everybody)
    if not len(passing):
        advice = "Name another comparison, such as all of the data: against=Subspace()."
        raise EmptyReferenceError(Worded(f"{_NOBODY_PASSES} {advice}", _NOBODY_PASSES))
    higher_is_better = implied_direction(goal)
    if higher_is_better is None:
        return everybody, "those who pass"
    scores = dataset.auto_predictions
    in_order = passing[np.argsort(scores[passing], kind="stable")]
    if not higher_is_better:
        in_order = in_order[::-1]
    edge = _edge(dataset, in_order)
    if edge == scores[in_order[-1]]:
        return everybody, "those who pass"
    bound = prediction <= edge if higher_is_better else prediction >= edge
    return everybody.where(bound), "those who just pass"


def compare_with(engine: Engine, rows: ExplainedRows, goal: Condition, against: Any) -> Comparison:
    dataset = engine.dataset
    called = ""
    if against is None:
        against, called = _just_passing(dataset, goal)
    bound = reference_of_reasons(against, rows)
    members = engine.resolver.rows(bound, rows.take(slice(1)), MARGINAL)
    if bound.rows is not None:
        rows.require_repeatable(bound.rows.table)
    name = dataset.meanings.in_words(bound.asked)
    if called:
        name = f"{called} ({name})"
    notes = []
    size = round(members.effective_size)
    if size < _STEADY_ROWS:
        notes.append(
            f"The comparison is worth only {counted(size, 'row')}, "
            "so other data might well give other reasons."
        )
    return Comparison(bound, name, len(members), tuple(notes))
