"""The three editors, each as an ordinary widget with a ``value``."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import ipywidgets
import traitlets

from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.errors import InputError
from rshap_widget.explainer import Explainer
from rshap_widget.public import PublicNames
from rshap_widget.question.frozen import Frozen
from rshap_widget.question.graph import CausalGraph
from rshap_widget.question.meanings import Meanings
from rshap_widget.question.references import Subspace
from rshap_widget.question.utilities import Utilities
from rshap_widget.question.value_functions import MARGINAL
from rshap_widget.session import commands as do
from rshap_widget.session.edits.graph import EMPTY, edit_graph
from rshap_widget.session.edits.pasted_utilities import Stakes
from rshap_widget.session.edits.subspace import edit_subspace
from rshap_widget.session.edits.table import TableEdit, edit_table
from rshap_widget.session.profiles import Profiles
from rshap_widget.ui.panel import WIDGET_NAMES, Panel
from rshap_widget.ui.views.decision import table_view
from rshap_widget.ui.views.graph import graph_view
from rshap_widget.ui.views.levels import find_levels
from rshap_widget.ui.views.subspace import subspace_view


class _Editor(PublicNames, Panel, ipywidgets.ValueWidget):  # type: ignore[misc]
    _public_names = ("value", *WIDGET_NAMES)

    view = traitlets.Dict().tag(sync=True)
    revision = traitlets.Int().tag(sync=True)

    def __init__(self, module: str, value: Any) -> None:
        super().__init__(module, self._reply)
        self.value = value
        self._publish()
        self.observe(lambda _: self._publish(), "value")

    def _publish(self) -> None:
        view = self._snapshot().model_dump(mode="json")
        with self.hold_sync():
            self.view = view
            self.revision += 1

    def _reply(self, request: do.Request) -> dict[str, Any]:
        return self._respond(request) | {"revision": self.revision}

    def _snapshot(self) -> Frozen:
        raise NotImplementedError

    def _respond(self, request: do.Request) -> dict[str, Any]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.value!s})"


def _needs_a_workbench() -> InputError:
    return InputError("That needs a whole workbench.")


class SubspaceBuilder(_Editor):
    """A widget for editing a ``Subspace``, with a histogram and a count for each condition.

    Parameters
    ----------
    explainer : Explainer
        Gives the data and the predictions that conditions are about.
    value : Subspace, optional
        What to start from. By default, every row.
    row : DataFrame, Series or array, optional
        With a row, conditions can be relative to it, such as "same as this row".

    Attributes
    ----------
    value : Subspace
        What is on screen. It can be read, set and observed.
    layout : ipywidgets.Layout
        The widget's size and margins.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> import pandas as pd
    >>> data = pd.DataFrame({"age": [20, 30, 40, 50]})
    >>> builder = rs.SubspaceBuilder(rs.Explainer(lambda x: x["age"], data))
    >>> builder.observe(lambda change: print(change.new), "value")
    >>> builder.value = rs.Subspace(rs.col("age") > 35)
    age > 35
    """

    value = traitlets.Instance(Subspace)

    def __init__(
        self, explainer: Explainer, value: Subspace | None = None, row: Any = None
    ) -> None:
        self._engine = explainer.engine
        dataset = self._engine.dataset
        self._profiles = Profiles(dataset)
        self._own = None if row is None else ExplainedRows.read(dataset, row).take(slice(1))
        super().__init__("subspace", Subspace() if value is None else value)

    def _snapshot(self) -> Frozen:
        rows = None
        if self._own is not None:
            rows = self._engine.resolver.selector(self.value, self._own, MARGINAL).rows
        return subspace_view(self.value, self._profiles, self._own, rows)

    def _respond(self, request: do.Request) -> dict[str, Any]:
        command = request.command
        if isinstance(command, do.FindLevels):
            return {"levels": find_levels(self._profiles[command.column], command.search)}
        if not isinstance(command, do.EditSubspace):
            raise _needs_a_workbench()
        self.value = edit_subspace(self.value, command.edit, self._profiles, self._own)
        return {}


class GraphEditor(_Editor):
    """A widget for drawing a ``CausalGraph``.

    Parameters
    ----------
    features : Explainer or sequence of str
        The features that can be placed, or an explainer that has them.
    value : CausalGraph, optional
        What to start from. By default, an empty graph.

    Attributes
    ----------
    value : CausalGraph
        What is on screen. It can be read, set and observed.
    layout : ipywidgets.Layout
        The widget's size and margins.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> editor = rs.GraphEditor(["age", "job", "debt"])
    >>> editor.value = rs.CausalGraph.from_order(["age", "job"])
    >>> print(editor.value)
    age → job
    """

    value = traitlets.Instance(CausalGraph)

    def __init__(
        self, features: Explainer | Sequence[str], value: CausalGraph | None = None
    ) -> None:
        self._meanings = Meanings()
        if isinstance(features, Explainer):
            self._meanings = features.engine.dataset.meanings
            features = features.feature_names
        self._features = [str(name) for name in features]
        super().__init__("graph", EMPTY if value is None else value)

    def _snapshot(self) -> Frozen:
        return graph_view(self.value, self._features, {}, self._meanings)

    def _respond(self, request: do.Request) -> dict[str, Any]:
        if not isinstance(request.command, do.EditGraph):
            raise _needs_a_workbench()
        self.value = edit_graph(self.value, request.command.edit, self._features, self._meanings)
        return {}


_EXAMPLE_UTILITIES = Utilities(
    actions=("act", "do nothing"), outcomes=("success", "failure"), values=((1, -1), (0, 0))
)


class _Frame(traitlets.Any):
    """traitlets cannot compare DataFrames, so every table that is set counts as a change."""

    def validate(self, _owner: Any, value: Any) -> Any:
        return Utilities.read(value).frame()


class UtilityTable(_Editor):
    """A widget for editing utilities, by typing or by pasting from a spreadsheet.

    Parameters
    ----------
    value : DataFrame or mapping, optional
        Actions by outcomes, or a mapping from each outcome to its utility under each action.
        By default, a small table to be filled in.

    Attributes
    ----------
    value : DataFrame
        What is on screen, of shape (n_actions, n_outcomes). It can be read, set and observed.
    layout : ipywidgets.Layout
        The widget's size and margins.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> utilities = {"approved": {"save": 2, "wait": 3}, "denied": {"save": -1, "wait": 0}}
    >>> rs.UtilityTable(utilities).value
          approved  denied
    save       2.0    -1.0
    wait       3.0     0.0
    """

    value = _Frame()

    def __init__(self, value: Any = None) -> None:
        super().__init__("utility", _EXAMPLE_UTILITIES if value is None else value)

    def _snapshot(self) -> Frozen:
        return table_view(Utilities.read(self.value))

    def _respond(self, request: do.Request) -> dict[str, Any]:
        if not isinstance(request.command, do.EditDecision):
            raise _needs_a_workbench()
        edit = request.command.edit
        if not isinstance(edit, TableEdit):
            raise _needs_a_workbench()
        table = Utilities.read(self.value)
        edited = edit_table(table, edit, Stakes(is_example=table == _EXAMPLE_UTILITIES))
        self.value = edited.table.frame()
        return {"notice": edited.notice}
