"""Whole portfolios, and more than one thread."""

import json
import subprocess
import sys

import rshap_widget as rs
from benchmarks import tables
from benchmarks.timing import median_time, say, verdict

_PORTFOLIO = """
import json, resource, sys, rshap_widget as rs
from benchmarks import tables, timing, trees
data, outcome = tables.generated(int(sys.argv[1]), 20)
model = trees.booster(int(sys.argv[2])).fit(data[:50_000], outcome[:50_000])
rs.Explainer(model, data[:100])(data[:100])
explain = lambda: rs.Explainer(model, data, n_jobs=timing.THREADS)(data, rs.col("x0") > 0)
seconds, _ = timing.timed(explain)
print(json.dumps([seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20]))
"""


def million() -> None:
    """boosted trees, every row of 20 columns against half of them, each in a new process"""
    for trees, goal in ((50, 12), (300, 13)):
        seconds, peaks = {}, {}
        for rows in (100_000, 1_000_000):
            command = [sys.executable, "-c", _PORTFOLIO, str(rows), str(trees)]
            seconds[rows], peaks[rows] = json.loads(subprocess.check_output(command))
            say(f"{trees} trees, {rows:,} rows", seconds[rows], f"peak {peaks[rows]:.2f} GB")
        verdict("peak GB", peaks[1_000_000], 2, at_most=True)
        ratio = seconds[1_000_000] / seconds[100_000]
        verdict("time for ten times the rows", ratio, goal, at_most=True)


def two_threads() -> None:
    """one job and two on the large lines"""
    from sklearn.ensemble import RandomForestRegressor

    from benchmarks.trees import booster

    data, outcome = tables.california()
    for name, model, count, size in [
        ("boosted", booster(), 20_000, 20_000),
        ("forest", RandomForestRegressor(24, random_state=0), 200, 1000),
    ]:
        model.fit(data, outcome)
        masks, seconds = tables.masks(len(data), size), []
        for jobs in (1, 2):
            explainer = rs.Explainer(model, data, n_jobs=jobs)
            seconds.append(
                median_time(lambda run, e=explainer, n=count, m=masks: e(data[-n:], m[run]))[0]
            )
            say(f"{name}, {count:,} by {size:,}, {jobs} job(s)", seconds[-1])
        verdict("speed-up", seconds[0] / seconds[1], 1.7)


LINES = [million, two_threads]
