"""What a ranking says under a ``Recourse``. Only a plan that the model has scored is advice."""

from collections.abc import Iterator

from rshap_widget.question.credences import Recourse
from rshap_widget.question.meanings import Meanings
from rshap_widget.results.appraisal import Appraisal
from rshap_widget.wording import percent


def nothing_reaches(*, is_proved: bool) -> str:
    if is_proved:
        return "Nothing listed reaches the goal."
    return "Nothing listed was found to reach the goal."


def _has_no_plan(appraisal: Appraisal) -> str:
    is_proved = appraisal.statuses[str(appraisal.action)] == "impossible"
    return "cannot reach the goal" if is_proved else "was not found to reach the goal"


def plan_text(appraisal: Appraisal, meanings: Meanings) -> str:
    """What one row can do, in whole sentences. It is empty for several rows."""
    statuses = set(appraisal.statuses.values())
    if not statuses:
        return ""
    if "met" in statuses:
        return f"Nothing needs to change: {meanings.outcome(met=True)}."
    if appraisal.plan is None:
        return nothing_reaches(is_proved=statuses == {"impossible"})
    if appraisal.planned_action == appraisal.action:
        return str(appraisal.plan)
    return (
        f"{appraisal.action!r} {_has_no_plan(appraisal)}, but {appraisal.planned_action!r} can. "
        f"{appraisal.plan}"
    )


def _for_several_rows(against: str, appraisal: Appraisal, recourse: Recourse, chance: float) -> str:
    action = str(appraisal.action)
    opening = f"Against {against}, the best action for these rows together is {action!r}"
    if not recourse.actions[action]:
        return f"{opening}, which changes nothing."
    if chance == 0:
        return (
            f"Against {against}, {action!r} has the highest expected utility, but none of the "
            "moves tried for it takes any of these rows to the goal."
        )
    return f"{opening}. For each row's own plan, use advise."


def headline(
    against: str, appraisal: Appraisal, recourse: Recourse, meanings: Meanings, chance: float
) -> str:
    action = str(appraisal.action)
    if not appraisal.statuses:
        return _for_several_rows(against, appraisal, recourse, chance)
    text = plan_text(appraisal, meanings)
    best = f"Against {against}, the best action is {action!r}"
    if appraisal.planned_action == action:
        return f"{best}. {text}"
    if appraisal.statuses[action] != "met" and not recourse.actions[action]:
        if appraisal.plan is not None:
            text = f"{appraisal.planned_action!r} would reach the goal. {appraisal.plan}"
        return f"{best}, which changes nothing: {meanings.outcome(met=False)}. {text}"
    if appraisal.plan is None:
        return text
    return (
        f"Against {against}, the best action that has a plan is {appraisal.planned_action!r}. "
        f"{appraisal.plan}"
    )


def notes(appraisal: Appraisal, recourse: Recourse, chance: float) -> Iterator[str]:
    """What the credence means, and why the action with the highest utility is passed over."""
    action = str(appraisal.action)
    changes = recourse.actions[action]
    follows_reference = any(change.to is None for change in changes)
    enough = f"For {action!r}, the values of {percent(chance)} of the reference would be enough"
    if not appraisal.statuses:
        if follows_reference and chance > 0:
            yield f"{enough}, on average over these rows."
    elif appraisal.planned_action == action:
        if follows_reference:
            yield f"{enough} for this row. The plan does not rest on that: the model has scored it."
    elif changes and appraisal.plan is not None:
        yield f"{action!r} has the highest expected utility, but {_has_no_plan(appraisal)}."
