"""A state as a script. Everything that a user typed goes through ``repr``."""

import keyword
from collections.abc import Iterable

from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.question.credences import Audit, Change, Credence, Recourse, Stated
from rshap_widget.question.decision import Decision, Preference
from rshap_widget.question.graph import CausalGraph
from rshap_widget.question.question import Candidate, Question, Settings
from rshap_widget.question.references import GivenRows, Subspace, Uniform
from rshap_widget.question.value_functions import Causal, Empirical, Marginal, ValueFunction
from rshap_widget.review.recording import cells
from rshap_widget.session.state import WorkbenchState

_WIDTH = 72


def _call(opening: str, parts: Iterable[str], closing: str = ")") -> str:
    listed = list(parts)
    if len(line := f"{opening}{', '.join(listed)}{closing}") <= _WIDTH and "\n" not in line:
        return line
    body = "".join("    " + part.replace("\n", "\n    ") + ",\n" for part in listed)
    return f"{opening}\n{body}{closing}"


def _options(defaults: dict[str, object], **given: object) -> list[str]:
    return [f"{name}={value!r}" for name, value in given.items() if value != defaults.get(name)]


def _reference(reference: Subspace | Uniform | GivenRows, name: str = "") -> str:
    if isinstance(reference, GivenRows):
        return f"references[{name!r}]"
    if isinstance(reference, Uniform):
        return _call(
            "rs.Uniform(", [repr(reference.bounds), *_options({"n": Uniform().n}, n=reference.n)]
        )
    text = _call("rs.Subspace(", map(repr, reference.conditions))
    if nearest := reference.nearest:
        start = (
            f"rs.Subspace.just_passing({nearest.cutoff!r}, above={nearest.above}, n={nearest.n})"
        )
        text = start + (
            _call(".where(", map(repr, reference.conditions)) if reference.conditions else ""
        )
    return (
        text
        + (_call(".hold(", map(repr, reference.held)) if reference.held else "")
        + ".shuffled()" * reference.shuffle
    )


def _graph(graph: CausalGraph) -> str:
    components = _call("[", (repr(list(members)) for members in graph.components), "]")
    flags = [f"confounded={list(graph.confounded)}"] * any(graph.confounded)
    if graph.is_order():
        return _call("rs.CausalGraph.from_order(", [components, *flags])
    return _call("rs.CausalGraph(", [components, repr(list(graph.edges)), *flags])


def _function(function: ValueFunction) -> str:
    if isinstance(function, Marginal):
        return "rs.Marginal()"
    samplers = [
        f"rs.Empirical({s.sigma!r}, {s.eta!r})" if isinstance(s, Empirical) else repr(s)
        for s in function.samplers
    ]
    sampler = f"[{', '.join(samplers)}]" if isinstance(function.sampler, tuple) else samplers[0]
    return (
        _call("rs.Causal(", [_graph(function.graph), sampler])
        if isinstance(function, Causal)
        else f"rs.Conditional({sampler})"
    )


def _change(change: Change) -> str:
    parts = [repr(part) for part in (change.feature, change.direction) if part is not None]
    return _call("rs.Change(", parts + _options({}, at_most=change.at_most, to=change.to))


def _credence(credence: Credence, decision: Decision) -> str:
    if isinstance(credence, Recourse):
        actions = (
            f"{name!r}: {_call('[', map(_change, changes), ']')}"
            for name, changes in credence.actions.items()
        )
        return _call("rs.Recourse(", [repr(credence.goal), _call("{", actions, "}")])
    if isinstance(credence, Audit):
        sides = [repr(side and list(side)) for side in (credence.group, credence.versus)]
        return _call(
            "rs.Audit(", [repr(credence.feature), *sides, f"materiality={credence.materiality!r}"]
        )
    if isinstance(credence, Stated):
        tables = {
            k: v.aligned(decision.table.actions, decision.table.outcomes, "")
            for k, v in credence.probabilities.items()
        }
        lines = (
            f"{name!r}: {(table[0] if (table == table[0]).all() else table).tolist()}"
            for name, table in tables.items()
        )
        return _call("rs.Stated({", lines, "})")
    return (
        credence.name
        if credence.name.isidentifier() and not keyword.iskeyword(credence.name)
        else "credence"
    )


