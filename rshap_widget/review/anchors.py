"""The parts of a question that a comment can be about."""

from typing import Any

from rshap_widget.errors import InputError, unknown
from rshap_widget.question.conditions import BaseCondition
from rshap_widget.question.decision import Decision
from rshap_widget.question.graph import CausalGraph
from rshap_widget.question.question import Question
from rshap_widget.question.references import Subspace
from rshap_widget.question.value_functions import Causal
from rshap_widget.review.record import Anchor


def graphs_in(question: Question) -> list[CausalGraph]:
    functions = [question.settings_for(c).value_function for c in reversed(question.contenders())]
    graphs = [f.graph for f in functions if isinstance(f, Causal)] + [question.settings.order]
    return list(dict.fromkeys(graph for graph in graphs if graph is not None))


def _spellings(question: Question) -> list[tuple[Anchor, list[set[str]]]]:
    """Each anchor, with the names that each of its parts goes by."""
    found: list[tuple[Anchor, list[set[str]]]] = [(Anchor(), [])]

    def add(kind: Any, *parts: str) -> None:
        found.append((Anchor(kind=kind, parts=parts), [{part} for part in parts]))

    for candidate in question.contenders():
        add("candidate", candidate.name)
        for condition in (
            candidate.reference.conditions if isinstance(candidate.reference, Subspace) else ()
        ):
            add("condition", candidate.name, str(condition))
            found[-1][1][1] |= {test.subject for test in condition.tests()}
    for graph in graphs_in(question):
        for edge in graph.edges:
            add("arrow", *map(graph.label, edge))
            for names, end in zip(found[-1][1], edge, strict=True):
                names.update(graph.components[end])
    if isinstance(question.decision, Decision):
        for action in question.decision.table.actions:
            for outcome in question.decision.table.outcomes:
                add("utility", action, outcome)
    return found


def anchors(question: Question) -> list[Anchor]:
    return list(dict.fromkeys(anchor for anchor, _ in _spellings(question)))


def anchor_for(on: Any, question: Question) -> Anchor:
    """Read ``on``: a candidate's name, a condition, or a pair of names (see ``Review.comment``)."""
    if on is None or isinstance(on, Anchor):
        return on or Anchor()
    spellings = _spellings(question)
    if isinstance(on, BaseCondition):
        matches = [a for a, _ in spellings if a.kind == "condition" and a.parts[1] == str(on)][:1]
    else:
        given = [str(part) for part in on] if isinstance(on, tuple | list) else [str(on)]
        matches = [
            a
            for a, names in spellings
            if len(names) == len(given) and all(g in n for g, n in zip(given, names, strict=True))
        ]
    if len(set(matches)) > 1:
        raise InputError(
            f"{on!r} could be {matches[0]} or {matches[1]}. Pass one of review.anchors."
        )
    if matches:
        return matches[0]
    if isinstance(on, str):
        raise unknown("candidate", on, [candidate.name for candidate in question.contenders()])
    shown = tuple(map(str, on)) if isinstance(on, tuple | list) else str(on)
    raise InputError(
        f"The review has nothing called {shown!r}. A comment is on a candidate, a (candidate, "
        "condition), a (cause, effect) or an (action, outcome)."
    )
