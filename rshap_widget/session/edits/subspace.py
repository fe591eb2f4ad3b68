"""Apply the builder's edits to a subspace."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from rshap_widget.data.dataset import Dataset
from rshap_widget.data.goal import cut_offs_of
from rshap_widget.data.rows import Rows
from rshap_widget.data.selection import Selector
from rshap_widget.data.stray_probability import is_a_probability
from rshap_widget.errors import InputError
from rshap_widget.question.conditions import Between, Bound, Quantile, subject_name
from rshap_widget.question.references import JustPassing, Subspace, Uniform
from rshap_widget.session import commands as do
from rshap_widget.session.edits.cards import Card, cards_of, with_cards
from rshap_widget.session.edits.widths import first_width, read_width
from rshap_widget.session.parsing.expressions import parse
from rshap_widget.session.parsing.numbers import read_number, read_value, read_whole
from rshap_widget.session.profile import Profile
from rshap_widget.session.profiles import Profiles
from rshap_widget.wording import without_unit

NEAREST_KEY = "nearest"
_NEW_KEY = "new"
_MOST_LEVELS_TO_LIST = 4


def as_subspace(reference: Subspace | Uniform) -> Subspace:
    """Uniform bounds are edited as ranges."""
    if isinstance(reference, Subspace):
        return reference
    ranges = [
        Between(column=name, low=low, high=high) for name, (low, high) in reference.bounds.items()
    ]
    return Subspace(*ranges)


def _as_uniform(subspace: Subspace, dataset: Dataset, n: int) -> Uniform:
    selector = Selector(dataset, dataset)
    bounds = {}
    for card in cards_of(subspace).values():
        if card.mode != "range" or card.negated or card.column not in dataset.table.names:
            raise InputError(
                "Made-up rows take only ranges of features. Remove the condition on "
                f"{subject_name(card.column, dataset.meanings)}."
            )
        column, values = dataset.ordered(card.column)
        low = np.nanmin(values) if card.low is None else selector.bound(column, card.low)
        high = np.nanmax(values) if card.high is None else selector.bound(column, card.high)
        bounds[card.column] = (column.plain(low), column.plain(high))
    return Uniform(bounds, n=n)


def _bound(text: str, name: str | None, profile: Profile) -> Bound | None:
    """An end of a range as typed: a value or its name, a percentile such as ``p25``, or blank."""
    typed = text.strip()
    if not typed:
        return None
    for code, value_name in profile.feature.value_names:
        if value_name.strip().casefold() == typed.casefold():
            return code
    as_percentile = re.fullmatch(r"p\s*(?P<number>[\d.,]+)", typed, re.IGNORECASE)
    if as_percentile is None or typed in profile.column.levels:
        if profile.column.is_numeric:
            text = without_unit(text, profile.feature.unit)
        return read_value(text, profile.column)
    percentile = read_number(as_percentile["number"])
    if not 0 <= percentile <= 100:
        raise InputError("A percentile runs from p0 to p100.")
    return Quantile(column=name, q=round(percentile / 100, 12))


def _first_level(name: str | None, profile: Profile, own: Rows | None) -> float:
    """The explained row's level, or else the commonest."""
    if own is not None:
        own_value = profile.value_in(own, name)
        if own_value in profile.levels:
            return own_value
    return float(profile.levels[profile.level_shares.argmax()])


def _fresh(name: str | None, mode: do.Mode, profile: Profile, own: Rows | None) -> Card:
    """A card that starts from the explained row's value, or from all rows that have one."""
    if mode == "values" and len(profile.levels):
        value = profile.column.plain(_first_level(name, profile, own))
        return Card(name, mode, values=() if value is None else (value,))
    if mode == "within":
        return Card(name, mode, width=first_width(profile))
    return Card(name, mode)


def _added(name: str | None, profiles: Profiles, own: Rows | None) -> Card:
    """The first card on a column, in the mode that suits it. A group can only be held."""
    if name in profiles.groups:
        return Card(name, "hold")
    profile = profiles[name]
    has_few_levels = name is not None and 0 < len(profile.levels) <= _MOST_LEVELS_TO_LIST
    is_category = profile.column.kind == "category" or profile.has_only_named_codes
    if has_few_levels or is_category:
        return _fresh(name, "values", profile, own)
    return _fresh(name, "range", profile, own)


def _changed_ends(card: Card, edit: do.ChangeCondition, profile: Profile) -> dict[str, Any]:
    """The ends of the range that were typed or dragged."""
    ends: dict[str, Any] = {}
    if edit.low is not None:
        ends["low"] = _bound(edit.low, card.column, profile)
    if edit.high is not None:
        ends["high"] = _bound(edit.high, card.column, profile)
    if edit.brush is not None:
        low_share, high_share = edit.brush
        if low_share is not None:
            ends["low"] = profile.value_at(low_share)
        if high_share is not None:
            ends["high"] = profile.value_at(high_share)
    return ends


def _toggled(card: Card, profile: Profile, position: int, *, chosen: bool) -> tuple[Any, ...]:
    """The card's values, with or without the level at ``position``."""
    if not 0 <= position < len(profile.levels):
        raise InputError("That column has no such value to choose.")
    level = profile.levels[position]
    others = tuple(value for value in card.values if profile.encoded([value]) != [level])
    return (*others, profile.column.plain(level)) if chosen else others


