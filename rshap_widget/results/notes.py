"""What a reader should know of an explanation."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, Self, TypeAlias

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.errors import Worded, quoted, screen_wording
from rshap_widget.question.question import Settings, SettingsForMeans
from rshap_widget.question.references import Subspace
from rshap_widget.question.value_functions import Causal
from rshap_widget.question.words import OWN_WORDS, Words
from rshap_widget.table.causes import Causes
from rshap_widget.table.players import Players
from rshap_widget.table.table import Table
from rshap_widget.wording import counted

if TYPE_CHECKING:
    from rshap_widget.results.explanation import Explanation

NoteKind: TypeAlias = Literal[
    "empty", "budget", "rough", "unseen level", "left out", "extrapolation", "weights", "inherited"
]
_MUCH_SMALLER = 0.5
_FEW_ROWS = 30


class Note(Worded):
    """A sentence, with its kind, so that no code has to read it."""

    kind: NoteKind

    def __new__(cls, text: str, kind: NoteKind, on_screen: str = "") -> Self:
        note = super().__new__(cls, text, on_screen)
        note.kind = kind
        return note

    def __getnewargs__(self) -> tuple[str, NoteKind]:  # type: ignore[override]
        return self[:], self.kind


def empty_references(failures: dict[int, str]) -> Note:
    first = next(iter(failures.values()))
    rows = counted(len(failures), "row")
    on_screen = f"The charts leave out {rows} with nobody to compare with. {screen_wording(first)}"
    return Note(f"No values for {rows}; see .failed. {first}", "empty", on_screen)


def budget_ran_out(rows: str) -> Note:
    return Note(f"The budget ran out before the tolerance was met for {rows}.", "budget")


def rough_rows() -> Note:
    opening = "The values were sampled for means over groups, so a single row's are rough"
    on_screen = f"{opening}. Open a row to see it closely."
    return Note(f"{opening}: see its standard_errors.", "rough", on_screen)


def unseen_levels(data: Table, rows: Table, words: Words = OWN_WORDS) -> dict[Note, Mask]:
    """A note on each column in which rows have a level that the data lacks, and those rows."""
    notes = {}
    for known, column, codes in zip(data.columns, rows.columns, rows.values.T, strict=True):
        if len(column.levels) <= len(known.levels):
            continue
        unseen = codes >= len(known.levels)
        if unseen.any():
            levels = column.levels[np.unique(codes[unseen]).astype(int)]
            text = f"The data has no {words.label(known.name)!r} of {quoted(levels)}."
            notes[Note(text, "unseen level")] = unseen
    return notes


def features_left_out(settings: Settings, players: Players, words: Words = OWN_WORDS) -> list[Note]:
    """Notes on the features that a causal graph or an order does not name."""
    left_out = {}
    if isinstance(settings.value_function, Causal):
        opening = "Not in the causal graph, and so taken as background causes of the rest"
        left_out[opening] = Causes.behind(settings.value_function, players).left_out
    if settings.order is not None:
        opening = "Not in the order, and so free to come anywhere"
        left_out[opening] = ~players.columns(settings.order.features)
    return [
        Note(f"{opening}: {quoted(map(words.label, players.column_names(columns)))}.", "left out")
        for opening, columns in left_out.items()
        if columns.any()
    ]


def uneven_weights(sizes: Ints, effective_sizes: Floats) -> list[Note]:
    """A note on the smallest of the references whose effective size is far below their size."""
    uneven = np.flatnonzero(effective_sizes < _MUCH_SMALLER * sizes)
    if not len(uneven):
        return []
    row = uneven[effective_sizes[uneven].argmin()]
    whose = "the reference's" if np.ptp(effective_sizes[sizes > 0]) == 0 else "one reference's"
    text = (
        f"The weights are uneven: {whose} {sizes[row]:,} rows give means only as steady as "
        f"{counted(round(effective_sizes[row]), 'row')} of equal weight would."
    )
    return [Note(text, "weights")]


def few_nearest(reference: object, sizes: Ints) -> list[Note]:
    """Heavy weights fill ``just_passing`` with far fewer rows than were asked for."""
    if not isinstance(reference, Subspace) or reference.nearest is None:
        return []
    most = int(sizes.max())
    if most >= min(_FEW_ROWS, _MUCH_SMALLER * reference.nearest.n):
        return []
    text = (
        f"The {reference.nearest.n:,} nearest rows are counted by their weights, and the "
        f"reference has no more than {counted(most, 'real row')}."
    )
    return [Note(text, "weights")]


def extrapolation(features: list[str]) -> Note:
    text = f"The sampler has to extrapolate: {quoted(features)} lies far outside the reference."
    return Note(text, "extrapolation")


def notes_on(found: "Explanation") -> Iterator[Note]:
    """Every note that these rows call for."""
    if found.failed:
        yield empty_references(found.failed)
    short = int((~found.converged).sum()) - len(found.failed)
    if short and isinstance(found.settings, SettingsForMeans):
        yield rough_rows()
    elif short and found.is_final:
        yield budget_ran_out(counted(short, "row"))
    yield from unseen_levels(found.players.header, found.rows, found.meanings)
    yield from features_left_out(found.settings, found.players, found.meanings)
    if found.effective_sizes is not None:
        yield from uneven_weights(found.n_reference, found.effective_sizes)
        yield from few_nearest(found.reference, found.n_reference)
    far = np.flatnonzero(found.extrapolated.any(axis=0))
    if len(far):
        yield extrapolation([found.label(j) for j in far.tolist()])
