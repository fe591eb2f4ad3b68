"""Shapley values, each split into what a feature does alone and what it does with each other."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats, Mask
from rshap_widget.errors import InputError, whole_number
from rshap_widget.results import notes, pair_sentences, slicing
from rshap_widget.results.display import Displayed, Parts
from rshap_widget.results.explanation import Explanation

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Interactions(Displayed):
    """Shapley interaction values for some rows, in shap's convention.

    `Explainer.interactions` gives one. It is sliced by its rows as an `Explanation` is:
    ``interactions[0]``, ``interactions[rs.col("age") > 60]``.

    Attributes
    ----------
    values : ndarray of shape (rows, features, features)
        Symmetric. Off the diagonal, half of the pair's Shapley interaction index. On it, what
        those leave of the feature's Shapley value, so that each line adds up to that value.
        NaN in a row that `failed`.
    standard_errors : ndarray of shape (rows, features, features)
        What another seed would change. Zero where the values are exact.
    converged : ndarray of shape (rows,)
        Whether the pairs' standard errors met the tolerance before the budget ran out. A cell on
        the diagonal has the Shapley value's error too, so it may be up to 1.4 times the tolerance.
    explanation : Explanation
        The Shapley values that the lines add up to, with the base values and the predictions.

    Examples
    --------
    >>> import pandas as pd
    >>> import rshap_widget as rs
    >>> data = pd.DataFrame({"rate": [3, 1], "debt": [6, 2]})
    >>> explainer = rs.Explainer(lambda x: x["rate"] * x["debt"], data)
    >>> interactions = explainer.interactions(data[:1], data[1:])
    >>> interactions.values
    array([[[4., 4.],
            [4., 4.]]])
    >>> interactions.explanation.values
    array([[8., 8.]])
    """

    _public_names = (
        "converged",
        "explanation",
        "failed",
        "feature_names",
        "index",
        "method",
        "notes",
        "plot",
        "standard_errors",
        "strongest",
        "summary",
        "to_frame",
        "values",
    )

    values: Floats
    standard_errors: Floats
    converged: Mask
    explanation: Explanation

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Any) -> Interactions:
        """Some of the rows: by a condition, a `Subspace`, a mask, positions or a slice."""
        if isinstance(rows, tuple | str):
            raise InputError(
                "Interactions are sliced by their rows. For cells, use .values or .to_frame()."
            )
        positions = slicing.positions_of(self.explanation, rows)
        return Interactions(
            self.values[positions],
            self.standard_errors[positions],
            self.converged[positions],
            slicing.taken(self.explanation, positions),
        )

    # With a length and an index, Python and NumPy would take it for a sequence of itself.
    __iter__ = None
    __array__ = Explanation.__array__

    @property
    def feature_names(self) -> list[str]:
        """The names along the last two axes of `values`. A group of columns is one feature."""
        return self.explanation.feature_names

    @property
    def index(self) -> pd.Index:
        """The labels of the explained rows."""
        return self.explanation.index

    @property
    def method(self) -> str:
        """The route by which the pairs were computed, such as ``"exact (trees)"``."""
        return self.explanation.method

    @property
    def failed(self) -> dict[int, str]:
        """The position of each row whose reference is empty, and why."""
        return self.explanation.failed

    @property
    def notes(self) -> tuple[str, ...]:
        """What a careful reader should know."""
        return tuple(notes.notes_on(replace(self.explanation, converged=self.converged)))

    @property
    def is_rough(self) -> bool:
        """Whether any row that has values missed the tolerance."""
        return int(self.converged.sum()) + len(self.failed) < len(self)

    def mean(self, cells: Floats) -> Floats:
        """Over the rows that have values, by their weights. ``cells`` has an entry for all."""
        by_row = cells.reshape(len(self), -1)
        means = self.explanation.mean_over(self.explanation.n_reference > 0, by_row)
        return np.reshape(means, cells.shape[1:])

    def overall(self) -> Floats:
        """Features by features: the cells of the one row, or the mean sizes of those of many."""
        return self.values[0] if len(self) == 1 else self.mean(np.abs(self.values))

    def to_frame(self) -> pd.DataFrame:
        """Give the values as a table.

        Returns
        -------
        pandas.DataFrame of shape (rows * features, features)
            A copy, with a line for each row's label and feature. ``.loc[label]`` is a row's square.

        Examples
        --------
        >>> import pandas as pd
        >>> import rshap_widget as rs
        >>> data = pd.DataFrame({"rate": [3, 1], "debt": [6, 2]})
        >>> explainer = rs.Explainer(lambda x: x["rate"] * x["debt"], data)
        >>> explainer.interactions(data).to_frame().loc[1].to_dict("list")
        {'rate': [-6.0, 2.0], 'debt': [2.0, -6.0]}
        """
        names = self.feature_names
        lines = self.values.reshape(-1, len(names)).copy()
        frame = pd.DataFrame(lines, index=self.index.repeat(len(names)), columns=names, copy=False)
        return frame.set_index(pd.Index(names * len(self), name="feature"), append=True)

    def strongest(self, k: int = 10) -> pd.DataFrame:
        """List the pairs that do most together, strongest first.

        Parameters
        ----------
        k : int, default 10
            The most pairs to list. One whose cells are 0 is never listed.

        Returns
        -------
        pandas.DataFrame
            A line for each pair: ``feature``, ``partner``, and ``value``, which is both of its
            cells together, with its ``standard_error``. For several rows those two are means,
            and pairs go by their mean absolute value, ``size``.

        Examples
        --------
        >>> import pandas as pd
        >>> import rshap_widget as rs
        >>> data = pd.DataFrame({"rate": [3, 1], "debt": [6, 2], "age": [30, 50]})
        >>> explainer = rs.Explainer(lambda x: x["rate"] * x["debt"] + x["age"], data)
        >>> explainer.interactions(data[:1], data[1:]).strongest()
          feature partner  value  standard_error
        0    rate    debt    8.0             0.0
        """
        one, other = pair_sentences.strongest_pairs(self, whole_number("k", k))
        names = np.array(self.feature_names, dtype=object)
        values = 2 * self.values[:, one, other]
        table = pd.DataFrame({"feature": names[one], "partner": names[other]})
        if len(self) > 1:
            table["size"] = self.mean(np.abs(values))
        table["value"] = self.mean(values)
        table["standard_error"] = self.mean(2 * self.standard_errors[:, one, other])
        return table

    def plot(
        self, *, row: int | None = None, max_features: int = 10, ax: Axes | None = None
    ) -> Axes:
        """Draw a heat map with Matplotlib. The diagonal is written but not coloured.

        Parameters
        ----------
        row : int, optional
            The position of the one row to show. By default, the mean sizes over all of them.
        max_features : int, default 10
            The most features to draw: those of the strongest pairs.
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
        >>> data = pd.DataFrame({"rate": [3, 1], "debt": [6, 2]})
        >>> explainer = rs.Explainer(lambda x: x["rate"] * x["debt"], data)
        >>> [label.get_text() for label in explainer.interactions(data).plot().get_xticklabels()]
        ['rate', 'debt']
        """
        from rshap_widget.plots.plot import plot_interactions

        return plot_interactions(self, row, max_features, ax)

    def summary(self) -> str:
        """Say which pair does most, and how close a sampled answer is.

        Returns
        -------
        str
            One sentence, or two. A pair's figure is both of its cells together.

        Examples
        --------
        >>> import pandas as pd
        >>> import rshap_widget as rs
        >>> data = pd.DataFrame({"rate": [3, 1], "debt": [6, 2]})
        >>> explainer = rs.Explainer(lambda x: x["rate"] * x["debt"], data)
        >>> print(explainer.interactions(data[:1], data[1:]).summary())  # doctest: +ELLIPSIS
        Against 1 row, the strongest pair is rate with debt: together they raise the prediction ...
        """
        return pair_sentences.summary(self)

    def _parts(self) -> Parts:
        return self.summary(), pair_sentences.table(self), pair_sentences.remarks(self)
