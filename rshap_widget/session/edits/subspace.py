"""Apply the builder's edits to a subspace."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from rshap_widget.data.dataset import Dataset
from rshap_widget.data.rows import Rows
from rshap_widget.data.selection import Selector
from rshap_widget.errors import InputError
from rshap_widget.question.conditions import Between, Bound, Quantile
from rshap_widget.question.references import JustPassing, Subspace, Uniform
from rshap_widget.session import commands as do
from rshap_widget.session.edits.cards import Card, cards_of, with_cards
from rshap_widget.session.parsing.expressions import parse
from rshap_widget.session.parsing.numbers import read_distance, read_number, read_value, read_whole
from rshap_widget.session.profiles import Profile, Profiles
from rshap_widget.table.column import DAY

NEAREST_KEY = "nearest"


def as_subspace(reference: Subspace | Uniform) -> Subspace:
    """Uniform bounds are edited as ranges."""
    if isinstance(reference, Subspace):
        return reference
    return Subspace(
        *(
            Between(column=name, low=low, high=high)
            for name, (low, high) in reference.bounds.items()
        )
    )


def _as_uniform(subspace: Subspace, data: Dataset, n: int) -> Uniform:
    bounds, selector = {}, Selector(data, data)
    for card in cards_of(subspace).values():
        if card.mode != "range" or card.negated or card.column not in data.table.names:
            raise InputError(
                "Uniform rows take only ranges of features. Remove the condition on "
                f"{card.column or 'the prediction'}."
            )
        column, values = data[card.column]
        ends = [
            extreme(values) if end is None else selector.bound(column, end)
            for end, extreme in ((card.low, np.nanmin), (card.high, np.nanmax))
        ]
        bounds[card.column] = tuple(map(column.plain, ends))
    return Uniform(bounds, n=n)


def _bound(text: str, name: str | None, profile: Profile) -> Bound | None:
    percentile = re.fullmatch(r"p\s*([\d.,]+)", text.strip(), re.IGNORECASE)
    if percentile and text.strip() not in profile.column.levels:
        if not 0 <= (place := read_number(percentile[1])) <= 100:
            raise InputError("A percentile runs from p0 to p100.")
        return Quantile(column=name, q=round(place / 100, 12))
    return read_value(text, profile.column) if text.strip() else None


def _fresh(name: str | None, mode: do.Mode, profile: Profile, own: Rows | None) -> Card:
    """A card that starts from the explained row's value, or from all rows."""
    card, column = Card(name, mode), profile.column
    if mode == "values" and len(profile.levels):
        mine = np.nan if own is None else own[name][1][0]
        value = column.plain(
            mine if mine in profile.levels else profile.levels[profile.level_counts.argmax()]
        )
        return replace(card, values=() if value is None else (value,))
    if mode == "within":
        low, high = profile.span
        unit = DAY if column.kind in ("date", "duration") else 1
        width = float(f"{(high - low) / unit / 10:.1g}")
        return replace(card, width=max(1, int(width)) if column.is_whole else width)
    return replace(card, gaps="in" if mode == "range" and profile.gaps else "out")


def _changed(card: Card, edit: do.ChangeCondition, profiles: Profiles, own: Rows | None) -> Card:
    if edit.mode == "expression":
        raise InputError("Write an expression with + Expression.")
    if edit.mode and edit.mode != card.mode:
        if edit.mode == "hold" and card.column not in profiles.data.table.names:
            raise InputError("Only a feature of the model can be held.")
        card = _fresh(card.column, edit.mode, profiles[card.column], own)
    if card.mode in ("hold", "expression"):
        return card
    profile = profiles[card.column]
    changes: dict[str, Any] = edit.model_dump(
        include={"low_strict", "high_strict", "negated", "gaps"}, exclude_none=True
    )
    for side, text in (("low", edit.low), ("high", edit.high)):
        if text is not None:
            changes[side] = _bound(text, card.column, profile)
    for side, share in zip(("low", "high"), edit.brush or (), strict=False):
        if share is not None:
            changes[side] = profile.value_at(share)
    if edit.width is not None:
        changes["width"] = read_distance(edit.width, profile.column)
    for place, wanted in ((edit.choose, True), (edit.unchoose, False)):
        if place is not None:
            if not 0 <= place < len(profile.levels):
                raise InputError("That column has no such value to choose.")
            level = profile.levels[place]
            others = [value for value in card.values if profile.column.members((value,)) != [level]]
            changes |= {
                "mode": "values",
                "values": (*others, *[profile.column.plain(level)] * wanted),
            }
    if card.gaps == "only" and changes.keys() & {"low", "high", "values"}:
        changes["gaps"] = "in"
    return replace(card, original=None, **changes)


def _resampled(subspace: Subspace, edit: do.ChangeSampling) -> Subspace:
    nearest = subspace.nearest
    if edit.cutoff is not None:
        start = nearest or JustPassing(cutoff=0, above=True, n=100)
        nearest = start.replace(cutoff=read_number(edit.cutoff)) if edit.cutoff.strip() else None
    if nearest and edit.above is not None:
        nearest = nearest.replace(above=edit.above)
    if nearest and edit.nearest is not None:
        nearest = nearest.replace(n=read_whole(edit.nearest))
    return subspace.replace(
        nearest=nearest, shuffle=subspace.shuffle if edit.shuffle is None else edit.shuffle
    )


def edit_subspace(
    subspace: Subspace, edit: do.SubspaceEdit, profiles: Profiles, own: Rows | None
) -> Subspace:
    if isinstance(edit, do.ChangeSampling):
        return _resampled(subspace, edit)
    cards, key = cards_of(subspace), getattr(edit, "key", None)
    if key == NEAREST_KEY:
        return subspace.replace(nearest=None)
    if key is not None and key not in cards:
        raise InputError("That condition is no longer there.")
    match edit:
        case do.AddCondition(column=name) if name in profiles.groups:
            cards["new"] = Card(name, "hold")
        case do.AddCondition(column=name):
            profile = profiles[name]
            listed = (
                not profile.column.is_ordered
                or (name is not None and 0 < len(profile.levels) <= 4)
                or profile.column.kind == "category"
            )
            cards["new"] = _fresh(name, "values" if listed else "range", profile, own)
        case do.WriteCondition():
            cards[key or "new"] = Card(None, "expression", original=parse(edit.text))
        case do.ChangeCondition():
            cards[edit.key] = _changed(cards[edit.key], edit, profiles, own)
        case do.RemoveCondition():
            del cards[edit.key]
    edited, sample = with_cards(subspace, cards), profiles.data.take(slice(1))
    if edited.held and own is None:
        raise InputError("Holding a feature needs an explained row, and there is none here.")
    for condition in set(edited.conditions) - set(subspace.conditions):
        Selector(sample, profiles.data, own).meets(condition)
    return edited


def edit_reference(
    reference: Subspace | Uniform, edit: do.SubspaceEdit, profiles: Profiles, own: Rows | None
) -> Subspace | Uniform:
    uniform = reference if isinstance(reference, Uniform) else None
    if isinstance(edit, do.ChangeSampling) and edit.uniform is not None:
        uniform = Uniform() if edit.uniform else None
    if uniform and isinstance(edit, do.AddCondition) and profiles[edit.column].column.is_ordered:
        edited = as_subspace(reference).where(Card(edit.column, "range").condition())
    else:
        edited = edit_subspace(as_subspace(reference), edit, profiles, own)
    return _as_uniform(edited, profiles.data, uniform.n) if uniform else edited
