"""Some of an explanation's rows, as an explanation of their own."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from rshap_widget.arrays import Ints, Mask
from rshap_widget.errors import EmptyReferenceError, InputError, no_such_row
from rshap_widget.question.conditions import BaseCondition, Relative, checked
from rshap_widget.question.references import Subspace
from rshap_widget.results import notes
from rshap_widget.results.notes import Note
from rshap_widget.results.routes import in_words, of_rows
from rshap_widget.table.labels import aligned
from rshap_widget.table.reading import as_column, is_arrow, is_polars

if TYPE_CHECKING:
    from rshap_widget.results.explanation import Explanation

_BY_ROW = (
    "values",
    "base_values",
    "predictions",
    "standard_errors",
    "converged",
    "n_reference",
    "index",
    "matched",
    "extrapolated",
    "reference_errors",
    "deviations",
    "effective_sizes",
    "weights",
)
_WHAT_SELECTS = (
    "An explanation is sliced by its rows: with a condition such as col('age') > 60, a mask, "
    "positions or a slice."
)


def _meeting(explanation: Explanation, subspace: Subspace) -> Ints:
    from rshap_widget.data.cohort import meeting  # Conditions are tested in one place only.

    if subspace.held or subspace.shuffle or subspace.nearest is not None:
        raise InputError(
            "hold(), shuffled() and just_passing() make references. Slice by plain conditions."
        )
    for test in subspace.tests():
        if isinstance(test, Relative):
            raise InputError(f"'{test}' compares with one explained row, so it cannot slice them.")
    positions = np.flatnonzero(meeting(explanation, subspace))
    if not len(positions):
        text = explanation.meanings.in_words(subspace)
        raise InputError(f"The slice is empty: no explained row meets '{text}'.")
    return positions


def _lined_up(explanation: Explanation, mask: Any) -> Any:
    """A Series may cover more than the explained rows, as one over all of the data does."""
    index = explanation.index
    labelled = explanation.origin.explained.labelled
    if len(mask) == len(index):
        return aligned(mask, index, "The mask", labelled=labelled)
    problem = f"The mask has {len(mask):,} rows, but the explanation has {len(index):,}"
    if not labelled or not isinstance(mask, pd.Series):
        raise InputError(f"{problem}.")
    if not mask.index.is_unique or not index.isin(mask.index).all():
        raise InputError(f"{problem}, and its labels do not give one entry for each of them.")
    return mask.reindex(index)


def _masked(explanation: Explanation, mask: Any) -> Mask:
    """As in a reference, a missing entry selects nothing."""
    flags = pd.Series(_lined_up(explanation, mask)).astype("boolean")
    return np.asarray(flags.to_numpy(bool, na_value=False))


def _counted(numbers: Any, count: int) -> Ints:
    if isinstance(numbers, pd.Series | pd.Index):
        raise InputError(
            "These numbers could be labels or positions. Pass a mask, such as "
            "explanation.index.isin(labels), or positions as a list."
        )
    positions = np.asarray(numbers, dtype=np.int64)
    if len(positions) == count > 2 and np.isin(positions, (0, 1)).all():
        raise InputError("A mask must hold True and False. Convert it with .astype(bool).")
    outside = positions[(positions < -count) | (positions >= count)]
    if len(outside):
        raise no_such_row(outside[0], count)
    return positions % count


def _listed(explanation: Explanation, key: Any) -> Ints:
    """The positions that a mask or a list of positions selects."""
    if is_polars(key) or is_arrow(key):
        key = as_column(key) if hasattr(key, "null_count") and len(np.shape(key)) == 1 else None
    if isinstance(key, list | range):
        key = np.array(key, dtype=object)
    if getattr(key, "ndim", 0) != 1:
        raise InputError(f"{_WHAT_SELECTS} For one feature's values, use .to_frame()[name].")
    kind = infer_dtype(key, skipna=True)
    if kind == "boolean":
        return np.flatnonzero(_masked(explanation, key))
    if kind in ("integer", "empty") and not pd.isna(key).any():
        return _counted(key, len(explanation))
    raise InputError(f"{_WHAT_SELECTS} For labels, use explanation.index.isin(labels).")


def positions_of(explanation: Explanation, key: Any) -> Ints:
    """The rows that ``explanation[key]`` has. There is at least one."""
    if isinstance(key, BaseCondition):
        key = Subspace(checked(key))
    if isinstance(key, Subspace):
        return _meeting(explanation, key)
    if isinstance(key, int | np.integer) and not isinstance(key, bool):
        key = [key]
    if isinstance(key, slice):
        try:
            positions = np.arange(*key.indices(len(explanation)))
        except (TypeError, ValueError):
            raise InputError(f"Rows go by position, and {key} gives none.") from None
    else:
        positions = _listed(explanation, key)
    if not len(positions):
        what = key if isinstance(key, slice) else "the mask or list"
        raise InputError(f"The slice is empty: {what} selects none of the explained rows.")
    return positions


def _inherited_notes(whole: Explanation) -> list[str]:
    """Those that cannot be worked out again, as some from a file cannot."""
    known = list(notes.notes_on(whole))
    inherited: list[str] = []
    for note in whole.notes:
        if isinstance(note, Note) and note.kind == "inherited":
            inherited.append(note)
        elif note not in known:
            inherited.append(Note(f"Of all {len(whole):,} explained rows: {note}", "inherited"))
    return inherited


def taken(whole: Explanation, positions: Ints) -> Explanation:
    """What explaining only these rows gives."""
    failed = {
        new: whole.failed[old] for new, old in enumerate(positions.tolist()) if old in whole.failed
    }
    if len(failed) == len(positions):
        raise EmptyReferenceError(f"No row of the slice has values. {failed[0]}")
    by_row = {name: getattr(whole, name) for name in _BY_ROW}
    parts = {name: each[positions] for name, each in by_row.items() if each is not None}
    if len(positions) == 1:
        parts["weights"] = None
    if whole.routes is not None:
        parts["routes"] = of_rows(whole.routes, positions)
        parts["method"] = in_words(parts["routes"])
    standing = whole.standing
    if standing.meets_goal is not None:
        standing = replace(standing, meets_goal=standing.meets_goal[positions])
    part = replace(
        whole,
        rows=whole.rows.take(positions),
        failed=failed,
        origin=whole.origin.only(positions),
        standing=standing,
        **parts,
    )
    return replace(part, notes=(*notes.notes_on(part), *_inherited_notes(whole)))
