"""What a caller may choose about a chart."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    """Each chart reads those that bear on it. The defaults suit a printed figure."""

    row: int | None = None
    """The position of the one row to show; ``None`` for the mean of all."""
    feature: str | None = None
    colour: str | None = None
    """The feature or context column that colours a dependence plot."""
    levels_as_lanes: bool = False
    """Whether a category's dependence plot lies on its side, where every name has room."""
    max_rows: int | None = None
    """The most rows in a dependence plot."""
    max_features: int | None = 10
    """The most lanes for features; ``None`` gives each its own."""
    max_points: int = 20_000
    name_width: int = 44
    """The room for a lane's name, in the widths of a digit."""
