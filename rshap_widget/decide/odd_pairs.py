"""Keep an action's moves from making a pair of levels that the data rules out."""

from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.data.rows import Rows
from rshap_widget.decide.action import Action
from rshap_widget.plan.pairs import PairRules, Variable
from rshap_widget.table.table import same_value


def _levels(variable: Variable, values: Floats) -> Ints:
    return variable.of_values(values.reshape(-1, values.shape[-1])).reshape(values.shape[:-1])


@dataclass(frozen=True, eq=False)
class _Rule:
    own: Variable
    indexes: Ints
    """Where its columns are among the action's."""
    other: Variable
    other_indexes: Ints | None
    """``None`` unless the action moves the other too."""
    ruled_out: Mask

    def broken(self, rows: Rows, own: Floats, moved: Floats) -> Mask:
        levels = _levels(self.own, moved[..., self.indexes])
        if self.other_indexes is None:
            other_levels = self.other.of_rows(rows)[:, None]
        else:
            other_levels = _levels(self.other, moved[..., self.other_indexes])
        has_moved = ~same_value(moved[..., self.indexes], own[..., self.indexes]).all(axis=-1)
        return np.asarray(has_moved & self.ruled_out[levels, other_levels])


@dataclass(frozen=True, eq=False)
class OddPairs:
    rules: tuple[_Rule, ...] = ()

    @classmethod
    def of(cls, action: Action, pair_rules: PairRules) -> "OddPairs":
        indexes = {lever.axis.name: action.indexes_of(lever.positions) for lever in action.levers}
        rules = []
        for name, own_indexes in indexes.items():
            for own, other, ruled_out in pair_rules.on(name, indexes):
                rules.append(
                    _Rule(own, own_indexes, other, indexes.get(other.axis.name), ruled_out)
                )
        return cls(tuple(rules))

    def may_undo(self, index: int) -> bool:
        """Whether a rule is about one of the action's columns."""
        return any(index in rule.indexes for rule in self.rules)

    def levels_read(self, rows: Rows) -> list[Ints]:
        """All that the rules know of some rows, apart from the action's own columns."""
        return [rule.other.of_rows(rows) for rule in self.rules]

    def undo(self, rows: Rows, own: Floats, moved: Floats) -> None:
        """Put back in ``moved``, rows by moves by columns, each feature that made an odd pair."""
        while True:
            # A feature that goes back may leave another in an odd pair, so look again.
            broken = [rule.broken(rows, own, moved) for rule in self.rules]
            if not any(each.any() for each in broken):
                return
            for rule, is_broken in zip(self.rules, broken, strict=True):
                columns = (..., rule.indexes)
                moved[columns] = np.where(is_broken[..., None], own[columns], moved[columns])
