"""Conditions typed as Python source, which is parsed and never run."""

import ast
import operator
import re
from functools import reduce
from itertools import pairwise
from typing import Any

from rshap_widget.data.dataset import Dataset
from rshap_widget.errors import InputError, LimitError, unknown
from rshap_widget.question import conditions as c
from rshap_widget.question.terms import Term, col, prediction
from rshap_widget.session.parsing.typed import typed_column

_OPERATORS: dict[type, Any] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.GtE: operator.ge,
    ast.Gt: operator.gt,
}
_METHODS = {"between", "isin", "isna", "quantile", "same", "within", "at_least_own", "at_most_own"}
_SIGNS = str.maketrans({"≤": "<=", "≥": ">=", "≠": "!="})
_QUOTED = re.compile(r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")
_EXAMPLE = "age < 30 or job.isin([2, 3])"
_SLIPS = {
    r"=[<>]|<>": "Write <=, >= or != to compare.",
    r"(?<![<>=!])=(?!=)": "Write == to test for a value, not =.",
    r"&&|\|\||\b(AND|OR)\b": "Join conditions with 'and' or 'or'.",
    r"[<>=]\s*$": "A value is missing at the end.",
    r"(\b(and|or|not)|[&|])\s*$": "A condition is missing at the end.",
    r"['\"]": "A quotation mark is not closed.",
    r"\d{4}-\d\d-\d\d": "Put a date in quotes, as in '2024-03-31'.",
    r"[<>=]\s*-?\d+,\d": "Write a number with no comma, as in 1200 or 0.5.",
    r"\bin\s*[\[(]": "Test for several values with isin, as in job.isin([2, 3]).",
}
"""Common mistakes, by what they look like outside of quotes."""


class _MisreadError(Exception):
    """A mistake with a cause that can be named."""


def _all_of(parts: list[Any]) -> c.Condition:
    return reduce(operator.and_, parts[1:], c.checked(parts[0]))


def _any_of(parts: list[Any]) -> c.Condition:
    return reduce(operator.or_, parts[1:], c.checked(parts[0]))


def _comparison(node: ast.Compare) -> c.Condition:
    """One comparison, or a chain such as ``20 < age < 30``."""
    sides = [_read(side) for side in (node.left, *node.comparators)]
    if any(isinstance(left, Term) and isinstance(right, Term) for left, right in pairwise(sides)):
        raise _MisreadError(
            f"A column cannot be compared with another. If {ast.unparse(node.comparators[0])} is "
            "a value, put it in quotes."
        )
    links = zip(node.ops, pairwise(sides), strict=True)
    return _all_of([_OPERATORS[type(sign)](left, right) for sign, (left, right) in links])


def _call(node: ast.Call) -> Any:
    """``col(...)``, or a method of a column."""
    match node:
        case ast.Call(func=ast.Name(id="col"), args=[name], keywords=[]):
            return col(ast.literal_eval(name))
        case ast.Call(func=ast.Attribute(value=owner, attr=method), keywords=[]):
            term = _read(owner)
            if method not in _METHODS:
                raise _MisreadError(str(unknown("test", method, sorted(_METHODS))))
            if isinstance(term, Term):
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


def _outside_quotes(text: str) -> str:
    return _QUOTED.sub("0", text)


def _misnamed_column(text: str, dataset: Dataset) -> str | None:
    """How to write a column that ``text`` calls by its label, or by a name that needs quotes."""
    for name in (*dataset.table.names, *dataset.context_names):
        code = typed_column(name)
        label = dataset.meanings.label(name)
        if not label.isidentifier() and re.search(
            rf"(?<!\w){re.escape(label)}\s*[<>=!.]", text, re.IGNORECASE
        ):
            return f"In a condition, {label} is written {code}."
    return None


def _what_is_wrong(text: str, dataset: Dataset | None) -> str:
    bare = _outside_quotes(text)
    for pattern, advice in _SLIPS.items():
        if re.search(pattern, bare):
            return advice
    if bare.count("(") != bare.count(")") or bare.count("[") != bare.count("]"):
        return "A bracket is not closed, or was never opened."
    misnamed = None if dataset is None else _misnamed_column(bare, dataset)
    return misnamed or f"Write one like: {_EXAMPLE}"


def _with_plain_signs(text: str) -> str:
    """The screen prints ≤, so it may be typed too."""
    parts = _QUOTED.split(text)
    return "".join(part if _QUOTED.fullmatch(part) else part.translate(_SIGNS) for part in parts)


def looks_like_a_condition(text: str) -> bool:
    return re.search(r"[<>=≤≥≠]|\w\(|\bin\s*[\[(]", text) is not None


def parse(text: str, dataset: Dataset | None = None) -> c.Condition:
    """Read a condition's repr. Bare column names, ``and``, ``or`` and ``not`` work too.

    ``dataset`` serves only to say better what is wrong.
    """
    source = _with_plain_signs(text.strip())
    try:
        return c.checked(_read(ast.parse(source, mode="eval").body))
    except LimitError:
        raise
    except _MisreadError as error:
        cause = str(error)
    except (SyntaxError, ValueError, TypeError, KeyError, RecursionError, MemoryError):
        cause = _what_is_wrong(source, dataset)
    raise InputError(f"That is not a condition. {cause}")
