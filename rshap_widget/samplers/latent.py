"""What samplers over latent variables share: marginal transforms around mixtures."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
from scipy.special import ndtri

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.cache import Cache
from rshap_widget.samplers.cholesky import empty_factors
from rshap_widget.samplers.draws import Component, draw_component, residual_roots
from rshap_widget.samplers.marginals import MarginalTransform
from rshap_widget.samplers.mixture import Mixture
from rshap_widget.samplers.sampler import Sampler
from rshap_widget.table.causes import Causes
from rshap_widget.table.column import Column
from rshap_widget.table.table import Table

MOST_FITS = 2048


class _Fit:
    """A mixture, and what drawing each causal component from it needs."""

    def __init__(self, mixture: Mixture) -> None:
        self._mixture = mixture
        self._roots: Cache[Floats] = Cache(64)

    def draw(
        self, component: Component, rows: Floats, present: Mask, noise: Floats, choosers: Floats
    ) -> None:
        mixture = self._mixture
        key = component.members.tobytes(), component.parents.tobytes()
        roots = self._roots.get(key, lambda: residual_roots(mixture, component))
        factors = empty_factors(mixture.covariances)
        draw_component(mixture, factors, roots, component, rows, present, noise, choosers)


class Block:
    """Latent variables that depend on each other. ``make`` gives the mixture of a numbered fit."""

    def __init__(
        self,
        variables: Ints,
        width: int,
        make: Callable[[int], Mixture],
        *,
        is_random: bool = False,
    ) -> None:
        self.variables = variables
        self.width = width
        """How many of the variables are scores."""
        self.is_random = is_random
        self._make = make
        self._fits: Cache[_Fit] = Cache(MOST_FITS)

    def runs(self, fits: Ints) -> Iterator[tuple[_Fit, slice]]:
        """Each fit in a sorted list, with the part of the list that names it."""
        if not self.is_random:
            yield self._fit(0), slice(None)
            return
        numbers, starts = np.unique(fits, return_index=True)
        for number, (start, stop) in zip(numbers, pairwise([*starts, len(fits)]), strict=True):
            yield self._fit(int(number)), slice(start, stop)

    def _fit(self, number: int) -> _Fit:
        return self._fits.get(number, lambda: _Fit(self._make(number)))


class LatentSampler(Sampler):
    """Turns each column that varies into a score, a level or both, and draws those."""

    def __init__(
        self,
        table: Table,
        seed: int,
        weights: Floats | None,
        transform: Callable[[Column, Floats, Floats | None], MarginalTransform],
    ) -> None:
        varying = np.flatnonzero(table.varying()).tolist()
        self._constants = table.values[0].copy()
        self._transforms = {
            j: transform(table.columns[j], table.values[:, j], weights) for j in varying
        }
        scored = [j for j, transform in self._transforms.items() if transform.has_score]
        levelled = [j for j, transform in self._transforms.items() if transform.levels]
        self._score_of = {j: variable for variable, j in enumerate(scored)}
        self._level_of = {j: variable for variable, j in enumerate(levelled, len(scored))}
        self._columns = np.array(scored + levelled, dtype=np.int64)
        self._levels = np.array([0] * len(scored) + [self._transforms[j].levels for j in levelled])
        """How many levels each latent variable has, and 0 for a score."""
        self._blocks: list[Block] = []
        if varying:
            self._blocks = self._learn_blocks(self._to_latent(table.values), weights, seed)

    @abstractmethod
    def _learn_blocks(self, latent: Floats, weights: Floats | None, seed: int) -> list[Block]:
        """Model the reference's latent rows, in blocks that are independent of each other."""

    def _to_latent(self, values: Floats) -> Floats:
        latent = np.empty((len(values), len(self._columns)))
        for j, transform in self._transforms.items():
            score, level = transform.to_latent(values[:, j])
            if score is not None:
                latent[:, self._score_of[j]] = np.where(np.isinf(score), np.nan, score)
            if level is not None:
                latent[:, self._level_of[j]] = level
        return latent

    def _components(self, block: Block, causes: Causes) -> Iterator[Component]:
        """The causal components that have some of the block, in order."""
        columns = self._columns[block.variables]
        members, parents = causes.members[:, columns], causes.parents[:, columns]
        for step in np.flatnonzero(members.any(axis=1)):
            yield Component(
                members[step].copy(), parents[step].copy(), bool(causes.confounded[step])
            )

    def noise_width(self, causes: Causes) -> int:
        """One number for each variable, and one for each choice among a mixture's parts."""
        mixed = [block for block in self._blocks if block.is_random]
        return len(self._columns) + sum(
            len(list(self._components(block, causes))) for block in mixed
        )

    def _draw_latent(
        self, rows: Floats, present: Mask, noise: Floats, causes: Causes, fits: Ints
    ) -> dict[int, Floats]:
        latent = self._to_latent(rows)
        drawn: dict[int, Floats] = {}
        chooser = len(self._columns)
        for block in self._blocks:
            state = np.repeat(latent[None, :, block.variables], len(present), axis=0)
            shocks = noise.take(block.variables, axis=2)
            shocks[..., : block.width] = ndtri(shocks[..., : block.width])
            held = present.take(self._columns[block.variables], axis=1)
            for component in self._components(block, causes):
                choosers = noise[..., min(chooser, noise.shape[2] - 1)].copy()
                if block.is_random:
                    chooser += 1
                for fit, run in block.runs(fits):
                    fit.draw(component, state[run], held[run], shocks[run], choosers[run])
            drawn.update(zip(block.variables.tolist(), np.moveaxis(state, 2, 0), strict=True))
        return drawn

    def _draw_in_order(
        self, rows: Floats, present: Mask, noise: Floats, causes: Causes, fits: Ints
    ) -> Floats:
        latent = self._draw_latent(rows, present, noise, causes, fits)
        completed = np.empty((rows.shape[1], len(present), len(rows)))
        for j, column in enumerate(completed):
            absent = ~present[:, j]
            column[~absent] = rows[:, j]
            if j not in self._transforms:
                column[absent] = self._constants[j]
                continue
            score = latent[self._score_of[j]][absent] if j in self._score_of else None
            level = latent[self._level_of[j]][absent] if j in self._level_of else None
            column[absent] = self._transforms[j].from_latent(score, level)
        return np.moveaxis(completed, 0, 2)

    def draw(
        self, rows: Floats, present: Mask, noise: Floats, causes: Causes, fits: Ints | None = None
    ) -> Floats:
        if fits is None or self.draws_per_fit is None:
            return self._draw_in_order(rows, present, noise, causes, np.zeros(len(present), int))
        order = np.argsort(fits, kind="stable")
        completed = self._draw_in_order(rows, present[order], noise[order], causes, fits[order])
        return np.asarray(completed[np.argsort(order)])
