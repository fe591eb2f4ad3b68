import networkx
import numpy as np
import pandas as pd
import pytest
from oracles import normal_table
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBRegressor

import rshap_widget as rs
from rshap_widget import col, prediction

X = normal_table(60, 2).set_axis(["age", "income"], axis=1)
LABELS = np.resize(["a", "b", "c"], 60)
LINE, THREE = LinearRegression().fit(X, X["age"]), LogisticRegression().fit(X, LABELS)
EXPLAIN = rs.Explainer(LINE, X)
UTILITY = pd.DataFrame({"yes": [1, 2], "no": [0, 0]}, index=["go", "stay"])
GRAPH = rs.CausalGraph.from_order

CASES = {
    "Unknown column 'Incme'. Did you mean 'income'": lambda: EXPLAIN(X[:1], col("Incme") > 0),
    "LinearRegression is not fitted": lambda: rs.Explainer(
        make_pipeline(StandardScaler(), LinearRegression()), X
    ),
    "XGBRegressor is not fitted": lambda: rs.Explainer(XGBRegressor(), X),
    "is no model": lambda: rs.Explainer("model.pkl", X),
    "missing the model's feature 'income'": lambda: rs.Explainer(LINE, X[["age"]]),
    "not fitted on 'y'": lambda: rs.Explainer(LINE, X.assign(y=1)),
    "rows is missing the feature 'income'": lambda: EXPLAIN({"age": 1}),
    "Column 'age' holds numbers": lambda: EXPLAIN({"age": "1,5", "income": 2}),
    "no rows to explain": lambda: EXPLAIN(X[:0]),
    "column 'age' is named twice": lambda: rs.Explainer(len, X.set_axis(["age", "age"], axis=1)),
    "Unknown class 'd'": lambda: rs.Explainer(THREE, X, target="d"),
    "Choose the class": lambda: rs.Explainer(THREE, X),
    "gives no probabilities": lambda: rs.Explainer(LINE, X, scale="logit"),
    "Did you mean 'logit'": lambda: rs.Explainer(LINE, X, scale="logits"),
    "log-odds are infinite": lambda: rs.Explainer(
        RandomForestClassifier(2).fit(X, X["age"] > 0), X, scale="logit"
    )(X[:1]),
    "returned NaN for the row age=": lambda: rs.Explainer(
        lambda x: x["age"].where(x["age"] < 1), X
    )(X[:1]),
    r"wrong shape: \(3,\)": lambda: rs.Explainer(lambda x: np.zeros(3), X),
    r"wrong shape: \(2, 2\)": lambda: rs.Explainer(lambda x: x, X),
    "not numbers": lambda: rs.Explainer(THREE.predict, X),
    "looks at other rows": lambda: rs.Explainer(lambda x: x["age"] - x["age"].mean(), X)(X[5:9]),
    "missing a number for action 'stay' and outcome 'no'": lambda: rs.Decision(
        UTILITY.assign(no=[0, None]), len
    ),
    "action 'stay' declares no change": lambda: rs.Decision(
        UTILITY, rs.Recourse(prediction > 0, {"go": []})
    ),
    "needs two outcomes": lambda: rs.Decision(
        UTILITY.assign(maybe=1), rs.Audit("age", 1, materiality=1)
    ),
    "Unknown direction 'upp'": lambda: rs.Change("age", "upp"),
    "Relax 'age > 9'": lambda: EXPLAIN(X[:1], rs.Subspace(col("income") > 0, col("age") > 9)),
    "mask has 3 rows": lambda: EXPLAIN(X[:1], np.ones(3, bool)),
    "must hold True and False": lambda: EXPLAIN(X[:1], np.ones(60, int)),
    "A mask can be a reference": lambda: rs.Subspace(X["age"] > 0),
    "cycle: a → b → c → a": lambda: rs.CausalGraph(["a", "b", "c"], [(0, 1), (1, 2), (2, 0)]),
    "feature 'a' is named twice": lambda: GRAPH([["a"], ["b", "a"]]),
    "Unknown feature 'agee'": lambda: EXPLAIN(X[:1], None, rs.Causal(GRAPH(["agee"]))),
    "Unknown sampler 'gausian'": lambda: rs.Conditional("gausian"),
    "The value function is Marginal": lambda: EXPLAIN(X[:1], None, "causal"),
    "tolerance: Input should be greater": lambda: EXPLAIN(X[:1], tolerance=-1),
    "grouped column 'age' is named twice": lambda: rs.Explainer(
        LINE, X, groups={"a": ["age"], "b": ["age"]}
    ),
    "gives only labels": lambda: rs.Explainer(VotingClassifier([("a", THREE)]).fit(X, LABELS), X),
    "groups maps a name": lambda: rs.Explainer(LINE, X, groups=[["age"]]),
    "Two columns cannot be compared": lambda: col("age") > col("income"),
    "context has 3 rows": lambda: rs.Explainer(LINE, X, context={"y": [1, 2, 3]}),
    "name of all the data": lambda: EXPLAIN.rank(
        X[:1], {"classical": None}, rs.Preference(["classical"])
    ),
}


@pytest.mark.parametrize("message", CASES)
def test_the_error_names_the_cause(message):
    with pytest.raises(rs.InputError, match=message):
        CASES[message]()


def test_python_and_between_conditions_is_refused():
    with pytest.raises(TypeError, match="between"):
        _ = 1 < col("age") < 2


@pytest.mark.parametrize("wrap", [lambda model: model, lambda model: model.predict])
def test_a_model_fitted_again_is_noticed(wrap):
    model = LinearRegression().fit(X, X["age"])
    explainer = rs.Explainer(wrap(model), X)
    explainer(X[:1])
    model.fit(X, X["income"])
    with pytest.raises(rs.ModelError, match="fitted again"):
        explainer(X[:1])


def test_a_model_that_raises_keeps_its_own_error():
    def model(x):
        return x["age"] if len(x) < 100 else 1 / 0

    with pytest.raises(ZeroDivisionError) as raised:
        rs.Explainer(model, X, n_jobs=2)(X)
    assert "asked the model for its raw output" in raised.value.__notes__[0]


def test_graphs_go_to_networkx_and_back():
    graph = rs.CausalGraph(
        {"who": ["a", "b"], "what": ["c"], "else": ["d"]},
        [("who", "what"), ("a", "d")],
        [True, False, False],
    )
    assert set(graph.to_networkx().edges) == {(("a", "b"), "c"), (("a", "b"), "d")}
    assert rs.CausalGraph.from_networkx(graph.to_networkx()) == graph
    assert rs.CausalGraph.from_networkx(networkx.DiGraph([("x", "y")])) == GRAPH(["x", "y"])
