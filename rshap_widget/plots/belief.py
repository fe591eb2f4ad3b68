"""Each action's expected utility against the belief in the first of two outcomes."""

from collections.abc import Sequence

import numpy as np

from rshap_widget.plots.chart import Axis, Bar, Chart, Segment, TableRow, Text, padded
from rshap_widget.plots.colours import action_colour
from rshap_widget.plots.names import fitted
from rshap_widget.question.utilities import Utilities
from rshap_widget.results.entry import Entry
from rshap_widget.wording import number, percent

# A square's sides, as shares of the axes.
_SQUARE_WIDTH = 0.024
_SQUARE_HEIGHT = 0.045
_LINE_OF_TEXT = 0.07
_LINES_OF_TEXT = 12
_OUTCOME_WIDTH = 40


def belief(entry: Entry, table: Utilities, break_evens: Sequence[float]) -> Chart:
    """``break_evens`` are the beliefs at which the best action changes."""
    chart = Chart(
        Axis(f"belief in {fitted(table.outcomes[0], table.outcomes, _OUTCOME_WIDTH)!r}"),
        Axis("expected utility"),
        thresholds=list(break_evens),
        caption=f"A square marks each action's chance against {entry.name!r}.",
        headings=["action", f"belief in {table.outcomes[0]!r}", "expected utility"],
    )
    utilities = np.array(table.values)
    bottom, top = padded(utilities.min(), utilities.max(), 0.06)
    for index, action in enumerate(table.actions):
        colour = action_colour(index)
        if_so, if_not = table.values[index]
        chance, _ = entry.appraisal.credences[index]
        expected = entry.appraisal.expected[index]
        left = chance - _SQUARE_WIDTH / 2
        thickness = _SQUARE_HEIGHT * (top - bottom)
        chart.legend[action] = colour
        chart.segments.append(Segment((0, 1), (if_not, if_so), colour))
        chart.bars.append(Bar(expected, left, left + _SQUARE_WIDTH, colour, thickness))
        chart.table.append(TableRow([action, percent(chance), number(expected, 5)]))
    for index, point in enumerate(break_evens):
        # Each on a line of its own, since they may lie close together.
        y = top - index % _LINES_OF_TEXT * _LINE_OF_TEXT * (top - bottom)
        chart.texts.append(Text(point, y, f"break-even {percent(point)}"))
        chart.table.append(TableRow(["break-even", percent(point), ""]))
    if not break_evens:
        chart.caption += " At any one belief, the same action is best."
    return chart
