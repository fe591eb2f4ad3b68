"""Search for subspaces on one half of the rows, and report their reward on the other."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rshap_widget import limits
from rshap_widget.arrays import Bits, Floats, Ints
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.references import BoundReference
from rshap_widget.data.selection import Selector
from rshap_widget.decide.rank import Explain, Given, by_opinion, rank
from rshap_widget.decide.recourse import RecourseEvaluator
from rshap_widget.decide.rewards import expected_of
from rshap_widget.decide.rules import Beam, Merit, overlaps, packed
from rshap_widget.errors import EmptyReferenceError, InputError
from rshap_widget.question.credences import Audit, Computed, Recourse
from rshap_widget.question.decision import Decision
from rshap_widget.question.question import CLASSICAL, Candidate, Question, Search, Settings
from rshap_widget.question.references import Subspace
from rshap_widget.results.appraisal import Appraisal
from rshap_widget.results.ranking import Entry, Ranking
from rshap_widget.work import batches

# Standard errors to take off, by a rule's length: longer rules are chosen from far more.
_CAUTION = (1.0, 2.0, 3.5, 5.5)


def _check(decision: object, within: Subspace, explained: ExplainedRows, k: int) -> Decision:
    credence = decision.credence if isinstance(decision, Decision) else None
    if isinstance(credence, Audit):
        raise InputError(
            "suggest does not search under an Audit: trying references until one shows a gap is "
            "fishing. Name the candidates beforehand, and use rank."
        )
    if not isinstance(decision, Decision) or not isinstance(credence, Recourse | Computed):
        raise InputError(
            "suggest needs credences that it can work out for any rule: a Recourse or a function."
        )
    if not isinstance(within, Subspace) or within != Subspace(*within.conditions):
        raise InputError(
            "within is a Subspace of conditions alone: not held, shuffled or just passing."
        )
    if len(BoundReference(within).sharing(explained)) > 1:
        raise InputError(
            "within gives the explained rows different references. Search for one row at a time."
        )
    if k < 1:
        raise InputError(f"k is the number of rules to return, at least 1, not {k}.")
    limits.CANDIDATES.check(k)
    return decision


def _surely_at_least(shares: Floats, sizes: Ints, caution: float) -> Floats:
    """Wilson's lower bound, or the upper one for a negative ``caution``."""
    spread = np.sqrt(shares * (1 - shares) / sizes + (caution / (2 * sizes)) ** 2)
    return np.asarray(
        (shares + caution**2 / (2 * sizes) - caution * spread) / (1 + caution**2 / sizes)
    )


