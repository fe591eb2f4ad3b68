"""Plans as a review holds them, and asking for them again."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rshap_widget.data.rows import Predicted
from rshap_widget.data.selection import Selector
from rshap_widget.errors import InputError
from rshap_widget.explainer import Explainer
from rshap_widget.question.conditions import Condition
from rshap_widget.question.planning import PlanQuestion
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.plan import instruction
from rshap_widget.results.plans import Plans
from rshap_widget.review.mismatches import (
    Keys,
    Mismatch,
    first_in_each_field,
    in_row,
    slacks_of_a_plan,
    tree_mismatches,
    without_words,
)
from rshap_widget.review.record import Case, StoredPlans
from rshap_widget.review.recording import cells, explained_rows_of
from rshap_widget.wording import abridged, agreeing, counted, joined

_IN_WORDS = {"summary", "notes", "cheapest"}
_ROWS_NAMED = 5
_BY_ROW = {"statuses": "status", "costs": "cost", "cheapest": "wording"}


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
        new_values=_new_values(plans),
    )


def _new_values(plans: Plans) -> dict[str, list[Any]]:
    before, after = cells(plans.source.rows.table), cells(plans.source.carried_out())
    return {name: column for name, column in after.items() if column != before[name]}


def _has_same_output(case: Case, explainer: Explainer) -> bool:
    then, now = case.setup, explainer.engine.setup
    return (then.scale, then.target) == (now.scale, now.target)


def try_again(case: Case, explainer: Explainer, goal: Condition | None = None) -> pd.DataFrame:
    """Each row's cheapest plan as it was stored, carried out and scored by this model."""
    if case.plans is None or case.plans.new_values is None:
        raise InputError("This review holds no plans to carry out. Make it with plans=.")
    if goal is None and not _has_same_output(case, explainer):
        raise InputError(
            "This explainer has another scale or target than the review, so the plans' goal may "
            "mean something else to it. Pass goal=."
        )
    dataset = explainer.engine.dataset
    before = explained_rows_of(case, dataset)
    changed = case.rows.replace(features=case.rows.features | case.plans.new_values)
    after = explained_rows_of(case.model_copy(update={"rows": changed}), dataset)
    # Changed rows match none of the data's, so their context is that of the rows as they were.
    scored = Predicted(before, after.table, after.auto_predictions)
    works = Selector(scored, dataset, before).meets(case.plans.asked.goal if goal is None else goal)
    columns = {"plan": case.plans.cheapest, "prediction": after.auto_predictions, "works": works}
    table = pd.DataFrame(columns, index=list(case.rows.labels))
    return table[[bool(plan) for plan in case.plans.cheapest]]


def plans_that_fail(case: Case, explainer: Explainer) -> Iterator[str]:
    """A plan may have been sent to somebody, so that it fails matters more than that it differs."""
    if case.plans is None or case.plans.new_values is None or not _has_same_output(case, explainer):
        return
    tried = try_again(case, explainer)
    failing = tried[~tried["works"]]
    if failing.empty:
        return
    if len(case.rows.labels) == 1:
        yield "the stored plan no longer reaches the goal."
        return
    labels = joined(abridged([str(label) for label in failing.index], _ROWS_NAMED))
    verb = agreeing(len(failing), "reaches", "reach")
    yield (
        f"{len(failing):,} of {counted(len(tried), 'stored plan')} no longer {verb} the goal, "
        f"in {agreeing(len(failing), 'row', 'rows')} {labels}."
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


def _in_words(found: Mismatch, case: Case) -> Mismatch:
    match found.keys:
        case (str(field), int(row)) if field in _BY_ROW:
            return replace(found, label=f"{in_row(row, case)}the cheapest plan's {_BY_ROW[field]}")
        case ("new_values", name, int(row)):
            return replace(found, label=f"{in_row(row, case)}{name} after the cheapest plan")
        case ("new_values", name):
            then, now = ("kept" if each is None else "changed" for each in (found.then, found.now))
            return Mismatch(found.keys, then, now, label=f"in the cheapest plans, {name}")
        case ("notes",):
            then, now = found.then, found.now
            gone = " ".join(note for note in then if note not in now)
            new = " ".join(note for note in now if note not in then)
            return Mismatch(found.keys, gone or None, new or None, label="a note on the plans")
        case ("alternatives",):
            return Mismatch(
                found.keys, len(found.then), len(found.now), label="the number of plans"
            )
    return found


def plan_mismatches(stored: Case, fresh: Case) -> Iterator[Mismatch]:
    """The first in each field. A case that holds no plans has none."""
    if stored.plans is None:
        return
    if fresh.plans is None:
        yield Mismatch(("plans",), stored.plans.summary, None)
        return
    with_words = stored.wording == fresh.wording
    then, now = (_plain(each, with_words=with_words) for each in (stored.plans, fresh.plans))
    if stored.plans.new_values is None:
        now["new_values"] = None
    slacks: dict[Keys, float] = {}
    for rank in range(len(stored.plans.alternatives)):
        slacks |= slacks_of_a_plan(("alternatives", rank), fresh.setup)
    for found in first_in_each_field(tree_mismatches(then, now, slacks)):
        yield replace(_in_words(found, stored), keys=("plans", *found.keys))
