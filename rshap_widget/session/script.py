"""A workbench's state as a script. Everything that a user typed goes through ``repr``."""

import math
import re
from collections.abc import Iterable
from textwrap import indent

import pandas as pd

import rshap_widget
from rshap_widget.data.cohort_sample import sample_size
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.decide.candidates import bound_reference
from rshap_widget.question.change import Change
from rshap_widget.question.code import bracketed, call
from rshap_widget.question.grouping import Grouping
from rshap_widget.question.question import Candidate, Question, Search, Settings
from rshap_widget.question.references import GivenRows, Subspace
from rshap_widget.question.value_functions import MARGINAL
from rshap_widget.review.recording import cells
from rshap_widget.session.group_answers import group_question
from rshap_widget.session.plan_answers import plan_request
from rshap_widget.session.session import Session
from rshap_widget.session.viewer import Viewer

_OPTIONS = ("order", "tolerance", "budget", "intervals")
_IMPORT_MEANINGS = "from rshap_widget.question.meanings import Meanings"
_FAIL_ALONE = "on_error='record'"


def script(session: Session, viewer: Viewer) -> str:
    """Code that gives what the screen shows. A candidate that fails there fails alone here too."""
    return _Script(session, viewer).text()


def _options(settings: Settings) -> list[str]:
    """Those that differ from their defaults."""
    defaults = Settings()
    changed = [name for name in _OPTIONS if getattr(settings, name) != getattr(defaults, name)]
    return [f"{name}={getattr(settings, name)!r}" for name in changed]


def _label(label: object) -> str | None:
    """A row's label as code, if it is of a kind that code can give again."""
    if isinstance(label, tuple):
        parts = [_label(part) for part in label]
        return None if None in parts else f"({', '.join(map(str, parts))},)"
    if isinstance(label, pd.Timestamp):
        return f"pd.{label!r}"
    if type(label) in (int, str) or (type(label) is float and math.isfinite(label)):
        return repr(label)
    return None


def _written_out(explained: ExplainedRows) -> str:
    """Rows from outside the data, cell by cell."""
    columns = cells(explained.table)
    context = explained.context_if_known()
    if context is not None:
        columns |= cells(context)
    labels = [each if type(each) in (int, str) else str(each) for each in explained.labels.tolist()]
    items = [f"{name!r}: {values!r}" for name, values in columns.items()]
    return call("pd.DataFrame", [bracketed("{", items, "}"), f"index={labels!r}", "dtype=object"])


def _listed(changes: Iterable[Change]) -> str:
    return bracketed("[", map(repr, changes), "]")


def _group_arguments(asked: Grouping) -> list[str]:
    arguments = [repr(list(asked.columns))]
    if isinstance(asked.versus, tuple):
        versus = asked.versus[0] if len(asked.versus) == 1 else asked.versus
        arguments.append(f"versus={versus!r}")
    if asked.changes:
        arguments.append(f"changes={_listed(asked.changes)}")
    return arguments


def _set_unless_refused(variable: str, code: str, shown_as: str) -> list[str]:
    return [
        "try:",
        indent(code, "    "),
        f"except InputError as error:  # The workbench shows this in place of the {shown_as}.",
        f"    {variable} = None",
        "    print(error)",
    ]


