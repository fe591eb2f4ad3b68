"""The gap between two groups' means: what it may be, and whether it is past a threshold."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Floats, Mask
from rshap_widget.decide.mean_intervals import UNBOUNDED, Bounds, draws_of_mean
from rshap_widget.question.audit import Direction
from rshap_widget.results.audit import Finding, Gap
from rshap_widget.table import weighted

_SURE = 0.95


@dataclass(frozen=True, eq=False)
class Sides:
    """Two groups among some rows, and those rows' weights."""

    group: Mask
    versus: Mask
    weights: Floats | None

    def __iter__(self) -> Iterator[Mask]:
        return iter((self.group, self.versus))

    def weights_of(self, side: Mask) -> Floats | None:
        return weighted.take(self.weights, side)

    def means(self, by_row: Floats) -> list[Floats]:
        return [weighted.mean(by_row[side], self.weights_of(side)) for side in self]

    def gap(self, by_row: Floats) -> Floats:
        group, versus = self.means(by_row)
        return np.asarray(group - versus)

    def residuals(self, by_row: Floats) -> Floats:
        """How far each row is from the mean of its own group."""
        parts = [
            by_row[side] - weighted.mean(by_row[side], self.weights_of(side))
            for side in self
            if side.any()
        ]
        return np.concatenate([np.empty(0), *parts])


def draws_of_gap(
    by_row: Floats,
    sides: Sides,
    rng: np.random.Generator,
    more_residuals: Floats | None = None,
    bounds: Bounds = UNBOUNDED,
) -> Floats:
    """``more_residuals`` are those of the same figure in further rows of the two groups."""
    residuals = sides.residuals(by_row)
    if more_residuals is not None and len(more_residuals) > len(residuals):
        residuals = np.concatenate([residuals, more_residuals])
    # The pool moves to each group's own mean, so that a wide gap is not taken for a wide spread.
    group, versus = (
        draws_of_mean(by_row[side], sides.weights_of(side), mean + residuals, rng, bounds)
        for side, mean in zip(sides, sides.means(by_row), strict=True)
    )
    return group - versus


def finding_at(credence: float) -> Finding:
    if credence >= _SURE:
        return "material"
    if credence <= 1 - _SURE:
        return "immaterial"
    return "inconclusive"


def judged(gap: float, draws: Floats, threshold: float, direction: Direction | None) -> Gap:
    """Hold a gap against a threshold of 0 or more.

    A very wide interval lies nearly all outside a narrow threshold, half on either side. That is no
    evidence of a gap, so for a material finding, belief in one side counts against the other.

    >>> vague = judged(0.0, np.linspace(-100, 100, 1000), 1.0, None)
    >>> vague.credence, vague.finding
    (0.99, 'inconclusive')
    """
    higher = float((draws > threshold).mean())
    lower = float((draws < -threshold).mean())
    one_way = abs(higher - lower) >= _SURE
    credences = {"higher": higher, "lower": lower, None: float((np.abs(draws) > threshold).mean())}
    either_way = finding_at(credences[None])
    if either_way == "material" and not one_way:
        either_way = "inconclusive"
    return Gap(
        gap=gap,
        interval=tuple(np.quantile(draws, [0.025, 0.975])),
        credence=credences[direction],
        finding=either_way if direction is None else finding_at(credences[direction]),
        either_way=either_way,
    )
