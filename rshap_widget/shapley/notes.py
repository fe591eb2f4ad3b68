"""What a reader should know of a question, whichever reference it is asked against."""

import numpy as np

from rshap_widget.arrays import Mask
from rshap_widget.errors import quoted
from rshap_widget.question.question import Settings
from rshap_widget.question.value_functions import Causal
from rshap_widget.table.causes import Causes
from rshap_widget.table.players import Players
from rshap_widget.table.table import Table


def unseen_levels(data: Table, rows: Table) -> dict[str, Mask]:
    """A note on each column in which rows have a level that the data lacks, and those rows."""
    notes = {}
    for known, column, codes in zip(data.columns, rows.columns, rows.values.T, strict=True):
        if len(column.levels) <= len(known.levels):
            continue
        unseen = codes >= len(known.levels)
        if unseen.any():
            levels = column.levels[np.unique(codes[unseen]).astype(int)]
            notes[f"The data has no {known.name!r} of {quoted(levels)}."] = unseen
    return notes


def features_left_out(settings: Settings, players: Players) -> list[str]:
    """Notes on the features that a causal graph or an order does not name."""
    notes = []
    if isinstance(settings.value_function, Causal):
        left_out = Causes.behind(settings.value_function, players).left_out
        if names := players.column_names(left_out):
            notes.append(
                "Not in the causal graph, and so taken as background causes of the rest: "
                f"{quoted(names)}."
            )
    if settings.order and (free := players.column_names(~players.columns(settings.order.features))):
        notes.append(f"Not in the order, and so free to come anywhere: {quoted(free)}.")
    return notes


def budget_ran_out(rows: str) -> str:
    return f"The budget ran out before the tolerance was met for {rows}."
