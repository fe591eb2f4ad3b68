"""A condition as people type it, which ``parse`` reads back as the same condition."""

import keyword
import unicodedata

from rshap_widget.question import conditions as c


def typed_column(name: str | None) -> str:
    """Its bare name, where that can mean nothing else."""
    if name is None or name == "prediction" or keyword.iskeyword(name):
        return c.subject_code(name)
    # Python would read "ﬁt" as "fit".
    if name.isidentifier() and unicodedata.is_normalized("NFKC", name):
        return name
    return c.subject_code(name)


def _bound(bound: c.Bound) -> str:
    if isinstance(bound, c.Quantile):
        return f"{typed_column(bound.column)}.quantile({bound.q!r})"
    return repr(bound)


def _test(test: c.Test) -> str:
    column = typed_column(test.column)
    if isinstance(test, c.Compare):
        return f"{column} {test.operator} {_bound(test.value)}"
    if isinstance(test, c.Between):
        return f"{column}.between({_bound(test.low)}, {_bound(test.high)})"
    return column + repr(test).removeprefix(c.subject_code(test.column))


def _part(condition: c.Condition) -> str:
    text = as_typed(condition)
    return f"({text})" if isinstance(condition, c.AllOf | c.AnyOf) else text


def as_typed(condition: c.Condition) -> str:
    """With bare names, ``and``, ``or`` and ``not``.

    >>> from rshap_widget import col
    >>> as_typed((col("job") >= 2) & ~col("loan amount").isna())
    "job >= 2 and not col('loan amount').isna()"
    """
    match condition:
        case c.AllOf(parts=parts):
            return " and ".join(map(_part, parts))
        case c.AnyOf(parts=parts):
            return " or ".join(map(_part, parts))
        case c.Not(part=part):
            return f"not {_part(part)}"
    return _test(condition)
