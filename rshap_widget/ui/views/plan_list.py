"""The snapshot of the plans themselves."""

import numpy as np

from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.question.frozen import Frozen
from rshap_widget.results.plan import Plan, instruction
from rshap_widget.results.plans import Plans, Status
from rshap_widget.session.alternatives import Alternative, steps_in_words
from rshap_widget.session.chosen_rows import chosen_positions
from rshap_widget.session.messages import on_screen
from rshap_widget.session.plan_answers import Alone, PlanAnswer
from rshap_widget.session.plan_goal import Aim
from rshap_widget.ui.views import plan_words as words
from rshap_widget.wording import counted, joined, number

_MOST_ROWS_NAMED = 500


class PlanLine(Frozen):
    key: str
    """For a feature on its own, that feature."""
    text: str
    follows: str = ""
    prediction: str = ""
    cost: str = ""
    support: int | None = None
    """For one row's plan, how many rows of the data are in its region and meet the goal."""
    rows: str = ""
    """For a cohort, how many rows it serves."""


class RowWithoutPlan(Frozen):
    label: str
    position: int | None
    """In the data, if it is a row of that."""
    is_proved: bool


class PlanResults(Frozen):
    summary: str
    lines: list[PlanLine] = []
    are_alone: bool = False
    """Whether the lines are features on their own, since nothing is ticked."""
    without_plan: list[RowWithoutPlan] = []
    n_without_plan: int = 0
    notes: list[str] = []


def _line_of_plan(key: str, plan: Plan) -> PlanLine:
    return PlanLine(
        key=key,
        text=instruction(plan.moves),
        follows=words.what_follows(plan),
        prediction=plan.written(plan.prediction),
        cost=number(plan.cost),
        support=plan.support,
    )


def _line(alternative: Alternative, aim: Aim) -> PlanLine:
    if alternative.plan is not None:
        return _line_of_plan(alternative.key, alternative.plan)
    text = steps_in_words(alternative.steps, aim.words)
    return PlanLine(
        key=alternative.key,
        text=text[:1].upper() + text[1:],
        rows=f"for {counted(alternative.rows, 'row')}",
    )


def _without_plan(
    answer: PlanAnswer, plans: Plans, explained: ExplainedRows
) -> list[RowWithoutPlan]:
    rows = answer.state.rows
    positions = None if rows is None else chosen_positions(rows, explained.dataset)
    return [
        RowWithoutPlan(
            label=str(plans.index[row]),
            position=None if positions is None else positions[row],
            is_proved=plans.statuses[row] == Status.IMPOSSIBLE,
        )
        for row in np.flatnonzero(np.isinf(plans.costs))[:_MOST_ROWS_NAMED].tolist()
    ]


def _notes(plans: Plans) -> list[str]:
    notes = [on_screen(term) for term in plans.terms]
    if plans.unproved_because:
        notes.append(
            f"These come from a search that proves nothing, since "
            f"{'; '.join(plans.unproved_because)}. Ranges were tested at many points."
        )
    if plans.ran_out.any():
        stopped = counted(int(plans.ran_out.sum()), "row")
        notes.append(f"For {stopped}, the search stopped early, with the best that it had seen.")
    return notes


def _kinds_left_out(answer: PlanAnswer, plans: Plans) -> str:
    listed = sum(each.rows for each in answer.alternatives)
    with_plan = int(np.isfinite(plans.all_costs[:, 0]).sum())
    if listed == with_plan:
        return ""
    return f"The commonest kinds of plan are listed, which serve {listed:,} of the {with_plan:,}."


def _of_ticked(answer: PlanAnswer, plans: Plans, aim: Aim, explained: ExplainedRows) -> PlanResults:
    lines = [_line(each, aim) for each in answer.alternatives]
    results = PlanResults(summary=words.summary_of(plans, aim), lines=lines, notes=_notes(plans))
    proof = words.proof_in_words(plans)
    if len(plans) > 1:
        sentences = [results.summary, proof, _kinds_left_out(answer, plans)]
        return results.replace(
            summary=" ".join(filter(None, sentences)),
            without_plan=_without_plan(answer, plans, explained),
            n_without_plan=int(np.isinf(plans.costs).sum()),
        )
    if not lines:
        return results.replace(summary=f"{results.summary} Allow more to change, or lift a limit.")
    if plans.statuses[0] == Status.OPTIMAL and len(lines) > 1:
        proof = "No allowed plan is cheaper than the first."
    return results.replace(summary=proof)


def _line_alone(name: str, alone: Alone, aim: Aim) -> PlanLine:
    plan = alone.plan
    if plan is None:
        rows = words.alone_in_words(alone, is_cohort=True)
        return PlanLine(key=name, text=aim.words.label(name), rows=rows)
    line = _line_of_plan(name, plan).replace(text=words.region_in_words(plan), support=None)
    if not any(words.is_range(move) or move.others for move in plan.moves):
        return line
    values = joined([move.written(move.after) for move in plan.moves])
    return line.replace(follows=f"The figures are for {values}. {line.follows}".strip())


def _of_each_alone(answer: PlanAnswer, aim: Aim) -> PlanResults | None:
    lines = [_line_alone(name, alone, aim) for name, alone in words.enough_alone(answer).items()]
    if lines:
        whom = " for some rows" if answer.n_rows > 1 else ""
        summary = f"Each of these alone would meet it{whom}. Some may be out of anyone's hands."
        return PlanResults(summary=summary, lines=lines, are_alone=True)
    if answer.final:
        return PlanResults(summary=words.none_alone(answer), are_alone=True)
    return None


def plan_results(answer: PlanAnswer, explained: ExplainedRows) -> PlanResults | None:
    """``None`` while they are unknown, or if an error took their place."""
    plans, aim = answer.plans, answer.aim
    if aim is None or isinstance(plans, Exception):
        return None
    if answer.n_missing == 0:
        return PlanResults(summary=words.already_met(answer))
    if plans is not None:
        return _of_ticked(answer, plans, aim, explained)
    if answer.state.planning.changes:
        return None
    return _of_each_alone(answer, aim)
