"""An audit's draws as format 1 made them. Its reviews verify only while these stay as they are."""

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.decide.gaps import Sides
from rshap_widget.question.value_functions import Marginal
from rshap_widget.results.explanation import Explanation

_DRAWS = 4000
_MANY_ROWS = 2000


def _bootstrapped_means(values: Floats, rng: np.random.Generator) -> Floats:
    """The Bayesian bootstrap of a mean, widened as a normal is to Student's t."""
    count = len(values)
    mean = values.mean()
    if count > _MANY_ROWS:
        return rng.normal(mean, values.std() / np.sqrt(count + 1), _DRAWS)
    spread = rng.dirichlet(np.ones(count), _DRAWS) @ (values - mean)
    return np.asarray(mean + spread * np.sqrt((count + 1) / rng.chisquare(count - 1, _DRAWS)))


def draws_of_gap(
    explanation: Explanation, player: int | None, sides: Sides, rng: np.random.Generator
) -> Floats:
    """The gap, varied by the explained rows, the reference rows and the noise of sampling."""
    audited = explanation.predictions if player is None else explanation.values[:, player]
    draws = _bootstrapped_means(audited[sides.group], rng)
    draws -= _bootstrapped_means(audited[sides.versus], rng)
    # Format 1 knew no weights. Under any, the draws are at least about the weighted gap.
    draws += sides.gap(audited) - (audited[sides.group].mean() - audited[sides.versus].mean())
    if player is None or explanation.deviations is None:
        return draws
    deviations = sides.gap(explanation.deviations[:, :, player])
    draws += (rng.exponential(size=(_DRAWS, len(deviations))) - 1) @ deviations
    for side in sides:
        errors = explanation.standard_errors[side, player]
        if isinstance(explanation.settings.value_function, Marginal):
            error_of_mean = np.linalg.norm(errors) / len(errors)
        else:
            error_of_mean = errors.mean()
        draws += rng.normal(0, error_of_mean, _DRAWS)
    return draws
