"""The explained rows' own values of a feature or a context column, as a chart tells them apart."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.errors import InputError
from rshap_widget.question.feature import Feature
from rshap_widget.results.explanation import Explanation
from rshap_widget.table.column import Column
from rshap_widget.table.distinct import distinct_rows
from rshap_widget.table.levels import has_only_named_codes, holds_levels, in_stated_order, shown
from rshap_widget.wording import counted

MISSING = "missing"
"""What a chart calls the rows that have no value."""


@dataclass(frozen=True, eq=False)
class OwnValues:
    """One column of some rows. A one-hot group counts as one category."""

    label: str
    column: Column
    meaning: Feature
    values: Floats
    """Encoded, with NaN where missing."""

    @cached_property
    def missing(self) -> Mask:
        return np.isnan(self.values)

    @cached_property
    def distinct(self) -> Floats:
        return np.unique(self.values[~self.missing])

    @cached_property
    def in_order(self) -> Floats:
        """Numbers that sort as the values do. NaN also for one that a stated order leaves out."""
        return in_stated_order(self.column, self.meaning, self.values)[1]

    @property
    def are_levels(self) -> bool:
        return holds_levels(self.column, self.meaning, self.distinct)

    @property
    def is_ordered(self) -> bool:
        """Whether "low" and "high" mean anything. Of a flag they say less than its two values."""
        if self.meaning.order is not None:
            return not np.isnan(self.in_order[~self.missing]).any()
        if has_only_named_codes(self.column, self.meaning, self.distinct):
            return False
        if self.column.is_numeric and np.isin(self.distinct, (0, 1)).all():
            return False
        return self.column.is_ordered

    def take(self, rows: Ints) -> "OwnValues":
        return replace(self, values=self.values[rows])

    def shares(self) -> Floats:
        """Each row's rank, from 0 to 1. NaN where it is missing."""
        values = self.in_order
        known = np.sort(values[~self.missing])
        if len(self.distinct) < 2:
            return np.where(self.missing, np.nan, 0.5)
        ranks = known.searchsorted(values, "left") + known.searchsorted(values, "right")
        ranks = np.where(self.missing, np.nan, ranks)
        return np.asarray((ranks - np.nanmin(ranks)) / (np.nanmax(ranks) - np.nanmin(ranks)))

    def name(self, value: float) -> str:
        """A value that is not missing, as people read it."""
        text = shown(self.column, self.meaning, value)
        return f"“{text}”" if text == MISSING or not text.strip() else text

    @cached_property
    def names(self) -> list[str]:
        """That of each of ``distinct``."""
        return [self.name(value) for value in self.distinct]


def of_feature(explanation: Explanation, feature: int, rows: Ints) -> OwnValues | None:
    """``None`` for a group whose columns do not stand for one category."""
    table = explanation.rows
    columns = explanation.players.positions_of(feature)
    label = explanation.label(feature)
    if len(columns) == 1:
        column = table.columns[columns[0]]
        values = column.missing_as_nan(table.values[rows, columns[0]])
        return OwnValues(label, column, explanation.meanings.of(column.name), values)
    name = explanation.players.names[feature]
    if name not in explanation.players.one_hot:
        return None
    flags = table.values[np.ix_(rows, columns)]
    firsts, pattern = distinct_rows(flags)
    codes, levels = pd.factorize(pd.Index(explanation.shown(rows[firsts], feature)), sort=True)
    column = Column(name, "category", np.dtype(object), levels)
    values = np.where(np.isnan(flags).any(axis=1), np.nan, codes[pattern])
    return OwnValues(label, column, Feature(), values)


def has_one_value(explanation: Explanation, feature: int) -> bool:
    """Whether the feature is one column, or a one-hot group."""
    players = explanation.players
    name = players.names[feature]
    return len(players.groups.get(name, ())) <= 1 or name in players.one_hot


def of_name(explanation: Explanation, name: str, rows: Ints) -> OwnValues:
    """A feature, one column of a group, or a context column."""
    if name in explanation.players.names:
        own = of_feature(explanation, explanation.position_of(name), rows)
        if own is None:
            raise InputError(f"{name!r} is a group, with no one value. Choose one of its columns.")
        return own
    column, values = explanation.own_column(name)
    meanings = explanation.meanings
    values = column.missing_as_nan(values[rows])
    return OwnValues(meanings.label(column.name), column, meanings.of(column.name), values)


class Levels(NamedTuple):
    """The sets of rows that a chart tells apart by name. Each row is in one."""

    named: list[str]
    """Levels that stand alone, the commonest first."""
    n_others: int
    """How many rarer levels are put together."""
    has_missing: bool

    @classmethod
    def among(cls, panels: Sequence[OwnValues], most: int) -> "Levels":
        """At most ``most`` sets, apart from the missing. Panels share them."""
        counts: Counter[str] = Counter()
        for own in panels:
            _, sizes = np.unique(own.values[~own.missing], return_counts=True)
            for name, size in zip(own.names, sizes.tolist(), strict=True):
                counts[name] += size
        n_named = len(counts) if len(counts) <= most else most - 1
        named = [name for name, _ in counts.most_common(n_named)]
        return cls(named, len(counts) - n_named, any(own.missing.any() for own in panels))

    @property
    def names(self) -> list[str]:
        """Of every set: the named levels, then the others, then the missing."""
        names = list(self.named)
        if self.n_others:
            names.append(counted(self.n_others, "other level"))
        if self.has_missing:
            names.append(MISSING)
        return names

    def of_rows(self, own: OwnValues) -> Ints:
        """Each row's position in ``names``."""
        places = {name: place for place, name in enumerate(self.named)}
        by_level = [places.get(name, len(self.named)) for name in own.names]
        # NaN sorts last.
        by_level.append(len(self.names) - 1)
        return np.array(by_level)[own.distinct.searchsorted(own.values)]
