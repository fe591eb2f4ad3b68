"""How each group fares under a model."""

from __future__ import annotations

from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rshap_widget.errors import unknown
from rshap_widget.question.grouping import MISSING, read_levels
from rshap_widget.question.question import Setup
from rshap_widget.results import disparity_sentences as sentences
from rshap_widget.results.disparity_table import DisparityTable, GroupLine
from rshap_widget.results.display import Displayed, Parts

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def line_of(table: DisparityTable, group: Any) -> GroupLine:
    """``group`` is a name, a level, or a tuple of levels."""
    line = table.find(read_levels(group))
    if line is None:
        raise unknown("group", group, [each.name for each in table.lines])
    return line


def _way_columns(line: GroupLine) -> dict[str, float]:
    if line.ways is None:
        return dict.fromkeys(("no_plan", "no_plan_proved", "median_cost"), np.nan)
    cost = line.ways.median_cost
    return {
        "no_plan": line.ways.no_plan,
        "no_plan_proved": line.ways.no_plan_proved,
        "median_cost": np.nan if cost is None else cost,
    }


@dataclass(frozen=True, eq=False, repr=False)
class Disparities(Displayed):
    """How often each group meets the goal, beside a comparison group, and what carries the gaps.

    Attributes
    ----------
    split : DataFrame of shape (n_groups, n_features)
        Each feature's part of each group's ``gap``. A line adds up to that gap. On a large table
        the parts may be sampled: ``plot`` then gives their margins, and ``notes`` says so.
    versus : label
        The comparison group's label in ``to_frame()``.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> import pandas as pd
    >>> data = pd.DataFrame({"income": range(200), "area": ["north"] * 120 + ["south"] * 80})
    >>> explainer = rs.Explainer(lambda x: x["income"], data, goal=rs.prediction >= 90)
    >>> disparities = explainer.disparities("area")
    >>> disparities.versus, float(disparities.split.loc["north", "income"].round(6))
    ('south', -100.0)
    """

    table: DisparityTable
    setup: Setup
    given_rows: pd.DataFrame | None = None
    """Unless they are all of the data. A review verifies with them, and never saves them."""

    _public_names = ("notes", "plot", "split", "summary", "to_frame", "to_html", "versus")

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "given_rows": None}

    @property
    def _index(self) -> pd.Index:
        names = self.table.asked.columns or ("group",)
        labels = []
        for line in self.table.lines:
            levels = [MISSING if level is None else level for level in line.levels]
            # A further comparison group has only its name.
            labels.append((*levels, *[""] * (len(names) - len(levels))))
        if len(names) > 1:
            return pd.MultiIndex.from_tuples(labels, names=names)
        return pd.Index([level for (level,) in labels], name=names[0])

    @property
    def versus(self) -> Any:
        """The comparison group's label in ``to_frame()``."""
        return self._index.tolist()[self.table.versus]

    @property
    def split(self) -> pd.DataFrame:
        """Groups by features: each feature's part of each group's gap."""
        parts = [line.split for line in self.table.lines]
        return pd.DataFrame(parts, index=self._index, columns=list(self.table.features))

    def to_frame(self) -> pd.DataFrame:
        """Tabulate the groups.

        Returns
        -------
        pandas.DataFrame
            A line for each group, under its levels or its name. ``n`` counts its rows, and
            ``rate`` is the share of them that meets the goal. ``ratio`` is that rate over the
            comparison group's, and ``ratio_low`` and ``ratio_high`` are 95% limits that hold for
            all groups at once. ``gap`` is the mean prediction less the comparison group's.
            ``small`` marks under 30 rows, and ``note`` has that and other marks in words.

            With changes: of those who miss the goal, ``no_plan`` is the share with no plan, and
            ``no_plan_proved`` the share for which it is proved that there is none.
            ``median_cost`` is among those with a plan. Each is NaN where there is nobody to count.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"income": range(200), "area": ["north"] * 120 + ["south"] * 80})
        >>> explainer = rs.Explainer(lambda x: x["income"], data, goal=rs.prediction >= 90)
        >>> explainer.disparities("area").to_frame().loc[:, "n":"gap"].round(2)
        ... # doctest: +NORMALIZE_WHITESPACE
                 n  rate  ratio  ratio_low  ratio_high    gap
        area
        north  120  0.25   0.25       0.18        0.34 -100.0
        south   80  1.00   1.00       1.00        1.00    0.0
        """
        table = self.table
        records = []
        for line in table.lines:
            record: dict[str, Any] = {
                "n": line.n,
                "rate": line.rate,
                "ratio": table.ratio(line),
                "ratio_low": line.ratio_low,
                "ratio_high": line.highest_ratio,
                "gap": line.gap,
            }
            if table.asked.changes:
                record |= _way_columns(line)
            note = ", ".join(sentences.marks(table, line))
            records.append(record | {"small": line.is_small, "note": note})
        return pd.DataFrame(records, index=self._index)

    def summary(self) -> str:
        """Say who is worse off, by how much, how sure that is, and through which features.

        Returns
        -------
        str
            A few sentences, for a reader who knows no statistics.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"income": range(200), "area": ["north"] * 120 + ["south"] * 80})
        >>> explainer = rs.Explainer(lambda x: x["income"], data, goal=rs.prediction >= 90)
        >>> explainer.disparities("area").summary()[:44]
        'The group “north” is worse off than “south”.'
        """
        return sentences.summary(self.table)

    def notes(self) -> list[str]:
        """List what a reader should know of the groups, the intervals and any plans.

        Returns
        -------
        list of str
            Whole sentences.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"income": range(200), "area": ["north"] * 120 + ["south"] * 80})
        >>> explainer = rs.Explainer(lambda x: x["income"], data, goal=rs.prediction >= 90)
        >>> explainer.disparities("area").notes()[0]
        'Goal: prediction ≥ 90.'
        """
        return sentences.notes(self.table)

    def plot(self, group: Any = None, ax: Axes | None = None) -> Axes:
        """Draw the groups' ratios with their intervals, or the features that carry one's gap.

        Parameters
        ----------
        group : label, optional
            A group's name, its level, or a tuple of its levels. By default, all groups are drawn.
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes drawn on.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"income": range(200), "area": ["north"] * 120 + ["south"] * 80})
        >>> explainer = rs.Explainer(lambda x: x["income"], data, goal=rs.prediction >= 90)
        >>> [name.get_text() for name in explainer.disparities("area").plot().get_yticklabels()]
        ['north', 'south']
        """
        from rshap_widget.plots.plot import plot_disparities

        line = None if group is None else line_of(self.table, group)
        return plot_disparities(self.table, line, ax)

    def to_html(self, path: str | PathLike[str] | None = None) -> str:
        """Make one offline, printable page: the report of an unsigned review of this table.

        Parameters
        ----------
        path : str or path, optional
            Where to write the page too. A file there is replaced.

        Returns
        -------
        str
            The page.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"income": range(200), "area": ["north"] * 120 + ["south"] * 80})
        >>> explainer = rs.Explainer(lambda x: x["income"], data, goal=rs.prediction >= 90)
        >>> "is worse off" in explainer.disparities("area").to_html()
        True
        """
        from rshap_widget.review.review import Review

        return Review(self).to_html(path)

    def _parts(self) -> Parts:
        return self.summary(), self.to_frame().drop(columns="small"), self.notes()
