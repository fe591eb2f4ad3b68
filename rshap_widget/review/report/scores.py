"""What a goal says of the score alone. A review has no model or data to ask."""

from rshap_widget.question.conditions import (
    OPERATORS,
    AllOf,
    AnyOf,
    Between,
    Compare,
    Condition,
    Not,
    bounds_on_prediction,
)


def is_on_score_alone(goal: Condition) -> bool:
    return all(test.column is None for test in goal.tests())


def stated_cut_offs(goal: Condition) -> tuple[float, ...]:
    """Its bounds on the score that are given as numbers, lowest first."""
    bounds = bounds_on_prediction(goal)
    return tuple(sorted({bound for bound in bounds if isinstance(bound, int | float)}))


def holds_at(goal: Condition, score: float) -> bool | None:
    """Whether a row with this score meets the goal; ``None`` if the score does not settle it.

    >>> from rshap_widget import col, prediction
    >>> goal = (prediction >= 0.7) & (col("amount") >= 1000)
    >>> holds_at(goal, 0.6), holds_at(goal, 0.8)
    (False, None)
    """
    if isinstance(goal, Not):
        holds = holds_at(goal.part, score)
        return None if holds is None else not holds
    if isinstance(goal, AllOf | AnyOf):
        return _junction_holds_at(goal, score)
    if goal.column is not None:
        return None
    if isinstance(goal, Compare) and isinstance(goal.value, int | float):
        return bool(OPERATORS[goal.operator](score, goal.value))
    if not isinstance(goal, Between):
        return None
    if isinstance(goal.low, int | float) and isinstance(goal.high, int | float):
        return bool(goal.low <= score <= goal.high)
    return None


def _junction_holds_at(goal: AllOf | AnyOf, score: float) -> bool | None:
    answers = {holds_at(part, score) for part in goal.parts}
    decisive = isinstance(goal, AnyOf)
    if decisive in answers:
        return decisive
    return None if None in answers else not decisive
