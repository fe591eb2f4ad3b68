"""From results to the case that a file holds, and back."""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import numpy as np
import pandas as pd

from rshap_widget import limits
from rshap_widget.arrays import Floats, Mask
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.weights import fingerprint_of
from rshap_widget.errors import InputError
from rshap_widget.question.frozen import Scalar, scalar
from rshap_widget.question.question import CLASSICAL, Candidate, Question
from rshap_widget.question.references import Subspace
from rshap_widget.question.standing import Standing
from rshap_widget.results.appraisal import Appraisal
from rshap_widget.results.disparities import Disparities
from rshap_widget.results.entry import Entry
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.origin import Origin
from rshap_widget.results.ranking import Ranking
from rshap_widget.review.record import (
    Case,
    Dropped,
    GroupCase,
    Marks,
    Numbers,
    Result,
    StoredRows,
    Wording,
)
from rshap_widget.table.missing import restored
from rshap_widget.table.players import Players
from rshap_widget.table.reading import read_table
from rshap_widget.table.table import Table

_LIBRARIES = (
    "rshap-widget",
    "numpy",
    "scipy",
    "numba",
    "pandas",
    "scikit-learn",
    "xgboost",
    "xgboost-cpu",
    "lightgbm",
    "catboost",
)


@cache
def _versions() -> dict[str, str]:
    found = {}
    for name in _LIBRARIES:
        try:
            found[name] = version(name)
        except PackageNotFoundError:
            continue
    return found


def cells(table: Table) -> dict[str, list[Any]]:
    """Each column's values as JSON holds them."""
    columns = {}
    for column, values in zip(table.columns, table.values.T, strict=True):
        distinct, index_of_row = np.unique(values, return_inverse=True)
        plain = np.array([column.plain(value) for value in distinct], dtype=object)
        columns[column.name] = plain[index_of_row].tolist()
    return columns


def _nulled(numbers: Floats | None) -> Any:
    """As JSON holds them: NaN as null, and no negative zero."""
    if numbers is None:
        return None
    return np.where(np.isnan(numbers), None, numbers + 0.0).tolist()  # type: ignore[call-overload]


def _marks(marked: Mask, names: tuple[str, ...]) -> Marks:
    return {
        names[feature]: tuple(np.flatnonzero(marked[:, feature]).tolist())
        for feature in np.flatnonzero(marked.any(axis=0))
    }


def _marked(marks: Marks, count: int, names: tuple[str, ...]) -> Mask:
    marked = np.zeros((count, len(names)), dtype=bool)
    for name, rows in marks.items():
        marked[list(rows), names.index(name)] = True
    return marked


def _own_columns(question: Question) -> set[str | None]:
    """The columns in which the explained rows' own values matter."""
    names = question.basis.columns_read()
    for candidate in question.candidates:
        if isinstance(candidate.reference, Subspace):
            names.update(candidate.reference.own_columns())
    return names


def stored_label(label: Any) -> Scalar:
    return scalar(label) if pd.api.types.is_scalar(label) and pd.notna(label) else str(label)


def _needed_context(explanation: Explanation, question: Question) -> dict[str, list[Any]]:
    needed = _own_columns(question) - {None, *explanation.rows.names}
    if not needed:
        return {}
    context = explanation.origin.explained.context_if_known()
    if context is None:
        return {}
    return {name: values for name, values in cells(context).items() if name in needed}


def rows_of(explanation: Explanation, question: Question) -> StoredRows:
    return StoredRows(
        labels=[stored_label(label) for label in explanation.index],
        features=cells(explanation.rows),
        context=_needed_context(explanation, question),
        weights=_nulled(explanation.weights),
    )


def _result(entry: Entry) -> Result:
    found = entry.explanation
    is_sampled = (found.standard_errors > 0).any()
    return Result(
        name=entry.name,
        method=found.method,
        predictions=found.predictions.tolist(),
        base_values=_nulled(found.base_values),
        n_reference=found.n_reference.tolist(),
        values=_nulled(found.values),
        standard_errors=_nulled(found.standard_errors) if is_sampled else None,
        reference_errors=_nulled(found.reference_errors),
        converged=found.converged.tolist(),
        matched=_marks(found.matched, found.players.names),
        extrapolated=_marks(found.extrapolated, found.players.names),
        failed=found.failed,
        notes=found.notes,
        appraisal=entry.appraisal,
        effective_sizes=_nulled(found.effective_sizes),
    )


def _wording(explanation: Explanation) -> Wording | None:
    if explanation.meanings.is_blank:
        return None
    meets_goal = explanation.standing.meets_goal
    return Wording(
        meanings=explanation.meanings,
        cut_offs=explanation.standing.cut_offs,
        meets_goal=None if meets_goal is None else meets_goal.tolist(),
    )


