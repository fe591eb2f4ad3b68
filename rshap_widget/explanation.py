"""Shapley values for some rows, with everything needed to read them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.errors import InputError, quoted, unknown
from rshap_widget.question.conditions import Condition
from rshap_widget.question.inquiry import Scale, Settings
from rshap_widget.question.references import GivenRows, Subspace, Uniform
from rshap_widget.question.value_functions import MARGINAL
from rshap_widget.results import display, reasons
from rshap_widget.results.origin import Origin
from rshap_widget.table.players import Players
from rshap_widget.table.table import Table
from rshap_widget.wording import counted, joined, names_where, number
from rshap_widget.work import spans

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ROWS_RESAMPLED_UNASKED = 100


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

    def __len__(self) -> int:
        return len(self.values)

    @property
    def feature_names(self) -> list[str]:
        return list(self.players.names)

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

    def leading_reasons(self, k: int, *, higher_is_better: bool | None) -> tuple[Ints, Floats]:
        """Rows by ``k`` features (-1 for none), and the sign of an adverse value for each row."""
        if not isinstance(k, int | np.integer) or k < 1:
            raise InputError(f"k is the number of reasons, at least 1, not {k!r}.")
        signs = np.sign(self.predictions - self.base_values)
        if higher_is_better is not None:
            signs = np.full(len(self), -1.0 if higher_is_better else 1.0)
        chosen = [
            reasons.leading(self.values[part] * signs[part, None], k)
            for part in spans(len(self), 1 << 14)
        ]
        return np.concatenate(chosen), signs

    def reasons(self, k: int = 4, *, higher_is_better: bool | None = None) -> pd.DataFrame:
        """Each row's ``k`` largest adverse marginal values, and never a favourable one.

        Adverse is the way that the prediction differs from the base value, unless
        ``higher_is_better`` says. ``stability`` is the share of resampled references that list
        the reason too; past 100 rows it needs ``intervals=True``. ``hidden`` names the features
        that the reference matches, which it keeps from showing as reasons.
        """
        source = self._for_reasons(resampled=len(self) <= _ROWS_RESAMPLED_UNASKED)
        chosen, signs = source.leading_reasons(k, higher_is_better=higher_is_better)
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
            table["stability"] = reasons.stability(source.values, source.deviations, signs, chosen)[
                row, rank
            ]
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
        from rshap_widget.plots.attributions import draw

        return draw(self, kind, row, feature, max_features, ax)

    def summary(self, against: str = "") -> str:
        """What was found, in one sentence."""
        done = self.n_reference > 0
        sizes = np.unique(self.n_reference[done])
        size = (
            counted(int(sizes[0]), "row")
            if len(sizes) == 1
            else f"{sizes[0]:,} to {sizes[-1]:,} rows"
        )
        opening = f"Against {against} ({size})" if against else f"Against {size}"
        own, base = self.predictions[done].mean(), self.base_values[done].mean()
        subject = (
            "this row's prediction is" if len(self) == 1 else f"these {done.sum():,} rows average"
        )
        pull = self.values[done].mean(axis=0) * (-1 if own < base else 1)
        leaders = [self.players.names[j] for j in reasons.leading(pull, 2) if j >= 0]
        cause = (
            f"; {joined(leaders)} {'lower' if own < base else 'raise'}{'s' * (len(leaders) == 1)} "
            "it most"
            if leaders
            else ""
        )
        digits = next((n for n in range(3, 9) if number(own, n) != number(base, n)), 3)
        unit = " in log-odds" if self.scale == "logit" else ""
        return (
            f"{opening}, {subject} {number(own, digits)}{unit}, and theirs "
            f"{number(base, digits)}{cause}."
        )

    def _display(self) -> tuple[str, pd.DataFrame, list[str]]:
        facts = [
            f"Reference: {self.reference}.",
            f"Values: {self.settings.value_function}, {self.method}.",
        ]
        if hidden := [self.players.names[j] for j in np.flatnonzero(self.matched.all(axis=0))]:
            facts.append(f"Matched by the reference: {quoted(hidden)}.")
        if len(self) > 1:
            head = pd.DataFrame(self.values[:10], index=self.index[:10], columns=self.feature_names)
            return (
                self.summary(),
                head,
                [*facts, *self.notes, *["First 10 rows."] * (len(self) > 10)],
            )
        own = [self.shown([0], j)[0] for j in range(len(self.players))]
        table = pd.DataFrame({"this row": own, "value": self.values[0]}, index=self.feature_names)
        if self.standard_errors.any():
            table["standard error"] = self.standard_errors[0]
        if (errors := self.reference_errors) is not None:
            table["reference error"] = errors[0]
        return (
            self.summary(),
            table.iloc[np.argsort(-np.abs(self.values[0]), kind="stable")],
            [*facts, *self.notes],
        )

    def __repr__(self) -> str:
        return display.as_text(*self._display())

    def _repr_html_(self) -> str:
        return display.as_html(*self._display())
