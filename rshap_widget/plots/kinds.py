"""The charts of one explanation. ``Explanation.plot`` and the workbench both offer this list."""

from collections.abc import Callable
from typing import NamedTuple

from rshap_widget.plots.bar import bar
from rshap_widget.plots.beeswarm import beeswarm
from rshap_widget.plots.chart import Chart
from rshap_widget.plots.dependence import dependence
from rshap_widget.plots.options import Options
from rshap_widget.plots.waterfall import waterfall
from rshap_widget.results.explanation import Explanation


class Kind(NamedTuple):
    describe: Callable[[Explanation, Options], Chart]
    tab: str | None = None
    """The name of its tab on the workbench, if it has one. The tab's title is this, capitalised."""
    needs_many_rows: bool = False
    """Whether the tab asks for a cohort when one row is explained."""


KINDS = {
    "waterfall": Kind(waterfall, tab="waterfall"),
    "bar": Kind(bar),
    "beeswarm": Kind(beeswarm, tab="cohort", needs_many_rows=True),
    "dependence": Kind(dependence, tab="dependence", needs_many_rows=True),
}
