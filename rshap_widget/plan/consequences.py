"""What follows from a person's changes: formulas, and under a causal graph their effects."""

from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.data.dataset import Dataset
from rshap_widget.question.value_functions import Causal, ValueFunction
from rshap_widget.samplers.mechanisms import Mechanisms
from rshap_widget.table.causes import Causes
from rshap_widget.table.table import Table, same_value, split_by

_MIDDLE_NOISE = 0.5


@dataclass(frozen=True, eq=False)
class Effects:
    """What is expected downstream. A count or a category responds as it most likely would."""

    mechanisms: Mechanisms
    causes: Causes
    unmoved: Mask
    """Columns that never respond: the protected, and those with a formula."""
    straight: bool

    @classmethod
    def under(
        cls, value_function: ValueFunction, dataset: Dataset, mechanisms: Mechanisms, moving: Mask
    ) -> "Effects | None":
        """``None`` if nothing can respond to the ``moving`` columns."""
        if not isinstance(value_function, Causal):
            return None
        causes = Causes.of(value_function.graph, dataset.model.players)
        unmoved = dataset.protected | dataset.formulas.downstream(np.ones_like(moving))
        reached = causes.descendants(moving | dataset.formulas.downstream(moving))
        if not (reached & ~unmoved).any():
            return None
        return cls(mechanisms, causes, unmoved, value_function.sampler == "gaussian")

    def carry(self, before: Floats, after: Table, owners: Ints) -> None:
        """Let ``after`` respond. ``owners`` numbers the people whose rows are in ``before``."""
        changed = ~same_value(after.values, before)
        # A feature that could be changed, but is not, responds like any other.
        held = changed & self.causes.descendants(changed.any(axis=0))
        keys = np.column_stack([owners, held[:, held.any(axis=0)]])
        for alike in split_by(np.unique(keys, axis=0, return_inverse=True)[1].ravel()):
            moved = after.values[alike]
            fixed = changed[alike].any(axis=0) | self.unmoved
            uniforms = np.full(moved.shape, _MIDDLE_NOISE)
            own = before[alike[:1]]
            self.mechanisms.carry(own, moved, fixed, self.causes, uniforms, straight=self.straight)
            after.values[alike] = moved
