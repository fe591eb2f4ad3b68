"""How often ±1.96 standard errors hold the value, on real tables and at the default settings."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.datasets import load_breast_cancer

import rshap_widget as rs
from benchmarks import tables
from benchmarks.timing import THREADS, say, timed, verdict

_RUNS = 12
_ROWS = 4


def _cases() -> Iterator[tuple[str, Any, Any, Any]]:
    """A name, a model, its data and a reference."""
    study = rs.studies.credit()
    yield "credit", study.model, study.data, study.reference
    data, outcome = tables.california()
    yield "California", LGBMRegressor(n_jobs=THREADS, verbose=-1).fit(data, outcome), data, None
    data, outcome = tables.adult()
    data = data.astype(dict.fromkeys(data.select_dtypes(exclude="number"), "category"))
    yield "Adult", LGBMClassifier(n_jobs=THREADS, verbose=-1).fit(data, outcome), data, None
    data, outcome = load_breast_cancer(return_X_y=True, as_frame=True)
    yield "cancer", LGBMClassifier(n_jobs=THREADS, verbose=-1).fit(data, outcome), data, None


def coverage() -> None:
    """conditional values under the default sampler, each run with its own seed and row order"""
    for name, model, data, reference in _cases():
        seconds, results = [], []
        for seed in range(_RUNS):
            shuffled = data.sample(frac=1, random_state=seed)
            explainer = rs.Explainer(model, shuffled, random_state=seed, n_jobs=THREADS)
            took, result = timed(partial(explainer, data[:_ROWS], reference, rs.Conditional()))
            seconds.append(took)
            results.append(result)
        values = np.array([result.values for result in results])
        errors = np.array([result.standard_errors for result in results])
        # A run is part of the mean that stands in for the truth, and so lies a little too close.
        misses = np.abs(values - values.mean(axis=0)) * np.sqrt(_RUNS / (_RUNS - 1))
        converged = np.mean([result.converged for result in results])
        say(f"{name}, {_ROWS} rows", float(np.median(seconds)), f"{converged:.0%} converged")
        percent = 100 * float((misses <= 1.96 * errors).mean())
        verdict("percent covered", percent, 90)
        verdict("percent covered", percent, 98, at_most=True)


LINES = [coverage]
