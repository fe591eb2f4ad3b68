"""Lay points out in lanes, so that each one shows."""

import numpy as np

from rshap_widget.arrays import Floats, Ints
from rshap_widget.plots.chart import Span

_BINS = 90
_LARGEST_OFFSET = 0.38


def bin_width(values: Floats) -> float:
    spread = float(np.ptp(values))
    return spread / _BINS if spread > 0 else 1.0


def _offsets(values: Floats, width: float) -> Floats:
    """Stack the points of each narrow bin up and down in turn."""
    bins = np.floor(values / width)
    order = np.argsort(bins, kind="stable")
    sorted_bins = bins[order]
    index_in_bin = np.empty(len(values))
    index_in_bin[order] = np.arange(len(values)) - np.searchsorted(sorted_bins, sorted_bins)
    heights = np.ceil(index_in_bin / 2) * (-1) ** index_in_bin
    return np.asarray(_LARGEST_OFFSET * heights / max(4, np.abs(heights).max()))


def swarmed(values: Floats, strip_of: Ints, strips: list[Span], width: float) -> Floats:
    """Each point's y."""
    y = np.empty(len(values))
    for strip in np.unique(strip_of):
        middle, height = strips[strip]
        inside = strip_of == strip
        y[inside] = middle + height * _offsets(values[inside], width)
    return y


def thinned(count: int, most: int, splits: list[Ints]) -> Ints:
    """The positions of at most ``most`` evenly spaced rows.

    Each split gives every row's set. A rare set keeps one row, so that it does not look empty.
    """
    if count <= most:
        return np.arange(count)
    firsts = [np.unique(split, return_index=True)[1] for split in splits]
    kept = np.unique(np.concatenate([[0], *firsts]))[: most // 2]
    rest = np.setdiff1d(np.arange(count), kept)
    spaced = np.linspace(0, len(rest) - 1, most - len(kept)).astype(np.int64)
    return np.asarray(np.union1d(kept, rest[spaced]))
