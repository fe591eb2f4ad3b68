"""A table with a small grid in every column, many models of it, and an exhaustive planner."""

import itertools
from functools import cache

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    OneHotEncoder,
    OrdinalEncoder,
    QuantileTransformer,
    SplineTransformer,
    StandardScaler,
)
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import rshap_widget as rs

GRADES = ["low", "mid", "high", "top"]
GRIDS = {
    "count": list(range(8)),
    "rate": [round(0.1 * k, 1) for k in range(-3, 5)],
    "holed": [1.0, 2.0, 3.0, 4.0, 5.0],
    "town": ["east", "north", "south", "west"],
    "grade": GRADES,
    "flag": [False, True],
}
NUMBERS = ["count", "rate", "holed"]


def typed(table):
    kinds = {
        "town": pd.CategoricalDtype(GRIDS["town"]),
        "grade": pd.CategoricalDtype(GRADES, ordered=True),
    }
    return table.astype({"count": int, "rate": float, "holed": float, "flag": bool, **kinds})


def _world():
    rng, n = np.random.default_rng(0), 900
    table = typed(pd.DataFrame({name: rng.choice(grid, n) for name, grid in GRIDS.items()}))
    score = (
        0.5 * table["count"]
        - 12 * (table["rate"] - 0.1) ** 2
        + 0.4 * table["holed"] * (table["town"] == "west")
        + 0.6 * table["grade"].cat.codes
        - 1.2 * (table["town"] == "north")
        + 0.8 * table["flag"]
        + rng.normal(size=n)
    )
    table.loc[rng.random(n) < 0.12, "holed"] = np.nan
    return table, score


DATA, SCORE = _world()
YES = SCORE.median() < SCORE
CLASSES = pd.qcut(SCORE, 3, labels=False)


def _encoded(model, numbers=None, levels=None):
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(add_indicator=True), numbers or StandardScaler()), NUMBERS),
        (levels or OneHotEncoder(sparse_output=False), ["town", "grade"]),
        ("passthrough", ["flag"]),
    )
    return make_pipeline(columns, model)


def _xgboost(seed):
    from xgboost import XGBClassifier

    return XGBClassifier(
        n_estimators=25, max_depth=4, enable_categorical=True, subsample=0.7, random_state=seed
    )


def _lightgbm(seed):
    from lightgbm import LGBMClassifier

    options = {"subsample": 0.7, "subsample_freq": 1, "min_data_per_group": 5, "verbose": -1}
    return LGBMClassifier(n_estimators=20, num_leaves=9, random_state=seed, **options)


def _splines():
    return SplineTransformer(n_knots=4, degree=2)


# Each family's maker, what it is fitted to, and whether its plans come with a proof.
FAMILIES = {
    "tree": (lambda s: _encoded(DecisionTreeClassifier(max_depth=7, random_state=s)), YES, True),
    "forest": (lambda s: _encoded(RandomForestClassifier(10, random_state=s)), YES, True),
    "quantiles": (
        lambda s: _encoded(
            GradientBoostingClassifier(n_estimators=20, subsample=0.7, random_state=s),
            QuantileTransformer(n_quantiles=20),
            OrdinalEncoder(),
        ),
        YES,
        True,
    ),
    "histogram": (
        lambda s: HistGradientBoostingClassifier(max_iter=15, max_features=0.6, random_state=s),
        YES,
        True,
    ),
    "xgboost": (_xgboost, YES, True),
    "xgboost, three classes": (_xgboost, CLASSES, True),
    "lightgbm": (_lightgbm, YES, True),
    "regression tree": (
        lambda s: _encoded(DecisionTreeRegressor(max_depth=6, max_features=5, random_state=s)),
        SCORE,
        True,
    ),
    "logistic": (lambda s: _encoded(LogisticRegression(C=0.1**s)), YES, True),
    "logistic, three classes": (lambda s: _encoded(LogisticRegression(C=0.1**s)), CLASSES, True),
    "splines": (lambda s: _encoded(LogisticRegression(C=0.1**s), _splines()), YES, True),
    "poisson": (lambda s: _encoded(PoissonRegressor(alpha=0.1**s)), SCORE - SCORE.min(), True),
    "network": (
        lambda s: _encoded(MLPClassifier([8], solver="lbfgs", tol=0.02, random_state=s)),
        YES,
        False,
    ),
}


