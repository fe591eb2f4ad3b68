"""Small tables and decisions that the tests in faults/ share."""

import pandas as pd

import rshap_widget as rs


def normal(rng, n, names):
    return pd.DataFrame(rng.normal(size=(n, len(names))), columns=list(names))


def one_action(goal, change):
    utility = pd.DataFrame({"yes": [1], "no": [0]}, index=["act"])
    return rs.Decision(utility, rs.Recourse(goal, {"act": change}))


def chance(entry):
    return entry.credences.loc["act", "yes"]


def advised(ranking):
    """Column to new value, from the best entry's smallest change."""
    found = ranking.best.smallest_change
    return {} if found is None else found.changes
