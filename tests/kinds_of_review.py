"""A review of each kind that the report must be able to tell, on a model that is easy to check."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression, LogisticRegression

import rshap_widget as rs
from rshap_widget import col, prediction
from rshap_widget.review.contents import Version
from rshap_widget.review.plans import stored_plans

_RNG = np.random.default_rng(0)
DATA = pd.DataFrame(
    {
        "income": _RNG.integers(20, 80, 200),
        "debt": _RNG.integers(0, 20, 200),
        "years": _RNG.integers(0, 10, 200),
        "sex": _RNG.integers(0, 2, 200),
    }
)
DATA["savings"] = DATA["income"] // 2 + _RNG.integers(0, 4, 200)
DATA.loc[0] = [40, 15, 9, 0, 21]
DATA.loc[1] = [75, 2, 1, 1, 39]
WEIGHTS = pd.Series({"income": 1, "debt": -2, "years": 1.5, "sex": 4, "savings": 0})
SCORES = DATA @ WEIGHTS
MODEL = LinearRegression().fit(DATA, SCORES)
CLASSIFIER = LogisticRegression(C=0.001).fit(DATA, SCORES > 40)
CUT_OFF = 40.25
GOAL = prediction >= CUT_OFF
FEATURES = {
    "income": rs.Feature("Income", unit="€"),
    "debt": rs.Feature("Debt", unit="€"),
    "years": rs.Feature("Time in job", unit="years"),
    "sex": rs.Feature("Sex", values={0: "female", 1: "male"}, protected=True),
    "savings": "Savings",
}
WORDS = {"goal": GOAL, "outcomes": ("approved", "declined"), "features": FEATURES}
DECLINED, APPROVED, COHORT = DATA[:1], DATA[1:2], DATA[:30]
GROUPS = {"approved": GOAL, "peers": GOAL & col("sex").same()}
CHANGES = [rs.Change("income", "up"), rs.Change("debt", "down")]
UTILITY = pd.DataFrame({"yes": [3, 4], "no": [-1, -2]}, index=["earn more", "repay"])
STAKES = pd.DataFrame({"biased": [5, 0], "fair": [-1, 0]}, index=["sue", "do not sue"])


def told(model=MODEL, **other):
    return rs.Explainer(model, DATA, **WORDS | other)


def untold(model=MODEL, **other):
    return rs.Explainer(model, DATA, **other)


def opaque(rows):
    return rows @ WEIGHTS


def recourse(goal=None, changes=CHANGES):
    return rs.Decision(UTILITY, rs.Recourse(goal, dict(zip(UTILITY.index, changes, strict=True))))


def with_plans(review, plans):
    """As a workbench saves them, with its Plan tab."""
    case = review.case.replace(plans=stored_plans(plans), planning=plans.asked.as_planning())
    version = replace(Version.of(case), changed_by=review.contents.current.changed_by)
    return rs.Review.of(replace(review.contents, current=version))


def planned(explainer, rows, changes=CHANGES, reference=GOAL, **options):
    return with_plans(
        rs.Review(explainer(rows, reference)), explainer.plan(rows, changes, **options)
    )


def ranked_and_planned(rows, groups, changes, **heading):
    explainer = told()
    ranking = explainer.rank(rows, groups, recourse(), intervals=True)
    return with_plans(rs.Review(ranking, **heading), explainer.plan(rows, changes))


def crowded():
    """Everything that takes room, at once."""
    wordy = "as it was declared on the form and checked by the branch over the last twelve months"
    features = {name: f"The applicant's {name.upper()}, {wordy}" for name in DATA}
    explainer = told(features=features, outcomes=(f"approved {wordy}", f"declined {wordy}"))
    groups = {
        "peers": GOAL & col("sex").same() & (col("debt") < 19) & col("years").within(8),
        "nobody": col("debt") < 0,
    }

    def ranking(tolerance):
        function = rs.Conditional("gaussian")
        return explainer.rank(
            DECLINED, groups, recourse(), value_function=function, tolerance=tolerance, min_rows=5
        )

    review = rs.Review(ranking(0.05), title=f"Appeal, {wordy} " * 3, purpose=f"Why, {wordy}. " * 30)
    for version in range(3):
        for signer in range(10):
            review = review.sign(f"Professor Wilhelmina Montgomery-Featherstone {version}{signer}")
        review = review.revise(ranking(0.06 + version / 100), author="Bo")
    review = with_plans(review, explainer.plan(DECLINED, [*CHANGES, "years"]))
    for signer in range(40):
        review = review.sign(f"Doctor Maximilian Oyelaran-Whitworth {signer}")
    return review.comment("Why these?", "Cy", on="peers")


def lapsed():
    before = rs.Review(told().rank(DECLINED, GROUPS, recourse()), title="Appeal 17")
    before = before.comment("Why this cut-off?", "Cy", on=("approved", "prediction"))
    goal = prediction >= 20.25
    after = told(goal=goal).rank(DECLINED, {"approved": goal}, recourse())
    return before.sign("Ada").sign("Cy").revise(after, author="Bo").sign("Cy")


def audited(feature="sex", materiality=1, explainer=None, direction=None):
    audit = rs.Audit(feature, 0, materiality=materiality, direction=direction)
    decision = rs.Decision(STAKES, audit)
    return rs.Review((explainer or told()).rank(COHORT, {"approved": GOAL}, decision))


_SMALL = [rs.Change("income", "up", at_most=1), rs.Change("debt", "down", at_most=1)]
_LIKELY = prediction >= 0.7
_STATED = rs.Stated({"peers": [0.6, 0.4]})
KINDS = {
    "recourse": lambda: ranked_and_planned(
        DECLINED, GROUPS, CHANGES, title="Appeal 17", purpose="For the credit committee."
    ).sign("Ada"),
    "lone": lambda: rs.Review(told()(DECLINED, GOAL)),
    "planned": lambda: planned(told(), DECLINED),
    "no goal": lambda: rs.Review(untold()(DECLINED)),
    "no goal, cohort": lambda: rs.Review(untold(CLASSIFIER)(COHORT, col("sex").same())),
    "decision's goal": lambda: rs.Review(untold().rank(DECLINED, GROUPS, recourse(GOAL))),
    "two goals": lambda: rs.Review(told().rank(DECLINED, {}, recourse(prediction >= 30.25))),
    "met": lambda: ranked_and_planned(APPROVED, {}, CHANGES),
    "lower is better": lambda: rs.Review(told(goal=prediction < 10)(DECLINED)),
    "band": lambda: rs.Review(told(goal=prediction.between(30, 50))(DECLINED)),
    "quantile": lambda: rs.Review(told(goal=prediction >= prediction.quantile(0.5))(DECLINED)),
    "other rule": lambda: rs.Review(told(goal=GOAL & (col("years") >= 2))(APPROVED)),
    "cohort": lambda: ranked_and_planned(COHORT, GROUPS, [rs.Change("income", "up", at_most=10)]),
    "log-odds": lambda: planned(
        told(CLASSIFIER, goal=_LIKELY, scale="logit"), DECLINED, reference=_LIKELY
    ),
    "raw output": lambda: planned(
        told(CLASSIFIER, goal=_LIKELY, scale="raw"), DECLINED, reference=_LIKELY
    ),
    "impossible": lambda: planned(told(), DECLINED, _SMALL),
    "not found": lambda: planned(told(opaque), DECLINED, _SMALL),
    "no action works": lambda: rs.Review(told().rank(DECLINED, GROUPS, recourse(None, _SMALL))),
    "none can win": lambda: rs.Review(told().rank(DECLINED, GROUPS, recourse(), min_rows=500)),
    "causal plan": lambda: planned(
        told(goal=prediction >= 30.25),
        DECLINED,
        ["savings"],
        value_function=rs.Causal(rs.CausalGraph.from_order(["savings", "income"]), "gaussian"),
    ),
    "conditional": lambda: rs.Review(told()(DECLINED, GOAL, rs.Conditional("gaussian"))),
    "made up": lambda: rs.Review(told()(DECLINED, rs.Subspace(GOAL).hold("sex"))),
    "just passing": lambda: rs.Review(told()(DECLINED, rs.Subspace.just_passing(CUT_OFF, n=20))),
    "stated": lambda: rs.Review(told().rank(DECLINED, GROUPS, rs.Decision(UTILITY, _STATED))),
    "function": lambda: rs.Review(
        untold().rank(DECLINED, GROUPS, rs.Decision(UTILITY, lambda found: [0.5, 0.5]))
    ),
    "preference": lambda: rs.Review(told().rank(DECLINED, GROUPS, rs.Preference(["peers"]))),
    "search": lambda: rs.Review(told().suggest(DECLINED, recourse(), k=2, min_rows=10)),
    "audit": audited,
    "audit the other way": lambda: audited(direction="higher"),
    "audit of context": lambda: audited(
        "renter", -1, told(context=pd.DataFrame({"renter": (DATA["debt"] < 10) * 1}))
    ),
    "lapsed": lapsed,
    "crowded": crowded,
}
_STORED = Path(__file__).parent / "review"
_OLD_FILES = sorted([*_STORED.glob("*.rshap"), *_STORED.glob("format_1/*.rshap")])
NAMES = [*KINDS, *(path.name for path in _OLD_FILES)]


@cache
def review_of(name):
    if name in KINDS:
        return KINDS[name]()
    return rs.Review.load(next(path for path in _OLD_FILES if path.name == name))
