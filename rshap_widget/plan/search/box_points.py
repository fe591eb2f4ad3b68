"""Points of a box at which to try the model. A coordinate may lie between two choices."""

from collections.abc import Sequence
from math import prod

import numpy as np

from rshap_widget.arrays import Floats, Mask
from rshap_widget.plan.lever import Lever
from rshap_widget.plan.widening import Widening

_LEVERS_FOR_ALL_CORNERS = 10
_ALONG_A_LINE = 32
_BESIDE = np.array([-1, -1e-3, 0, 1e-3, 1])


class BoxPoints:
    """Of the box as it is now. Each method returns points by the box's levers."""

    def __init__(self, levers: Sequence[Lever], widening: Widening) -> None:
        self._sides = list(widening.box.values())
        self._levers = [levers[index] for index in widening.box]
        self.plan = widening.choices[list(widening.box)].astype(float)
        self._is_continuous = np.array([lever.is_continuous for lever in self._levers])
        self.sizes = np.array([len(side) for side in self._sides])
        self._start = np.array(
            [side.index(int(choice)) for side, choice in zip(self._sides, self.plan, strict=True)]
        )
        """Where the plan is along each side. Points are first drawn in such *steps*."""

    @property
    def count(self) -> int:
        """Of the points on the grid."""
        return prod(self.sizes.tolist())

    @property
    def has_gaps(self) -> bool:
        """Whether it holds points that are not on the grid."""
        return bool((self._is_continuous & (self.sizes > 1)).any())

    @property
    def levels(self) -> list[int]:
        """The sizes of the sides that have no order, and more than the plan's own level."""
        return [len(side) for side in self._sides if not isinstance(side, range) and len(side) > 1]

    def _at(self, steps: Floats) -> Floats:
        points = np.where(self._is_continuous, steps, np.rint(steps))
        for column, side in zip(points.T, self._sides, strict=True):
            if isinstance(side, range):
                column[:] += side.start
            else:
                column[:] = np.array(side)[column.astype(np.int64)]
        return points

    def inside(self, points: Floats) -> Mask:
        kept = np.ones(len(points), dtype=bool)
        for column, side in zip(points.T, self._sides, strict=True):
            if isinstance(side, range):
                kept &= (column >= side[0]) & (column <= side[-1])
            else:
                kept &= np.isin(column, side)
        return kept

    def distances(self, points: Floats) -> Floats:
        """From the plan, mostly by the share of the data between."""
        total = np.zeros(len(points))
        for column, lever, choice in zip(points.T, self._levers, self.plan, strict=True):
            if lever.is_ranked:
                total += np.abs(lever.shares[column.astype(np.int64)] - lever.shares[int(choice)])
                total += np.abs(column - choice) / len(lever) / 10
            else:
                total += column != choice
        return total

    def grid(self) -> Floats:
        axes = np.meshgrid(*(np.arange(size) for size in self.sizes), indexing="ij", copy=False)
        return self._at(np.column_stack([axis.ravel() for axis in axes]).astype(float))

    def corners(self, rng: np.random.Generator) -> Floats:
        """All of them, or as many at random as ten levers have."""
        wide = np.flatnonzero(self.sizes > 1)
        if len(wide) <= _LEVERS_FOR_ALL_CORNERS:
            corners, bits = np.ogrid[: 2 ** len(wide), : len(wide)]
            is_far = (corners >> bits) % 2 == 1
        else:
            shape = (1 << _LEVERS_FOR_ALL_CORNERS, len(wide))
            is_far = rng.random(shape) < rng.random((shape[0], 1))
        steps = np.zeros((len(is_far), len(self.sizes)))
        steps[:, wide] = is_far * (self.sizes[wide] - 1)
        return self._at(steps)

    def _along(self, index: int, steps: Floats) -> Floats:
        line = np.tile(self._start.astype(float), (len(steps), 1))
        line[:, index] = steps
        return self._at(line)

    def far_along_longest_side(self) -> Floats:
        """One point, to cut away with all that is beyond it."""
        index = int(self.sizes.argmax())
        start, last = self._start[index], self.sizes[index] - 1
        way = last - start if last - start >= start else -start
        return np.asarray(self._along(index, np.array([start + way - int(way / 5)]))[0])

    def lines(self) -> list[Floats]:
        """Even steps from the plan along each ordered side: the first few, and then all the way."""
        lines = []
        for index, side in enumerate(self._sides):
            if not isinstance(side, range):
                continue
            start = self._start[index]
            for way in (-start, len(side) - 1 - start):
                for stride in {1, max(1, abs(way) // _ALONG_A_LINE)}:
                    lengths = np.arange(0, abs(way) + 1, stride)[: 2 * _ALONG_A_LINE]
                    if len(lengths) > 1:
                        lines.append(self._along(index, start + np.sign(way) * lengths))
        return lines

    def edges(self, rng: np.random.Generator) -> Floats:
        """With one lever away from the plan: at each level, or at every scale from either end."""
        edges = []
        for index, side in enumerate(self._sides):
            steps = np.arange(min(len(side), 1 << _LEVERS_FOR_ALL_CORNERS), dtype=float)
            if isinstance(side, range):
                last = len(side) - 1
                lengths = (10 * last + 1) ** rng.random(_ALONG_A_LINE) / 10 - 0.1
                near = self._start[index] + np.concatenate([lengths, -lengths])
                steps = np.unique(np.clip([*near, *lengths, *(last - lengths)], 0, last))
            edges.append(self._along(index, steps))
        return np.concatenate(edges)

    def beside(self, coordinates: Sequence[Floats]) -> Floats:
        """With one ordered lever at, or next to, each of its ``coordinates`` that is in the box."""
        points = [self.plan[None]]
        for index, side in enumerate(self._sides):
            if isinstance(side, range) and len(coordinates[index]):
                steps = (coordinates[index][:, None] + _BESIDE).ravel() - side.start
                points.append(self._along(index, np.clip(steps, 0, len(side) - 1)))
        return np.concatenate(points)

    def scattered(self, count: int, rng: np.random.Generator) -> Floats:
        """Half are even over the box. The rest crowd its faces, its corners and the plan."""
        shape, half = (count // 2, len(self.sizes)), count // 4
        even, rest = rng.random(shape), rng.random(shape)
        rest = np.where(rng.random(shape) < rng.random((shape[0], 1)), np.rint(rest), rest)
        steps = np.concatenate([even, rest]) * (self.sizes - 1)
        pull = rng.random((half, 1)) ** 3
        pull[::2] = 1 - pull[::2]
        is_ranked = [lever.is_ranked for lever in self._levers]
        steps[-half:] += pull * is_ranked * (self._start - steps[-half:])
        return self._at(np.clip(steps, 0, self.sizes - 1))
