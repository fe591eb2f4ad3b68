"""Conditions typed as Python source, which is parsed and never run."""

import ast
import operator
from functools import reduce
from itertools import pairwise
from typing import Any

from rshap_widget.errors import InputError, LimitError
from rshap_widget.question import conditions as c
from rshap_widget.question.terms import Term, col, prediction

_OPERATORS: dict[type, Any] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.GtE: operator.ge,
    ast.Gt: operator.gt,
}
_METHODS = {"between", "isin", "isna", "quantile", "same", "within", "at_least_own", "at_most_own"}
_EXAMPLE = "col('age') < 30 or col('job').isin([2, 3])"


def _all_of(parts: list[Any]) -> c.Condition:
    return reduce(operator.and_, parts[1:], c.checked(parts[0]))


def _any_of(parts: list[Any]) -> c.Condition:
    return reduce(operator.or_, parts[1:], c.checked(parts[0]))


def _comparison(node: ast.Compare) -> c.Condition:
    """One comparison, or a chain such as ``20 < age < 30``."""
    sides = [_read(side) for side in (node.left, *node.comparators)]
    links = zip(node.ops, pairwise(sides), strict=True)
    return _all_of([_OPERATORS[type(sign)](left, right) for sign, (left, right) in links])


def _call(node: ast.Call) -> Any:
    """``col(...)``, or a method of a column."""
    match node:
        case ast.Call(func=ast.Name(id="col"), args=[name], keywords=[]):
            return col(ast.literal_eval(name))
        case ast.Call(func=ast.Attribute(value=owner, attr=method), keywords=[]):
            term = _read(owner)
            if isinstance(term, Term) and method in _METHODS:
                return getattr(term, method)(*map(_read, node.args))
    return ast.literal_eval(node)


def _read(node: ast.expr) -> Any:
    """A condition, a column, a quantile or a literal."""
    match node:
        case ast.Name(id=name):
            return prediction if name == "prediction" else col(name)
        case ast.Call():
            return _call(node)
        case ast.Compare():
            return _comparison(node)
        case ast.BoolOp(op=ast.And()):
            return _all_of([_read(part) for part in node.values])
        case ast.BoolOp(op=ast.Or()):
            return _any_of([_read(part) for part in node.values])
        case ast.BinOp(op=ast.BitAnd()):
            return _all_of([_read(node.left), _read(node.right)])
        case ast.BinOp(op=ast.BitOr()):
            return _any_of([_read(node.left), _read(node.right)])
        case ast.UnaryOp(op=ast.Not() | ast.Invert()):
            return ~c.checked(_read(node.operand))
    return ast.literal_eval(node)


def parse(text: str) -> c.Condition:
    """Read a condition's repr. Bare column names, ``and``, ``or`` and ``not`` work too."""
    try:
        return c.checked(_read(ast.parse(text.strip(), mode="eval").body))
    except LimitError:
        raise
    except (SyntaxError, ValueError, TypeError, KeyError, RecursionError, MemoryError):
        raise InputError(f"That is not a condition. Write one like: {_EXAMPLE}") from None
