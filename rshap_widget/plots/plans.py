"""One row's plans against the goal's cut-off, and what a whole portfolio's plans cost."""

from itertools import pairwise

import numpy as np

from rshap_widget.arrays import Mask
from rshap_widget.plots.chart import Axis, Bar, Chart, Lane, Lanes, TableRow, Text
from rshap_widget.plots.colours import CHOSEN, LOWERS, NEUTRAL, RAISES
from rshap_widget.plots.options import Options
from rshap_widget.results.plan import instruction
from rshap_widget.results.plans import Plans, Status
from rshap_widget.table import weighted
from rshap_widget.wording import number, shortened

_COST_BANDS = 8


def one_row(plans: Plans, row: int, options: Options) -> Chart:
    """Each bar runs from the row's prediction to the one that a plan gives it."""
    own, cut_offs = plans.source.own_prediction(row), plans.source.cut_offs
    now = plans.meanings.outcome(met=plans.statuses[row] == Status.MET)
    lanes = [Lane("as things are", caption=now)]
    chart = Chart(
        Axis("points" if plans.meanings.in_points else "prediction"),
        Lanes(lanes, spacing=1.4),
        thresholds=list(cut_offs),
        headings=["plan", "cost", "prediction"],
    )
    chart.add_tick(own, 0, 0.23)
    chart.texts.append(Text(own, 0, plans.written(own)))
    chart.table.append(TableRow([lanes[0].name, "", plans.written(own)]))
    for rank, moves in enumerate(plans.source.bare_moves(row)):
        cost, reached = number(plans.all_costs[row, rank]), plans.all_predictions[row, rank]
        text = instruction(moves)
        new_values = ", ".join(f"{move.label}: {move.written(move.after)}" for move in moves)
        lanes.append(Lane(shortened(new_values, options.name_width), caption=f"cost {cost}"))
        chart.bars.append(Bar(rank + 1, own, reached, NEUTRAL if rank else CHOSEN, thickness=0.46))
        chart.texts.append(Text(max(own, reached), rank + 1, plans.written(reached)))
        chart.table.append(TableRow([text, cost, plans.written(reached)]))
    for cut_off in cut_offs:
        chart.texts.append(Text(cut_off, len(lanes), number(cut_off, 7)))
        chart.table.append(TableRow(["cut-off", "", number(cut_off, 7)]))
        lanes.append(Lane("cut-off"))
    return chart


def _cost_bands(plans: Plans) -> list[tuple[str, Mask, str]]:
    costs = plans.all_costs[:, 0]
    has_plan = np.isfinite(costs)
    if not has_plan.any():
        return []
    highest = costs[has_plan].max()
    if not np.ptp(costs[has_plan]):
        return [(f"cost {number(highest)}", has_plan, LOWERS)]
    edges = np.linspace(0, highest, _COST_BANDS + 1)
    bands = edges[1:-1].searchsorted(costs, side="right")
    return [
        (f"cost {number(low, 2)} to {number(high, 2)}", has_plan & (bands == band), LOWERS)
        for band, (low, high) in enumerate(pairwise(edges))
    ]


def portfolio(plans: Plans) -> Chart:
    """How many rows need nothing, how many have a plan at each cost, and how many have none."""
    groups = _cost_bands(plans)
    if Status.MET in plans.statuses:
        groups.insert(0, ("no change needed", plans.statuses == Status.MET, CHOSEN))
    if Status.IMPOSSIBLE in plans.statuses:
        groups.append(("no plan exists", plans.statuses == Status.IMPOSSIBLE, RAISES))
    if Status.NOT_FOUND in plans.statuses:
        groups.append(("no plan found", plans.statuses == Status.NOT_FOUND, RAISES))
    lanes = Lanes([Lane(name) for name, _, _ in groups])
    axis = Axis("rows" if plans.weights is None else "% of rows, by weight")
    chart = Chart(axis, lanes, headings=["cheapest plan", "rows"])
    for y, (name, rows, colour) in enumerate(groups):
        length: float = int(rows.sum())
        if plans.weights is not None:
            length = 100 * float(weighted.mean(rows, plans.weights))
        chart.bars.append(Bar(y, 0, length, colour))
        chart.texts.append(Text(length, y, plans.how_many(rows)))
        chart.table.append(TableRow([name, plans.how_many(rows)]))
    return chart
