"""The public plotting calls: each describes a chart, and has Matplotlib draw it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rshap_widget.errors import InputError, unknown, whole_number
from rshap_widget.plots.beeswarm import beeswarm_grid
from rshap_widget.plots.disparities import proxies, ratios
from rshap_widget.plots.gaps import audit_gap
from rshap_widget.plots.heat_map import heat_map
from rshap_widget.plots.kinds import KINDS
from rshap_widget.plots.matplotlib_renderer import draw, draw_grid
from rshap_widget.plots.options import Options
from rshap_widget.plots.plans import one_row, portfolio
from rshap_widget.plots.rewards import rewards
from rshap_widget.results.disparity_table import DisparityTable, GroupLine
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.interactions import Interactions
from rshap_widget.results.plans import Plans
from rshap_widget.results.ranking import Ranking

_NAME_WIDTH_PER_INCH = 9
_LEAST_NAME_WIDTH = 24


def _options_for(ax: Axes | None) -> Options:
    """Names are cut shorter beside narrow axes, which they would otherwise squeeze to nothing."""
    if ax is None:
        return Options()
    room = round(_NAME_WIDTH_PER_INCH * ax.bbox.width / ax.figure.dpi)
    return Options(name_width=min(Options.name_width, max(_LEAST_NAME_WIDTH, room)))


def _default_kind(explanation: Explanation, options: Options) -> str:
    if options.feature or options.colour is not None:
        return "dependence"
    return "waterfall" if len(explanation) == 1 else "beeswarm"


def plot_explanation(
    explanation: Explanation,
    kind: str,
    row: int,
    feature: str | None,
    color: str | None,
    max_features: int,
    ax: Axes | None,
) -> Axes:
    colour = None if color is None else str(color)
    options = replace(
        _options_for(ax), row=row, feature=feature, colour=colour, max_features=max_features
    )
    if kind == "auto":
        kind = _default_kind(explanation, options)
    if kind not in KINDS:
        raise unknown("kind of plot", kind, KINDS)
    if colour is not None and kind != "dependence":
        raise InputError(f"color= is for a dependence plot, and not for a {kind} plot.")
    return draw(KINDS[kind].describe(explanation, options), ax)


def plot_interactions(
    found: Interactions, row: int | None, max_features: int, ax: Axes | None
) -> Axes:
    max_features = whole_number("max_features", max_features, least=2)
    options = replace(_options_for(ax), row=row, max_features=max_features)
    return draw(heat_map(found, options), ax)


def plot_ranking(ranking: Ranking, ax: Axes | None) -> Axes:
    if sentences := ranking.audit_sentences(ranking.best):
        return draw(audit_gap(sentences, _options_for(ax)), ax)
    return draw(rewards(ranking, _options_for(ax)), ax)


def plot_plans(plans: Plans, row: int | None, ax: Axes | None) -> Axes:
    return draw(portfolio(plans) if row is None else one_row(plans, row, _options_for(ax)), ax)


def plot_disparities(table: DisparityTable, line: GroupLine | None, ax: Axes | None) -> Axes:
    options = _options_for(ax)
    chart = ratios(table, options) if line is None else proxies(table, line, options)
    return draw(chart, ax)


def plot_panels(panels: Mapping[tuple[str, str], Explanation], max_features: int = 10) -> Figure:
    """Draw a grid of beeswarms on one scale, to compare references or value functions.

    Parameters
    ----------
    panels : mapping of (str, str) to Explanation
        Explanations with the same features. A key names the panel's row and its column in the
        grid, which are laid out in the order that they first appear.
    max_features : int, default 10
        How many features to show. They are the first panel's largest, in every panel.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, with one axes for each cell of the grid and one for any colour bar.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> import pandas as pd
    >>> data = pd.DataFrame({"age": [20, 30, 40, 50], "debt": [4, 1, 3, 2]})
    >>> explainer = rs.Explainer(lambda x: x["age"] - 5 * x["debt"], data)
    >>> figure = rs.plot_panels(
    ...     {
    ...         ("marginal", "everybody"): explainer(data),
    ...         ("marginal", "over 35"): explainer(data, rs.col("age") > 35),
    ...     }
    ... )
    >>> [ax.get_title() for ax in figure.axes[:2]]
    ['marginal, everybody', 'marginal, over 35']
    """
    return draw_grid(beeswarm_grid(panels, Options(max_features=max_features)))
