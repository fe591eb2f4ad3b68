"""What would change it. Only what the model itself has scored is said to reach the goal."""

from collections import Counter
from collections.abc import Sequence

from rshap_widget.question.change import Change
from rshap_widget.question.conditions import Condition
from rshap_widget.question.credences import Recourse, Stated
from rshap_widget.results.format_1 import SmallestChange
from rshap_widget.results.plan import Plan, instruction
from rshap_widget.review.record import StoredPlans
from rshap_widget.review.report.facts import Facts
from rshap_widget.review.report.page_one import words
from rshap_widget.review.report.page_one.layout import Need, Passage, Section
from rshap_widget.review.report.scores import holds_at, stated_cut_offs
from rshap_widget.wording import beside, capitalised, counted, joined

_ALTERNATIVES_SHOWN = 2


def _aim(goal: Condition | None, facts: Facts) -> list[Passage]:
    if goal is None or goal == facts.goal:
        return []
    condition = words.clause(goal, facts.case.meanings)
    return [Passage(f"What follows aims at a goal of its own: that {condition}.")]


def _reached(goal: Condition | None, facts: Facts) -> str:
    if goal != facts.goal:
        return "which meets that goal"
    if facts.outcomes is None:
        return "which meets the goal"
    reached, _ = facts.outcomes
    return f"so the outcome is “{reached}”"


def _plan(plan: Plan, goal: Condition | None, facts: Facts) -> str:
    """Without the region, since the score is that of the plan's own values."""
    steps = instruction([move.replace(ends=None, others=()) for move in plan.moves])
    result = f"the score becomes {plan.written(plan.prediction)}, {_reached(goal, facts)}"
    follows = joined([move.as_consequence() for move in plan.consequences])
    if plan.prediction_alone is None or plan.prediction_alone == plan.prediction:
        verb = "takes" if plan.prediction_alone is None else "is expected to take"
        also = f" That {verb} {follows}." if follows else ""
        return f"{steps or 'Change nothing'}.{also} Then {result}."
    alone = plan.written(plan.prediction_alone)
    if goal is not None and holds_at(goal, plan.prediction_alone) is False:
        alone += ", which is not enough"
    return (
        f"{steps}. That is expected to take {follows}. If it does, {result}. "
        f"If nothing else moves, the score is {alone}."
    )


def _allowed(changes: Sequence[Change], facts: Facts) -> str:
    meanings = facts.case.meanings
    allowed = dict.fromkeys(each.replace(cost=None).written(meanings) for each in changes)
    if not allowed:
        return "The review allowed nothing to change."
    return (
        f"The review allowed only this: {'; '.join(allowed)}. "
        "Unless set outright, values stay within the range of the data. "
        f"{meanings.steps_in_words(changes)}"
    ).rstrip()


def _nothing_needed(goal: Condition | None, facts: Facts) -> Passage:
    which = "the goal" if goal == facts.goal else "that goal"
    return Passage(f"Nothing needs to change: {which} is already met.")


def _stored_change(change: SmallestChange, recourse: Recourse, facts: Facts) -> str:
    """That of a file of format 1."""
    if change.prediction is None:
        return "No change that it allows was found to reach the goal. One may still exist."
    if not change.moves:
        return "The goal is met with no change."
    cut_offs = () if recourse.goal is None else stated_cut_offs(recourse.goal)
    score = beside(change.prediction, cut_offs)
    is_causal = facts.explanation.settings.value_function.kind == "causal"
    then = "If other details respond as the review assumes," if is_causal else "Then"
    moves = joined([str(move) for move in change.moves])
    return (
        f"The smallest change found takes {moves}. "
        f"{then} the score becomes {score}, {_reached(recourse.goal, facts)}."
    )


def _recourse_of_one(recourse: Recourse, facts: Facts) -> list[Passage]:
    appraisal = facts.ranking.best.appraisal
    statuses = set(appraisal.statuses.values())
    if "met" in statuses:
        return [_nothing_needed(recourse.goal, facts)]
    rated = capitalised(words.best_action(facts))
    if appraisal.smallest_change is not None:
        return [Passage(f"{rated}. {_stored_change(appraisal.smallest_change, recourse, facts)}")]
    if appraisal.plan is None:
        if statuses == {"impossible"}:
            text = "It is proved that none of the actions considered reaches the goal on its own."
        else:
            text = "None of the actions considered was found to reach the goal. That is no proof."
        return [Passage(f"{text} {_allowed(recourse.changes(), facts)}")]
    plan = _plan(appraisal.plan, recourse.goal, facts)
    if appraisal.planned_action == appraisal.action:
        return [Passage(f"{rated}. {plan}", Need.FOREMOST)]
    if not recourse.actions[str(appraisal.action)]:
        flaw = "it changes nothing"
    elif appraisal.statuses[str(appraisal.action)] == "impossible":
        flaw = "it cannot reach the goal"
    else:
        flaw = "it was not found to reach the goal"
    return [
        Passage(f"{rated}, but {flaw}. “{appraisal.planned_action}” can: {plan}", Need.FOREMOST)
    ]


