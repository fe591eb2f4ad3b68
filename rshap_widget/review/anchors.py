"""The parts of a case that a comment can be about."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from rshap_widget.errors import InputError, unknown
from rshap_widget.question.conditions import BaseCondition
from rshap_widget.question.graph import CausalGraph
from rshap_widget.question.grouping import read_levels
from rshap_widget.question.question import Candidate, Question
from rshap_widget.question.references import Subspace
from rshap_widget.question.value_functions import Causal
from rshap_widget.review.record import Anchor, AnyCase, Case

_Spelling = tuple[Anchor, list[set[str]]]
"""An anchor, with the names that each of its parts goes by."""


def graphs_in(question: Question) -> list[CausalGraph]:
    """Each graph once, starting with that of the shared value function."""
    graphs = []
    for candidate in reversed(question.contenders()):
        function = question.settings_for(candidate).value_function
        if isinstance(function, Causal):
            graphs.append(function.graph)
    if question.settings.order is not None:
        graphs.append(question.settings.order)
    return list(dict.fromkeys(graphs))


def _in_candidate(candidate: Candidate) -> Iterator[_Spelling]:
    name = candidate.name
    yield Anchor(kind="candidate", parts=(name,)), [{name}]
    if isinstance(candidate.reference, Subspace):
        for condition in candidate.reference.conditions:
            text = str(condition)
            subjects = {test.subject for test in condition.tests()}
            yield Anchor(kind="condition", parts=(name, text)), [{name}, {text, *subjects}]


def _spellings(question: Question | None) -> Iterator[_Spelling]:
    if question is None:
        return
    for candidate in question.contenders():
        yield from _in_candidate(candidate)
    for graph in graphs_in(question):
        for edge in graph.edges:
            anchor = Anchor(kind="arrow", parts=[graph.label(end) for end in edge])
            yield anchor, [{graph.label(end), *graph.components[end]} for end in edge]
    if question.utilities is not None:
        for action, outcome in product(question.utilities.actions, question.utilities.outcomes):
            yield Anchor(kind="utility", parts=(action, outcome)), [{action}, {outcome}]


def anchors(case: AnyCase) -> list[Anchor]:
    listed = [Anchor(), *(anchor for anchor, _ in _spellings(case.inquiry))]
    if case.disparities is not None:
        listed += [Anchor(kind="group", parts=(line.name,)) for line in case.disparities.lines]
    return list(dict.fromkeys(listed))


def _matching_group(on: Any, case: AnyCase) -> list[Anchor]:
    if case.disparities is None or isinstance(on, BaseCondition):
        return []
    line = case.disparities.find(read_levels(on))
    return [] if line is None else [Anchor(kind="group", parts=(line.name,))]


def _matches(on: Any, question: Question | None) -> list[Anchor]:
    if isinstance(on, BaseCondition):
        # Where several candidates have the condition, the first is meant.
        for anchor, _ in _spellings(question):
            if anchor.kind == "condition" and anchor.parts[-1] == str(on):
                return [anchor]
        return []
    given = [str(part) for part in on] if isinstance(on, tuple | list) else [str(on)]
    return [
        anchor
        for anchor, spellings in _spellings(question)
        if len(spellings) == len(given)
        and all(part in names for part, names in zip(given, spellings, strict=True))
    ]


def anchor_for(on: Any, case: AnyCase) -> Anchor:
    """Read ``on``: a candidate, a group, a condition or a pair of names, as in ``comment``."""
    if on is None or (isinstance(on, tuple | list) and not on):
        return Anchor()
    if isinstance(on, Anchor):
        return on
    question = case.inquiry
    matches = _matches(on, question) + _matching_group(on, case)
    if len(set(matches)) > 1:
        raise InputError(
            f"{on!r} could be {matches[0]} or {matches[1]}. Pass one of review.anchors."
        )
    if matches:
        return matches[0]
    if question is None:
        raise unknown("group", on, [each.parts[0] for each in anchors(case) if each.parts])
    if isinstance(case, Case) and isinstance(on, str) and on in case.features:
        raise InputError(
            f"{on!r} is a feature, and on= names a choice, such as a candidate or a condition. "
            "Leave it out to comment on the whole review."
        )
    if isinstance(on, str):
        raise unknown("candidate", on, [candidate.name for candidate in question.contenders()])
    shown = tuple(map(str, on)) if isinstance(on, tuple | list) else str(on)
    raise InputError(
        f"The review has nothing called {shown!r}. A comment is on a candidate, a (candidate, "
        "condition), a (cause, effect) or an (action, outcome)."
    )
