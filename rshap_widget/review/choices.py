"""Every choice in a case, in words. The report lists them, and a diff compares them."""

from collections.abc import Sequence

from rshap_widget.question.graph import CausalGraph
from rshap_widget.question.meanings import Meanings
from rshap_widget.question.planning import Planning
from rshap_widget.question.points import Points
from rshap_widget.question.question import Question, Settings, Setup
from rshap_widget.question.value_functions import Causal, ValueFunction
from rshap_widget.review.anchors import graphs_in
from rshap_widget.review.disparities import table_choices
from rshap_widget.review.record import AnyCase, Case, Dropped, GroupCase
from rshap_widget.wording import number

_LABELS_LISTED = 20


def graph_of(case: Case) -> CausalGraph | None:
    """The one that a workbench shows."""
    return case.graph or next(iter(graphs_in(case.inquiry)), None)


def planning_of(case: Case) -> Planning:
    """What a workbench's Plan tab shows."""
    if case.planning is not None:
        return case.planning
    if case.plans is None:
        return Planning.of(case.inquiry)
    asked = case.plans.asked.as_planning()
    usual_goal = case.meanings.goal
    if usual_goal is None:
        usual_goal = case.inquiry.basis.goal_condition()
    return asked.replace(goal=None) if asked.goal == usual_goal else asked


def heading_choices(title: str, purpose: str) -> dict[str, str]:
    return {name: text for name, text in (("Title", title), ("Purpose", purpose)) if text}


def choices(case: Case, words: Meanings) -> dict[str, str]:
    listed = {"Rows explained": row_labels(case.rows.labels)}
    if case.cohort is not None:
        listed["Cohort"] = words.in_words(case.cohort)
    listed |= _candidates(case.inquiry, words)
    listed |= _dropped(case.dropped, words)
    if case.goal is not None:
        listed["Goal"] = words.in_words(case.goal)
    listed |= _method(case.inquiry)
    listed |= _decision(case.inquiry, words)
    graph = graph_of(case)
    if graph is not None:
        listed["Causal order"] = str(graph)
    if case.plans is not None or case.planning is not None:
        listed |= planning_of(case).choices(words)
    if case.disparities is not None:
        listed |= table_choices(case.disparities, words)
    listed |= _model(case.setup)
    listed |= _sampling(case.inquiry.settings)
    return listed | {"Seed": str(case.setup.seed)}


def group_choices(case: GroupCase, words: Meanings) -> dict[str, str]:
    listed = table_choices(case.disparities, words) | _model(case.setup)
    return listed | {"Seed": str(case.setup.seed)}


def question_choices(question: Question, words: Meanings) -> dict[str, str]:
    listed = _candidates(question, words) | _method(question) | _decision(question, words)
    return listed | _sampling(question.settings)


def choices_to_compare(case: Case) -> dict[str, str]:
    """In the table's own names, so that a new label is one difference and not many."""
    listed = choices(case, Meanings())
    return listed | planning_of(case).choices(Meanings()) | headings_and_meanings(case)


def headings_and_meanings(case: AnyCase) -> dict[str, str]:
    listed = heading_choices(case.title, case.purpose)
    meanings = case.meanings
    if meanings.goal is not None:
        listed["The explainer's goal"] = str(meanings.goal)
    if meanings.outcomes is not None:
        listed["The explainer's outcomes"] = ", ".join(meanings.outcomes)
    return listed | {
        f"Meaning of {name!r}": repr(each) for name, each in meanings.described.items()
    }


def row_labels(labels: Sequence[object]) -> str:
    text = ", ".join(str(label) for label in labels[:_LABELS_LISTED])
    rest = len(labels) - _LABELS_LISTED
    return f"{text} and {rest:,} more" if rest > 0 else text


def _function(value_function: ValueFunction) -> str:
    if isinstance(value_function, Causal):
        return f"{value_function} along {value_function.graph}"
    return str(value_function)


def _candidates(question: Question, words: Meanings) -> dict[str, str]:
    listed = {}
    for candidate in question.candidates:
        listed[f"Candidate {candidate.name!r}"] = words.in_words(candidate.reference)
        if candidate.value_function:
            listed[f"Value function of {candidate.name!r}"] = _function(candidate.value_function)
    return listed


def _dropped(dropped: tuple[Dropped, ...], words: Meanings) -> dict[str, str]:
    """Several may have had one name."""
    by_name: dict[str, list[str]] = {}
    for each in dropped:
        result = "" if each.reward is None else f" (reward {number(each.reward)})"
        reference = words.in_words(each.candidate.reference)
        by_name.setdefault(each.candidate.name, []).append(f"{reference}{result}")
    return {f"Tried and dropped: {name!r}": "; ".join(texts) for name, texts in by_name.items()}


def _method(question: Question) -> dict[str, str]:
    listed = {"Value function": _function(question.settings.value_function)}
    if question.settings.order:
        listed["Order of credit"] = str(question.settings.order)
    search = question.search
    if search is not None:
        columns = ", ".join(search.vary)
        listed["Search"] = f"{search.rules_tried:,} rules on {columns}, within {search.within}"
    return listed


def _decision(question: Question, words: Meanings) -> dict[str, str]:
    if question.decision is None:
        return {}
    listed = question.decision.choices(words)
    if question.utilities is not None:
        listed["Fewest rows for a candidate to win"] = str(question.min_rows)
    return listed


def _model(setup: Setup) -> dict[str, str]:
    scale = "points" if isinstance(setup.scale, Points) else setup.scale
    output = scale if setup.target is None else f"{scale} of {setup.target}"
    listed = {"Model": setup.model, "Output explained": output}
    if isinstance(setup.scale, Points):
        listed["Scale"] = setup.scale.in_words()
    for name, columns in setup.groups.items():
        listed[f"Group {name!r}"] = ", ".join(columns)
    if setup.weights is not None:
        listed["Weights"] = f"each row counts by its weight (fingerprint {setup.weights[:8]})"
    return listed


def _sampling(settings: Settings) -> dict[str, str]:
    return {
        "Tolerance": number(settings.tolerance, 7),
        "Budget": "none" if settings.budget is None else f"{settings.budget:,}",
        "Reference errors": "yes" if settings.intervals else "no",
    }
