"""The subspace builder's snapshot."""

from typing import Literal

import numpy as np

from rshap_widget.data.rows import Rows
from rshap_widget.data.selection import Selector
from rshap_widget.decide.sizes import counting_as, effective_size, without_rounding
from rshap_widget.errors import InputError
from rshap_widget.question.frozen import Frozen
from rshap_widget.question.references import Subspace, Uniform
from rshap_widget.session.edits.cards import cards_of
from rshap_widget.session.edits.subspace import NEAREST_KEY, as_subspace
from rshap_widget.session.messages import on_screen
from rshap_widget.session.parsing.numbers import written
from rshap_widget.session.profiles import Profiles
from rshap_widget.ui.views.card import CardView, Members, card_view
from rshap_widget.ui.views.cohort_counts import CohortCount
from rshap_widget.wording import percent

WEIGHTED = "Bars and percentages are by weight, and counts are of real rows."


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


def _with_weights(view: SubspaceView, members: Members, data: Rows) -> SubspaceView:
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
    members = Members(np.empty(0, np.int64), None)
    costs = {}
    relax = None
    problem = ""
    try:
        members = Members(*selector.weighted_members(subspace))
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
            card_view(key, card, costs.get(key), profiles, selector, members, may_hold=may_hold)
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
