"""Compute a case again, and say what differs."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from rshap_widget.data.cohort_sample import cohort_members
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.decide.answer import ranking_for
from rshap_widget.decide.candidates import Given, bound_reference, read_candidates
from rshap_widget.errors import InputError, ModelError, quoted
from rshap_widget.explainer import Explainer
from rshap_widget.public import PublicNames
from rshap_widget.question.credences import Stated
from rshap_widget.question.probabilities import ProbabilityTable
from rshap_widget.question.question import Question
from rshap_widget.review.confirmation import Confirmer
from rshap_widget.review.disparities import compare_again, table_mismatches
from rshap_widget.review.improvements import Improvements, as_format_1_holds, replaced_by_plans
from rshap_widget.review.mismatches import Mismatch, mismatches
from rshap_widget.review.plans import ask_again, plan_mismatches, plans_that_fail, stored_plans
from rshap_widget.review.record import Case, GroupCase
from rshap_widget.review.recording import case_of, explained_rows_of, stored_label
from rshap_widget.review.setups import (
    data_differences,
    goal_differences,
    model_differences,
    order_as_a_cause,
    same_predictions,
)
from rshap_widget.table.column import Column


@dataclass(frozen=True, repr=False)
class Verification(PublicNames):
    """What differs from the record, by where it differs. It is true if ``ok`` is.

    Attributes
    ----------
    data : tuple of str
        Other columns or rows. Another order of the rows counts only if a result differs too.
    model : tuple of str
        Other predictions, or a model that was changed after the explainer was made.
    values : tuple of str
        Results that differ by more than rounding.
    unchecked : tuple of str
        What could not be computed again.
    improved : tuple of str
        What this release computes by a better method, or words otherwise, than the file's did.
        Whatever of it could not be confirmed in another way is named under ``unchecked`` too.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
    >>> review = rs.Review(explainer([[3.0]]))
    >>> verification = review.verify(rs.Explainer(lambda X: X[:, 0], [[1.0], [2.0], [3.0]]))
    >>> verification.ok, verification.data
    (False, ('it has 3 rows, and had 2.',))
    """

    data: tuple[str, ...]
    model: tuple[str, ...]
    values: tuple[str, ...]
    unchecked: tuple[str, ...] = ()
    improved: tuple[str, ...] = ()

    _public_names = ("data", "improved", "model", "ok", "unchecked", "values")

    @property
    def ok(self) -> bool:
        """Whether everything was checked, and holds."""
        return not (self.data or self.model or self.values or self.unchecked)

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        kinds = {
            "Data": self.data,
            "Model": self.model,
            "Values": self.values,
            "By this release's better method": self.improved,
            "Not checked": self.unchecked,
        }
        lines = [f"{kind}: {line}" for kind, found in kinds.items() for line in found]
        if self.ok:
            lines.insert(0, "Verified: the data, the model and the values match the review.")
        return "\n".join(lines)


def runnable(case: Case) -> Question:
    """The question, with a credence function replaced by what it gave."""
    question = case.inquiry
    if question.basis.is_runnable:
        return question
    assert question.decision is not None
    assert question.utilities is not None
    even = ProbabilityTable.even(question.utilities)
    given = {
        result.name: ProbabilityTable(rows=result.appraisal.credences)
        for result in case.results
        if result.appraisal.credences
    }
    stated = Stated({each.name: given.get(each.name, even) for each in question.contenders()})
    return question.replace(decision=question.decision.replace(credence=stated), search=None)


def _without(case: Case, names: set[str]) -> Case:
    results = tuple(result for result in case.results if result.name not in names)
    failed = {name: reason for name, reason in case.failed.items() if name not in names}
    return case.model_copy(update={"results": results, "failed": failed})


def _with_the_function_taken_as_given(stored: Case, fresh: Case) -> Case:
    """Put back what ``runnable`` took out. A search was led by the function, so it stands too."""
    question = stored.inquiry
    if question.search is None:
        return fresh.model_copy(update={"inquiry": question})
    positions = {result.name: index for index, result in enumerate(stored.results)}
    found = [result for result in fresh.results if result.name not in stored.failed]
    found.sort(key=lambda result: positions.get(result.name, len(positions)))
    rewards = {result.name: result.appraisal.reward for result in found}
    candidates = [
        each.replace(held_out_reward=rewards.get(each.name)) for each in question.candidates
    ]
    return fresh.model_copy(
        update={
            "inquiry": question.replace(candidates=candidates),
            "results": tuple(found),
            "failed": stored.failed,
        }
    )


def compare(
    stored: Case, version: int, fresh: Case, columns: Iterable[Column], skipped: set[str]
) -> tuple[list[Mismatch], list[Mismatch]]:
    """The mismatches that nothing accounts for, and those that a better method does."""
    if not stored.inquiry.basis.is_runnable:
        fresh = _with_the_function_taken_as_given(stored, fresh)
    stored = _without(stored, skipped)
    fresh = _without(fresh, skipped)
    if version != 1:
        in_groups = table_mismatches(stored.disparities, fresh.disparities, fresh.setup)
        return [*mismatches(stored, fresh), *plan_mismatches(stored, fresh), *in_groups], []
    improvements = Improvements(stored, columns)
    found = list(mismatches(stored, as_format_1_holds(fresh, stored)))
    found += replaced_by_plans(stored, fresh)
    improved = [each for each in found if improvements.explain(each)]
    return [each for each in found if each not in improved], improved


def _again(case: Case, explainer: Explainer, explained: ExplainedRows, given: Given) -> Case:
    question = runnable(case)
    if case.form == "explanation":
        bound = bound_reference(question.contenders()[0], given)
        return case_of(explainer.engine.explain(explained, bound, question.settings))
    return case_of(ranking_for(explainer.problem(explained, question, given)))


def _with_plans(fresh: Case, stored: Case, explainer: Explainer, explained: ExplainedRows) -> Case:
    """Plans under further models cannot be asked for again, and are taken over."""
    plans = stored.plans
    if plans is not None and not plans.asked.further_models:
        plans = stored_plans(ask_again(plans.asked, explainer, explained, plans.asked.k))
    return fresh.model_copy(update={"plans": plans})


def _with_groups(fresh: Case, stored: Case, explainer: Explainer) -> Case:
    if stored.disparities is None:
        return fresh
    table = compare_again(stored.disparities, explainer).table
    return fresh.model_copy(update={"disparities": table})


def _cohort_differences(case: Case, dataset: Dataset) -> Iterator[str]:
    if case.cohort is None:
        return
    labels = [stored_label(label) for label in dataset.index[cohort_members(dataset, case.cohort)]]
    if Counter(labels) != Counter(case.rows.labels):
        yield "the cohort's conditions now select other rows than the review holds."


def given_again(explained: ExplainedRows, references: Mapping[str, Any], known: Given) -> Given:
    """The masks and tables to hand. A table is read again, for this explainer's model to score."""
    masks = {name: each for name, each in known.items() if each.rows is None}
    tables = {
        name: each.rows.table.frame() for name, each in known.items() if each.rows is not None
    }
    _, read = read_candidates(tables | dict(references), explained)
    return masks | read


