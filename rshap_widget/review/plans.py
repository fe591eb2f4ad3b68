"""Plans as a review holds them, and asking for them again."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from rshap_widget.errors import InputError
from rshap_widget.explainer import Explainer
from rshap_widget.question.planning import PlanQuestion
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.plan import instruction
from rshap_widget.results.plans import Plans
from rshap_widget.review.mismatches import (
    Keys,
    Mismatch,
    first_in_each_field,
    slacks_of_a_plan,
    tree_mismatches,
    without_words,
)
from rshap_widget.review.record import Case, StoredPlans

_IN_WORDS = {"summary", "notes", "cheapest"}


def stored_plans(plans: Plans) -> StoredPlans:
    """Regions take time, so only one row's plans are kept whole."""
    has_plan = np.isfinite(plans.all_costs[:, 0])
    cheapest = [
        instruction(plans.source.bare_moves(row)[0]) if has_plan[row] else ""
        for row in range(len(plans))
    ]
    return StoredPlans(
        asked=plans.asked,
        statuses=plans.status.tolist(),
        costs=[None if np.isinf(cost) else cost for cost in plans.costs.tolist()],
        cheapest=cheapest,
        alternatives=plans[0] if len(plans) == 1 else (),
        summary=plans.summary(),
        notes=[str(note) for note in plans.notes()],
    )


def require_same_rows(plans: object, explanation: Explanation) -> Plans:
    if not isinstance(plans, Plans):
        raise InputError(f"plans is what explainer.plan returns, not a {type(plans).__name__}.")
    planned = plans.source.rows
    explained: Any = explanation.origin.explained
    # A result that was pickled no longer knows its explainer.
    if planned.dataset is not getattr(explained, "dataset", planned.dataset):
        raise InputError("The plans come from another explainer than the result does.")
    same_values = np.array_equal(planned.table.values, explanation.rows.values, equal_nan=True)
    if not same_values or not plans.index.equals(explanation.index):
        raise InputError("The plans are for other rows than the result is.")
    return plans


def ask_again(asked: PlanQuestion, explainer: Explainer, rows: Any, k: int) -> Plans:
    return explainer.plan(
        rows,
        asked.changes,
        asked.goal,
        k=k,
        max_changes=asked.max_changes,
        value_function=asked.value_function,
        effort=asked.effort,
    )


def _plain(plans: StoredPlans, *, with_words: bool) -> dict[str, Any]:
    plain = plans.model_dump(exclude={"asked"} if with_words else {"asked", *_IN_WORDS})
    if not with_words:
        for plan in plain["alternatives"]:
            without_words(plan)
    return plain


def plan_mismatches(stored: Case, fresh: Case) -> Iterator[Mismatch]:
    """The first in each field. A case that holds no plans has none."""
    if stored.plans is None:
        return
    if fresh.plans is None:
        yield Mismatch(("plans",), stored.plans.summary, None)
        return
    with_words = stored.wording == fresh.wording
    then, now = (_plain(each, with_words=with_words) for each in (stored.plans, fresh.plans))
    slacks: dict[Keys, float] = {}
    for rank in range(len(stored.plans.alternatives)):
        slacks |= slacks_of_a_plan(("alternatives", rank), fresh.setup)
    for found in first_in_each_field(tree_mismatches(then, now, slacks)):
        yield replace(found, keys=("plans", *found.keys))
