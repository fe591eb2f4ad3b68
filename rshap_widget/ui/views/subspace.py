"""The subspace builder's snapshot."""

from typing import Any, Literal, NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.data.goal import written_points
from rshap_widget.data.rows import Rows
from rshap_widget.data.selection import Selector
from rshap_widget.decide.sizes import counting_as, effective_size, without_rounding
from rshap_widget.errors import InputError
from rshap_widget.question.conditions import Bound, Quantile, subject_name
from rshap_widget.question.frozen import Frozen
from rshap_widget.question.references import Subspace, Uniform
from rshap_widget.session import commands as do
from rshap_widget.session.edits.cards import Card, cards_of
from rshap_widget.session.edits.subspace import NEAREST_KEY, as_subspace
from rshap_widget.session.edits.widths import width_text, width_unit
from rshap_widget.session.messages import on_screen
from rshap_widget.session.parsing.numbers import written
from rshap_widget.session.parsing.typed import as_typed
from rshap_widget.session.profile import Profile
from rshap_widget.session.profiles import Profiles
from rshap_widget.table.levels import shown
from rshap_widget.ui.views.cohort_counts import CohortCount
from rshap_widget.wording import percent

WEIGHTED = "Bars and percentages are by weight, and counts are of real rows."
_LEVELS_SHOWN = 12
_LEVELS_MARKED = 200
_LEVELS_FOUND = 30
_DATE_WIDTH = len("2020-01-31")


class Level(Frozen):
    index: int
    label: str
    count: int
    share: str = ""
    """Of the weight, where the rows differ in it."""
    chosen: bool = False
    own: bool = False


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
    labels: list[tuple[str, str]]
    count: int
    total: int
    share: str = ""
    """The rows' share of the weight, where the data's rows differ in it."""
    weighting: str = ""
    """Says what the weights do."""
    shuffle: bool
    nearest: NearestView | None
    relax: Relaxation | None
    problem: str
    cohort: CohortCount | None = None
    """Takes the place of ``count`` where each of several explained rows has its own reference."""


class Levels(Frozen):
    levels: list[Level]
    has_more: bool


class _Members(NamedTuple):
    positions: Ints
    weights: Floats | None


def _level(profile: Profile, index: int, chosen: list[float], own: float) -> Level:
    value = profile.levels[index]
    return Level(
        index=index,
        label=profile.show(value),
        count=profile.level_counts[index],
        share=percent(profile.level_shares[index]) if profile.is_weighted else "",
        chosen=value in chosen,
        own=value == own,
    )


def _commonest_first(shares: Floats) -> Ints:
    return np.argsort(-shares, kind="stable")


def find_levels(profile: Profile, search: str) -> Levels:
    wanted = search.casefold().strip()
    found = []
    for index in _commonest_first(profile.level_shares):
        level = profile.levels[index]
        if any(
            wanted in text.casefold() for text in (profile.show(level), profile.column.show(level))
        ):
            found.append(_level(profile, index, [], np.nan))
        if len(found) > _LEVELS_FOUND:
            break
    return Levels(levels=found[:_LEVELS_FOUND], has_more=len(found) > _LEVELS_FOUND)


def _levels(card: Card, profile: Profile, own: float) -> list[Level]:
    """The commonest levels, those that are chosen, and the explained row's."""
    try:
        chosen = profile.encoded(card.values) if card.values else []
    except InputError:
        chosen = []
    common = _commonest_first(profile.level_shares)[:_LEVELS_SHOWN]
    marked = np.flatnonzero(np.isin(profile.levels, [*chosen, own]))[:_LEVELS_MARKED]
    listed = np.union1d(common, marked)
    if len(listed) < len(profile.levels):
        listed = listed[_commonest_first(profile.level_shares[listed])]
    return [_level(profile, index, chosen, own) for index in listed.tolist()]


