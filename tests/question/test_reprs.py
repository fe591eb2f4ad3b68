"""A question's repr is the code that builds it, and pydantic stays out of sight."""

import copy
import inspect
import operator
import pickle
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rshap_widget as rs
from rshap_widget.errors import LimitError
from rshap_widget.session.parsing.expressions import parse

names = st.text(max_size=8)
numbers = st.floats(allow_nan=False, allow_infinity=False)
durations = st.timedeltas(timedelta(0), timedelta(days=9999))
values = st.booleans() | st.integers() | st.floats(allow_nan=False) | names | st.dates() | durations
terms = st.just(rs.prediction) | st.builds(rs.col, names | st.integers())
quantiles = st.builds(lambda term, q: term.quantile(q), terms, st.floats(0, 1))
bounds = values | quantiles
comparisons = [operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt]
plain_methods = st.sampled_from(["isna", "same", "at_least_own", "at_most_own"])
conditions = st.recursive(
    st.one_of(
        st.builds(operator.call, st.sampled_from(comparisons), terms, bounds),
        st.builds(lambda term, low, high: term.between(low, high), terms, bounds, bounds),
        st.builds(lambda term, listed: term.isin(listed), terms, st.lists(values | st.none())),
        st.builds(lambda term, width: term.within(width), terms, values),
        st.builds(lambda term, method: getattr(term, method)(), terms, plain_methods),
    ),
    lambda parts: st.one_of(
        st.builds(operator.and_, parts, parts),
        st.builds(operator.or_, parts, parts),
        st.builds(operator.invert, parts),
    ),
    max_leaves=6,
)
empiricals = st.builds(rs.Empirical, st.floats(1e-9, 1e9), st.floats(1e-9, 1))
samplers = st.sampled_from(["auto", "gaussian", "copula", "empirical"]) | empiricals


@st.composite
def subspaces(draw):
    subspace = rs.Subspace()
    if draw(st.booleans()):
        above, n = draw(st.booleans()), draw(st.integers(1, 500))
        subspace = rs.Subspace.just_passing(draw(numbers), above=above, n=n)
    subspace = subspace.where(*draw(st.lists(conditions, max_size=3)))
    subspace = subspace.hold(*draw(st.lists(names | st.integers(), max_size=12)))
    return subspace.shuffled() if draw(st.booleans()) else subspace


@st.composite
def graphs(draw):
    features = draw(st.lists(names, unique=True, max_size=12))
    size = draw(st.integers(1, 3))
    components = [features[start : start + size] for start in range(0, len(features), size)]
    confounded = [draw(st.booleans()) for _ in components]
    if draw(st.booleans()):
        return rs.CausalGraph.from_order(components, confounded)
    order = draw(st.permutations(range(len(components))))
    pairs = [(cause, effect) for i, effect in enumerate(order) for cause in order[:i]]
    return rs.CausalGraph(components, [pair for pair in pairs if draw(st.booleans())], confounded)


QUESTIONS = {
    "condition": conditions,
    "quantile": quantiles,
    "subspace": subspaces(),
    "uniform": st.builds(
        rs.Uniform,
        st.dictionaries(names, st.tuples(values, values)),
        n=st.just(4096) | st.integers(1, 9999),
    ),
    "graph": graphs(),
    "empirical": empiricals,
    "value function": st.one_of(
        st.just(rs.Marginal()),
        st.builds(rs.Conditional, samplers | st.lists(samplers, min_size=1)),
        st.builds(rs.Causal, graphs(), samplers),
    ),
}


@pytest.mark.parametrize("kind", QUESTIONS)
@settings(max_examples=60)
@given(data=st.data())
def test_a_question_comes_back_from_its_repr_a_file_and_a_copy(kind, data):
    question = data.draw(QUESTIONS[kind])
    rebuilt = eval(repr(question), dict(vars(rs)))
    assert rebuilt == question
    assert repr(rebuilt) == repr(question)
    assert type(question).model_validate(question.model_dump(mode="json")) == question
    assert pickle.loads(pickle.dumps(question)) == question
    assert hash(copy.deepcopy(question)) == hash(copy.copy(question)) == hash(question)


@pytest.mark.parametrize(
    ("question", "parameters"),
    [
        (rs.Subspace(), ["conditions"]),
        (rs.Uniform(), ["bounds", "n"]),
        (rs.Marginal(), []),
        (rs.Conditional(), ["sampler"]),
        (rs.Empirical(), ["sigma", "eta"]),
        (rs.CausalGraph(["a"]), ["components", "edges", "confounded"]),
        (rs.Causal(rs.CausalGraph(["a"])), ["graph", "sampler"]),
    ],
    ids=repr,
)
def test_signatures_and_completions_show_only_what_users_touch(question, parameters):
    cls = type(question)
    assert list(inspect.signature(cls).parameters) == parameters
    assert list(inspect.signature(question.__init__).parameters) == parameters
    assert ":" not in f"{inspect.signature(cls)} {inspect.signature(cls.__init__)}"
    assert "model" not in inspect.getdoc(cls.__init__)
    assert set(dir(cls)) <= set(dir(question))
    assert not {"kind", "copy", "json", "dict", "model_dump"} & set(dir(question))
    with pytest.raises(TypeError, match="unexpected keyword argument 'knd'"):
        cls(knd=1)


def test_a_stored_question_is_checked_as_a_written_one_is():
    graph = rs.CausalGraph(["a", "b", "c"], [(0, 1), (1, 2)])
    assert graph.replace(edges=[(1, 2), (0, 1), (1, 2)]) == graph
    with pytest.raises(rs.InputError, match="cycle"):
        graph.replace(edges=[(0, 1), (1, 0)])
    with pytest.raises(rs.InputError, match="Did you mean 'copula'"):
        rs.Conditional().replace(sampler=["auto", "copla"])


def test_a_typed_condition_tells_a_limit_from_a_mistake():
    with pytest.raises(LimitError, match="nested conditions"):
        parse("not (a > 0 or " * 40 + "a > 0" + ")" * 40)
    with pytest.raises(rs.InputError, match="not a condition"):
        parse("a.isin('limit')")
