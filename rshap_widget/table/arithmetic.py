"""Arithmetic on columns. It is parsed into NumPy calls, and never run as code."""

import ast
import re
import unicodedata
import warnings
from collections.abc import Callable
from functools import partial, reduce
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rshap_widget import limits
from rshap_widget.arrays import Floats
from rshap_widget.errors import InputError, unknown
from rshap_widget.table.table import Table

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
_OF_ONE = ("log", "log1p", "log10", "exp", "sqrt", "abs", "floor", "ceil", "round")
_IN_BACKTICKS = re.compile(r"`([^`]*)`")
_AS_TYPED = str.maketrans("×·÷−–\u00a0\r\n\t", "**/--    ")
_MOST_DECIMALS = 15


class _Input(NamedTuple):
    position: int


class _Call(NamedTuple):
    function: Callable[..., Any]
    arguments: tuple["_Input | _Call | float", ...]


Term: TypeAlias = _Input | _Call | float


def evaluate(term: Term, values: Floats) -> Any:
    if isinstance(term, _Input):
        return values[:, term.position]
    if isinstance(term, _Call):
        return term.function(*(evaluate(argument, values) for argument in term.arguments))
    return term


def _syntax_tree(source: str) -> ast.expr:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, MemoryError):
        raise InputError(
            "Write it as arithmetic, such as debt / income, with odd names in `backticks`."
        ) from None


def _folded(function: Callable[..., Any], *values: Any) -> Any:
    return reduce(function, values)


class Parser:
    def __init__(self, table: Table) -> None:
        self._table = table
        self.inputs: set[int] = set()

    def parse(self, text: str) -> Term:
        limits.FORMULA_LENGTH.check(len(text))
        # Names in backticks become strings, which the grammar has no other use for.
        parts = _IN_BACKTICKS.split(text)
        parts[::2] = [part.translate(_AS_TYPED) for part in parts[::2]]
        parts[1::2] = map(repr, parts[1::2])
        # A spreadsheet's formula starts with an equals sign.
        source = "".join(parts).strip().lstrip("\ufeff=").strip()
        try:
            return self._term(_syntax_tree(source))
        except (RecursionError, OverflowError):
            raise InputError("It is too deep, or holds too large a number.") from None

    def _call(self, name: str, arguments: list[ast.expr]) -> _Call | None:
        match name, arguments:
            case "round", [value, ast.Constant(value=int(decimals))] if decimals <= _MOST_DECIMALS:
                return _Call(partial(np.round, decimals=decimals), (self._term(value),))
            case "round", [value, ast.UnaryOp(ast.USub(), ast.Constant(value=int(zeros)))] if (
                zeros <= _MOST_DECIMALS
            ):
                return _Call(partial(np.round, decimals=-zeros), (self._term(value),))
            case "min" | "max", [_, _, *_]:
                function = np.minimum if name == "min" else np.maximum
                return _Call(partial(_folded, function), tuple(map(self._term, arguments)))
            case _, [value] if name in _OF_ONE:
                return _Call(getattr(np, name), (self._term(value),))
        return None

    def _term(self, node: ast.expr) -> Term:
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
            case ast.Call(func=ast.Name(id=name), keywords=[]):
                call = self._call(name.lower(), node.args)
                if call is not None:
                    return call
        raise InputError(
            f"It may hold columns, numbers, + - * / // % ** and {', '.join(_OF_ONE)}, min, max, "
            f"but not {ast.unparse(node)!r:.60}."
        )

    def _input(self, name: str) -> _Input:
        position = self._table.find(name)
        if position is None:
            # Python reads a name in its normal form, in which a micro sign is a Greek letter.
            normal = [unicodedata.normalize("NFKC", each) for each in self._table.names]
            position = normal.index(name) if name in normal else None
        if position is None:
            raise unknown("feature", name, self._table.names)
        if not self._table.columns[position].is_numeric:
            raise InputError(f"{name!r} holds no numbers.")
        self.inputs.add(position)
        return _Input(position)
