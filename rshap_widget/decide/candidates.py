"""Candidates as a user gives them, and the rows behind those that are masks or tables."""

from collections.abc import Mapping
from typing import Any

from rshap_widget import limits
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.references import BoundReference
from rshap_widget.errors import InputError
from rshap_widget.question.question import Candidate
from rshap_widget.question.value_functions import checked

Given = Mapping[str, BoundReference]
"""The rows behind references that were given as a mask or a table, by fingerprint."""


def read_candidates(
    candidates: Any, explained: ExplainedRows
) -> tuple[tuple[Candidate, ...], dict[str, BoundReference]]:
    if not isinstance(candidates, Mapping):
        raise InputError("candidates maps a name to a reference: {'approved': Subspace(...)}.")
    limits.CANDIDATES.check(len(candidates))
    listed = []
    given = {}
    for name, asked in candidates.items():
        if isinstance(asked, tuple) and len(asked) == 2:
            reference, function = asked
            function = checked(function)
        else:
            reference = asked
            function = None
        bound = BoundReference.read(reference, explained)
        if bound.asked.kind == "given":
            given[bound.asked.fingerprint] = bound
        listed.append(Candidate(name=str(name), reference=bound.asked, value_function=function))
    return tuple(listed), given


def bound_reference(candidate: Candidate, given: Given) -> BoundReference:
    reference = candidate.reference
    if reference.kind == "given" and reference.fingerprint in given:
        return given[reference.fingerprint]
    return BoundReference(reference)
