"""Conditions typed as Python source, which is parsed and never run."""

import ast
import operator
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


def _joined(parts: list[Any], *, either: bool) -> c.Condition:
    whole = c.checked(parts[0])
    for part in parts[1:]:
        whole = whole | part if either else whole & part
    return whole


def _read(node: ast.expr) -> Any:
    match node:
        case ast.Name(id=name):
            return prediction if name == "prediction" else col(name)
        case ast.Call(func=ast.Name(id="col"), args=[name], keywords=[]):
            return col(ast.literal_eval(name))
        case ast.Call(func=ast.Attribute(value=owner, attr=method), keywords=[]) if (
            method in _METHODS
        ):
            if isinstance(term := _read(owner), Term):
                return getattr(term, method)(*map(_read, node.args))
        case ast.Compare():
            sides = [_read(side) for side in (node.left, *node.comparators)]
            return _joined(
                [_OPERATORS[type(op)](*sides[i : i + 2]) for i, op in enumerate(node.ops)],
                either=False,
            )
        case ast.BoolOp():
            return _joined(list(map(_read, node.values)), either=isinstance(node.op, ast.Or))
        case ast.BinOp(op=ast.BitAnd() | ast.BitOr()):
            return _joined(
                [_read(node.left), _read(node.right)], either=isinstance(node.op, ast.BitOr)
            )
        case ast.UnaryOp(op=ast.Not() | ast.Invert()):
            return ~c.checked(_read(node.operand))
    return ast.literal_eval(node)


def parse(text: str) -> c.Condition:
    """Read a condition's repr. Bare column names, ``and``, ``or`` and ``not`` work too."""
    try:
        return c.checked(_read(ast.parse(text.strip(), mode="eval").body))
    except (SyntaxError, ValueError, TypeError, KeyError, RecursionError, MemoryError) as error:
        if isinstance(error, LimitError):
            raise
        raise InputError(f"That is not a condition. Write one like: {_EXAMPLE}") from None
