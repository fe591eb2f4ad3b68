"""Exact plans, beside treecf; their speed on other trees; and how they fare after a retraining."""

import tracemalloc
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from xgboost import XGBClassifier

import rshap_widget as rs
from benchmarks import tables
from benchmarks.timing import THREADS, median_time, say, timed, verdict

_GOAL = rs.prediction >= 0.5
_ROWS = 30
_REPAINT = 1 / 60


def _booster(trees: int, depth: int, **options: Any) -> XGBClassifier:
    return XGBClassifier(
        n_estimators=trees, max_depth=depth, learning_rate=0.05, n_jobs=THREADS, **options
    )


def _declined(model: Any, data: pd.DataFrame, count: int = _ROWS) -> pd.DataFrame:
    return data[model.predict_proba(data)[:, 1] < 0.5][:count]


def _fitted(trees: int, depth: int, columns: int) -> tuple[XGBClassifier, pd.DataFrame]:
    data, outcome = tables.generated(10_000, columns)
    return _booster(trees, depth).fit(data, outcome > outcome.median()), data


def _changes(data: pd.DataFrame) -> list[rs.Change]:
    """Both tools price a move in standard deviations."""
    return [rs.Change(name, cost=1 / data[name].std()) for name in data]


def _ours(model: Any, data: pd.DataFrame, rows: pd.DataFrame) -> tuple[float, rs.Plans]:
    explainer = rs.Explainer(model, data, goal=_GOAL, n_jobs=THREADS)
    changes = _changes(data)
    seconds, plans = median_time(lambda _: explainer.plan(rows, changes, k=1))
    proved = np.isin(plans.status, ["optimal", "impossible"]).sum()
    say("rshap-widget, a row", seconds / len(rows), f"{proved} of {len(rows)} proved")
    return seconds, plans


def _by_treecf(
    model: Any, data: pd.DataFrame, rows: pd.DataFrame, **options: Any
) -> tuple[float, Any]:
    import treecf

    ranges = [treecf.Range(name, data[name].min(), data[name].max()) for name in data]
    explainer = treecf.Explainer(model, constraints=ranges, normalizers=data.std().to_dict())
    target = treecf.Target.probability(op=">=", value=0.5)
    explainer.explain(rows.to_numpy()[0], target, seed=0)
    seconds, found = timed(
        lambda: [explainer.explain(row, target, seed=0, **options) for row in rows.to_numpy()]
    )
    proved = sum(getattr(each, "proof", "") in ("optimal", "certified") for each in found)
    say("treecf, a row", seconds / len(rows), f"{proved} of {len(rows)} proved; {options}")
    return seconds, found


def eight_free() -> None:
    """200 trees of depth 5 with 8 features free, against treecf's exact search."""
    model, data = _fitted(200, 5, 8)
    rows = _declined(model, data)
    seconds, plans = _ours(model, data, rows)
    runs = [
        _by_treecf(model, data, rows, backend="exact", warm_start=warm) for warm in (True, False)
    ]
    their_seconds, found = min(runs, key=lambda run: run[0])
    # treecf stops on a threshold, and we at the next value of the grid.
    theirs = np.array([each.distance for each in found])
    fine = rs.Explainer(model, data, features=dict.fromkeys(data, rs.Feature(step=2e-5)))
    on_fine_grid = fine.plan(rows, _changes(data), _GOAL, k=1)
    for grid, costs in (("the default grid", plans.costs), ("a fine one", on_fine_grid.costs)):
        excess = costs - theirs
        print(f"  our cost less theirs, on {grid}: {excess.min():+.5f} to {excess.max():+.5f}")
    print(f"  of a mean cost of {theirs.mean():.3f}")
    verdict("times treecf's exact search", their_seconds / seconds, 100)


def _against_heuristic(trees: int, depth: int, columns: int) -> None:
    model, data = _fitted(trees, depth, columns)
    rows = _declined(model, data)
    seconds, plans = _ours(model, data, rows)
    their_seconds, found = _by_treecf(model, data, rows, backend="genetic")
    theirs = np.array([getattr(each, "distance", np.inf) for each in found])
    print(f"  their cost over ours, median: {np.median(theirs / plans.costs):.2f}")
    verdict("our time over their unproved search's", seconds / their_seconds, 0.5, at_most=True)


def twenty_free() -> None:
    """The same with 20 free, against treecf's unproved search."""
    _against_heuristic(200, 5, 20)


