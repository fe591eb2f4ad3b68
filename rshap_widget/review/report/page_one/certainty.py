"""How sure that is, as far as the record shows."""

import numpy as np

from rshap_widget.question.conditions import Compare, Condition
from rshap_widget.question.credences import Recourse
from rshap_widget.results.plan import Plan
from rshap_widget.review.report.facts import Facts
from rshap_widget.review.report.page_one import words
from rshap_widget.review.report.page_one.decided import distance
from rshap_widget.review.report.page_one.layout import Need, Passage, Section
from rshap_widget.review.report.page_one.leading import Leading, leading
from rshap_widget.wording import agreeing, counted, number

_FEW_ROWS = 30
_RETRAINED = "A retrained model may decide otherwise."


def _calculation(facts: Facts, found: Leading) -> str:
    explanation = facts.explanation
    if not explanation.standard_errors[found.rows].any():
        if explanation.settings.value_function.kind == "marginal":
            return "The reasons were calculated exactly."
        return "The reasons follow exactly from assumptions about how the details go together."
    if explanation.converged[found.rows].all():
        return "The reasons were estimated by sampling, to the precision that was asked for."
    return "The reasons were estimated by sampling, which stopped short of the precision asked for."


def _sample(facts: Facts, found: Leading) -> str:
    explanation = facts.explanation
    size = words.group_size(explanation)
    only = "only " if explanation.n_reference[found.rows].min() < _FEW_ROWS else ""
    rests = f"They rest on a comparison with {only}{size}"
    if explanation.effective_sizes is not None:
        fewest = round(explanation.effective_sizes[found.rows].min())
        rests += f", weighted, and as steady as about {fewest:,} of equal weight"
    if explanation.reference_errors is None:
        return f"{rests}; how much another such sample would change them was not measured."
    if not found.features:
        return f"{rests}."
    margin = float(found.margins[found.features].max())
    if facts.values_are_in_score:
        moved = f"about {number(margin, 2)}"
    else:
        moved = f"about {margin / abs(found.values[found.features[0]]):.0%} of the first one’s size"
    return f"{rests}. With another such sample, each would probably move by no more than {moved}."


def _order(facts: Facts, found: Leading) -> str:
    if len(found.features) < 2:
        return ""
    first, second, *_ = found.features
    lead = abs(found.values[first]) - abs(found.values[second])
    if lead > found.margins[first] + found.margins[second]:
        return ""
    return "The first two are too close to say which comes first."


def _against_others(facts: Facts, found: Leading) -> str:
    others = [leading(entry.explanation, facts) for entry in facts.ranking.entries[1:]]
    if not others:
        return "No other comparison is on record. Another could give other reasons."
    tried = f"{counted(len(others), 'other comparison')} {agreeing(len(others), 'was', 'were')}"
    other_firsts = [each for each in others if each.features[:1] != found.features[:1]]
    other_lists = [each for each in others if set(each.features) != set(found.features)]
    if not other_lists and not other_firsts:
        return f"{tried} tried, with the same main reasons."
    if not other_firsts:
        return f"{tried} tried. The first reason is always the same, but the later ones vary."
    labels = [facts.explanation.label(each.features[0]) for each in other_firsts if each.features]
    which = "There" if len(other_firsts) == len(others) else f"In {len(other_firsts):,} of them"
    first = "differs"
    if len(labels) == len(other_firsts):
        first = f"is {words.listed(list(dict.fromkeys(labels)), 'or')}"
    return (
        f"The reasons depend on the comparison. {tried} tried. {which}, the first reason {first}."
    )


def _why_chosen(facts: Facts) -> str:
    question = facts.case.inquiry
    if len(facts.ranking) == 1 or question.decision is None or not facts.ranking.best.eligible:
        return ""
    if question.utilities is None:
        return "Of those that qualified, the author preferred the one shown."
    return "Of those that qualified, the one shown was rated best as a guide to action."


