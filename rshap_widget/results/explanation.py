"""Shapley values for some rows, with everything needed to read them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.errors import unknown
from rshap_widget.question.conditions import Condition
from rshap_widget.question.meanings import Meanings
from rshap_widget.question.points import Points
from rshap_widget.question.question import Scale, Settings
from rshap_widget.question.references import GivenRows, Subspace, Uniform
from rshap_widget.question.standing import Standing
from rshap_widget.results import reason_table, reasons, slicing, summary
from rshap_widget.results.display import Displayed, Parts
from rshap_widget.results.origin import Origin
from rshap_widget.results.routes import Routes
from rshap_widget.results.shap_form import as_shap
from rshap_widget.table import weighted
from rshap_widget.table.column import Column
from rshap_widget.table.levels import shown_feature
from rshap_widget.table.players import Players
from rshap_widget.table.table import Table
from rshap_widget.wording import beside, counted_range

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Displayed):
    """Shapley values for some rows. Each row's add up to its prediction less its base value.

    Calling an `Explainer` gives one. ``explanation[rs.col("age") > 60]`` is an `Explanation` of
    some of its rows, and so is a slice by a `Subspace`, a mask or positions.

    Attributes
    ----------
    values : ndarray of shape (rows, features)
        What each feature adds to each prediction. NaN in a row that `failed`.
    base_values : ndarray of shape (rows,)
        The mean prediction over each row's reference, by its weights if it has any.
    predictions : ndarray of shape (rows,)
        The model's output for each row, on the explainer's scale.
    standard_errors : ndarray of shape (rows, features)
        What another seed would change. Zero where the values are exact.
    reference_errors : ndarray of shape (rows, features) or None
        What another sample of reference rows would change. It needs ``intervals=True``.
    converged : ndarray of shape (rows,)
        Whether the standard errors met the tolerance before the budget ran out.
    n_reference : ndarray of shape (rows,)
        The number of rows in each row's reference, whatever they weigh.
    matched : ndarray of shape (rows, features)
        Where the whole reference has the row's own value, and so hides the feature.
    extrapolated : ndarray of shape (rows, features)
        Where the sampler had to reach far outside the reference.
    failed : dict of int to str
        The position of each row whose reference is empty, and why.
    notes : tuple of str
        What a careful reader should know.
    method : str
        The route by which the values were computed, such as ``"exact (trees)"``.
    scale : {"probability", "logit", "raw"} or Points
        What the predictions and the values are measured in.
    index : pandas.Index
        The labels of the explained rows.
    reference : Subspace or Uniform
        What the rows were compared with. A mask or a table is given by its size and fingerprint.

    Examples
    --------
    >>> import pandas as pd
    >>> import rshap_widget as rs
    >>> data = pd.DataFrame({"income": [20, 40, 60], "debt": [9, 5, 1]})
    >>> explainer = rs.Explainer(lambda x: x["income"] - 2 * x["debt"], data)
    >>> explanation = explainer(data[:1])
    >>> explanation.values, explanation.base_values, explanation.predictions
    (array([[-20.,  -8.]]), array([30.]), array([2.]))
    >>> explainer(data)[rs.col("debt") < 5].to_frame()
       income  debt
    2    20.0   8.0
    """

    _public_names = (
        "base_values",
        "converged",
        "extrapolated",
        "failed",
        "feature_names",
        "index",
        "matched",
        "method",
        "n_reference",
        "notes",
        "plot",
        "predictions",
        "reasons",
        "reference",
        "reference_errors",
        "replicates",
        "scale",
        "standard_errors",
        "summary",
        "to_frame",
        "to_shap",
        "values",
    )

    values: Floats
    base_values: Floats
    predictions: Floats
    standard_errors: Floats
    converged: Mask
    n_reference: Ints
    method: str
    scale: Scale | Points
    before_softmax: bool | None
    """Whether "logit" is a score before the softmax; ``None`` where a file does not say."""
    index: pd.Index
    rows: Table
    players: Players
    reference: Subspace | Uniform | GivenRows
    settings: Settings
    matched: Mask
    extrapolated: Mask
    failed: dict[int, str]
    notes: tuple[str, ...]
    reference_errors: Floats | None
    deviations: Floats | None
    """The independent parts of ``reference_errors``. A review does not hold them."""
    origin: Origin
    meanings: Meanings = field(default_factory=Meanings)
    standing: Standing = field(default_factory=Standing)
    goal: Condition | None = None
    """The goal of the decision that this explanation was computed for."""
    is_final: bool = True
    """False for the early estimates that a workbench shows."""
    effective_sizes: Floats | None = None
    """Of each row's reference (Kish), if references have weights."""
    weights: Floats | None = None
    """Of the explained rows, for means over them."""
    routes: Routes | None = None
    """The parts of ``method``, by row. A review does not hold them."""
    _by_goal: dict[Condition, Explanation] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Any) -> Explanation:
        """Some of the rows: by a condition, a `Subspace`, a mask, positions or a slice."""
        return slicing.taken(self, slicing.positions_of(self, rows))

    # With a length and an index, Python and NumPy would take it for a sequence of itself.
    __iter__ = None

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        holder = np.empty((), dtype=object)
        holder.fill(self)
        return holder

    @property
    def feature_names(self) -> list[str]:
        """The name of each column of `values`. A group of columns is one feature."""
        return list(self.players.names)

    @property
    def labels(self) -> list[str]:
        """What people call each feature."""
        return [self.meanings.label(name) for name in self.players.names]

    def label(self, feature: int) -> str:
        return self.meanings.label(self.players.names[feature])

    @property
    def output_name(self) -> str:
        """What the predictions and the values are measured in."""
        if isinstance(self.scale, Points):
            return "points"
        if self.scale != "logit":
            return "probability" if self.scale == "probability" else "prediction"
        if self.before_softmax is None:
            return "score"
        return "score before the softmax" if self.before_softmax else "log-odds"

    def written(self, prediction: float) -> str:
        """A prediction, with digits enough to show on which side of each cut-off it lies."""
        return beside(prediction, self.standing.cut_offs, in_points=self.meanings.in_points)

    @property
    def always_matched(self) -> Mask:
        """By feature: whether the reference matches every row that has values."""
        return np.asarray(self.matched[self.n_reference > 0].all(axis=0))

    def always_matched_labels(self) -> list[str]:
        return [self.label(j) for j in np.flatnonzero(self.always_matched).tolist()]

    def mean_over(self, rows: Any, values: Floats) -> Any:
        """The mean over some of the rows, by their weights. ``values`` has an entry for all."""
        return weighted.mean(values[rows], weighted.take(self.weights, rows))

    def is_weighted(self, rows: Any) -> bool:
        """Whether a mean over these rows is other than their plain mean."""
        return self.weights is not None and bool(np.ptp(self.weights[rows]))

    def toward(self, goal: Condition) -> Explanation:
        """The same values, for a person with this goal."""
        if goal == self.goal:
            return self
        # The same object each time, since observers take a new one for a change.
        return self._by_goal.setdefault(goal, replace(self, goal=goal))

    @property
    def replicates(self) -> Floats | None:
        """Bootstrap replicates, of shape (rows, 400, features). They need ``intervals=True``."""
        return None if self.deviations is None else reasons.replicates(self.values, self.deviations)

    def to_frame(self) -> pd.DataFrame:
        """Give the values as a table.

        Returns
        -------
        pandas.DataFrame of shape (rows, features)
            A copy, under the rows' labels and the features' names.

        Examples
        --------
        >>> import pandas as pd
        >>> import rshap_widget as rs
        >>> data = pd.DataFrame({"income": [20, 40, 60], "debt": [9, 5, 1]})
        >>> explainer = rs.Explainer(lambda x: x["income"] - 2 * x["debt"], data)
        >>> explainer(data[:2]).to_frame()
           income  debt
        0   -20.0  -8.0
        1     0.0   0.0
        """
        return pd.DataFrame(
            self.values.copy(), index=self.index, columns=self.feature_names, copy=False
        )

    def shown(self, rows: Any, feature: int) -> list[str]:
        """Some rows' own values of a feature, as people read them."""
        return shown_feature(self.rows, rows, self.players, feature, self.meanings)

    def to_shap(self) -> Any:
        """Convert to shap's own result, for shap's plots. It needs shap to be installed.

        Returns
        -------
        shap.Explanation of shape (rows, features)
            With categories, groups, names of codes and units as text in its ``display_data``.

        Examples
        --------
        >>> import pandas as pd
        >>> import rshap_widget as rs
        >>> data = pd.DataFrame({"income": [20, 40, 60], "debt": [9, 5, 1]})
        >>> explainer = rs.Explainer(lambda x: x["income"] - 2 * x["debt"], data)
        >>> explainer(data).to_shap().shape
        (3, 2)
        """
        return as_shap(self)

    def reasons(self, k: int = 4, *, higher_is_better: bool | None = None) -> pd.DataFrame:
        """List each row's largest adverse marginal values, and never a favourable one.

        As in a letter, a value is left out if it is under a twentieth of the row's largest adverse
        one, or if rounding or sampling could account for it.

        Parameters
        ----------
        k : int, default 4
            The most reasons for one row.
        higher_is_better : bool, optional
            Which way is adverse. By default the goal says (the decision's, or else the
            explainer's), or else a one-sided condition on the prediction in the reference.

        Returns
        -------
        pandas.DataFrame
            One row for each reason, under the explained row's label: its ``rank``, ``feature``,
            ``own_value`` and ``value``. ``stability`` is the share of resampled references that
            list the reason too; past 100 rows it needs ``intervals=True``, and from a review it
            is NaN. ``hidden`` names any features that the reference matches, and so keeps from
            showing as reasons. If the explainer was given ``features``, then ``label``,
            ``own_text`` and ``reason`` say the same in those words.

        Raises
        ------
        InputError
            If nothing says which way is adverse.

        Examples
        --------
        >>> import pandas as pd
        >>> import rshap_widget as rs
        >>> data = pd.DataFrame({"income": [20, 40, 60], "debt": [9, 5, 1]})
        >>> explainer = rs.Explainer(lambda x: x["income"] - 2 * x["debt"], data)
        >>> reasons = explainer(data[:1], rs.prediction >= 30).reasons()
        >>> reasons[["rank", "feature", "own_value", "value"]]
           rank feature own_value  value
        0     1  income        20  -30.0
        0     2    debt         9  -12.0
        """
        return reason_table.table_of(self, k, higher_is_better)

    def own_column(self, name: str) -> tuple[Column, Floats]:
        """The rows' own values in a column of the data or of the context."""
        context = self.origin.explained.context_names
        if name in context:
            return self.origin.explained.context(name)
        if self.rows.find(name) is None:
            raise unknown("column", name, [*self.rows.names, *context])
        return self.rows.column(name)

    def position_of(self, feature: str) -> int:
        if str(feature) not in self.players.names:
            raise unknown("feature", feature, self.players.names)
        return self.players.names.index(str(feature))

    def plot(
        self,
        kind: Literal["auto", "waterfall", "bar", "beeswarm", "dependence"] = "auto",
        *,
        row: int = 0,
        feature: str | None = None,
        color: str | None = None,
        max_features: int = 10,
        ax: Axes | None = None,
    ) -> Axes:
        """Draw the values with Matplotlib.

        Parameters
        ----------
        kind : {"auto", "waterfall", "bar", "beeswarm", "dependence"}, default "auto"
            By default a dependence plot if `feature` or `color` is given, else a waterfall for one
            row and a beeswarm for more.
        row : int, default 0
            The position of the row that a waterfall shows.
        feature : str, optional
            The feature of a dependence plot. By default the one with the largest values.
        color : str, optional
            A feature or a context column that colours the points of a dependence plot.
        max_features : int, default 10
            The most features to draw. A waterfall and a bar chart add the rest together.
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default in a new figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.

        Examples
        --------
        >>> import pandas as pd
        >>> import rshap_widget as rs
        >>> data = pd.DataFrame({"income": [20, 40, 60], "debt": [9, 5, 1]})
        >>> explainer = rs.Explainer(lambda x: x["income"] - 2 * x["debt"], data)
        >>> explainer(data[:1]).plot().get_xlabel()
        'prediction'
        """
        from rshap_widget.plots.plot import plot_explanation

        return plot_explanation(self, kind, row, feature, color, max_features, ax)

    def reference_size(self) -> str:
        """How many rows the reference has, in words. Rows with no reference are left out."""
        row = "row" if self.effective_sizes is None else "weighted row"
        return counted_range(self.n_reference[self.n_reference > 0], row)

    def summary(self, against: str = "") -> str:
        """Say what was found, in one sentence.

        Parameters
        ----------
        against : str, optional
            What to call the reference.

        Returns
        -------
        str
            The prediction, the reference's mean, and the features that do most to part them.

        Examples
        --------
        >>> import pandas as pd
        >>> import rshap_widget as rs
        >>> data = pd.DataFrame({"income": [20, 40, 60], "debt": [9, 5, 1]})
        >>> explainer = rs.Explainer(lambda x: x["income"] - 2 * x["debt"], data)
        >>> explainer(data[:1]).summary()
        "Against 3 rows, this row's prediction is 2, and theirs 30; income and debt lower it most."
        """
        return summary.sentences(self, against)

    def _parts(self) -> Parts:
        return self.summary(), summary.table(self), summary.remarks(self)
