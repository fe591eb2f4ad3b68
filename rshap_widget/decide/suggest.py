"""Search for subspaces on one half of the rows, and report their reward on the other."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from rshap_widget import limits
from rshap_widget.arrays import Ints, Mask
from rshap_widget.data.references import BoundReference
from rshap_widget.data.selection import Selector
from rshap_widget.decide.appraisers import appraiser_for
from rshap_widget.decide.bit_sets import packed
from rshap_widget.decide.interface import Appraiser, SearchPlan
from rshap_widget.decide.problem import Contender, DecisionProblem
from rshap_widget.decide.rank import entry_of
from rshap_widget.decide.rules import Beam
from rshap_widget.decide.sizes import counting_as, effective_size
from rshap_widget.errors import EmptyReferenceError, InputError, Worded
from rshap_widget.question.conditions import Condition, conjuncts
from rshap_widget.question.question import CLASSICAL, Candidate, Search
from rshap_widget.question.references import Subspace, read_goal
from rshap_widget.results.entry import Entry
from rshap_widget.results.ranking import Ranking
from rshap_widget.table import weighted


def suggest(
    problem: DecisionProblem, within: Subspace | None, vary: Iterable[str] | None, k: int
) -> Ranking:
    """The best ``k`` rules and the classical reference, in the order that the search gave."""
    appraiser = appraiser_for(problem)
    plan = appraiser.search_plan()
    halves = _Halves(problem)
    if within is None:
        within = _meeting_the_goal(problem, halves)
    _check(problem, within, k)
    columns = _columns_to_vary(problem, plan, vary)
    regions = _regions(problem, plan, within, None if vary is None else columns)

    seen = halves.seen(within)
    dataset = problem.engine.dataset
    selector = Selector(dataset.take(seen), dataset, problem.explained.take(slice(1)))
    beam = Beam(selector, columns, plan.cuts, problem.question.min_rows)
    rules: dict[str, Subspace] = {}
    # Classical comes first, since a rule that only ties with all of the data has found nothing.
    merits = {CLASSICAL: _merit_of_all(plan, np.flatnonzero(halves.is_seen))}
    for conditions, merit in beam.search(plan.merit_among(seen), plan.beam_width, k, regions):
        name = str(Subspace(*conditions))
        rules[name] = within.where(*conditions)
        merits[name] = merit

    entries = []
    failed: dict[str, str] = {}
    for name in sorted(merits, key=lambda name: -merits[name]):
        with problem.failing_alone(name, failed):
            subspace = Subspace() if name == CLASSICAL else rules[name]
            entries.append(_entry(appraiser, name, subspace, halves.held_out(subspace)))
    entries.sort(key=lambda entry: not entry.eligible)

    rewards = {entry.name: entry.appraisal.reward for entry in entries}
    candidates = [
        Candidate(name=name, reference=subspace, held_out_reward=rewards.get(name))
        for name, subspace in rules.items()
    ]
    search = Search(
        within=within, vary=columns, vary_is_default=vary is None, k=k, rules_tried=beam.tried
    )
    question = problem.question.replace(candidates=candidates, search=search)
    return Ranking(tuple(entries), failed, question)


class _Halves:
    """The rows that the search sees, and those that are held out. Both are positions."""

    def __init__(self, problem: DecisionProblem) -> None:
        data = problem.engine.dataset
        rng = np.random.default_rng(problem.engine.resolver.seed)
        present = weighted.present(data.weights, len(data))
        self.is_seen: Mask = np.zeros(len(data), dtype=bool)
        self.is_seen[present] = rng.permutation(len(present)) % 2 == 0
        self._weights = data.weights
        self._selector = Selector(data, data, problem.explained.take(slice(1)))
        self._min_rows = problem.question.min_rows

    def _effective_size(self, positions: Ints) -> float:
        return effective_size(weighted.take(self._weights, positions), len(positions))

    def has_rows_to_search(self, within: Subspace) -> bool:
        members = self._selector.members(within)
        return self._effective_size(members[self.is_seen[members]]) > self._min_rows

    def seen(self, within: Subspace) -> Ints:
        members = self._selector.members(within)
        if not len(members):
            raise EmptyReferenceError(self._selector.why_empty(within))
        seen: Ints = members[self.is_seen[members]]
        if len(seen) <= self._min_rows:
            raise InputError(
                f"A search takes more than {2 * self._min_rows} rows, and there are {len(members)}."
            )
        if not self.has_rows_to_search(within):
            raise InputError(
                f"A search takes more than {self._min_rows} rows in the half that it sees. "
                f"That has {len(seen):,}, {counting_as(self._effective_size(seen))}."
            )
        return seen

    def held_out(self, subspace: Subspace) -> Ints:
        members = self._selector.members(subspace)
        held_out: Ints = members[~self.is_seen[members]]
        if not len(held_out):
            raise EmptyReferenceError("No row of the held-out half meets the rule.")
        return held_out


def _is_shared(problem: DecisionProblem, subspace: Subspace) -> bool:
    """Whether it has the same rows for all of the explained rows."""
    return len(BoundReference(subspace).sharing(problem.explained)) == 1


def _meeting_the_goal(problem: DecisionProblem, halves: _Halves) -> Subspace:
    """The rows that meet the goal, or all of the data if those cannot be searched."""
    if problem.goal is None:
        return Subspace()
    meeting = Subspace(problem.goal)
    if _is_shared(problem, meeting) and halves.has_rows_to_search(meeting):
        return meeting
    return Subspace()


def _regions(
    problem: DecisionProblem, plan: SearchPlan, within: Subspace, columns: tuple[str, ...] | None
) -> list[Condition]:
    """For each plan, the rows of its region that meet the goal. It may use only ``columns``."""
    if problem.goal is None or not _is_shared(problem, Subspace(problem.goal)):
        return []
    unsaid = [each for each in conjuncts(problem.goal) if each not in within.conditions]
    return [
        read_goal(region.where(*unsaid))
        for region in plan.regions()
        if columns is None or all(test.column in columns for test in region.tests())
    ]


def _check(problem: DecisionProblem, within: Subspace, k: int) -> None:
    if not isinstance(within, Subspace) or within != Subspace(*within.conditions):
        raise InputError(
            Worded(
                "within is a Subspace of conditions alone: not held, shuffled or just passing.",
                "A search cannot narrow a candidate that is held, shuffled or just passing.",
            )
        )
    if not _is_shared(problem, within):
        raise InputError(
            "within gives the explained rows different references. Search for one row at a time."
        )
    if not isinstance(k, int | float | np.number) or k < 1 or k % 1:
        raise InputError(f"k is the number of rules to return, at least 1, not {k!r}.")
    limits.CANDIDATES.check(k)


def _columns_to_vary(
    problem: DecisionProblem, plan: SearchPlan, vary: Iterable[str] | None
) -> tuple[str, ...]:
    dataset = problem.engine.dataset
    players = dataset.model.players
    if vary is None:
        free = players.column_names(~players.columns(plan.changed_features))
        if not free and not plan.regions():
            raise InputError(
                Worded(
                    "The actions change every feature, so name the columns for rules with vary=.",
                    "The actions change every feature, "
                    "so choose the columns that the search may use.",
                )
            )
        return tuple(free)
    if isinstance(vary, str):
        vary = [vary]
    names: list[str] = []
    for name in map(str, vary):
        if name in players.groups:
            names += players.groups[name]
        else:
            column, _ = dataset[name]
            names.append(column.name)
    return tuple(dict.fromkeys(names))


def _merit_of_all(plan: SearchPlan, positions: Ints) -> float:
    """The merit of the rule that has no condition."""
    everything = packed(np.ones(len(positions), dtype=bool))
    return float(plan.merit_among(positions)(everything, everything[None], 0).item())


def _entry(appraiser: Appraiser[Any], name: str, subspace: Subspace, held_out: Ints) -> Entry:
    """Values are against all of a rule's rows, and its reward is from those held out."""
    problem = appraiser.problem
    contender = Contender(name, BoundReference(subspace), problem.question.settings)
    explanation = problem.engine.explain(problem.explained, contender.bound, contender.settings)
    appraisal = appraiser.appraise_positions(name, held_out)
    return entry_of(appraiser, contender, explanation, appraisal)
