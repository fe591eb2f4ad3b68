"""One row's conditional or causal values from random coalitions, each of which serves all players.

At each size, take the mean worth of the coalitions that hold a player, less that of those that do
not. The player's value is the sum of those gaps and of f(x) - base, over the number of players.
So the draws that a tolerance needs hardly grow with the players, where a permutation needs one for
each. See Kolpaczki et al. (2024), "Approximating the Shapley Value without Marginal
Contributions", AAAI.

Earlier draws say which sizes are noisy, and give a forecast of each worth whose values are known
in closed form. Only what the forecast misses is sampled, and nothing that is learnt brings a bias.
"""

from typing import NamedTuple

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.compiled import kernel
from rshap_widget.shapley.draws import STREAMS, Draws, sums_by
from rshap_widget.shapley.game import Game
from rshap_widget.shapley.uncertainty import widened
from rshap_widget.work import batches

_MOST_GROUPS = 16 * STREAMS
_SMOOTHING = 0.25
"""How far apart two sizes may be and still teach each other, in the log-odds of being present."""
_LEAST_SPREAD = 0.15
"""A size that has been calm so far is visited as if it had this share of the widest spread."""
_MOST_GAIN = 20.0
_CELLS_IN_CACHE = 1 << 19
_DRAWS_IN_CACHE = 1 << 13


class _Forecast(NamedTuple):
    """A worth is about ``levels[size] + gains[size] * (the sum of its members' effects)``.

    Sizes are counted from 1.
    """

    levels: Floats
    gains: Floats
    effects: Floats
    """By players. They add up to 0."""
    chances: Floats
    """Of visiting each size."""

    def values(self) -> Floats:
        """What its gaps add to each player's value."""
        return self.effects * float(self.gains.mean())


class _Lessons:
    """Sums over the coalitions seen so far, by size, from which the next forecast is made."""

    def __init__(self, players: int) -> None:
        sizes = np.arange(1, players)
        log_odds = np.log(sizes / (players - sizes))
        self._nearness = np.exp(-(((log_odds[:, None] - log_odds) / _SMOOTHING) ** 2) / 2)
        self._leverages = (sizes * (players - sizes)) ** -0.5
        self._sums = np.zeros((5, len(sizes)))

    def add(self, classes: Ints, worth: Floats, effects: Floats, misses: Floats) -> None:
        """``misses`` are the worths less their forecast levels. A class is a size less one."""
        terms = np.ones(len(worth)), worth, worth**2, effects**2, effects * misses
        self._sums += [np.bincount(classes, term, len(self._leverages)) for term in terms]

    def forecast(self, values: Floats) -> _Forecast:
        counts, totals, squares, effect_squares, products = self._sums @ self._nearness
        counts = np.maximum(counts, 1e-9)
        levels = totals / counts
        gains = products / np.where(effect_squares > 0, effect_squares, np.inf)
        gains = np.clip(gains, 0, _MOST_GAIN)
        spreads = np.sqrt(np.maximum((squares - gains * products) / counts - levels**2, 0))
        # Neyman's allocation.
        needs = self._leverages.copy()
        if spreads.any():
            needs *= np.maximum(spreads, _LEAST_SPREAD * spreads.max())
        return _Forecast(levels, gains, values - values.mean(), needs / needs.sum())


@kernel
def _coalitions_of(sizes: Ints, uniforms: Floats) -> Mask:
    """Each player joins with the chance of the places left over the players left.

    >>> _coalitions_of(np.array([1, 2]), np.full((2, 3), 0.6))
    array([[False, False,  True],
           [ True, False,  True]])
    """
    count, players = uniforms.shape
    coalitions = np.empty((count, players), np.bool_)
    for i in range(count):
        places = sizes[i]
        for player in range(players):
            joins = np.int64(uniforms[i, player] * (players - player)) < places
            coalitions[i, player] = joins
            places -= joins
    return coalitions


class SizeSampling:
    """The draws for one row. Where fitting is random, errors come from the spread between fits."""

    def __init__(self, game: Game, draws: Draws, row: int) -> None:
        self._game = game
        self._draws = draws
        self._row = row
        self._rng = np.random.default_rng([game.seed, 2])
        self._repeats = draws.draws_a_coalition(game)
        self._even_share = (game.rows.predictions[row] - game.base) / game.count
        self._lessons = _Lessons(game.count)
        self._sums = np.zeros((_MOST_GROUPS, game.count))
        self._counts = np.zeros(_MOST_GROUPS)
        self._gaps = np.zeros(game.count)
        self._visited = 0

    @property
    def evaluations(self) -> int:
        return self._visited * self._repeats

    @property
    def coalitions_kept(self) -> float:
        return float(self._counts.sum())

    def can_go_on(self, evaluations: int) -> bool:
        """Whether so many ``evaluations`` in all would pay for another coalition."""
        return evaluations // self._repeats > self._visited

    def warm_up(self, evaluations: int) -> None:
        """Draw only to learn a first forecast. These draws are too noisy to be worth keeping."""
        self.draw_up_to(evaluations // 2)
        self.draw_up_to(evaluations)
        self._sums[:] = 0
        self._counts[:] = 0

    def draw_up_to(self, evaluations: int) -> None:
        game = self._game
        numbers = np.arange(self._visited, evaluations // self._repeats)
        earlier_draws = numbers // STREAMS * self._repeats
        fits = self._draws.fit_numbers(numbers % STREAMS, STREAMS, earlier_draws)
        groups = numbers if fits is None else np.sort(fits)
        forecast = self._lessons.forecast(self._gaps)
        room = min(_DRAWS_IN_CACHE, _CELLS_IN_CACHE // len(game.players))
        for part in batches(len(groups), room // self._repeats):
            self._visit(groups[part], forecast)
        self._visited += len(numbers)
        self._gaps = self._sums.sum(axis=0) / self._counts.sum()

    def _visit(self, fits: Ints, forecast: _Forecast) -> None:
        """One coalition for each of ``fits``."""
        game, rng = self._game, self._rng
        classes = rng.choice(game.count - 1, len(fits), p=forecast.chances)
        sizes = classes + 1
        coalitions = _coalitions_of(sizes, rng.random((len(fits), game.count)))
        worth = self._draws.mean_outputs(game, self._row, coalitions, fits, rng) - game.base
        effects = coalitions @ forecast.effects
        misses = worth - forecast.levels[classes]
        self._lessons.add(classes, worth, effects, misses)
        surprises = misses - forecast.gains[classes] * effects
        weights = game.count / (sizes * (game.count - sizes) * forecast.chances[classes])
        gaps = (coalitions - sizes[:, None] / game.count) * (weights * surprises)[:, None]
        self._sums += sums_by(fits % _MOST_GROUPS, gaps + forecast.values(), _MOST_GROUPS)
        self._counts += np.bincount(fits % _MOST_GROUPS, minlength=_MOST_GROUPS)

    def estimate(self) -> tuple[Floats, Floats]:
        """Values and their standard errors."""
        total = self._counts.sum()
        squared_shares = ((self._counts / total) ** 2).sum()
        deviations = (self._sums - np.outer(self._counts, self._gaps)) / total
        variances = (deviations**2).sum(axis=0) / (1 - squared_shares)
        return self._even_share + self._gaps, widened(variances, 1 / squared_shares - 1)
