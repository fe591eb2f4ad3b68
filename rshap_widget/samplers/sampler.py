"""What every sampler offers."""

from abc import ABC, abstractmethod

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.table.causes import Causes


def mirrored_uniforms(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    """Noise, and then its mirror, along the second axis."""
    uniforms = rng.random(shape)
    return np.concatenate([uniforms, 1 - uniforms], axis=1)


class Sampler(ABC):
    """Fitted on reference rows. It holds no random state: the caller brings the noise."""

    draws_per_fit: int | None = None
    """Where fitting is itself random: how many draws to take from one fit before making another.
    Values are then a mean over fits, and their errors include the spread between fits.
    """
    most_fits = 1
    draws_a_coalition = 2
    """An even number of draws that repays the work of getting ready for a coalition."""
    is_linear = False
    """Whether a draw is linear in normal noise, so that noise of 0.5 gives the mean draw."""

    @abstractmethod
    def noise_width(self, causes: Causes) -> int:
        """How many uniform numbers one draw takes."""

    @abstractmethod
    def draw(
        self, rows: Floats, present: Mask, noise: Floats, causes: Causes, fits: Ints | None = None
    ) -> Floats:
        """Complete each row for each coalition, giving coalitions by rows by columns.

        ``present`` is coalitions by columns. ``noise`` is coalitions by rows by at least
        ``noise_width``, or has one row for all rows. ``fits`` numbers the fit to use for each
        coalition.
        """

    def draw_afresh(
        self, row: Floats, present: Mask, causes: Causes, fits: Ints, rng: np.random.Generator
    ) -> Floats:
        """Complete one row ``draws_a_coalition`` times for each coalition.

        No noise is shared between coalitions, which leaves a sampler free to draw more quickly.
        """
        shape = len(present), self.draws_a_coalition // 2, self.noise_width(causes)
        copies = np.tile(row, (self.draws_a_coalition, 1))
        return self.draw(copies, present, mirrored_uniforms(rng, shape), causes, fits)


class WeighingSampler(Sampler):
    """A sampler that draws reference rows by weight, so that a mean over its draws can be exact."""

    values: Floats
    """The reference rows."""

    @abstractmethod
    def weights(self, rows: Floats, given: Mask) -> Floats:
        """Rows by reference rows, given some columns. Each row of weights adds up to one."""
