"""Slow, plain answers that share no logic with the product."""

from itertools import permutations

import numpy as np
import pandas as pd
from everyday_models import Case, brute_force


def marginal(predict, rows, reference):
    case = Case(None, reference, rows, reference, lambda x: np.asarray(predict(x), dtype=float))
    return brute_force(case).to_numpy()


def shapley(worth, count, allowed=lambda _: True):
    """The mean marginal contribution over every allowed order. ``worth`` takes a frozenset."""
    known, orders = {}, [order for order in permutations(range(count)) if allowed(order)]
    totals = [0.0] * count
    for order in orders:
        for place, player in enumerate(order):
            sets = frozenset(order[:place]), frozenset(order[: place + 1])
            for members in sets:
                if members not in known:
                    known[members] = worth(members)
            totals[player] = totals[player] + known[sets[1]] - known[sets[0]]
    return np.array(totals) / len(orders)


def marginal_worth(predict, row, reference, players=None):
    players = players or [[name] for name in reference]

    def worth(members):
        fixed = {name: row[name] for player in members for name in players[player]}
        return np.mean(predict(reference.assign(**fixed)))

    return worth


def normal_table(rows, columns, seed=0, correlation=0.0):
    rng = np.random.default_rng(seed)
    values = np.sqrt(1 - correlation) * rng.normal(size=(rows, columns))
    values += np.sqrt(correlation) * rng.normal(size=(rows, 1))
    return pd.DataFrame(values, columns=[f"x{j}" for j in range(columns)])


def premium(x):
    """A rule that uses every column of the ``people`` table in its own dtype."""
    return (
        x["age"] * x["owner"] / 10
        + x["income"].fillna(20) * np.where(x["region"] == "north", 0.2, 0.05)
        + x["grade"].cat.codes * x["loans"].fillna(5).astype(float)
        + x["joined"].dt.month
    )


def assert_adds_up(explanation):
    gap = explanation.predictions - explanation.base_values
    assert np.isfinite(explanation.values).all()
    np.testing.assert_allclose(
        explanation.values.sum(axis=1), gap, atol=1e-9 * (1 + np.abs(gap).max())
    )


def assert_close(actual, expected, share=1e-5):
    np.testing.assert_allclose(
        actual, expected, rtol=0, atol=share * np.abs(np.asarray(expected)).max()
    )
