"""A beam search over readable rules."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

import numpy as np

from rshap_widget.arrays import Bits, Floats, Mask
from rshap_widget.data.selection import Selector
from rshap_widget.decide.bit_sets import overlaps, packed
from rshap_widget.decide.weighted_sets import SetWeights
from rshap_widget.question.conditions import Compare, Condition, IsNa, conjuncts
from rshap_widget.table import weighted
from rshap_widget.table.column import Column
from rshap_widget.work import checkpoint

_MOST_CONDITIONS = 3
_MOST_LEVELS = 30
_MOST_OVERLAP = 0.5

Rule = tuple[int, ...]
"""The indexes of its conditions, in rising order."""
Merit = Callable[[Bits, Bits, int], Floats]
"""Takes a rule's rows, the sets that may narrow them, and the length of the new rule."""


def _conditions_on(
    name: str, column: Column, values: Floats, weights: Floats | None, cuts: int
) -> Iterator[Condition]:
    missing = column.is_missing(values)
    if missing.any():
        yield IsNa(column=name)
        yield ~IsNa(column=name)
    known = ~missing & ~np.isinf(values)
    distinct, counts = weighted.tally(values[known], weighted.take(weights, known))
    if len(distinct) <= 2 or not column.is_ordered:
        commonest = distinct[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]]
        for level in commonest:
            yield Compare(column=name, operator="==", value=column.plain(level))
            if len(distinct) > 2:
                yield Compare(column=name, operator="!=", value=column.plain(level))
        return
    for bound in _bounds(column, distinct, counts, cuts):
        if bound != distinct[-1]:
            yield Compare(column=name, operator="<=", value=column.plain(bound))
        if bound != distinct[0]:
            yield Compare(column=name, operator=">=", value=column.plain(bound))


def _bounds(column: Column, distinct: Floats, counts: Floats, cuts: int) -> Floats:
    """Every value if there are few, or else evenly spread quantiles, rounded to be read."""
    if len(distinct) <= cuts:
        return distinct
    ranks = counts.sum() * np.arange(1, cuts + 1) / (cuts + 1)
    bounds = distinct[counts.cumsum().searchsorted(ranks)]
    spread = np.ptp(bounds)
    if column.is_numeric and spread:
        bounds = np.round(bounds, 2 - int(np.floor(np.log10(spread))))
    return np.unique(bounds)


def _shape(condition: Condition) -> tuple[str | None, str]:
    """Its column and its operator. A rule has at most one condition of each shape."""
    column = next(condition.tests()).column
    return column, condition.operator if isinstance(condition, Compare) else condition.kind