@dataclass(frozen=True, eq=False)
class _Scorer:
    trials: RecourseEvaluator
    explained: ExplainedRows
    decision: Decision
    settings: Settings

    def appraise(self, name: str, positions: Ints) -> Appraisal:
        bound, credence = (
            BoundReference.of_positions(positions, self.explained.dataset),
            self.decision.credence,
        )
        if isinstance(credence, Recourse):
            return self.trials.appraise(
                credence,
                self.decision.table,
                self.explained,
                bound,
                self.settings.value_function,
            )
        return by_opinion(
            self.decision,
            name,
            lambda: self.trials.engine.explain(self.explained, bound, self.settings),
        )

    def merit(self, half: Ints) -> Merit:
        if isinstance(self.decision.credence, Recourse):
            return self._recourse_merit(self.decision.credence, half)

        def rewards(rows: Bits, sets: Bits, _length: int) -> Floats:
            masks = np.unpackbits(
                (sets & rows).view(np.uint8), axis=1, count=len(half), bitorder="little"
            )
            return np.array(
                [self.appraise("a rule", half[mask > 0]).reward for mask in masks], dtype=float
            )

        return rewards

    def _recourse_merit(self, recourse: Recourse, half: Ints) -> Merit:
        """The reward at the cautious end of the chance: small and long rules must show more."""
        table, own = self.decision.table, self.explained
        trials = self.trials.of(recourse, table, self.settings.value_function)
        successes, fixed = (
            np.zeros((len(trials), len(half)), np.int64),
            np.full(len(trials), np.nan),
        )
        for i, trial in enumerate(trials):
            targets = self.trials.data_targets(trial)
            parts = batches(len(own), (1 << 21) // len(targets.values))
            counts = np.sum(
                [self.trials.toward_data(trial, own.take(part)).sum(axis=0) for part in parts],
                axis=0,
            )
            if trial.action.follows_reference:
                successes[i] = counts[targets.labels[half]]
            else:
                fixed[i] = counts.mean() / len(own)
        # A count of explained rows is summed over a set one binary digit at a time.
        digits = 1 << np.arange(len(own).bit_length())
        planes = packed((successes[:, None] & digits[:, None]).reshape(-1, len(half)) > 0)

        def merit(rows: Bits, sets: Bits, length: int) -> Floats:
            counts = overlaps(sets, np.vstack([rows, planes & rows]))
            sizes = counts[:, :1]
            shares = (
                counts[:, 1:].reshape(len(sets), len(trials), len(digits))
                @ digits
                / (sizes * len(own))
            )
            ends = (_surely_at_least(shares, sizes, way * _CAUTION[length]) for way in (1, -1))
            low, high = (expected_of(np.where(np.isnan(fixed), end, fixed), table) for end in ends)
            steps = np.minimum(low, high).max(axis=1) - np.min(table.values)
            return np.asarray(np.round(steps / (1000 * table.tie_margin or 1)))

        return merit


def _columns_to_vary(
    explained: ExplainedRows, decision: Decision, vary: Iterable[str] | None
) -> tuple[str, ...]:
    players = explained.dataset.model.players
    if vary is not None:
        names = [vary] if isinstance(vary, str) else list(map(str, vary))
        columns = (players.groups.get(name) or [explained.dataset[name][0].name] for name in names)
        return tuple(dict.fromkeys(name for each in columns for name in each))
    actions = decision.credence.actions.values() if isinstance(decision.credence, Recourse) else ()
    free = players.column_names(
        ~players.columns(change.feature for action in actions for change in action)
    )
    if not free:
        raise InputError(
            "The actions change every feature, so name the columns for rules with vary=."
        )
    return tuple(free)


def answer(
    trials: RecourseEvaluator,
    explained: ExplainedRows,
    question: Question,
    given: Given,
    explain: Explain | None = None,
) -> Ranking:
    """Answer a stored question in the way that it was asked. Any candidate may fail alone."""
    if search := question.search:
        return suggest(trials, explained, question, search.within, search.vary, search.k)
    return rank(trials, explained, question, given, explain, InputError)


def suggest(
    trials: RecourseEvaluator,
    explained: ExplainedRows,
    question: Question,
    within: Subspace,
    vary: Iterable[str] | None,
    k: int,
) -> Ranking:
    decision, engine = _check(question.decision, within, explained, k), trials.engine
    names, data = _columns_to_vary(explained, decision, vary), engine.dataset
    whole = Selector(data, data, explained.take(slice(1)))
    searching = np.random.default_rng(engine.resolver.seed).permutation(len(data)) % 2 == 0
    inside = whole.members(within)
    if not len(inside):
        raise EmptyReferenceError(whole.why_empty(within))
    half = inside[searching[inside]]
    if len(half) <= question.min_rows:
        raise InputError(
            f"A search takes more than {2 * question.min_rows} rows, and there are {len(inside)}."
        )
    rows = data.take(half)
    scorer, quick = (
        _Scorer(trials, explained, decision, question.settings),
        isinstance(decision.credence, Recourse),
    )
    beam = Beam(Selector(rows, data), names, 39 if quick else 3, question.min_rows)
    found = beam.search(scorer.merit(half), 20 if quick else 2, k)
    contenders = []
    for rule, merit in found:
        conditions = [beam.conditions[i] for i in rule]
        contenders.append(
            (merit, Candidate(name=str(Subspace(*conditions)), reference=within.where(*conditions)))
        )
    candidates = tuple(candidate for _, candidate in contenders)
    all_rows = packed(np.ones((1, searching.sum()), dtype=bool))
    classical = scorer.merit(np.flatnonzero(searching))(all_rows[0], all_rows, 0)[0]
    # A rule that only ties with all of the data has found nothing.
    contenders.insert(0, (classical, Candidate(name=CLASSICAL, reference=Subspace())))
    entries, failed = [], {}
    for _, candidate in sorted(contenders, key=lambda contender: -contender[0]):
        assert isinstance(candidate.reference, Subspace)
        members = whole.members(candidate.reference)
        if not len(held_out := members[~searching[members]]):
            failed[candidate.name] = "No row of the held-out half meets the rule."
            continue
        explanation = engine.explain(
            explained, BoundReference(candidate.reference), question.settings
        )
        entries.append(
            Entry(candidate.name, explanation, scorer.appraise(candidate.name, held_out), decision)
        )
    rewards = {entry.name: entry.appraisal.reward for entry in entries}
    candidates = tuple(each.replace(held_out_reward=rewards.get(each.name)) for each in candidates)
    search = Search(within=within, vary=names, k=k, rules_tried=beam.tried)
    return Ranking(tuple(entries), failed, question.replace(candidates=candidates, search=search))
