"""The Dependence tab: which feature it shows, and what may colour it."""

from dataclasses import replace

from rshap_widget.errors import InputError
from rshap_widget.plots.chart import Chart
from rshap_widget.plots.dependence import dependence, largest_feature
from rshap_widget.plots.own_values import has_one_value
from rshap_widget.question.frozen import Frozen
from rshap_widget.results.explanation import Explanation
from rshap_widget.ui.seen import Seen


class DependencePickers(Frozen):
    feature: str
    features: list[tuple[str, str]]
    """Each one's name and label."""
    color: str
    colors: list[tuple[str, str]]


def _feature(explanation: Explanation, lit: str) -> int:
    if lit in explanation.players.names:
        return explanation.position_of(lit)
    return largest_feature(explanation)


def dependence_chart(explanation: Explanation, seen: Seen) -> Chart | InputError | str:
    feature = _feature(explanation, seen.view.feature)
    if not has_one_value(explanation, feature):
        label = explanation.label(feature)
        return f"{label} is a group of columns, with no one value to plot. Choose another feature."
    name = explanation.players.names[feature]
    options = replace(seen.options, feature=name, colour=seen.view.color or None)
    try:
        return dependence(explanation, options)
    except InputError as error:  # The colour may be context that these rows lack.
        return error


def _colours(explanation: Explanation) -> list[str]:
    """Each feature, or a group's columns if it has no one value, and then the context."""
    players = explanation.players
    names: list[str] = []
    for feature, name in enumerate(players.names):
        names += [name] if has_one_value(explanation, feature) else players.groups[name]
    return [*names, *explanation.origin.explained.context_names]


def dependence_pickers(seen: Seen) -> DependencePickers | None:
    explanation = seen.explanation
    if not isinstance(explanation, Explanation) or len(explanation) == 1:
        return None
    names = explanation.players.names
    return DependencePickers(
        feature=names[_feature(explanation, seen.view.feature)],
        features=list(zip(names, explanation.labels, strict=True)),
        color=seen.view.color,
        colors=[(name, explanation.meanings.label(name)) for name in _colours(explanation)],
    )
