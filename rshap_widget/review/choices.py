"""Every choice in a case, in words. The report lists them, and a diff compares them."""

from rshap_widget.question.credences import Recourse, Stated
from rshap_widget.question.decision import Decision, Preference
from rshap_widget.question.question import Question
from rshap_widget.question.value_functions import Causal, ValueFunction
from rshap_widget.review.record import Case
from rshap_widget.wording import joined, number


def _function(value_function: ValueFunction) -> str:
    return (
        f"{value_function} along {value_function.graph}"
        if isinstance(value_function, Causal)
        else str(value_function)
    )


def _decision(question: Question) -> dict[str, str]:
    decision = question.decision
    if isinstance(decision, Preference):
        return {"Order of preference": ", ".join(decision.names)}
    if not isinstance(decision, Decision):
        return {}
    table, credence = decision.table, decision.credence
    choices = {"Probabilities come from": str(credence), "Outcomes": ", ".join(table.outcomes)}
    for action, line in zip(table.actions, table.values, strict=True):
        if isinstance(credence, Recourse):
            choices[f"Action {action!r}"] = (
                joined(list(map(str, credence.actions[action]))) or "change nothing"
            )
        for outcome, utility in zip(table.outcomes, line, strict=True):
            choices[f"Utility of {action!r} if {outcome!r}"] = number(utility, 12)
    for name, chances in credence.probabilities.items() if isinstance(credence, Stated) else ():
        lines = dict.fromkeys(", ".join(number(p, 7) for p in line) for line in chances.rows)
        choices[f"Probabilities stated for {name!r}"] = "; ".join(lines)
    return choices | {"Fewest rows for a candidate to win": str(question.min_rows)}


def choices(case: Case) -> dict[str, str]:
    question, settings, setup = case.inquiry, case.inquiry.settings, case.setup
    labels = list(map(str, case.rows.labels))
    listed = {
        "Rows explained": ", ".join(labels[:20])
        + (f" and {len(labels) - 20:,} more" if labels[20:] else "")
    }
    for candidate in question.candidates:
        listed[f"Candidate {candidate.name!r}"] = str(candidate.reference)
        if candidate.value_function:
            listed[f"Value function of {candidate.name!r}"] = _function(candidate.value_function)
    for each in case.dropped:
        result = "" if each.reward is None else f" (reward {number(each.reward)})"
        label = f"Tried and dropped: {each.candidate.name!r}"
        listed[label] = (
            f"{listed[label] + '; ' if label in listed else ''}{each.candidate.reference}{result}"
        )
    if case.goal is not None:
        listed["Goal"] = str(case.goal)
    listed["Value function"] = _function(settings.value_function)
    if settings.order:
        listed["Order of credit"] = str(settings.order)
    if search := question.search:
        listed["Search"] = (
            f"{search.rules_tried:,} rules on {', '.join(search.vary)}, within {search.within}"
        )
    return (
        listed
        | _decision(question)
        | {
            "Model": setup.model,
            "Output explained": setup.scale
            + ("" if setup.target is None else f" of {setup.target}"),
            **{f"Group {name!r}": ", ".join(columns) for name, columns in setup.groups.items()},
            "Tolerance": number(settings.tolerance, 7),
            "Budget": "none" if settings.budget is None else f"{settings.budget:,}",
            "Reference errors": "yes" if settings.intervals else "no",
            "Seed": str(setup.seed),
        }
    )
