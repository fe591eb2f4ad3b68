"""How numbers and lists are written for people."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rshap_widget.arrays import Mask


def number(value: float, digits: int = 3, *, signed: bool = False) -> str:
    """Write ``digits`` significant digits, or every digit before the point if that is more."""
    if math.isnan(value):
        return "n/a"
    sign = "+" if signed and value > 0 else ""
    if value == 0:
        return "0"
    if not 1e-5 <= abs(value) < 1e15:
        return f"{sign}{value:.{digits}g}"
    places = max(0, digits - 1 - math.floor(math.log10(abs(value))))
    text = f"{value:,.{places}f}"
    return sign + (text.rstrip("0").rstrip(".") if places else text)


def percent(share: float) -> str:
    """Write a share so that only certainty reads as 0% or 100%."""
    if 0 < share < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def joined(parts: Sequence[str], word: str = "and") -> str:
    return f"{', '.join(parts[:-1])} {word} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def names_where(marks: Mask, names: Any, separator: str = ", ") -> Any:
    """For each line of ``marks``, the marked names as one text."""
    words = np.ascontiguousarray(np.packbits(marks, axis=1))
    places, patterns = pd.factorize(words.view(f"V{words.shape[1]}").ravel().astype(object))
    chosen = [
        np.unpackbits(np.frombuffer(each, np.uint8), count=len(names)) > 0 for each in patterns
    ]
    texts = [separator.join(np.array(names, dtype=object)[each]) for each in chosen]
    return np.array(texts, dtype=object)[places]


def shortened(text: str, most: int) -> str:
    """Cut the middle, since long names often differ only at their ends."""
    tail = most // 3
    return text if len(text) <= most else f"{text[: most - tail - 1]}…{text[-tail:]}"
