"""The three editors, each as an ordinary widget with a ``value``."""

from collections.abc import Sequence
from typing import Any

import ipywidgets
import traitlets

from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.errors import InputError
from rshap_widget.explainer import Explainer
from rshap_widget.question.decision import Utilities
from rshap_widget.question.frozen import Frozen
from rshap_widget.question.graph import CausalGraph
from rshap_widget.question.references import Subspace
from rshap_widget.question.value_functions import MARGINAL
from rshap_widget.session import commands as do
from rshap_widget.session.edits.graph import EMPTY, edit_graph
from rshap_widget.session.edits.subspace import edit_subspace
from rshap_widget.session.edits.utilities import edit_table
from rshap_widget.session.profiles import Profiles
from rshap_widget.ui.panel import Panel
from rshap_widget.ui.views.decision import table_view
from rshap_widget.ui.views.graph import graph_view
from rshap_widget.ui.views.subspace import find_levels, subspace_view


class _Editor(Panel, ipywidgets.ValueWidget):  # type: ignore[misc]
    def __init__(self, module: str, value: Any) -> None:
        super().__init__(module, self._respond, styled=True)
        self.value = value
        self.publish(view=self._snapshot())
        self.observe(lambda _: self.publish(view=self._snapshot()), "value")

    def _snapshot(self) -> Frozen:
        raise NotImplementedError

    def _respond(self, request: do.Request) -> dict[str, Any]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.value!s})"


def _misplaced() -> InputError:
    return InputError("That needs a whole workbench.")


class SubspaceBuilder(_Editor):
    """Edit a ``Subspace`` over an explainer's data. With a ``row``, conditions can be relative."""

    value = traitlets.Instance(Subspace)

    def __init__(
        self, explainer: Explainer, value: Subspace | None = None, row: Any = None
    ) -> None:
        self._engine = engine = explainer.engine
        self._profiles = Profiles(engine.dataset)
        self._own = None if row is None else ExplainedRows.read(engine.dataset, row).take(slice(1))
        super().__init__("subspace", value or Subspace())

    def _snapshot(self) -> Frozen:
        rows = (
            None
            if self._own is None
            else self._engine.resolver.selector(self.value, self._own, MARGINAL).rows
        )
        return subspace_view(self.value, self._profiles, self._own, rows)

    def _respond(self, request: do.Request) -> dict[str, Any]:
        command = request.command
        if isinstance(command, do.FindLevels):
            return {"levels": find_levels(self._profiles[command.column], command.search)}
        if not isinstance(command, do.EditSubspace):
            raise _misplaced()
        self.value = edit_subspace(self.value, command.edit, self._profiles, self._own)
        return {}


class GraphEditor(_Editor):
    """Edit a ``CausalGraph`` over some feature names, or over an explainer's."""

    value = traitlets.Instance(CausalGraph)

    def __init__(
        self, features: Explainer | Sequence[str], value: CausalGraph | None = None
    ) -> None:
        self._features = (
            features.feature_names if isinstance(features, Explainer) else list(map(str, features))
        )
        super().__init__("graph", value or EMPTY)

    def _snapshot(self) -> Frozen:
        return graph_view(self.value, self._features, {})

    def _respond(self, request: do.Request) -> dict[str, Any]:
        if not isinstance(request.command, do.EditGraph):
            raise _misplaced()
        self.value = edit_graph(self.value, request.command.edit, self._features)
        return {}


class _Frame(traitlets.Any):
    """traitlets cannot compare DataFrames, so every table that is set counts as a change."""

    def validate(self, _owner: Any, value: Any) -> Any:
        return Utilities.read(value).frame()


class UtilityTable(_Editor):
    """Edit a DataFrame of utilities, actions by outcomes."""

    value = _Frame()

    def __init__(self, value: Any = None) -> None:
        blank = {"success": {"act": 1, "do nothing": 0}, "failure": {"act": -1, "do nothing": 0}}
        super().__init__("utility", blank if value is None else value)

    def _snapshot(self) -> Frozen:
        return table_view(Utilities.read(self.value))

    def _respond(self, request: do.Request) -> dict[str, Any]:
        edit = getattr(request.command, "edit", None)
        if not isinstance(edit, do.SetUtility | do.PasteUtilities | do.EditLabel):
            raise _misplaced()
        table, notice = edit_table(Utilities.read(self.value), edit)
        self.value = table.frame()
        return {"notice": notice}
