"""Format 1, as plain JSON. Signatures depend on every default here, so none may ever change."""

import copy
from typing import Any

Json = dict[str, Any]


def completed(case: Json) -> Json:
    """The case as format 1 signed it: with every key that a file may leave out."""
    case = copy.deepcopy(case)
    _fill(case["rows"], context={})
    _question(case["inquiry"])
    for result in case["results"]:
        _appraisal(result["appraisal"])
    for dropped in case["dropped"]:
        _fill(dropped, action=None, reward=None)
        _candidate(dropped["candidate"])
    return case


def migrated(case: Json) -> Json:
    """A completed case in format 2."""
    setup = case["setup"]
    # Only a model with more than two classes has scores before a softmax.
    could_be_before_softmax = (
        setup["scale"] == "logit"
        and setup["target"] is not None
        and not isinstance(setup["target"], bool)
    )
    return case | {
        "inquiry": _migrated_question(case["inquiry"]),
        "setup": setup | {"before_softmax": None if could_be_before_softmax else False},
        "results": [_migrated_result(result) for result in case["results"]],
        "goal": None,
    }


def _migrated_question(question: Json) -> Json:
    decision = question["decision"]
    if decision is None or decision["kind"] != "decision":
        return question
    credence = decision["credence"]
    if credence["kind"] not in ("recourse", "audit"):
        return question
    return question | {"decision": decision | {"credence": credence | {"is_format_1": True}}}


def _migrated_result(result: Json) -> Json:
    # Format 1 listed only the features that were matched for every row with values.
    rows = [row for row, size in enumerate(result["n_reference"]) if size]
    return result | {"matched": dict.fromkeys(result["matched"], rows), "extrapolated": {}}


def _fill(part: Json, **defaults: Any) -> None:
    for key, default in defaults.items():
        part.setdefault(key, default)


def _question(question: Json) -> None:
    _fill(question, candidates=[], settings={}, decision=None, min_rows=30, search=None)
    for candidate in question["candidates"]:
        _candidate(candidate)
    _settings(question["settings"])
    if question["decision"] is not None and question["decision"]["kind"] == "decision":
        _credence(question["decision"]["credence"])
    if question["search"] is not None:
        _subspace(question["search"]["within"])


def _settings(settings: Json) -> None:
    _fill(settings, value_function={"kind": "marginal"}, order=None)
    _fill(settings, tolerance=0.01, budget=None, intervals=False)
    _value_function(settings["value_function"])
    if settings["order"] is not None:
        _graph(settings["order"])


def _candidate(candidate: Json) -> None:
    _fill(candidate, value_function=None, held_out_reward=None)
    reference = candidate["reference"]
    if reference["kind"] == "subspace":
        _subspace(reference)
    elif reference["kind"] == "uniform":
        _fill(reference, bounds={}, n=4096)
    if candidate["value_function"] is not None:
        _value_function(candidate["value_function"])


def _subspace(subspace: Json) -> None:
    _fill(subspace, kind="subspace", conditions=[], held=[], nearest=None, shuffle=False)
    for condition in subspace["conditions"]:
        _condition(condition)


def _condition(condition: Json) -> None:
    if condition["kind"] == "relative":
        _fill(condition, width=0)
    elif condition["kind"] == "not":
        _condition(condition["part"])
    elif condition["kind"] in ("all", "any"):
        for part in condition["parts"]:
            _condition(part)


def _value_function(function: Json) -> None:
    if function["kind"] == "marginal":
        return
    _fill(function, sampler="auto")
    chosen = function["sampler"]
    samplers = chosen if isinstance(chosen, list) else [chosen]
    for sampler in samplers:
        if isinstance(sampler, dict):
            _fill(sampler, sigma=0.1, eta=0.95)
    if function["kind"] == "causal":
        _graph(function["graph"])


def _graph(graph: Json) -> None:
    _fill(graph, edges=[], confounded=[False for _ in graph["components"]])
    graph["edges"] = [list(edge) for edge in sorted(set(map(tuple, graph["edges"])))]


def _credence(credence: Json) -> None:
    if credence["kind"] == "recourse":
        _condition(credence["goal"])
        for changes in credence["actions"].values():
            for change in changes:
                _fill(change, direction=None, at_most=None, to=None)
    elif credence["kind"] == "audit":
        _fill(credence, versus=None)
    elif credence["kind"] == "stated":
        for table in credence["probabilities"].values():
            _fill(table, actions=None, outcomes=None)


def _appraisal(appraisal: Json) -> None:
    _fill(appraisal, credences=[], chance_intervals=[], expected=[], action=None)
    _fill(appraisal, reward=None, reward_interval=None, median_changes={})
    _fill(appraisal, smallest_change=None, audit=None, barred="")
    if appraisal["smallest_change"] is not None:
        _fill(appraisal["smallest_change"], moves=[], prediction=None)
