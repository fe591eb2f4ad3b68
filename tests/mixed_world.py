"""A generated world of mixed columns whose conditionals and interventions are known.

region (unordered) → size → cost (U-shaped in size, with gaps); region and size → owner (yes or no).
"""

import numpy as np
import pandas as pd
from oracles import shapley
from scipy.special import expit

import rshap_widget as rs

REGIONS, SHARES, CENTRES = (
    np.array(["a", "b", "c", "d"]),
    np.array([0.3, 0.2, 0.25, 0.25]),
    np.array([1.0, -1.2, 0.6, -0.4]),
)
GRAPH = rs.CausalGraph(
    ["region", "size", "cost", "owner"],
    [("region", "size"), ("size", "cost"), ("size", "owner"), ("region", "owner")],
)


def _owning(region, size):
    return expit(1.5 * size + (region == "b") - 0.3)


def generate(n, seed, fixed=None):
    rng, fixed = np.random.default_rng(seed), fixed or {}
    code = (
        rng.choice(4, n, p=SHARES)
        if "region" not in fixed
        else np.full(n, REGIONS.searchsorted(fixed["region"]))
    )
    size = fixed.get("size", CENTRES[code] + 0.7 * rng.normal(size=n)) * np.ones(n)
    cost = np.where(rng.random(n) < 0.1, np.nan, size**2 + 0.4 * rng.normal(size=n))
    owner = rng.random(n) < _owning(REGIONS[code], size)
    return pd.DataFrame(
        {
            "region": REGIONS[code],
            "size": size,
            "cost": fixed.get("cost", cost),
            "owner": fixed.get("owner", owner),
        }
    )


def model(x):
    effect = x["region"].map({"a": 0.0, "b": 1.5, "c": -1.0, "d": 0.5}).to_numpy(float)
    return effect + x["cost"].fillna(1.0) + 0.8 * x["size"] * (1 + x["owner"]) + x["owner"]


def true_values(rows, base, *, causal, n=60_000):
    """By simulation: an intervention sets a value, and an observation weighs by its likelihood."""

    def worth(row, members):
        if not members:
            return base
        fixed = {rows.columns[j]: row.iloc[j] for j in members}
        world, weights = generate(n, 1, fixed), np.ones(n)
        if not causal:
            code = REGIONS.searchsorted(world["region"].to_numpy(str))
            if "size" in fixed:
                weights *= np.exp(-0.5 * ((row["size"] - CENTRES[code]) / 0.7) ** 2)
            if "cost" in fixed and not np.isnan(row["cost"]):
                weights *= np.exp(-0.5 * ((row["cost"] - world["size"] ** 2) / 0.4) ** 2)
            if "owner" in fixed:
                weights *= np.abs(1 - row["owner"] - _owning(world["region"], world["size"]))
        return np.average(model(world), weights=weights)

    return np.array(
        [shapley(lambda members, row=row: worth(row, members), 4) for _, row in rows.iterrows()]
    )


def relative_error(values, truth):
    return np.linalg.norm(values - truth) / np.linalg.norm(truth)
