"""Tree values with sample weights, beside the same call without."""

import time
from typing import Any

import numpy as np
import pandas as pd

import rshap_widget as rs
from benchmarks import tables
from benchmarks.timing import THREADS, say, verdict
from benchmarks.trees import booster

_RUNS = 7
# Explained rows by reference rows. One kernel serves up to 12 rows, and another more.
_SHAPES = ((1, 1000), (1, 10_000), (6, 1000), (6, 10_000), (12, 10_000), (13, 10_000), (1000, 2000))


def _compare(model: Any, data: pd.DataFrame) -> None:
    rng = np.random.default_rng(0)
    weights = {
        "no weights": None,
        "two weights": rng.choice([1.0, 8.0], len(data)),
        "all distinct": rng.lognormal(size=len(data)),
    }
    explainers = {
        name: rs.Explainer(model, data, weights=each, n_jobs=THREADS)
        for name, each in weights.items()
    }
    for count, size in _SHAPES:
        times: dict[str, list[float]] = {name: [] for name in weights}
        for mask in tables.masks(len(data), size)[:_RUNS]:
            for name, explainer in explainers.items():
                start = time.process_time()
                explainer(data[-count:], mask)
                times[name].append(time.process_time() - start)
        seconds = {name: float(np.median(each)) for name, each in times.items()}
        plain = seconds.pop("no weights")
        say(f"{count:,} by {size:,}, no weights", plain)
        for name, weighted in seconds.items():
            verdict(f"{name} over none", weighted / plain, 2, at_most=True)


def trees() -> None:
    """300 boosted trees on California, in processor time"""
    data, outcome = tables.california()
    _compare(booster().fit(data, outcome), data)


def trees_wide() -> None:
    """300 boosted trees on 20 generated columns, in processor time"""
    data, outcome = tables.generated(25_000, 20)
    _compare(booster().fit(data, outcome), data)


LINES = [trees, trees_wide]
