"""The terms that plans were sought on, in sentences. A proof holds only within them."""

from collections.abc import Iterator, Sequence

import numpy as np

from rshap_widget.errors import Worded
from rshap_widget.plan.axes import Numbers
from rshap_widget.plan.lever import Lever
from rshap_widget.plan.pairs import PairRules
from rshap_widget.plan.problem import PlanProblem
from rshap_widget.question.change import Change
from rshap_widget.wording import counted, joined

_PAIRS_SHOWN = 4


def _cap_is_under_a_step(lever: Lever) -> bool:
    cap = lever.change.at_most
    if not isinstance(lever.axis, Numbers) or not isinstance(cap, float) or len(lever) < 2:
        return False
    return bool(0 < lever.axis.distance(cap) < 0.999 * np.diff(lever.places).min())


def _pairs(problem: PlanProblem, pair_rules: PairRules) -> Iterator[str]:
    label = problem.dataset.meanings.label
    moving = [lever.axis.name for lever in problem.levers]
    pairs = {
        tuple(sorted([label(moving[rule.lever]), label(rule.other.axis.name)])): None
        for rule in problem.pair_rules
    }
    listed = [" with ".join(pair) for pair in pairs]
    if len(listed) > _PAIRS_SHOWN:
        listed[_PAIRS_SHOWN:] = [counted(len(listed) - _PAIRS_SHOWN, "other pair")]
    if listed:
        yield f"No plan makes a combination that the data all but rules out, of {joined(listed)}."
    for name in moving:
        for twin in pair_rules.twins_of(name):
            if twin not in moving:
                yield (
                    f"{label(twin)} repeats {label(name)} in the data, but stays as it is. "
                    "Name both among the changes, and they move together."
                )
    dummies = [name for name in moving if pair_rules.is_ungrouped_dummy(name)]
    if dummies:
        yield (
            Worded(
                f"{dummies[0]!r} looks like one level of a category. "
                "Name its columns in groups=, or a plan may leave a person with no level.",
                f"{dummies[0]!r} looks like one level of a category, but the explainer was not "
                "told so. A plan may leave a person with no level.",
            )
        )


def terms_of(
    problem: PlanProblem, changes: Sequence[Change], pair_rules: PairRules
) -> tuple[str, ...]:
    meanings = problem.dataset.meanings
    goal = f"Goal: {meanings.in_words(problem.goal)}"
    if len(problem.models) > 1:
        goal += f", under the model and under {counted(len(problem.models) - 1, 'other')}"
    allowed = "; ".join(map(meanings.in_words, changes)) or "nothing"
    terms = [f"{goal}.", f"Allowed, within the data's range: {allowed}."]
    if steps := meanings.steps_in_words(changes):
        terms.append(steps)
    if problem.max_changes is not None:
        terms.append(f"A plan changes at most {counted(problem.max_changes, 'feature')}.")
    for lever in filter(_cap_is_under_a_step, problem.levers):
        cap = lever.change.at_most
        finding = f"is less than one step of {meanings.label(lever.axis.name)}."
        terms.append(
            Worded(
                f"at_most={cap} {finding} For a share, write it as text, such as '25%'.",
                f"A cap of {cap} {finding} For a share, write 25%.",
            )
        )
    return *terms, *_pairs(problem, pair_rules)
