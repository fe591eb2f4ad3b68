"""The subspace builder's snapshot."""

from typing import Literal

import numpy as np

from rshap_widget.arrays import Ints
from rshap_widget.data.rows import Rows
from rshap_widget.data.selection import Selector
from rshap_widget.errors import InputError
from rshap_widget.question.conditions import Bound, Quantile, subject_name
from rshap_widget.question.frozen import Frozen
from rshap_widget.question.references import Subspace, Uniform
from rshap_widget.session import commands as do
from rshap_widget.session.edits.cards import Card, cards_of
from rshap_widget.session.edits.subspace import NEAREST_KEY, as_subspace
from rshap_widget.session.parsing.numbers import written
from rshap_widget.session.profiles import Profile, Profiles

_LEVELS_SHOWN = 12
_LEVELS_FOUND = 30


class Level(Frozen):
    place: int
    label: str
    count: int
    chosen: bool = False
    own: bool = False


class Histogram(Frozen):
    """Positions are shares of its width."""

    counts: list[int]
    inside: list[int]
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
    negated: bool = False
    gaps: do.MissingRows = "out"
    gap_count: int = 0
    own: str = ""
    cost: int | None = None
    histogram: Histogram | None = None
    levels: list[Level] = []
    level_count: int = 0


class NearestView(Frozen):
    cutoff: str
    above: bool
    n: str


class Relaxation(Frozen):
    key: str
    text: str


class SubspaceView(Frozen):
    form: Literal["rows", "uniform"] = "rows"
    cards: list[CardView]
    columns: list[str]
    count: int
    total: int
    shuffle: bool
    nearest: NearestView | None
    relax: Relaxation | None
    problem: str


class Levels(Frozen):
    levels: list[Level]


def _level(profile: Profile, place: int, chosen: list[float], own: float) -> Level:
    value = profile.levels[place]
    return Level(
        place=place,
        label=profile.column.show(value),
        count=profile.level_counts[place],
        chosen=value in chosen,
        own=value == own,
    )


def find_levels(profile: Profile, search: str) -> Levels:
    wanted, found = search.casefold().strip(), []
    for place in np.argsort(-profile.level_counts, kind="stable"):
        if wanted in profile.column.show(profile.levels[place]).casefold():
            found.append(_level(profile, place, [], np.nan))
        if len(found) == _LEVELS_FOUND:
            break
    return Levels(levels=found)


def _levels(card: Card, profile: Profile, own: float) -> list[Level]:
    try:
        chosen = profile.column.members(card.values) if card.values else []
    except InputError:
        chosen = []
    common = np.argsort(-profile.level_counts, kind="stable")[:_LEVELS_SHOWN]
    marked = np.flatnonzero(np.isin(profile.levels, [*chosen, own]))[:200]
    places = np.union1d(common, marked)
    if len(places) < len(profile.levels):
        places = places[np.argsort(-profile.level_counts[places], kind="stable")]
    return [_level(profile, place, chosen, own) for place in places.tolist()]


def _bound_text(bound: Bound | None, column: str | None) -> str:
    if isinstance(bound, Quantile):
        return f"p{round(100 * bound.q, 10):g}" if bound.column == column else str(bound)
    return written(bound)


def _histogram(
    card: Card, profile: Profile, own: float, members: Ints, selector: Selector
) -> Histogram:
    column, ends = profile.column, [0.0, 1.0]
    for side, (bound, strict) in enumerate(
        [(card.low, card.low_strict), (card.high, card.high_strict)]
    ):
        if bound is None:
            continue
        edge = selector.bound(column, bound)
        if column.is_whole:
            # Whole values fill a bin from half below to half above.
            cuts_above = strict if side == 0 else not strict
            edge = np.floor(edge) + 0.5 if cuts_above else np.ceil(edge) - 0.5
        ends[side] = profile.share(edge) or 0.0
    low, high = profile.span
    labels = [np.ceil(low), np.floor(high)] if column.is_whole else [low, high]
    return Histogram(
        counts=profile.counts.tolist(),
        inside=np.bincount(profile.bins[members], minlength=len(profile.counts) + 1)[:-1].tolist(),
        ends=[column.show(end)[: 10 if column.kind == "date" else None] for end in labels],
        own=profile.share(own),
        low=ends[0],
        high=ends[1],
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


def _card(
    key: str,
    card: Card,
    cost: int | None,
    profiles: Profiles,
    selector: Selector,
    members: Ints,
    *,
    may_hold: bool,
) -> CardView:
    view = CardView(
        key=key,
        column=card.column,
        label=subject_name(card.column),
        mode=card.mode,
        modes=[card.mode],
        cost=cost,
    )
    if card.column in profiles.groups and card.mode == "hold":
        return view
    written_out = view.replace(
        mode="expression",
        modes=["expression"],
        source=repr(card.original) if card.original is not None else "",
    )
    try:
        profile = profiles[card.column]
        if card.mode == "expression" or (card.mode == "values" and not len(profile.levels)):
            return written_out
        listed = card.mode == "values" or not profile.column.is_ordered
        own = np.nan if selector.own is None else selector.own[card.column][1][0]
        return view.replace(
            modes=_modes(card, profile, selector, may_hold=may_hold),
            low=_bound_text(card.low, card.column),
            high=_bound_text(card.high, card.column),
            low_strict=card.low_strict,
            high_strict=card.high_strict,
            width=written(card.width),
            negated=card.negated,
            gaps=card.gaps,
            gap_count=profile.gaps,
            own="" if selector.own is None else selector.own[card.column][0].show(own),
            histogram=None
            if listed or card.mode in ("same", "hold")
            else _histogram(card, profile, own, members, selector),
            levels=_levels(card, profile, own)
            if listed and card.mode in ("values", "range")
            else [],
            level_count=len(profile.levels),
        )
    except InputError:  # A condition from Python that does not fit the data can still be rewritten.
        return written_out


def subspace_view(
    reference: Subspace | Uniform,
    profiles: Profiles,
    own: Rows | None,
    rows: Rows | None = None,
    *,
    may_hold: bool = True,
) -> SubspaceView:
    """``rows`` stands in for the data where features are held."""
    subspace, data = as_subspace(reference), profiles.data
    selector, cards = Selector(data if rows is None else rows, data, own), cards_of(subspace)
    members, costs, relax, problem = np.empty(0, np.int64), {}, None, ""
    try:
        members = selector.members(subspace)
        keys = [key for key, card in cards.items() if card.mode != "hold"] + [NEAREST_KEY]
        if isinstance(reference, Subspace) and not subspace.nearest:
            costs = {
                key: count - len(members)
                for key, count in zip(keys, selector.counts_without(subspace), strict=False)
            }
        if not len(members) and isinstance(reference, Subspace):
            culprit = selector.to_relax(subspace)
            relax = Relaxation(
                key=keys[culprit], text=str([*subspace.conditions, subspace.nearest][culprit])
            )
    except InputError as error:
        problem = str(error)
    nearest = subspace.nearest
    return SubspaceView(
        form="uniform" if isinstance(reference, Uniform) else "rows",
        cards=[
            _card(key, card, costs.get(key), profiles, selector, members, may_hold=may_hold)
            for key, card in cards.items()
        ],
        columns=[
            *data.table.names,
            *data.context_names,
            *(name for name in profiles.groups if may_hold and own is not None),
        ],
        count=reference.n if isinstance(reference, Uniform) else len(members),
        total=len(data),
        shuffle=subspace.shuffle,
        nearest=nearest
        and NearestView(cutoff=written(nearest.cutoff), above=nearest.above, n=str(nearest.n)),
        relax=relax,
        problem=problem,
    )
