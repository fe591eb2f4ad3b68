"""Which sampler suits the data: the held-out error of v(S), as shapr's MSEv."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats, Mask
from rshap_widget.data.rows import Rows
from rshap_widget.errors import InputError
from rshap_widget.models.model import Model
from rshap_widget.question.value_functions import SamplerChoice
from rshap_widget.samplers.fitting import fit
from rshap_widget.table.causes import Causes
from rshap_widget.table.table import Table
from rshap_widget.work import batches

_FEWEST_ROWS = 20
_MOST_HELD_OUT = 200
_COALITIONS = 24
_DRAWS = 16


def _errors(
    model: Model,
    choice: SamplerChoice | None,
    fitted_on: Table,
    test: Rows,
    present: Mask,
    seed: int,
) -> Floats:
    """Each held-out row's mean squared error. ``None`` stands for marginal draws."""
    rng, rows = np.random.default_rng(seed), test.table.values
    causes, errors = Causes.unordered(rows.shape[1]), np.zeros(len(rows))
    sampler = None if choice is None else fit(choice, fitted_on, seed)
    for one in batches(len(present), 1):
        given = np.repeat(present[one], _DRAWS, axis=0)
        if sampler is None:
            donors = fitted_on.values[rng.integers(len(fitted_on), size=(_DRAWS, len(rows)))]
            drawn = np.where(given[:, None], rows, donors)
        else:
            noise = rng.random((_DRAWS, len(rows), max(1, sampler.noise_width(causes))))
            drawn = sampler.draw(rows, given, noise, causes, np.arange(_DRAWS))
        table = fitted_on.holding(drawn.reshape(-1, rows.shape[1]))
        outputs = model.predict(table, by_structure=test.has_features).reshape(_DRAWS, -1)
        # Taking off the variance of the mean leaves the error that endless draws would have.
        errors += (outputs.mean(axis=0) - test.predictions) ** 2 - outputs.var(
            axis=0, ddof=1
        ) / _DRAWS
    return errors / len(present)


def compare_samplers(
    model: Model, reference: Rows, choices: Sequence[SamplerChoice], seed: int
) -> pd.DataFrame:
    count, rng = len(model.players), np.random.default_rng(seed)
    if len(reference) < _FEWEST_ROWS or count < 2:
        raise InputError(
            f"Comparing samplers takes two features and {_FEWEST_ROWS} reference rows."
        )
    test, train = np.split(
        rng.permutation(len(reference)), [min(_MOST_HELD_OUT, len(reference) // 4)]
    )
    # Shapley values give each size of coalition the same weight.
    sizes = 1 + np.arange(_COALITIONS) * (count - 1) // _COALITIONS
    coalitions = rng.random((_COALITIONS, count)).argsort(axis=1) < sizes[:, None]
    present, fitted_on = (
        coalitions[:, model.players.of_column],
        reference.take(np.sort(train)).table,
    )
    errors, notes = {}, {}
    for choice in [*choices, None]:
        name = "marginal" if choice is None else str(choice)
        try:
            errors[name] = _errors(model, choice, fitted_on, reference.take(test), present, seed)
        except ValueError as error:
            if choice is None:
                raise
            errors[name], notes[name] = np.full(len(test), np.nan), str(error)
    by_row = pd.DataFrame(errors)
    behind = by_row.sub(by_row[by_row.mean().idxmin()], axis=0)
    table = pd.DataFrame(
        {
            "mse": by_row.mean(),
            "standard_error": by_row.sem(),
            "as_good_as_best": behind.mean() <= 2 * behind.sem(),
            "note": pd.Series(notes, dtype=object).reindex(by_row.columns, fill_value=""),
        }
    )
    return table.sort_values("mse").rename_axis("sampler")