class Beam:
    """The rules that can be made from some columns of the selector's rows."""

    def __init__(
        self, selector: Selector, names: tuple[str, ...], cuts: int, min_rows: int
    ) -> None:
        self._selector = selector
        weights = selector.rows.weights
        self._weights = None if weights is None else SetWeights(weights)
        self._conditions: list[Condition] = []
        for name in names:
            column, values = selector.data.ordered(name, selector.rows)
            self._conditions += _conditions_on(name, column, values, weights, cuts)
        self._everything = packed(np.ones(len(selector.rows), dtype=bool))
        sets = [packed(selector.meets(condition)) for condition in self._conditions]
        self._sets = np.array(sets, dtype=np.uint64).reshape(len(sets), len(self._everything))
        shapes = [_shape(condition) for condition in self._conditions]
        self._shapes = np.array([shapes.index(shape) for shape in shapes], dtype=np.int64)
        self._min_rows = max(1, min_rows)
        self._merits: dict[Rule, float] = {}
        self._grown: set[Rule] = set()
        self.tried = 0

    def search(
        self, merit: Merit, width: int, k: int, entrants: Sequence[Condition] = ()
    ) -> list[tuple[list[Condition], float]]:
        """Up to ``k`` rules and their merits, best first. No two share most of their rows.

        Each of the ``entrants`` competes as it is, as a rule of one condition.
        """
        parents: list[Rule] = [()]
        for length in range(1, _MOST_CONDITIONS + 1):
            for rule in parents:
                self._grow(rule, merit)
            # A bound that was best alone may not be best beside the others, so try each again.
            for _ in range(2):
                for rule in self._leaders(length, width // 4):
                    for rest in combinations(rule, length - 1):
                        self._grow(rest, merit)
            parents = self._leaders(length, width)
        for entrant in entrants:
            self._enter(entrant, merit)
        found = []
        for rule in self._best_distinct(k):
            conditions = [part for index in rule for part in conjuncts(self._conditions[index])]
            found.append((conditions, self._merits[rule]))
        return found

    def _enter(self, entrant: Condition, merit: Merit) -> None:
        rows = packed(self._selector.meets(entrant))[None]
        if self._narrow(rows, self._everything, np.inf).item():
            self._merits[len(self._conditions),] = merit(self._everything, rows, 1).item()
            self._conditions.append(entrant)
            self._sets = np.vstack([self._sets, rows])
            self.tried += 1

    def _narrow(self, sets: Bits, rows: Bits, fewer_than: float) -> Mask:
        """Which sets leave enough of ``rows`` to win, and fewer than so many."""
        sizes = overlaps(sets, rows[None]).ravel()
        fits: Mask = (sizes >= self._min_rows) & (sizes < fewer_than)
        if self._weights is not None:
            effective_sizes, _ = self._weights.sizes_and_means(sets[fits], rows)
            fits[fits] = effective_sizes >= self._min_rows
        return fits

    def _amounts(self, sets: Bits, rows: Bits) -> Floats:
        """How much of ``rows`` each set has: their number, or their weight."""
        if self._weights is None:
            return overlaps(sets, rows[None]).ravel().astype(float)
        return self._weights.totals(sets, rows)

    def _rows_of(self, rule: Rule) -> Bits:
        return np.asarray(np.bitwise_and.reduce([self._everything, *self._sets[list(rule)]]))

    def _grow(self, rule: Rule, merit: Merit) -> None:
        """Try each further condition, and keep the best one of each shape."""
        if rule in self._grown:
            return
        checkpoint()
        self._grown.add(rule)
        rows = self._rows_of(rule)
        size = overlaps(rows[None], rows[None]).item()
        narrows = self._narrow(self._sets, rows, size)
        has_new_shape = ~np.isin(self._shapes, self._shapes[list(rule)])
        allowed = np.flatnonzero(narrows & has_new_shape)
        merits = merit(rows, self._sets[allowed], len(rule) + 1)
        self.tried += len(allowed)
        best_first = np.argsort(-merits, kind="stable")
        _, first_of_shape = np.unique(self._shapes[allowed[best_first]], return_index=True)
        for index in best_first[first_of_shape]:
            longer = tuple(sorted((*rule, int(allowed[index]))))
            self._merits[longer] = float(merits[index])

    def _leaders(self, length: int, width: int) -> list[Rule]:
        """The best rules of a length, no two of which differ only in their bounds."""
        rules = [rule for rule in self._merits if len(rule) == length]
        rules.sort(key=lambda rule: -self._merits[rule])
        best: dict[frozenset[int], Rule] = {}
        for rule in rules:
            best.setdefault(frozenset(self._shapes[list(rule)].tolist()), rule)
        return list(best.values())[:width]

    def _best_distinct(self, k: int) -> list[Rule]:
        chosen: list[Rule] = []
        taken = np.empty((0, len(self._everything)), np.uint64)
        eligible = [rule for rule, merit in self._merits.items() if merit > -np.inf]
        for rule in sorted(eligible, key=lambda rule: (-self._merits[rule], len(rule))):
            rows = self._rows_of(rule)
            in_both = self._amounts(taken, rows)
            in_either = self._amounts(taken | rows, self._everything)
            if (in_both <= _MOST_OVERLAP * in_either).all():
                chosen.append(rule)
                taken = np.vstack([taken, rows])
            if len(chosen) == k:
                break
        return chosen
