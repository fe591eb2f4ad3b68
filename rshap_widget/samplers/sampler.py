"""What every sampler offers."""

from abc import ABC, abstractmethod

from rshap_widget.arrays import Floats, Mask
from rshap_widget.table.causes import Causes


class Sampler(ABC):
    """Fitted on reference rows. It holds no random state: the caller brings the noise."""

    @abstractmethod
    def noise_width(self, causes: Causes) -> int:
        """How many uniform numbers one draw takes."""

    @abstractmethod
    def draw(self, rows: Floats, present: Mask, noise: Floats, causes: Causes) -> Floats:
        """Complete each row for each coalition, giving coalitions by rows by columns.

        ``present`` is coalitions by columns. ``noise`` is coalitions by rows by at least
        ``noise_width``, or has one line for all rows.
        """
