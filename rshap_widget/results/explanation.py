"""Shapley values for some rows, with everything needed to read them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.errors import InputError, quoted, unknown
from rshap_widget.question.conditions import Condition
from rshap_widget.question.direction import implied_direction
from rshap_widget.question.question import Scale, Settings
from rshap_widget.question.references import GivenRows, Subspace, Uniform
from rshap_widget.question.value_functions import MARGINAL
from rshap_widget.results import display, leaders, reasons
from rshap_widget.results.origin import Origin
from rshap_widget.table.players import Players
from rshap_widget.table.table import Table
from rshap_widget.wording import counted, joined, names_where, number
from rshap_widget.work import batches

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ROWS_RESAMPLED_UNASKED = 100
_LEAST_SHARE_OF_THE_SPREAD = 0.1
NO_DIRECTION = (
    "Reasons need to know which way is adverse, and neither a goal nor the reference favours one "
    "side of the prediction. Pass higher_is_better=True or False."
)


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """A row's ``values`` add up to its prediction less its base value."""

    values: Floats
    """Rows by features."""
    base_values: Floats
    """The mean prediction over each row's reference."""
    predictions: Floats
    standard_errors: Floats
    """The noise of the computation: zero where it is exact."""
    converged: Mask
    n_reference: Ints
    method: str
    scale: Scale
    before_softmax: bool | None
    """Whether "logit" is a score before the softmax; ``None`` where a file does not say."""
    index: pd.Index
    rows: Table
    players: Players
    reference: Subspace | Uniform | GivenRows
    settings: Settings
    matched: Mask
    """Rows by features: where the reference matches the row, and so hides the feature."""
    extrapolated: Mask
    """Rows by features: where the sampler had to reach far outside the reference."""
    failed: dict[int, str]
    """The position of each row whose reference is empty, and why. Its values are NaN."""
    notes: tuple[str, ...]
    reference_errors: Floats | None
    """What another sample of reference rows would change. Needs ``intervals=True``."""
    deviations: Floats | None
    """The independent parts of ``reference_errors``. A review does not hold them."""
    origin: Origin
    goal: Condition | None = None
    """The goal of the decision that this explanation was computed for."""
    is_final: bool = True
    """False for the early estimates that a workbench shows."""
    _by_goal: dict[Condition, Explanation] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def feature_names(self) -> list[str]:
        return list(self.players.names)

    @property
    def output_name(self) -> str:
        """What the predictions and the values are measured in."""
        if self.scale != "logit":
            return "probability" if self.scale == "probability" else "prediction"
        if self.before_softmax is None:
            return "score"
        return "score before the softmax" if self.before_softmax else "log-odds"

    @property
    def always_matched(self) -> Mask:
        """By feature: whether the reference matches every row that has values."""
        return np.asarray(self.matched[self.n_reference > 0].all(axis=0))

    def toward(self, goal: Condition) -> Explanation:
        """The same values, for a person with this goal."""
        if goal == self.goal:
            return self
        # The same object each time, since observers take a new one for a change.
        return self._by_goal.setdefault(goal, replace(self, goal=goal))

    @property
    def replicates(self) -> Floats | None:
        """Bootstrap replicates of the values: rows by replicates by features."""
        return None if self.deviations is None else reasons.replicates(self.values, self.deviations)

    def to_frame(self) -> pd.DataFrame:
        """The values, as rows by features."""
        return pd.DataFrame(
            self.values.copy(), index=self.index, columns=self.feature_names, copy=False
        )

    def feature_values(self) -> Floats:
        """The rows' own values as numbers: codes for categories, NaN for a group of columns."""
        values, of_column = np.full(self.values.shape, np.nan), self.players.of_column
        alone = np.bincount(of_column)[of_column] == 1
        values[:, of_column[alone]] = self.rows.values[:, alone]
        return values

    def shown(self, rows: Any, feature: int) -> list[str]:
        """Some rows' own values of a feature, as people read them."""
        texts = []
        for j in np.flatnonzero(self.players.of_column == feature):
            distinct, places = np.unique(self.rows.values[rows, j], return_inverse=True)
            texts.append(
                np.array([self.rows.columns[j].show(v) for v in distinct], dtype=object)[places]
            )
        return list(map(", ".join, zip(*texts, strict=True)))

    def to_shap(self) -> Any:
        """A ``shap.Explanation``, for shap's own plots."""
        import shap

        numbers = self.feature_values()
        readable = numbers.astype(object)
        for feature in range(len(self.players)):
            columns = [
                self.rows.columns[j] for j in np.flatnonzero(self.players.of_column == feature)
            ]
            if len(columns) > 1 or not columns[0].is_numeric:
                readable[:, feature] = self.shown(slice(None), feature)
        return shap.Explanation(
            self.values.copy(),
            base_values=self.base_values.copy(),
            data=numbers,
            display_data=None
            if all(c.is_numeric for c in self.rows.columns) and not self.players.groups
            else readable,
            feature_names=self.feature_names,
        )

    def _for_reasons(self, *, resampled: bool) -> Explanation:
        wanted = self.settings.replace(
            value_function=MARGINAL, order=None, intervals=resampled or self.settings.intervals
        )
        if wanted == self.settings:
            return self
        if self.origin.again is not None:
            return self.origin.again(wanted)  # type: ignore[no-any-return]
        if self.settings.replace(intervals=wanted.intervals) != wanted:
            raise InputError(
                "Reasons come from marginal values, and this copy has no model to compute them."
            )
        return self

    def leading_reasons(self, k: int, *, higher_is_better: bool) -> Ints:
        """Rows by ``k`` features, with -1 for none."""
        sign = reasons.adverse_sign(higher_is_better=higher_is_better)
        negligible = leaders.FLOAT64_ROUNDING * np.abs(self.predictions)[:, None]
        chosen = [
            reasons.leading(sign * self.values[part], k, negligible[part])
            for part in batches(len(self), 1 << 14)
        ]
        return np.concatenate(chosen)

    def reasons(self, k: int = 4, *, higher_is_better: bool | None = None) -> pd.DataFrame:
        """Each row's ``k`` largest adverse marginal values, and never a favourable one.

        Which way is adverse comes from ``higher_is_better``, else from the decision's goal, else
        from a one-sided condition on the prediction in the reference. With none of these it is
        an error. ``stability`` is the share of resampled references that list the reason too;
        past 100 rows it needs ``intervals=True``, and from a review it is NaN. ``hidden`` names
        the features that the reference matches, which it keeps from showing as reasons.
        """
        reasons.check_count(k)
        if higher_is_better is None:
            higher_is_better = implied_direction(self.goal, self.reference)
        if higher_is_better is None:
            raise InputError(NO_DIRECTION)
        source = self._for_reasons(resampled=len(self) <= _ROWS_RESAMPLED_UNASKED)
        chosen = source.leading_reasons(k, higher_is_better=higher_is_better)
        row, rank = np.nonzero(chosen >= 0)
        feature, names = chosen[row, rank], np.array(self.feature_names, dtype=object)
        own = np.full(len(row), np.nan, dtype=object)
        for each in np.unique(feature):
            own[feature == each] = self._own_values(row[feature == each], each)
        table = pd.DataFrame(
            {
                "rank": rank + 1,
                "feature": names[feature],
                "own_value": own,
                "value": source.values[row, feature],
                "stability": np.nan,
            },
            index=self.index[row],
        )
        if source.deviations is not None:
            sign = reasons.adverse_sign(higher_is_better=higher_is_better)
            shares = reasons.stability(source.values, source.deviations, sign, chosen)
            table["stability"] = shares[row, rank]
        table.attrs["hidden"] = list(names[source.matched.any(axis=0)])
        if table.attrs["hidden"]:
            table["hidden"] = source.hidden()[row]
        return table

    def hidden(self) -> Any:
        """For each row, the features that its reference matches, as text."""
        return names_where(self.matched, self.feature_names)

    def _own_values(self, rows: Ints, feature: int) -> Any:
        columns = np.flatnonzero(self.players.of_column == feature)
        if len(columns) > 1:
            return self.shown(rows, feature)
        return pd.Series(
            self.rows.columns[columns[0]].decode(self.rows.values[rows, columns[0]])
        ).to_numpy(dtype=object)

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
        max_features: int = 10,
        ax: Axes | None = None,
    ) -> Axes:
        """Draw with Matplotlib: by default a waterfall for one row, and a beeswarm for more.

        ``row`` is the waterfall's row by position, and ``feature`` the dependence plot's.
        """
        from rshap_widget.plots.plot import plot_explanation

        return plot_explanation(self, kind, row, feature, max_features, ax)

    def reference_size(self) -> str:
        """How many rows the reference has, in words. Rows with no reference are left out."""
        sizes = self.n_reference[self.n_reference > 0]
        fewest, most = int(sizes.min()), int(sizes.max())
        return counted(most, "row") if fewest == most else f"{fewest:,} to {most:,} rows"

    def summary(self, against: str = "") -> str:
        """What was found, in one sentence."""
        size = self.reference_size()
        opening = f"Against {against} ({size})" if against else f"Against {size}"
        done = self.n_reference > 0
        values, errors = self.values[done], self.standard_errors[done].mean(axis=0)
        own, base = self.predictions[done].mean(), self.base_values[done].mean()
        rounding = leaders.rounding(self.predictions[done], values)
        if abs(own - base) <= rounding:
            # The mean values cancel, so their signs say nothing.
            sizes = np.abs(values).mean(axis=0)
            named = leaders.leaders(sizes, errors, rounding)
            named = named[sizes[named] >= _LEAST_SHARE_OF_THE_SPREAD * sizes.max()]
            level = self._level(number(0 if abs(own) <= rounding else own))
            what = "it most, but the values cancel" if len(self) == 1 else "single predictions most"
            return f"{opening}, {level}, the same as theirs{self._clause(named, 'move', what)}."
        named = leaders.leaders(np.sign(own - base) * values.mean(axis=0), errors, rounding)
        cause = self._clause(named, "lower" if own < base else "raise", "it most")
        digits = next((n for n in range(3, 16) if number(own, n) != number(base, n)), 3)
        level = self._level(number(own, digits))
        return f"{opening}, {level}, and theirs {number(base, digits)}{cause}."

    def _level(self, figure: str) -> str:
        """Say that the explained rows' mean prediction is ``figure``."""
        if self.output_name == "log-odds":
            figure += " in log-odds"
        elif self.scale == "logit":
            figure += f" as a {self.output_name}"
        count = len(self) - len(self.failed)
        if len(self) == 1:
            return f"this row's prediction is {figure}"
        if count == 1:
            return f"the prediction of the one row with values is {figure}"
        if self.failed:
            return f"the {count:,} rows with values average {figure}"
        return f"these {count:,} rows average {figure}"

    def _clause(self, features: Ints, verb: str, rest: str) -> str:
        names = [self.players.names[j] for j in features]
        if not names:
            return ""
        ending = "s" if len(names) == 1 else ""
        return f"; {joined(names)} {verb}{ending} {rest}"

    def _display(self) -> tuple[str, pd.DataFrame, list[str]]:
        facts = [
            f"Reference: {self.reference}.",
            f"Values: {self.settings.value_function}, {self.method}.",
        ]
        if hidden := [self.players.names[j] for j in np.flatnonzero(self.always_matched)]:
            facts.append(f"Matched by the reference: {quoted(hidden)}.")
        facts += self.notes
        if len(self) > 10:
            facts.append("First 10 rows.")
        if len(self) > 1:
            head = pd.DataFrame(self.values[:10], index=self.index[:10], columns=self.feature_names)
            return self.summary(), head, facts
        own = [self.shown([0], j)[0] for j in range(len(self.players))]
        table = pd.DataFrame({"this row": own, "value": self.values[0]}, index=self.feature_names)
        if self.standard_errors.any():
            table["standard error"] = self.standard_errors[0]
        if self.reference_errors is not None:
            table["reference error"] = self.reference_errors[0]
        largest_first = np.argsort(-np.abs(self.values[0]), kind="stable")
        return self.summary(), table.iloc[largest_first], facts

    def __repr__(self) -> str:
        return display.as_text(*self._display())

    def _repr_html_(self) -> str:
        return display.as_html(*self._display())
