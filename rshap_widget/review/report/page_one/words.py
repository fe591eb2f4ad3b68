"""Cases, conditions and comparison groups in everyday words, with no signs."""

from rshap_widget.question import conditions
from rshap_widget.question.conditions import Bound, Condition, Quantile, Relative, conjuncts
from rshap_widget.question.frozen import Scalar
from rshap_widget.question.meanings import Meanings, written_value
from rshap_widget.question.references import GivenRows, Subspace, Uniform
from rshap_widget.results.explanation import Explanation
from rshap_widget.review.report.facts import Facts
from rshap_widget.wording import abridged, counted, counted_range, joined, number

_NAMES_LISTED = 6
_COMPARISONS = {
    "<": "is under",
    "<=": "is at most",
    "==": "is",
    "!=": "is not",
    ">=": "is at least",
    ">": "is over",
}


def listed(names: list[str], word: str = "and") -> str:
    return joined(abridged(names, _NAMES_LISTED), word)


def case_name(label: Scalar) -> str:
    return f"case “{label}”" if isinstance(label, str) else f"case {label}"


def subject(facts: Facts) -> str:
    if facts.count == 1:
        return case_name(facts.case.rows.labels[0])
    return counted(facts.count, "case")


def best_action(facts: Facts) -> str:
    """A clause that names it, and owns up to a tie."""
    best = facts.ranking.best
    which = "one of the actions" if len(best.tied_actions) > 1 else "the action"
    return f"{which} rated highest is “{best.action}”"


def measure(facts: Facts) -> str:
    """What the reasons raise or lower."""
    return "raw output" if facts.scores is None else "score"


def explained_output(facts: Facts) -> str:
    """What the values themselves are measured in."""
    return "score" if facts.values_are_in_score else "raw output"


def _name(column: str | None, meanings: Meanings) -> str:
    return "the score" if column is None else meanings.label(column)


def value(column: str | None, bound: Bound, meanings: Meanings) -> str:
    if isinstance(bound, Quantile):
        return f"the level that marks off the lowest {number(100 * bound.q)}% of the data"
    named = None if column is None else meanings.value_name(column, bound)
    if named is not None or isinstance(bound, str):
        return f"“{named or bound}”"
    if isinstance(bound, float):
        bound = float(f"{bound:.7g}")
    return written_value(meanings.of_prediction if column is None else meanings.of(column), bound)


def _relation(test: Relative, meanings: Meanings) -> str:
    if test.relation == "within":
        width = test.width if isinstance(test.width, str) else number(test.width, 7)
        if not isinstance(test.width, str):
            width = meanings.with_unit(test.column, width)
        return f"is within {width} of the case’s own"
    return {
        "same": "is the same as the case’s own",
        "at_least_own": "is at least the case’s own",
        "at_most_own": "is at most the case’s own",
    }[test.relation]


def _test(test: conditions.Test, meanings: Meanings) -> str:
    def written(bound: Bound) -> str:
        return value(test.column, bound, meanings)

    if isinstance(test, conditions.Compare):
        return f"{_COMPARISONS[test.operator]} {written(test.value)}"
    if isinstance(test, conditions.Between):
        return f"is from {written(test.low)} to {written(test.high)}"
    if isinstance(test, conditions.IsIn):
        return f"is {listed([written(each) for each in test.values], 'or') or 'one of no values'}"
    if isinstance(test, Relative):
        return _relation(test, meanings)
    return "is missing"


def clause(condition: Condition, meanings: Meanings) -> str:
    """A condition, to follow "if" or "where".

    >>> from rshap_widget import col, prediction
    >>> clause((prediction >= 0.74) & ~col("age").between(18, 25), Meanings())
    'the score is at least 0.74 and age is not from 18 to 25'
    """
    if isinstance(condition, conditions.Test):
        return f"{_name(condition.column, meanings)} {_test(condition, meanings)}"
    if not isinstance(condition, conditions.Not):
        parts = [_bracketed(part, meanings) for part in condition.parts]
        return joined(parts, "and" if isinstance(condition, conditions.AllOf) else "or")
    part = condition.part
    if not isinstance(part, conditions.Test):
        return f"it is not so that ({clause(part, meanings)})"
    if isinstance(part, conditions.Compare) and part.operator == "!=":
        return clause(part.replace(operator="=="), meanings)
    return f"{_name(part.column, meanings)} is not {_test(part, meanings).removeprefix('is ')}"


def _bracketed(condition: Condition, meanings: Meanings) -> str:
    text = clause(condition, meanings)
    return f"({text})" if len(condition.children()) > 1 else text


def membership(subspace: Subspace, facts: Facts) -> str:
    """Which cases belong, to follow "cases". It is empty if all do."""
    meanings = facts.case.meanings
    remaining = list(subspace.conditions)
    clauses = []
    if facts.outcomes is not None and set(conjuncts(facts.goal)) <= set(remaining):
        reached, _ = facts.outcomes
        clauses.append(f"the outcome is “{reached}”")
        remaining = [each for each in remaining if each not in conjuncts(facts.goal)]
    same = [each for each in remaining if isinstance(each, Relative) and each.relation == "same"]
    if len(same) > 1:
        names = [_name(each.column, meanings) for each in same]
        clauses.append(f"{joined(names)} are the same as the case’s own")
        remaining = [each for each in remaining if each not in same]
    clauses += [_bracketed(each, meanings) for each in remaining]
    if len(clauses) > 2:
        clauses = [", ".join(clauses[:-1]) + ",", clauses[-1]]
    text = f" where {joined(clauses)}" if clauses else ""
    nearest = subspace.nearest
    if nearest is None:
        return text
    side = "above" if nearest.above else "below"
    closest = f"whose scores are nearest to {number(nearest.cutoff, 7)}, at or {side} it"
    return f" {closest}, among those{text}" if text else f" {closest}"


def group_size(explanation: Explanation, noun: str = "case") -> str:
    return counted_range(explanation.n_reference[explanation.n_reference > 0], noun)


def group(explanation: Explanation, facts: Facts) -> str:
    """Whom a case is compared with."""
    reference = explanation.reference
    if isinstance(reference, GivenRows):
        return f"{group_size(explanation)} that the review’s author picked"
    made_up = group_size(explanation, "made-up case")
    if isinstance(reference, Uniform):
        return f"{made_up}, spread evenly over a range of values"
    members = membership(reference, facts)
    if reference.held:
        held = listed([explanation.meanings.label(name) for name in reference.held])
        mixed = ", with their details then mixed at random" if reference.shuffle else ""
        return f"{made_up} (real ones, given the case’s own {held}){members}{mixed}"
    if reference.shuffle:
        return f"{made_up}, mixed at random from the details of real cases{members}"
    if not members:
        return f"all {group_size(explanation)} in the data"
    return f"the {group_size(explanation)}{members}"
