"""Columns that follow from others by a formula."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats, Mask
from rshap_widget.errors import InputError, quoted
from rshap_widget.table.arithmetic import Parser, Term, evaluate
from rshap_widget.table.column import Column
from rshap_widget.table.digits import decimals_of
from rshap_widget.table.ruler import SINGLE_ROUNDING
from rshap_widget.table.table import Table, same_value

_ARITHMETIC = 1e-12
_SIX_DIGITS = 1e-5
"""A file often holds no more."""


@dataclass(frozen=True, eq=False)
class Formula:
    position: int
    inputs: tuple[int, ...]
    term: Term
    decimals: int | None = None
    """Where the data rounded the result, to how many."""

    def __call__(self, rows: Table) -> Floats:
        with np.errstate(all="ignore"):
            results = np.array(evaluate(self.term, rows.values), dtype=float)
            if self.decimals is not None:
                results = np.round(results, self.decimals)
        return rows.columns[self.position].rounded(results, to_whole=False)


def _precision(column: Column) -> float:
    """The share of a value that rounding may have cost it."""
    return SINGLE_ROUNDING if column.is_single else _ARITHMETIC


def _rounding(formula: Formula, data: Table) -> Floats:
    """By row, how far the rounding of the inputs and of the result can move the result."""
    values = data.values.copy()
    found = evaluate(formula.term, values)
    allowed = 2 * _precision(data.columns[formula.position]) * np.abs(found)
    for j in formula.inputs:
        moves = []
        for sign in (-2, 2):
            values[:, j] = data.values[:, j] * (1 + sign * _precision(data.columns[j]))
            moves.append(np.abs(evaluate(formula.term, values) - found))
        values[:, j] = data.values[:, j]
        # The smaller, since a step such as that of floor() is no rounding.
        allowed += np.minimum(*moves)
    return np.asarray(np.nan_to_num(allowed, posinf=0))


def _telling_rows(formula: Formula, data: Table, found: Floats) -> Mask:
    """A row that lacks the column or an input shows nothing. Nor does a stand-in for no result."""
    is_known = ~np.isnan(data.values[:, [formula.position, *formula.inputs]]).any(axis=1)
    has_result = np.isfinite(found)
    stand_ins = data.values[is_known & ~has_result, formula.position]
    if len(np.unique(stand_ins[np.isfinite(stand_ins)])) <= 1:
        return np.asarray(is_known & has_result)
    return np.asarray(is_known)


def _six_digits(held: Floats, usual: Floats) -> Floats:
    """How far a file's rounding may have moved each value of a column that holds ``usual``."""
    sizes, usual = (np.nan_to_num(np.abs(each), posinf=0) for each in (held, usual))
    return np.asarray(_SIX_DIGITS * (sizes + 0.01 * np.median(usual)))


def _as_in_the_data(formula: Formula, data: Table) -> Formula:
    """With the rounding that the column shows. A formula that does not give it is refused."""
    column, held = data.columns[formula.position], data.values[:, formula.position]
    found = evaluate(formula.term, data.values)
    telling = _telling_rows(formula, data, found)
    if not telling.any():
        raise InputError("It has a result in no row that holds the column, so nothing confirms it.")
    # How far each row is off, beyond what rounding explains.
    gaps = np.where(telling, np.abs(found - held) - _rounding(formula, data), 0)
    if (gaps <= 0).all() and not column.is_whole:
        return formula
    decimals = decimals_of(column, held[telling])
    allowed = np.zeros(len(data))
    if decimals is not None:
        # Up to a half, since libraries differ in which way they round one.
        allowed += 0.5 * 10.0**-decimals
        if (gaps <= allowed).all():
            return replace(formula, decimals=decimals)
    if decimals != 0:
        allowed = np.maximum(allowed, _six_digits(held, held[telling]))
    wrong = ~(gaps <= allowed)
    if not wrong.any():
        return formula
    row = int(wrong.argmax())
    raise InputError(
        f"It does not match the column in {wrong.sum():,} of {len(data):,} rows. At position "
        f"{row} it gives {found[row]:.10g}, and the data has {held[row]:.10g}."
    )


