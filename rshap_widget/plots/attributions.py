"""Waterfall, bar, beeswarm and dependence plots."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from rshap_widget.arrays import Ints
from rshap_widget.errors import InputError, unknown
from rshap_widget.plots import geometry
from rshap_widget.plots.canvas import PLAIN, height_for, label_lines, new_axes, write_beside
from rshap_widget.plots.geometry import LOWERS, NEUTRAL, RAISES
from rshap_widget.results.explanation import Explanation
from rshap_widget.wording import counted, number, shortened

_SHADES = LinearSegmentedColormap.from_list("own value", geometry.LOW_TO_HIGH).with_extremes(
    bad=NEUTRAL
)


def _effect(explanation: Explanation) -> str:
    return f"effect on the {explanation.output_name}"


def waterfall(explanation: Explanation, row: int | None, most: int, ax: Axes | None) -> Axes:
    steps = geometry.waterfall(explanation, row, most)
    ax, base, end = new_axes(ax, len(steps) + 2), steps[0].start, steps[-1].end
    for line, step in enumerate(steps, 1):
        ax.barh(line, step.value, 0.62, step.start, color=RAISES if step.value > 0 else LOWERS)
        ax.vlines(step.start, line - 1, line, color=NEUTRAL, linewidth=0.8, zorder=0)
        if step.margin:
            ax.errorbar(step.end, line, xerr=step.margin, color="0.2", capsize=2, linewidth=1)
        write_beside(
            ax, number(step.value, signed=True), max(step.start, step.end + step.margin), line
        )
    ax.vlines(end, len(steps), len(steps) + 1, color=NEUTRAL, linewidth=0.8, zorder=0)
    for level, line in ((base, 0), (end, len(steps) + 1)):
        ax.plot(level, line, "o", color="0.2", markersize=5)
        write_beside(ax, number(level), level, line)
    alone = row is not None or len(explanation) == 1
    reference = (
        f"mean of {counted(explanation.n_reference[row or 0], 'row')}"
        if alone
        else "reference mean"
    )
    label_lines(
        ax,
        [reference, *(step.label for step in steps), "this row" if alone else "mean of these rows"],
    )
    low = min(min(step.start, step.end - step.margin) for step in steps)
    high = max(max(step.start, step.end + step.margin) for step in steps)
    ax.set_xlim(geometry.padded(low, high)[0], geometry.padded(low, high, 0.2)[1])
    ax.set_xlabel(explanation.output_name)
    return ax


def _bar(explanation: Explanation, most: int, ax: Axes | None) -> Axes:
    order, alone = geometry.by_importance(explanation), len(explanation) == 1
    values = explanation.values[geometry.explained(explanation)]
    sizes = (values if alone else np.abs(values)).mean(axis=0)[order]
    labels = [shortened(explanation.players.names[j], 40) for j in order]
    if len(order) > most:
        sizes = np.append(sizes[: most - 1], sizes[most - 1 :].sum())
        labels[most - 1 :] = [counted(len(order) - most + 1, "other")]
    ax = new_axes(ax, len(sizes))
    ax.barh(
        range(len(sizes)),
        sizes,
        0.62,
        color=[RAISES if alone and size > 0 else LOWERS for size in sizes],
    )
    for line, size in enumerate(sizes):
        write_beside(ax, number(size, signed=alone), max(size, 0), line)
    label_lines(ax, labels)
    ax.margins(x=0.18)
    ax.set_xlabel(_effect(explanation) if alone else f"mean size of the {_effect(explanation)}")
    return ax


def _beeswarm(
    explanation: Explanation, features: Ints, ax: Axes | None, *, key: bool = True
) -> Axes:
    swarm, ax = geometry.swarm(explanation, features), new_axes(ax, len(features))
    ax.axvline(0, color=NEUTRAL, linewidth=0.8)
    points = ax.scatter(
        swarm.x,
        swarm.y,
        9,
        swarm.shade.ravel(),
        cmap=_SHADES,
        vmin=0,
        vmax=1,
        linewidths=0,
        plotnonfinite=True,
    )
    label_lines(ax, [shortened(explanation.players.names[j], 40) for j in features])
    some = (
        f" ({len(swarm.rows):,} of {len(explanation):,} rows)"
        if len(swarm.rows) < len(explanation)
        else ""
    )
    ax.set_xlabel(_effect(explanation) + some)
    if key:
        bar = ax.figure.colorbar(points, ax=ax, aspect=40, label="the row's own value")
        bar.set_ticks([0, 1], labels=["low", "high"])
    return ax


def _dependence(explanation: Explanation, feature: int, ax: Axes | None) -> Axes:
    name, columns = (
        explanation.players.names[feature],
        np.flatnonzero(explanation.players.of_column == feature),
    )
    if len(columns) > 1:
        raise InputError(
            f"{name!r} is a group, with no one value to plot. Choose another feature=."
        )
    ax, rows = new_axes(ax, 8), geometry.explained(explanation)
    column, own = explanation.rows.columns[columns[0]], explanation.rows.values[rows, columns[0]]
    values, gaps = explanation.values[rows, feature], np.isnan(own)
    if column.kind in ("category", "boolean"):
        levels, places = np.unique(own, return_inverse=True)
        x, gaps = (
            places + np.random.default_rng(0).uniform(-0.2, 0.2, len(rows)),
            np.zeros_like(gaps),
        )
        named = range(0, len(levels), len(levels) // 30 + 1)
        ax.set_xticks(
            named,
            [shortened(column.show(levels[i]), 20) for i in named],
            rotation=30,
            ha="right",
            **PLAIN,
        )
    else:
        x = np.asarray(column.decode(own)) if column.kind == "date" else own
    ax.axhline(0, color=NEUTRAL, linewidth=0.8)
    ax.scatter(x[~gaps], values[~gaps], 12, LOWERS, linewidths=0)
    if gaps.any():
        ax.plot(
            np.full(gaps.sum(), 0.012),
            values[gaps],
            "_",
            color=NEUTRAL,
            transform=ax.get_yaxis_transform(),
            label="missing",
        )
        ax.legend(frameon=False)
    ax.set_xlabel(name, **PLAIN)
    ax.set_ylabel(_effect(explanation))
    return ax


def draw(
    explanation: Explanation, kind: str, row: int, feature: str | None, most: int, ax: Axes | None
) -> Axes:
    if kind == "auto":
        kind = "dependence" if feature else "waterfall" if len(explanation) == 1 else "beeswarm"
    if kind == "waterfall":
        return waterfall(explanation, row, most, ax)
    if kind == "bar":
        return _bar(explanation, most, ax)
    order = geometry.by_importance(explanation)
    if kind == "beeswarm":
        return _beeswarm(explanation, order[:most], ax)
    if kind == "dependence":
        return _dependence(
            explanation, order[0] if feature is None else explanation.position_of(feature), ax
        )
    raise unknown("kind of plot", kind, ["waterfall", "bar", "beeswarm", "dependence"])


def plot_panels(panels: Mapping[tuple[str, str], Explanation], max_features: int = 10) -> Figure:
    """A grid of beeswarms on one scale. A key is the name of a line and of a column."""
    from matplotlib import pyplot

    lines, columns = (list(dict.fromkeys(names)) for names in zip(*panels, strict=True))
    features = geometry.by_importance(next(iter(panels.values())))[:max_features]
    size = 3.4 * len(columns) + 1, 0.8 * height_for(len(features)) * len(lines)
    figure, axes = pyplot.subplots(
        len(lines),
        len(columns),
        figsize=size,
        sharex=True,
        sharey=True,
        squeeze=False,
        layout="constrained",
    )
    for (line, column), explanation in panels.items():
        ax = _beeswarm(
            explanation, features, axes[lines.index(line), columns.index(column)], key=False
        )
        ax.set_title(f"{line}, {column}", fontsize="medium", **PLAIN)
        ax.label_outer()
    bar = figure.colorbar(ax.collections[0], ax=axes, aspect=50, label="the row's own value")
    bar.set_ticks([0, 1], labels=["low", "high"])
    return figure
