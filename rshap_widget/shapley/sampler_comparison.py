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
from rshap_widget.table import weighted
from rshap_widget.table.causes import Causes
from rshap_widget.work import batches

_FEWEST_ROWS = 20
_MOST_HELD_OUT = 200
_COALITIONS = 24
_DRAWS = 16


def _errors(
    model: Model,
    choice: SamplerChoice | None,
    train: Rows,
    test: Rows,
    present: Mask,
    seed: int,
) -> Floats:
    """Each held-out row's mean squared error. ``None`` stands for marginal draws."""
    rng, rows = np.random.default_rng(seed), test.table.values
    causes, errors = Causes.unordered(rows.shape[1]), np.zeros(len(rows))
    fitted_on = train.table
    sampler = None if choice is None else fit(choice, fitted_on, seed, train.weights)
    chances = None if train.weights is None else weighted.shares(train.weights, len(train))
    for one in batches(len(present), 1):
        given = np.repeat(present[one], _DRAWS, axis=0)
        if sampler is None:
            donors = fitted_on.values[rng.choice(len(train), (_DRAWS, len(rows)), p=chances)]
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


def _means_and_errors(by_row: pd.DataFrame, held_out: Rows) -> tuple[pd.Series, pd.Series]:
    values, weights = by_row.to_numpy(), held_out.weights
    errors = np.sqrt(weighted.variance(values, weights) / held_out.effective_size)
    return pd.Series(weighted.mean(values, weights), by_row.columns), pd.Series(
        errors, by_row.columns
    )


def compare_samplers(
    model: Model, reference: Rows, choices: Sequence[SamplerChoice], seed: int
) -> pd.DataFrame:
    count, rng = len(model.players), np.random.default_rng(seed)
    if len(reference) < _FEWEST_ROWS or count < 2:
        raise InputError(
            f"Comparing samplers takes two features and {_FEWEST_ROWS} reference rows."
        )
    if round(reference.effective_size) < _FEWEST_ROWS:
        raise InputError(
            f"Comparing samplers takes {_FEWEST_ROWS} reference rows, and the weights give these "
            f"an effective size of {round(reference.effective_size)}."
        )
    test, train = np.split(
        rng.permutation(len(reference)), [min(_MOST_HELD_OUT, len(reference) // 4)]
    )
    # Shapley values give each size of coalition the same weight.
    sizes = 1 + np.arange(_COALITIONS) * (count - 1) // _COALITIONS
    coalitions = rng.random((_COALITIONS, count)).argsort(axis=1) < sizes[:, None]
    present = coalitions[:, model.players.of_column]
    fitted_on = reference.take(np.sort(train))
    held_out = reference.take(test)
    errors, notes = {}, {}
    for choice in [*choices, None]:
        name = "marginal" if choice is None else str(choice)
        try:
            errors[name] = _errors(model, choice, fitted_on, held_out, present, seed)
        except ValueError as error:
            if choice is None:
                raise
            errors[name], notes[name] = np.full(len(test), np.nan), str(error)
    by_row = pd.DataFrame(errors)
    mse, standard_error = _means_and_errors(by_row, held_out)
    behind, its_error = _means_and_errors(by_row.sub(by_row[mse.idxmin()], axis=0), held_out)
    table = pd.DataFrame(
        {
            "mse": mse,
            "standard_error": standard_error,
            "as_good_as_best": behind <= 2 * its_error,
            "note": pd.Series(notes, dtype=object).reindex(by_row.columns, fill_value=""),
        }
    )
    return table.sort_values("mse").rename_axis("sampler")