def _contradicted(formula: Formula, rows: Table, data: Table) -> Mask:
    """The rows that are off by more than their own rounding, which may not be the data's."""
    column, held = rows.columns[formula.position], rows.values[:, formula.position]
    found = evaluate(formula.term, rows.values)
    is_known = ~np.isnan(rows.values[:, formula.inputs]).any(axis=1)
    telling = is_known & np.isfinite(found) & np.isfinite(held)
    gaps = np.where(telling, np.abs(found - held) - _rounding(formula, rows), 0)
    decimals = decimals_of(column, held[telling]) if (gaps > 0).any() else None
    is_off = gaps > (0 if decimals is None else 0.5 * 10.0**-decimals)
    if is_off.any():  # Only then is all of the data read.
        usual = _telling_rows(formula, data, evaluate(formula.term, data.values))
        is_off &= gaps > _six_digits(held, data.values[usual, formula.position])
    return np.asarray(is_off)


def _read(text: str, position: int, data: Table) -> Formula:
    if not data.columns[position].is_numeric:
        raise InputError("The column holds no numbers.")
    parser = Parser(data)
    term = parser.parse(text)
    if not parser.inputs:
        raise InputError("It names no column.")
    if position in parser.inputs:
        raise InputError("It names its own column, and so goes round in a circle.")
    with np.errstate(all="ignore"):
        return _as_in_the_data(Formula(position, tuple(sorted(parser.inputs)), term), data)


@dataclass(frozen=True, eq=False)
class Formulas:
    in_order: tuple[Formula, ...] = ()
    """Each after those that it reads."""

    @classmethod
    def read(cls, texts: Mapping[str, str], data: Table) -> "Formulas":
        by_position = {}
        for name, text in texts.items():
            position = data.position(name)
            try:
                by_position[position] = _read(text, position, data)
            except InputError as error:
                raise type(error)(f"The formula of {name!r} cannot be used. {error}") from None
        graph = {position: formula.inputs for position, formula in by_position.items()}
        try:
            order = list(TopologicalSorter(graph).static_order())
        except CycleError as error:
            names = quoted(dict.fromkeys(data.names[j] for j in error.args[1]))
            raise InputError(f"The formulas of {names} go round in a circle.") from None
        return cls(tuple(by_position[j] for j in order if j in by_position))

    def downstream(self, columns: Mask) -> Mask:
        """The columns that are worked out from any of these."""
        reached = np.zeros_like(columns)
        for formula in self.in_order:
            reached[formula.position] = (columns | reached)[list(formula.inputs)].any()
        return reached

    def require_holding(self, rows: Table, labels: pd.Index, moving: Mask, data: Table) -> None:
        """A stale column would be put right by any move, which would then get the credit."""
        reached = self.downstream(moving)
        for formula in self.in_order:
            if not reached[formula.position]:
                continue
            with np.errstate(all="ignore"):
                wrong = np.flatnonzero(_contradicted(formula, rows, data))
            if len(wrong):
                row = wrong[0]
                raise InputError(
                    f"Row {labels[row]} has {rows.values[row, formula.position]:.7g} for "
                    f"{rows.names[formula.position]!r}, and its formula gives "
                    f"{formula(rows)[row]:.7g}. Work that column out again before planning."
                )

    def work_out(self, before: Floats, after: Table) -> Mask:
        """Write into ``after`` what follows from its changes. Says which rows are still sound.

        A row is not if a formula has no result there, as in a division by zero.
        """
        is_sound = np.ones(len(after), dtype=bool)
        for formula in self.in_order:
            inputs = list(formula.inputs)
            touched = ~same_value(after.values[:, inputs], before[:, inputs]).all(axis=1)
            # Where an input is missing, the row keeps whatever stood in for the result.
            touched &= ~np.isnan(after.values[:, inputs]).any(axis=1)
            results = formula(after)
            has_result = np.isfinite(results)
            is_sound &= has_result | ~touched
            written = touched & has_result
            after.values[written, formula.position] = results[written]
        return is_sound
