"""Shift-Tab is the manual: every name that Tab offers has numpydoc, and a plain signature."""

import inspect
import re
import tomllib
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

import rshap_widget as rs
from rshap_widget.public import PublicNames

ROOT = Path(__file__).parents[1]
DATA = pd.DataFrame({"age": range(20, 100), "sex": [0, 1] * 40})
UTILITY = pd.DataFrame({"yes": [1], "no": [0]}, index=["act"])


@cache
def explainer():
    return rs.Explainer(lambda X: X["age"] + X["sex"], DATA)


def recourse():
    return rs.Recourse(rs.prediction > 50, {"act": rs.Change("age", "up")})


def audit():
    return rs.Audit("sex", 1, materiality=0.5)


def ranking(credence, rows=1):
    return explainer().rank(DATA[:rows], {}, rs.Decision(UTILITY, credence))


def plans():
    return explainer().plan(DATA[:1], "age", rs.prediction > 50)


def notices():
    return rs.Explainer(lambda X: X["age"], DATA, goal=rs.prediction > 50).notices(DATA[:1])


def review():
    return rs.Review(explainer()(DATA[:1])).comment("Why?", "A").sign("B")


# One of each type that users hold. A new result type belongs here.
HELD = {
    "Audit": audit,
    "Causal": lambda: rs.Causal(rs.CausalGraph(["age"])),
    "CausalGraph": lambda: rs.CausalGraph(["age"]),
    "Change": lambda: rs.Change("age"),
    "Conditional": rs.Conditional,
    "Decision": lambda: rs.Decision(UTILITY, audit()),
    "Disparities": lambda: rs.Explainer(
        lambda X: X["age"], DATA, goal=rs.prediction > 50
    ).disparities("sex"),
    "Empirical": rs.Empirical,
    "EmptyReferenceError": rs.EmptyReferenceError,
    "Explainer": explainer,
    "Explanation": lambda: explainer()(DATA[:1]),
    "Feature": rs.Feature,
    "Points": lambda: rs.Points(600, 50, 20),
    "GraphEditor": lambda: rs.GraphEditor(list(DATA)),
    "InputError": rs.InputError,
    "Interactions": lambda: explainer().interactions(DATA[:1]),
    "Marginal": rs.Marginal,
    "ModelError": rs.ModelError,
    "Notice": lambda: notices()[0],
    "Notices": notices,
    "Plan": lambda: plans()[0][0],
    "Plans": plans,
    "Preference": lambda: rs.Preference(["classical"]),
    "Ranking": lambda: ranking(recourse()),
    "Recourse": recourse,
    "Review": review,
    "Stated": lambda: rs.Stated({"classical": [0.5, 0.5]}),
    "Subspace": rs.Subspace,
    "SubspaceBuilder": lambda: rs.SubspaceBuilder(explainer()),
    "Uniform": rs.Uniform,
    "UtilityTable": lambda: rs.UtilityTable(UTILITY),
    "Workbench": lambda: rs.Workbench(explainer()),
    "prediction": lambda: rs.prediction,
    "a condition": lambda: rs.col("age") > 30,
    "a relative condition": lambda: rs.col("age").same(),
    "a quantile": lambda: rs.col("age").quantile(0.5),
    "an entry": lambda: ranking(recourse()).best,
    "a smallest change": lambda: ranking(recourse()).best.smallest_change,
    "an audit's gap": lambda: ranking(audit(), rows=80).best.audit.whole,
    "an audit's result": lambda: ranking(audit(), rows=80).best.audit,
    "a comment": lambda: review().comments[0],
    "an anchor": lambda: review().anchors[0],
    "a signature": lambda: review().signatures[0],
    "a verification": lambda: review().verify(explainer()),
    "a difference": lambda: review().diff(review()),
    "a study": rs.studies.diabetes,
}
BUILT_BY_USERS = set(rs.__all__) - {
    "Disparities",
    "Explanation",
    "Interactions",
    "Notice",
    "Notices",
    "Plan",
    "Plans",
    "Ranking",
}
MODULES = [rs, rs.datasets, rs.studies]
FUNCTIONS = [
    getattr(module, name)
    for module in MODULES
    for name in dir(module)
    if inspect.isfunction(getattr(module, name))
]


