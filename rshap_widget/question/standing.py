"""Where some rows stand against the explainer's goal."""

from dataclasses import dataclass

from rshap_widget.arrays import Mask


@dataclass(frozen=True, eq=False)
class Standing:
    cut_offs: tuple[float, ...] = ()
    """Lowest first, on the explained scale. There are none where that scale has no fixed one."""
    meets_goal: Mask | None = None
    """By row. ``None`` without a goal, or if the rows lack a context column that it reads."""
