"""The look that all Matplotlib charts share."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes

# Without this, Matplotlib reads a pair of dollar signs in a name as mathematics.
PLAIN: dict[str, Any] = {"parse_math": False}


def height_for(lines: int) -> float:
    return 1.2 + 0.36 * lines


def new_axes(ax: Axes | None, lines: int) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=(7.2, height_for(lines)), layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_axisbelow(True)
    return ax


def label_lines(ax: Axes, labels: Sequence[str]) -> None:
    """Name horizontal lines from the top down."""
    ax.set_yticks(range(len(labels)), labels, **PLAIN)
    ax.set_ylim(len(labels) - 0.4, -0.6)
    ax.spines["left"].set_visible(False)
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="x", alpha=0.25)


def write_beside(ax: Axes, text: str, x: float, y: float) -> None:
    ax.annotate(
        text, (x, y), (5, 0), textcoords="offset points", va="center", fontsize="small", **PLAIN
    )
