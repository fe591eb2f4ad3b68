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
from rshap_widget.decide.problem import DecisionProblem
from rshap_widget.decide.rank import entry_of
from rshap_widget.decide.rules import Beam
from rshap_widget.errors import EmptyReferenceError, InputError
from rshap_widget.question.question import CLASSICAL, Candidate, Search
from rshap_widget.question.references import Subspace
from rshap_widget.results.entry import Entry
from rshap_widget.results.ranking import Ranking


def suggest(
    problem: DecisionProblem, within: Subspace, vary: Iterable[str] | None, k: int
) -> Ranking:
    """The best ``k`` rules and the classical reference, in the order that the search gave."""
    appraiser = appraiser_for(problem)
    plan = appraiser.search_plan()
    _check(problem, within, k)
    columns = _columns_to_vary(problem, plan, vary)
    halves = _Halves(problem)

    seen = halves.seen(within)
    selector = Selector(problem.engine.dataset.take(seen), problem.engine.dataset)
    beam = Beam(selector, columns, plan.cuts, problem.question.min_rows)
    rules: dict[str, Subspace] = {}
    # Classical comes first, since a rule that only ties with all of the data has found nothing.
    merits = {CLASSICAL: _merit_of_all(plan, np.flatnonzero(halves.is_seen))}
    for conditions, merit in beam.search(plan.merit_among(seen), plan.beam_width, k):
        name = str(Subspace(*conditions))
        rules[name] = within.where(*conditions)
        merits[name] = merit

    entries = []
    failed: dict[str, str] = {}
    for name in sorted(merits, key=lambda name: -merits[name]):
        with problem.failing_alone(name, failed):
            subspace = Subspace() if name == CLASSICAL else rules[name]
            entries.append(_entry(appraiser, name, subspace, halves.held_out(subspace)))

    rewards = {entry.name: entry.appraisal.reward for entry in entries}
    candidates = [
        Candidate(name=name, reference=subspace, held_out_reward=rewards.get(name))
        for name, subspace in rules.items()
    ]
    search = Search(within=within, vary=columns, k=k, rules_tried=beam.tried)
    question = problem.question.replace(candidates=candidates, search=search)
    return Ranking(tuple(entries), failed, question)


class _Halves:
    """The rows that the search sees, and those that are held out. Both are positions."""

    def __init__(self, problem: DecisionProblem) -> None:
        data = problem.engine.dataset
        rng = np.random.default_rng(problem.engine.resolver.seed)
        self.is_seen: Mask = rng.permutation(len(data)) % 2 == 0
        self._selector = Selector(data, data, problem.explained.take(slice(1)))
        self._min_rows = problem.question.min_rows

    def seen(self, within: Subspace) -> Ints:
        members = self._selector.members(within)
        if not len(members):
            raise EmptyReferenceError(self._selector.why_empty(within))
        seen: Ints = members[self.is_seen[members]]
        if len(seen) <= self._min_rows:
            raise InputError(
                f"A search takes more than {2 * self._min_rows} rows, and there are {len(members)}."
            )
        return seen

    def held_out(self, subspace: Subspace) -> Ints:
        members = self._selector.members(subspace)
        held_out: Ints = members[~self.is_seen[members]]
        if not len(held_out):
            raise EmptyReferenceError("No row of the held-out half meets the rule.")
        return held_out


def _check(problem: DecisionProblem, within: Subspace, k: int) -> None:
    if not isinstance(within, Subspace) or within != Subspace(*within.conditions):
        raise InputError(
            "within is a Subspace of conditions alone: not held, shuffled or just passing."
        )
    if len(BoundReference(within).sharing(problem.explained)) > 1:
        raise InputError(
            "within gives the explained rows different references. Search for one row at a time."
        )
    if k < 1:
        raise InputError(f"k is the number of rules to return, at least 1, not {k}.")
    limits.CANDIDATES.check(k)


def _columns_to_vary(
    problem: DecisionProblem, plan: SearchPlan, vary: Iterable[str] | None
) -> tuple[str, ...]:
    dataset = problem.engine.dataset
    players = dataset.model.players
    if vary is None:
        free = players.column_names(~players.columns(plan.changed_features))
        if not free:
            raise InputError(
                "The actions change every feature, so name the columns for rules with vary=."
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
    bound = BoundReference(subspace)
    explanation = problem.engine.explain(problem.explained, bound, problem.question.settings)
    return entry_of(problem, name, explanation, appraiser.appraise_positions(name, held_out))