def sections(documented):
    """The text under each numpydoc heading."""
    _summary, *parts = re.split(
        r"^(\w[\w ]*)\n-{3,}$", inspect.getdoc(documented) or "", flags=re.M
    )
    return dict(zip(parts[::2], parts[1::2], strict=True))


def described_names(section):
    """The names of a section's entries, such as ``low, high : float``, that have a description."""
    headings = re.findall(r"^(\S.*)\n +\S", section, flags=re.M)
    return {name.strip(" *") for heading in headings for name in heading.split(":")[0].split(",")}


def is_ours(member):
    return getattr(member, "__module__", "").startswith("rshap_widget")


def held_by_ruff():
    """The files in which ruff checks docstrings."""
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    ignores = settings["tool"]["ruff"]["lint"]["per-file-ignores"]
    (pattern,) = [pattern for pattern, rules in ignores.items() if rules == ["D"]]
    return re.fullmatch(r"!rshap_widget/\{(.*)\}\.py", pattern)[1].split(",")


def docstring_faults(documented):
    if ">>>" not in sections(documented).get("Examples", ""):
        yield "has no example"
    file = documented.__module__.removeprefix("rshap_widget.").replace(".", "/")
    if file not in held_by_ruff():
        yield f"is in {file}, which pyproject.toml does not list for ruff's docstring rules"


def parameter_faults(documented):
    parameters = inspect.signature(documented).parameters
    described = described_names(sections(documented).get("Parameters", ""))
    for name, parameter in parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            yield f"hides its parameters in **{name}"
        elif name not in described:
            yield f"does not describe the parameter {name}"
    for name in described - parameters.keys():
        yield f"describes a parameter {name} that it does not take"


def function_faults(function):
    yield from docstring_faults(function)
    yield from parameter_faults(function)
    if re.search(r"FieldInfo|rshap_widget\.", str(inspect.signature(function))):
        yield "spells its types out: add `from __future__ import annotations` to its file"
    returns_something = inspect.signature(function).return_annotation not in (None, "None")
    if returns_something and not sections(function).keys() & {"Returns", "Yields"}:
        yield "has no Returns section"


def member_faults(instance, name):
    value = getattr(instance, name)
    if inspect.isroutine(value):
        # What a widget or an error inherits is documented by its own makers.
        if is_ours(value):
            yield from function_faults(value)
        return
    descriptor = inspect.getattr_static(type(instance), name, None)
    has_own_docstring = hasattr(descriptor, "__get__") and (
        descriptor.__doc__ not in (None, type(descriptor).__doc__)
    )
    attributes = described_names(sections(type(instance)).get("Attributes", ""))
    if not has_own_docstring and name not in attributes:
        yield "has no docstring, and is not under its class's Attributes"


def instance_faults(instance):
    cls = type(instance)
    yield from docstring_faults(cls)
    if isinstance(instance, Exception):
        return
    if not isinstance(instance, PublicNames):
        yield "does not derive from PublicNames"
        return
    if cls.__name__ in BUILT_BY_USERS:
        yield from parameter_faults(cls)
        if list(inspect.signature(instance.__init__).parameters) != list(
            inspect.signature(cls).parameters
        ):
            yield "has another signature than its __init__"
    names = dir(instance)
    if callable(instance):
        names.append("__call__")
    for name in names:
        yield from (f"{name} {fault}" for fault in member_faults(instance, name))


@pytest.mark.parametrize("name", HELD)
def test_what_users_hold_is_documented(name):
    instance = HELD[name]()
    faults = list(instance_faults(instance))
    if "close" in dir(instance):
        instance.close()
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_a_function_is_documented(function):
    faults = list(function_faults(function))
    assert not faults, "\n".join(faults)


def test_no_exported_name_escapes_these_checks():
    assert all(module.__doc__ for module in MODULES)
    checked = [*MODULES, *FUNCTIONS]
    rest = [name for name in rs.__all__ if all(getattr(rs, name) is not each for each in checked)]
    assert set(rest) <= HELD.keys()
