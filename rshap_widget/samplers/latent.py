"""What samplers over latent variables share: marginal transforms around mixtures."""

from abc import abstractmethod
from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import ndtri

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.cache import Cache
from rshap_widget.samplers.cholesky import empty_factors
from rshap_widget.samplers.draws import Batch, Component, draw_component, residual_roots
from rshap_widget.samplers.marginals import MarginalTransform
from rshap_widget.samplers.mixture import Mixture
from rshap_widget.samplers.precision import Precisions, draw_by_precision, precisions_of
from rshap_widget.samplers.sampler import Sampler, mirrored_uniforms
from rshap_widget.table.causes import Causes
from rshap_widget.table.column import Column
from rshap_widget.table.table import Table, split_by

MOST_FITS = 2048
_MOST_COMPONENTS = 64


class _Fit:
    """A mixture, and what drawing each causal component from it needs."""

    def __init__(self, mixture: Mixture) -> None:
        self._mixture = mixture
        self._roots: Cache[Floats] = Cache(_MOST_COMPONENTS)
        self._precisions: Cache[Precisions | None] = Cache(_MOST_COMPONENTS)

    def draw(self, component: Component, batch: Batch, coalitions: Ints) -> None:
        mixture = self._mixture
        roots = self._roots.get(_key(component), lambda: residual_roots(mixture, component))
        factors = empty_factors(mixture.covariances)
        draw_component(mixture, factors, roots, component, batch, coalitions)

    def draw_quickly(self, component: Component, batch: Batch, coalitions: Ints) -> None:
        """Factorise on the given scores or on the unknown ones, whichever costs less."""
        mixture = self._mixture
        precisions = self._precisions.get(
            _key(component), lambda: precisions_of(mixture, component)
        )
        if precisions is None:
            self.draw(component, batch, coalitions)
            return
        width = mixture.means.shape[1]
        members = component.members[:width]
        informing = np.zeros(len(coalitions), np.int64)
        if not component.confounded:
            informing = (batch.present[coalitions, :width] & members).sum(axis=1)
        given = informing + component.parents[:width].sum()
        few_unknown = members.sum() - informing <= given
        if few_unknown.any():
            factors = empty_factors(mixture.covariances)
            some = coalitions[few_unknown]
            draw_by_precision(mixture, factors, precisions, component, batch, some)
        if not few_unknown.all():
            self.draw(component, batch, coalitions[~few_unknown])


def _key(component: Component) -> tuple[bytes, bytes]:
    return component.members.tobytes(), component.parents.tobytes()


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

    def runs(self, fits: Ints) -> Iterator[tuple[_Fit, Ints]]:
        """Each fit in a list, with the positions that name it."""
        if not self.is_random:
            yield self._fit(0), np.arange(len(fits))
            return
        numbers, labels = np.unique(fits, return_inverse=True)
        for number, positions in zip(numbers.tolist(), split_by(labels), strict=True):
            yield self._fit(number), positions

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

    def _complete(self, rows: Floats, present: Mask, drawn: list[Floats], copies: int) -> Floats:
        """Coalitions by rows by columns, from each block's latent rows."""
        latent: dict[int, Floats] = {}
        for block, state in zip(self._blocks, drawn, strict=True):
            by_variable = np.ascontiguousarray(np.moveaxis(state, 2, 0))
            latent.update(zip(block.variables.tolist(), by_variable, strict=True))
        completed = np.empty((rows.shape[1], len(present), copies * len(rows)))
        held = np.ascontiguousarray(present.T).repeat(completed.shape[2], axis=1)
        for j, column in enumerate(completed):
            values = self._constants[j]
            if j in self._transforms:
                score = latent[self._score_of[j]] if j in self._score_of else None
                level = latent[self._level_of[j]] if j in self._level_of else None
                values = self._transforms[j].from_latent(score, level)
            column[:] = np.where(held[j].reshape(column.shape), rows[:, j], values)
        return np.moveaxis(completed, 0, 2)

    def _start(self, block: Block, latent: Floats, present: Mask) -> tuple[Floats, Mask]:
        """A block's latent rows for each coalition, and which of their variables are present."""
        state = np.repeat(latent[None, :, block.variables], len(present), axis=0)
        return state, present.take(self._columns[block.variables], axis=1)

    def draw(
        self, rows: Floats, present: Mask, noise: Floats, causes: Causes, fits: Ints | None = None
    ) -> Floats:
        if fits is None:
            fits = np.zeros(len(present), np.int64)
        latent = self._to_latent(rows)
        drawn = []
        chooser = len(self._columns)
        for block in self._blocks:
            state, held = self._start(block, latent, present)
            shocks = noise.take(block.variables, axis=2)
            shocks[..., : block.width] = ndtri(shocks[..., : block.width])
            for component in self._components(block, causes):
                choosers = noise[..., min(chooser, noise.shape[2] - 1)].copy()
                if block.is_random:
                    chooser += 1
                for fit, coalitions in block.runs(fits):
                    fit.draw(component, Batch(state, held, shocks, choosers), coalitions)
            drawn.append(state)
        return self._complete(rows, present, drawn, copies=1)

    def draw_afresh(
        self, row: Floats, present: Mask, causes: Causes, fits: Ints, rng: np.random.Generator
    ) -> Floats:
        latent = self._to_latent(row[None]).repeat(2, axis=0)
        pairs = len(present), 1
        drawn = []
        for block in self._blocks:
            state, held = self._start(block, latent, present)
            shocks = _mirrored_normals(rng, (*pairs, block.width))
            if len(block.variables) > block.width:
                of_levels = mirrored_uniforms(rng, (*pairs, len(block.variables) - block.width))
                shocks = np.concatenate([shocks, of_levels], axis=2)
            for component in self._components(block, causes):
                batch = Batch(state, held, shocks, mirrored_uniforms(rng, pairs), is_mirrored=True)
                for fit, coalitions in block.runs(fits):
                    fit.draw_quickly(component, batch, coalitions)
            drawn.append(state)
        return self._complete(row[None], present, drawn, copies=2)


def _mirrored_normals(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    normals = rng.standard_normal(shape)
    return np.concatenate([normals, -normals], axis=1)
