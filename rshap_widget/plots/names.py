"""Fit names into the room beside a chart, so that no two of them read alike."""

import math
import operator
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import takewhile

from rshap_widget.wording import shortened

BOLD_WIDTH = 1.15
"""How many times wider a text is in bold."""
_FEWEST_CHARACTERS = 4
_LONGEST_LEAD_IN = 4


def _letter_width(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.8
    if letter in "mwMW%…@":
        return 1.5
    if letter in "fijlrtI .,:;'-()":
        return 0.6
    return 1.15 if letter.isupper() else 1.0


def text_width(text: str) -> float:
    """About how wide a text is set, where a digit is 1."""
    return sum(map(_letter_width, text))


@lru_cache(maxsize=32)
def _plain_cuts(names: tuple[str, ...], most: int) -> Counter[str]:
    return Counter(shortened(name, most) for name in names)


def _shared_length(names: list[str]) -> int:
    """Of the beginning that all of the names have."""
    pairs = zip(min(names), max(names), strict=False)
    return sum(1 for _ in takewhile(lambda pair: operator.eq(*pair), pairs))


def _start_of_word(name: str, position: int, earliest: int) -> int:
    """Or ``position`` itself, unless the word starts just before it."""
    for start in range(position, max(earliest, position - _LONGEST_LEAD_IN - 1), -1):
        if not name[start - 1].isalnum():
            return start
    return position


def _cut(name: str, neighbours: tuple[str, ...], most: int) -> str:
    """Drop the middle, or if another name would then read the same, drop what they share."""
    plain = shortened(name, most)
    head = name[: most // 4]
    room = most - len(head) - 1
    if _plain_cuts(neighbours, most)[plain] < 2 or room < _FEWEST_CHARACTERS:
        return plain
    family = [each for each in neighbours if len(each) > most and each.startswith(head)]
    start = _start_of_word(name, _shared_length(family), len(head))
    endings = tuple(each[start:] for each in family)
    if start == len(head):
        return head + _cut(name[start:], endings, room + 1)
    return f"{head}…{_cut(name[start:], endings, room)}"


def fitted(name: str, neighbours: Iterable[str], width: float) -> str:
    """Cut a name to a ``text_width``, keeping what tells it from the others in ``neighbours``.

    >>> names = [f"average balance over the last {days} days, in all accounts" for days in (30, 90)]
    >>> [fitted(name, names, 22) for name in names]
    ['avera…30 days, in…ounts', 'avera…90 days, in…ounts']
    """
    if text_width(name) <= width:
        return name
    distinct = tuple(dict.fromkeys(neighbours))
    longest = min(len(name) - 1, math.ceil(width / _letter_width("i")))
    for most in range(longest, _FEWEST_CHARACTERS, -1):
        text = _cut(name, distinct, most)
        if text_width(text) <= width:
            return text
    return _cut(name, distinct, _FEWEST_CHARACTERS + 1)
