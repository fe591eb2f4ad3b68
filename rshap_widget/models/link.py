"""From a model's summed margins to its output."""

import math
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
from scipy.special import expit, logsumexp

from rshap_widget.arrays import Floats
from rshap_widget.question.points import Points

LinkKind: TypeAlias = Literal[
    "identity", "sigmoid", "softmax", "contrast", "exp", "square", "logit"
]


def logit(probabilities: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log(probabilities) - np.log1p(-probabilities)


def contrast(margins: Floats, index: int) -> Floats:
    """The log-odds of one output of a softmax against the others. The first axis counts them."""
    if len(margins) == 2:
        return np.asarray(margins[index] - margins[1 - index])
    return np.asarray(margins[index] - logsumexp(np.delete(margins, index, axis=0), axis=0))


@dataclass(frozen=True)
class Link:
    """``gain * kind(slope * margin + offset) + shift``. A softmax gives the share of output
    ``index``, and a contrast its log-odds against the other outputs.
    """

    kind: LinkKind = "identity"
    slope: float = 1.0
    offset: float = 0.0
    index: int = 0
    gain: float = 1.0
    """Always 1 for an identity, whose slope is all that the routes for sums read."""
    shift: float = 0.0

    def in_points(self, points: Points) -> "Link":
        """From a link that gives log-odds."""
        if self.kind != "identity":
            return replace(self, gain=points.factor, shift=points.offset)
        slope = points.factor * self.slope
        offset = points.factor * self.offset
        return replace(self, slope=slope, offset=offset, shift=points.offset)

    def score_at(self, output: float) -> float:
        """The least ``slope * margin`` that gives this output. It is infinite if all or none do.

        For a softmax, it is the log-odds against the other outputs together.
        """
        output = (output - self.shift) / self.gain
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
        outputs = self._unscaled(margins)
        if self.gain != 1:
            outputs *= self.gain
        if self.shift:
            outputs += self.shift
        return outputs

    def _unscaled(self, margins: Floats) -> Floats:
        with np.errstate(over="ignore"):
            if self.kind == "softmax":
                return np.asarray(1 / np.exp(margins - margins[self.index]).sum(axis=0))
            if self.kind == "contrast":
                return contrast(margins, self.index)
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
