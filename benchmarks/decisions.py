"""Ranking and searching."""

import pandas as pd

import rshap_widget as rs
from benchmarks import tables
from benchmarks.timing import THREADS, median_time, say, verdict
from benchmarks.trees import booster


def lowering(data: pd.DataFrame, cutoff: float) -> rs.Decision:
    actions = {
        f"change {name}": rs.Change(name) for name in data.select_dtypes("number").columns[:3]
    }
    return rs.Decision(
        pd.DataFrame({"reached": 1, "missed": 0}, index=list(actions)),
        rs.Recourse(rs.prediction <= cutoff, actions),
    )


def twenty_candidates() -> None:
    """rank 1 and 20 candidates for a new row each time, 300 boosted trees on California"""
    data, outcome = tables.california()
    explainer, decision = (
        rs.Explainer(booster().fit(data, outcome), data, n_jobs=THREADS),
        lowering(data, 1.5),
    )
    columns = [rs.col(name) for name in data]
    rules = [column >= column.quantile(q) for q in (0.5, 0.75, 0.25) for column in columns]
    seconds = {}
    for count in (1, 20):
        candidates = {str(rule): rule for rule in rules[:count]}
        seconds[count], _ = median_time(
            lambda run, c=candidates: explainer.rank(data.iloc[run + 10 * len(c)], c, decision)
        )
        say(f"{count} candidate(s)", seconds[count])
    verdict("20 over 1", seconds[20] / seconds[1], 5, at_most=True)


def search() -> None:
    """suggest for a new row each time, 300 boosted trees on 100,000 rows of 20 columns"""
    data, outcome = tables.generated(100_000, 20)
    explainer, decision = (
        rs.Explainer(booster().fit(data, outcome), data, n_jobs=THREADS),
        lowering(data, -0.5),
    )
    seconds, ranking = median_time(lambda run: explainer.suggest(data.iloc[run], decision))
    say(f"{ranking.inquiry.search.rules_tried:,} rules", seconds)
    verdict("seconds", seconds, 2, at_most=True)


LINES = [twenty_candidates, search]
