"""Rational Shapley values: explain one prediction to one person."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rshap_widget import datasets, studies
from rshap_widget.errors import EmptyReferenceError, InputError, ModelError
from rshap_widget.explainer import Explainer
from rshap_widget.notice.notices import Notice, Notices
from rshap_widget.question.audit import Audit
from rshap_widget.question.change import Change
from rshap_widget.question.credences import Recourse, Stated
from rshap_widget.question.decision import Decision, Preference
from rshap_widget.question.feature import Feature
from rshap_widget.question.graph import CausalGraph
from rshap_widget.question.points import Points
from rshap_widget.question.references import Subspace, Uniform
from rshap_widget.question.terms import col, prediction
from rshap_widget.question.value_functions import Causal, Conditional, Empirical, Marginal
from rshap_widget.results.disparities import Disparities
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.interactions import Interactions
from rshap_widget.results.plan import Plan
from rshap_widget.results.plans import Plans
from rshap_widget.results.ranking import Ranking

__version__ = "0.1.0"

if TYPE_CHECKING:
    from rshap_widget.plots.plot import plot_panels
    from rshap_widget.review.review import Review
    from rshap_widget.ui.editors import GraphEditor, SubspaceBuilder, UtilityTable
    from rshap_widget.ui.workbench import Workbench

# Loaded on first use, so that importing the package brings in no widget or plotting library.
_LAZY = {
    "plot_panels": "plots.plot",
    "Review": "review.review",
    "GraphEditor": "ui.editors",
    "SubspaceBuilder": "ui.editors",
    "UtilityTable": "ui.editors",
    "Workbench": "ui.workbench",
}

__all__ = [
    "Audit",
    "Causal",
    "CausalGraph",
    "Change",
    "Conditional",
    "Decision",
    "Disparities",
    "Empirical",
    "EmptyReferenceError",
    "Explainer",
    "Explanation",
    "Feature",
    "GraphEditor",
    "InputError",
    "Interactions",
    "Marginal",
    "ModelError",
    "Notice",
    "Notices",
    "Plan",
    "Plans",
    "Points",
    "Preference",
    "Ranking",
    "Recourse",
    "Review",
    "Stated",
    "Subspace",
    "SubspaceBuilder",
    "Uniform",
    "UtilityTable",
    "Workbench",
    "col",
    "datasets",
    "plot_panels",
    "prediction",
    "studies",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return __all__


def _jupyter_labextension_paths() -> list[dict[str, str]]:
    return [{"src": "labextension", "dest": "rshap-widget"}]


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": "rshap_widget.ui.server"}]