def _decision(decision: Decision | Preference) -> str:
    if isinstance(decision, Preference):
        return f"rs.Preference({list(decision.names)!r})"
    table = decision.table
    frame = _call(
        "pd.DataFrame(",
        [
            repr(list(map(list, table.values))),
            f"index={list(table.actions)!r}",
            f"columns={list(table.outcomes)!r}",
        ],
    )
    return _call("rs.Decision(", [frame, _credence(decision.credence, decision)])


def _rows(state: WorkbenchState, explained: ExplainedRows) -> str:
    if isinstance(state.rows, Subspace):
        return _call("explainer.select(", [_reference(state.rows)])
    if state.rows is not None:
        return f"explainer.data.iloc[{list(state.rows)}]"
    context = explained.context_if_known()
    columns = cells(explained.table) | ({} if context is None else cells(context))
    labels = [
        label if type(label) in (int, str) else str(label) for label in explained.labels.tolist()
    ]
    return _call(
        "pd.DataFrame(",
        [
            _call("{", (f"{name!r}: {each!r}" for name, each in columns.items()), "}"),
            f"index={labels!r}",
            "dtype=object",
        ],
    )


def _settings(settings: Settings) -> list[str]:
    options = _options(
        dict(Settings()),
        tolerance=settings.tolerance,
        budget=settings.budget,
        intervals=settings.intervals,
    )
    return [
        _function(settings.value_function),
        *([f"order={_graph(settings.order)}"] if settings.order else []),
        *options,
    ]


def _candidate(candidate: Candidate) -> str:
    text = _reference(candidate.reference, candidate.name)
    return f"{candidate.name!r}: " + (
        _call("(", [text, _function(candidate.value_function)])
        if candidate.value_function
        else text
    )


def script(state: WorkbenchState, explained: ExplainedRows, selected: str) -> str:
    question, shown = state.question, state.candidate(selected)
    needs = ["# Needs `explainer`: the Explainer that the workbench was opened with."]
    if any(each.reference.kind == "given" for each in question.candidates):
        needs.append("# Needs `references`: the masks and tables that it was given, by candidate.")
    if isinstance(question.decision, Decision) and question.decision.credence.kind == "computed":
        needs.append("# Needs the credence function that it was given.")
    lines = [
        *needs,
        "import pandas as pd",
        "import rshap_widget as rs",
        "from rshap_widget import col, prediction",
        "",
        f"rows = {_rows(state, explained)}",
    ]
    if question.decision is None:
        arguments = [
            "rows",
            _reference(shown.reference, selected),
            *_settings(question.settings_for(shown)),
        ]
        return "\n".join([*lines, _call("explanation = explainer(", arguments), ""])
    arguments = [
        "rows",
        "candidates",
        "decision",
        *_settings(question.settings),
        *_options(dict(Question()), min_rows=question.min_rows),
    ]
    asking = [
        _call("candidates = {", map(_candidate, question.candidates), "}"),
        _call("ranking = explainer.rank(", arguments),
    ]
    if search := question.search:
        options = [
            f"within={_reference(search.within)}",
            f"vary={list(search.vary)}",
            f"k={search.k}",
        ]
        options += [
            f"value_function={_function(question.settings.value_function)}",
            f"min_rows={question.min_rows}",
        ]
        asking = [_call("ranking = explainer.suggest(", ["rows", "decision", *options])]
    chosen = f"explanation = ranking[{selected!r}].explanation if {selected!r} in ranking else None"
    return "\n".join([*lines, f"decision = {_decision(question.decision)}", *asking, chosen, ""])