@cache
def fitted(family, seed=0):
    make, outcome, _ = FAMILIES[family]
    return make(seed).fit(DATA, outcome)


def predict(model, table):
    """The second class's probability, which is the middle one of three."""
    if hasattr(model, "predict_proba"):
        return model.predict_proba(table)[:, 1].astype(float)
    return model.predict(table)


def position(name, value):
    return GRADES.index(value) if name == "grade" else float(value)


def random_change(rng, name):
    grid, options = GRIDS[name], {}
    if name != "town" and rng.random() < 0.4:
        options["direction"] = rng.choice(["up", "down"])
    kind = rng.choice(["free", "free", "cap", "percent", "between", "among", "to"])
    if kind == "cap" and name != "town":
        options["at_most"] = 0.3 if name == "rate" else int(rng.integers(1, 4))
    if kind == "percent" and name in NUMBERS:
        options["at_most"] = f"{rng.choice([25, 50, 100])}%"
    if kind == "between" and name != "town":
        options["between"] = [grid[i] for i in sorted(rng.integers(len(grid), size=2))]
    if kind == "among":
        options["among"] = [grid[i] for i in rng.choice(len(grid), 2, replace=False)]
    if kind == "to":
        options["to"] = grid[rng.integers(len(grid))]
    pricing = rng.random()
    if pricing < 0.4:
        options["cost"] = float(rng.choice([0, 0.05, 0.3, 1.7]))
    elif pricing < 0.6 and name not in NUMBERS:
        options["cost"] = {level: float(rng.random()) for level in grid}
    return rs.Change(name, **options)


def is_allowed(change, own, value):
    name = change.feature
    if change.to is not None and value != change.to:
        return False
    if change.among is not None and value not in change.among:
        return False
    if name == "town":
        return True
    new = position(name, value)
    low, high = [position(name, end) for end in change.between or (value, value)]
    if pd.isna(own):
        return low <= new <= high and change.direction is None and change.at_most is None
    step, cap = new - position(name, own), np.inf if change.at_most is None else change.at_most
    if isinstance(cap, str):
        cap = abs(own) * float(cap[:-1]) / 100
    wrong_way = {"up": step < 0, "down": step > 0, None: False}[change.direction]
    return low <= new <= high and abs(step) <= cap + 1e-9 and not wrong_way


@cache
def mid_rank(name, value):
    known = np.array([position(name, each) for each in DATA[name].dropna()])
    return (rankdata(known)[known == position(name, value)][0] - 0.5) / len(known)


def price(change, own, value):
    name = change.feature
    if isinstance(change.cost, tuple):
        return dict(change.cost)[value]
    if change.cost is None and (name == "town" or pd.isna(own)):
        return 0.5
    if change.cost is None:
        return abs(mid_rank(name, value) - mid_rank(name, own))
    if name not in NUMBERS:
        return change.cost
    usual = (DATA[name] - DATA[name].median()).abs().mean()
    return change.cost * (usual if pd.isna(own) else abs(value - own))


def every_plan(row, changes):
    """All rows that the changes allow, with each one's cost and the features that it changes."""
    moves = []
    for change in changes:
        own = row[change.feature]
        values = [v for v in GRIDS[change.feature] if v != own and is_allowed(change, own, v)]
        moves.append([(), *((change.feature, v, price(change, own, v)) for v in values)])
    plans = [[move for move in plan if move] for plan in itertools.product(*moves)]
    rows = [{**row, **{name: value for name, value, _ in plan}} for plan in plans]
    costs = np.array([sum(cost for *_, cost in plan) for plan in plans], float)
    return typed(pd.DataFrame(rows)), costs, [{name for name, *_ in plan} for plan in plans]


def carried_out(row, *changes):
    return typed(pd.DataFrame([{**row, **each} for each in changes]))
