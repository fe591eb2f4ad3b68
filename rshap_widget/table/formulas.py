"""Columns that follow from others. A formula is parsed into NumPy calls, and never run as code."""

import ast
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

import numpy as np

from rshap_widget import limits
from rshap_widget.arrays import Floats, Mask
from rshap_widget.errors import InputError, quoted, unknown
from rshap_widget.table.digits import decimals_of
from rshap_widget.table.table import Table, same_value


def _round(values: Floats, decimals: float = 0) -> Floats:
    return np.round(values, int(decimals))


_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_OF_ONE = ("log", "log1p", "log10", "exp", "sqrt", "abs", "floor", "ceil")
# By name and number of arguments.
_FUNCTIONS: dict[tuple[str, int], Callable[..., Any]] = {
    **{(name, 1): getattr(np, name) for name in _OF_ONE},
    ("min", 2): np.minimum,
    ("max", 2): np.maximum,
    ("round", 1): _round,
    ("round", 2): _round,
}
_IN_BACKTICKS = re.compile(r"`([^`]*)`")
_AS_TYPED = str.maketrans("×÷−\u00a0\n\t", "*/-   ")
_TOLERANCE = 1e-5


class _Input(NamedTuple):
    position: int


class _Call(NamedTuple):
    function: Callable[..., Any]
    arguments: tuple["_Input | _Call | float", ...]


def _value(term: _Input | _Call | float, values: Floats) -> Any:
    if isinstance(term, _Input):
        return values[:, term.position]
    if isinstance(term, _Call):
        return term.function(*(_value(argument, values) for argument in term.arguments))
    return term


class _Parser:
    def __init__(self, table: Table) -> None:
        self._table = table
        self.inputs: set[int] = set()

    def parse(self, text: str) -> _Input | _Call | float:
        limits.FORMULA_LENGTH.check(len(text))
        # Names in backticks become strings, which the grammar has no other use for.
        parts = _IN_BACKTICKS.split(text)
        parts[::2] = [part.translate(_AS_TYPED) for part in parts[::2]]
        parts[1::2] = map(repr, parts[1::2])
        try:
            return self._term(ast.parse("".join(parts).strip(), mode="eval").body)
        except (SyntaxError, RecursionError, OverflowError):
            raise InputError("Write it as arithmetic, with odd names in `backticks`.") from None

    def _term(self, node: ast.expr) -> _Input | _Call | float:
        match node:
            case ast.Name(id=name) | ast.Constant(value=str(name)):
                return self._input(name)
            case ast.Constant(value=int(number) | float(number)):
                return float(number)
            case ast.UnaryOp(op=operator) if type(operator) in _OPERATORS:
                return _Call(_OPERATORS[type(operator)], (self._term(node.operand),))
            case ast.BinOp(op=operator) if type(operator) in _OPERATORS:
                sides = self._term(node.left), self._term(node.right)
                return _Call(_OPERATORS[type(operator)], sides)
            case ast.Call(func=ast.Name(id=name), keywords=[]) if (
                name,
                len(node.args),
            ) in _FUNCTIONS:
                return _Call(_FUNCTIONS[name, len(node.args)], tuple(map(self._term, node.args)))
        functions = ", ".join(dict.fromkeys(name for name, _ in _FUNCTIONS))
        raise InputError(
            f"It may hold columns, numbers, + - * / // % ** and {functions}, "
            f"but not {ast.unparse(node)!r:.60}."
        )

    def _input(self, name: str) -> _Input:
        position = self._table.find(name)
        if position is None:
            raise unknown("feature", name, self._table.names)
        if not self._table.columns[position].is_numeric:
            raise InputError(f"{name!r} holds no numbers.")
        self.inputs.add(position)
        return _Input(position)


@dataclass(frozen=True, eq=False)
class Formula:
    position: int
    inputs: tuple[int, ...]
    term: _Input | _Call | float
    decimals: int | None = None
    """Where the data rounded the result, to how many."""

    def __call__(self, rows: Table) -> Floats:
        with np.errstate(all="ignore"):
            results = np.asarray(_value(self.term, rows.values), dtype=float)
            if self.decimals is not None:
                results = np.round(results, self.decimals)
        return rows.columns[self.position].rounded(results, to_whole=False)


def _mismatches(formula: Formula, data: Table) -> Mask:
    """A row that lacks the column, or one of its inputs, shows nothing."""
    held, found = data.values[:, formula.position], formula(data)
    sizes = np.abs(held[np.isfinite(held)])
    allowed = _TOLERANCE * 0.01 * (np.median(sizes) if len(sizes) else 0)
    if formula.decimals is not None:  # Libraries differ in which way they round a half.
        exact = replace(formula, decimals=None)(data)
        found, allowed = exact, 0.5000001 * 10.0**-formula.decimals
    is_known = ~np.isnan(data.values[:, [formula.position, *formula.inputs]]).any(axis=1)
    return np.asarray(is_known & ~np.isclose(found, held, rtol=_TOLERANCE, atol=allowed))


def _read(text: str, position: int, data: Table) -> Formula:
    column, parser = data.columns[position], _Parser(data)
    if not column.is_numeric:
        raise InputError("The column holds no numbers.")
    term = parser.parse(text)
    if not parser.inputs:
        raise InputError("It names no column.")
    formula = Formula(position, tuple(sorted(parser.inputs)), term)
    wrong = _mismatches(formula, data)
    if not wrong.any() and not column.is_whole:
        return formula
    rounded = replace(formula, decimals=decimals_of(column, data.values[:, position]))
    wrong = _mismatches(rounded, data)
    if not wrong.any():
        return rounded
    row = int(wrong.argmax())
    found, held = formula(data)[row], data.values[row, position]
    raise InputError(
        f"It does not match the column in {wrong.sum():,} of {len(data):,} rows. At position "
        f"{row} it gives {found:.7g}, and the data has {held:.7g}."
    )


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
