"""References whose rows are made up: held, shuffled or uniform."""

import numpy as np

from rshap_widget.arrays import Floats, Mask
from rshap_widget.errors import InputError
from rshap_widget.question.feature import Feature
from rshap_widget.question.frozen import Scalar
from rshap_widget.question.meanings import Meanings
from rshap_widget.question.references import Uniform
from rshap_widget.samplers.sampler import Sampler
from rshap_widget.table.causes import Causes
from rshap_widget.table.column import Column
from rshap_widget.table.levels import in_stated_order, typed_code
from rshap_widget.table.players import Players
from rshap_widget.table.table import Table
from rshap_widget.work import batches

_MOST_FITS = 64
_ROWS_AT_ONCE = 1 << 14


def draw_responses(values: Floats, held: Mask, sampler: Sampler, causes: Causes, seed: int) -> None:
    """Draw anew, in place, the columns that respond to the ``held`` ones."""
    rng, kept = np.random.default_rng(seed), ~causes.responders(held)
    width, fits = max(1, sampler.noise_width(causes)), min(sampler.most_fits, _MOST_FITS)
    for fit in range(fits):
        rows = values[fit::fits]
        for part in batches(len(rows), _ROWS_AT_ONCE):
            noise = rng.random((1, len(rows[part]), width))
            rows[part] = sampler.draw(rows[part], kept[None], noise, causes, np.array([fit]))[0]


def _dealt(values: Floats, weights: Floats, rng: np.random.Generator) -> Floats:
    """Deal the values out to the rows, so that each value keeps about its share of the weight.

    A plain shuffle would part values from their weights. So the sorted values and the shuffled
    rows are laid along one line, each as long as its weight, and a row takes a value beside it.
    """
    in_order = np.lexsort(values.T)
    rows = rng.permutation(len(values))
    points = np.empty(len(values))
    points[rows] = weights[rows].cumsum() - weights[rows] * rng.random(len(values))
    beside = weights[in_order].cumsum()[:-1].searchsorted(points)
    return values[in_order[beside]]


def shuffled(table: Table, weights: Floats | None, players: Players, seed: int) -> Table:
    """Each feature in a random order of its own."""
    rng, values = np.random.default_rng(seed), np.empty_like(table.values)
    for player in range(len(players)):
        columns = players.of_column == player
        if weights is None:
            values[:, columns] = table.values[:, columns][rng.permutation(len(table))]
        else:
            values[:, columns] = _dealt(table.values[:, columns], weights, rng)
    return table.holding(values)


def uniform_values(uniform: Uniform, data: Table, meanings: Meanings, seed: int) -> Floats:
    """Sobol points, spread over each column's bounds, range or levels."""
    from scipy.stats import qmc

    bounds = {data.position(name): ends for name, ends in uniform.bounds.items()}
    log_count = (uniform.n - 1).bit_length()
    points = qmc.Sobol(len(data.columns), seed=seed).random_base2(log_count)[: uniform.n]
    for j, column in enumerate(data.columns):
        values, feature = data.values[:, j], meanings.of(column.name)
        if j in bounds:
            points[:, j] = _spread_between(points[:, j], column, feature, values, bounds[j])
        else:
            points[:, j] = _spread(points[:, j], column, values, None)
    return np.asarray(points)


def _spread_between(
    uniforms: Floats, column: Column, feature: Feature, values: Floats, ends: tuple[Scalar, Scalar]
) -> Floats:
    """The ends may be names of codes, and a stated order says what lies between them."""
    low, high = (typed_code(column, feature, end) for end in ends)
    ordered, ranks = in_stated_order(column, feature, values)
    if ordered is column:
        return _spread(uniforms, column, values, (low, high))
    levels = np.unique(values[(ranks >= ordered.literal(low)) & (ranks <= ordered.literal(high))])
    if not len(levels):
        raise InputError(f"The bounds of {column.name!r} hold no value: give (low, high).")
    return np.asarray(levels[(uniforms * len(levels)).astype(int)])


def _spread(
    uniforms: Floats, column: Column, values: Floats, bounds: tuple[Scalar, Scalar] | None
) -> Floats:
    known = values[np.isfinite(values)]
    if bounds is not None:
        if not column.is_ordered:
            raise InputError(f"Column {column.name!r} holds categories, which have no bounds.")
        low, high = map(column.literal_in_order, bounds)
    elif not len(known):
        return np.full(len(uniforms), np.nan)
    elif column.kind == "category":
        levels = np.unique(known)
        return np.asarray(levels[(uniforms * len(levels)).astype(int)])
    else:
        low, high = known.min(), known.max()
    if column.is_whole:
        # Each whole number gets the half step on either side of it.
        low, high = np.ceil(low) - 0.5, np.floor(high) + 0.5
    if low > high or (column.is_whole and low == high):
        raise InputError(f"The bounds of {column.name!r} hold no value: give (low, high).")
    return column.rounded(low + uniforms * (high - low))
