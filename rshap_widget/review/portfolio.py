"""Run a signed question on other rows."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.decide.advise import advise
from rshap_widget.decide.candidates import Given, bound_reference
from rshap_widget.decide.rank import rank
from rshap_widget.errors import InputError, quoted
from rshap_widget.explainer import Explainer
from rshap_widget.question.audit import Audit
from rshap_widget.question.question import Setup
from rshap_widget.results.explanation import Explanation
from rshap_widget.review.contents import Contents
from rshap_widget.review.plans import ask_again
from rshap_widget.review.record import Case
from rshap_widget.review.remarks import signatures_of
from rshap_widget.review.setups import data_differences, goal_differences, model_differences
from rshap_widget.review.verification import given_again

_REASONS = 4


def _signers(contents: Contents) -> list[str]:
    signers = [each.author for each in signatures_of(contents) if each.current]
    if signers:
        return signers
    earlier = ", or apply an earlier one from history" if contents.history else ""
    number = contents.number_of(contents.current)
    raise InputError(f"Nobody has signed version {number} of this review. Sign it first{earlier}.")


def _require_same_output(then: Setup, now: Setup) -> None:
    if (then.scale, then.target) != (now.scale, now.target):
        raise InputError(
            f"The signed question is about the scale {then.scale!r} and the target "
            f"{then.target!r}, and this explainer has {now.scale!r} and {now.target!r}."
        )


def _values(explanation: Explanation, candidate: str) -> pd.DataFrame:
    leading = {
        "prediction": explanation.predictions,
        "candidate": candidate,
        "n_reference": explanation.n_reference,
        "base_value": explanation.base_values,
    }
    names = explanation.feature_names
    values = {f"value_{name}": explanation.values[:, i] for i, name in enumerate(names)}
    table = pd.DataFrame(leading | values, index=explanation.index)
    table.attrs["notes"] = [str(note) for note in explanation.notes]
    return table


def _answers(case: Case, explainer: Explainer, explained: ExplainedRows, given: Given) -> Any:
    question = case.inquiry.replace(search=None)
    if not question.basis.is_runnable:
        raise InputError(f"The probabilities came from {question.basis}, which no file holds.")
    if question.decision is None:
        first = next(each for each in question.contenders() if each.name == case.results[0].name)
        bound = bound_reference(first, given)
        explanation = explainer.engine.explain(explained, bound, question.settings_for(first))
        return _values(explanation, first.name)
    # A candidate that had failed when it was signed may fail again.
    problem = explainer.problem(explained, question, given, "record" if case.failed else "raise")
    if isinstance(question.basis, Audit):
        return rank(problem).to_frame()
    return advise(problem, _REASONS, None, higher_is_better=None)


def _plan_columns(case: Case, explainer: Explainer, explained: ExplainedRows) -> dict[str, Any]:
    if case.plans is None or isinstance(case.inquiry.basis, Audit):
        return {}
    if case.plans.asked.further_models:
        raise InputError("The signed plans had to hold under further models, which no file holds.")
    table = ask_again(case.plans.asked, explainer, explained, k=1).to_frame(regions=False)
    names = {
        "status": "status",
        "plan": "plan",
        "cost": "plan_cost",
        "prediction": "plan_prediction",
    }
    return {column: table[name].to_numpy() for name, column in names.items()}


def ask_of_rows(
    case: Case, explainer: Explainer, rows: Any, references: Mapping[str, Any], known: Given
) -> pd.DataFrame:
    if case.wording is not None:
        explainer = explainer.told(case.meanings)
    explained = ExplainedRows.read(explainer.engine.dataset, rows)
    given = given_again(explained, references, known)
    lacking = [
        each.name
        for each in case.inquiry.candidates
        if each.reference.kind == "given" and each.reference.fingerprint not in given
    ]
    if lacking:
        raise InputError(f"A review does not hold the rows of {quoted(lacking)}. Pass references=.")

    table = _answers(case, explainer, explained, given)
    planned = _plan_columns(case, explainer, explained)
    prefix = "cheapest_" if "plan" in table else ""
    return table.assign(**{prefix + name: column for name, column in planned.items()})


def stamped(
    contents: Contents, explainer: Explainer, ask: Callable[[Explainer], pd.DataFrame]
) -> pd.DataFrame:
    """What ``ask`` gives under the review's seed, with the version that was signed."""
    signers = _signers(contents)
    case = contents.current.case
    explainer = explainer.seeded(case.setup.seed)
    setup = explainer.engine.setup
    _require_same_output(case.setup, setup)
    table = ask(explainer)
    differences = [
        *(f"The data: {line}" for line in data_differences(case.setup, setup)),
        *(f"The model: {line}" for line in model_differences(case.setup, setup)),
        *(
            f"The signed goal was used: {line}"
            for line in goal_differences(case.meanings, explainer)
        ),
    ]
    stamp = {
        "review_version": contents.number_of(contents.current),
        "review_digest": contents.current.digest,
        "signed_by": ", ".join(signers),
        "differs_from_review": " ".join(differences),
    }
    table = table.assign(**stamp)
    table.attrs |= stamp
    return table
