"""What ``Explainer.notices`` gives: a letter for each person, and the record."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from rshap_widget.errors import quoted, row_position
from rshap_widget.notice.files import RECORD, as_csv, file_stems, save_all
from rshap_widget.notice.page import elements, page
from rshap_widget.notice.record import Record
from rshap_widget.public import PublicNames
from rshap_widget.results.display import Displayed, Parts, without_mathjax
from rshap_widget.wording import agreeing, counted, joined

_ROWS_SHOWN = 10
_FLAGS_IN_WORDS = {
    "hidden": "a feature that the comparison keeps from showing as a reason",
    "unseen": "a level that the data lacks",
}


@dataclass(frozen=True, repr=False)
class Notice(PublicNames):
    """One person's letter. For somebody who met the goal it is blank, and counts as false.

    Attributes
    ----------
    label : object
        The row's label.
    outcome : str
        In the explainer's words.
    met : bool
        Whether the person met the goal, and so gets no letter.
    text : str
        The letter as plain text.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> study = rs.studies.credit()
    >>> notice = study.explainer().notices(study.rows)[0]
    >>> notice.outcome, "Loan length: 24 months" in notice.text
    ('declined', True)
    """

    label: Hashable
    outcome: str
    met: bool
    text: str = ""
    language: str = ""

    _public_names = ("html", "label", "met", "outcome", "text")

    @property
    def html(self) -> str:
        """The same letter as a whole page to print, which needs no other file."""
        return page(self.text, self.language) if self else ""

    def __bool__(self) -> bool:
        return not self.met

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return self.text or f"<No letter for {self.label!r}: {self.outcome}>"

    def _repr_html_(self) -> str:
        body = "".join(elements(self.text)) if self else escape(repr(self))
        return without_mathjax(body)


@dataclass(frozen=True, eq=False, repr=False)
class Notices(Displayed):
    """A letter for each row that missed the goal. ``notices[i]`` is the i-th row's `Notice`.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> study = rs.studies.credit()
    >>> notices = study.explainer().notices(study.data[62:66])
    >>> [notice.label for notice in notices if notice]
    [62, 63, 64]
    """

    letters: tuple[Notice, ...]
    record: Record

    _public_names = ("comparison", "index", "notes", "reference", "save", "summary", "to_frame")

    @property
    def index(self) -> pd.Index:
        """The rows' labels."""
        return self.record.rows.labels

    @property
    def comparison(self) -> str:
        """Whom everybody was compared with, in words."""
        return self.record.comparison.name

    @property
    def reference(self) -> Any:
        """The same as a `Subspace` or a `Uniform`; a mask or a table by its fingerprint."""
        return self.record.comparison.bound.asked

    def __len__(self) -> int:
        return len(self.letters)

    def __getitem__(self, row: int) -> Notice:
        return self.letters[row_position(row, len(self))]

    def __iter__(self) -> Iterator[Notice]:
        return iter(self.letters)

    def to_frame(self) -> pd.DataFrame:
        """Give the compliance record. The first call works out stability, which takes a while.

        Returns
        -------
        pandas.DataFrame with n_rows rows
            Under the rows' labels: ``outcome``, ``met``, ``prediction`` and ``broken_rules``; the
            comparison, in ``reasons_against`` and ``n_reference``, with its ``base_value`` on the
            explained ``scale``; ``reason_1``, ``reason_text_1``, ``own_value_1``, ``value_1``,
            ``stability_1`` and so on to ``k``; ``status``, ``plan``, ``plan_cost`` and
            ``plan_prediction``; the flags ``protected``, ``protected_negligible``, ``hidden`` and
            ``unseen``, which name features or are blank; and ``notes``.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> study = rs.studies.credit()
        >>> record = study.explainer().notices(study.rows, k=2).to_frame()
        >>> record[["outcome", "reason_1", "reason_2"]]
             outcome  reason_1 reason_2
        64  declined  duration  savings
        """
        return self.record.frame()

    def files(self) -> dict[str, bytes]:
        """What ``save`` writes, by name. The record is last."""
        stems = file_stems({row: each.label for row, each in enumerate(self) if each})
        texts = {}
        for row, stem in stems.items():
            texts[f"{stem}.txt"] = self[row].text
            texts[f"{stem}.html"] = self[row].html
        table = self.to_frame().reset_index(drop=True)
        table.insert(0, "label", pd.Series([each.label for each in self], dtype=object))
        table.insert(1, "file", [stems.get(row, "") for row in range(len(self))])
        texts[RECORD] = as_csv(table)
        return {name: text.encode(errors="replace") for name, text in texts.items()}

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write each letter as text and as HTML, and the record as ``record.csv``.

        Either every file is written or none is. Somebody who met the goal is only in the record,
        whose ``file`` column says which letter is whose.

        Parameters
        ----------
        folder : str or path
            It is made if need be.

        Returns
        -------
        pathlib.Path
            The folder.

        Raises
        ------
        FileExistsError
            If the folder already holds any of these files. It is an `InputError` too.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> study = rs.studies.credit()
        >>> folder = study.explainer().notices(study.rows).save("letters")
        >>> sorted(path.name for path in folder.iterdir())
        ['letter-64.html', 'letter-64.txt', 'record.csv']
        """
        return save_all(folder, self.files())

    def _protected(self) -> str:
        record = self.record
        count = sum(map(bool, record.flags["protected"]))
        if not any(each.protected for each in record.rows.dataset.meanings.features.values()):
            return "No feature is marked as protected."
        if not count:
            return "No letter gives a protected feature as a reason."
        labels = Counter(each.label for own in record.reasons for each in own if each.protected)
        listed = joined([label for label, _ in labels.most_common()], "or")
        verb = agreeing(count, "gives", "give")
        return f"{counted(count, 'letter')} {verb} a protected feature as a reason: {listed}."

    def summary(self) -> str:
        """Say how many letters there are, against whom, and how many have a protected reason.

        Returns
        -------
        str
            A few sentences.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> study = rs.studies.credit()
        >>> notices = study.explainer().notices(study.rows, k=1, against=rs.Subspace())
        >>> print(notices.summary())  # doctest: +NORMALIZE_WHITESPACE
        1 letter, with reasons against all rows: 1,000 rows.
        1 letter gives a protected feature as a reason: Age.
        """
        count = sum(map(bool, self))
        size = counted(self.record.comparison.size, "row")
        sentences = [f"{counted(count, 'letter')}, with reasons against {self.comparison}: {size}."]
        if count < len(self):
            sentences.append(f"{counted(len(self) - count, 'row')} met the goal, so no letter.")
        return " ".join([*sentences, self._protected()])

    def notes(self) -> list[str]:
        """List what to look into before the letters are sent, and the terms of the plans.

        Returns
        -------
        list of str
            Whole sentences. The record says which rows they are about.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> study = rs.studies.credit()
        >>> study.explainer().notices(study.rows, against=study.data[:20]).notes()
        ['The comparison is worth only 20 rows, so other data might well give other reasons.']
        """
        record = self.record
        notes = record.row_notes().distinct()
        for flag, words in _FLAGS_IN_WORDS.items():
            count = sum(map(bool, record.flags[flag]))
            if count:
                notes.append(f"The record's {flag!r} flags {counted(count, 'row')} with {words}.")
        unlabelled = record.unlabelled()
        if unlabelled:
            notes.append(
                f"With no label in features=, letters use these names: {quoted(unlabelled)}."
            )
        return notes if record.plans is None else [*notes, *record.plans.notes()]

    def _parts(self) -> Parts:
        """Without stability, so that showing the result costs nothing."""
        shown, record = slice(_ROWS_SHOWN), self.record
        columns = {
            "outcome": [each.outcome for each in self.letters[shown]],
            "reasons": [", ".join(each.label for each in own) for own in record.reasons[shown]],
            "protected": record.flags["protected"][shown],
        }
        if record.plans is not None:
            columns["status"] = record.plans.status[shown].tolist()
        notes = self.notes()
        if len(self) > _ROWS_SHOWN:
            notes.append(f"The first {_ROWS_SHOWN} rows are shown. to_frame() has all.")
        return self.summary(), pd.DataFrame(columns, index=self.index[shown]), notes
