"""From a model's summed margins to its output."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from scipy.special import expit

from rshap_widget.arrays import Floats

LinkKind: TypeAlias = Literal[
    "identity", "sigmoid", "softmax", "contrast", "exp", "square", "logit"
]


def logit(probabilities: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log(probabilities) - np.log1p(-probabilities)


@dataclass(frozen=True)
class Link:
    """``kind(slope * margin + offset)``. A softmax gives the share of output ``index``, and a
    contrast its lead over the one other output.
    """

    kind: LinkKind = "identity"
    slope: float = 1.0
    offset: float = 0.0
    index: int = 0

    def score_at(self, output: float) -> float:
        """The least ``slope * margin`` that gives this output. It is infinite if all or none do.

        For a softmax, it is the log-odds against the other outputs together.
        """
        if self.kind in ("sigmoid", "softmax"):
            score = float(logit(np.clip(np.array(output), 0, 1)))
        elif self.kind == "exp":
            score = math.log(output) if output > 0 else -math.inf
        elif self.kind == "square":
            score = math.copysign(math.sqrt(abs(output)), output)
        elif self.kind == "logit":
            score = float(expit(output))
        else:
            score = output
        return score - self.offset

    def __call__(self, margins: Floats) -> Floats:
        """Apply to margins whose first axis counts outputs."""
        with np.errstate(over="ignore"):
            if self.kind == "softmax":
                return np.asarray(1 / np.exp(margins - margins[self.index]).sum(axis=0))
            if self.kind == "contrast":
                return np.asarray(margins[self.index] - margins[1 - self.index])
            if self.kind == "sigmoid":
                odds: Floats = margins[0] * -self.slope
                odds -= self.offset
                np.exp(odds, out=odds)
                odds += 1
                return np.reciprocal(odds, out=odds)
            score: Floats = self.slope * margins[0] + self.offset
            if self.kind == "exp":
                return np.exp(score)
            if self.kind == "square":
                return score * np.abs(score)
            return logit(score) if self.kind == "logit" else score
