"""How long an audit takes, and how often its findings and intervals are wrong."""

import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, stdtrit
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder
from xgboost import XGBClassifier

import rshap_widget as rs
from benchmarks import tables
from benchmarks.timing import THREADS, say, verdict
from rshap_widget.decide.gaps import Sides, draws_of_gap, judged

_RUNS = 1000
_STAKES = pd.DataFrame([[5, -1], [0, 0]])
Shape = Callable[[np.random.Generator, int], np.ndarray]
# The method's constants were chosen on the first four, and on beta(0.3, 1.7).
_SHAPES: dict[str, Shape] = {
    "normal": lambda rng, n: rng.normal(size=n),
    "exponential": lambda rng, n: rng.exponential(size=n),
    "lognormal": lambda rng, n: rng.lognormal(size=n),
    "92% zeros": lambda rng, n: (rng.random(n) < 0.08) * rng.exponential(size=n),
    "Student, 3": lambda rng, n: rng.standard_t(3, n),
    "Pareto, 4": lambda rng, n: rng.pareto(4, n),
    "left-skewed gamma": lambda rng, n: -rng.gamma(0.5, size=n),
    "probabilities": lambda rng, n: expit(rng.normal(-2, 2, n)),
    "20% ones": lambda rng, n: (rng.random(n) < 0.2).astype(float),
}


class _Design(NamedTuple):
    n_group: int
    n_versus: int
    spread: float = 1
    """The group's, over that of the other. A negative one mirrors its shape."""
    is_weighted: bool = False


_DESIGNS = {
    "2+50": _Design(2, 50),
    "10+50": _Design(10, 50),
    "10+50, weights": _Design(10, 50, is_weighted=True),
    "10+50, 3x spread": _Design(10, 50, 3),
    "10+50, mirrored": _Design(10, 50, -1),
    "10+10": _Design(10, 10),
    "50+500, 3x spread": _Design(50, 500, 3),
    "2000+2000": _Design(2000, 2000),
}


def speed() -> None:
    """sex in 1,500 rows of Adult against all of it, 100 boosted trees, in processor time"""
    data, outcome = tables.adult()
    data = data.dropna()
    text = list(data.select_dtypes(exclude="number"))
    codes = make_column_transformer((OrdinalEncoder(), text), remainder="passthrough")
    model = make_pipeline(codes, XGBClassifier(max_depth=4, n_jobs=THREADS))
    model.fit(data, outcome[data.index])
    decision = rs.Decision(_STAKES, rs.Audit("sex", "Female", materiality=0.03))
    seconds = {}
    for scale in ("logit", "probability"):
        explainer = rs.Explainer(model, data, scale=scale, n_jobs=THREADS)
        times = []
        for run in range(4):
            start = time.process_time()
            result = explainer.rank(data.sample(1500, random_state=run), {}, decision).best.audit
            times.append(time.process_time() - start)
        seconds[scale] = float(np.median(times[1:]))
        say(scale, seconds[scale], f"sampling error {result.split_errors['sex']:.2g}")
    ratio = seconds["probability"] / seconds["logit"]
    verdict("times the audit in log-odds", ratio, 3, at_most=True)


def _student_width(values: np.ndarray, sides: Sides) -> float:
    """Of the interval that Student's t gives each group, taken together."""
    squares = 0.0
    for side in sides:
        weights = np.ones(side.sum()) if sides.weights is None else sides.weights[side]
        shares = weights / weights.sum()
        residuals = shares * (values[side] - shares @ values[side])
        variance = residuals @ residuals * side.sum() / (side.sum() - 1)
        squares += variance * stdtrit(side.sum() - 1, 0.975) ** 2
    return 2 * np.sqrt(squares)


def _cell(shape: Shape, design: _Design) -> str:
    """The true gap is on the threshold, so that any firm finding is wrong."""
    rng = np.random.default_rng(0)
    population = shape(rng, 1 << 22)
    threshold = float(population.std())
    centre = population.mean()
    in_group = np.arange(design.n_group + design.n_versus) < design.n_group
    findings, covered, widths, student_widths = [], [], [], []
    for _ in range(_RUNS):
        values = shape(rng, len(in_group)) - centre
        values[in_group] = design.spread * values[in_group] + threshold
        weights = rng.integers(1, 6, len(values)).astype(float) if design.is_weighted else None
        sides = Sides(in_group, ~in_group, weights)
        gap = judged(0.0, draws_of_gap(values, sides, rng), threshold, None)
        low, high = gap.interval
        findings.append(gap.finding)
        covered.append(low <= threshold <= high)
        widths.append(high - low)
        student_widths.append(_student_width(values, sides))
    wrong = max(findings.count("material"), findings.count("immaterial")) / _RUNS
    width = np.mean(widths) / np.mean(student_widths)
    return f"{100 * wrong:.1f} / {100 * np.mean(covered):.0f} / {width:.1f}"


def honesty() -> None:
    """% of the commoner wrong finding at the threshold / % covered / width over Student's"""
    cells = {
        name: {label: _cell(shape, design) for label, design in _DESIGNS.items()}
        for name, shape in _SHAPES.items()
    }
    print(pd.DataFrame(cells).T.to_string())


LINES = [speed, honesty]
