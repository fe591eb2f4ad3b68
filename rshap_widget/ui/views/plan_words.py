"""What the workbench says of its plans. "Enough" is denied only where that is proved."""

from dataclasses import replace

from rshap_widget.results.plan import Move, Plan
from rshap_widget.results.plans import Plans, Status
from rshap_widget.session.messages import on_screen
from rshap_widget.session.plan_answers import Alone, PlanAnswer
from rshap_widget.session.plan_goal import Aim
from rshap_widget.wording import counted, joined

_MOST_NAMED = 3


def _some_of(parts: list[str], word: str) -> str:
    if len(parts) > _MOST_NAMED + 1:
        parts = [*parts[:_MOST_NAMED], f"{len(parts) - _MOST_NAMED:,} others"]
    return joined(parts, word)


def is_range(move: Move) -> bool:
    return move.ends is not None and move.ends[0] != move.ends[1]


def values_that_do(move: Move) -> str:
    """A move's region, in few words."""
    if move.ends is not None and is_range(move):
        low, high = move.ends
        return f"between {move.written(low, again=True)} and {move.written(high)}"
    return _some_of([move.written(each) for each in (move.after, *move.others)], "or")


def what_follows(plan: Plan) -> str:
    if not plan.consequences:
        return ""
    listed = joined([move.as_consequence() for move in plan.consequences])
    if plan.prediction_alone is None or plan.prediction_alone == plan.prediction:
        return f"Also moves {listed}."
    alone = plan.written(plan.prediction_alone)
    return f"Expected to move {listed}. Without that, the prediction is {alone}."


def region_in_words(plan: Plan) -> str:
    """With the features' labels, and with no verb that could read as advice."""
    parts = []
    for move in plan.moves:
        subject = move.label if is_range(move) else f"{move.label} at"
        parts.append(f"{subject} {values_that_do(move)}")
    return joined(parts)


def alone_in_words(alone: Alone, *, is_cohort: bool) -> str:
    if alone.plan is not None and len(alone.plan.moves) == 1:
        return values_that_do(alone.plan.moves[0])
    if alone.plan is not None:
        return region_in_words(alone.plan)
    if is_cohort:
        verb = "enough" if alone.is_proved else "found"
        return f"{verb} for {alone.reached:,} of {alone.tried:,}"
    return "no allowed value is enough" if alone.is_proved else "none found"


def plan_in_words(plan: Plan, aim: Aim) -> str:
    return str(plan.replace(outcome=aim.words.outcome(met=True)))


def summary_of(plans: Plans, aim: Aim) -> str:
    """Of a cohort, or of one row that has no plan."""
    return replace(plans, meanings=aim.words).summary()


def proof_in_words(plans: Plans) -> str:
    """How sure it is that nothing is cheaper. Blank where there is no plan."""
    proved = int((plans.statuses == Status.OPTIMAL).sum())
    unproved = int((plans.statuses == Status.FOUND).sum())
    if unproved and proved:
        return f"For {counted(unproved, 'row')}, a cheaper plan may exist."
    if unproved:
        return "A cheaper plan may exist."
    if not proved:
        return ""
    if len(plans) == 1:
        return "No allowed plan is cheaper."
    return "Each plan is the cheapest that is allowed for its row."


def already_met(answer: PlanAnswer) -> str:
    subject = "This row" if answer.n_rows == 1 else "Every row"
    return f"{subject} already meets the goal, so nothing needs to change."


def enough_alone(answer: PlanAnswer) -> dict[str, Alone]:
    """The features that reach the goal on their own: cheapest first, or for most rows first."""
    enough = [
        (name, alone)
        for name, alone in answer.alone.items()
        if isinstance(alone, Alone) and alone.reached
    ]

    def merit(item: tuple[str, Alone]) -> float:
        _, alone = item
        return -alone.reached if alone.plan is None else alone.plan.cost

    return dict(sorted(enough, key=merit))


def none_alone(answer: PlanAnswer) -> str:
    """For a final answer in which no feature was enough on its own."""
    if not answer.alone:
        return "Every feature is protected or worked out from others, so no plan can change one."
    is_proved = all(
        isinstance(alone, Alone) and alone.is_proved and alone.tried == answer.n_missing
        for alone in answer.alone.values()
    )
    if is_proved:
        return "No allowed change of a single feature is enough."
    return "No change of a single feature was found to be enough."


def _single_changes(answer: PlanAnswer, aim: Aim) -> str:
    """As facts about the model: nobody has yet said what a person could change."""
    enough = enough_alone(answer)
    if not enough:
        return none_alone(answer)
    if answer.n_rows > 1:
        names = _some_of([aim.words.label(name) for name in enough], "or")
        return f"For some rows, the model would meet it with only {names} different."
    parts = [region_in_words(alone.plan) for alone in enough.values() if alone.plan is not None]
    if len(parts) > _MOST_NAMED + 1:
        parts[_MOST_NAMED:] = [f"any of {len(parts) - _MOST_NAMED:,} other single changes"]
    return f"All else equal, the model would meet it with {'; or '.join(parts)}."


def cheapest_in_words(answer: PlanAnswer) -> str:
    """Blank unless one row is explained, and it has a plan."""
    plans, aim = answer.plans, answer.aim
    if aim is None or not isinstance(plans, Plans) or len(plans) > 1 or not plans[0]:
        return ""
    return plan_in_words(plans[0][0], aim)


def plan_sentences(answer: PlanAnswer) -> list[str]:
    """For the status line. There are none until they are known."""
    plans, aim = answer.plans, answer.aim
    if isinstance(plans, Exception):
        return [f"There are no plans. {on_screen(plans)}"]
    if aim is None:
        return []
    opening = "No goal was given, so plans aim at" if aim.source == "other side" else "The goal is"
    goal = f"{opening} {aim.words.in_words(aim.goal)}."
    if answer.n_missing == 0:
        return [f"{goal} {already_met(answer)}"]
    if plans is not None:
        said = cheapest_in_words(answer) or summary_of(plans, aim)
        return [f"{goal} {said} {proof_in_words(plans)}".strip()]
    if not answer.final:
        return []
    sentences = [goal, _single_changes(answer, aim)]
    if answer.alone:
        sentences.append("For a plan, tick what can really change in the Plan tab.")
    return [" ".join(sentences)]