def _lacking(case: Case, given: Given, references: Mapping[str, Any]) -> dict[str, str]:
    """Each candidate whose mask or table is not to hand, and what to do about it."""
    lacking = {}
    for candidate in case.inquiry.candidates:
        name = candidate.name
        reference = candidate.reference
        if reference.kind != "given" or not reference.n or reference.fingerprint in given:
            continue
        if name in references:
            lacking[name] = f"{name!r} was {reference}, and the one passed is another."
        else:
            lacking[name] = (
                f"{name!r} was {reference}, which a review does not hold. "
                f"Pass references={{{name!r}: ...}}."
            )
    return lacking


def _failed(error: InputError, data: tuple[str, ...], model: tuple[str, ...]) -> Verification:
    if isinstance(error, ModelError):
        return Verification(data, (*model, str(error)), (), ("nothing was computed again.",))
    reason = f"the question cannot be asked of this explainer. {error}"
    return Verification(data, model, (), (reason,))


def verify_rows(
    case: Case, version: int, explainer: Explainer, references: Mapping[str, Any], known: Given
) -> Verification:
    dataset = explainer.engine.dataset
    setup = explainer.engine.setup
    data = tuple(data_differences(case.setup, setup))
    model = tuple(model_differences(case.setup, setup))
    try:
        explained = explained_rows_of(case, dataset)
        predictions = explained.predictions
        if not model and not same_predictions(case.results[0].predictions, predictions, setup):
            model = ("its predictions for the explained rows have changed.",)
        given = given_again(explained, references, known)
        lacking = _lacking(case, given, references)
        if case.form == "explanation" and lacking:
            return Verification(data, model, (), tuple(lacking.values()))
        fresh = _with_plans(_again(case, explainer, explained, given), case, explainer, explained)
        fresh = _with_groups(fresh, case, explainer)
        outside = (*_cohort_differences(case, dataset), *goal_differences(case.meanings, explainer))
        failing = tuple(plans_that_fail(case, explainer))
    except InputError as error:
        return _failed(error, data, model)

    columns = (*dataset.model.data.columns, *dataset.context_table.columns)
    values, improved = compare(case, version, fresh, columns, set(lacking))
    data += order_as_a_cause(case.setup, setup, [*values, *outside])
    if data or model:
        # Other data or another model is cause enough, so no method gets the credit.
        values += improved
        improved = []
    unchecked = list(lacking.values())
    if case.plans is not None and case.plans.asked.further_models:
        unchecked.append("the plans had to hold under further models, which no file holds.")
    evaluator = explainer.recourse_evaluator
    confirmer = Confirmer(case, fresh, explainer.engine.resolver, evaluator, explained, given)
    doubtful = [each.field for each in improved if not confirmer.confirms(each)]
    if doubtful:
        unchecked.append(
            f"what the file holds for {quoted(dict.fromkeys(doubtful))} can be confirmed only by "
            "the release that wrote it."
        )
    differing = (*failing, *map(str, values), *outside)
    return Verification(data, model, differing, tuple(unchecked), tuple(map(str, improved)))


def verify_groups(case: GroupCase, explainer: Explainer, rows: Any) -> Verification:
    setup, stored = explainer.engine.setup, case.disparities
    data = tuple(data_differences(case.setup, setup))
    model = tuple(model_differences(case.setup, setup))
    if stored.rows is not None and rows is None:
        lacking = f"the groups were of {stored.n_rows:,} rows that no file holds. Pass rows=."
        return Verification(data, model, (), (lacking,))
    try:
        fresh = compare_again(stored, explainer, rows).table
    except InputError as error:
        return _failed(error, data, model)
    if fresh.rows != stored.rows:
        data += ("the rows that were passed are not those that the groups were of.",)
    values = list(map(str, table_mismatches(stored, fresh, setup)))
    data += order_as_a_cause(case.setup, setup, values)
    return Verification(data, model, (*values, *goal_differences(case.meanings, explainer)))


def of_a_changed_model(explainer: Explainer) -> Verification | None:
    """An explainer remembers predictions, and would vouch for a model that is no longer there."""
    try:
        explainer.engine.dataset.model.require_unchanged()
    except ModelError as error:
        return _failed(error, (), ())
    return None