def _recourse(recourse: Recourse, facts: Facts) -> list[Passage]:
    best = facts.ranking.best
    aim = _aim(recourse.goal, facts)
    if best.appraisal.statuses or best.appraisal.smallest_change is not None:
        return [*aim, *_recourse_of_one(recourse, facts)]
    if not aim and facts.meets_goal is not None and facts.meets_goal.all():
        return [_nothing_needed(recourse.goal, facts)]
    together = "for these cases together, " if facts.count > 1 else ""
    text = capitalised(f"{together}{words.best_action(facts)}.")
    if not recourse.actions[str(best.action)]:
        text += " It changes nothing."
    elif best.chance == 0:
        text += " None of the changes tried for it reached the goal."
    else:
        text += " That does not say that it is enough for any one case."
    return [*aim, Passage(text)]


def _rated_action(facts: Facts) -> list[Passage]:
    """The best action, where its probabilities do not come from the model."""
    if facts.ranking.best.action is None:
        return []
    is_stated = isinstance(facts.case.inquiry.basis, Stated)
    source = "stated" if is_stated else "supplied through a program"
    rated = capitalised(words.best_action(facts))
    text = (
        f"{rated}. That rests on chances that the review’s author "
        f"{source}, and on the worth given to each result. It was not tried on the model."
    )
    return [Passage(text)]


def _plans_of_one(plans: StoredPlans, advised: Plan | None, facts: Facts) -> list[Passage]:
    goal = plans.asked.goal
    [status] = plans.statuses
    if status == "met":
        return [_nothing_needed(goal, facts)]
    if not plans.alternatives:
        text = "The search found no allowed change that reaches the goal. One may still exist."
        if status == "impossible":
            text = "It is proved that no allowed change reaches the goal."
        return [Passage(f"{text} {_allowed(plans.asked.changes, facts)}")]
    others = [each for each in plans.alternatives if not advised or each.changes != advised.changes]
    passages = []
    if advised is None:
        easiest = _plan(others.pop(0), goal, facts)
        passages.append(Passage(f"The easiest change found: {easiest}", Need.FOREMOST))
    for plan in others[:_ALTERNATIVES_SHOWN]:
        passages.append(Passage(f"Another way: {_plan(plan, goal, facts)}", Need.EXTRA))
    if len(others) > _ALTERNATIVES_SHOWN:
        more = counted(len(others) - _ALTERNATIVES_SHOWN, "more way")
        passages.append(Passage(f"The appendix has {more}.", Need.EXTRA))
    return passages


def _plans_of_several(plans: StoredPlans, facts: Facts) -> list[Passage]:
    statuses = Counter(plans.statuses)
    counts = {
        "an allowed change reaches the goal": statuses["optimal"] + statuses["found"],
        "it is proved that no allowed change reaches the goal": statuses["impossible"],
        "no change was found, though one may exist": statuses["not found"],
        "nothing needs to change": statuses["met"],
    }
    sentences = [f"In {counted(n, 'case')}, {what}." for what, n in counts.items() if n]
    passages = [Passage(" ".join([*sentences, _allowed(plans.asked.changes, facts)]))]
    for label, steps in zip(facts.case.rows.labels, plans.cheapest, strict=True):
        if steps:
            example = f"For example, for {words.case_name(label)}: {steps}. The appendix has more."
            return [*passages, Passage(example, Need.EXTRA)]
    return passages


def _plans(plans: StoredPlans, facts: Facts) -> list[Passage]:
    decision_goal = facts.case.inquiry.basis.goal_condition()
    shares_goal = decision_goal == plans.asked.goal
    if shares_goal and set(plans.statuses) == {"met"}:
        return []  # The decision has said so.
    if facts.count > 1:
        passages = _plans_of_several(plans, facts)
    else:
        advised = facts.ranking.best.appraisal.plan if shares_goal else None
        passages = _plans_of_one(plans, advised, facts)
    if plans.asked.further_models and passages:
        models = counted(plans.asked.further_models, "other model")
        passages.insert(0, Passage(f"In what follows, the goal must also be met under {models}."))
    if plans.asked.value_function.kind == "causal" and facts.count > 1:
        passages.append(Passage("These count on other details responding as the review assumes."))
    if shares_goal:
        return passages
    if decision_goal is not None and plans.asked.goal == facts.goal:
        return [Passage("What follows aims at the goal at the top of this page."), *passages]
    return [*_aim(plans.asked.goal, facts), *passages]


def what_would_change_it(facts: Facts) -> Section:
    basis = facts.case.inquiry.basis
    if isinstance(basis, Recourse) and facts.ranking.best.action is not None:
        passages = _recourse(basis, facts)
    else:
        passages = _rated_action(facts)
    if facts.case.plans is not None:
        passages += _plans(facts.case.plans, facts)
    if not passages:
        what = "score" if facts.meets_goal is None else "outcome"
        text = f"This review did not work out what would change the {what}."
        passages = [Passage(f"{text} The reasons above do not say what a change would do.")]
    return Section("What would change it", passages)
