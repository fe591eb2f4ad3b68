"""The design matrix of a statistical model, as a step between the table and a linear core."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from rshap_widget.arrays import Floats


class DesignColumn(NamedTuple):
    position: int
    """The one input that it is made from."""
    is_copy: bool
    """Whether it is that input as it stands."""


@dataclass
class Design(ABC):
    columns: Sequence[DesignColumn]

    @abstractmethod
    def transform(self, inputs: Any) -> Floats:
        """Rows by the design's columns, without an intercept."""
