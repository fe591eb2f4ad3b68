"""The plans of some rows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.errors import EmptyReferenceError, InputError, Worded, row_position
from rshap_widget.question.meanings import Meanings
from rshap_widget.question.planning import PlanQuestion
from rshap_widget.question.references import Subspace
from rshap_widget.results.counts import by_weight, if_unequal
from rshap_widget.results.display import Displayed, Parts
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.plan import Move, Plan, instruction, what_a_cost_means
from rshap_widget.table import weighted
from rshap_widget.table.table import Table
from rshap_widget.wording import agreeing, beside, counted, joined, number
from rshap_widget.work import checkpoint

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ROWS_SHOWN = 10
_HAVE = ("has", "have")


class Status(IntEnum):
    MET = 0
    OPTIMAL = 1
    FOUND = 2
    IMPOSSIBLE = 3
    NOT_FOUND = 4


_STATUS_NAMES = np.array([each.name.lower().replace("_", " ") for each in Status], dtype=object)


class Source(Protocol):
    """What works out the parts of a result that take time, once they are asked for."""

    @property
    def cut_offs(self) -> tuple[float, ...]: ...
    @property
    def rows(self) -> Any: ...
    def own_prediction(self, row: int) -> float: ...
    def plans_of(self, row: int) -> tuple[Plan, ...]: ...
    def bare_moves(self, row: int) -> list[list[Move]]: ...
    def carried_out(self) -> Table: ...
    def applied(self) -> Any: ...
    def explain(self, row: int, region: Subspace) -> Explanation: ...


@dataclass(frozen=True, eq=False, repr=False)
class Plans(Displayed):
    """Each row's cheapest ways to reach a goal. ``plans[i]`` lists those of the i-th row.

    Attributes
    ----------
    status : ndarray of str, of shape (n_rows,)
        ``"met"`` needs no change. ``"optimal"`` and ``"impossible"`` are proofs, over the values
        that a plan may use. ``"found"`` and ``"not found"`` are what a search saw.
    costs : ndarray of shape (n_rows,)
        Of the cheapest plan: 0 where the goal is met, and infinite where there is no plan.
    ran_out : ndarray of bool, of shape (n_rows,)
        Where the exact search stopped at its budget.
    index : pandas.Index
        The rows' labels.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> import pandas as pd
    >>> data = pd.DataFrame({"income": [1, 2, 3, 6], "debt": [4, 2, 2, 0]})
    >>> explainer = rs.Explainer(lambda x: 2 * x["income"] - x["debt"], data)
    >>> plans = explainer.plan(data, [rs.Change("debt", cost=10)], rs.prediction >= 3)
    >>> plans.status.tolist(), plans.costs.tolist()
    (['not found', 'found', 'met', 'met'], [inf, 10.0, 0.0, 0.0])
    >>> plans[1][0].changes
    {'debt': 1}
    """

    source: Source
    index: pd.Index
    statuses: Ints
    all_costs: Floats
    """Rows by ranks, and infinite past a row's last plan."""
    all_predictions: Floats
    ran_out: Mask
    unproved_because: tuple[str, ...]
    meanings: Meanings
    terms: tuple[str, ...]
    """The goal and the limits, in sentences."""
    asked: PlanQuestion

    _public_names = (
        "applied",
        "costs",
        "explain",
        "index",
        "notes",
        "plot",
        "ran_out",
        "status",
        "summary",
        "to_frame",
    )

    @property
    def status(self) -> NDArray[np.object_]:
        """For each row: met, optimal, found, impossible or not found."""
        return _STATUS_NAMES[self.statuses]

    @property
    def costs(self) -> Floats:
        """For each row, the cost of its cheapest plan."""
        return np.where(self.statuses == Status.MET, 0.0, self.all_costs[:, 0])

    def __len__(self) -> int:
        return len(self.statuses)

    def __getitem__(self, row: int) -> list[Plan]:
        return list(self.source.plans_of(row_position(row, len(self))))

    def __iter__(self) -> Iterator[list[Plan]]:
        return (self[row] for row in range(len(self)))

    def applied(self) -> Any:
        """Carry out each row's cheapest plan, with all that follows from it.

        Returns
        -------
        DataFrame or array of shape (n_rows, n_columns)
            In the data's library and dtypes, ready for the model. A row with no plan is unchanged.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"income": [1, 2, 3, 6]})
        >>> explainer = rs.Explainer(lambda x: x["income"], data, goal=rs.prediction > 2)
        >>> plans = explainer.plan(data, "income")
        >>> plans.applied()["income"].tolist()
        [3, 3, 3, 6]
        """
        return self.source.applied()

    def explain(self, row: int = 0, rank: int = 0) -> Explanation:
        """Explain a row against the real people in a plan's region who meet the goal.

        Parameters
        ----------
        row : int, default 0
            The row's position.
        rank : int, default 0
            Which of its plans, from 0 for the cheapest.

        Returns
        -------
        Explanation
            Marginal values of that one row, against as many rows as the plan's ``support``.

        Raises
        ------
        EmptyReferenceError
            If the plan has no support.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"income": [1, 2, 3, 6]})
        >>> explainer = rs.Explainer(lambda x: x["income"], data, goal=rs.prediction > 2)
        >>> plans = explainer.plan(data, "income")
        >>> plans.explain(0).values
        array([[-3.5]])
        """
        plans = self[row]
        if not 0 <= rank < len(plans):
            raise InputError(f"That row has {counted(len(plans), 'plan')}, so none at rank {rank}.")
        if not plans[rank].support:
            raise EmptyReferenceError("No row of the data in this plan's region meets the goal.")
        return self.source.explain(row_position(row, len(self)), plans[rank].region)

    def _lines(self, row: int, *, regions: bool) -> Iterator[tuple[Any, ...]]:
        status = _STATUS_NAMES[self.statuses[row]]
        if np.isinf(self.all_costs[row, 0]):
            cost = 0.0 if self.statuses[row] == Status.MET else np.inf
            yield row, status, pd.NA, "", cost, np.nan, pd.NA
            return
        described: list[tuple[Any, Any]] = [(each, pd.NA) for each in self.source.bare_moves(row)]
        if regions:
            described = [(plan.moves, plan.support) for plan in self[row]]
        for rank, (moves, support) in enumerate(described):
            cost, prediction = self.all_costs[row, rank], self.all_predictions[row, rank]
            yield row, status, rank, instruction(moves), cost, prediction, support

    def _frame(self, count: int, *, regions: bool) -> pd.DataFrame:
        lines: list[tuple[Any, ...]] = []
        for row in range(count):
            checkpoint()
            lines += self._lines(row, regions=regions)
        columns = ["row", "status", "rank", "plan", "cost", "prediction", "support"]
        table = pd.DataFrame(lines, columns=columns).astype({"rank": "Int64", "support": "Int64"})
        table.index = self.index[table.pop("row").to_numpy()]
        return table if regions else table.drop(columns="support")

    def to_frame(self, *, regions: bool | None = None) -> pd.DataFrame:
        """Tabulate the plans: a line for each, and one for each row that has none.

        Parameters
        ----------
        regions : bool, optional
            Whether to widen each plan and count its support, which takes longer than finding it.
            By default that is done for up to 10 rows.

        Returns
        -------
        pandas.DataFrame
            Under the rows' labels: ``status``, ``rank`` (0 for the cheapest), ``plan``, ``cost``,
            ``prediction``, and with regions ``support``.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"income": [1, 2, 3, 6]})
        >>> explainer = rs.Explainer(lambda x: x["income"], data, goal=rs.prediction > 2)
        >>> plans = explainer.plan(data, "income")
        >>> plans.to_frame(regions=False)["plan"].tolist()
        ['Raise income from 1 to 3', 'Raise income from 2 to 3', '', '']
        """
        return self._frame(
            len(self), regions=len(self) <= _ROWS_SHOWN if regions is None else regions
        )

    def written(self, prediction: float) -> str:
        """A prediction, as these plans' sentences write it."""
        return beside(prediction, self.source.cut_offs, in_points=self.meanings.in_points)

    @property
    def weights(self) -> Floats | None:
        """Those of the rows, unless they are all alike."""
        return if_unequal(self.source.rows.weights)

    def how_many(self, rows: Mask) -> str:
        """Write the number of some rows, and their share of the weight if that differs."""
        return f"{rows.sum():,}{by_weight(rows, self.weights)}"

    def _median_cost(self, has_plan: Mask) -> str:
        if not has_plan.any():
            return ""
        median = weighted.median(self.all_costs[has_plan, 0], weighted.take(self.weights, has_plan))
        kind = "median" if self.weights is None else "weighted median"
        return f"{kind} cost {number(median)}"

    def _those(self, rows: Mask, verbs: tuple[str, str], what: str) -> str:
        """A clause about some rows, or blank if there are none."""
        if not rows.any():
            return ""
        return f"{self.how_many(rows)} {agreeing(int(rows.sum()), *verbs)} {what}"

    def _summary_of_one(self) -> str:
        if self[0]:
            return str(self[0][0])
        status = self.statuses[0]
        outcome = self.meanings.outcome(met=status == Status.MET)
        standing = f"{outcome} ({self.written(self.source.own_prediction(0))})"
        if status == Status.MET:
            return f"Nothing needs to change: {standing}."
        if status == Status.IMPOSSIBLE:
            return f"No change that is allowed reaches the goal: {standing}."
        return f"The search found no change that reaches the goal: {standing}."

    def summary(self) -> str:
        """Say it in a sentence: one row's best plan, or how many rows have one.

        Returns
        -------
        str
            In the words that the explainer was given.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"income": [1, 2, 3, 6]})
        >>> explainer = rs.Explainer(lambda x: x["income"], data, goal=rs.prediction > 2)
        >>> plans = explainer.plan(data, "income")
        >>> plans.summary()  # doctest: +ELLIPSIS
        'Of 4 rows, 2 need no change and 2 have a plan (median cost 0.375). A cost says ...'
        """
        if len(self) == 1:
            return self._summary_of_one()
        has_plan = np.isfinite(self.all_costs[:, 0])
        parts = [
            self._those(self.statuses == Status.MET, ("needs", "need"), "no change"),
            self._those(has_plan, _HAVE, f"a plan ({self._median_cost(has_plan)})"),
            self._those(self.statuses == Status.IMPOSSIBLE, _HAVE, "no allowed way to the goal"),
            self._those(
                self.statuses == Status.NOT_FOUND, _HAVE, "no plan that the search could find"
            ),
        ]
        told = f"Of {len(self):,} rows, {joined([part for part in parts if part])}."
        return f"{told} {what_a_cost_means(self.asked.changes)}" if has_plan.any() else told

    def notes(self) -> list[str]:
        """List what a reader should know: what is proved, and what is not and why.

        Returns
        -------
        list of str
            Whole sentences.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"income": [1, 2, 3, 6]})
        >>> explainer = rs.Explainer(lambda x: x["income"], data, goal=rs.prediction > 2)
        >>> plans = explainer.plan(data, "income")
        >>> plans.notes()[0]
        'Goal: prediction > 2.'
        """
        notes = list(self.terms)
        if Status.OPTIMAL in self.statuses:
            proved = counted(int((self.statuses == Status.OPTIMAL).sum()), "row")
            notes.append(f"For {proved}, it is proved that no plan is cheaper than the first.")
        if self.unproved_because:
            notes.append(
                "A search that proves nothing was used, and a cheaper plan may exist: "
                f"{'; '.join(self.unproved_because)}."
            )
        if self.ran_out.any():
            rows = counted(int(self.ran_out.sum()), "row")
            ending = f"for {rows}, so those plans are the best that were seen."
            notes.append(
                Worded(
                    f"The budget ran out {ending} Raise effort= to go on.",
                    f"The search stopped early {ending}",
                )
            )
        return notes

    def plot(self, row: int | None = None, ax: Axes | None = None) -> Axes:
        """Draw one row's plans against the cut-off, or the spread of all rows' costs.

        Parameters
        ----------
        row : int, optional
            The position of the row to draw. By default all are drawn, if there are several.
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
        >>> data = pd.DataFrame({"income": [1, 2, 3, 6]})
        >>> explainer = rs.Explainer(lambda x: x["income"], data, goal=rs.prediction > 2)
        >>> plans = explainer.plan(data, "income")
        >>> plans.plot(0).get_xlabel()
        'prediction'
        """
        from rshap_widget.plots.plot import plot_plans

        if row is None and len(self) == 1:
            row = 0
        return plot_plans(self, None if row is None else row_position(row, len(self)), ax)

    def _parts(self) -> Parts:
        count, notes = min(len(self), _ROWS_SHOWN), self.notes()
        if count < len(self):
            notes.append(f"The first {count} rows are shown. to_frame() has all.")
        table = self._frame(count, regions=count == len(self))
        counts = dict.fromkeys(table.select_dtypes("Int64"), float)  # So that none shows as <NA>.
        return self.summary(), table.astype(counts), notes
