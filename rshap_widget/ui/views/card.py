"""One condition's card in the subspace builder."""

from typing import Any, NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.data.goal import written_points
from rshap_widget.data.selection import Selector
from rshap_widget.errors import InputError
from rshap_widget.question.conditions import Bound, Quantile, subject_name
from rshap_widget.question.frozen import Frozen
from rshap_widget.session import commands as do
from rshap_widget.session.edits.cards import Card
from rshap_widget.session.edits.widths import width_text, width_unit
from rshap_widget.session.parsing.numbers import written_cell
from rshap_widget.session.parsing.typed import as_typed
from rshap_widget.session.profile import Profile
from rshap_widget.session.profiles import Profiles
from rshap_widget.table.levels import shown
from rshap_widget.ui.views.levels import Level, levels_on

_DATE_WIDTH = len("2020-01-31")


class Histogram(Frozen):
    """Positions are shares of its width."""

    counts: list[float]
    inside: list[float]
    is_weighted: bool = False
    ends: tuple[str, str]
    own: float | None
    low: float
    high: float


class CardView(Frozen):
    key: str
    column: str | None
    label: str
    mode: do.Mode
    modes: list[do.Mode]
    source: str = ""
    low: str = ""
    high: str = ""
    low_strict: bool = False
    high_strict: bool = False
    width: str = ""
    width_unit: str = ""
    negated: bool = False
    missing: do.MissingRows = "out"
    missing_count: int = 0
    own: str = ""
    cost: int | None = None
    histogram: Histogram | None = None
    levels: list[Level] = []
    level_count: int = 0


class Members(NamedTuple):
    positions: Ints
    weights: Floats | None


def _bound_text(bound: Bound | None, column: str | None, profile: Profile) -> str:
    if isinstance(bound, Quantile):
        return f"p{round(100 * bound.q, 10):g}" if bound.column == column else str(bound)
    name = None if bound is None else profile.feature.name_of(profile.feature.code_of(bound))
    return name or written_cell(bound, profile.column)


def _edge(profile: Profile, bound: Bound, selector: Selector, *, cuts_above: bool) -> float:
    """Where a bound lies, as a share of the histogram's width."""
    edge = selector.bound(profile.column, bound)
    if profile.column.is_whole:
        # Whole values fill a bin from half below to half above.
        edge = np.floor(edge) + 0.5 if cuts_above else np.ceil(edge) - 0.5
    share = profile.share(edge)
    return 0.0 if share is None else share


def _end_labels(profile: Profile) -> list[str]:
    column = profile.column
    low, high = profile.span
    if profile.has_only_named_codes:
        return [profile.show(profile.levels[0]), profile.show(profile.levels[-1])]
    if column.is_whole:
        low = np.ceil(low)
        high = np.floor(high)
    labels = [profile.show(low), profile.show(high)]
    if column.kind == "date":
        return [label[:_DATE_WIDTH] for label in labels]
    return labels


def _histogram(
    card: Card, profile: Profile, own: float, members: Members, selector: Selector
) -> Histogram:
    low = 0.0
    if card.low is not None:
        low = _edge(profile, card.low, selector, cuts_above=card.low_strict)
    high = 1.0
    if card.high is not None:
        high = _edge(profile, card.high, selector, cuts_above=not card.high_strict)
    return Histogram(
        counts=profile.counts.tolist(),
        inside=profile.heights_of(*members).tolist(),
        is_weighted=profile.is_weighted,
        ends=_end_labels(profile),
        own=profile.share(own),
        low=low,
        high=high,
    )


def _modes(card: Card, profile: Profile, selector: Selector, *, may_hold: bool) -> list[do.Mode]:
    ordered = profile.column.is_ordered and profile.column.kind != "boolean"
    relative = selector.own is not None
    offered: dict[do.Mode, bool] = {
        "range": ordered,
        "values": card.column is not None and len(profile.levels) > 0,
        "same": relative,
        "within": relative and ordered,
        "at_least_own": relative and ordered,
        "at_most_own": relative and ordered,
        "hold": may_hold and relative and card.column in selector.data.table.names,
    }
    return [mode for mode, fits in offered.items() if fits or mode == card.mode]


def _controls(card: Card, profile: Profile, selector: Selector, members: Members) -> dict[str, Any]:
    """The fields of a card that is edited with controls, and not as an expression."""
    own = np.nan
    own_text = ""
    if selector.own is not None:
        column, values = selector.own[card.column]
        own = profile.value_in(selector.own, card.column)
        own_text = shown(column, profile.feature, values[0])
        if card.column is None and selector.data.meanings.in_points:
            ends = [end for end in (card.low, card.high) if isinstance(end, int | float)]
            own_text = written_points(own, selector.data, ends)
    controls: dict[str, Any] = {
        "low": _bound_text(card.low, card.column, profile),
        "high": _bound_text(card.high, card.column, profile),
        "low_strict": card.low_strict,
        "high_strict": card.high_strict,
        "width": width_text(card.width, profile),
        "width_unit": width_unit(profile),
        "negated": card.negated,
        "missing": card.missing,
        "missing_count": profile.n_missing,
        "own": own_text,
        "level_count": len(profile.levels),
    }
    by_level = card.mode == "values" or not profile.column.is_ordered
    if by_level and card.mode in ("values", "range"):
        controls["levels"] = levels_on(card, profile, own)
    if not by_level and card.mode not in ("same", "hold"):
        controls["histogram"] = _histogram(card, profile, own, members, selector)
    return controls


def card_view(
    key: str,
    card: Card,
    cost: int | None,
    profiles: Profiles,
    selector: Selector,
    members: Members,
    *,
    may_hold: bool,
) -> CardView:
    view = CardView(
        key=key,
        column=card.column,
        label=subject_name(card.column, profiles.data.meanings),
        mode=card.mode,
        modes=[card.mode],
        cost=cost,
    )
    if card.column in profiles.groups and card.mode == "hold":
        return view
    as_expression = view.replace(
        mode="expression",
        modes=["expression"],
        source="" if card.original is None else as_typed(card.original),
    )
    try:
        profile = profiles[card.column]
        if card.mode == "expression" or (card.mode == "values" and not len(profile.levels)):
            return as_expression
        modes = _modes(card, profile, selector, may_hold=may_hold)
        return view.replace(modes=modes, **_controls(card, profile, selector, members))
    except InputError:  # A condition from Python that does not fit the data can still be rewritten.
        return as_expression
