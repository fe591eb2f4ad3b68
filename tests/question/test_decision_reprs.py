import inspect

import pandas as pd
import pytest

import rshap_widget as rs
from rshap_widget import col, prediction

ODD = 'it\'s "odd"\n'
UTILITY = pd.DataFrame({"yes": [1, 0.1 + 0.2], ODD: [0, -1e300]}, index=["act", ODD])
CHANGES = [
    rs.Change("age"),
    rs.Change(ODD, "up", at_most=0),
    rs.Change("when", "down", at_most=pd.Timedelta(days=3)),
    rs.Change("born", to=pd.Timestamp("2020-01-01")),
    rs.Change(3, to=False),
]
PROBABILITIES = {
    "list": [0.25, 0.75],
    "dict": {ODD: 0.25, "yes": 0.75},
    "rows": [[0.25, 0.75], [1, 0]],
    "frame": pd.DataFrame([[0, 1], [1, 0]], index=[ODD, "act"], columns=["yes", ODD]),
    "actions": pd.DataFrame([[0, 1], [1, 0]], index=[ODD, "act"]),
}
CREDENCES = [
    rs.Recourse(rs.Subspace(prediction >= 0.5, col("age") < 9), {"act": CHANGES, ODD: []}),
    rs.Audit("sex", "f", materiality=-0.1),
    rs.Audit("sex", "f", materiality=-0.1).as_in_format_1(),
    rs.Audit("age", rs.col("age") >= 62, rs.col("age") < 30, materiality=1, direction="lower"),
    rs.Audit(ODD, [1, 2], [3], materiality=2),
    rs.Stated(PROBABILITIES),
]


def even(explanation):
    return [0.5, 0.5]


DECISIONS = [rs.Decision(UTILITY, credence) for credence in [*CREDENCES, even]]


@pytest.mark.parametrize("question", [*CHANGES, *CREDENCES, *DECISIONS, rs.Preference([ODD, "a"])])
def test_a_repr_is_the_code_that_builds_it(question):
    assert eval(repr(question), vars(rs) | {"pd": pd, "even": even}) == question


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        (rs.Change, "feature direction at_most to among between cost"),
        (rs.Recourse, "goal actions"),
        (rs.Audit, "feature group versus materiality direction"),
        (rs.Stated, "probabilities"),
        (rs.Decision, "utility credence"),
        (rs.Preference, "names"),
    ],
)
def test_a_signature_has_only_what_a_user_passes(kind, names):
    assert list(inspect.signature(kind).parameters) == names.split()