def set_aside(facts: Facts) -> list[Passage]:
    """Comparisons that were tried and are not shown, lest the one that is seem the only one."""
    case = facts.case
    passages = []
    if case.inquiry.decision is not None and not facts.ranking.best.eligible:
        text = "No comparison met the review’s own requirements, so this one is only a fallback."
        passages.append(Passage(text, style="warning"))
    sentences = []
    if case.inquiry.search is not None:
        sentences.append(f"A search tried {counted(case.inquiry.search.rules_tried, 'group')}.")
    if case.failed:
        sentences.append(f"{counted(len(case.failed), 'further comparison')} gave no result.")
    if case.dropped:
        sentences.append(
            f"The author tried and removed {counted(len(case.dropped), 'comparison')}."
        )
    if sentences:
        passages.append(Passage(" ".join(sentences), Need.USEFUL))
    return passages


def _cautions(facts: Facts, found: Leading) -> list[Passage]:
    explanation = facts.explanation
    passages = []
    far = np.flatnonzero(explanation.extrapolated[found.rows].any(axis=0)).tolist()
    if far:
        who = "This case lies" if facts.count == 1 else "Some cases lie"
        labels = words.listed([explanation.label(feature) for feature in far])
        text = f"{who} far outside the comparison group in {labels}, so the reasons are less sure."
        passages.append(Passage(text, Need.USEFUL))
    if facts.ranking.disagree:
        passages.append(Passage("The comparisons do not all favour the same action.", Need.USEFUL))
    return passages


def _landing(plan: Plan, goal: Condition | None) -> str:
    if not isinstance(goal, Compare) or len(plan.cut_offs) != 1:
        return _RETRAINED
    [cut_off] = plan.cut_offs
    it = "It" if plan.prediction_alone in (None, plan.prediction) else "If all goes as expected, it"
    if plan.prediction == cut_off:
        return f"{it} lands right on the cut-off. {_RETRAINED}"
    margin = distance(plan.prediction, cut_off, in_points=plan.in_points)
    return f"{it} clears the cut-off by {margin}. {_RETRAINED}"


def _of_plan(plan: Plan, goal: Condition | None, which: str, among: str) -> str:
    if plan.is_cheapest:
        proof = f"is proved to take the least effort {among}, as the review measures effort"
    else:
        proof = "is the easiest that a search found; an easier one may exist"
    return f"{which} {proof}. {_landing(plan, goal)}"


def _of_changes(facts: Facts) -> str:
    plans, basis = facts.case.plans, facts.case.inquiry.basis
    appraisal = facts.ranking.best.appraisal
    if appraisal.plan is not None and isinstance(basis, Recourse):
        which = f"The change for “{appraisal.planned_action}”"
        return _of_plan(appraisal.plan, basis.goal, which, "for that action")
    if plans is not None and plans.alternatives and "met" not in plans.statuses:
        which = "The first change" if len(plans.alternatives) > 1 else "The change"
        return _of_plan(plans.alternatives[0], plans.asked.goal, which, "of all that are allowed")
    if plans is not None and any(plans.cheapest):
        proved = plans.statuses.count("optimal")
        total = proved + plans.statuses.count("found")
        return (
            f"Of the {counted(total, 'change')} found, {proved or 'none'} "
            f"{agreeing(proved, 'is', 'are')} proved to take the least effort. {_RETRAINED}"
        )
    if appraisal.smallest_change is not None and appraisal.smallest_change.moves:
        return f"The change is not proved to be the smallest. {_RETRAINED}"
    return "A retrained model may give other scores and other reasons."


def how_sure(facts: Facts) -> Section:
    found = leading(facts.explanation, facts)
    precision = [_calculation(facts, found), _sample(facts, found), _order(facts, found)]
    passages = [
        Passage(" ".join(precision).strip()),
        Passage(f"{_against_others(facts, found)} {_why_chosen(facts)}".strip()),
        *set_aside(facts),
        Passage(_of_changes(facts)),
        *_cautions(facts, found),
    ]
    return Section("How sure this is", passages)
