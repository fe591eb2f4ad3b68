"""The Gaussian, copula and default samplers: margins around mixtures."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import Literal

import numpy as np
from scipy.special import ndtri

from rshap_widget import limits
from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.cache import Cache
from rshap_widget.errors import InputError, quoted
from rshap_widget.samplers.blocks import independent_blocks
from rshap_widget.samplers.marginals import MarginalTransform, Observed, Ranked, Standardised
from rshap_widget.samplers.mixture import Mixture, draw_component, empty_factors, residual_roots
from rshap_widget.samplers.restarts import Restarts, evenly_spaced
from rshap_widget.samplers.sampler import Sampler
from rshap_widget.table.causes import Causes
from rshap_widget.table.column import Column
from rshap_widget.table.distinct import row_hashes
from rshap_widget.table.table import Table

_MARGINS: dict[str, Callable[[Column, Floats], MarginalTransform]] = {
    "gaussian": Standardised,
    "copula": Ranked,
    "auto": Observed,
}
_BLOCK_TEST_ROWS = 20_000
_FEWEST_FITS, _MOST_FITS = 16, 2048
_MOST_CELLS = 1 << 24
_FEWEST_DRAWS_A_FIT = 256
# Fitting gets about a quarter of the time that one row's draws take.
_OPERATIONS_A_DRAW = 100_000


def _require_numbers(name: str, table: Table, varying: Ints) -> None:
    for cause, unfit in [
        ("holds categories", [j for j in varying if table.columns[j].kind == "category"]),
        ("has gaps", [j for j in varying if not np.isfinite(table.values[:, j]).all()]),
    ]:
        if unfit:
            raise InputError(
                f"The {name} sampler needs numbers with no gaps, and "
                f"{quoted(table.names[j] for j in unfit)} {cause}. Use the 'auto' sampler."
            )


def _one_gaussian(scores: Floats) -> Mixture:
    return Mixture(
        log_weights=np.zeros(1),
        means=scores.mean(axis=0)[None],
        covariances=np.atleast_2d(np.cov(scores, rowvar=False))[None].copy(),
        chances=np.empty((1, 0)),
        log_chances=np.empty((0, 1)),
        level_starts=np.zeros(1, np.int64),
    )


class _Fit:
    """A mixture, and what drawing each causal component from it needs."""

    def __init__(self, mixture: Mixture) -> None:
        self.mixture = mixture
        self._roots: Cache[Floats] = Cache(64)

    def roots(self, members: Mask, parents: Mask) -> Floats:
        key = members.tobytes(), parents.tobytes()
        return self._roots.get(key, lambda: residual_roots(self.mixture, members, parents))


class _Block:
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
        self._fits: Cache[_Fit] = Cache(_MOST_FITS)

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


def _fixed(mixture: Mixture, _number: int) -> Mixture:
    return mixture


def _restarted(restarts: Restarts, seed: tuple[int, ...], number: int) -> Mixture:
    return restarts.fit(np.random.default_rng([*seed, number]))


class LatentSampler(Sampler):
    def __init__(
        self, name: Literal["gaussian", "copula", "auto"], table: Table, seed: int
    ) -> None:
        varying = np.flatnonzero(table.varying())
        if name != "auto":
            _require_numbers(name, table, varying)
        self.is_linear = name == "gaussian"
        self._constants = table.values[0].copy()
        self._margins: dict[int, MarginalTransform] = {
            j: _MARGINS[name](table.columns[j], table.values[:, j]) for j in varying.tolist()
        }
        scored = [j for j, margin in self._margins.items() if margin.has_score]
        levelled = [j for j, margin in self._margins.items() if margin.levels]
        self._score_of = {j: v for v, j in enumerate(scored)}
        self._level_of = {j: v for v, j in enumerate(levelled, len(scored))}
        self._columns = np.array(scored + levelled, dtype=np.int64)
        self._blocks: list[_Block] = []
        if not len(varying):
            return
        latent = self._to_latent(table.values)
        if name == "auto":
            levels = [0] * len(scored) + [self._margins[j].levels for j in levelled]
            self._learn_blocks(latent, np.array(levels), seed)
        else:
            make = partial(_fixed, _one_gaussian(latent))
            self._blocks.append(_Block(np.arange(len(scored)), len(scored), make))

    def _learn_blocks(self, latent: Floats, levels: Ints, seed: int) -> None:
        limits.SAMPLER_LEVELS.check(int(levels.sum()))
        # In an order of their own, so that the order of the table's rows plays no part.
        latent = latent[np.argsort(row_hashes(latent), kind="stable")]
        tested = latent[evenly_spaced(len(latent), _BLOCK_TEST_ROWS)]
        random_blocks = []
        for number, variables in enumerate(independent_blocks(tested, levels)):
            restarts = Restarts(latent[:, variables], levels[variables])
            width = int((levels[variables] == 0).sum())
            make = partial(_restarted, restarts, (seed, number))
            self._blocks.append(_Block(variables, width, make, is_random=restarts.is_random))
            if restarts.is_random:
                random_blocks.append(restarts)
        if random_blocks:
            operations = sum(each.operations for each in random_blocks)
            self.draws_per_fit = max(_FEWEST_DRAWS_A_FIT, int(operations / _OPERATIONS_A_DRAW))
            affordable = _MOST_CELLS // sum(each.cells for each in random_blocks)
            self.most_fits = int(np.clip(affordable, _FEWEST_FITS, _MOST_FITS))

    def _to_latent(self, values: Floats) -> Floats:
        latent = np.empty((len(values), len(self._columns)))
        for j, margin in self._margins.items():
            score, level = margin.to_latent(values[:, j])
            if score is not None:
                latent[:, self._score_of[j]] = np.where(np.isinf(score), np.nan, score)
            if level is not None:
                latent[:, self._level_of[j]] = level
        return latent

    def _steps(self, block: _Block, causes: Causes) -> Iterator[tuple[Mask, Mask, bool]]:
        """For each causal component that has some of the block: its members and its parents."""
        columns = self._columns[block.variables]
        members, parents = causes.members[:, columns], causes.parents[:, columns]
        for step in np.flatnonzero(members.any(axis=1)):
            yield members[step].copy(), parents[step].copy(), bool(causes.confounded[step])

    def noise_width(self, causes: Causes) -> int:
        """One number for each variable, and one for each choice among a mixture's parts."""
        mixed = [block for block in self._blocks if block.is_random]
        return len(self._columns) + sum(len(list(self._steps(block, causes))) for block in mixed)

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
            for members, parents, confounded in self._steps(block, causes):
                choosers = noise[..., min(chooser, noise.shape[2] - 1)].copy()
                if block.is_random:
                    chooser += 1
                for fit, run in block.runs(fits):
                    draw_component(
                        fit.mixture,
                        empty_factors(fit.mixture),
                        fit.roots(members, parents),
                        state[run],
                        held[run],
                        members,
                        parents,
                        confounded,
                        shocks[run],
                        choosers[run],
                    )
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
            if j not in self._margins:
                column[absent] = self._constants[j]
                continue
            score = latent[self._score_of[j]][absent] if j in self._score_of else None
            level = latent[self._level_of[j]][absent] if j in self._level_of else None
            column[absent] = self._margins[j].from_latent(score, level)
        return np.moveaxis(completed, 0, 2)

    def draw(
        self, rows: Floats, present: Mask, noise: Floats, causes: Causes, fits: Ints | None = None
    ) -> Floats:
        if fits is None or self.draws_per_fit is None:
            return self._draw_in_order(rows, present, noise, causes, np.zeros(len(present), int))
        order = np.argsort(fits, kind="stable")
        completed = self._draw_in_order(rows, present[order], noise[order], causes, fits[order])
        return np.asarray(completed[np.argsort(order)])
