"""Compute a case again, and say what differs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rshap_widget.decide.rank import Given, comparison_for, read_candidates
from rshap_widget.decide.suggest import answer
from rshap_widget.errors import InputError, quoted
from rshap_widget.explainer import Explainer
from rshap_widget.question.credences import Chances, Computed, Stated
from rshap_widget.question.decision import Decision
from rshap_widget.question.inquiry import Inquiry, Setup
from rshap_widget.review.record import Case, Result
from rshap_widget.review.recording import as_ranking, case_of, frame_of
from rshap_widget.shapley.subject import Subject
from rshap_widget.wording import number

# Float32 libraries differ between machines in about the seventh digit.
_ROUNDING = 1e-5


@dataclass(frozen=True, repr=False)
class Verification:
    """What differs from the record, by where it differs."""

    data: tuple[str, ...]
    model: tuple[str, ...]
    values: tuple[str, ...]
    unchecked: tuple[str, ...] = ()
    """What could not be computed again."""

    @property
    def ok(self) -> bool:
        """Whether everything was computed again, and came out the same."""
        return not (self.data or self.model or self.values or self.unchecked)

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        kinds = {
            "Data": self.data,
            "Model": self.model,
            "Values": self.values,
            "Not checked": self.unchecked,
        }
        lines = [f"{kind}: {line}" for kind, found in kinds.items() for line in found]
        return "\n".join(lines) or "Verified: the data, the model and the values match the review."


def data_differences(then: Setup, now: Setup) -> Iterator[str]:
    if then.n_rows != now.n_rows:
        yield f"it has {now.n_rows:,} rows, and had {then.n_rows:,}."
        return
    before, after = then.data | then.context, now.data | now.context
    for what, names in [
        ("lacks the columns", [name for name in before if name not in after]),
        ("has the new columns", [name for name in now.data if name not in then.data]),
        ("differs in", [name for name in before if after.get(name, before[name]) != before[name]]),
    ]:
        if names:
            yield f"it {what} {quoted(names)}."


def model_differences(then: Setup, now: Setup) -> Iterator[str]:
    for field in ("target", "scale", "groups"):
        if getattr(then, field) != getattr(now, field):
            yield f"its {field} is {getattr(now, field)!r}, and was {getattr(then, field)!r}."
    comparable = then.data == now.data and len(then.predictions) == len(now.predictions)
    if comparable and not np.allclose(
        then.predictions, now.predictions, 0, _ROUNDING * then.prediction_size
    ):
        yield "its predictions on the same rows have changed."


def _result_differences(then: Result, now: Result, case: Case, order: list[int]) -> Iterator[str]:
    name, rounding = repr(then.name), _ROUNDING * case.setup.prediction_size
    if then.n_reference != now.n_reference:
        yield (
            f"{name} has {max(now.n_reference):,} reference rows, and had "
            f"{max(then.n_reference):,}."
        )
    old, new = np.array(then.values, dtype=float), np.array(now.values, dtype=float)[:, order]
    # Rounding can send a sampled estimate down another path, as far off as its noise.
    noise = (
        0
        if now.standard_errors is None
        else 5 * np.array(now.standard_errors, dtype=float)[:, order]
    )
    off = ~np.isclose(old, new, 0, rounding + np.nan_to_num(noise), equal_nan=True)
    if off.any():
        row, j = np.unravel_index(
            np.nan_to_num(np.abs(old - new) * off, nan=np.inf).argmax(), off.shape
        )
        yield (
            f"against {name}, {case.features[j]} is {number(new.item(row, j), 5)}, and was "
            f"{number(old.item(row, j), 5)}."
        )
    ends, new_ends = (
        np.array([each.base_values, each.predictions], dtype=float) for each in (then, now)
    )
    if not np.allclose(ends, new_ends, 0, rounding, equal_nan=True):
        yield f"against {name}, a base value or a prediction differs."
    before, after, decision = then.appraisal, now.appraisal, case.inquiry.decision
    if before.action != after.action:
        yield f"against {name}, the best action is {after.action!r}, and was {before.action!r}."
    # A belief from a bootstrap can move by a few draws.
    slack = 0.02 if after.audit and now.standard_errors else 2e-3 if after.audit else 1e-9
    span = np.ptp(decision.table.values) if isinstance(decision, Decision) else 0
    same_odds = np.shape(before.credences) == np.shape(after.credences) and np.allclose(
        before.credences, after.credences, 0, slack
    )
    if not same_odds or not np.isclose(before.reward or 0, after.reward or 0, 1e-9, slack * span):
        yield (
            f"against {name}, the credences or the reward differ: it is {after.reward}, and was "
            f"{before.reward}."
        )
    if (
        before.audit
        and after.audit
        and (
            before.audit.finding != after.audit.finding
            or abs(before.audit.gap - after.audit.gap) > rounding + np.nanmax(noise)
        )
    ):
        yield f"against {name}, the audit is {after.audit.finding}: {after.audit}."


def value_differences(
    then: Case, now: Case, skipped: frozenset[str] = frozenset()
) -> Iterator[str]:
    if set(then.features) != set(now.features):
        yield "they are for other features."
        return
    fresh, order = (
        {result.name: result for result in now.results},
        [now.features.index(name) for name in then.features],
    )
    for result in then.results:
        if result.name in fresh:
            yield from _result_differences(result, fresh.pop(result.name), then, order)
        elif result.name not in skipped:
            yield f"{result.name!r} gives no result now. {now.failed.get(result.name, '')}".strip()
    for name in fresh:
        yield f"{name!r} gives a result now, and had none."
    if not skipped and then.results[0].name != now.results[0].name:
        yield f"the winner is {now.results[0].name!r}, and was {then.results[0].name!r}."


def runnable(case: Case) -> Inquiry:
    """The inquiry, with a credence function replaced by what it gave."""
    decision = case.inquiry.decision
    if (
        not isinstance(decision, Decision)
        or not isinstance(decision.credence, Computed)
        or decision.credence.function
    ):
        return case.inquiry
    even = [[1 / len(decision.table.outcomes)] * len(decision.table.outcomes)]
    gave = {result.name: result.appraisal.credences for result in case.results}
    stated = Stated(
        {c.name: Chances(rows=gave.get(c.name) or even) for c in case.inquiry.contenders()}
    )
    return case.inquiry.replace(decision=decision.replace(credence=stated), search=None)


def _again(case: Case, explainer: Explainer, subject: Subject, given: Given) -> Case:
    inquiry = runnable(case)
    if case.form == "explanation":
        comparison = comparison_for(inquiry.contenders()[0], given)
        return case_of(as_ranking(explainer.engine.explain(subject, comparison, inquiry.settings)))
    found = case_of(answer(explainer.trials, subject, inquiry, given))
    # The order of a search came from a function that is not here to ask.
    names = [result.name for result in case.results if case.inquiry.search != inquiry.search]
    return found.model_copy(
        update={
            "results": sorted(
                found.results, key=lambda r: names.index(r.name) if r.name in names else len(names)
            )
        }
    )


def verify(
    case: Case, explainer: Explainer, references: Mapping[str, Any], known: Given
) -> Verification:
    setup = explainer.engine.setup
    data, model = (
        list(data_differences(case.setup, setup)),
        list(model_differences(case.setup, setup)),
    )
    explainer = explainer.seeded(case.setup.seed)
    try:
        subject = Subject.read(explainer.engine.population, frame_of(case.rows, setup.context))
        if not model and not np.allclose(
            subject.scored.predictions,
            case.results[0].predictions,
            0,
            _ROUNDING * case.setup.prediction_size,
        ):
            model.append("its predictions for the explained rows have changed.")
        brought = {name: rows for name, rows in known.items() if rows.rows is None}
        tables = {
            name: rows.rows.table.frame() for name, rows in known.items() if rows.rows is not None
        }
        given = brought | read_candidates(tables | dict(references), subject)[1]
        lacking = {
            c.name: c.reference
            for c in case.inquiry.candidates
            if c.reference.kind == "given"
            and c.reference.n
            and c.reference.fingerprint not in given
        }
        unchecked = [
            f"{name!r} was {rows}, "
            + (
                "and the one passed is another."
                if name in references
                else f"which a review does not hold. Pass references={{{name!r}: ...}}."
            )
            for name, rows in lacking.items()
        ]
        nothing_left = case.form == "explanation" and lacking
        values = (
            []
            if nothing_left
            else list(
                value_differences(case, _again(case, explainer, subject, given), frozenset(lacking))
            )
        )
    except InputError as error:
        values, unchecked = [], [f"the question cannot be asked of this explainer. {error}"]
    return Verification(tuple(data), tuple(model), tuple(values), tuple(unchecked))