def _bound_text(bound: Bound | None, column: str | None, profile: Profile) -> str:
    if isinstance(bound, Quantile):
        return f"p{round(100 * bound.q, 10):g}" if bound.column == column else str(bound)
    name = None if bound is None else profile.feature.name_of(profile.feature.code_of(bound))
    return name or written(bound)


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
    card: Card, profile: Profile, own: float, members: _Members, selector: Selector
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


def _controls(
    card: Card, profile: Profile, selector: Selector, members: _Members
) -> dict[str, Any]:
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
        controls["levels"] = _levels(card, profile, own)
    if not by_level and card.mode not in ("same", "hold"):
        controls["histogram"] = _histogram(card, profile, own, members, selector)
    return controls


def _card(
    key: str,
    card: Card,
    cost: int | None,
    profiles: Profiles,
    selector: Selector,
    members: _Members,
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


def _costs(subspace: Subspace, keys: list[str], selector: Selector, count: int) -> dict[str, int]:
    """How many more rows there would be without each condition."""
    if subspace.nearest:
        return {}
    counts_without = selector.counts_without(subspace)
    return {key: more - count for key, more in zip(keys, counts_without, strict=False)}


def _relaxation(subspace: Subspace, keys: list[str], selector: Selector) -> Relaxation:
    """What to drop from a subspace that no row is in."""
    culprit = selector.to_relax(subspace)
    if culprit == len(subspace.conditions):
        return Relaxation(key=NEAREST_KEY, text=str(subspace.nearest))
    text = selector.data.meanings.in_words(subspace.conditions[culprit])
    return Relaxation(key=keys[culprit], text=text)


def _nearest_view(subspace: Subspace) -> NearestView | None:
    nearest = subspace.nearest
    if nearest is None:
        return None
    return NearestView(cutoff=written(nearest.cutoff), above=nearest.above, n=str(nearest.n))


def _with_weights(view: SubspaceView, members: _Members, data: Rows) -> SubspaceView:
    if members.weights is None or data.weights is None or not view.count:
        return view.replace(weighting=WEIGHTED)
    weighting = WEIGHTED
    size = effective_size(members.weights, view.count)
    if size < view.count:
        weighting += f" These are {view.count:,} rows, {counting_as(size)}."
    share = float(without_rounding(members.weights.sum() / data.weights.sum()))
    return view.replace(share=percent(share), weighting=weighting)


def subspace_view(
    reference: Subspace | Uniform,
    profiles: Profiles,
    own: Rows | None,
    rows: Rows | None = None,
    *,
    may_hold: bool = True,
) -> SubspaceView:
    """``rows`` stands in for the data where features are held."""
    subspace = as_subspace(reference)
    data = profiles.data
    selector = Selector(data if rows is None else rows, data, own)
    cards = cards_of(subspace)
    condition_keys = [key for key, card in cards.items() if card.mode != "hold"]
    members = _Members(np.empty(0, np.int64), None)
    costs = {}
    relax = None
    problem = ""
    try:
        members = _Members(*selector.weighted_members(subspace))
        if isinstance(reference, Subspace):
            costs = _costs(subspace, condition_keys, selector, len(members.positions))
            if not len(members.positions):
                relax = _relaxation(subspace, condition_keys, selector)
    except InputError as error:
        problem = on_screen(error)
    columns = [*data.table.names, *data.context_names]
    if may_hold and own is not None:
        columns += profiles.groups
    view = SubspaceView(
        form="uniform" if isinstance(reference, Uniform) else "rows",
        cards=[
            _card(key, card, costs.get(key), profiles, selector, members, may_hold=may_hold)
            for key, card in cards.items()
        ],
        columns=columns,
        labels=data.meanings.labels(),
        count=reference.n if isinstance(reference, Uniform) else len(members.positions),
        total=len(data.counted()),
        shuffle=subspace.shuffle,
        nearest=_nearest_view(subspace),
        relax=relax,
        problem=problem,
    )
    if profiles.is_weighted and isinstance(reference, Subspace):
        return _with_weights(view, members, data)
    return view
