"""One row's plans against the goal's cut-off, and what a whole portfolio's plans cost."""

import numpy as np

from rshap_widget.plots.chart import Axis, Bar, Chart, Lane, Lanes, TableRow, Text
from rshap_widget.plots.colours import CHOSEN, LOWERS, NEUTRAL, RAISES
from rshap_widget.plots.options import Options
from rshap_widget.results.plan import instruction
from rshap_widget.results.plans import Plans, Status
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


def _cost_bands(plans: Plans) -> list[tuple[str, int, str]]:
    costs = plans.all_costs[np.isfinite(plans.all_costs[:, 0]), 0]
    if not len(costs):
        return []
    if not np.ptp(costs):
        return [(f"cost {number(costs[0])}", len(costs), LOWERS)]
    counts, edges = np.histogram(costs, _COST_BANDS, range=(0, costs.max()))
    names = [f"cost {number(edges[i], 2)} to {number(edges[i + 1], 2)}" for i in range(len(counts))]
    return [(name, int(count), LOWERS) for name, count in zip(names, counts, strict=True)]


def portfolio(plans: Plans) -> Chart:
    """How many rows need nothing, how many have a plan at each cost, and how many have none."""
    counts = np.bincount(plans.statuses, minlength=len(Status)).tolist()
    groups = _cost_bands(plans)
    if counts[Status.MET]:
        groups.insert(0, ("no change needed", counts[Status.MET], CHOSEN))
    if counts[Status.IMPOSSIBLE]:
        groups.append(("no plan exists", counts[Status.IMPOSSIBLE], RAISES))
    if counts[Status.NOT_FOUND]:
        groups.append(("no plan found", counts[Status.NOT_FOUND], RAISES))
    lanes = Lanes([Lane(name) for name, _, _ in groups])
    chart = Chart(Axis("rows"), lanes, headings=["cheapest plan", "rows"])
    for y, (name, count, colour) in enumerate(groups):
        chart.bars.append(Bar(y, 0, count, colour))
        chart.texts.append(Text(count, y, f"{count:,}"))
        chart.table.append(TableRow([name, f"{count:,}"]))
    return chart
