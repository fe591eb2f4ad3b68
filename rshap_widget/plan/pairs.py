"""Pairs of levels that the data all but rules out, such as a female husband. No plan makes one."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.cache import Cache, locked_cached_property
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.rows import Rows
from rshap_widget.errors import InputError
from rshap_widget.plan.axes import Axis, Levels
from rshap_widget.plan.catalogue import Catalogue
from rshap_widget.plan.lever import STAY, Lever
from rshap_widget.question.feature import Feature
from rshap_widget.table import weighted
from rshap_widget.table.levels import holds_levels
from rshap_widget.table.table import Table

# A pair is ruled out if chance would give it so many rows, and it has no more than this share.
_FEWEST_EXPECTED = 10
_LARGEST_SHARE = 0.02
_MOST_LEVELS = 1024
_MOST_CODES = 64
_DECIMALS_OF_A_SIZE = 9


def _effective_sizes(labels: Ints, weights: Floats, count: int = 0) -> Floats:
    """Of the rows that have each label: 0 where there are none."""
    relative = weighted.relative(weights, len(weights))
    totals = np.bincount(labels, relative, count)
    squares = np.bincount(labels, relative**2, count)
    sizes = np.divide(totals**2, squares, out=np.zeros(len(totals)), where=squares > 0)
    return np.asarray(sizes.round(_DECIMALS_OF_A_SIZE))


class Variable:
    """A feature or a context column with levels, of which the common ones are numbered."""

    def __init__(self, axis: Axis, *, is_context: bool = False, is_amount: bool = False) -> None:
        """An amount has a few whole values, which count only where they repeat a category."""
        self.axis = axis
        self.is_amount = is_amount
        self.is_context = is_context
        places = axis.places_in_data
        distinct, counts = weighted.tally(places, axis.weights)
        if axis.weights is not None:
            counts = _effective_sizes(distinct.searchsorted(places), axis.weights)[: len(distinct)]
        self.is_flag = distinct.tolist() == [0, 1] and axis.may_hold_flags
        commonest = np.argsort(-counts, kind="stable")[:_MOST_LEVELS]
        self._levels = np.sort(distinct[commonest[counts[commonest] >= _FEWEST_EXPECTED]])
        if self.is_flag:  # Off and on must be told apart, however rare both are.
            self._levels = distinct
        self.count = len(self._levels) + 1
        self.in_data = self._numbered(places)

    def _numbered(self, places: Floats) -> Ints:
        """The last number stands for every other level, and for a missing value."""
        numbers = self._levels.searchsorted(places)
        return np.where(np.append(self._levels, np.nan)[numbers] == places, numbers, self.count - 1)

    def of_values(self, values: Floats) -> Ints:
        return self._numbered(self.axis.places(values))

    def of_rows(self, rows: Rows) -> Ints:
        if not self.is_context:
            return self.of_values(rows.table.values[:, self.axis.positions])
        try:
            _, values = rows.context(self.axis.name)
        except InputError:  # Rows need not bring their context.
            return np.full(len(rows), self.count - 1)
        return self.of_values(values[:, None])


def _repeats(counts: Floats | Ints) -> bool:
    """Whether each level (a row) all but fixes an amount, as a degree does years of school."""
    common = counts[:-1]
    is_fixed = common[:, :-1].max(axis=1, initial=0) >= (1 - _LARGEST_SHARE) * common.sum(axis=1)
    return bool(is_fixed.all() and len(np.unique(common.argmax(axis=1))) > 1)


def _are_dummies(first: Variable, second: Variable) -> bool:
    """Whether two columns are named as ``get_dummies`` names them, and are never both on."""
    stems = {each.axis.name.partition("_")[:2] for each in (first, second)}
    if len(stems) > 1 or not (first.is_flag and second.is_flag):
        return False
    return not (first.axis.places_in_data + second.axis.places_in_data > 1).any()


def _expected_rows(first: Variable, second: Variable, by_chance: Floats) -> Floats:
    """How many real rows chance would give each pair: a few heavy ones are no evidence.

    Each of the two levels would give the pair a share of its effective size. This is the less.
    """
    weights = first.axis.weights
    if weights is None:
        return by_chance
    shares = by_chance / by_chance.sum()
    of_first = np.outer(_effective_sizes(first.in_data, weights, first.count), shares.sum(axis=0))
    of_second = np.outer(
        shares.sum(axis=1), _effective_sizes(second.in_data, weights, second.count)
    )
    return np.asarray(np.minimum(of_first, of_second).round(_DECIMALS_OF_A_SIZE))


def _ruled_out(first: Variable, second: Variable) -> Mask:
    """By the levels of the first, and of the second."""
    if first.is_amount and second.is_amount:
        return np.zeros((first.count, second.count), dtype=bool)
    if first.is_amount:
        return _ruled_out(second, first).T
    pairs = first.in_data * second.count + second.in_data
    counts = np.bincount(pairs, first.axis.weights, first.count * second.count)
    counts = counts.reshape(first.count, -1)
    if second.is_amount:
        is_odd: Mask = counts <= _LARGEST_SHARE * counts.sum(axis=1, keepdims=True)
        is_odd[-1] = False
        return is_odd & _repeats(counts)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    is_evidence = _expected_rows(first, second, expected) >= _FEWEST_EXPECTED
    ruled_out: Mask = is_evidence & (counts <= _LARGEST_SHARE * expected)
    ruled_out[-1] = ruled_out[:, -1] = False
    if _are_dummies(first, second):  # However rare each is.
        on = np.ones((1, 1))
        ruled_out[first.of_values(on), second.of_values(on)] = True
    return ruled_out


def _has_levels(table: Table, position: int, feature: Feature) -> bool:
    values = table.values[:, position]
    if holds_levels(table.columns[position], feature, values):
        return True
    return bool(((values == 0) | (values == 1) | np.isnan(values)).all())


@dataclass(frozen=True, eq=False)
class PairRule:
    """What one lever may not be set to, given the level of another variable."""

    lever: int
    other: Variable
    ruled_out: Mask
    """The lever's choices by the other's levels."""
    other_lever: int | None
    other_levels: Ints | None
    """If a lever moves the other too, the level of each of its choices."""

    def broken(self, own_levels: Ints, choices: Ints) -> Mask:
        """``choices`` is plans by levers, and ``own_levels`` the other's level before each."""
        levels = own_levels
        if self.other_lever is not None and self.other_levels is not None:
            theirs = choices[:, self.other_lever]
            levels = np.where(theirs == STAY, own_levels, self.other_levels[theirs])
        mine = choices[:, self.lever]
        return np.asarray((mine != STAY) & self.ruled_out[mine, levels])


