"""Okabe and Ito's colours, which stay apart under each kind of colour blindness."""

import colorsys

import numpy as np

from rshap_widget.arrays import Floats

RAISES = "#d55e00"
LOWERS = "#0072b2"
CHOSEN = "#009e73"
NEUTRAL = "#8a8f98"
SERIES = (CHOSEN, "#e69f00", "#cc79a7")
ACTIONS = (CHOSEN, LOWERS, RAISES, "#cc79a7", "#e69f00", "#56b4e9", NEUTRAL)
LEVELS = (LOWERS, "#e69f00", CHOSEN, "#cc79a7", "#56b4e9", RAISES)
LOW_TO_HIGH = ("#56b4e9", "#a58aa5", RAISES)
INK = "#010101"
"""Stands for the colour of text. Matplotlib's renderer and the style sheet put in the theme's."""

_GOLDEN_TURN = 0.381966


def shades(shares: Floats, unshaded: str) -> list[str]:
    """Along ``LOW_TO_HIGH``, and ``unshaded`` for NaN."""
    stops = np.array([list(bytes.fromhex(stop.removeprefix("#"))) for stop in LOW_TO_HIGH])
    positions = np.linspace(0, 1, len(stops))
    channels = [np.interp(np.nan_to_num(shares), positions, channel) for channel in stops.T]
    return [
        unshaded if np.isnan(share) else f"#{bytes(rgb).hex()}"
        for share, rgb in zip(shares, np.column_stack(channels).astype(np.uint8), strict=True)
    ]


def action_colour(index: int) -> str:
    """Past the palette's end, each hue is far from those just before it."""
    if index < len(ACTIONS):
        return ACTIONS[index]
    lightness = 0.42 if index % 2 else 0.62
    channels = colorsys.hls_to_rgb(index * _GOLDEN_TURN % 1, lightness, 0.6)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()