def fifty_free() -> None:
    """300 trees of depth 6 with 50 free, against treecf's unproved search."""
    _against_heuristic(300, 6, 50)


def three_plans() -> None:
    """One row at a time, with three plans, their regions and their sentences."""
    model, data = _fitted(200, 5, 8)
    explainer, rows = rs.Explainer(model, data, goal=_GOAL), _declined(model, data)
    seconds, _ = median_time(
        lambda run: [str(plan) for plan in explainer.plan(rows[run : run + 1], list(data))[0]], 29
    )
    say("rshap-widget", seconds)
    verdict("screen repaints, at 60 a second", seconds / _REPAINT, 1, at_most=True)


def portfolio() -> None:
    """100,000 rows against 10,000, for 200 trees with 8 features free."""
    model, data = _fitted(200, 5, 8)
    explainer, (rows, _) = (
        rs.Explainer(model, data, goal=_GOAL, n_jobs=THREADS),
        tables.generated(100_000, 8),
    )
    explainer.plan(rows[:100], list(data), k=1)
    times = []
    for count in (10_000, 100_000):
        seconds, _ = timed(lambda count=count: explainer.plan(rows[:count], list(data), k=1))
        times.append(seconds)
        say(f"{count:,} rows", seconds)
    for count in (10_000, 100_000):
        tracemalloc.start()
        explainer.plan(rows[:count], list(data), k=1)
        print(f"  {count:,} rows: a peak of {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
        tracemalloc.stop()
    verdict("time for ten times the rows", times[1] / times[0], 12, at_most=True)


def _report(name: str, model: Any, data: pd.DataFrame, rows: pd.DataFrame, changes: Any) -> None:
    explainer = rs.Explainer(model, data, goal=_GOAL, n_jobs=THREADS)
    seconds, plans = median_time(lambda _: explainer.plan(rows, changes, k=1), 3)
    counts = pd.Series(plans.status).value_counts().to_dict()
    say(f"{name}, a row", seconds / len(rows), str(counts))


def harder() -> None:
    """A deep forest, text categories, a linear model, and the rows furthest from the boundary."""
    data, value = tables.california()
    forest = RandomForestClassifier(100, random_state=0).fit(data, value > value.median())
    _report("100 unpruned trees, 6 free", forest, data, _declined(forest, data), list(data)[:6])
    model, data = _fitted(200, 5, 20)
    furthest = data.iloc[model.predict_proba(data)[:, 1].argsort()[:_ROWS]]
    _report("furthest rows, 20 free", model, data, furthest, list(data))
    data, rich = tables.adult()
    text = list(data.select_dtypes(exclude="number"))
    fixed = ("age", "fnlwgt", "race", "sex", "native", "education-num", "education_num")
    changes = [name for name in data if not name.startswith(fixed)]
    for name, last in (("booster", _booster(200, 5)), ("logistic", LogisticRegression())):
        encoder = make_column_transformer(
            (OneHotEncoder(sparse_output=False), text), remainder=StandardScaler()
        )
        model = make_pipeline(encoder, last).fit(data, rich)
        _report(f"Adult, {name}, {len(changes)} free", model, data, _declined(model, data), changes)


def retraining() -> None:
    """The share of plans that still work under 10 boosters fitted on resamples of the data."""
    data, value = tables.california()
    outcome, rng = value > value.median(), np.random.default_rng(0)

    def refit() -> XGBClassifier:
        sample = rng.integers(len(data), size=len(data))
        return _booster(200, 5).fit(data.iloc[sample], outcome.iloc[sample])

    model = _booster(200, 5).fit(data, outcome)
    explainer, rows = rs.Explainer(model, data, goal=_GOAL), _declined(model, data, 200)
    known, unseen = [refit() for _ in range(5)], [refit() for _ in range(10)]
    for count in (0, 2, 5):
        plans = explainer.plan(rows, list(data)[:6], k=1, also=known[:count])
        has_plan = np.isfinite(plans.costs)
        applied = plans.applied()[has_plan]
        survive = np.mean([each.predict_proba(applied)[:, 1] >= 0.5 for each in unseen])
        cost = np.median(plans.costs[has_plan])
        print(f"  also= {count} refits: {survive:.0%} of {has_plan.sum()} survive; cost {cost:.3f}")


LINES = (eight_free, twenty_free, fifty_free, three_plans, portfolio, harder, retraining)