def _with_fields(card: Card, edit: do.ChangeCondition, profile: Profile) -> Card:
    changes: dict[str, Any] = edit.model_dump(
        include={"low_strict", "high_strict", "negated"}, exclude_none=True
    )
    if edit.gaps is not None:
        changes["missing"] = edit.gaps
    changes |= _changed_ends(card, edit, profile)
    if edit.width is not None:
        changes["width"] = read_width(edit.width, profile)
    if edit.choose is not None:
        changes.update(mode="values", values=_toggled(card, profile, edit.choose, chosen=True))
    if edit.unchoose is not None:
        changes.update(mode="values", values=_toggled(card, profile, edit.unchoose, chosen=False))
    if card.missing == "only" and changes.keys() & {"low", "high", "values"}:
        changes["missing"] = "in"
    return replace(card, original=None, **changes)


def _changed(card: Card, edit: do.ChangeCondition, profiles: Profiles, own: Rows | None) -> Card:
    if edit.mode == "expression":
        raise InputError("Write an expression with + Expression.")
    if edit.mode and edit.mode != card.mode:
        if edit.mode == "hold" and card.column not in profiles.data.table.names:
            raise InputError("Only a feature of the model can be held.")
        card = _fresh(card.column, edit.mode, profiles[card.column], own)
    if card.mode in ("hold", "expression"):
        return card
    return _with_fields(card, edit, profiles[card.column])


def _first_cut_off(offered: float, data: Dataset) -> float:
    """The browser offers 0.5 where it knows no better. Points start at the goal, or the mean."""
    if not is_a_probability(offered, data):
        return offered
    goal = data.meanings.goal
    cut_offs = () if goal is None else cut_offs_of(goal, data)
    return cut_offs[0] if cut_offs else round(data.auto_predictions.mean())


def _nearest(
    nearest: JustPassing | None, edit: do.ChangeSampling, data: Dataset
) -> JustPassing | None:
    if edit.cutoff is not None:
        if not edit.cutoff.strip():
            return None
        cut_off = read_number(edit.cutoff)
        if nearest is None:
            nearest = JustPassing(cutoff=_first_cut_off(cut_off, data), above=True, n=100)
        else:
            nearest = nearest.replace(cutoff=cut_off)
    if nearest is None:
        return None
    if edit.above is not None:
        nearest = nearest.replace(above=edit.above)
    if edit.nearest is not None:
        nearest = nearest.replace(n=read_whole(edit.nearest))
    return nearest


def _edit_cards(
    cards: dict[str, Card], edit: do.SubspaceEdit, profiles: Profiles, own: Rows | None
) -> None:
    match edit:
        case do.AddCondition():
            cards[_NEW_KEY] = _added(edit.column, profiles, own)
        case do.WriteCondition():
            key = _NEW_KEY if edit.key is None else edit.key
            cards[key] = Card(None, "expression", original=parse(edit.text, profiles.data))
        case do.ChangeCondition():
            cards[edit.key] = _changed(cards[edit.key], edit, profiles, own)
        case do.RemoveCondition():
            del cards[edit.key]


def edit_subspace(
    subspace: Subspace, edit: do.SubspaceEdit, profiles: Profiles, own: Rows | None
) -> Subspace:
    if isinstance(edit, do.ChangeSampling):
        shuffle = subspace.shuffle if edit.shuffle is None else edit.shuffle
        nearest = _nearest(subspace.nearest, edit, profiles.data)
        return subspace.replace(nearest=nearest, shuffle=shuffle)
    key = None if isinstance(edit, do.AddCondition) else edit.key
    if key == NEAREST_KEY:
        return subspace.replace(nearest=None)
    cards = cards_of(subspace)
    if key is not None and key not in cards:
        raise InputError("That condition is no longer there.")

    _edit_cards(cards, edit, profiles, own)
    edited = with_cards(subspace, cards)
    if edited.held and own is None:
        raise InputError("Holding a feature needs an explained row, and there is none here.")
    # One row is enough to refuse a new condition that its column cannot take.
    one_row = profiles.data.take(slice(1))
    for condition in set(edited.conditions) - set(subspace.conditions):
        Selector(one_row, profiles.data, own).meets(condition)
    return edited


def edit_reference(
    reference: Subspace | Uniform, edit: do.SubspaceEdit, profiles: Profiles, own: Rows | None
) -> Subspace | Uniform:
    """Edit either kind of reference. An edit may also turn one kind into the other."""
    uniform = reference if isinstance(reference, Uniform) else None
    if isinstance(edit, do.ChangeSampling) and edit.uniform is not None:
        uniform = Uniform() if edit.uniform else None
    subspace = as_subspace(reference)
    if uniform is None:
        return edit_subspace(subspace, edit, profiles, own)
    if isinstance(edit, do.AddCondition) and profiles[edit.column].column.is_ordered:
        edited = subspace.where(Card(edit.column, "range").condition())
    else:
        edited = edit_subspace(subspace, edit, profiles, own)
    return _as_uniform(edited, profiles.data, uniform.n)
