"""By which route each row's values were computed."""

from typing import TypeAlias

from rshap_widget.arrays import Ints, Mask

Routes: TypeAlias = dict[str, Mask]
"""Each route in words, and the rows that took it."""
_BETWEEN = "; "


def in_words(routes: Routes) -> str:
    return _BETWEEN.join(routes) or "exact (the reference equals the row)"


def of_rows(routes: Routes, positions: Ints) -> Routes:
    return {route: rows[positions] for route, rows in routes.items() if rows[positions].any()}


def are_same(one: str, other: str) -> bool:
    """Routes are listed as they were first taken, and a slice keeps the order of the whole."""
    return sorted(one.split(_BETWEEN)) == sorted(other.split(_BETWEEN))
