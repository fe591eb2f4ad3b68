"""What a review takes from a result of any kind."""

from typing import Any

from rshap_widget.errors import InputError
from rshap_widget.results.disparities import Disparities
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.plans import Plans
from rshap_widget.results.ranking import Ranking
from rshap_widget.review.plans import require_same_rows, stored_plans
from rshap_widget.review.record import AnyCase
from rshap_widget.review.recording import case_of, group_case_of


def whole_case(
    result: Ranking | Explanation | Disparities, plans: Plans | None, title: str, purpose: str
) -> AnyCase:
    if isinstance(result, Disparities):
        if plans is not None:
            raise InputError("A disparity table has no rows to plan for. Give it changes= instead.")
        return group_case_of(result).replace(title=title, purpose=purpose)
    case = case_of(result)
    if plans is not None:
        explanation = result.best.explanation if isinstance(result, Ranking) else result
        case = case.replace(plans=stored_plans(require_same_rows(plans, explanation)))
    return case.replace(title=title, purpose=purpose)


def given_references(result: Ranking | Explanation | Disparities) -> dict[str, Any]:
    """The masks and tables behind a result, by fingerprint. They are never saved."""
    if isinstance(result, Disparities):
        return {} if result.table.rows is None else {result.table.rows: result.given_rows}
    if isinstance(result, Ranking):
        explanations = [entry.explanation for entry in result]
    else:
        explanations = [result]
    return {
        explanation.reference.fingerprint: explanation.origin.given
        for explanation in explanations
        if explanation.reference.kind == "given" and explanation.origin.given
    }