class PairRules:
    """Finds the rules of one dataset."""

    def __init__(self, dataset: Dataset, catalogue: Catalogue) -> None:
        self._dataset = dataset
        self._catalogue = catalogue
        self._tables: Cache[dict[str, Mask]] = Cache(4096)

    def _variable(self, name: str) -> Variable | None:
        data, feature = self._catalogue.data, self._dataset.meanings.of(name)
        if feature.formula is not None:  # It follows whatever it is worked out from.
            return None
        is_group = name in self._dataset.model.players.one_hot
        if is_group or _has_levels(data, data.position(name), feature):
            return Variable(self._catalogue.axis(name))
        position = data.position(name)
        if data.whole_columns[position] and len(pd.unique(data.values[:, position])) <= _MOST_CODES:
            return Variable(self._catalogue.axis(name), is_amount=True)
        return None

    @locked_cached_property
    def _variables(self) -> dict[str, Variable]:
        features = {name: self._variable(name) for name in self._catalogue.names()}
        variables = {name: each for name, each in features.items() if each is not None}
        context = self._dataset.context_table
        weights = self._dataset.weights
        if weights is not None:
            context = context.take(weights > 0)
            weights = weights[weights > 0]
        for position, name in enumerate(context.names):
            # Context of 0 and 1 is often the outcome itself, which a plan sets out to change.
            feature = self._dataset.meanings.of(name)
            is_category = context.columns[position].kind == "category"
            if feature.protected or (is_category and _has_levels(context, position, feature)):
                variables[name] = Variable(
                    Levels(context, weights, position, feature), is_context=True
                )
        return variables

    def _tables_of(self, name: str) -> dict[str, Mask]:
        def find() -> dict[str, Mask]:
            own = self._variables[name]
            others = {other: each for other, each in self._variables.items() if other != name}
            tables = {other: _ruled_out(own, variable) for other, variable in others.items()}
            return {other: table for other, table in tables.items() if table.any()}

        return self._tables.get(name, find) if name in self._variables else {}

    def twins_of(self, name: str) -> list[str]:
        """The numbers that repeat this category, or the categories that this number repeats."""
        return [
            other
            for other in self._tables_of(name)
            if self._variables[name].is_amount or self._variables[other].is_amount
        ]

    def is_ungrouped_dummy(self, name: str) -> bool:
        others = map(self._variables.__getitem__, self._tables_of(name))
        return any(_are_dummies(self._variables[name], other) for other in others)

    def on(self, name: str, moving: Collection[str]) -> list[tuple[Variable, Variable, Mask]]:
        """A feature's variable, each other that it is at odds with, and the pairs ruled out.

        A twin that may not move is left out, since it would forbid every move.
        """
        stuck = set(self.twins_of(name)) - set(moving)
        return [
            (self._variables[name], self._variables[other], table)
            for other, table in self._tables_of(name).items()
            if other not in stuck
        ]

    def among(self, levers: Sequence[Lever]) -> tuple[PairRule, ...]:
        indices = {lever.axis.name: index for index, lever in enumerate(levers)}
        rules = []
        for name, index in indices.items():
            for own, other, table in self.on(name, indices):
                other_lever, other_levels = indices.get(other.axis.name), None
                if other_lever is not None:
                    other_levels = other.of_values(levers[other_lever].values)
                by_choice = table[own.of_values(levers[index].values)]
                rules.append(PairRule(index, other, by_choice, other_lever, other_levels))
        return tuple(rules)
