"""The appraiser: all that ``rank``, ``advise`` and ``suggest`` know of a kind of credence."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

import numpy as np

from rshap_widget.arrays import Bits, Floats, Ints, Mask
from rshap_widget.data.references import BoundReference
from rshap_widget.decide.bit_sets import unpacked
from rshap_widget.decide.by_reference import by_reference
from rshap_widget.decide.problem import Contender, DecisionProblem
from rshap_widget.decide.row_plans import PlanColumns
from rshap_widget.decide.rules import Merit
from rshap_widget.question.basis import Basis
from rshap_widget.question.question import Settings
from rshap_widget.question.references import Subspace
from rshap_widget.question.utilities import Utilities
from rshap_widget.results.appraisal import Appraisal
from rshap_widget.results.explanation import Explanation

Kind = TypeVar("Kind", bound=Basis)
LazyExplanation = Callable[[], Explanation]
"""Gives the candidate's explanation, which ``advise`` and ``suggest`` compute only if asked."""


@dataclass(frozen=True, eq=False)
class RowAppraisals:
    """What one candidate is worth to each explained row. NaN, or the action -1, is nothing."""

    sizes: Ints
    effective_sizes: Floats
    actions: Ints
    rewards: Floats
    chances: Floats
    """Rows by actions."""
    efforts: Floats
    """Rows by actions."""
    is_no_contrast: Mask

    @classmethod
    def blank(cls, count: int, n_actions: int) -> "RowAppraisals":
        return cls(
            sizes=np.zeros(count, np.int64),
            effective_sizes=np.zeros(count),
            actions=np.full(count, -1),
            rewards=np.full(count, np.nan),
            chances=np.full((count, n_actions), np.nan),
            efforts=np.full((count, n_actions), np.nan),
            is_no_contrast=np.zeros(count, dtype=bool),
        )

    def fill(self, rows: Ints, appraisal: Appraisal, actions: tuple[str, ...]) -> None:
        if appraisal.reward is not None and not appraisal.barred:
            self.rewards[rows] = appraisal.reward
        if appraisal.action is not None:
            self.actions[rows] = actions.index(appraisal.action)
            self.chances[rows] = appraisal.chances

    def take_from(self, other: "RowAppraisals", rows: Ints) -> None:
        for name, values in vars(other).items():
            getattr(self, name)[rows] = values[rows]


@dataclass(frozen=True)
class SearchPlan:
    """How to search for rules."""

    merit_among: Callable[[Ints], Merit]
    """Takes the positions in the data of the rows that the search may see."""
    cuts: int
    """How many bounds to try in each ordered column."""
    beam_width: int
    changed_features: tuple[str, ...] = ()
    """Those that rules leave out by default."""
    regions: Callable[[], list[Subspace]] = list
    """Gives the regions of the rows' plans, which compete with the rules."""


class Appraiser(ABC, Generic[Kind]):
    """Says what candidates are worth in one problem. Only ``appraise`` has to be written."""

    def __init__(self, problem: DecisionProblem, basis: Kind) -> None:
        self.problem = problem
        self.basis = basis

    @property
    def utilities(self) -> Utilities:
        """The table that a credence belongs to."""
        assert self.problem.question.utilities is not None
        return self.problem.question.utilities

    def settings_for(self, contender: Contender) -> Settings:
        """How ``rank`` must explain it. An ``EmptyReferenceError`` turns it away."""
        return contender.settings

    @abstractmethod
    def appraise(self, contender: Contender, explanation: LazyExplanation) -> Appraisal:
        """What it is worth to the explained rows together."""

    def why_barred(self, contender: Contender) -> str:
        """Why it cannot win whatever its reward, if it cannot."""
        return ""

    def appraise_each_row(self, contender: Contender) -> RowAppraisals:
        """What it is worth to each row on its own, for ``advise``."""
        explained = self.problem.explained
        found = RowAppraisals.blank(len(explained), len(self.problem.question.actions))
        found.sizes[:], found.effective_sizes[:], _ = by_reference(self.problem, contender)
        for rows in self.rows_appraised_together(found.sizes):
            explanation = partial(self._explain, contender, rows)
            found.fill(rows, self.appraise(contender, explanation), self.problem.question.actions)
        return found

    def plan_each_row(
        self, best: RowAppraisals, settings: dict[Settings, Ints]
    ) -> PlanColumns | None:
        """Each row's plan, if actions have any. ``settings`` has the rows that each holds for."""
        return None

    def rows_appraised_together(self, sizes: Ints) -> list[Ints]:
        """By default, each row that has a reference is appraised alone."""
        return list(np.flatnonzero(sizes)[:, None])

    def search_plan(self) -> SearchPlan:
        """For ``suggest``. By default each rule is appraised in full, so few are tried."""
        return SearchPlan(lambda positions: partial(self._rewards, positions), cuts=3, beam_width=2)

    def appraise_positions(self, name: str, positions: Ints) -> Appraisal:
        """What some rows of the data are worth as a reference."""
        bound = BoundReference.of_positions(positions, self.problem.explained.dataset)
        contender = Contender(name, bound, self.problem.question.settings)
        return self.appraise(contender, partial(self._explain, contender))

    def _rewards(self, positions: Ints, rows: Bits, sets: Bits, _length: int) -> Floats:
        masks = unpacked(sets & rows, len(positions))
        rewards = [self.appraise_positions("a rule", positions[mask]).reward for mask in masks]
        return np.array(rewards, dtype=float)

    def _explain(self, contender: Contender, rows: Ints | None = None) -> Explanation:
        explained = self.problem.explained
        if rows is not None:
            explained = explained.only(rows)
        return self.problem.engine.explain(explained, contender.bound, contender.settings)
