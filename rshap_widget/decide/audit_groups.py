"""An audit's two groups, laid over the explained rows."""

from functools import cached_property

import numpy as np

from rshap_widget.arrays import Floats, Mask
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.rows import Rows
from rshap_widget.data.selection import Selector
from rshap_widget.decide.gaps import Sides
from rshap_widget.decide.sizes import counting_as, effective_size
from rshap_widget.errors import InputError, Worded
from rshap_widget.models.model import Model
from rshap_widget.question.audit import Audit, Side
from rshap_widget.question.conditions import IsNa
from rshap_widget.question.frozen import Scalar, scalar
from rshap_widget.question.words import value_in
from rshap_widget.table.levels import typed_code
from rshap_widget.wording import counted, joined

_PROBES = 512
_MOST_OTHERS_NAMED = 5


def _is_additive_in(model: Model, column: int) -> bool:
    """Whether swapping the feature's value has the same effect whatever else a row holds."""
    picks = np.random.default_rng(0).integers(len(model.data), size=(4, _PROBES))
    first, second, old, new = model.data.values[picks]
    corners = np.stack([first, first, second, second])
    corners[:, :, column] = np.stack([old, new, old, new])[:, :, column]
    outputs = model.predict(model.data.holding(corners.reshape(4 * _PROBES, -1))).reshape(4, -1)
    first_old, first_new, second_old, second_new = outputs
    interaction = first_old - first_new - second_old + second_new
    return bool(np.abs(interaction).max() <= 1e-6 * np.abs(outputs).max())


class AuditedGroups:
    def __init__(self, audit: Audit, explained: ExplainedRows) -> None:
        model = explained.dataset.model
        column, _ = explained[audit.feature]
        position = model.data.find(column.name)
        self._audit = audit
        self._explained = explained
        self._dataset = explained.dataset
        self.name = column.name
        self.label = self._dataset.meanings.label(column.name)
        self.player = None if position is None else int(model.players.of_column[position])
        """``None`` for a column of context."""
        if self.player is not None and (model.players.of_column == self.player).sum() > 1:
            group = model.players.names[self.player]
            raise InputError(
                f"{self.name!r} is in the group {group!r}, so it has no value of its own to audit."
            )
        self._sides = self._sides_in(explained)
        shared = int((self._sides.group & self._sides.versus).sum())
        if shared:
            raise InputError(
                f"The two groups of the audit overlap, in {counted(shared, 'row')}. "
                "Each row can be in one only."
            )
        self.sides_among(np.ones(len(explained), dtype=bool))
        self.in_neither = int((~self._sides.group & ~self._sides.versus).sum())
        self.is_additive = position is not None and _is_additive_in(model, position)

    def _members(self, side: Side, rows: Rows) -> Mask:
        if not isinstance(side, tuple):
            return Selector(rows, self._dataset).meets(side)
        column, _ = self._explained[self.name]
        feature = self._dataset.feature(self.name)
        codes = [typed_code(column, feature, value) for value in side]
        column, values = rows[self.name]
        return np.isin(values, [column.literal(code) for code in codes])

    def _is_known(self, rows: Rows) -> Mask:
        """Whether a row has the values that would tell if it is in the group."""
        tests = list(self._audit.as_condition(self._audit.group).tests())
        asked_if_missing = {test.column for test in tests if isinstance(test, IsNa)}
        known = np.ones(len(rows), dtype=bool)
        for name in {test.column for test in tests} - asked_if_missing:
            column, values = rows[name]
            known &= ~column.is_missing(values)
        return known

    def _sides_in(self, rows: Rows) -> Sides:
        group = self._members(self._audit.group, rows)
        if self._audit.versus is None:
            return Sides(group, ~group & self._is_known(rows), rows.weights)
        return Sides(group, self._members(self._audit.versus, rows), rows.weights)

    @cached_property
    def residuals_in_data(self) -> Floats:
        """Of the prediction, in the two groups throughout the data."""
        data = self._dataset.counted()
        try:
            return self._sides_in(data).residuals(data.predictions)
        except InputError:  # The explained rows have a level that the data lacks.
            return np.empty(0)

    def others(self) -> tuple[Scalar, ...]:
        """The values that stand for "all others", if they are few enough to name."""
        if self._audit.versus is not None or not isinstance(self._audit.group, tuple):
            return ()
        column, values = self._explained[self.name]
        distinct = np.unique(values[self._sides.versus])
        if len(distinct) > _MOST_OTHERS_NAMED:
            return ()
        # In an order that does not depend on how the levels are coded.
        return tuple(sorted((scalar(column.plain(code)) for code in distinct), key=str))

    def _described(self, side: Side | None) -> tuple[str, str]:
        """To follow "row": in code, and on the screen."""
        meanings = self._dataset.meanings
        if side is None:
            return "outside the group", "outside the group"
        if not isinstance(side, tuple):
            return f"with {side}", f"where {meanings.in_words(side)}"
        plain = joined([str(each) for each in side], "or")
        shown = joined([value_in(meanings, self.name, each, str(each)) for each in side], "or")
        return f"with {self.name} = {plain}", f"whose {self.label} is {shown}"

    def sides_among(self, kept: Mask) -> Sides:
        """Raises unless each side keeps two rows."""
        weights = self._sides.weights
        if weights is not None:
            kept = kept & (weights > 0)
        sides = Sides(self._sides.group & kept, self._sides.versus & kept, weights)
        for rows, side in zip(sides, (self._audit.group, self._audit.versus), strict=True):
            self._require_two(sides, rows, side)
        return sides

    def _require_two(self, sides: Sides, rows: Mask, side: Side | None) -> None:
        plain, shown = self._described(side)
        if rows.sum() < 2:
            how_many = "only one" if rows.any() else "no"
            opening = f"An audit compares two groups of rows, and {how_many} row"
            if sides.weights is not None:
                opening += " of a weight above 0"
            raise InputError(
                Worded(
                    f"{opening} {plain} is explained. Explain a cohort that has both.",
                    f"{opening} {shown} is explained. "
                    "Choose a cohort that has both, with the button at the top left.",
                )
            )
        size = effective_size(sides.weights_of(rows), int(rows.sum()))
        if size < 2:
            opening = f"An audit needs two rows in each group. There are {rows.sum():,}"
            raise InputError(
                Worded(
                    f"{opening} {plain}, {counting_as(size)}.",
                    f"{opening} {shown}, {counting_as(size)}.",
                )
            )
