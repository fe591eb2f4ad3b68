"""The benchmarks' data."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets


def _local(name: str) -> Path | None:
    path = Path(os.environ.get("RSHAP_DATA", ""), name)
    return path if path.exists() else None


def california() -> tuple[pd.DataFrame, pd.Series]:
    """Pace and Barry (1997): 20,640 districts, 8 numbers."""
    path = _local("california_housing.csv")
    table = pd.read_csv(path) if path else datasets.fetch_california_housing(as_frame=True).frame
    table = table.sample(frac=1, random_state=0).reset_index(drop=True)
    return table, table.pop("MedHouseVal")


def adult() -> tuple[pd.DataFrame, pd.Series]:
    """Becker and Kohavi (1996): census rows with text categories and gaps."""
    path = _local("adult.csv.gz")
    table = pd.read_csv(path) if path else datasets.fetch_openml("adult", version=2).frame
    return table, table.pop(table.columns[-1]).astype(str).str.startswith(">").astype(int)


def generated(rows: int, columns: int) -> tuple[pd.DataFrame, pd.Series]:
    """Correlated numbers, and an outcome with interactions in which every column counts."""
    random = np.random.default_rng(0)
    values = random.standard_normal((rows, columns))
    values[:, 1:] += 0.5 * values[:, :-1]
    weights = random.standard_normal((2, columns)) / np.sqrt(columns)
    outcome = (
        values @ weights[0] + np.sin(2 * values @ weights[1]) + values[:, 0] * values[:, 1] / 2
    )
    return pd.DataFrame(values, copy=False).add_prefix("x"), pd.Series(
        outcome + 0.3 * random.standard_normal(rows)
    )


def masks(rows: int, size: int) -> list[np.ndarray]:
    """Masks of ``size`` rows, a new one for each timed call."""
    return [np.random.default_rng(seed).permutation(rows) < size for seed in range(9)]
