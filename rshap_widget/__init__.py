"""Rational Shapley values: explain one prediction to one person."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rshap_widget import datasets
from rshap_widget.errors import EmptyReferenceError, InputError, ModelError
from rshap_widget.explainer import Explainer
from rshap_widget.explanation import Explanation
from rshap_widget.question.credences import Audit, Change, Recourse, Stated
from rshap_widget.question.decision import Decision, Preference
from rshap_widget.question.graph import CausalGraph
from rshap_widget.question.references import Subspace, Uniform
from rshap_widget.question.terms import col, prediction
from rshap_widget.question.value_functions import Causal, Conditional, Empirical, Marginal
from rshap_widget.ranking import Ranking

__version__ = "0.1.0"
