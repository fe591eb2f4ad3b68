"""What the workbench says of its plans. "Enough" is denied only where that is proved."""

from dataclasses import replace

from rshap_widget.results.plan import Move, Plan, beside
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


def values_that_do(move: Move) -> str:
    """A move's region, in few words."""
    if move.ends is not None and move.ends[0] != move.ends[1]:
        low, high = move.ends
        return f"{move.written(low, again=True)} to {move.written(high)}"
    return _some_of([move.written(each) for each in (move.after, *move.others)], "or")


def what_follows(plan: Plan) -> str:
    if not plan.consequences:
        return ""
    listed = joined([move.as_consequence() for move in plan.consequences])
    if plan.prediction_alone is None or plan.prediction_alone == plan.prediction:
        return f"Also moves {listed}."
    alone = beside(plan.prediction_alone, plan.cut_offs)
    return f"Expected to move {listed}. Without that, the prediction is {alone}."


def _region_in_words(plan: Plan) -> str:
    if len(plan.moves) == 1:
        return values_that_do(plan.moves[0])
    return joined([f"{move.label} {values_that_do(move)}" for move in plan.moves])


def alone_in_words(alone: Alone, *, is_cohort: bool) -> str:
    if alone.plan is not None:
        return _region_in_words(alone.plan)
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
    return "No allowed plan is cheaper." if proved else ""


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
    label = aim.words.label
    if answer.n_rows > 1:
        names = _some_of([label(name) for name in enough], "or")
        return f"For some rows, the model would meet it with only {names} different."
    parts = [
        f"{label(name)} at {alone_in_words(alone, is_cohort=False)}"
        for name, alone in enough.items()
    ]
    listed = "; or with ".join(parts[:_MOST_NAMED])
    if len(parts) > _MOST_NAMED:
        listed += f"; or with {counted(len(parts) - _MOST_NAMED, 'other single change')}"
    return f"All else equal, the model would meet it with {listed}."


def plan_sentences(answer: PlanAnswer) -> list[str]:
    """For the status line. There are none until they are known."""
    plans, aim = answer.plans, answer.aim
    if isinstance(plans, Exception):
        return [f"There are no plans. {on_screen(plans)}"]
    if aim is None:
        return []
    goal = f"The goal is {aim.words.in_words(aim.goal)}."
    if answer.n_missing == 0:
        return [f"{goal} {already_met(answer)}"]
    if plans is not None:
        said = summary_of(plans, aim)
        if len(plans) == 1 and plans[0]:
            said = plan_in_words(plans[0][0], aim)
        return [f"{goal} {said} {proof_in_words(plans)}".strip()]
    if not answer.final:
        return []
    sentences = [goal, _single_changes(answer, aim)]
    if answer.alone:
        sentences.append("For a plan, tick what can really change in the Plan tab.")
    return [" ".join(sentences)]
