"""By which route each row's values were computed."""

from typing import TypeAlias

from rshap_widget.arrays import Ints, Mask

Routes: TypeAlias = dict[str, Mask]
"""Each route in words, and the rows that took it."""
_BETWEEN = "; "
_FORMER_NAMES = {
    "sampled (permutations or coalitions)": "sampled (Sobol points)",
    "sampled (walks through trees)": "sampled (walks)",
}
"""Stored reviews hold these, for estimates of the same values."""


def in_words(routes: Routes) -> str:
    return _BETWEEN.join(routes) or "exact (the reference equals the row)"


def of_rows(routes: Routes, positions: Ints) -> Routes:
    return {route: rows[positions] for route, rows in routes.items() if rows[positions].any()}


def _as_stored(method: str) -> list[str]:
    return sorted(_FORMER_NAMES.get(route, route) for route in method.split(_BETWEEN))


def are_same(one: str, other: str) -> bool:
    """Routes are listed as they were first taken, and a slice keeps the order of the whole."""
    return _as_stored(one) == _as_stored(other)
