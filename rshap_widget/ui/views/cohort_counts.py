"""How many rows a reference has, in words that are true of a whole cohort."""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Ints
from rshap_widget.question.frozen import Frozen


class CohortCount(Frozen):
    sizes: str
    """Such as "12 to 240"."""
    remarks: list[str]
    nobody: str
    """Says how many explained rows have no reference, if any."""


class Sizes(NamedTuple):
    """Of the references of a cohort's rows, or of some of them."""

    counted: Ints
    n_explained: int

    @property
    def is_partial(self) -> bool:
        return len(self.counted) < self.n_explained

    def span(self, joint: str) -> str:
        low = self.counted.min()
        high = self.counted.max()
        text = f"{low:,}" if low == high else f"{low:,}{joint}{high:,}"
        return f"about {text}" if self.is_partial else text

    def _nobody(self) -> str:
        count = np.count_nonzero(self.counted == 0)
        if not count:
            return ""
        which = "rows counted" if self.is_partial else "explained rows"
        verb = "has" if count == 1 else "have"
        return f"{count:,} of the {len(self.counted):,} {which} {verb} nobody to compare with."

    def view(self, example: str) -> CohortCount:
        remarks = [f"The blue bars and the list of rows are those for {example}."]
        if self.is_partial:
            share = f"{len(self.counted):,} of the {self.n_explained:,}"
            remarks.insert(0, f"Counted for only {share} explained rows.")
        return CohortCount(sizes=self.span(" to "), remarks=remarks, nobody=self._nobody())
