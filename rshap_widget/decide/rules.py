"""A beam search over readable rules. A set of rows is a line of bits."""

from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np

from rshap_widget.arrays import Bits, Floats, Ints, Mask
from rshap_widget.compiled import count_bits, kernel
from rshap_widget.data.selection import Selector
from rshap_widget.question.conditions import Compare, Condition, IsNa
from rshap_widget.table.column import Column
from rshap_widget.work import checkpoint

MOST_CONDITIONS = 3
_MOST_LEVELS = 30
_MOST_OVERLAP = 0.5

Rule = tuple[int, ...]
Merit = Callable[[Bits, Bits, int], Floats]
"""Takes a rule's rows, the sets that may narrow them, and the length of the new rule."""


def packed(masks: Mask) -> Bits:
    """Masks along the last axis, as words."""
    as_bytes = np.packbits(masks, axis=-1, bitorder="little")
    padding = [(0, 0)] * (masks.ndim - 1) + [(0, -as_bytes.shape[-1] % 8)]
    return np.ascontiguousarray(np.pad(as_bytes, padding)).view(np.uint64)


@kernel
def overlaps(sets: Bits, others: Bits) -> Ints:
    """The number of rows that each of ``sets`` shares with each of ``others``."""
    counts = np.empty((len(sets), len(others)), np.int64)
    for i in range(len(sets)):
        for k in range(len(others)):
            total = 0
            for word in range(sets.shape[1]):
                total += count_bits(sets[i, word] & others[k, word])
            counts[i, k] = total
    return counts


def _tests(name: str, column: Column, values: Floats, cuts: int) -> Iterator[Condition]:
    gaps = column.is_missing(values)
    if gaps.any():
        yield from (IsNa(column=name), ~IsNa(column=name))
    distinct, counts = np.unique(values[~gaps & ~np.isinf(values)], return_counts=True)
    if len(distinct) <= 2 or not column.is_ordered:
        for value in distinct[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]]:
            for operator in ("==", "!=") if len(distinct) > 2 else ("==",):
                yield Compare(column=name, operator=operator, value=column.plain(value))
        return
    bounds = distinct
    if len(distinct) > cuts:
        bounds = distinct[
            counts.cumsum().searchsorted(counts.sum() * np.arange(1, cuts + 1) / (cuts + 1))
        ]
        if column.is_numeric and (spread := np.ptp(bounds)):
            bounds = np.round(bounds, 2 - int(np.floor(np.log10(spread))))
    for bound in np.unique(bounds):
        for operator, end in (("<=", distinct[-1]), (">=", distinct[0])):
            if bound != end:
                yield Compare(column=name, operator=operator, value=column.plain(bound))


class Beam:
    def __init__(
        self, selector: Selector, names: tuple[str, ...], cuts: int, min_rows: int
    ) -> None:
        self.conditions = [
            test for name in names for test in _tests(name, *selector.rows[name], cuts)
        ]
        self.everything = packed(np.ones(len(selector.rows), dtype=bool))
        sets = [packed(selector.meets(condition)) for condition in self.conditions]
        self._sets = np.array(sets, dtype=np.uint64).reshape(len(sets), len(self.everything))
        shapes = [(next(c.tests()).column, getattr(c, "operator", c.kind)) for c in self.conditions]
        self._shapes = np.array([shapes.index(shape) for shape in shapes], dtype=np.int64)
        self._min_rows = max(1, min_rows)
        self._merits: dict[Rule, float] = {}
        self._grown: set[Rule] = set()
        self.tried = 0

    def rows_of(self, rule: Rule) -> Bits:
        return np.bitwise_and.reduce([self.everything, *self._sets[list(rule)]])  # type: ignore[no-any-return]

    def _grow(self, rule: Rule, merit: Merit) -> None:
        """Try each further condition, and keep the best bound for each column and direction."""
        if rule in self._grown:
            return
        checkpoint()
        self._grown.add(rule)
        rows = self.rows_of(rule)
        sizes = overlaps(self._sets, rows[None])[:, 0]
        narrower = (sizes >= self._min_rows) & (sizes < overlaps(rows[None], rows[None])[0, 0])
        allowed = np.flatnonzero(narrower & ~np.isin(self._shapes, self._shapes[list(rule)]))
        merits = merit(rows, self._sets[allowed], len(rule) + 1)
        self.tried += len(allowed)
        order = np.argsort(-merits, kind="stable")
        for place in order[np.unique(self._shapes[allowed[order]], return_index=True)[1]]:
            self._merits[tuple(sorted((*rule, int(allowed[place]))))] = float(merits[place])

    def _leaders(self, length: int, width: int) -> list[Rule]:
        best: dict[frozenset[int], Rule] = {}
        for rule in sorted(
            (r for r in self._merits if len(r) == length), key=lambda r: -self._merits[r]
        ):
            best.setdefault(frozenset(self._shapes[list(rule)].tolist()), rule)
        return list(best.values())[:width]

    def search(self, merit: Merit, width: int, k: int) -> list[tuple[Rule, float]]:
        """Up to ``k`` rules, best first, no two of which share most of their rows."""
        for length in range(1, MOST_CONDITIONS + 1):
            for rule in self._leaders(length - 1, width) if length > 1 else [()]:
                self._grow(rule, merit)
            # A bound that was best alone may not be best beside the others, so try each again.
            for _ in range(2):
                for rule in self._leaders(length, width // 4):
                    for rest in combinations(rule, length - 1):
                        self._grow(rest, merit)
        chosen: list[tuple[Rule, float]] = []
        taken = np.empty((0, len(self.everything)), np.uint64)
        for rule, score in sorted(self._merits.items(), key=lambda item: (-item[1], len(item[0]))):
            rows = np.vstack([taken, self.rows_of(rule)])
            shared, sizes = overlaps(rows, np.array([rows[-1], self.everything])).T
            if (shared <= _MOST_OVERLAP * (sizes + sizes[-1] - shared))[:-1].all():
                chosen.append((rule, score))
                taken = rows
            if len(chosen) == k:
                break
        return chosen