class _Script:
    def __init__(self, session: Session, viewer: Viewer) -> None:
        self._session = session
        self._state, view, _ = session.seen_by(viewer)
        self._question = self._state.question
        self._selected = self._state.candidate(view.candidate)
        self._needs = {"`explainer`: the Explainer that the workbench was opened with"}
        self._explainer = "seeded" if session.from_file else "explainer"
        self._imports = {"import pandas as pd"}

    def text(self) -> str:
        statements = []
        if self._session.from_file:
            seed = self._session.explainer.engine.resolver.seed
            code = f"explainer.seeded({seed})"
            if self._session.from_file == "seed and meanings":
                self._imports.add(_IMPORT_MEANINGS)
                code += f".told({self._session.dataset.meanings!r})"
            statements.append(
                f"{self._explainer} = {code}  # With the review's {self._session.from_file}."
            )
        statements.append(f"rows = {self._rows()}")
        if self._question.decision is None:
            statements += self._explaining()
        else:
            statements += self._deciding()
        statements += self._planning()
        statements += self._comparing_groups()
        body = "\n".join(statements)
        mentioned = set(re.findall(r"\w+", body))
        names = [name for name in rshap_widget.__all__ if name in mentioned]
        if names:
            self._imports.add(f"from rshap_widget import {', '.join(names)}")
        needs = [f"# Needs {need}." for need in sorted(self._needs)]
        imports = sorted(self._imports, key=lambda line: (line.startswith("from"), line))
        return "\n".join([*needs, *imports, "", body, ""])

    def _planning(self) -> list[str]:
        request = plan_request(self._state, self._session.rows.explained_or_first(self._state))
        if not request.changes:
            return []
        arguments = ["rows", _listed(request.changes), repr(request.goal), f"k={request.k}"]
        if request.max_changes is not None:
            arguments.append(f"max_changes={request.max_changes}")
        if request.value_function != MARGINAL:
            arguments.append(f"value_function={request.value_function!r}")
        code = call(f"plans = {self._explainer}.plan", arguments)
        return _set_unless_refused("plans", code, "plans")

    def _comparing_groups(self) -> list[str]:
        dataset = self._session.dataset
        question = group_question(self._state, dataset)
        if question is None:
            return []
        explainer = self._explainer
        statements = []
        if question.meanings != dataset.meanings:
            self._imports.add(_IMPORT_MEANINGS)
            statements.append(f"with_goal = {explainer}.told({question.meanings!r})")
            explainer = "with_goal"
        code = call(f"disparities = {explainer}.disparities", _group_arguments(question.asked))
        return statements + _set_unless_refused("disparities", code, "groups")

    def _rows(self) -> str:
        rows = self._state.rows
        if rows is None:
            return _written_out(self._session.explained(self._state))
        if isinstance(rows, Subspace):
            selected = call("explainer.select", [repr(rows)])
            size = sample_size(self._session.dataset, rows)
            return selected if size is None else f"{selected}.sample({size}, random_state=0)"
        index = self._session.dataset.index
        labels = [_label(each) for each in index[list(rows)].tolist()]
        if index.is_unique and None not in labels:
            return bracketed("explainer.data.loc[[", map(str, labels), "]]")
        return (
            f"explainer.data.iloc[{list(rows)}]  # By position: the labels do not single them out."
        )

    def _reference(self, candidate: Candidate) -> str:
        reference = candidate.reference
        if not isinstance(reference, GivenRows):
            return repr(reference)
        bound = bound_reference(candidate, self._session.given)
        if bound.positions is None and bound.rows is None:
            # The workbench has only its fingerprint, so the script asks for no more.
            self._imports.add(f"from {GivenRows.__module__} import GivenRows")
            return repr(reference)
        self._needs.add("`references`: the masks and tables that it was given, by candidate")
        return f"references[{candidate.name!r}]"

    def _explaining(self) -> list[str]:
        question = self._question
        candidates = []
        for candidate in question.contenders():
            function = question.settings_for(candidate).value_function
            pair = bracketed("(", [self._reference(candidate), repr(function)], ")")
            candidates.append(f"{candidate.name!r}: {pair}")
        arguments = ["rows", "reference", "value_function", *_options(question.settings)]
        return [
            bracketed("candidates = {", candidates, "}"),
            "explanations = {}",
            "for name, (reference, value_function) in candidates.items():",
            "    try:",
            indent(call(f"explanations[name] = {self._explainer}", arguments), " " * 8),
            "    except InputError as error:  # The workbench shows this in place of the chart.",
            "        print(name, error)",
            f"explanation = explanations.get({self._selected.name!r})",
        ]

    def _deciding(self) -> list[str]:
        question = self._question
        if question.basis.is_code:
            self._needs.add("the credence function that it was given")
        asking = self._ranking() if question.search is None else self._searching(question.search)
        name = repr(self._selected.name)
        return [
            f"decision = {question.decision!r}",
            *asking,
            f"explanation = ranking[{name}].explanation if {name} in ranking else None",
        ]

    def _shared_options(self) -> list[str]:
        options = _options(self._question.settings)
        if self._question.min_rows != Question().min_rows:
            options.append(f"min_rows={self._question.min_rows}")
        return [*options, _FAIL_ALONE]

    def _candidate(self, candidate: Candidate) -> str:
        code = self._reference(candidate)
        if candidate.value_function is not None:
            code = bracketed("(", [code, repr(candidate.value_function)], ")")
        return f"{candidate.name!r}: {code}"

    def _ranking(self) -> list[str]:
        function = self._question.settings.value_function
        arguments = ["rows", "candidates", "decision", repr(function), *self._shared_options()]
        return [
            bracketed("candidates = {", map(self._candidate, self._question.candidates), "}"),
            call(f"ranking = {self._explainer}.rank", arguments),
        ]

    def _searching(self, search: Search) -> list[str]:
        arguments = [
            "rows",
            "decision",
            f"within={search.within!r}",
            f"vary={None if search.vary_is_default else list(search.vary)}",
            f"k={search.k}",
            f"value_function={self._question.settings.value_function!r}",
            *self._shared_options(),
        ]
        return [call(f"ranking = {self._explainer}.suggest", arguments)]
