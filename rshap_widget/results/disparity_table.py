"""The figures of ``disparities`` as plain data, which a review stores. No row is among them."""

import math
from typing import Self

from pydantic import Field, model_validator

from rshap_widget.errors import InputError
from rshap_widget.question.conditions import Condition
from rshap_widget.question.frozen import Frozen
from rshap_widget.question.grouping import Grouping, Levels, find_group
from rshap_widget.question.meanings import Meanings

FEWEST_ROWS = 30
"""A group with fewer is marked as small."""
FOUR_FIFTHS = 0.8


class Ways(Frozen):
    """How those of a group who miss the goal could reach it."""

    n_missing: int = Field(ge=1)
    no_plan: float = Field(ge=0, le=1)
    """Their share that has no plan."""
    no_plan_proved: float = Field(ge=0, le=1)
    """Their share for which it is proved that there is none."""
    median_cost: float | None
    """Among those that have a plan."""


class GroupLine(Frozen):
    name: str
    levels: Levels = Field(min_length=1)
    n: int = Field(ge=1)
    effective_size: float
    rate: float = Field(ge=0, le=1)
    ratio_low: float
    ratio_high: float | None
    """``None`` where there is no upper limit."""
    behind: str | None
    """Of the groups whose rate is shown to be higher, that for which it is clearest."""
    gap: float
    split: tuple[float, ...]
    split_errors: tuple[float, ...]
    """What another seed would change. Zero where the values are exact."""
    ways: Ways | None = None
    """``None`` if nothing may change, or all of the group meets the goal."""

    @property
    def is_small(self) -> bool:
        return round(self.effective_size, 6) < FEWEST_ROWS

    @property
    def has_missing_value(self) -> bool:
        return None in self.levels

    @property
    def highest_ratio(self) -> float:
        return math.inf if self.ratio_high is None else self.ratio_high

    @property
    def is_worse_off(self) -> bool:
        """Whether its interval shows it to be, beside the comparison group."""
        return self.highest_ratio < 1

    @property
    def is_better_off(self) -> bool:
        return self.ratio_low > 1


class DisparityTable(Frozen):
    """Each group's figures beside those of the comparison group, with all that was asked."""

    asked: Grouping
    meanings: Meanings
    features: tuple[str, ...] = Field(min_length=1)
    output_name: str
    """What a gap is measured in."""
    n_rows: int
    rows: str | None
    """The fingerprint of the rows, unless they are all of the data."""
    is_weighted: bool
    lines: tuple[GroupLine, ...] = Field(min_length=2)
    versus: int = Field(ge=0)
    """The position of the comparison group's line."""
    empty: tuple[str, ...] = ()
    """The named groups that no row is in."""
    n_in_no_group: int = 0
    n_in_several: int = 0
    chosen_by_prediction: bool = False
    costs_are_proved: bool = True
    plan_terms: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if self.meanings.goal is None:
            raise InputError("Its groups have no goal to meet.")
        if self.versus >= len(self.lines):
            raise InputError("Its comparison group is none of its groups.")
        for line in self.lines:
            if {len(line.split), len(line.split_errors)} != {len(self.features)}:
                raise InputError(f"The figures of {line.name!r} are not one for each feature.")
        return self

    @property
    def goal(self) -> Condition:
        assert self.meanings.goal is not None
        return self.meanings.goal

    @property
    def comparison(self) -> GroupLine:
        return self.lines[self.versus]

    def ratio(self, line: GroupLine) -> float:
        """Infinite beside a rate of 0, and NaN if both are 0."""
        if line is self.comparison:
            return 1.0
        if self.comparison.rate > 0:
            return line.rate / self.comparison.rate
        return math.inf if line.rate > 0 else math.nan

    def split_of(self, line: GroupLine) -> dict[str, float]:
        """Each feature's part of a group's gap."""
        return dict(zip(self.features, line.split, strict=True))

    def split_errors_of(self, line: GroupLine) -> dict[str, float]:
        return dict(zip(self.features, line.split_errors, strict=True))

    def others(self) -> list[GroupLine]:
        """All but the comparison group: those shown to be worse off first, and then by rate."""
        others = [line for line in self.lines if line is not self.comparison]
        return sorted(others, key=lambda line: (not line.is_worse_off, line.rate))

    def behind_another(self) -> list[tuple[GroupLine, GroupLine]]:
        """Those shown to be worse off only beside some other group, with it. Largest first.

        A comparison group of few rows can be too uncertain to show a gap that two large ones do.
        """
        by_name = {line.name: line for line in self.lines}
        pairs = [
            (line, by_name[line.behind])
            for line in self.others()
            if line.behind in by_name and not line.is_worse_off
        ]
        return sorted(pairs, key=lambda pair: -pair[0].n)

    def find(self, wanted: Levels) -> GroupLine | None:
        """By its name, or by its levels or their codes."""
        spellings = [(line.name, line.levels) for line in self.lines]
        position = find_group(self.asked.by_name(wanted, self.meanings), spellings)
        return None if position is None else self.lines[position]
