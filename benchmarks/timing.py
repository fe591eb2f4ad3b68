"""Timing and reporting that every line shares."""

import os
import time
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

THREADS = int(os.environ.get("BENCHMARK_NUM_THREADS", "1"))
_LONG_ENOUGH = 1.0


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def median_time(call: Callable[[int], Any], runs: int = 7) -> tuple[float, Any]:
    """The median of warm calls, and the last result. ``call(0)`` is last; slow calls run less."""
    first, _ = timed(lambda: call(runs))
    counts = range(runs - 1 if first < _LONG_ENOUGH else 2 if first < 10 else 0, -1, -1)
    times = [timed(lambda run=run: call(run)) for run in counts]
    return float(np.median([seconds for seconds, _ in times])), times[-1][1]


def row_by_row(call: Callable[[Any], Any], rows: Any) -> tuple[float, Any]:
    """Time a peer whose cost is the same for each row on as many rows as fit in a few seconds."""
    call(rows[:1])
    count = 1
    while True:
        seconds, values = timed(lambda count=count: call(rows[:count]))
        if count >= len(rows) or seconds > _LONG_ENOUGH:
            return seconds * len(rows) / min(count, len(rows)), values
        count *= 4


def error(values: Any, truth: Any) -> float:
    return float(np.linalg.norm(values - truth) / np.linalg.norm(truth))


def say(name: str, seconds: float, remark: str = "") -> None:
    print(f"  {name:<46}{seconds:>10.4f} s  {remark}", flush=True)


def verdict(text: str, figure: float, goal: float, *, at_most: bool = False) -> None:
    met = figure <= goal if at_most else figure >= goal
    bound = "at most" if at_most else "at least"
    print(
        f"  => {text}: {figure:,.2f} (goal: {bound} {goal:g}; {'met' if met else 'MISSED'})",
        flush=True,
    )


def race(
    ours: tuple[float, Any], peers: Mapping[str, Callable[[], tuple[float, Any]]], goal: float
) -> None:
    """Compare exact values. A peer that disagrees still sets the pace, and is marked."""
    seconds, values = ours
    say("rshap-widget", seconds)
    fastest, agreed = np.inf, False
    for name, run in peers.items():
        their_seconds, theirs = run()
        gap = np.abs(theirs - values[: len(theirs)]).max() / np.abs(values).max()
        scaled = f", scaled up from {len(theirs)} rows" if len(theirs) < len(values) else ""
        say(name, their_seconds, f"{'agrees to' if gap < 1e-4 else 'DIFFERS by'} {gap:.0e}{scaled}")
        fastest, agreed = min(fastest, their_seconds), agreed or gap < 1e-4
    if not agreed:
        print("  NO PEER AGREES WITH OUR VALUES")
    verdict("times the fastest peer", fastest / seconds, goal)


def race_at_equal_error(
    ours: Callable[[int], Any], peers: Mapping[str, Callable[[], Any]], truth: Any, goal: float
) -> None:
    """For each peer, time the smallest of a ladder of budgets that is at least as accurate."""
    ladder = {int(100 * 2 ** (step / 2)): None for step in range(32)}
    ratios = []
    for name, run in peers.items():
        seconds, values = median_time(lambda _, run=run: run(), 1)
        wanted = error(values, truth)
        budget = next(b for b in ladder if b > 400 and error(ours(b), truth) <= wanted)
        our_seconds, our_values = median_time(lambda _, budget=budget: ours(budget), 3)
        say(name, seconds, f"error {wanted:.2%}")
        say(
            f"  rshap-widget, budget {budget:,}",
            our_seconds,
            f"error {error(our_values, truth):.2%}",
        )
        ratios.append(seconds / our_seconds)
    verdict("times the closest peer at equal error", min(ratios), goal)
