"""The Gaussian, copula and default samplers: margins around mixtures."""

from collections.abc import Callable, Iterator
from typing import Literal

import numpy as np
from scipy.special import ndtri

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.cache import Cache
from rshap_widget.errors import InputError, quoted
from rshap_widget.samplers.learning import SEARCH_ROWS, dependent_blocks, learn
from rshap_widget.samplers.margins import Margin, Observed, Ranked, Standardised
from rshap_widget.samplers.mixture import Mixture, draw_component, empty_factors, residual_roots
from rshap_widget.samplers.sampler import Sampler
from rshap_widget.table.causes import Causes
from rshap_widget.table.column import Column
from rshap_widget.table.table import Table

_MARGINS: dict[str, Callable[[Column, Floats], Margin]] = {
    "gaussian": Standardised,
    "copula": Ranked,
    "auto": Observed,
}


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
    covariance = np.atleast_2d(np.cov(scores, rowvar=False))[None]
    return Mixture(
        np.zeros(1),
        scores.mean(axis=0)[None],
        covariance.copy(),
        np.empty((1, 0)),
        np.zeros(1, np.int64),
    )


class LatentSampler(Sampler):
    def __init__(
        self, name: Literal["gaussian", "copula", "auto"], table: Table, seed: int
    ) -> None:
        varying = np.flatnonzero(table.varying())
        if name != "auto":
            _require_numbers(name, table, varying)
        self._constants = table.values[0].copy()
        self._margins: dict[int, Margin] = {
            j: _MARGINS[name](table.columns[j], table.values[:, j]) for j in varying.tolist()
        }
        scored = [j for j, margin in self._margins.items() if margin.has_score]
        levelled = [j for j, margin in self._margins.items() if margin.levels]
        self._score_of = {j: v for v, j in enumerate(scored)}
        self._level_of = {j: v for v, j in enumerate(levelled, len(scored))}
        self._columns = np.array(scored + levelled, dtype=np.int64)
        self._roots: Cache[Floats] = Cache(1024)
        self._blocks: list[tuple[Ints, Mixture]] = []
        latent = self._to_latent(table.values)
        if len(varying) and name != "auto":
            self._blocks = [(np.arange(len(scored)), _one_gaussian(latent))]
        elif len(varying):
            random = np.random.default_rng(seed)
            latent = latent[random.permutation(len(latent))]
            levels = np.array([0] * len(scored) + [self._margins[j].levels for j in levelled])
            blocks = dependent_blocks(latent[:SEARCH_ROWS], levels)
            self._blocks = [(own, learn(latent[:, own], levels[own], random)) for own in blocks]

    def _to_latent(self, values: Floats) -> Floats:
        latent = np.empty((len(values), len(self._columns)))
        for j, margin in self._margins.items():
            score, level = margin.to_latent(values[:, j])
            if score is not None:
                latent[:, self._score_of[j]] = np.where(np.isinf(score), np.nan, score)
            if level is not None:
                latent[:, self._level_of[j]] = level
        return latent

    def _steps(self, block: int, causes: Causes) -> Iterator[tuple[Mask, Mask, bool]]:
        columns = self._columns[self._blocks[block][0]]
        members, parents = causes.members[:, columns], causes.parents[:, columns]
        for step in np.flatnonzero(members.any(axis=1)):
            yield members[step].copy(), parents[step].copy(), bool(causes.confounded[step])

    def noise_width(self, causes: Causes) -> int:
        mixed = [b for b, (_, mixture) in enumerate(self._blocks) if len(mixture.log_weights) > 1]
        return len(self._columns) + sum(1 for block in mixed for _ in self._steps(block, causes))

    def _draw_latent(
        self, rows: Floats, present: Mask, noise: Floats, causes: Causes
    ) -> dict[int, Floats]:
        latent = self._to_latent(rows)
        drawn: dict[int, Floats] = {}
        chooser = len(self._columns)
        for block, (own, mixture) in enumerate(self._blocks):
            state = np.repeat(latent[None, :, own], len(present), axis=0)
            shocks = noise.take(own, axis=2)
            width = mixture.means.shape[1]
            shocks[..., :width] = ndtri(shocks[..., :width])
            held = present.take(self._columns[own], axis=1)
            for members, parents, confounded in self._steps(block, causes):
                key = block, members.tobytes(), parents.tobytes()
                roots = self._roots.get(key, lambda: residual_roots(mixture, members, parents))  # noqa: B023
                choosers = noise[..., min(chooser, noise.shape[2] - 1)].copy()
                chooser += len(mixture.log_weights) > 1
                draw_component(
                    mixture,
                    empty_factors(mixture),
                    roots,
                    state,
                    held,
                    members,
                    parents,
                    confounded,
                    shocks,
                    choosers,
                )
            drawn.update(zip(own.tolist(), np.moveaxis(state, 2, 0), strict=True))
        return drawn

    def draw(self, rows: Floats, present: Mask, noise: Floats, causes: Causes) -> Floats:
        latent = self._draw_latent(rows, present, noise, causes)
        completed = np.empty((rows.shape[1], len(present), len(rows)))
        for j, column in enumerate(completed):
            absent = ~present[:, j]
            column[~absent] = rows[:, j]
            if j not in self._margins:
                column[absent] = self._constants[j]
                continue
            score, level = (
                latent[of[j]][absent] if j in of else None
                for of in (self._score_of, self._level_of)
            )
            column[absent] = self._margins[j].from_latent(score, level)
        return np.moveaxis(completed, 0, 2)
