"""Whether a higher prediction is better for the person, as far as the question says."""

from rshap_widget.question.conditions import Compare, Condition, Not, Relative, Test
from rshap_widget.question.references import Reference, Subspace

_HIGHER = frozenset({"higher"})
_LOWER = frozenset({"lower"})
_BOTH = _HIGHER | _LOWER
_BY_OPERATOR = {">": _HIGHER, ">=": _HIGHER, "<": _LOWER, "<=": _LOWER}
_BY_RELATION = {"at_least_own": _HIGHER, "at_most_own": _LOWER}
_NEGATED = {_HIGHER: _LOWER, _LOWER: _HIGHER}


def _helping(condition: Condition) -> frozenset[str]:
    """The ways in which a prediction can move so as to come to meet the condition."""
    if isinstance(condition, Not):
        ways = _helping(condition.part)
        return _NEGATED.get(ways, ways)
    if not isinstance(condition, Test):
        return frozenset().union(*map(_helping, condition.children()))
    if condition.column is not None:
        return frozenset()
    if isinstance(condition, Compare):
        return _BY_OPERATOR.get(condition.operator, _BOTH)
    if isinstance(condition, Relative):
        return _BY_RELATION.get(condition.relation, _BOTH)
    return _BOTH


def _helping_to_join(subspace: Subspace) -> frozenset[str]:
    ways = frozenset().union(*map(_helping, subspace.conditions))
    if subspace.nearest is not None:
        ways |= _HIGHER if subspace.nearest.above else _LOWER
    return ways


def implied_direction(
    goal: Condition | None, reference: Reference | None = None, usual_goal: Condition | None = None
) -> bool | None:
    """``higher_is_better`` by the goal, else by the reference; ``None`` if neither has one side.

    A goal that is a band overrules the reference, since too high then misses it as too low does.
    ``usual_goal`` is the explainer's, which counts where ``goal`` says nothing of the prediction.
    """
    ways = frozenset() if goal is None else _helping(goal)
    if not ways and usual_goal is not None:
        ways = _helping(usual_goal)
    if not ways and isinstance(reference, Subspace):
        ways = _helping_to_join(reference)
    if len(ways) != 1:
        return None
    return ways == _HIGHER
