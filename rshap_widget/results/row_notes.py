"""The notes of a table that has a line for each row, such as advice or the record of letters."""

from typing import Any

import numpy as np

from rshap_widget.arrays import Ints, Mask
from rshap_widget.wording import names_where

_EVERY_ROW = slice(None)


class RowNotes:
    """Sentences, each with the rows that it is about."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._rows_by_text: dict[str, Mask] = {}

    def add(self, note: object, rows: Ints | Mask | slice = _EVERY_ROW) -> None:
        text = str(note)
        marked = self._rows_by_text.get(text, np.zeros(self._count, dtype=bool))
        marked[rows] = True
        if marked.any():
            self._rows_by_text[text] = marked

    def distinct(self) -> list[str]:
        return list(self._rows_by_text)

    def by_row(self) -> Any:
        if not self._rows_by_text:
            return np.full(self._count, "", dtype=object)
        marks = np.column_stack(list(self._rows_by_text.values()))
        return names_where(marks, self.distinct(), " ")
