"""A candidate must be a contrast: at least half of its rows meet the goal."""

from collections.abc import Iterator

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.rows import Predicted, Rows
from rshap_widget.data.selection import Selector
from rshap_widget.decide.sizes import without_rounding
from rshap_widget.question.conditions import Condition, Relative
from rshap_widget.table import weighted
from rshap_widget.table.distinct import distinct_rows
from rshap_widget.table.table import split_by

LEAST_SHARE = 0.5


def mean_share(shares: Floats | Mask, weights: Floats | None) -> float:
    """Exactly half of the weight is a half, however the weights are scaled."""
    share = weighted.mean(shares, weights)
    return float(share if weights is None else without_rounding(share))


def rows_meeting(
    goal: Condition, dataset: Dataset, own: Rows, reference: Rows
) -> Iterator[tuple[Ints, Mask]]:
    """Each set of explained rows to which the goal means one thing, and who then meets it."""
    read = {test.column for test in goal.tests()}
    # Rows that were made up, or given as a table, have no context. They take the person's.
    borrowed = read.intersection(own.context_names).difference(reference.context_names)
    personal = borrowed | {test.column for test in goal.tests() if isinstance(test, Relative)}
    alike = [np.arange(len(own))]
    if personal:
        _, labels = distinct_rows(np.column_stack([own[name][1] for name in personal]))
        alike = split_by(labels)
    for rows in alike:
        tested = reference
        if borrowed:
            person = own.take(np.repeat(rows[:1], len(reference)))
            tested = Predicted(person, reference.table, reference.auto_predictions)
        yield rows, Selector(tested, dataset, own.take(rows[:1])).meets(goal)


def shares_meeting(goal: Condition, dataset: Dataset, own: Rows, reference: Rows) -> Floats:
    """For each explained row, the share of the reference that meets its goal."""
    shares = np.empty(len(own))
    for rows, met in rows_meeting(goal, dataset, own, reference):
        shares[rows] = mean_share(met, reference.weights)
    return shares
