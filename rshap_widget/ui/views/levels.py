"""A column's levels, as chips to choose from."""

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.errors import InputError
from rshap_widget.question.frozen import Frozen
from rshap_widget.session.edits.cards import Card
from rshap_widget.session.profile import Profile
from rshap_widget.wording import percent

_LEVELS_SHOWN = 12
_LEVELS_MARKED = 200
_LEVELS_FOUND = 30


class Level(Frozen):
    index: int
    label: str
    count: int
    share: str = ""
    """Of the weight, where the rows differ in it."""
    chosen: bool = False
    own: bool = False


class Levels(Frozen):
    levels: list[Level]
    has_more: bool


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
        spellings = profile.show(level), profile.column.show(level)
        if any(wanted in text.casefold() for text in spellings):
            found.append(_level(profile, index, [], np.nan))
        if len(found) > _LEVELS_FOUND:
            break
    return Levels(levels=found[:_LEVELS_FOUND], has_more=len(found) > _LEVELS_FOUND)


def levels_on(card: Card, profile: Profile, own: float) -> list[Level]:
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