def _standing(wording: Wording | None) -> Standing:
    if wording is None:
        return Standing()
    meets_goal = None if wording.meets_goal is None else np.array(wording.meets_goal)
    return Standing(wording.cut_offs, meets_goal)


def as_ranking(explanation: Explanation) -> Ranking:
    """A lone explanation as a ranking of one."""
    name = CLASSICAL
    candidates = []
    if explanation.reference != Subspace():
        name = "reference"
        candidates.append(Candidate(name=name, reference=explanation.reference))
    question = Question(candidates=candidates, settings=explanation.settings)
    return Ranking((Entry(name, explanation, Appraisal(), None),), {}, question)


def case_of(result: Ranking | Explanation, dropped: Iterable[Dropped] = ()) -> Case:
    if not isinstance(result, Ranking | Explanation):
        raise InputError(
            f"A review is of a Ranking or an Explanation, or of Disparities, "
            f"not a {type(result).__name__}."
        )
    ranking = result if isinstance(result, Ranking) else as_ranking(result)
    first = ranking.best.explanation
    limits.REVIEW_VALUES.check(first.values.size * len(ranking))
    return Case(
        form="ranking" if result is ranking else "explanation",
        rows=rows_of(first, ranking.inquiry),
        inquiry=ranking.inquiry,
        goal=None if result is ranking else first.goal,
        features=first.feature_names,
        results=[_result(entry) for entry in ranking],
        failed=ranking.failed,
        dropped=tuple(dropped),
        setup=first.origin.source.setup,
        wording=_wording(first),
        versions=_versions(),
    )


def group_case_of(result: Disparities) -> GroupCase:
    return GroupCase(
        form="disparities", disparities=result.table, setup=result.setup, versions=_versions()
    )


def frame_of(rows: StoredRows) -> pd.DataFrame:
    """The rows as an explainer takes them, with the context that the question used."""
    stored = rows.features | rows.context
    columns = {name: [restored(cell) for cell in column] for name, column in stored.items()}
    return pd.DataFrame(columns, index=list(rows.labels), dtype=object)


def _as_floats(numbers: tuple[float, ...] | None) -> Floats | None:
    return None if numbers is None else np.array(numbers, dtype=float)


def explained_rows_of(case: Case, dataset: Dataset) -> ExplainedRows:
    """The stored rows, read again. Beside other weights than the case's, theirs are looked up."""
    weights = None
    if case.setup.weights == fingerprint_of(dataset.weights):
        weights = _as_floats(case.rows.weights)
    return ExplainedRows.read(dataset, frame_of(case.rows), weights=weights)


def as_array(table: tuple[Numbers, ...] | None, order: list[int]) -> Floats | None:
    """A stored table of rows by features, with the features in ``order``."""
    return None if table is None else np.array(table, dtype=float)[:, order]


def ranking_of(case: Case) -> Ranking:
    """The stored results, to read and to plot. No model is needed."""
    frame = frame_of(case.rows)[list(case.rows.features)]
    table = read_table(frame, list(case.rows.features))
    players = Players.of(table, case.setup.groups)
    order = [case.features.index(name) for name in players.names]
    contenders = {candidate.name: candidate for candidate in case.inquiry.contenders()}
    entries = []
    for result in case.results:
        # A name may have been edited by hand. The signatures lapse, and the file still opens.
        candidate = contenders.get(result.name, contenders[CLASSICAL])
        values = np.array(result.values, dtype=float)[:, order]
        errors = as_array(result.standard_errors, order)
        explanation = Explanation(
            values=values,
            base_values=np.array(result.base_values, dtype=float),
            predictions=np.array(result.predictions),
            standard_errors=0 * values if errors is None else errors,
            converged=np.array(result.converged),
            n_reference=np.array(result.n_reference),
            method=result.method,
            scale=case.setup.scale,
            before_softmax=case.setup.before_softmax,
            index=frame.index,
            rows=table,
            players=players,
            reference=candidate.reference,
            settings=case.inquiry.settings_for(candidate),
            matched=_marked(result.matched, len(table), players.names),
            extrapolated=_marked(result.extrapolated, len(table), players.names),
            failed=result.failed,
            notes=result.notes,
            reference_errors=as_array(result.reference_errors, order),
            deviations=None,
            origin=Origin.remembered(case.setup, None),
            meanings=case.meanings,
            standing=_standing(case.wording),
            goal=case.goal,
            effective_sizes=_as_floats(result.effective_sizes),
            weights=_as_floats(case.rows.weights),
        )
        entries.append(Entry(result.name, explanation, result.appraisal, case.inquiry.decision))
    return Ranking(tuple(entries), case.failed, case.inquiry)
