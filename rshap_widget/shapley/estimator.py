"""What every way of computing Shapley values offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Mask
from rshap_widget.shapley.game import Game


class Route(NamedTuple):
    """How values were computed. A result's ``method`` is this in words."""

    name: str
    is_exact: bool

    def __str__(self) -> str:
        return f"{'exact' if self.is_exact else 'sampled'} ({self.name})"


@dataclass(frozen=True)
class Estimate:
    values: Floats
    """Rows by players."""
    errors: Floats | None = None
    """Standard errors, or ``None`` where the values are exact."""
    deviations: Floats | None = None
    """Rows by ``RESAMPLES`` by players: independent parts of the reference's sampling error."""
    is_final: bool = True
    reference_errors: Floats | None = None
    """Where ``deviations`` hold noise as well, and would overstate them."""
    is_for_means: bool = False
    """Whether it aims at means over rows, and not at each row's tolerance."""


@dataclass(frozen=True)
class StoppingRule:
    tolerance: float
    evaluations: int
    """The most that one row may take."""

    def is_met(self, values: Floats, errors: Floats) -> Mask:
        return within_tolerance(values, errors, self.tolerance)


def within_tolerance(values: Floats, errors: Floats, tolerance: float) -> Mask:
    """For each row, whether every error is within that share of its largest value."""
    largest = np.abs(values).max(axis=-1, initial=0)
    return np.asarray(errors.max(axis=-1, initial=0) <= max(tolerance, 1e-12) * largest)


def nearness(values: Floats, errors: Floats, tolerance: float) -> Floats:
    """For each row, about what share it has had of the draws that the tolerance needs."""
    allowed = tolerance * np.abs(values).max(axis=-1, initial=0)
    worst = errors.max(axis=-1, initial=0)
    ratios = np.divide(allowed, worst, out=np.ones(np.shape(worst)), where=worst > allowed)
    return np.asarray(ratios**2)


class Estimator(ABC):
    route: Route

    @abstractmethod
    def estimates(self, game: Game) -> Iterator[Estimate]:
        """Ever better estimates, of which the last is final.

        Each builds on the work of those before, and holds only until the next is asked for.
        """

    def share_done(self, estimate: Estimate, tolerance: float) -> float:
        """As far as its errors tell. An estimator that knows more calls ``progress.report``."""
        if estimate.errors is None:
            return 0.0
        return float(nearness(estimate.values, estimate.errors, tolerance).mean())

    def final_estimate(self, game: Game) -> Estimate:
        *_, last = self.estimates(game)
        return last
