"""A checksum of a LightGBM booster's trees, without writing them out at every call.

Writing them as text takes longer than explaining a row. So the text's checksum is kept for as long
as the booster has the same native model, and gives one row the same contributions. Those include
the mean of all leaves, so they move when any leaf is edited, or a tree added or removed.
"""

import ctypes
import re
import zlib
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

# Contributions miss linear leaves, and leaves that have no count of training rows.
_UNSEEN_LEAVES = re.compile(r"\nis_linear=1|\nleaf_count=(?:.* )?0\b")


class _Known(NamedTuple):
    handle: ctypes.c_void_p
    """Loading other trees into a booster gives it a new one."""
    contributions: bytes
    checksum: int


_KNOWN: WeakKeyDictionary[Any, _Known] = WeakKeyDictionary()


def _contributions(booster: Any) -> bytes:
    row = np.zeros((1, booster.num_feature()))
    return bytes(booster.predict(row, pred_contrib=True).data)


def _trees_checksum(booster: Any, handle: ctypes.c_void_p) -> int:
    known = _KNOWN.get(booster)
    if (
        known is not None
        and known.handle is handle
        and known.contributions == _contributions(booster)
    ):
        return known.checksum
    text = booster.model_to_string(num_iteration=-1)
    checksum = zlib.crc32(text.encode())
    if _UNSEEN_LEAVES.search(text) or "\nleaf_count=" not in text:
        _KNOWN.pop(booster, None)
    else:
        _KNOWN[booster] = _Known(handle, _contributions(booster), checksum)
    return checksum


def booster_state(booster: Any) -> Any:
    """What a booster's predictions depend on."""
    handles = [value for value in vars(booster).values() if isinstance(value, ctypes.c_void_p)]
    if len(handles) != 1:
        return booster.__getstate__()
    trees = _trees_checksum(booster, handles[0])
    return trees, booster.best_iteration, booster.pandas_categorical, booster.params
